//! From a source to batches of messages: the one loop over a capture, and the one ordered parallel map over many.
//!
//! Start from [`Reader`], an iterator of batches. [`CaptureSet`] works through folders and archives on every core.

mod capture_set;
mod frames;
mod parallel;
mod reader;
#[cfg(test)]
mod tests;
mod turns;

pub(crate) use capture_set::{CaptureSet, Tally};
pub(crate) use parallel::{Parallelism, ordered_map, read_ahead};
pub(crate) use reader::{PendingBatch, Reader};
pub(crate) use turns::{Turn, turns};
