//! What is wrong with a message that could not be read to its end.

use crate::analysis::code_text;
use crate::protocol::{DecodeError, Decoded, MessageView};
use crate::types::reasons::{self, Reason};

pub(in crate::analysis) enum DecodingProblem<'a> {
    Error(&'a DecodeError),
    /// An error for which the replay could not act on the message.
    LeftOut(&'a DecodeError),
    UnknownType,
    UnreadBytes(usize),
}

impl<'a> DecodingProblem<'a> {
    #[inline]
    pub(in crate::analysis) fn of(message: &MessageView<'_>, decoded: &'a Decoded) -> Option<Self> {
        match &decoded.error {
            Some(error) => Some(Self::Error(error)),
            None if message.kind.is_none() => Some(Self::UnknownType),
            None => (decoded.unread > 0).then_some(Self::UnreadBytes(decoded.unread)),
        }
    }

    pub(in crate::analysis) fn reason(&self) -> &'static Reason {
        match self {
            Self::Error(_) | Self::LeftOut(_) => reasons::DECODE_ERROR,
            Self::UnknownType => reasons::UNKNOWN_MESSAGE,
            Self::UnreadBytes(_) => reasons::UNREAD_BYTES,
        }
    }

    pub(in crate::analysis) fn text(&self, message: &MessageView<'_>) -> String {
        let (name, code) = (message.name(), message.code);
        match self {
            Self::Error(error) => format!("{name} cannot be decoded: {error}."),
            Self::LeftOut(error) => format!("{name} cannot be decoded, so the replay leaves it out: {error}."),
            Self::UnknownType => format!("The schema has no {} message {}.", code.direction(), code_text(code)),
            Self::UnreadBytes(count) => format!("{name} has {count} bytes after its last field."),
        }
    }
}
