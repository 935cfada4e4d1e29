//! The test against the terrain, which looks only at the lowest point of the foot.

use glam::DVec3;

use super::Ground;
use super::trial::{Answer, Mode, Trial};
use crate::physics::EPSILON;
use crate::physics::geometry::Ball;
use crate::physics::land::Surface;
use crate::physics::place::square_under;
use crate::types::CellId;

/// How far a lift may overdraw the budget.
const LEAST_BUDGET: f64 = -0.1;

impl Trial<'_> {
    pub(super) fn test_terrain(&mut self, square: CellId) -> Answer {
        let foot = self.foot();
        if !self.near.is_level() && square_under(foot.centre) != square {
            return Answer::Clear;
        }
        let Some(surface) = self.near.surface_under(foot.centre, self.mover) else { return Answer::Blocked };
        let clearance = clearance(foot, &surface);
        if clearance > EPSILON {
            return Answer::Clear;
        }
        let is_sunk = clearance < -EPSILON;
        let is_settling = self.mode == Mode::Down;
        let ground = Ground { plane: surface.plane, is_firm: surface.water_depth == 0.0 };

        // A walker is not lifted onto a steep slope. It stays sunk until the rounds run out, and so stops dead.
        if is_settling || !self.walking || ground.is_walkable() {
            self.ground = Some(ground);
            let height = if is_sunk { -clearance / surface.plane.normal.z } else { 0.0 };
            if !is_settling {
                self.at.z += height;
            } else if !self.lift(height, LEAST_BUDGET) {
                return Answer::Blocked;
            }
        }
        if !self.supported && !is_settling {
            self.met.hit = Some(surface.plane.normal);
            self.met.hit_the_environment = true;
        }
        if is_sunk { Answer::Moved } else { Answer::Clear }
    }

    pub(super) fn meets_terrain(&self, foot: Ball) -> bool {
        self.near.surface_under(foot.centre, self.mover).is_some_and(|surface| clearance(foot, &surface) <= EPSILON)
    }
}

fn clearance(foot: Ball, surface: &Surface) -> f64 {
    surface.plane.distance(foot.centre - DVec3::Z * foot.radius) + surface.water_depth
}
