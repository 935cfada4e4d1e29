//! Lost packets, as an explanation for messages that are missing.

use std::collections::BTreeMap;

use super::events::event_number;
use crate::analysis::observed::millis;
use crate::types::reasons::CUT_PACKET;
use crate::types::{Direction, Finding, Held, MessageId, SessionId, Time};
use crate::world::{Replay, Session};

/// A message can overtake another by this much.
const OVERTAKING: Time = millis(1000);
/// A gap is noticed at the next packet of its connection, and an idle server sends one every two seconds.
const NOTICE: Time = millis(3000);
/// How many losses in one span of time are compared.
const MOST_COMPARED: usize = 64;
/// How far to look either way from a loss for game events: in messages, and in time.
const EVENT_REACH: (u32, Time) = (500, millis(120_000));
/// How many game events can overtake one.
const MOST_OVERTAKING: u32 = 16;

/// The losses that may have held a message.
#[derive(Default)]
pub(super) struct LossIndex {
    /// The place of each among the transport's findings.
    places: BTreeMap<(SessionId, Direction, Time), usize>,
    /// How many of the transport's findings have been looked at.
    seen: usize,
}

impl LossIndex {
    /// The latest loss in a span of time. One that only the recorder may have suffered comes first, since the receiver
    /// may then have the message.
    pub(super) fn between<'a>(
        &mut self,
        session: Session<'a>,
        direction: Direction,
        [from, to]: [Time; 2],
    ) -> Option<&'a Finding> {
        let findings = session.replay().transport_findings();
        for (place, finding) in findings.iter().enumerate().skip(self.seen) {
            if let Some((session, loss)) =
                finding.session.zip(finding.loss).filter(|(_, loss)| loss.held != Held::Nothing)
            {
                self.places.insert((session, loss.direction, finding.time), place);
            }
        }
        self.seen = findings.len();
        let key = |time| (session.id(), direction, time);
        let near = self.places.range(key(from.min(to) - OVERTAKING)..=key(to + NOTICE)).rev().take(MOST_COMPARED);
        near.map(|(_, &place)| &findings[place]).min_by_key(|finding| is_real(finding))
    }
}

/// Whether a finding tells of packets that their receiver is known to lack.
pub(super) fn is_real(finding: &Finding) -> bool {
    finding.loss.is_some_and(|loss| loss.is_real)
}

/// A sentence, with a space before it, that blames a loss if there is one.
pub(in crate::analysis) fn blame(loss: Option<&Finding>, what: &str) -> String {
    let Some(loss @ Finding { frame, .. }) = loss else { return String::new() };
    match is_real(loss) {
        _ if loss.kind == CUT_PACKET.kind => {
            format!(" The part of frame {frame} that was cut off could have held {what}.")
        }
        true => format!(" A packet that was lost before frame {frame} could have held {what}."),
        false => format!(" A lost packet before frame {frame} could have held {what}, and the client may have got it."),
    }
}

/// Adds what the game events' counter shows of a loss, where the server's message numbers show nothing.
pub(super) fn with_events(replay: &Replay, finding: &Finding) -> Finding {
    let mut finding = finding.clone();
    let is_unknown =
        finding.loss.is_some_and(|loss| loss.held == Held::Unknown && loss.direction == Direction::ToClient);
    if is_unknown && events_go_on(replay, &finding) == Some(true) {
        finding.text += " No game event was: their counter goes on unbroken.";
    }
    finding
}

fn events_go_on(replay: &Replay, loss: &Finding) -> Option<bool> {
    let (count, span) = EVENT_REACH;
    let start = MessageId(replay.messages_of_frame(loss.frame).start().saturating_sub(count));
    let near = replay.raw_messages_after(start).take(2 * count as usize);
    let near = near.filter(|(header, _)| Some(header.session) == loss.session && header.time <= loss.time + span);
    let events = Vec::from_iter(near.filter_map(|(header, bytes)| {
        Some((header.frame, event_number(&replay.schema().identify(header.direction, bytes), bytes)?.1))
    }));
    let numbers = || events.iter().map(|&(_, number)| number);
    let before = events.iter().filter(|(frame, _)| *frame < loss.frame).map(|&(_, number)| number).max()?;
    let lowest = numbers().min()?.max(before.saturating_sub(MOST_OVERTAKING));
    let after = numbers().filter(|&number| number > before).min()?;
    Some((lowest..after).all(|wanted| numbers().any(|number| number == wanted)))
}
