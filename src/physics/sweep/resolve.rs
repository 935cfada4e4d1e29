//! Making a tried place acceptable: repeating the tests, and sliding, climbing, landing and stepping down.

use glam::DVec3;

use super::mover::{Regard, SHORT_STEP};
use super::trial::{Allowance, Answer, Landing, Mode, Trial, first_objection};
use crate::physics::geometry::{Ball, LANDABLE, PlacedMesh, WALKABLE};
use crate::physics::obstacle::Solid;
use crate::physics::{Blocker, EPSILON};
use crate::types::PhysicsState;

/// The rounds that resting the foot on something may take.
const SETTLING_ROUNDS: u32 = 5;

impl Trial<'_> {
    /// Tests and adjusts the place for up to `rounds` rounds. Only Clear means that it is acceptable.
    ///
    /// Climbing and stepping down call this again, but in modes that do neither, so the recursion is shallow.
    pub(super) fn resolve(&mut self, rounds: u32) -> Answer {
        let mut answer = Answer::Blocked;
        for _ in 0..rounds {
            answer = match self.test_everything(rounds) {
                Answer::Clear => self.find_support(rounds),
                objection => objection,
            };
            if matches!(answer, Answer::Clear | Answer::Blocked) {
                break;
            }
        }
        answer
    }

    /// The mover's own cell and the objects get up to `tries` tests, and the other cells in reach one.
    fn test_everything(&mut self, tries: u32) -> Answer {
        let mut answer = Answer::Clear;
        for _ in 0..tries {
            answer = match self.test_cell(self.cell) {
                Answer::Clear => self.test_obstacles(),
                objection => objection,
            };
            if matches!(answer, Answer::Clear | Answer::Blocked) {
                break;
            }
        }
        if answer != Answer::Clear {
            return answer;
        }
        let cells = self.cells_in_reach();
        let answer = first_objection(&cells[1..], |&cell| self.test_cell(cell));
        if answer == Answer::Clear {
            self.cell = self.near.cell_holding(self.foot().centre, &cells);
        }
        answer
    }

    /// Once nothing overlaps, finishes a landing, or keeps a supported mover on the ground.
    fn find_support(&mut self, rounds: u32) -> Answer {
        if let Some(landing) = self.landing.take() {
            return self.finish_landing(landing, rounds);
        }
        if self.ground.is_some() || !self.supported || self.mover.has(PhysicsState::MISSILE) || self.mode != Mode::Move
        {
            return Answer::Clear;
        }
        let (at, cell) = (self.at, self.cell);
        let found = if self.walking { self.step_down(WALKABLE) } else { self.settle(SHORT_STEP, LANDABLE) };
        if found {
            return Answer::Clear;
        }
        let steep = self.ground.take().filter(|ground| !ground.is_walkable());
        (self.at, self.cell) = (at, cell);
        if !(self.walking && self.mover.has(PhysicsState::EDGE_SLIDE)) {
            return Answer::Clear;
        }
        let answer = match steep {
            Some(slope) => self.keep_off_slope(slope.plane.normal),
            None => self.keep_to_edge(),
        };
        self.blame(Blocker::Edge, answer)
    }

    fn finish_landing(&mut self, landing: Landing, rounds: u32) -> Answer {
        if self.ground.is_some() && self.has_footing() && self.fits(rounds) {
            return Answer::Clear;
        }
        (self.at, self.cell) = (landing.at, landing.cell);
        self.ground = None;
        match self.last.take() {
            Some(_) => self.met.lost_velocity = true,
            None => self.met.hit = Some(landing.normal),
        }
        Answer::Blocked
    }

    /// Leaves only the part of the move that runs along the top of a slope too steep to walk down.
    fn keep_off_slope(&mut self, normal: DVec3) -> Answer {
        self.set_travel(self.travel().reject_from(normal.with_z(0.0)));
        if self.travel().length_squared() < EPSILON { Answer::Blocked } else { Answer::Slid }
    }

    /// Slides along the edge of the polygon that the mover is about to walk off.
    fn keep_to_edge(&mut self) -> Answer {
        if self.settled_on.is_none() {
            let (at, cell) = (self.at, self.cell);
            (self.at, self.cell) = (self.from.origin, self.from.cell);
            self.step_down(WALKABLE);
            (self.at, self.cell) = (at, cell);
            self.ground = None;
        }
        match self.settled_on.take().and_then(|plan| plan.way_back_from(self.foot().centre)) {
            Some(inwards) => self.slide(inwards),
            None => Answer::Blocked,
        }
    }

    /// Turns the move along a surface, and along the ground too if there is any.
    pub(super) fn slide(&mut self, normal: DVec3) -> Answer {
        self.met.hit = Some(normal);
        let up = self.ground.or(self.last).map_or(DVec3::ZERO, |ground| ground.plane.normal);
        let crease = normal.cross(up);
        let travel = if crease.length_squared() >= EPSILON {
            Some(self.travel().project_onto(crease)).filter(|along| along.length_squared() >= EPSILON)
        } else {
            (normal.dot(up) >= 0.0).then(|| self.travel() - normal * self.travel().dot(normal))
        };
        let Some(travel) = travel else { return Answer::Blocked };
        self.set_travel(travel);
        self.ground = None;
        Answer::Slid
    }

    /// Steps up onto what is in the way, or else slides along it.
    pub(super) fn climb(&mut self, normal: DVec3) -> Answer {
        let (at, cell) = (self.at, self.cell);
        let (height, flatness) = if self.walking { (self.mover.step_up, WALKABLE) } else { (SHORT_STEP, LANDABLE) };
        self.ground = None;
        let has_climbed = self.rest_foot(height, flatness) && self.fits(1);
        self.settled_on = None;
        if has_climbed {
            return Answer::Clear;
        }
        (self.at, self.cell) = (at, cell);
        self.ground = None;
        self.slide(normal)
    }

    /// Begins a landing. From now on, tests back the mover up until its foot rests on what it has met.
    pub(super) fn land(&mut self, normal: DVec3) -> Answer {
        self.landing = Some(Landing { at: self.at, cell: self.cell, normal });
        self.allowance = Allowance { budget: 1.0, flatness: LANDABLE, ..self.allowance };
        Answer::Moved
    }

    /// Meets a surface from the air: the foot lands on it, unless it is a missile's, and the head just hits it.
    pub(super) fn strike(&mut self, normal: DVec3, with_foot: bool) -> Answer {
        if with_foot && !self.mover.has(PhysicsState::MISSILE) {
            return self.land(normal);
        }
        self.met.hit = Some(normal);
        Answer::Blocked
    }

    /// Goes down by each of the mover's depths in turn until it can stand. If it cannot, it is left down there.
    pub(super) fn step_down(&mut self, flatness: f64) -> bool {
        let (depth, times) = self.mover.step_down;
        (0..times).any(|_| self.settle(depth, flatness))
    }

    fn settle(&mut self, depth: f64, flatness: f64) -> bool {
        self.at.z -= depth;
        self.rest_foot(depth, flatness)
            && (!self.mover.has(PhysicsState::EDGE_SLIDE) || self.has_footing())
            && self.fits(1)
    }

    /// Lifts the foot by about `height` at most, out of what it is in. Returns whether that is flat enough ground.
    fn rest_foot(&mut self, height: f64, flatness: f64) -> bool {
        self.allowance = Allowance { budget: 1.0, height, flatness };
        self.in_mode(Mode::Down, |trial| trial.resolve(SETTLING_ROUNDS)) == Answer::Clear
            && self.ground.is_some_and(|ground| ground.plane.normal.z >= flatness)
    }

    pub(super) fn fits(&mut self, rounds: u32) -> bool {
        self.in_mode(Mode::Fit, |trial| trial.resolve(rounds)) == Answer::Clear
    }

    /// False for a walker that would hang on a ledge by the side of its foot, with nothing just below.
    fn has_footing(&self) -> bool {
        let foot = self.foot();
        let overhangs = self.settled_on.as_ref().is_some_and(|plan| plan.distance(foot.centre) > foot.radius / 2.0);
        !(self.walking && overhangs) || self.could_stand(self.at - DVec3::Z * self.mover.step_down.0)
    }

    /// Whether the foot would meet terrain, something round, or a walkable polygon that is well under it.
    fn could_stand(&self, origin: DVec3) -> bool {
        let foot = self.mover.foot_at(origin);
        let is_floor = |mesh| is_floor_under(mesh, foot);
        let on_land = self.near.cells_in_reach(self.cell, [foot, self.foot()].into_iter()).into_iter().any(|cell| {
            let mut shells = self.near.buildings(cell).filter_map(|building| building.shell.as_ref().ok()?.as_ref());
            match self.near.room(cell) {
                Some(room) => is_floor(&room.walls),
                None => self.meets_terrain(foot) || shells.any(is_floor),
            }
        });
        let mut solids = self.near.obstacles().filter(|obstacle| self.mover.regard(obstacle) == Regard::Collides);
        on_land
            || solids.any(|obstacle| match &obstacle.solid {
                Solid::Meshes(meshes) => meshes.iter().any(is_floor),
                Solid::Cylinders(columns) => columns.iter().any(|column| self.is_touched(column, foot)),
                Solid::Spheres(balls) => balls.iter().any(|ball| self.is_touched(ball, foot)),
                Solid::Unreadable(_) => false,
            })
    }
}

fn is_floor_under(mesh: &PlacedMesh, foot: Ball) -> bool {
    let mut walkable = mesh.touched_by(foot).filter(|polygon| mesh.normal(polygon).z >= WALKABLE);
    walkable.any(|polygon| mesh.plan(polygon).distance(foot.centre) <= foot.radius / 2.0)
}
