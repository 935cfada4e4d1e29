//! Polygon meshes, and the GfxObj that holds one.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::{PhysicsMesh, PhysicsPolygon};
use crate::types::DatId;

/// The mesh of one part.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GfxObj {
    pub(crate) flags: u32,
    /// What the polygons' surface indices refer to.
    pub(crate) surfaces: Vec<DatId>,
    pub(crate) mesh: Mesh,
    /// What movers collide with, which is never drawn.
    pub(crate) physics: Option<Arc<PhysicsMesh>>,
    pub(crate) sort_centre: Vec3,
    pub(crate) degrade_table: Option<DatId>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Mesh {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) polygons: Vec<Polygon>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Vertex {
    pub(crate) position: Vec3,
    pub(crate) normal: Vec3,
    pub(crate) uvs: SmallVec<[Vec2; 2]>,
}

/// A convex fan, counter-clockwise seen from the front.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Polygon {
    pub(crate) key: u16,
    /// Indices into the mesh's vertices.
    pub(crate) vertices: SmallVec<[u32; 4]>,
    pub(crate) front: PolygonSide,
    pub(crate) back: Option<PolygonSide>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PolygonSide {
    /// An index into the owner's surfaces. A side without one is not drawn.
    pub(crate) surface: Option<u16>,
    /// For each corner, which of its vertex's UVs it takes. Empty on a side of solid colour.
    pub(crate) uvs: SmallVec<[u8; 8]>,
    /// Whether the texture repeats at UVs outside 0 to 1. If not, it is clamped to its edge.
    pub(crate) wraps: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Corner {
    pub(crate) position: Vec3,
    pub(crate) normal: Vec3,
    /// (0, 0) is the top left, which is a texture's first pixel.
    pub(crate) uv: Vec2,
}

/// Counter-clockwise, seen from its only side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Triangle {
    pub(crate) surface: u16,
    pub(crate) wraps: bool,
    pub(crate) corners: [Corner; 3],
}

impl Polygon {
    /// Its corners and plane. `None` if a corner is absent or it has no area.
    pub(crate) fn outline(&self, vertices: &[Vertex]) -> Option<PhysicsPolygon> {
        let corner = |&index: &u32| Some(vertices.get(index as usize)?.position.as_dvec3());
        PhysicsPolygon::new(self.vertices.iter().map(corner).collect::<Option<Vec<_>>>()?)
    }
}

impl Mesh {
    /// Adds a one-sided polygon of solid colour from positions and normals.
    pub(crate) fn push_polygon(&mut self, surface: u16, corners: impl IntoIterator<Item = (Vec3, Vec3)>) {
        let first = self.vertices.len() as u32;
        let vertex = |(position, normal)| Vertex { position, normal, uvs: SmallVec::new() };
        self.vertices.extend(corners.into_iter().map(vertex));
        self.polygons.push(Polygon {
            key: self.polygons.len() as u16,
            vertices: (first..self.vertices.len() as u32).collect(),
            front: PolygonSide { surface: Some(surface), uvs: SmallVec::new(), wraps: false },
            back: None,
        });
    }

    /// Every triangle to draw. A back side comes as triangles of its own, so back faces can be culled.
    pub(crate) fn triangles(&self) -> impl Iterator<Item = Triangle> {
        self.polygons.iter().flat_map(move |polygon| {
            let back = polygon.back.iter().flat_map(move |side| self.fan(polygon, side)).map(Triangle::reversed);
            self.fan(polygon, &polygon.front).chain(back)
        })
    }

    fn fan(&self, polygon: &Polygon, side: &PolygonSide) -> impl Iterator<Item = Triangle> {
        let corner = |index: usize| {
            let vertex = self.vertices.get(polygon.vertices[index] as usize)?;
            let uv = side.uvs.get(index).and_then(|&which| vertex.uvs.get(usize::from(which)));
            Some(Corner { position: vertex.position, normal: vertex.normal, uv: uv.copied().unwrap_or_default() })
        };
        (2..polygon.vertices.len()).filter_map(move |last| {
            let corners = [corner(0)?, corner(last - 1)?, corner(last)?];
            Some(Triangle { surface: side.surface?, wraps: side.wraps, corners })
        })
    }
}

impl Triangle {
    fn reversed(mut self) -> Self {
        self.corners.reverse();
        Self { corners: self.corners.map(|corner| Corner { normal: -corner.normal, ..corner }), ..self }
    }
}

/// A row of a degrade table: the GfxObj to draw at some distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DetailLevel {
    pub(crate) model: Option<DatId>,
    pub(crate) mode: u32,
    /// Least, ideal and greatest, in metres.
    pub(crate) distances: [f32; 3],
}

/// How a part turns towards the viewer, as foliage does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Billboard {
    /// It turns and tilts, and does not roll.
    Free,
    /// It turns about one of its own axes: 0 is x, 1 is y and 2 is z.
    AboutAxis(usize),
}

impl DetailLevel {
    pub(crate) fn billboard(&self) -> Option<Billboard> {
        match self.mode {
            2 => Some(Billboard::Free),
            3 => Some(Billboard::AboutAxis(0)),
            4 => Some(Billboard::AboutAxis(1)),
            5 => Some(Billboard::AboutAxis(2)),
            _ => None,
        }
    }
}
