//! The one loop that takes a source's frames to the transport.

use std::iter::from_fn;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::capture_set::Meter;
use super::frames::{FrameBatch, FrameSource};
use super::{Turn, turns};
use crate::capture::{Error, Progress, Source};
use crate::transport::{CaptureSummary, Keep, MessageBatch, MessageTest, Transport};
use crate::types::counted;

const MAX_SESSIONS: usize = 100_000;

/// An open capture, as an iterator of batches.
///
/// The last batch says that it is. If reading fails, what came before is in that batch, and the error follows it.
pub(crate) struct Reader {
    frames: FrameSource,
    assembler: Assembler,
    /// Empty between batches.
    scratch: FrameBatch,
    failure: Option<Error>,
}

impl Reader {
    pub(crate) fn open(source: &Source, keep: Keep) -> Result<Self, Error> {
        let frames = FrameSource::open(source)?;
        let assembler = Assembler { source: frames.file.source().clone(), transport: Some(Transport::keeping(keep)) };
        Ok(Self { frames, assembler, scratch: FrameBatch::default(), failure: None })
    }

    /// Makes it count its bytes on the meter, and end early if the meter is stopped.
    pub(super) fn with_meter(mut self, meter: Arc<Meter>) -> Self {
        self.frames.meter = Some(meter);
        self
    }

    /// While it follows, the end of the file is not the end of the capture: batches go on, empty until the file grows.
    pub(crate) fn set_following(&mut self, follows: bool) {
        self.frames.follows = follows;
    }

    /// For work whose threads meet after each batch: they then wait less for one another.
    pub(crate) fn lengthen_batches(&mut self) {
        self.frames.buffers_a_batch *= 4;
    }

    /// Ends a followed capture where it stands, and gives the last batch, which has the packets that are still
    /// missing. A record that the recorder has only half written is no fault.
    pub(crate) fn stop_following(self) -> Option<MessageBatch> {
        self.assembler.transport.map(Transport::finish)
    }

    /// Whether the last batch reached the end of the bytes that were there.
    pub(crate) fn is_caught_up(&self) -> bool {
        self.frames.is_caught_up
    }

    /// Later batches have only the messages that pass.
    pub(crate) fn select_messages(&mut self, test: MessageTest) {
        if let Some(transport) = &mut self.assembler.transport {
            transport.select_messages(test);
        }
    }

    /// What is being read: the member, if an archive of one capture was opened.
    pub(crate) fn source(&self) -> &Source {
        &self.assembler.source
    }

    pub(crate) fn progress(&self) -> Progress {
        self.frames.file.progress()
    }

    /// The same batches, each only half made, so that one thread reads the file while another runs the transport.
    pub(crate) fn into_pending(self) -> impl Iterator<Item = PendingBatch> {
        let Self { mut frames, assembler, .. } = self;
        let shared = Arc::new(Shared::default());
        let mut turns = turns(Box::new(assembler));
        from_fn(move || {
            let mut batch = shared.spares.lock().ok()?.pop().unwrap_or_default();
            let goes_on = !shared.has_failed.load(Relaxed) && frames.fill(&mut batch);
            goes_on.then_some(PendingBatch { frames: batch, turn: turns.next()?, shared: Arc::clone(&shared) })
        })
    }
}

impl Iterator for Reader {
    type Item = Result<MessageBatch, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.assembler.transport.is_none() {
            return self.failure.take().map(Err);
        }
        let (batch, failure) =
            self.frames.fill(&mut self.scratch).then(|| self.assembler.take(&mut self.scratch))??;
        self.failure = failure;
        Some(Ok(batch))
    }
}

/// Frames that have been read, and that await the transport.
pub(crate) struct PendingBatch {
    frames: FrameBatch,
    turn: Turn<Box<Assembler>>,
    shared: Arc<Shared>,
}

/// What the pending batches of one capture tell its reader.
#[derive(Default)]
struct Shared {
    /// Batches to fill again, since fresh ones cost a page fault for every few frames.
    spares: Mutex<Vec<FrameBatch>>,
    has_failed: AtomicBool,
}

impl PendingBatch {
    /// Waits for the batches before it, and gives its messages to `work`, with the error that ends the capture there.
    ///
    /// `None` if the capture has ended before it.
    pub(crate) fn complete<T>(mut self, work: impl FnOnce(MessageBatch) -> T) -> Option<(T, Option<Error>)> {
        let (batch, failure) = self.turn.take(|assembler| assembler.take(&mut self.frames))??;
        self.shared.has_failed.fetch_or(failure.is_some(), Relaxed);
        let result = work(batch);
        // Only now, so that this thread is the next to take it, while it is still in its core's cache.
        self.shared.spares.lock().ok()?.push(self.frames);
        Some((result, failure))
    }
}

/// The second half of reading a capture: from batches of frames to batches of messages.
struct Assembler {
    source: Source,
    /// `None` after the last batch.
    transport: Option<Transport>,
}

impl Assembler {
    /// The messages of the frames, and the error that ends the capture after them. `None` if it has ended before.
    fn take(&mut self, frames: &mut FrameBatch) -> Option<(MessageBatch, Option<Error>)> {
        let transport = self.transport.as_mut()?;
        frames.push_to(transport);
        if transport.session_count() > MAX_SESSIONS {
            let cause = format!("it is past the limit of {MAX_SESSIONS} sessions");
            frames.end = Some(Err(Error::unreadable(&self.source, cause)));
        }
        Some(match frames.end.take() {
            None => (transport.take_batch(), None),
            Some(Err(error)) => (MessageBatch { is_last: true, ..self.transport.take()?.take_batch() }, Some(error)),
            Some(Ok(())) => {
                let mut last = self.transport.take()?.finish();
                let failure = last.summary.as_ref().and_then(|summary| self.refuse_if_no_traffic(summary));
                last.summary.take_if(|_| failure.is_some());
                (last, failure)
            }
        })
    }

    fn refuse_if_no_traffic(&self, summary: &CaptureSummary) -> Option<Error> {
        (summary.total(|session| session.packets + session.messages) == 0).then(|| Error::NoTraffic {
            file: self.source.to_string(),
            contents: format!("{}: {}", counted(summary.frames, "frame"), summary.describe_skipped()),
        })
    }
}
