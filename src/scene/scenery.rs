//! The world around the camera: land, buildings, still objects and rooms, merged into a few models a landblock.

use std::sync::Arc;

use glam::{Affine3A, DVec2, DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::cache::{Cache, WorkerPool};
use super::camera::Ray;
use super::model::{Model, ModelBuilder};
use super::model_factory::{Faces, ModelFactory};
use super::picture::{Backdrop, CutAway, DrawRole, PlacedModel, Scene};
use super::posed::{part_transform, transform};
use super::terrain::terrain;
use crate::assets::{EnvCell, Placement, RigRequest, Setup};
use crate::motion::Sequencer;
use crate::types::{Appearance, CellId, DatId, LANDBLOCK_SIZE, LocalTransform, Time};

const BUDGET: usize = 384 << 20;
/// No model of a landblock grows past this, whatever a damaged file lists.
const MOST_VERTICES: usize = 3_000_000;
/// The most billboards in a layer. Each costs time in every frame, as it is turned anew.
const MOST_BILLBOARDS: usize = 10_000;
/// How many landblocks are drawn each way.
const LAND_RANGE: i8 = 2;
const BUILDING_RANGE: i8 = 1;
/// How far above the floor a room is cut open: over a door, and under the next storey.
const HEADROOM: f32 = 2.7;
/// A floor this far below the land is a cellar's.
const BURIED: f32 = 1.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SceneryLayer {
    Land,
    Outdoors,
    /// The rooms that can be seen from outside.
    Rooms,
    /// Dungeons and caves.
    Dungeons,
}

/// A model, and where it is in its object or landblock.
type PlacedPart = (Arc<Model>, Affine3A);

/// One layer of one landblock, relative to the block's corner.
#[derive(Clone, Default)]
struct LayerModels {
    model: Option<Arc<Model>>,
    /// The parts that turn towards the viewer, and so cannot be merged into `model`.
    billboards: Arc<[PlacedPart]>,
    /// Sorted, for a binary search.
    cells: Arc<[CellId]>,
}

impl LayerModels {
    /// The memory that it keeps alive. The copies of a billboard share one model.
    fn bytes(&self) -> usize {
        let models = self.model.iter().chain(self.billboards.iter().map(|(model, _)| model));
        let distinct: FxHashMap<_, _> = models.map(|model| (model.serial, model.bytes())).collect();
        distinct.values().sum::<usize>() + size_of_val(&*self.billboards)
    }
}

pub(super) struct Scenery {
    factory: Arc<ModelFactory>,
    layers: Cache<([u8; 2], SceneryLayer), LayerModels>,
}

impl Scenery {
    pub(super) fn new(factory: Arc<ModelFactory>, workers: Option<Arc<WorkerPool>>) -> Self {
        Self { factory, layers: Cache::new(BUDGET, workers) }
    }

    pub(super) fn is_loading(&self) -> bool {
        self.layers.is_loading()
    }

    /// Adds what the files have around a place in a cell, and chooses the backdrop and cut-away to suit.
    pub(super) fn surround(&mut self, scene: &mut Scene, cell: CellId, place: Vec3, cut_away: bool) {
        let home = cell.landblock();
        let mut holds_cell =
            |layer| cell.is_indoors() && self.layer_models(home, layer).cells.binary_search(&cell).is_ok();
        let in_room = holds_cell(SceneryLayer::Rooms);
        let in_dungeon = holds_cell(SceneryLayer::Dungeons);
        let centre = (scene.camera.target.truncate() / f64::from(LANDBLOCK_SIZE)).to_array().map(|block| block as u8);
        // The files mark a cellar as seen from outside. It is drawn like a dungeon, or the land would hide it.
        let is_buried = in_room && cut_away && self.is_under_land(scene, home, place);
        let reach = if in_dungeon || is_buried {
            scene.backdrop = Backdrop::Void;
            self.place(scene, home, SceneryLayer::Rooms, DrawRole::Indoors);
            self.place(scene, home, SceneryLayer::Dungeons, DrawRole::Indoors);
            1e6
        } else if (in_room || !cell.is_indoors()) && self.layer_models(centre, SceneryLayer::Land).model.is_some() {
            scene.backdrop = Backdrop::Sky;
            for block in around(centre, LAND_RANGE) {
                self.place(scene, block, SceneryLayer::Land, DrawRole::Land);
            }
            for block in around(centre, BUILDING_RANGE) {
                self.place(
                    scene,
                    block,
                    SceneryLayer::Outdoors,
                    if in_room { DrawRole::Indoors } else { DrawRole::Outdoors },
                );
                self.place(scene, block, SceneryLayer::Rooms, DrawRole::Indoors);
            }
            if in_room { 16.0 } else { 0.0 }
        } else {
            0.0
        };
        let is_cut = cut_away && scene.backdrop != Backdrop::Grid;
        scene.cut = is_cut.then_some(CutAway { ceiling: scene.floor + HEADROOM, reach });
    }

    pub(super) fn end_frame(&mut self) {
        self.layers.end_frame();
    }

    fn is_under_land(&mut self, scene: &Scene, block: [u8; 2], place: Vec3) -> bool {
        let upward = Ray { origin: place + Vec3::Z * BURIED, direction: Vec3::Z };
        self.layer_models(block, SceneryLayer::Land)
            .model
            .is_some_and(|land| land.hit(&corner(scene, block), upward).is_some())
    }

    fn place(&mut self, scene: &mut Scene, block: [u8; 2], layer: SceneryLayer, role: DrawRole) {
        let layer_models = self.layer_models(block, layer);
        let corner = corner(scene, block);
        let eye = scene.camera.eye();
        scene.props.extend(layer_models.model.and_then(|model| PlacedModel::new(&model, corner, role, 1.0)));
        for (model, transform) in layer_models.billboards.iter() {
            scene.props.extend(PlacedModel::new(model, model.seen_from(eye, corner * *transform), role, 1.0));
        }
    }

    /// Empty until it is ready.
    fn layer_models(&mut self, block: [u8; 2], layer: SceneryLayer) -> LayerModels {
        let factory = self.factory.clone();
        let make = move |_: &_| {
            let layer_models = match layer {
                SceneryLayer::Land => Some(LayerModels { model: terrain(&factory, block), ..LayerModels::default() }),
                _ => LayerBuilder::new(&factory).merge(block, layer),
            };
            let layer_models = layer_models.unwrap_or_default();
            let bytes = layer_models.bytes();
            (layer_models, bytes)
        };
        self.layers.get((block, layer), make).unwrap_or_default()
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
struct LayerBuilder<'a> {
    factory: &'a ModelFactory,
    merged: ModelBuilder,
    billboards: Vec<PlacedPart>,
    vertex_count: usize,
    objects: FxHashMap<(DatId, Faces), Arc<[PlacedPart]>>,
}

impl<'a> LayerBuilder<'a> {
    fn new(factory: &'a ModelFactory) -> Self {
        Self {
            factory,
            merged: ModelBuilder::default(),
            billboards: Vec::new(),
            vertex_count: 0,
            objects: FxHashMap::default(),
        }
    }

    fn merge(mut self, block: [u8; 2], layer: SceneryLayer) -> Option<LayerModels> {
        let assets = &self.factory.assets;
        let info = assets.land_block_info(block)?;
        let mut cells = Vec::new();
        if layer == SceneryLayer::Outdoors {
            for building in &info.buildings {
                self.object(building.model, building.frame, Faces::Textured);
            }
            for object in &info.objects {
                self.object(object.model, object.frame, Faces::All);
            }
        } else {
            let ids = (0x100..0xFFFE).take(info.cell_count as usize);
            for id in ids.map(|index| CellId(u32::from_be_bytes([block[0], block[1], 0, 0]) | index)) {
                if let Some(cell) = assets
                    .env_cell(DatId(id.0))
                    .filter(|cell| cell.seen_from_outside() == (layer == SceneryLayer::Rooms))
                {
                    self.room(&cell);
                    cells.push(id);
                }
            }
        }
        Some(LayerModels { model: Some(self.merged.finish()), billboards: self.billboards.into(), cells: cells.into() })
    }

    fn room(&mut self, cell: &EnvCell) {
        let environment = self.factory.assets.environment(cell.environment);
        if let Some(structure) = environment.as_ref().and_then(|it| it.structures.get(&cell.structure)) {
            let walls = self.factory.room(&structure.mesh, &cell.surfaces);
            self.add(&walls, transform(cell.frame, Vec3::ONE));
        }
        for object in &cell.objects {
            self.object(object.model, object.frame, Faces::All);
        }
    }

    fn object(&mut self, id: DatId, frame: LocalTransform, faces: Faces) {
        let parts = self.objects.entry((id, faces)).or_insert_with(|| still_parts(self.factory, id, faces)).clone();
        let object = transform(frame, Vec3::ONE);
        for (model, part) in parts.iter() {
            if self.vertex_count >= MOST_VERTICES {
                break;
            }
            self.add(model, object * *part);
        }
    }

    fn add(&mut self, model: &Arc<Model>, transform: Affine3A) {
        if self.vertex_count >= MOST_VERTICES {
            return;
        }
        self.vertex_count += model.vertex_count();
        if model.billboard.is_none() {
            self.merged.append(model, &transform);
        } else if self.billboards.len() < MOST_BILLBOARDS {
            self.billboards.push((model.clone(), transform));
        }
    }
}

/// The visible parts of a Setup or GfxObj in its first pose; none if the files lack it.
fn still_parts(factory: &ModelFactory, id: DatId, faces: Faces) -> Arc<[PlacedPart]> {
    let rig = factory.assets.rig(&RigRequest { setup: Some(id), ..RigRequest::default() });
    let mut parts = Vec::new();
    let mut add = |setup: &Setup, pose: &[LocalTransform]| {
        let models = factory.part_models(setup, &Appearance::default(), faces);
        for ((model, part), &frame) in models.into_iter().zip(&setup.parts).zip(pose) {
            parts.push((model, part_transform(&Affine3A::IDENTITY, frame, part)));
        }
    };
    if !rig.is_stand_in() {
        add(&rig.setup, &Sequencer::start(rig.clone(), Time::ZERO).pose());
    } else if let Some(setup) = factory.assets.setup(id) {
        // Only its MotionTable is missing, which a still object can do without.
        if let Some(still) = setup.placement(Placement::RESTING) {
            add(&setup, &still.parts);
        }
    }
    parts.retain(|(model, _)| !model.batches.is_empty());
    parts.into()
}
