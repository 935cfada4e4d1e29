//! Reads a capture in batches, which a replay can take while someone looks at it.

use std::net::SocketAddr;

use rustc_hash::FxHashMap;

use super::recording::{Comment, Recording, Span, StoredMessage, StoredPacket};
use crate::capture::{Error, Progress, Source};
use crate::transport::{Packet, Reader, SessionSummary, Sink};
use crate::types::{Finding, MessageHeader, SessionId, Time};

/// Whether to keep whole packets as well as messages. Only the window's packet view needs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep {
    Messages,
    Packets,
}

pub(crate) struct Loader {
    reader: Reader,
    collector: Collector,
    /// How many sessions the batches so far have told of.
    sessions_told: usize,
}

struct Collector {
    keep: Keep,
    batch: Recording,
    bytes: Vec<u8>,
    /// The number that `bytes` will have among all chunks.
    chunk: u32,
    routes: FxHashMap<[SocketAddr; 2], u32>,
    /// The address that the latest packet had in the reader, and its place here.
    packet: Option<(usize, Span)>,
    /// The sessions that the batch has heard of, in no order and with repeats.
    active: Vec<SessionId>,
}

impl Loader {
    pub(crate) fn open(source: &Source, keep: Keep) -> Result<Self, Error> {
        let (batch, bytes, routes) = Default::default();
        Ok(Self {
            reader: Reader::open(source)?,
            collector: Collector { keep, batch, bytes, chunk: 0, routes, packet: None, active: Vec::new() },
            sessions_told: 0,
        })
    }

    /// The next batch, and whether more bytes are there now. A later call goes on with a file that has grown.
    pub(crate) fn next_batch(&mut self) -> Result<(Recording, bool), Error> {
        let more = self.reader.pump(&mut self.collector)?;
        let start = self.reader.start_time().unwrap_or_default();
        let sessions = self.changed_sessions();
        Ok((Recording { start, sessions, ..self.collector.take() }, more))
    }

    /// The sessions that are new or have had traffic, in order. To copy all for each batch would be quadratic.
    fn changed_sessions(&mut self) -> Vec<SessionSummary> {
        let (old, new) = self.reader.sessions().split_at(self.sessions_told);
        self.sessions_told += new.len();
        let mut active = std::mem::take(&mut self.collector.active);
        active.sort_unstable();
        active.dedup();
        active.iter().filter_map(|id| old.get(id.0 as usize - 1)).chain(new).cloned().collect()
    }

    /// The last batch, which has the summary.
    pub(crate) fn finish(mut self) -> Result<Recording, Error> {
        let summary = self.reader.finish(&mut self.collector)?;
        let (start, sessions) = (summary.start, summary.sessions.clone());
        Ok(Recording { start, sessions, summary: Some(summary), is_complete: true, ..self.collector.take() })
    }

    pub(crate) fn progress(&self) -> Progress {
        self.reader.progress()
    }
}

impl Collector {
    fn take(&mut self) -> Recording {
        if !self.bytes.is_empty() || !self.batch.messages.is_empty() || !self.batch.packets.is_empty() {
            self.batch.chunks.push(self.bytes.as_slice().into());
            self.bytes.clear();
            self.chunk += 1;
        }
        self.packet = None;
        std::mem::take(&mut self.batch)
    }

    fn hear_of(&mut self, session: SessionId) {
        if self.active.last() != Some(&session) {
            self.active.push(session);
        }
    }

    fn store(&mut self, bytes: &[u8]) -> Span {
        let span = Span { chunk: self.chunk, start: self.bytes.len() as u32, len: bytes.len() as u32 };
        self.bytes.extend_from_slice(bytes);
        span
    }

    /// The place of bytes that the reader lent out of the packet just stored, as it does for most messages.
    fn within_packet(&self, bytes: &[u8]) -> Option<Span> {
        let (address, packet) = self.packet?;
        let offset = bytes.as_ptr().addr().checked_sub(address)?;
        let fits = offset.checked_add(bytes.len())? <= packet.len as usize;
        fits.then(|| Span { start: packet.start + offset as u32, len: bytes.len() as u32, ..packet })
    }
}

impl Sink for Collector {
    fn message(&mut self, header: &MessageHeader, bytes: &[u8]) {
        let span = self.within_packet(bytes).unwrap_or_else(|| self.store(bytes));
        let &MessageHeader { time, frame, session, slot, direction, .. } = header;
        self.batch.times.push(time);
        self.batch.messages.push(StoredMessage { frame, session, span, slot, direction });
    }

    fn finding(&mut self, finding: Finding) {
        if let Some(session) = finding.session {
            self.hear_of(session);
        }
        self.batch.findings.push(finding);
    }

    fn packet(&mut self, packet: &Packet<'_>) {
        self.hear_of(packet.session);
        if self.keep == Keep::Messages {
            return;
        }
        let &Packet { frame, session, direction, source, target, checksum, duplicate, bytes, .. } = packet;
        let next = self.routes.len() as u32;
        let route = *self.routes.entry([source, target]).or_insert(next);
        if route == next {
            self.batch.routes.push([source, target]);
        }
        let span = self.store(bytes);
        self.packet = Some((bytes.as_ptr().addr(), span));
        self.batch.packets.push(StoredPacket { frame, session, span, route, direction, checksum, duplicate });
    }

    fn frame(&mut self, _number: u32, time: Time) {
        self.packet = None;
        self.batch.frames.push(time);
    }

    fn comment(&mut self, frame: u32, time: Time, text: &str) {
        self.batch.comments.push(Comment { frame, time, text: text.to_owned() });
    }
}
