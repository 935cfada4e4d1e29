//! Follows a session to know on what all correct clients agree. Start from [`Consensus`].
//!
//! The replay is one correct client. Others hold no early updates, keep distant objects, ignore a position in the
//! air, or move an object between its reports. Wherever such a choice can make a difference, that part of the object
//! is left out of its [`Terms`] until a message settles it again. No value is worked out here.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::stamped::{Stamped, Track};
use super::terms::Terms;
use crate::protocol::PropertyTopic;
use crate::protocol::event::{Creation, Event, PositionUpdate};
use crate::types::{CellId, Cursor, Guid, MessageId, MotionCommand, Movement, PhysicsState, Position, Stance, Time};
use crate::world::{ApplyOutcome, Description, Handling, Session, Stamp, is_newer};

/// How long links are taken to last where the game's files do not say.
pub(super) const LONGEST_LINKS: Time = Time(3_000_000_000);
/// A client glides to a reported position. It is given this many seconds, and the time to cover the way at this speed.
const GLIDE_SECONDS: f64 = 0.5;
const GLIDE_SPEED: f64 = 4.0;
/// In metres. A client gives up a longer glide, and places the object.
const LONGEST_GLIDE: f64 = 100.0;

/// The newest stamps that any message has carried for one instance of an object, whatever became of the message.
#[derive(Clone, Copy, Default)]
struct Newest {
    stamps: [Option<u16>; 3],
    guards: [Option<u16>; 3],
    /// A DeleteObject came while the replay had no such object, so a client may be holding it.
    is_delete_held: bool,
}

impl Newest {
    /// Notes the stamps, and says whether they pass for every client, whichever earlier messages it took.
    fn raise(&mut self, track: Track, stamp: u16, guard: Option<u16>) -> bool {
        let newest = &mut self.stamps[track as usize];
        let is_newest = newest.is_none_or(|old| is_plainly_newer(stamp, old));
        if newest.is_none_or(|old| is_newer(stamp, old)) {
            *newest = Some(stamp);
        }
        let newest = &mut self.guards[track as usize];
        let passes_guard = guard.zip(*newest).is_none_or(|(guard, old)| !is_newer(old, guard));
        if passes_guard {
            *newest = guard.or(*newest);
        }
        is_newest && passes_guard
    }
}

/// Sources differ on a stamp that is exactly half-way round.
fn is_plainly_newer(stamp: u16, old: u16) -> bool {
    is_newer(stamp, old) && stamp.wrapping_sub(old) != 0x8000
}

/// One life of an object that has been created.
struct Object {
    terms: Terms,
    description: Arc<Description>,
    is_deleted: bool,
    /// Whether a client may have let it go, though no message deleted it.
    may_be_dropped: bool,
    /// The count of [`Consensus::clearings`] at its last CreateObject.
    clearings: u32,
    /// The stamp of the last message that applied, by track.
    accepted: [u16; 3],
    teleport: u16,
    created_by: MessageId,
    placed_by: MessageId,
    holder: Option<Guid>,
    /// Its cell and world position, if it is on the ground.
    ground: Option<(CellId, DVec3)>,
    stance: Option<Stance>,
    travels: bool,
    has_velocity: bool,
    /// From when it rests at its reported position. `None` if it has moved since that report.
    rests_from: Option<Time>,
    /// When it was last placed with no glide.
    snapped_at: Option<Time>,
    /// When it last got a command after its creation, and a PhysicsState after that command.
    commanded_at: Option<Time>,
    state_sent_at: Option<Time>,
}

impl Object {
    fn new(description: Arc<Description>) -> Self {
        Self {
            terms: Terms::ALL,
            description,
            is_deleted: false,
            may_be_dropped: false,
            clearings: 0,
            accepted: [0; 3],
            teleport: 0,
            created_by: MessageId(0),
            placed_by: MessageId(0),
            holder: None,
            ground: None,
            stance: None,
            travels: false,
            has_velocity: false,
            rests_from: None,
            snapped_at: None,
            commanded_at: None,
            state_sent_at: None,
        }
    }

    /// An animation depends on every command so far, so no later one settles it again.
    fn settle(&mut self, track: Track, is_agreed: bool) {
        match track {
            Track::Position => self.terms.set(Terms::PLACE | Terms::POSITION, is_agreed),
            Track::Motion if is_agreed => self.terms.set(Terms::MOTION, true),
            Track::Motion => self.terms.remove(Terms::MOTION | Terms::ANIMATION),
            Track::State => self.terms.set(Terms::STATE, is_agreed),
        }
    }

    fn place(&mut self, holder: Option<Guid>, position: Option<Position>, snaps: bool, now: Cursor) {
        let ground = position.filter(|_| holder.is_none()).map(|position| (position.cell, position.world()));
        let glide = self.ground.zip(ground).filter(|_| !snaps).map(|(from, to)| {
            let begins = self.rests_from.map_or(now.time, |rest| rest.max(now.time));
            // One that moved since its last report can be anywhere.
            let way = if self.rests_from.is_some() { from.1.distance(to.1) } else { from.1.distance(to.1).max(10.0) };
            (begins + Time::from_seconds(GLIDE_SECONDS + way.min(LONGEST_GLIDE) / GLIDE_SPEED))
                .min(now.time + Time::from_seconds(GLIDE_SECONDS + LONGEST_GLIDE / GLIDE_SPEED))
        });
        self.rests_from = Some(glide.unwrap_or(now.time)).filter(|_| !self.travels && !self.has_velocity);
        self.snapped_at = glide.is_none().then_some(now.time);
        self.ground = ground;
        self.holder = holder;
        self.placed_by = now.message;
    }

    fn take_position(&mut self, update: &PositionUpdate, now: Cursor) {
        let teleports = is_newer(update.teleport, std::mem::replace(&mut self.teleport, update.teleport));
        self.has_velocity = update.velocity.is_some_and(|velocity| velocity != Vec3::ZERO);
        // The retail client ignores a position in the air, and the replay takes it.
        if !update.grounded && !teleports {
            self.terms.remove(if self.ground.is_some() { Terms::POSITION } else { Terms::POSITION | Terms::PLACE });
        }
        self.place(None, Some(update.position), teleports, now);
        if !update.grounded {
            self.leave_ground();
        }
    }

    /// A client with physics moves it on, and may play Falling.
    fn leave_ground(&mut self) {
        self.rests_from = None;
        self.terms.remove(Terms::ANIMATION);
    }

    fn take_movement(&mut self, movement: &Movement) {
        let old_stance = self.stance.replace(movement.stance());
        let moves = match movement {
            Movement::State(state) => {
                let forward = state.forward.command;
                let gaits = [MotionCommand::WALK_FORWARD, MotionCommand::WALK_BACKWARDS, MotionCommand::RUN_FORWARD];
                self.travels =
                    gaits.contains(&forward) || forward.is_modifier() || state.sidestep.or(state.turn).is_some();
                // An action's animation can carry its object along.
                self.travels || forward.is_action() || !state.actions.is_empty()
            }
            // The client chooses the commands on the way, and a simple one takes no stance from such a message.
            _ => {
                self.terms.remove(if old_stance == self.stance {
                    Terms::ANIMATION
                } else {
                    Terms::ANIMATION | Terms::MOTION
                });
                self.travels = true;
                true
            }
        };
        if moves {
            self.rests_from = None;
        }
    }

    fn take_command(&mut self, movement: &Movement, now: Time) {
        self.take_movement(movement);
        self.commanded_at = Some(now);
        self.state_sent_at = None;
    }

    fn take_state(&mut self, state: PhysicsState, now: Time) {
        self.state_sent_at = Some(now);
        if state.contains(PhysicsState::MISSILE) {
            self.rests_from = None;
        }
    }

    /// Takes one track of a CreateObject.
    fn take_created(&mut self, track: Track, creation: &Creation, is_new: bool, now: Cursor) {
        self.accepted[track as usize] = track.stamps_in(&creation.stamps).0;
        match (track, &creation.movement) {
            (Track::Position, _) => {
                let is_moving = |vector: Option<Vec3>| vector.is_some_and(|vector| vector != Vec3::ZERO);
                self.has_velocity = is_moving(creation.velocity) || is_moving(creation.omega);
                self.teleport = creation.stamps.teleport;
                self.place(creation.parent.map(|parent| parent.holder), creation.position, is_new, now);
            }
            (Track::Motion, Some(movement)) if is_new => self.take_movement(movement),
            (Track::Motion, Some(movement)) => {
                self.take_command(movement, now.time);
                self.terms.remove(Terms::ANIMATION);
            }
            (Track::Motion, None) if is_new => {}
            (Track::Motion, None) => self.settle(track, false),
            (Track::State, _) => self.take_state(creation.state, now.time),
        }
    }
}

pub(super) struct Consensus<'a> {
    session: Session<'a>,
    players: FxHashSet<Guid>,
    player_cell: Option<CellId>,
    objects: FxHashMap<Guid, Object>,
    /// By guid and instance. A ParentEvent for an object that has not been created tells no instance.
    newest: FxHashMap<(Guid, Option<u16>), Newest>,
    /// The objects that got an update of a property while they did not exist. Some clients hold it, and some drop it.
    updated_early: FxHashSet<Guid>,
    /// How often the client may have cleared its world.
    clearings: u32,
}

impl<'a> Consensus<'a> {
    pub(super) fn new(session: Session<'a>) -> Self {
        Self {
            session,
            players: session.players().collect(),
            player_cell: None,
            objects: FxHashMap::default(),
            newest: FxHashMap::default(),
            updated_early: FxHashSet::default(),
            clearings: 0,
        }
    }

    pub(super) fn is_player(&self, guid: Guid) -> bool {
        self.players.contains(&guid)
    }

    fn may_be_dropped(&self, object: &Object) -> bool {
        object.may_be_dropped || object.clearings != self.clearings
    }

    /// `now` must not be before the last event, nor after the next.
    pub(super) fn terms(&self, guid: Guid, now: Time) -> Terms {
        let Some(object) = self.objects.get(&guid).filter(|_| !self.is_player(guid)) else { return Terms::NONE };
        let mut terms = object.terms;
        if object.is_deleted {
            return terms & Terms::PRESENCE;
        }
        // Clients differ in what becomes of a held object while its holder is not there.
        let has_steady_holder = object.holder.is_none_or(|holder| {
            self.objects.get(&holder).is_some_and(|holder| {
                let is_there = !holder.is_deleted && !self.may_be_dropped(holder) && holder.ground.is_some();
                is_there && holder.terms.has(Terms::PRESENCE) && holder.created_by < object.placed_by
            })
        });
        if !has_steady_holder {
            terms.remove(Terms::PLACE);
        }
        if self.may_be_dropped(object) || !terms.has(Terms::PLACE) {
            terms.remove(Terms::PRESENCE);
        }
        let rests = object.snapped_at == Some(now) || object.rests_from.is_some_and(|rest| rest <= now);
        if object.ground.is_none() || !rests {
            terms.remove(Terms::POSITION);
        }
        let links_end = object.commanded_at.map(|commanded| commanded + LONGEST_LINKS);
        let is_after_hooks = |sent: Time| sent == now || Some(sent) >= links_end;
        terms.set(Terms::LINKS_OVER, links_end.is_none_or(|end| end <= now));
        terms.set(Terms::NO_HOOKS, terms.has(Terms::MOTION) && object.state_sent_at.is_some_and(is_after_hooks));
        terms
    }

    /// When the object comes to rest at its reported position.
    pub(super) fn rests_from(&self, guid: Guid) -> Option<Time> {
        self.objects.get(&guid)?.rests_from
    }

    /// The objects that have been created and not deleted, in no order.
    pub(super) fn undeleted(&self) -> impl Iterator<Item = Guid> {
        self.objects.iter().filter(|(_, object)| !object.is_deleted).map(|(guid, _)| *guid)
    }

    /// Notes a message after which a client may have no object: a character enters or leaves the world.
    pub(super) fn allow_clearing(&mut self) {
        self.clearings += 1;
        self.player_cell = None;
    }

    /// Takes the next event, which has been split. `outcomes` are the replay's for its message.
    pub(super) fn take(&mut self, mut event: Event, outcomes: &[ApplyOutcome], now: Cursor) {
        let handling = outcomes.first().map(|outcome| outcome.handling);
        match event {
            Event::CreatePlayer { .. } => self.allow_clearing(),
            Event::Create { ref object, rebuild } => self.create(object, rebuild, handling, now),
            Event::Delete { guid, instance } => self.delete(guid, instance, handling),
            Event::Vector { guid, velocity, omega, .. } if velocity != Vec3::ZERO || omega != Vec3::ZERO => {
                if let Some(object) = self.objects.get_mut(&guid) {
                    object.has_velocity = true;
                    object.leave_ground();
                }
            }
            // The replay leaves an item where it is until a PickupEvent or DeleteObject, but a client need not.
            Event::Contain { guid, .. } | Event::InventoryRemove { guid } => {
                if let Some(object) = self.objects.get_mut(&guid) {
                    object.settle(Track::Position, false);
                    object.may_be_dropped |= matches!(event, Event::InventoryRemove { .. });
                }
            }
            _ => self.update(&mut event, outcomes, now),
        }
        match event.object() {
            Some(guid) if !self.is_player(guid) => self.check_range(guid),
            None if !matches!(event, Event::OwnMovement { .. }) => {}
            _ => self.follow_player(now),
        }
    }

    /// Takes a message that speaks of an object's properties, and returns whether to ask for the object after it.
    pub(super) fn take_property(&mut self, guid: Guid, topic: PropertyTopic) -> bool {
        use PropertyTopic::*;
        let is_list = matches!(topic, Login | Contents);
        let Some(object) = self.objects.get_mut(&guid).filter(|object| !object.is_deleted) else {
            self.updated_early.extend((!is_list).then_some(guid));
            return false;
        };
        match topic {
            PutInContainer | Wield | PutOnGround => object.terms.set(Terms::JUST_MOVED, true),
            Health | StackSize => {}
            _ => object.terms.remove(Terms::JUST_MOVED),
        }
        !is_list && topic != Appraisal && !self.is_player(guid)
    }

    fn update(&mut self, event: &mut Event, outcomes: &[ApplyOutcome], now: Cursor) {
        let Some(Stamped { guid, track, instance, stamp, guard }) = Stamped::of(event) else { return };
        let stamp = *stamp;
        let object = self.objects.get_mut(&guid).filter(|object| !object.is_deleted);
        let instance = instance.copied().or(object.as_ref().map(|object| object.description.instance));
        let is_agreed = self.newest.entry((guid, instance)).or_default().raise(track, stamp, guard.copied());
        let Some(object) = object else { return };
        let is_about_track = |handling: &Handling| match handling {
            Handling::Stale(stale) => stale.stamp == Stamp::Instance || track_of(stale.stamp) == Some(track),
            _ => true,
        };
        match outcomes.iter().map(|outcome| outcome.handling).find(is_about_track) {
            None => {
                object.accepted[track as usize] = stamp;
                object.settle(track, is_agreed);
            }
            // A dropped motion uses up its stamp in some clients only, so the others take the next one.
            Some(Handling::Stale(stale)) => {
                let accepted = object.accepted[track as usize];
                let is_own_stamp = matches!(stale.stamp, Stamp::Position | Stamp::Movement | Stamp::State);
                if is_own_stamp && (1..=0x8000).contains(&stamp.wrapping_sub(accepted)) {
                    object.settle(track, false);
                }
                return;
            }
            Some(_) => return,
        }
        match event {
            Event::Position { update, .. } => object.take_position(update, now),
            Event::Motion { update, .. } => object.take_command(&update.movement, now.time),
            Event::SetState { state, .. } => object.take_state(*state, now.time),
            Event::Parent { attachment, .. } => object.place(Some(attachment.holder), None, true, now),
            _ => object.place(None, None, true, now),
        }
    }

    fn delete(&mut self, guid: Guid, instance: u16, handling: Option<Handling>) {
        let object = self.objects.get_mut(&guid).filter(|it| !it.is_deleted && it.description.instance == instance);
        match object {
            Some(object) if handling.is_none() => {
                object.is_deleted = true;
                object.terms.set(Terms::PRESENCE, object.terms.has(Terms::DESCRIPTION));
                self.newest.remove(&(guid, Some(instance)));
                // A client that had let the object go is now holding the DeleteObject.
                if object.may_be_dropped || object.clearings != self.clearings {
                    self.newest.entry((guid, Some(instance))).or_default().is_delete_held = true;
                }
            }
            _ => self.newest.entry((guid, Some(instance))).or_default().is_delete_held = true,
        }
    }

    fn create(&mut self, creation: &Creation, rebuild: bool, handling: Option<Handling>, now: Cursor) {
        let guid = creation.guid;
        let Some(description) = self.session.description_at(guid, now).cloned() else { return };
        let old = self.objects.remove(&guid).filter(|old| !old.is_deleted);
        let may_be_dropped = old.as_ref().is_some_and(|old| self.may_be_dropped(old));
        if let Some(Handling::Stale(_)) = handling {
            // A client that had let the object go takes the older instance.
            let terms = |old: &Object| if may_be_dropped { Terms::NONE } else { old.terms };
            return self.objects.extend(old.map(|old| (guid, Object { terms: terms(&old), ..old })));
        }
        // A client that kept the old object takes the message as a repeat, unless its instance is newer.
        let kept = old.filter(|old| !is_newer(description.instance, old.description.instance));
        let is_same_thing = kept.as_ref().is_none_or(|old| old.description == description);
        let is_older = kept.as_ref().is_some_and(|old| old.description.instance != description.instance);
        let may_be_repeat = kept.is_some();
        let (mut object, is_new) = match kept {
            Some(old) if handling.is_some() => (Object { description, ..old }, false),
            _ => (Object::new(description), true),
        };
        let has_early_holder = self.newest.remove(&(guid, None)).is_some();
        let newest = self.newest.entry((guid, Some(creation.stamps.instance))).or_default();
        for track in Track::ALL {
            let (stamp, guard) = track.stamps_in(&creation.stamps);
            let equals_early_update = !may_be_repeat && newest.stamps[track as usize] == Some(stamp);
            let is_agreed = newest.raise(track, stamp, Some(guard)) || equals_early_update;
            let applies = is_new || is_newer(stamp, object.accepted[track as usize]);
            if applies || may_be_dropped || rebuild {
                object.settle(track, is_agreed && applies);
            }
            if applies {
                object.take_created(track, creation, is_new, now);
            }
        }
        if !object.terms.has(Terms::MOTION) {
            object.rests_from = None;
        }
        if has_early_holder {
            object.settle(Track::Position, false);
        }
        if may_be_repeat && (is_new || may_be_dropped) {
            object.terms.remove(Terms::ANIMATION);
        }
        let was_updated_early = self.updated_early.remove(&guid);
        object.terms.set(Terms::PROPERTIES, !may_be_repeat && !was_updated_early);
        object.terms.remove(Terms::JUST_MOVED);
        if !is_same_thing {
            object.terms.remove(Terms::DESCRIPTION | Terms::ANIMATION);
        }
        if std::mem::take(&mut newest.is_delete_held) {
            object.terms.remove(Terms::PRESENCE);
        }
        // No update for this instance reaches a client that kept a newer one. It is as if never created.
        if is_older {
            return;
        }
        object.may_be_dropped = false;
        object.clearings = self.clearings;
        object.created_by = now.message;
        self.objects.insert(guid, object);
        // Not every client attaches the objects that a CreateObject lists as held.
        for (child, _) in &creation.children {
            if let Some(child) = self.objects.get_mut(child).filter(|child| child.holder != Some(guid)) {
                child.settle(Track::Position, false);
            }
        }
    }

    fn follow_player(&mut self, now: Cursor) {
        let player = self.session.player_at(now);
        let cell = player.and_then(|player| self.session.position_at(player, now)).map(|position| position.cell);
        let area = |cell: Option<CellId>| cell.map(|cell| (cell.landblock(), cell.is_indoors()));
        if area(std::mem::replace(&mut self.player_cell, cell)) != area(cell) {
            self.session.guids_in_scene(now).into_iter().for_each(|guid| self.check_range(guid));
        }
    }

    /// A client may forget an object beyond the next landblocks at once, and one in another landblock's rooms too.
    fn check_range(&mut self, guid: Guid) {
        let Some(object) = self.objects.get_mut(&guid) else { return };
        let Some(((cell, _), centre)) = object.ground.zip(self.player_cell) else { return };
        let reach = if cell.is_indoors() || centre.is_indoors() { 0 } else { 1 };
        let mut offsets = cell.landblock().into_iter().zip(centre.landblock());
        object.may_be_dropped |= offsets.any(|(own, player)| own.abs_diff(player) > reach);
    }
}

fn track_of(stamp: Stamp) -> Option<Track> {
    match stamp {
        Stamp::Position | Stamp::Teleport => Some(Track::Position),
        Stamp::Movement | Stamp::ServerControl => Some(Track::Motion),
        Stamp::State => Some(Track::State),
        _ => None,
    }
}
