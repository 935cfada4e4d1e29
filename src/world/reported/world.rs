//! One session's world, as the wire told it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::entity::{Entity, EntityIndex, Life, Place};
use super::history::History;
use super::outcome::ApplyOutcome;
use super::placements::PlacementLog;
use super::range::RangeCountdowns;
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
    pub(crate) placements: PlacementLog,
    pub(crate) players: History<Guid>,
    pub(crate) apply_outcomes: Vec<ApplyOutcome>,
    pub(crate) uses: Vec<Use>,
    pub(crate) teleports: Vec<Cursor>,

    // The fields below have no history. They hold what is needed to apply the next message.
    /// The placeholders and created objects.
    pub(crate) alive: FxHashSet<EntityIndex>,
    /// In a stream, all that is kept of the entities that are gone. A replay retires none.
    pub(crate) retired: FxHashMap<Guid, Life>,
    pub(crate) range: RangeCountdowns,
    /// When the last CreatePlayer came.
    pub(crate) entered: Option<Time>,
    /// Whether the client reports its own movement. If it does not, the server's echoes move the player.
    pub(crate) client_moves: bool,
    /// When the server last teleported the player or forced its position.
    pub(crate) player_moved: Option<Time>,
    /// When the client sent a Jump that the server has yet to echo.
    pub(crate) player_jumped: Option<Time>,
    /// The player's running speed, as the server last sent it.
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
        let placed = self.placements.at(cursor).into_iter().map(|index| &self.entities[index.0 as usize]);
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
