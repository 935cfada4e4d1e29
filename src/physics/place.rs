//! Where a body is. Physics works in metres from the world's corner, so a landblock's border is nothing special.

use glam::{DQuat, DVec2, DVec3, DVec4, Vec3Swizzles};

use super::Error;
use super::error::check_range;
use crate::types::{CellId, LANDBLOCK_SIZE, LocalTransform, Position};

pub(super) const SQUARE_SIZE: f64 = 24.0;
const SQUARES_IN_A_BLOCK: i32 = 8;
const SQUARES_IN_THE_WORLD: i32 = 256 * SQUARES_IN_A_BLOCK;

/// How far an origin may be from its landblock's corner, in metres. The whole world is 49 km across.
const FARTHEST_ORIGIN: f64 = 100_000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Place {
    pub(super) cell: CellId,
    pub(super) origin: DVec3,
    /// Of unit length.
    pub(super) rotation: DQuat,
}

impl Place {
    /// A rotation of all zeros is taken as none, since servers send that.
    pub(super) fn checked(position: &Position) -> Result<Self, Error> {
        check_range("origin", DVec3::from(position.origin.map(f64::from)).length(), 0.0, FARTHEST_ORIGIN)?;
        let [w, x, y, z] = position.rotation.map(f64::from);
        let rotation = Some(DVec4::new(x, y, z, w)).filter(|it| it.is_finite()).ok_or(Error::NotFinite("rotation"))?;
        let rotation = rotation.try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
        Ok(Self { cell: position.cell, origin: position.world(), rotation })
    }

    /// The place of something that the game files put in a landblock.
    pub(super) fn in_block(cell: CellId, transform: &LocalTransform) -> Self {
        Self { cell, origin: block_corner(cell) + transform.origin.as_dvec3(), rotation: transform.unit_rotation() }
    }

    pub(super) fn position(&self) -> Position {
        let [x, y, z, w] = self.rotation.as_quat().to_array();
        let origin = (self.origin - block_corner(self.cell)).as_vec3().to_array();
        Position { cell: self.cell, origin, rotation: [w, x, y, z] }
    }

    /// Where a point of the object's own space is.
    pub(super) fn point(&self, local: DVec3) -> DVec3 {
        self.origin + self.rotation * local
    }

    pub(super) fn heading(&self) -> f64 {
        bearing(self.rotation * DVec3::Y)
    }
}

/// The compass degrees of a direction: 0 is north and 90 east.
pub(super) fn bearing(direction: DVec3) -> f64 {
    direction.x.atan2(direction.y).to_degrees().rem_euclid(360.0)
}

/// The upright rotation that faces a compass heading.
pub(super) fn facing(heading: f64) -> DQuat {
    DQuat::from_rotation_z(-heading.to_radians())
}

pub(super) fn block_corner(cell: CellId) -> DVec3 {
    DVec2::from(cell.landblock().map(|count| f64::from(count) * f64::from(LANDBLOCK_SIZE))).extend(0.0)
}

/// The cell with this number in the same landblock.
pub(super) fn sibling(cell: CellId, number: u16) -> CellId {
    CellId(cell.0 & 0xFFFF_0000 | u32::from(number))
}

/// The outdoor cell under a point. Beyond the world's rim it is the nearest one.
pub(super) fn square_under(point: DVec3) -> CellId {
    let [x, y] = square_coordinates(point.xy());
    square(x, y)
}

/// The outdoor cells within `reach` of a point, along each axis.
pub(super) fn squares_around(point: DVec3, reach: f64) -> impl Iterator<Item = CellId> {
    let [west, south] = square_coordinates(point.xy() - reach);
    let [east, north] = square_coordinates(point.xy() + reach);
    (west..=east).flat_map(move |x| (south..=north).map(move |y| square(x, y)))
}

/// The landblocks within `reach` of a point, along each axis.
pub(super) fn blocks_around(point: DVec3, reach: f64) -> impl Iterator<Item = [u8; 2]> {
    let [west, south] = square_under(point - reach).landblock();
    let [east, north] = square_under(point + reach).landblock();
    (west..=east).flat_map(move |x| (south..=north).map(move |y| [x, y]))
}

fn square_coordinates(point: DVec2) -> [i32; 2] {
    point.to_array().map(|metres| ((metres / SQUARE_SIZE) as i32).clamp(0, SQUARES_IN_THE_WORLD - 1))
}

fn square(x: i32, y: i32) -> CellId {
    let number = x % SQUARES_IN_A_BLOCK * SQUARES_IN_A_BLOCK + y % SQUARES_IN_A_BLOCK + 1;
    CellId(u32::from_be_bytes([x / SQUARES_IN_A_BLOCK, y / SQUARES_IN_A_BLOCK, 0, number].map(|byte| byte as u8)))
}
