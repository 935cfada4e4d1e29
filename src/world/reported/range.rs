//! Objects that the client forgets because the player has gone far from them. No message says so.
//!
//! Sources disagree: ACE and OpenAC forget such objects, and dereth keeps all that lie in the loaded landblocks. The
//! replay forgets them, and nothing may be held against a client or server on that ground.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::entity::EntityIndex;
use super::history::Trigger;
use crate::types::{Cursor, MessageId, Time};

/// How long the client keeps an object that is out of range.
pub(crate) const GRACE: Time = Time(25_000_000_000);
/// What is said wherever such an object is explained.
pub(crate) const DISPUTE: &str = "sources disagree on whether a client forgets an object for its distance";

#[derive(Default)]
pub(crate) struct RangeCountdowns {
    /// The player's landblock.
    pub(crate) centre: Option<[u8; 2]>,
    /// When each far entity goes, and the message that made it far.
    far: FxHashMap<EntityIndex, (Time, MessageId)>,
    /// In order of time. An entry counts only while `far` has the same time for its entity.
    queue: VecDeque<(Time, EntityIndex)>,
}

impl RangeCountdowns {
    /// Starts or stops the entity's countdown. `None` is for one that is not on the ground.
    pub(crate) fn note(&mut self, entity: EntityIndex, landblock: Option<[u8; 2]>, now: Cursor) {
        let apart = |([x, y], [px, py]): ([u8; 2], [u8; 2])| x.abs_diff(px) > 1 || y.abs_diff(py) > 1;
        if landblock.zip(self.centre).is_some_and(apart) {
            self.far.entry(entity).or_insert_with(|| {
                self.queue.push_back((now.time + GRACE, entity));
                (now.time + GRACE, now.message)
            });
        } else {
            self.release(entity);
        }
    }

    pub(crate) fn release(&mut self, entity: EntityIndex) {
        if !self.far.is_empty() {
            self.far.remove(&entity);
        }
    }

    /// Follows a change of the entities' indices. `None` is for an entity that the world no longer has.
    pub(crate) fn renumber(&mut self, new_index: impl Fn(EntityIndex) -> Option<EntityIndex>) {
        self.far = self.far.drain().filter_map(|(entity, due)| Some((new_index(entity)?, due))).collect();
        self.queue = self.queue.drain(..).filter_map(|(time, entity)| Some((time, new_index(entity)?))).collect();
    }

    /// When the latest countdown runs out.
    pub(crate) fn last_due(&self) -> Option<Time> {
        self.queue.back().map(|entry| entry.0)
    }

    /// The next entity whose countdown has run out by `now`.
    pub(crate) fn pop_due(&mut self, now: Time) -> Option<(EntityIndex, Trigger)> {
        while let Some((time, entity)) = self.queue.pop_front_if(|entry| entry.0 <= now) {
            if let Some(&(_, cause)) = self.far.get(&entity).filter(|due| due.0 == time) {
                self.far.remove(&entity);
                return Some((entity, Trigger { since: Cursor { time, message: MessageId(0) }, cause }));
            }
        }
        None
    }
}
