//! The first half of reading a capture: from its bytes to batches of frames, with their packets parsed.

use std::net::SocketAddr;
use std::ops::Range;
use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::capture_set::Meter;
use crate::capture::{CaptureItem, ClockFault, Datagram, Error, FrameReader, LoggedMessage, Network, Skip, Source};
use crate::transport::Transport;
use crate::transport::packet::PacketView;
use crate::types::reasons::{self, Reason};
use crate::types::{Direction, SessionId, Time};

/// Frames from several interfaces or processors are often this much out of order.
const JITTER: Time = Time(1_000_000);
/// Smaller batches lose time to waking threads, and larger ones outgrow a core's cache.
const BUFFERS_A_BATCH: usize = 4;

/// A stretch of a capture that is ready for the transport. It owns its bytes, so the file can be read on meanwhile.
#[derive(Default)]
pub(super) struct FrameBatch {
    bytes: Vec<u8>,
    entries: Vec<Entry>,
    /// The wall clock at time zero.
    start: DateTime<Utc>,
    /// How the capture ends after this batch, if it does.
    pub(super) end: Option<Result<(), Error>>,
}

/// Each range is of the batch's bytes.
enum Entry {
    Datagram {
        time: Time,
        source: SocketAddr,
        target: SocketAddr,
        payload: Range<usize>,
        missing: usize,
        /// Parsing needs no earlier packet, so it is done here, and not while other batches wait for the transport.
        view: PacketView<'static>,
    },
    Skipped(Time, Skip),
    Message {
        time: Time,
        session: SessionId,
        direction: Direction,
        bytes: Range<usize>,
    },
    Comment(String),
    Finding(&'static Reason, String),
}

impl FrameBatch {
    /// Leaves the batch empty, to be filled again.
    pub(super) fn push_to(&mut self, transport: &mut Transport) {
        transport.make_room();
        for entry in &self.entries {
            match *entry {
                Entry::Datagram { time, source, target, ref payload, missing, ref view } => {
                    let payload = &self.bytes[payload.clone()];
                    let datagram = Datagram { frame: 0, time, source, target, payload, missing };
                    transport.push_parsed(datagram, &view.with_bytes(payload));
                }
                Entry::Skipped(time, why) => transport.push_skipped(time, why),
                Entry::Message { time, session, direction, ref bytes } => {
                    transport.push_message(time, session, direction, &self.bytes[bytes.clone()]);
                }
                Entry::Comment(ref text) => transport.push_comment(text.clone()),
                Entry::Finding(reason, ref text) => transport.report(reason, text.clone()),
            }
        }
        transport.set_start(self.start);
        self.entries.clear();
        self.bytes.clear();
    }

    #[inline(always)]
    fn add(&mut self, item: CaptureItem<'_>, network: &mut Network) {
        match item {
            CaptureItem::Frame(frame) => match network.datagram(&frame) {
                Ok(Datagram { time, source, target, payload, missing, .. }) => {
                    let view = PacketView::as_received(payload, missing).with_bytes(&[]);
                    let payload = self.store(payload);
                    self.entries.push(Entry::Datagram { time, source, target, payload, missing, view });
                }
                Err(why) => self.entries.push(Entry::Skipped(frame.time, why)),
            },
            CaptureItem::Message(LoggedMessage { time, session, direction, bytes }) => {
                let bytes = self.store(bytes);
                self.entries.push(Entry::Message { time, session, direction, bytes });
            }
            CaptureItem::Comment(text) => self.entries.push(Entry::Comment(text)),
            CaptureItem::ClockFault(clock_fault) => self.entries.extend(clock_finding(clock_fault)),
            CaptureItem::Damage(text) => self.entries.push(Entry::Finding(reasons::DAMAGED_FILE, text)),
            CaptureItem::Cut(text) => self.entries.push(Entry::Finding(reasons::CUT_FILE, text)),
        }
    }

    #[inline]
    fn store(&mut self, bytes: &[u8]) -> Range<usize> {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(bytes);
        start..self.bytes.len()
    }
}

/// An open capture, from which batches of frames are filled.
pub(super) struct FrameSource {
    pub(super) file: FrameReader,
    network: Network,
    pub(super) buffers_a_batch: usize,
    pub(super) follows: bool,
    pub(super) is_caught_up: bool,
    pub(super) meter: Option<Arc<Meter>>,
    has_ended: bool,
}

impl FrameSource {
    pub(super) fn open(source: &Source) -> Result<Self, Error> {
        Ok(Self {
            file: FrameReader::open(source)?,
            network: Network::default(),
            buffers_a_batch: BUFFERS_A_BATCH,
            follows: false,
            is_caught_up: false,
            meter: None,
            has_ended: false,
        })
    }

    /// Fills an empty batch. Returns false, and leaves it empty, if the capture has ended or its meter is stopped.
    pub(super) fn fill(&mut self, batch: &mut FrameBatch) -> bool {
        if self.has_ended || self.meter.as_ref().is_some_and(|meter| meter.is_stopped()) {
            return false;
        }
        let outcome = self.read_buffers(batch);
        self.has_ended = outcome.is_err() || self.is_caught_up && !self.follows;
        batch.start = self.file.start_time().unwrap_or_default();
        batch.end = self.has_ended.then_some(outcome);
        true
    }

    /// Reads a few buffers. A pipe may be a live capture, so what it gives is passed on at once.
    fn read_buffers(&mut self, batch: &mut FrameBatch) -> Result<(), Error> {
        let before = self.file.progress();
        for _ in 0..if before.total.is_some() { self.buffers_a_batch } else { 1 } {
            self.is_caught_up = !self.file.fill()?;
            while let Some(item) = self.file.next() {
                batch.add(item, &mut self.network);
            }
            if self.is_caught_up {
                break;
            }
        }
        if let Some(meter) = &self.meter {
            meter.count(self.file.progress().read.saturating_sub(before.read));
        }
        if self.is_caught_up
            && !self.follows
            && let Some(ending) = self.file.finish()?
        {
            batch.add(ending, &mut self.network);
        }
        Ok(())
    }
}

#[cold]
fn clock_finding(clock_fault: ClockFault) -> Option<Entry> {
    let fell = |by, then| (reasons::CLOCK_FELL, format!("The capture's clock goes back by {by} s; {then}."));
    let (reason, text) = match clock_fault {
        ClockFault::Behind(by) | ClockFault::FarBehind(by) if by < JITTER => return None,
        ClockFault::Behind(by) => fell(by, "times stand still until it catches up"),
        ClockFault::FarBehind(by) => fell(by, "times go on from where they were"),
        ClockFault::Stray(by) => {
            let text = format!("The frame alone is stamped {by} s ahead; it is given the time of the one before.");
            (reasons::STRAY_TIME, text)
        }
    };
    Some(Entry::Finding(reason, text))
}
