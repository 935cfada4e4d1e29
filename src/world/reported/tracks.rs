//! Every position that was reported for an entity, over the whole capture.

use super::entity::{Description, Footing, PositionReport};
use super::history::Record;
use crate::types::{Cursor, Guid, Position};
use crate::world::Session;

/// The reported positions of one entity, in order.
pub(crate) struct Track<'a> {
    pub(crate) guid: Guid,
    /// From its last CreateObject, if it had one.
    pub(crate) description: Option<&'a Description>,
    reports: &'a [Record<PositionReport>],
}

#[derive(Clone, Copy)]
pub(crate) struct TrackPoint {
    pub(crate) at: Cursor,
    pub(crate) position: Position,
    /// Whether it travelled here from the point before, and was not put here.
    pub(crate) is_travelled_to: bool,
    pub(crate) is_airborne: bool,
}

impl Track<'_> {
    pub(crate) fn get(&self, index: usize) -> Option<TrackPoint> {
        let Record { since, value, .. } = self.reports.get(index)?;
        Some(TrackPoint {
            at: *since,
            position: value.position,
            is_travelled_to: value.is_continuous,
            is_airborne: value.footing == Footing::Air,
        })
    }
}

impl<'a> Session<'a> {
    /// The track of an entity, by its place in the order of first mention.
    pub(crate) fn track(&self, index: usize) -> Option<Track<'a>> {
        let entity = self.world.entities.get(index)?;
        Some(Track { guid: entity.guid, description: entity.life().description.as_deref(), reports: &entity.reports })
    }
}
