//! The world around the camera: land, buildings, still objects and rooms, merged into a few models a landblock.

use std::sync::Arc;

use glam::{Affine3A, DVec2, DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::cache::{Cache, Workers};
use super::camera::Ray;
use super::cast::{part_transform, transform};
use super::model::{Model, ModelBuilder};
use super::picture::{Backdrop, Cut, Placed, Role, Scene};
use super::terrain::terrain;
use super::workshop::{Faces, Workshop};
use crate::assets::{EnvCell, Placement, RigRequest, Setup};
use crate::motion::Sequencer;
use crate::types::{Appearance, CellId, DatId, Frame, LANDBLOCK_SIZE, Time};

const BUDGET: usize = 384 << 20;
/// No model of a landblock grows past this, whatever a damaged file lists.
const MOST_VERTICES: usize = 3_000_000;
/// How many landblocks are drawn each way.
const LAND_RANGE: i8 = 2;
const BUILDING_RANGE: i8 = 1;
/// How far above the floor a room is cut open: over a door, and under the next storey.
const HEADROOM: f32 = 2.7;
/// A floor this far below the land is a cellar's.
const BURIED: f32 = 1.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Layer {
    Land,
    Outdoors,
    /// The rooms that can be seen from outside.
    Rooms,
    /// Dungeons and caves.
    Depths,
}

/// One layer of one landblock, relative to the block's corner.
#[derive(Clone, Default)]
struct Piece {
    model: Option<Arc<Model>>,
    /// In order.
    cells: Arc<[CellId]>,
}

pub(super) struct Scenery {
    workshop: Arc<Workshop>,
    pieces: Cache<([u8; 2], Layer), Piece>,
}

impl Scenery {
    pub(super) fn new(workshop: Arc<Workshop>, workers: Option<Arc<Workers>>) -> Self {
        Self { workshop, pieces: Cache::new(BUDGET, workers) }
    }

    pub(super) fn is_loading(&self) -> bool {
        self.pieces.is_loading()
    }

    /// Adds what the files have around a place in a cell, and chooses the backdrop and cut-away to suit.
    pub(super) fn surround(&mut self, scene: &mut Scene, cell: CellId, place: Vec3, cut_away: bool) {
        let home = cell.landblock();
        let mut holds_cell = |layer| cell.is_indoors() && self.piece(home, layer).cells.binary_search(&cell).is_ok();
        let (in_room, in_depths) = (holds_cell(Layer::Rooms), holds_cell(Layer::Depths));
        let centre = (scene.camera.target.truncate() / f64::from(LANDBLOCK_SIZE)).to_array().map(|block| block as u8);
        // A cellar counts as seen from outside, and yet the land would hide it.
        let is_buried = in_room && cut_away && self.is_under_land(scene, home, place);
        let reach = if in_depths || is_buried {
            scene.backdrop = Backdrop::Void;
            self.place(scene, home, Layer::Rooms, Role::Indoors);
            self.place(scene, home, Layer::Depths, Role::Indoors);
            1e6
        } else if (in_room || !cell.is_indoors()) && self.piece(centre, Layer::Land).model.is_some() {
            scene.backdrop = Backdrop::Sky;
            for block in around(centre, LAND_RANGE) {
                self.place(scene, block, Layer::Land, Role::Land);
            }
            for block in around(centre, BUILDING_RANGE) {
                self.place(scene, block, Layer::Outdoors, if in_room { Role::Indoors } else { Role::Outdoors });
                self.place(scene, block, Layer::Rooms, Role::Indoors);
            }
            if in_room { 16.0 } else { 0.0 }
        } else {
            0.0
        };
        let is_cut = cut_away && scene.backdrop != Backdrop::Grid;
        scene.cut = is_cut.then_some(Cut { ceiling: scene.floor + HEADROOM, reach });
    }

    pub(super) fn end_frame(&mut self) {
        self.pieces.end_frame();
    }

    fn is_under_land(&mut self, scene: &Scene, block: [u8; 2], place: Vec3) -> bool {
        let upward = Ray { origin: place + Vec3::Z * BURIED, direction: Vec3::Z };
        self.piece(block, Layer::Land).model.is_some_and(|land| land.hit(&corner(scene, block), upward).is_some())
    }

    fn place(&mut self, scene: &mut Scene, block: [u8; 2], layer: Layer, role: Role) {
        let transform = corner(scene, block);
        scene.props.extend(self.piece(block, layer).model.and_then(|model| Placed::new(&model, transform, role, 1.0)));
    }

    /// Empty until it is ready.
    fn piece(&mut self, block: [u8; 2], layer: Layer) -> Piece {
        let workshop = self.workshop.clone();
        let make = move |_: &_| {
            let piece = match layer {
                Layer::Land => Some(Piece { model: terrain(&workshop, block), ..Piece::default() }),
                _ => Merger::new(&workshop).merge(block, layer),
            };
            let piece = piece.unwrap_or_default();
            let bytes = piece.model.as_ref().map_or(0, |model| model.bytes());
            (piece, bytes)
        };
        self.pieces.get((block, layer), make).unwrap_or_default()
    }
}

fn corner(scene: &Scene, block: [u8; 2]) -> Affine3A {
    let corner = DVec3::from((DVec2::from(block.map(f64::from)) * f64::from(LANDBLOCK_SIZE), 0.0));
    Affine3A::from_translation(scene.camera.relative(corner))
}

fn around([x, y]: [u8; 2], range: i8) -> impl Iterator<Item = [u8; 2]> {
    let along = move |middle: u8| (-range..=range).filter_map(move |step| middle.checked_add_signed(step));
    along(x).flat_map(move |x| along(y).map(move |y| [x, y]))
}

/// Merges the still things of a landblock, making each distinct one once.
struct Merger<'a> {
    workshop: &'a Workshop,
    merged: ModelBuilder,
    objects: FxHashMap<(DatId, Faces), Arc<Model>>,
}

impl<'a> Merger<'a> {
    fn new(workshop: &'a Workshop) -> Self {
        Self { workshop, merged: ModelBuilder::default(), objects: FxHashMap::default() }
    }

    fn merge(mut self, block: [u8; 2], layer: Layer) -> Option<Piece> {
        let assets = &self.workshop.assets;
        let info = assets.land_block_info(block)?;
        let mut cells = Vec::new();
        if layer == Layer::Outdoors {
            info.buildings.iter().for_each(|building| self.object(building.model, building.frame, Faces::Textured));
            info.objects.iter().for_each(|object| self.object(object.model, object.frame, Faces::All));
        } else {
            let ids = (0x100..0xFFFE).take(info.cell_count as usize);
            for id in ids.map(|index| CellId(u32::from_be_bytes([block[0], block[1], 0, 0]) | index)) {
                if let Some(cell) =
                    assets.env_cell(DatId(id.0)).filter(|cell| cell.seen_from_outside() == (layer == Layer::Rooms))
                {
                    self.room(&cell);
                    cells.push(id);
                }
            }
        }
        Some(Piece { model: Some(self.merged.finish()), cells: cells.into() })
    }

    fn room(&mut self, cell: &EnvCell) {
        let environment = self.workshop.assets.environment(cell.environment);
        if let Some(structure) = environment.as_ref().and_then(|it| it.structures.get(&cell.structure)) {
            let walls = self.workshop.model(&structure.mesh, &cell.surfaces, &Appearance::default(), Faces::Textured);
            self.add(&walls, cell.frame);
        }
        cell.objects.iter().for_each(|object| self.object(object.model, object.frame, Faces::All));
    }

    fn object(&mut self, id: DatId, frame: Frame, faces: Faces) {
        let model = self.objects.entry((id, faces)).or_insert_with(|| still_model(self.workshop, id, faces)).clone();
        self.add(&model, frame);
    }

    fn add(&mut self, model: &Model, frame: Frame) {
        if self.merged.vertex_count() < MOST_VERTICES {
            self.merged.append(model, &transform(frame, Vec3::ONE));
        }
    }
}

/// A Setup or GfxObj in its first pose; empty if the files lack it.
fn still_model(workshop: &Workshop, id: DatId, faces: Faces) -> Arc<Model> {
    let rig = workshop.assets.rig(&RigRequest { setup: Some(id), ..RigRequest::default() });
    let mut builder = ModelBuilder::default();
    let mut add = |setup: &Setup, pose: &[Frame]| {
        let models = workshop.dress(setup, &Appearance::default(), faces);
        for ((model, part), &frame) in models.iter().zip(&setup.parts).zip(pose) {
            builder.append(model, &part_transform(&Affine3A::IDENTITY, frame, part));
        }
    };
    if !rig.is_stand_in() {
        add(&rig.setup, &Sequencer::start(rig.clone(), Time::ZERO).pose());
    } else if let Some(setup) = workshop.assets.setup(id) {
        // Only its MotionTable is missing, which a still object can do without.
        setup.placement(Placement::RESTING).inspect(|still| add(&setup, &still.parts));
    }
    builder.finish()
}
