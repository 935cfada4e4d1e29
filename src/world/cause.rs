//! What set a value.

use crate::types::{Cursor, DatId, MessageId, Time};

/// What set a value, and when.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cause {
    /// What kind of thing it was.
    pub kind: CauseKind,
    /// The message that set the value, or that led to what did.
    pub message: MessageId,
    /// The first cursor that sees the value.
    pub at: Cursor,
}

/// The kinds of [`Cause`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum CauseKind {
    /// The message itself.
    Message,
    /// A hook in an animation that the message started.
    #[non_exhaustive]
    Hook {
        /// The kind of hook, such as `Ethereal`.
        name: &'static str,
        /// The animation that holds it.
        animation: DatId,
        /// The frame that holds it.
        frame: u32,
        /// Whether the animation is a stand-in's, which makes the hook an inference.
        stand_in: bool,
    },
    /// The inferred end of the message's MoveTo or TurnTo.
    Arrival,
    /// The inferred loss of an object, 25 s after the message put it out of the player's range.
    OutOfRange,
}

impl Cause {
    pub(super) fn of<T>(record: &super::history::Record<T>) -> Self {
        // Only the passing of time makes a record with no message in its cursor.
        let kind = if record.since.message == MessageId(0) { CauseKind::OutOfRange } else { CauseKind::Message };
        Self { kind, message: record.cause, at: record.since }
    }

    /// Something that the client does by itself, before any message of that time.
    pub(super) fn timed(kind: CauseKind, message: MessageId, time: Time) -> Self {
        Self { kind, message, at: Cursor { time, message: MessageId(0) } }
    }

    /// Whether the value is worked out from something other than the capture and the game's files.
    pub fn is_inferred(&self) -> bool {
        !matches!(self.kind, CauseKind::Message | CauseKind::Hook { stand_in: false, .. })
    }
}
