//! One pass over the messages of many captures, on every core, with no replay.

use super::filter::{Follow, StreamMatcher};
use super::mentions::MentionReader;
use super::{Filter, Mentions, Warnings};
use crate::capture::{Error, Source};
use crate::ingest::{CaptureSet, PendingBatch, Tally, Turn, turns};
use crate::transport::{CaptureSummary, Keep, MessageBatch};
use crate::types::SessionId;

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
    /// The messages, and a name for each guid in them. It is much quicker than `Entities`.
    Names,
    /// The messages, and the entities that they mention, as a replay has them.
    Entities,
    /// The packets that are selected, and all messages.
    Packets,
}

impl ScanDetail {
    fn follow(self) -> Follow {
        match self {
            Self::Messages | Self::Packets => Follow::Nothing,
            Self::Names => Follow::Names,
            Self::Entities => Follow::Entities,
        }
    }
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
        let has_mentions = matches!(detail, ScanDetail::Names | ScanDetail::Entities);
        let mention_reader = self.filter.filter(|_| has_mentions).map(|filter| MentionReader::new(filter.schema()));
        let read = |source| {
            let mut reader = self.captures.open(source, keep)?;
            let matcher = self.filter.map(|filter| filter.stream(detail.follow()));
            if let Some(test) = matcher.as_ref().filter(|_| keep == Keep::Messages).and_then(StreamMatcher::type_test) {
                reader.select_messages(test);
            }
            let source = reader.source().clone();
            let selector = Selector { session: self.session, detail, mention_reader: mention_reader.as_ref(), matcher };
            let parts = reader.into_pending().zip(turns(Box::new(selector)));
            Ok(parts.map(move |(pending, selection)| Part { source: source.clone(), pending, selection }))
        };
        let finish = |Part { source, pending, selection }: Part<'_>| {
            let completed = pending.complete(|mut batch| {
                let mentions = selection.take(|selector| selector.select(&mut batch))?;
                let mut warnings = Warnings::of(batch.findings());
                let result = decode(&source, &batch, &mentions, &mut warnings);
                Some((result, ScannedCapture { source, summary: batch.summary, warnings }, batch.is_last))
            });
            let (result, failure) = completed.unwrap_or_default();
            result.map(Ok).into_iter().chain(failure.map(Err::<_, Error>))
        };
        let mut so_far = Warnings::default();
        self.captures.map_parts(read, finish, |_, (result, part, is_last)| {
            so_far.merge(part.warnings);
            take(result, is_last.then(|| ScannedCapture { warnings: std::mem::take(&mut so_far), ..part }))
        })
    }
}

/// A stretch of a capture, on its way to the thread that will finish it.
struct Part<'a> {
    source: Source,
    pending: PendingBatch,
    selection: Turn<Box<Selector<'a>>>,
}

/// The session and the filter of a scan, at work on one capture. It must be given every batch, in order.
struct Selector<'a> {
    session: Option<SessionId>,
    detail: ScanDetail,
    mention_reader: Option<&'a MentionReader>,
    matcher: Option<StreamMatcher>,
}

impl Selector<'_> {
    fn select(&mut self, batch: &mut MessageBatch) -> Mentions {
        let mut mentions = Mentions::default();
        match (self.session, self.detail) {
            (None, _) => {}
            (Some(chosen), ScanDetail::Packets) => batch.retain_packets(|packet, _| packet.session == chosen),
            (Some(chosen), _) => batch.retain_messages(|header, _| header.session == chosen),
        }
        let Some(matcher) = &mut self.matcher else { return mentions };
        matcher.set_start(batch.start);
        if self.detail == ScanDetail::Packets {
            batch.retain_packets(|packet, batch| {
                matcher.matches_packet(*packet, &Vec::from_iter(batch.messages_of_frame(packet.frame)))
            });
            return mentions;
        }
        batch.retain_messages(|header, bytes| {
            let is_taken = matcher.matches(header, bytes);
            if is_taken && let Some(reader) = self.mention_reader {
                reader.read(header, bytes, matcher, &mut mentions);
            }
            is_taken
        });
        mentions
    }
}
