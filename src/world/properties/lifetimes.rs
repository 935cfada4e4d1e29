//! Each lifetime of each object, with where it began and what appraisals said of it.

use std::sync::Arc;

use super::property::Properties;
use crate::protocol::{PropertyId, PropertyKind, PropertyValue};
use crate::types::{Cursor, Guid, MessageId, Position, Time};
use crate::world::reported::entity::Entity;
use crate::world::{Description, Session};

/// What ended a lifetime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Deleted,
    Forgotten,
    /// It left the player's inventory.
    Gone,
    /// A CreateObject gave its guid to another instance or class.
    Replaced,
}

impl Ending {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Deleted => "deleted",
            Self::Forgotten => "forgotten",
            Self::Gone => "gone",
            Self::Replaced => "replaced",
        }
    }
}

/// When one lifetime began and ended.
pub(super) struct LifeSpan {
    pub(super) created: Cursor,
    pub(super) description: Arc<Description>,
    pub(super) end: Option<(Cursor, Ending)>,
}

impl LifeSpan {
    /// Whether a CreateObject with this description only tells of the same object again.
    pub(super) fn goes_on_as(&self, description: &Description) -> bool {
        self.end.is_none()
            && (self.description.instance, self.description.wcid) == (description.instance, description.wcid)
    }
}

/// An object from the CreateObject that makes it until the client no longer has it.
#[derive(Debug)]
pub(crate) struct Lifetime {
    pub(crate) guid: Guid,
    /// As it was created.
    pub(crate) description: Arc<Description>,
    pub(crate) created: Cursor,
    pub(crate) end: Option<(Cursor, Ending)>,
    /// The first that was reported.
    pub(crate) position: Option<Position>,
    /// As it was created.
    pub(crate) container: Option<Guid>,
    pub(crate) wielder: Option<Guid>,
    pub(crate) stack_size: Option<i64>,
    /// Its appraisals, each over those before it. The inventory properties are as the lifetime left them.
    pub(crate) appraisal: Properties,
}

impl Lifetime {
    pub(crate) fn is_appraised(&self) -> bool {
        self.appraisal.iter().any(|property| property.kind != PropertyKind::Inventory)
    }
}

impl Session<'_> {
    /// The lifetimes of every object that was created, in order of creation.
    pub(crate) fn lifetimes(&self) -> Vec<Lifetime> {
        let mut lifetimes = Vec::from_iter(self.world.entities.iter().flat_map(|entity| self.lifetimes_of(entity)));
        lifetimes.sort_by_key(|lifetime| lifetime.created);
        lifetimes
    }

    fn lifetimes_of(&self, entity: &Entity) -> Vec<Lifetime> {
        let end = self.replay.cursor_at(Time::MAX);
        let history = self.appraisal_history(entity.guid, end);
        // An appraisal that was under way can arrive after the object is deleted.
        let lasts = history.spans.iter().skip(1).map(|next| just_before(next.created));
        let lasts = lasts.chain([end]);
        let lifetime = |(span, last): (&LifeSpan, Cursor)| {
            let at_first = |id| history.value_at(id, span.created);
            let report = entity.reports.get(entity.reports.count_at(just_before(span.created)));
            let until = span.end.map_or(last, |end| end.0.min(last));
            Lifetime {
                guid: entity.guid,
                description: Arc::clone(&span.description),
                created: span.created,
                end: span.end,
                position: report.filter(|report| report.since <= until).map(|report| report.value.position),
                container: at_first(PropertyId::CONTAINER).and_then(PropertyValue::as_guid),
                wielder: at_first(PropertyId::WIELDER).and_then(PropertyValue::as_guid),
                stack_size: at_first(PropertyId::STACK_SIZE).and_then(PropertyValue::as_int),
                appraisal: history.properties_at(last),
            }
        };
        history.spans.iter().zip(lasts).map(lifetime).collect()
    }
}

fn just_before(cursor: Cursor) -> Cursor {
    Cursor { message: MessageId(cursor.message.0.saturating_sub(1)), ..cursor }
}
