//! Analysing a capture while it is read, batch by batch, on as many threads as it can use.

use std::sync::Arc;
use std::thread;

use super::{Analysis, Report, event_of};
use crate::analysis::interactions::{Interaction, InteractionStore};
use crate::capture::{Error, Source};
use crate::ingest::{CaptureSet, read_ahead};
use crate::protocol::{EventReader, ReadEvent, Schema};
use crate::transport::{Keep, MessageBatch};
use crate::types::cores;
use crate::world::Replay;

const BATCHES_AHEAD: usize = 2;

impl Analysis {
    /// Reads a whole capture into an empty replay, and analyses each batch while it is still in the processor's cache.
    ///
    /// An analysis of interactions calls `take` with each once it is closed, which is not in order of their starts.
    pub(crate) fn read(
        self,
        batches: impl Iterator<Item = Result<MessageBatch, Error>>,
        replay: &mut Replay,
        take: impl FnMut(&Replay, Interaction),
    ) -> Result<Report, Error> {
        self.read_with_events(with_events(batches, replay.schema()), replay, take)
    }

    /// As [`Self::read`], of one of a set. A capture that is alone in it has a core to spare, on which it is read ahead
    /// and its movement is checked.
    pub(crate) fn read_member(
        mut self,
        captures: &CaptureSet,
        source: &Source,
        replay: &mut Replay,
        take: impl FnMut(&Replay, Interaction),
    ) -> Result<Report, Error> {
        let mut reader = captures.open(source, Keep::Messages)?;
        if captures.has_several() {
            return self.read(reader, replay, take);
        }
        self.has_spare_core = cores() > 1;
        if self.has_spare_core && self.movement.is_some() {
            reader.lengthen_batches();
        }
        let batches = with_events(reader, replay.schema());
        thread::scope(|scope| self.read_with_events(read_ahead(scope, BATCHES_AHEAD, batches), replay, take))
    }

    fn read_with_events(
        mut self,
        batches: impl Iterator<Item = Result<(MessageBatch, Vec<ReadEvent>), Error>>,
        replay: &mut Replay,
        mut take: impl FnMut(&Replay, Interaction),
    ) -> Result<Report, Error> {
        for batch in batches {
            let (batch, events) = batch?;
            replay.append_with_events(batch, &events);
            self.adopt_transport_findings(replay, usize::MAX);
            self.see_batch(replay, &events);
            self.catch_up(replay);
            if let InteractionStore::HandedOn(queue) = &mut self.listing.store {
                queue.closed.drain(..).for_each(|interaction| take(replay, interaction));
            }
        }
        Ok(self.report())
    }

    /// Looks at the next messages, whose events these are.
    fn see_batch(&mut self, replay: &Replay, events: &[ReadEvent]) {
        let (after, chosen) = (self.reached.message, self.session);
        let messages = || replay.raw_messages_after(after).zip(events);
        let see_all = |analysis: &mut Self| {
            messages().for_each(|((header, bytes), read)| analysis.see(replay, header, bytes, read));
        };
        // The checks of movement simulate, and take as long as all the rest.
        let Some(mut movement) = self.movement.take_if(|_| self.has_spare_core) else { return see_all(self) };
        thread::scope(|scope| {
            scope.spawn(|| see_all(self));
            for ((header, _), read) in messages().filter(|((it, _), _)| chosen.is_none_or(|id| id == it.session)) {
                movement.see(replay.session_or_empty(header.session), &header, event_of(read));
            }
        });
        self.movement = Some(movement);
    }
}

/// Reads the event of each message once, for both the replay and the analysis.
fn with_events<Batches: Iterator<Item = Result<MessageBatch, Error>>>(
    batches: Batches,
    schema: &Arc<Schema>,
) -> impl Iterator<Item = Result<(MessageBatch, Vec<ReadEvent>), Error>> + use<Batches> {
    let mut reader = EventReader::new(schema);
    batches.map(move |batch| {
        let batch = batch?;
        let events = batch.messages().map(|(header, bytes)| reader.try_read(header.direction, bytes)).collect();
        Ok((batch, events))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assets::Assets;
    use crate::ingest::Reader;
    use crate::testing::corpus;

    /// The kinds of its findings, on which every way of analysing it must agree.
    fn kinds_found(source: &Source) -> Vec<&'static str> {
        let whole = Report::of(&Replay::load(source, Schema::builtin(), Assets::stand_ins()).unwrap());
        for has_spare_core in [false, true] {
            let mut replay = Replay::empty(Schema::builtin(), Assets::stand_ins());
            let batches = Reader::open(source, Keep::Messages).unwrap();
            let report = Analysis { has_spare_core, ..Analysis::new(None) }.read(batches, &mut replay, |_, _| {});
            assert!(report.unwrap() == whole, "{source} with a spare core: {has_spare_core}");
        }
        whole.findings.iter().map(|finding| finding.kind.as_str()).collect()
    }

    #[test]
    fn movement_that_is_checked_on_its_own_thread_gives_the_same_report() {
        let source = Source::new(concat!(env!("CARGO_MANIFEST_DIR"), "/captures/blocked-door.pcap"));
        assert!(kinds_found(&source).contains(&"walks-on-the-spot"));
    }

    #[test]
    #[ignore = "needs the corpus"]
    fn a_recording_of_several_batches_gives_the_same_report_however_it_is_read() {
        assert!(kinds_found(&Source::new(corpus("captures/retail-academy.pcap"))).len() > 10);
    }
}
