//! Applying one message to a world: the instance stamp first, then the update's own.

use super::entity::{ClientInput, EntityIndex, Footing, HeldUpdate, Place, Status, Vectors, Whereabouts};
use super::history::Trigger;
use super::jump::JumpKind;
use super::outcome::{ApplyOutcome, Handling};
use super::stamps::{Stale, Stamp, Update, is_newer};
use super::world::{Use, World};
use crate::motion::{self, Sender};
use crate::protocol::Schema;
use crate::protocol::event::{Event, MotionUpdate, PositionUpdate};
use crate::types::{Cursor, Direction, Guid, MessageHeader, MotionCommand, Movement, Time};

/// The most updates kept waiting for one object. Only the newest of each kind and instance is kept at all.
const MOST_HELD: usize = 32;
/// How long a client's reports can trail a teleport or a forced position. Later ones count whatever their stamps, or
/// the player of a client that never updates its stamps would stand still for good.
const LONGEST_CROSSING: Time = Time(5_000_000_000);
/// The server's VectorUpdate for the player's own Jump comes within this time.
const LONGEST_JUMP_ECHO: Time = Time(2_000_000_000);

impl World {
    /// Takes the session's next message, with its event if it has one.
    #[inline]
    pub(crate) fn receive(&mut self, schema: &Schema, header: &MessageHeader, bytes: &[u8], event: Option<Event>) {
        let cursor = Cursor { time: header.time, message: header.id };
        self.pass_time(header.time);
        if self.players.is_empty()
            && let Some(player) = addressee(schema, header, bytes)
        {
            self.name_player(player, cursor);
        }
        if let Some(event) = event {
            self.apply(event, cursor);
        }
    }

    pub(in crate::world) fn apply(&mut self, event: Event, cursor: Cursor) {
        let trigger = Trigger::message(cursor);
        match event {
            Event::CreatePlayer { guid } => self.enter_world(guid, trigger),
            Event::Create { object, rebuild } => {
                let handling = self.create(&object, rebuild, trigger);
                self.note_handling(object.guid, handling, trigger);
            }
            Event::Delete { guid, instance } => self.receive_update(guid, Some(instance), Update::Delete, trigger),
            Event::Position { guid, update } => {
                self.receive_update(guid, Some(update.instance), Update::Position(update), trigger)
            }
            Event::Motion { guid, instance, update } => {
                self.receive_update(guid, Some(instance), Update::Motion(update), trigger)
            }
            Event::PositionAndMotion { guid, position, motion } => {
                self.receive_update(guid, Some(position.instance), Update::Position(position), trigger);
                self.receive_update(guid, Some(position.instance), Update::Motion(motion), trigger);
            }
            Event::SetState { guid, state, instance, stamp } => {
                self.receive_update(guid, Some(instance), Update::State { state, stamp }, trigger);
            }
            Event::Vector { guid, velocity, omega, instance, stamp } => {
                self.receive_update(guid, Some(instance), Update::Vector { velocity, omega, stamp }, trigger);
            }
            Event::Appearance { guid, instance, stamp } => {
                self.receive_update(guid, Some(instance), Update::Appearance { stamp }, trigger);
            }
            Event::Pickup { guid, instance, stamp } => {
                self.receive_update(guid, Some(instance), Update::Pickup { stamp }, trigger)
            }
            Event::Parent { child, attachment, placement, instance, stamp } => {
                let holder = self.mention(attachment.holder, trigger);
                match self.entity_mut(holder).stamps.get(Stamp::Instance) {
                    Some(current) if is_newer(current, instance) => {
                        let stale = Stale { stamp: Stamp::Instance, sent: instance, current };
                        self.note_handling(attachment.holder, Some(Handling::Stale(stale)), trigger);
                    }
                    _ => self.receive_update(child, None, Update::Parent { attachment, placement, stamp }, trigger),
                }
            }
            Event::Contain { guid, .. } | Event::InventoryRemove { guid } => {
                let index = self.mention(guid, trigger);
                self.entity_mut(index).has_left_inventory = matches!(event, Event::InventoryRemove { .. });
            }
            Event::Teleport { .. } => self.teleports.push(cursor),
            Event::OwnMovement { position, state, velocity, grounded, teleport, force } => {
                let Some(&player) = self.players.latest() else { return };
                let index = self.mention(player, trigger);
                if !self.alive.contains(&index) {
                    return;
                }
                self.client_moves = true;
                let was_just_moved = self.player_moved.is_some_and(|moved| cursor.time - moved <= LONGEST_CROSSING);
                if was_just_moved && self.entity_mut(index).stamps.is_ahead_of(teleport, force) {
                    self.note_handling(player, Some(Handling::Crossed), trigger);
                } else {
                    self.report(index, position, Footing::of(grounded), false, trigger);
                    self.put_on_ground(index, None, trigger);
                    // A Jump gives its velocity in the player's own axes.
                    if let Some(velocity) = velocity.map(|own| position.orientation() * own) {
                        self.player_jumped = Some(cursor.time);
                        self.set_vectors(index, Vectors { velocity, ..Vectors::default() }, trigger);
                    }
                }
                if let Some(raw) = state {
                    let state = motion::interpret(&raw, self.run_rate.unwrap_or(1.0));
                    self.entity_mut(index).play(state, Sender::Player, trigger);
                }
            }
            Event::Use { target, source } => {
                self.mention(target, trigger);
                if source.is_none() {
                    self.uses.push(Use { cursor, target });
                }
            }
            Event::UseDone { .. } => {}
        }
    }

    /// Takes the player from a game event, for a capture that starts after CreatePlayer.
    fn name_player(&mut self, player: Guid, cursor: Cursor) {
        self.mention(player, Trigger::message(cursor));
        self.players.push(Trigger::message(cursor), player);
    }

    fn note_handling(&mut self, entity: Guid, handling: Option<Handling>, trigger: Trigger) {
        self.apply_outcomes.extend(handling.map(|handling| ApplyOutcome { message: trigger.cause, entity, handling }));
    }

    fn receive_update(&mut self, guid: Guid, instance: Option<u16>, update: Update, trigger: Trigger) {
        let index = self.mention(guid, trigger);
        let handling = self.route(index, instance, update, trigger);
        self.note_handling(guid, handling, trigger);
    }

    /// Applies, holds or drops an update by the object's status and instance.
    fn route(
        &mut self,
        index: EntityIndex,
        instance: Option<u16>,
        update: Update,
        trigger: Trigger,
    ) -> Option<Handling> {
        let entity = self.entity_mut(index);
        let status = entity.life().status;
        let was_ever_created = entity.life().description.is_some();
        let current = entity.stamps.get(Stamp::Instance);
        let other_instance = instance.zip(current).filter(|(sent, current)| sent != current);
        if let Some((sent, current)) = other_instance.filter(|&(sent, current)| is_newer(current, sent))
            && matches!(status, Status::Created | Status::Placeholder)
        {
            return Some(Handling::Stale(Stale { stamp: Stamp::Instance, sent, current }));
        }
        let deletes = matches!(update, Update::Delete);
        match (status, other_instance) {
            (Status::Created, None) => return self.admit(index, update, trigger),
            (Status::Created, Some((sent, current))) => {
                self.hold(index, instance, update, trigger);
                return Some(Handling::Early { sent, current });
            }
            // In a capture that starts late, the client has the object though we saw no CreateObject.
            (Status::Placeholder, _) if deletes => return self.admit(index, update, trigger),
            (Status::Placeholder, None) if current.is_some() || instance.is_none() => {}
            (Status::Placeholder, _) => self.revive_placeholder(index, instance, trigger),
            _ if deletes => return None,
            _ if was_ever_created || (status == Status::Deleted && other_instance.is_none()) => {
                self.hold(index, instance, update, trigger);
                let is_far = self.entity_mut(index).is_out_of_range_at(trigger.since);
                return Some(if is_far { Handling::OutOfRange } else { Handling::Gone });
            }
            _ => self.revive_placeholder(index, instance, trigger),
        }
        self.hold(index, instance, update.clone(), trigger);
        self.admit(index, update, trigger).or(Some(Handling::Unknown))
    }

    fn hold(&mut self, index: EntityIndex, instance: Option<u16>, update: Update, trigger: Trigger) {
        let held = &mut self.entity_mut(index).held;
        let same_kind = |(place, old): (usize, &HeldUpdate)| {
            update.supersedes(&old.update).filter(|_| old.instance == instance).map(|wins| (place, wins))
        };
        match held.iter().enumerate().find_map(same_kind) {
            Some((_, false)) => return,
            Some((place, true)) => drop(held.remove(place)),
            None if held.len() == MOST_HELD => drop(held.remove(0)),
            None => held.reserve_exact(1),
        }
        held.push(HeldUpdate { instance, message: trigger.cause, update });
    }

    /// Applies an update for the right instance, if its own stamps allow.
    pub(super) fn admit(&mut self, index: EntityIndex, update: Update, trigger: Trigger) -> Option<Handling> {
        let is_player = self.is_player(index);
        let entity = self.entity_mut(index);
        let old_teleport = entity.stamps.get(Stamp::Teleport);
        let is_forced = is_player && matches!(&update, Update::Position(it) if entity.stamps.admit_forced(it));
        if !is_forced && let Err(stale) = entity.stamps.admit(&update) {
            return Some(Handling::Stale(stale));
        }
        match update {
            Update::Position(update) => {
                let teleports = old_teleport.is_some_and(|old| is_newer(update.teleport, old));
                let jump = if teleports { Some(JumpKind::Teleport) } else { is_forced.then_some(JumpKind::Forced) };
                return self.admit_position(index, update, jump, trigger);
            }
            Update::Motion(update) => return self.admit_motion(index, update, trigger),
            Update::State { state, .. } => {
                // A checkpoint after this input relies on the arrival time, so no report may move it any more.
                if let Some(steer) =
                    entity.steers.latest_mut().filter(|steer| steer.value.arrival <= trigger.since.time)
                {
                    steer.value.is_correctable = false;
                }
                entity.inputs.push(trigger, ClientInput::State(state));
            }
            Update::Vector { velocity, omega, .. } => {
                let is_recent = |jumped: &mut Time| is_player && trigger.since.time - *jumped < LONGEST_JUMP_ECHO;
                if self.player_jumped.take_if(is_recent).is_some() {
                    return Some(Handling::Echo);
                }
                self.set_vectors(index, Vectors { velocity, omega }, trigger);
            }
            Update::Appearance { .. } => entity.appearances.push(trigger, ()),
            Update::Parent { attachment, placement, .. } => {
                self.put(index, Whereabouts { place: Place::Held(attachment), placement: Some(placement) }, trigger);
            }
            Update::Pickup { .. } => self.put(index, Whereabouts::default(), trigger),
            Update::Delete if is_player => return Some(Handling::OwnPlayer),
            Update::Delete => self.remove(index, Status::Deleted, trigger),
        }
        None
    }

    fn admit_position(
        &mut self,
        index: EntityIndex,
        update: PositionUpdate,
        jump: Option<JumpKind>,
        trigger: Trigger,
    ) -> Option<Handling> {
        let snap = jump.is_some();
        if self.is_player(index) {
            if snap {
                self.player_moved = Some(trigger.since.time);
            } else if self.client_moves && self.entity_mut(index).place() == Place::Ground {
                return Some(Handling::Echo);
            }
        }
        self.report(index, update.position, Footing::of(update.grounded), snap, trigger);
        if let Some(report) = self.entity_mut(index).reports.latest_mut() {
            report.value.jump = jump;
        }
        self.put_on_ground(index, update.placement, trigger);
        if let Some(velocity) = update.velocity {
            let old = self.entity_mut(index).vectors.latest().copied().unwrap_or_default();
            self.set_vectors(index, Vectors { velocity, ..old }, trigger);
        }
        None
    }

    fn admit_motion(&mut self, index: EntityIndex, update: MotionUpdate, trigger: Trigger) -> Option<Handling> {
        if self.is_player(index) {
            match &update.movement {
                Movement::State(state) if state.forward.command == MotionCommand::RUN_FORWARD => {
                    self.run_rate = Some(state.forward.speed);
                }
                Movement::MoveTo { run_rate, .. } => self.run_rate = Some(*run_rate),
                _ => {}
            }
            if update.autonomous && self.client_moves {
                return Some(Handling::Echo);
            }
        }
        self.command(index, update.movement, trigger);
        None
    }

    pub(super) fn is_player(&self, index: EntityIndex) -> bool {
        self.players.latest() == Some(&self.guid(index))
    }
}

/// The player that a game event is addressed to, whose guid is the event's first.
fn addressee(schema: &Schema, header: &MessageHeader, bytes: &[u8]) -> Option<Guid> {
    let message = schema.identify(header.direction, bytes);
    if header.direction != Direction::ToClient || message.code.subtype().is_none() {
        return None;
    }
    let mut first = None;
    message.guids(|guid| first = first.or(Some(guid)));
    first.filter(|guid| guid.0 != 0)
}
