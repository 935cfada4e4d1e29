//! Parses packets.

use std::ops::Range;

use super::section::{SECTION_FLAGS, Section, section_size};
use super::{Fragment, HEADER_SIZE, PacketHeader, PacketPart, bits, flag};
use crate::transport::checksum::checksum;

const FLAGS_OFFSET: usize = 4;
const SIZE_OFFSET: usize = 16;

/// Why bytes are not a well-formed packet.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum PacketFault {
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

/// The bytes of a packet, with where its parts lie. The parts before a fault can still be read.
pub(crate) struct PacketView<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) header: PacketHeader,
    /// The flags of the sections that are whole.
    whole_sections: u32,
    /// Where the whole fragments lie. It starts where the whole sections end.
    pub(crate) fragments: Range<usize>,
    /// The first thing wrong, and its offset. Running into bytes that were not recorded is no fault.
    pub(crate) fault: Option<(usize, PacketFault)>,
}

impl<'a> PacketView<'a> {
    /// Parses strictly. `missing` counts the bytes at the end that were sent and not recorded.
    #[inline(always)]
    pub(crate) fn new(bytes: &'a [u8], missing: usize) -> Self {
        let Some(header) = PacketHeader::read(bytes) else {
            let fault = Some((0, PacketFault::NoHeader));
            return Self { bytes, header: PacketHeader::default(), whole_sections: 0, fragments: 0..0, fault };
        };
        let mut view = Self { bytes, header, whole_sections: 0, fragments: HEADER_SIZE..HEADER_SIZE, fault: None };
        let is_cut = |fault: &PacketFault| {
            missing > 0 && matches!(fault, PacketFault::SectionOverrun(_) | PacketFault::FragmentOverrun)
        };
        let body_fault = view.find_parts().err().filter(|fault| !is_cut(fault));
        let actual = bytes.len() + missing - HEADER_SIZE;
        view.fault = if header.has(!flag::KNOWN) {
            Some((FLAGS_OFFSET, PacketFault::Flags(header.flags & !flag::KNOWN)))
        } else if usize::from(header.size) != actual {
            Some((SIZE_OFFSET, PacketFault::Size { stated: header.size, actual }))
        } else {
            body_fault.map(|fault| (view.fragments.end, fault))
        };
        view
    }

    /// Parses as ACE does. It ignores bytes past the size that the header gives, and bytes after the last section of
    /// a packet that has no fragments.
    #[inline(always)]
    pub(crate) fn as_received(bytes: &'a [u8], missing: usize) -> Self {
        let mut view = Self::new(bytes, missing);
        if let (Some((_, PacketFault::Surplus | PacketFault::Size { .. })), 0) = (&view.fault, missing)
            && let Some(lenient) = view.ignoring_surplus()
        {
            view = lenient;
        }
        view
    }

    /// None if the extra bytes may be damage: a fragment or a login whose flag was lost, or a size that is wrong.
    #[cold]
    fn ignoring_surplus(&self) -> Option<Self> {
        let stated = Self::new(self.bytes.get(..HEADER_SIZE + usize::from(self.header.size))?, 0);
        if !matches!(stated.fault, None | Some((_, PacketFault::Surplus))) {
            return None;
        }
        let may_be_intact = self.header.has(flag::ENCRYPTED_CHECKSUM) || checksum(&stated, 0) == self.header.checksum;
        let hides_fragment = Fragment::read(&self.bytes[stated.fragments.end..]).is_ok();
        (may_be_intact && !hides_fragment).then_some(Self { bytes: self.bytes, fault: None, ..stated })
    }

    /// The same parse, for a copy of its bytes, or for none while it waits.
    #[inline]
    pub(crate) fn with_bytes<'b>(&self, bytes: &'b [u8]) -> PacketView<'b> {
        let Self { header, whole_sections, ref fragments, fault, .. } = *self;
        PacketView { bytes, header, whole_sections, fragments: fragments.clone(), fault }
    }

    /// Whether a packet with no fault has bytes that belong to no section or fragment.
    #[inline]
    pub(crate) fn has_surplus(&self) -> bool {
        self.fragments.end < self.bytes.len()
    }

    #[inline]
    fn find_parts(&mut self) -> Result<(), PacketFault> {
        for flag in bits(self.header.flags & SECTION_FLAGS) {
            let rest = &self.bytes[self.fragments.end..];
            let section = rest.get(..section_size(flag, rest)).ok_or(PacketFault::SectionOverrun(flag))?;
            let end = self.fragments.end + section.len();
            self.fragments = end..end;
            self.whole_sections |= flag;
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
    pub(crate) fn sections(&self) -> impl Iterator<Item = (u32, Range<usize>)> {
        bits(self.whole_sections).scan(HEADER_SIZE, |at, flag| {
            let start = *at;
            *at += section_size(flag, &self.bytes[start..self.fragments.start]);
            Some((flag, start..*at))
        })
    }

    /// The section of one kind, if the packet has it whole.
    #[inline]
    pub(crate) fn section<S: Section>(&self) -> Option<S> {
        S::read(self.section_bytes(S::FLAG)?)
    }

    #[inline]
    pub(crate) fn section_bytes(&self, flag: u32) -> Option<&'a [u8]> {
        if self.whole_sections & flag == 0 {
            return None;
        }
        let (_, range) = self.sections().find(|(other, _)| *other == flag)?;
        Some(&self.bytes[range])
    }

    #[inline]
    pub(crate) fn fragments(&self) -> impl Iterator<Item = Fragment<'a>> + use<'a> {
        let mut rest = &self.bytes[self.fragments.clone()];
        std::iter::from_fn(move || {
            let fragment = Fragment::read(rest).ok()?;
            rest = &rest[fragment.size()..];
            Some(fragment)
        })
    }
}
