//! Files ⇄ timestamped UDP datagrams.
//!
//! Start from [`Source`], which names a capture. [`Frames`] reads its records, [`Network`] takes the
//! datagram out of each, and [`PcapWriter`] goes the other way.

mod error;
mod frames;
mod input;
mod network;
mod records;
mod source;
mod writer;

pub use error::Error;
pub(crate) use frames::{Frames, Item};
pub(crate) use input::Progress;
pub(crate) use network::{Datagram, Network, Skip};
pub(crate) use source::Source;
pub(crate) use writer::PcapWriter;
