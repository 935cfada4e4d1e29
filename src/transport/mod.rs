//! Datagrams ⇄ sessions and whole messages.
//!
//! Start from [`Transport`]: push it datagrams, and take [batches](MessageBatch) of messages.

// `Conversation` goes the other way, from messages to datagrams.

mod batch;
pub(crate) mod checksum;
mod connection;
mod conversation;
mod copies;
mod credentials;
mod departures;
pub(crate) mod dissect;
mod flows;
mod frame_place;
pub(crate) mod isaac;
mod keys;
mod limiter;
pub(crate) mod packet;
mod presence;
mod push;
mod reassembly;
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
pub(crate) use dissect::{PacketField, dissect};
pub use push::Transport;
use sink::BatchSink;
pub(crate) use sink::{Keep, MessageTest};
pub(crate) use summary::{CaptureSummary, Checksums, SessionSummary};
pub(crate) use tracker::LATEST_RESEND;
