//! One session's world, as the wire told it, and the questions that need no assets.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::entity::{Description, Entity, EntityIndex, Place, Status};
use super::history::History;
use super::range::Range;
use super::roster::Roster;
use super::travel::Spot;
use super::verdict::Ruling;
use crate::types::{Cursor, Guid, MessageId, Position, Time};

/// A holder's holder is followed this far, which also ends a loop of objects that hold each other.
const DEEPEST_HOLDER: usize = 8;

/// The client's Use of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Use {
    pub(crate) cursor: Cursor,
    pub(crate) target: Guid,
}

/// The entities of one session.
#[derive(Default)]
pub(crate) struct World {
    pub(super) entities: Vec<Entity>,
    pub(super) by_guid: FxHashMap<Guid, EntityIndex>,
    pub(super) roster: Roster,
    pub(super) players: History<Guid>,
    pub(super) rulings: Vec<Ruling>,
    pub(super) uses: Vec<Use>,
    pub(super) teleports: Vec<Cursor>,

    // The rest is as after the last message, and serves only to apply the next.
    /// The placeholders and created objects.
    pub(super) alive: FxHashSet<EntityIndex>,
    pub(super) range: Range,
    /// When the last CreatePlayer came.
    pub(super) entered: Option<Time>,
    /// Whether the client reports its own movement. If it is not in the capture, the echoes must serve.
    pub(super) client_moves: bool,
    /// When the server last teleported the player or forced its position.
    pub(super) player_moved: Option<Time>,
    /// The player's, as the server last showed it.
    pub(super) run_rate: Option<f32>,
}

impl World {
    pub(super) fn entity(&self, guid: Guid) -> Option<&Entity> {
        self.by_guid.get(&guid).map(|index| &self.entities[index.0 as usize])
    }

    /// The client's own player.
    pub(crate) fn player_at(&self, cursor: Cursor) -> Option<Guid> {
        self.players.at(cursor).map(|record| record.value)
    }

    /// When the first entity came into the scene.
    pub(crate) fn first_placement(&self) -> Option<Cursor> {
        self.roster.first()
    }

    /// How often the entity has been made anew.
    pub(crate) fn spawns_at(&self, guid: Guid, cursor: Cursor) -> usize {
        let count = |entity: &Entity| entity.spawns.partition_point(|&cue| entity.cues[cue as usize].since <= cursor);
        self.entity(guid).map_or(0, count)
    }

    /// How many commands and states an entity is given after `from` and until `to`.
    pub(crate) fn cues_between(&self, guid: Guid, from: Cursor, to: Cursor) -> usize {
        self.entity(guid).map_or(0, |entity| entity.cues.count_at(to).saturating_sub(entity.cues.count_at(from)))
    }

    /// Every Use, in order.
    pub(crate) fn uses(&self) -> &[Use] {
        &self.uses
    }

    /// The Use whose message has just arrived.
    pub(crate) fn use_at(&self, cursor: Cursor) -> Option<&Use> {
        self.uses().get(self.uses().binary_search_by_key(&cursor, |used| used.cursor).ok()?)
    }

    pub(crate) fn teleports(&self) -> &[Cursor] {
        &self.teleports
    }

    /// Every message that was not simply applied, in order.
    pub(crate) fn rulings(&self) -> &[Ruling] {
        &self.rulings
    }

    pub(crate) fn ruling(&self, message: MessageId) -> Option<&Ruling> {
        let first = self.rulings.partition_point(|ruling| ruling.message < message);
        self.rulings.get(first).filter(|ruling| ruling.message == message)
    }

    /// How many entities have been mentioned. They are the first so many indices.
    pub(crate) fn count_at(&self, cursor: Cursor) -> usize {
        self.entities.partition_point(|entity| entity.first_mention() <= cursor)
    }

    pub(crate) fn guid(&self, index: EntityIndex) -> Guid {
        self.entities[index.0 as usize].guid
    }

    /// Every entity mentioned so far, in order of first mention.
    pub(crate) fn mentioned_at(&self, cursor: Cursor) -> impl Iterator<Item = Guid> {
        self.entities[..self.count_at(cursor)].iter().map(|entity| entity.guid)
    }

    /// The entities in the scene, in order of first mention.
    pub(crate) fn scene_at(&self, cursor: Cursor) -> Vec<Guid> {
        self.present_at(cursor).map(|entity| entity.guid).collect()
    }

    pub(super) fn present_at(&self, cursor: Cursor) -> impl Iterator<Item = &Entity> {
        let placed = self.roster.at(cursor).into_iter().map(|index| &self.entities[index.0 as usize]);
        placed.filter(move |entity| self.grounded_holder(entity, cursor).is_some())
    }

    /// The entity itself if it is on the ground, or else the one there that carries it.
    pub(super) fn grounded_holder<'a>(&'a self, mut entity: &'a Entity, cursor: Cursor) -> Option<&'a Entity> {
        for _ in 0..DEEPEST_HOLDER {
            match entity.place_at(cursor) {
                Place::Ground => return Some(entity),
                Place::Held(attachment) => entity = self.entity(attachment.holder)?,
                Place::Nowhere => break,
            }
        }
        None
    }

    /// As last reported.
    pub(crate) fn position_at(&self, guid: Guid, cursor: Cursor) -> Option<&Position> {
        self.entity(guid)?.reports.at(cursor).map(|record| &record.value.position)
    }

    /// What the entity was at the cursor, as its last CreateObject said.
    pub(crate) fn description_at(&self, guid: Guid, cursor: Cursor) -> Option<&Arc<Description>> {
        self.entity(guid)?.lives.at(cursor)?.value.description.as_ref()
    }

    /// The entity's first CreateObject after the cursor.
    pub(crate) fn next_creation(&self, guid: Guid, cursor: Cursor) -> Option<(Cursor, &Arc<Description>)> {
        let lives = &self.entity(guid)?.lives;
        let record = lives[lives.count_at(cursor)..].iter().find(|record| record.value.status == Status::Created)?;
        Some((record.since, record.value.description.as_ref()?))
    }

    pub(crate) fn first_mention(&self, guid: Guid) -> Option<Cursor> {
        self.entity(guid).map(Entity::first_mention)
    }

    /// Every entity that ever had this name, in any letter case.
    pub(crate) fn named(&self, name: &str) -> Vec<Guid> {
        let name = name.to_lowercase();
        let has_name = |description: &Arc<Description>| description.name.to_lowercase() == name;
        let named =
            |entity: &&Entity| entity.lives.iter().filter_map(|life| life.value.description.as_ref()).any(has_name);
        self.entities.iter().filter(named).map(|entity| entity.guid).collect()
    }

    /// Where the entity, or the one that carries it, is drawn; where it was last, if it has left.
    pub(crate) fn spot_at(&self, guid: Guid, cursor: Cursor) -> Option<Spot> {
        let entity = self.entity(guid)?;
        self.grounded_holder(entity, cursor).unwrap_or(entity).spot_at(cursor)
    }

    /// Where the entity was last reported, and where a MoveTo since then ends. At rest it is at one of them.
    pub(crate) fn stops_at(&self, guid: Guid, cursor: Cursor) -> impl Iterator<Item = DVec3> {
        let entity = self.entity(guid);
        let report = entity.and_then(|entity| entity.reports.at(cursor));
        let steer = entity.and_then(|entity| entity.steers.at(cursor));
        let steer = steer.filter(|steer| report.is_some_and(|report| steer.since >= report.since));
        let end = steer.and_then(|steer| steer.value.spot(Time::MAX)).map(|spot| spot.origin);
        report.map(|report| report.value.position.world()).into_iter().chain(end)
    }

    /// Whether it is in the scene, or would be for a client that forgets nothing for its distance.
    pub(crate) fn may_be_present(&self, guid: Guid, cursor: Cursor) -> bool {
        let is_present = |entity| self.grounded_holder(entity, cursor).is_some();
        self.entity(guid).is_some_and(|entity| is_present(entity) || entity.is_out_of_range_at(cursor))
    }

    /// The positions reported in the last `span`, oldest first, back to the last jump and at most `most`.
    pub(crate) fn trail(&self, guid: Guid, cursor: Cursor, span: Time, most: usize) -> Vec<DVec3> {
        let Some(entity) = self.entity(guid) else { return Vec::new() };
        let mut trail = Vec::new();
        for record in entity.reports[..entity.reports.count_at(cursor)].iter().rev().take(most) {
            let point = record.value.position.world();
            if trail.last().is_some_and(|later: &DVec3| later.distance(point) > 30.0) {
                break;
            }
            trail.push(point);
            if record.since.time < cursor.time - span {
                break;
            }
        }
        trail.reverse();
        trail
    }
}
