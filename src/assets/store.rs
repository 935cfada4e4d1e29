//! Records read on demand, with a cache of bounded size.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use lru::LruCache;

use super::{DatFile, Problem, Record, RecordKind};
use crate::types::DatId;

const CACHE_BYTES: usize = 192 << 20;
/// What a cache entry costs besides its record.
const ENTRY_BYTES: usize = 256;
const MOST_PROBLEMS: usize = 10_000;

type RecordKey = (RecordKind, DatId);

pub(super) struct RecordStore {
    pub(super) files: Vec<DatFile>,
    cache: Mutex<RecordCache>,
    problems: Mutex<BTreeMap<RecordKey, Problem>>,
}

struct RecordCache {
    /// Each record or the failure to read it, and its cost in bytes.
    entries: LruCache<RecordKey, (Result<Record, Problem>, usize)>,
    bytes: usize,
}

/// Ignores poisoning, so that a panic on one thread does not take the caches away from the others.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl RecordStore {
    pub(super) fn new(files: Vec<DatFile>) -> Self {
        Self {
            files,
            cache: Mutex::new(RecordCache { entries: LruCache::unbounded(), bytes: 0 }),
            problems: Mutex::default(),
        }
    }

    /// A record that should exist. It is noted as a problem if it is missing or damaged.
    pub(super) fn require(&self, kind: RecordKind, id: DatId) -> Result<Record, Problem> {
        self.probe(kind, id).inspect_err(|problem| {
            // The absence of a whole file has been noted once.
            if self.files.iter().any(|file| file.kind == kind.home()) {
                self.note(kind, id, problem);
            }
        })
    }

    /// A record that need not exist. Only damage is noted.
    pub(super) fn probe(&self, kind: RecordKind, id: DatId) -> Result<Record, Problem> {
        if let Some((cached, _)) = lock(&self.cache).entries.get(&(kind, id)) {
            return cached.clone();
        }
        let (loaded, size) = self.load(kind, id);
        if let Err(problem @ Problem::DamagedRecord { .. }) = &loaded {
            self.note(kind, id, problem);
        }
        // A parsed mesh or animation is up to twice the size of its bytes.
        lock(&self.cache).insert((kind, id), loaded.clone(), ENTRY_BYTES + 2 * size, CACHE_BYTES);
        loaded
    }

    /// The files that can hold a record, the high-resolution one first.
    fn files_for(&self, kind: RecordKind, id: DatId) -> impl Iterator<Item = &DatFile> {
        self.files.iter().rev().filter(move |file| RecordKind::of(file.kind, id) == Some(kind))
    }

    fn load(&self, kind: RecordKind, id: DatId) -> (Result<Record, Problem>, usize) {
        let mut problem = Problem::MissingRecord { kind, id };
        for file in self.files_for(kind, id) {
            let Some(entry) = file.find(id).transpose() else { continue };
            let bytes = entry.and_then(|entry| file.read(entry));
            match bytes.and_then(|bytes| Ok((Record::parse(kind, id, &bytes)?, bytes.len()))) {
                Ok((record, size)) => return (Ok(record), size),
                Err(cause) => problem = Problem::DamagedRecord { path: file.path.clone(), kind, id, cause },
            }
        }
        (Err(problem), 0)
    }

    pub(super) fn note(&self, kind: RecordKind, id: DatId, problem: &Problem) {
        let mut problems = lock(&self.problems);
        if problems.len() < MOST_PROBLEMS {
            problems.entry((kind, id)).or_insert_with(|| problem.clone());
        }
    }

    pub(super) fn problems(&self) -> Vec<Problem> {
        lock(&self.problems).values().cloned().collect()
    }
}

impl RecordCache {
    fn insert(&mut self, key: RecordKey, value: Result<Record, Problem>, cost: usize, budget: usize) {
        self.bytes += cost;
        self.bytes -= self.entries.put(key, (value, cost)).map_or(0, |(_, cost)| cost);
        while self.bytes > budget
            && let Some((_, (_, cost))) = self.entries.pop_lru()
        {
            self.bytes -= cost;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cache_forgets_what_was_used_longest_ago() {
        let mut cache = RecordCache { entries: LruCache::unbounded(), bytes: 0 };
        for id in [1, 2, 1, 3] {
            cache.insert((RecordKind::Iteration, DatId(id)), Ok(Record::Iteration(id.into())), 40, 100);
        }
        assert_eq!(cache.entries.iter().map(|(key, _)| key.1.0).collect::<Vec<_>>(), [3, 1]);
        assert_eq!(cache.bytes, 80);
    }
}
