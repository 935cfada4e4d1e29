//! What a session can tell of an object's properties.

use super::history::Series;
use super::property::{Properties, PropertyChange};
use crate::protocol::{PropertyId, PropertyKind, PropertyTopic};
use crate::types::{Cursor, Guid, MessageId, Time};
use crate::world::{BEGINNING, Cause, Session, Stale};

impl Session<'_> {
    /// All that messages have said of an object so far: where it is carried, and its vitals, attributes, skills,
    /// enchantments and other properties.
    pub fn properties_at(&self, guid: Guid, cursor: Cursor) -> Properties {
        self.with_history(guid, cursor, |history| history.properties_at(cursor))
    }

    /// Every change of an object's properties, up to the capture's end.
    pub fn property_changes(&self, guid: Guid) -> Vec<PropertyChange> {
        self.property_changes_between(guid, BEGINNING, self.replay.cursor_at(Time::MAX), |_, _| true)
    }

    /// The changes that `to` sees and `from` does not, of the properties that are `wanted` by kind and name.
    pub(crate) fn property_changes_between(
        &self,
        guid: Guid,
        from: Cursor,
        to: Cursor,
        wanted: impl Fn(PropertyKind, &str) -> bool,
    ) -> Vec<PropertyChange> {
        let mut changes = Vec::new();
        self.with_history(guid, to, |history| {
            for (id, series) in history.series.iter().filter(|(id, series)| wanted(id.kind, &series.name)) {
                changes.extend((series.count_at(from)..series.count_at(to)).map(|index| change(*id, series, index)));
            }
        });
        changes.sort_by_key(|change| change.cause.at);
        changes
    }

    /// What last gave a property a value, or took it away.
    pub(crate) fn last_property_change(&self, guid: Guid, id: PropertyId, cursor: Cursor) -> Option<Cause> {
        self.with_history(guid, cursor, |history| history.series.get(&id)?.at(cursor).map(Cause::of))
    }

    pub(crate) fn property_topic(&self, message: MessageId) -> Option<PropertyTopic> {
        let (header, bytes) = self.replay.raw_message(message)?;
        self.property_reader().topic(header.direction, bytes)
    }

    /// The property updates that a client drops for their stamps, after `from` and until `to`.
    pub(crate) fn stale_properties_between(&self, guid: Guid, from: Cursor, to: Cursor) -> Vec<(Cause, Stale)> {
        self.with_history(guid, to, |history| {
            let later = &history.stale[history.stale.partition_point(|record| record.since <= from)..];
            let between = later.iter().take_while(|record| record.since <= to);
            between.map(|record| (Cause::of(record), record.value)).collect()
        })
    }

    /// A creature's health from 0 to 1, if any message has told it. It is quick enough to ask in every frame.
    ///
    /// For the own player it is an estimate, as no message says how much health the player can have.
    pub fn health_at(&self, guid: Guid, cursor: Cursor) -> Option<f32> {
        self.with_history(guid, cursor, |history| history.health.at(cursor))
    }

    /// The values that one part of a vital took after `from` and until `to`, such as the `current` or `fraction` of
    /// `Health`.
    pub fn vital_history(&self, guid: Guid, vital: &str, part: &str, from: Cursor, to: Cursor) -> Vec<(Cursor, f64)> {
        let mut values = Vec::new();
        self.with_history(guid, to, |history| {
            let vitals = history.series.iter().filter(|(id, it)| id.kind == PropertyKind::Vital && it.name == vital);
            let records = vitals.filter_map(|(_, it)| it.records.get(it.count_at(from)..it.count_at(to))).flatten();
            values.extend(records.filter_map(|it| Some((it.since, it.value.as_ref()?.part(part)?.as_number()?))));
        });
        values.dedup_by_key(|value| value.1);
        values
    }
}

fn change(id: PropertyId, series: &Series, index: usize) -> PropertyChange {
    let record = &series.records[index];
    PropertyChange {
        kind: id.kind,
        name: series.name.to_string(),
        from: series.records[..index].last().and_then(|before| before.value.clone()),
        to: record.value.clone(),
        cause: Cause::of(record),
    }
}
