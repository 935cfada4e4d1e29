//! Reaching any cursor in a bounded number of steps.
//!
//! Every path to a cursor takes the same steps, from cue to cue and then to the cursor's time, so a
//! checkpoint changes how long the answer takes and never its bits.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::client::{ClientObject, Observer};
use super::entity::{Cue, Description, Entity};
use crate::assets::{Assets, Rig, RigRequest};
use crate::types::{Cursor, DescriptionFlags, Guid, SessionId};

/// Cues between checkpoints.
pub(super) const SPACING: usize = 8;

/// What to do about a rig that has not been read from the game files yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Patience {
    Wait,
    /// Use a stand-in until it has been read in the background.
    StandIn,
}

type Key = (SessionId, Guid);

/// Objects after so many cues.
type Checkpoints = FxHashMap<(Key, usize), Box<ClientObject>>;

/// The objects of one scene, each after its latest cue, with the number of cues taken.
type Playing = FxHashMap<Key, (usize, Box<ClientObject>)>;

/// The client's side of a replay: the assets, and what has been worked out with them.
pub(super) struct Client {
    pub(super) assets: Arc<Assets>,
    checkpoints: Mutex<Checkpoints>,
    playing: Mutex<Playing>,
}

impl Client {
    pub(super) fn new(assets: Arc<Assets>) -> Self {
        Self { assets, checkpoints: Mutex::default(), playing: Mutex::default() }
    }

    fn checkpoints(&self) -> MutexGuard<'_, Checkpoints> {
        self.checkpoints.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn object_at(
        &self,
        session: SessionId,
        entity: &Entity,
        cursor: Cursor,
        patience: Patience,
    ) -> ClientObject {
        let (mut object, _) = self.after(session, entity, entity.cues.count_at(cursor), patience);
        object.advance_to(entity, cursor.time, &mut |_| {});
        object
    }

    /// As [`Self::object_at`] for each entity, starting from the last call's objects where no cue has come between.
    pub(super) fn play<'a>(
        &self,
        session: SessionId,
        entities: impl Iterator<Item = &'a Entity>,
        cursor: Cursor,
        patience: Patience,
        mut take: impl FnMut(&'a Entity, ClientObject),
    ) {
        let playing = || self.playing.lock().unwrap_or_else(PoisonError::into_inner);
        let mut last = std::mem::take(&mut *playing());
        let mut next = Playing::with_capacity_and_hasher(last.len(), Default::default());
        for entity in entities {
            let (key, count) = ((session, entity.guid), entity.cues.count_at(cursor));
            let (start, keep) = match last.remove(&key) {
                Some((done, start)) if done == count => (start, true),
                _ => {
                    let (start, keep) = self.after(session, entity, count, patience);
                    (Box::new(start), keep)
                }
            };
            let mut object = ClientObject::clone(&start);
            object.advance_to(entity, cursor.time, &mut |_| {});
            take(entity, object);
            if keep {
                next.insert(key, (count, start));
            }
        }
        *playing() = next;
    }

    /// The object just after its first `count` cues, and whether its rig is the final one.
    fn after(&self, session: SessionId, entity: &Entity, count: usize, patience: Patience) -> (ClientObject, bool) {
        let key = (session, entity.guid);
        let spawn = entity.spawns[..entity.spawns.partition_point(|&spawn| (spawn as usize) < count)].last();
        let first = spawn.map_or(0, |&spawn| spawn as usize);
        let (done, mut object, keep) = match self.nearest(key, first, count) {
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
                self.checkpoints().insert((key, index + 1), Box::new(object.clone()));
            }
        }
        (object, keep)
    }

    /// The latest checkpoint that has taken cue `first`, and at most `count` cues.
    fn nearest(&self, key: Key, first: usize, count: usize) -> Option<(usize, ClientObject)> {
        let mut marks = (first / SPACING + 1..=count / SPACING).rev().map(|mark| mark * SPACING);
        marks.find_map(|done| Some((done, ClientObject::clone(self.checkpoints().get(&(key, done))?))))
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
