//! Collects what the tracker finds into a batch.

use super::batch::BatchSize;
use super::limiter::{Admission, FindingLimiter};
use super::{Comment, MessageBatch, Packet, SessionSummary};
use crate::types::{Finding, MessageHeader, SessionId};

/// Says whether to keep a message.
pub(crate) type MessageTest = Box<dyn Fn(&MessageHeader, &[u8]) -> bool + Send>;

/// Whether to keep whole packets as well as messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Keep {
    #[default]
    Messages,
    Packets,
}

#[derive(Default)]
pub(super) struct BatchSink {
    pub(super) batch: MessageBatch,
    pub(super) keep: Keep,
    pub(super) test: Option<MessageTest>,
    limiter: FindingLimiter,
    /// The sessions that the batch has heard of, in no order and with repeats.
    active_sessions: Vec<SessionId>,
    /// How many sessions the batches so far have told of.
    sessions_told: usize,
    last_size: BatchSize,
}

impl BatchSink {
    #[inline]
    pub(super) fn message(&mut self, header: &MessageHeader, bytes: &[u8]) {
        self.hear_of(header.session);
        if self.test.as_ref().is_none_or(|test| test(header, bytes)) {
            let place = self.batch.store(bytes);
            self.batch.messages.push((*header, place));
        }
    }

    /// A datagram between a client and a server, sound or not.
    #[inline(always)]
    pub(super) fn packet(&mut self, packet: &Packet<'_>) {
        self.hear_of(packet.session);
        if self.keep == Keep::Packets {
            let place = self.batch.store(packet.bytes);
            self.batch.packets.push((Packet { bytes: &[], ..*packet }, place));
        }
    }

    pub(super) fn finding(&mut self, finding: Finding) {
        if let Some(session) = finding.session {
            self.hear_of(session);
        }
        match self.limiter.count(finding.kind.as_str(), "findings", finding.frame, finding.time) {
            Admission::Admitted => self.batch.findings.push(finding),
            Admission::FirstRefused(notice) => self.batch.findings.push(notice),
            Admission::Refused => {}
        }
    }

    pub(super) fn comment(&mut self, comment: Comment) {
        match self.limiter.count("pcapng", "comments", comment.frame, comment.time) {
            Admission::Admitted => self.batch.comments.push(comment),
            Admission::FirstRefused(notice) => self.batch.findings.push(notice),
            Admission::Refused => {}
        }
    }

    /// Hands over the batch with those of `sessions` that are new or have had traffic. To copy all would be quadratic.
    pub(super) fn take_batch(&mut self, sessions: &[SessionSummary]) -> MessageBatch {
        let (old, new) = sessions.split_at(self.sessions_told);
        self.sessions_told = sessions.len();
        self.active_sessions.sort_unstable();
        self.active_sessions.dedup();
        let changed = self.active_sessions.drain(..).filter_map(|id| old.get(id.0 as usize - 1));
        self.batch.sessions = changed.chain(new).cloned().collect();
        self.last_size = self.batch.size();
        let next = MessageBatch { start: self.batch.start, ..MessageBatch::default() };
        std::mem::replace(&mut self.batch, next)
    }

    pub(super) fn make_room(&mut self) {
        self.batch.make_room_for(self.last_size);
    }

    #[inline]
    fn hear_of(&mut self, session: SessionId) {
        if self.active_sessions.last() != Some(&session) {
            self.active_sessions.push(session);
        }
    }
}
