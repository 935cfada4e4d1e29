//! Starts interactions, gives them their steps, and closes them when their time is up.

use super::counters::Counters;
use super::hooks::add_hooks;
use super::item_places::ItemPlaces;
use super::listing::{InteractionStore, Listing};
use super::open::OpenInteraction;
use super::ownership::{Claim, Claims, winner};
use super::stuck::{Closing, StuckRequests};
use super::{InteractionStep, Outcome, Party, wording};
use crate::analysis::findings::FindingLog;
use crate::analysis::observed::{ObservedMessage, millis};
use crate::protocol::{InteractionKinds, Parties, Pattern, Role, RuleFields, TypeId};
use crate::types::{Direction, Guid, MessageHeader, MotionCommand, Time};
use crate::world::Session;

/// Each message is tried against every open interaction, so beyond this many the oldest is closed.
const MOST_OPEN: usize = 256;
/// Past so many steps, as in a long fight, only the first step of each rule is listed.
const MOST_STEPS: usize = 40;
/// Time for a swing and its hooks.
const SWING: Time = millis(5000);

/// The open interactions of one session.
#[derive(Default)]
pub(in crate::analysis) struct Linker {
    /// In order of their starts.
    open: Vec<OpenInteraction>,
    /// Bit n is set if one of kind n is open.
    open_kinds: u64,
    counters: Counters,
    item_places: ItemPlaces,
    stuck: StuckRequests,
    /// Nothing is due before this.
    next_due: Time,
    has_begun: bool,
}

/// A message of a type that some rule names.
struct Candidate<'a> {
    observed: &'a ObservedMessage<'a>,
    kinds: &'a InteractionKinds,
    message_type: TypeId,
    fields: RuleFields,
    player: Option<Guid>,
}

impl Linker {
    #[inline]
    pub(in crate::analysis) fn pass_time(
        &mut self,
        session: Session<'_>,
        now: Time,
        listing: &mut Listing,
        log: &mut FindingLog,
    ) {
        if !self.has_begun {
            self.begin(session, listing);
        }
        if now > self.next_due {
            self.catch_up(session, now, listing, log);
        }
    }

    /// Starts the session's login, whose request is a packet.
    fn begin(&mut self, session: Session<'_>, listing: &mut Listing) {
        self.has_begun = true;
        let replay = session.replay();
        let traffic = replay.transport_sessions().get(session.id().0 as usize - 1);
        let Some(traffic) = traffic.filter(|traffic| traffic.login && !traffic.asherons_call_2) else { return };
        let start = replay.cursor_after_frame(traffic.first_frame).unwrap_or_else(|| replay.cursor_at(traffic.start));
        for (place, kind) in kinds_of(session).kinds.iter().enumerate().filter(|(_, kind)| kind.starts_with_login) {
            let mut open = OpenInteraction::new(place, kind, traffic.start, 0);
            listing.store.add(&mut open, kind, session, start, traffic.first_frame);
            self.push(open);
        }
    }

    fn catch_up(&mut self, session: Session<'_>, now: Time, listing: &mut Listing, log: &mut FindingLog) {
        for open in &mut self.open {
            if let Some((from, due)) = open.hooks.take_if(|(_, due)| *due < now)
                && let Some(interaction) = listing.store.edit(open)
            {
                add_hooks(interaction, session, from, session.replay().cursor_at(due));
            }
        }
        self.close(session, listing, log, |open| (open.deadline < now).then_some(open.deadline));
        self.stuck.pass_time(session, now, log);
        self.next_due = self.open.iter().map(OpenInteraction::due).fold(self.stuck.due(), Time::min);
    }

    pub(in crate::analysis) fn finish(
        &mut self,
        session: Session<'_>,
        end: Time,
        listing: &mut Listing,
        log: &mut FindingLog,
    ) {
        self.close(session, listing, log, |_| Some(end));
        self.stuck.pass_time(session, Time::MAX, log);
    }

    /// Closes each interaction for which `when` gives a time.
    fn close(
        &mut self,
        session: Session<'_>,
        listing: &mut Listing,
        log: &mut FindingLog,
        mut when: impl FnMut(&OpenInteraction) -> Option<Time>,
    ) {
        self.open.retain(|open| {
            let Some(now) = when(open) else { return true };
            let kind = &kinds_of(session).kinds[open.kind];
            let outcome = self.stuck.settle(&Closing { open, kind, session, counters: &self.counters, now }, log);
            if let Some(interaction) = listing.store.edit(open) {
                if let Some((from, _)) = open.hooks {
                    add_hooks(interaction, session, from, session.replay().cursor_at(now));
                }
                interaction.outcome = outcome;
                interaction.is_from_pick = self.counters.show_a_pick();
            }
            listing.store.close(open);
            false
        });
        self.open_kinds = self.open.iter().fold(0, |kinds, open| kinds | 1 << open.kind);
        self.next_due = self.next_due.min(self.stuck.due());
    }

    fn push(&mut self, open: OpenInteraction) {
        self.open_kinds |= 1 << open.kind;
        self.next_due = self.next_due.min(open.due());
        self.open.push(open);
    }

    pub(in crate::analysis) fn see(
        &mut self,
        observed: &ObservedMessage<'_>,
        listing: &mut Listing,
        log: &mut FindingLog,
    ) {
        let ObservedMessage { session, header, message, .. } = observed;
        if let Some(number) = message.counter() {
            self.counters.see(header.direction, number);
        }
        if !matches!(listing.store, InteractionStore::Nothing) {
            self.item_places.see(observed);
        }
        let Some(message_type) = message.kind.map(|kind| kind.id) else { return };
        let kinds = kinds_of(*session);
        let uses = kinds.uses(message_type);
        if uses.request_of == 0 && uses.step_of & self.open_kinds == 0 && !uses.interrupts {
            return;
        }
        let player = session.player_at(observed.cursor());
        let candidate = Candidate { observed, kinds, message_type, fields: kinds.read(message), player };
        let claims = self.claims(&candidate, uses.step_of);
        let reason = |claim: &Claim<'_>| kinds.reason(claim.pattern, message);
        let is_refusal = |claim: &Claim<'_>| claim.rule.role == Role::Refusal || reason(claim).is_some();
        let winner = winner(&claims, &self.open, header.time, is_refusal);
        if let Some(winner) = winner.filter(|winner| winner.ends(&self.open))
            && let Some(reason) = reason(&winner)
        {
            self.note_refusal(&claims, winner.place, reason);
        }
        let takers = Claims::from_iter(claims.iter().copied().filter(|claim| claim.rule.is_shared).chain(winner));
        for claim in &takers {
            self.add_step(claim.place, claim.pattern, &candidate, listing);
        }
        if uses.interrupts {
            let mut places = 0..;
            let has_taken = |place| takers.iter().any(|claim| Some(claim.place) == place);
            self.close(*session, listing, log, |_| (!has_taken(places.next())).then_some(header.time));
        }
        if winner.is_none() && candidate.fields.is_whole && observed.rejection().is_none() {
            self.start(&candidate, uses.request_of, listing, log);
        }
    }

    /// Each open interaction that has a rule for the message, with the first such rule.
    fn claims<'a>(&self, candidate: &Candidate<'a>, step_of: u64) -> Claims<'a> {
        let now = candidate.observed.header.time;
        let claim = |(place, open): (usize, &OpenInteraction)| {
            let kind = &candidate.kinds.kinds[open.kind];
            let parties = Parties { player: candidate.player, ..open.parties };
            let pattern = kind.steps(candidate.message_type).iter().find(|pattern| {
                open.allows(kind, &kind.rules[pattern.rule], now) && pattern.fits(&candidate.fields, parties)
            })?;
            Some(Claim { place, kind, rule: &kind.rules[pattern.rule], pattern })
        };
        self.open.iter().enumerate().filter(|(_, open)| step_of >> open.kind & 1 != 0).filter_map(claim).collect()
    }

    /// Tells the earlier requests that wait for the same message that it came as a refusal of a later one.
    fn note_refusal(&mut self, claims: &[Claim<'_>], refused: usize, reason: String) {
        for claim in claims.iter().filter(|claim| claim.place < refused && claim.rule.role != Role::Step) {
            let (count, first) = self.open[claim.place].later_refusals.get_or_insert_with(|| (0, reason.clone()));
            *count += u32::from(*first == reason);
        }
    }

    /// Starts an interaction of the first of these kinds that takes the message for a request.
    fn start(&mut self, candidate: &Candidate<'_>, request_of: u64, listing: &mut Listing, log: &mut FindingLog) {
        let observed = candidate.observed;
        let MessageHeader { time, frame, .. } = observed.header;
        let parties = Parties { player: candidate.player, ..Parties::default() };
        let mut kinds = candidate.kinds.kinds.iter().enumerate().filter(|(place, _)| request_of >> place & 1 != 0);
        let request = kinds.find_map(|(place, kind)| {
            let fits = |pattern: &&Pattern| pattern.fits(&candidate.fields, parties);
            Some((place, kind, kind.requests(candidate.message_type).iter().find(fits)?))
        });
        let Some((place, kind, pattern)) = request else { return };
        let mut new = OpenInteraction::new(place, kind, time, self.counters.events_missing());
        new.request = Some((observed.header, pattern.rule));
        new.parties = pattern.bind(&candidate.fields, parties);

        // What the target does next counts for the new request. Only a kill still waits for its corpse.
        let mut excess = self.open.len() >= MOST_OPEN;
        self.close(observed.session, listing, log, |open| {
            let is_same = open.kind == place && open.parties.target == new.parties.target;
            let is_over = || open.ended.is_some() && open.outcome() != Outcome::Killed;
            let is_replaced = is_same && (is_over() || open.is_overdue(kind, time));
            (std::mem::take(&mut excess) || is_replaced).then_some(time)
        });
        listing.store.add(&mut new, kind, observed.session, observed.cursor(), frame);
        if let Some(interaction) = listing.store.edit(&new).filter(|_| kind.goes_by_place) {
            let place_of = |item| self.item_places.of(item, candidate.player, observed);
            interaction.target_place = new.parties.target.and_then(place_of);
        }
        self.push(new);
        self.add_step(self.open.len() - 1, pattern, candidate, listing);
    }

    fn add_step(&mut self, place: usize, pattern: &Pattern, candidate: &Candidate<'_>, listing: &mut Listing) {
        let Candidate { observed, kinds, fields, player, .. } = candidate;
        let open = &mut self.open[place];
        let kind = &kinds.kinds[open.kind];
        open.parties = pattern.bind(fields, Parties { player: *player, ..open.parties });
        open.take(kind, &kind.rules[pattern.rule], observed, kinds.reason(pattern, &observed.message));
        list_step(open, pattern.rule, candidate, listing);
        self.next_due = self.next_due.min(open.due());
    }
}

fn kinds_of(session: Session<'_>) -> &InteractionKinds {
    session.replay().schema().interaction_kinds()
}

fn list_step(open: &mut OpenInteraction, rule: usize, candidate: &Candidate<'_>, listing: &mut Listing) {
    let Listing { store, summarizer } = listing;
    let Some(interaction) = store.edit(open) else { return };
    let observed = candidate.observed;
    let now = observed.header.time;
    let delay = now - open.start;
    let is_asked_by_client = open.request.is_none_or(|(request, _)| request.direction == Direction::ToServer);
    if is_asked_by_client && observed.header.direction == Direction::ToClient {
        interaction.answer.get_or_insert(delay);
    }
    interaction.entity = open.parties.target;
    interaction.outcome = open.outcome();

    let is_repeat = open.rules_seen >> rule & 1 != 0;
    open.rules_seen |= 1 << rule;
    if is_repeat && interaction.steps.len() >= MOST_STEPS {
        return;
    }
    let is_request = candidate.kinds.kinds[open.kind].rules[rule].is_request;
    let entity = if is_request { open.parties.target } else { candidate.fields.subject };
    let party = match entity {
        None => Party::Unrelated,
        _ if entity == open.parties.player => Party::Player,
        _ if entity == open.parties.target => Party::Target,
        _ if entity == open.parties.other => Party::Other,
        _ => Party::Unrelated,
    };
    let is_dropped = observed.rejection().is_some();
    interaction.end = observed.cursor();
    interaction.steps.push(InteractionStep {
        at: observed.cursor(),
        delay,
        message: observed.header.id,
        is_hook: false,
        entity,
        text: summarizer.as_ref().map(|it| wording::step_text(observed, it, open.opened)).unwrap_or_default(),
        message_type: candidate.message_type,
        rule: rule as u8,
        party,
        is_dropped,
    });
    if let Some(cycle) = observed.cycle().filter(|_| party == Party::Target && !is_dropped) {
        open.opened = open.opened.or(Some(now)).filter(|_| cycle == MotionCommand::ON);
        if summarizer.is_some() && candidate.kinds.kinds[open.kind].has_hooks {
            open.hooks = Some((open.hooks.map_or(observed.before(), |(from, _)| from), now + SWING));
        }
    }
}
