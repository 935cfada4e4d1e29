//! The records of pcap and pcapng files, parsed one at a time from a buffer that the caller fills.
//!
//! `pcap-parser` reads each record. Lengths are checked here first, so that every call advances or stops.

use std::ops::Range;

use pcap_parser::pcapng::{self, Block, OptionCode, PcapNGOption};
use pcap_parser::traits::PcapNGPacketBlock;
use pcap_parser::{parse_pcap_frame, parse_pcap_frame_be, parse_pcap_frame_modified, parse_pcap_header};

use super::link;
use crate::types::Time;

/// Four times the largest snapshot length of tcpdump and Wireshark.
const MAX_FRAME: usize = 1 << 20;
/// Blocks that hold no packet, such as tables of names, can be larger.
const MAX_BLOCK: usize = 16 << 20;
const MAX_INTERFACES: usize = 1 << 16;
const NANOS: i128 = 1_000_000_000;
const DAY: u32 = 86_400;
const PCAPNG: [u8; 4] = [0x0A, 0x0D, 0x0D, 0x0A];
const OBSOLETE_PACKET: u32 = 2;

/// Whether a file that starts so is pcap or pcapng, as far as `head` goes.
pub(super) fn starts_a_capture(head: &[u8]) -> bool {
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

pub(super) enum RecordRead {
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
    pub(super) fn parse(&mut self, bytes: &[u8], comments: &mut Vec<String>) -> RecordRead {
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

    fn pcap_header(&mut self, bytes: &[u8]) -> RecordRead {
        match parse_pcap_header(bytes) {
            Ok((_, header)) => {
                *self = Self::Pcap(Pcap {
                    magic: word(bytes, 0, false),
                    big_endian: header.is_bigendian(),
                    header: if header.is_modified_format() { 24 } else { 16 },
                    tick: if header.is_nanosecond_precision() { 1 } else { 1000 },
                    // The upper half describes the frame check sequence.
                    link: header.network.0 as u16,
                    last_seconds: 0,
                    seconds: None,
                    is_time_confirmed: false,
                });
                RecordRead::Record { length: header.size(), frame: None }
            }
            Err(error) if error.is_incomplete() => RecordRead::Incomplete,
            Err(_) => RecordRead::Damaged("the pcap header is of a kind that is not supported".into()),
        }
    }

    /// The timestamp of the record that starts so, if that is a frame.
    pub(super) fn stamp_of(&self, head: &[u8; 20]) -> Option<Time> {
        match self {
            Self::Pcap(pcap) if !pcap.starts_again(head) => {
                Some(pcap.stamp(word(head, 0, pcap.big_endian), word(head, 4, pcap.big_endian)))
            }
            Self::Pcapng(pcapng) => {
                let [kind, interface, high, low] = [0, 8, 12, 16].map(|at| word(head, at, pcapng.big_endian));
                let frame = pcapng.frame(interface, Some((high, low)), 0..0).ok()??;
                frame.stamp.filter(|_| kind == pcapng::EPB_MAGIC)
            }
            _ => None,
        }
    }

    /// After damage: how many bytes can be passed over, and whether a likely record starts there.
    pub(super) fn find_record(&self, bytes: &[u8], is_all: bool) -> (usize, bool) {
        const PEEK: usize = 28;
        let places = bytes.len().saturating_sub(PEEK - 1);
        for at in 0..places {
            let starts_here = match self {
                Self::Unknown => Some(false),
                Self::Pcap(pcap) => pcap.starts_a_record(&bytes[at..], is_all),
                Self::Pcapng(pcapng) => pcapng.starts_a_block(&bytes[at..]),
            };
            match starts_here {
                Some(true) => return (at, true),
                None if !is_all => return (at, false),
                _ => {}
            }
        }
        (places, false)
    }

    /// Takes note that the record at the start of `bytes` is damaged.
    pub(super) fn note_damage(&mut self, bytes: &[u8], is_before_first_frame: bool) {
        let Self::Pcapng(pcapng) = self else { return };
        pcapng.may_lack_interfaces |= is_before_first_frame || pcapng.interfaces.is_empty();
        let is_interface = bytes.len() >= 4 && word(bytes, 0, pcapng.big_endian) == pcapng::IDB_MAGIC;
        if is_interface && pcapng.interfaces.len() < MAX_INTERFACES {
            // The later interfaces keep their numbers.
            pcapng.interfaces.push(None);
        }
    }
}

fn word(bytes: &[u8], at: usize, big_endian: bool) -> u32 {
    let bytes = [bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]];
    if big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) }
}

fn too_long(length: usize, limit: usize) -> RecordRead {
    RecordRead::Damaged(format!("a record claims {length} bytes, past the limit of {limit}"))
}

pub(super) struct Pcap {
    magic: u32,
    big_endian: bool,
    header: usize,
    /// Nanoseconds in one unit of a timestamp's fraction.
    tick: i64,
    link: u16,
    last_seconds: u32,
    /// Those of the last sound record. What follows a false length can pass for a record, with any time.
    seconds: Option<u32>,
    /// Whether two records in a row have agreed on the time.
    is_time_confirmed: bool,
}

impl Pcap {
    /// Files joined with `cat` have a header in the middle.
    fn starts_again(&self, bytes: &[u8]) -> bool {
        bytes.len() >= 4 && word(bytes, 0, false) == self.magic
    }

    /// A record's header. Mapping an array here is not inlined, and costs a twentieth of all reading.
    #[inline(always)]
    fn words(&self, head: &[u8]) -> (u32, u32, u32, u32) {
        let at = |at| word(head, at, self.big_endian);
        (at(0), at(4), at(8), at(12))
    }

    #[inline]
    fn record(&mut self, bytes: &[u8]) -> RecordRead {
        let Some(head) = bytes.first_chunk::<16>() else { return RecordRead::Incomplete };
        let (seconds, fraction, size, original) = self.words(head);
        if size as usize > MAX_FRAME {
            return too_long(size as usize, MAX_FRAME);
        }
        let is_sound = self.is_sound(fraction, size, original);
        if !is_sound && let Some(cause) = self.fault(bytes) {
            return RecordRead::Damaged(cause.into());
        }
        let parsed = match (self.big_endian, self.header) {
            (true, _) => parse_pcap_frame_be(bytes),
            (false, 16) => parse_pcap_frame(bytes),
            (false, _) => parse_pcap_frame_modified(bytes),
        };
        if parsed.is_err() {
            return RecordRead::Incomplete;
        }
        let last = std::mem::replace(&mut self.last_seconds, seconds);
        if is_sound && (self.seconds.is_none() || last.abs_diff(seconds) < DAY) {
            self.is_time_confirmed = self.seconds.replace(seconds).is_some();
        }
        let (length, stamp) = (self.header + size as usize, Some(self.stamp(seconds, fraction)));
        RecordRead::Record { length, frame: Some(RawFrame { stamp, link: self.link, data: self.header..length }) }
    }

    /// Why an odd record must be damage. Some recorders write odd ones, so it takes a second sign.
    #[cold]
    fn fault(&self, bytes: &[u8]) -> Option<&'static str> {
        let [seconds, size, original] = [0, 8, 12].map(|at| word(bytes, at, self.big_endian));
        let body = bytes.get(self.header..).unwrap_or_default();
        let body = &body[..body.len().min(size as usize)];
        if bytes[..16] == [0; 16] {
            // A recorder that crashed can leave space that it never wrote to.
            Some("there are zeros where a record should be")
        } else if !self.is_near(seconds) {
            Some("a record has an impossible time")
        } else {
            let next = body.get(original as usize..).and_then(|rest| rest.get(..16)).filter(|_| original > 0);
            next.is_some_and(|head| self.is_likely(head)).then_some("a record's length runs into the next record")
        }
    }

    fn stamp(&self, seconds: u32, fraction: u32) -> Time {
        Time(i64::from(seconds) * NANOS as i64 + i64::from(fraction) * self.tick)
    }

    fn is_near(&self, seconds: u32) -> bool {
        self.seconds.is_none_or(|last| last.abs_diff(seconds) < DAY)
    }

    /// `None` if it takes more bytes to tell.
    fn starts_a_record(&self, bytes: &[u8], is_all: bool) -> Option<bool> {
        let (seconds, fraction, size, original) = self.words(bytes);
        if !self.is_sound(fraction, size, original) {
            return Some(false);
        }
        let is_near = self.seconds.is_some() && self.is_near(seconds);
        if is_near || self.is_time_confirmed {
            return Some(is_near);
        }
        // With no time to go by, much passes for a header. A real one leads to another, or to the file's end.
        let Some(next) = bytes.get(self.header + size as usize..)?.get(..16) else { return is_all.then_some(true) };
        let (next_seconds, fraction, size, original) = self.words(next);
        Some(self.is_sound(fraction, size, original) && next_seconds.abs_diff(seconds) < DAY)
    }

    fn is_likely(&self, head: &[u8]) -> bool {
        let (seconds, fraction, size, original) = self.words(head);
        self.is_sound(fraction, size, original) && self.is_near(seconds)
    }

    #[inline]
    fn is_sound(&self, fraction: u32, size: u32, original: u32) -> bool {
        (20..=original).contains(&size)
            && original as usize <= MAX_FRAME
            && i64::from(fraction) * self.tick < NANOS as i64
    }
}

#[derive(Default)]
pub(super) struct Pcapng {
    big_endian: bool,
    /// `None` where the description is damaged.
    interfaces: Vec<Option<Interface>>,
    /// Whether there was damage where the interfaces are described.
    may_lack_interfaces: bool,
}

#[derive(Clone, Copy)]
struct Interface {
    link: u16,
    ticks_per_second: i128,
    offset_seconds: i64,
}

impl Interface {
    /// Stands in for a lost description. The size of a stamp tells nanoseconds from microseconds.
    #[cold]
    fn guessed(ticks: Option<(u32, u32)>) -> Self {
        let is_nanoseconds = ticks.is_some_and(|(high, _)| high > 1 << 24);
        Self { link: link::LOST, ticks_per_second: if is_nanoseconds { NANOS } else { 1_000_000 }, offset_seconds: 0 }
    }
}

impl Pcapng {
    fn block(&mut self, bytes: &[u8], comments: &mut Vec<String>) -> RecordRead {
        let Some(head) = bytes.first_chunk::<12>() else { return RecordRead::Incomplete };
        let big_endian = if head.starts_with(&PCAPNG) { head[8] == 0x1A } else { self.big_endian };
        // The byte order is needed to find the next block, even if this one is damaged.
        if self.interfaces.is_empty() {
            self.big_endian = big_endian;
        }
        let length = word(head, 4, big_endian) as usize;
        if length > MAX_BLOCK {
            return too_long(length, MAX_BLOCK);
        }
        let Some(block) = bytes.get(..length) else { return RecordRead::Incomplete };
        if length < 12 || word(block, length - 4, big_endian) as usize != length {
            return RecordRead::Damaged(format!("a block has the wrong length, {length}"));
        }
        self.big_endian = big_endian;
        match self.contents(block, comments) {
            Ok(frame) => RecordRead::Record { length, frame },
            Err(cause) => RecordRead::Damaged(cause.into()),
        }
    }

    fn contents(&mut self, block: &[u8], comments: &mut Vec<String>) -> Result<Option<RawFrame>, &'static str> {
        const MALFORMED: &str = "a block is malformed";
        let big_endian = self.big_endian;
        let parse = if big_endian { pcapng::parse_block_be } else { pcapng::parse_block_le };
        let parsed = match word(block, 0, big_endian) {
            pcapng::SHB_MAGIC | pcapng::IDB_MAGIC | pcapng::EPB_MAGIC | pcapng::SPB_MAGIC => parse(block),
            OBSOLETE_PACKET if block.len() >= 32 => {
                let [ids, high, low, size] = [8, 12, 16, 20].map(|at| word(block, at, big_endian));
                let interface = if big_endian { ids >> 16 } else { ids & 0xFFFF };
                let size = (size as usize).min(block.len() - 32);
                return self.frame(interface, Some((high, low)), 28..28 + size);
            }
            _ => return Ok(None),
        };
        match parsed.map_err(|_| MALFORMED)?.1 {
            Block::SectionHeader(section) => {
                self.interfaces.clear();
                comments.extend(comments_in(&section.options));
            }
            Block::InterfaceDescription(_) if self.interfaces.len() == MAX_INTERFACES => {
                return Err("a section has more interfaces than the limit of 65536");
            }
            Block::InterfaceDescription(interface) => {
                let (base, power) = (if interface.if_tsresol < 0x80 { 10 } else { 2 }, interface.if_tsresol & 0x7F);
                // The parser reads this option as little-endian in either kind of file.
                let offset = interface.if_tsoffset;
                self.interfaces.push(Some(Interface {
                    link: interface.linktype.0 as u16,
                    ticks_per_second: i128::saturating_pow(base, power.into()),
                    offset_seconds: if big_endian { offset.swap_bytes() } else { offset },
                }));
            }
            Block::EnhancedPacket(packet) => {
                comments.extend(comments_in(&packet.options));
                let data = 28..28 + packet.packet_data().len();
                return self.frame(packet.if_id, Some((packet.ts_high, packet.ts_low)), data);
            }
            Block::SimplePacket(packet) => return self.frame(0, None, 12..12 + packet.packet_data().len()),
            _ => {}
        }
        Ok(None)
    }

    fn frame(&self, id: u32, ticks: Option<(u32, u32)>, data: Range<usize>) -> Result<Option<RawFrame>, &'static str> {
        let interface = match self.interfaces.get(id as usize) {
            Some(Some(interface)) => *interface,
            Some(None) => Interface::guessed(ticks),
            None if self.may_lack_interfaces => Interface::guessed(ticks),
            None => return Err("a packet names an interface that is not described"),
        };
        let stamp = ticks.map(|(high, low)| {
            let ticks = i128::from(high) << 32 | i128::from(low);
            let nanos = ticks * NANOS / interface.ticks_per_second + i128::from(interface.offset_seconds) * NANOS;
            Time(nanos.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
        });
        Ok(Some(RawFrame { stamp, link: interface.link, data }))
    }

    /// `None` if it takes more bytes to tell.
    fn starts_a_block(&self, bytes: &[u8]) -> Option<bool> {
        const LOST_INTERFACES: usize = 16;
        let [kind, length, interface, size] = [0, 4, 8, 20].map(|at| word(bytes, at, self.big_endian) as usize);
        if bytes.starts_with(&PCAPNG) {
            return Some([true, false].map(|big_endian| word(bytes, 8, big_endian)).contains(&0x1A2B_3C4D));
        }
        if !(20..=MAX_FRAME).contains(&length) || !length.is_multiple_of(4) {
            return Some(false);
        }
        let is_packet = kind == pcapng::EPB_MAGIC as usize && size < length;
        if is_packet && interface < self.interfaces.len() {
            return Some(true);
        }
        let may_be_first = kind == pcapng::IDB_MAGIC as usize || is_packet && interface < LOST_INTERFACES;
        let may_lack_interfaces = self.may_lack_interfaces || self.interfaces.is_empty();
        if !may_lack_interfaces || !may_be_first {
            return Some(false);
        }
        Some(word(bytes.get(..length)?, length - 4, self.big_endian) as usize == length)
    }
}

fn comments_in<'a>(options: &'a [PcapNGOption<'_>]) -> impl Iterator<Item = String> + 'a {
    let comments = options.iter().filter(|option| option.code == OptionCode::Comment);
    comments.filter_map(|option| Some(String::from_utf8_lossy(option.as_bytes().ok()?).into_owned()))
}
