//! A value over time, with the message behind each change.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use crate::types::{Cursor, MessageId};
use crate::world::search::count_while;

/// One value of a history.
#[derive(Clone, Debug)]
pub(crate) struct Record<T> {
    /// The first cursor that sees it.
    pub(crate) since: Cursor,
    /// The message that gave it. A held update is older than the CreateObject that lets it apply.
    pub(crate) cause: MessageId,
    pub(crate) value: T,
}

/// Records in cursor order. Most histories never get a second record, so the first is stored inline, which saves
/// a seek one cache miss.
#[derive(Clone, Debug)]
pub(crate) struct History<T, Store = SmallVec<[Record<T>; 1]>>(Store, PhantomData<T>);

/// For records that are large, and that most entities never get.
pub(crate) type RareHistory<T> = History<T, Vec<Record<T>>>;

impl<T, Store: Default> Default for History<T, Store> {
    fn default() -> Self {
        Self(Store::default(), PhantomData)
    }
}

impl<T, Store: Deref<Target = [Record<T>]>> Deref for History<T, Store> {
    type Target = [Record<T>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T, Store: DerefMut<Target = [Record<T>]> + Extend<Record<T>>> History<T, Store> {
    pub(crate) fn push(&mut self, trigger: Trigger, value: T) {
        self.0.extend([Record { since: trigger.since, cause: trigger.cause, value }]);
    }

    /// How many records the cursor sees.
    pub(crate) fn count_at(&self, cursor: Cursor) -> usize {
        count_while(&self.0, |record| record.since <= cursor)
    }

    pub(crate) fn at(&self, cursor: Cursor) -> Option<&Record<T>> {
        self.0[..self.count_at(cursor)].last()
    }

    /// The records that hold at some moment from `from` to `to`.
    pub(crate) fn during(&self, from: Cursor, to: Cursor) -> &[Record<T>] {
        &self.0[self.count_at(from).saturating_sub(1)..self.count_at(to)]
    }

    pub(crate) fn latest(&self) -> Option<&T> {
        self.0.last().map(|record| &record.value)
    }

    pub(crate) fn latest_mut(&mut self) -> Option<&mut Record<T>> {
        self.0.last_mut()
    }

    /// Drops every record but the last.
    pub(crate) fn keep_latest(&mut self)
    where
        T: Clone,
        Store: FromIterator<Record<T>>,
    {
        if self.0.len() > 1 {
            self.0 = self.0.last().cloned().into_iter().collect();
        }
    }
}

/// Records to a signpost.
const STRETCH: usize = 16;

/// A history of large records that can run to millions. A search goes by signposts, which stay in the processor's
/// cache, and then visits one stretch of the records.
#[derive(Clone, Debug)]
pub(crate) struct LongHistory<T> {
    records: History<T>,
    /// The cursor of each whole stretch's last record.
    signposts: Vec<Cursor>,
}

impl<T> Default for LongHistory<T> {
    fn default() -> Self {
        Self { records: History::default(), signposts: Vec::new() }
    }
}

impl<T> Deref for LongHistory<T> {
    type Target = [Record<T>];

    fn deref(&self) -> &Self::Target {
        &self.records
    }
}

impl<T> LongHistory<T> {
    pub(crate) fn push(&mut self, trigger: Trigger, value: T) {
        self.records.push(trigger, value);
        if self.len().is_multiple_of(STRETCH) {
            self.signposts.push(trigger.since);
        }
    }

    /// How many records the cursor sees.
    pub(crate) fn count_at(&self, cursor: Cursor) -> usize {
        let passed = STRETCH * count_while(&self.signposts, |&since| since <= cursor);
        passed + self[passed..].iter().take(STRETCH).filter(|record| record.since <= cursor).count()
    }

    pub(crate) fn at(&self, cursor: Cursor) -> Option<&Record<T>> {
        self[..self.count_at(cursor)].last()
    }
}

/// When a change takes effect, and the message that it comes from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trigger {
    pub(crate) since: Cursor,
    pub(crate) cause: MessageId,
}

impl Trigger {
    pub(crate) fn message(cursor: Cursor) -> Self {
        Self { since: cursor, cause: cursor.message }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Time;

    #[test]
    fn signposts_lead_to_the_right_record_among_equal_cursors() {
        let cursor = |n: usize| Cursor { time: Time(n as i64), message: MessageId(n as u32) };
        let mut history = LongHistory::default();
        for length in 1..=4 * STRETCH {
            history.push(Trigger::message(cursor(length.div_ceil(3))), ());
            assert!((0..30).all(|n| history.count_at(cursor(n)) == length.min(3 * n)), "{length}");
        }
    }
}
