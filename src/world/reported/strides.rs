//! What the wire alone says of an entity's movement. It is cheap, and tells where a simulation is worth its steps.

use glam::{DVec3, Vec3};

use super::entity::{ClientInput, Footing};
use super::travel::{RUN_SPEED, WALK_SPEED};
use crate::types::{Cursor, Guid, MotionCommand, Paced, Position, Stance};
use crate::world::Session;

/// In metres a second at speed 1.
const SIDESTEP_SPEED: f64 = 1.25;
/// A MoveTo with less than this many metres to go is as good as done.
const NEARLY_THERE: f64 = 0.3;

/// Two reports in a row, both on the ground, with no teleport between them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stride {
    pub(crate) guid: Guid,
    pub(crate) from: Position,
    pub(crate) to: Position,
    pub(crate) start: Cursor,
    pub(crate) end: Cursor,
}

/// What an entity's latest command tells it to do, at a player's pace.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Intent {
    /// Metres a second in world axes, from where it was last reported.
    pub(crate) velocity: DVec3,
    /// How many metres it is to go at most.
    pub(crate) range: f64,
    pub(crate) target: Option<Guid>,
    pub(crate) stance: Stance,
}

impl Session<'_> {
    /// The stride that ends with the message at the cursor, if that reports the entity's position.
    pub(crate) fn stride_at(&self, guid: Guid, cursor: Cursor) -> Option<Stride> {
        let reports = &self.world.entity(guid)?.reports;
        let [.., from, to] = &reports[..reports.count_at(cursor)] else { return None };
        let is_grounded = from.value.footing != Footing::Air && to.value.footing != Footing::Air;
        (to.since == cursor && to.value.is_continuous && is_grounded).then_some(Stride {
            guid,
            from: from.value.position,
            to: to.value.position,
            start: from.since,
            end: cursor,
        })
    }

    /// `None` if it has had no command, or no position.
    pub(crate) fn intent_at(&self, guid: Guid, cursor: Cursor) -> Option<Intent> {
        let entity = self.world.entity(guid)?;
        let position = &entity.reports.at(cursor)?.value.position;
        let state = match &entity.last_command_at(cursor)?.value {
            ClientInput::Motion(state, _) => state,
            ClientInput::Spawn(spawn) => spawn.motion.as_ref()?,
            ClientInput::Steer(number) => {
                let steer = &entity.steers[*number as usize].value;
                let range = steer.still_to_go(position.world());
                let travels = steer.moves && cursor.time < steer.interrupted && range > NEARLY_THERE;
                let way = steer.goal.filter(|_| travels).map_or(DVec3::ZERO, |goal| goal - position.world());
                let velocity = way.normalize_or_zero() * steer.metres_a_second;
                return Some(Intent { velocity, range, target: steer.target, stance: steer.stance });
            }
            ClientInput::State(_) => return None,
        };
        let pace = |motion: Paced| {
            let (direction, speed) = match motion.command {
                MotionCommand::WALK_FORWARD => (Vec3::Y, WALK_SPEED),
                MotionCommand::RUN_FORWARD => (Vec3::Y, RUN_SPEED),
                MotionCommand::SIDESTEP_RIGHT => (Vec3::X, SIDESTEP_SPEED),
                _ => return DVec3::ZERO,
            };
            (position.orientation() * direction * motion.speed).as_dvec3() * speed
        };
        let velocity = state.sidestep.into_iter().chain([state.forward]).map(pace).sum();
        Some(Intent { velocity, range: f64::INFINITY, target: None, stance: state.stance })
    }
}
