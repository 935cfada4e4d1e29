//! Spheres against polygons and physics trees.

use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::EPSILON;
use crate::assets::{PhysicsMesh, PhysicsPolygon, Plane, Sphere, TreeNode};

/// The least z of the normal of ground that can be walked on: a slope of 48.4°.
pub(super) const WALKABLE: f64 = 0.664_174_14;
/// The least z of the normal of ground that can be landed on: a slope of 85°.
pub(super) const LANDABLE: f64 = 0.087_155_7;

/// A sphere, at the precision that world coordinates need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ball {
    pub(super) centre: DVec3,
    pub(super) radius: f64,
}

impl From<Sphere> for Ball {
    fn from(sphere: Sphere) -> Self {
        Self { centre: sphere.centre.as_dvec3(), radius: sphere.radius.into() }
    }
}

impl Ball {
    pub(super) fn meets(&self, other: &Self) -> bool {
        self.centre.distance_squared(other.centre) < (self.radius + other.radius).powi(2)
    }

    /// From either side. A sphere that merely rests on a polygon does not touch it.
    pub(super) fn touches(&self, polygon: &PhysicsPolygon) -> bool {
        let reach = self.radius - EPSILON;
        let height = polygon.plane.distance(self.centre).abs();
        if height >= reach || height.is_nan() {
            return false;
        }
        let is_outside =
            |&(from, to): &(DVec3, DVec3)| polygon.plane.normal.cross(to - from).dot(self.centre - from) < 0.0;
        let mut passed = polygon.edges().filter(is_outside).peekable();
        passed.peek().is_none() || passed.any(|(from, to)| distance_to_segment(self.centre, from, to) < reach)
    }
}

fn distance_to_segment(point: DVec3, from: DVec3, to: DVec3) -> f64 {
    let along = to - from;
    let share = ((point - from).dot(along) / along.length_squared()).clamp(0.0, 1.0);
    point.distance(from + along * share)
}

/// A physics tree at its place in the world.
#[derive(Clone, Debug)]
pub(super) struct PlacedMesh {
    pub(super) mesh: Arc<PhysicsMesh>,
    pub(super) origin: DVec3,
    pub(super) rotation: DQuat,
    /// The client scales a part's tree by its z scale alone.
    pub(super) scale: f64,
}

impl PlacedMesh {
    pub(super) fn to_local(&self, ball: Ball) -> Ball {
        let centre = self.rotation.conjugate() * (ball.centre - self.origin);
        Ball { centre: centre / self.scale, radius: ball.radius / self.scale }
    }

    pub(super) fn point(&self, local: DVec3) -> DVec3 {
        self.origin + self.rotation * local * self.scale
    }

    /// A polygon's normal in world axes.
    pub(super) fn normal(&self, polygon: &PhysicsPolygon) -> DVec3 {
        self.rotation * polygon.plane.normal
    }

    /// A polygon's plane in world coordinates.
    pub(super) fn plane(&self, polygon: &PhysicsPolygon) -> Plane {
        Plane::through(self.point(polygon.plane.normal * -polygon.plane.offset), self.normal(polygon))
    }

    pub(super) fn bounds(&self) -> Option<Ball> {
        let local = Ball::from(self.mesh.nodes.first()?.bounds);
        Some(Ball { centre: self.point(local.centre), radius: local.radius * self.scale })
    }

    /// The polygons that a sphere touches, in the client's order.
    pub(super) fn touched_by(&self, ball: Ball) -> impl Iterator<Item = &PhysicsPolygon> {
        let local = self.to_local(ball);
        let mut walk = TreeWalk::new(&self.mesh);
        std::iter::from_fn(move || walk.next_touched(local))
    }

    pub(super) fn is_solid_at(&self, point: DVec3) -> bool {
        let local = self.to_local(Ball { centre: point, radius: 0.0 }).centre;
        let mut node = self.mesh.nodes.first();
        while let Some(TreeNode { plane: Some(plane), positive, negative, .. }) = node {
            let child = if plane.distance(local) >= 0.0 { positive } else { negative };
            node = child.and_then(|index| self.mesh.nodes.get(index as usize));
        }
        node.is_some_and(|leaf| leaf.solid)
    }

    pub(super) fn plan(&self, polygon: &PhysicsPolygon) -> Plan {
        Plan(polygon.corners.iter().map(|&corner| self.point(corner).xy()).collect())
    }
}

/// A search of a tree for the polygons that a sphere touches. The sphere may move between two finds.
pub(super) struct TreeWalk<'a> {
    mesh: &'a PhysicsMesh,
    /// The nodes still to visit, the next one last. A list, since a tree can be too deep for recursion.
    waiting: SmallVec<[u32; 32]>,
    /// What is left of the current leaf's polygons.
    listed: std::ops::Range<u32>,
}

impl<'a> TreeWalk<'a> {
    pub(super) fn new(mesh: &'a PhysicsMesh) -> Self {
        Self { mesh, waiting: smallvec::smallvec![0], listed: 0..0 }
    }

    /// `local` is in the tree's own space.
    pub(super) fn next_touched(&mut self, local: Ball) -> Option<&'a PhysicsPolygon> {
        let mesh = self.mesh;
        loop {
            let mut polygons = self.listed.by_ref().map(|at| &mesh.polygons[mesh.listed[at as usize] as usize]);
            if let Some(polygon) = polygons.find(|polygon| local.touches(polygon)) {
                return Some(polygon);
            }
            let node = mesh.nodes.get(self.waiting.pop()? as usize)?;
            if !local.meets(&node.bounds.into()) {
                continue;
            }
            self.listed = node.listed.clone();
            if let Some(plane) = node.plane {
                let height = plane.distance(local.centre);
                let reach = local.radius - EPSILON;
                self.waiting.extend(node.negative.filter(|_| height < reach));
                self.waiting.extend(node.positive.filter(|_| height > -reach));
            }
        }
    }
}

/// A polygon that faces up, seen from above. Its corners run counter-clockwise.
#[derive(Clone, Debug)]
pub(super) struct Plan(SmallVec<[DVec2; 4]>);

impl Plan {
    fn edges_passed_by(&self, point: DVec3) -> impl Iterator<Item = (DVec2, DVec2)> {
        let before = self.0.last().into_iter().chain(&self.0);
        let edges = before.copied().zip(self.0.iter().copied());
        edges.filter(move |&(from, to)| (to - from).perp_dot(point.xy() - from) < 0.0)
    }

    /// How far a point is outside it; 0 for one inside.
    pub(super) fn distance(&self, point: DVec3) -> f64 {
        let distance =
            |(from, to): (DVec2, DVec2)| distance_to_segment(point, from.extend(point.z), to.extend(point.z));
        self.edges_passed_by(point).map(distance).reduce(f64::min).unwrap_or(0.0)
    }

    /// The inward normal of the first edge that a point is outside of.
    pub(super) fn way_back_from(&self, point: DVec3) -> Option<DVec3> {
        self.edges_passed_by(point).next().and_then(|(from, to)| (to - from).perp().extend(0.0).try_normalize())
    }
}
