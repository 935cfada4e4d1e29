//! The records that hold meshes: GfxObj and Environment, and the degrade table.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::reader::FieldReader;
use super::{Damage, Parsed};
use crate::assets::{DetailLevel, Environment, GfxObj, Mesh, Polygon, PolygonSide, Structure, Vertex};

const PLANE: usize = 16;
const SPHERE: usize = 16;

// The bits of a polygon's stippling byte.
const FRONT_WRAPS: u8 = 0x1;
const BACK_WRAPS: u8 = 0x2;
const NO_FRONT_UVS: u8 = 0x4;
const NO_BACK_UVS: u8 = 0x8;

pub(super) fn gfx_obj(r: &mut FieldReader<'_>) -> Parsed<GfxObj> {
    let flags = r.u32()?;
    let surface_count = r.var()?;
    let surfaces = r.repeat(surface_count, FieldReader::id)?;
    let (vertices, indices) = vertices(r)?;
    let polygons_and_tree = |r: &mut FieldReader<'_>, tree| {
        let count = r.var()?;
        let polygons: Vec<_> = r.repeat(count, |r| polygon(r, &indices))?;
        skip_tree(r, tree)?;
        Ok(polygons)
    };
    r.when(flags & 1, |r| polygons_and_tree(r, Tree::Physics))?;
    let sort_centre = r.vec3()?;
    let polygons = r.when(flags & 2, |r| polygons_and_tree(r, Tree::Drawing))?.unwrap_or_default();
    let degrade_table = r.when(flags & 8, FieldReader::optional_id)?.flatten();
    Ok(GfxObj { flags, surfaces, mesh: Mesh { vertices, polygons }, sort_centre, degrade_table })
}

pub(super) fn degrade_table(r: &mut FieldReader<'_>) -> Parsed<Vec<DetailLevel>> {
    r.list(|r| Ok(DetailLevel { model: r.optional_id()?, mode: r.u32()?, distances: r.array(FieldReader::f32)? }))
}

pub(super) fn environment(r: &mut FieldReader<'_>) -> Parsed<Environment> {
    Ok(Environment { structures: r.list(|r| Ok((r.u32()?, structure(r)?)))? })
}

fn structure(r: &mut FieldReader<'_>) -> Parsed<Structure> {
    let [polygon_count, physics_count, portal_count] = r.array(FieldReader::u32)?;
    let (vertices, indices) = vertices(r)?;
    let polygons = r.repeat(polygon_count, |r| polygon(r, &indices))?;
    let portal_polygons = r.repeat(portal_count, FieldReader::u16)?;
    r.align()?;
    skip_tree(r, Tree::Cell)?;
    r.repeat::<_, ()>(physics_count, |r| polygon(r, &indices).map(drop))?;
    skip_tree(r, Tree::Physics)?;
    let has_drawing_tree = r.u32()?;
    r.when(has_drawing_tree, |r| skip_tree(r, Tree::Drawing))?;
    r.align()?;
    Ok(Structure { mesh: Mesh { vertices, polygons }, portal_polygons })
}

/// The vertices, and the index of each by its key.
fn vertices(r: &mut FieldReader<'_>) -> Parsed<(Vec<Vertex>, FxHashMap<u16, u32>)> {
    match r.u32()? {
        1 => {}
        value => return Err(Damage::Unknown { what: "vertex type", value }),
    }
    let (keys, vertices): (Vec<u16>, _) = r.list(|r| {
        let [key, uv_count] = r.array(FieldReader::u16)?;
        Ok((key, Vertex { position: r.vec3()?, normal: r.vec3()?, uvs: r.repeat(uv_count, FieldReader::vec2)? }))
    })?;
    Ok((vertices, keys.into_iter().zip(0..).collect()))
}

fn polygon(r: &mut FieldReader<'_>, indices: &FxHashMap<u16, u32>) -> Parsed<Polygon> {
    let key = r.u16()?;
    let [corners, stippling] = r.bytes()?;
    let sides = r.u32()?;
    let [front_surface, back_surface] = r.array(FieldReader::u16)?;
    // A corner whose vertex is absent keeps its place, and its triangles are not drawn.
    let vertices = r.repeat(corners, |r| Ok(indices.get(&r.u16()?).copied().unwrap_or(u32::MAX)))?;
    let mut side = |surface: u16, wraps_bit: u8, no_uvs_bit: u8| -> Parsed<PolygonSide> {
        let has_uvs = stippling & no_uvs_bit == 0;
        let uvs = SmallVec::from_slice(r.take(if has_uvs { corners.into() } else { 0 })?);
        Ok(PolygonSide { surface: (surface < 0x8000).then_some(surface), uvs, wraps: stippling & wraps_bit != 0 })
    };
    let front = side(front_surface, FRONT_WRAPS, NO_FRONT_UVS)?;
    let back = match sides {
        1 => Some(front.clone()),
        2 => Some(side(back_surface, BACK_WRAPS, NO_BACK_UVS)?),
        _ => None,
    };
    Ok(Polygon { key, vertices, front, back })
}

#[derive(Clone, Copy, PartialEq)]
enum Tree {
    Cell,
    Physics,
    Drawing,
}

/// What is still to be read of a BSP tree. A node's own data follows its children.
#[derive(Clone, Copy)]
enum TreeItem {
    Node,
    NodeData,
    PortalData,
}

/// Drawing needs no BSP tree, but a tree has no length, so it must be walked.
fn skip_tree(r: &mut FieldReader<'_>, tree: Tree) -> Parsed<()> {
    let mut waiting = vec![TreeItem::Node];
    while let Some(item) = waiting.pop() {
        match (item, tree) {
            (TreeItem::Node, _) => skip_node(r, tree, &mut waiting)?,
            (_, Tree::Cell) => {}
            (_, Tree::Physics) => r.skip(SPHERE)?,
            (TreeItem::NodeData, Tree::Drawing) => {
                r.skip(SPHERE)?;
                r.skip_list(2)?;
            }
            (TreeItem::PortalData, Tree::Drawing) => {
                r.skip(SPHERE)?;
                let [polygons, portals] = r.array(FieldReader::u32)?;
                r.repeat::<_, ()>(polygons, |r| r.skip(2))?;
                r.repeat::<_, ()>(portals, |r| r.skip(4))?;
            }
        }
    }
    Ok(())
}

fn skip_node(r: &mut FieldReader<'_>, tree: Tree, waiting: &mut Vec<TreeItem>) -> Parsed<()> {
    let (data, children) = match &r.u32()?.to_be_bytes() {
        b"LEAF" if tree == Tree::Physics => {
            r.skip(8 + SPHERE)?;
            return r.skip_list(2);
        }
        b"LEAF" => return r.skip(4),
        b"PORT" => (TreeItem::PortalData, 2),
        b"BPIN" | b"BPnN" => (TreeItem::NodeData, 2),
        b"BPnn" | b"BPIn" | b"BpIN" | b"BpnN" => (TreeItem::NodeData, 1),
        _ => (TreeItem::NodeData, 0),
    };
    waiting.push(data);
    waiting.extend(std::iter::repeat_n(TreeItem::Node, children));
    r.skip(PLANE)
}
