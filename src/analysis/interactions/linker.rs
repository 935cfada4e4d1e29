//! Which open interaction each message belongs to.

use super::InteractionKind::{self, Appraisal, Teleport, Use};
use super::candidate::StepCandidate;
use super::open::{LONGEST_APPROACH, OpenInteraction};
use super::roles::{Links, Role, Roles};
use super::{Interaction, Outcome};
use crate::analysis::findings::FindingLog;
use crate::analysis::observed::{ObservedMessage, millis};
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
    open: Vec<OpenInteraction>,
    /// When the casts, purchases and sales that wait for a UseDone were asked for.
    other_requests: Vec<Time>,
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
        log: &mut FindingLog,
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
            let interaction = all.edit(open.index);
            let end = session.replay().cursor_at(open.end());
            open.close(interaction, session, end, log);
        }
        self.next_due = self.open.iter().map(due).min().unwrap_or(Time::MAX);
    }

    pub(in crate::analysis) fn finish(
        &mut self,
        session: Session<'_>,
        end: Time,
        all: &mut Chunks<Interaction>,
        log: &mut FindingLog,
    ) {
        self.other_requests.clear();
        self.close_where(|_| true, session, session.replay().cursor_at(end), all, log);
    }

    fn close_where(
        &mut self,
        which: impl FnMut(&mut OpenInteraction) -> bool,
        session: Session<'_>,
        now: Cursor,
        all: &mut Chunks<Interaction>,
        log: &mut FindingLog,
    ) {
        for open in self.open.extract_if(.., which) {
            let interaction = all.edit(open.index);
            open.close(interaction, session, now, log);
        }
    }

    pub(in crate::analysis) fn see(
        &mut self,
        observed: &ObservedMessage<'_>,
        roles: &Roles,
        summarizer: &Summarizer,
        all: &mut Chunks<Interaction>,
        log: &mut FindingLog,
    ) {
        let Some(role) = roles.of(&observed.message) else { return };
        let matters = match role {
            Role::Request(..) | Role::OtherRequest | Role::UseDone | Role::Teleport | Role::Entry => true,
            Role::Position => self.open.iter().any(|open| open.waits(Teleport)),
            _ => !self.open.is_empty(),
        };
        let Some(links) = matters.then(|| roles.links(role, &observed.message)).flatten() else { return };
        let candidate = StepCandidate { observed, role, links, summarizer };
        let place = match role {
            Role::Request(Appraisal, _) if candidate.links.guid.is_none() => None,
            Role::Request(kind, verb) => Some(self.start(kind, verb, &candidate, all, log)),
            Role::Teleport => {
                let recall = self.open.iter().rposition(|open| open.waits(Teleport) && !open.reacted);
                Some(recall.unwrap_or_else(|| self.start(Teleport, "Teleport", &candidate, all, log)))
            }
            Role::Entry => return self.finish(observed.session, observed.header.time, all, log),
            Role::OtherRequest => {
                self.other_requests.drain(..self.other_requests.len().saturating_sub(MOST_OPEN));
                return self.other_requests.push(observed.header.time);
            }
            Role::UseDone => self.owner_of_use_done(&candidate),
            _ => self.owner(&candidate),
        };
        let Some(open) = place.map(|place| &mut self.open[place]) else { return };
        let text = candidate.apply(open);
        open.hooks_after = open.hooks_after.filter(|_| roles.links_all);
        let entity = if matches!(role, Role::Request(..)) { open.entity } else { candidate.links.guid };
        open.add(all.edit(open.index), observed, entity, text);
        self.next_due = self.next_due.min(due(open));
    }

    /// Returns its place among the open ones.
    fn start(
        &mut self,
        kind: InteractionKind,
        verb: &'static str,
        candidate: &StepCandidate<'_>,
        all: &mut Chunks<Interaction>,
        log: &mut FindingLog,
    ) -> usize {
        let observed = candidate.observed;
        let Links { guid, other, .. } = candidate.links;
        let (entity, other) = match kind {
            Teleport => (observed.session.player_at(observed.cursor()), None),
            Use if other.is_some() => (other, guid),
            _ => (guid, other),
        };
        // A new Use ends an answered Use of the same entity, so that what the entity does next counts for the new one.
        let mut excess = self.open.len() >= MOST_OPEN;
        let is_over = |open: &mut OpenInteraction| {
            std::mem::take(&mut excess)
                || kind == Use && open.kind == Use && open.entity == entity && open.answered.is_some()
        };
        self.close_where(is_over, observed.session, observed.before(), all, log);

        let title = match (kind, entity.map(|guid| observed.name_of(guid)), other.map(|guid| observed.name_of(guid))) {
            (Teleport, ..) | (_, None, _) => verb.to_owned(),
            (Use, Some(target), Some(tool)) => format!("{verb} {tool} on {target}"),
            (_, Some(item), Some(goal)) => format!("{verb} {item} to {goal}"),
            (_, Some(name), None) => format!("{verb} {name}"),
        };
        let index = all.push(Interaction {
            kind,
            session: observed.header.session,
            title,
            entity,
            start: observed.cursor(),
            end: observed.cursor(),
            outcome: Outcome::Waiting,
            answer: None,
            steps: Vec::with_capacity(2),
        });
        self.open.push(OpenInteraction { entity, other, ..OpenInteraction::new(index, kind, verb, observed.header) });
        self.open.len() - 1
    }

    /// The open Use that a UseDone ends. The message names no object, so this is inferred.
    ///
    /// One with an error is for the latest request. Otherwise the server answers in order, but a request that it has
    /// ignored must not take the answer to a later one.
    fn owner_of_use_done(&mut self, candidate: &StepCandidate<'_>) -> Option<usize> {
        let now = candidate.observed.header.time;
        self.other_requests.retain(|&asked| now - asked <= LONGEST_APPROACH);
        let uses = || self.open.iter().enumerate().filter(|(_, open)| open.waits(Use));
        let oldest = |fits: &dyn Fn(&OpenInteraction, Time) -> bool| {
            uses().find(|(_, open)| fits(open, now - open.request.time))
        };
        let in_order = || {
            oldest(&|open, age| open.reacted && age <= LONGEST_APPROACH)
                .or_else(|| oldest(&|open, age| age <= if open.approached { LONGEST_APPROACH } else { IN_FLIGHT }))
        };
        let answered_in_order = candidate.links.refusal.is_none().then(in_order).flatten();
        let owner = answered_in_order.or_else(|| uses().next_back());
        let is_for_other_request = match (answered_in_order, owner) {
            (Some((_, open)), _) => {
                !open.reacted
                    && self.other_requests.first().is_some_and(|&asked| asked < open.request.time && !open.approached)
            }
            (_, Some((_, open))) => self.other_requests.last().is_some_and(|&asked| asked > open.request.time),
            _ => !self.other_requests.is_empty(),
        };
        let place = owner.map(|(place, _)| place).filter(|_| !is_for_other_request);
        if is_for_other_request {
            self.other_requests.remove(0);
        }
        place
    }

    fn owner(&self, candidate: &StepCandidate<'_>) -> Option<usize> {
        let mut places = (0..self.open.len()).filter(|&place| candidate.belongs_to(&self.open[place]));
        // Replies come in the order of their requests; anything else follows from the latest.
        let is_reply = matches!(candidate.role, Role::Appraised | Role::AppraisalDone | Role::Moved | Role::MoveFailed);
        if is_reply {
            places.min_by_key(|&place| (self.open[place].kind == Use, self.open[place].answered.is_some()))
        } else {
            places.next_back()
        }
    }
}

fn due(open: &OpenInteraction) -> Time {
    open.hooks_due().map_or(open.end(), |due| due.min(open.end()))
}
