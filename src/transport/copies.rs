//! The latest packets, by which a copy is known when it comes again under other addresses.
//!
//! A capture on all interfaces of a machine that translates addresses, such as a container's host, has each packet
//! once before the translation and once after it.

use super::ChecksumStatus;
use super::flows::Route;
use super::packet::Header;
use crate::types::Time;

const REMEMBERED: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Original {
    pub(super) header: Header,
    pub(super) time: Time,
    pub(super) route: Route,
    pub(super) checksum: ChecksumStatus,
}

/// A ring.
pub(super) struct Originals {
    /// The checksums of `packets`. They lie apart, so that a search that finds nothing is quick.
    checksums: Box<[u32; REMEMBERED]>,
    packets: Box<[Option<Original>; REMEMBERED]>,
    next: usize,
}

impl Default for Originals {
    fn default() -> Self {
        Self { checksums: Box::new([0; REMEMBERED]), packets: Box::new([None; REMEMBERED]), next: 0 }
    }
}

impl Originals {
    #[inline]
    pub(super) fn add(&mut self, original: Original) {
        let place = self.next % REMEMBERED;
        self.checksums[place] = original.header.checksum;
        self.packets[place] = Some(original);
        self.next = place + 1;
    }

    /// Those with this header, newest first. The checksum in it stands for the rest of the packet.
    pub(super) fn like(&self, header: Header) -> impl Iterator<Item = Original> {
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
