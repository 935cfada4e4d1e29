//! Files, archives and logs ⇄ timestamped UDP datagrams, or whole messages.
//!
//! Start from [`Source`], which names a capture; [`discover`] finds those in folders and archives.
//! [`FrameReader`] reads the frames of one capture or log, [`Network`] takes the datagram out of each,
//! and [`PcapWriter`] goes the other way.

mod buffer;
mod clock;
mod compression;
mod content;
mod discover;
mod error;
mod failure;
mod frames;
mod input;
mod link;
mod logs;
mod names;
mod network;
mod notes;
mod pcap;
mod ring;
mod seven_zip;
mod source;
mod store;
mod tar;
#[cfg(test)]
mod tests;
mod tunnel;
mod writer;
mod zip;

pub(crate) use clock::ClockFault;
pub(crate) use discover::{bytes, discover, only_capture};
pub use error::Error;
pub(crate) use failure::is_damage;
pub(crate) use frames::{CaptureItem, FrameReader, LoggedMessage};
pub(crate) use input::Progress;
pub(crate) use network::{Datagram, Network, Skip};
pub(crate) use notes::recorder_notes;
pub(crate) use ring::ring_hints;
pub(crate) use source::Source;
pub(crate) use writer::PcapWriter;
