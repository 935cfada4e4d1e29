//! What a session can tell from the wire alone.

use std::sync::Arc;

use glam::DVec3;

use super::entity::{Description, Entity, Status};
use super::outcome::ApplyOutcome;
use super::world::Use;
use crate::types::{Cursor, Guid, MessageId, Position, Time};
use crate::world::Session;

impl<'a> Session<'a> {
    /// The client's own player.
    pub(crate) fn player_at(&self, cursor: Cursor) -> Option<Guid> {
        self.world.players.at(cursor).map(|record| record.value)
    }

    pub(crate) fn is_ever_player(&self, guid: Guid) -> bool {
        self.world.players.iter().any(|record| record.value == guid)
    }

    /// When the first entity came into the scene.
    pub(crate) fn first_placement(&self) -> Option<Cursor> {
        self.world.placements.first()
    }

    /// How many commands and states an entity is given after `from` and until `to`.
    pub(crate) fn inputs_between(&self, guid: Guid, from: Cursor, to: Cursor) -> usize {
        self.world
            .entity(guid)
            .map_or(0, |entity| entity.inputs.count_at(to).saturating_sub(entity.inputs.count_at(from)))
    }

    /// Every Use, in order.
    pub(crate) fn uses(&self) -> &'a [Use] {
        &self.world.uses
    }

    /// The Use whose message has just arrived.
    pub(crate) fn use_at(&self, cursor: Cursor) -> Option<&'a Use> {
        self.uses().get(self.uses().binary_search_by_key(&cursor, |used| used.cursor).ok()?)
    }

    pub(crate) fn teleports(&self) -> &'a [Cursor] {
        &self.world.teleports
    }

    /// Every message that was not simply applied, in order.
    pub(crate) fn apply_outcomes(&self) -> &'a [ApplyOutcome] {
        &self.world.apply_outcomes
    }

    pub(crate) fn apply_outcome(&self, message: MessageId) -> Option<&'a ApplyOutcome> {
        let first = self.world.apply_outcomes.partition_point(|outcome| outcome.message < message);
        self.world.apply_outcomes.get(first).filter(|outcome| outcome.message == message)
    }

    /// How many entities have been mentioned so far.
    pub(crate) fn mention_count_at(&self, cursor: Cursor) -> usize {
        self.world.entities.partition_point(|entity| entity.first_mention() <= cursor)
    }

    /// Every entity mentioned so far, in order of first mention.
    pub(crate) fn mentioned_at(&self, cursor: Cursor) -> impl Iterator<Item = Guid> + use<'a> {
        self.world.entities[..self.mention_count_at(cursor)].iter().map(|entity| entity.guid)
    }

    /// The entities in the scene, in order of first mention.
    pub(crate) fn guids_in_scene(&self, cursor: Cursor) -> Vec<Guid> {
        self.world.present_at(cursor).map(|entity| entity.guid).collect()
    }

    /// As last reported.
    pub(crate) fn position_at(&self, guid: Guid, cursor: Cursor) -> Option<&'a Position> {
        self.world.entity(guid)?.reports.at(cursor).map(|record| &record.value.position)
    }

    /// What the entity was at the cursor, as its last CreateObject said.
    pub(crate) fn description_at(&self, guid: Guid, cursor: Cursor) -> Option<&'a Arc<Description>> {
        self.world.entity(guid)?.lives.at(cursor)?.value.description.as_ref()
    }

    /// Whether the client has the entity, and since when that is so.
    pub(crate) fn status_at(&self, guid: Guid, cursor: Cursor) -> Option<(Status, Cursor)> {
        self.world.entity(guid)?.lives.at(cursor).map(|life| (life.value.status, life.since))
    }

    /// The entity's first CreateObject after the cursor.
    pub(crate) fn next_creation(&self, guid: Guid, cursor: Cursor) -> Option<(Cursor, &'a Arc<Description>)> {
        let lives = &self.world.entity(guid)?.lives;
        let record = lives[lives.count_at(cursor)..].iter().find(|record| record.value.status == Status::Created)?;
        Some((record.since, record.value.description.as_ref()?))
    }

    pub(crate) fn first_mention(&self, guid: Guid) -> Option<Cursor> {
        self.world.entity(guid).map(Entity::first_mention)
    }

    /// Every entity that ever had this name, in any letter case.
    pub(crate) fn entities_named(&self, name: &str) -> Vec<Guid> {
        let name = name.to_lowercase();
        let has_name = |description: &Arc<Description>| description.name.to_lowercase() == name;
        let named =
            |entity: &&Entity| entity.lives.iter().filter_map(|life| life.value.description.as_ref()).any(has_name);
        self.world.entities.iter().filter(named).map(|entity| entity.guid).collect()
    }

    /// Where the entity was last reported, and where a MoveTo since then ends. At rest it is at one of them.
    pub(crate) fn stops_at(&self, guid: Guid, cursor: Cursor) -> impl Iterator<Item = DVec3> + use<'a> {
        let entity = self.world.entity(guid);
        let report = entity.and_then(|entity| entity.reports.at(cursor));
        let steer = entity.and_then(|entity| entity.steers.at(cursor));
        let steer = steer.filter(|steer| report.is_some_and(|report| steer.since >= report.since));
        let end = steer.and_then(|steer| steer.value.transform(Time::MAX)).map(|transform| transform.origin);
        report.map(|report| report.value.position.world()).into_iter().chain(end)
    }

    /// Whether it is in the scene, or would be for a client that forgets nothing for its distance.
    pub(crate) fn may_be_present(&self, guid: Guid, cursor: Cursor) -> bool {
        let is_present = |entity| self.world.grounded_holder(entity, cursor).is_some();
        self.world.entity(guid).is_some_and(|entity| is_present(entity) || entity.is_out_of_range_at(cursor))
    }

    /// The positions reported in the last `span`, oldest first, back to the last jump and at most `most`.
    pub(crate) fn trail(&self, guid: Guid, cursor: Cursor, span: Time, most: usize) -> Vec<DVec3> {
        let Some(entity) = self.world.entity(guid) else { return Vec::new() };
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
