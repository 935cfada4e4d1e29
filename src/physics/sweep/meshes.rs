//! The test against a physics tree: a room's walls, a building's shell or a part of an object.

use glam::DVec3;

use super::Ground;
use super::trial::{Answer, Mode, Trial};
use crate::physics::geometry::{Ball, PlacedMesh, TreeWalk};
use crate::types::CellId;

/// How far resting on a polygon may overdraw the budget.
const LEAST_BUDGET: f64 = -0.5;

impl Trial<'_> {
    /// `rooms` are those of a building whose shell this is.
    pub(super) fn test_mesh(&mut self, mesh: &PlacedMesh, rooms: &[CellId]) -> Answer {
        match self.mode {
            Mode::Fit if self.overlaps_mesh(mesh, rooms) => Answer::Blocked,
            Mode::Fit => Answer::Clear,
            Mode::Down => self.rest_on_mesh(mesh),
            Mode::Move if self.landing.is_some() => self.rest_on_mesh(mesh),
            Mode::Move if self.supported => self.walk_into_mesh(mesh),
            Mode::Move => self.fly_into_mesh(mesh),
        }
    }

    fn overlaps_mesh(&self, mesh: &PlacedMesh, rooms: &[CellId]) -> bool {
        // A building's tree takes all of its inside for matter, its rooms included.
        let is_indoors = || !rooms.is_empty() && self.cells_in_reach().iter().any(|cell| cell.is_indoors());
        let is_buried = |ball: Ball| {
            mesh.bounds().is_some_and(|bounds| bounds.meets(&ball)) && mesh.is_solid_at(ball.centre) && !is_indoors()
        };
        self.mover.spheres_at(self.at).any(|ball| mesh.touched_by(ball).next().is_some() || is_buried(ball))
    }

    /// Takes the foot out of each polygon that is flat enough: upwards, or in a landing back along the move.
    fn rest_on_mesh(&mut self, mesh: &PlacedMesh) -> Answer {
        let mut answer = Answer::Clear;
        let mut walk = TreeWalk::new(&mesh.mesh);
        while let Some(polygon) = walk.next_touched(mesh.to_local(self.foot())) {
            let plane = mesh.plane(polygon);
            if plane.normal.z < self.allowance.flatness {
                continue;
            }
            let depth = self.mover.radius() - plane.distance(self.foot().centre);
            let approach = -self.travel().dot(plane.normal);
            let rests = match self.mode {
                Mode::Down => self.lift(depth / plane.normal.z, LEAST_BUDGET),
                _ => approach > 0.0 && self.back_up(depth / approach, LEAST_BUDGET),
            };
            if rests {
                self.ground = Some(Ground { plane, is_firm: true });
                self.settled_on = Some(mesh.plan(polygon));
                answer = Answer::Moved;
            }
        }
        answer
    }

    fn walk_into_mesh(&mut self, mesh: &PlacedMesh) -> Answer {
        if let Some(normal) = self.opposing_normal(mesh, self.foot()) {
            return self.climb(normal);
        }
        match self.head().and_then(|head| self.opposing_normal(mesh, head)) {
            Some(normal) => self.slide(normal),
            None => Answer::Clear,
        }
    }

    fn fly_into_mesh(&mut self, mesh: &PlacedMesh) -> Answer {
        let normal = |ball| {
            let any = || mesh.touched_by(ball).next().map(|polygon| mesh.normal(polygon));
            self.opposing_normal(mesh, ball).or_else(any)
        };
        let by_foot = normal(self.foot());
        match by_foot.or_else(|| normal(self.head()?)) {
            Some(normal) => self.strike(normal, by_foot.is_some()),
            None => Answer::Clear,
        }
    }

    /// The normal of the first polygon that touches a sphere and faces the move.
    fn opposing_normal(&self, mesh: &PlacedMesh, ball: Ball) -> Option<DVec3> {
        mesh.touched_by(ball).map(|polygon| mesh.normal(polygon)).find(|&normal| self.travel().dot(normal) < 0.0)
    }
}
