//! Positions that the server puts an entity at, as opposed to those that it travels to.

use crate::types::{Cursor, Guid, Position};
use crate::world::{Cause, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JumpKind {
    /// The teleport stamp is newer.
    Teleport,
    /// The own player's force-position stamp is newer.
    Forced,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Jump {
    pub(crate) kind: JumpKind,
    /// As last reported.
    pub(crate) from: Option<Position>,
    pub(crate) to: Position,
}

impl Jump {
    /// In metres.
    pub(crate) fn distance(&self) -> Option<f64> {
        Some(self.from?.world().distance(self.to.world())).filter(|distance| distance.is_finite())
    }
}

impl<'a> Session<'a> {
    /// The entity's jumps that `to` sees and `from` does not, each with its cause.
    pub(crate) fn jumps_between(
        &self,
        guid: Guid,
        from: Cursor,
        to: Cursor,
    ) -> impl Iterator<Item = (Cause, Jump)> + use<'a> {
        self.world.entity(guid).into_iter().flat_map(move |entity| {
            let reports = &entity.reports;
            (reports.count_at(from)..reports.count_at(to)).filter_map(|index| {
                let report = &reports[index];
                let from = reports[..index].last().map(|earlier| earlier.value.position);
                Some((Cause::of(report), Jump { kind: report.value.jump?, from, to: report.value.position }))
            })
        })
    }
}
