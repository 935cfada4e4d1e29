//! How an interaction came out.

use std::fmt;

use crate::protocol::Effect;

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
    /// The target died.
    Killed,
    /// The client gave it up.
    Cancelled,
    /// The server answered, with none of the effects above.
    Done,
    /// The server refused, for this reason.
    Refused(String),
    /// The server answered with a message of this type, which a client does not apply.
    Dropped(String),
    /// The server sent nothing for it in time.
    NoAnswer,
    /// The server began it, but the message that should end it did not come in time.
    NeverEnds,
    /// The capture or the character's visit ended too soon to tell.
    Unfinished,
    /// The capture lacks the server's side of the session.
    Unrecorded,
    /// The capture leaves out messages, and its end may be among them.
    EndNotRecorded,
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
            Self::Opened | Self::Closed | Self::Unlocked | Self::Arrived | Self::Killed | Self::Done => Tone::Good,
            Self::Refused(_) => Tone::Refused,
            Self::Dropped(_) | Self::NoAnswer | Self::NeverEnds => Tone::Bad,
            Self::Waiting | Self::Unfinished | Self::Unrecorded | Self::EndNotRecorded | Self::Cancelled => {
                Tone::Pending
            }
        }
    }

    /// The outcome without its reason or its type of message.
    pub(crate) fn word(&self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Opened => "opened",
            Self::Closed => "closed",
            Self::Unlocked => "unlocked",
            Self::Arrived => "arrived",
            Self::Killed => "killed",
            Self::Cancelled => "cancelled",
            Self::Done => "done",
            Self::Refused(_) => "refused",
            Self::Dropped(_) => "dropped",
            Self::NoAnswer => "no answer",
            Self::NeverEnds => "never ends",
            Self::Unfinished => "still open at the end",
            Self::Unrecorded => "the server's side was not recorded",
            Self::EndNotRecorded => "its end was not recorded",
        }
    }
}

impl From<Effect> for Outcome {
    fn from(effect: Effect) -> Self {
        match effect {
            Effect::Done => Self::Done,
            Effect::Opened => Self::Opened,
            Effect::Closed => Self::Closed,
            Effect::Unlocked => Self::Unlocked,
            Effect::Arrived => Self::Arrived,
            Effect::Killed => Self::Killed,
            Effect::Cancelled => Self::Cancelled,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(why) => write!(f, "refused: {why}"),
            Self::Dropped(kind) => write!(f, "the client drops its {kind}"),
            _ => f.pad(self.word()),
        }
    }
}
