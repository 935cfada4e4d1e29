//! One session's world, as the wire told it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::entity::{Entity, EntityIndex, Life, Place};
use super::history::History;
use super::outcome::ApplyOutcome;
use super::range::Range;
use super::roster::Roster;
use crate::types::{Cursor, Guid, Time};

/// The most entities in a chain of holders, with the one on the ground. It also ends a loop of them.
const LONGEST_HOLDER_CHAIN: usize = 8;

/// The client's Use of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Use {
    pub(crate) cursor: Cursor,
    pub(crate) target: Guid,
}

/// The entities of one session.
#[derive(Default)]
pub(crate) struct World {
    pub(crate) entities: Vec<Entity>,
    pub(crate) by_guid: FxHashMap<Guid, EntityIndex>,
    pub(crate) roster: Roster,
    pub(crate) players: History<Guid>,
    pub(crate) apply_outcomes: Vec<ApplyOutcome>,
    pub(crate) uses: Vec<Use>,
    pub(crate) teleports: Vec<Cursor>,

    // The rest is as after the last message, and serves only to apply the next.
    /// The placeholders and created objects.
    pub(crate) alive: FxHashSet<EntityIndex>,
    /// In a stream, all that is kept of the entities that are gone. A replay retires none.
    pub(crate) retired: FxHashMap<Guid, Life>,
    pub(crate) range: Range,
    /// When the last CreatePlayer came.
    pub(crate) entered: Option<Time>,
    /// Whether the client reports its own movement. If it is not in the capture, the echoes must serve.
    pub(crate) client_moves: bool,
    /// When the server last teleported the player or forced its position.
    pub(crate) player_moved: Option<Time>,
    /// The player's, as the server last showed it.
    pub(crate) run_rate: Option<f32>,
}

impl World {
    pub(crate) fn entity(&self, guid: Guid) -> Option<&Entity> {
        self.by_guid.get(&guid).map(|index| &self.entities[index.0 as usize])
    }

    pub(crate) fn guid(&self, index: EntityIndex) -> Guid {
        self.entities[index.0 as usize].guid
    }

    pub(crate) fn present_at(&self, cursor: Cursor) -> impl Iterator<Item = &Entity> {
        let placed = self.roster.at(cursor).into_iter().map(|index| &self.entities[index.0 as usize]);
        placed.filter(move |entity| self.grounded_holder(entity, cursor).is_some())
    }

    /// The entity itself if it is on the ground, or else the one there that carries it.
    pub(crate) fn grounded_holder<'a>(&'a self, mut entity: &'a Entity, cursor: Cursor) -> Option<&'a Entity> {
        for _ in 0..LONGEST_HOLDER_CHAIN {
            match entity.place_at(cursor) {
                Place::Ground => return Some(entity),
                Place::Held(attachment) => entity = self.entity(attachment.holder)?,
                Place::Nowhere => break,
            }
        }
        None
    }
}
