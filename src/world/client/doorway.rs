//! A door that cannot turn solid, because someone stands in it.

use super::checkpoints::RigLoading;
use super::object::ClientObject;
use crate::physics::{Kind, Obstacle};
use crate::types::{Cursor, Guid, PhysicsState, Time};
use crate::world::reported::entity::{ClientInput, Entity};
use crate::world::{Cause, CauseKind, Session};

/// How many reports and commands of those in a doorway are followed. After that, only the present is looked at.
const MOST_CHANGES: usize = 64;

/// Why a door stays Ethereal after its hook.
#[derive(Clone, Copy, Debug)]
pub(in crate::world) struct Occupancy {
    pub(in crate::world) cause: Cause,
    /// The first time at which the doorway may be free.
    pub(super) until: Time,
}

impl Session<'_> {
    /// If a cause is an entity's hook that has to wait for someone in the doorway, the cause that says so.
    pub(in crate::world) fn held_up_hook(&self, guid: Guid, hook: &Cause) -> Option<Cause> {
        let CauseKind::Hook { name: "Ethereal", stand_in: false, .. } = hook.kind else { return None };
        let cause = self.entity_at(guid, hook.at)?.causes.physics_state?;
        matches!(cause.kind, CauseKind::Occupied { .. }).then_some(cause)
    }

    /// Whether someone has stood in the entity, as reported, ever since its hook tried to clear Ethereal.
    ///
    /// It takes the game's own door: a stand-in's leaf is too rough a guess at where the doorway is.
    pub(in crate::world) fn occupancy(
        &self,
        door: &Entity,
        object: &ClientObject,
        cursor: Cursor,
    ) -> Option<Occupancy> {
        let physics = object.physics.filter(|physics| !physics.value.contains(PhysicsState::ETHEREAL))?;
        let CauseKind::Hook { name: "Ethereal", stand_in: false, .. } = physics.cause.kind else { return None };
        let hook = physics.cause.at;
        let mut inputs = door.inputs[door.inputs.count_at(hook)..door.inputs.count_at(cursor)].iter();
        // A SetState makes no such test.
        let was_set = inputs.len() > MOST_CHANGES || inputs.any(|it| matches!(it.value, ClientInput::State(_)));
        if was_set || door.kind_at(cursor) != Kind::Item {
            return None;
        }
        let position = door.reports.at(hook)?.value.position;
        let closing = self.replay.client.object_at(self.id, door, hook, RigLoading::Wait);
        let leaf =
            Obstacle::new(&self.physical_object(door, &closing, hook), &position, Some(&closing.sequencer)).ok()?;

        // Who stands in it at a time, and until when at least.
        let occupant_at = |time: Time| -> Option<(Guid, Time)> {
            let near = self.neighbours(door.guid, position.world(), time);
            near.filter(|other| other.kind_at(Cursor::after_all_at(time)) != Kind::Item).find_map(|other| {
                let solid = self.solid_at(other, time);
                Some((leaf.occupant(solid.obstacle.as_slice())?, solid.until))
            })
        };
        let mut found = occupant_at(hook.time)?;
        for _ in 0..MOST_CHANGES {
            if found.1 <= cursor.time {
                found = occupant_at(found.1)?;
            }
        }
        let (occupant, until) = if found.1 <= cursor.time { occupant_at(cursor.time)? } else { found };
        Some(Occupancy { cause: Cause { kind: CauseKind::Occupied { occupant }, ..physics.cause }, until })
    }
}
