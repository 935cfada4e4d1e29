//! Why a body cannot be placed or moved, and the limits on what it is given.

use glam::{DVec3, Vec3};

use super::place::Place;
use crate::types::{CellId, Position};

/// In metres a second. The client slows anything to 50, so a value far above that is a mistake of its sender.
const FASTEST_CREDIBLE: f64 = 1000.0;

/// Input that physics cannot work with. The body that was given it stays where it is, and can still be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The named value, such as `velocity`, holds NaN or an infinity.
    #[error("its {0} is not a finite number")]
    NotFinite(&'static str),
    /// A value is far beyond anything in the game.
    #[error("its {what} of {value:.3e} is outside the limits of {least} to {most}")]
    #[non_exhaustive]
    OutOfRange {
        /// Its name, such as `speed`.
        what: &'static str,
        /// What it is.
        value: f64,
        /// The least that it may be.
        least: f64,
        /// The most that it may be.
        most: f64,
    },
    /// One step would play too many frames of an animation, or move by too many times the body's own radius.
    #[error("it moves too fast to be followed")]
    TooFast,
    /// The game files lack the room or the landblock that the body is in.
    #[error("the game files have no cell {0}")]
    MissingCell(CellId),
    /// A record with collision data near the body is damaged. The text names the file, the record and the cause.
    #[error("{0}")]
    Damaged(String),
}

pub(super) fn check_range(what: &'static str, value: f64, least: f64, most: f64) -> Result<f64, Error> {
    if !value.is_finite() {
        Err(Error::NotFinite(what))
    } else if (least..=most).contains(&value) {
        Ok(value)
    } else {
        Err(Error::OutOfRange { what, value, least, most })
    }
}

/// A velocity, or an omega in radians a second.
pub(super) fn check_speed(what: &'static str, vector: [f32; 3]) -> Result<DVec3, Error> {
    let vector = DVec3::from(vector.map(f64::from));
    check_range(what, vector.length(), 0.0, FASTEST_CREDIBLE).map(|_| vector)
}

/// Whether a body can be put at a position.
pub(crate) fn check_position(position: &Position) -> Result<(), Error> {
    Place::checked(position).map(drop)
}

/// Whether a body can be given a velocity.
pub(crate) fn check_velocity(velocity: Vec3) -> Result<(), Error> {
    check_speed("speed", velocity.into()).map(drop)
}
