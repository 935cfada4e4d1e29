//! One pass over the messages of many captures, on every core, with no replay.

use std::iter::from_fn;
use std::thread;

use super::filter::StreamMatcher;
use super::mentions::MentionReader;
use super::{Filter, Mentions, Warnings};
use crate::capture::{Error, Source};
use crate::ingest::{CaptureSet, Reader, Tally, read_ahead};
use crate::transport::{CaptureSummary, Keep, MessageBatch};
use crate::types::{MessageHeader, SessionId};

/// Which messages of some captures to look at.
#[derive(Clone, Copy)]
pub(crate) struct Scan<'a> {
    pub(crate) captures: &'a CaptureSet,
    /// `None` for all.
    pub(crate) session: Option<SessionId>,
    pub(crate) filter: Option<&'a Filter>,
}

/// What a scan gives. All but `Messages` need a filter, which may be blank.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ScanDetail {
    Messages,
    /// The messages, and the entities that they mention.
    Entities,
    /// The packets that are selected, and all messages.
    Packets,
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
        detail: ScanDetail,
        decode: impl Fn(&Source, &MessageBatch, &Mentions, &mut Warnings) -> T + Sync,
        mut take: impl FnMut(T, Option<ScannedCapture>) -> Result<(), E>,
    ) -> Result<Tally, E> {
        let keep = if detail == ScanDetail::Packets { Keep::Packets } else { Keep::Messages };
        let mention_reader =
            self.filter.filter(|_| detail == ScanDetail::Entities).map(|it| MentionReader::new(it.schema()));
        let finish = |(source, batch, mentions): (Source, MessageBatch, Mentions)| {
            let mut warnings = Warnings::of(batch.findings());
            let result = decode(&source, &batch, &mentions, &mut warnings);
            (result, ScannedCapture { source, summary: batch.summary, warnings }, batch.is_last)
        };
        let mut so_far = Warnings::default();
        let mention_reader = mention_reader.as_ref();
        thread::scope(|scope| {
            let read = |source| {
                let mut reader = self.captures.open(source, keep)?;
                // Following the entities takes as long as reading, so a single capture gives each a thread.
                let batches = if mention_reader.is_some() && !self.captures.has_several() {
                    let batches = from_fn(move || next_batch(&mut reader));
                    Batches::Ahead(Box::new(read_ahead(scope, BATCHES_AHEAD, batches)))
                } else {
                    Batches::Direct(Box::new(reader))
                };
                Ok(self.selected_batches(batches, detail, mention_reader))
            };
            self.captures.map_parts(read, finish, |_, (result, part, is_last)| {
                so_far.merge(part.warnings);
                take(result, is_last.then(|| ScannedCapture { warnings: std::mem::take(&mut so_far), ..part }))
            })
        })
    }

    fn selected_batches(
        self,
        mut batches: Batches<'_>,
        detail: ScanDetail,
        mention_reader: Option<&MentionReader>,
    ) -> impl Iterator<Item = Result<(Source, MessageBatch, Mentions), Error>> {
        let mut awaits_clock = self.session.is_some() || self.filter.is_some();
        let mut selector = None;
        from_fn(move || {
            let next = match &mut batches {
                Batches::Direct(reader) => next_batch(reader),
                Batches::Ahead(batches) => batches.next(),
            };
            Some(next?.map(|(source, mut batch)| {
                // A filter can name a wall-clock time, so it cannot start before the capture's first frame is read.
                if awaits_clock && !batch.is_empty() {
                    let matcher = self.filter.map(|filter| filter.stream(batch.start));
                    selector = Some(Selector { session: self.session, matcher });
                    awaits_clock = false;
                }
                let mut mentions = Mentions::default();
                match (&mut selector, detail) {
                    (Some(selector), ScanDetail::Packets) => selector.select_packets(&mut batch),
                    (Some(selector), _) => selector.select_messages(&mut batch, mention_reader, &mut mentions),
                    (None, _) => {}
                }
                // The transport then never copies the messages that do not pass.
                if let Batches::Direct(reader) = &mut batches
                    && let Some(mut selector) = selector.take_if(|_| detail == ScanDetail::Messages)
                {
                    reader.select_messages(Box::new(move |header, bytes| selector.takes(header, bytes)));
                }
                (source, batch, mentions)
            }))
        })
    }
}

const BATCHES_AHEAD: usize = 2;

/// The batches of one capture, read by the thread that asks for them or by one of their own.
enum Batches<'a> {
    Direct(Box<Reader>),
    Ahead(Box<dyn Iterator<Item = Result<(Source, MessageBatch), Error>> + Send + 'a>),
}

fn next_batch(reader: &mut Reader) -> Option<Result<(Source, MessageBatch), Error>> {
    Some(reader.next()?.map(|batch| (reader.source().clone(), batch)))
}

/// The session and the filter of a scan, at work on one capture.
struct Selector {
    session: Option<SessionId>,
    matcher: Option<StreamMatcher>,
}

impl Selector {
    #[inline]
    fn takes(&mut self, header: &MessageHeader, bytes: &[u8]) -> bool {
        self.session.is_none_or(|chosen| chosen == header.session)
            && self.matcher.as_mut().is_none_or(|matcher| matcher.matches(header, bytes))
    }

    fn select_messages(&mut self, batch: &mut MessageBatch, reader: Option<&MentionReader>, mentions: &mut Mentions) {
        if let Some(matcher) = self.matcher.as_mut().filter(|_| reader.is_some()) {
            matcher.follow_entities();
        }
        batch.retain_messages(|header, bytes| {
            let is_taken = self.takes(header, bytes);
            if let (true, Some(reader), Some(matcher)) = (is_taken, reader, &self.matcher) {
                reader.read(header, bytes, matcher, mentions);
            }
            is_taken
        });
    }

    fn select_packets(&mut self, batch: &mut MessageBatch) {
        batch.retain_packets(|packet, batch| {
            let messages = || Vec::from_iter(batch.messages_of_frame(packet.frame));
            self.session.is_none_or(|chosen| chosen == packet.session)
                && self.matcher.as_mut().is_none_or(|matcher| matcher.matches_packet(*packet, &messages()))
        });
    }
}
