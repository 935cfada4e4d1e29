//! The inputs that several targets share, and the way in which one input holds many pieces.

use std::sync::{Arc, LazyLock};

use crate::assets::Assets;
use crate::capture::Source;
use crate::ingest::Reader;
use crate::protocol::Schema;
use crate::transport::Keep;
use crate::world::Replay;

pub(super) const SAMPLE: &[u8] = include_bytes!("../../captures/inn-door.pcap");

pub(super) static STAND_INS: LazyLock<Arc<Assets>> = LazyLock::new(Assets::stand_ins);
/// With its packets, as the window has it.
pub(super) static SAMPLE_REPLAY: LazyLock<Replay> = LazyLock::new(|| {
    let mut replay = Replay::empty(Schema::builtin(), STAND_INS.clone());
    let reader = Reader::open(&Source::memory("input", SAMPLE.to_vec()), Keep::Packets).unwrap();
    reader.for_each(|batch| replay.append(batch.unwrap()));
    replay
});

/// Each piece is a tag of four bytes, a length of two, and that many bytes or all that are left.
pub(super) fn pieces(mut bytes: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    std::iter::from_fn(move || {
        let (&[a, b, c, d, low, high], rest) = bytes.split_first_chunk()?;
        let piece;
        (piece, bytes) = rest.split_at(usize::from(u16::from_le_bytes([low, high])).min(rest.len()));
        Some((u32::from_le_bytes([a, b, c, d]), piece))
    })
}

/// One piece, as [`pieces`] reads it.
#[cfg(test)]
pub(super) fn piece(tag: u32, bytes: &[u8]) -> Vec<u8> {
    [&tag.to_le_bytes()[..], &(bytes.len() as u16).to_le_bytes(), bytes].concat()
}
