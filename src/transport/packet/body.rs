//! Makes packets.

use super::fragment::FRAGMENT_DATA_SIZE;
use super::section::{Section, section_size};
use super::{FRAGMENT_HEADER_SIZE, Fragment, HEADER_SIZE, PacketHeader, PacketPart, PacketView, bits, flag};
use crate::transport::checksum::checksum;

/// The retail client and the servers put no more than this after a header.
const MAX_BODY_SIZE: usize = FRAGMENT_HEADER_SIZE + FRAGMENT_DATA_SIZE;

/// What follows a packet's header. Sections and fragments can be added in any order.
#[derive(Clone, Debug, Default)]
pub(crate) struct PacketBody {
    flags: u32,
    bytes: Vec<u8>,
}

impl PacketBody {
    /// A body of one section.
    pub(crate) fn of(section: &impl Section) -> Self {
        Self::default().with(section)
    }

    /// Adds a section of a kind that it does not have yet.
    pub(crate) fn with<S: Section>(mut self, section: &S) -> Self {
        debug_assert!(self.flags & S::FLAG == 0, "a packet has each section once");
        let earlier = bits(self.flags & (S::FLAG - 1));
        let start = earlier.fold(0, |at, flag| at + section_size(flag, &self.bytes[at..]));
        let later = self.bytes.split_off(start);
        section.write(&mut self.bytes);
        self.bytes.extend(later);
        self.flags |= S::FLAG;
        self
    }

    pub(crate) fn push(&mut self, fragment: &Fragment<'_>) {
        fragment.write(&mut self.bytes);
        self.flags |= flag::FRAGMENTS;
    }

    pub(crate) fn has_room_for(&self, fragment: &Fragment<'_>) -> bool {
        self.bytes.len() + fragment.size() <= MAX_BODY_SIZE
    }

    /// The flags of what it holds.
    pub(crate) fn flags(&self) -> u32 {
        self.flags
    }

    /// The whole packet, with a keyed checksum if there is a key. The header's size and checksum are filled in, and
    /// its flags are added to.
    ///
    /// To send a packet again, give the same sequence and key, and [`flag::RETRANSMISSION`].
    pub(crate) fn to_packet(&self, header: PacketHeader, key: Option<u32>) -> Vec<u8> {
        let keyed = if key.is_some() { flag::ENCRYPTED_CHECKSUM } else { 0 };
        seal(PacketHeader { flags: header.flags | self.flags | keyed, ..header }, &self.bytes, key.unwrap_or(0))
    }
}

/// Joins a header and any bytes, and fills in the size and checksum. A plain checksum has the key 0.
pub(crate) fn seal(mut header: PacketHeader, body: &[u8], key: u32) -> Vec<u8> {
    let mut packet = Vec::with_capacity(HEADER_SIZE + body.len());
    header.size = body.len() as u16;
    header.write(&mut packet);
    packet.extend(body);
    header.checksum = checksum(&PacketView::new(&packet, 0), key);
    packet.clear();
    header.write(&mut packet);
    packet.extend(body);
    packet
}
