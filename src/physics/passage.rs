//! Whether an object could have got from one reported position to the next.

use glam::{DVec3, Vec3Swizzles};

use super::place::Place;
use super::sweep::{Fitting, Grip, Mover, Sweep, enter};
use super::{Blocker, Error, Object, Surroundings};
use crate::types::{PhysicsState, Position};

/// The most moves in one passage, each half as long as the foot's radius. For a human that is about a kilometre.
const MOST_MOVES: f64 = 4096.0;

/// How many times the straight way a passage may take, to get round things.
const LONGEST_DETOUR: f64 = 3.0;

/// A move that gains less than this share of its length has been stopped.
const LEAST_GAIN: f64 = 0.02;

/// How far an object gets when it heads for a position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Passage {
    /// Where it ends up.
    pub reached: Position,
    /// How many metres short of the position that is, seen from above.
    pub shortfall: f32,
    /// What stopped it, if it did not get there.
    pub blocked_by: Option<Blocker>,
}

impl Object {
    /// Sweeps the object from one position towards another. It slides along walls and round posts, climbs steps and
    /// goes over edges, but it finds no path and does not jump. Nothing is changed, and no time passes.
    pub fn passage(&self, from: &Position, to: &Position, around: &Surroundings<'_>) -> Result<Passage, Error> {
        self.check()?;
        let start = Place::checked(from)?;
        let end = Place::checked(to)?.origin;
        // A drop is no obstacle, and gravity would only bring the rules for a mover that is stuck.
        let state = self.state.with(PhysicsState::EDGE_SLIDE, false).with(PhysicsState::GRAVITY, false);
        let object = Self { state, ..self.clone() };
        let mover = Mover::new(&object, start.rotation)?;
        let stride = mover.radius() / 2.0;
        let moves = (LONGEST_DETOUR * start.origin.distance(end) / stride).ceil() + 1.0;
        if moves > MOST_MOVES {
            return Err(Error::TooFast);
        }

        let (mut place, mut contact) = enter(&mover, start, Fitting::Upright, around)?;
        let short_by = |place: &Place| place.origin.xy().distance(end.xy());
        let mut blocked_by = None;
        for _ in 0..moves as u32 {
            let is_walking = contact.is_some_and(|ground| ground.is_walkable());
            let way = if is_walking { (end - place.origin).with_z(0.0) } else { end - place.origin };
            let mut sweep = Sweep::start(place, Grip { contact, ..Grip::default() }, is_walking, DVec3::ZERO);
            sweep.run(&mover, way.clamp_length_max(stride), around)?;
            let gain = short_by(&place) - short_by(&sweep.place);
            (place, contact) = (sweep.place, sweep.grip.contact);
            blocked_by = sweep.met.blocked_by;
            if gain < LEAST_GAIN * stride && (blocked_by.is_some() || short_by(&place) < stride) {
                break;
            }
        }
        let shortfall = short_by(&place);
        let blocked_by = blocked_by.filter(|_| shortfall > stride);
        Ok(Passage { reached: place.position(), shortfall: shortfall as f32, blocked_by })
    }
}
