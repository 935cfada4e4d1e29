//! When a MoveTo or TurnTo ends, as estimated from the wire alone.
//!
//! An entity's cycle follows this estimate and not the simulation, so that it needs no steps and no game files.

use glam::{DVec3, Quat, Vec3};

use crate::types::{Guid, MotionCommand, MotionState, MoveParameters, Movement, Paced, Position, Stance, Time};

/// Metres a second at speed 1, as a player moves.
pub(super) const WALK_SPEED: f64 = 3.12;
pub(super) const RUN_SPEED: f64 = 4.0;
/// Radians a second at speed 1.
const TURN_SPEED: f64 = 1.5;
/// Reports further apart than this, in seconds, are not one movement.
const REPORT_GAP: f64 = 2.0;
/// How long a MoveTo takes to face its goal.
const FIRST_TURN: Time = Time(400_000_000);
/// No steering is taken to last longer than this, in seconds.
const LONGEST_STEER: f64 = 600.0;

const MAY_WALK: u32 = 0x1;
const MAY_RUN: u32 = 0x2;
const MAY_CHARGE: u32 = 0x10;
const USE_FINAL_HEADING: u32 = 0x40;
const MOVE_AWAY: u32 = 0x100;
const MOVE_TOWARDS: u32 = 0x200;

/// A place in world coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WorldTransform {
    pub(crate) origin: DVec3,
    pub(crate) rotation: Quat,
}

impl From<&Position> for WorldTransform {
    fn from(position: &Position) -> Self {
        Self { origin: position.world(), rotation: position.orientation() }
    }
}

impl WorldTransform {
    pub(crate) fn towards(self, other: Self, fraction: f64) -> Self {
        Self {
            origin: self.origin.lerp(other.origin, fraction),
            rotation: self.rotation.slerp(other.rotation, fraction as f32),
        }
    }

    /// In compass degrees.
    pub(crate) fn heading(self) -> f32 {
        let ahead = self.rotation * Vec3::Y;
        ahead.x.atan2(ahead.y).to_degrees().rem_euclid(360.0)
    }

    /// The rotation that faces `point`, if that is somewhere else.
    fn facing(self, point: DVec3) -> Option<Quat> {
        let way = (point - self.origin).truncate();
        (way.length() > 0.01 && way.is_finite()).then(|| Quat::from_rotation_z(-way.x.atan2(way.y) as f32))
    }
}

/// How far `time` is from `start` to `end`, from 0 to 1.
pub(crate) fn fraction(start: Time, end: Time, time: Time) -> f64 {
    if time >= end { 1.0 } else { ((time - start).seconds() / (end - start).seconds()).clamp(0.0, 1.0) }
}

/// A MoveTo or TurnTo, during which the client moves the object itself.
#[derive(Clone, Debug)]
pub(crate) struct Steer {
    /// As the message gave it.
    pub(crate) movement: Movement,
    /// Whether it is a MoveTo.
    pub(crate) moves: bool,
    pub(crate) target: Option<Guid>,
    /// The point that it heads for or turns to.
    pub(crate) goal: Option<DVec3>,
    pub(crate) start: Time,
    /// When it is taken to arrive.
    pub(crate) arrival: Time,
    /// When another command or a teleport took over.
    pub(crate) interrupted: Time,
    pub(crate) stance: Stance,
    /// Walk, run or turn.
    gait: Paced,
    path: Option<[WorldTransform; 2]>,
    final_turn: Option<FinalTurn>,
    stop_distance: f64,
    pub(crate) metres_a_second: f64,
    /// Whether it moves or turns at all.
    pub(crate) sets_off: bool,
    /// Whether reports can still correct `arrival`.
    pub(crate) is_correctable: bool,
}

/// The turn that ends a MoveTo.
#[derive(Clone, Copy, Debug)]
struct FinalTurn {
    rotation: Quat,
    radians_a_second: f64,
}

impl Steer {
    fn still(start: Time, stance: Stance, goal: &Goal, gait: Paced) -> Self {
        Self {
            movement: goal.movement.clone(),
            moves: false,
            target: goal.target,
            goal: goal.point,
            start,
            arrival: start,
            interrupted: Time::MAX,
            stance,
            gait,
            path: None,
            final_turn: None,
            stop_distance: 0.0,
            metres_a_second: 0.0,
            sets_off: false,
            is_correctable: false,
        }
    }

    pub(crate) fn move_to(
        start: Time,
        stance: Stance,
        from: Option<WorldTransform>,
        goal: Goal<'_>,
        run_rate: f32,
    ) -> Self {
        let MoveParameters { flags, stop_distance, speed, run_threshold, heading, .. } = goal.parameters;
        let stop_distance = f64::from(stop_distance.max(0.0));
        let way = from.zip(goal.point).map_or(DVec3::ZERO, |(from, point)| point - from.origin);
        let flees = flags & (MOVE_AWAY | MOVE_TOWARDS) == MOVE_AWAY;
        let distance = if flees { 0.0 } else { (way.length() - stop_distance).max(0.0) };
        let far = flags & MAY_WALK == 0 || distance > f64::from(run_threshold);
        let (gait, base_speed) = if flags & MAY_CHARGE != 0 || (flags & MAY_RUN != 0 && far) {
            (
                Paced { command: MotionCommand::RUN_FORWARD, speed: usable_speed(speed) * usable_speed(run_rate) },
                RUN_SPEED,
            )
        } else {
            (Paced { command: MotionCommand::WALK_FORWARD, speed: usable_speed(speed) }, WALK_SPEED)
        };
        let metres_a_second = base_speed * f64::from(gait.speed);
        let path = from.filter(|_| distance.is_finite()).map(|from| {
            let origin = from.origin + way.normalize_or_zero() * distance;
            [from, WorldTransform { origin, rotation: from.facing(origin).unwrap_or(from.rotation) }]
        });
        let final_turn = (flags & USE_FINAL_HEADING != 0 && heading.is_finite()).then(|| {
            // Towards an object, the heading counts from the bearing that the object has at the start.
            let start = from.zip(goal.point).filter(|_| goal.target.is_some());
            let bearing = start.and_then(|(from, point)| from.facing(point)).unwrap_or(Quat::IDENTITY);
            FinalTurn {
                rotation: bearing * Quat::from_rotation_z(-heading.to_radians()),
                radians_a_second: TURN_SPEED * f64::from(usable_speed(speed)),
            }
        });
        Self {
            moves: true,
            final_turn,
            arrival: start + steering_time(distance / metres_a_second).max(Time::ANIMATION_STEP),
            path,
            stop_distance,
            metres_a_second,
            sets_off: true,
            is_correctable: true,
            goal: goal.point.filter(|_| !flees),
            ..Self::still(start, stance, &goal, gait)
        }
    }

    /// A turn to face the goal's point, or without one to `heading`.
    pub(crate) fn turn_to(
        start: Time,
        stance: Stance,
        from: Option<WorldTransform>,
        goal: Goal<'_>,
        heading: f32,
    ) -> Self {
        let gait = Paced { command: MotionCommand::TURN_RIGHT, speed: usable_speed(goal.parameters.speed) };
        let still = Self::still(start, stance, &goal, gait);
        let Some(from) = from else { return still };
        let rotation = match goal.point {
            Some(point) => from.facing(point).unwrap_or(from.rotation),
            None if heading.is_finite() => Quat::from_rotation_z(-heading.to_radians()),
            None => from.rotation,
        };
        let leftwards = (from.rotation * Vec3::Y).truncate().angle_to((rotation * Vec3::Y).truncate());
        if leftwards.is_nan() || leftwards.abs() < 0.01 {
            return still;
        }
        Self {
            arrival: start + steering_time(f64::from(leftwards.abs() / gait.speed) / TURN_SPEED),
            gait: Paced { speed: gait.speed.copysign(-leftwards), ..gait },
            path: Some([from, WorldTransform { rotation, ..from }]),
            sets_off: true,
            ..still
        }
    }

    /// Lets a report correct the estimate: creatures do not all move at a player's pace.
    pub(crate) fn observe(&mut self, time: Time, previous: Time, from: DVec3, to: DVec3) {
        if !self.is_correctable || from.distance(to) < 0.05 {
            return;
        }
        if (time - previous.max(self.arrival)).seconds() > REPORT_GAP {
            self.is_correctable = false;
            return;
        }
        let seconds = self.still_to_go(to) / self.metres_a_second;
        self.arrival = time + steering_time(seconds.min(REPORT_GAP)).max(Time(1));
    }

    /// Metres from a point to where it stops.
    pub(crate) fn still_to_go(&self, point: DVec3) -> f64 {
        self.goal.map_or(0.0, |goal| goal.distance(point) - self.stop_distance)
    }

    /// The commands that the client issues on the way.
    pub(crate) fn underway(&self) -> MotionState {
        if self.moves {
            MotionState { forward: self.gait, ..self.arrived() }
        } else {
            MotionState { turn: Some(self.gait), ..self.arrived() }
        }
    }

    pub(crate) fn arrived(&self) -> MotionState {
        MotionState { stance: self.stance, ..MotionState::default() }
    }

    pub(crate) fn is_active(&self, time: Time) -> bool {
        time < self.arrival.min(self.interrupted)
    }

    /// Turns an object that arrived as `transform` towards the MoveTo's final heading, as far as it has got.
    pub(crate) fn turn_on_arrival(&self, transform: WorldTransform, time: Time) -> WorldTransform {
        let time = time.min(self.interrupted);
        let Some(FinalTurn { rotation, radians_a_second }) = self.final_turn.filter(|_| time > self.arrival) else {
            return transform;
        };
        let end =
            self.arrival + steering_time(f64::from(transform.rotation.angle_between(rotation)) / radians_a_second);
        transform.towards(WorldTransform { rotation, ..transform }, fraction(self.arrival, end, time))
    }

    /// Where steering alone has brought the object.
    pub(crate) fn transform(&self, time: Time) -> Option<WorldTransform> {
        let [from, to] = self.path?;
        let time = time.min(self.interrupted);
        let turned = if self.moves { self.arrival.min(self.start + FIRST_TURN) } else { self.arrival };
        let rotation = from.towards(to, fraction(self.start, turned, time)).rotation;
        Some(WorldTransform { rotation, ..from.towards(to, fraction(self.start, self.arrival, time)) })
    }
}

/// What a MoveTo or TurnTo aims at.
pub(crate) struct Goal<'a> {
    pub(crate) movement: &'a Movement,
    pub(crate) target: Option<Guid>,
    pub(crate) point: Option<DVec3>,
    pub(crate) parameters: MoveParameters,
}

pub(crate) fn usable_speed(speed: f32) -> f32 {
    if speed.is_finite() && speed > 0.01 { speed } else { 1.0 }
}

fn steering_time(seconds: f64) -> Time {
    Time::from_seconds(seconds.clamp(0.0, LONGEST_STEER))
}
