//! The land of one landblock: a layer for each terrain type, blended between vertices, and then the roads.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3, ivec2, vec3};

use super::model::{Blending, Material, Model, ModelBuilder};
use super::model_factory::{Alpha, ModelFactory};
use crate::assets::{Corner, LandBlock, Region, splits_south_west_to_north_east};
use crate::types::Appearance;

const SQUARE: f32 = 24.0;
/// The terrain type under which the Region files the road's texture.
const ROAD: u32 = 32;
/// In squares.
const ROAD_HALF_WIDTH: f32 = 5.0 / SQUARE;
/// How many ways a triangle's sides are divided to draw a road's edge across it.
const ROAD_STEPS: i32 = 10;

const CORNERS: [IVec2; 4] = [ivec2(0, 0), ivec2(1, 0), ivec2(1, 1), ivec2(0, 1)];

struct Land<'a> {
    factory: &'a ModelFactory,
    region: Arc<Region>,
    block: [u8; 2],
    record: Arc<LandBlock>,
}

/// Relative to the landblock's corner; `None` if the files lack it.
pub(super) fn terrain(factory: &ModelFactory, block: [u8; 2]) -> Option<Arc<Model>> {
    let land = Land { factory, record: factory.assets.land_block(block)?, region: factory.assets.region()?, block };
    let squares = || (0..64).map(|index| ivec2(index / 8, index % 8));
    let mut builder = ModelBuilder::default();
    for kind in land.record.terrain.iter().map(|terrain| terrain.kind()).collect::<BTreeSet<_>>() {
        land.lay(kind, squares().flat_map(|square| triangles(block, square)), &mut builder);
    }
    let (road, tiling) = land.material(ROAD, Blending::Layer);
    for square in squares() {
        land.pave(square, &road, tiling, &mut builder);
    }
    Some(builder.finish())
}

/// The two halves of a square, counter-clockwise from above.
fn triangles(block: [u8; 2], square: IVec2) -> [[IVec2; 3]; 2] {
    let [sw, se, ne, nw] = CORNERS.map(|corner| square + corner);
    if splits_south_west_to_north_east(block, square.x as usize, square.y as usize) {
        [[sw, se, ne], [sw, ne, nw]]
    } else {
        [[sw, se, nw], [ne, nw, se]]
    }
}

fn index(vertex: IVec2) -> usize {
    (vertex.x * 9 + vertex.y) as usize
}

impl Land<'_> {
    /// A vertex just outside the block is its neighbour's, so that the shading has no seam.
    fn height(&self, vertex: IVec2) -> f32 {
        let inside = vertex.clamp(IVec2::ZERO, IVec2::splat(8));
        let step = vertex - inside;
        let beyond = || {
            let [x, y] = [0, 1].map(|axis| self.block[axis].checked_add_signed(step[axis] as i8));
            Some(self.factory.assets.land_block([x?, y?])?.heights[index(vertex - step * 8)])
        };
        let level = if step == IVec2::ZERO { None } else { beyond() }.unwrap_or(self.record.heights[index(inside)]);
        self.region.heights[usize::from(level)]
    }

    fn corner(&self, vertex: IVec2, tiling: f32) -> Corner {
        let slope = |step| self.height(vertex - step) - self.height(vertex + step);
        Corner {
            position: (vertex.as_vec2() * SQUARE).extend(self.height(vertex)),
            normal: vec3(slope(IVec2::X), slope(IVec2::Y), 2.0 * SQUARE),
            uv: vertex.as_vec2() * Vec2::new(tiling, -tiling),
        }
    }

    /// A terrain type's texture, or else its colour on the map; and how often it repeats along a square.
    fn material(&self, kind: u32, blending: Blending) -> (Material, f32) {
        let layer = self.region.terrain_textures.get(&kind);
        let texture = layer.and_then(|layer| self.factory.texture(layer.texture, &Appearance::default(), Alpha::Plain));
        let on_map = self.region.terrain_types.get(kind as usize).map_or(Material::MISSING.colour, |it| it.colour);
        let colour = if texture.is_some() { [255; 4] } else { [on_map[0], on_map[1], on_map[2], 255] };
        (
            Material { texture, ..Material::plain(colour, blending) },
            layer.map_or(1.0, |layer| layer.tiling.max(1) as f32),
        )
    }

    /// A triangle's lowest type is its base, and each other type fades in towards its own vertices.
    fn lay(&self, kind: u32, triangles: impl Iterator<Item = [IVec2; 3]>, builder: &mut ModelBuilder) {
        let (base, tiling) = self.material(kind, Blending::Opaque);
        let layer = Material { blending: Blending::Layer, ..base.clone() };
        for vertices in triangles {
            let kinds = vertices.map(|vertex| self.record.terrain[index(vertex)].kind());
            let corners = || vertices.map(|vertex| self.corner(vertex, tiling));
            if kinds.into_iter().min() == Some(kind) {
                builder.triangle(&base, corners());
            } else if kinds.contains(&kind) {
                builder.faded_triangle(&layer, corners(), kinds.map(|own| f32::from(own == kind)));
            }
        }
    }

    fn pave(&self, square: IVec2, road: &Material, tiling: f32, builder: &mut ModelBuilder) {
        let paved = CORNERS.map(|corner| self.record.terrain[index(square + corner)].road());
        if paved == [false; 4] {
            return;
        }
        for vertices in triangles(self.block, square) {
            let [a, b, c] = vertices.map(|vertex| self.corner(vertex, tiling));
            let at = |step: IVec2| {
                let Vec2 { x: u, y: v } = step.as_vec2() / ROAD_STEPS as f32;
                let mix = |a: Vec3, b: Vec3, c: Vec3| a + (b - a) * u + (c - a) * v;
                let uv = mix(a.uv.extend(0.0), b.uv.extend(0.0), c.uv.extend(0.0)).truncate();
                Corner {
                    position: mix(a.position, b.position, c.position),
                    normal: mix(a.normal, b.normal, c.normal),
                    uv,
                }
            };
            for corners in small_triangles().map(|steps| steps.map(at)) {
                let cover =
                    corners.map(|corner| road_cover(paved, corner.position.truncate() / SQUARE - square.as_vec2()));
                builder.faded_triangle(road, corners, cover);
            }
        }
    }
}

/// A triangle divided into small ones, in steps along two of its sides.
fn small_triangles() -> impl Iterator<Item = [IVec2; 3]> {
    let origins = (0..ROAD_STEPS).flat_map(|u| (0..ROAD_STEPS - u).map(move |v| ivec2(u, v)));
    let pair = |at: IVec2| [[at, at + IVec2::X, at + IVec2::Y], [at + IVec2::X, at + 1, at + IVec2::Y]];
    origins.flat_map(pair).filter(|steps| steps[1].element_sum() <= ROAD_STEPS)
}

/// How much road there is at a point of a square. It joins paved corners along sides, else across a diagonal.
fn road_cover(paved: [bool; 4], point: Vec2) -> f32 {
    let count = paved.iter().filter(|&&paved| paved).count();
    let joined = (0..4).flat_map(|from| (from..4).map(move |to| (from, to)));
    let joined = joined.filter(|&(from, to)| paved[from] && paved[to] && (to - from != 2 || count == 2));
    let distances = joined.map(|(from, to)| {
        let start = CORNERS[from].as_vec2();
        let along = (CORNERS[to] - CORNERS[from]).as_vec2();
        let share = (point - start).dot(along) / along.length_squared().max(1.0);
        point.distance(start + along * share.clamp(0.0, 1.0))
    });
    let distance = if count == 4 { 0.0 } else { distances.fold(f32::INFINITY, f32::min) };
    (0.5 + (ROAD_HALF_WIDTH - distance) * ROAD_STEPS as f32).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    #[test]
    fn a_road_runs_between_paved_corners() {
        let cover = |paved: [u8; 4], x, y| road_cover(paved.map(|flag| flag == 1), vec2(x, y));
        assert_eq!([cover([1, 1, 0, 0], 0.5, 0.1), cover([1, 1, 0, 0], 0.5, 0.5)], [1.0, 0.0]);
        assert_eq!([cover([1, 0, 1, 0], 0.5, 0.5), cover([1, 0, 1, 0], 0.9, 0.1)], [1.0, 0.0]);
        assert_eq!([cover([1, 1, 1, 0], 0.5, 0.5), cover([1, 1, 1, 1], 0.5, 0.5)], [0.0, 1.0]);
    }

    #[test]
    fn squares_are_split_as_the_client_splits_them() {
        // Bit 31 of the client's formula is set for the world's first square, and clear for the one east of it.
        assert_eq!(triangles([0, 0], ivec2(0, 0))[0], [ivec2(0, 0), ivec2(1, 0), ivec2(1, 1)]);
        assert_eq!(triangles([0, 0], ivec2(1, 0))[0], [ivec2(1, 0), ivec2(2, 0), ivec2(1, 1)]);
    }

    #[test]
    fn the_small_triangles_cover_the_large_one() {
        assert_eq!(small_triangles().count() as i32, ROAD_STEPS * ROAD_STEPS);
    }
}
