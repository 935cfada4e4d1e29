//! Logs with a JSON object on each line.
//!
//! | form | time | direction | bytes | optional |
//! |---|---|---|---|---|
//! | whole messages | `time` | `direction` | `bytes` | `session`, `clock`, `file` |
//! | dereth's whole messages | `t_rel` | `dir` | `payload_hex` | |
//! | dereth's datagrams | `t` | `dir` | `data` | `pair`, `len` |

use std::collections::HashMap;
use std::net::{Ipv4Addr, SocketAddr};

use chrono::DateTime;
use serde::Deserialize;
use serde_json::Value;

use super::{EntryKind, EntryParser, HEAD, LogEntry, LogForm, LogKind};
use crate::capture::buffer::ReadBuffer;
use crate::capture::frames::CaptureItem;
use crate::files::lines::{Line, LineBuffer, Lines};
use crate::types::{Direction, SessionId, Time, parse_pasted_hex};

pub(super) const FORM: LogForm = LogForm { recognize, open: || Box::new(JsonLog::default()) };

/// A banner or a cut line can come before the first entry. A page that merely quotes an entry has more before it.
const LINES_LOOKED_AT: usize = 3;
/// dereth's `pair` counts ports from the one for logins, whose number it does not give.
const LOGIN_PORT: u16 = 9000;
/// The most that the transport joins from fragments, so that every message can be extracted to a capture.
const MAX_MESSAGE: usize = 7 << 20;
/// Nanoseconds in an `i64` reach a little further.
const MAX_SECONDS: f64 = 9e9;

/// Looks for keys without parsing, as the head of a file can end in the middle of its first line.
fn recognize(head: &[u8]) -> Option<LogKind> {
    let lines = Lines::new(&head[..head.len().min(HEAD)]).take(LINES_LOOKED_AT);
    let lines: Vec<String> = lines.filter_map(|line| line.ok()?.text.ok()).collect();
    let kind_of = |line: &String| {
        let line = line.to_ascii_lowercase();
        let has = |word: &str| line.contains(&format!("\"{word}\""));
        if !line.starts_with('{') || !(has("c2s") || has("s2c")) {
            None
        } else if has("bytes") || has("payload_hex") {
            Some(LogKind::Messages)
        } else {
            (has("dir") && has("data")).then_some(LogKind::Datagrams)
        }
    };
    let is_json = lines.first().is_some_and(|line| line.starts_with('{') || starts_an_array(line));
    lines.iter().find_map(kind_of).or(is_json.then_some(LogKind::Doubtful))
}

fn starts_an_array(line: &str) -> bool {
    line.strip_prefix('[').map(str::trim_start).is_some_and(|rest| rest.is_empty() || rest.starts_with('{'))
}

/// The keys of all three forms. Any others are ignored.
#[derive(Deserialize)]
struct LineKeys {
    time: Option<Value>,
    t_rel: Option<Value>,
    t: Option<Value>,
    direction: Option<Value>,
    dir: Option<Value>,
    bytes: Option<Value>,
    payload_hex: Option<Value>,
    data: Option<Value>,
    session: Option<Value>,
    clock: Option<Value>,
    file: Option<Value>,
    pair: Option<Value>,
    len: Option<Value>,
}

#[derive(Default)]
struct JsonLog {
    lines: LineBuffer,
    /// What the first entry was. All others must be the same.
    kind: Option<LogKind>,
    /// The number of each session, by its `file` and `session`.
    sessions: HashMap<[Option<Value>; 2], SessionId>,
}

impl EntryParser for JsonLog {
    fn next(&mut self, buffer: &mut ReadBuffer) -> Option<Result<LogEntry, String>> {
        if !buffer.unparsed().is_empty() {
            self.lines.push(buffer.take_all());
        }
        let Line { number, text } = match self.lines.next_line() {
            Some(line) => line,
            // A last line needs no line end. One that is still being written is not yet a whole object.
            None if buffer.is_drained && is_whole_object(self.lines.unfinished()) => self.lines.take_unfinished()?,
            None => return None,
        };
        let entry = text.map_err(|cause| cause.to_string()).and_then(|text| self.parse(&text));
        Some(entry.map_err(|cause| format!("Line {number} is passed over: {cause}.")))
    }

    fn finish(&mut self, _: &mut ReadBuffer) -> Option<CaptureItem<'static>> {
        let Line { number, text } = self.lines.take_unfinished()?;
        Some(match text.map_err(|cause| cause.to_string()).and_then(|text| self.parse(&text)) {
            Err(cause) if cause != ENDS_EARLY => CaptureItem::Damage(format!("Line {number} is passed over: {cause}.")),
            _ => CaptureItem::Cut(format!("The file is cut short: it ends in the middle of line {number}.")),
        })
    }
}

const ENDS_EARLY: &str = "it ends before its JSON object does";

fn is_whole_object(text: &str) -> bool {
    let text = text.trim_end_matches(',');
    text.ends_with('}') && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

impl JsonLog {
    /// The error quotes nothing of the line, which can hold a password.
    fn parse(&mut self, line: &str) -> Result<LogEntry, String> {
        if starts_an_array(line) {
            return Err("it starts a JSON array; write one object on each line, as `jq -c '.[]'` does".into());
        }
        if !line.starts_with('{') {
            return Err("it is not a JSON object".into());
        }
        let line = line.trim_end_matches(',');
        let keys: LineKeys = serde_json::from_str(line).map_err(|error| match error.is_eof() {
            true => ENDS_EARLY.to_owned(),
            false => format!("it is not valid JSON at column {}", error.column()),
        })?;
        let (kind, bytes) = match (&keys.bytes, &keys.payload_hex, &keys.data) {
            (Some(bytes), ..) => (LogKind::Messages, parse_bytes("bytes", bytes)?),
            (_, Some(bytes), _) => (LogKind::Messages, parse_bytes("payload_hex", bytes)?),
            (.., Some(bytes)) if keys.dir.is_some() => (LogKind::Datagrams, parse_bytes("data", bytes)?),
            _ if keys.file.is_some() => return Err("it has no `bytes`; export with `messages --json --bytes`".into()),
            _ => return Err("it has no `bytes`".into()),
        };
        let stamp = parse_time(&keys.time.or(keys.t_rel).or(keys.t).ok_or("it has no `time`")?)?;
        let direction = parse_direction(&keys.direction.or(keys.dir).ok_or("it has no `direction`")?)?;
        let wall_clock = keys.clock.filter(|_| self.kind.is_none()).and_then(|clock| parse_time(&clock).ok());
        if *self.kind.get_or_insert(kind) != kind {
            return Err("a log cannot have both datagrams and whole messages".into());
        }
        let kind = if kind == LogKind::Datagrams {
            if keys.len.is_some_and(|stated| number(&stated) != Some(bytes.len() as f64)) {
                return Err(format!("its `len` is not the {} bytes of its `data`", bytes.len()));
            }
            if bytes.len() > u16::MAX.into() {
                return Err("its `data` is longer than a datagram can be".into());
            }
            EntryKind::datagram(parse_server(keys.pair)?)
        } else if bytes.len() > MAX_MESSAGE {
            return Err(format!("its message is past the limit of {} MB", MAX_MESSAGE >> 20));
        } else {
            let next = SessionId(self.sessions.len() as u32 + 1);
            EntryKind::Message { session: *self.sessions.entry([keys.file, keys.session]).or_insert(next) }
        };
        Ok(LogEntry { stamp, wall_clock, direction, kind, bytes })
    }
}

/// Hex, or the array of numbers that serializers make of bytes.
fn parse_bytes(key: &str, value: &Value) -> Result<Vec<u8>, String> {
    match value {
        Value::String(text) => match hex::decode(text) {
            Ok(bytes) if !bytes.is_empty() => Ok(bytes),
            _ => parse_pasted_hex(text).map_err(|cause| format!("in `{key}`, {cause}")),
        },
        _ => Vec::deserialize(value).ok().filter(|bytes| !bytes.is_empty()).ok_or(format!("its `{key}` is not hex")),
    }
}

/// Some loggers write every value as text.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

/// Seconds, or a date and time in the form of RFC 3339.
fn parse_time(value: &Value) -> Result<Time, &'static str> {
    let date = value.as_str().and_then(|text| DateTime::parse_from_rfc3339(text).ok()?.timestamp_nanos_opt());
    if let Some(nanoseconds) = date {
        return Ok(Time(nanoseconds));
    }
    match number(value) {
        // An f64 of seconds since 1970 is exact to the microsecond only.
        Some(seconds) if (1e6..MAX_SECONDS).contains(&seconds) => Ok(Time((seconds * 1e6).round() as i64 * 1000)),
        Some(seconds) if seconds.abs() < MAX_SECONDS => Ok(Time::from_seconds(seconds)),
        Some(seconds) if seconds >= MAX_SECONDS => Err("its time is too large to be seconds; is it in milliseconds?"),
        _ => Err("its time is not a number of seconds"),
    }
}

fn parse_direction(value: &Value) -> Result<Direction, &'static str> {
    let is_named = |direction: &Direction| value.as_str().is_some_and(|it| it.eq_ignore_ascii_case(direction.as_str()));
    [Direction::ToServer, Direction::ToClient].into_iter().find(is_named).ok_or("its direction is not c2s or s2c")
}

fn parse_server(pair: Option<Value>) -> Result<SocketAddr, &'static str> {
    let pair = pair.as_ref().map_or(Some(0.0), number).filter(|pair| (0.0..=255.0).contains(pair));
    let pair = pair.ok_or("its `pair` is not a number from 0 to 255")?;
    Ok(SocketAddr::new(Ipv4Addr::LOCALHOST.into(), LOGIN_PORT + pair as u16))
}
