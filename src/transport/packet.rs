//! The layout of one packet: a header, optional sections, and fragments of messages.

use std::ops::Range;

use super::checksum::checksum;

pub(super) const HEADER_SIZE: usize = 20;
pub(super) const FRAGMENT_HEADER_SIZE: usize = 16;

pub(super) mod flag {
    pub(crate) const RETRANSMISSION: u32 = 0x1;
    /// The checksum is keyed.
    pub(crate) const ENCRYPTED_CHECKSUM: u32 = 0x2;
    pub(crate) const FRAGMENTS: u32 = 0x4;
    pub(crate) const SERVER_SWITCH: u32 = 0x100;
    pub(crate) const REFERRAL: u32 = 0x800;
    pub(crate) const REQUEST_RETRANSMIT: u32 = 0x1000;
    pub(crate) const REJECT_RETRANSMIT: u32 = 0x2000;
    pub(crate) const ACK: u32 = 0x4000;
    pub(crate) const DISCONNECT: u32 = 0x8000;
    pub(crate) const LOGIN: u32 = 0x1_0000;
    pub(crate) const WORLD_LOGIN: u32 = 0x2_0000;
    pub(crate) const CONNECT_REQUEST: u32 = 0x4_0000;
    pub(crate) const CONNECT_RESPONSE: u32 = 0x8_0000;
    pub(crate) const COMMAND: u32 = 0x40_0000;
    pub(crate) const TIME_SYNC: u32 = 0x100_0000;
    pub(crate) const ECHO_REQUEST: u32 = 0x200_0000;
    pub(crate) const ECHO_RESPONSE: u32 = 0x400_0000;
    pub(crate) const FLOW: u32 = 0x800_0000;
    /// What the retail client and the servers send only in a keyed packet with a number of its own.
    pub(crate) const RELIABLE: u32 = FRAGMENTS | TIME_SYNC | ECHO_REQUEST | ECHO_RESPONSE | FLOW;
    /// What they send alone in a plain packet with no number of its own.
    pub(crate) const RECEIPTS: u32 = REQUEST_RETRANSMIT | REJECT_RETRANSMIT | ACK | DISCONNECT | COMMAND;
    pub(crate) const HANDSHAKE: u32 = LOGIN | WORLD_LOGIN | CONNECT_REQUEST | CONNECT_RESPONSE;
    pub(crate) const KNOWN: u32 = 0x0F7F_FF07;
}

/// The flags that bring a section, and so may bring bytes.
const SECTION_FLAGS: u32 = flag::KNOWN & !0xFF;

#[inline]
pub(super) fn u16_at(bytes: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([bytes[at], bytes[at + 1]])
}

/// Zero if the bytes end before it.
#[inline]
pub(super) fn u32_at(bytes: &[u8], at: usize) -> u32 {
    bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |word| u32::from_le_bytes(*word))
}

/// The size of the section of one flag, given the bytes from its start on.
fn section_size(bit: u32, rest: &[u8]) -> usize {
    match bit {
        0x400 | flag::DISCONNECT => 0,
        flag::ACK | flag::ECHO_REQUEST => 4,
        flag::FLOW => 6,
        0x200 => 16,
        flag::REFERRAL | flag::CONNECT_REQUEST => 32,
        flag::REQUEST_RETRANSMIT | flag::REJECT_RETRANSMIT => {
            (u32_at(rest, 0) as usize).saturating_mul(4).saturating_add(4)
        }
        flag::LOGIN => rest.len(),
        _ => 8,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Header {
    pub(super) sequence: u32,
    pub(super) flags: u32,
    pub(super) checksum: u32,
    pub(super) id: u16,
    pub(super) time: u16,
    pub(super) size: u16,
    pub(super) iteration: u16,
}

impl Header {
    #[inline]
    fn read(bytes: &[u8; HEADER_SIZE]) -> Self {
        let (sequence, flags, checksum) = (u32_at(bytes, 0), u32_at(bytes, 4), u32_at(bytes, 8));
        let (id, time, size, iteration) = (u16_at(bytes, 12), u16_at(bytes, 14), u16_at(bytes, 16), u16_at(bytes, 18));
        Self { sequence, flags, checksum, id, time, size, iteration }
    }

    pub(super) fn write(&self, out: &mut Vec<u8>) {
        out.extend([self.sequence, self.flags, self.checksum].map(u32::to_le_bytes).as_flattened());
        out.extend([self.id, self.time, self.size, self.iteration].map(u16::to_le_bytes).as_flattened());
    }

    /// Whether any of `flags` is set.
    pub(super) fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// Keys and numbers go together in retail traffic, but ACE takes either without the other.
    #[inline]
    pub(super) fn numbering(&self) -> Numbering {
        let is_keyed = self.has(flag::ENCRYPTED_CHECKSUM);
        if self.sequence == 0 || self.sequence == 1 && self.has(flag::HANDSHAKE) {
            Numbering::None
        } else if self.has(flag::RELIABLE) || is_keyed && self.has(SECTION_FLAGS & !flag::RECEIPTS) {
            Numbering::Own
        } else if is_keyed {
            Numbering::Unsure
        } else {
            Numbering::None
        }
    }
}

/// What a packet's sequence number stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Numbering {
    /// It is the packet's own.
    Own,
    /// A keyed acknowledgement or the like, which may take a number or repeat the latest.
    Unsure,
    /// It is 0, or repeats the latest.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Fragment<'a> {
    pub(super) sequence: u32,
    pub(super) id: u32,
    pub(super) count: u16,
    pub(super) index: u16,
    pub(super) queue: u16,
    pub(super) data: &'a [u8],
}

impl<'a> Fragment<'a> {
    #[inline]
    fn read(bytes: &'a [u8]) -> Result<Self, PacketFault> {
        let header = bytes.first_chunk::<FRAGMENT_HEADER_SIZE>().ok_or(PacketFault::FragmentOverrun)?;
        let (count, size, index, queue) =
            (u16_at(header, 8), u16_at(header, 10), u16_at(header, 12), u16_at(header, 14));
        if usize::from(size) < FRAGMENT_HEADER_SIZE || index >= count {
            return Err(PacketFault::FragmentHeader);
        }
        let data = bytes.get(FRAGMENT_HEADER_SIZE..size.into()).ok_or(PacketFault::FragmentOverrun)?;
        Ok(Self { sequence: u32_at(header, 0), id: u32_at(header, 4), count, index, queue, data })
    }

    pub(super) fn write(&self, out: &mut Vec<u8>) {
        out.extend([self.sequence, self.id].map(u32::to_le_bytes).as_flattened());
        out.extend([self.count, self.size() as u16, self.index, self.queue].map(u16::to_le_bytes).as_flattened());
        out.extend(self.data);
    }

    pub(super) fn size(&self) -> usize {
        FRAGMENT_HEADER_SIZE + self.data.len()
    }

    /// The message's opcode, if this is its first fragment.
    pub(super) fn opcode(&self) -> Option<u32> {
        (self.index == 0 && self.data.len() >= 4).then(|| u32_at(self.data, 0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(super) enum PacketFault {
    #[error("it is shorter than a header")]
    NoHeader,
    #[error("its header gives a size of {stated} bytes, but {actual} follow")]
    Size { stated: u16, actual: usize },
    #[error("it has the unknown flags 0x{0:08X}")]
    Flags(u32),
    #[error("the section of flag 0x{0:08X} runs past the end")]
    SectionOverrun(u32),
    #[error("a fragment runs past the end")]
    FragmentOverrun,
    #[error("a fragment has an impossible size or index")]
    FragmentHeader,
    #[error("bytes follow its last section")]
    Surplus,
}

/// A packet, checked once. What lies before a fault can still be read.
pub(super) struct View<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) header: Header,
    /// The flags of the sections that are whole.
    present: u32,
    /// Where the whole fragments lie.
    pub(super) fragments: Range<usize>,
    /// The first thing wrong, and its offset. Running into bytes that were not recorded is no fault.
    pub(super) fault: Option<(usize, PacketFault)>,
}

impl<'a> View<'a> {
    /// `missing` counts the bytes at the end that were sent and not recorded.
    #[inline]
    pub(super) fn new(bytes: &'a [u8], missing: usize) -> Self {
        let Some(header) = bytes.first_chunk().map(Header::read) else {
            let fault = Some((0, PacketFault::NoHeader));
            return Self { bytes, header: Header::default(), present: 0, fragments: 0..0, fault };
        };
        let mut view = Self { bytes, header, present: 0, fragments: HEADER_SIZE..HEADER_SIZE, fault: None };
        let is_cut = |cause: &PacketFault| {
            missing > 0 && matches!(cause, PacketFault::SectionOverrun(_) | PacketFault::FragmentOverrun)
        };
        let body = view.walk().err().filter(|cause| !is_cut(cause));
        let actual = bytes.len() + missing - HEADER_SIZE;
        view.fault = if header.has(!flag::KNOWN) {
            Some((4, PacketFault::Flags(header.flags & !flag::KNOWN)))
        } else if usize::from(header.size) != actual {
            Some((16, PacketFault::Size { stated: header.size, actual }))
        } else {
            body.map(|cause| (view.fragments.end, cause))
        };
        view
    }

    /// As ACE reads a packet: it ignores bytes after the last section of one that has no fragments.
    #[inline]
    pub(super) fn as_received(bytes: &'a [u8], missing: usize) -> Self {
        let mut view = Self::new(bytes, missing);
        if matches!(view.fault, Some((_, PacketFault::Surplus))) && view.can_ignore_surplus() {
            view.fault = None;
        }
        view
    }

    /// Not if it may be a fragment or a login whose flag was lost.
    #[cold]
    fn can_ignore_surplus(&self) -> bool {
        let is_meant = self.header.has(flag::ENCRYPTED_CHECKSUM) || checksum(self, 0) == self.header.checksum;
        is_meant && Fragment::read(&self.bytes[self.fragments.end..]).is_err()
    }

    /// Whether a whole packet has bytes that belong to no section or fragment.
    #[inline]
    pub(super) fn has_surplus(&self) -> bool {
        self.fragments.end < self.bytes.len()
    }

    #[inline]
    fn walk(&mut self) -> Result<(), PacketFault> {
        for bit in bits(self.header.flags & SECTION_FLAGS) {
            let rest = &self.bytes[self.fragments.end..];
            let end =
                self.fragments.end + rest.get(..section_size(bit, rest)).ok_or(PacketFault::SectionOverrun(bit))?.len();
            self.fragments = end..end;
            self.present |= bit;
        }
        while self.fragments.end < self.bytes.len() {
            if !self.header.has(flag::FRAGMENTS) {
                return Err(PacketFault::Surplus);
            }
            self.fragments.end += Fragment::read(&self.bytes[self.fragments.end..])?.size();
        }
        Ok(())
    }

    /// The flag and place of each whole section.
    pub(super) fn sections(&self) -> impl Iterator<Item = (u32, Range<usize>)> {
        bits(self.present).scan(HEADER_SIZE, |at, bit| {
            let start = *at;
            *at += section_size(bit, &self.bytes[start..]);
            Some((bit, start..*at))
        })
    }

    #[inline]
    pub(super) fn section(&self, bit: u32) -> Option<&'a [u8]> {
        if self.present & bit == 0 {
            return None;
        }
        self.sections().find(|section| section.0 == bit).map(|section| &self.bytes[section.1])
    }

    #[inline]
    pub(super) fn fragments(&self) -> impl Iterator<Item = Fragment<'a>> + use<'a> {
        let mut rest = &self.bytes[self.fragments.clone()];
        std::iter::from_fn(move || {
            let fragment = Fragment::read(rest).ok()?;
            rest = &rest[fragment.size()..];
            Some(fragment)
        })
    }
}

/// The set bits of a word, lowest first.
pub(super) fn bits(mut word: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = word & word.wrapping_neg();
        word ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const PART: Fragment<'_> = Fragment { sequence: 7, id: 0x8000_0000, count: 2, index: 1, queue: 9, data: b"abcde" };

    fn packet(flags: u32, sections: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let size = (sections.len() + 2 * PART.size()) as u16;
        Header { sequence: 2, flags: flags | flag::FRAGMENTS, size, ..Header::default() }.write(&mut bytes);
        bytes.extend(sections);
        PART.write(&mut bytes);
        PART.write(&mut bytes);
        bytes
    }

    #[test]
    fn fragments_follow_the_sections_without_padding() {
        let bytes = packet(flag::ACK | 0x800_0000, &[9, 0, 0, 0, 1, 2, 3, 4, 5, 6]);
        let view = View::new(&bytes, 0);
        assert_eq!(view.fault, None);
        assert_eq!(view.section(flag::ACK), Some(&[9, 0, 0, 0][..]));
        assert_eq!(view.fragments().collect::<Vec<_>>(), [PART, PART]);
    }

    #[test]
    fn an_oversized_retransmit_request_is_a_fault() {
        let bytes = packet(0x1000, &[0xFF; 4]);
        assert_eq!(View::new(&bytes, 0).fault, Some((20, PacketFault::SectionOverrun(0x1000))));
    }

    #[test]
    fn a_packet_that_the_recorder_cut_keeps_its_whole_fragments() {
        let bytes = packet(0, &[]);
        let view = View::new(&bytes[..bytes.len() - 3], 3);
        assert_eq!((view.fault, view.fragments().count()), (None, 1));
    }
}
