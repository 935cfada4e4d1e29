//! How entities come and go: mentions, creation, deletion and forgetting.

use std::sync::Arc;

use super::entity::{
    ClientInput, Description, Entity, EntityIndex, Footing, Life, Place, Spawn, Status, Vectors, Whereabouts,
};
use super::history::Trigger;
use super::outcome::Handling;
use super::stamps::{Stale, Stamp, StampSet, Update, is_newer};
use super::world::World;
use crate::protocol::event::{Attachment, Creation, MotionUpdate};
use crate::types::{Guid, Movement, Time};

/// How long after its player's CreateObject a CreatePlayer still counts as delayed, and not as a new entry.
const LONGEST_DELAY: Time = Time(3_000_000_000);

impl World {
    pub(super) fn entity_mut(&mut self, index: EntityIndex) -> &mut Entity {
        &mut self.entities[index.0 as usize]
    }

    /// The guid's entity, which is a placeholder if this is its first mention.
    pub(super) fn mention(&mut self, guid: Guid, trigger: Trigger) -> EntityIndex {
        self.find_or_add(guid, trigger, || Life { status: Status::Placeholder, description: None }).0
    }

    /// The guid's entity, and whether this is its first mention.
    fn find_or_add(&mut self, guid: Guid, trigger: Trigger, life: impl FnOnce() -> Life) -> (EntityIndex, bool) {
        let next = EntityIndex(self.entities.len() as u32);
        let index = *self.by_guid.entry(guid).or_insert(next);
        if index != next {
            return (index, false);
        }
        let retired = self.retired.remove(&guid);
        let is_first = retired.is_none();
        self.entities.push(Entity::new(guid, trigger, retired.unwrap_or_else(life)));
        if is_first {
            self.alive.insert(index);
        }
        (index, is_first)
    }

    /// CreateObject, or with `rebuild` UpdateObject.
    pub(super) fn create(&mut self, object: &Creation, rebuild: bool, trigger: Trigger) -> Option<Handling> {
        let description = Arc::new(Description::from(object));
        let life = || Life { status: Status::Created, description: Some(description.clone()) };
        let (index, first) = self.find_or_add(object.guid, trigger, life);
        let entity = self.entity_mut(index);
        let sent = object.stamps.instance;
        let existing = entity.life().description.clone().filter(|_| entity.life().status == Status::Created);
        let existing = existing.filter(|old| !first && !rebuild && !is_newer(sent, old.instance));
        // No message deletes an item that was used up, and a server gives its guid out again hours later.
        let had_left_inventory = std::mem::take(&mut entity.has_left_inventory);
        let existing = existing.filter(|old| !had_left_inventory || old.wcid == object.wcid);
        if let Some(old) = existing.as_ref().filter(|old| old.instance != sent) {
            return Some(Handling::Stale(Stale { stamp: Stamp::Instance, sent, current: old.instance }));
        }
        if !first {
            entity.lives.push(trigger, life());
        }
        let handling = match existing {
            Some(old) => {
                self.refresh(index, object, trigger);
                Some(if old.wcid == object.wcid { Handling::Repeated } else { Handling::Reused })
            }
            None => {
                self.spawn(index, object, description, trigger);
                None
            }
        };
        self.attach_children(object, trigger);
        handling
    }

    fn spawn(&mut self, index: EntityIndex, object: &Creation, description: Arc<Description>, trigger: Trigger) {
        self.alive.insert(index);
        let entity = self.entity_mut(index);
        entity.stamps = object.stamps.into();
        entity.appearances.push(trigger, ());
        entity.end_steering(trigger.since.time);
        let motion = match &object.movement {
            Some(Movement::State(state)) => Some(state.clone()),
            _ => None,
        };
        entity.spawns.push(entity.inputs.len() as u32);
        entity.inputs.push(trigger, ClientInput::Spawn(Box::new(Spawn { description, state: object.state, motion })));
        self.put_as_created(index, object, trigger);
        self.set_vectors(index, vectors_of(object), trigger);
        if let Some(steering) = object.movement.as_ref().filter(|movement| !matches!(movement, Movement::State(_))) {
            self.command(index, steering.clone(), trigger);
        }
        self.release_held(index, object.stamps.instance, trigger);
    }

    /// A CreateObject for an object that the client has: each part goes by its own stamp.
    fn refresh(&mut self, index: EntityIndex, object: &Creation, trigger: Trigger) {
        let stamps = object.stamps;
        if self.entity_mut(index).stamps.admit(&Update::Pickup { stamp: stamps.position }).is_ok() {
            self.put_as_created(index, object, trigger);
        }
        let Vectors { velocity, omega } = vectors_of(object);
        let motion = object.movement.clone().map(|movement| {
            Update::Motion(MotionUpdate {
                movement,
                autonomous: Some(&object.guid) == self.players.latest(),
                stamp: stamps.movement,
                server_control: stamps.server_control,
            })
        });
        let others = [
            Update::State { state: object.state, stamp: stamps.state },
            Update::Vector { velocity, omega, stamp: stamps.vector },
            Update::Appearance { stamp: stamps.visual },
        ];
        for update in motion.into_iter().chain(others) {
            self.admit(index, update, trigger);
        }
    }

    fn put_as_created(&mut self, index: EntityIndex, object: &Creation, trigger: Trigger) {
        if let Some(position) = object.position {
            self.report(index, position, Footing::Unknown, true, trigger);
        }
        let place = match (object.parent, object.position) {
            (Some(attachment), _) => Place::Held(attachment),
            (None, Some(_)) => Place::Ground,
            (None, None) => Place::Nowhere,
        };
        // Without movement data, the message's placement replaces Resting, and is 0 when absent.
        let placement = object.movement.is_none().then(|| object.placement.unwrap_or(0));
        self.put(index, Whereabouts { place, placement }, trigger);
    }

    /// Attaches the objects that a CreateObject lists as held.
    fn attach_children(&mut self, object: &Creation, trigger: Trigger) {
        for &(child, point) in &object.children {
            let index = self.mention(child, trigger);
            let child = self.entity_mut(index);
            if child.life().status == Status::Created && child.place() == Place::Nowhere {
                let place = Place::Held(Attachment { holder: object.guid, point });
                let whereabouts = Whereabouts { place, ..child.whereabouts.latest().copied().unwrap_or_default() };
                self.put(index, whereabouts, trigger);
            }
        }
    }

    fn release_held(&mut self, index: EntityIndex, instance: u16, trigger: Trigger) {
        for held in std::mem::take(&mut self.entity_mut(index).held) {
            match held.instance {
                Some(sent) if is_newer(sent, instance) => self.entity_mut(index).held.push(held),
                Some(sent) if sent != instance => {}
                _ => _ = self.admit(index, held.update, Trigger { cause: held.message, ..trigger }),
            }
        }
    }

    /// Lets a placeholder start afresh, as after it was forgotten or for a later instance.
    pub(super) fn revive_placeholder(&mut self, index: EntityIndex, instance: Option<u16>, trigger: Trigger) {
        self.alive.insert(index);
        let entity = self.entity_mut(index);
        entity.stamps = instance.map(StampSet::of_instance).unwrap_or_default();
        if entity.life().status != Status::Placeholder {
            entity.lives.push(trigger, Life { status: Status::Placeholder, description: None });
        }
    }

    /// Takes the object from the client. Its history stays.
    pub(super) fn remove(&mut self, index: EntityIndex, status: Status, trigger: Trigger) {
        if !self.alive.remove(&index) {
            return;
        }
        let entity = self.entity_mut(index);
        entity.lives.push(trigger, Life { status, description: entity.life().description.clone() });
        entity.end_steering(trigger.since.time);
        let current = entity.stamps.get(Stamp::Instance);
        entity.held.retain(|held| held.instance.zip(current).is_some_and(|(sent, current)| is_newer(sent, current)));
        entity.held.shrink_to_fit();
        let placement = entity.whereabouts.latest().and_then(|whereabouts| whereabouts.placement);
        self.put(index, Whereabouts { place: Place::Nowhere, placement }, trigger);
    }

    /// A character enters the world, and the client starts with nothing.
    pub(super) fn enter_world(&mut self, player: Guid, trigger: Trigger) {
        let own = self.mention(player, trigger);
        let mut alive: Vec<_> = self.alive.iter().copied().collect();
        alive.sort_unstable();
        // A CreatePlayer that is lost and sent again arrives after the CreateObjects that should follow it. Those
        // objects are kept.
        let now = trigger.since.time;
        let last = self.entered.replace(now);
        let player_created_at = self.entity_mut(own).created_at();
        let player_created_at = player_created_at
            .filter(|&at| now - at <= LONGEST_DELAY && last.is_none_or(|last| at - last > LONGEST_DELAY));
        for index in alive {
            let created = self.entity_mut(index).created_at();
            let is_early = created.zip(player_created_at).is_some_and(|(created, at)| at - created <= LONGEST_DELAY);
            // The new player's first updates can overtake this message too.
            if !is_early && (index != own || created.is_some()) {
                self.remove(index, Status::Forgotten, trigger);
            }
        }
        self.players.push(trigger, player);
        self.range = Default::default();
        self.player_moved = None;
        self.run_rate = None;
    }

    /// Forgets the objects that have been out of range for too long by `now`.
    pub(crate) fn pass_time(&mut self, now: Time) {
        while let Some((index, trigger)) = self.range.pop_due(now) {
            self.remove(index, Status::Forgotten, trigger);
        }
    }
}

fn vectors_of(object: &Creation) -> Vectors {
    Vectors { velocity: object.velocity.unwrap_or_default(), omega: object.omega.unwrap_or_default() }
}
