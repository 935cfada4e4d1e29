//! Axis-aligned boxes.

use glam::{Affine3A, Mat3A, Mat4, Vec3};

use super::camera::Ray;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub(super) min: Vec3,
    pub(super) max: Vec3,
}

impl Bounds {
    pub(super) const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub(super) fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether it holds anything, and has a size that can be computed with.
    pub(super) fn is_usable(self) -> bool {
        self.size().length_squared().is_finite()
    }

    pub(super) fn centre(self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    pub(super) fn size(self) -> Vec3 {
        self.max - self.min
    }

    pub(super) fn transformed(self, transform: &Affine3A) -> Self {
        let matrix = transform.matrix3;
        let half = Mat3A::from_cols(matrix.x_axis.abs(), matrix.y_axis.abs(), matrix.z_axis.abs()) * self.size() / 2.0;
        let centre = transform.transform_point3(self.centre());
        Self { min: centre - half, max: centre + half }
    }

    pub(super) fn is_hit_by(self, ray: Ray) -> bool {
        let a = (self.min - ray.origin) / ray.direction;
        let b = (self.max - ray.origin) / ray.direction;
        a.min(b).max_element().max(0.0) <= a.max(b).min_element()
    }

    /// False only if it is wholly beyond one side of the view.
    pub(super) fn may_show_in(self, view_projection: &Mat4) -> bool {
        let [x, y, w] = [0, 1, 3].map(|row| view_projection.row(row));
        let centre = self.centre().extend(1.0);
        let half = self.size() / 2.0;
        [w + x, w - x, w + y, w - y].iter().all(|side| side.dot(centre) + side.truncate().abs().dot(half) >= 0.0)
    }
}
