//! A packet as a tree of named fields, for people to look at.

use std::ops::Range;

use super::packet::section::SectionLayout;
use super::packet::{
    FieldLayout, FragmentHeader, HEADER_SIZE, PacketFault, PacketHeader, PacketPart, PacketView, flag, flag_names,
    u32_at,
};
use crate::types::may_be_text;

/// Where a well-formed LoginRequest has the account, which can have the password joined to it.
pub(super) const ACCOUNT_OFFSET: usize = 44;
/// Where the text of a client's action starts at the earliest: after the headers, the opcode and two words.
const EARLIEST_TEXT: usize = 48;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PacketField {
    pub(crate) name: &'static str,
    /// Safe to show: it has no control characters.
    pub(crate) value: String,
    pub(crate) range: Range<usize>,
    pub(crate) children: Vec<PacketField>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dissection {
    /// The header, each section, each fragment, and last whatever cannot be read.
    pub(crate) fields: Vec<PacketField>,
    /// The bytes for a hex view, with `*` in place of all that may be secret.
    pub(crate) bytes: Vec<u8>,
    /// The messages that fit in one fragment, of which all text is masked so far.
    masked_messages: Vec<Range<usize>>,
}

impl Dissection {
    /// Shows each whole message of `packet` as `mask` gives it, which must keep its length.
    #[cfg(any(test, feature = "window"))]
    pub(crate) fn show_messages(&mut self, packet: &[u8], mask: impl Fn(&[u8]) -> Vec<u8>) {
        for message in self.masked_messages.drain(..) {
            self.bytes[message.clone()].copy_from_slice(&mask(&packet[message]));
        }
    }
}

/// Takes apart the bytes of a [`super::Packet`], however damaged.
pub(crate) fn dissect(packet: &[u8], show_secrets: bool) -> Dissection {
    let view = PacketView::new(packet, 0);
    let secret = if show_secrets { packet.len() } else { secrets_start(&view).min(packet.len()) };
    let mut bytes = packet.to_vec();
    bytes[secret..].fill(b'*');
    let mut masked_messages = if show_secrets { Vec::new() } else { mask_message_data(&view, &mut bytes) };
    masked_messages.retain(|message| message.end <= secret);

    let mut fields = Vec::new();
    if secret > 0 && packet.len() >= HEADER_SIZE {
        fields.push(group(
            "Header",
            flag_names(view.header.flags).join(", "),
            PacketHeader::FIELDS,
            &bytes,
            0..HEADER_SIZE.min(secret),
        ));
    }
    for (bit, range) in view.sections().take_while(|(_, range)| range.start < secret) {
        let Some(section) = SectionLayout::of(bit) else { continue };
        fields.push(group(section.name, String::new(), section.fields, &bytes, range.start..range.end.min(secret)));
    }
    let mut at = view.fragments.start;
    for fragment in view.fragments().take_while(|_| view.fragments.end <= secret) {
        let opcode = fragment.opcode().map(|opcode| format!(", opcode 0x{opcode:04X}")).unwrap_or_default();
        let title = format!("{} of {}{opcode}", fragment.index + 1, fragment.count);
        fields.push(group("Fragment", title, FragmentHeader::FIELDS, &bytes, at..at + fragment.size()));
        at += fragment.size();
    }
    let read = fields.last().map_or(0, |field| field.range.end);
    if let Some((offset, cause)) = view.fault {
        // Numbers read from among the secrets would give some of them away.
        let cause = if offset < secret { cause.to_string() } else { "the rest cannot be read".to_owned() };
        let name = if PacketView::as_received(packet, 0).fault.is_some() { "Damage" } else { "Ignored" };
        fields.push(leaf(name, cause, read..packet.len()));
    }
    if secret < packet.len() {
        fields.push(leaf("Secrets", "masked".to_owned(), secret..packet.len()));
    }
    Dissection { fields, bytes, masked_messages }
}

/// The offset from which a packet may hold an account, a password or a ticket.
pub(crate) fn secrets_start(view: &PacketView<'_>) -> usize {
    let bytes = view.bytes;
    let is_regular = view.header.flags == flag::LOGIN
        && bytes.get(HEADER_SIZE..HEADER_SIZE + 2) == Some(&[4, 0])
        && bytes.get(22..26).is_some_and(|version| version.iter().all(u8::is_ascii_digit))
        && u32_at(bytes, 28) as usize + 32 == bytes.len()
        && matches!(u32_at(bytes, 32), 1 | 2 | 0x4000_0002)
        && u32_at(bytes, 36) < 0x100;
    // A mangled login can have lost its flag, but it does not pass for a numbered packet.
    let header = &view.header;
    let is_numbered = header.has(flag::ENCRYPTED_CHECKSUM) && header.sequence != 0;
    match view.fault {
        None if is_regular => ACCOUNT_OFFSET,
        // Bytes may be missing anywhere after the flags.
        Some((_, PacketFault::Size { .. })) if header.flags == flag::LOGIN && header.sequence == 0 => 8,
        Some((_, PacketFault::Size { .. }))
            if is_numbered && !header.has(flag::LOGIN) && view.fragments().count() > 0 =>
        {
            view.fragments.end
        }
        // With no believable header, anything can be anywhere.
        Some((_, PacketFault::NoHeader | PacketFault::Flags(_) | PacketFault::Size { .. })) => 0,
        _ if header.has(flag::LOGIN) => HEADER_SIZE,
        Some(_) if !is_numbered => HEADER_SIZE,
        _ => bytes.len(),
    }
}

/// Masks all that could be text in the fragments, and in what cannot be read. Returns where the whole messages lie.
///
/// A part of a message does not tell whether it holds a password, and this layer cannot read a whole one.
fn mask_message_data(view: &PacketView<'_>, bytes: &mut [u8]) -> Vec<Range<usize>> {
    let mut mask = |part: Range<usize>| {
        bytes[part].iter_mut().filter(|byte| may_be_text(**byte)).for_each(|byte| *byte = b'*');
    };
    let mut messages = Vec::new();
    let mut end = view.fragments.start;
    for fragment in view.fragments() {
        end += fragment.size();
        let data = end - fragment.data.len()..end;
        let opcode_size = if fragment.opcode().is_some() { 4 } else { 0 };
        mask(data.start + opcode_size..end);
        if fragment.count == 1 {
            messages.push(data);
        }
    }
    if view.fault.is_some() {
        // With a wrong flag, a section has taken the bytes of a fragment.
        let unread = if view.fragments.is_empty() { end.min(EARLIEST_TEXT) } else { end };
        mask(unread..view.bytes.len());
    }
    messages
}

fn leaf(name: &'static str, value: String, range: Range<usize>) -> PacketField {
    PacketField { name, value, range, children: Vec::new() }
}

fn group(name: &'static str, value: String, layout: &[FieldLayout], bytes: &[u8], range: Range<usize>) -> PacketField {
    let mut children = Vec::new();
    let mut at = range.start;
    let mut rest = &bytes[range.clone()];
    for field in layout {
        let Some(value) = (field.take_text)(&mut rest) else { break };
        let end = range.end - rest.len();
        children.push(leaf(field.name, value, at..end));
        at = end;
    }
    if at < range.end {
        children.push(leaf("data", format!("{} bytes", range.end - at), at..range.end));
    }
    PacketField { name, value, range, children }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transport::Conversation;
    use crate::types::{Direction, Time};

    fn packets_of_talk(line: &str) -> Vec<Vec<u8>> {
        let action = [0xF7B1, 1, 0x15].map(u32::to_le_bytes).concat();
        let talk = [&action, &(line.len() as u16).to_le_bytes()[..], line.as_bytes()].concat();
        let mut conversation = Conversation::default();
        conversation.send(Time::ZERO, Direction::ToServer, &[talk]);
        conversation.datagrams.into_iter().map(|datagram| datagram.payload).collect()
    }

    /// With whole messages in upper case, which stands in for their masking.
    fn shown(packet: &[u8]) -> String {
        let mut dissection = dissect(packet, false);
        dissection.show_messages(packet, <[u8]>::to_ascii_uppercase);
        format!("{:?} {}", dissection.fields, dissection.bytes.escape_ascii())
    }

    #[test]
    fn a_whole_message_shows_as_its_reader_masks_it() {
        let packet = &packets_of_talk("@passwd hunter2")[0];
        assert!(dissect(packet, false).bytes.ends_with(&[b'*'; 15]));
        assert!(shown(packet).ends_with("@PASSWD HUNTER2"));
        assert_eq!(&dissect(packet, true).bytes, packet);
    }

    #[test]
    fn no_part_of_a_split_message_shows_its_text() {
        let packets = packets_of_talk(&format!("@passwd {}", "hunter2 ".repeat(150)));
        assert_eq!(packets.len(), 3);
        assert!(packets.iter().all(|packet| !shown(packet).to_lowercase().contains("hunt")));
    }

    #[test]
    fn a_cut_or_damaged_packet_shows_no_text_by_itself() {
        let packet = &packets_of_talk("@passwd hunter2 hunter2")[0];
        for at in 0..packet.len() {
            assert!(!shown(&packet[..at]).contains("hunt"), "cut at {at}");
            for value in [0, 1, 8, 0x20, 0xFF] {
                let mut damaged = packet.clone();
                damaged[at] = value;
                assert!(!shown(&damaged).contains("hunt"), "{value} at {at}");
            }
        }
    }
}
