//! Datagrams ⇄ sessions and whole messages.
//!
//! Start from [`Transport`]: push it datagrams, and take [batches](MessageBatch) of messages.

// `Conversation` goes the other way, from messages to datagrams.

mod batch;
pub(crate) mod checksum;
mod connection;
mod conversation;
mod copies;
mod counter;
mod credentials;
mod departures;
pub(crate) mod dissect;
mod ending;
mod flows;
mod frame_place;
pub(crate) mod isaac;
mod keys;
mod limiter;
mod liveness;
mod losses;
mod outline;
pub(crate) mod packet;
mod presence;
mod push;
mod reassembly;
mod resends;
mod sequences;
mod sink;
mod summary;
#[cfg(test)]
mod tests;
mod tracker;

pub use batch::MessageBatch;
pub(crate) use batch::{Comment, Packet};
pub(crate) use checksum::ChecksumStatus;
pub(crate) use conversation::Conversation;
pub(crate) use counter::{Counter, Skipped};
pub(crate) use dissect::{PacketField, dissect};
pub(crate) use ending::{Ending, EndingKind};
pub(crate) use outline::PacketOutline;
pub use push::Transport;
use sink::BatchSink;
pub(crate) use sink::{Keep, MessageTest};
pub(crate) use summary::{CaptureSummary, Checksums, SessionSummary};
pub(crate) use tracker::{LATEST_RESEND, LATEST_VERDICT};
