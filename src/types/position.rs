//! Places and orientations. Metres; x is east, y north, z up; the identity rotation faces north.

use glam::{DQuat, DVec3, Quat, Vec3};

use super::CellId;

/// The side of a landblock in metres.
pub(crate) const LANDBLOCK_SIZE: f32 = 192.0;

/// An origin and a rotation in some parent space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct LocalTransform {
    pub(crate) origin: Vec3,
    pub(crate) rotation: Quat,
}

impl LocalTransform {
    pub(crate) const IDENTITY: Self = Self { origin: Vec3::ZERO, rotation: Quat::IDENTITY };

    /// The rotation at unit length; the identity if it is not usable.
    pub(crate) fn unit_rotation(&self) -> DQuat {
        glam::Vec4::from(self.rotation).as_dvec4().try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
    }

    /// The rotation in the wire's order.
    pub(crate) fn wxyz(&self) -> [f32; 4] {
        let [x, y, z, w] = self.rotation.to_array();
        [w, x, y, z]
    }

    pub(crate) fn to_part_pose(self) -> PartPose {
        PartPose { origin: self.origin.into(), rotation: self.wxyz() }
    }
}

/// One part of a model, in its object's space and unscaled.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PartPose {
    /// In metres.
    pub origin: [f32; 3],
    /// A quaternion: w, x, y, z.
    pub rotation: [f32; 4],
}

/// A place in the world, exactly as a message gave it: it can hold NaN or a rotation of any length.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Position {
    /// The cell that holds it.
    pub cell: CellId,
    /// Metres east, north and up from the corner of the cell's landblock, indoors too.
    pub origin: [f32; 3],
    /// A quaternion: w, x, y, z.
    pub rotation: [f32; 4],
}

impl Position {
    /// `origin` is relative to the cell's landblock, and `rotation` is w, x, y, z.
    pub fn new(cell: CellId, origin: [f32; 3], rotation: [f32; 4]) -> Self {
        Self { cell, origin, rotation }
    }

    /// Facing a compass heading in degrees.
    pub fn facing(cell: CellId, origin: [f32; 3], heading: f32) -> Self {
        let (sin, cos) = (-heading.to_radians() / 2.0).sin_cos();
        Self { cell, origin, rotation: [cos, 0.0, 0.0, sin + 0.0] }
    }

    /// The position in a cell of a point that is given from the world's south-west corner.
    pub(crate) fn in_world(cell: CellId, point: DVec3, rotation: Quat) -> Self {
        let corner = Self { cell, ..Self::default() }.world();
        let [x, y, z, w] = rotation.to_array();
        Self { cell, origin: (point - corner).as_vec3().into(), rotation: [w, x, y, z] }
    }

    /// Metres from the world's south-west corner, which `f32` cannot hold to a millimetre.
    pub(crate) fn world(&self) -> DVec3 {
        let [east, north] = self.cell.landblock().map(|n| f64::from(n) * f64::from(LANDBLOCK_SIZE));
        DVec3::new(east, north, 0.0) + Vec3::from(self.origin).as_dvec3()
    }

    /// The rotation as a unit quaternion; the identity if it is not usable.
    pub(crate) fn orientation(&self) -> Quat {
        let [w, x, y, z] = self.rotation;
        glam::Vec4::new(x, y, z, w).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4)
    }

    /// The command that takes a developer here on an ACE server.
    pub(crate) fn teleloc(&self) -> String {
        let [x, y, z] = self.origin;
        let [qw, qx, qy, qz] = self.rotation;
        format!("@teleloc {} [{x:.6} {y:.6} {z:.6}] {qw:.6} {qx:.6} {qy:.6} {qz:.6}", self.cell)
    }

    /// The compass heading in degrees: 0 is north and 90 east.
    pub fn heading(&self) -> f32 {
        let [w, _, _, z] = self.rotation;
        (-2.0 * z.atan2(w)).to_degrees().rem_euclid(360.0) % 360.0 + 0.0
    }
}

impl std::fmt::Display for Position {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [x, y, z] = self.origin;
        write!(f, "{} [{x:.3} {y:.3} {z:.3}] {:.0}°", self.cell, self.heading().round() % 360.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn world_position_adds_the_landblock_corner() {
        let door = Position::facing(CellId(0xA9B4_0021), [100.0, 14.0, 94.0], 90.0);
        assert_eq!(door.world(), DVec3::new(32548.0, 34574.0, 94.0));
        assert!((door.heading() - 90.0).abs() < 1e-4);
        assert!((door.orientation() * Vec3::Y).abs_diff_eq(Vec3::X, 1e-6));
    }
}
