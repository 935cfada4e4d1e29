//! Turns motion commands and a MotionTable into an animation, a frame, a pose and hooks at any time.
//!
//! Start from [`Sequencer`]. Its state depends only on the commands and their times, never on the steps
//! by which time advanced.

mod clip;
mod entry;
mod explain;
mod interpret;
mod pending;
mod pose;
mod queue;
mod resolve;
mod script;
mod sequencer;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod traces;

pub(crate) use clip::Clip;
pub(crate) use entry::Entry;
pub(crate) use explain::{LookupStep, MotionSlot, Outcome, Refusal, Request, TableLookup};
pub(crate) use interpret::interpret;
pub(crate) use queue::{AdvanceCounts, FiredHook};
pub(crate) use script::Script;
pub(crate) use sequencer::{Sender, Sequencer};
