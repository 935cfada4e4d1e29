//! All that one piece of a sweep can meet, gathered once so that its many tests read nothing and lock nothing.

use std::sync::Arc;

use glam::DVec3;
use smallvec::SmallVec;

use super::Mover;
use super::mover::Regard;
use crate::assets::Plane;
use crate::physics::geometry::Ball;
use crate::physics::land::{Block, Building, LandKind, Map, Room, Surface};
use crate::physics::place::{Place, blocks_around, square_under, squares_around};
use crate::physics::{Error, Land, Obstacle, Surroundings};
use crate::types::{CellId, PhysicsState};

/// How far a static object is taken to reach out of its own landblock, in metres.
const OVERHANG: f64 = 48.0;

/// The most rooms that are gathered at once. Those that are fewest doorways away are kept.
const MOST_ROOMS: usize = 256;

pub(super) type Cells = SmallVec<[CellId; 8]>;

#[derive(Default)]
pub(in crate::physics) struct Vicinity<'a> {
    /// The height of the floor, if the land is level.
    floor: Option<f64>,
    pub(in crate::physics) blocks: SmallVec<[Arc<Block>; 4]>,
    pub(in crate::physics) rooms: SmallVec<[Arc<Room>; 4]>,
    pub(in crate::physics) scenery: SmallVec<[Arc<Obstacle>; 4]>,
    /// Newest first.
    objects: Vec<&'a Obstacle>,
}

impl<'a> Vicinity<'a> {
    /// What a mover can meet within `travel` metres of a place.
    pub(super) fn around(
        mover: &Mover<'_>,
        place: &Place,
        travel: f64,
        around: &Surroundings<'a>,
    ) -> Result<Self, Error> {
        let ball = Ball { centre: place.origin, radius: mover.reach + travel };
        let mut near = Self::of_land(around.land, place.cell, ball)?;
        let objects = around.obstacles.iter().rev().filter(|obstacle| obstacle.bounds.meets(&ball));
        near.objects = objects.filter(|obstacle| mover.regard(obstacle) != Regard::Ignores).collect();
        near.obstacles().try_for_each(Obstacle::check)?;
        Ok(near)
    }

    /// The land within a sphere whose centre is in `cell`.
    pub(in crate::physics) fn of_land(land: &Land, cell: CellId, ball: Ball) -> Result<Self, Error> {
        let map = match &land.0 {
            LandKind::Mapped(map) => map,
            LandKind::Level(height) if height.is_finite() => {
                return Ok(Self { floor: Some(*height), ..Self::default() });
            }
            LandKind::Level(_) => return Err(Error::NotFinite("floor")),
        };
        let mut near = Self::default();
        if cell.is_indoors() {
            near.rooms.push(map.room(cell)?.ok_or(Error::MissingCell(cell))?);
            near.add_adjoining_rooms(map, ball)?;
        }
        if !cell.is_indoors() || near.rooms.iter().any(|room| room.has_exit_at(&ball)) {
            near.add_outdoors(map, ball)?;
            near.add_adjoining_rooms(map, ball)?;
        }
        if !cell.is_indoors() && near.block(cell).is_none() {
            return Err(Error::MissingCell(cell));
        }
        let outdoors = near.blocks.iter().flat_map(|block| &block.scenery);
        let all = outdoors.chain(near.rooms.iter().flat_map(|room| &room.scenery));
        near.scenery = all.rev().filter(|object| object.bounds.meets(&ball)).cloned().collect();
        Ok(near)
    }

    fn add_outdoors(&mut self, map: &Map, ball: Ball) -> Result<(), Error> {
        for landblock in blocks_around(ball.centre, ball.radius + OVERHANG) {
            self.blocks.extend(map.block(landblock)?);
        }
        let mut entrances = Cells::new();
        for building in squares_around(ball.centre, ball.radius).flat_map(|square| self.buildings(square)) {
            building.shell.as_ref().map_err(Error::clone)?;
            entrances.extend_from_slice(&building.entrances);
        }
        entrances.into_iter().try_for_each(|cell| self.add_room(map, cell, ball))
    }

    fn add_adjoining_rooms(&mut self, map: &Map, ball: Ball) -> Result<(), Error> {
        let mut done = 0;
        while let Some(room) = self.rooms.get(done).cloned() {
            room.neighbours.iter().try_for_each(|&cell| self.add_room(map, cell, ball))?;
            done += 1;
        }
        Ok(())
    }

    fn add_room(&mut self, map: &Map, cell: CellId, ball: Ball) -> Result<(), Error> {
        if self.room(cell).is_none() && self.rooms.len() < MOST_ROOMS {
            self.rooms.extend(map.room(cell)?.filter(|room| room.is_reached_by(&ball)));
        }
        Ok(())
    }

    /// The objects and then the scenery, each newest first.
    pub(super) fn obstacles(&self) -> impl Iterator<Item = &Obstacle> {
        self.objects.iter().copied().chain(self.scenery.iter().map(Arc::as_ref))
    }

    pub(super) fn room(&self, cell: CellId) -> Option<&Room> {
        self.rooms.iter().map(Arc::as_ref).find(|room| room.cell == cell)
    }

    fn block(&self, cell: CellId) -> Option<&Block> {
        self.blocks.iter().map(Arc::as_ref).find(|block| block.landblock == cell.landblock())
    }

    pub(in crate::physics) fn buildings(&self, square: CellId) -> impl Iterator<Item = &Building> {
        let buildings = self.block(square).into_iter().flat_map(|block| &block.buildings);
        buildings.filter(move |building| building.square == square)
    }

    pub(super) fn is_level(&self) -> bool {
        self.floor.is_some()
    }

    /// `None` where the mover cannot be: beyond the land, or at sea unless it is a missile.
    pub(super) fn surface_under(&self, point: DVec3, mover: &Mover<'_>) -> Option<Surface> {
        if let Some(height) = self.floor {
            return Some(Surface { plane: Plane { normal: DVec3::Z, offset: -height }, water_depth: 0.0 });
        }
        let block = self.block(square_under(point))?;
        block.surface_under(point).filter(|_| !block.is_sea || mover.has(PhysicsState::MISSILE))
    }

    /// The cells that a mover's spheres are in or nearly in, starting with its own.
    pub(super) fn cells_in_reach(&self, own: CellId, spheres: impl Iterator<Item = Ball> + Clone) -> Cells {
        let mut cells: Cells = smallvec::smallvec![own];
        // A level floor is the same in every cell.
        if self.is_level() {
            return cells;
        }
        let mut has_squares = false;
        let mut done = 0;
        while let Some(&cell) = cells.get(done) {
            let room = self.room(cell);
            let mut add = |cell| {
                if !cells.contains(&cell) {
                    cells.push(cell);
                }
            };
            if !has_squares && room.is_none_or(|room| spheres.clone().any(|ball| room.has_exit_at(&ball))) {
                spheres.clone().flat_map(|ball| squares_around(ball.centre, ball.radius)).for_each(&mut add);
                has_squares = true;
            }
            let entrances = self.buildings(cell).flat_map(|building| &building.entrances);
            let beyond = room.into_iter().flat_map(|room| &room.neighbours).chain(entrances);
            let reached = beyond.filter_map(|&cell| self.room(cell));
            reached
                .filter(|room| spheres.clone().any(|ball| room.is_reached_by(&ball)))
                .for_each(|room| add(room.cell));
            done += 1;
        }
        cells
    }

    /// The cell of a mover whose foot is at `point`, given the cells in its reach.
    pub(super) fn cell_holding(&self, point: DVec3, in_reach: &[CellId]) -> CellId {
        let own = in_reach[0];
        let mut rooms = in_reach.iter().filter_map(|&cell| self.room(cell));
        match rooms.find(|room| room.holds(point)) {
            Some(room) => room.cell,
            // A dungeon has no outdoors to fall back on, and level land knows of no rooms to leave.
            None if own.is_indoors() && self.room(own).is_none_or(|room| !room.is_above_ground) => own,
            None => square_under(point),
        }
    }
}
