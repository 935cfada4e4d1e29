//! Datagrams ⇄ sessions and whole messages.
//!
//! Start from [`Reader`], which pushes a capture's messages into a [`Sink`]. [`Conversation`] goes the
//! other way, from messages to datagrams.

mod ahead;
mod checksum;
mod connection;
mod conversation;
mod copies;
mod departures;
mod dissect;
mod flows;
mod isaac;
mod keys;
mod kinds;
mod packet;
mod presence;
mod ration;
mod reader;
mod reassembly;
mod sequences;
mod sink;
mod summary;
#[cfg(test)]
mod tests;
mod tracker;

pub(crate) use checksum::ChecksumStatus;
pub(crate) use conversation::Conversation;
pub(crate) use dissect::{PacketField, dissect};
pub(crate) use reader::Reader;
#[cfg(any(test, fuzzing, feature = "bench"))]
pub(crate) use reader::read;
pub(crate) use sink::{Packet, Sink};
pub(crate) use summary::{CaptureSummary, Checksums, SessionSummary};
pub(crate) use tracker::LATEST_RESEND;
