//! Terrain, buildings and rooms. Frames are relative to their landblock's south-west corner, indoors too.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Mesh, PhysicsMesh, Plane};
use crate::types::{DatId, Guid, LocalTransform};

/// What all landblocks share.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Region {
    pub(crate) name: String,
    /// Metres, by a LandBlock's height byte.
    pub(crate) heights: [f32; 256],
    pub(crate) terrain_types: Vec<TerrainType>,
    /// By terrain type; 32 is the road.
    pub(crate) terrain_textures: BTreeMap<u32, TerrainTexture>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TerrainType {
    pub(crate) name: String,
    /// Red, green, blue and alpha.
    pub(crate) colour: [u8; 4],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TerrainTexture {
    /// A SurfaceTexture.
    pub(crate) texture: DatId,
    /// How often it repeats across a square.
    pub(crate) tiling: u32,
}

/// 9 by 9 vertices, 24 m apart. Vertex (x, y) is at index `x * 9 + y`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LandBlock {
    pub(crate) has_info: bool,
    pub(crate) terrain: [Terrain; 81],
    /// Indices into the Region's heights.
    pub(crate) heights: [u8; 81],
}

/// The ground at one vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Terrain(pub(crate) u16);

impl Terrain {
    pub(crate) fn road(self) -> bool {
        self.0 & 3 != 0
    }

    /// Its terrain type.
    pub(crate) fn kind(self) -> u32 {
        u32::from(self.0 >> 2 & 31)
    }

    pub(crate) fn is_water(self) -> bool {
        (16..=20).contains(&self.kind())
    }
}

/// Which diagonal divides square (x, y) of a landblock; the other runs from south-east to north-west.
pub(crate) fn splits_south_west_to_north_east(landblock: [u8; 2], x: usize, y: usize) -> bool {
    let [x, y] = [(landblock[0], x), (landblock[1], y)].map(|(block, square)| 8 * i64::from(block) + square as i64);
    (x * y * 0x0CCA_C033 - x * 0x421B_E3BD + y * 0x6C1A_C587 - 0x519B_8F25) & 0x8000_0000 != 0
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LandBlockInfo {
    /// Its EnvCells are numbered from 0x0100.
    pub(crate) cell_count: u32,
    pub(crate) objects: Vec<StaticObject>,
    pub(crate) buildings: Vec<Building>,
    /// The object that guards each restricted cell.
    pub(crate) restrictions: BTreeMap<DatId, Guid>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StaticObject {
    /// A Setup or a GfxObj.
    pub(crate) model: DatId,
    pub(crate) frame: LocalTransform,
}

/// The outside of a building. Its rooms are EnvCells.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Building {
    pub(crate) model: DatId,
    pub(crate) frame: LocalTransform,
    /// The cell behind each of its openings.
    pub(crate) entrances: Vec<u16>,
}

/// A room of a building or dungeon.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct EnvCell {
    pub(crate) flags: u32,
    /// What the surface indices of its structure refer to.
    pub(crate) surfaces: Vec<DatId>,
    pub(crate) environment: DatId,
    /// Which structure of the Environment it is.
    pub(crate) structure: u32,
    pub(crate) frame: LocalTransform,
    pub(crate) portals: Vec<CellPortal>,
    /// The cells that can be seen from it.
    pub(crate) visible: Vec<u16>,
    pub(crate) objects: Vec<StaticObject>,
    pub(crate) restriction: Option<Guid>,
}

impl EnvCell {
    pub(crate) fn seen_from_outside(&self) -> bool {
        self.flags & 1 != 0
    }
}

/// A doorway.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CellPortal {
    /// A polygon's key.
    pub(crate) polygon: u16,
    /// `None` if it leads outdoors.
    pub(crate) other_cell: Option<u16>,
}

/// The shapes of rooms, which many cells share.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Environment {
    pub(crate) structures: BTreeMap<u32, Structure>,
}

/// One room's shape. Its walls face inwards.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Structure {
    pub(crate) mesh: Mesh,
    /// The keys of the polygons that fill its doorways.
    pub(crate) portal_polygons: Vec<u16>,
    /// The room is the space in front of all of these.
    pub(crate) planes: Vec<Plane>,
    pub(crate) physics: Arc<PhysicsMesh>,
}
