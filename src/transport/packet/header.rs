//! A packet's header and its flags.

use super::bits;
use super::layout::layout;
use super::section::{SECTION_FLAGS, SectionLayout};

pub(crate) const HEADER_SIZE: usize = 20;

/// The bits of [`PacketHeader::flags`]. All but the first three bring a [section](super::section).
pub(crate) mod flag {
    pub(crate) const RETRANSMISSION: u32 = 0x1;
    /// The checksum is keyed.
    pub(crate) const ENCRYPTED_CHECKSUM: u32 = 0x2;
    pub(crate) const FRAGMENTS: u32 = 0x4;
    pub(crate) const SERVER_SWITCH: u32 = 0x100;
    pub(crate) const LOGON_SERVER: u32 = 0x200;
    pub(crate) const EMPTY_HEADER: u32 = 0x400;
    pub(crate) const REFERRAL: u32 = 0x800;
    pub(crate) const REQUEST_RETRANSMIT: u32 = 0x1000;
    pub(crate) const REJECT_RETRANSMIT: u32 = 0x2000;
    pub(crate) const ACK: u32 = 0x4000;
    pub(crate) const DISCONNECT: u32 = 0x8000;
    pub(crate) const LOGIN: u32 = 0x1_0000;
    pub(crate) const WORLD_LOGIN: u32 = 0x2_0000;
    pub(crate) const CONNECT_REQUEST: u32 = 0x4_0000;
    pub(crate) const CONNECT_RESPONSE: u32 = 0x8_0000;
    pub(crate) const NET_ERROR: u32 = 0x10_0000;
    pub(crate) const NET_ERROR_DISCONNECT: u32 = 0x20_0000;
    pub(crate) const COMMAND: u32 = 0x40_0000;
    pub(crate) const TIME_SYNC: u32 = 0x100_0000;
    pub(crate) const ECHO_REQUEST: u32 = 0x200_0000;
    pub(crate) const ECHO_RESPONSE: u32 = 0x400_0000;
    pub(crate) const FLOW: u32 = 0x800_0000;

    /// The retail client and the servers send these only in a keyed packet, which takes the next sequence number.
    pub(crate) const RELIABLE: u32 = FRAGMENTS | TIME_SYNC | ECHO_REQUEST | ECHO_RESPONSE | FLOW;
    /// When they send these alone, the packet is plain and takes no sequence number.
    pub(crate) const CONTROL: u32 = REQUEST_RETRANSMIT | REJECT_RETRANSMIT | ACK | DISCONNECT | COMMAND;
    pub(crate) const HANDSHAKE: u32 = LOGIN | WORLD_LOGIN | CONNECT_REQUEST | CONNECT_RESPONSE;
    pub(crate) const CLOSING: u32 = DISCONNECT | NET_ERROR | NET_ERROR_DISCONNECT;
    /// A client sends these to the server's second port, and all else to its first.
    pub(crate) const TO_SECOND_PORT: u32 = CONNECT_RESPONSE | COMMAND;
    pub(crate) const KNOWN: u32 = RETRANSMISSION | ENCRYPTED_CHECKSUM | FRAGMENTS | super::SECTION_FLAGS;
}

layout! {
    #[derive(Copy, Default)]
    PacketHeader {
        sequence: u32,
        flags: u32 as hex,
        checksum: u32 as hex,
        /// A server's own id, or the id that it gave the client.
        id: u16,
        /// The sender's clock: half seconds, or seconds from ACE.
        time: u16,
        /// How many bytes follow the header.
        size: u16,
        iteration: u16,
    }
}

impl PacketHeader {
    /// Whether any of `flags` is set.
    pub(crate) fn has(&self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// In retail traffic a packet takes a number exactly when it is keyed, but ACE accepts either without the other.
    #[inline]
    pub(crate) fn numbering(&self) -> Numbering {
        let is_keyed = self.has(flag::ENCRYPTED_CHECKSUM);
        if self.sequence == 0 || self.sequence == 1 && self.has(flag::HANDSHAKE) {
            Numbering::None
        } else if self.has(flag::RELIABLE) || is_keyed && self.has(SECTION_FLAGS & !flag::CONTROL) {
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
pub(crate) enum Numbering {
    /// It is the packet's own.
    Own,
    /// The packet is a keyed acknowledgement or the like, which may take a number or repeat the latest.
    Unsure,
    /// It is 0, or repeats the latest.
    None,
}

/// The name of each flag that is set, such as `EncryptedChecksum` and `BlobFragments`.
pub(crate) fn flag_names(flags: u32) -> Vec<String> {
    let name = |bit| match bit {
        flag::RETRANSMISSION => "Retransmission".to_owned(),
        flag::ENCRYPTED_CHECKSUM => "EncryptedChecksum".to_owned(),
        flag::FRAGMENTS => "BlobFragments".to_owned(),
        _ => SectionLayout::of(bit).map_or_else(|| format!("0x{bit:X}"), |section| section.name.to_owned()),
    };
    bits(flags).map(name).collect()
}
