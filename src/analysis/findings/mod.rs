//! What is wrong or worth a note in a session's messages. [`Checks`] raises findings, and [`Log`] groups them.

mod apply_outcomes;
mod bystanders;
mod decoding;
mod doors;
mod groups;
mod log;
mod merged;
mod motions;
mod recent;
#[cfg(test)]
mod tests;
mod warnings;

pub(super) use apply_outcomes::Memory;
pub(crate) use log::{Group, Selection};
pub(super) use log::{Log, Site};
pub(crate) use merged::MergedFindings;
pub(crate) use warnings::{WarningGroup, Warnings};

use self::decoding::DecodingProblem;
use super::seen::Seen;
use crate::protocol::{DecodeError, Message};
use crate::types::{MessageHeader, Time};
use crate::world::{Replay, Session};

/// The checks that must remember something of their session.
#[derive(Default)]
pub(super) struct Checks {
    apply_outcomes: apply_outcomes::Rulings,
    doors: doors::Doors,
}

impl Checks {
    pub(super) fn see(&mut self, seen: &Seen<'_>, memory: &mut Memory, log: &mut Log) {
        self.apply_outcomes.see(seen, memory, log);
        self.doors.see(seen);
        motions::check(seen, log);
    }

    /// Makes the checks that were waiting for a time before `now`.
    #[inline]
    pub(super) fn pass_time(&mut self, session: Session<'_>, now: Time, log: &mut Log) {
        self.apply_outcomes.pass_time(session, now, log);
        self.doors.pass_time(session, now, log);
    }

    pub(super) fn finish(&mut self, session: Session<'_>, end: Time, log: &mut Log) {
        self.apply_outcomes.pass_time(session, Time::MAX, log);
        self.doors.finish(session, end, log);
    }
}

/// `left_out` is why the replay could not act on the message, if it could not.
pub(super) fn check_decoding(
    replay: &Replay,
    header: &MessageHeader,
    message: &Message<'_>,
    left_out: Option<&DecodeError>,
    log: &mut Log,
) {
    let decoded = message.validate();
    if let Some(problem) = left_out.map(DecodingProblem::LeftOut).or_else(|| DecodingProblem::of(message, &decoded)) {
        log.raise(problem.reason(), Site { replay, header, entity: None }, || problem.text(message));
    }
}
