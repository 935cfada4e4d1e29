//! The compact store of a capture's messages, packets and times. It knows nothing of what they mean.

use std::net::SocketAddr;
use std::sync::Arc;

use chrono::{DateTime, Local, NaiveDateTime, TimeDelta, TimeZone, Utc};

use super::search::count_while;
use crate::transport::{self, CaptureSummary, Packet};
use crate::types::{Cursor, Direction, Finding, MessageHeader, MessageId, SessionId, Time, TimeSpec};

/// Where some bytes lie in the store.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) chunk: u32,
    pub(super) start: u32,
    pub(super) len: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct StoredMessage {
    pub(super) frame: u32,
    pub(super) session: SessionId,
    pub(super) span: Span,
    pub(super) slot: u16,
    pub(super) direction: Direction,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct StoredPacket {
    pub(super) frame: u32,
    pub(super) session: SessionId,
    pub(super) span: Span,
    /// An index into the routes.
    pub(super) route: u32,
    pub(super) direction: Direction,
    pub(super) checksum: transport::ChecksumStatus,
    pub(super) duplicate: bool,
}

/// A pcapng comment. Frame 0 stands for the whole file.
#[derive(Clone, Debug)]
pub(crate) struct Comment {
    pub(crate) frame: u32,
    pub(crate) time: Time,
    pub(crate) text: String,
}

/// A capture so far, or one batch of it on its way from the reader. A clone shares the bytes.
#[derive(Clone, Default)]
pub(crate) struct Recording {
    pub(super) chunks: Vec<Arc<[u8]>>,
    pub(super) messages: Vec<StoredMessage>,
    /// The messages' times. They lie apart, as every seek searches them.
    pub(super) times: Vec<Time>,
    pub(super) packets: Vec<StoredPacket>,
    pub(super) routes: Vec<[SocketAddr; 2]>,
    pub(super) frames: Vec<Time>,
    /// The transport's, in the order raised.
    pub(crate) findings: Vec<Finding>,
    pub(crate) comments: Vec<Comment>,
    pub(crate) start: DateTime<Utc>,
    /// In order. A batch has only those that are new or have changed.
    pub(crate) sessions: Vec<transport::SessionSummary>,
    /// The sessions that each batch brought, one batch after another, so that a reader can visit only those.
    pub(crate) session_changes: Vec<SessionId>,
    /// There once the capture has been read to its end.
    pub(crate) summary: Option<CaptureSummary>,
    /// Whether no more will come: the capture has ended, or reading was stopped.
    pub(crate) is_complete: bool,
}

impl Recording {
    pub(super) fn extend(&mut self, batch: Self) {
        let Self {
            chunks,
            messages,
            times,
            packets,
            routes,
            frames,
            findings,
            comments,
            start,
            sessions,
            session_changes: _,
            summary,
            is_complete,
        } = batch;
        self.chunks.extend(chunks);
        self.messages.extend(messages);
        self.times.extend(times);
        for packet in packets {
            // The first few of a session can come late.
            let later = self.packets.iter().rev().take(1024).take_while(|old| old.frame > packet.frame).count();
            self.packets.insert(self.packets.len() - later, packet);
        }
        self.routes.extend(routes);
        self.frames.extend(frames);
        self.findings.extend(findings);
        self.comments.extend(comments);
        for session in sessions {
            self.session_changes.push(session.id);
            match self.sessions.get_mut(session.id.0 as usize - 1) {
                Some(known) => *known = session,
                None => self.sessions.push(session),
            }
        }
        self.start = start;
        self.summary = summary;
        self.is_complete = is_complete;
    }

    fn bytes(&self, span: Span) -> &[u8] {
        &self.chunks[span.chunk as usize][span.start as usize..][..span.len as usize]
    }

    /// Whether it has no frame and nothing to say.
    pub(crate) fn is_empty(&self) -> bool {
        self.frames.is_empty() && self.findings.is_empty() && self.comments.is_empty()
    }

    pub(crate) fn message_count(&self) -> u32 {
        self.messages.len() as u32
    }

    pub(crate) fn message(&self, id: MessageId) -> Option<(MessageHeader, &[u8])> {
        let index = (id.0 as usize).checked_sub(1)?;
        let (&StoredMessage { frame, session, span, slot, direction }, time) =
            (self.messages.get(index)?, self.times[index]);
        Some((MessageHeader { id, frame, slot, time, session, direction }, self.bytes(span)))
    }

    /// The messages after `last`, in order.
    pub(crate) fn messages_after(&self, last: MessageId) -> impl Iterator<Item = (MessageHeader, &[u8])> {
        (last.0..self.message_count()).filter_map(|before| self.message(MessageId(before + 1)))
    }

    /// The numbers of the messages that a frame completes.
    pub(crate) fn messages_of_frame(&self, frame: u32) -> std::ops::RangeInclusive<u32> {
        let through = |frame| self.messages.partition_point(|message| message.frame <= frame) as u32;
        through(frame.saturating_sub(1)) + 1..=through(frame)
    }

    pub(crate) fn packet_count(&self) -> usize {
        self.packets.len()
    }

    pub(crate) fn packet(&self, index: usize) -> Option<Packet<'_>> {
        let &StoredPacket { frame, session, span, route, direction, checksum, duplicate } = self.packets.get(index)?;
        let ([source, target], time) = (self.routes[route as usize], self.frame_time(frame)?);
        Some(Packet { frame, time, session, direction, source, target, checksum, duplicate, bytes: self.bytes(span) })
    }

    /// How many packets the frames up to this one hold.
    pub(crate) fn packets_through(&self, frame: u32) -> usize {
        self.packets.partition_point(|packet| packet.frame <= frame)
    }

    pub(crate) fn frame_time(&self, frame: u32) -> Option<Time> {
        self.frames.get((frame as usize).checked_sub(1)?).copied()
    }

    /// The last frame at or before a time; 0 if there is none.
    pub(crate) fn frame_at(&self, time: Time) -> u32 {
        self.frames.partition_point(|&frame| frame <= time) as u32
    }

    /// The time of the last frame.
    pub(crate) fn end(&self) -> Time {
        self.frames.last().copied().unwrap_or_default()
    }

    /// The first of the sessions with the most messages.
    pub(crate) fn busiest_session(&self) -> SessionId {
        let ours = self.sessions.iter().filter(|session| !session.asherons_call_2);
        ours.rev().max_by_key(|session| session.messages).map_or(SessionId(1), |session| session.id)
    }

    /// The cursor at a time, after every message of that very time.
    pub(crate) fn cursor_at(&self, time: Time) -> Cursor {
        Cursor { time, message: MessageId(count_while(&self.times, |&other| other <= time) as u32) }
    }

    /// The cursor just after a message.
    pub(crate) fn cursor_after(&self, id: MessageId) -> Option<Cursor> {
        self.message(id).map(|(header, _)| Cursor { time: header.time, message: id })
    }

    /// The cursor just after a frame.
    pub(crate) fn cursor_after_frame(&self, frame: u32) -> Option<Cursor> {
        let message = MessageId(self.messages.partition_point(|message| message.frame <= frame) as u32);
        Some(Cursor { time: self.frame_time(frame)?, message })
    }

    /// Makes a cursor's message one that can go with its time.
    pub(crate) fn settle(&self, cursor: Cursor) -> Cursor {
        let earliest = self.cursor_at(cursor.time - Time(1)).message;
        Cursor { time: cursor.time, message: cursor.message.clamp(earliest, self.cursor_at(cursor.time).message) }
    }

    /// The wall clock at a time.
    pub(crate) fn clock(&self, time: Time) -> DateTime<Utc> {
        self.start.checked_add_signed(TimeDelta::nanoseconds(time.0)).unwrap_or(self.start)
    }

    /// The cursor that a person means, or why there is none. It can be past the end.
    pub(crate) fn resolve(&self, spec: TimeSpec) -> Result<Cursor, String> {
        let local = |date: NaiveDateTime| {
            let found = Local.from_local_datetime(&date).earliest();
            found.map(|date| date.to_utc()).ok_or_else(|| format!("{date} does not exist in the local time zone"))
        };
        let start = self.start.with_timezone(&Local);
        let date = match spec {
            TimeSpec::Elapsed(time) => return Ok(self.cursor_at(time)),
            TimeSpec::Frame(frame) => {
                let missing = || format!("there is no frame {frame}; the last is {}", self.frames.len());
                return self.cursor_after_frame(frame).ok_or_else(missing);
            }
            TimeSpec::Message(id) => {
                let missing = || format!("there is no message {id}; the last is {}", self.messages.len());
                return self.cursor_after(id).ok_or_else(missing);
            }
            TimeSpec::Date(date) => date.to_utc(),
            TimeSpec::LocalDate(date) => local(date)?,
            TimeSpec::Clock(time) => {
                let today = local(start.date_naive().and_time(time))?;
                let tomorrow = start.date_naive().succ_opt().map(|day| local(day.and_time(time))).transpose()?;
                tomorrow.filter(|&date| today < self.start && date <= self.clock(self.end())).unwrap_or(today)
            }
        };
        if date < self.start {
            let start = start.format("%Y-%m-%d %H:%M:%S%.3f %:z");
            return Err(format!("that clock time is before the capture starts, at {start}; an hour into it is 60:00"));
        }
        Ok(self.cursor_at(Time((date - self.start).num_nanoseconds().unwrap_or(i64::MAX))))
    }
}
