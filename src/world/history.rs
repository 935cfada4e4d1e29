//! A value over time, with the message behind each change.

use crate::types::{Cursor, MessageId};

/// One value of a history.
#[derive(Clone, Debug)]
pub(super) struct Record<T> {
    /// The first cursor that sees it.
    pub(super) since: Cursor,
    /// The message that gave it. A held update is older than the CreateObject that lets it apply.
    pub(super) cause: MessageId,
    pub(super) value: T,
}

/// Records in cursor order.
#[derive(Clone, Debug)]
pub(super) struct History<T>(Vec<Record<T>>);

impl<T> Default for History<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> std::ops::Deref for History<T> {
    type Target = [Record<T>];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> History<T> {
    pub(super) fn push(&mut self, origin: Origin, value: T) {
        // Most histories never get a second record, and a capture can have 300,000 entities.
        if self.0.is_empty() {
            self.0.reserve_exact(1);
        }
        self.0.push(Record { since: origin.since, cause: origin.cause, value });
    }

    /// How many records the cursor sees.
    pub(super) fn count_at(&self, cursor: Cursor) -> usize {
        self.0.partition_point(|record| record.since <= cursor)
    }

    pub(super) fn at(&self, cursor: Cursor) -> Option<&Record<T>> {
        self.0[..self.count_at(cursor)].last()
    }

    pub(super) fn latest(&self) -> Option<&T> {
        self.0.last().map(|record| &record.value)
    }

    pub(super) fn latest_mut(&mut self) -> Option<&mut Record<T>> {
        self.0.last_mut()
    }
}

/// When a change takes effect, and the message that it comes from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    pub(super) since: Cursor,
    pub(super) cause: MessageId,
}

impl Origin {
    pub(super) fn message(cursor: Cursor) -> Self {
        Self { since: cursor, cause: cursor.message }
    }
}
