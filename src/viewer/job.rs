//! Work on other threads. The window never waits for it; it is woken when there is something to take.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, mpsc};
use std::time::Duration;

use eframe::egui;

use crate::world::Replay;

/// How often a job that has caught up with a growing capture looks again.
pub(super) const POLL: Duration = Duration::from_millis(40);
/// The least time between repaints for partial results.
const WAKE_DELAY: Duration = Duration::from_millis(50);

/// A replay that a loader fills while the window and its jobs read it. Nobody holds it for long.
#[derive(Clone)]
pub(super) struct SharedReplay(Arc<RwLock<Replay>>);

impl SharedReplay {
    pub(super) fn new(replay: Replay) -> Self {
        Self(Arc::new(RwLock::new(replay)))
    }

    pub(super) fn read(&self) -> RwLockReadGuard<'_, Replay> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn change(&self, change: impl FnOnce(&mut Replay)) {
        change(&mut self.0.write().unwrap_or_else(PoisonError::into_inner));
    }
}

/// Starts jobs, and knows whether any is at work.
#[derive(Clone, Default)]
pub(super) struct Workers {
    pub(super) ctx: egui::Context,
    busy: Arc<AtomicUsize>,
}

/// The window's end of a job. Dropping it cancels the job.
pub(super) struct Job<T> {
    results: mpsc::Receiver<T>,
    cancelled: Arc<AtomicBool>,
}

/// The worker's end of a job.
pub(super) struct Outlet<T> {
    results: mpsc::Sender<T>,
    cancelled: Arc<AtomicBool>,
    workers: Workers,
}

/// What one short step of a scan came to.
pub(super) struct Scanned<T> {
    pub(super) found: Option<T>,
    /// Whether the replay has messages that the scan has not seen.
    pub(super) more: bool,
}

impl Workers {
    pub(super) fn new(ctx: egui::Context) -> Self {
        Self { ctx, busy: Arc::default() }
    }

    /// Whether every job has finished, or waits for a capture to grow.
    pub(super) fn are_idle(&self) -> bool {
        self.busy.load(Acquire) == 0
    }

    pub(super) fn spawn<T: Send + 'static>(&self, work: impl FnOnce(&Outlet<T>) + Send + 'static) -> Job<T> {
        let ((sender, results), cancelled) = (mpsc::channel(), Arc::<AtomicBool>::default());
        self.busy.fetch_add(1, Relaxed);
        let outlet = Outlet { results: sender, cancelled: cancelled.clone(), workers: self.clone() };
        std::thread::spawn(move || work(&outlet));
        Job { results, cancelled }
    }

    /// Calls `step` until it has seen the whole capture, letting go of the replay between calls.
    pub(super) fn scan<T: Send + 'static>(
        &self,
        replay: &SharedReplay,
        mut step: impl FnMut(&Replay) -> Scanned<T> + Send + 'static,
    ) -> Job<T> {
        let shared = replay.clone();
        self.spawn(move |outlet| {
            let mut turn = || {
                let replay = shared.read();
                let Scanned { found, more } = step(&replay);
                found.into_iter().for_each(|found| outlet.send(found));
                match (more, replay.recording().is_complete) {
                    (false, true) => ControlFlow::Break(()),
                    _ => ControlFlow::Continue((!more).then(|| replay.recording().message_count())),
                }
            };
            while let ControlFlow::Continue(seen) = turn() {
                let is_stalled = || {
                    let replay = shared.read();
                    seen == Some(replay.recording().message_count()) && !replay.recording().is_complete
                };
                while is_stalled() && !outlet.is_cancelled() {
                    outlet.rest();
                }
                if outlet.is_cancelled() {
                    return;
                }
            }
        })
    }
}

impl<T> Job<T> {
    /// What has arrived since the last call.
    pub(super) fn take(&self) -> impl Iterator<Item = T> {
        self.results.try_iter()
    }

    /// Waits for the next result; `None` if the job has ended.
    pub(super) fn wait(&self) -> Option<T> {
        self.results.recv().ok()
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancelled.store(true, Relaxed);
    }
}

impl<T> Outlet<T> {
    pub(super) fn send(&self, result: T) {
        if self.results.send(result).is_ok() {
            self.workers.ctx.request_repaint_after(WAKE_DELAY);
        }
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// Sleeps a little, and counts as idle meanwhile.
    pub(super) fn rest(&self) {
        self.workers.busy.fetch_sub(1, Release);
        std::thread::sleep(POLL);
        self.workers.busy.fetch_add(1, Relaxed);
    }
}

impl<T> Drop for Outlet<T> {
    fn drop(&mut self) {
        self.workers.busy.fetch_sub(1, Release);
        if !self.is_cancelled() {
            self.workers.ctx.request_repaint();
        }
    }
}

/// What a job has gathered about a subject. It starts afresh whenever the subject changes.
pub(super) struct Gathering<Subject, Item, Store = Vec<Item>> {
    job: Option<(Subject, Job<Vec<Item>>)>,
    store: Store,
}

impl<Subject, Item, Store: Default> Default for Gathering<Subject, Item, Store> {
    fn default() -> Self {
        Self { job: None, store: Store::default() }
    }
}

impl<Subject: PartialEq, Item, Store: Default + Extend<Item>> Gathering<Subject, Item, Store> {
    /// All that has arrived so far.
    pub(super) fn about(&mut self, subject: Subject, start: impl FnOnce() -> Job<Vec<Item>>) -> &Store {
        if self.job.as_ref().is_none_or(|job| job.0 != subject) {
            *self = Self { job: Some((subject, start())), store: Store::default() };
        }
        self.job.iter().flat_map(|job| job.1.take()).for_each(|items| self.store.extend(items));
        &self.store
    }
}
