//! What a sender does differently from the retail client and servers, and ACE accepts. Each is noted once.

use super::ChecksumStatus;
use super::connection::parties;
use super::frame_place::FramePlace;
use super::packet::{Numbering, PacketView, flag};
use crate::types::reasons::UNUSUAL_PACKET;
use crate::types::{Direction, Finding};

/// A set of departures.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Departures(u8);

const SURPLUS: u8 = 1;
const NEEDLESS_KEY: u8 = 2;
const NO_KEY: u8 = 4;
const SKIPPED_KEYS: u8 = 8;
const UNCHECKED_CHECKSUM: u8 = 16;

const DESCRIPTIONS: [(u8, &str); 5] = [
    (SURPLUS, "sends bytes after a packet's last section or fragment, outside its checksum"),
    (NEEDLESS_KEY, "keys the checksum of a bare acknowledgement, or of another packet that needs no number"),
    (NO_KEY, "sends messages or clock packets with a plain checksum"),
    (SKIPPED_KEYS, "passes over checksum keys"),
    (UNCHECKED_CHECKSUM, "sends a wrong checksum to the server's second port"),
];

/// ACE checks no checksum at its second port, which takes only the ConnectResponse and keep-alives.
pub(super) fn is_checksum_ignored(view: &PacketView<'_>, direction: Direction) -> bool {
    let contents = view.header.flags & !flag::ENCRYPTED_CHECKSUM;
    direction == Direction::ToServer && matches!(contents, flag::CONNECT_RESPONSE | flag::COMMAND)
}

impl Departures {
    /// Those of an intact packet.
    #[inline]
    pub(super) fn of(view: &PacketView<'_>, direction: Direction, checksum: ChecksumStatus, skips_keys: bool) -> Self {
        if checksum == ChecksumStatus::Invalid {
            // Anything else in such a packet may be damage.
            return Self(if is_checksum_ignored(view, direction) { UNCHECKED_CHECKSUM } else { 0 });
        }
        let is_keyed = view.header.has(flag::ENCRYPTED_CHECKSUM);
        let when = |holds: bool, departure: u8| if holds { departure } else { 0 };
        Self(
            when(view.has_surplus(), SURPLUS)
                | when(is_keyed && view.header.numbering() != Numbering::Own, NEEDLESS_KEY)
                | when(!is_keyed && view.header.has(flag::RELIABLE), NO_KEY)
                | when(skips_keys, SKIPPED_KEYS),
        )
    }

    /// Whether the sender draws keys that its packet numbers do not account for.
    pub(super) fn has_needless_keys(self) -> bool {
        self.0 & NEEDLESS_KEY != 0
    }

    #[inline]
    pub(super) fn contains(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }

    /// Adds more, and reports those that are new.
    #[cold]
    pub(super) fn add(&mut self, more: Self, direction: Direction, now: FramePlace, mut report: impl FnMut(Finding)) {
        let (sender, _) = parties(direction);
        let consequence = match direction {
            Direction::ToServer => "ACE accepts that, but the retail client does not do it",
            Direction::ToClient => "ACE does not do that, and the retail client may not accept it",
        };
        for (_, description) in DESCRIPTIONS.iter().filter(|(departure, _)| more.0 & !self.0 & departure != 0) {
            report(
                UNUSUAL_PACKET.at(now, format!("The {sender} {description}. {consequence}. Only the first is noted.")),
            );
        }
        self.0 |= more.0;
    }
}
