//! What is wrong or worth a note in a session's messages. [`Checks`] raises findings, and [`Log`] groups them.

mod apply_outcomes;
mod bystanders;
mod doors;
pub(super) mod kinds;
mod log;
mod motions;
mod recent;
#[cfg(test)]
mod tests;

pub(super) use apply_outcomes::Memory;
pub(crate) use log::{Group, Selection};
pub(super) use log::{Log, Site};

use super::code_text;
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
    let (decoded, name, site) = (message.validate(), message.name(), Site { replay, header, entity: None });
    if let Some(error) = left_out.or(decoded.error.as_deref()) {
        let effect = if left_out.is_some() { ", so the replay leaves it out" } else { "" };
        log.raise(&kinds::DECODE_ERROR, site, || format!("{name} cannot be decoded{effect}: {error}."));
    } else if message.kind.is_none() {
        let text = || format!("The schema has no {} message {}.", header.direction, code_text(message.code));
        log.raise(&kinds::UNKNOWN_MESSAGE, site, text);
    } else if decoded.unread > 0 {
        log.raise(&kinds::UNREAD_BYTES, site, || format!("{name} has {} bytes after its last field.", decoded.unread));
    }
}
