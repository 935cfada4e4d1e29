//! One message as one decoder read it, and the line of RON that stands for it.

use std::fmt::{Display, Write};

use serde_json::Value;

use super::syntax::Item;
use crate::protocol::{Decoded, Message, Secrets};
use crate::types::{Direction, MessageHeader, MessageId, Time};
use crate::world::Replay;

/// The name of a type that the decoder does not know.
pub(super) const UNKNOWN: &str = "Unknown";

/// What an external decoder did not report is `None`.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(from = "Columns")]
pub(super) struct Reading {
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

#[derive(serde::Deserialize)]
#[serde(rename = "Message")]
struct Columns(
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

impl From<Columns> for Reading {
    fn from(columns: Columns) -> Self {
        let Columns(frame, slot, time, session, direction, code, name, size, unread, error, fields) = columns;
        let (time, opcode, subtype) = (time.map(Time::from_seconds), code.first().copied(), code.get(1).copied());
        Self { frame, slot, time, session, direction, opcode, subtype, name, size, unread, error, fields }
    }
}

/// A reading as text. Two lines of equal text need no parsing to compare.
#[derive(Clone)]
pub(super) struct Line {
    pub(super) frame: u32,
    pub(super) item: Item,
}

impl Reading {
    /// The line, with `fields` as JSON that holds no null.
    fn line_with(&self, fields: Option<&str>) -> Line {
        fn column(text: &mut String, value: Option<impl Display>) {
            let _ = match value {
                Some(value) => write!(text, "{value},"),
                None => text.write_str("None,"),
            };
        }
        let mut text = String::with_capacity(96 + fields.map_or(0, str::len));
        text.push('(');
        column(&mut text, Some(self.frame));
        column(&mut text, self.slot);
        column(&mut text, self.time.map(Time::seconds));
        column(&mut text, self.session);
        column(&mut text, self.direction);
        let _ = match (self.opcode, self.subtype) {
            (Some(opcode), Some(subtype)) => write!(text, "[0x{opcode:04X},0x{subtype:04X}],"),
            (Some(opcode), None) => write!(text, "[0x{opcode:04X}],"),
            (None, _) => text.write_str("[],"),
        };
        column(&mut text, self.name.as_deref().map(quoted));
        column(&mut text, self.size);
        column(&mut text, self.unread);
        column(&mut text, self.error.as_deref().map(quoted));
        push_as_ron(&mut text, fields.unwrap_or("None"));
        text.push(')');
        Line { frame: self.frame, item: Item::new(text) }
    }

    pub(super) fn line(&self) -> Line {
        self.line_with(self.fields.as_ref().map(Value::to_string).as_deref())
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
    pub(super) fn of(header: &MessageHeader, message: &Message<'_>, size: usize, decoded: Decoded) -> Self {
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

/// Every message as the replay's own schema reads it.
pub(super) fn lines_of(replay: &Replay) -> impl Iterator<Item = Line> {
    let mut json = Vec::new();
    replay.raw_messages_after(MessageId(0)).map(move |(header, bytes)| {
        let message = replay.schema().identify(header.direction, bytes);
        json.clear();
        let decoded = message.write_json(&mut json, Secrets::Masked);
        Reading::of(&header, &message, bytes.len(), decoded).line_with(Some(&String::from_utf8_lossy(&json)))
    })
}

/// The message at a slot of a frame.
pub(super) fn message_at(replay: &Replay, frame: u32, slot: u16) -> Option<(MessageHeader, &[u8])> {
    let last = replay.cursor_after_frame(frame)?.message.0;
    let backwards = (1..=last).rev().filter_map(|id| replay.raw_message(MessageId(id)));
    backwards.take_while(|(header, _)| header.frame == frame).find(|(header, _)| header.slot == slot)
}

/// A RON string.
pub(super) fn quoted(text: &str) -> String {
    let mut ron = String::new();
    push_as_ron(&mut ron, &Value::from(text).to_string());
    ron
}

/// JSON is RON already, but for three escapes.
fn push_as_ron(out: &mut String, mut json: &str) {
    while let Some((before, escape)) = json.split_once('\\') {
        out.push_str(before);
        let _ = match escape.split_at(1) {
            ("u", rest) => write!(out, "\\u{{{}}}", &rest[..4]),
            ("b", _) => out.write_str("\\u{0008}"),
            ("f", _) => out.write_str("\\u{000C}"),
            (other, _) => write!(out, "\\{other}"),
        };
        json = &escape[if escape.starts_with('u') { 5 } else { 1 }..];
    }
    out.push_str(json);
}
