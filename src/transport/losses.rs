//! What became of lost packets, and whether messages were lost with them.
//!
//! ACE and the clients number their messages one by one, so a number that never comes is a lost message. Retail's
//! servers skip numbers all the time, and theirs show nothing.

use super::connection::parties;
use super::counter::{Counter, Skipped};
use super::packet::Fragment;
use super::sequences::Gap;
use crate::types::reasons::LOST_PACKET;
use crate::types::{Direction, Finding, Held, Loss, Time, counted};

/// The fragment id of all that ACE sends.
const ACE_FRAGMENT_ID: u32 = 0x8000_0000;
/// A small message can overtake a large one by this much.
const OVERTAKING: Time = Time(1_000_000_000);

/// When a message came, and the number of the packet that completed it.
#[derive(Clone, Copy)]
struct Arrival {
    time: Time,
    packet: u32,
}

/// The numbers of the whole messages of one direction.
#[derive(Default)]
pub(super) struct MessageNumbers {
    counter: Counter<Arrival>,
    /// The first number, and when it came.
    first: Option<(u32, Time)>,
    /// The sender does not count one by one.
    is_irregular: bool,
    /// When the latest loss that has been reported was noticed.
    last_loss: Option<Time>,
}

impl MessageNumbers {
    /// Takes the fragment that completes a message, and the number of its packet.
    #[inline]
    pub(super) fn record(&mut self, fragment: &Fragment<'_>, packet: u32, direction: Direction, now: Time) {
        if self.is_irregular {
            return;
        }
        let (first, _) = *self.first.get_or_insert((fragment.sequence, now));
        let is_retail = direction == Direction::ToClient && fragment.id != ACE_FRAGMENT_ID;
        if is_retail
            || fragment.sequence >= first && !self.counter.record(fragment.sequence, Arrival { time: now, packet })
        {
            self.distrust();
        }
    }

    #[cold]
    pub(super) fn distrust(&mut self) {
        *self = Self { is_irregular: true, ..Self::default() };
    }

    #[inline]
    pub(super) fn has_skips(&self) -> bool {
        !self.counter.skipped().is_empty()
    }

    /// Forgets the skips from before `deadline`, whose losses must have been described.
    ///
    /// Returns the time of the first that no loss explains. From then on the capture is known to leave messages out.
    pub(super) fn give_up(&mut self, deadline: Time) -> Option<Time> {
        let mut unexplained = None;
        while let Some(run) = self.counter.give_up(|run| run.after.time + OVERTAKING <= deadline) {
            let is_lost = self.last_loss.is_some_and(|loss| loss >= run.before.time - OVERTAKING);
            let may_precede_capture = self.first.is_some_and(|(_, start)| run.after.time <= start + OVERTAKING);
            if !is_lost && !may_precede_capture {
                unexplained.get_or_insert(run.before.time);
            }
        }
        unexplained
    }

    /// What a gap held, with a sentence that says how we know.
    fn held_by(&self, gap: &Gap, sender: &str, them: &str) -> (Held, String) {
        let noticed = gap.noticed.time;
        let is_near =
            |run: &&Skipped<Arrival>| (run.before.time - OVERTAKING..=run.after.time + OVERTAKING).contains(&noticed);
        let mut runs = Vec::from_iter(self.counter.skipped().iter().filter(is_near));
        // Where losses come close together, each has the skip that lies across it.
        let lies_across = |run: &&Skipped<Arrival>| run.before.packet < gap.first && gap.last < run.after.packet;
        if runs.iter().any(lies_across) {
            runs.retain(lies_across);
        }
        let is_enclosed = self.first.is_some_and(|(_, start)| start < noticed)
            && self.counter.highest().is_some_and(|(_, latest)| latest.time >= noticed);
        match runs[..] {
            [] if is_enclosed => {
                let text = format!("No message was lost with {them}: the {sender}'s message numbers go on unbroken.");
                (Held::Nothing, text)
            }
            [] => (
                Held::Unknown,
                format!("The {sender}'s message numbers do not show whether a message was lost with {them}."),
            ),
            [first, ..] => {
                let count: u64 = runs.iter().map(|run| run.count()).sum();
                let were = if count == 1 { "was" } else { "were" };
                let more = if runs.len() > 1 { " and more" } else { "" };
                let messages = counted(count, "message");
                (
                    Held::Messages,
                    format!("{messages} {were} lost there: the {sender}'s message numbers skip {first}{more}."),
                )
            }
        }
    }

    /// The finding for a gap. `acknowledged` is the highest packet number that the receiver says it has.
    pub(super) fn describe_loss(&mut self, gap: Gap, direction: Direction, acknowledged: u32) -> Finding {
        let (sender, receiver) = parties(direction);
        let Gap { first, last, noticed, request, refusal } = gap;
        let (packets, are, them) = match last - first {
            0 => (format!("Packet {first}"), "is", "it"),
            _ => (format!("Packets {first} to {last}"), "are", "them"),
        };
        let (is_real, outcome) = match (refusal, request) {
            (Some(frame), _) => (true, format!("the {sender} refused to send {them} again, in frame {frame}")),
            _ if acknowledged >= last => {
                (false, format!("the {receiver} acknowledged {them}, so the recorder missed {them}"))
            }
            (_, Some(frame)) => (true, format!("the {receiver} asks for {them} in frame {frame}, and no copy follows")),
            _ => (false, "no copy follows".to_owned()),
        };
        let (held, contents) = self.held_by(&gap, sender, them);
        self.last_loss = Some(noticed.time);
        let finding = LOST_PACKET.at(noticed, format!("{packets} from the {sender} {are} lost: {outcome}. {contents}"));
        Finding { loss: Some(Loss { direction, is_real, held }), ..finding }
            .leading_to("gap", noticed.frame)
            .leading_to("request", request)
            .leading_to("refusal", refusal)
    }
}
