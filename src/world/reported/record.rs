//! Writing accepted places and movements into an entity's histories.

use super::entity::{ClientInput, Entity, EntityIndex, Footing, Place, PositionReport, Vectors, Whereabouts};
use super::history::Trigger;
use super::travel::{Goal, Steer};
use super::world::World;
use crate::motion::Sender;
use crate::types::{Guid, MotionState, Movement, Position, Time};

/// A client puts an entity at once at a report that is further away than this, in metres.
const LONGEST_STRIDE: f64 = 96.0;

impl World {
    pub(super) fn put(&mut self, index: EntityIndex, whereabouts: Whereabouts, trigger: Trigger) {
        if let Place::Held(attachment) = whereabouts.place {
            self.mention(attachment.holder, trigger);
        }
        let entity = self.entity_mut(index);
        entity.has_left_inventory &= whereabouts.place == Place::Nowhere;
        if entity.whereabouts.latest().copied().unwrap_or_default() != whereabouts {
            entity.whereabouts.push(trigger, whereabouts);
            self.placements.set(trigger.since, index, whereabouts.place != Place::Nowhere);
        }
        self.check_range(index, trigger);
    }

    pub(super) fn put_on_ground(&mut self, index: EntityIndex, placement: Option<u32>, trigger: Trigger) {
        let old = self.entity_mut(index).whereabouts.latest().filter(|old| old.place == Place::Ground);
        let placement = placement.or(old.and_then(|old| old.placement));
        self.put(index, Whereabouts { place: Place::Ground, placement }, trigger);
    }

    fn check_range(&mut self, index: EntityIndex, trigger: Trigger) {
        let entity = self.entity_mut(index);
        let report = entity.reports.latest().filter(|_| entity.place() == Place::Ground);
        let landblock = report.map(|report| report.position.cell.landblock());
        self.range.note(index, landblock, trigger.since);
    }

    /// Records a reported position. With `snap` the entity is put there at once.
    pub(super) fn report(
        &mut self,
        index: EntityIndex,
        position: Position,
        footing: Footing,
        snap: bool,
        trigger: Trigger,
    ) {
        let time = trigger.since.time;
        let entity = self.entity_mut(index);
        let mut is_continuous = false;
        if let Some(last) = entity.reports.last().filter(|_| !snap && entity.place() == Place::Ground) {
            let previous = last.since.time;
            let from = last.value.position.world();
            let to = position.world();
            is_continuous = from.distance(to) <= LONGEST_STRIDE;
            if let Some(steer) = entity.steers.latest_mut() {
                steer.value.observe(time, previous, from, to);
            }
        }
        if snap && let Some(steer) = entity.steers.latest_mut() {
            steer.value.interrupted = steer.value.interrupted.min(time);
        }
        entity.reports.push(trigger, PositionReport { position, footing, is_continuous, jump: None });
        let landblock = Some(position.cell.landblock());
        if self.is_player(index) && self.range.centre != landblock {
            self.range.centre = landblock;
            for other in self.placements.latest() {
                self.check_range(other, trigger);
            }
        }
    }

    pub(super) fn set_vectors(&mut self, index: EntityIndex, vectors: Vectors, trigger: Trigger) {
        let history = &mut self.entity_mut(index).vectors;
        // The same velocity again is another jump.
        if vectors.velocity != glam::Vec3::ZERO || history.latest().copied().unwrap_or_default() != vectors {
            history.push(trigger, vectors);
        }
    }

    /// Records a movement from the server.
    pub(super) fn command(&mut self, index: EntityIndex, movement: Movement, trigger: Trigger) {
        let time = trigger.since.time;
        let here = |world: &Self| world.entities[index.0 as usize].estimated_at(trigger.since);
        let steer = match movement {
            Movement::State(state) => {
                let own = self.client_moves && self.is_player(index);
                let sender = if own { Sender::ServerToPlayer } else { Sender::Server };
                return self.entity_mut(index).play(state, sender, trigger);
            }
            Movement::MoveTo { stance, target, goal, parameters, run_rate } => {
                let point = self.locate(target, trigger).or(Some(goal.world()));
                Steer::move_to(
                    time,
                    stance,
                    here(self),
                    Goal { movement: &movement, target, point, parameters },
                    run_rate,
                )
            }
            Movement::TurnTo { stance, target, heading, parameters } => {
                let point = self.locate(target, trigger);
                Steer::turn_to(
                    time,
                    stance,
                    here(self),
                    Goal { movement: &movement, target, point, parameters },
                    heading,
                )
            }
        };
        let entity = self.entity_mut(index);
        entity.end_steering(time);
        entity.inputs.push(trigger, ClientInput::Steer(entity.steers.len() as u32));
        entity.steers.push(trigger, steer);
    }

    fn locate(&mut self, target: Option<Guid>, trigger: Trigger) -> Option<glam::DVec3> {
        let index = self.mention(target?, trigger);
        let holder = self.grounded_holder(&self.entities[index.0 as usize], trigger.since)?;
        holder.estimated_at(trigger.since).map(|transform| transform.origin)
    }
}

impl Entity {
    pub(super) fn play(&mut self, state: MotionState, sender: Sender, trigger: Trigger) {
        self.end_steering(trigger.since.time);
        self.inputs.push(trigger, ClientInput::Motion(state, sender));
    }

    pub(super) fn end_steering(&mut self, time: Time) {
        if let Some(steer) = self.steers.latest_mut() {
            steer.value.interrupted = steer.value.interrupted.min(time);
            steer.value.is_correctable = false;
        }
    }
}
