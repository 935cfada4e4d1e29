//! Requests for packets that are neither sent again nor refused.

use std::collections::BTreeMap;

use super::connection::parties;
use super::frame_place::FramePlace;
use crate::types::reasons::RESEND_IGNORED;
use crate::types::{Direction, Finding, Time, counted};

/// How many packets can be awaited at once.
const MOST_AWAITED: usize = 256;
/// Retail answers a request within a second.
const PATIENCE: Time = Time(5_000_000_000);
/// So many requests for one packet are not all lost on the way.
const INSISTENT: u32 = 3;

#[derive(Clone, Copy)]
struct Request {
    first: FramePlace,
    last: FramePlace,
    count: u32,
}

/// The packets of one sender that its receiver has asked for, by their numbers.
#[derive(Default)]
pub(super) struct ResendRequests(BTreeMap<u32, Request>);

impl ResendRequests {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn ask(&mut self, number: u32, now: FramePlace) {
        if self.0.len() < MOST_AWAITED || self.0.contains_key(&number) {
            let request = self.0.entry(number).or_insert(Request { first: now, last: now, count: 0 });
            request.last = now;
            request.count = request.count.saturating_add(1);
        }
    }

    /// The packet has come, or was refused.
    #[inline]
    pub(super) fn answer(&mut self, number: u32) {
        if !self.is_empty() {
            self.0.remove(&number);
        }
    }

    /// Stops waiting for the packets that were last asked for by `deadline`, and tells of those that were ignored.
    ///
    /// `acknowledged` is the highest number that the receiver has, and `heard` the time of the sender's latest packet.
    pub(super) fn give_up(
        &mut self,
        deadline: Time,
        direction: Direction,
        acknowledged: u32,
        heard: Time,
    ) -> Option<Finding> {
        let is_ignored = |&(number, request): &(u32, Request)| {
            let insists = request.count >= INSISTENT && request.last.time - request.first.time >= PATIENCE;
            insists || acknowledged < number && heard - request.first.time >= PATIENCE
        };
        let due = self.0.extract_if(.., |_, request| request.last.time <= deadline);
        let ignored = Vec::from_iter(due.filter(is_ignored));
        let &(number, Request { first, last, count }) =
            ignored.iter().min_by_key(|(_, request)| request.first.frame)?;
        let (sender, receiver) = parties(direction);
        let times = match count {
            1 => "once".to_owned(),
            _ => format!("{count} times in {:.1} s", last.time - first.time),
        };
        let others = match ignored.len() - 1 {
            0 => String::new(),
            more => format!(" The same goes for {}.", counted(more, "other packet")),
        };
        let text = format!(
            "The {receiver} asks for packet {number} {times}, and the {sender} neither sends it again nor refuses it.{others}"
        );
        Some(RESEND_IGNORED.at(first, text).leading_to("last request", (count > 1).then_some(last.frame)))
    }
}
