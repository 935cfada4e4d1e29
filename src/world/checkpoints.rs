//! Reaching any cursor in a bounded number of steps.
//!
//! Every path to a cursor takes the same steps, from cue to cue and then to the cursor's time, so a
//! checkpoint changes how long the answer takes and never its bits.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lru::LruCache;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::client::{ClientObject, Observer};
use super::entity::{Cue, Description, Entity};
use crate::assets::{Assets, Rig, RigRequest};
use crate::types::{Cursor, DescriptionFlags, Guid, SessionId};

/// Cues between checkpoints.
pub(super) const SPACING: usize = 8;
/// How many entities remember their last answer, which makes playback one step a frame.
const REMEMBERED: NonZeroUsize = NonZeroUsize::new(4096).unwrap();

/// What to do about a rig that has not been read from the game files yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Patience {
    Wait,
    /// Use a stand-in until it has been read in the background.
    StandIn,
}

type Key = (SessionId, Guid);

struct Cache {
    /// The object after so many cues.
    checkpoints: FxHashMap<(Key, usize), ClientObject>,
    last: LruCache<Key, (usize, ClientObject), FxBuildHasher>,
}

/// The client's side of a replay: the assets, and what has been worked out with them.
pub(super) struct Client {
    pub(super) assets: Arc<Assets>,
    cache: Mutex<Cache>,
}

impl Client {
    pub(super) fn new(assets: Arc<Assets>) -> Self {
        let cache = Cache { checkpoints: FxHashMap::default(), last: LruCache::with_hasher(REMEMBERED, FxBuildHasher) };
        Self { assets, cache: Mutex::new(cache) }
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn object_at(
        &self,
        session: SessionId,
        entity: &Entity,
        cursor: Cursor,
        patience: Patience,
    ) -> ClientObject {
        let mut object = self.after(session, entity, entity.cues.count_at(cursor), patience);
        object.advance_to(entity, cursor.time, &mut |_| {});
        object
    }

    /// The object just after its first `count` cues.
    fn after(&self, session: SessionId, entity: &Entity, count: usize, patience: Patience) -> ClientObject {
        let key = (session, entity.guid);
        let spawn = entity.spawns[..entity.spawns.partition_point(|&spawn| (spawn as usize) < count)].last();
        let first = spawn.map_or(0, |&spawn| spawn as usize);
        let (done, mut object, keep) = match self.nearest(key, first, count) {
            Some((done, object)) if done == count => return object,
            Some((done, object)) => (done, object, true),
            None => {
                let (object, settled) = self.fresh(entity, spawn.map(|_| first), patience);
                (first, object, settled)
            }
        };
        // A passing stand-in is not worth a long history.
        let done = if keep || count - done <= SPACING {
            done
        } else {
            object.take_cue(entity, done, &mut |_| {});
            count - SPACING
        };
        for index in done..count {
            object.take_cue(entity, index, &mut |_| {});
            if keep && (index + 1) % SPACING == 0 {
                self.cache().checkpoints.insert((key, index + 1), object.clone());
            }
        }
        if keep {
            self.cache().last.put(key, (count, object.clone()));
        }
        object
    }

    /// The latest remembered object that has taken cue `first`, and at most `count` cues.
    fn nearest(&self, key: Key, first: usize, count: usize) -> Option<(usize, ClientObject)> {
        let Cache { checkpoints, last } = &mut *self.cache();
        let last = last.get(&key).filter(|(done, _)| (first + 1..=count).contains(done));
        let floor = last.map_or(first, |last| last.0);
        let mut marks = (floor / SPACING + 1..=count / SPACING).rev().map(|mark| mark * SPACING);
        let checkpoint = marks.find_map(|done| Some((done, checkpoints.get(&(key, done))?.clone())));
        checkpoint.or_else(|| last.cloned())
    }

    /// The object before its spawn cue, or without one the placeholder; and whether its rig is the final one.
    fn fresh(&self, entity: &Entity, spawn: Option<usize>, patience: Patience) -> (ClientObject, bool) {
        let record = spawn.map(|index| &entity.cues[index]);
        let description = record.and_then(|record| match &record.value {
            Cue::Spawn(spawn) => Some(&*spawn.description),
            _ => None,
        });
        let (rig, settled) = self.rig(entity.guid, description, patience);
        (ClientObject::new(rig, record.map_or(entity.first_mention(), |record| record.since).time), settled)
    }

    fn rig(&self, guid: Guid, description: Option<&Description>, patience: Patience) -> (Arc<Rig>, bool) {
        // Of a placeholder, only its guid tells anything: players' lie in a range of their own.
        let guessed = if guid.0 >> 28 == 5 { DescriptionFlags::PLAYER } else { DescriptionFlags::default() };
        let request = RigRequest {
            setup: description.and_then(|description| description.setup),
            table: description.and_then(|description| description.motion_table),
            flags: description.map_or(guessed, |description| description.flags),
            item_type: description.map(|description| description.item_type).unwrap_or_default(),
        };
        let rig = match patience {
            Patience::Wait => Some(self.assets.rig(&request)),
            Patience::StandIn => self.assets.try_rig(&request),
        };
        rig.map_or_else(|| (self.assets.rig(&RigRequest { setup: None, ..request }), false), |rig| (rig, true))
    }

    /// Tells `observer` what happens to the object after `from` and until `end`.
    pub(super) fn follow(
        &self,
        session: SessionId,
        entity: &Entity,
        from: Cursor,
        end: Cursor,
        patience: Patience,
        observer: Observer<'_>,
    ) {
        let mut object = self.object_at(session, entity, from, patience);
        for index in entity.cues.count_at(from)..entity.cues.count_at(end) {
            if let Cue::Spawn(_) = entity.cues[index].value {
                object.advance_to(entity, entity.cues[index].since.time, observer);
                object = self.fresh(entity, Some(index), patience).0;
            }
            object.take_cue(entity, index, observer);
        }
        object.advance_to(entity, end.time, observer);
    }
}
