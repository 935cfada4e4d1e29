//! A landblock's floor as models: one for each metre of height, so that storeys can be dimmed apart.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3, ivec2};

use super::footprints::BlockFootprints;
use super::tiles::{Tile, Tiles, squares_between};
use crate::assets::Corner;
use crate::scene::model::{Blending, Material, Model, ModelBuilder};
use crate::scene::picture::Theme;

/// The low wall around an indoor floor, in metres.
const RIM_HEIGHT: f32 = 0.45;
const RIM_WIDTH: f32 = 0.14;
/// A square's corners, anticlockwise from above, and the neighbour beyond the edge that starts at each.
const CORNERS: [IVec2; 4] = [ivec2(0, 0), ivec2(1, 0), ivec2(1, 1), ivec2(0, 1)];
const BEYOND: [IVec2; 4] = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X];

/// The tiles of a landblock that lie at about one height.
pub(crate) struct Level {
    pub(crate) height: f32,
    /// For a map: each row of tiles, as its first square and its length.
    pub(crate) rows: Vec<(IVec2, i32)>,
    pub(super) model: Arc<Model>,
    /// The same, to be seen through.
    pub(super) faint_model: Arc<Model>,
}

struct FloorColours {
    /// The two colours of a chequer of 2 m squares.
    indoors: [[u8; 4]; 2],
    rim: [u8; 4],
    outdoors: [u8; 4],
}

impl FloorColours {
    fn of(theme: Theme) -> Self {
        match theme {
            Theme::Dark => Self {
                indoors: [[78, 88, 108, 255], [72, 82, 101, 255]],
                rim: [138, 150, 174, 255],
                outdoors: [128, 136, 140, 90],
            },
            Theme::Light => Self {
                indoors: [[216, 216, 216, 255], [209, 209, 210, 255]],
                rim: [176, 178, 184, 255],
                outdoors: [214, 200, 168, 120],
            },
        }
    }
}

#[derive(Default)]
struct LevelBuilder {
    rows: Vec<(IVec2, i32)>,
    model: ModelBuilder,
    faint_model: ModelBuilder,
}

pub(super) fn levels(footprints: &BlockFootprints, theme: Theme) -> Vec<Level> {
    let tiles = Tiles::of(footprints);
    let colours = FloorColours::of(theme);
    let mut builders = BTreeMap::<i32, LevelBuilder>::new();
    for (square, tile) in tiles.in_order() {
        builders.entry(tile.height.round() as i32).or_default().add(&tiles, square, tile, &colours);
    }
    let finish = |(height, builder): (i32, LevelBuilder)| Level {
        height: height as f32,
        rows: builder.rows,
        model: builder.model.finish(),
        faint_model: builder.faint_model.finish(),
    };
    builders.into_iter().map(finish).collect()
}

impl LevelBuilder {
    fn add(&mut self, tiles: &Tiles, square: IVec2, tile: Tile, colours: &FloorColours) {
        match self.rows.last_mut() {
            Some((first, length)) if *first + IVec2::X * *length == square => *length += 1,
            _ => self.rows.push((square, 1)),
        }
        let corners = CORNERS.map(|offset| corner(tiles, square + offset, tile.height));
        let points = corners.map(|(point, _)| point);
        if !tile.is_indoors {
            // Outdoors the ground goes on, so the floor is a worn path that fades at its edges.
            let opacity = corners.map(|(_, around)| [0.0, 0.0, 0.15, 0.55, 1.0][around]);
            return self.quad(points, colours.outdoors, Blending::Layer, opacity);
        }
        let chequer = (square.div_euclid(IVec2::splat(2)).element_sum() & 1) as usize;
        self.quad(points, colours.indoors[chequer], Blending::Opaque, [1.0; 4]);
        for (edge, beyond) in BEYOND.into_iter().enumerate() {
            let has_rim =
                |square| tiles.at(square, tile.height).is_some() && tiles.at(square + beyond, tile.height).is_none();
            if has_rim(square) {
                let ends = [square - beyond.perp(), square + beyond.perp()].map(|next| !has_rim(next));
                self.rim([points[edge], points[(edge + 1) % 4]], ends, beyond.as_vec2().extend(0.0), colours.rim);
            }
        }
    }

    /// A box that stands on an edge. Where the rim `ends` or turns, the box is closed, and longer so as to fill the corner.
    fn rim(&mut self, [from, to]: [Vec3; 2], ends: [bool; 2], outwards: Vec3, colour: [u8; 4]) {
        let out = outwards * RIM_WIDTH / 2.0;
        let [back, on] = ends.map(|ends| Vec3::Z.cross(out) * f32::from(ends));
        let base = [from - back + out, to + on + out, to + on - out, from - back - out];
        let top = base.map(|point| point + Vec3::Z * RIM_HEIGHT);
        self.quad(top, colour, Blending::Opaque, [1.0; 4]);
        for side in (0..4).filter(|&side| [true, ends[1], true, ends[0]][side]) {
            let next = (side + 1) % 4;
            let face = [base[side], base[next], top[next], top[side]];
            quad(&mut self.model, face, Material::plain(colour, Blending::Opaque), [1.0; 4]);
        }
    }

    fn quad(&mut self, points: [Vec3; 4], colour: [u8; 4], blending: Blending, opacity: [f32; 4]) {
        quad(&mut self.model, points, Material::plain(colour, blending), opacity);
        quad(&mut self.faint_model, points, Material::plain(colour, Blending::Blended), opacity);
    }
}

fn quad(builder: &mut ModelBuilder, points: [Vec3; 4], material: Material, opacity: [f32; 4]) {
    let normal = (points[2] - points[0]).cross(points[3] - points[1]);
    for triangle in [[0, 1, 2], [0, 2, 3]] {
        let corners = triangle.map(|index| Corner { position: points[index], normal, uv: Vec2::ZERO });
        builder.faded_triangle(&material, corners, triangle.map(|index| opacity[index]));
    }
}

/// The south-west corner of a square at the mean height of the tiles that meet there, and how many those are.
fn corner(tiles: &Tiles, square: IVec2, height: f32) -> (Vec3, usize) {
    let meeting = squares_between(square - 1, square).filter_map(|square| tiles.at(square, height));
    let (sum, count) = meeting.fold((0.0, 0), |(sum, count), tile| (sum + tile.height, count + 1));
    (square.as_vec2().extend(sum / count as f32), count)
}
