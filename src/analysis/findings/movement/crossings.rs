//! A mover that is reported on one side of a closed door or a wall, and next on the other. ACE accepts such a report.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Fault, has_own_rig};
use crate::physics::{self, Blocker};
use crate::types::{Cursor, DescriptionFlags, Guid, MotionCommand, PhysicsState, Position, reasons};
use crate::world::{Session, Stride};

/// Strides shorter than the first cross nothing. Beyond the second, the way between the reports is anyone's guess.
const STRIDE_LENGTHS: std::ops::Range<f64> = 0.2..16.0;
/// The side of the squares by which doors are found, in metres.
const SQUARE: f64 = 16.0;
/// The most doors that are kept for one square. The newest stay.
const MOST_DOORS: usize = 32;
/// A stride that stays this many metres from a door's origin does not cross it.
const DOOR_REACH: f64 = 3.0;
/// The height above a mover's origin at which its way is tested against a door, in metres.
const WAIST: f64 = 0.9;
/// If the simulation ends within this many metres of the report, the mover has found a way round.
const EXPLAINED: f64 = 0.4;
/// A wall has stopped a passage that ends this many metres short.
const STOPPED_SHORT: f32 = 0.6;
/// A way round a wall is tried through points at these distances to each side of the straight way, in metres.
const DETOURS: [f64; 6] = [1.0, -1.0, 2.0, -2.0, 3.5, -3.5];

#[derive(Default)]
pub(super) struct Crossings {
    /// Each door that has been reported in a square, and where.
    doors: FxHashMap<[i32; 2], SmallVec<[(Guid, DVec3); 2]>>,
}

impl Crossings {
    /// Takes note of an entity that has just been given a position, if it is a door.
    pub(super) fn note_door(&mut self, session: Session<'_>, guid: Guid, cursor: Cursor) {
        let is_door = session.description_at(guid, cursor).is_some_and(|it| it.flags.contains(DescriptionFlags::DOOR));
        let Some(point) = is_door.then(|| session.position_at(guid, cursor)).flatten().map(Position::world) else {
            return;
        };
        let doors = self.doors.entry(square_of(point.xy())).or_default();
        doors.retain(|door| door.0 != guid && door.1 != point);
        if doors.len() == MOST_DOORS {
            doors.remove(0);
        }
        doors.push((guid, point));
    }

    pub(super) fn check(&self, session: Session<'_>, stride: &Stride) -> Option<Fault> {
        let [from, to] = [stride.from.world(), stride.to.world()];
        if !STRIDE_LENGTHS.contains(&from.distance(to)) {
            return None;
        }
        let crossed = self.doors_near(from, to).find_map(|door| crosses_door(session, stride, door).transpose());
        let blocker = match crossed.or_else(|| crosses_wall(session, stride).transpose())? {
            Ok(blocker) => blocker,
            Err(error) => return Some(Fault::Physics(error)),
        };
        let mover = session.entity_at(stride.guid, stride.start)?;
        let is_ethereal = mover.physics_state?.contains(PhysicsState::ETHEREAL);
        let is_a_door = matches!(blocker, Blocker::Object(_));
        if (is_ethereal && is_a_door) || session.drift_at(stride.guid, stride.end)?.metres() < EXPLAINED {
            return None;
        }
        let is_sure = match blocker {
            Blocker::Object(door) => has_own_rig(session, door, stride.end),
            _ => !mover.is_stand_in(),
        };
        let what = session.name_blocker(blocker, stride.end);
        let state = if is_a_door { ", which is closed and solid" } else { "" };
        let text = format!("is reported {:.1} m on, through {what}{state}", from.distance(to));
        Some(Fault::Movement { reasons: [reasons::THROUGH_SOLID, reasons::PERHAPS_THROUGH_SOLID], is_sure, text })
    }

    fn doors_near(&self, from: DVec3, to: DVec3) -> impl Iterator<Item = Guid> {
        let [west, south] = square_of(from.min(to).xy() - DOOR_REACH);
        let [east, north] = square_of(from.max(to).xy() + DOOR_REACH);
        let squares = (west..=east).flat_map(move |x| (south..=north).map(move |y| [x, y]));
        let way = to - from;
        let is_near = move |point: DVec3| {
            let along = ((point - from).dot(way) / way.length_squared()).clamp(0.0, 1.0);
            point.distance(from + way * along) < DOOR_REACH
        };
        let doors = squares.filter_map(|square| self.doors.get(&square)).flatten();
        doors.filter(move |door| is_near(door.1)).map(|door| door.0)
    }
}

fn square_of(point: DVec2) -> [i32; 2] {
    (point / SQUARE).floor().as_ivec2().to_array()
}

/// The door, if it was closed and solid from one report to the next and the straight way goes through it.
fn crosses_door(session: Session<'_>, stride: &Stride, guid: Guid) -> Result<Option<Blocker>, physics::Error> {
    if guid == stride.guid || session.inputs_between(guid, stride.start, stride.end) > 0 {
        return Ok(None);
    }
    let Some(leaf) = session.obstacle_at(guid, stride.start.time) else { return Ok(None) };
    leaf.check()?;
    let is_shut = || {
        session.entity_at(guid, stride.start).is_some_and(|door| {
            let is_solid = door.physics_state.is_some_and(|state| !state.contains(PhysicsState::ETHEREAL));
            is_solid && door.cycle != Some(MotionCommand::ON) && !door.sequencer.queue().any(|clip| clip.is_link())
        })
    };
    let [from, to] = [stride.from, stride.to].map(|position| position.world() + DVec3::Z * WAIST);
    let is_crossed = leaf.is_pierced(from, to) && is_shut() && session.may_be_present(guid, stride.end);
    Ok(is_crossed.then_some(Blocker::Object(guid)))
}

/// The wall that stops the mover whichever report it starts from, and that no short detour gets round.
fn crosses_wall(session: Session<'_>, stride: &Stride) -> Result<Option<Blocker>, physics::Error> {
    let pass = |from, to| session.passage(stride.guid, stride.start, [from, to]).transpose();
    let wall_of = |passage: Option<physics::Passage>| {
        let blocker = passage.filter(|passage| passage.shortfall > STOPPED_SHORT)?.blocked_by?;
        matches!(blocker, Blocker::Room(_) | Blocker::Building(_) | Blocker::Scenery(_)).then_some(blocker)
    };
    let Some(wall) = wall_of(pass(&stride.from, &stride.to)?) else { return Ok(None) };
    if wall_of(pass(&stride.to, &stride.from)?).is_none() {
        return Ok(None);
    }
    let [from, to] = [stride.from.world(), stride.to.world()];
    let sideways = (to - from).xy().perp().normalize_or_zero().extend(0.0);
    for offset in DETOURS {
        let turn =
            Position::in_world(stride.from.cell, from.midpoint(to) + sideways * offset, stride.from.orientation());
        let Some(first) = session.passage(stride.guid, stride.start, [&stride.from, &turn]).transpose()? else {
            continue;
        };
        let second = session.passage(stride.guid, stride.start, [&first.reached, &stride.to]).transpose()?;
        if wall_of(second).is_none() {
            return Ok(None);
        }
    }
    Ok(Some(wall))
}
