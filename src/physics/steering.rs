//! MoveTo and TurnTo, which the client carries out by giving the body motion commands.
//!
//! There is no path finding and no time limit: a body that is blocked walks on the spot.

use glam::DVec3;
use smallvec::SmallVec;

use super::obstacle::Girth;
use super::place::{Place, bearing, facing};
use super::step::Goal;
use super::{Body, EPSILON, Error, Surroundings};
use crate::types::{Guid, MotionCommand, Paced, Position, Stance};

const MAY_WALK: u32 = 0x1;
const MAY_RUN: u32 = 0x2;
const ALWAYS_RUN: u32 = 0x10;
const USE_FINAL_HEADING: u32 = 0x40;
const STICK: u32 = 0x80;
const MOVE_AWAY: u32 = 0x100;
const MOVE_TOWARDS: u32 = 0x200;
const MEASURE_BETWEEN_EDGES: u32 = 0x400;
const STOP_FIRST: u32 = 0x1_0000;
/// What servers send unless they want something special.
const USUAL_FLAGS: u32 = 0x1_EE0F;

/// How many times faster a body turns while running, or after it.
const RUNNING_TURN: f32 = 1.5;
/// In degrees. A travelling body turns only while its bearing is further off than this.
const TOLERATED_VEER: f64 = 20.0;

/// A body makes headway if it closes at this many metres a second, measured over at least a second.
const LEAST_HEADWAY: f64 = 0.25;
/// A target's place is looked up this often, in seconds, and is taken if it has changed by over this many metres.
const TARGET_INTERVAL: f64 = 0.5;
const TARGET_SLACK: f64 = 0.5;

const STICKING_SECONDS: f64 = 1.0;
/// In metres, between the edges of the two bodies.
const STICKING_GAP: f64 = 0.3;
/// In metres a second, at a run rate of 1.
const STICKING_SPEED: f64 = 20.0;

/// The four kinds of steering, each with what it aims at.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Destination {
    /// MoveToPosition. The position's rotation plays no part.
    Position(Position),
    /// MoveToObject.
    Object(Guid),
    /// TurnToHeading.
    Heading,
    /// TurnToObject.
    FacingObject(Guid),
}

/// A MoveTo or a TurnTo. Distances are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Steering {
    /// Where to go, or which way to turn.
    pub destination: Destination,
    /// The flags of the message; 0x1EE0F at first.
    pub flags: u32,
    /// The speed of the commands that it gives; 1 at first.
    pub speed: f32,
    /// In compass degrees: the heading to turn to, or with flag 0x40 the one to end a move with.
    pub heading: f32,
    /// How near is near enough; 0.6 at first.
    pub stop_distance: f32,
    /// How far to get when moving away; 0 at first.
    pub least_distance: f32,
    /// How far from its start the body gives up; without limit at first.
    pub fail_distance: f32,
    /// With further than this to go, the body runs if it may; 15 at first.
    pub run_threshold: f32,
    /// The stance to take first, if the message names one.
    pub stance: Option<Stance>,
    /// The run rate that the message gives, for a body that does not know its own.
    pub run_rate: Option<f32>,
}

/// How a MoveTo or TurnTo ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SteeringEnd {
    /// It did all that it was to do.
    Arrived,
    /// Another command took over, its target has gone, or it went beyond the fail distance.
    Cancelled,
}

impl Steering {
    /// With the usual parameters.
    pub fn new(destination: Destination) -> Self {
        Self {
            destination,
            flags: USUAL_FLAGS,
            speed: 1.0,
            heading: 0.0,
            stop_distance: 0.6,
            least_distance: 0.0,
            fail_distance: f32::MAX,
            run_threshold: 15.0,
            stance: None,
            run_rate: None,
        }
    }

    fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    fn travels(&self) -> bool {
        matches!(self.destination, Destination::Position(_) | Destination::Object(_))
    }

    fn target(&self) -> Option<Guid> {
        if let Destination::Object(id) | Destination::FacingObject(id) = self.destination { Some(id) } else { None }
    }

    fn check(&self) -> Result<(), Error> {
        let distances = [self.stop_distance, self.least_distance, self.fail_distance, self.run_threshold];
        match () {
            () if !self.heading.is_finite() => Err(Error::NotFinite("heading")),
            () if !(self.speed * self.run_rate.unwrap_or(1.0)).is_finite() => Err(Error::NotFinite("steering speed")),
            () if distances.into_iter().any(f32::is_nan) => Err(Error::NotFinite("steering distance")),
            () => Ok(()),
        }
    }
}

/// Steering in progress.
#[derive(Clone, Debug)]
pub(super) struct Pilot {
    order: Steering,
    /// The current one is the first.
    tasks: SmallVec<[Task; 3]>,
    activity: Activity,
    start: DVec3,
    /// Where the destination was last known to be, and its size.
    aim: DVec3,
    aim_girth: Girth,
    /// Seconds since the target's place was looked up.
    aim_age: f64,
    has_run: bool,
}

#[derive(Clone, Copy, Debug)]
enum Task {
    /// To a compass heading.
    Turn(f64),
    Approach,
    Retreat,
}

#[derive(Clone, Copy, Debug)]
enum Activity {
    /// The current task has not begun.
    Waiting,
    /// 1 is clockwise, and -1 the other way.
    Turning(f64),
    Travelling(Journey),
}

#[derive(Clone, Copy, Debug)]
struct Journey {
    /// The speed at which it is turning back to its bearing.
    veer: Option<f32>,
    /// How far it had to go when it last made headway, and how many seconds ago that was.
    marked_distance: f64,
    mark_age: f64,
}

/// Holding a place next to an object, after arriving there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sticking {
    target: Guid,
    seconds_left: f64,
}

impl Body {
    /// Starts a MoveTo or TurnTo in place of any other. One whose target is not among the obstacles is cancelled.
    pub fn steer(&mut self, order: &Steering, around: &Surroundings<'_>) -> Result<(), Error> {
        self.start_steering(order, false, around)
    }

    /// Takes up a MoveTo or TurnTo that began earlier. A body that travels on its bearing keeps its gait and goes on.
    pub(crate) fn resume_steering(&mut self, order: &Steering, around: &Surroundings<'_>) -> Result<(), Error> {
        let mut order = Steering { flags: order.flags | STOP_FIRST, ..*order };
        if self.locomotion.running_speed().is_some() {
            order.flags |= ALWAYS_RUN;
        }
        self.start_steering(&order, true, around)
    }

    /// Stops all that it was doing, as steering does on arrival.
    pub(crate) fn halt(&mut self) {
        self.locomotion.full_stop();
    }

    fn start_steering(&mut self, order: &Steering, is_under_way: bool, around: &Surroundings<'_>) -> Result<(), Error> {
        order.check()?;
        let aim = match order.destination {
            Destination::Position(position) => Some((Place::checked(&position)?.origin, Girth::default())),
            Destination::Heading => Some((self.place.origin, Girth::default())),
            Destination::Object(id) | Destination::FacingObject(id) => {
                around.object(id).map(|target| (target.place.origin, target.girth))
            }
        };
        self.cancel_steering();
        if let Some(stance) = order.stance {
            self.locomotion.change_stance(stance);
        }
        if let Some(rate) = order.run_rate {
            self.locomotion.latest_run_rate = rate;
        }
        let stops_first = order.travels() || order.has(STOP_FIRST);
        let Some((aim, aim_girth)) = aim else {
            if stops_first {
                self.halt();
            }
            self.steering_ended = Some(SteeringEnd::Cancelled);
            return Ok(());
        };
        let mut pilot = Box::new(Pilot {
            order: *order,
            tasks: SmallVec::new(),
            activity: Activity::Waiting,
            start: self.place.origin,
            aim,
            aim_girth,
            aim_age: 0.0,
            has_run: false,
        });
        pilot.plan(self);
        let is_on_course = matches!(pilot.tasks[..], [Task::Turn(heading), Task::Approach | Task::Retreat, ..]
            if clockwise(self.place.heading(), heading).abs() <= TOLERATED_VEER);
        if is_under_way && is_on_course {
            pilot.tasks.remove(0);
        } else if stops_first {
            self.halt();
        }
        self.pilot = Some(pilot);
        self.restart_steering_task();
        Ok(())
    }

    /// Whether a MoveTo or TurnTo is under way.
    pub fn is_steering(&self) -> bool {
        self.pilot.is_some()
    }

    pub(super) fn cancel_steering(&mut self) {
        self.sticking = None;
        self.with_pilot(|_, _| Some(SteeringEnd::Cancelled));
    }

    pub(super) fn restart_steering_task(&mut self) {
        self.with_pilot(Pilot::begin);
    }

    pub(super) fn check_steering(&mut self, seconds: f64, around: &Surroundings<'_>) {
        self.with_pilot(|pilot, body| pilot.check(body, seconds, around));
    }

    /// Lets the pilot act, if there is one, and ends the steering if it says so.
    fn with_pilot(&mut self, act: impl FnOnce(&mut Pilot, &mut Self) -> Option<SteeringEnd>) {
        let Some(mut pilot) = self.pilot.take() else { return };
        let Some(end) = act(&mut pilot, self) else {
            self.pilot = Some(pilot);
            return;
        };
        self.locomotion.full_stop();
        self.steering_ended = Some(end);
        let sticks = end == SteeringEnd::Arrived && pilot.order.has(STICK);
        let target = pilot.order.target().filter(|_| sticks);
        self.sticking = target.map(|target| Sticking { target, seconds_left: STICKING_SECONDS });
    }

    /// While it sticks to an object, its goal is to face that and keep the gap.
    pub(super) fn stick_instead(&mut self, goal: &mut Goal, seconds: f64, around: &Surroundings<'_>) {
        let Some(sticking) = self.sticking.take() else { return };
        let Some(target) = around.object(sticking.target) else { return };
        let way = (target.place.origin - self.place.origin).with_z(0.0);
        let excess = way.length() - self.girth().radius - target.girth.radius - STICKING_GAP;
        let most = STICKING_SPEED * f64::from(self.run_rate().abs()) * seconds;
        *goal = Goal { travel: way.normalize_or_zero() * excess.clamp(-most, most), rotation: facing(bearing(way)) };
        let seconds_left = sticking.seconds_left - seconds;
        self.sticking = (seconds_left > 0.0).then_some(Sticking { seconds_left, ..sticking });
    }

    fn girth(&self) -> Girth {
        let setup = self.object.setup();
        Girth { radius: self.object.scaled(setup.radius), height: self.object.scaled(setup.height) }
    }
}

impl Pilot {
    fn plan(&mut self, body: &Body) {
        let order = self.order;
        let bearing = bearing(self.aim - body.place.origin);
        if !order.travels() {
            self.tasks.push(Task::Turn(if order.target().is_some() { bearing } else { order.heading.into() }));
            return;
        }
        let may_approach = order.has(MOVE_TOWARDS) || !order.has(MOVE_AWAY);
        if may_approach && self.still_to_go(body, Task::Approach) > 0.0 {
            self.tasks.extend([Task::Turn(bearing), Task::Approach]);
        } else if order.has(MOVE_AWAY) && self.still_to_go(body, Task::Retreat) > 0.0 {
            self.tasks.extend([Task::Turn(bearing + 180.0), Task::Retreat]);
        }
        if order.has(USE_FINAL_HEADING) {
            let reference = if order.target().is_some() { bearing } else { 0.0 };
            self.tasks.push(Task::Turn(reference + f64::from(order.heading)));
        }
    }

    /// Begins the current task, passing over those with nothing to do.
    fn begin(&mut self, body: &mut Body) -> Option<SteeringEnd> {
        while let Some(&task) = self.tasks.first() {
            let activity = match task {
                Task::Turn(heading) => self.begin_turn(body, heading),
                Task::Approach | Task::Retreat => self.begin_journey(body, task),
            };
            if let Some(activity) = activity {
                self.activity = activity;
                return None;
            }
            self.tasks.remove(0);
        }
        Some(SteeringEnd::Arrived)
    }

    fn begin_turn(&self, body: &mut Body, heading: f64) -> Option<Activity> {
        if body.locomotion.is_busy() {
            return Some(Activity::Waiting);
        }
        let angle = Some(clockwise(body.place.heading(), heading)).filter(|angle| angle.abs() > EPSILON)?;
        body.locomotion.turn(Some(self.turn_speed(angle)));
        Some(Activity::Turning(angle.signum()))
    }

    fn turn_speed(&self, angle: f64) -> f32 {
        self.order.speed * angle.signum() as f32 * if self.has_run { RUNNING_TURN } else { 1.0 }
    }

    fn begin_journey(&mut self, body: &mut Body, task: Task) -> Option<Activity> {
        let order = self.order;
        let distance = Some(self.still_to_go(body, task)).filter(|&distance| distance > 0.0)?;
        let is_far = !order.has(MAY_WALK) || distance > order.run_threshold.into();
        self.has_run = order.has(ALWAYS_RUN) || (order.has(MAY_RUN) && is_far);
        body.locomotion.set_off(if self.has_run {
            Paced { command: MotionCommand::RUN_FORWARD, speed: order.speed * body.run_rate() }
        } else {
            Paced { command: MotionCommand::WALK_FORWARD, speed: order.speed }
        });
        Some(Activity::Travelling(Journey { veer: None, marked_distance: distance, mark_age: 0.0 }))
    }

    /// Sees how the current task is getting on. When it is done, the next begins in the same step.
    fn check(&mut self, body: &mut Body, seconds: f64, around: &Surroundings<'_>) -> Option<SteeringEnd> {
        let has_strayed =
            self.order.travels() && self.start.distance(body.place.origin) > self.order.fail_distance.into();
        if has_strayed || !self.follow_target(seconds, around) {
            return Some(SteeringEnd::Cancelled);
        }
        let is_done = match (self.activity, *self.tasks.first()?) {
            (Activity::Turning(direction), Task::Turn(heading)) => {
                let has_passed = clockwise(body.place.heading(), heading) * direction < 0.0;
                if has_passed {
                    body.place.rotation = facing(heading);
                    body.locomotion.turn(None);
                }
                has_passed
            }
            (Activity::Travelling(journey), task) => self.travel(body, journey, task, seconds),
            _ => return self.begin(body),
        };
        if !is_done {
            return None;
        }
        self.tasks.remove(0);
        self.begin(body)
    }

    /// Returns false if the target has gone.
    fn follow_target(&mut self, seconds: f64, around: &Surroundings<'_>) -> bool {
        let Some(id) = self.order.target() else { return true };
        let Some(target) = around.object(id) else { return false };
        self.aim_age += seconds;
        if self.aim_age >= TARGET_INTERVAL {
            self.aim_age = 0.0;
            if self.aim.distance(target.place.origin) > TARGET_SLACK {
                self.aim = target.place.origin;
            }
        }
        true
    }

    /// Keeps the body on its bearing, and returns whether it is there.
    fn travel(&mut self, body: &mut Body, mut journey: Journey, task: Task, seconds: f64) -> bool {
        let way = self.aim - body.place.origin;
        let off = clockwise(body.place.heading(), bearing(if matches!(task, Task::Retreat) { -way } else { way }));
        let distance = self.still_to_go(body, task);
        let has_arrived = journey.makes_headway(distance, seconds) && distance <= 0.0;
        let veers = !has_arrived && !body.locomotion.is_busy() && off.abs() > TOLERATED_VEER;
        let veer = veers.then(|| self.turn_speed(off));
        if has_arrived {
            body.locomotion.halt();
        }
        if veer != journey.veer {
            body.locomotion.turn(veer);
        }
        self.activity = Activity::Travelling(Journey { veer, ..journey });
        has_arrived
    }

    /// In metres, and 0 or less once the task is done.
    fn still_to_go(&self, body: &Body, task: Task) -> f64 {
        match task {
            Task::Retreat => f64::from(self.order.least_distance) - self.distance(body),
            _ => self.distance(body) - f64::from(self.order.stop_distance),
        }
    }

    /// Between the origins, or between the edges of two upright cylinders, where it is negative if they overlap.
    fn distance(&self, body: &Body) -> f64 {
        let way = self.aim - body.place.origin;
        if !self.order.has(MEASURE_BETWEEN_EDGES) {
            return way.length();
        }
        let own = body.girth();
        let apart = way.length() - own.radius - self.aim_girth.radius;
        let above = if way.z >= 0.0 { way.z - own.height } else { -way.z - self.aim_girth.height };
        if apart * above > 0.0 { apart.hypot(above).copysign(apart) } else { apart }
    }
}

impl Journey {
    /// While this is false, the client does not even ask whether the body has arrived.
    fn makes_headway(&mut self, distance: f64, seconds: f64) -> bool {
        self.mark_age += seconds;
        if self.mark_age <= 1.0 {
            return true;
        }
        let is_fast_enough = self.marked_distance - distance >= LEAST_HEADWAY * self.mark_age;
        if is_fast_enough {
            self.marked_distance = distance;
            self.mark_age = 0.0;
        }
        is_fast_enough
    }
}

/// The short way from one compass heading to another, in degrees. Half a turn is clockwise.
fn clockwise(from: f64, to: f64) -> f64 {
    180.0 - (from - to + 180.0).rem_euclid(360.0)
}
