//! The body that is being swept: its spheres, how it steps, and whom it ignores.

use glam::{DQuat, DVec3};

use crate::physics::error::check_range;
use crate::physics::geometry::Ball;
use crate::physics::{Blocker, Error, Object, Obstacle};
use crate::types::PhysicsState;

/// The radius of the foot that finds the ground for an object with no spheres.
const STAND_IN_RADIUS: f64 = 0.1;

/// How far a mover that is not walking looks up or down for its ground, in metres.
pub(super) const SHORT_STEP: f64 = 0.04;

/// The most that a mover's spheres or steps may reach from its origin, in metres. It bounds the cells to test.
const LARGEST_REACH: f64 = 250.0;

#[derive(Clone, Debug)]
pub(in crate::physics) struct Mover<'a> {
    pub(super) object: &'a Object,
    /// The first sphere of its Setup, from its origin and in world axes.
    foot: Ball,
    head: Option<Ball>,
    pub(super) step_up: f64,
    /// How far it goes down at a time in search of ground, and how many times.
    pub(super) step_down: (f64, usize),
    /// How far from its origin a test of one piece can look.
    pub(super) reach: f64,
}

/// How a mover takes an obstacle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Regard {
    Ignores,
    /// It passes through, and the touch is reported.
    Touches,
    Collides,
}

impl<'a> Mover<'a> {
    pub(in crate::physics) fn new(object: &'a Object, rotation: DQuat) -> Result<Self, Error> {
        let setup = object.setup();
        let mut spheres = setup.spheres.iter().map(|sphere| Ball {
            centre: rotation * sphere.centre.as_dvec3() * f64::from(object.scale),
            radius: object.scaled(sphere.radius),
        });
        let stand_in = Ball { centre: DVec3::Z * STAND_IN_RADIUS, radius: STAND_IN_RADIUS };
        let foot = spheres.next().filter(|_| Self::can_travel(object)).unwrap_or(stand_in);
        let head = spheres.next();

        // A Setup's step of 0 would find no ground, even right under the foot.
        let step_up = object.scaled(setup.step_up).max(SHORT_STEP);
        let step_down = match object.scaled(setup.step_down).max(SHORT_STEP) {
            depth if depth <= 2.0 * foot.radius => (depth, 1),
            depth if head.is_some() => (depth / 2.0, 2),
            _ => (foot.radius / 2.0, 1),
        };
        let extent = |ball: Ball| ball.centre.length() + ball.radius.abs();
        let steps = (1.5 * step_up).max(step_down.0 * (step_down.1 + 1) as f64);
        let reach = check_range("size", extent(foot) + head.map_or(0.0, extent) + steps, 0.0, LARGEST_REACH)?;
        Ok(Self { object, foot, head, step_up, step_down, reach })
    }

    /// An object with no spheres can turn, but not travel.
    pub(in crate::physics) fn can_travel(object: &Object) -> bool {
        object.setup().spheres.first().is_some_and(|foot| foot.radius > 0.0)
    }

    pub(super) fn has(&self, flags: PhysicsState) -> bool {
        self.object.has(flags)
    }

    /// That of its foot.
    pub(in crate::physics) fn radius(&self) -> f64 {
        self.foot.radius
    }

    pub(super) fn foot_at(&self, origin: DVec3) -> Ball {
        Ball { centre: origin + self.foot.centre, ..self.foot }
    }

    pub(super) fn head_at(&self, origin: DVec3) -> Option<Ball> {
        self.head.map(|head| Ball { centre: origin + head.centre, ..head })
    }

    /// The foot, and then the head.
    pub(super) fn spheres_at(&self, origin: DVec3) -> impl Iterator<Item = Ball> + Clone + use<> {
        [self.foot_at(origin)].into_iter().chain(self.head_at(origin))
    }

    pub(super) fn regard(&self, obstacle: &Obstacle) -> Regard {
        let Object { id, kind, target, .. } = *self.object;
        let is_ethereal = obstacle.has(PhysicsState::ETHEREAL);
        let is_target = target.is_some_and(|target| obstacle.identity == Blocker::Object(target));
        let is_bystander = !is_target && (is_ethereal || (target.is_some() && obstacle.kind.is_creature()));
        if obstacle.identity == Blocker::Object(id)
            || (is_ethereal && obstacle.has(PhysicsState::IGNORE_COLLISIONS))
            || kind.passes_through(obstacle.kind)
            || (self.has(PhysicsState::MISSILE) && (obstacle.has(PhysicsState::MISSILE) || is_bystander))
        {
            Regard::Ignores
        } else if is_ethereal || (self.has(PhysicsState::ETHEREAL) && !obstacle.has(PhysicsState::STATIC)) {
            Regard::Touches
        } else {
            Regard::Collides
        }
    }
}
