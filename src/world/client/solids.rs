//! The other entities as a mover meets them: each where it was reported, in the pose and with the flags that it has then.
//!
//! Nothing here is simulated, so no entity's movement depends on another's.

use glam::DVec3;

use super::census::Census;
use super::checkpoints::RigLoading;
use super::object::ClientObject;
use crate::assets::HookEffect;
use crate::physics::{self, Body, Kind, Obstacle, PkStatus};
use crate::types::{Cursor, Guid, PhysicsState, Position, Time};
use crate::world::reported::entity::{Entity, Place};
use crate::world::reported::history::Record;
use crate::world::search::count_while;
use crate::world::{CauseKind, Session};

/// A mover looks for its neighbours again in each census, and when it has gone this many metres.
const LOOK_AGAIN_BEYOND: f64 = 6.0;

/// An entity as an obstacle, for as long as it stays the same.
#[derive(Clone, Debug)]
pub(super) struct Solid {
    /// `None` if it is not on the ground, or physics cannot work with its place or size.
    pub(super) obstacle: Option<Obstacle>,
    since: Time,
    /// The first time at which it may be different.
    pub(super) until: Time,
}

impl Entity {
    /// A placeholder is taken for a creature, since little else moves.
    pub(super) fn kind_at(&self, cursor: Cursor) -> Kind {
        match self.lives.at(cursor).and_then(|life| life.value.description.as_ref()) {
            Some(description) => Kind::of(description.flags, description.item_type),
            None if self.guid.is_a_players() => Kind::Player(PkStatus::Peaceful),
            None => Kind::Creature,
        }
    }
}

impl<'a> Session<'a> {
    /// What physics needs to know of an entity. `object` is the entity's at the cursor.
    pub(super) fn physical_object(&self, entity: &Entity, object: &ClientObject, cursor: Cursor) -> physics::Object {
        let files = &self.replay.client.movement.files;
        let mut physical =
            physics::Object::new(entity.guid, entity.kind_at(cursor), files, object.sequencer.rig().clone());
        physical.state = object.physics.map_or(PhysicsState::GRAVITY, |physics| physics.value);
        physical.scale = object.scale;
        physical
    }

    /// The entity as an obstacle, after every message of a time.
    pub(super) fn solid_at(&self, entity: &Entity, time: Time) -> Solid {
        let cursor = Cursor::after_all_at(time);
        let spans = [
            unchanged_span(&entity.inputs, cursor),
            unchanged_span(&entity.reports, cursor),
            unchanged_span(&entity.whereabouts, cursor),
        ];
        let [since, until] = spans.into_iter().fold([Time::ZERO, Time::MAX], |a, b| [a[0].max(b[0]), a[1].min(b[1])]);
        let key = (self.id, entity.guid, since);
        let cache = &self.replay.client.movement;
        if let Some(solid) = cache.solids().get(&key).filter(|solid| (solid.since..solid.until).contains(&time)) {
            return solid.clone();
        }
        let solid = self.new_solid(entity, cursor, [since, until]);
        cache.solids().put(key, solid.clone());
        solid
    }

    /// No message changes the entity from `since` to `until`.
    fn new_solid(&self, entity: &Entity, cursor: Cursor, [since, until]: [Time; 2]) -> Solid {
        let time = cursor.time;
        let mut solid = Solid { obstacle: None, since, until };
        let Some(report) = entity.reports.at(cursor).filter(|_| entity.place_at(cursor) == Place::Ground) else {
            return solid;
        };
        let object = self.replay.client.object_at(self.id, entity, cursor, RigLoading::Wait);
        let mut physical = self.physical_object(entity, &object, cursor);
        let is_posed = physical.state.contains(PhysicsState::HAS_PHYSICS_BSP);
        // Its animation may have changed it after the last message.
        if is_posed || object.physics.is_some_and(|it| it.cause.kind != CauseKind::Message) {
            solid.since = time;
        }
        let changes_pose = is_posed && (object.is_steering() || object.sequencer.queue().any(|clip| !clip.is_still()));
        if changes_pose || object.sequencer.queued_hooks().any(|hook| matches!(hook, HookEffect::Ethereal(_))) {
            solid.until = time + Time(1);
        }
        if let Some(occupancy) = self.occupancy(entity, &object, cursor) {
            physical.state = physical.state.with(PhysicsState::ETHEREAL, true);
            solid.until = solid.until.min(occupancy.until);
        }
        // Nothing is known of a placeholder's shape, but a mover can still head for it.
        if object.physics.is_none() {
            physical.state = PhysicsState::ETHEREAL;
        }
        solid.obstacle = Obstacle::new(&physical, &report.value.position, Some(&object.sequencer)).ok();
        solid
    }

    /// The entity as others meet it, if it is on the ground.
    pub(crate) fn obstacle_at(&self, guid: Guid, time: Time) -> Option<Obstacle> {
        self.solid_at(self.world.entity(guid)?, time).obstacle
    }

    /// How far an entity gets on its way from one position to another, among the land and what is fixed in place.
    ///
    /// It is `None` where the game files have no land. Doors and creatures are left out: they change meanwhile.
    pub(crate) fn passage(
        &self,
        guid: Guid,
        cursor: Cursor,
        [from, to]: [&Position; 2],
    ) -> Option<Result<physics::Passage, physics::Error>> {
        let land = self.land_at(from.cell)?;
        let entity = self.world.entity(guid)?;
        let object = self.replay.client.object_at(self.id, entity, cursor, RigLoading::Wait);
        Some(self.physical_object(entity, &object, cursor).passage(from, to, &physics::Surroundings::new(land, &[])))
    }
}

/// When the record at the cursor came, and when the next does.
fn unchanged_span<T>(history: &[Record<T>], cursor: Cursor) -> [Time; 2] {
    let (seen, later) = history.split_at(count_while(history, |record| record.since <= cursor));
    [seen.last().map_or(Time::ZERO, |it| it.since.time), later.first().map_or(Time::MAX, |it| it.since.time)]
}

/// The obstacles around one mover, kept up to date as it goes.
#[derive(Debug, Default)]
pub(super) struct Neighbourhood {
    pub(super) obstacles: Vec<Obstacle>,
    members: Vec<Member>,
    /// Where and from which census the members were chosen, and what the mover was heading for.
    chosen: Option<(DVec3, i64, Option<Guid>)>,
}

#[derive(Debug)]
struct Member {
    guid: Guid,
    /// The first time at which its obstacle may be out of date.
    until: Time,
    /// Whether it has an entry among the obstacles.
    is_solid: bool,
}

impl Neighbourhood {
    /// Brings the obstacles up to a time. `target` is among them however far away it is.
    pub(super) fn update(&mut self, session: &Session<'_>, body: &Body, time: Time, target: Option<Guid>) {
        let point = body.world_place().1;
        let census = Census::number(time);
        let is_current = self.chosen.is_some_and(|(centre, chosen, old_target)| {
            chosen == census && centre.distance(point) < LOOK_AGAIN_BEYOND && old_target == target
        });
        if !is_current {
            let near = session.neighbours(body.object().id, point, time);
            let guids = near.map(|entity| entity.guid).filter(|&guid| Some(guid) != target).chain(target);
            self.members = guids.map(|guid| Member { guid, until: time, is_solid: false }).collect();
            self.obstacles.clear();
            self.chosen = Some((point, census, target));
        }
        let mut place = 0;
        for member in &mut self.members {
            if member.until <= time
                && let Some(entity) = session.world.entity(member.guid)
            {
                let Solid { obstacle, until, .. } = session.solid_at(entity, time);
                let obstacle = obstacle.map(|obstacle| obstacle.yielding_to(body));
                let old = place..place + usize::from(member.is_solid);
                member.until = until;
                member.is_solid = obstacle.is_some();
                self.obstacles.splice(old, obstacle);
            }
            place += usize::from(member.is_solid);
        }
    }

    pub(super) fn has(&self, guid: Guid) -> bool {
        self.members.iter().any(|member| member.guid == guid && member.is_solid)
    }
}
