//! The messages of a time range, preceded by the world as it was then.

use std::io::{self, Write};

use super::anonymize::Anonymizer;
use super::event_counters::{close_gaps, set_event_counter};
use super::history;
use super::writer::{CaptureWriter, Endpoints};
use crate::protocol::{Schema, Secrets};
use crate::types::{Cursor, MessageHeader, MessageId, SessionId, Time, TimeSpec};
use crate::world::Replay;

/// A message as its capture has it, with its secrets unmasked.
pub(crate) type SourceMessage<'a> = (MessageHeader, &'a [u8]);

/// A stretch of a capture.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SliceRange {
    /// The time at which it starts, and the last message before it.
    pub(crate) before: Cursor,
    /// The time at which it ends, and its last message.
    pub(crate) last: Cursor,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum RangeError {
    #[error("--from: {0}")]
    From(String),
    #[error("--to: {0}")]
    To(String),
    #[error("--to is before --from")]
    Backwards,
}

impl SliceRange {
    /// The range that a person means. It includes both ends, which default to the capture's.
    pub(crate) fn resolve(replay: &Replay, from: Option<TimeSpec>, to: Option<TimeSpec>) -> Result<Self, RangeError> {
        let end = replay.end();
        let from = from.unwrap_or(TimeSpec::Elapsed(Time::ZERO));
        let first = replay.resolve(from).map_err(RangeError::From)?;
        let last = replay.resolve(to.unwrap_or(TimeSpec::Elapsed(end))).map_err(RangeError::To)?;
        if first.time > end {
            return Err(RangeError::From(format!("{} s is after the capture ends, at {end} s", first.time)));
        }
        let message_before = match from {
            TimeSpec::Message(id) => MessageId(id.0 - 1),
            TimeSpec::Frame(frame) => replay.cursor_after_frame(frame - 1).unwrap_or_default().message,
            _ => replay.cursor_at(first.time - Time(1)).message,
        };
        let is_within_one_moment = first.time == last.time && message_before < last.message;
        if first > last && !is_within_one_moment {
            return Err(RangeError::Backwards);
        }
        Ok(Self {
            before: Cursor { message: message_before, ..first },
            last: Cursor { time: last.time.min(end), ..last },
        })
    }
}

/// Whether an extract keeps accounts, players' names, addresses and chat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum People {
    Kept,
    Removed,
}

/// All the messages that a client needs to see a range as it was. Each list is in the capture's order.
pub(crate) struct Slice<'a> {
    replay: &'a Replay,
    end: Time,
    /// The messages before the range that build the world as it was at its start.
    pub(crate) earlier: Vec<SourceMessage<'a>>,
    /// The messages of the range itself.
    pub(crate) within: Vec<SourceMessage<'a>>,
}

impl<'a> Slice<'a> {
    /// Takes one session, or without `session` all that are under way in the range.
    pub(crate) fn of(replay: &'a Replay, range: SliceRange, session: Option<SessionId>) -> Self {
        let within: Vec<_> = replay
            .raw_messages_after(range.before.message)
            .take_while(|(header, _)| header.id <= range.last.message)
            .filter(|(header, _)| session.is_none_or(|chosen| chosen == header.session))
            .collect();
        let earlier = history::needed(replay, range.before, &within, session);
        Self { replay, end: range.last.time, earlier, within }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.earlier.is_empty() && self.within.is_empty()
    }

    /// Writes a pcap in which the messages have their old times. Secrets are always masked.
    pub(crate) fn write_pcap(&self, out: impl Write, people: People) -> io::Result<()> {
        let schema = self.replay.schema();
        let builtin = Schema::builtin();
        let anonymizer = (people == People::Removed).then(|| Anonymizer::learn(&builtin, schema, self.replay));

        let times = self.earlier.iter().chain(&self.within).map(|(header, _)| header.time);
        let mut writer = CaptureWriter::new(out, self.replay.start_clock(), times)?;
        let all = [&self.earlier[..], &self.within].concat();
        let counters = close_gaps(self.replay, &all.iter().map(|(header, _)| header.id).collect());
        for frame in all.chunk_by(|a, b| a.0.frame == b.0.frame) {
            let MessageHeader { session, time, direction, .. } = frame[0].0;
            let endpoints = if people == People::Kept { self.endpoints(session) } else { None };
            let messages = frame.iter().map(|(header, bytes)| {
                let mut message = match &anonymizer {
                    Some(anonymizer) => anonymizer.rewrite(direction, bytes).into(),
                    None => schema.identify(direction, bytes).bytes(Secrets::Masked),
                };
                if let Some(&counter) = counters.get(&header.id) {
                    set_event_counter(message.to_mut(), counter);
                }
                message
            });
            writer.send(session, endpoints, time, direction, &Vec::from_iter(messages))?;
        }
        writer.finish(self.end)
    }

    fn endpoints(&self, session: SessionId) -> Option<Endpoints> {
        let about = self.replay.transport_sessions().get(session.0 as usize - 1)?;
        Some(Endpoints { client: about.client, server: *about.servers.first()? })
    }
}
