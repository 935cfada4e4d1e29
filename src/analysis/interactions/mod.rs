//! Requests linked to their consequences. [`Linker`] builds an [`Interaction`] for each.

mod candidate;
mod linker;
mod open;
mod roles;
#[cfg(test)]
mod tests;

use std::fmt;

pub(super) use linker::Linker;
pub(super) use roles::Roles;

use crate::types::{Cursor, Guid, MessageId, SessionId, Time};

/// A request, or a teleport, with all that came of it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Interaction {
    pub(crate) kind: InteractionKind,
    pub(crate) session: SessionId,
    /// Such as `Use Door`. Like every text here, it is printable.
    pub(crate) title: String,
    pub(crate) entity: Option<Guid>,
    pub(crate) start: Cursor,
    /// Its last step.
    pub(crate) end: Cursor,
    pub(crate) outcome: Outcome,
    /// From the client's request to the server's first message about it.
    pub(crate) answer: Option<Time>,
    /// In order. The first is the request.
    pub(crate) steps: Vec<InteractionStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InteractionKind {
    Use,
    Teleport,
    Appraisal,
    ItemMove,
}

/// A message, or a hook of an animation that a message started.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct InteractionStep {
    pub(crate) at: Cursor,
    /// Since the interaction's start.
    pub(crate) delay: Time,
    /// For a hook, the message that started its animation.
    pub(crate) message: MessageId,
    pub(crate) is_hook: bool,
    pub(crate) entity: Option<Guid>,
    pub(crate) text: String,
}

/// How an interaction came out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// The messages so far do not tell.
    Waiting,
    Opened,
    Closed,
    Unlocked,
    Arrived,
    /// Answered, with no effect that has a word of its own.
    Done,
    /// With the server's reason.
    Refused(String),
    /// The server answered with a message of this type, which a client does not apply.
    Dropped(String),
    NoAnswer,
    /// The capture or the character's visit ended too soon to tell.
    Unfinished,
    /// The capture lacks the server's side of the session.
    Unrecorded,
}

/// How to colour an outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Good,
    Refused,
    Bad,
    Pending,
}

impl Outcome {
    pub(crate) fn tone(&self) -> Tone {
        match self {
            Self::Opened | Self::Closed | Self::Unlocked | Self::Arrived | Self::Done => Tone::Good,
            Self::Refused(_) => Tone::Refused,
            Self::Dropped(_) | Self::NoAnswer => Tone::Bad,
            Self::Waiting | Self::Unfinished | Self::Unrecorded => Tone::Pending,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Waiting => "waiting",
            Self::Opened => "opened",
            Self::Closed => "closed",
            Self::Unlocked => "unlocked",
            Self::Arrived => "arrived",
            Self::Done => "done",
            Self::Refused(why) => return write!(f, "refused: {why}"),
            Self::Dropped(kind) => return write!(f, "the client drops its {kind}"),
            Self::NoAnswer => "no answer",
            Self::Unfinished => "still open at the end",
            Self::Unrecorded => "the server's side was not recorded",
        })
    }
}

impl fmt::Display for InteractionKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Use => "use",
            Self::Teleport => "teleport",
            Self::Appraisal => "appraisal",
            Self::ItemMove => "item move",
        })
    }
}
