//! A bounded memory of when things last happened.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::types::{MessageHeader, Time};

/// The keys in one generation, which is some minutes of the busiest traffic.
const GENERATION: usize = 50_000;

/// It keeps hashes of its keys, and forgets a key after one to two generations of others.
#[derive(Default)]
pub(super) struct Recent {
    newer: FxHashMap<u64, Time>,
    older: FxHashMap<u64, Time>,
}

impl Recent {
    pub(super) fn note(&mut self, header: &MessageHeader, key: impl Hash) {
        if self.newer.len() == GENERATION {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        self.newer.insert(FxBuildHasher.hash_one((header.session, key)), header.time);
    }

    /// When the key was last noted in the message's session.
    pub(super) fn last(&self, header: &MessageHeader, key: impl Hash) -> Option<Time> {
        let hash = FxBuildHasher.hash_one((header.session, key));
        self.newer.get(&hash).or_else(|| self.older.get(&hash)).copied()
    }
}
