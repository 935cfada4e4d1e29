//! A packet's header and sections as plain values, for listing and filtering.

use serde_json::{Map, Value};

use super::dissect::{ACCOUNT_OFFSET, secrets_start};
use super::packet::section::SectionLayout;
use super::packet::{HEADER_SIZE, PacketView, flag, flag_names};

/// Where the flags end in a header.
const FLAGS_END: usize = 8;

/// It leaves out whatever may be secret. In a damaged packet, that can be all of it.
pub(crate) struct PacketOutline {
    pub(crate) sequence: Option<u32>,
    pub(crate) flags: Option<u32>,
    /// By name, in the packet's order. Each is an object of its fields.
    pub(crate) sections: Map<String, Value>,
    pub(crate) fragments: usize,
    pub(crate) is_damaged: bool,
}

impl PacketOutline {
    pub(crate) fn of(packet: &[u8], show_secrets: bool) -> Self {
        let view = PacketView::new(packet, 0);
        let header = view.header;
        // No login is keyed, so a packet that is cut or has surplus bytes still shows its start.
        let is_no_login = header.has(flag::ENCRYPTED_CHECKSUM) && !header.has(flag::LOGIN | !flag::KNOWN);
        let shown = match show_secrets {
            true => packet.len(),
            false if is_no_login => secrets_start(&view).max(ACCOUNT_OFFSET),
            false => secrets_start(&view),
        };
        let mut sections = Map::new();
        for (bit, range) in view.sections().filter(|_| shown >= FLAGS_END) {
            let Some(layout) = SectionLayout::of(bit) else { continue };
            let mut rest = packet.get(range.start..range.end.min(shown)).unwrap_or_default();
            let fields = layout.fields.iter().map_while(|it| Some((it.name.to_owned(), (it.take_json)(&mut rest)?)));
            sections.insert(layout.name.to_owned(), fields.filter(|(_, value)| !value.is_null()).collect());
        }
        let has_header = shown >= FLAGS_END && packet.len() >= HEADER_SIZE;
        Self {
            sequence: has_header.then_some(header.sequence),
            flags: has_header.then_some(header.flags),
            sections,
            fragments: view.fragments().count(),
            is_damaged: view.fault.is_some() && PacketView::as_received(packet, 0).fault.is_some(),
        }
    }

    /// The highest packet number that its sender has received with no gap before it.
    pub(crate) fn ack(&self) -> Option<u64> {
        self.sections.get("AckSequence")?.get("sequence")?.as_u64()
    }

    pub(crate) fn flag_names(&self) -> Vec<String> {
        flag_names(self.flags.unwrap_or(0))
    }

    /// A word for each thing that is odd about the packet.
    pub(crate) fn marks(&self, is_duplicate: bool) -> impl Iterator<Item = &'static str> {
        let is_resent = self.flags.is_some_and(|flags| flags & flag::RETRANSMISSION != 0);
        let marks = [(self.is_damaged, "damaged"), (is_duplicate, "duplicate"), (is_resent, "resent")];
        marks.into_iter().filter_map(|(applies, word)| applies.then_some(word))
    }

    /// Every flag that a packet can have, with its name.
    pub(crate) fn known_flags() -> impl Iterator<Item = (u32, String)> {
        (0..u32::BITS)
            .map(|shift| 1 << shift)
            .filter(|bit| bit & flag::KNOWN != 0)
            .map(|bit| (bit, flag_names(bit).concat()))
    }

    /// Every section that a packet can have, with the names of its fields.
    pub(crate) fn known_sections() -> impl Iterator<Item = (&'static str, Vec<&'static str>)> {
        let layouts = Self::known_flags().filter_map(|(bit, _)| SectionLayout::of(bit));
        layouts.map(|layout| {
            (layout.name, layout.fields.iter().map(|field| field.name).filter(|name| *name != "padding").collect())
        })
    }
}
