//! One client's way through the character screen and the script.

use super::link::Link;
use super::script::{Script, StepKind, is_teleport};
use super::{answers, code};
use crate::protocol::Code;
use crate::types::{Cursor, MessageId, Time};

/// Requests are ignored while this many fragments wait, so that a flood of them cannot fill the memory.
const LONGEST_BACKLOG: usize = 20_000;

/// What decides when a message is sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pace {
    /// Each client has a clock of its own, which runs this many times as fast as the recording's.
    Speed(f64),
    /// Every client is sent all up to the window's cursor.
    Cursor(Cursor),
}

/// Something that a client did, or failed to do, which the user should hear of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Milestone {
    Entered,
    LoggedOff,
    WaitedInVain { after_teleport: bool },
    Finished,
}

pub(super) struct Playback {
    account: String,
    /// `None` at the character screen.
    progress: Option<Progress>,
}

struct Progress {
    next_step: usize,
    /// The recording's time that has been reached, and the real time at which it was.
    reached: Time,
    reached_at: Time,
    last_sent: MessageId,
    /// Whether LoginComplete has come since the entry or the last teleport. It can come before it is waited for.
    is_loaded: bool,
    /// Some clients send no LoginComplete after a teleport. Once that is seen, they are not waited for again.
    ignores_teleports: bool,
    waiting_since: Option<Time>,
}

impl Playback {
    pub(super) fn new(account: String, script: &Script, link: &mut Link) -> Self {
        let playback = Self { account, progress: None };
        playback.show_characters(script, link);
        link.send(&answers::data_files_question());
        playback
    }

    fn show_characters(&self, script: &Script, link: &mut Link) {
        answers::character_screen(script.player, &script.name, &self.account).iter().for_each(|it| link.send(it));
    }

    /// Answers a message of the client's. Requests can come in any order, and again.
    pub(super) fn hear(&mut self, now: Time, request: Code, script: &Script, link: &mut Link) -> Option<Milestone> {
        if link.backlog() > LONGEST_BACKLOG {
            return None;
        }
        match (request, &mut self.progress) {
            (code::DATA_FILES_ANSWER, _) => link.send(&answers::nothing_to_patch()),
            (code::ENTER_WORLD_REQUEST, None) => link.send(&answers::ready_to_enter()),
            (code::ENTER_WORLD, None) => {
                self.progress = Some(Progress::new(now, script));
                return Some(Milestone::Entered);
            }
            (code::LOGIN_COMPLETE, Some(progress)) => {
                progress.is_loaded = true;
                progress.ignores_teleports = false;
            }
            (code::LOG_OFF, Some(_)) => {
                self.progress = None;
                link.send(&answers::logged_off());
                self.show_characters(script, link);
                return Some(Milestone::LoggedOff);
            }
            _ => {}
        }
        None
    }

    /// Gives the link what is due, as far as it has room. The client is waited for at most `patience`.
    pub(super) fn advance(
        &mut self,
        now: Time,
        script: &Script,
        pace: Pace,
        patience: Time,
        link: &mut Link,
    ) -> Option<Milestone> {
        let progress = self.progress.as_mut().filter(|progress| progress.next_step < script.steps.len())?;
        let elapsed = now - std::mem::replace(&mut progress.reached_at, now);
        let due = match pace {
            Pace::Speed(speed) => Cursor {
                time: progress.reached + Time::from_seconds(elapsed.seconds() * speed),
                message: MessageId(u32::MAX),
            },
            Pace::Cursor(cursor) => cursor,
        };
        while let Some(step) = script.steps.get(progress.next_step) {
            // Where a step holds playback up, the clock stops at it, and all later times shift.
            progress.reached = step.at.time.min(due.time).max(progress.reached);
            if step.at > due || !link.has_room() {
                return None;
            }
            match step.kind {
                StepKind::Send(ref message) => {
                    progress.is_loaded &= !is_teleport(message);
                    progress.last_sent = step.at.message;
                    link.send(message);
                }
                StepKind::AwaitLoginComplete { after_teleport } => {
                    // The window's cursor does not wait, so to wait here would only leave the client behind it.
                    let is_optional = progress.ignores_teleports || matches!(pace, Pace::Cursor(_));
                    if !(progress.is_loaded || after_teleport && is_optional) {
                        return progress.wait(now, patience, after_teleport);
                    }
                    progress.waiting_since = None;
                }
            }
            progress.next_step += 1;
        }
        Some(Milestone::Finished)
    }

    /// The last recorded message that the client was sent.
    pub(super) fn last_sent(&self) -> Option<MessageId> {
        self.progress.as_ref().map(|progress| progress.last_sent)
    }

    pub(super) fn status(&self, script: &Script) -> String {
        match &self.progress {
            None => "is at the character screen".to_owned(),
            Some(progress) if progress.next_step == script.steps.len() => "has been sent everything".to_owned(),
            Some(progress) if progress.waiting_since.is_some() => "is loading its surroundings".to_owned(),
            Some(progress) => format!("is at {:.1} s, after message {}", progress.reached, progress.last_sent),
        }
    }
}

impl Progress {
    fn new(now: Time, script: &Script) -> Self {
        Self {
            next_step: 0,
            reached: script.start,
            reached_at: now,
            last_sent: MessageId(0),
            is_loaded: false,
            ignores_teleports: false,
            waiting_since: None,
        }
    }

    fn wait(&mut self, now: Time, patience: Time, after_teleport: bool) -> Option<Milestone> {
        if now - *self.waiting_since.get_or_insert(now) < patience {
            return None;
        }
        self.waiting_since = None;
        self.ignores_teleports = after_teleport;
        self.next_step += 1;
        Some(Milestone::WaitedInVain { after_teleport })
    }
}
