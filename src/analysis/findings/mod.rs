//! What is wrong or worth a note in a session's messages. [`Checks`] raises findings, and [`FindingLog`] groups them.

mod bystanders;
mod decoding;
mod doors;
mod ending;
mod events;
mod forced;
mod groups;
mod invisible;
mod log;
mod losses;
mod merged;
mod motions;
mod movement;
mod recent;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod tests_of_stuck_clients;
mod updates;
mod warnings;

pub(crate) use ending::dismissal_reason;
pub(super) use log::{FindingLog, FindingSite, SortedFindings};
pub(crate) use log::{Group, Selection};
pub(super) use losses::blame;
pub(crate) use merged::MergedFindings;
pub(super) use movement::MovementPass;
pub(super) use updates::UpdateMemory;
pub(crate) use warnings::{WarningGroup, Warnings};

use self::decoding::DecodingProblem;
use super::observed::ObservedMessage;
use crate::protocol::{DecodeError, MessageView};
use crate::types::{MessageHeader, Time};
use crate::world::{Replay, Session};

/// The checks that must remember something of their session.
#[derive(Default)]
pub(super) struct Checks {
    updates: updates::UpdateChecks,
    doors: doors::DoorChecks,
    events: events::EventChecks,
    forced: forced::ForcedChecks,
}

impl Checks {
    pub(super) fn see(&mut self, observed: &ObservedMessage<'_>, memory: &mut UpdateMemory, log: &mut FindingLog) {
        self.updates.see(observed, memory, log);
        self.doors.see(observed);
        self.events.see(observed);
        self.forced.see(observed, log);
        motions::check(observed, log);
    }

    /// Makes the checks that were waiting for a time before `now`.
    #[inline]
    pub(super) fn pass_time(&mut self, session: Session<'_>, now: Time, log: &mut FindingLog) {
        self.updates.pass_time(session, now, log);
        self.doors.pass_time(session, now, log);
        self.events.pass_time(session, now, log);
        self.forced.pass_time(session, now, log);
    }

    pub(super) fn finish(&mut self, session: Session<'_>, end: Time, log: &mut FindingLog) {
        self.updates.pass_time(session, Time::MAX, log);
        self.doors.finish(session, end, log);
        self.events.finish(session, end, log);
        self.forced.pass_time(session, Time::MAX, log);
        if let Some(ending) = session.traffic().and_then(|traffic| traffic.ending.as_ref())
            && let Some(reason) = dismissal_reason(ending, session.replay().schema())
            && let Some(finding) = ending.finding(Some(&reason))
        {
            log.adopt(session.replay(), &finding);
        }
    }
}

/// `left_out` is why the replay could not act on the message, if it could not.
pub(super) fn check_decoding(
    replay: &Replay,
    header: &MessageHeader,
    message: &MessageView<'_>,
    left_out: Option<&DecodeError>,
    log: &mut FindingLog,
) {
    let decoded = message.validate();
    if let Some(problem) = left_out.map(DecodingProblem::LeftOut).or_else(|| DecodingProblem::of(message, &decoded)) {
        log.raise(problem.reason(), FindingSite { replay, header, entity: None }, || problem.text(message));
    }
}
