//! Says in sentences how an entity's replay differs.

use super::track::{EntityTrack, MILLISECOND};
use crate::types::{Guid, MotionCommand, PhysicsState, SessionId, Time};
use crate::world::Value;

/// A difference in one entity's replay. It stands for `count` similar ones, of which it is the first.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct ReplayEffect {
    pub(crate) session: SessionId,
    pub(crate) entity: Guid,
    pub(crate) time: Time,
    /// `stance`, `cycle`, `physics_state`, `position`, or `presence` for the whole entity.
    pub(crate) property: &'static str,
    pub(crate) text: String,
    pub(crate) count: u64,
    /// The sort key. Doors and containers come first; then every entity's first effect comes before any second one.
    #[serde(skip)]
    pub(super) rank: (bool, usize),
}

/// A change, with the value that it replaces.
#[derive(Clone, Copy)]
struct ValueChange {
    time: Time,
    from: Option<Value>,
    to: Value,
}

fn can_open(track: &EntityTrack) -> bool {
    matches!(track.noun.as_str(), "door" | "container")
}

fn effect(track: &EntityTrack, time: Time, property: &'static str, predicate: &str) -> ReplayEffect {
    let text = format!("{} {} {predicate}", track.noun, track.guid);
    ReplayEffect {
        session: track.session,
        entity: track.guid,
        time,
        property,
        text,
        count: 1,
        rank: (!can_open(track), 0),
    }
}

/// An entity that only one side has.
pub(super) fn of_presence(track: &EntityTrack, adverb: &str) -> ReplayEffect {
    let time = track.changes.first().map_or(Time::ZERO, |(cursor, _)| cursor.time);
    effect(track, time, "presence", &format!("{adverb} appears at {time} s"))
}

pub(super) fn between(old: &EntityTrack, new: &EntityTrack) -> Vec<ReplayEffect> {
    let track = if old.noun == "object" { new } else { old };
    let mut effects: Vec<(_, ReplayEffect)> = Vec::new();
    for property in ["cycle", "physics_state", "stance", "position"] {
        for [lost, gained] in unmatched(&steps(old, property), &steps(new, property)) {
            let Some(step) = lost.or(gained) else { continue };
            // A door's opening and closing get a sentence each. Other entities' changes are grouped by property.
            let what = (can_open(track) && property != "position").then(|| describe_change(track, step));
            let group_key = (property, lost.is_some(), gained.is_some(), what);
            match effects.iter_mut().find(|(known, _)| *known == group_key) {
                Some((_, effect)) => effect.count += 1,
                None => effects.push((group_key, effect(track, step.time, property, &predicate(track, lost, gained)))),
            }
        }
    }
    effects.into_iter().enumerate().map(|(place, (_, it))| ReplayEffect { rank: (it.rank.0, place), ..it }).collect()
}

fn steps(track: &EntityTrack, property: &str) -> Vec<ValueChange> {
    let mut last = None;
    let changes = track.changes.iter().filter(|(_, value)| value.property() == property);
    changes.map(|&(cursor, to)| ValueChange { time: cursor.time, from: last.replace(to), to }).collect()
}

/// As `==`, but a position with a NaN equals itself.
fn is_same(old: Value, new: Value) -> bool {
    old == new || format!("{old:?}") == format!("{new:?}")
}

/// The steps that only the old side takes, only the new, or both at one time to different values.
fn unmatched(mut old: &[ValueChange], mut new: &[ValueChange]) -> Vec<[Option<ValueChange>; 2]> {
    let mut found = Vec::new();
    loop {
        let pair = match (old.first().copied(), new.first().copied()) {
            (None, None) => return found,
            (Some(a), Some(b)) if a.time + MILLISECOND < b.time => [Some(a), None],
            (Some(a), Some(b)) if b.time + MILLISECOND < a.time => [None, Some(b)],
            (Some(a), Some(b)) if is_same(a.to, b.to) => {
                (old, new) = (&old[1..], &new[1..]);
                continue;
            }
            // There are several changes at this time, and one side lacks one of them.
            (Some(a), Some(b)) if old.get(1).is_some_and(|next| is_same_change(*next, b)) => [Some(a), None],
            (Some(a), Some(b)) if new.get(1).is_some_and(|next| is_same_change(*next, a)) => [None, Some(b)],
            (a, b) => [a, b],
        };
        (old, new) = (&old[usize::from(pair[0].is_some())..], &new[usize::from(pair[1].is_some())..]);
        found.push(pair);
    }
}

fn is_same_change(a: ValueChange, b: ValueChange) -> bool {
    (a.time - b.time).max(b.time - a.time) <= MILLISECOND && is_same(a.to, b.to)
}

fn predicate(track: &EntityTrack, lost: Option<ValueChange>, gained: Option<ValueChange>) -> String {
    let said = |step: ValueChange| {
        let (verb, rest) = describe_change(track, step);
        format!("{verb}s{rest} at {} s", step.time)
    };
    match (lost, gained) {
        (Some(lost), Some(gained)) if describe_change(track, lost) == describe_change(track, gained) => {
            format!("now has {} at {} s, where it had {}", exactly(gained.to), gained.time, exactly(lost.to))
        }
        (Some(lost), Some(gained)) => {
            let (verb, rest) = describe_change(track, lost);
            format!("now {}, where it used to {verb}{rest}", said(gained))
        }
        (Some(lost), None) => format!("no longer {}", said(lost)),
        (None, gained) => format!("now {}", gained.map(said).unwrap_or_default()),
    }
}

/// Every digit, for two values that look the same when rounded.
fn exactly(value: Value) -> String {
    match value {
        Value::Position(it) => format!("the position {} {:?} {:?}", it.cell, it.origin, it.rotation),
        other => format!("the {} {other}", other.property().replace("physics_state", "PhysicsState")),
    }
}

/// The change as a verb and the words after it: `turn`, ` ethereal`.
fn describe_change(track: &EntityTrack, step: ValueChange) -> (&'static str, String) {
    let (verb, rest) = match (step.from, step.to) {
        (None, Value::Cycle(MotionCommand::ON)) if can_open(track) => ("start", " open"),
        (None, Value::Cycle(MotionCommand::OFF)) if can_open(track) => ("start", " closed"),
        (_, Value::Cycle(MotionCommand::ON)) if can_open(track) => ("open", ""),
        (_, Value::Cycle(MotionCommand::OFF)) if can_open(track) => ("close", ""),
        (_, Value::Cycle(MotionCommand::DEAD)) => ("die", ""),
        (_, Value::Cycle(cycle)) => return ("enter", format!(" the cycle {cycle}")),
        (_, Value::Stance(stance)) => return ("take", format!(" the stance {stance}")),
        (Some(Value::PhysicsState(old)), Value::PhysicsState(new)) => match PhysicsState(old.0 ^ new.0) {
            PhysicsState::ETHEREAL if new.contains(PhysicsState::ETHEREAL) => ("turn", " ethereal"),
            PhysicsState::ETHEREAL => ("turn", " solid"),
            _ => return ("get", format!(" the PhysicsState {new} ({})", new.since(old))),
        },
        (_, Value::PhysicsState(state)) => return ("start", format!(" with the PhysicsState {state}")),
        (None, place) => return ("appear", format!(" in {place}")),
        (_, place) => return ("move", format!(" to {place}")),
    };
    (verb, rest.to_owned())
}
