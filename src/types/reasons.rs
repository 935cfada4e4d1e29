//! Every reason for a finding. A kind can have several reasons, which differ in how much they matter.
//!
//! `docs/findings.md` explains each kind, and a test holds the two lists together.

use super::Severity::{self, Error, Note, Warning};
use super::{Finding, FindingKind, MessageHeader, Time};

/// Why a finding is raised. The findings for one reason, about one type of message, make a group.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reason {
    pub(crate) kind: FindingKind,
    pub(crate) severity: Severity,
    /// The title of its group. For a reason that concerns a message, it follows the name of the message's type.
    pub(crate) title: &'static str,
}

impl Reason {
    pub(crate) fn at_frame(&'static self, time: Time, frame: u32, text: String) -> Finding {
        let Self { kind, severity, .. } = *self;
        Finding {
            time,
            frame,
            severity,
            kind,
            entity: None,
            text,
            message: None,
            session: None,
            related: Vec::new(),
            loss: None,
            reason: self,
        }
    }

    pub(crate) fn at_message(&'static self, header: &MessageHeader, text: String) -> Finding {
        let finding = self.at_frame(header.time, header.frame, text);
        Finding { message: Some(header.id), session: Some(header.session), ..finding }
    }
}

macro_rules! reasons {
    ($($name:ident = $severity:ident $kind:literal $title:literal,)*) => {
        $(pub(crate) const $name: &Reason = &Reason { kind: FindingKind($kind), severity: $severity, title: $title };)*

        #[cfg(test)]
        pub(crate) const ALL: &[&Reason] = &[$($name,)*];
    };
}

reasons! {
    // About the file.
    DAMAGED_FILE = Error "damaged-file" "Damaged file",
    CUT_FILE = Warning "cut-file" "Cut file",
    STRAY_TIME = Warning "stray-time" "Stray time",
    CLOCK_FELL = Note "time-backwards" "Time backwards",
    TOO_MANY = Warning "too-many" "Too many",

    // About packets.
    DAMAGED_PACKET = Error "damaged-packet" "Damaged packet",
    CUT_PACKET = Warning "cut-packet" "Cut packet",
    BAD_CHECKSUM = Warning "bad-checksum" "Bad checksum",
    LOST_PACKET = Warning "lost-packet" "Lost packet",
    INCOMPLETE_MESSAGE = Warning "incomplete-message" "Incomplete message",
    CUT_BY_THE_START = Note "incomplete-message" "Incomplete message",
    SEQUENCE_REUSED = Warning "sequence-reused" "Sequence reused",
    MISSING_SIDE = Warning "missing-side" "Missing side",
    ASHERONS_CALL_2 = Warning "asherons-call-2" "Asherons call 2",
    RETRANSMISSION = Note "retransmission" "Retransmission",
    UNUSUAL_PACKET = Note "unusual-packet" "Unusual packet",
    TRANSLATED_ADDRESS = Note "translated-address" "Translated address",

    // About connections.
    LOGIN_UNANSWERED = Warning "login-unanswered" "Login unanswered",
    HANDSHAKE_UNFINISHED = Warning "login-unanswered" "Handshake unfinished",
    LOGIN_REFUSED = Note "login-refused" "Login refused",
    SESSION_ENDED = Note "session-ended" "Session ended",
    RESEND_IGNORED = Warning "resend-ignored" "Resend request ignored",
    ACK_STALLED = Warning "ack-stalled" "Acknowledgement stalled",
    SILENCE = Warning "long-silence" "Long silence",
    OVERSIZED = Warning "oversized-packet" "Oversized packet",
    LARGER_THAN_RETAIL = Note "oversized-packet" "Packet larger than retail's",

    // About messages.
    DECODE_ERROR = Error "decode-error" "cannot be decoded",
    UNREAD_BYTES = Warning "unread-bytes" "has bytes after its last field",
    UNKNOWN_MESSAGE = Warning "unknown-message" "is not in the schema",
    STALE = Warning "stale-message" "is dropped for its stamp",
    OVERTAKEN = Note "overtaken-update" "comes after a newer update",
    SENT_AGAIN = Note "repeated-message" "is sent again",
    PERHAPS_SENT_AGAIN = Note "repeated-message" "may have been sent before the capture",
    REDUNDANT = Note "repeated-message" "says what the client knows",
    NEVER_CREATED = Warning "unknown-object" "is for an object that was not created",
    OUT_OF_SIGHT = Note "unknown-object" "is for an object that the client was not shown",
    CREATED_EARLIER = Note "unknown-object" "is for an object from before the capture",
    CREATION_NOT_RECORDED = Note "unknown-object" "is for an object whose CreateObject the capture may lack",
    INVISIBLE = Warning "invisible-creature" "is for a creature that the client no longer has",
    HELD_IN_VAIN = Warning "held-update" "waits for an instance that does not come",
    HELD_BRIEFLY = Note "held-update" "comes just before its object",
    GONE = Note "held-update" "is for an object that is gone",
    OUT_OF_RANGE = Note "held-update" "is for an object that a client may have forgotten",
    CREATED_AGAIN = Note "repeated-create" "is for an object that the client has",
    GUID_IN_USE = Warning "guid-reused" "takes the guid of an object that the client has",
    GUID_FREED = Note "guid-reused" "takes the guid of an earlier object",
    NO_STYLE = Warning "missing-style" "names a stance that the table lacks",
    NO_MOTION = Warning "missing-motion" "names a command that the table lacks",
    DOOR_DISAGREES = Warning "door-mismatch" "leaves a door's motion and PhysicsState at odds",
    DOOR_EXCUSED = Note "door-mismatch" "leaves a door's motion and PhysicsState at odds, perhaps on purpose",
    EVENT_GAP = Warning "event-gap" "follows a gap in the game events' counter",
    EVENT_NOT_RECORDED = Note "event-gap" "follows game events that the capture may have left out",
    FORCED = Note "forced-position" "forces the player's position",
    PULLED_BACK = Warning "forced-position" "pulls the player back again and again",
    HOOK_ONLY = Note "door-without-set-state" "moves a door with no SetState",

    // About movement.
    THROUGH_SOLID = Warning "through-solid" "puts a mover beyond a closed door or a wall",
    PERHAPS_THROUGH_SOLID = Note "through-solid" "puts a mover beyond a closed door or a wall, going by stand-ins",
    ON_THE_SPOT = Warning "walks-on-the-spot" "leaves a mover walking on the spot",
    PERHAPS_ON_THE_SPOT = Note "walks-on-the-spot" "leaves a mover walking on the spot, going by stand-ins",
    STRAYS = Warning "strays" "keeps disagreeing with a creature's commands",
    PERHAPS_STRAYS = Note "strays" "keeps disagreeing with a creature's commands, going by stand-ins",
    PHYSICS_FAILS = Warning "physics-error" "gives physics something that it cannot work with",

    // About requests.
    UNANSWERED = Warning "unanswered-use" "gets no UseDone",
    NO_ANSWER = Warning "unanswered-request" "gets no answer",
    ANSWER_NOT_RECORDED = Note "unanswered-request" "has no end in the capture",
    NEVER_ENDS = Warning "unfinished-request" "begins something that never ends",
    STAYS_HIDDEN = Warning "stays-hidden" "leaves the player Hidden",
    REFUSED = Note "refused-use" "is refused",
    REQUEST_REFUSED = Note "refused-request" "is refused",
}
