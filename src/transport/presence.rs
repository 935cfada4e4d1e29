//! Whether a capture has both sides of a session.

use super::frame_place::FramePlace;
use super::packet::section::AckSequence;
use super::packet::{PacketView, flag};
use super::{SessionSummary, connection::parties};
use crate::types::Direction::{self, ToClient, ToServer};
use crate::types::reasons::MISSING_SIDE;
use crate::types::{Finding, Time};

/// Each side acknowledges every two seconds, so a shorter capture can miss one by chance.
const LONG_ENOUGH: Time = Time(3_000_000_000);
const ENOUGH_PACKETS: u64 = 10;

/// What a session's packets show of its two sides, by [`Direction`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Presence {
    /// The capture has packets from it. The handshake does not count, as a filter on one port lets part of it through.
    recorded: [bool; 2],
    /// The other side has answered packets from it.
    answered: [bool; 2],
    /// The session is made of whole messages, as from a log.
    is_of_messages: bool,
}

impl Presence {
    #[inline]
    pub(super) fn see(&mut self, view: &PacketView<'_>, direction: Direction) {
        if self.recorded == [true; 2] {
            return;
        }
        self.recorded[direction as usize] |= !view.header.has(flag::HANDSHAKE | flag::COMMAND);
        // An acknowledgement of 1 says that nothing has come yet.
        let acknowledges = view.section().is_some_and(|ack: AckSequence| ack.sequence > 1);
        self.answered[1 - direction as usize] |= acknowledges || view.header.has(flag::ECHO_RESPONSE);
    }

    pub(super) fn see_whole_message(&mut self, direction: Direction) {
        self.is_of_messages = true;
        self.recorded[direction as usize] = true;
    }

    /// Notes that a packet was sent in this direction, since a step of the handshake answers it.
    pub(super) fn infer(&mut self, direction: Direction) {
        self.answered[direction as usize] = true;
    }
}

impl SessionSummary {
    /// Whether it is made of whole messages, and so has no packets or addresses.
    pub(crate) fn is_of_messages(&self) -> bool {
        self.presence.is_of_messages
    }

    /// Whether packets were sent in this direction and the capture so far has none of them.
    ///
    /// A side that is merely silent, such as a server that answers no login, is not lacking.
    pub(crate) fn lacks(&self, direction: Direction) -> bool {
        let Presence { recorded, answered, is_of_messages } = self.presence;
        let side = direction as usize;
        if is_of_messages {
            return !recorded[side];
        }
        let is_long = self.end - self.start >= LONG_ENOUGH || self.packets >= ENOUGH_PACKETS;
        answered[side] && !recorded[side] && recorded[1 - side] && is_long
    }

    /// Settles at the end of the capture whether a side is missing, and gives the warning if so.
    pub(super) fn settle_sides(&mut self) -> Option<Finding> {
        self.missing_direction = [ToServer, ToClient].into_iter().find(|&way| self.lacks(way) && !self.asherons_call_2);
        // A program often logs only what it receives, and that is no fault.
        let (missing, present) = parties(self.missing_direction.filter(|_| !self.is_of_messages())?);
        let text = format!(
            "The {missing}'s side of session {} is missing: the {present} answers packets that were not recorded. \
             Record both directions of both server ports.",
            self.id
        );
        Some(MISSING_SIDE.at(FramePlace { frame: self.first_frame, time: self.start, session: Some(self.id) }, text))
    }
}
