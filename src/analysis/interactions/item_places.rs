//! Where each item is now. The world's properties tell that too, but their histories take more memory than the capture.

use rustc_hash::FxHashMap;

use crate::analysis::observed::ObservedMessage;
use crate::protocol::event::Event;
use crate::types::Guid;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ItemPlace {
    Ground,
    Wielded,
    Carried,
    /// In a container that is not the player's.
    Stored,
}

#[derive(Default)]
pub(super) struct ItemPlaces {
    /// The container of each item that is not on the ground, or `None` if it is wielded.
    holders: FxHashMap<Guid, Option<Guid>>,
}

impl ItemPlaces {
    #[inline]
    pub(super) fn see(&mut self, observed: &ObservedMessage<'_>) {
        let holders = &mut self.holders;
        let subject = || observed.session.replay().schema().interaction_kinds().read(&observed.message).subject;
        match (&observed.event, observed.message.name()) {
            (Some(Event::Create { object, .. }), _) => match (object.wielder, object.container) {
                (Some(_), _) => _ = holders.insert(object.guid, None),
                (None, Some(container)) => _ = holders.insert(object.guid, Some(container)),
                (None, None) => _ = holders.remove(&object.guid),
            },
            (Some(Event::Contain { guid, container }), _) => _ = holders.insert(*guid, Some(*container)),
            (Some(Event::Delete { guid, .. } | Event::InventoryRemove { guid }), _) => _ = holders.remove(guid),
            (_, "WieldObject") => holders.extend(subject().map(|guid| (guid, None))),
            (_, "InventoryPutObjectIn3D") => _ = subject().and_then(|guid| holders.remove(&guid)),
            _ => {}
        }
    }

    /// `None` if no message has told of the item.
    pub(super) fn of(&self, item: Guid, player: Option<Guid>, observed: &ObservedMessage<'_>) -> Option<ItemPlace> {
        let Some(&holder) = self.holders.get(&item) else {
            return observed.session.description_at(item, observed.cursor()).map(|_| ItemPlace::Ground);
        };
        let Some(container) = holder else { return Some(ItemPlace::Wielded) };
        // A pack can lie in the player's inventory, but not in another pack.
        let is_carried = player.is_none() || holder == player || self.holders.get(&container) == Some(&player);
        Some(if is_carried { ItemPlace::Carried } else { ItemPlace::Stored })
    }
}
