//! A body: all that the client keeps of one object between two steps, and the commands that change it.

use std::fmt;

use glam::{DVec3, Quat};

use super::error::{check_range, check_speed};
use super::gliding::Glide;
use super::locomotion::Locomotion;
use super::place::Place;
use super::steering::{Pilot, Sticking};
use super::sweep::Grip;
use super::{Error, Object, Obstacle, SteeringEnd};
use crate::motion::{Refusal, Sender, Sequencer};
use crate::types::{CellId, MotionState, PhysicsState, Position, Time};

/// In metres a second. It is twice what the best Jump skill gives.
const FASTEST_JUMP: f64 = 50.0;

/// An object that moves. A clone is a checkpoint.
#[derive(Clone, Debug)]
pub struct Body {
    pub(super) object: Object,
    pub(super) place: Place,
    /// Apart from what the animation does, so it is zero while walking.
    pub(super) velocity: DVec3,
    /// Radians a second about the world's axes, apart from what the animation does.
    pub(super) omega: DVec3,
    pub(super) grip: Grip,
    /// Whether the contact is walkable, except that a jump clears this before the contact is lost.
    pub(super) on_ground: bool,
    pub(super) locomotion: Locomotion,
    /// Whether a hook has tried to clear Ethereal while someone was in the way.
    pub(super) held_ethereal: bool,
    pub(super) pilot: Option<Box<Pilot>>,
    /// Kept until the next step reports it.
    pub(super) steering_ended: Option<SteeringEnd>,
    pub(super) sticking: Option<Sticking>,
    pub(super) glide: Glide,
}

/// What a body rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Contact {
    /// Nothing: it is in the air.
    None,
    /// A slope of over 48.4°, down which gravity pulls it.
    Steep,
    /// The ground.
    Walkable,
}

impl fmt::Display for Contact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::None => "in the air",
            Self::Steep => "on a steep slope",
            Self::Walkable => "on the ground",
        })
    }
}

impl Body {
    /// A body that has just been created, at time 0. Give it the motion state of its creation, if there is one, and
    /// then let it [`enter_world`](Self::enter_world).
    pub fn new(object: Object, position: &Position) -> Result<Self, Error> {
        let sequencer = Sequencer::start(object.model.rig.clone(), Time::ZERO);
        Self::with_animation(object, position, sequencer)
    }

    /// A body that goes on from where a sequencer of the same rig has got to, with its time and its commands.
    pub fn with_animation(object: Object, position: &Position, animation: Sequencer) -> Result<Self, Error> {
        object.check()?;
        Ok(Self {
            object,
            place: Place::checked(position)?,
            velocity: DVec3::ZERO,
            omega: DVec3::ZERO,
            grip: Grip::default(),
            // So that entering the world on the ground is not a landing.
            on_ground: true,
            locomotion: Locomotion::new(animation),
            held_ethereal: false,
            pilot: None,
            steering_ended: None,
            sticking: None,
            glide: Glide::default(),
        })
    }

    /// Takes an UpdateMotion, which ends any steering. Returns the first part of it that was refused, if any was.
    pub fn apply(&mut self, state: &MotionState) -> Option<Refusal> {
        self.apply_from(state, Sender::Server)
    }

    pub(crate) fn apply_from(&mut self, state: &MotionState, sender: Sender) -> Option<Refusal> {
        self.cancel_steering();
        self.locomotion.apply(state, sender)
    }

    /// Takes a SetState. Unlike a hook, it makes a door solid even with someone in it.
    pub fn set_state(&mut self, state: PhysicsState) {
        self.object.state = state;
        self.locomotion.is_falling = self.falls_as_a_creature() && !self.on_ground;
    }

    /// Takes a VectorUpdate: metres a second, and radians a second, both in world axes.
    pub fn set_velocity(&mut self, velocity: [f32; 3], omega: [f32; 3]) -> Result<(), Error> {
        (self.velocity, self.omega) = (check_speed("speed", velocity)?, check_speed("omega", omega)?);
        Ok(())
    }

    /// Jumps upwards at a [`jump_speed`](super::jump_speed), and along as its commands have it moving. Any steering
    /// ends. Only a creature with Gravity can jump, and only from the ground.
    pub fn jump(&mut self, speed: f32) -> Result<(), Error> {
        let speed = check_range("jump speed", speed.into(), 0.0, FASTEST_JUMP)?;
        self.cancel_steering();
        if self.on_ground && self.falls_as_a_creature() {
            self.leave_ground(speed);
        }
        Ok(())
    }

    pub(super) fn falls_as_a_creature(&self) -> bool {
        self.object.kind.is_creature() && self.object.has(PhysicsState::GRAVITY)
    }

    pub(super) fn run_rate(&self) -> f32 {
        self.object.run_rate.unwrap_or(self.locomotion.latest_run_rate)
    }

    /// Takes the result of a sweep or a placing, and leaves or reaches the ground if that is what it means.
    pub(super) fn set_grip(&mut self, grip: Grip) {
        self.grip = grip;
        match (self.on_ground, grip.contact.is_some_and(|ground| ground.is_walkable())) {
            (true, false) => self.leave_ground(0.0),
            (false, true) => self.reach_ground(),
            _ => {}
        }
    }

    fn leave_ground(&mut self, jump_speed: f64) {
        self.on_ground = false;
        if self.falls_as_a_creature() {
            let own = self.locomotion.take_off_velocity(self.run_rate()) + DVec3::Z * jump_speed;
            if own != DVec3::ZERO {
                self.velocity = self.place.rotation * own;
            }
            self.locomotion.is_falling = true;
            self.locomotion.restart();
        }
    }

    fn reach_ground(&mut self) {
        self.on_ground = true;
        if self.falls_as_a_creature() {
            self.locomotion.is_falling = false;
            self.locomotion.restart();
        }
        self.restart_steering_task();
    }

    /// What it is, with its current flags.
    pub fn object(&self) -> &Object {
        &self.object
    }

    /// Where it is.
    pub fn position(&self) -> Position {
        self.place.position()
    }

    /// Its cell, its origin from the world's corner, and its rotation.
    pub(crate) fn world_place(&self) -> (CellId, DVec3, Quat) {
        (self.place.cell, self.place.origin, self.place.rotation.as_quat())
    }

    /// Metres a second in world axes. It leaves out what the animation does, so it is zero while walking.
    pub fn velocity(&self) -> [f32; 3] {
        self.velocity.as_vec3().into()
    }

    /// What it rests on.
    pub fn contact(&self) -> Contact {
        match self.grip.contact {
            Some(ground) if !ground.is_walkable() => Contact::Steep,
            Some(_) if self.on_ground => Contact::Walkable,
            _ => Contact::None,
        }
    }

    /// The normal of the plane that it rests on.
    pub fn contact_normal(&self) -> Option<[f32; 3]> {
        self.grip.contact.map(|ground| ground.plane.normal.as_vec3().into())
    }

    /// The level normal of the wall that it is sliding along or is stopped by.
    pub fn wall_normal(&self) -> Option<[f32; 3]> {
        self.grip.wall.map(|wall| wall.normal.as_vec3().into())
    }

    /// Whether it is a door that is waiting to turn solid, because someone stands in it.
    pub fn is_held_ethereal(&self) -> bool {
        self.held_ethereal
    }

    /// Its animation, which has its pose and the commands that are playing.
    pub fn animation(&self) -> &Sequencer {
        &self.locomotion.sequencer
    }

    /// The body as others meet it, for now.
    pub fn obstacle(&self) -> Obstacle {
        Obstacle::posed(&self.object, self.place, || self.animation().pose())
    }
}
