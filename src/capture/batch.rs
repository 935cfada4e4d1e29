//! Works through many captures on every core, and hands the results over in the captures' order.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

use super::{Error, Progress, Source, discover, ring_hints};

/// How many items a capture can send before it has to wait for its turn.
const ITEMS_AHEAD: usize = 4;
/// How many captures can be begun or done before their turn, so that one long capture does not stall the rest.
const CAPTURES_AHEAD: usize = 24;
/// Each thread holds buffers, and beyond this many the disk sets the pace.
const MAX_THREADS: usize = 16;

/// How many threads to keep busy: one for each core, or as many as `RAYON_NUM_THREADS` allows rayon.
///
/// Asking rayon itself would start its pool, whose idle threads each reserve about 64 MB of address space.
pub(crate) fn cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| {
        let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|number| number.parse().ok());
        asked.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    });
    *CORES
}

/// The captures in some files, folders and archives. Another thread can watch its progress, or stop it.
pub(crate) struct Batch {
    entries: Vec<Result<Source, Error>>,
    total: Option<u64>,
    read: AtomicU64,
    stopped: AtomicBool,
}

/// How the captures of a batch came out.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    pub(crate) read: usize,
    /// Files in folders and archives that looked like captures, and hold nothing of ours or are not read.
    pub(crate) passed_over: Vec<Error>,
    pub(crate) failed: Vec<Error>,
    /// How to open whole the ring buffers whose files were read one by one.
    pub(crate) hints: Vec<String>,
}

/// The way from the work on one capture to the batch's caller.
pub(crate) struct Outbox<'a, T> {
    batch: &'a Batch,
    items: SyncSender<Result<T, Error>>,
    read: Cell<u64>,
}

impl<T> Outbox<'_, T> {
    /// Waits if earlier captures are far behind. Once the batch is stopped, the item is dropped.
    pub(crate) fn send(&self, item: T) {
        self.items.send(Ok(item)).ok();
    }

    /// Tells how many bytes of the capture are read. Returns false if the batch is stopped, and the work should end.
    pub(crate) fn advance(&self, read: u64) -> bool {
        self.batch.read.fetch_add(read.saturating_sub(self.read.replace(read.max(self.read.get()))), Relaxed);
        !self.batch.stopped.load(Relaxed)
    }
}

impl Batch {
    pub(crate) fn new(paths: &[impl AsRef<Path>]) -> Self {
        let entries = discover(paths);
        let total = entries.iter().flatten().try_fold(0, |total, source| Some(source.size()?.saturating_add(total)));
        Self { entries, total, read: AtomicU64::new(0), stopped: AtomicBool::new(false) }
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.entries.iter().flatten()
    }

    pub(crate) fn progress(&self) -> Progress {
        Progress { read: self.read.load(Relaxed), total: self.total }
    }

    pub(crate) fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Calls `work` for each capture on a pool of threads, and `take` on this one with all that `work` sends.
    ///
    /// `take` gets the items in order, first by capture; an error from it stops the batch. An error from `work`
    /// ends that capture alone. At most about 100 items wait at once.
    pub(crate) fn run<T: Send, E>(
        &self,
        work: impl Fn(&Source, &Outbox<'_, T>) -> Result<(), Error> + Sync,
        take: impl FnMut(&Source, T) -> Result<(), E>,
    ) -> Result<Tally, E> {
        let threads = cores().min(MAX_THREADS).min(self.sources().count());
        let (turns, queue) = sync_channel(CAPTURES_AHEAD);
        let waiting = Mutex::new(Some((self.sources(), turns)));
        // A capture takes its place in the queue in the same step as it is handed to a thread.
        let next = || {
            let mut waiting = waiting.lock().unwrap_or_else(PoisonError::into_inner);
            let (mut sources, turns) = waiting.take().filter(|_| !self.stopped.load(Relaxed))?;
            let (source, (items, inbox)) = (sources.next()?, sync_channel(ITEMS_AHEAD));
            turns.send(inbox).ok()?;
            *waiting = Some((sources, turns));
            Some((source, Outbox { batch: self, items, read: Cell::new(0) }))
        };
        thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| {
                    while let Some((source, outbox)) = next() {
                        if let Err(error) = work(source, &outbox) {
                            outbox.items.send(Err(error)).ok();
                        }
                        outbox.advance(source.size().unwrap_or(0));
                    }
                });
            }
            self.collect(queue, take).inspect_err(|_| self.stop())
        })
    }

    fn collect<T, E>(
        &self,
        queue: Receiver<Receiver<Result<T, Error>>>,
        mut take: impl FnMut(&Source, T) -> Result<(), E>,
    ) -> Result<Tally, E> {
        let mut tally = Tally { hints: ring_hints(self.sources()), ..Tally::default() };
        for entry in &self.entries {
            let mut failure = entry.as_ref().err().cloned();
            if let Ok(source) = entry {
                let Ok(inbox) = queue.recv() else { break };
                for item in inbox {
                    match item {
                        Ok(item) => take(source, item)?,
                        Err(error) => failure = Some(error),
                    }
                }
            }
            match failure {
                None => tally.read += 1,
                Some(error) if error.can_be_passed_over() && entry.as_ref().map_or(true, |source| source.found) => {
                    tally.passed_over.push(error);
                }
                Some(error) => tally.failed.push(error),
            }
        }
        Ok(tally)
    }
}
