//! What comes out of the transport.

use std::net::SocketAddr;
use std::ops::Range;

use chrono::{DateTime, Utc};

use super::{CaptureSummary, ChecksumStatus, SessionSummary};
use crate::types::{Direction, Finding, MessageHeader, SessionId, Time};

/// The whole messages and the findings that a stretch of a capture gave.
#[derive(Default)]
pub struct MessageBatch {
    /// Of the messages and the packets.
    pub(crate) bytes: Vec<u8>,
    /// Ids, frames and times never fall.
    pub(crate) messages: Vec<(MessageHeader, Range<usize>)>,
    /// Empty unless packets are kept. Their own `bytes` are empty. The first few of a capture that starts in
    /// mid-session can come late, once a packet has shown which end is the client.
    pub(crate) packets: Vec<(Packet<'static>, Range<usize>)>,
    /// Of every frame, whatever it holds.
    pub(crate) frame_times: Vec<Time>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) comments: Vec<Comment>,
    /// Those that are new or have changed, in order.
    pub(crate) sessions: Vec<SessionSummary>,
    /// The wall clock at time zero.
    pub(crate) start: DateTime<Utc>,
    pub(crate) is_last: bool,
    /// The last batch has it, unless reading failed.
    pub(crate) summary: Option<CaptureSummary>,
}

impl MessageBatch {
    /// Each message in the order of completion, without duplicates. Its bytes start with its opcode.
    ///
    /// They are as sent, so a chat message can hold a password.
    pub fn messages(&self) -> impl ExactSizeIterator<Item = (MessageHeader, &[u8])> {
        self.messages.iter().map(|(header, place)| (*header, &self.bytes[place.clone()]))
    }

    /// What was wrong or unusual. They are not in order of time: a loss is known only when the packet can no longer come.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub(crate) fn packets(&self) -> impl Iterator<Item = Packet<'_>> {
        self.packets.iter().map(|(packet, place)| Packet { bytes: &self.bytes[place.clone()], ..*packet })
    }

    /// The messages that a frame completes.
    pub(crate) fn messages_of_frame(&self, frame: u32) -> impl Iterator<Item = (MessageHeader, &[u8])> {
        let later = &self.messages[self.messages.partition_point(|(header, _)| header.frame < frame)..];
        let own = later.iter().take_while(move |(header, _)| header.frame == frame);
        own.map(|(header, place)| (*header, &self.bytes[place.clone()]))
    }

    /// Keeps the packets that pass, in the order of their frames. `keep` is also given the batch.
    pub(crate) fn retain_packets(&mut self, mut keep: impl FnMut(&Packet<'_>, &Self) -> bool) {
        let mut packets = std::mem::take(&mut self.packets);
        packets.retain(|(packet, place)| keep(&Packet { bytes: &self.bytes[place.clone()], ..*packet }, self));
        packets.sort_by_key(|(packet, _)| packet.frame);
        self.packets = packets;
    }

    /// Whether it has no frame and nothing to say.
    pub(crate) fn is_empty(&self) -> bool {
        self.frame_times.is_empty() && self.findings.is_empty() && self.comments.is_empty()
    }

    pub(crate) fn retain_messages(&mut self, mut keep: impl FnMut(&MessageHeader, &[u8]) -> bool) {
        self.messages.retain(|(header, place)| keep(header, &self.bytes[place.clone()]));
    }

    #[inline]
    pub(super) fn store(&mut self, bytes: &[u8]) -> Range<usize> {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(bytes);
        start..self.bytes.len()
    }

    pub(super) fn size(&self) -> BatchSize {
        BatchSize { bytes: self.bytes.len(), messages: self.messages.len(), frames: self.frame_times.len() }
    }

    /// Leaves a little to spare.
    pub(super) fn make_room_for(&mut self, size: BatchSize) {
        let room = |length: usize| length + length / 4;
        self.bytes.reserve(room(size.bytes));
        self.messages.reserve(room(size.messages));
        self.frame_times.reserve(room(size.frames));
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct BatchSize {
    bytes: usize,
    messages: usize,
    frames: usize,
}

impl std::fmt::Debug for MessageBatch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut batch = f.debug_struct("MessageBatch");
        batch.field("messages", &self.messages.len()).field("findings", &self.findings).finish_non_exhaustive()
    }
}

/// A pcapng comment. Frame 0 stands for the whole file.
#[derive(Clone, Debug)]
pub(crate) struct Comment {
    pub(crate) frame: u32,
    pub(crate) time: Time,
    pub(crate) text: String,
}

/// One datagram of a session.
#[derive(Clone, Copy)]
pub(crate) struct Packet<'a> {
    pub(crate) frame: u32,
    pub(crate) time: Time,
    pub(crate) session: SessionId,
    pub(crate) direction: Direction,
    pub(crate) source: SocketAddr,
    pub(crate) target: SocketAddr,
    pub(crate) checksum: ChecksumStatus,
    /// An earlier frame brought the same packet, so this one's messages are left out.
    pub(crate) duplicate: bool,
    /// The UDP payload. A login's holds the password: show it only through [`super::dissect`].
    pub(crate) bytes: &'a [u8],
}
