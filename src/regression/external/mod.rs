//! Decoders that are other programs. [`Program`] is the command, and [`Listing`] what it printed for one capture.

mod line;
mod listing;
mod process;
mod program;

pub(super) use listing::Listing;
pub(crate) use program::Program;
