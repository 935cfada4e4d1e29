//! Work on other threads. The window never waits for it; it is woken when there is something to take.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, mpsc};
use std::time::Duration;

use eframe::egui;

use crate::world::Replay;

/// How often a job that has caught up with a growing capture looks again.
pub(super) const POLL: Duration = Duration::from_millis(40);
/// The least time between repaints for partial results.
const WAKE_DELAY: Duration = Duration::from_millis(50);

/// A replay that a loader fills while the window and its jobs read it. Nobody holds it for long.
#[derive(Clone)]
pub(super) struct SharedReplay {
    replay: Arc<RwLock<Replay>>,
    /// A token that each change replaces. A scan holds the one of the replay that it last looked at.
    version: Arc<Mutex<Arc<()>>>,
    /// How many scans have yet to end.
    scans: Arc<AtomicUsize>,
}

impl SharedReplay {
    pub(super) fn new(replay: Replay) -> Self {
        Self { replay: Arc::new(RwLock::new(replay)), version: Arc::default(), scans: Arc::default() }
    }

    pub(super) fn read(&self) -> RwLockReadGuard<'_, Replay> {
        self.replay.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn change(&self, change: impl FnOnce(&mut Replay)) {
        let mut replay = self.replay.write().unwrap_or_else(PoisonError::into_inner);
        change(&mut replay);
        *self.version() = Arc::default();
    }

    /// Whether every scan has looked at the last change. One that rests counts as idle, and may yet have missed it.
    pub(super) fn is_scanned(&self) -> bool {
        let scans = self.scans.load(Acquire);
        Arc::strong_count(&self.version()) > scans
    }

    fn version(&self) -> MutexGuard<'_, Arc<()>> {
        self.version.lock().unwrap_or_else(PoisonError::into_inner)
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
        shared.scans.fetch_add(1, Relaxed);
        self.spawn(move |outlet| {
            while !outlet.is_cancelled() {
                let replay = shared.read();
                let Scanned { found, more } = step(&replay);
                found.into_iter().for_each(|found| outlet.send(found));
                if !more && replay.is_complete() {
                    break;
                }
                let seen = shared.version().clone();
                drop(replay);
                while !more && Arc::ptr_eq(&seen, &shared.version()) && !outlet.is_cancelled() {
                    outlet.rest();
                }
            }
            shared.scans.fetch_sub(1, Release);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assets::Assets;
    use crate::protocol::Schema;

    #[test]
    fn a_scan_that_slept_through_a_change_is_waited_for() {
        let shared = SharedReplay::new(Replay::empty(Schema::builtin(), Assets::stand_ins()));
        let workers = Workers::default();
        let job = workers.scan(&shared, |replay| Scanned { found: Some(replay.is_complete()), more: false });
        let settled = || {
            while !(shared.is_scanned() && workers.are_idle()) {
                std::thread::yield_now();
            }
            job.take().last()
        };

        assert_eq!(settled(), Some(false));
        shared.change(Replay::close);
        assert_eq!(settled(), Some(true));
    }
}
