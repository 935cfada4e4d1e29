//! The compact store of a capture's messages, packets and times. It knows nothing of what they mean.

use std::net::SocketAddr;
use std::sync::Arc;

use chrono::{DateTime, Utc};

use crate::transport::{self, CaptureSummary};
use crate::types::{Direction, Finding, MessageHeader, MessageId, SessionId, Time};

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
    pub(crate) fn extend(&mut self, batch: Self) {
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

    pub(super) fn bytes(&self, span: Span) -> &[u8] {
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

    /// The time of the last frame.
    pub(crate) fn end(&self) -> Time {
        self.frames.last().copied().unwrap_or_default()
    }
}
