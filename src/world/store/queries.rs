//! What a replay tells of its capture's messages, packets, frames and times.

use chrono::{DateTime, Local, NaiveDateTime, TimeDelta, TimeZone, Utc};

use super::recording::StoredPacket;
use crate::transport::{CaptureSummary, Comment, Packet, SessionSummary};
use crate::types::{Cursor, Finding, MessageHeader, MessageId, SessionId, Time, TimeSpec};
use crate::world::Replay;
use crate::world::search::count_while;

impl Replay {
    /// The time of the last frame.
    pub fn end(&self) -> Time {
        self.recording.end()
    }

    /// The cursor at a time, after every message of that very time.
    pub fn cursor_at(&self, time: Time) -> Cursor {
        Cursor { time, message: MessageId(count_while(&self.recording.times, |&other| other <= time) as u32) }
    }

    /// The cursor just after a message, and before any other that shares its time.
    pub fn cursor_after(&self, message: MessageId) -> Option<Cursor> {
        self.raw_message(message).map(|(header, _)| Cursor { time: header.time, message })
    }

    /// The wall clock at the first frame.
    pub(crate) fn start_clock(&self) -> DateTime<Utc> {
        self.recording.start
    }

    /// Whether no more will come: the capture has ended, or reading was stopped.
    pub(crate) fn is_complete(&self) -> bool {
        self.recording.is_complete
    }

    /// The transport's totals, once the capture has been read to its end.
    pub(crate) fn summary(&self) -> Option<&CaptureSummary> {
        self.recording.summary.as_ref()
    }

    /// The addresses and counts of each session, in order.
    pub(crate) fn transport_sessions(&self) -> &[SessionSummary] {
        &self.recording.sessions
    }

    /// The sessions that each batch brought or changed, one batch after another.
    pub(crate) fn session_changes(&self) -> &[SessionId] {
        &self.recording.session_changes
    }

    /// What reading the file and its packets found, in the order raised.
    pub(crate) fn transport_findings(&self) -> &[Finding] {
        &self.recording.findings
    }

    pub(crate) fn comments(&self) -> &[Comment] {
        &self.recording.comments
    }

    pub(crate) fn message_count(&self) -> u32 {
        self.recording.message_count()
    }

    /// A message's bytes as they were sent, with no secret masked.
    pub(crate) fn raw_message(&self, id: MessageId) -> Option<(MessageHeader, &[u8])> {
        self.recording.message(id)
    }

    /// The messages after `last`, in order, with no secret masked.
    pub(crate) fn raw_messages_after(&self, last: MessageId) -> impl Iterator<Item = (MessageHeader, &[u8])> {
        self.recording.messages_after(last)
    }

    /// The numbers of the messages that a frame completes.
    pub(crate) fn messages_of_frame(&self, frame: u32) -> std::ops::RangeInclusive<u32> {
        let through = |frame| self.recording.messages.partition_point(|message| message.frame <= frame) as u32;
        through(frame.saturating_sub(1)) + 1..=through(frame)
    }

    pub(crate) fn packet_count(&self) -> usize {
        self.recording.packets.len()
    }

    pub(crate) fn packet(&self, index: usize) -> Option<Packet<'_>> {
        let &StoredPacket { frame, session, span, route, direction, checksum, duplicate } =
            self.recording.packets.get(index)?;
        let [source, target] = self.recording.routes[route as usize];
        let time = self.frame_time(frame)?;
        Some(Packet {
            frame,
            time,
            session,
            direction,
            source,
            target,
            checksum,
            duplicate,
            bytes: self.recording.bytes(span),
        })
    }

    /// How many packets the frames up to this one hold.
    pub(crate) fn packets_through(&self, frame: u32) -> usize {
        self.recording.packets.partition_point(|packet| packet.frame <= frame)
    }

    /// The index of a frame's packet, if it has one.
    pub(crate) fn packet_of_frame(&self, frame: u32) -> Option<usize> {
        self.recording.packets.binary_search_by_key(&frame, |packet| packet.frame).ok()
    }

    pub(crate) fn frame_time(&self, frame: u32) -> Option<Time> {
        self.recording.frames.get((frame as usize).checked_sub(1)?).copied()
    }

    /// The last frame at or before a time; 0 if there is none.
    pub(crate) fn frame_at(&self, time: Time) -> u32 {
        self.recording.frames.partition_point(|&frame| frame <= time) as u32
    }

    /// The first of the sessions with the most messages.
    pub(crate) fn busiest_session(&self) -> SessionId {
        let ours = self.recording.sessions.iter().filter(|session| !session.asherons_call_2);
        ours.rev().max_by_key(|session| session.messages).map_or(SessionId(1), |session| session.id)
    }

    /// The cursor just after a frame.
    pub(crate) fn cursor_after_frame(&self, frame: u32) -> Option<Cursor> {
        let message = MessageId(self.recording.messages.partition_point(|message| message.frame <= frame) as u32);
        Some(Cursor { time: self.frame_time(frame)?, message })
    }

    /// Corrects a cursor's message, so that the cursor sees every message before its time and none after it.
    pub(crate) fn settle(&self, cursor: Cursor) -> Cursor {
        let earliest = self.cursor_at(cursor.time - Time(1)).message;
        Cursor { time: cursor.time, message: cursor.message.clamp(earliest, self.cursor_at(cursor.time).message) }
    }

    /// The wall clock at a time.
    pub(crate) fn clock(&self, time: Time) -> DateTime<Utc> {
        self.recording.start.checked_add_signed(TimeDelta::nanoseconds(time.0)).unwrap_or(self.recording.start)
    }

    /// The wall clock to show beside a time. It takes the time as that is written, rounded to the millisecond, so the
    /// two always move together.
    pub(crate) fn shown_clock(&self, time: Time) -> DateTime<Utc> {
        self.clock(time.to_string().parse().map_or(time, Time::from_seconds))
    }

    /// The cursor for a time as a person wrote it, or why there is none. It can be past the end.
    pub(crate) fn resolve(&self, spec: TimeSpec) -> Result<Cursor, String> {
        let local = |date: NaiveDateTime| {
            let found = Local.from_local_datetime(&date).earliest();
            found.map(|date| date.to_utc()).ok_or_else(|| format!("{date} does not exist in the local time zone"))
        };
        let start = self.recording.start.with_timezone(&Local);
        let date = match spec {
            TimeSpec::Elapsed(time) => return Ok(self.cursor_at(time)),
            TimeSpec::Frame(frame) => {
                let missing = || format!("there is no frame {frame}; the last is {}", self.recording.frames.len());
                return self.cursor_after_frame(frame).ok_or_else(missing);
            }
            TimeSpec::Message(id) => {
                let missing = || format!("there is no message {id}; the last is {}", self.recording.messages.len());
                return self.cursor_after(id).ok_or_else(missing);
            }
            TimeSpec::Date(date) => date.to_utc(),
            TimeSpec::LocalDate(date) => local(date)?,
            TimeSpec::Clock(time) => {
                let today = local(start.date_naive().and_time(time))?;
                let tomorrow = start.date_naive().succ_opt().map(|day| local(day.and_time(time))).transpose()?;
                tomorrow.filter(|&date| today < self.recording.start && date <= self.clock(self.end())).unwrap_or(today)
            }
        };
        if date < self.recording.start {
            let start = start.format("%Y-%m-%d %H:%M:%S%.3f %:z");
            return Err(format!("that clock time is before the capture starts, at {start}; an hour into it is 60:00"));
        }
        Ok(self.cursor_at(Time((date - self.recording.start).num_nanoseconds().unwrap_or(i64::MAX))))
    }
}
