//! Movement that the client's physics would not allow, or cannot work with.
//!
//! Simulating every report would cost many times what reading a capture does. So each check first makes a cheap test
//! on the wire's own numbers, and simulates only where that finds something odd.

mod crossings;
mod stalls;
mod straying;
#[cfg(test)]
mod tests;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{FindingLog, FindingSite, Selection};
use crate::analysis::observed::name_at;
use crate::physics::{self, check_position, check_velocity};
use crate::protocol::event::Event;
use crate::types::reasons::{self, Reason};
use crate::types::{Cursor, Guid, MessageHeader, SessionId, Time};
use crate::world::Session;

/// The checks of every session. They share nothing with the other checks, and so can have a thread of their own.
pub(in crate::analysis) struct MovementPass {
    sessions: FxHashMap<SessionId, MovementChecks>,
    pub(in crate::analysis) log: FindingLog,
}

impl MovementPass {
    pub(in crate::analysis) fn new(selection: Selection) -> Self {
        Self { sessions: FxHashMap::default(), log: FindingLog::new(selection) }
    }

    pub(in crate::analysis) fn see(&mut self, session: Session<'_>, header: &MessageHeader, event: Option<&Event>) {
        let checks = self.sessions.entry(header.session).or_default();
        checks.pass_time(session, header.time, &mut self.log);
        if let Some(event) = event {
            checks.see(session, header, event, &mut self.log);
        }
    }

    /// Makes the checks that were waiting for a time before `now`.
    pub(in crate::analysis) fn pass_time(&mut self, session: Session<'_>, now: Time) {
        if let Some(checks) = self.sessions.get_mut(&session.id()) {
            checks.pass_time(session, now, &mut self.log);
        }
    }
}

/// Those of one session.
#[derive(Default)]
struct MovementChecks {
    crossings: crossings::Crossings,
    stalls: stalls::Stalls,
    straying: straying::Straying,
    /// The entities for which physics has failed. Each is told of once.
    failed: FxHashSet<Guid>,
}

/// What a check has found about a mover.
enum Fault {
    /// The text follows the mover's name.
    Movement {
        /// With the game's files, and with stand-ins.
        reasons: [&'static Reason; 2],
        /// Whether every shape and pace that it rests on is the game's own.
        is_sure: bool,
        text: String,
    },
    Physics(physics::Error),
}

impl MovementChecks {
    fn see(&mut self, session: Session<'_>, header: &MessageHeader, event: &Event, log: &mut FindingLog) {
        let cursor = Cursor { time: header.time, message: header.id };
        let (position, velocity) = match event {
            Event::Create { object, .. } => (object.position, object.velocity),
            Event::Position { update, .. } | Event::PositionAndMotion { position: update, .. } => {
                (Some(update.position), update.velocity)
            }
            Event::OwnMovement { position, velocity, .. } => (Some(*position), *velocity),
            Event::Vector { velocity, .. } => (None, Some(*velocity)),
            Event::Motion { .. } => (None, None),
            _ => return,
        };
        let Some(guid) = event.object().or_else(|| session.player_at(cursor)) else { return };
        let numbers = position.iter().try_for_each(check_position).and(velocity.map_or(Ok(()), check_velocity));
        if let Err(error) = numbers {
            return self.raise(session, header, guid, Fault::Physics(error), log);
        }
        if position.is_some() {
            self.crossings.note_door(session, guid, cursor);
        }
        self.stalls.see(session, guid, header);
        if let Some(stride) = position.and_then(|_| session.stride_at(guid, cursor)) {
            let faults = [self.crossings.check(session, &stride), self.straying.check(session, &stride)];
            faults.into_iter().flatten().for_each(|fault| self.raise(session, header, guid, fault, log));
        }
    }

    #[inline]
    fn pass_time(&mut self, session: Session<'_>, now: Time, log: &mut FindingLog) {
        while let Some((header, guid, fault)) = self.stalls.next_fault(session, now) {
            self.raise(session, &header, guid, fault, log);
        }
    }

    fn raise(&mut self, session: Session<'_>, header: &MessageHeader, guid: Guid, fault: Fault, log: &mut FindingLog) {
        let (reason, text) = match fault {
            Fault::Movement { reasons: [reason, _], is_sure: true, text } => (reason, format!("{text}.")),
            Fault::Movement { reasons: [_, reason], text, .. } => (reason, format!("{text}. This rests on stand-ins.")),
            // The files may be those of another version of the game, which is no fault of the capture.
            Fault::Physics(physics::Error::MissingCell(_)) => return,
            Fault::Physics(_) if !self.failed.insert(guid) => return,
            Fault::Physics(error) => (reasons::PHYSICS_FAILS, format!("cannot be simulated: {error}.")),
        };
        let site = FindingSite { replay: session.replay(), header, entity: Some(guid) };
        let cursor = Cursor { time: header.time, message: header.id };
        log.raise(reason, site, || format!("{} {text}", name_at(session, guid, cursor)));
    }
}

fn has_own_rig(session: Session<'_>, guid: Guid, cursor: Cursor) -> bool {
    session.entity_at(guid, cursor).is_some_and(|entity| !entity.is_stand_in())
}
