//! A value over time, with the message behind each change.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use crate::types::{Cursor, MessageId};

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
        self.0.partition_point(|record| record.since <= cursor)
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
