//! One pass over the messages of many captures, on every core, with no replay.

use std::iter::from_fn;

use super::{Filter, Warnings};
use crate::capture::{Error, Source};
use crate::ingest::{CaptureSet, Reader, Tally};
use crate::transport::{CaptureSummary, Keep, MessageBatch, MessageTest};
use crate::types::SessionId;

/// Which messages of some captures to look at.
#[derive(Clone, Copy)]
pub(crate) struct Scan<'a> {
    pub(crate) captures: &'a CaptureSet,
    /// `None` for all.
    pub(crate) session: Option<SessionId>,
    pub(crate) filter: Option<&'a Filter>,
}

/// A capture that has ended.
pub(crate) struct ScannedCapture {
    pub(crate) source: Source,
    /// `None` if it ended in an error.
    pub(crate) summary: Option<CaptureSummary>,
    pub(crate) warnings: Warnings,
}

impl Scan<'_> {
    /// Calls `decode` on other threads for each batch of the selected messages, and `take` on this one with the
    /// results in order. The result of a capture's last batch comes with the capture's summary and warnings.
    pub(crate) fn run<T: Send, E>(
        self,
        decode: impl Fn(&Source, &MessageBatch, &mut Warnings) -> T + Sync,
        mut take: impl FnMut(T, Option<ScannedCapture>) -> Result<(), E>,
    ) -> Result<Tally, E> {
        let read = |source| Ok(self.selected_batches(self.captures.open(source, Keep::Messages)?));
        let finish = |(source, batch): (Source, MessageBatch)| {
            let mut warnings = Warnings::of(batch.findings());
            let result = decode(&source, &batch, &mut warnings);
            (result, ScannedCapture { source, summary: batch.summary, warnings }, batch.is_last)
        };
        let mut so_far = Warnings::default();
        self.captures.map_parts(read, finish, |_, (result, part, is_last)| {
            so_far.merge(part.warnings);
            take(result, is_last.then(|| ScannedCapture { warnings: std::mem::take(&mut so_far), ..part }))
        })
    }

    fn selected_batches(self, mut reader: Reader) -> impl Iterator<Item = Result<(Source, MessageBatch), Error>> {
        let mut awaits_clock = self.session.is_some() || self.filter.is_some();
        from_fn(move || {
            Some(reader.next()?.map(|mut batch| {
                // A filter can name a wall-clock time, so it cannot start before the capture's first frame is read.
                if awaits_clock && !batch.is_empty() {
                    let mut test = self.test_for(&batch);
                    batch.retain_messages(&mut test);
                    reader.select_messages(test);
                    awaits_clock = false;
                }
                (reader.source().clone(), batch)
            }))
        })
    }

    fn test_for(self, first: &MessageBatch) -> MessageTest {
        let session = self.session;
        let mut matcher = self.filter.map(|filter| filter.stream(first.start));
        Box::new(move |header, bytes| {
            session.is_none_or(|chosen| chosen == header.session)
                && matcher.as_mut().is_none_or(|matcher| matcher.matches(header, bytes))
        })
    }
}
