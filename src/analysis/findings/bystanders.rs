//! Whether a creature stands near a point, found without visiting those that are far from it.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::analysis::observed::ObservedMessage;
use crate::protocol::event::Event;
use crate::types::{Cursor, Guid, ItemType, Time};
use crate::world::Session;

/// The side of a cube of space, in metres.
const SIDE: f64 = 0.5;
/// The most creatures whose distance one question measures. If there are more in the cubes, the answer is yes.
const MOST_TRIED: usize = 64;

type Cube = [i32; 3];

/// The creatures of one session, by the cubes in which they have stopped. Questions must come in order of time.
#[derive(Default)]
pub(super) struct Bystanders {
    /// When a message last put the creature in the cube. One that has left is dropped when a question meets it.
    visits: BTreeMap<(Cube, Guid), Time>,
}

impl Bystanders {
    /// Starts from where everyone is at the moments of the first question.
    pub(super) fn new(session: Session<'_>, moments: [Cursor; 2]) -> Self {
        let mut bystanders = Self::default();
        for cursor in moments {
            session.mentioned_at(cursor).for_each(|guid| bystanders.note(session, guid, cursor));
        }
        bystanders
    }

    pub(super) fn see(&mut self, observed: &ObservedMessage<'_>) {
        let session = observed.session;
        let mover = match observed.event {
            Some(Event::OwnMovement { .. }) => session.player_at(observed.cursor()),
            _ => observed.object(),
        };
        if let Some(guid) = mover {
            self.note(session, guid, observed.cursor());
        }
    }

    fn note(&mut self, session: Session<'_>, guid: Guid, cursor: Cursor) {
        if is_creature_about(session, guid, cursor) {
            self.visits.extend(session.stops_at(guid, cursor).map(|point| ((cube_of(point), guid), cursor.time)));
        }
    }

    /// Whether a creature is within `reach` of `point` at either moment, as reported or as drawn. The earlier is first.
    pub(super) fn any_within(&mut self, session: Session<'_>, point: DVec3, reach: f64, moments: [Cursor; 2]) -> bool {
        let is_near = |guid: Guid, cursor: Cursor| {
            let reported = session.position_at(guid, cursor).map(|position| position.world());
            let drawn = || session.transform_at(guid, cursor).map(|transform| transform.origin);
            let is_within = |place: DVec3| place.distance(point) < reach;
            is_creature_about(session, guid, cursor)
                && (reported.is_some_and(is_within) || drawn().is_some_and(is_within))
        };
        let earlier = moments[0];
        let has_left = |cube: Cube, guid: Guid, noted: Time| {
            let is_there = session.stops_at(guid, earlier).any(|stop| cube_of(stop) == cube);
            noted < earlier.time && !(is_there && is_creature_about(session, guid, earlier))
        };

        let mut departed = Vec::new();
        let mut tried = 0;
        let mut visits =
            columns(point, reach).flat_map(|[low, high]| self.visits.range((low, Guid(0))..=(high, Guid(u32::MAX))));
        let found = visits.any(|(&(cube, guid), &noted)| {
            if has_left(cube, guid, noted) {
                departed.push((cube, guid));
                return false;
            }
            tried += 1;
            tried > MOST_TRIED || moments.into_iter().any(|cursor| is_near(guid, cursor))
        });
        drop(visits);
        for visit in departed {
            self.visits.remove(&visit);
        }
        found
    }
}

fn is_creature_about(session: Session<'_>, guid: Guid, cursor: Cursor) -> bool {
    // An object that moves before its CreateObject is taken to be a creature.
    let is_creature = session.description_at(guid, cursor).is_none_or(|it| it.item_type.is(ItemType::CREATURE));
    is_creature && session.may_be_present(guid, cursor)
}

fn cube_of(point: DVec3) -> Cube {
    (point / SIDE).floor().as_ivec3().to_array()
}

/// The lowest and highest cube of each column that a sphere reaches into.
fn columns(centre: DVec3, radius: f64) -> impl Iterator<Item = [Cube; 2]> {
    let [west, south, bottom] = cube_of(centre - radius);
    let [east, north, top] = cube_of(centre + radius);
    let all = (west..=east).flat_map(move |x| (south..=north).map(move |y| (x, y)));
    let is_reached = move |&(x, y): &(i32, i32)| {
        let corner = glam::IVec2::new(x, y).as_dvec2() * SIDE;
        centre.truncate().max(corner).min(corner + SIDE).distance(centre.truncate()) < radius
    };
    all.filter(is_reached).map(move |(x, y)| [[x, y, bottom], [x, y, top]])
}
