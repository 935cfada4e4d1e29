//! The outcome of an interaction that takes no more steps, and the finding if a client is left waiting or refused.

use std::collections::VecDeque;

use super::Outcome;
use super::counters::Counters;
use super::open::{NO_REASON, OpenInteraction};
use super::wording::title;
use crate::analysis::findings::{FindingLog, FindingSite, blame};
use crate::analysis::observed::millis;
use crate::protocol::{InteractionKind, Rule};
use crate::transport::{EndingKind, LATEST_VERDICT};
use crate::types::reasons::{self, Reason};
use crate::types::{Cursor, Direction, Guid, MessageHeader, Time, counted};
use crate::world::Session;

/// A loss is noticed only when the sender's next packet comes.
const LOSS_IS_NOTICED: Time = millis(10_000);

/// The warnings of one session that wait to learn whether a lost packet could have held the answer.
#[derive(Default)]
pub(super) struct StuckRequests {
    waiting: VecDeque<StuckRequest>,
}

struct StuckRequest {
    reason: &'static Reason,
    request: MessageHeader,
    entity: Option<Guid>,
    text: String,
    /// The direction of the message that does not come.
    awaited_direction: Direction,
    /// When a lost answer would have been noticed.
    noticed: [Time; 2],
    lacks_an_event: bool,
}

/// An interaction at the moment when it stops taking steps.
pub(super) struct Closing<'a> {
    pub(super) open: &'a OpenInteraction,
    pub(super) kind: &'a InteractionKind,
    pub(super) session: Session<'a>,
    pub(super) counters: &'a Counters,
    pub(super) now: Time,
}

impl Closing<'_> {
    fn waited(&self) -> Time {
        self.now - self.open.progressed
    }

    /// Why it has no end, if the client waits for one.
    fn lack(&self) -> Option<Outcome> {
        let Self { open, kind, session, counters, .. } = *self;
        let awaited = open.awaited(kind)?;
        let patience = if open.is_answered { kind.end_within } else { kind.answer_within };
        let is_login = open.request.is_none();
        Some(if session.lacks(Direction::ToClient) {
            Outcome::Unrecorded
        } else if is_login && counters.have_begun() {
            Outcome::EndNotRecorded
        } else if is_login && let Some(reason) = self.refusal_by_packet() {
            Outcome::Refused(reason)
        } else if self.waited() < patience.min(kind.waits) {
            Outcome::Unfinished
        } else if session.lacks(awaited.direction) || counters.show_a_pick() {
            Outcome::EndNotRecorded
        } else if open.is_answered {
            Outcome::NeverEnds
        } else {
            Outcome::NoAnswer
        })
    }

    /// A server can turn a login down with no message. That is known only at the capture's end.
    fn refusal_by_packet(&self) -> Option<String> {
        let ending = self.session.traffic()?.ending.as_ref().filter(|_| self.waited() < self.kind.waits)?;
        (ending.kind == EndingKind::Refused).then(|| ending.net_error().unwrap_or_else(|| NO_REASON.to_owned()))
    }

    fn title(&self, request: &MessageHeader, rule: usize) -> String {
        let cursor = Cursor { time: request.time, message: request.id };
        title(&self.kind.rules[rule].title, self.open.parties, self.session, cursor)
    }

    fn stuck_text(&self, title: &str, awaited: &Rule) -> String {
        let open = self.open;
        let missing = awaited.awaited.as_deref().filter(|_| open.is_answered).unwrap_or("answer");
        let mut text = format!("{title} gets no {missing} in {:.0} s", self.waited());
        if let Outcome::Dropped(name) = open.outcome() {
            text += &format!(", and the client drops the {name} that comes");
        }
        text += ". ";
        text += awaited.stuck.as_deref().or(self.kind.stuck.as_deref()).unwrap_or_default();
        if let Some((count, reason)) = &open.later_refusals {
            let are = if *count == 1 { "is" } else { "are" };
            text += &format!(" The {} after it {are} refused: {reason}.", counted(count, "request"));
        }
        text
    }
}

impl StuckRequests {
    /// Returns the interaction's outcome.
    pub(super) fn settle(&mut self, closing: &Closing<'_>, log: &mut FindingLog) -> Outcome {
        let lack = closing.lack();
        let outcome = match (closing.open.outcome(), &closing.open.refusal) {
            (Outcome::Waiting, Some(refusal)) => Outcome::Refused(refusal.clone()),
            (Outcome::Waiting, None) => lack.clone().unwrap_or(Outcome::Done),
            (outcome, _) => outcome,
        };
        if closing.kind.stuck.is_some() {
            self.report(closing, lack, &outcome, log);
        }
        outcome
    }

    fn report(&mut self, closing: &Closing<'_>, lack: Option<Outcome>, outcome: &Outcome, log: &mut FindingLog) {
        let Closing { open, kind, session, counters, now } = *closing;
        let Some((request, rule)) = open.request else { return };
        let title = || closing.title(&request, rule);
        let site = FindingSite { replay: session.replay(), header: &request, entity: open.parties.target };
        match (lack.zip(open.awaited(kind)), outcome) {
            (Some((lack @ (Outcome::NoAnswer | Outcome::NeverEnds), awaited)), _) => {
                self.waiting.push_back(StuckRequest {
                    reason: match (&*kind.name, lack) {
                        ("use", _) => reasons::UNANSWERED,
                        ("hidden", _) => reasons::STAYS_HIDDEN,
                        (_, Outcome::NoAnswer) => reasons::NO_ANSWER,
                        _ => reasons::NEVER_ENDS,
                    },
                    request,
                    entity: site.entity,
                    text: closing.stuck_text(&title(), awaited),
                    awaited_direction: awaited.direction,
                    noticed: [open.start, now.min(open.progressed + kind.end_within + LOSS_IS_NOTICED)],
                    lacks_an_event: counters.events_missing() > open.events_missing,
                });
            }
            (Some((Outcome::EndNotRecorded, _)), _) if counters.show_a_pick() => {
                log.raise(reasons::ANSWER_NOT_RECORDED, site, || {
                    format!("{} has no end in the capture, which leaves out many of the session's messages.", title())
                });
            }
            (_, Outcome::Refused(why)) => {
                let reason = if &*kind.name == "use" { reasons::REFUSED } else { reasons::REQUEST_REFUSED };
                log.raise(reason, site, || format!("{} is refused: {why}", title()));
            }
            _ => {}
        }
    }

    /// When the next warning can be raised.
    pub(super) fn due(&self) -> Time {
        self.waiting.front().map_or(Time::MAX, |stuck| stuck.noticed[1] + LATEST_VERDICT)
    }

    /// Raises the warnings that no loss can still be told for.
    pub(super) fn pass_time(&mut self, session: Session<'_>, now: Time, log: &mut FindingLog) {
        while let Some(stuck) = self.waiting.pop_front_if(|stuck| stuck.noticed[1] + LATEST_VERDICT < now) {
            let StuckRequest { reason, request, entity, text, awaited_direction, noticed, lacks_an_event } = stuck;
            // What the client fails to send can also be for want of a message from the server.
            let loss = log.loss_between(session, awaited_direction, noticed);
            let loss = loss.or_else(|| log.loss_between(session, Direction::ToClient, noticed));
            let site = FindingSite { replay: session.replay(), header: &request, entity };
            // The client got the whole of a packet that the recorder cut.
            let is_cut = loss.is_some_and(|loss| loss.kind == reasons::CUT_PACKET.kind);
            let reason = if is_cut { reasons::ANSWER_NOT_RECORDED } else { reason };
            log.raise_after_loss(reason, site, loss, || match loss {
                None if lacks_an_event => {
                    text + " The game events' counter skips a number, so the answer may have been lost."
                }
                _ => text + &blame(loss, "the answer"),
            });
        }
    }
}
