//! Messages as JSON Lines. Whatever repeats from line to line is formatted once.

use chrono::{DateTime, SecondsFormat, Utc};

use crate::analysis::Warnings;
use crate::protocol::{Code, Schema, Secrets};
use crate::types::{MessageHeader, Time};

const NANOS: i64 = 1_000_000_000;

/// What every form of a listed message needs to know.
#[derive(Clone, Copy)]
pub(crate) struct MessageStyle<'a> {
    pub(crate) schema: &'a Schema,
    pub(crate) secrets: Secrets,
    /// Whether to add the message's bytes.
    pub(crate) bytes: bool,
}

pub(crate) struct JsonLines<'a> {
    style: MessageStyle<'a>,
    /// By type: from `direction` up to the value of `size`.
    types: Vec<String>,
}

/// The lines of one capture.
pub(super) struct Lines<'a> {
    json: &'a JsonLines<'a>,
    /// Up to the value of `index`.
    opening: String,
    start: Time,
    /// The frame of the last line, and from its `time` up to the value of `session`.
    frame: (u32, Vec<u8>),
    /// The second of the last line, and its clock up to the fraction.
    second: (i64, String),
}

fn type_keys(code: Code, name: &str) -> String {
    let (direction, opcode, name) = (code.direction(), code.opcode(), serde_json::Value::from(name));
    let subtype = code.subtype().map_or("null".to_owned(), |subtype| format!("\"0x{subtype:04X}\""));
    format!(r#","direction":"{direction}","opcode":"0x{opcode:04X}","subtype":{subtype},"name":{name},"size":"#)
}

impl<'a> JsonLines<'a> {
    pub(crate) fn new(style: MessageStyle<'a>) -> Self {
        Self { style, types: style.schema.types().iter().map(|kind| type_keys(kind.code, &kind.name)).collect() }
    }

    pub(super) fn lines(&self, file: &str, start: DateTime<Utc>) -> Lines<'_> {
        let opening = format!(r#"{{"file":{},"index":"#, serde_json::Value::from(file));
        let start = Time(start.timestamp_nanos_opt().unwrap_or(0));
        Lines { json: self, opening, start, frame: (0, Vec::new()), second: (i64::MIN, String::new()) }
    }

    /// `start` is the wall clock at the capture's time zero.
    pub(crate) fn write<'m>(
        &self,
        file: &str,
        start: DateTime<Utc>,
        messages: impl Iterator<Item = (MessageHeader, &'m [u8])>,
        warnings: &mut Warnings,
        out: &mut Vec<u8>,
    ) {
        let mut lines = self.lines(file, start);
        messages.for_each(|(header, bytes)| lines.write(&header, bytes, warnings, out));
    }
}

impl Lines<'_> {
    #[inline]
    pub(super) fn write(&mut self, header: &MessageHeader, bytes: &[u8], warnings: &mut Warnings, out: &mut Vec<u8>) {
        let MessageStyle { schema, secrets, bytes: with_bytes } = self.json.style;
        let message = schema.identify(header.direction, bytes);
        if self.frame.0 != header.frame {
            self.enter_frame(header);
        }
        number(out, self.opening.as_bytes(), header.id.0);
        number(out, br#","frame":"#, header.frame);
        number(out, br#","slot":"#, header.slot);
        number(out, &self.frame.1, header.session.0);
        match message.kind {
            Some(kind) => number(out, self.json.types[kind.id.index()].as_bytes(), bytes.len()),
            None => number(out, type_keys(message.code, message.name()).as_bytes(), bytes.len()),
        }
        out.extend_from_slice(br#","fields":"#);
        let decoded = message.write_json(out, secrets);
        warnings.check_decoding(header, &message, &decoded);
        number(out, br#","unread":"#, decoded.unread);
        match decoded.error {
            None => out.extend_from_slice(br#","error":null"#),
            Some(error) => out.extend(format!(r#","error":{}"#, serde_json::Value::from(error.to_string())).bytes()),
        }
        if with_bytes {
            out.extend_from_slice(br#","bytes":""#);
            out.extend_from_slice(hex::encode(message.bytes(secrets)).as_bytes());
            out.push(b'"');
        }
        out.extend_from_slice(b"}\n");
    }

    fn enter_frame(&mut self, header: &MessageHeader) {
        let clock = (self.start + header.time).0;
        if self.second.0 != clock.div_euclid(NANOS) {
            let text = DateTime::<Utc>::from_timestamp_nanos(clock).to_rfc3339_opts(SecondsFormat::Secs, true);
            self.second = (clock.div_euclid(NANOS), text.replace('Z', "."));
        }
        self.frame.0 = header.frame;
        let out = &mut self.frame.1;
        out.clear();
        number(out, br#","time":"#, header.time.0 / NANOS);
        let fraction = nine_digits(header.time.0);
        out.push(b'.');
        out.extend_from_slice(&fraction[..=fraction.iter().rposition(|&digit| digit != b'0').unwrap_or(0)]);
        out.extend_from_slice(br#","clock":""#);
        out.extend_from_slice(self.second.1.as_bytes());
        out.extend_from_slice(&nine_digits(clock)[..6]);
        out.extend_from_slice(br#"Z","session":"#);
    }
}

#[inline(always)]
fn number(out: &mut Vec<u8>, before: &[u8], value: impl itoa::Integer) {
    out.extend_from_slice(before);
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// The fraction of a second, with its leading zeros.
fn nine_digits(nanos: i64) -> [u8; 9] {
    let mut digits = [0; 9];
    digits.copy_from_slice(&itoa::Buffer::new().format((NANOS + nanos.rem_euclid(NANOS)) as u32).as_bytes()[1..]);
    digits
}
