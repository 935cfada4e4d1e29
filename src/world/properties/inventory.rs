//! What a creature or a container holds.

use rustc_hash::FxHashSet;

use crate::protocol::{PropertyId, PropertyUpdate, PropertyValue};
use crate::types::{Cursor, Guid, grouped};
use crate::world::reported::history::{RareHistory, Trigger};
use crate::world::{Cause, Session};

/// How many containers deep an inventory is followed. The game itself stops at a pack in a creature.
const DEEPEST: usize = 8;

/// One item of an inventory.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Item {
    /// Its id.
    pub guid: Guid,
    /// The creature that wears it, or the container that it lies in.
    pub holder: Guid,
    /// Whether it is worn or wielded, and not carried.
    pub is_worn: bool,
    /// Where it is worn, as [`PropertyValue::Flags`].
    pub slot: Option<PropertyValue>,
    /// How many there are in its stack, if it stacks.
    pub stack_size: Option<u32>,
    /// How many packs lie between it and the inventory's owner.
    pub depth: usize,
    /// What put it there.
    pub cause: Cause,
}

impl Item {
    /// Its slot and the size of its stack, for a list.
    pub(crate) fn detail(&self) -> String {
        let stack = self.stack_size.filter(|&size| size != 1).map(|size| format!("× {}", grouped(size)));
        Vec::from_iter(stack.into_iter().chain(self.slot.as_ref().map(PropertyValue::to_string))).join(", ")
    }
}

/// The items that messages have put in or on one holder. Each item's own history says whether it is still there.
#[derive(Default)]
pub(super) struct HoldingLog {
    carried: Arrivals,
    worn: Arrivals,
}

#[derive(Default)]
struct Arrivals {
    items: RareHistory<Guid>,
    /// Where each complete list starts among the items. What came before it and is not in it has been taken out.
    lists: RareHistory<usize>,
}

impl Arrivals {
    fn start_again(&mut self, trigger: Trigger) {
        self.lists.push(trigger, self.items.len());
    }

    fn at(&self, cursor: Cursor) -> impl Iterator<Item = Guid> {
        let start = self.lists.at(cursor).map_or(0, |list| list.value);
        self.items[start..self.items.count_at(cursor)].iter().map(|item| item.value)
    }
}

impl HoldingLog {
    pub(super) fn note(&mut self, holder: Guid, item: Guid, update: &PropertyUpdate, trigger: Trigger) {
        match update.id {
            _ if update.value != Some(PropertyValue::Guid(holder)) => {}
            PropertyId::CONTAINER => self.carried.items.push(trigger, item),
            PropertyId::WIELDER => self.worn.items.push(trigger, item),
            _ => {}
        }
    }

    /// A list of all that is carried follows.
    pub(super) fn start_contents_again(&mut self, trigger: Trigger) {
        self.carried.start_again(trigger);
    }

    /// A list of all that is carried or worn follows.
    pub(super) fn start_again(&mut self, trigger: Trigger) {
        self.carried.start_again(trigger);
        self.worn.start_again(trigger);
    }
}

impl Session<'_> {
    /// What a creature wears and then what it carries, or what a container holds. A pack's items follow the pack.
    pub fn inventory_at(&self, owner: Guid, cursor: Cursor) -> Vec<Item> {
        let mut items = Vec::new();
        self.list_items(owner, 0, cursor, &mut FxHashSet::from_iter([owner]), &mut items);
        items
    }

    fn list_items(
        &self,
        holder: Guid,
        depth: usize,
        cursor: Cursor,
        listed: &mut FxHashSet<Guid>,
        out: &mut Vec<Item>,
    ) {
        let mut candidates = self.with_history(holder, cursor, |history| {
            Vec::from_iter(history.holdings.worn.at(cursor).chain(history.holdings.carried.at(cursor)))
        });
        let mut seen = FxHashSet::default();
        candidates.retain(|&guid| seen.insert(guid));
        let mut items =
            Vec::from_iter(candidates.into_iter().filter_map(|guid| self.item(guid, holder, depth, cursor)));
        items.sort_by_key(|item| !item.is_worn);
        for item in items {
            let guid = item.guid;
            // Faulty traffic can put two packs into each other.
            if listed.insert(guid) {
                out.push(item);
                if depth < DEEPEST {
                    self.list_items(guid, depth + 1, cursor, listed, out);
                }
            }
        }
    }

    fn item(&self, guid: Guid, holder: Guid, depth: usize, cursor: Cursor) -> Option<Item> {
        self.with_history(guid, cursor, |history| {
            let value = |id| history.value_at(id, cursor);
            let is_worn = value(PropertyId::WIELDER).is_some();
            let place = history.series.get(if is_worn { &PropertyId::WIELDER } else { &PropertyId::CONTAINER })?;
            let place = place.at(cursor).filter(|record| record.value == Some(PropertyValue::Guid(holder)))?;
            Some(Item {
                guid,
                holder,
                is_worn,
                slot: value(PropertyId::SLOT).cloned(),
                stack_size: value(PropertyId::STACK_SIZE).and_then(|size| size.as_int()?.try_into().ok()),
                depth,
                cause: Cause::of(place),
            })
        })
    }
}
