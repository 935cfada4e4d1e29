//! The transport as its callers see it: push datagrams in, and take whole messages out.

use std::cmp::Reverse;
use std::net::SocketAddr;

use chrono::{DateTime, Utc};

use super::frame_place::FramePlace;
use super::packet::PacketView;
use super::sink::BatchSink;
use super::tracker::Tracker;
use super::{CaptureSummary, Comment, Keep, MessageBatch, MessageTest};
use crate::capture::{Datagram, Skip};
use crate::types::reasons::Reason;
use crate::types::{Direction, SessionId, Time};

/// Follows the connections in a stream of UDP datagrams, and puts their messages together.
///
/// It checks checksums, drops duplicates, joins fragments and notices losses. It has no socket, file or clock. Each
/// push is one frame, and a time before the last one counts as the last one.
#[derive(Default)]
pub struct Transport {
    tracker: Tracker,
    sink: BatchSink,
    /// The latest frame.
    now: FramePlace,
}

impl Transport {
    /// A transport that has seen nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the payload of one UDP datagram. It works out which end is the client, and passes over other traffic.
    pub fn push_datagram(&mut self, time: Time, source: SocketAddr, target: SocketAddr, payload: &[u8]) {
        self.push(Datagram { frame: 0, time, source, target, payload, missing: 0 });
    }

    /// Takes the messages and findings that have come since the last call.
    pub fn take_batch(&mut self) -> MessageBatch {
        self.sink.take_batch(&self.tracker.sessions)
    }

    /// Ends the stream. The last batch also reports the packets and fragments that never came.
    pub fn finish(self) -> MessageBatch {
        let Self { mut tracker, mut sink, now } = self;
        tracker.finish(now.time, &mut sink);
        for session in tracker.sessions.iter().filter(|session| session.asherons_call_2) {
            *tracker.skipped.entry(Skip::AsheronsCall2).or_default() += session.packets + session.damaged;
        }
        let mut skipped = Vec::from_iter(tracker.skipped);
        skipped.sort_by_key(|&(_, count)| Reverse(count));
        let sessions = tracker.sessions;
        let summary = CaptureSummary {
            start: sink.batch.start,
            duration: now.time,
            frames: now.frame,
            skipped,
            sessions: sessions.clone(),
        };
        MessageBatch { sessions, summary: Some(summary), is_last: true, ..sink.batch }
    }

    pub(crate) fn keeping(keep: Keep) -> Self {
        let mut transport = Self::new();
        transport.sink.keep = keep;
        transport
    }

    /// From now on, batches have only the messages that pass. The others are never copied.
    pub(crate) fn select_messages(&mut self, test: MessageTest) {
        self.sink.test = Some(test);
    }

    /// Makes room for a batch like the last. The thread that fills a batch should also be the one to allocate it.
    pub(crate) fn make_room(&mut self) {
        self.sink.make_room();
    }

    /// Sets the wall clock at time zero.
    pub(crate) fn set_start(&mut self, start: DateTime<Utc>) {
        self.sink.batch.start = start;
    }

    /// Takes a datagram that may have been cut by its recorder.
    pub(crate) fn push(&mut self, datagram: Datagram<'_>) {
        self.push_parsed(datagram, &PacketView::as_received(datagram.payload, datagram.missing));
    }

    /// As [`Self::push`], for a datagram that another thread has parsed.
    #[inline(always)]
    pub(crate) fn push_parsed(&mut self, mut datagram: Datagram<'_>, view: &PacketView<'_>) {
        FramePlace { frame: datagram.frame, time: datagram.time, .. } = self.next_frame(datagram.time);
        self.tracker.datagram(&datagram, view, &mut self.sink);
    }

    /// Takes a message that needs no putting together, as from a log. Messages with one `session` number make one
    /// session, whatever the number is.
    pub(crate) fn push_message(&mut self, time: Time, session: SessionId, direction: Direction, bytes: &[u8]) {
        let now = self.next_frame(time);
        self.tracker.whole_message(now, session, direction, bytes, &mut self.sink);
    }

    /// Counts a frame that holds no datagram.
    pub(crate) fn push_skipped(&mut self, time: Time, why: Skip) {
        self.next_frame(time);
        self.tracker.skip(why);
    }

    /// Takes a comment on the latest frame, or on the file if there has been none.
    pub(crate) fn push_comment(&mut self, text: String) {
        self.sink.comment(Comment { frame: self.now.frame, time: self.now.time, text });
    }

    /// Raises a finding about the file, at the latest frame.
    pub(crate) fn report(&mut self, reason: &'static Reason, text: String) {
        self.sink.finding(reason.at_frame(self.now.time, self.now.frame.max(1), text));
    }

    pub(crate) fn session_count(&self) -> usize {
        self.tracker.sessions.len()
    }

    /// How many bytes of messages and packets wait to be taken.
    pub(crate) fn waiting_bytes(&self) -> usize {
        self.sink.batch.bytes.len()
    }

    #[inline]
    fn next_frame(&mut self, time: Time) -> FramePlace {
        self.now.frame = self.now.frame.saturating_add(1);
        self.now.time = self.now.time.max(time);
        self.sink.batch.frame_times.push(self.now.time);
        self.now
    }
}

impl std::fmt::Debug for Transport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut transport = f.debug_struct("Transport");
        transport.field("frames", &self.now.frame).field("sessions", &self.session_count()).finish_non_exhaustive()
    }
}
