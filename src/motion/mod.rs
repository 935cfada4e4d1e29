//! Turns motion commands and a MotionTable into an animation, a frame, a pose and hooks at any time.
//!
//! Start from [`Sequencer`]. Its state depends only on the commands and their times, never on the steps
//! by which time advanced.
//!
//! A MotionTable maps each stance and command to *clips*, which are ranges of an animation's frames. A *cycle* is the
//! clip that loops while a command is held, and a *link* is a clip that plays once on the way to a cycle. A *hook*
//! is an event that an animation fires at one of its frames.
//!
//! ```
//! use acreplay::motion::{MotionState, Sequencer, StandInKind};
//! use acreplay::{MotionCommand, Stance, Time};
//!
//! let mut door = Sequencer::start(StandInKind::Door.rig(), Time::ZERO);
//! door.apply(&MotionState::new(Stance::NON_COMBAT, MotionCommand::ON));
//! let played = door.play_to(Time::from_seconds(0.5));
//!
//! assert_eq!(door.playing().map(|playing| playing.frame), Some(15.0));
//! assert_eq!(played.hooks[0].to_string(), "Ethereal on");
//! ```

mod clip;
mod entry;
mod explain;
mod interpret;
mod pending;
mod played;
mod pose;
mod queue;
mod resolve;
mod root_motion;
mod script;
mod script_player;
mod sequencer;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod traces;

pub(crate) use clip::Clip;
pub(crate) use entry::Entry;
pub use explain::Refusal;
pub(crate) use explain::{LookupStep, MotionSlot, Outcome, Request, TableLookup};
pub(crate) use interpret::interpret;
pub use played::{FiredHook, Played};
pub(crate) use queue::AdvanceCounts;
pub(crate) use root_motion::RootMotion;
pub(crate) use script::{MOTION_KEYS, Script, motion_state};
pub(crate) use script_player::{ScriptEvents, ScriptPlayer};
pub(crate) use sequencer::Sender;
pub use sequencer::{PlayingFrame, Sequencer};

pub use crate::assets::Rig;
pub use crate::assets::stand_in::StandInKind;
pub use crate::types::MotionState;
