//! The compact store of a capture's messages, packets and times. It knows nothing of what they mean.

use std::net::SocketAddr;
use std::ops::Range;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use rustc_hash::FxHashMap;

use crate::transport::{self, CaptureSummary, Comment, MessageBatch, Packet};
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

/// A capture so far. A clone shares the bytes.
#[derive(Clone, Default)]
pub(crate) struct Recording {
    pub(super) chunks: Vec<Arc<Vec<u8>>>,
    pub(super) messages: Vec<StoredMessage>,
    /// The messages' times. They lie apart, as every seek searches them.
    pub(super) times: Vec<Time>,
    pub(super) packets: Vec<StoredPacket>,
    pub(super) routes: Vec<[SocketAddr; 2]>,
    route_places: FxHashMap<[SocketAddr; 2], u32>,
    pub(super) frames: Vec<Time>,
    /// The transport's, in the order raised.
    pub(crate) findings: Vec<Finding>,
    pub(crate) comments: Vec<Comment>,
    pub(crate) start: DateTime<Utc>,
    /// In order.
    pub(crate) sessions: Vec<transport::SessionSummary>,
    /// The sessions that each batch brought, one batch after another, so that a reader can visit only those.
    pub(crate) session_changes: Vec<SessionId>,
    /// There once the capture has been read to its end.
    pub(crate) summary: Option<CaptureSummary>,
    /// Whether no more will come: the capture has ended, or reading was stopped.
    pub(crate) is_complete: bool,
}

impl Recording {
    pub(crate) fn extend(&mut self, batch: MessageBatch) {
        let MessageBatch {
            mut bytes,
            messages,
            packets,
            frame_times,
            findings,
            comments,
            sessions,
            start,
            is_last,
            summary,
        } = batch;
        let chunk = self.chunks.len() as u32;
        let span = |place: Range<usize>| Span { chunk, start: place.start as u32, len: place.len() as u32 };
        if !messages.is_empty() || !packets.is_empty() {
            bytes.shrink_to_fit();
            self.chunks.push(Arc::new(bytes));
        }
        self.times.extend(messages.iter().map(|(header, _)| header.time));
        self.messages.extend(messages.into_iter().map(|(header, place)| {
            let MessageHeader { frame, session, slot, direction, .. } = header;
            StoredMessage { frame, session, span: span(place), slot, direction }
        }));
        for (packet, place) in packets {
            self.add_packet(&packet, span(place));
        }
        self.frames.extend(frame_times);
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
        self.is_complete = is_last;
    }

    fn add_packet(&mut self, packet: &Packet<'_>, span: Span) {
        let &Packet { frame, session, direction, source, target, checksum, duplicate, .. } = packet;
        let route = *self.route_places.entry([source, target]).or_insert_with(|| {
            self.routes.push([source, target]);
            self.routes.len() as u32 - 1
        });
        // The first few of a session can come late.
        let later = self.packets.iter().rev().take(1024).take_while(|old| old.frame > frame).count();
        let stored = StoredPacket { frame, session, span, route, direction, checksum, duplicate };
        self.packets.insert(self.packets.len() - later, stored);
    }

    pub(super) fn bytes(&self, span: Span) -> &[u8] {
        &self.chunks[span.chunk as usize][span.start as usize..][..span.len as usize]
    }

    pub(crate) fn message_count(&self) -> u32 {
        self.messages.len() as u32
    }

    pub(crate) fn message(&self, id: MessageId) -> Option<(MessageHeader, &[u8])> {
        let index = (id.0 as usize).checked_sub(1)?;
        let &StoredMessage { frame, session, span, slot, direction } = self.messages.get(index)?;
        let time = self.times[index];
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
