//! Grows one landblock's footprints into a floor of square metres.

use std::collections::BTreeMap;

use glam::{IVec2, ivec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::footprints::{BlockFootprints, Footprint};

/// Tiles in one square are the same floor unless their heights differ by this many metres.
const HEADROOM: f32 = 2.2;
/// How far a floor reaches beyond a footprint, and a room beyond the places that were reported in it, in metres.
const REACH_INDOORS: i32 = 1;
const REACH_OUTDOORS: i32 = 2;
const REACH_OF_A_ROOM: i32 = 2;
/// Places further apart than this are not taken for one room, whatever their cell.
const WIDEST_ROOM: i32 = 24;
/// A gap of up to this many metres in a level floor is closed.
const WIDEST_GAP: i32 = 3;
/// A height with this many footprints is that of a level floor, and not of some place on a ramp or a table.
const FOOTPRINTS_OF_A_LEVEL: usize = 4;
const MOST_TILES: usize = 100_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    pub(super) height: f32,
    pub(super) is_indoors: bool,
    /// The squared distance to the footprint that gave its height. The nearest one decides, so that ramps slope.
    doubt: i32,
}

/// A square has a tile for each storey.
#[derive(Default)]
pub(super) struct Tiles {
    squares: FxHashMap<IVec2, SmallVec<[Tile; 1]>>,
    count: usize,
}

impl Tiles {
    pub(super) fn of(footprints: &BlockFootprints) -> Self {
        let mut footprints = Vec::from_iter(footprints.all.iter().copied());
        footprints.sort_unstable();
        let mut at_height = FxHashMap::<_, usize>::default();
        for footprint in footprints.iter().filter(|it| it.room.is_some() && !it.is_doubtful) {
            *at_height.entry(footprint.height().to_bits()).or_default() += 1;
        }
        let is_level = |it: &Footprint| at_height.get(&it.height().to_bits()) >= Some(&FOOTPRINTS_OF_A_LEVEL);
        footprints.retain(|footprint| !footprint.is_doubtful || is_level(footprint));
        let mut tiles = Self::default();
        for footprint in &footprints {
            let Footprint { is_indoors, .. } = *footprint;
            let reach = IVec2::splat(if is_indoors { REACH_INDOORS } else { REACH_OUTDOORS });
            for offset in squares_between(-reach, reach).filter(|offset| offset.length_squared() < 8) {
                let tile = Tile { height: footprint.height(), is_indoors, doubt: offset.length_squared() };
                tiles.lay(footprint.square() + offset, tile);
            }
        }
        // Where few places are known, none is likely to be on a ramp.
        let is_sparse = at_height.values().all(|&count| count < FOOTPRINTS_OF_A_LEVEL);
        tiles.fill_rooms(footprints.iter().copied().filter(|it| it.room.is_some() && (is_sparse || is_level(it))));
        tiles.close_gaps();
        tiles
    }

    /// Row by row, from the south-west.
    pub(super) fn in_order(&self) -> Vec<(IVec2, Tile)> {
        let mut all: Vec<_> =
            self.squares.iter().flat_map(|(&square, tiles)| tiles.iter().map(move |&tile| (square, tile))).collect();
        all.sort_by_key(|(square, _)| (square.y, square.x));
        all
    }

    /// The tile of a square that is on the same floor as a height.
    pub(super) fn at(&self, square: IVec2, height: f32) -> Option<&Tile> {
        self.squares.get(&square)?.iter().find(|tile| (tile.height - height).abs() < HEADROOM)
    }

    fn lay(&mut self, square: IVec2, new: Tile) {
        if self.count >= MOST_TILES {
            return;
        }
        let tiles = self.squares.entry(square).or_default();
        match tiles.iter_mut().find(|tile| (tile.height - new.height).abs() < HEADROOM) {
            Some(tile) if new.doubt < tile.doubt => *tile = new,
            Some(_) => {}
            None => {
                tiles.push(new);
                self.count += 1;
            }
        }
    }

    /// A cell is a room or a piece of one, so there is floor between the places reported in it at one height.
    fn fill_rooms(&mut self, footprints: impl Iterator<Item = Footprint>) {
        let mut rooms = BTreeMap::new();
        for footprint in footprints {
            let square = footprint.square();
            let [low, high] = rooms.entry((footprint.room, footprint.height().to_bits())).or_insert([square; 2]);
            (*low, *high) = (low.min(square), high.max(square));
        }
        for ((_, height), [low, high]) in rooms {
            if (high - low).max_element() <= WIDEST_ROOM {
                let tile = Tile { height: f32::from_bits(height), is_indoors: true, doubt: i32::MAX };
                squares_between(low - REACH_OF_A_ROOM, high + REACH_OF_A_ROOM)
                    .for_each(|square| self.lay(square, tile));
            }
        }
    }

    fn close_gaps(&mut self) {
        for direction in [IVec2::X, IVec2::Y] {
            for (square, tile) in self.in_order().into_iter().filter(|(_, tile)| tile.is_indoors) {
                let next = (1..=WIDEST_GAP + 1)
                    .find_map(|step| Some((step, self.at(square + direction * step, tile.height)?)));
                if let Some((steps, _)) = next.filter(|(_, next)| (next.height - tile.height).abs() < 0.2) {
                    (1..steps).for_each(|step| self.lay(square + direction * step, Tile { doubt: i32::MAX, ..tile }));
                }
            }
        }
    }
}

/// Both corners included.
pub(super) fn squares_between(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| ivec2(x, y)))
}
