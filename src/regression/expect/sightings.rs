//! Judges expectations on what a user's client said of its objects.

use rustc_hash::FxHashMap;

use super::judge::{self, OwnReplay, Witness};
use super::language::{Expectation, ExpectedStep, StateConditions};
use super::{ExpectationResult, Expectations};
use crate::regression::decoding::Decoding;
use crate::regression::error::Error;
use crate::regression::track::MILLISECOND;
use crate::types::{Cursor, Guid, MotionCommand, PhysicsState, SessionId, Stance, Time};
use crate::world::{EntityState, Replay, Session};

/// What a client said of an object at one time. Where it said nothing, the replay's value stands.
#[derive(Clone, Copy, Default)]
pub(in crate::regression) struct Sighting {
    pub(in crate::regression) time: Time,
    pub(in crate::regression) stance: Option<Stance>,
    pub(in crate::regression) cycle: Option<MotionCommand>,
    pub(in crate::regression) physics_state: Option<PhysicsState>,
    pub(in crate::regression) wire_physics_state: Option<PhysicsState>,
    pub(in crate::regression) in_scene: Option<bool>,
}

/// The sightings of each object that an expectation names.
pub(in crate::regression) type Sightings = FxHashMap<(SessionId, Guid), Vec<Sighting>>;

/// Where an account takes the PhysicsState from.
#[derive(Clone, Copy, PartialEq)]
enum Flags {
    ClientEitherKey,
    ClientAfterHooks,
    Ours,
    OursAsSent,
}

/// The replay, with the client's latest values in place of its own. The sightings are in order of time.
struct Account<'a> {
    sightings: &'a Sightings,
    flags: Flags,
}

impl Account<'_> {
    fn of(&self, session: Session<'_>, guid: Guid) -> &[Sighting] {
        self.sightings.get(&(session.id(), guid)).map_or(&[], Vec::as_slice)
    }

    fn flags_in(&self, sighting: &Sighting) -> Option<PhysicsState> {
        match self.flags {
            Flags::ClientEitherKey => sighting.physics_state.or(sighting.wire_physics_state),
            Flags::ClientAfterHooks => sighting.physics_state,
            Flags::Ours | Flags::OursAsSent => None,
        }
    }
}

impl Witness for Account<'_> {
    fn entity_at(&self, session: Session<'_>, guid: Guid, cursor: Cursor) -> Option<EntityState> {
        let mut entity = session.entity_at(guid, cursor)?;
        if self.flags == Flags::OursAsSent {
            entity.physics_state = entity.wire_physics_state;
        }
        let sightings = self.of(session, guid);
        if let Some(latest) = sightings[..sightings.partition_point(|it| it.time <= cursor.time)].last() {
            entity.stance = latest.stance.or(entity.stance);
            entity.cycle = latest.cycle.or(entity.cycle);
            entity.physics_state = self.flags_in(latest).or(entity.physics_state);
            entity.in_scene = latest.in_scene.unwrap_or(entity.in_scene);
        }
        Some(entity)
    }

    fn moments(&self, session: Session<'_>, guid: Guid, from: Cursor, to: Cursor) -> Vec<Cursor> {
        let mut moments = OwnReplay.moments(session, guid, from, to);
        let sighted = self.of(session, guid).iter().filter(|it| from.time < it.time && it.time <= to.time);
        moments.extend(sighted.map(|it| session.replay().cursor_at(it.time)));
        // A SetState that repeats what a hook did is no change to the replay, so the span's end is looked at too.
        moments.push(to);
        moments.sort_unstable();
        moments
    }
}

impl Expectation {
    fn subjects<'a>(&self, replay: &'a Replay) -> Vec<(Session<'a>, Guid)> {
        match self {
            Self::AfterUse { of: entity, session, .. } | Self::At { entity, session, .. } => {
                judge::entities(replay, entity, *session)
            }
            _ => Vec::new(),
        }
    }

    fn conditions(&self) -> Vec<&StateConditions> {
        match self {
            Self::AfterUse { then, .. } => then.iter().map(|step| &step.span_and_state().2.0).collect(),
            Self::At { is, .. } => vec![&is.0],
            _ => Vec::new(),
        }
    }

    /// When one of its subjects must be seen.
    fn times(&self, session: Session<'_>, guid: Guid) -> Vec<Time> {
        match self {
            Self::AfterUse { then, .. } => {
                let starts = session.uses().iter().filter(|it| it.target == guid).map(|it| it.cursor.time);
                let spans = || then.iter().map(ExpectedStep::span_and_state);
                let edges =
                    |start| spans().flat_map(move |(from, to, _)| [from - MILLISECOND, from, to].map(|it| start + it));
                starts.flat_map(edges).collect()
            }
            Self::At { time, .. } => vec![time.0],
            _ => Vec::new(),
        }
    }

    /// The first key that the expectation speaks of and the client never gave for its subjects.
    fn key_not_given(&self, replay: &Replay, account: &Account<'_>) -> Option<&'static str> {
        let subjects = self.subjects(replay);
        let is_given = |has: &dyn Fn(&Sighting) -> bool| {
            subjects.iter().flat_map(|&(session, guid)| account.of(session, guid)).any(has)
        };
        self.conditions().into_iter().find_map(|it| {
            let names_flags = !it.has.is_empty() || !it.lacks.is_empty();
            [
                ("stance", it.stance.is_some() && !is_given(&|seen| seen.stance.is_some())),
                ("cycle", it.cycle.is_some() && !is_given(&|seen| seen.cycle.is_some())),
                ("physics_state", names_flags && !is_given(&|seen| account.flags_in(seen).is_some())),
                ("in_scene", it.in_scene.is_some() && !is_given(&|seen| seen.in_scene.is_some())),
            ]
            .into_iter()
            .find_map(|(key, is_missing)| is_missing.then_some(key))
        })
    }

    fn judge_sightings(&self, replay: &Replay, sightings: &Sightings) -> Result<ExpectationResult, Error> {
        let failure = |witness: &dyn Witness| judge::failure(self, Decoding { replay, listing: None }, witness);
        let result = |failure, not_judged| Ok(ExpectationResult { text: self.to_string(), failure, not_judged });
        let own_failure = failure(&OwnReplay)?;
        if self.conditions().is_empty() {
            return result(own_failure, Some("it is about messages, and not objects".to_owned()));
        }
        let as_sent = Account { sightings: &Sightings::default(), flags: Flags::OursAsSent };
        let needs_hook = own_failure.is_none() && failure(&as_sent)?.is_some();
        let account =
            Account { sightings, flags: if needs_hook { Flags::ClientAfterHooks } else { Flags::ClientEitherKey } };
        let client_failure = failure(&account)?;
        let is_stand_in = |&(session, guid): &(Session<'_>, Guid)| {
            session.entity_at(guid, replay.cursor_at(replay.end())).is_some_and(|entity| entity.is_stand_in())
        };
        if client_failure.is_some() && needs_hook && self.subjects(replay).iter().any(is_stand_in) {
            let other_failure = failure(&Account { sightings, flags: Flags::Ours })?;
            let why = other_failure.is_none().then(|| "it rests on a stand-in's hook; give --dat".to_owned());
            return result(other_failure, why);
        }
        let not_given = self.key_not_given(replay, &account).filter(|_| client_failure == own_failure);
        result(client_failure, not_given.map(|key| format!("it never gives `{key}` for the object")))
    }
}

impl Expectations {
    /// When a client must be asked for which objects, in order.
    pub(in crate::regression) fn moments(&self, replay: &Replay) -> Vec<(SessionId, Time, Guid)> {
        let mut moments = Vec::new();
        for expectation in &self.expect {
            for (session, guid) in expectation.subjects(replay) {
                let times = expectation.times(session, guid).into_iter();
                moments.extend(times.map(|time| (session.id(), time.clamp(Time::ZERO, replay.end()), guid)));
            }
        }
        moments.sort_unstable();
        moments.dedup();
        moments
    }

    pub(in crate::regression) fn judge_sightings(
        &self,
        replay: &Replay,
        mut sightings: Sightings,
    ) -> Result<Vec<ExpectationResult>, Error> {
        sightings.values_mut().for_each(|seen| seen.sort_by_key(|it| it.time));
        self.expect.iter().map(|expectation| expectation.judge_sightings(replay, &sightings)).collect()
    }
}
