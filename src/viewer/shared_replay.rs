//! The replay that the window shares with its background tasks.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};

use crate::world::Replay;

/// A replay that a loader fills while the window and its tasks read it. Nobody holds it for long.
#[derive(Clone)]
pub(super) struct SharedReplay {
    replay: Arc<RwLock<Replay>>,
    /// A token that each change replaces. A scan keeps a clone of the token that it last saw, so the current token's
    /// reference count says how many scans are up to date.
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

    /// Whether nobody holds it.
    #[cfg(test)]
    pub(super) fn is_free(&self) -> bool {
        self.replay.try_write().is_ok()
    }

    pub(super) fn change(&self, change: impl FnOnce(&mut Replay)) {
        let mut replay = self.replay.write().unwrap_or_else(PoisonError::into_inner);
        change(&mut replay);
        *self.version() = Arc::default();
    }

    /// Whether every scan has seen the last change. That the workers are idle does not prove this, as a scan that
    /// sleeps counts as idle.
    pub(super) fn is_scanned(&self) -> bool {
        let scans = self.scans.load(Acquire);
        Arc::strong_count(&self.version()) > scans
    }

    pub(super) fn begin_scan(&self) {
        self.scans.fetch_add(1, Relaxed);
    }

    pub(super) fn end_scan(&self) {
        self.scans.fetch_sub(1, Release);
    }

    pub(super) fn version(&self) -> MutexGuard<'_, Arc<()>> {
        self.version.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
