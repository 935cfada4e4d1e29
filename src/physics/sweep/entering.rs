//! Putting a mover somewhere without a move, as when it enters the world or teleports.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::mover::Regard;
use super::trial::Trial;
use super::{Encounters, Ground, Mover, Vicinity};
use crate::physics::geometry::LANDABLE;
use crate::physics::place::Place;
use crate::physics::{Error, Obstacle, Surroundings};
use crate::types::PhysicsState;

/// How far from a place where a mover does not fit another is looked for, in metres.
const SEARCH_RADIUS: f64 = 4.0;
/// The least distance between the spots that are tried, which bounds their number.
const FINEST_SEARCH: f64 = 0.4;

/// How much freedom there is in putting a mover somewhere.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::physics) enum Fitting {
    /// It goes to the nearest spot where it fits, and down to the ground if that is near.
    Nearby,
    /// It only goes up or down to the ground.
    Upright,
}

/// Where the mover ends up, and what it stands on. If it fits nowhere, it stays where it was put, with no ground.
pub(in crate::physics) fn enter(
    mover: &Mover<'_>,
    place: Place,
    fitting: Fitting,
    around: &Surroundings<'_>,
) -> Result<(Place, Option<Ground>), Error> {
    let near = Vicinity::around(mover, &place, 0.0, around)?;
    let place = located(mover, &near, place);
    let mut spot = fit(mover, &near, place);
    if spot.is_none() && fitting == Fitting::Nearby {
        let near = Vicinity::around(mover, &place, SEARCH_RADIUS, around)?;
        let mut others = rings(mover.radius()).map(|shift| Place { origin: place.origin + shift, ..place });
        spot = others.find_map(|other| {
            // In a dungeon, a spot that no room holds is in the rock.
            let other = located(mover, &near, other);
            let is_in_rock = near.room(other.cell).is_some_and(|room| !room.holds(mover.foot_at(other.origin).centre));
            fit(mover, &near, other).filter(|_| !is_in_rock)
        });
    }
    let Some((place, ground)) = spot else { return Ok((place, None)) };
    if mover.has(PhysicsState::MISSILE) {
        return Ok((place, ground));
    }

    // The terrain may have lifted it a long way, to other neighbours.
    let near = Vicinity::around(mover, &place, 0.0, around)?;
    let mut met = Encounters::default();
    let mut trial = Trial::new(mover, &near, place, &mut met);
    Ok(if trial.step_down(LANDABLE) { (trial.place(), trial.ground) } else { (place, ground) })
}

/// Whether a mover that stands at a place would be blocked by an obstacle.
pub(in crate::physics) fn overlaps(mover: &Mover<'_>, place: Place, obstacle: &Obstacle) -> bool {
    let near = Vicinity::default();
    let mut met = Encounters::default();
    mover.regard(obstacle) == Regard::Collides && Trial::new(mover, &near, place, &mut met).overlaps(obstacle)
}

/// The same place, in the cell that really holds it.
fn located(mover: &Mover<'_>, near: &Vicinity<'_>, place: Place) -> Place {
    let cells = near.cells_in_reach(place.cell, mover.spheres_at(place.origin));
    Place { cell: near.cell_holding(mover.foot_at(place.origin).centre, &cells), ..place }
}

fn fit(mover: &Mover<'_>, near: &Vicinity<'_>, place: Place) -> Option<(Place, Option<Ground>)> {
    let mut met = Encounters::default();
    let mut trial = Trial::new(mover, near, place, &mut met);
    (trial.fits(3) && trial.at.is_finite()).then(|| (trial.place(), trial.ground))
}

/// Level shifts on ever wider circles, each starting from the north.
fn rings(foot_radius: f64) -> impl Iterator<Item = DVec3> {
    let count = (SEARCH_RADIUS / foot_radius.max(FINEST_SEARCH)).ceil() as u32;
    (1..=count).flat_map(move |ring| {
        let radius = SEARCH_RADIUS * f64::from(ring) / f64::from(count);
        let spots = 6 * ring;
        (0..spots)
            .map(move |spot| (DVec2::from_angle(-TAU * f64::from(spot) / f64::from(spots)).perp() * radius).extend(0.0))
    })
}

impl Trial<'_> {
    fn place(&self) -> Place {
        Place { cell: self.cell, origin: self.at, ..self.from }
    }
}
