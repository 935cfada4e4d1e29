//! The changes of one entity, in order, each with its cause.

use std::fmt;

use super::cause::Cause;
use super::client::object::ClientEvent;
use super::reported::entity::{Entity, Place, Status};
use super::reported::history::{History, Record};
use super::session::Session;
use crate::types::{Cursor, Guid, MessageId, MotionCommand, PhysicsState, Position, Stance, Time};

/// One change of one property.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// The value before; `None` if there was none.
    pub from: Option<Value>,
    /// The value after, which also says which property it is.
    pub to: Value,
    /// What changed it, and when.
    pub cause: Cause,
}

/// The value of one property of an entity.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// Whether the client has it.
    Status(Status),
    /// Whether it is on the ground or held.
    Placed(bool),
    /// Its holder.
    Parent(Option<Guid>),
    /// Its reported position.
    Position(Position),
    /// Its stance.
    Stance(Stance),
    /// Its held command.
    Cycle(MotionCommand),
    /// Its PhysicsState, after hooks.
    PhysicsState(PhysicsState),
}

impl Value {
    /// The property's name, as `acreplay trace` prints it.
    pub fn property(&self) -> &'static str {
        match self {
            Self::Status(_) => "status",
            Self::Placed(_) => "placed",
            Self::Parent(_) => "parent",
            Self::Position(_) => "position",
            Self::Stance(_) => "stance",
            Self::Cycle(_) => "cycle",
            Self::PhysicsState(_) => "physics_state",
        }
    }

    /// As `==`, but a position with a NaN equals itself.
    fn is_same(&self, other: &Self) -> bool {
        let bits = |it: &Position| (it.cell, it.origin.map(f32::to_bits), it.rotation.map(f32::to_bits));
        self == other || matches!((self, other), (Self::Position(a), Self::Position(b)) if bits(a) == bits(b))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(status) => status.fmt(f),
            Self::Placed(placed) => f.pad(if *placed { "yes" } else { "no" }),
            Self::Parent(None) => f.pad("none"),
            Self::Parent(Some(guid)) => guid.fmt(f),
            Self::Position(position) => position.fmt(f),
            Self::Stance(stance) => stance.fmt(f),
            Self::Cycle(cycle) => cycle.fmt(f),
            Self::PhysicsState(state) => state.fmt(f),
        }
    }
}

impl Change {
    /// The new value, with what it replaced: `Off → On`, or `0x00010008 → 0x0001000C (+Ethereal)`.
    pub(crate) fn summary(&self) -> String {
        match (self.from, self.to) {
            (Some(Value::PhysicsState(old)), Value::PhysicsState(new)) => format!("{old} → {new} ({})", new.since(old)),
            (None, _) | (_, Value::Position(_)) => self.to.to_string(),
            (Some(old), new) => format!("{old} → {new}"),
        }
    }
}

/// Earlier than every message, however early.
pub(crate) const BEGINNING: Cursor = Cursor { time: Time(-1), message: MessageId(0) };

impl Session<'_> {
    /// Every change of an entity, up to the capture's end.
    pub fn changes(&self, guid: Guid) -> Vec<Change> {
        self.changes_between(guid, BEGINNING, self.replay.cursor_at(self.replay.end()))
    }

    /// The changes that `to` sees and `from` does not.
    pub(crate) fn changes_between(&self, guid: Guid, from: Cursor, to: Cursor) -> Vec<Change> {
        let Some(entity) = self.world.entity(guid).filter(|_| from < to) else { return Vec::new() };
        let mut changes = wire_changes(entity, from, to);
        let before = self.replay.client.object_at(self.id, entity, from, self.rig_loading);
        let mut last = [
            before.stance.map(|it| Value::Stance(it.value)),
            before.cycle.map(|it| Value::Cycle(it.value)),
            before.physics.map(|it| Value::PhysicsState(it.value)),
        ];
        self.follow(guid, from, to, |event| {
            let (slot, to, cause) = match event {
                ClientEvent::Stance(stance, cause) => (0, Value::Stance(stance), cause),
                ClientEvent::Cycle(cycle, cause) => (1, Value::Cycle(cycle), cause),
                ClientEvent::Physics(state, cause) => (2, Value::PhysicsState(state), cause),
                ClientEvent::Hook(..) | ClientEvent::Command(..) => return,
            };
            let from = last[slot].replace(to);
            changes.extend((from != Some(to)).then_some(Change { from, to, cause }));
        });
        changes.sort_by_key(|change| change.cause.at);
        changes
    }

    /// The entity's first change after the cursor, or its last one before it.
    pub(crate) fn adjacent_change(&self, guid: Guid, cursor: Cursor, forward: bool) -> Option<Change> {
        let first = self.first_mention(guid)?.time;
        let end = self.replay.end();
        let at = |time| self.replay.cursor_at(time);
        // Each step doubles, so the cost grows with the distance to the change and not with the capture.
        let mut near = cursor;
        let mut reach = Time::from_seconds(1.0);
        loop {
            let far = at(if forward { (near.time + reach).min(end) } else { near.time - reach });
            let found = if forward {
                self.changes_between(guid, near, far).first().copied()
            } else {
                let is_earlier = |change: &Change| self.replay.settle(change.cause.at) < cursor;
                self.changes_between(guid, far, near).into_iter().rfind(is_earlier)
            };
            if found.is_some() || (if forward { far.time >= end } else { far.time < first }) {
                return found;
            }
            near = far;
            reach = reach + reach;
        }
    }
}

fn wire_changes(entity: &Entity, from: Cursor, to: Cursor) -> Vec<Change> {
    let mut changes = Vec::new();
    let holder = |place| if let Place::Held(attachment) = place { Some(attachment.holder) } else { None };
    let mut out = ChangeCollector { from, to, changes: &mut changes };
    out.add(&entity.lives, None, |life| Value::Status(life.status));
    out.add(&entity.whereabouts, Some(Value::Placed(false)), |it| Value::Placed(it.place != Place::Nowhere));
    out.add(&entity.whereabouts, Some(Value::Parent(None)), |it| Value::Parent(holder(it.place)));
    out.add(&entity.reports, None, |report| Value::Position(report.position));
    changes
}

struct ChangeCollector<'a> {
    from: Cursor,
    to: Cursor,
    changes: &'a mut Vec<Change>,
}

impl ChangeCollector<'_> {
    fn add<T>(&mut self, history: &History<T>, initial: Option<Value>, value: impl Fn(&T) -> Value) {
        let mut last = history.at(self.from).map(|record| value(&record.value)).or(initial);
        for record @ Record { value: new, .. } in &history[history.count_at(self.from)..history.count_at(self.to)] {
            let to = value(new);
            let from = last.replace(to);
            if !from.is_some_and(|from| from.is_same(&to)) {
                self.changes.push(Change { from, to, cause: Cause::of(record) });
            }
        }
    }
}
