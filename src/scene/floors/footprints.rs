//! Where anyone walked or stood in a session, and the route that its player took.

use std::hash::BuildHasher;
use std::sync::Arc;

use glam::{DVec3, IVec2};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::corner_of;
use crate::types::{CellId, Cursor, DescriptionFlags, ItemType};
use crate::world::{Session, Track, TrackPoint};

const MOST_FOOTPRINTS: usize = 2_000_000;
const MOST_IN_A_BLOCK: usize = 20_000;
/// A position further than this from its landblock's corner, in metres, is nonsense.
const FURTHEST: f64 = 4096.0;
/// Heights are kept in steps of this many metres.
const HEIGHT_STEP: f64 = 1.0 / 16.0;
/// The longest strides that leave a floor, in metres. A longer straight line indoors would cut through walls.
const LONGEST_STRIDE_INDOORS: f64 = 8.0;
const LONGEST_STRIDE_OUTDOORS: f64 = 30.0;
/// The floor goes on beneath a jump of at most this many reports.
const LONGEST_JUMP: usize = 8;
/// The route gets a point for each move of this many metres.
const ROUTE_STEP: f64 = 0.75;

/// One square metre that was stood on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Footprint {
    square: [i16; 2],
    height: i32,
    pub(super) is_indoors: bool,
    /// The cell, if a message reported this very place and it is indoors.
    pub(super) room: Option<u16>,
    /// Whether it is that of a thing which can also lie on a table or hang on a wall.
    pub(super) is_doubtful: bool,
}

impl Footprint {
    /// In metres from its landblock's corner.
    pub(super) fn square(self) -> IVec2 {
        self.square.map(i32::from).into()
    }

    pub(super) fn height(self) -> f32 {
        self.height as f32 * HEIGHT_STEP as f32
    }
}

#[derive(Default)]
pub(super) struct BlockFootprints {
    pub(super) all: FxHashSet<Footprint>,
    /// Equal for equal sets, so that a floor is made again only when its footprints change.
    pub(super) digest: u64,
    /// False for a dungeon.
    pub(super) has_outdoors: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RoutePoint {
    pub(crate) at: Cursor,
    pub(crate) place: DVec3,
    pub(crate) cell: CellId,
    /// False after a teleport.
    pub(crate) is_joined: bool,
}

/// The footprints of a whole session, later ones included, so that a place looks the same at every cursor.
#[derive(Default)]
pub(crate) struct Footprints {
    pub(super) blocks: FxHashMap<[u8; 2], Arc<BlockFootprints>>,
    /// In order of time.
    pub(crate) route: Vec<RoutePoint>,
}

impl Footprints {
    pub(crate) fn of(session: Session<'_>) -> Self {
        let mut survey = FootprintSurvey::default();
        while survey.advance(session, usize::MAX) {}
        survey.finish()
    }
}

/// What tells of a footprint.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Evidence {
    /// The reported position of something that stands on floors.
    Report,
    /// The line between two of those.
    Stride,
    /// The reported position of anything else.
    Thing,
}

/// Gathers [`Footprints`], some positions at a time.
#[derive(Default)]
pub(crate) struct FootprintSurvey {
    /// The track and the point of it that come next.
    track: usize,
    point: usize,
    blocks: FxHashMap<[u8; 2], BlockFootprints>,
    count: usize,
    route: Vec<RoutePoint>,
}

impl FootprintSurvey {
    /// Looks at up to `most` positions, and returns whether there are more.
    pub(crate) fn advance(&mut self, session: Session<'_>, most: usize) -> bool {
        for _ in 0..most {
            let Some(track) = session.track(self.track) else { return false };
            match track.get(self.point) {
                Some(point) => {
                    if stands_on_a_floor(&track) {
                        self.stride(&track, point);
                    } else if point.position.cell.is_indoors() {
                        self.mark(point.position.cell, point.position.world(), Evidence::Thing);
                    }
                    if session.player_at(point.at) == Some(track.guid) {
                        self.extend_route(point);
                    }
                    self.point += 1;
                }
                None => (self.track, self.point) = (self.track + 1, 0),
            }
        }
        true
    }

    pub(crate) fn finish(mut self) -> Footprints {
        self.route.sort_by_key(|point| point.at);
        let blocks = self.blocks.into_iter().map(|(block, footprints)| (block, Arc::new(footprints))).collect();
        Footprints { blocks, route: self.route }
    }

    /// Marks a point, and the way to it from the last one on the ground.
    fn stride(&mut self, track: &Track<'_>, point: TrackPoint) {
        if point.is_airborne {
            return;
        }
        let (cell, to) = (point.position.cell, point.position.world());
        self.mark(cell, to, Evidence::Report);
        let mut before = (0..self.point).rev().take(LONGEST_JUMP + 1).filter_map(|index| track.get(index));
        let Some(from) = before.find(|point| !point.is_airborne).filter(|_| point.is_travelled_to) else { return };
        let way = from.position.world() - to;
        let length = way.truncate().length();
        let longest = if cell.is_indoors() { LONGEST_STRIDE_INDOORS } else { LONGEST_STRIDE_OUTDOORS };
        // What is steeper than 45° is a fall.
        if length <= longest && way.z.abs() <= length {
            let steps = length.ceil() as u32;
            (1..steps)
                .for_each(|step| self.mark(cell, to + way * f64::from(step) / f64::from(steps), Evidence::Stride));
        }
    }

    fn mark(&mut self, cell: CellId, place: DVec3, evidence: Evidence) {
        let place = place - corner_of(cell.landblock());
        if !place.is_finite() || place.abs().max_element() > FURTHEST || self.count >= MOST_FOOTPRINTS {
            return;
        }
        let footprint = Footprint {
            square: [place.x, place.y].map(|metres| metres.floor() as i16),
            height: (place.z / HEIGHT_STEP).floor() as i32,
            is_indoors: cell.is_indoors(),
            room: (evidence != Evidence::Stride && cell.is_indoors()).then_some(cell.0 as u16),
            is_doubtful: evidence == Evidence::Thing,
        };
        let block = self.blocks.entry(cell.landblock()).or_default();
        if block.all.len() < MOST_IN_A_BLOCK && block.all.insert(footprint) {
            block.digest = block.digest.wrapping_add(FxBuildHasher.hash_one(footprint));
            block.has_outdoors |= !footprint.is_indoors;
            self.count += 1;
        }
    }

    fn extend_route(&mut self, point: TrackPoint) {
        let place = point.position.world();
        let moved = self.route.last().map_or(f64::INFINITY, |last| last.place.distance(place));
        if place.is_finite() && moved >= ROUTE_STEP {
            self.route.push(RoutePoint {
                at: point.at,
                place,
                cell: point.position.cell,
                is_joined: point.is_travelled_to,
            });
        }
    }
}

/// Other things can lie on a table, hang on a wall or fly. An entity that was never described is known by its moving.
fn stands_on_a_floor(track: &Track<'_>) -> bool {
    track.description.is_none_or(|it| {
        let is_fixed = it.flags.contains(DescriptionFlags::STUCK);
        it.item_type.is(ItemType::CREATURE)
            || it.item_type.is(ItemType::PORTAL)
            || it.flags.contains(DescriptionFlags::DOOR)
            || (is_fixed && it.item_type.is(ItemType::CONTAINER))
    })
}
