//! Every reason for a finding about messages. A kind can have several, which differ in how much they matter.

use crate::types::FindingKind;
use crate::types::Severity::{self, Error, Note, Warning};

/// Findings for one reason, about one type of message, make a group.
pub(in crate::analysis) struct Reason {
    pub(super) kind: FindingKind,
    pub(super) severity: Severity,
    /// What follows the type's name in the group's title.
    pub(super) title: &'static str,
}

macro_rules! reasons {
    ($($name:ident = $severity:ident $kind:literal $title:literal,)*) => {
        $(pub(in crate::analysis) const $name: Reason =
            Reason { kind: FindingKind($kind), severity: $severity, title: $title };)*

        #[cfg(test)]
        pub(super) const ALL: &[Reason] = &[$($name,)*];
    };
}

reasons! {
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
    HOOK_ONLY = Note "door-without-set-state" "moves a door with no SetState",
    UNANSWERED = Warning "unanswered-use" "gets no UseDone",
    REFUSED = Note "refused-use" "is refused",
}
