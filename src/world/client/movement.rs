//! What the simulation of movement keeps between questions. It changes how long an answer takes, and never the answer.

use std::hash::Hash;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lru::LruCache;
use rustc_hash::FxBuildHasher;

use super::census::Census;
use super::leg::{Leg, LegStart};
use super::solids::Solid;
use crate::assets::{Assets, GameFiles};
use crate::physics::Land;
use crate::types::{CellId, Guid, SessionId, Time};
use crate::world::Session;
use crate::world::reported::entity::Entity;

/// The most legs that are kept, and the most solids.
const CAPACITY: NonZeroUsize = NonZeroUsize::new(2048).unwrap();
const MOST_CENSUSES: NonZeroUsize = NonZeroUsize::new(128).unwrap();

type Legs = LruCache<(SessionId, Guid, LegStart), Leg, FxBuildHasher>;
/// By the time of the last message that changed the entity.
type Solids = LruCache<(SessionId, Guid, Time), Solid, FxBuildHasher>;
type Censuses = LruCache<(SessionId, i64), Arc<Census>, FxBuildHasher>;

pub(in crate::world) struct MovementCache {
    pub(super) files: GameFiles,
    land: Land,
    legs: Mutex<Legs>,
    solids: Mutex<Solids>,
    censuses: Mutex<Censuses>,
}

impl MovementCache {
    pub(super) fn new(assets: &Arc<Assets>) -> Self {
        let files = GameFiles::sharing(assets);
        Self {
            land: Land::new(&files),
            files,
            legs: empty_cache(CAPACITY),
            solids: empty_cache(CAPACITY),
            censuses: empty_cache(MOST_CENSUSES),
        }
    }

    /// Drops all that new messages could outdate.
    pub(in crate::world) fn clear(&self) {
        self.legs().clear();
        self.solids().clear();
        self.censuses().clear();
    }

    fn legs(&self) -> MutexGuard<'_, Legs> {
        self.legs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn solids(&self) -> MutexGuard<'_, Solids> {
        self.solids.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn censuses(&self) -> MutexGuard<'_, Censuses> {
        self.censuses.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// It takes no memory until it is used, as most replays simulate nothing.
fn empty_cache<K: Hash + Eq, V>(capacity: NonZeroUsize) -> Mutex<LruCache<K, V, FxBuildHasher>> {
    let mut cache = LruCache::unbounded_with_hasher(FxBuildHasher);
    cache.resize(capacity);
    Mutex::new(cache)
}

impl<'a> Session<'a> {
    /// The land of the game files, if they have this cell.
    pub(crate) fn land_at(&self, cell: CellId) -> Option<&'a Land> {
        Some(&self.replay.client.movement.land).filter(|land| self.replay.assets().has_files() && land.has_cell(cell))
    }

    /// Reads a leg that has been run at least until a time. It goes on from where the last question left it.
    pub(super) fn with_leg<T>(&self, entity: &Entity, start: LegStart, until: Time, read: impl FnOnce(&Leg) -> T) -> T {
        let key = (self.id, entity.guid, start);
        let cache = &self.replay.client.movement;
        // It is taken out, so that no other thread waits for its steps.
        let kept = cache.legs().pop(&key);
        let mut leg = kept.unwrap_or_else(|| Leg::new(self, entity, start));
        leg.run_to(self, entity, until);
        let answer = read(&leg);
        cache.legs().put(key, leg);
        answer
    }
}

#[cfg(feature = "bench")]
impl crate::world::Replay {
    pub(crate) fn drop_simulation(&self) {
        self.client.movement.clear();
    }
}
