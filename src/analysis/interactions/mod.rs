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

/// A request, or a teleport, with all that came of it. The protocol has no such links, so they are inferred.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interaction {
    pub(crate) kind: InteractionKind,
    /// The session that it belongs to.
    pub session: SessionId,
    /// Such as `Use Door`. Control characters are escaped, here and in its steps.
    pub title: String,
    /// The object that is used, appraised or moved, or the player who teleports.
    pub entity: Option<Guid>,
    /// Just after the request.
    pub start: Cursor,
    /// Just after its last step.
    pub end: Cursor,
    /// How it came out.
    pub outcome: Outcome,
    pub(crate) answer: Option<Time>,
    /// In order. The first is the request.
    pub steps: Vec<InteractionStep>,
}

impl Interaction {
    /// The name of its kind: `use`, `teleport`, `appraisal` or `item-move`. Later releases may add others.
    pub fn kind(&self) -> &str {
        match self.kind {
            InteractionKind::Use => "use",
            InteractionKind::Teleport => "teleport",
            InteractionKind::Appraisal => "appraisal",
            InteractionKind::ItemMove => "item-move",
        }
    }

    /// From the client's request to the server's first message about it. `None` if either is missing.
    pub fn answer_time(&self) -> Option<Time> {
        self.answer
    }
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
#[non_exhaustive]
pub struct InteractionStep {
    /// The first cursor that sees it.
    pub at: Cursor,
    /// Since the interaction's start.
    pub delay: Time,
    /// The message. For a hook, it is the one that started the animation.
    pub message: MessageId,
    /// Whether it is a hook.
    pub is_hook: bool,
    /// The object that it is about.
    pub entity: Option<Guid>,
    /// What happened, for people to read.
    pub text: String,
}

/// How an interaction came out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The capture is still being read, and the messages so far do not tell.
    Waiting,
    /// A door or a container opened.
    Opened,
    /// A door or a container closed.
    Closed,
    /// A lock opened.
    Unlocked,
    /// The player came out of portal space.
    Arrived,
    /// The server answered, with none of the effects above.
    Done,
    /// The server refused, for this reason.
    Refused(String),
    /// The server answered with a message of this type, which a client does not apply.
    Dropped(String),
    /// The message that should end it did not come in time.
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
