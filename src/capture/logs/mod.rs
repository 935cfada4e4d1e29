//! The logs that clients and servers write themselves: of datagrams, or of whole messages.
//!
//! Each form has a file that turns bytes into [`LogEntry`]s, and a row in [`FORMS`]. This file numbers and times them.

mod holtburger;
mod json_lines;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use super::buffer::ReadBuffer;
use super::clock::{Clock, ClockFault, DAY};
use super::frames::{CaptureItem, CapturedFrame, Layer, LoggedMessage};
use crate::types::{Direction, SessionId, Time};

const FORMS: [LogForm; 2] = [json_lines::FORM, holtburger::FORM];

/// How much of a file's start is looked at to tell whether it is a log.
pub(super) const HEAD: usize = 64 << 10;

struct LogForm {
    /// What a file holds that starts with these bytes, or `None` if it is not of this form.
    recognize: fn(&[u8]) -> Option<LogKind>,
    open: fn() -> Box<dyn EntryParser>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LogKind {
    Datagrams,
    Messages,
    /// It may be no log at all. It is tried if the user names it, so that the error can say what it lacks.
    Doubtful,
}

/// Parses one form of log.
trait EntryParser: Send {
    /// The next entry of the bytes read so far, or a sentence that says what was passed over.
    fn next(&mut self, buffer: &mut ReadBuffer) -> Option<Result<LogEntry, String>>;

    /// What is wrong with the bytes that are left at the log's end.
    fn finish(&mut self, buffer: &mut ReadBuffer) -> Option<CaptureItem<'static>>;
}

struct LogEntry {
    /// Nanoseconds since 1970, or since any moment that the log's writer chose.
    stamp: Time,
    /// Nanoseconds since 1970, if the log gives them beside the stamp. Only the first entry's are used.
    wall_clock: Option<Time>,
    direction: Direction,
    kind: EntryKind,
    bytes: Vec<u8>,
}

enum EntryKind {
    Datagram { client: SocketAddr, server: SocketAddr },
    Message { session: SessionId },
}

impl EntryKind {
    /// No log gives the client's address. Its stand-in has the highest port, which marks it as the client.
    fn datagram(server: SocketAddr) -> Self {
        let host: IpAddr = if server.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() };
        Self::Datagram { client: SocketAddr::new(host, u16::MAX), server }
    }
}

/// What kind of log starts with these bytes, if any does.
pub(super) fn recognize(head: &[u8]) -> Option<LogKind> {
    FORMS.iter().find_map(|form| (form.recognize)(head))
}

pub(super) struct LogParser {
    entries: Box<dyn EntryParser>,
    /// The entry that was given last, whose bytes are lent out.
    current: Option<LogEntry>,
    /// What has been parsed and not yet given.
    ahead: Option<Result<LogEntry, String>>,
    clock_fault: Option<ClockFault>,
    /// It explains a log in which nothing can be read.
    first_damage: Option<String>,
    /// An entry from a pipe does not wait for the next, which may be long in coming.
    is_pipe: bool,
    clock: Clock,
    /// How many entries have been given.
    pub(super) frames: u32,
    /// Nanoseconds since 1970 at time zero.
    pub(super) start: Option<Time>,
}

impl LogParser {
    /// The parser for a file that starts with these bytes, if it is a log.
    pub(super) fn for_head(head: &[u8], is_pipe: bool) -> Option<Self> {
        let form = FORMS.iter().find(|form| (form.recognize)(head).is_some())?;
        Some(Self {
            entries: (form.open)(),
            current: None,
            ahead: None,
            clock_fault: None,
            first_damage: None,
            is_pipe,
            clock: Clock::default(),
            frames: 0,
            start: None,
        })
    }

    pub(super) fn next(&mut self, buffer: &mut ReadBuffer) -> Option<CaptureItem<'_>> {
        if let Some(clock_fault) = self.clock_fault.take() {
            return Some(CaptureItem::ClockFault(clock_fault));
        }
        let entry = match self.ahead.take().or_else(|| self.entries.next(buffer))? {
            Ok(entry) => entry,
            Err(damage) => {
                self.first_damage.get_or_insert_with(|| damage.clone());
                return Some(CaptureItem::Damage(damage));
            }
        };
        if self.frames == 0 {
            self.set_origin(&entry);
        }
        let mut next_stamp = None;
        if self.clock.doubts(entry.stamp) {
            self.ahead = self.entries.next(buffer);
            if self.ahead.is_none() && !buffer.is_drained && !self.is_pipe {
                self.ahead = Some(Ok(entry));
                return None;
            }
            next_stamp = self.ahead.iter().flatten().map(|next| next.stamp).next();
        }
        self.clock_fault = self.clock.advance(entry.stamp, next_stamp);
        self.frames = self.frames.saturating_add(1);
        Some(self.current.insert(entry).item(self.frames, self.clock.time))
    }

    /// Times that count from the start of a run are kept as written, so that they can be found in the log again.
    fn set_origin(&mut self, first: &LogEntry) {
        let origin = if (Time::ZERO..DAY).contains(&first.stamp) { Time::ZERO } else { first.stamp };
        self.clock = Clock::starting_at(origin, first.stamp);
        self.start = Some(first.wall_clock.map_or(origin, |now| now - self.clock.time).max(Time::ZERO));
    }

    /// What is wrong with the log's end, or with its start if it gave no entry.
    pub(super) fn finish(&mut self, buffer: &mut ReadBuffer) -> Option<CaptureItem<'static>> {
        let ending = self.entries.finish(buffer);
        match self.first_damage.take() {
            Some(first) if self.frames == 0 => Some(CaptureItem::Damage(format!("it has no entry of a log. {first}"))),
            _ => ending,
        }
    }
}

impl LogEntry {
    fn item(&self, frame: u32, time: Time) -> CaptureItem<'_> {
        let Self { direction, bytes, .. } = self;
        match &self.kind {
            EntryKind::Datagram { client, server } => {
                let layer = match direction {
                    Direction::ToServer => Layer::Payload { source: client, target: server },
                    Direction::ToClient => Layer::Payload { source: server, target: client },
                };
                CaptureItem::Frame(CapturedFrame { number: frame, time, layer, data: bytes })
            }
            &EntryKind::Message { session } => {
                CaptureItem::Message(LoggedMessage { time, session, direction: *direction, bytes })
            }
        }
    }
}
