//! The records that hold meshes: GfxObj and Environment, and the degrade table.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::reader::FieldReader;
use super::{Damage, Parsed, bsp};
use crate::assets::{DetailLevel, Environment, GfxObj, Mesh, PhysicsMesh, Polygon, PolygonSide, Structure, Vertex};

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
    let physics = r.when(flags & 1, |r| {
        let count = r.var()?;
        physics_mesh(r, count, &vertices, &indices)
    })?;
    let sort_centre = r.vec3()?;
    let polygons = r.when(flags & 2, |r| {
        let count = r.var()?;
        let polygons: Vec<_> = r.repeat(count, |r| polygon(r, &indices))?;
        bsp::skip_drawing_tree(r)?;
        Ok(polygons)
    })?;
    let degrade_table = r.when(flags & 8, FieldReader::optional_id)?.flatten();
    let mesh = Mesh { vertices, polygons: polygons.unwrap_or_default() };
    Ok(GfxObj { flags, surfaces, mesh, physics, sort_centre, degrade_table })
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
    let planes = bsp::room_planes(r)?;
    let physics = physics_mesh(r, physics_count, &vertices, &indices)?;
    let has_drawing_tree = r.u32()?;
    r.when(has_drawing_tree, bsp::skip_drawing_tree)?;
    r.align()?;
    Ok(Structure { mesh: Mesh { vertices, polygons }, portal_polygons, planes, physics })
}

/// Physics polygons and their tree. A polygon with an absent corner or no area is left out.
fn physics_mesh(
    r: &mut FieldReader<'_>,
    count: u32,
    vertices: &[Vertex],
    indices: &FxHashMap<u16, u32>,
) -> Parsed<Arc<PhysicsMesh>> {
    let polygons: Vec<_> = r.repeat(count, |r| polygon(r, indices))?;
    let keyed = polygons.iter().filter_map(|polygon| Some((polygon.key, polygon.outline(vertices)?)));
    bsp::physics_mesh(r, keyed).map(Arc::new)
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
