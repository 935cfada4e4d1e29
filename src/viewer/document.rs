//! An open capture, and the thread that reads it.

use std::sync::Arc;

use super::job::{Job, Outlet, SharedReplay, Workers};
use crate::assets::Assets;
use crate::capture::{Error, Progress, Source};
use crate::ingest::Reader;
use crate::protocol::Schema;
use crate::transport::Keep;
use crate::world::Replay;

/// How a capture is decoded and animated.
#[derive(Clone)]
pub(super) struct Reading {
    pub(super) schema: Arc<Schema>,
    pub(super) assets: Arc<Assets>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Load {
    Reading(Progress),
    /// All that the file has is read, and more may come.
    Following,
    Done,
    /// The user stopped it. What was read stays.
    Stopped,
    Failed(Error),
}

pub(super) struct Document {
    pub(super) source: Source,
    pub(super) replay: SharedReplay,
    pub(super) load: Load,
    pub(super) follows: bool,
    /// Whether there is a message to show, or it is known that there will be none for now.
    pub(super) is_ready: bool,
    job: Option<Job<(Load, bool)>>,
}

impl Document {
    pub(super) fn open(source: Source, reading: &Reading, follows: bool, workers: &Workers) -> Self {
        let input = source.clone();
        Self::filled_by(source, reading, follows, workers, move |replay, outlet| read(&input, follows, replay, outlet))
    }

    /// The same capture under another schema or other assets. `None` while it cannot be had again:
    /// standard input that is still coming.
    pub(super) fn read_again(&self, reading: &Reading, workers: &Workers) -> Option<Self> {
        if matches!(self.load, Load::Reading(_) | Load::Following) {
            let can_reopen = !self.source.is_pipe();
            return can_reopen.then(|| Self::open(self.source.clone(), reading, self.follows, workers));
        }
        let (old, load) = (self.replay.clone(), self.load.clone());
        Some(Self::filled_by(self.source.clone(), reading, false, workers, move |replay, _| {
            let Reading { schema, assets } = Reading::of(&replay.read());
            let fresh = old.read().read_again(schema, assets);
            replay.change(|replay| *replay = fresh);
            Ok(if load == Load::Stopped { load } else { Load::Done })
        }))
    }

    fn filled_by(
        source: Source,
        reading: &Reading,
        follows: bool,
        workers: &Workers,
        fill: impl FnOnce(&SharedReplay, &Outlet<(Load, bool)>) -> Result<Load, Error> + Send + 'static,
    ) -> Self {
        let replay = SharedReplay::new(Replay::empty(reading.schema.clone(), reading.assets.clone()));
        let target = replay.clone();
        let job = workers.spawn(move |outlet| {
            let load = fill(&target, outlet).unwrap_or_else(Load::Failed);
            target.change(Replay::close);
            let is_ready = !matches!(load, Load::Failed(_));
            outlet.send((load, is_ready));
        });
        Self { source, replay, load: Load::Reading(Progress::default()), follows, is_ready: false, job: Some(job) }
    }

    /// Takes the reader's news. Returns its error, once.
    pub(super) fn poll(&mut self) -> Option<Error> {
        let news: Vec<_> = self.job.iter().flat_map(Job::take).collect();
        news.into_iter().filter_map(|news| self.hear(news)).last()
    }

    /// Waits until it is known whether there is anything to show.
    pub(super) fn wait_until_ready(&mut self) -> Result<(), Error> {
        while let Some(news) = self.job.as_ref().filter(|_| !self.is_ready).and_then(Job::wait) {
            self.hear(news).map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    fn hear(&mut self, (load, is_ready): (Load, bool)) -> Option<Error> {
        (self.load, self.is_ready) = (load, self.is_ready || is_ready);
        if let Load::Failed(error) = &self.load { Some(error.clone()) } else { None }
    }

    pub(super) fn is_loading(&self) -> bool {
        matches!(self.load, Load::Reading(_))
    }

    pub(super) fn stop(&mut self) {
        if matches!(self.load, Load::Reading(_) | Load::Following) {
            (self.job, self.load) = (None, Load::Stopped);
        }
    }
}

impl Reading {
    fn of(replay: &Replay) -> Self {
        Self { schema: replay.schema().clone(), assets: replay.assets().clone() }
    }
}

fn read(source: &Source, follows: bool, replay: &SharedReplay, outlet: &Outlet<(Load, bool)>) -> Result<Load, Error> {
    let mut reader = Reader::open(source, Keep::Packets)?;
    reader.set_following(follows);
    let mut has_messages = false;
    let mut load = Load::Reading(Progress::default());
    while let Some(batch) = reader.next().transpose()? {
        let (has_grown, is_last) = (!batch.is_empty(), batch.is_last);
        has_messages |= batch.messages().len() > 0;
        if has_grown || is_last {
            replay.change(|replay| replay.append(batch));
        }
        if is_last {
            continue;
        }
        let has_just_caught_up = reader.is_caught_up() && load != Load::Following;
        if load != Load::Following {
            load = if reader.is_caught_up() { Load::Following } else { Load::Reading(reader.progress()) };
        }
        if has_grown || has_just_caught_up {
            outlet.send((load.clone(), has_messages || has_just_caught_up));
        }
        if reader.is_caught_up() {
            outlet.rest();
        }
        if outlet.is_cancelled() {
            return Ok(Load::Stopped);
        }
    }
    Ok(Load::Done)
}
