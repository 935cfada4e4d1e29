//! The test against an obstacle's cylinders and spheres.

use glam::{DVec3, Vec3Swizzles};

use super::Ground;
use super::trial::{Answer, Mode, Trial};
use crate::assets::Plane;
use crate::physics::EPSILON;
use crate::physics::geometry::Ball;
use crate::physics::obstacle::Column;

/// How far resting on something round may overdraw the budget.
const LEAST_BUDGET: f64 = -0.1;

/// A cylinder or a sphere. In each method, `reach` is its radius plus that of the mover's foot.
pub(super) trait Rounded {
    fn radius(&self) -> f64;

    fn top(&self) -> f64;

    fn is_touched_by(&self, ball: Ball, reach: f64) -> bool;

    /// The way out for a sphere that has moved into it by `travel`, from `before`.
    fn normal(&self, before: DVec3, travel: DVec3, reach: f64) -> DVec3;

    /// How many times `way` the foot must go to rest on it.
    fn way_out(&self, foot: Ball, way: DVec3, reach: f64) -> WayOut;

    /// The plane that touches it under a foot that rests on it.
    fn tangent(&self, foot: DVec3) -> Plane;
}

pub(super) enum WayOut {
    Times(f64),
    /// The foot would come to rest beside it.
    Beside,
    None,
}

impl Trial<'_> {
    /// Nothing stands on a creature's spheres, which is what `bears_weight` tells.
    pub(super) fn test_rounded(&mut self, shape: &impl Rounded, bears_weight: bool) -> Answer {
        let foot = self.foot();
        let by_foot = self.is_touched(shape, foot);
        let Some(toucher) =
            (if by_foot { Some(foot) } else { self.head().filter(|&head| self.is_touched(shape, head)) })
        else {
            return Answer::Clear;
        };
        let reach = shape.radius() + foot.radius;
        let normal = shape.normal(toucher.centre - self.travel(), self.travel(), reach - EPSILON);
        let is_low = shape.top() + foot.radius <= foot.centre.z + self.mover.step_up;
        match self.mode {
            Mode::Fit => Answer::Blocked,
            Mode::Move if self.landing.is_none() && !self.supported => self.strike(normal, by_foot),
            Mode::Move if self.landing.is_none() && by_foot && is_low => self.climb(normal),
            Mode::Move if self.landing.is_none() => self.slide(normal),
            Mode::Move | Mode::Down if bears_weight => self.rest_on_rounded(shape, reach),
            Mode::Move | Mode::Down => Answer::Clear,
        }
    }

    pub(super) fn is_touched(&self, shape: &impl Rounded, ball: Ball) -> bool {
        shape.is_touched_by(ball, shape.radius() + self.mover.radius() - EPSILON)
    }

    /// Puts the foot on top of it: by lifting, or in a landing by backing up.
    fn rest_on_rounded(&mut self, shape: &impl Rounded, reach: f64) -> Answer {
        let is_settling = self.mode == Mode::Down;
        let way = if is_settling { DVec3::Z } else { -self.travel() };
        let times = match shape.way_out(self.foot(), way, reach) {
            WayOut::Times(times) if times > 0.0 => times,
            WayOut::Beside => return Answer::Clear,
            WayOut::Times(_) | WayOut::None => return Answer::Blocked,
        };
        let (at, allowance) = (self.at, self.allowance);
        if !(if is_settling { self.lift(times, LEAST_BUDGET) } else { self.back_up(times, LEAST_BUDGET) }) {
            return Answer::Blocked;
        }
        let plane = shape.tangent(self.foot().centre);
        if plane.normal.z < allowance.flatness {
            (self.at, self.allowance) = (at, allowance);
            return Answer::Clear;
        }
        self.ground = Some(Ground { plane, is_firm: false });
        self.settled_on = None;
        Answer::Moved
    }
}

impl Rounded for Ball {
    fn radius(&self) -> f64 {
        self.radius
    }

    fn top(&self) -> f64 {
        self.centre.z + self.radius
    }

    fn is_touched_by(&self, ball: Ball, reach: f64) -> bool {
        self.centre.distance_squared(ball.centre) <= reach * reach
    }

    fn normal(&self, before: DVec3, _: DVec3, _: f64) -> DVec3 {
        (before - self.centre).normalize_or(DVec3::Z)
    }

    fn way_out(&self, foot: Ball, way: DVec3, reach: f64) -> WayOut {
        // The larger root of |apart + times * way| = reach.
        let apart = foot.centre - self.centre;
        let middle = -apart.dot(way) / way.length_squared();
        let half_chord = ((reach * reach - (apart + way * middle).length_squared()) / way.length_squared()).sqrt();
        if half_chord.is_finite() { WayOut::Times(middle + half_chord) } else { WayOut::None }
    }

    fn tangent(&self, foot: DVec3) -> Plane {
        let normal = (foot - self.centre).normalize_or(DVec3::Z);
        Plane::through(self.centre + normal * self.radius, normal)
    }
}

impl Column {
    fn is_around(&self, point: DVec3, reach: f64) -> bool {
        self.base.xy().distance_squared(point.xy()) <= reach * reach
    }
}

impl Rounded for Column {
    fn radius(&self) -> f64 {
        self.radius
    }

    fn top(&self) -> f64 {
        self.base.z + self.height
    }

    /// Its rim counts as square.
    fn is_touched_by(&self, ball: Ball, reach: f64) -> bool {
        let margin = ball.radius - EPSILON;
        self.is_around(ball.centre, reach) && (self.base.z - margin..=self.top() + margin).contains(&ball.centre.z)
    }

    fn normal(&self, before: DVec3, travel: DVec3, reach: f64) -> DVec3 {
        match self.is_around(before, reach) {
            true if travel.z > 0.0 => DVec3::NEG_Z,
            true => DVec3::Z,
            false => (before - self.base).with_z(0.0).normalize_or(DVec3::Z),
        }
    }

    fn way_out(&self, foot: Ball, way: DVec3, reach: f64) -> WayOut {
        if way.z.abs() < EPSILON {
            return WayOut::None;
        }
        let times = (self.top() + foot.radius - foot.centre.z) / way.z;
        if self.is_around(foot.centre + way * times, reach) { WayOut::Times(times) } else { WayOut::Beside }
    }

    fn tangent(&self, _: DVec3) -> Plane {
        Plane { normal: DVec3::Z, offset: -self.top() }
    }
}
