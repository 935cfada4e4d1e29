//! Says in sentences how an entity's replay differs.

use super::track::{MILLISECOND, Track};
use crate::types::{Guid, MotionCommand, PhysicsState, SessionId, Time};
use crate::world::Value;

/// The first of some like differences in one entity's replay.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Effect {
    pub(crate) session: SessionId,
    pub(crate) entity: Guid,
    pub(crate) time: Time,
    /// `stance`, `cycle`, `physics_state`, `position`, or `presence` for the whole entity.
    pub(crate) property: &'static str,
    pub(crate) text: String,
    pub(crate) count: u64,
    /// Doors and containers come first, and each one's first effect before any second.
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

fn swings(track: &Track) -> bool {
    matches!(track.noun.as_str(), "door" | "container")
}

fn effect(track: &Track, time: Time, property: &'static str, predicate: &str) -> Effect {
    let text = format!("{} {} {predicate}", track.noun, track.guid);
    Effect { session: track.session, entity: track.guid, time, property, text, count: 1, rank: (!swings(track), 0) }
}

/// An entity that only one side has.
pub(super) fn of_presence(track: &Track, adverb: &str) -> Effect {
    let time = track.changes.first().map_or(Time::ZERO, |(cursor, _)| cursor.time);
    effect(track, time, "presence", &format!("{adverb} appears at {time} s"))
}

pub(super) fn between(old: &Track, new: &Track) -> Vec<Effect> {
    let track = if old.noun == "object" { new } else { old };
    let mut effects: Vec<(_, Effect)> = Vec::new();
    for property in ["cycle", "physics_state", "stance", "position"] {
        for [lost, gained] in unmatched(&steps(old, property), &steps(new, property)) {
            let Some(step) = lost.or(gained) else { continue };
            // Opening and closing each deserve a sentence; a creature's every move does not.
            let what = (swings(track) && property != "position").then(|| deed(track, step));
            let likeness = (property, lost.is_some(), gained.is_some(), what);
            match effects.iter_mut().find(|(known, _)| *known == likeness) {
                Some((_, effect)) => effect.count += 1,
                None => effects.push((likeness, effect(track, step.time, property, &predicate(track, lost, gained)))),
            }
        }
    }
    effects.into_iter().enumerate().map(|(place, (_, it))| Effect { rank: (it.rank.0, place), ..it }).collect()
}

fn steps(track: &Track, property: &str) -> Vec<ValueChange> {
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
            // One of several steps at one time is gone, or has come.
            (Some(a), Some(b)) if old.get(1).is_some_and(|next| is_twin(*next, b)) => [Some(a), None],
            (Some(a), Some(b)) if new.get(1).is_some_and(|next| is_twin(*next, a)) => [None, Some(b)],
            (a, b) => [a, b],
        };
        (old, new) = (&old[usize::from(pair[0].is_some())..], &new[usize::from(pair[1].is_some())..]);
        found.push(pair);
    }
}

fn is_twin(a: ValueChange, b: ValueChange) -> bool {
    (a.time - b.time).max(b.time - a.time) <= MILLISECOND && is_same(a.to, b.to)
}

fn predicate(track: &Track, lost: Option<ValueChange>, gained: Option<ValueChange>) -> String {
    let said = |step: ValueChange| {
        let (verb, rest) = deed(track, step);
        format!("{verb}s{rest} at {} s", step.time)
    };
    match (lost, gained) {
        (Some(lost), Some(gained)) if deed(track, lost) == deed(track, gained) => {
            format!("now has {} at {} s, where it had {}", exactly(gained.to), gained.time, exactly(lost.to))
        }
        (Some(lost), Some(gained)) => {
            let (verb, rest) = deed(track, lost);
            format!("now {}, where it used to {verb}{rest}", said(gained))
        }
        (Some(lost), None) => format!("no longer {}", said(lost)),
        (None, gained) => format!("now {}", gained.map(said).unwrap_or_default()),
    }
}

/// For two values that read alike when rounded.
fn exactly(value: Value) -> String {
    match value {
        Value::Position(it) => format!("the position {} {:?} {:?}", it.cell, it.origin, it.rotation),
        other => format!("the {} {other}", other.property().replace("physics_state", "PhysicsState")),
    }
}

/// A verb, and what follows it.
fn deed(track: &Track, step: ValueChange) -> (&'static str, String) {
    let (verb, rest) = match (step.from, step.to) {
        (None, Value::Cycle(MotionCommand::ON)) if swings(track) => ("start", " open"),
        (None, Value::Cycle(MotionCommand::OFF)) if swings(track) => ("start", " closed"),
        (_, Value::Cycle(MotionCommand::ON)) if swings(track) => ("open", ""),
        (_, Value::Cycle(MotionCommand::OFF)) if swings(track) => ("close", ""),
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
