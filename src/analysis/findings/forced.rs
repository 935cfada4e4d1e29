//! Positions that the server forces on the client's own player. Retail does that now and then.
//!
//! A server can also pull the player back by a new teleport stamp, with no PlayerTeleport before it.

use super::{FindingLog, FindingSite};
use crate::analysis::observed::{ObservedMessage, millis};
use crate::protocol::event::Event;
use crate::types::{Guid, MessageHeader, Time, reasons};
use crate::world::{JumpKind, Session};

/// Pulls that are at most this far apart make one run.
const RUN_GAP: Time = millis(30_000);
/// A run of so many is a warning.
const TOO_MANY: usize = 3;
/// In metres. A player does not notice less.
const SHORTEST_PULL: f64 = 0.5;
/// In metres. A new teleport stamp that moves the player further is a journey.
const LONGEST_PULL: f64 = 50.0;
/// The position of a teleport follows its PlayerTeleport within this time.
const TELEPORT_DELAY: Time = millis(10_000);

#[derive(Default)]
pub(super) struct ForcedChecks {
    run: Vec<Pull>,
    /// When the latest PlayerTeleport came.
    teleported: Option<Time>,
}

struct Pull {
    header: MessageHeader,
    player: Guid,
    kind: JumpKind,
    metres: Option<f64>,
}

impl ForcedChecks {
    #[inline]
    pub(super) fn see(&mut self, observed: &ObservedMessage<'_>, log: &mut FindingLog) {
        if let Some(Event::Teleport { .. }) = observed.event {
            self.teleported = Some(observed.header.time);
        }
        let Some(&(Event::Position { guid, .. } | Event::PositionAndMotion { guid, .. })) = observed.event else {
            return;
        };
        let session = observed.session;
        if !observed.apply_outcomes.is_empty() && observed.movement().is_none()
            || session.player_at(observed.cursor()) != Some(guid)
        {
            return;
        }
        let is_announced = self.teleported.is_some_and(|time| observed.header.time - time <= TELEPORT_DELAY);
        for (_, jump) in session.jumps_between(guid, observed.before(), observed.cursor()) {
            let pull = Pull { header: observed.header, player: guid, kind: jump.kind, metres: jump.distance() };
            if jump.kind == JumpKind::Teleport && (is_announced || pull.metres > Some(LONGEST_PULL)) {
                continue;
            }
            if pull.metres >= Some(SHORTEST_PULL) { self.run.push(pull) } else { pull.note(session, log) }
        }
    }

    #[inline]
    pub(super) fn pass_time(&mut self, session: Session<'_>, now: Time, log: &mut FindingLog) {
        if self.run.last().is_some_and(|last| last.header.time + RUN_GAP < now) {
            report(&std::mem::take(&mut self.run), session, log);
        }
    }
}

impl Pull {
    fn site<'a>(&'a self, session: Session<'a>) -> FindingSite<'a> {
        FindingSite { replay: session.replay(), header: &self.header, entity: Some(self.player) }
    }

    fn note(&self, session: Session<'_>, log: &mut FindingLog) {
        // One short teleport alone is no sign of anything.
        if self.kind == JumpKind::Teleport {
            return;
        }
        log.raise(reasons::FORCED, self.site(session), || match self.metres {
            Some(metres) => {
                format!("The server forces the player's position, {metres:.2} m from where it was last reported.")
            }
            None => "The server forces the player's position.".to_owned(),
        });
    }
}

fn report(run: &[Pull], session: Session<'_>, log: &mut FindingLog) {
    let ([first, .., last], TOO_MANY..) = (run, run.len()) else {
        return run.iter().for_each(|pull| pull.note(session, log));
    };
    log.raise(reasons::PULLED_BACK, first.site(session), || {
        let metres = || run.iter().filter_map(|pull| pull.metres);
        let least = format!("{:.1}", metres().fold(f64::INFINITY, f64::min));
        let most = format!("{:.1}", metres().fold(0.0, f64::max));
        let distance = if least == most { most } else { format!("{least} to {most}") };
        let span = last.header.time - first.header.time;
        let means = match run.iter().any(|pull| pull.kind == JumpKind::Forced) {
            true => "forcing its position",
            false => "a new teleport stamp with no PlayerTeleport",
        };
        format!("The server pulls the player back {distance} m, {} times in {span:.1} s, by {means}.", run.len())
    });
}
