//! One message as one decoder read it, and the line of RON that stands for it.

use std::io::Write;
use std::iter::Peekable;
use std::ops::Range;
use std::thread::Scope;

use serde_json::Value;

use super::error::Error;
use super::workers::map_parts;
use crate::files::ron_options;
use crate::protocol::{Decoded, MessageView, Secrets, mask_commands_in};
use crate::types::{Direction, MessageHeader, MessageId, Time};
use crate::world::Replay;

/// The name of a type that the decoder does not know.
pub(super) const UNKNOWN: &str = "Unknown";
const LINES_IN_A_BATCH: usize = 512;

/// What an external decoder did not report is `None`.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(from = "ReadingColumns")]
pub(super) struct MessageReading {
    pub(super) frame: u32,
    pub(super) slot: Option<u16>,
    pub(super) time: Option<Time>,
    pub(super) session: Option<u32>,
    pub(super) direction: Option<Direction>,
    pub(super) opcode: Option<u32>,
    pub(super) subtype: Option<u32>,
    pub(super) name: Option<String>,
    pub(super) size: Option<u64>,
    pub(super) unread: Option<u64>,
    /// Empty if there is no error.
    pub(super) error: Option<String>,
    /// `None` where an external decoder's fields would give away a secret.
    pub(super) fields: Option<Value>,
}

/// A reading as a baseline writes it: a tuple, in the order of the comment above the baseline's messages.
#[derive(serde::Deserialize)]
#[serde(rename = "Message")]
struct ReadingColumns(
    u32,
    Option<u16>,
    Option<f64>,
    Option<u32>,
    Option<Direction>,
    Vec<u32>,
    Option<String>,
    Option<u64>,
    Option<u64>,
    Option<String>,
    Option<Value>,
);

impl From<ReadingColumns> for MessageReading {
    fn from(columns: ReadingColumns) -> Self {
        let ReadingColumns(frame, slot, time, session, direction, code, name, size, unread, error, mut fields) =
            columns;
        // A baseline can be from a release that masked less.
        fields.iter_mut().for_each(mask_commands_in);
        let time = time.map(Time::from_seconds);
        let opcode = code.first().copied();
        let subtype = code.get(1).copied();
        Self { frame, slot, time, session, direction, opcode, subtype, name, size, unread, error, fields }
    }
}

/// A reading as RON. Two lines of equal bytes need no parsing to compare.
#[derive(Clone)]
pub(super) struct ReadingLine {
    pub(super) frame: u32,
    pub(super) text: Vec<u8>,
}

impl ReadingLine {
    pub(super) fn parse(&self) -> Result<MessageReading, Error> {
        let parsed = ron_options().from_bytes(&self.text);
        parsed.map_err(|cause| Error::Other(format!("a message of frame {} cannot be compared: {cause}", self.frame)))
    }
}

/// One decoder's readings, in the order of their frames.
pub(super) trait ReadingStream {
    /// The frame of the next reading.
    fn next_frame(&mut self) -> Result<Option<u32>, Error>;

    fn next_reading(&mut self) -> Result<Option<MessageReading>, Error>;

    /// Passes over the next reading, unparsed, if it is spelt exactly as `line`.
    fn skip_if_same(&mut self, line: &ReadingLine) -> Result<bool, Error>;
}

/// The lines that a replay or an external decoder gives.
pub(super) type ReadingLines<'a> = Peekable<Box<dyn Iterator<Item = Result<ReadingLine, Error>> + 'a>>;

impl ReadingStream for ReadingLines<'_> {
    fn next_frame(&mut self) -> Result<Option<u32>, Error> {
        self.next_if(Result::is_err).transpose()?;
        Ok(self.peek().and_then(|line| line.as_ref().ok()).map(|line| line.frame))
    }

    fn next_reading(&mut self) -> Result<Option<MessageReading>, Error> {
        self.next().map(|line| line?.parse()).transpose()
    }

    fn skip_if_same(&mut self, line: &ReadingLine) -> Result<bool, Error> {
        Ok(self.next_if(|next| next.as_ref().is_ok_and(|next| next.text == line.text)).is_some())
    }
}

impl MessageReading {
    pub(super) fn line(&self) -> ReadingLine {
        let fields = self.fields.as_ref().map_or("None".to_owned(), Value::to_string);
        let mut text = Vec::new();
        self.write_line(fields.as_bytes(), &mut text);
        ReadingLine { frame: self.frame, text }
    }

    /// Appends the line, with `fields` as JSON that holds no null.
    fn write_line(&self, fields: &[u8], text: &mut Vec<u8>) {
        /// Numbers and strings are written as JSON, which is far quicker than `write!`.
        fn column(text: &mut Vec<u8>, value: Option<impl serde::Serialize>) {
            match value {
                Some(value) => _ = serde_json::to_writer(&mut *text, &value),
                None => text.extend_from_slice(b"None"),
            }
            text.push(b',');
        }
        // Writing to a `Vec` cannot fail.
        let start = text.len();
        text.push(b'(');
        column(text, Some(self.frame));
        column(text, self.slot);
        let _ = match self.time {
            Some(time) => write!(text, "{},", time.seconds()),
            None => text.write_all(b"None,"),
        };
        column(text, self.session);
        text.extend_from_slice(self.direction.map_or("None", Direction::as_str).as_bytes());
        let _ = match (self.opcode, self.subtype) {
            (Some(opcode), Some(subtype)) => write!(text, ",[0x{opcode:04X},0x{subtype:04X}],"),
            (Some(opcode), None) => write!(text, ",[0x{opcode:04X}],"),
            (None, _) => text.write_all(b",[],"),
        };
        column(text, self.name.as_deref());
        column(text, self.size);
        column(text, self.unread);
        column(text, self.error.as_deref());
        text.extend_from_slice(fields);
        text.push(b')');
        use_ron_escapes(text, start);
    }

    /// Whether the decoder gave up on the message, or did not know its type.
    pub(super) fn has_failed(&self) -> bool {
        self.is_unknown() || self.error.as_ref().is_some_and(|error| !error.is_empty())
    }

    pub(super) fn is_unknown(&self) -> bool {
        self.name.as_deref() == Some(UNKNOWN)
    }

    /// Its name, or else its code.
    pub(super) fn title(&self) -> String {
        match (self.name.as_deref().filter(|_| !self.is_unknown()), self.opcode, self.subtype) {
            (Some(name), ..) => name.to_owned(),
            (None, Some(opcode), Some(subtype)) => format!("0x{opcode:04X}/0x{subtype:04X}"),
            (None, Some(opcode), None) => format!("0x{opcode:04X}"),
            (None, None, _) => UNKNOWN.to_owned(),
        }
    }

    /// All but the fields.
    pub(super) fn of(header: &MessageHeader, message: &MessageView<'_>, size: usize, decoded: Decoded) -> Self {
        Self {
            frame: header.frame,
            slot: Some(header.slot),
            time: Some(header.time),
            session: Some(header.session.0),
            direction: Some(header.direction),
            opcode: Some(message.code.opcode()),
            subtype: message.code.subtype(),
            name: Some(message.name().to_owned()),
            size: Some(size as u64),
            unread: Some(decoded.unread as u64),
            error: Some(decoded.error.map(|error| error.to_string()).unwrap_or_default()),
            fields: None,
        }
    }
}

/// Every message as the replay's own schema reads it. The lines are made on other threads.
pub(super) fn lines_of<'a>(scope: &'a Scope<'a, '_>, replay: &'a Replay) -> impl Iterator<Item = ReadingLine> {
    let starts = (0..replay.message_count()).step_by(LINES_IN_A_BATCH).map(MessageId);
    map_parts(scope, replay, starts, |after| LineBatch::of(replay, after)).flat_map(LineBatch::into_lines)
}

/// Lines in one buffer, since freeing many small ones that another thread allocated is slow.
#[derive(Default)]
struct LineBatch {
    text: Vec<u8>,
    /// The frame of each line, and its place in `text`.
    lines: Vec<(u32, Range<usize>)>,
}

impl LineBatch {
    fn of(replay: &Replay, after: MessageId) -> Self {
        let mut batch = Self::default();
        let mut json = Vec::new();
        for (header, bytes) in replay.raw_messages_after(after).take(LINES_IN_A_BATCH) {
            let message = replay.schema().identify(header.direction, bytes);
            json.clear();
            let decoded = message.write_json(&mut json, Secrets::Masked);
            let start = batch.text.len();
            MessageReading::of(&header, &message, bytes.len(), decoded).write_line(&json, &mut batch.text);
            batch.lines.push((header.frame, start..batch.text.len()));
        }
        batch
    }

    fn into_lines(self) -> impl Iterator<Item = ReadingLine> {
        self.lines.into_iter().map(move |(frame, range)| ReadingLine { frame, text: self.text[range].to_vec() })
    }
}

/// The message at a slot of a frame.
pub(super) fn message_at(replay: &Replay, frame: u32, slot: u16) -> Option<(MessageHeader, &[u8])> {
    let last = replay.cursor_after_frame(frame)?.message.0;
    let backwards = (1..=last).rev().filter_map(|id| replay.raw_message(MessageId(id)));
    backwards.take_while(|(header, _)| header.frame == frame).find(|(header, _)| header.slot == slot)
}

/// A RON string.
pub(super) fn quoted(text: &str) -> String {
    let mut bytes = Value::from(text).to_string().into_bytes();
    use_ron_escapes(&mut bytes, 0);
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Turns the JSON from `start` on into RON. Only three escapes differ: `\uXXXX`, `\b` and `\f`.
fn use_ron_escapes(ron: &mut Vec<u8>, start: usize) {
    let Some(first) = memchr::memchr(b'\\', &ron[start..]) else { return };
    let json = ron.split_off(start + first);
    let mut rest = &json[..];
    while let Some(at) = memchr::memchr(b'\\', rest) {
        let size = if rest[at + 1] == b'u' { br"\uXXXX".len() } else { 2 };
        ron.extend_from_slice(&rest[..at]);
        match &rest[at..at + size] {
            [_, b'u', digits @ ..] => ron.extend([br"\u{", digits, b"}"].concat()),
            br"\b" => ron.extend(br"\u{0008}"),
            br"\f" => ron.extend(br"\u{000C}"),
            other => ron.extend(other),
        }
        rest = &rest[at + size..];
    }
    ron.extend_from_slice(rest);
}
