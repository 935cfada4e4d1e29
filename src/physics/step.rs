//! One step of one body: its animation and velocity give a goal, and a sweep carries it there.

use glam::{DQuat, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::error::check_range;
use super::place::{Place, bearing, facing};
use super::sweep::{Encounters, Mover, Sweep};
use super::{Blocker, Body, EPSILON, Error, Obstacle, SteeringEnd, Surroundings};
use crate::assets::HookEffect;
use crate::motion::RootMotion;
use crate::types::{Guid, PhysicsState, Time};

/// In metres a second squared.
pub(crate) const GRAVITY: f64 = 9.8;

// In metres a second.
const TOP_SPEED: f64 = 50.0;
const LEAST_SPEED: f64 = 0.25;

const MOST_ELASTICITY: f32 = 0.1;

/// In seconds. The client cuts a longer time into several steps.
const LONGEST_STEP: f64 = 0.2;

/// What a missile loses on hitting an object.
const IN_FLIGHT: PhysicsState =
    PhysicsState(PhysicsState::MISSILE.0 | PhysicsState::ALIGN_PATH.0 | PhysicsState::PATH_CLIPPED.0);

/// What happened to a body in one step.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StepReport {
    /// How far it tried to go, in metres.
    pub wanted: f32,
    /// How far it went, in metres.
    pub moved: f32,
    /// What stopped it or turned it aside. A walker that was stopped head on stays stopped, by the same thing, until
    /// it turns or backs off, even if that thing has gone.
    pub blocked_by: Option<Blocker>,
    /// The objects that it touched, Ethereal ones included.
    pub touched: Vec<Guid>,
    /// For a door that is waiting to turn solid, an object that stands in it.
    pub held_ethereal_by: Option<Guid>,
    /// How its steering ended, if it did so in this step or by a command since the step before.
    pub steering_ended: Option<SteeringEnd>,
}

/// Where a step wants to take a body.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    /// In world axes.
    pub(super) travel: DVec3,
    pub(super) rotation: DQuat,
}

impl Body {
    /// The length of a [`step`](Self::step): 1/30 s, rounded up to a whole nanosecond.
    pub const STEP: Time = Time::ANIMATION_STEP;

    /// Advances by 1/30 s. After an error its time has passed too, but it has stopped where it was.
    pub fn step(&mut self, around: &Surroundings<'_>) -> Result<StepReport, Error> {
        self.step_by(Self::STEP, around)
    }

    /// Advances by any time up to 0.2 s. As in the client, the path depends on the length of the steps.
    pub fn step_by(&mut self, span: Time, around: &Surroundings<'_>) -> Result<StepReport, Error> {
        check_range("step", span.seconds(), 0.0, LONGEST_STEP)?;
        let mut report = StepReport::default();
        if !self.is_suspended() {
            self.take_step(span, around, &mut report).inspect_err(|_| self.velocity = DVec3::ZERO)?;
        }
        report.steering_ended = self.steering_ended.take();
        Ok(report)
    }

    /// Whether steps would do nothing but play its animation, whatever is around, until it is given a command.
    pub fn is_at_rest(&self) -> bool {
        let is_busy =
            self.held_ethereal || self.pilot.is_some() || self.sticking.is_some() || self.glide.is_under_way();
        let is_still = self.velocity == DVec3::ZERO && self.omega == DVec3::ZERO && self.acceleration() == DVec3::ZERO;
        self.steering_ended.is_none() && (self.is_suspended() || (!is_busy && is_still && self.animation().is_inert()))
    }

    /// If it [`is_at_rest`](Self::is_at_rest), lets any number of steps pass at the cost of one, and returns true.
    /// The result is the same as that of taking them.
    pub fn rest(&mut self, steps: u64) -> bool {
        let is_at_rest = self.is_at_rest();
        if is_at_rest && steps > 0 && !self.is_suspended() {
            self.play(Time(Self::STEP.0.saturating_mul(steps.try_into().unwrap_or(i64::MAX))));
        }
        is_at_rest
    }

    /// Even its animation waits.
    fn is_suspended(&self) -> bool {
        self.object.has(PhysicsState::FROZEN) || self.object.has(PhysicsState::HIDDEN)
    }

    fn is_fixed(&self) -> bool {
        self.object.has(PhysicsState::STATIC) || !Mover::can_travel(&self.object)
    }

    fn acceleration(&self) -> DVec3 {
        let falls = self.object.has(PhysicsState::GRAVITY) && !self.on_ground && !self.is_fixed();
        if falls { DVec3::NEG_Z * GRAVITY } else { DVec3::ZERO }
    }

    fn take_step(&mut self, span: Time, around: &Surroundings<'_>, report: &mut StepReport) -> Result<(), Error> {
        let seconds = span.seconds();
        let root_motion = self.animation().root_motion(span);
        // A door is tested against those who stand in it in the pose that it had before the step.
        let may_turn_solid =
            self.held_ethereal || self.animation().queued_hooks().any(|hook| hook == HookEffect::Ethereal(false));
        let before = may_turn_solid.then(|| self.obstacle());
        if let Some(door) = before.as_ref().filter(|_| self.held_ethereal) {
            report.held_ethereal_by = self.turn_solid(door, around);
        }
        let effects = self.play(span);
        let goal = root_motion.map(|root_motion| self.goal(root_motion, seconds, around));
        for effect in effects {
            self.run_hook(effect, before.as_ref(), around, report);
        }
        let goal = goal.ok_or(Error::TooFast)?;
        if !(goal.travel.is_finite() && goal.rotation.is_finite()) {
            return Err(Error::NotFinite("root motion"));
        }
        self.go_to(goal, around, report)?;
        if self.on_ground && !self.is_fixed() {
            self.omega = DVec3::ZERO;
        }
        self.check_glide(seconds, around)?;
        if self.grip.contact.is_some() {
            self.check_steering(seconds, around);
        }
        Ok(())
    }

    /// Plays the animation, and returns the hooks that physics acts on.
    fn play(&mut self, span: Time) -> SmallVec<[HookEffect; 1]> {
        let mut effects = SmallVec::new();
        let sequencer = &mut self.locomotion.sequencer;
        sequencer.advance_to(sequencer.time() + span, &mut |hook| {
            if matches!(hook.effect, HookEffect::Ethereal(_) | HookEffect::SetOmega(_)) {
                effects.push(hook.effect);
            }
        });
        self.locomotion.time_has_passed();
        effects
    }

    fn run_hook(
        &mut self,
        effect: HookEffect,
        before: Option<&Obstacle>,
        around: &Surroundings<'_>,
        report: &mut StepReport,
    ) {
        match (effect, before) {
            (HookEffect::Ethereal(true), _) => {
                self.object.state = self.object.state.with(PhysicsState::ETHEREAL, true);
                self.held_ethereal = false;
                report.held_ethereal_by = None;
            }
            (HookEffect::Ethereal(false), Some(door)) => report.held_ethereal_by = self.turn_solid(door, around),
            (HookEffect::SetOmega(omega), _) if omega.is_finite() => self.omega = omega.as_dvec3(),
            _ => {}
        }
    }

    /// Clears Ethereal, unless some object is in the way, which it then returns.
    fn turn_solid(&mut self, door: &Obstacle, around: &Surroundings<'_>) -> Option<Guid> {
        let occupant = door.occupant(around.obstacles);
        self.held_ethereal = occupant.is_some();
        self.object.state = self.object.state.with(PhysicsState::ETHEREAL, self.held_ethereal);
        occupant
    }

    fn goal(&mut self, root_motion: RootMotion, seconds: f64, around: &Surroundings<'_>) -> Goal {
        let own = self.place.rotation;
        if self.object.has(PhysicsState::STATIC) {
            return Goal { travel: DVec3::ZERO, rotation: own };
        }
        let stride = if self.on_ground { root_motion.translation * f64::from(self.object.scale) } else { DVec3::ZERO };
        let mut goal = Goal { travel: own * stride, rotation: own * root_motion.rotation };
        self.glide_instead(&mut goal, seconds);
        self.stick_instead(&mut goal, seconds, around);
        self.pull_on_leash(&mut goal);

        goal.travel += self.coast(seconds);
        self.velocity += self.acceleration() * seconds;
        goal.rotation = DQuat::from_scaled_axis(self.omega * seconds) * goal.rotation;
        if self.is_fixed() {
            goal.travel = DVec3::ZERO;
        }
        goal
    }

    /// Slows its velocity, and returns how far that and gravity carry it. A fall from rest takes a step to begin.
    fn coast(&mut self, seconds: f64) -> DVec3 {
        if self.velocity == DVec3::ZERO {
            return DVec3::ZERO;
        }
        self.velocity = self.velocity.clamp_length_max(TOP_SPEED);
        let is_too_slow = self.velocity.length_squared() < LEAST_SPEED * LEAST_SPEED + EPSILON;
        let up = self.grip.contact.filter(|_| self.on_ground).map(|ground| ground.plane.normal);
        if let Some(up) = up.filter(|&up| self.velocity.dot(up) < LEAST_SPEED) {
            let kept = f64::from(1.0 - self.object.friction.clamp(0.0, 1.0)).powf(seconds);
            self.velocity = self.velocity.reject_from_normalized(up) * kept;
        }
        // This happens in the air too, at the top of a jump.
        if is_too_slow {
            self.velocity = DVec3::ZERO;
        }
        self.velocity * seconds + self.acceleration() * seconds * seconds / 2.0
    }

    fn go_to(&mut self, goal: Goal, around: &Surroundings<'_>, report: &mut StepReport) -> Result<(), Error> {
        let is_a_move = goal.travel.abs().max_element() > EPSILON;
        let rotation = match () {
            () if is_a_move && self.object.has(PhysicsState::ALIGN_PATH) => pointing_along(goal.travel),
            // Normalising can change the last bit, which a body at rest must not do.
            () if goal.rotation == self.place.rotation => self.place.rotation,
            () => goal.rotation.normalize(),
        };
        let turned = Place { rotation, ..self.place };
        if !is_a_move {
            self.place = Place { origin: turned.origin + goal.travel, ..turned };
            return Ok(());
        }
        let mut sweep = Sweep::start(turned, self.grip, self.on_ground, self.velocity);
        let counts = sweep.run(&Mover::new(&self.object, rotation)?, goal.travel, around)?;
        report.wanted = goal.travel.length() as f32;
        report.moved = sweep.place.origin.distance(turned.origin) as f32;
        report.blocked_by = sweep.met.blocked_by;
        report.touched = sweep.met.touched.to_vec();
        self.place = sweep.place;
        if counts {
            self.react(&sweep);
        }
        Ok(())
    }

    /// Takes the consequences of what a sweep met.
    fn react(&mut self, sweep: &Sweep) {
        let Encounters { hit, lost_velocity, hit_an_object, hit_the_environment, .. } = sweep.met;
        if lost_velocity {
            self.velocity = DVec3::ZERO;
        }
        let was_on_ground = self.on_ground;
        self.set_grip(sweep.grip);
        if sweep.grip.stuck >= 2 {
            self.velocity = DVec3::ZERO;
        } else if let Some(normal) = hit.filter(|_| !(was_on_ground && self.on_ground)) {
            self.bounce(normal);
        }
        if self.object.has(PhysicsState::MISSILE) && (hit_an_object || hit_the_environment) {
            let lost = if hit_an_object { IN_FLIGHT } else { PhysicsState::MISSILE };
            self.object.state = self.object.state.with(lost, false);
        }
    }

    fn bounce(&mut self, normal: DVec3) {
        if self.object.has(PhysicsState::INELASTIC) {
            self.velocity = DVec3::ZERO;
        } else {
            let elasticity = f64::from(self.object.elasticity.clamp(0.0, MOST_ELASTICITY));
            self.velocity -= normal * (1.0 + elasticity) * self.velocity.dot(normal).min(0.0);
        }
    }
}

/// The rotation that points +y along a direction, with no roll.
fn pointing_along(direction: DVec3) -> DQuat {
    facing(bearing(direction)) * DQuat::from_rotation_x(direction.z.atan2(direction.xy().length()))
}
