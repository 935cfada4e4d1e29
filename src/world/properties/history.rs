//! The values that one object's properties took, worked out from the messages that speak of it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::decoder::Decoder;
use super::health::HealthHistory;
use super::inventory::HoldingLog;
use super::lifetimes::{Ending, LifeSpan};
use super::property::{Properties, Property};
use crate::protocol::{
    PropertyId, PropertyKind, PropertyMessage, PropertyStamp, PropertyTopic, PropertyUpdate, PropertyValue,
};
use crate::types::{Cursor, Guid, MessageId};
use crate::world::reported::entity::{Life, Status};
use crate::world::reported::history::{Record, Trigger};
use crate::world::reported::stamps::{Stale, Stamp};
use crate::world::{Cause, Session};

/// The bits of an enchantment's type.
const VITAE: u32 = 0x0080_0000;
const COOLDOWN: u32 = 0x0100_0000;
const BENEFICIAL: u32 = 0x0200_0000;

/// Which messages a history takes its properties from. It follows where an item is in either case.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sources {
    All,
    Appraisals,
}

/// One property over time. `None` is no value.
pub(super) struct Series {
    pub(super) name: Cow<'static, str>,
    pub(super) records: Vec<Record<Option<PropertyValue>>>,
}

impl Series {
    pub(super) fn count_at(&self, cursor: Cursor) -> usize {
        self.records.partition_point(|record| record.since <= cursor)
    }

    pub(super) fn at(&self, cursor: Cursor) -> Option<&Record<Option<PropertyValue>>> {
        self.records[..self.count_at(cursor)].last()
    }

    fn latest(&self) -> Option<&PropertyValue> {
        self.records.last()?.value.as_ref()
    }

    /// Only a change is recorded, and of several at one moment only their outcome.
    fn set(&mut self, value: Option<PropertyValue>, trigger: Trigger) {
        self.records.pop_if(|last| last.since == trigger.since);
        if self.latest() != value.as_ref() {
            self.records.push(Record { since: trigger.since, cause: trigger.cause, value });
        }
    }
}

pub(super) struct PropertyHistory {
    guid: Guid,
    sources: Sources,
    pub(super) series: BTreeMap<PropertyId, Series>,
    pub(super) health: HealthHistory,
    pub(super) holdings: HoldingLog,
    pub(super) spans: Vec<LifeSpan>,
    /// The updates that a client drops.
    pub(super) stale: Vec<Record<Stale>>,

    // The fields below have no history. They hold what is needed to apply the next message.
    messages_applied: usize,
    lives_applied: usize,
    stamps: FxHashMap<(PropertyId, Option<&'static str>), u8>,
    /// Whether a PlayerDescription has described the lifetime that is about to begin.
    is_described_ahead: bool,
}

impl PropertyHistory {
    pub(super) fn new(guid: Guid, sources: Sources) -> Self {
        Self {
            guid,
            sources,
            series: BTreeMap::new(),
            health: HealthHistory::default(),
            holdings: HoldingLog::default(),
            spans: Vec::new(),
            stale: Vec::new(),
            messages_applied: 0,
            lives_applied: 0,
            stamps: FxHashMap::default(),
            is_described_ahead: false,
        }
    }

    pub(super) fn properties_at(&self, cursor: Cursor) -> Properties {
        let property = |(id, series): (&PropertyId, &Series)| {
            let record = series.at(cursor)?;
            let value = record.value.clone()?;
            Some(Property {
                kind: id.kind,
                key: id.key,
                name: series.name.to_string(),
                value,
                cause: Cause::of(record),
            })
        };
        Properties(self.series.iter().filter_map(property).collect())
    }

    pub(super) fn value_at(&self, id: PropertyId, cursor: Cursor) -> Option<&PropertyValue> {
        self.series.get(&id)?.at(cursor)?.value.as_ref()
    }

    fn latest(&self, id: PropertyId) -> Option<&PropertyValue> {
        self.series.get(&id)?.latest()
    }

    /// Applies the messages that `until` sees and it has not, in step with the object's coming and going.
    pub(super) fn catch_up(
        &mut self,
        session: &Session<'_>,
        decoder: &mut Decoder,
        messages: &[MessageId],
        until: Cursor,
    ) {
        let lives = session.world.entity(self.guid).map_or(&[][..], |entity| &entity.lives);
        for (header, bytes) in messages[self.messages_applied..].iter().filter_map(|&id| session.replay.raw_message(id))
        {
            let cursor = Cursor { time: header.time, message: header.id };
            if cursor > until {
                break;
            }
            self.messages_applied += 1;
            self.take_lives(lives, cursor);
            let Some(message) = decoder.read(&header, bytes, self.guid, self.sources) else { continue };
            // A CreateObject that the client drops leaves no record among the lives.
            let has_record = lives[..self.lives_applied].last().is_some_and(|life| life.since == cursor);
            if message.topic != PropertyTopic::Creation || message.subject != Some(self.guid) || has_record {
                self.apply(message, Trigger::message(cursor));
            }
        }
        self.take_lives(lives, until);
    }

    fn take_lives(&mut self, lives: &[Record<Life>], until: Cursor) {
        while let Some(life) = lives.get(self.lives_applied).filter(|life| life.since <= until) {
            self.take_life(life);
        }
    }

    fn take_life(&mut self, life: &Record<Life>) {
        self.lives_applied += 1;
        let trigger = Trigger { since: life.since, cause: life.cause };
        match (life.value.status, &life.value.description) {
            (Status::Created, Some(description)) => {
                self.set_inventory(PropertyId::GONE, None, trigger);
                if self.spans.last().is_some_and(|span| span.goes_on_as(description)) {
                    return;
                }
                self.end(Ending::Replaced, life.since);
                // What came before an object's first CreateObject was meant for it.
                if !std::mem::take(&mut self.is_described_ahead) && !self.spans.is_empty() {
                    self.clear(trigger);
                }
                self.stamps.clear();
                self.spans.push(LifeSpan { created: life.since, description: description.clone(), end: None });
            }
            (status @ (Status::Deleted | Status::Forgotten), _) => {
                let was_held = self.latest(PropertyId::CONTAINER).or(self.latest(PropertyId::WIELDER)).is_some();
                if was_held && status == Status::Deleted {
                    self.set_inventory(PropertyId::GONE, Some(PropertyValue::Bool(true)), trigger);
                }
                for id in [PropertyId::CONTAINER, PropertyId::WIELDER, PropertyId::SLOT] {
                    self.set_inventory(id, None, trigger);
                }
                self.end(if status == Status::Deleted { Ending::Deleted } else { Ending::Forgotten }, life.since);
                self.stamps.clear();
            }
            _ => {}
        }
    }

    fn end(&mut self, ending: Ending, at: Cursor) {
        if let Some(span) = self.spans.last_mut() {
            span.end.get_or_insert((at, ending));
        }
    }

    fn clear(&mut self, trigger: Trigger) {
        self.series.values_mut().for_each(|series| series.set(None, trigger));
        self.health.clear(trigger);
    }

    fn apply(&mut self, message: PropertyMessage, trigger: Trigger) {
        let PropertyMessage { topic, subject, stamp, updates } = message;
        let is_own = subject.is_none_or(|subject| subject == self.guid);
        if is_own {
            if let Some(stale) = stamp.and_then(|stamp| self.admit(stamp).err()) {
                return self.stale.push(Record { since: trigger.since, cause: trigger.cause, value: stale });
            }
            self.prepare_for(topic, trigger);
        }
        let takes_all = self.sources == Sources::All || topic == PropertyTopic::Appraisal;
        for update in updates {
            match update.guid.filter(|&guid| guid != self.guid) {
                Some(item) => self.holdings.note(self.guid, item, &update, trigger),
                None if takes_all || update.id.kind == PropertyKind::Inventory => self.update(update, trigger),
                None => {}
            }
        }
        if self.latest(PropertyId::GONE).is_some() {
            self.end(Ending::Gone, trigger.since);
        } else if let Some(span) = self.spans.last_mut() {
            // An item that a later message puts somewhere was not gone after all.
            span.end.take_if(|end| end.1 == Ending::Gone);
        }
    }

    /// A client takes the first stamp of each property, and then any that is not older.
    fn admit(&mut self, stamp: PropertyStamp) -> Result<(), Stale> {
        let current = self.stamps.entry(stamp.counter).or_insert(stamp.count);
        if stamp.count.wrapping_sub(*current) >= 0x80 {
            return Err(Stale { stamp: Stamp::Property, sent: stamp.count.into(), current: (*current).into() });
        }
        *current = stamp.count;
        Ok(())
    }

    /// Takes away what a message about this object replaces without naming it.
    fn prepare_for(&mut self, topic: PropertyTopic, trigger: Trigger) {
        match topic {
            PropertyTopic::Login => {
                self.clear(trigger);
                self.stamps.clear();
                self.holdings.start_again(trigger);
                self.is_described_ahead = true;
            }
            PropertyTopic::Contents => self.holdings.start_contents_again(trigger),
            PropertyTopic::Purge | PropertyTopic::PurgeBad => {
                let spared = VITAE | COOLDOWN | if topic == PropertyTopic::PurgeBad { BENEFICIAL } else { 0 };
                for (_, series) in self.series.iter_mut().filter(|(id, _)| id.kind == PropertyKind::Enchantment) {
                    if series.latest().is_some_and(|enchantment| is_purged(enchantment, spared)) {
                        series.set(None, trigger);
                    }
                }
            }
            _ => {}
        }
    }

    fn set_inventory(&mut self, id: PropertyId, value: Option<PropertyValue>, trigger: Trigger) {
        self.update(PropertyUpdate::of_inventory(None, id, value), trigger);
    }

    fn update(&mut self, update: PropertyUpdate, trigger: Trigger) {
        let PropertyUpdate { id, name, mut value, .. } = update;
        if let (PropertyKind::Skill | PropertyKind::Attribute | PropertyKind::Vital, Some(sent)) = (id.kind, &value) {
            let mut merged = self.latest(id).unwrap_or(sent).clone();
            sent.parts().iter().for_each(|(name, part)| merged.set_part(name, Some(part.clone())));
            let figure = |name| merged.part(name).and_then(PropertyValue::as_int);
            if sent.part("max").is_none() && figure("current") > figure("max") {
                // It has grown since the appraisal that gave it.
                merged.set_part("max", None);
            }
            if id == PropertyId::HEALTH {
                let endurance = self.series.get(&PropertyId::ENDURANCE).and_then(Series::latest);
                self.health.take(sent, &mut merged, endurance, trigger);
            }
            value = Some(merged);
        }
        if value.is_some() || self.series.contains_key(&id) {
            let series = self.series.entry(id).or_insert_with(|| Series { name, records: Vec::with_capacity(1) });
            series.set(value, trigger);
        }
    }
}

/// A purge leaves what worn items give, which has no duration, and the types in `spared`.
fn is_purged(enchantment: &PropertyValue, spared: u32) -> bool {
    let lasts = enchantment.part("duration").and_then(PropertyValue::as_number).is_some_and(|seconds| seconds < 0.0);
    !lasts && enchantment.part("type").and_then(PropertyValue::as_flags).unwrap_or(0) & spared == 0
}
