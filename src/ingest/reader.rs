//! The one loop that takes a source's frames to the transport.

use std::sync::Arc;

use super::capture_set::Meter;
use crate::capture::{CaptureItem, ClockFault, Error, FrameReader, LoggedMessage, Network, Progress, Source};
use crate::transport::{CaptureSummary, Keep, MessageBatch, MessageTest, Transport};
use crate::types::{Time, counted, reasons};

const MAX_SESSIONS: usize = 100_000;
/// FrameReader from several interfaces or processors are often this much out of order.
const JITTER: Time = Time(1_000_000);
/// Smaller batches lose time to waking threads, and larger ones outgrow a core's cache.
const BUFFERS_A_BATCH: usize = 2;

/// An open capture, as an iterator of batches.
///
/// The last batch says that it is. If reading fails, what came before is in that batch, and the error follows it.
pub(crate) struct Reader {
    frames: FrameReader,
    network: Network,
    /// `None` after the last batch.
    transport: Option<Transport>,
    failure: Option<Error>,
    follows: bool,
    is_caught_up: bool,
    meter: Option<Arc<Meter>>,
}

impl Reader {
    pub(crate) fn open(source: &Source, keep: Keep) -> Result<Self, Error> {
        Ok(Self {
            frames: FrameReader::open(source)?,
            network: Network::default(),
            transport: Some(Transport::keeping(keep)),
            failure: None,
            follows: false,
            is_caught_up: false,
            meter: None,
        })
    }

    /// Makes it count its bytes on the meter, and end early if the meter is stopped.
    pub(super) fn with_meter(self, meter: Arc<Meter>) -> Self {
        Self { meter: Some(meter), ..self }
    }

    /// While it follows, the end of the file is not the end of the capture: batches go on, empty until the file grows.
    pub(crate) fn set_following(&mut self, follows: bool) {
        self.follows = follows;
    }

    /// Ends a followed capture where it stands, and gives the last batch, which has the packets that are still
    /// missing. A record that the recorder has only half written is no fault.
    pub(crate) fn stop_following(self) -> Option<MessageBatch> {
        self.transport.map(Transport::finish)
    }

    /// Whether the last batch reached the end of the bytes that were there.
    pub(crate) fn is_caught_up(&self) -> bool {
        self.is_caught_up
    }

    /// Later batches have only the messages that pass.
    pub(crate) fn select_messages(&mut self, test: MessageTest) {
        if let Some(transport) = &mut self.transport {
            transport.select_messages(test);
        }
    }

    /// What is being read: the member, if an archive of one capture was opened.
    pub(crate) fn source(&self) -> &Source {
        self.frames.source()
    }

    pub(crate) fn progress(&self) -> Progress {
        self.frames.progress()
    }

    /// Reads a few buffers. A pipe may be a live capture, so what it gives is passed on at once.
    fn read_buffers(&mut self, transport: &mut Transport) -> Result<(), Error> {
        let before = self.progress();
        for _ in 0..if before.total.is_some() { BUFFERS_A_BATCH } else { 1 } {
            self.is_caught_up = !self.frames.fill()?;
            while let Some(item) = self.frames.next() {
                push_item(item, &mut self.network, transport);
            }
            transport.set_start(self.frames.start_time().unwrap_or_default());
            if self.is_caught_up {
                break;
            }
        }
        if let Some(meter) = &self.meter {
            meter.count(self.progress().read.saturating_sub(before.read));
        }
        if transport.session_count() > MAX_SESSIONS {
            return Err(Error::unreadable(self.source(), format!("it is past the limit of {MAX_SESSIONS} sessions")));
        }
        if self.is_caught_up
            && !self.follows
            && let Some(ending) = self.frames.finish()?
        {
            push_item(ending, &mut self.network, transport);
        }
        Ok(())
    }

    fn refuse_if_no_traffic(&self, summary: &CaptureSummary) -> Option<Error> {
        (summary.total(|session| session.packets + session.messages) == 0).then(|| Error::NoTraffic {
            file: self.source().to_string(),
            contents: format!("{}: {}", counted(summary.frames, "frame"), summary.describe_skipped()),
        })
    }
}

impl Iterator for Reader {
    type Item = Result<MessageBatch, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.meter.as_ref().is_some_and(|meter| meter.is_stopped()) {
            return None;
        }
        let Some(mut transport) = self.transport.take() else { return self.failure.take().map(Err) };
        self.failure = self.read_buffers(&mut transport).err();
        if self.failure.is_some() {
            return Some(Ok(MessageBatch { is_last: true, ..transport.take_batch() }));
        }
        if self.follows || !self.is_caught_up {
            return Some(Ok(self.transport.insert(transport).take_batch()));
        }
        let mut last = transport.finish();
        self.failure = last.summary.as_ref().and_then(|summary| self.refuse_if_no_traffic(summary));
        last.summary.take_if(|_| self.failure.is_some());
        Some(Ok(last))
    }
}

#[inline]
fn push_item(item: CaptureItem<'_>, network: &mut Network, transport: &mut Transport) {
    match item {
        CaptureItem::Frame(frame) => match network.datagram(&frame) {
            Ok(datagram) => transport.push(&datagram),
            Err(why) => transport.push_skipped(frame.time, why),
        },
        CaptureItem::Message(LoggedMessage { time, session, direction, bytes }) => {
            transport.push_message(time, session, direction, bytes);
        }
        CaptureItem::Comment(text) => transport.push_comment(text),
        CaptureItem::ClockFault(clock_fault) => report_clock_fault(clock_fault, transport),
        CaptureItem::Damage(text) => transport.report(reasons::DAMAGED_FILE, text),
        CaptureItem::Cut(text) => transport.report(reasons::CUT_FILE, text),
    }
}

#[cold]
fn report_clock_fault(clock_fault: ClockFault, transport: &mut Transport) {
    let fell = |by, then| (reasons::CLOCK_FELL, format!("The capture's clock goes back by {by} s; {then}."));
    let (reason, text) = match clock_fault {
        ClockFault::Behind(by) | ClockFault::FarBehind(by) if by < JITTER => return,
        ClockFault::Behind(by) => fell(by, "times stand still until it catches up"),
        ClockFault::FarBehind(by) => fell(by, "times go on from where they were"),
        ClockFault::Stray(by) => {
            let text = format!("The frame alone is stamped {by} s ahead; it is given the time of the one before.");
            (reasons::STRAY_TIME, text)
        }
    };
    transport.report(reason, text);
}
