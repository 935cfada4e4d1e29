//! One interaction that can still get steps: how far it has come, which rules hold for it, and how long it waits.

use smallvec::{SmallVec, smallvec};

use super::Outcome;
use crate::analysis::observed::{ObservedMessage, millis};
use crate::protocol::{InteractionKind, Marks, Parties, Role, Rule};
use crate::types::{Cursor, Direction, MessageHeader, Time};

/// Retail sends an end, such as UseDone, and the rest of an answer on different queues, in either order.
const REORDERING: Time = millis(250);
pub(super) const NO_REASON: &str = "no reason is given";

pub(super) struct OpenInteraction {
    /// The place of its kind among the schema's.
    pub(super) kind: usize,
    /// Its place among the interactions, if it is listed.
    pub(super) index: Option<usize>,
    /// The request with the place of its rule. A login has none.
    pub(super) request: Option<(MessageHeader, usize)>,
    pub(super) start: Time,
    pub(super) parties: Parties,
    marks: Marks,
    /// When each mark was last set.
    marked: SmallVec<[Time; 8]>,
    /// When it started, or last gained a mark that it did not have.
    pub(super) progressed: Time,
    /// Whether the server has sent a step, or started it.
    pub(super) is_answered: bool,
    /// Whether the target or the other object has done anything.
    pub(super) has_reacted: bool,
    /// When the message that ends it came, such as UseDone.
    pub(super) ended: Option<Time>,
    /// The time after which it takes no more steps.
    pub(super) deadline: Time,
    /// What came of it, where a message has shown that.
    effect: Option<Outcome>,
    /// Why the server refused, if it has said.
    pub(super) refusal: Option<String>,
    /// How many later requests got the end that this one waits for as a refusal, and the reason of the first.
    pub(super) later_refusals: Option<(u32, String)>,
    /// How many numbers the game events' counter had skipped at its start.
    pub(super) events_missing: u64,
    /// Bit n is set once rule n has given it a step.
    pub(super) rules_seen: u64,
    /// Since when the target stands open.
    pub(super) opened: Option<Time>,
    /// The cursor after which the target's hooks are yet to be listed, and when that is due.
    pub(super) hooks: Option<(Cursor, Time)>,
}

impl OpenInteraction {
    pub(super) fn new(place: usize, kind: &InteractionKind, start: Time, events_missing: u64) -> Self {
        Self {
            kind: place,
            index: None,
            request: None,
            start,
            parties: Parties::default(),
            marks: Marks::ASKED,
            marked: smallvec![start; kind.mark_count],
            progressed: start,
            is_answered: false,
            has_reacted: false,
            ended: None,
            deadline: start + kind.waits,
            effect: None,
            refusal: None,
            later_refusals: None,
            events_missing,
            rules_seen: 0,
            opened: None,
            hooks: None,
        }
    }

    fn marks_allow(&self, rule: &Rule) -> bool {
        rule.after.is_none_or(|mark| self.marks.has(mark)) && self.marks.0 & rule.before.0 == 0
    }

    /// Until when a rule holds after the interaction has ended, if it has a `within`.
    fn follows_until(&self, rule: &Rule) -> Option<Time> {
        Some(self.marked[rule.after?] + rule.within?)
    }

    /// Whether a message that fits the rule would be its step now.
    pub(super) fn allows(&self, kind: &InteractionKind, rule: &Rule, now: Time) -> bool {
        if !self.marks_allow(rule) {
            return false;
        }
        match self.ended {
            _ if self.follows_until(rule).is_some_and(|until| now <= until) => true,
            // A second end that names no object is another request's.
            Some(ended) => now <= ended + REORDERING && (rule.role == Role::Step || rule.names_object),
            // A request that the server has ignored must not collect whatever comes by.
            None => {
                let is_telling = rule.names_object || rule.role != Role::Step || rule.sets != Marks::default();
                is_telling || self.is_answered || now - self.start <= kind.answer_within
            }
        }
    }

    /// Notes what a message means for it. `reason` is why the server refuses, if the message says.
    pub(super) fn take(
        &mut self,
        kind: &InteractionKind,
        rule: &Rule,
        observed: &ObservedMessage<'_>,
        reason: Option<String>,
    ) {
        let now = observed.header.time;
        if rule.direction == Direction::ToClient {
            self.is_answered = true;
            self.has_reacted |= rule.names_object && !rule.names_player;
        }
        let is_awaited_step = rule.awaited.is_some() && rule.role == Role::Step;
        if observed.rejection().is_some() {
            if rule.effect.is_some() || is_awaited_step {
                self.effect = Some(Outcome::Dropped(observed.message.name().to_owned()));
            }
            return;
        }
        self.effect.take_if(|effect| is_awaited_step && matches!(effect, Outcome::Dropped(_)));
        let ends = self.ended.is_none() && rule.role != Role::Step;
        if self.ended.is_none() {
            let unexplained = || (rule.role == Role::Refusal).then(|| NO_REASON.to_owned());
            self.refusal = self.refusal.take().or(reason).or_else(unexplained);
        }
        if let Some(effect) = rule.effect {
            let replaces = match self.effect {
                None | Some(Outcome::Done) => true,
                Some(Outcome::Cancelled) => Outcome::from(effect) == Outcome::Killed,
                Some(Outcome::Dropped(_)) => ends,
                Some(_) => false,
            };
            if replaces {
                self.effect = Some(effect.into());
            }
        }
        if ends {
            self.ended = Some(now);
        }
        self.set_marks(rule.sets, now);
        self.deadline = self.last_moment(kind);
    }

    fn set_marks(&mut self, marks: Marks, now: Time) {
        if marks.0 & !self.marks.0 != 0 {
            self.progressed = now;
        }
        self.marks.0 |= marks.0;
        self.marked.iter_mut().enumerate().filter(|(mark, _)| marks.has(*mark)).for_each(|(_, time)| *time = now);
    }

    fn last_moment(&self, kind: &InteractionKind) -> Time {
        let Some(ended) = self.ended else { return self.progressed + kind.waits };
        let possible = kind.rules.iter().filter(|rule| self.marks_allow(rule));
        possible.filter_map(|rule| self.follows_until(rule)).fold(ended + REORDERING, Time::max)
    }

    /// When time next matters to it.
    pub(super) fn due(&self) -> Time {
        self.hooks.map_or(self.deadline, |(_, due)| due.min(self.deadline))
    }

    /// The rule of the next message that the client waits for.
    pub(super) fn awaited<'a>(&self, kind: &'a InteractionKind) -> Option<&'a Rule> {
        let mut rules = kind.rules.iter().filter(|_| self.ended.is_none());
        rules.find(|rule| rule.awaited.is_some() && self.marks_allow(rule))
    }

    /// Whether it has waited so long that the answer to a like request, which it would share, cannot count as its own.
    pub(super) fn is_overdue(&self, kind: &InteractionKind, now: Time) -> bool {
        now - self.progressed >= kind.end_within
            && self.awaited(kind).is_some()
            && kind.rules.iter().any(|rule| rule.is_shared && rule.role != Role::Step)
    }

    pub(super) fn outcome(&self) -> Outcome {
        match (&self.effect, &self.refusal, self.ended) {
            (Some(Outcome::Done) | None, _, None) => Outcome::Waiting,
            (Some(effect), ..) => effect.clone(),
            (None, Some(refusal), _) => Outcome::Refused(refusal.clone()),
            (None, None, _) => Outcome::Done,
        }
    }
}
