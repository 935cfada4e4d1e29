//! A message as the library's users see it.

use std::borrow::Cow;

use super::Replay;
use crate::protocol::{self, Secrets};
use crate::types::{MessageHeader, MessageId};

/// One whole message of a replay. Passwords and tickets are masked in its bytes and its fields.
#[derive(Clone, Copy)]
pub struct Message<'a> {
    header: MessageHeader,
    inner: protocol::MessageView<'a>,
}

/// A message's fields, and how reading them went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fields {
    /// A JSON object, as under `fields` in `acreplay messages --json`. After an error it has the fields before it.
    pub json: String,
    /// How many bytes no field took.
    pub unread: usize,
    /// Why the message could not be read to its end.
    pub error: Option<String>,
}

impl<'a> Message<'a> {
    /// Its number, time, frame, session and direction.
    pub fn header(&self) -> MessageHeader {
        self.header
    }

    /// Its type's name, such as `UpdateMotion`; `Unknown` if the schema has none.
    pub fn name(&self) -> &'a str {
        self.inner.name()
    }

    /// Its first four bytes.
    pub fn opcode(&self) -> u32 {
        self.inner.code.opcode()
    }

    /// The code of a game event or action.
    pub fn subtype(&self) -> Option<u32> {
        self.inner.code.subtype()
    }

    /// Its bytes, opcode first.
    pub fn bytes(&self) -> Cow<'a, [u8]> {
        self.inner.bytes(Secrets::Masked)
    }

    /// Decodes it.
    pub fn fields(&self) -> Fields {
        let mut json = Vec::new();
        let decoded = self.inner.write_json(&mut json, Secrets::Masked);
        let json = String::from_utf8_lossy(&json).into_owned();
        let error = decoded.error.map(|error| error.to_string());
        Fields { json, unread: decoded.unread, error }
    }
}

impl std::fmt::Debug for Message<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Message").field("name", &self.name()).field("header", &self.header).finish()
    }
}

impl Replay {
    /// One message, such as a [`super::Cause`] names.
    pub fn message(&self, id: MessageId) -> Option<Message<'_>> {
        let (header, bytes) = self.recording.message(id)?;
        Some(Message { header, inner: self.schema().identify(header.direction, bytes) })
    }

    /// The messages of all sessions, in capture order and without duplicates.
    pub fn messages(&self) -> impl Iterator<Item = Message<'_>> {
        (1..=self.recording.message_count()).filter_map(|id| self.message(MessageId(id)))
    }
}
