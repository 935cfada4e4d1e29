//! A capture made from lines like those of `messages --json`, which say when each message came and in which session.

use std::collections::BTreeSet;
use std::io::{self, Write};

use chrono::{DateTime, TimeDelta, Utc};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::writer::CaptureWriter;
use crate::protocol::{EncodedLine, JsonLine, LineError};
use crate::types::{Direction, SessionId, Time};

/// Each session takes a client port of its own.
const MOST_SESSIONS: usize = 10_000;
/// A pcap's clock ends in 2106.
const LATEST_SECONDS: f64 = 4e9;
/// No capture lasts 30 years, so a time from here on counts from 1970.
const UNIX_TIME: Time = Time(1_000_000_000 * 1_000_000_000);

/// Sessions of different files stay apart. A file is known by its place in the order of first mention.
type SessionKey = (usize, u64);

/// The messages so far.
#[derive(Default)]
pub(crate) struct Listing {
    entries: Vec<Entry>,
    files: FxHashMap<String, usize>,
    sessions: BTreeSet<SessionKey>,
    /// The clock at time zero, from the first line that tells it.
    start: Option<DateTime<Utc>>,
}

struct Entry {
    time: Time,
    session: SessionKey,
    frame: Option<u64>,
    direction: Direction,
    bytes: Vec<u8>,
}

impl Listing {
    /// A line without `time` or `session` has those of the line before.
    pub(crate) fn push(&mut self, line: &JsonLine, message: EncodedLine) -> Result<(), LineError> {
        let seconds = |value: &Json| value.as_f64().filter(|seconds| (0.0..=LATEST_SECONDS).contains(seconds));
        let time = line.get("time", "a number of seconds from 0 to 4e9", seconds)?.map(Time::from_seconds);
        let date = |value: &Json| DateTime::parse_from_rfc3339(value.as_str()?).ok();
        let clock = line.get("clock", "a time such as 2017-01-24T22:16:30Z", date)?;
        let frame = line.get("frame", "a whole number", Json::as_u64)?;
        let session = self.session_of(line)?;

        if let (None, Some(clock), Some(time)) = (self.start, clock, time) {
            self.start = clock.to_utc().checked_sub_signed(TimeDelta::nanoseconds(time.0));
        }
        let time = time.or(self.entries.last().map(|last| last.time)).unwrap_or_default();
        self.entries.push(Entry { time, session, frame, direction: message.direction, bytes: message.bytes });
        Ok(())
    }

    fn session_of(&mut self, line: &JsonLine) -> Result<SessionKey, LineError> {
        let (last_file, last_number) = self.entries.last().map_or((0, 1), |last| last.session);
        let number = line.get("session", "a whole number", Json::as_u64)?.unwrap_or(last_number);
        let next_file = self.files.len();
        let file = line.get("file", "text", Json::as_str)?;
        let file = file.map_or(last_file, |name| *self.files.entry(name.to_owned()).or_insert(next_file));
        if self.sessions.len() == MOST_SESSIONS && !self.sessions.contains(&(file, number)) {
            return Err(LineError::WrongValue { key: "session", expected: "one of at most 10,000" });
        }
        self.sessions.insert((file, number));
        Ok((file, number))
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// The captures that the lines say they came from.
    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// Writes the messages in the order of their times. Those that shared a frame still do.
    pub(crate) fn write_pcap(mut self, out: impl Write) -> io::Result<()> {
        self.entries.sort_by_key(|entry| entry.time);
        let first = self.entries.first().map_or(Time::ZERO, |first| first.time);
        if self.start.is_none() && first >= UNIX_TIME {
            self.start = Some(DateTime::from_timestamp_nanos(first.0));
            self.entries.iter_mut().for_each(|entry| entry.time = entry.time - first);
        }
        let times = self.entries.iter().map(|entry| entry.time);
        let mut writer = CaptureWriter::new(out, self.start.unwrap_or(DateTime::UNIX_EPOCH), times)?;
        let numbers: FxHashMap<SessionKey, u32> = self.sessions.iter().copied().zip(1..).collect();
        let mut logged_in = 0;
        for frame in self.entries.chunk_by(Entry::shares_a_frame_with) {
            let Entry { time, session, direction, .. } = frame[0];
            // A reader numbers sessions by their logins, so those keep the order of the sessions' numbers.
            while logged_in < numbers[&session] {
                logged_in += 1;
                writer.send(SessionId(logged_in), None, time, direction, &[] as &[&[u8]])?;
            }
            let messages = Vec::from_iter(frame.iter().map(|entry| &entry.bytes));
            writer.send(SessionId(numbers[&session]), None, time, direction, &messages)?;
        }
        writer.finish(self.entries.last().map_or(Time::ZERO, |last| last.time))
    }
}

impl Entry {
    fn shares_a_frame_with(&self, other: &Self) -> bool {
        self.frame.is_some()
            && self.frame == other.frame
            && self.time == other.time
            && self.session == other.session
            && self.direction == other.direction
    }
}
