//! Gaps in the counter of game events. The retail client puts events in order, and holds all that follow a gap.

use std::collections::VecDeque;

use super::losses::{blame, is_real};
use super::{FindingLog, FindingSite};
use crate::analysis::observed::{ObservedMessage, millis};
use crate::protocol::{Code, MessageView};
use crate::transport::{Counter, LATEST_VERDICT, Skipped};
use crate::types::{Direction, MessageId, Time, reasons};
use crate::world::Session;

/// An event can be this late, as when its packet is sent again.
const LATENESS: Time = millis(5000);

/// An entry into the world brings more events than this, PlayerDescription first.
const EVENTS_OF_ENTRY: u64 = 8;

/// Where an event came.
#[derive(Clone, Copy)]
struct Arrival {
    time: Time,
    message: MessageId,
}

#[derive(Default)]
pub(super) struct EventChecks {
    counter: Counter<Arrival>,
    recipient: Option<u32>,
    /// When the client last asked to enter the world, if no event has come since.
    entry: Option<Arrival>,
    /// The gaps of counts that have ended, which wait until lost packets are known.
    ended: VecDeque<Skipped<Arrival>>,
    /// The capture has the first event of an entry into the world.
    has_first_event: bool,
    /// It lacks all the events of the entry, without which no client could play. So its messages were picked.
    is_picked: bool,
}

/// The recipient and the number of a game event, from its envelope.
pub(super) fn event_number(message: &MessageView<'_>, bytes: &[u8]) -> Option<(u32, u32)> {
    let (Code::Event(_), [_, recipient, number, ..]) = (message.code, bytes.as_chunks().0) else { return None };
    Some((u32::from_le_bytes(*recipient), u32::from_le_bytes(*number)))
}

impl EventChecks {
    #[inline]
    pub(super) fn see(&mut self, observed: &ObservedMessage<'_>) {
        let now = Arrival { time: observed.header.time, message: observed.header.id };
        let Some((recipient, number)) = event_number(&observed.message, observed.bytes) else {
            if matches!(observed.message.name(), "CharacterEnterWorld" | "CharacterEnterWorldServerReady") {
                self.restart(now.time);
                self.entry = Some(now);
            }
            return;
        };
        // ACE addresses some events to no one.
        if recipient != 0 && self.recipient.replace(recipient).is_some_and(|earlier| earlier != recipient) {
            self.restart(now.time);
        }
        if let Some(entry) = self.entry.take() {
            // A character's first event is number 1.
            self.counter.record(0, entry);
        }
        self.has_first_event = self.has_first_event || number == 1 || observed.message.name() == "PlayerDescription";
        self.counter.record(number, now);
    }

    #[inline]
    pub(super) fn pass_time(&mut self, session: Session<'_>, now: Time, log: &mut FindingLog) {
        let is_due = |gap: &Skipped<Arrival>| gap.after.time + LATEST_VERDICT < now;
        while let Some(gap) = self.ended.pop_front_if(|gap| is_due(gap)).or_else(|| self.counter.give_up(is_due)) {
            self.is_picked |= !self.has_first_event && gap.first == 1 && gap.count() >= EVENTS_OF_ENTRY;
            report(&gap, self.is_picked, session, log);
        }
    }

    pub(super) fn finish(&mut self, session: Session<'_>, end: Time, log: &mut FindingLog) {
        self.restart(end);
        self.pass_time(session, Time::MAX, log);
    }

    /// Ends the count. A gap that has had no time to be filled is dropped.
    fn restart(&mut self, now: Time) {
        let counter = std::mem::take(&mut self.counter);
        self.ended.extend(counter.skipped().iter().filter(|gap| now - gap.after.time >= LATENESS));
    }
}

fn report(gap: &Skipped<Arrival>, is_picked: bool, session: Session<'_>, log: &mut FindingLog) {
    let replay = session.replay();
    let Some((header, _)) = replay.raw_message(gap.after.message) else { return };
    // The missing event may have overtaken the capture's first.
    let starts_late = session.traffic().is_some_and(|traffic| !traffic.login);
    if starts_late && gap.first > 1 && header.time - session.span()[0] < LATENESS {
        return;
    }
    let (events, never_come, are, them) = match gap.count() {
        1 => ("event", "never comes", "is", "it"),
        _ => ("events", "never come", "are", "them"),
    };
    let loss = log.loss_between(session, Direction::ToClient, [gap.before.time, header.time]);
    let (reason, consequence) = match session.is_whole_until(header.time) && !is_picked {
        false => (reasons::EVENT_NOT_RECORDED, " The capture may leave out messages that the client got."),
        true if loss.is_some_and(|loss| !is_real(loss)) => (reasons::EVENT_NOT_RECORDED, ""),
        true => (reasons::EVENT_GAP, " The retail client holds all later events behind such a gap."),
    };
    log.raise_after_loss(reason, FindingSite { replay, header: &header, entity: None }, loss, || {
        let fate =
            if reason == reasons::EVENT_GAP { never_come.to_owned() } else { format!("{are} not in the capture") };
        format!("Game {events} {gap} {fate}: the counter skips {them}.{consequence}{}", blame(loss, them))
    });
}
