//! A part of a capture as a new one that replays by itself. Start from [`Slice`], or from [`Listing`] for
//! messages that a person has edited.
//!
//! The messages are framed anew, so nothing of the old packets is carried over: no login, address or checksum key.

mod anonymize;
mod event_counters;
mod history;
mod listing;
mod notices;
mod prose;
mod slice;
mod texts;
mod writer;

pub(crate) use event_counters::{event_counter, set_event_counter};
pub(crate) use listing::Listing;
pub(crate) use slice::{People, Slice, SliceRange, SourceMessage};
