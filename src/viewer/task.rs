//! Work on other threads. The window never waits for it; it is woken when there is something to take.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use eframe::egui;

use super::shared_replay::SharedReplay;
use crate::world::Replay;

/// How often a task that has caught up with a growing capture looks again.
pub(super) const POLL: Duration = Duration::from_millis(40);
/// The least time between repaints for partial results.
const WAKE_DELAY: Duration = Duration::from_millis(50);

/// Starts tasks, and knows whether any is at work.
#[derive(Clone, Default)]
pub(super) struct Workers {
    pub(super) ctx: egui::Context,
    busy: Arc<AtomicUsize>,
}

/// The window's end of a task. Dropping it cancels the task.
pub(super) struct Task<T> {
    results: mpsc::Receiver<T>,
    cancelled: Arc<AtomicBool>,
}

/// The worker's end of a task.
pub(super) struct TaskSender<T> {
    results: mpsc::Sender<T>,
    cancelled: Arc<AtomicBool>,
    workers: Workers,
}

/// The result of one short step of a scan, which is a task that reads the replay a few thousand messages at a time.
pub(super) struct ScanProgress<T> {
    pub(super) found: Option<T>,
    /// Whether the replay has messages that the scan has not seen.
    pub(super) more: bool,
}

impl Workers {
    pub(super) fn new(ctx: egui::Context) -> Self {
        Self { ctx, busy: Arc::default() }
    }

    /// Whether every task has finished, or waits for a capture to grow.
    pub(super) fn are_idle(&self) -> bool {
        self.busy.load(Acquire) == 0
    }

    pub(super) fn spawn<T: Send + 'static>(&self, work: impl FnOnce(&TaskSender<T>) + Send + 'static) -> Task<T> {
        let (sender, results) = mpsc::channel();
        let cancelled = Arc::<AtomicBool>::default();
        self.busy.fetch_add(1, Relaxed);
        let task_sender = TaskSender { results: sender, cancelled: cancelled.clone(), workers: self.clone() };
        std::thread::spawn(move || work(&task_sender));
        Task { results, cancelled }
    }

    /// Calls `step` until it has seen the whole capture, letting go of the replay between calls.
    pub(super) fn scan<T: Send + 'static>(
        &self,
        replay: &SharedReplay,
        mut step: impl FnMut(&Replay) -> ScanProgress<T> + Send + 'static,
    ) -> Task<T> {
        let shared = replay.clone();
        shared.begin_scan();
        self.spawn(move |task_sender| {
            while !task_sender.is_cancelled() {
                let replay = shared.read();
                let ScanProgress { found, more } = step(&replay);
                found.into_iter().for_each(|found| task_sender.send(found));
                if !more && replay.is_complete() {
                    break;
                }
                let seen = shared.version().clone();
                drop(replay);
                while !more && Arc::ptr_eq(&seen, &shared.version()) && !task_sender.is_cancelled() {
                    task_sender.idle();
                }
            }
            shared.end_scan();
        })
    }
}

impl<T> Task<T> {
    /// What has arrived since the last call.
    pub(super) fn take(&self) -> impl Iterator<Item = T> {
        self.results.try_iter()
    }

    /// Waits for the next result; `None` if the task has ended.
    pub(super) fn wait(&self) -> Option<T> {
        self.results.recv().ok()
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.cancelled.store(true, Relaxed);
    }
}

impl<T> TaskSender<T> {
    pub(super) fn send(&self, result: T) {
        if self.results.send(result).is_ok() {
            self.workers.ctx.request_repaint_after(WAKE_DELAY);
        }
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// Sleeps for [`POLL`]. Meanwhile the task does not count as busy.
    pub(super) fn idle(&self) {
        self.workers.busy.fetch_sub(1, Release);
        std::thread::sleep(POLL);
        self.workers.busy.fetch_add(1, Relaxed);
    }
}

impl<T> Drop for TaskSender<T> {
    fn drop(&mut self) {
        self.workers.busy.fetch_sub(1, Release);
        if !self.is_cancelled() {
            self.workers.ctx.request_repaint();
        }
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
        let task = workers.scan(&shared, |replay| ScanProgress { found: Some(replay.is_complete()), more: false });
        let settled = || {
            while !(shared.is_scanned() && workers.are_idle()) {
                std::thread::yield_now();
            }
            task.take().last()
        };

        assert_eq!(settled(), Some(false));
        shared.change(Replay::close);
        assert_eq!(settled(), Some(true));
    }
}
