//! The records of pcap and pcapng files, parsed one at a time from a buffer that the caller fills.
//!
//! `pcap-parser` reads each record. Lengths are checked here first, so that every call advances or stops.

use std::ops::Range;

use pcap_parser::parse_pcap_header;

use super::classic::Pcap;
use super::pcapng::{PCAPNG, Pcapng};
use crate::types::Time;

/// Four times the largest snapshot length of tcpdump and Wireshark.
pub(super) const MAX_FRAME: usize = 1 << 20;
pub(super) const NANOS: i128 = 1_000_000_000;

/// Whether these first bytes, however few, can be the start of a pcap or pcapng file.
pub(in crate::capture) fn starts_a_capture(head: &[u8]) -> bool {
    let pcap = [0xA1B2_C3D4_u32, 0xA1B2_3C4D, 0xA1B2_CD34].into_iter();
    let mut magics = pcap.flat_map(|magic| [magic.to_le_bytes(), magic.to_be_bytes()]).chain([PCAPNG]);
    magics.any(|magic| magic.starts_with(&head[..head.len().min(4)]))
}

pub(super) struct RawFrame {
    /// Nanoseconds since 1970. A pcapng simple packet has none.
    pub(super) stamp: Option<Time>,
    pub(super) link: u16,
    /// Within the bytes given to [`Format::parse`].
    pub(super) data: Range<usize>,
}

pub(super) enum Parsed {
    /// The record is not all there yet.
    Incomplete,
    Record {
        length: usize,
        frame: Option<RawFrame>,
    },
    Damaged(String),
}

#[derive(Default)]
pub(super) enum Format {
    #[default]
    Unknown,
    Pcap(Pcap),
    Pcapng(Pcapng),
}

impl Format {
    /// Parses the record at the start of `bytes`, and adds its comments to `comments`.
    #[inline]
    pub(super) fn parse(&mut self, bytes: &[u8], comments: &mut Vec<String>) -> Parsed {
        if let Self::Unknown = self
            && bytes.starts_with(&PCAPNG)
        {
            *self = Self::Pcapng(Pcapng::default());
        }
        match self {
            Self::Pcap(pcap) if !pcap.starts_again(bytes) => pcap.record(bytes),
            Self::Pcapng(pcapng) => pcapng.block(bytes, comments),
            _ => self.pcap_header(bytes),
        }
    }

    fn pcap_header(&mut self, bytes: &[u8]) -> Parsed {
        match parse_pcap_header(bytes) {
            Ok((_, header)) => {
                *self = Self::Pcap(Pcap::new(word(bytes, 0, false), &header));
                Parsed::Record { length: header.size(), frame: None }
            }
            Err(error) if error.is_incomplete() => Parsed::Incomplete,
            Err(_) => Parsed::Damaged("the pcap header is of a kind that is not supported".into()),
        }
    }

    /// The timestamp of the record that starts with these bytes, if it is a frame.
    pub(super) fn stamp_of(&self, head: &[u8; 20]) -> Option<Time> {
        match self {
            Self::Pcap(pcap) if !pcap.starts_again(head) => Some(pcap.stamp(&pcap.record_header(head))),
            Self::Pcapng(pcapng) => pcapng.stamp_of(head),
            _ => None,
        }
    }

    /// After damage: how many bytes can be passed over, and whether a likely record starts there.
    pub(super) fn find_record(&self, bytes: &[u8], is_at_end: bool) -> (usize, bool) {
        const BYTES_NEEDED: usize = 28;
        let places = bytes.len().saturating_sub(BYTES_NEEDED - 1);
        for at in 0..places {
            let starts_here = match self {
                Self::Unknown => Some(false),
                Self::Pcap(pcap) => pcap.starts_a_record(&bytes[at..], is_at_end),
                Self::Pcapng(pcapng) => pcapng.starts_a_block(&bytes[at..]),
            };
            match starts_here {
                Some(true) => return (at, true),
                None if !is_at_end => return (at, false),
                _ => {}
            }
        }
        (places, false)
    }

    /// Takes note that the record at the start of `bytes` is damaged.
    pub(super) fn note_damage(&mut self, bytes: &[u8], is_before_first_frame: bool) {
        if let Self::Pcapng(pcapng) = self {
            pcapng.note_damage(bytes, is_before_first_frame);
        }
    }
}

#[inline]
pub(super) fn word(bytes: &[u8], at: usize, big_endian: bool) -> u32 {
    let bytes = [bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]];
    if big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) }
}

pub(super) fn too_long(length: usize, limit: usize) -> Parsed {
    Parsed::Damaged(format!("a record claims {length} bytes, past the limit of {limit}"))
}
