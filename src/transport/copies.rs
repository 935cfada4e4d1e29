//! Remembers the latest packets, to recognise one that is recorded again under other addresses.
//!
//! A capture on all interfaces of a machine that translates addresses, such as a container's host, has each packet
//! once before the translation and once after it.

use super::ChecksumStatus;
use super::flows::Route;
use super::packet::PacketHeader;
use crate::types::Time;

const REMEMBERED: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct RecentPacket {
    pub(super) header: PacketHeader,
    pub(super) time: Time,
    pub(super) route: Route,
    pub(super) checksum: ChecksumStatus,
}

/// A ring buffer.
pub(super) struct RecentPackets {
    /// The checksums of `packets`. They are in an array of their own, so that a search that finds nothing is quick.
    checksums: Box<[u32; REMEMBERED]>,
    packets: Box<[Option<RecentPacket>; REMEMBERED]>,
    next: usize,
}

impl Default for RecentPackets {
    fn default() -> Self {
        Self { checksums: Box::new([0; REMEMBERED]), packets: Box::new([None; REMEMBERED]), next: 0 }
    }
}

impl RecentPackets {
    #[inline]
    pub(super) fn add(&mut self, original: RecentPacket) {
        let place = self.next % REMEMBERED;
        self.checksums[place] = original.header.checksum;
        self.packets[place] = Some(original);
        self.next = place + 1;
    }

    /// The packets with this header, newest first. The checksum in the header makes comparing the rest needless.
    pub(super) fn with_header(&self, header: PacketHeader) -> impl Iterator<Item = RecentPacket> {
        let searched = if self.checksums.contains(&header.checksum) { REMEMBERED } else { 0 };
        let places = (1..=searched).map(|age| (self.next + REMEMBERED - age) % REMEMBERED);
        places.filter_map(|place| self.packets[place]).filter(move |original| original.header == header)
    }

    pub(super) fn forget(&mut self, slot: usize) {
        for packet in self.packets.iter_mut() {
            packet.take_if(|original| original.route.slot == slot);
        }
    }
}
