//! A place being tried for a mover, and the tests that it is put to.

use glam::DVec3;

use super::mover::Regard;
use super::vicinity::Cells;
use super::{Encounters, Ground, Mover, Vicinity};
use crate::physics::geometry::{Ball, LANDABLE, Plan};
use crate::physics::obstacle::Solid;
use crate::physics::place::Place;
use crate::physics::{Blocker, Obstacle};
use crate::types::{CellId, PhysicsState};

/// What a test says of the place being tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Answer {
    Clear,
    /// The place has been changed, and must be tested again.
    Moved,
    /// The same, by turning the move along a surface.
    Slid,
    Blocked,
}

/// What the tests are asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    /// To get round, onto or over what is in the way.
    Move,
    /// To rest the foot on what it has been lowered into.
    Down,
    /// Only whether the spheres overlap anything.
    Fit,
}

pub(super) struct Trial<'a> {
    pub(super) mover: &'a Mover<'a>,
    pub(super) near: &'a Vicinity<'a>,
    pub(super) met: &'a mut Encounters,
    /// Where the mover is.
    pub(super) from: Place,
    /// The origin that is being tried.
    pub(super) at: DVec3,
    pub(super) cell: CellId,
    pub(super) mode: Mode,

    /// The contact that has been found for this piece.
    pub(super) ground: Option<Ground>,
    /// The contact of the piece before.
    pub(super) last: Option<Ground>,
    /// Whether the piece before ended in contact.
    pub(super) supported: bool,
    /// Whether that contact was walkable.
    pub(super) walking: bool,

    pub(super) allowance: Allowance,
    /// The polygon that the foot was last rested on.
    pub(super) settled_on: Option<Plan>,
    /// Set from when a mover in the air meets something until it has either landed on it or failed to.
    pub(super) landing: Option<Landing>,
    /// The latest thing that had an objection to the move.
    pub(super) latest_met: Option<Blocker>,
}

/// How far the foot may be lifted or backed up to rest on something, and what it may rest on.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// Starts at 1. A test may overdraw it a little.
    pub(super) budget: f64,
    /// The lift that uses up a budget of 1.
    pub(super) height: f64,
    /// The least z of a normal that is flat enough.
    pub(super) flatness: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Landing {
    pub(super) at: DVec3,
    pub(super) cell: CellId,
    pub(super) normal: DVec3,
}

impl<'a> Trial<'a> {
    /// Starts where the mover is, with no support.
    pub(super) fn new(mover: &'a Mover<'a>, near: &'a Vicinity<'a>, from: Place, met: &'a mut Encounters) -> Self {
        Self {
            mover,
            near,
            met,
            from,
            at: from.origin,
            cell: from.cell,
            mode: Mode::Move,
            ground: None,
            last: None,
            supported: false,
            walking: false,
            allowance: Allowance { budget: 1.0, height: 1.0, flatness: LANDABLE },
            settled_on: None,
            landing: None,
            latest_met: None,
        }
    }

    /// The move as it now stands.
    pub(super) fn travel(&self) -> DVec3 {
        self.at - self.from.origin
    }

    pub(super) fn set_travel(&mut self, travel: DVec3) {
        self.at = self.from.origin + travel;
    }

    pub(super) fn foot(&self) -> Ball {
        self.mover.foot_at(self.at)
    }

    pub(super) fn head(&self) -> Option<Ball> {
        self.mover.head_at(self.at)
    }

    pub(super) fn cells_in_reach(&self) -> Cells {
        self.near.cells_in_reach(self.cell, self.mover.spheres_at(self.at))
    }

    /// Lifts the mover straight up, unless that would take the budget below `least`.
    pub(super) fn lift(&mut self, height: f64, least: f64) -> bool {
        self.spend(self.allowance.budget - height / self.allowance.height, least, DVec3::Z * height)
    }

    /// Takes back a share of the move, unless that would take the budget below `least`.
    pub(super) fn back_up(&mut self, share: f64, least: f64) -> bool {
        self.spend(self.allowance.budget * (1.0 - share), least, self.travel() * -share)
    }

    fn spend(&mut self, left: f64, least: f64, shift: DVec3) -> bool {
        let is_allowed = left >= least;
        if is_allowed {
            self.allowance.budget = left;
            self.at += shift;
        }
        is_allowed
    }

    /// Tests a cell's own solids: outdoors its terrain and then its building, and indoors the room's walls.
    pub(super) fn test_cell(&mut self, cell: CellId) -> Answer {
        let near = self.near;
        if let Some(room) = near.room(cell) {
            let answer = self.test_mesh(&room.walls, &[]);
            return self.blame(Blocker::Room(cell), answer);
        }
        let answer = self.test_terrain(cell);
        if answer != Answer::Clear {
            return self.blame(Blocker::Terrain, answer);
        }
        first_objection(near.buildings(cell), |building| {
            let Ok(Some(shell)) = &building.shell else { return Answer::Clear };
            let answer = self.test_mesh(shell, &building.entrances);
            self.blame(Blocker::Building(building.model), answer)
        })
    }

    pub(super) fn test_obstacles(&mut self) -> Answer {
        let near = self.near;
        first_objection(near.obstacles(), |obstacle| self.test_obstacle(obstacle))
    }

    fn test_obstacle(&mut self, obstacle: &Obstacle) -> Answer {
        match self.mover.regard(obstacle) {
            Regard::Ignores => Answer::Clear,
            Regard::Touches => {
                if self.mode != Mode::Down && self.overlaps(obstacle) {
                    self.report_touch(obstacle);
                    self.met.hit = None;
                }
                Answer::Clear
            }
            Regard::Collides => {
                let answer = self.test_solid(obstacle);
                if answer != Answer::Clear && self.mode == Mode::Move {
                    self.report_touch(obstacle);
                }
                self.blame(obstacle.identity, answer)
            }
        }
    }

    pub(super) fn overlaps(&mut self, obstacle: &Obstacle) -> bool {
        self.in_mode(Mode::Fit, |trial| trial.test_solid(obstacle)) != Answer::Clear
    }

    fn test_solid(&mut self, obstacle: &Obstacle) -> Answer {
        match &obstacle.solid {
            Solid::Meshes(meshes) => first_objection(meshes, |mesh| self.test_mesh(mesh, &[])),
            Solid::Cylinders(columns) => first_objection(columns, |column| self.test_rounded(column, true)),
            Solid::Spheres(balls) => {
                first_objection(balls, |ball| self.test_rounded(ball, !obstacle.kind.is_creature()))
            }
            Solid::Unreadable(_) => Answer::Clear,
        }
    }

    pub(super) fn in_mode<T>(&mut self, mode: Mode, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.mode, mode);
        let result = work(self);
        self.mode = before;
        result
    }

    fn report_touch(&mut self, obstacle: &Obstacle) {
        match obstacle.identity {
            Blocker::Object(id) if !obstacle.has(PhysicsState::STATIC) => {
                self.met.hit_an_object = true;
                if !obstacle.has(PhysicsState::IGNORE_COLLISIONS) && !self.met.touched.contains(&id) {
                    self.met.touched.push(id);
                }
            }
            _ => self.met.hit_the_environment = true,
        }
    }

    /// Notes who gave an answer, so that the sweep can say what blocked it.
    pub(super) fn blame(&mut self, blocker: Blocker, answer: Answer) -> Answer {
        if self.mode == Mode::Move && answer != Answer::Clear {
            self.latest_met = Some(blocker);
            self.met.hit_the_environment |=
                matches!(blocker, Blocker::Room(_) | Blocker::Building(_) | Blocker::Terrain);
            if answer == Answer::Slid {
                self.met.blocked_by = Some(blocker);
            }
        }
        answer
    }
}

/// Tests things in turn, and gives the first answer that is not Clear.
pub(super) fn first_objection<T>(things: impl IntoIterator<Item = T>, test: impl FnMut(T) -> Answer) -> Answer {
    things.into_iter().map(test).find(|&answer| answer != Answer::Clear).unwrap_or(Answer::Clear)
}
