//! Reaching any cursor in a bounded number of steps.
//!
//! Every path to a cursor takes the same steps, from input to input and then to the cursor's time. A checkpoint
//! therefore changes how long an answer takes, and never the answer.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::movement::MovementCache;
use super::object::{ClientObject, Observer};
use crate::assets::{Assets, Rig, RigRequest};
use crate::types::{Cursor, DescriptionFlags, Guid, SessionId};
use crate::world::reported::entity::{ClientInput, Description, Entity};

/// Inputs between checkpoints.
pub(crate) const SPACING: usize = 8;

/// What to do about a rig that has not been read from the game files yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RigLoading {
    Wait,
    /// Use a stand-in until it has been read in the background.
    StandIn,
}

type Key = (SessionId, Guid);

/// Each object as it is after a number of inputs.
type Checkpoints = FxHashMap<(Key, usize), Box<ClientObject>>;

/// The objects of one scene, each after its latest input, with the number of inputs taken.
type Playing = FxHashMap<Key, (usize, Box<ClientObject>)>;

/// The client's side of a replay: the assets, and what has been worked out with them.
pub(crate) struct Client {
    pub(crate) assets: Arc<Assets>,
    pub(in crate::world) movement: MovementCache,
    checkpoints: Mutex<Checkpoints>,
    playing: Mutex<Playing>,
}

impl Client {
    pub(crate) fn new(assets: Arc<Assets>) -> Self {
        Self { movement: MovementCache::new(&assets), assets, checkpoints: Mutex::default(), playing: Mutex::default() }
    }

    fn checkpoints(&self) -> MutexGuard<'_, Checkpoints> {
        self.checkpoints.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn object_at(
        &self,
        session: SessionId,
        entity: &Entity,
        cursor: Cursor,
        rig_loading: RigLoading,
    ) -> ClientObject {
        let (mut object, _) = self.object_after(session, entity, entity.inputs.count_at(cursor), rig_loading);
        object.advance_to(entity, cursor.time, &mut |_| {});
        object
    }

    /// As [`Self::object_at`] for each entity, starting from the last call's objects where no input has come between.
    pub(crate) fn play<'a>(
        &self,
        session: SessionId,
        entities: impl Iterator<Item = &'a Entity>,
        cursor: Cursor,
        rig_loading: RigLoading,
        mut take: impl FnMut(&'a Entity, ClientObject),
    ) {
        let playing = || self.playing.lock().unwrap_or_else(PoisonError::into_inner);
        let mut last = std::mem::take(&mut *playing());
        let mut next = Playing::with_capacity_and_hasher(last.len(), Default::default());
        for entity in entities {
            let key = (session, entity.guid);
            let count = entity.inputs.count_at(cursor);
            let (start, is_final) = match last.remove(&key) {
                Some((taken, start)) if taken == count => (start, true),
                _ => {
                    let (start, is_final) = self.object_after(session, entity, count, rig_loading);
                    (Box::new(start), is_final)
                }
            };
            let mut object = ClientObject::clone(&start);
            object.advance_to(entity, cursor.time, &mut |_| {});
            take(entity, object);
            if is_final {
                next.insert(key, (count, start));
            }
        }
        *playing() = next;
    }

    /// The object just after its first `count` inputs, and whether its rig is the final one.
    pub(super) fn object_after(
        &self,
        session: SessionId,
        entity: &Entity,
        count: usize,
        rig_loading: RigLoading,
    ) -> (ClientObject, bool) {
        let key = (session, entity.guid);
        let spawn = entity.spawns[..entity.spawns.partition_point(|&spawn| (spawn as usize) < count)].last();
        let first = spawn.map_or(0, |&spawn| spawn as usize);
        let (taken, mut object, is_final) = match self.nearest_checkpoint(key, first, count) {
            Some((taken, object)) => (taken, object, true),
            None => {
                let (object, is_final) = self.new_object(entity, spawn.map(|_| first), rig_loading);
                (first, object, is_final)
            }
        };
        // While the real rig is loading, the stand-in takes only its spawn and its last few inputs, and leaves no
        // checkpoints: the work would be thrown away.
        let taken = if is_final || count - taken <= SPACING {
            taken
        } else {
            object.take_input(entity, taken, &mut |_| {});
            count - SPACING
        };
        for index in taken..count {
            object.take_input(entity, index, &mut |_| {});
            if is_final && (index + 1) % SPACING == 0 {
                self.checkpoints().insert((key, index + 1), Box::new(object.clone()));
            }
        }
        (object, is_final)
    }

    /// The latest checkpoint that has taken input `first`, and at most `count` inputs.
    fn nearest_checkpoint(&self, key: Key, first: usize, count: usize) -> Option<(usize, ClientObject)> {
        let mut marks = (first / SPACING + 1..=count / SPACING).rev().map(|mark| mark * SPACING);
        marks.find_map(|taken| Some((taken, ClientObject::clone(self.checkpoints().get(&(key, taken))?))))
    }

    /// The object just before its spawn input, and whether its rig is the final one. With no spawn it is a placeholder.
    fn new_object(&self, entity: &Entity, spawn: Option<usize>, rig_loading: RigLoading) -> (ClientObject, bool) {
        let record = spawn.map(|index| &entity.inputs[index]);
        let description = record.and_then(|record| match &record.value {
            ClientInput::Spawn(spawn) => Some(&*spawn.description),
            _ => None,
        });
        let (rig, is_final) = self.rig(entity.guid, description, rig_loading);
        (ClientObject::new(rig, record.map_or(entity.first_mention(), |record| record.since).time), is_final)
    }

    fn rig(&self, guid: Guid, description: Option<&Description>, rig_loading: RigLoading) -> (Arc<Rig>, bool) {
        // A placeholder has no description.
        let guessed = if guid.is_a_players() { DescriptionFlags::PLAYER } else { DescriptionFlags::default() };
        let request = RigRequest {
            setup: description.and_then(|description| description.setup),
            table: description.and_then(|description| description.motion_table),
            flags: description.map_or(guessed, |description| description.flags),
            item_type: description.map(|description| description.item_type).unwrap_or_default(),
        };
        let rig = match rig_loading {
            RigLoading::Wait => Some(self.assets.rig(&request)),
            RigLoading::StandIn => self.assets.try_rig(&request),
        };
        rig.map_or_else(|| (self.assets.rig(&RigRequest { setup: None, ..request }), false), |rig| (rig, true))
    }

    /// Tells `observer` what happens to the object after `from` and until `end`.
    pub(crate) fn follow(
        &self,
        session: SessionId,
        entity: &Entity,
        from: Cursor,
        end: Cursor,
        rig_loading: RigLoading,
        observer: Observer<'_>,
    ) {
        let mut object = self.object_at(session, entity, from, rig_loading);
        for index in entity.inputs.count_at(from)..entity.inputs.count_at(end) {
            if let ClientInput::Spawn(_) = entity.inputs[index].value {
                object.advance_to(entity, entity.inputs[index].since.time, observer);
                object = self.new_object(entity, Some(index), rig_loading).0;
            }
            object.take_input(entity, index, observer);
        }
        object.advance_to(entity, end.time, observer);
    }
}
