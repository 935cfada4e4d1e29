//! An open capture, and the thread that reads it.

use std::sync::Arc;

use super::shared_replay::SharedReplay;
use super::task::{Task, TaskSender, Workers};
use crate::assets::Assets;
use crate::capture::{Error, Progress, Source};
use crate::ingest::Reader;
use crate::protocol::Schema;
use crate::transport::Keep;
use crate::world::Replay;

/// How a capture is decoded and animated.
#[derive(Clone)]
pub(super) struct ReplayInputs {
    pub(super) schema: Arc<Schema>,
    pub(super) assets: Arc<Assets>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum LoadState {
    Reading(Progress),
    /// All that the file has is read, and more may come.
    Following,
    Done,
    /// The user stopped it. What was read stays.
    Stopped,
    Failed(Error),
}

/// What the reading task tells the window.
struct LoadUpdate {
    load: LoadState,
    is_ready: bool,
}

pub(super) struct Document {
    pub(super) source: Source,
    pub(super) replay: SharedReplay,
    pub(super) load: LoadState,
    pub(super) follows: bool,
    /// Whether there is a message to show, or it is known that there will be none for now.
    pub(super) is_ready: bool,
    task: Option<Task<LoadUpdate>>,
}

impl Document {
    pub(super) fn open(source: Source, inputs: &ReplayInputs, follows: bool, workers: &Workers) -> Self {
        let input = source.clone();
        Self::filled_by(source, inputs, follows, workers, move |replay, task_sender| {
            read(&input, follows, replay, task_sender)
        })
    }

    /// The same capture under another schema or other assets. `None` while standard input is still being read, as
    /// that cannot be opened a second time.
    pub(super) fn read_again(&self, inputs: &ReplayInputs, workers: &Workers) -> Option<Self> {
        if matches!(self.load, LoadState::Reading(_) | LoadState::Following) {
            let can_reopen = !self.source.is_pipe();
            return can_reopen.then(|| Self::open(self.source.clone(), inputs, self.follows, workers));
        }
        let old = self.replay.clone();
        let load = self.load.clone();
        Some(Self::filled_by(self.source.clone(), inputs, false, workers, move |replay, _| {
            let ReplayInputs { schema, assets } = ReplayInputs::of(&replay.read());
            let fresh = old.read().read_again(schema, assets);
            replay.change(|replay| *replay = fresh);
            Ok(if load == LoadState::Stopped { load } else { LoadState::Done })
        }))
    }

    fn filled_by(
        source: Source,
        inputs: &ReplayInputs,
        follows: bool,
        workers: &Workers,
        fill: impl FnOnce(&SharedReplay, &TaskSender<LoadUpdate>) -> Result<LoadState, Error> + Send + 'static,
    ) -> Self {
        let replay = SharedReplay::new(Replay::empty(inputs.schema.clone(), inputs.assets.clone()));
        let target = replay.clone();
        let task = workers.spawn(move |task_sender| {
            let load = fill(&target, task_sender).unwrap_or_else(LoadState::Failed);
            target.change(Replay::close);
            let is_ready = !matches!(load, LoadState::Failed(_));
            task_sender.send(LoadUpdate { load, is_ready });
        });
        Self {
            source,
            replay,
            load: LoadState::Reading(Progress::default()),
            follows,
            is_ready: false,
            task: Some(task),
        }
    }

    /// Takes the reading task's updates. Returns its error, once.
    pub(super) fn poll(&mut self) -> Option<Error> {
        let updates: Vec<_> = self.task.iter().flat_map(Task::take).collect();
        updates.into_iter().filter_map(|update| self.apply(update)).last()
    }

    /// Waits until it is known whether there is anything to show.
    pub(super) fn wait_until_ready(&mut self) -> Result<(), Error> {
        while let Some(update) = self.task.as_ref().filter(|_| !self.is_ready).and_then(Task::wait) {
            self.apply(update).map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    fn apply(&mut self, update: LoadUpdate) -> Option<Error> {
        self.load = update.load;
        self.is_ready |= update.is_ready;
        if let LoadState::Failed(error) = &self.load { Some(error.clone()) } else { None }
    }

    pub(super) fn is_loading(&self) -> bool {
        matches!(self.load, LoadState::Reading(_))
    }

    /// For a followed file that is known to be whole. It does nothing until reading has caught up.
    pub(super) fn stop_following(&mut self) {
        if self.load == LoadState::Following {
            self.task = None;
            self.load = LoadState::Done;
        }
    }

    pub(super) fn stop(&mut self) {
        if matches!(self.load, LoadState::Reading(_) | LoadState::Following) {
            self.task = None;
            self.load = LoadState::Stopped;
        }
    }
}

impl ReplayInputs {
    fn of(replay: &Replay) -> Self {
        Self { schema: replay.schema().clone(), assets: replay.assets().clone() }
    }
}

fn read(
    source: &Source,
    follows: bool,
    replay: &SharedReplay,
    task_sender: &TaskSender<LoadUpdate>,
) -> Result<LoadState, Error> {
    let mut reader = Reader::open(source, Keep::Packets)?;
    reader.set_following(follows);
    let mut has_messages = false;
    let mut load = LoadState::Reading(Progress::default());
    while let Some(batch) = reader.next().transpose()? {
        let has_grown = !batch.is_empty();
        let is_last = batch.is_last;
        has_messages |= batch.messages().len() > 0;
        if has_grown || is_last {
            replay.change(|replay| replay.append(batch));
        }
        if is_last {
            continue;
        }
        let has_just_caught_up = reader.is_caught_up() && load != LoadState::Following;
        if load != LoadState::Following {
            load = if reader.is_caught_up() { LoadState::Following } else { LoadState::Reading(reader.progress()) };
        }
        if has_grown || has_just_caught_up {
            task_sender.send(LoadUpdate { load: load.clone(), is_ready: has_messages || has_just_caught_up });
        }
        if reader.is_caught_up() {
            task_sender.idle();
        }
        if task_sender.is_cancelled() {
            if load == LoadState::Following {
                read_the_rest(reader, replay)?;
            }
            return Ok(LoadState::Stopped);
        }
    }
    Ok(LoadState::Done)
}

/// Takes what a followed file has gained since the last look, and ends the capture there.
fn read_the_rest(mut reader: Reader, replay: &SharedReplay) -> Result<(), Error> {
    while let Some(batch) = reader.next().transpose()? {
        replay.change(|replay| replay.append(batch));
        if reader.is_caught_up() {
            break;
        }
    }
    if let Some(last) = reader.stop_following() {
        replay.change(|replay| replay.append(last));
    }
    Ok(())
}
