//! The blocks of a pcapng file.

use std::ops::Range;

use pcap_parser::pcapng::{self, Block, OptionCode, PcapNGOption};
use pcap_parser::traits::PcapNGPacketBlock;

use super::records::{MAX_FRAME, NANOS, Parsed, RawFrame, too_long, word};
use crate::capture::link;
use crate::types::Time;

/// The first bytes of a section, and so of a file.
pub(super) const PCAPNG: [u8; 4] = [0x0A, 0x0D, 0x0D, 0x0A];
/// Blocks that hold no packet, such as tables of names, can be larger than a frame.
const MAX_BLOCK: usize = 16 << 20;
const MAX_INTERFACES: usize = 1 << 16;
const OBSOLETE_PACKET: u32 = 2;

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
    /// The timestamp of the block that starts with these bytes, if it is a frame.
    pub(super) fn stamp_of(&self, head: &[u8; 20]) -> Option<Time> {
        let [kind, interface, high, low] = [0, 8, 12, 16].map(|at| word(head, at, self.big_endian));
        let frame = self.frame(interface, Some((high, low)), 0..0).ok()??;
        frame.stamp.filter(|_| kind == pcapng::EPB_MAGIC)
    }

    pub(super) fn note_damage(&mut self, block: &[u8], is_before_first_frame: bool) {
        self.may_lack_interfaces |= is_before_first_frame || self.interfaces.is_empty();
        let is_interface = block.len() >= 4 && word(block, 0, self.big_endian) == pcapng::IDB_MAGIC;
        if is_interface && self.interfaces.len() < MAX_INTERFACES {
            // The later interfaces keep their numbers.
            self.interfaces.push(None);
        }
    }

    pub(super) fn block(&mut self, bytes: &[u8], comments: &mut Vec<String>) -> Parsed {
        let Some(head) = bytes.first_chunk::<12>() else { return Parsed::Incomplete };
        let big_endian = if head.starts_with(&PCAPNG) { head[8] == 0x1A } else { self.big_endian };
        // The byte order is needed to find the next block, even if this one is damaged.
        if self.interfaces.is_empty() {
            self.big_endian = big_endian;
        }
        let length = word(head, 4, big_endian) as usize;
        if length > MAX_BLOCK {
            return too_long(length, MAX_BLOCK);
        }
        let Some(block) = bytes.get(..length) else { return Parsed::Incomplete };
        if length < 12 || word(block, length - 4, big_endian) as usize != length {
            return Parsed::Damaged(format!("a block has the wrong length, {length}"));
        }
        self.big_endian = big_endian;
        match self.contents(block, comments) {
            Ok(frame) => Parsed::Record { length, frame },
            Err(cause) => Parsed::Damaged(cause.into()),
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
                let base = if interface.if_tsresol < 0x80 { 10 } else { 2 };
                let power = interface.if_tsresol & 0x7F;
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
    pub(super) fn starts_a_block(&self, bytes: &[u8]) -> Option<bool> {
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
