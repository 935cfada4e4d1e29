//! One message's bytes with its type. Every way of reading a message starts here.

use std::fmt;
use std::hint::select_unpredictable;
use std::ops::Range;

use super::walk::{Stop, walk};
use super::{Code, Field, MessageType, Plan, Schema, Sink, Value};
use crate::types::{Direction, Guid};

/// A message whose type has been looked up. Nothing else is read until a method asks.
#[derive(Clone, Copy)]
pub(crate) struct MessageView<'a> {
    pub(super) schema: &'a Schema,
    pub(super) bytes: &'a [u8],
    /// An opcode that is cut short has zeros for its missing bytes; an envelope cut short has only its opcode.
    pub(crate) code: Code,
    /// `None` if the schema has no such type, which is no error.
    pub(crate) kind: Option<&'a MessageType>,
}

/// How reading a message came out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Decoded {
    /// The bytes that no field took: after an error, all from its offset on; of an unknown type, all after its code.
    pub(crate) unread: usize,
    pub(crate) error: Option<Box<DecodeError>>,
}

/// Why a message could not be read to its end.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct DecodeError {
    /// Where the field starts, counted from the opcode's first byte.
    pub offset: usize,
    /// The path of the field that could not be read.
    pub path: String,
    pub(super) cause: DecodeFault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DecodeFault {
    MessageEnds(usize),
    PartEnds(usize),
    /// The replay needs the field, and the schema gave none of that name.
    Missing,
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { offset, path, cause } = self;
        match cause {
            DecodeFault::MessageEnds(end) => write!(f, "{path} at offset {offset} runs past the message's {end} bytes"),
            DecodeFault::PartEnds(end) => {
                write!(f, "{path} at offset {offset} runs past its sized part, which ends at {end}")
            }
            DecodeFault::Missing => write!(f, "the replay needs a field {path}, which the schema does not give"),
        }
    }
}

impl Schema {
    /// Finds a message's type from its first bytes.
    #[inline(always)]
    pub(crate) fn identify<'a>(&'a self, direction: Direction, bytes: &'a [u8]) -> MessageView<'a> {
        let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
        let opcode = word(0).unwrap_or_else(|| bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)));
        // Types come in no pattern, so branches here would be mispredicted at every other message.
        let to_client = direction == Direction::ToClient;
        let (envelope, code_at) = select_unpredictable(to_client, (Code::EVENT_OPCODE, 12), (Code::ACTION_OPCODE, 8));
        let is_inside = (opcode == envelope) & (bytes.len() >= code_at + 4);
        let number = word(select_unpredictable(is_inside, code_at, 0)).unwrap_or(opcode);
        let code = select_unpredictable(
            is_inside,
            select_unpredictable(to_client, Code::Event(number), Code::Action(number)),
            select_unpredictable(to_client, Code::S2c(number), Code::C2s(number)),
        );
        MessageView { schema: self, bytes, code, kind: self.type_of(code).filter(|_| bytes.len() >= 4) }
    }
}

impl<'a> MessageView<'a> {
    /// Its type's name, or `Unknown`.
    pub(crate) fn name(&self) -> &'a str {
        self.kind.map_or("Unknown", |kind| &kind.name)
    }

    /// Checks that every field is there, and keeps none.
    #[inline]
    pub(crate) fn validate(&self) -> Decoded {
        self.walk(&self.schema.no_field, &mut ignore)
    }

    /// Visits every guid, zeros and the recipient of a game event included.
    pub(crate) fn guids(&self, mut visit: impl FnMut(Guid)) -> Decoded {
        self.walk(&self.schema.guids, &mut |_: &Field, value: Value<'_>, _: Range<usize>| {
            if let Value::Number(guid) = value {
                visit(Guid(guid as u32));
            }
        })
    }

    /// Feeds `sink` the fields that `plan` wants, with secrets unmasked. The plan must be of this message's schema.
    #[inline]
    pub(crate) fn walk(&self, plan: &Plan, sink: &mut impl Sink<'a>) -> Decoded {
        let Some(kind) = self.kind else { return self.unknown() };
        match walk(&self.schema.fields, plan.steps(kind.id), self.bytes, sink) {
            Ok(unread) => Decoded { unread, error: None },
            Err(stop) => self.explain(kind, stop),
        }
    }

    /// A plan that skips cannot tell which field failed, so this walks again and skips nothing.
    #[cold]
    fn explain(&self, kind: &MessageType, rough: Stop) -> Decoded {
        let steps = self.schema.every_field.steps(kind.id);
        let stop = walk(&self.schema.fields, steps, self.bytes, &mut ignore).err().unwrap_or(rough);
        let path = stop.field.map_or("opcode", |field| &self.schema.field(field).path);
        self.failed(stop.offset, path, stop.end)
    }

    #[cold]
    fn unknown(&self) -> Decoded {
        let size = self.bytes.len();
        match self.code {
            _ if size < 4 => self.failed(0, "opcode", size),
            Code::S2c(Code::EVENT_OPCODE) | Code::C2s(Code::ACTION_OPCODE) => self.failed(4, "envelope", size),
            code => Decoded { unread: size - code.header_size(), error: None },
        }
    }

    fn failed(&self, offset: usize, path: &str, end: usize) -> Decoded {
        let cause = if end < self.bytes.len() { DecodeFault::PartEnds(end) } else { DecodeFault::MessageEnds(end) };
        let error = DecodeError { offset, path: path.to_owned(), cause };
        Decoded { unread: self.bytes.len() - offset, error: Some(Box::new(error)) }
    }
}

fn ignore(_: &Field, _: Value<'_>, _: Range<usize>) {}
