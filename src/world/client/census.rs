//! Who is on the ground during one second, and roughly where. All movers of that second find their neighbours in it.

use std::sync::Arc;

use glam::DVec3;

use crate::physics::Kind;
use crate::types::{Cursor, Guid, Time};
use crate::world::Session;
use crate::world::reported::entity::{Entity, EntityIndex, Place};

const SPAN: Time = Time(1_000_000_000);
/// A mover's neighbours are the entities within this many metres of it.
const NEIGHBOURHOOD: f64 = 16.0;
/// The most creatures among them, and the most other objects. The nearest are kept.
const MOST_NEIGHBOURS: usize = 24;

/// In order of first mention.
pub(super) struct Census(Vec<Resident>);

struct Resident {
    index: EntityIndex,
    guid: Guid,
    is_item: bool,
    /// The corners of a box around all its reported places.
    low: DVec3,
    high: DVec3,
}

impl Census {
    /// The number of the census that covers a time.
    pub(super) fn number(time: Time) -> i64 {
        time.0.div_euclid(SPAN.0)
    }

    fn take(session: &Session<'_>, number: i64) -> Self {
        let start = Time(number.saturating_mul(SPAN.0));
        let [from, to] = [start, start + SPAN].map(Cursor::after_all_at);
        let placements = &session.world.placements;
        let mut placed = placements.at(from);
        placed.extend(placements.placed_between(from, to));
        placed.sort_unstable();
        placed.dedup();
        let resident = |index: EntityIndex| {
            let entity = &session.world.entities[index.0 as usize];
            entity.whereabouts.during(from, to).iter().find(|it| it.value.place == Place::Ground)?;
            let points = entity.reports.during(from, to).iter().map(|it| it.value.position.world());
            let boxes = points.filter(|point| point.is_finite()).map(|point| (point, point));
            let (low, high) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
            Some(Resident { index, guid: entity.guid, is_item: entity.kind_at(to) == Kind::Item, low, high })
        };
        Self(placed.into_iter().filter_map(resident).collect())
    }
}

impl<'a> Session<'a> {
    /// The entities that are near a point during the census of a time, oldest first.
    pub(super) fn neighbours(&self, of: Guid, point: DVec3, time: Time) -> impl Iterator<Item = &'a Entity> + use<'a> {
        let key = (self.id, Census::number(time));
        let take = || Arc::new(Census::take(self, key.1));
        let census = self.replay.client.movement.censuses().get_or_insert(key, take).clone();
        let mut near = [Vec::new(), Vec::new()];
        for resident in census.0.iter().filter(|resident| resident.guid != of) {
            let squared = point.max(resident.low).min(resident.high).distance_squared(point);
            if squared < NEIGHBOURHOOD * NEIGHBOURHOOD {
                // The bits of positive numbers sort as the numbers do.
                near[usize::from(resident.is_item)].push((squared.to_bits(), resident.index));
            }
        }
        for kind in near.iter_mut().filter(|kind| kind.len() > MOST_NEIGHBOURS) {
            kind.select_nth_unstable(MOST_NEIGHBOURS);
            kind.truncate(MOST_NEIGHBOURS);
        }
        let mut indices = Vec::from_iter(near.into_iter().flatten().map(|(_, index)| index));
        indices.sort_unstable();
        let world = self.world;
        indices.into_iter().map(move |index| &world.entities[index.0 as usize])
    }
}
