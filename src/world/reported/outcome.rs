//! Why a client would not simply apply a message.

use std::fmt;

use super::range::DISPUTE;
use super::stamps::{Stale, Stamp};
use crate::types::{Guid, MessageId, Severity};

/// What a client does with a message that it does not simply apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Handling {
    Stale(Stale),
    /// The object has not been created. The placeholder shows the update; a client holds it.
    Unknown,
    /// The object was deleted, or left behind by an earlier character, so a client holds the update.
    Gone,
    /// The object was forgotten for its distance. The replay holds the update, but a client may have the object.
    OutOfRange,
    /// It is for a later instance than the client has, so a client holds it.
    Early {
        sent: u16,
        current: u16,
    },
    /// The server repeats the own player's movement.
    Echo,
    /// The client reports a position from before it took the latest teleport or forced position.
    Crossed,
    /// A DeleteObject for the own player, which a client ignores.
    OwnPlayer,
    /// A CreateObject for an object that the client has. Only the parts with newer stamps apply.
    Repeated,
    /// As `Repeated`, but it describes another class of object.
    Reused,
}

impl Handling {
    /// A warning where the message has less effect than its sender meant.
    pub(crate) fn severity(self) -> Severity {
        if matches!(self, Self::Stale(_) | Self::Reused) { Severity::Warning } else { Severity::Note }
    }

    /// A word or two for a list.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Stale(_) => "stale",
            Self::Unknown => "unknown object",
            Self::Gone | Self::Early { .. } => "held",
            Self::OutOfRange => "out of range",
            Self::Echo => "echo",
            Self::Crossed => "old position",
            Self::OwnPlayer => "ignored",
            Self::Repeated => "repeated",
            Self::Reused => "guid reused",
        }
    }
}

impl fmt::Display for Handling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Stale(Stale { stamp, sent, current }) => {
                let may_equal = matches!(stamp, Stamp::Instance | Stamp::Teleport | Stamp::ServerControl);
                let relation = if may_equal || sent != current { "older than" } else { "no newer than" };
                write!(f, "a client drops it: its {stamp} stamp {sent} is {relation} the object's {current}")
            }
            Self::Unknown => f.write_str("the object has not been created, so a client holds it until then"),
            Self::Gone => f.write_str("the object is gone, so a client holds it until the object is created again"),
            Self::OutOfRange => write!(f, "the object was long out of range, so the replay holds it; {DISPUTE}"),
            Self::Crossed => {
                f.write_str("its stamps are from before the server moved the player, so its position is old")
            }
            Self::OwnPlayer => f.write_str("it is for the client's own player, so the client ignores it"),
            Self::Early { sent, current } => {
                write!(f, "a client holds it: its instance stamp {sent} is newer than the object's {current}")
            }
            Self::Echo => f.write_str("it echoes the player's own movement, so the client ignores it"),
            Self::Repeated => f.write_str("the client has this object, and applies only the parts with newer stamps"),
            Self::Reused => f.write_str(
                "the client has another object with this guid and instance stamp, and updates that one instead",
            ),
        }
    }
}

/// What became of one message for one object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ApplyOutcome {
    pub(crate) message: MessageId,
    pub(crate) entity: Guid,
    pub(crate) handling: Handling,
}
