//! Where an entity is. The state, the scene, the camera and the findings all take it from here.

use glam::Vec3;

use super::effects::turned;
use super::object::ClientObject;
use crate::types::{Cursor, Guid, PhysicsState, Time};
use crate::world::Session;
use crate::world::reported::entity::{Entity, Place};
use crate::world::reported::travel::WorldTransform;

/// How long a missile flies on after its last report.
const LONGEST_FLIGHT: Time = Time(5_000_000_000);
/// How many changes of velocity one flight can have. It bounds the cost of a question.
const MOST_FLIGHT_LEGS: usize = 8;

impl ClientObject {
    /// Where the entity is, if it ever had a position. The object must have been advanced to the cursor.
    pub(crate) fn transform(&self, entity: &Entity, cursor: Cursor) -> Option<WorldTransform> {
        let report = entity.reports.at(cursor)?;
        let mut transform = entity.interpolated_at(cursor)?;
        if let Some(vectors) = entity.vectors.at(cursor) {
            let since = vectors.since.time.max(report.since.time);
            transform.rotation = turned(vectors.value.omega, cursor.time - since) * transform.rotation;
        }
        transform.rotation = self.effects.spin(cursor.time) * transform.rotation;
        if self.physics.is_some_and(|physics| physics.value.contains(PhysicsState::MISSILE)) {
            transform.origin = report.value.position.world() + flight(entity, report.since.time, cursor).as_dvec3();
        }
        Some(transform)
    }
}

impl Session<'_> {
    /// Where the entity is, or the one that carries it. For one that has left the scene, it is where it was last.
    pub(crate) fn transform_at(&self, guid: Guid, cursor: Cursor) -> Option<WorldTransform> {
        let entity = self.world.entity(guid)?;
        let entity = self.world.grounded_holder(entity, cursor).unwrap_or(entity);
        let departure = entity.whereabouts.at(cursor).filter(|record| record.value.place != Place::Ground);
        let last_report = entity.reports.at(cursor)?.since;
        let cursor = departure.map_or(cursor, |departure| departure.since.max(last_report));
        self.replay.client.object_at(self.id, entity, cursor, self.rig_loading).transform(entity, cursor)
    }
}

/// How far a missile has flown since the report at `launch`. The server reports little more than that.
fn flight(entity: &Entity, launch: Time, cursor: Cursor) -> Vec3 {
    let legs = &entity.vectors[..entity.vectors.count_at(cursor)];
    let mut end = cursor.time.min(launch + LONGEST_FLIGHT);
    let mut flown = Vec3::ZERO;
    for leg in legs.iter().rev().take(MOST_FLIGHT_LEGS) {
        let start = leg.since.time.max(launch).min(end);
        flown += leg.value.velocity * (end - start).seconds() as f32;
        end = start;
    }
    flown
}
