//! Whether the two ends of a connection go on sending, and go on acknowledging.
//!
//! An extract, or a capture of picked messages, has silences that never were. So what is noticed here waits until the
//! capture has shown whether it is whole.

use std::collections::VecDeque;

use super::connection::parties;
use super::frame_place::FramePlace;
use crate::types::reasons::{ACK_STALLED, SILENCE};
use crate::types::{Direction, Finding, Time, counted};

/// Each end sends every two seconds, and an idle open client every twenty.
pub(super) const LONG_SILENCE: Time = Time(30_000_000_000);
/// ACE drops a client that it has not heard for this long.
const TIME_OUT: Time = Time(60_000_000_000);
/// A lost packet holds an acknowledgement back for a second or two.
const LONG_STALL: Time = Time(10_000_000_000);
const STALLED_ACKS: u32 = 3;
/// So many packets show that their sender is at work.
const MANY_PACKETS: u32 = 10;

/// What one packet says of those that its sender has received.
#[derive(Clone, Copy)]
pub(super) struct Receipt {
    /// The latest acknowledgement before this packet.
    pub(super) earlier: u32,
    /// That of this packet.
    pub(super) acknowledged: Option<u32>,
    /// The highest number that the other end has sent.
    pub(super) sent: u32,
}

/// The packets that an end has sent since its acknowledgement last advanced, while there was more to acknowledge.
struct Stall {
    since: FramePlace,
    packets: u32,
    acks: u32,
    is_noticed: bool,
}

#[derive(Default)]
struct End {
    last_heard: Option<FramePlace>,
    /// How many packets it has sent since the other end's last.
    in_a_row: u32,
    /// How many of its packets acknowledge one.
    acks: u32,
    stall: Option<Stall>,
}

/// A finding that holds only if the capture is whole.
pub(super) struct Suspicion {
    pub(super) finding: Finding,
    pub(super) until: Time,
    /// No extract looks like this, so it holds even if the connection has shown no sign of being live.
    pub(super) is_plain: bool,
}

#[derive(Default)]
pub(super) struct Liveness {
    /// By [`Direction`].
    ends: [End; 2],
    suspicions: VecDeque<Suspicion>,
}

impl Liveness {
    /// Takes a packet that is no step of a handshake. `follows_gap` says that packets before it are missing.
    #[inline]
    pub(super) fn hear(&mut self, direction: Direction, now: FramePlace, receipt: Receipt, follows_gap: bool) {
        let side = direction as usize;
        if self.ends[side].last_heard.is_some_and(|last| now.time - last.time >= LONG_SILENCE) {
            self.end_silence(direction, now, follows_gap);
        }
        self.ends[1 - side].in_a_row = 0;
        let end = &mut self.ends[side];
        end.last_heard = Some(now);
        end.in_a_row = end.in_a_row.saturating_add(1);
        // An acknowledgement of 1 says that nothing has come yet.
        end.acks = end.acks.saturating_add(u32::from(receipt.acknowledged > Some(1)));

        if receipt.earlier >= receipt.sent || receipt.acknowledged.is_some_and(|number| number != receipt.earlier) {
            end.stall = None;
            return;
        }
        let stall = end.stall.get_or_insert(Stall { since: now, packets: 0, acks: 0, is_noticed: false });
        stall.packets = stall.packets.saturating_add(1);
        stall.acks = stall.acks.saturating_add(u32::from(receipt.acknowledged.is_some()));
        if now.time - stall.since.time >= LONG_STALL && !stall.is_noticed {
            self.judge_stall(direction, now, receipt);
        }
    }

    /// Whether acknowledgements pass, as they do in a recording of a real connection. An extract has only one.
    #[inline]
    pub(super) fn is_live(&self) -> bool {
        self.ends[0].acks.saturating_add(self.ends[1].acks) >= 2
    }

    pub(super) fn last_heard(&self, direction: Direction) -> Option<FramePlace> {
        self.ends[direction as usize].last_heard
    }

    #[inline]
    pub(super) fn has_suspicions(&self) -> bool {
        !self.suspicions.is_empty()
    }

    /// The oldest suspicion, if its time was over by `deadline`.
    pub(super) fn take_suspicion(&mut self, deadline: Time) -> Option<Suspicion> {
        self.suspicions.pop_front_if(|suspicion| suspicion.until <= deadline)
    }

    /// Notices an end that has fallen silent for good, while the other went on.
    pub(super) fn close(&mut self) {
        for direction in [Direction::ToServer, Direction::ToClient] {
            let other = self.ends[1 - direction as usize].last_heard;
            if let Some((last, end)) = self.last_heard(direction).zip(other)
                && end.time - last.time >= LONG_SILENCE
            {
                self.suspect_silence(direction, last, end.time, None);
            }
        }
    }

    #[cold]
    fn end_silence(&mut self, direction: Direction, now: FramePlace, follows_gap: bool) {
        let Some(last) = self.last_heard(direction) else { return };
        // A capture that lacks the other end does not show whether there was anything to answer.
        let Some(others_last) = &mut self.ends[1 - direction as usize].last_heard else { return };
        if now.time - others_last.time < LONG_SILENCE {
            return self.suspect_silence(direction, last, now.time, Some(now.frame));
        }
        let start = if others_last.frame > last.frame { *others_last } else { last };
        // The other end's silence is the same one, and is not told again.
        *others_last = now;
        self.ends.iter_mut().for_each(|end| end.stall = None);
        // If the numbers jump, it was the recorder that paused. Until acknowledgements have passed, nothing shows that
        // these two ends keep an idle connection busy.
        if !follows_gap && (self.is_live() || now.time - start.time >= TIME_OUT) {
            let text = format!("Both the client and the server are silent for {:.1} s.", now.time - start.time);
            let finding = SILENCE.at(start, text).leading_to("next packet", now.frame);
            self.suspicions.push_back(Suspicion { finding, until: now.time, is_plain: false });
        }
    }

    fn suspect_silence(&mut self, direction: Direction, last: FramePlace, until: Time, next: Option<u32>) {
        let (sender, receiver) = parties(direction);
        let unanswered = self.ends[1 - direction as usize].in_a_row;
        let is_silent = if next.is_some() { "is silent" } else { "falls silent for good: it sends nothing" };
        let text = format!(
            "The {sender} {is_silent} for {:.1} s, while the {receiver} sends {}.",
            until - last.time,
            counted(unanswered, "packet")
        );
        let finding = SILENCE.at(last, text).leading_to("next packet", next);
        let is_plain = direction == Direction::ToClient && unanswered >= MANY_PACKETS;
        self.suspicions.push_back(Suspicion { finding, until, is_plain });
    }

    #[cold]
    fn judge_stall(&mut self, direction: Direction, now: FramePlace, receipt: Receipt) {
        let end = &mut self.ends[direction as usize];
        let Some(stall) = &mut end.stall else { return };
        let span = now.time - stall.since.time;
        let has_stopped = end.acks >= 2 && stall.packets >= MANY_PACKETS && span >= LONG_SILENCE;
        if stall.acks < STALLED_ACKS && !has_stopped {
            return;
        }
        stall.is_noticed = true;
        let (sender, receiver) = parties(direction);
        let Receipt { earlier, sent, .. } = receipt;
        let text = format!(
            "The {sender}'s acknowledgement stops advancing: it stays at {earlier} for at least {span:.1} s, \
             though the {receiver} has sent packets up to {sent}."
        );
        let finding = ACK_STALLED.at(stall.since, text);
        self.suspicions.push_back(Suspicion { finding, until: now.time, is_plain: stall.acks >= STALLED_ACKS });
    }
}
