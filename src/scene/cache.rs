//! A cache of things that are slow to make, which are made off the caller's thread.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

/// Every entry counts as at least this large, so that the budget limits the number of entries too.
const LEAST_BYTES: usize = 64 << 10;

/// Threads that make things, and whom to tell when one is ready.
pub(super) struct WorkerPool {
    pool: rayon::ThreadPool,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl WorkerPool {
    /// `None` if no thread can be started.
    pub(super) fn start(wake: impl Fn() + Send + Sync + 'static) -> Option<Arc<Self>> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).thread_name(|_| "scene".to_owned()).build().ok()?;
        Some(Arc::new(Self { pool, wake: Arc::new(wake) }))
    }
}

struct CacheEntry<V> {
    /// The value and its size in bytes.
    made: Arc<OnceLock<(V, usize)>>,
    last_used: u64,
}

pub(super) struct Cache<K, V> {
    entries: FxHashMap<K, CacheEntry<V>>,
    /// Without workers, values are made on the caller's thread.
    workers: Option<Arc<WorkerPool>>,
    budget: usize,
    frame: u64,
    /// Whether this frame has asked for something that was not ready.
    missed_this_frame: bool,
    missed_last_frame: bool,
}

impl<K: Clone + Eq + Hash, V: Clone + Send + Sync + 'static> Cache<K, V> {
    pub(super) fn new(budget: usize, workers: Option<Arc<WorkerPool>>) -> Self {
        Self {
            entries: FxHashMap::default(),
            workers,
            budget,
            frame: 0,
            missed_this_frame: false,
            missed_last_frame: false,
        }
    }

    /// The value, if it is ready. `make` gives it and its size in bytes.
    pub(super) fn get(&mut self, key: K, make: impl FnOnce(&K) -> (V, usize) + Send + 'static) -> Option<V>
    where
        K: Send + 'static,
    {
        let entry = self.entries.entry(key).or_insert_with_key(|key| {
            let made = Arc::new(OnceLock::new());
            let wanted = Arc::downgrade(&made);
            let key = key.clone();
            let wake = self.workers.as_ref().map(|workers| workers.wake.clone());
            let job = move || {
                // The entry is gone if no frame wants it any more.
                let Some(made) = wanted.upgrade() else { return };
                made.get_or_init(|| make(&key));
                if let Some(wake) = wake {
                    wake();
                }
            };
            match &self.workers {
                Some(workers) => workers.pool.spawn(job),
                None => job(),
            }
            CacheEntry { made, last_used: 0 }
        });
        entry.last_used = self.frame;
        let value = entry.made.get().map(|made| made.0.clone());
        self.missed_this_frame |= value.is_none();
        value
    }

    pub(super) fn is_loading(&self) -> bool {
        self.missed_last_frame
    }

    /// Cancels the work that this frame no longer asked for, and drops the longest unused while over the budget.
    /// What the frame used always stays.
    pub(super) fn end_frame(&mut self) {
        let frame = self.frame;
        self.frame += 1;
        self.missed_last_frame = std::mem::take(&mut self.missed_this_frame);
        self.entries.retain(|_, entry| entry.last_used == frame || entry.made.get().is_some());
        let bytes = |entry: &CacheEntry<V>| entry.made.get().map_or(0, |made| made.1.max(LEAST_BYTES));
        let mut total: usize = self.entries.values().map(bytes).sum();
        while total > self.budget {
            let unused = self.entries.iter().filter(|(_, entry)| entry.last_used < frame);
            let Some((oldest, _)) = unused.min_by_key(|(_, entry)| entry.last_used) else { break };
            total = total.saturating_sub(self.entries.remove(&oldest.clone()).as_ref().map_or(0, bytes));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    const MEGABYTE: usize = 1 << 20;

    #[test]
    fn the_longest_unused_goes_first_and_what_is_in_view_stays() {
        let mut cache = Cache::new(2 * MEGABYTE, None);
        let mut frame = |keys: &[u8], value: &'static str| {
            let got: Vec<_> = keys.iter().filter_map(|&key| cache.get(key, move |_| (value, MEGABYTE))).collect();
            cache.end_frame();
            got
        };
        for key in [1, 2, 3] {
            frame(&[key], "first");
        }
        assert_eq!(frame(&[1, 2, 3], "second"), ["second", "first", "first"]);
        assert_eq!(frame(&[1, 2, 3], "third"), ["second", "first", "first"]);
    }

    #[test]
    fn the_caller_goes_on_and_is_woken_when_the_value_is_ready() {
        let (wake, woken) = mpsc::channel();
        let (release, gate) = mpsc::channel();
        let mut cache = Cache::new(MEGABYTE, WorkerPool::start(move || wake.send(()).unwrap()));

        assert_eq!(cache.get("door", move |_| (gate.recv().unwrap(), 0)), None);
        cache.end_frame();
        assert!(cache.is_loading());
        release.send(7).unwrap();
        woken.recv().unwrap();

        assert_eq!(cache.get("door", |_| (0, 0)), Some(7));
        cache.end_frame();
        assert!(!cache.is_loading());
    }
}
