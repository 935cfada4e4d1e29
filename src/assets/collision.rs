//! What movers collide with: physics polygons, and the tree that sorts them.

use std::ops::Range;

use glam::{DVec3, Vec3};

use super::Sphere;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Plane {
    pub(crate) normal: DVec3,
    /// The signed distance of the origin.
    pub(crate) offset: f64,
}

impl Plane {
    pub(crate) fn through(point: DVec3, normal: DVec3) -> Self {
        Self { normal, offset: -normal.dot(point) }
    }

    /// Positive in front.
    pub(crate) fn distance(&self, point: DVec3) -> f64 {
        self.normal.dot(point) + self.offset
    }
}

/// A convex polygon that faces open space, from where its corners run counter-clockwise.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PhysicsPolygon {
    pub(crate) corners: Box<[DVec3]>,
    pub(crate) plane: Plane,
}

impl PhysicsPolygon {
    /// `None` if the corners enclose no area, or are not finite.
    pub(crate) fn new(corners: impl IntoIterator<Item = DVec3>) -> Option<Self> {
        let corners: Box<[DVec3]> = corners.into_iter().collect();
        let (&first, others) = corners.split_first()?;
        let area: DVec3 = others.windows(2).map(|pair| (pair[0] - first).cross(pair[1] - first)).sum();
        let middle = corners.iter().sum::<DVec3>() / corners.len() as f64;
        Some(Self { plane: Plane::through(middle, area.try_normalize()?), corners })
    }

    /// The start and end of each edge.
    pub(crate) fn edges(&self) -> impl Iterator<Item = (DVec3, DVec3)> {
        let before = self.corners.last().into_iter().chain(&self.corners);
        before.copied().zip(self.corners.iter().copied())
    }
}

/// A node or a leaf of a BSP tree. Children are indices, always above their parent's, so no walk can loop.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TreeNode {
    /// `None` for a leaf.
    pub(crate) plane: Option<Plane>,
    pub(crate) positive: Option<u32>,
    pub(crate) negative: Option<u32>,
    /// Holds all that is below it.
    pub(crate) bounds: Sphere,
    /// Whether it is a leaf inside matter.
    pub(crate) solid: bool,
    /// A leaf's share of [`PhysicsMesh::listed`].
    pub(crate) listed: Range<u32>,
}

/// The physics polygons of a part or a room, with their tree.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PhysicsMesh {
    pub(crate) polygons: Vec<PhysicsPolygon>,
    /// The root is the first.
    pub(crate) nodes: Vec<TreeNode>,
    /// Indices into the polygons, leaf after leaf.
    pub(crate) listed: Vec<u32>,
}

impl PhysicsMesh {
    /// A box, in a tree of one leaf.
    pub(crate) fn block(centre: Vec3, size: Vec3) -> Self {
        let face = |axis: usize, side: f32| {
            let [out, right, up] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3]);
            let corners = [right + up, up - right, -right - up, right - up];
            let corners = corners.map(|corner| (out + corner) * (Vec3::ONE + (out + right) * (side - 1.0)));
            PhysicsPolygon::new(corners.map(|corner| (centre + corner * size / 2.0).as_dvec3()))
        };
        let polygons: Vec<_> = (0..3).flat_map(|axis| [face(axis, 1.0), face(axis, -1.0)]).flatten().collect();
        let listed = 0..polygons.len() as u32;
        let bounds = Sphere { centre, radius: size.length() / 2.0 };
        let leaf = TreeNode { bounds, listed: listed.clone(), ..TreeNode::default() };
        Self { polygons, nodes: vec![leaf], listed: listed.collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_face_of_a_block_looks_outwards() {
        let block = PhysicsMesh::block(Vec3::X, Vec3::splat(2.0));
        let distances: Vec<_> = block.polygons.iter().map(|face| face.plane.distance(DVec3::X)).collect();
        assert_eq!(distances, [-1.0; 6]);
    }

    #[test]
    fn a_polygon_needs_an_area() {
        assert_eq!(PhysicsPolygon::new([DVec3::ZERO, DVec3::X, DVec3::X * 2.0]), None);
        assert_eq!(PhysicsPolygon::new([DVec3::ZERO, DVec3::X, DVec3::NAN]), None);
    }
}
