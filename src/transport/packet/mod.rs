//! The layout of one packet: a header, optional sections, and fragments of messages.
//!
//! Each part is declared once, with `layout!`, which gives it a struct, a reader, a writer and a list of its fields.
//! [`PacketView`] parses a packet, and [`PacketBody`] makes one.

mod body;
pub(crate) mod fragment;
mod header;
mod layout;
pub(crate) mod section;
#[cfg(test)]
mod tests;
mod view;

pub(crate) use body::PacketBody;
#[cfg(test)]
pub(crate) use body::seal;
pub(crate) use fragment::{FRAGMENT_HEADER_SIZE, Fragment, FragmentHeader};
pub(crate) use header::{HEADER_SIZE, Numbering, PacketHeader, flag, flag_names};
pub(crate) use layout::{FieldLayout, PacketPart};
pub(crate) use view::{PacketFault, PacketView};

/// The little-endian word at an offset, or zero if the bytes end before it.
#[inline]
pub(crate) fn u32_at(bytes: &[u8], at: usize) -> u32 {
    bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |word| u32::from_le_bytes(*word))
}

/// The set bits of a word, lowest first.
fn bits(mut word: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = word & word.wrapping_neg();
        word ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}
