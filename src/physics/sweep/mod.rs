//! The sweep, which carries a mover towards a goal through whatever is in its way.
//!
//! The move is cut into *pieces* no longer than the foot's radius. Each is tried at its end point, which is then
//! adjusted, accepted or refused. Nothing is clipped to the point of impact, so a walker stops a little short of a wall.
//!
//! This file cuts the move. A [`Trial`] resolves one piece, by testing it against each thing in its [`Vicinity`].

mod entering;
mod meshes;
mod mover;
mod resolve;
mod rounded;
mod terrain;
mod trial;
mod vicinity;

pub(super) use entering::{Fitting, enter, overlaps};
use glam::DVec3;
pub(super) use mover::Mover;
use smallvec::SmallVec;
use trial::{Answer, Trial};
pub(super) use vicinity::Vicinity;

use super::geometry::WALKABLE;
use super::place::Place;
use super::{Blocker, EPSILON, Error, Surroundings};
use crate::assets::Plane;
use crate::types::{Guid, PhysicsState};

/// A human at the client's top speed needs 4 for a step of 1/30 s.
const MOST_PIECES: f64 = 1024.0;

/// After this many refused pieces in a row, a mover is given a floor so that it can walk out.
const STUCK_FOR_GOOD: u8 = 3;

/// A plane that a mover rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ground {
    pub(super) plane: Plane,
    /// Whether the foot is kept clear of the plane. Not so in water, or where it is a tangent to something round.
    is_firm: bool,
}

impl Ground {
    pub(super) fn is_walkable(&self) -> bool {
        self.plane.normal.z >= WALKABLE
    }
}

/// What a mover is sliding along.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Wall {
    /// Level, and of unit length.
    pub(super) normal: DVec3,
    pub(super) of: Option<Blocker>,
}

/// What one sweep hands on to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Grip {
    pub(super) contact: Option<Ground>,
    pub(super) wall: Option<Wall>,
    /// How many pieces in a row got nowhere.
    pub(super) stuck: u8,
}

/// What a sweep ran into.
#[derive(Clone, Debug, Default)]
pub(super) struct Encounters {
    /// The latest collision normal.
    pub(super) hit: Option<DVec3>,
    pub(super) blocked_by: Option<Blocker>,
    /// The objects whose touch is reported.
    pub(super) touched: SmallVec<[Guid; 2]>,
    pub(super) hit_an_object: bool,
    /// Terrain, a building, a room or anything Static.
    pub(super) hit_the_environment: bool,
    pub(super) lost_velocity: bool,
}

/// A sweep in progress, and then its result.
#[derive(Clone, Debug)]
pub(super) struct Sweep {
    /// The place that has been accepted so far.
    pub(super) place: Place,
    pub(super) grip: Grip,
    pub(super) met: Encounters,
    /// The contact of the piece before.
    last: Option<Ground>,
    /// Whether the piece before ended in contact.
    supported: bool,
    /// Whether that contact was walkable.
    walking: bool,
}

impl Sweep {
    /// A mover whose velocity points away from its contact starts without that support.
    pub(super) fn start(place: Place, grip: Grip, on_ground: bool, velocity: DVec3) -> Self {
        let contact = grip.contact.filter(|ground| velocity.dot(ground.plane.normal) <= EPSILON);
        Self {
            place,
            grip: Grip { contact, stuck: grip.stuck % STUCK_FOR_GOOD, ..grip },
            met: Encounters::default(),
            last: grip.contact,
            supported: contact.is_some(),
            walking: contact.is_some() && on_ground,
        }
    }

    /// Returns false if the sweep is void, because its wall or ground bent the very first piece to nothing.
    pub(super) fn run(&mut self, mover: &Mover<'_>, travel: DVec3, around: &Surroundings<'_>) -> Result<bool, Error> {
        let pieces = (travel.length() / mover.radius()).ceil();
        if pieces > MOST_PIECES {
            return Err(Error::TooFast);
        }
        for done in 0..pieces as u32 {
            let piece = self.bend(travel / pieces);
            if piece.length() < EPSILON {
                return Ok(done > 0);
            }
            self.try_piece(mover, piece, around)?;
            if self.grip.stuck > 0 || (mover.has(PhysicsState::MISSILE) && self.met.hit.is_some()) {
                break;
            }
        }
        Ok(true)
    }

    /// Lays a piece along the ground and the wall.
    fn bend(&mut self, piece: DVec3) -> DVec3 {
        let wall = self.grip.wall.filter(|wall| piece.dot(wall.normal) < 0.0);
        self.met.blocked_by = wall.and_then(|wall| wall.of).or(self.met.blocked_by);
        match (self.grip.contact.map(|ground| ground.plane.normal), wall) {
            (None, None) => piece,
            (None, Some(wall)) => piece.reject_from_normalized(wall.normal),
            (Some(up), Some(wall)) => piece.project_onto(up.cross(wall.normal)),
            (Some(up), None) if piece.dot(up) <= 0.0 => piece.reject_from_normalized(up),
            (Some(up), None) => piece - DVec3::Z * (piece.dot(up) / up.z),
        }
    }

    /// How far to lift a foot that has sunk into its ground, as it does on sloping terrain.
    fn lift_from_ground(&self, mover: &Mover<'_>) -> f64 {
        let Some(ground) = self.grip.contact.filter(|ground| ground.is_firm) else { return 0.0 };
        let depth = mover.radius() - ground.plane.distance(mover.foot_at(self.place.origin).centre);
        let lift = depth / ground.plane.normal.z;
        if depth > EPSILON && lift < mover.radius() { lift } else { 0.0 }
    }

    fn try_piece(&mut self, mover: &Mover<'_>, piece: DVec3, around: &Surroundings<'_>) -> Result<(), Error> {
        let travel = piece + DVec3::Z * self.lift_from_ground(mover);
        let near = Vicinity::around(mover, &self.place, travel.length(), around)?;
        let mut trial = Trial::new(mover, &near, self.place, &mut self.met);
        trial.last = self.last;
        trial.supported = self.supported;
        trial.walking = self.walking;
        trial.at += travel;
        let is_clear = trial.resolve(3) == Answer::Clear;
        let Trial { at, cell, mut ground, last, latest_met, .. } = trial;
        if !at.is_finite() {
            return Err(Error::NotFinite("ground"));
        }

        let mut got_on = is_clear && at != self.place.origin;
        if is_clear {
            self.place = Place { cell, origin: at, ..self.place };
        } else {
            self.met.hit.get_or_insert(DVec3::Z);
            self.met.blocked_by = latest_met.or(self.met.blocked_by);
            self.met.lost_velocity |= last.is_some();
            let foot = mover.foot_at(self.place.origin);
            if last.is_some_and(|last| last.plane.distance(foot.centre).abs() < foot.radius + EPSILON) {
                ground = last;
                got_on = self.walking;
            }
        }

        let normal = self.met.hit.and_then(|hit| Some(hit.with_z(0.0)).filter(|level| level.length() >= EPSILON));
        self.grip.wall = normal.map(|level| Wall { normal: level.normalize(), of: self.met.blocked_by });
        if mover.has(PhysicsState::GRAVITY) {
            self.grip.stuck = if got_on { 0 } else { self.grip.stuck + 1 };
        }
        if self.grip.stuck == STUCK_FOR_GOOD {
            ground = Some(Ground::level_under(mover, self.place.origin));
        }
        self.grip.contact = ground;
        self.last = ground;
        self.supported = ground.is_some();
        self.walking = ground.is_some_and(|ground| ground.is_walkable());
        Ok(())
    }
}

impl Ground {
    /// A floor that is not there, just under the foot.
    pub(super) fn level_under(mover: &Mover<'_>, origin: DVec3) -> Self {
        let sole = mover.foot_at(origin).centre - DVec3::Z * mover.radius();
        Self { plane: Plane::through(sole, DVec3::Z), is_firm: true }
    }
}
