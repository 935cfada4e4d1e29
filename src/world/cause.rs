//! What set a value.

use std::fmt;

use super::Replay;
use super::reported::range::DISPUTE;
use crate::types::{Cursor, DatId, Guid, MessageId, Time};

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
    /// An Ethereal hook that the message led to would have made a door solid, but someone stands in it.
    #[non_exhaustive]
    Occupied {
        /// Who, going by the reported positions.
        occupant: Guid,
    },
    /// The inferred loss of an object, 25 s after the message put it out of the player's range.
    /// Sources disagree on whether a client forgets such an object.
    OutOfRange,
}

impl Cause {
    pub(super) fn of<T>(record: &super::reported::history::Record<T>) -> Self {
        // A record whose cursor has no message comes from a countdown, and range has the only countdown.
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

/// A cause with its message looked up, for people and for JSON. The field names are keys of `--json`.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub(crate) struct NamedCause<'a> {
    /// `message`, `hook`, `arrival`, `occupied` or `out-of-range`.
    kind: &'static str,
    pub(crate) time: Time,
    message: MessageId,
    pub(crate) frame: u32,
    /// The message's type.
    pub(crate) name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook: Option<NamedHook>,
    /// Who keeps a door from turning solid.
    #[serde(skip_serializing_if = "Option::is_none")]
    occupant: Option<Guid>,
    inferred: bool,
    /// Why a client may do otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    disputed: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, serde::Serialize)]
struct NamedHook {
    name: &'static str,
    animation: DatId,
    frame: u32,
}

impl Replay {
    pub(crate) fn name_cause(&self, cause: &Cause) -> NamedCause<'_> {
        let message = self.recording.message(cause.message);
        let (frame, name) = message.map_or((0, "no message"), |(header, bytes)| {
            (header.frame, self.schema().identify(header.direction, bytes).name())
        });
        let (kind, hook) = match cause.kind {
            CauseKind::Message => ("message", None),
            CauseKind::Hook { name, animation, frame, .. } => ("hook", Some(NamedHook { name, animation, frame })),
            CauseKind::Arrival => ("arrival", None),
            CauseKind::Occupied { .. } => ("occupied", None),
            CauseKind::OutOfRange => ("out-of-range", None),
        };
        NamedCause {
            kind,
            time: cause.at.time,
            message: cause.message,
            frame,
            name,
            hook,
            occupant: if let CauseKind::Occupied { occupant } = cause.kind { Some(occupant) } else { None },
            inferred: cause.is_inferred(),
            disputed: (cause.kind == CauseKind::OutOfRange).then_some(DISPUTE),
        }
    }
}

impl NamedCause<'_> {
    /// A few words: the message's type, or what else it was.
    pub(crate) fn brief(&self) -> String {
        match (self.kind, self.hook) {
            (_, Some(hook)) => format!("{} hook", hook.name),
            ("occupied", _) => "someone in the doorway".to_owned(),
            ("message", _) => self.name.to_owned(),
            (kind, _) => kind.replace('-', " "),
        }
    }
}

impl fmt::Display for NamedCause<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(NamedHook { name, animation, frame }) = self.hook {
            let whose =
                if self.inferred { "the stand-in's animation".to_owned() } else { format!("animation {animation}") };
            write!(f, "{name} hook on leaving frame {frame} of {whose}, after ")?;
        } else if let Some(occupant) = self.occupant {
            write!(f, "{occupant} standing in it, so that it cannot turn solid (inferred), after ")?;
        } else if self.inferred {
            write!(f, "{} (inferred), after ", self.brief())?;
        }
        write!(f, "{} (message {}, frame {})", self.name, self.message, self.frame)?;
        self.disputed.map_or(Ok(()), |dispute| write!(f, "; {dispute}"))
    }
}
