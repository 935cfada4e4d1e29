//! The kinds of finding that reading a capture raises, each with its one severity.

use crate::types::Severity::{self, Error, Note, Warning};
use crate::types::{Finding, FindingKind, SessionId, Time};

#[derive(Clone, Copy)]
pub(super) struct Kind(FindingKind, Severity);

/// Part of the file is not a record, or cannot be unpacked.
pub(super) const DAMAGED_FILE: Kind = Kind(FindingKind("damaged-file"), Error);
/// A datagram between a client and its server is not a well-formed packet.
pub(super) const DAMAGED_PACKET: Kind = Kind(FindingKind("damaged-packet"), Error);
/// The file ends in the middle of a record.
pub(super) const CUT_FILE: Kind = Kind(FindingKind("cut-file"), Warning);
/// The recorder kept only the start of a packet.
pub(super) const CUT_PACKET: Kind = Kind(FindingKind("cut-packet"), Warning);
pub(super) const BAD_CHECKSUM: Kind = Kind(FindingKind("bad-checksum"), Warning);
/// Sequence numbers were passed over and never came.
pub(super) const LOST_PACKET: Kind = Kind(FindingKind("lost-packet"), Warning);
/// Some fragments of a message never came.
pub(super) const INCOMPLETE_MESSAGE: Kind = Kind(FindingKind("incomplete-message"), Warning);
/// A different packet came under a number that had been used.
pub(super) const SEQUENCE_REUSED: Kind = Kind(FindingKind("sequence-reused"), Warning);
/// The capture has only one direction of a session.
pub(super) const MISSING_SIDE: Kind = Kind(FindingKind("missing-side"), Warning);
pub(super) const ASHERONS_CALL_2: Kind = Kind(FindingKind("asherons-call-2"), Warning);
/// A frame is stamped far later than those on both sides of it.
pub(super) const STRAY_TIME: Kind = Kind(FindingKind("stray-time"), Warning);
/// Later findings of some kind, or comments, are left out.
pub(super) const TOO_MANY: Kind = Kind(FindingKind("too-many"), Warning);
/// A packet was sent again.
pub(super) const RETRANSMISSION: Kind = Kind(FindingKind("retransmission"), Note);
/// A sender departs from the retail client or servers, in a way that ACE accepts.
pub(super) const UNUSUAL_PACKET: Kind = Kind(FindingKind("unusual-packet"), Note);
/// One connection shows under several addresses.
pub(super) const TRANSLATED_ADDRESS: Kind = Kind(FindingKind("translated-address"), Note);
/// A frame is stamped before the one before it.
pub(super) const CLOCK_FELL: Kind = Kind(FindingKind("time-backwards"), Note);

/// The frame that a finding is about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Moment {
    pub(super) frame: u32,
    pub(super) time: Time,
    pub(super) session: Option<SessionId>,
}

impl Kind {
    pub(super) fn at(self, moment: Moment, text: String) -> Finding {
        Finding { session: moment.session, ..Finding::at_frame(self.0, self.1, moment.time, moment.frame, text) }
    }
}
