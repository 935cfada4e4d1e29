//! Works through many captures on every core, and hands the results over in the captures' order.

use std::iter::once;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread::{self, Scope};

use super::{Parallelism, Reader, ordered_map};
use crate::capture::{Error, Progress, Source, discover, ring_hints};
use crate::transport::Keep;
use crate::types::cores;

/// How many results of one capture can wait for its turn.
const RESULTS_AHEAD: usize = 2;
/// How many captures can be begun or done before their turn, so that one long capture does not stall the rest.
const CAPTURES_AHEAD: usize = 24;

/// The captures in some files, folders and archives. Another thread can watch its progress.
pub(crate) struct CaptureSet {
    entries: Vec<Result<Source, Error>>,
    total_bytes: Option<u64>,
    meter: Arc<Meter>,
}

/// What the threads that work on a set of captures share.
#[derive(Default)]
pub(super) struct Meter {
    /// By the set's readers.
    bytes_read: AtomicU64,
    /// The sizes of the captures that have ended. It shows the progress of work that uses no reader of the set.
    bytes_passed: AtomicU64,
    is_stopped: AtomicBool,
}

impl Meter {
    pub(super) fn count(&self, bytes: u64) {
        self.bytes_read.fetch_add(bytes, Relaxed);
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }
}

/// How the captures of a set came out.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    pub(crate) read: usize,
    /// Files in folders and archives that looked like captures, and hold nothing of ours or are not read.
    pub(crate) passed_over: Vec<Error>,
    pub(crate) failed: Vec<Error>,
    /// How to open whole the ring buffers whose files were read one by one.
    pub(crate) hints: Vec<String>,
}

/// One step through a set of captures. Each capture gives its results, and then its end.
enum Event<'a, T> {
    Result(&'a Source, Result<T, Error>),
    End(&'a Result<Source, Error>),
}

impl CaptureSet {
    pub(crate) fn new(paths: &[impl AsRef<Path>]) -> Self {
        let entries = discover(paths);
        let total_bytes = entries.iter().flatten().try_fold(0, |sum, source| Some(source.size()?.saturating_add(sum)));
        Self { entries, total_bytes, meter: Arc::default() }
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.entries.iter().flatten()
    }

    pub(crate) fn has_several(&self) -> bool {
        self.sources().nth(1).is_some()
    }

    pub(crate) fn progress(&self) -> Progress {
        let read = self.meter.bytes_read.load(Relaxed).max(self.meter.bytes_passed.load(Relaxed));
        Progress { read, total: self.total_bytes }
    }

    /// Opens one of the captures with a reader that counts towards the set's progress, and ends if the set is stopped.
    pub(crate) fn open(&self, source: &Source, keep: Keep) -> Result<Reader, Error> {
        Ok(Reader::open(source, keep)?.with_meter(Arc::clone(&self.meter)))
    }

    /// Calls `work` for each capture on other threads, and `take` on this one with the results in order.
    ///
    /// An error from `work` ends that capture alone, and goes into the tally. An error from `take` stops the set.
    pub(crate) fn map<T: Send, E>(
        &self,
        work: impl Fn(&Source) -> Result<T, Error> + Sync,
        take: impl FnMut(&Source, T) -> Result<(), E>,
    ) -> Result<Tally, E> {
        let work = |source| work(source).map(|result| once(Ok(result)));
        thread::scope(|scope| self.deliver(self.events_in_parallel(scope, &work), take))
    }

    /// As [`Self::map`] for work in two stages: `read` gives a capture's parts in order, and `finish` takes each alone.
    ///
    /// So a single capture keeps every core busy too: its threads take turns to read a part, and each finishes its own.
    pub(crate) fn map_parts<'a, Part: Send, Parts, T: Send, Results, E>(
        &'a self,
        read: impl Fn(&'a Source) -> Result<Parts, Error> + Sync,
        finish: impl Fn(Part) -> Results + Sync,
        take: impl FnMut(&Source, T) -> Result<(), E>,
    ) -> Result<Tally, E>
    where
        Parts: Iterator<Item = Part> + Send,
        Results: IntoIterator<Item = Result<T, Error>>,
    {
        let parallelism = Parallelism { threads: cores(), inputs_ahead: 2 * cores(), results_ahead: 1 };
        let read = |source| Ok(read(source)?.map(Ok));
        let finish = |event: Event<'a, Part>| match event {
            Event::Result(source, Ok(part)) => {
                Vec::from_iter(finish(part).into_iter().map(|result| Event::Result(source, result)))
            }
            Event::Result(source, Err(error)) => vec![Event::Result(source, Err(error))],
            Event::End(entry) => vec![Event::End(entry)],
        };
        thread::scope(|scope| {
            if self.has_several() {
                self.deliver(ordered_map(scope, parallelism, self.events_in_parallel(scope, &read), finish), take)
            } else {
                let events = self.entries.iter().flat_map(|entry| events_of(entry, &read));
                self.deliver(ordered_map(scope, parallelism, events, finish), take)
            }
        })
    }

    fn events_in_parallel<'a: 'scope, 'scope, T: Send + 'scope, Results: Iterator<Item = Result<T, Error>>>(
        &'a self,
        scope: &'scope Scope<'scope, '_>,
        work: &'scope (impl Fn(&'a Source) -> Result<Results, Error> + Sync),
    ) -> impl Iterator<Item = Event<'a, T>> + Send + 'scope {
        let threads = cores().min(self.entries.len());
        let parallelism = Parallelism { threads, inputs_ahead: CAPTURES_AHEAD, results_ahead: RESULTS_AHEAD };
        let entries = self.entries.iter().take_while(|_| !self.meter.is_stopped());
        ordered_map(scope, parallelism, entries, move |entry| events_of(entry, work))
    }

    fn deliver<'a, T, E>(
        &self,
        events: impl Iterator<Item = Event<'a, T>>,
        mut take: impl FnMut(&Source, T) -> Result<(), E>,
    ) -> Result<Tally, E> {
        let mut tally = Tally { hints: ring_hints(self.sources()), ..Tally::default() };
        let mut failure = None;
        for event in events {
            match event {
                Event::Result(source, Ok(result)) => {
                    take(source, result).inspect_err(|_| self.meter.is_stopped.store(true, Relaxed))?;
                }
                Event::Result(_, Err(error)) => failure = Some(error),
                Event::End(Ok(source)) => {
                    self.meter.bytes_passed.fetch_add(source.size().unwrap_or(0), Relaxed);
                    tally.add(failure.take(), source.was_found());
                }
                Event::End(Err(error)) => tally.add(Some(error.clone()), true),
            }
        }
        Ok(tally)
    }
}

fn events_of<'a, T, Results: Iterator<Item = Result<T, Error>>>(
    entry: &'a Result<Source, Error>,
    work: &impl Fn(&'a Source) -> Result<Results, Error>,
) -> impl Iterator<Item = Event<'a, T>> {
    let results = entry.iter().flat_map(move |source| {
        let (results, failure) = match work(source) {
            Ok(results) => (Some(results), None),
            Err(error) => (None, Some(Err(error))),
        };
        results.into_iter().flatten().chain(failure).map(move |result| Event::Result(source, result))
    });
    results.chain(once(Event::End(entry)))
}

impl Tally {
    /// `was_found` means in a folder or archive, as opposed to named by the user.
    fn add(&mut self, failure: Option<Error>, was_found: bool) {
        match failure {
            None => self.read += 1,
            Some(error) if was_found && error.can_be_passed_over() => self.passed_over.push(error),
            Some(error) => self.failed.push(error),
        }
    }
}
