//! The land: terrain, buildings, rooms and static objects, read from the game files as bodies come near.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{DVec2, DVec3, Vec3Swizzles};
use lru::LruCache;

use super::geometry::{Ball, PlacedMesh};
use super::object::{check_record, part_meshes};
use super::obstacle::Solid;
use super::place::{Place, SQUARE_SIZE, block_corner, sibling, square_under};
use super::{EPSILON, Error, Obstacle};
use crate::assets::{
    Assets, GameFiles, Plane, RecordKind, Setup, StaticObject, Terrain, splits_south_west_to_north_east,
};
use crate::types::{CellId, DatId};

const CACHED_BLOCKS: NonZeroUsize = NonZeroUsize::new(256).unwrap();
const CACHED_ROOMS: NonZeroUsize = NonZeroUsize::new(8192).unwrap();

/// How far outside a room a sphere may be, beyond its radius, and still have the room in reach.
const ROOM_MARGIN: f64 = 0.01;

// How far the ground is lowered under water, in metres.
const DEEP_WATER: f64 = 0.9;
const NEAR_A_WET_CORNER: f64 = 0.45;
const NEAR_A_DRY_CORNER: f64 = 0.1;

/// The fixed part of the world. Clones share what has been read.
#[derive(Clone, Debug)]
pub struct Land(pub(super) LandKind);

#[derive(Clone, Debug)]
pub(super) enum LandKind {
    /// At this height.
    Level(f64),
    Mapped(Arc<Map>),
}

impl Land {
    /// The land of the game files. Nothing is read until a body needs it.
    pub fn new(files: &GameFiles) -> Self {
        Self(LandKind::Mapped(Arc::new(Map {
            assets: files.assets().clone(),
            blocks: Mutex::new(LruCache::sparse(CACHED_BLOCKS)),
            rooms: Mutex::new(LruCache::sparse(CACHED_ROOMS)),
        })))
    }

    /// An endless level floor with no walls, for when there are no game files. A body indoors keeps its cell.
    pub fn level(height: f32) -> Self {
        Self(LandKind::Level(height.into()))
    }

    /// Whether a body can be put in this cell, which it cannot if the game files lack it or it is damaged.
    pub fn has_cell(&self, cell: CellId) -> bool {
        match &self.0 {
            LandKind::Level(_) => true,
            LandKind::Mapped(map) if cell.is_indoors() => matches!(map.room(cell), Ok(Some(_))),
            LandKind::Mapped(map) => matches!(map.block(cell.landblock()), Ok(Some(_))),
        }
    }
}

/// `None` for what the game files lack.
type Loaded<T> = Result<Option<Arc<T>>, Error>;

#[derive(Debug)]
pub(super) struct Map {
    assets: Arc<Assets>,
    blocks: Mutex<LruCache<CellId, Loaded<Block>>>,
    rooms: Mutex<LruCache<CellId, Loaded<Room>>>,
}

/// A landblock, in world coordinates.
#[derive(Debug)]
pub(super) struct Block {
    pub(super) landblock: [u8; 2],
    corner: DVec3,
    /// Vertex (x, y) is at `x * 9 + y`.
    heights: [f32; 81],
    wet: [bool; 81],
    /// Nothing walks on a landblock that is all water.
    pub(super) is_sea: bool,
    pub(super) buildings: Vec<Building>,
    pub(super) scenery: Vec<Arc<Obstacle>>,
}

#[derive(Debug)]
pub(super) struct Building {
    pub(super) model: DatId,
    /// The outdoor cell that holds its origin. It collides only while that cell is in reach.
    pub(super) square: CellId,
    /// The tree of its first part.
    pub(super) shell: Result<Option<PlacedMesh>, Error>,
    pub(super) entrances: Vec<CellId>,
}

/// A room, in world coordinates.
#[derive(Debug)]
pub(super) struct Room {
    pub(super) cell: CellId,
    pub(super) walls: PlacedMesh,
    /// It is the space in front of all of these.
    planes: Vec<Plane>,
    pub(super) neighbours: Vec<CellId>,
    /// The planes of its doorways to the outdoors.
    exits: Vec<Plane>,
    /// Whether it is part of a building, and not of a dungeon.
    pub(super) is_above_ground: bool,
    pub(super) scenery: Vec<Arc<Obstacle>>,
}

/// The terrain under one point.
#[derive(Clone, Copy, Debug)]
pub(super) struct Surface {
    pub(super) plane: Plane,
    /// How far below the plane a body stands.
    pub(super) water_depth: f64,
}

impl Map {
    pub(super) fn block(&self, [east, north]: [u8; 2]) -> Loaded<Block> {
        let id = CellId(u32::from_be_bytes([east, north, 0xFF, 0xFF]));
        cached(&self.blocks, id, || self.read_block(id))
    }

    pub(super) fn room(&self, cell: CellId) -> Loaded<Room> {
        cached(&self.rooms, cell, || self.read_room(cell))
    }

    fn read_block(&self, id: CellId) -> Loaded<Block> {
        let assets = &*self.assets;
        check_record(assets, RecordKind::Region, Assets::REGION)?;
        check_record(assets, RecordKind::LandBlock, DatId(id.0))?;
        check_record(assets, RecordKind::LandBlockInfo, DatId(sibling(id, 0xFFFE).0))?;
        let landblock = id.landblock();
        let (Some(region), Some(record)) = (assets.region(), assets.land_block_if_any(landblock)) else {
            return Ok(None);
        };
        let info = assets.land_block_info(landblock);
        let buildings = info.iter().flat_map(|info| &info.buildings).map(|building| {
            let outside = self.static_object(id, &StaticObject { model: building.model, frame: building.frame }, 1);
            let shell = match outside.solid {
                Solid::Meshes(meshes) => Ok(meshes.into_iter().next()),
                _ => outside.check().map(|()| None),
            };
            let entrances = building.entrances.iter().map(|&number| sibling(id, number)).collect();
            Building { model: building.model, square: square_under(outside.place.origin), shell, entrances }
        });
        let wet = record.terrain.map(Terrain::is_water);
        Ok(Some(Arc::new(Block {
            landblock,
            corner: block_corner(id),
            heights: record.heights.map(|index| region.heights[usize::from(index)]),
            wet,
            is_sea: !wet.contains(&false),
            buildings: buildings.collect(),
            scenery: self.scenery(id, info.as_ref().map_or(&[], |info| &info.objects)),
        })))
    }

    fn read_room(&self, cell: CellId) -> Loaded<Room> {
        let assets = &*self.assets;
        check_record(assets, RecordKind::EnvCell, DatId(cell.0))?;
        let Some(record) = assets.env_cell(DatId(cell.0)) else { return Ok(None) };
        check_record(assets, RecordKind::Environment, record.environment)?;
        let environment = assets.environment(record.environment);
        let Some(structure) = environment.as_ref().and_then(|it| it.structures.get(&record.structure)) else {
            return Ok(None);
        };
        let place = Place::in_block(cell, &record.frame);
        let placed =
            |plane: Plane| Plane::through(place.point(plane.normal * -plane.offset), place.rotation * plane.normal);
        let exits = record.portals.iter().filter(|portal| portal.other_cell.is_none()).filter_map(|portal| {
            let polygon = structure.mesh.polygons.iter().find(|polygon| polygon.key == portal.polygon)?;
            Some(placed(polygon.outline(&structure.mesh.vertices)?.plane))
        });
        let exits: Vec<_> = exits.collect();
        let mesh = structure.physics.clone();
        Ok(Some(Arc::new(Room {
            cell,
            walls: PlacedMesh { mesh, origin: place.origin, rotation: place.rotation, scale: 1.0 },
            planes: structure.planes.iter().copied().map(placed).collect(),
            neighbours: record.portals.iter().filter_map(|portal| Some(sibling(cell, portal.other_cell?))).collect(),
            is_above_ground: record.seen_from_outside() || !exits.is_empty(),
            exits,
            scenery: self.scenery(cell, &record.objects),
        })))
    }

    fn scenery(&self, cell: CellId, objects: &[StaticObject]) -> Vec<Arc<Obstacle>> {
        objects.iter().map(|object| Arc::new(self.static_object(cell, object, usize::MAX))).collect()
    }

    /// Only the first `parts` of its parts collide. An object whose model is missing has no shape.
    fn static_object(&self, cell: CellId, object: &StaticObject, parts: usize) -> Obstacle {
        let assets = &*self.assets;
        let place = Place::in_block(cell, &object.frame);
        let Some(setup) = assets.setup(object.model) else {
            let mut kinds = [RecordKind::Setup, RecordKind::GfxObj].into_iter();
            let sound = kinds.try_for_each(|kind| check_record(assets, kind, object.model));
            return Obstacle::scenery(object.model, &Setup::default(), sound.map(|()| Vec::new()), place);
        };
        let meshes = part_meshes(assets, &setup).map(|meshes| meshes.into_iter().take(parts).collect());
        Obstacle::scenery(object.model, &setup, meshes, place)
    }
}

/// The lock is not held while reading, so that other threads go on with what is cached.
fn cached<T>(cache: &Mutex<LruCache<CellId, Loaded<T>>>, id: CellId, read: impl FnOnce() -> Loaded<T>) -> Loaded<T> {
    let lock = || cache.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(found) = lock().get(&id) {
        return found.clone();
    }
    let loaded = read();
    lock().put(id, loaded.clone());
    loaded
}

impl Block {
    /// `None` if the point is not over this landblock.
    pub(super) fn surface_under(&self, point: DVec3) -> Option<Surface> {
        let squares = (point - self.corner).xy() / SQUARE_SIZE;
        if !(squares.cmpge(DVec2::ZERO).all() && squares.cmplt(DVec2::splat(8.0)).all()) {
            return None;
        }
        let [x, y] = squares.to_array().map(|count| count as usize);
        let within = squares - DVec2::new(x as f64, y as f64);
        let triangle = self.triangles(x, y)[usize::from(self.is_in_second_triangle(x, y, within))];
        let [first, second, third] = triangle;
        let normal = (second - first).cross(third - first).try_normalize()?;

        let is_wet = |east: bool, north: bool| self.wet[(x + usize::from(east)) * 9 + y + usize::from(north)];
        let corners = [is_wet(false, false), is_wet(true, false), is_wet(false, true), is_wet(true, true)];
        let water_depth = match corners {
            [false, false, false, false] => 0.0,
            [true, true, true, true] => DEEP_WATER,
            _ if is_wet(within.x >= 0.5, within.y >= 0.5) => NEAR_A_WET_CORNER,
            _ => NEAR_A_DRY_CORNER,
        };
        Some(Surface { plane: Plane::through(first, normal), water_depth })
    }

    /// The two halves of a square, counter-clockwise from above.
    pub(super) fn triangles(&self, x: usize, y: usize) -> [[DVec3; 3]; 2] {
        let [south_west, south_east, north_west, north_east] =
            [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)].map(|(x, y)| {
                self.corner + DVec3::new(x as f64 * SQUARE_SIZE, y as f64 * SQUARE_SIZE, self.heights[x * 9 + y].into())
            });
        if splits_south_west_to_north_east(self.landblock, x, y) {
            [[south_west, south_east, north_east], [south_west, north_east, north_west]]
        } else {
            [[south_west, south_east, north_west], [north_east, north_west, south_east]]
        }
    }

    fn is_in_second_triangle(&self, x: usize, y: usize, within: DVec2) -> bool {
        if splits_south_west_to_north_east(self.landblock, x, y) {
            within.y > within.x
        } else {
            within.x + within.y > 1.0
        }
    }
}

impl Room {
    pub(super) fn holds(&self, point: DVec3) -> bool {
        self.planes.iter().all(|plane| plane.distance(point) >= -EPSILON)
    }

    pub(super) fn is_reached_by(&self, ball: &Ball) -> bool {
        self.planes.iter().all(|plane| plane.distance(ball.centre) > -ball.radius - ROOM_MARGIN)
    }

    pub(super) fn has_exit_at(&self, ball: &Ball) -> bool {
        self.exits.iter().any(|exit| exit.distance(ball.centre).abs() < ball.radius + EPSILON)
    }
}
