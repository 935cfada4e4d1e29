//! Fragments: the pieces in which messages travel. They come last in a packet.

use super::layout::{PacketPart, layout};
use super::{PacketFault, u32_at};
use crate::types::Direction::{self, ToClient, ToServer};

pub(crate) const FRAGMENT_HEADER_SIZE: usize = 16;
/// Every fragment of a message but the last holds this many bytes.
pub(crate) const FRAGMENT_DATA_SIZE: usize = 448;

layout! {
    FragmentHeader {
        sequence: u32,
        id: u32 as hex,
        count: u16,
        /// With this header.
        size: u16,
        index: u16,
        queue: u16,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fragment<'a> {
    /// This and `id` together tell which message it belongs to.
    pub(crate) sequence: u32,
    pub(crate) id: u32,
    /// How many fragments the message has.
    pub(crate) count: u16,
    pub(crate) index: u16,
    pub(crate) queue: u16,
    pub(crate) data: &'a [u8],
}

impl<'a> Fragment<'a> {
    #[inline]
    pub(super) fn read(bytes: &'a [u8]) -> Result<Self, PacketFault> {
        // With `ok_or`, the fields are copied through memory at odd offsets, which costs a tenth of reading a capture.
        let Some(FragmentHeader { sequence, id, count, size, index, queue }) = FragmentHeader::read(bytes) else {
            return Err(PacketFault::FragmentOverrun);
        };
        if usize::from(size) < FRAGMENT_HEADER_SIZE || index >= count {
            return Err(PacketFault::FragmentHeader);
        }
        let data = bytes.get(FRAGMENT_HEADER_SIZE..size.into()).ok_or(PacketFault::FragmentOverrun)?;
        Ok(Self { sequence, id, count, index, queue, data })
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        let Self { sequence, id, count, index, queue, data } = *self;
        FragmentHeader { sequence, id, count, size: self.size() as u16, index, queue }.write(out);
        out.extend(data);
    }

    /// Cuts up a sender's message number `sequence`, with the ids and queue that ACE or the retail client would use.
    pub(crate) fn split(message: &'a [u8], sequence: u32, direction: Direction) -> impl Iterator<Item = Self> {
        let queue = queue_of(u32_at(message, 0), direction);
        let id = match direction {
            ToServer if queue < 4 => 0x0300_0000 | sequence & 0xFFFF,
            ToServer => 0x2300_0000 | sequence & 0xFFFF,
            ToClient => 0x8000_0000,
        };
        let count = message.len().div_ceil(FRAGMENT_DATA_SIZE).max(1) as u16;
        (0..count).map(move |index| {
            let data = message.chunks(FRAGMENT_DATA_SIZE).nth(index.into()).unwrap_or_default();
            Self { sequence, id, count, index, queue, data }
        })
    }

    /// With its header.
    pub(crate) fn size(&self) -> usize {
        FRAGMENT_HEADER_SIZE + self.data.len()
    }

    /// The message's opcode, if this is its first fragment.
    pub(crate) fn opcode(&self) -> Option<u32> {
        (self.index == 0 && self.data.len() >= 4).then(|| u32_at(self.data, 0))
    }
}

/// The retail client discards a message that comes on another queue.
fn queue_of(opcode: u32, direction: Direction) -> u16 {
    const CONTROL: u16 = 2;
    const ACTIONS: u16 = 3;
    const LOGIN: u16 = 4;
    const DATA_FILES: u16 = 5;
    const INTERFACE: u16 = 9;
    const WORLD: u16 = 10;
    match (opcode, direction) {
        (0xF7E2..=0xF7EB, _) => DATA_FILES,
        (0xF7B1, ToServer) => ACTIONS,
        (0xF6EA, ToServer) => CONTROL,
        (0xF7DE, _) | (_, ToServer) => LOGIN,
        (0xF619 | 0xF625 | 0xF745..=0xF755 | 0xF7DB, ToClient) => WORLD,
        (_, ToClient) => INTERFACE,
    }
}
