//! Creatures that act near the player though the client no longer has them, and so are invisible.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::losses::{blame, is_real};
use super::{FindingLog, FindingSite};
use crate::analysis::observed::{ObservedMessage, millis, name_at};
use crate::protocol::event::Event;
use crate::transport::LATEST_VERDICT;
use crate::types::{Cursor, Direction, Guid, ItemType, MessageHeader, Position, Time, reasons};
use crate::world::{Handling, Session, Status};

/// A CreateObject, or an update that was under way when its object went, can be this late.
const LATENESS: Time = millis(5000);
/// An update can be this late where no packet has been missed.
const OVERTAKING: Time = millis(2000);
/// Sources disagree on how near a client keeps objects, but none keeps them outside the landblocks that it has loaded.
/// This many lie further than any client draws.
const BEYOND_ANY_VIEW: u8 = 25;

#[derive(Default)]
pub(super) struct InvisibleChecks {
    /// For each creature that has acted, when the client lost it. It gets one finding for each such time.
    noticed: FxHashMap<Guid, Cursor>,
    /// In order of time. They wait until lost packets are known.
    acts: VecDeque<Act>,
}

/// The first that a creature does after the client has lost it.
struct Act {
    header: MessageHeader,
    creature: Guid,
    lost_at: Time,
    /// How the client lost it, as the end of a sentence.
    cause: &'static str,
}

fn landblocks_between(a: &Position, b: &Position) -> u8 {
    let ([x, y], [other_x, other_y]) = (a.cell.landblock(), b.cell.landblock());
    x.abs_diff(other_x).max(y.abs_diff(other_y))
}

impl InvisibleChecks {
    /// Takes a held update that repeats no earlier one. Returns whether its object is an invisible creature.
    pub(super) fn see(&mut self, observed: &ObservedMessage<'_>, guid: Guid, handling: Handling) -> bool {
        let Some((lost_at, cause)) = why_invisible(observed, guid, handling) else { return false };
        if self.noticed.insert(guid, lost_at) != Some(lost_at) {
            self.acts.push_back(Act { header: observed.header, creature: guid, lost_at: lost_at.time, cause });
        }
        true
    }

    #[inline]
    pub(super) fn pass_time(&mut self, session: Session<'_>, now: Time, log: &mut FindingLog) {
        while let Some(act) = self.acts.pop_front_if(|act| act.header.time + LATEST_VERDICT < now) {
            act.report(session, log);
        }
    }
}

/// When and how every client has lost a creature that now acts near the player.
fn why_invisible(observed: &ObservedMessage<'_>, guid: Guid, handling: Handling) -> Option<(Cursor, &'static str)> {
    let (session, now) = (observed.session, observed.cursor());
    let reported = match (observed.event.as_ref()?, handling) {
        (Event::Motion { .. }, Handling::Gone | Handling::OutOfRange) => None,
        // Retail goes on sending the positions of objects that it has deleted.
        (Event::Position { update, .. }, Handling::OutOfRange) => Some(&update.position),
        (Event::PositionAndMotion { position, .. }, Handling::Gone | Handling::OutOfRange) => Some(&position.position),
        _ => return None,
    };
    session.description_at(guid, now).filter(|description| description.item_type.0 & ItemType::CREATURE.0 != 0)?;
    let player = session.player_at(now).filter(|&player| player != guid)?;
    let left_at = session.position_at(guid, now)?;
    if landblocks_between(reported.unwrap_or(left_at), session.position_at(player, now)?) > 1 {
        return None;
    }
    let (status, lost_at) = session.status_at(guid, now)?;
    let follows_gap = session.traffic().and_then(|traffic| traffic.first_gap).is_some_and(|gap| gap <= now.time);
    let lateness = if follows_gap { LATENESS } else { OVERTAKING };
    let cause = match (handling, status) {
        (Handling::OutOfRange, _) => {
            let away = session.position_at(player, lost_at)?;
            // A client in a dungeon has loaded no other landblock.
            let is_in_another_dungeon = away.cell.is_indoors() && left_at.cell.is_indoors();
            let is_undisputed = is_in_another_dungeon || landblocks_between(away, left_at) > BEYOND_ANY_VIEW;
            is_undisputed.then_some("the client forgot it while the player was far away")?
        }
        _ if now.time - lost_at.time <= lateness => return None,
        (_, Status::Deleted) => "the server deleted it",
        _ => "the client forgot it when a character entered the world",
    };
    Some((lost_at, cause))
}

impl Act {
    fn report(&self, session: Session<'_>, log: &mut FindingLog) {
        let Self { header, creature, lost_at, cause } = *self;
        let cursor = Cursor { time: header.time, message: header.id };
        let created = session.next_creation(creature, cursor).map(|(at, _)| at.time - header.time);
        let created = created.filter(|&delay| delay <= LATEST_VERDICT);
        if created.unwrap_or(session.span()[1] - header.time) <= LATENESS {
            return;
        }
        let loss = log.loss_between(session, Direction::ToClient, [lost_at, header.time]);
        let is_abridged = session.traffic().is_some_and(|traffic| traffic.is_abridged_by(header.time));
        let is_doubtful = is_abridged || loss.is_some_and(|loss| !is_real(loss));
        let reason = if is_doubtful { reasons::CREATION_NOT_RECORDED } else { reasons::INVISIBLE };
        let site = FindingSite { replay: session.replay(), header: &header, entity: Some(creature) };
        log.raise_after_loss(reason, site, loss, || {
            let name = name_at(session, creature, cursor);
            let creation = match created {
                Some(delay) => format!("It is created again only {delay:.1} s later"),
                None => "No CreateObject brings it back".to_owned(),
            };
            let is = if is_doubtful { "may be" } else { "is" };
            format!(
                "{name} acts near the player, but {cause}, at {lost_at} s. {creation}, so it {is} invisible.{}",
                blame(loss, "its CreateObject")
            )
        });
    }
}
