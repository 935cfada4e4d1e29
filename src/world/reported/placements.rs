//! Which entities have a place at any cursor, found without visiting those that do not.

use rustc_hash::FxHashSet;

use super::entity::EntityIndex;
use crate::types::Cursor;
use crate::world::search::count_while;

/// The fewest changes between snapshots. A large scene waits longer, so that snapshots take less room than the log.
const SNAPSHOT_SPACING: usize = 64;

/// A log of when each entity gained or lost its place, with snapshots to replay it from.
#[derive(Default)]
pub(crate) struct PlacementLog {
    log: Vec<(Cursor, EntityIndex, bool)>,
    /// The members, in order, after so many log entries.
    snapshots: Vec<(usize, Box<[EntityIndex]>)>,
    members: FxHashSet<EntityIndex>,
}

impl PlacementLog {
    /// A log that can tell only its latest members.
    pub(crate) fn without_history(members: impl Iterator<Item = EntityIndex>) -> Self {
        Self { members: members.collect(), ..Self::default() }
    }

    pub(crate) fn set(&mut self, since: Cursor, entity: EntityIndex, placed: bool) {
        if !(if placed { self.members.insert(entity) } else { self.members.remove(&entity) }) {
            return;
        }
        self.log.push((since, entity, placed));
        let covered = self.snapshots.last().map_or(0, |snapshot| snapshot.0);
        if self.log.len() - covered >= SNAPSHOT_SPACING.max(self.members.len() / 2) {
            self.snapshots.push((self.log.len(), self.latest().into()));
        }
    }

    pub(crate) fn first(&self) -> Option<Cursor> {
        self.log.first().map(|entry| entry.0)
    }

    /// The members after the last message, in order of first mention.
    pub(crate) fn latest(&self) -> Vec<EntityIndex> {
        let mut members: Vec<_> = self.members.iter().copied().collect();
        members.sort_unstable();
        members
    }

    /// The entities that gain a place after `from` and until `to`.
    pub(crate) fn placed_between(&self, from: Cursor, to: Cursor) -> impl Iterator<Item = EntityIndex> {
        let later = &self.log[self.log.partition_point(|entry| entry.0 <= from)..];
        later.iter().take_while(move |entry| entry.0 <= to).filter(|entry| entry.2).map(|entry| entry.1)
    }

    /// The members at the cursor, in order of first mention.
    pub(crate) fn at(&self, cursor: Cursor) -> Vec<EntityIndex> {
        let end = count_while(&self.log, |entry| entry.0 <= cursor);
        let usable = &self.snapshots[..self.snapshots.partition_point(|snapshot| snapshot.0 <= end)];
        let (start, mut members) = usable.last().map_or((0, Vec::new()), |(start, members)| (*start, members.to_vec()));
        for &(_, entity, placed) in &self.log[start..end] {
            match (members.binary_search(&entity), placed) {
                (Err(place), true) => members.insert(place, entity),
                (Ok(place), false) => _ = members.remove(place),
                _ => {}
            }
        }
        members
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::{MessageId, Time};

    #[test]
    fn every_past_moment_is_recovered_across_snapshots() {
        let cursor = |n: u32| Cursor { time: Time(n.into()), message: MessageId(n) };
        let mut placements = PlacementLog::default();
        let mut truth = Vec::new();
        for n in 0..1000 {
            placements.set(cursor(n), EntityIndex(n * 7 % 90), n % 11 < 6);
            truth.push(placements.latest());
        }
        assert!(placements.snapshots.len() > 3);
        for n in 0..1000 {
            assert_eq!(placements.at(cursor(n)), truth[n as usize]);
        }
    }
}
