//! Which open interaction each message belongs to.

use super::InteractionKind::{self, Appraisal, Teleport, Use};
use super::arrival::Arrival;
use super::open::{LONGEST_APPROACH, Open};
use super::roles::{Links, Role, Roles};
use super::{Interaction, Outcome};
use crate::analysis::findings::Log;
use crate::analysis::seen::{Seen, millis};
use crate::analysis::{Chunks, Summarizer};
use crate::types::{Cursor, Time};
use crate::world::Session;

/// Each message is tried against every open interaction, so beyond this many the oldest is closed.
const MOST_OPEN: usize = 256;
/// A request that is this young may simply not have been answered yet.
const IN_FLIGHT: Time = millis(1000);

/// The open interactions of one session.
#[derive(Default)]
pub(in crate::analysis) struct Linker {
    /// In order of their starts.
    open: Vec<Open>,
    /// When the casts, purchases and sales that wait for a UseDone were asked for.
    rivals: Vec<Time>,
    /// Nothing is due before this.
    next_due: Time,
}

impl Linker {
    #[inline]
    pub(in crate::analysis) fn pass_time(
        &mut self,
        session: Session<'_>,
        now: Time,
        all: &mut Chunks<Interaction>,
        log: &mut Log,
    ) {
        if self.open.is_empty() || now <= self.next_due {
            return;
        }
        for open in &mut self.open {
            if let Some(due) = open.hooks_due().filter(|&due| due < now) {
                open.list_hooks(all.edit(open.index), session, session.replay().cursor_at(due));
            }
        }
        for open in self.open.extract_if(.., |open| open.end() < now) {
            let (interaction, end) = (all.edit(open.index), session.replay().cursor_at(open.end()));
            open.close(interaction, session, end, log);
        }
        self.next_due = self.open.iter().map(due).min().unwrap_or(Time::MAX);
    }

    pub(in crate::analysis) fn finish(
        &mut self,
        session: Session<'_>,
        end: Time,
        all: &mut Chunks<Interaction>,
        log: &mut Log,
    ) {
        self.rivals.clear();
        self.close_where(|_| true, session, session.replay().cursor_at(end), all, log);
    }

    fn close_where(
        &mut self,
        which: impl FnMut(&mut Open) -> bool,
        session: Session<'_>,
        now: Cursor,
        all: &mut Chunks<Interaction>,
        log: &mut Log,
    ) {
        for open in self.open.extract_if(.., which) {
            let interaction = all.edit(open.index);
            open.close(interaction, session, now, log);
        }
    }

    pub(in crate::analysis) fn see(
        &mut self,
        seen: &Seen<'_>,
        roles: &Roles,
        summarizer: &Summarizer,
        all: &mut Chunks<Interaction>,
        log: &mut Log,
    ) {
        let Some(role) = roles.of(&seen.message) else { return };
        let matters = match role {
            Role::Request(..) | Role::Rival | Role::UseDone | Role::Teleport | Role::Entry => true,
            Role::Position => self.open.iter().any(|open| open.waits(Teleport)),
            _ => !self.open.is_empty(),
        };
        let Some(links) = matters.then(|| roles.links(role, &seen.message)).flatten() else { return };
        let arrival = Arrival { seen, role, links, summarizer };
        let place = match role {
            Role::Request(Appraisal, _) if arrival.links.guid.is_none() => None,
            Role::Request(kind, verb) => Some(self.start(kind, verb, &arrival, all, log)),
            Role::Teleport => {
                let recall = self.open.iter().rposition(|open| open.waits(Teleport) && !open.reacted);
                Some(recall.unwrap_or_else(|| self.start(Teleport, "Teleport", &arrival, all, log)))
            }
            Role::Entry => return self.finish(seen.session, seen.header.time, all, log),
            Role::Rival => {
                self.rivals.drain(..self.rivals.len().saturating_sub(MOST_OPEN));
                return self.rivals.push(seen.header.time);
            }
            Role::UseDone => self.owner_of_use_done(&arrival),
            _ => self.owner(&arrival),
        };
        let Some(open) = place.map(|place| &mut self.open[place]) else { return };
        let text = arrival.apply(open);
        open.hooks_after = open.hooks_after.filter(|_| roles.links_all);
        let entity = if matches!(role, Role::Request(..)) { open.entity } else { arrival.links.guid };
        open.add(all.edit(open.index), seen, entity, text);
        self.next_due = self.next_due.min(due(open));
    }

    /// Returns its place among the open ones.
    fn start(
        &mut self,
        kind: InteractionKind,
        verb: &'static str,
        arrival: &Arrival<'_>,
        all: &mut Chunks<Interaction>,
        log: &mut Log,
    ) -> usize {
        let (seen, &Links { guid, other, .. }) = (arrival.seen, &arrival.links);
        let (entity, other) = match kind {
            Teleport => (seen.session.player_at(seen.cursor()), None),
            Use if other.is_some() => (other, guid),
            _ => (guid, other),
        };
        // What the entity does next is this Use's doing, and no longer the sequel of an earlier one.
        let mut excess = self.open.len() >= MOST_OPEN;
        let is_over = |open: &mut Open| {
            std::mem::take(&mut excess)
                || kind == Use && open.kind == Use && open.entity == entity && open.answered.is_some()
        };
        self.close_where(is_over, seen.session, seen.before(), all, log);

        let title = match (kind, entity.map(|guid| seen.name_of(guid)), other.map(|guid| seen.name_of(guid))) {
            (Teleport, ..) | (_, None, _) => verb.to_owned(),
            (Use, Some(target), Some(tool)) => format!("{verb} {tool} on {target}"),
            (_, Some(item), Some(goal)) => format!("{verb} {item} to {goal}"),
            (_, Some(name), None) => format!("{verb} {name}"),
        };
        let (session, start, outcome) = (seen.header.session, seen.cursor(), Outcome::Waiting);
        let steps = Vec::with_capacity(2);
        let index =
            all.push(Interaction { kind, session, title, entity, start, end: start, outcome, answer: None, steps });
        self.open.push(Open { entity, other, ..Open::new(index, kind, verb, seen.header) });
        self.open.len() - 1
    }

    /// UseDone names nothing. An error is for the latest request. Otherwise the server answers in order, but a request
    /// that it has ignored must not take the answer to a later one.
    fn owner_of_use_done(&mut self, arrival: &Arrival<'_>) -> Option<usize> {
        let now = arrival.seen.header.time;
        self.rivals.retain(|&asked| now - asked <= LONGEST_APPROACH);
        let uses = || self.open.iter().enumerate().filter(|(_, open)| open.waits(Use));
        let oldest = |fits: &dyn Fn(&Open, Time) -> bool| uses().find(|(_, open)| fits(open, now - open.request.time));
        let in_order = || {
            oldest(&|open, age| open.reacted && age <= LONGEST_APPROACH)
                .or_else(|| oldest(&|open, age| age <= if open.approached { LONGEST_APPROACH } else { IN_FLIGHT }))
        };
        let earned = arrival.links.complaint.is_none().then(in_order).flatten();
        let owner = earned.or_else(|| uses().next_back());
        let rival_wins = match (earned, owner) {
            (Some((_, open)), _) => {
                !open.reacted && self.rivals.first().is_some_and(|&asked| asked < open.request.time && !open.approached)
            }
            (_, Some((_, open))) => self.rivals.last().is_some_and(|&asked| asked > open.request.time),
            _ => !self.rivals.is_empty(),
        };
        let place = owner.map(|(place, _)| place).filter(|_| !rival_wins);
        if rival_wins {
            self.rivals.remove(0);
        }
        place
    }

    fn owner(&self, arrival: &Arrival<'_>) -> Option<usize> {
        let mut places = (0..self.open.len()).filter(|&place| arrival.belongs_to(&self.open[place]));
        // Replies come in the order of their requests; anything else follows from the latest.
        let is_reply = matches!(arrival.role, Role::Appraised | Role::AppraisalDone | Role::Moved | Role::MoveFailed);
        if is_reply {
            places.min_by_key(|&place| (self.open[place].kind == Use, self.open[place].answered.is_some()))
        } else {
            places.next_back()
        }
    }
}

fn due(open: &Open) -> Time {
    open.hooks_due().map_or(open.end(), |due| due.min(open.end()))
}
