//! How a leg begins. A report gives only a place, so the rest is taken from the wire, and never from the leg before.

use glam::Vec3;

use super::leg::{LegStart, Sample};
use super::object::ClientObject;
use crate::assets::RigRequest;
use crate::motion::Sequencer;
use crate::physics::{self, Body, Contact, Destination, Land, Obstacle, Steering, Surroundings};
use crate::types::{CellId, Cursor, DescriptionFlags, Guid, ItemType, Movement, PhysicsState, Position, Time};
use crate::world::Session;
use crate::world::reported::entity::{ClientInput, Entity, Footing};
use crate::world::reported::travel::{Steer, WorldTransform, usable_speed};

/// How many reports back the ground under a jump is looked for.
const MOST_REPORTS_IN_THE_AIR: usize = 32;
/// A velocity that is older than this says nothing of a report in the air.
const LONGEST_JUMP: Time = Time(5_000_000_000);
/// With no game files, the floor is this many metres below where a missile is launched.
const FLIGHT_HEIGHT: f32 = 1.5;
/// A MoveTo goes on after its estimated arrival if a report is this many metres short, unless it is older than this.
const FAR_FROM_ARRIVAL: f64 = 1.0;
const LONGEST_DELAYED_MOVE: Time = Time(30_000_000_000);
/// The flag of a MoveTo that measures its distance less the two radii.
const BETWEEN_EDGES: u32 = 0x400;

pub(super) struct Departure {
    cursor: Cursor,
    position: Position,
    footing: Footing,
    pub(super) velocity: Vec3,
    /// For a report in the air, how long ago the velocity was sent.
    velocity_age: Time,
    pub(super) land: Land,
    /// Whether the land is that of the game files, and not a level floor.
    has_land: bool,
}

impl Departure {
    pub(super) fn new(session: &Session<'_>, entity: &Entity, start: LegStart) -> Self {
        let cursor = start.cursor;
        let report = &entity.reports[start.report];
        let mut position = report.value.position;
        let mut footing = report.value.footing;
        if let Some(estimate) = entity.estimated_at(cursor).filter(|_| cursor != report.since) {
            position = Position::in_world(position.cell, estimate.origin, estimate.rotation);
            footing = Footing::Ground;
        }
        let earlier = entity.reports[..=start.report].iter().rev().take(MOST_REPORTS_IN_THE_AIR);
        let mut take_offs = earlier.filter(|it| it.value.footing != Footing::Air || !it.value.is_continuous);
        let take_off = take_offs.next().unwrap_or(report);
        let oldest =
            if footing == Footing::Air { take_off.since.time.max(cursor.time - LONGEST_JUMP) } else { cursor.time };
        let vectors = entity.vectors.at(cursor).filter(|vectors| vectors.since.time >= oldest);
        let velocity = vectors.map_or(Vec3::ZERO, |vectors| vectors.value.velocity);

        let mut floor = position.origin[2];
        if footing == Footing::Air {
            floor = floor.min(take_off.value.position.origin[2]);
        }
        if take_off.value.footing == Footing::Unknown && is_launched(entity, take_off.since) {
            floor -= FLIGHT_HEIGHT;
            footing = Footing::Air;
        }
        let land = session.land_at(position.cell);
        Self {
            cursor,
            position,
            footing,
            velocity,
            velocity_age: vectors.map_or(Time::ZERO, |vectors| cursor.time - vectors.since.time),
            has_land: land.is_some(),
            land: land.cloned().unwrap_or_else(|| Land::level(floor)),
        }
    }

    /// Of a body that stays where it was reported.
    pub(super) fn sample(&self) -> Sample {
        Sample {
            time: self.cursor.time,
            transform: WorldTransform::from(&self.position),
            cell: self.position.cell,
            velocity: Vec3::ZERO,
            contact: Contact::Walkable,
            blocked_by: None,
            is_stalled: false,
        }
    }

    pub(super) fn may_fall(&self) -> bool {
        self.footing == Footing::Air || (self.footing == Footing::Unknown && self.has_land)
    }

    /// `object` is the entity's at the start. The body has yet to be placed.
    pub(super) fn body(
        &self,
        session: &Session<'_>,
        entity: &Entity,
        object: &ClientObject,
    ) -> Result<Body, physics::Error> {
        let mut object = object.clone();
        // A placeholder's marker cannot walk.
        if object.physics.is_none() {
            let walker =
                RigRequest { setup: None, table: None, flags: DescriptionFlags::PLAYER, item_type: ItemType::CREATURE };
            object.sequencer = Sequencer::start(session.replay.assets().rig(&walker), self.cursor.time);
            if let Some(ClientInput::Motion(state, _)) = object.last_command.map(|index| &entity.inputs[index].value) {
                object.sequencer.apply(state);
            }
        }
        Body::with_animation(session.physical_object(entity, &object, self.cursor), &self.position, object.sequencer)
    }

    /// Puts the body where it was reported, with its velocity. Returns false if it was left in the air for lack of
    /// anything to stand on.
    pub(super) fn place(&self, body: &mut Body, obstacles: &[Obstacle]) -> Result<bool, physics::Error> {
        let around = Surroundings::new(&self.land, obstacles);
        let has_gravity = body.object().state.contains(PhysicsState::GRAVITY);
        match self.footing {
            Footing::Unknown if self.may_fall() && has_gravity => body.stand_or_fall(&around)?,
            footing => body.correct(&self.position, footing != Footing::Air, &around)?,
        }
        if self.velocity != Vec3::ZERO {
            let fallen = if has_gravity { physics::GRAVITY * self.velocity_age.seconds() } else { 0.0 };
            body.set_velocity((self.velocity - Vec3::Z * fallen as f32).into(), [0.0; 3])?;
        }
        Ok(self.footing == Footing::Air || body.contact() != Contact::None)
    }

    /// The MoveTo or TurnTo that is under way.
    pub(super) fn steer<'a>(&self, entity: &'a Entity) -> Option<&'a Steer> {
        let time = self.cursor.time;
        let steer = entity.steers.at(self.cursor).map(|record| &record.value).filter(|it| time < it.interrupted)?;
        let is_short = steer.moves && steer.still_to_go(self.position.world()) > FAR_FROM_ARRIVAL;
        let is_held_up = is_short && time - steer.start < LONGEST_DELAYED_MOVE;
        (steer.start == time || steer.is_active(time) || is_held_up).then_some(steer)
    }
}

/// Whether the message at the cursor created the entity as a missile.
fn is_launched(entity: &Entity, cursor: Cursor) -> bool {
    let input = entity.inputs.at(cursor).map(|record| &record.value);
    matches!(input, Some(ClientInput::Spawn(spawn)) if spawn.state.contains(PhysicsState::MISSILE))
}

/// A MoveTo or TurnTo in the terms of physics. `target` is its own, if that is on the ground.
pub(super) fn steering_order(steer: &Steer, target: Option<Guid>, cell: CellId) -> Steering {
    let mut order = Steering::new(Destination::Heading);
    let parameters = match steer.movement {
        Movement::MoveTo { goal, parameters, run_rate, .. } => {
            let goal = steer.goal.map_or(goal, |point| Position::in_world(cell, point, glam::Quat::IDENTITY));
            order.destination = target.map_or(Destination::Position(goal), Destination::Object);
            order.heading = parameters.heading;
            order.run_rate = Some(usable_speed(run_rate));
            parameters
        }
        Movement::TurnTo { heading, parameters, .. } => {
            order.destination = target.map_or(Destination::Heading, Destination::FacingObject);
            order.heading = heading;
            parameters
        }
        Movement::State(_) => return order,
    };
    order.stance = Some(steer.stance);
    order.flags = parameters.flags;
    order.speed = usable_speed(parameters.speed);
    // With a stop distance of less than a step, a mover can step over its goal and circle it for ever.
    let step = (steer.metres_a_second * Body::STEP.seconds()) as f32;
    let is_between_origins = parameters.flags & BETWEEN_EDGES == 0;
    let is_too_fine = is_between_origins && parameters.stop_distance < step;
    order.stop_distance = if is_too_fine { step } else { parameters.stop_distance };
    order.least_distance = parameters.least_distance;
    order.run_threshold = parameters.run_threshold;
    // A schema may leave it out.
    if parameters.fail_distance > 0.0 {
        order.fail_distance = parameters.fail_distance;
    }
    order
}
