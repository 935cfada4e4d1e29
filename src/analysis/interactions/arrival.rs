//! What one message means to an interaction.

use super::InteractionKind::{Appraisal, ItemMove, Teleport, Use};
use super::Outcome;
use super::open::Open;
use super::roles::{Links, Role, WIELD};
use crate::analysis::Summarizer;
use crate::analysis::seen::Seen;
use crate::protocol::event::Event;
use crate::types::{Direction, Guid, MotionCommand, Movement, PhysicsState};
use crate::world::Handling;

/// One message on its way into an interaction.
pub(super) struct Arrival<'a> {
    pub(super) seen: &'a Seen<'a>,
    pub(super) role: Role,
    pub(super) links: Links,
    pub(super) summarizer: &'a Summarizer,
}

impl Arrival<'_> {
    pub(super) fn belongs_to(&self, open: &Open) -> bool {
        let (guid, listens) = (self.links.guid, open.listens(self.seen.header.time));
        let is_entity = guid.is_some() && guid == open.entity;
        let is_either = is_entity || guid.is_some() && guid == open.other;
        match (open.kind, self.role) {
            (Use | ItemMove, Role::Motion) if self.approach().is_some() => {
                open.answered.is_none()
                    && self
                        .approach()
                        .is_some_and(|(_, goal)| goal.is_none() || goal == open.entity || goal == open.other)
            }
            (Use, Role::Motion | Role::State | Role::Switch | Role::ContentsEnd) => {
                is_entity && (listens || open.opened.is_some() || open.effect.is_some() && open.moved.is_some())
            }
            (Use, Role::Contents | Role::Reaction | Role::Moved) => is_either && listens,
            (Use | ItemMove, Role::Notice) => open.answered.is_none(),
            (Teleport, Role::Notice) => open.answered.is_none() && !open.reacted,
            (Teleport, Role::LoginComplete) => open.answered.is_none() && open.reacted,
            (Teleport, Role::State) => open.answered.is_none() && open.reacted && is_entity,
            (Teleport, Role::Position) => {
                open.reacted
                    && !open.approached
                    && is_entity
                    && self.seen.apply_outcomes.iter().all(|it| it.handling == Handling::Unknown)
            }
            (Appraisal, Role::Appraised) => open.answered.is_none() && is_entity,
            (Appraisal, Role::AppraisalDone) => open.answered.is_none(),
            (ItemMove, Role::Moved) => {
                listens && (is_entity || is_either && self.seen.message.name() == "SetStackSize")
            }
            (ItemMove, Role::Reaction) => listens && is_entity,
            (ItemMove, Role::MoveFailed) => open.answered.is_none() && (is_entity || guid.is_none()),
            _ => false,
        }
    }

    /// How the own player is steered, and towards what.
    fn approach(&self) -> Option<(&'static str, Option<Guid>)> {
        let steering = match self.seen.movement()? {
            Movement::MoveTo { target, .. } => ("move", *target),
            Movement::TurnTo { target, .. } => ("turn", *target),
            Movement::State(_) => return None,
        };
        let player = self.seen.session.player_at(self.seen.cursor());
        (self.links.guid == player).then_some(steering)
    }

    /// Notes what the message means for the interaction, and returns the text of its step.
    pub(super) fn apply(&self, open: &mut Open) -> String {
        let (now, links) = (self.seen.header.time, &self.links);
        open.reacted |= open.kind != Teleport
            && self.approach().is_none()
            && !matches!(self.role, Role::Request(..) | Role::Notice);
        open.complaint = open.complaint.take().or_else(|| links.complaint.clone());
        if let Some(effect) = self.effect(open).filter(|_| open.listens(now)) {
            open.effect = Some(effect);
        }
        if self.is_last_word(open) {
            open.answered.get_or_insert(now);
        }
        match self.role {
            Role::Motion => return self.motion(open),
            Role::Teleport => open.reacted = true,
            Role::Position => open.approached = true,
            Role::Appraised if links.failed => open.complaint = Some("the appraisal failed".to_owned()),
            Role::AppraisalDone => _ = open.complaint.get_or_insert_with(|| "no appraisal was sent".to_owned()),
            Role::MoveFailed => _ = open.complaint.get_or_insert_with(|| "no reason is given".to_owned()),
            Role::Moved if open.kind == ItemMove => open.complaint = None,
            _ => {}
        }
        self.text()
    }

    /// The outcome that it gives. An entity's first motion outweighs what comes with it.
    fn effect(&self, open: &Open) -> Option<Outcome> {
        let (is_first, has_moved) = (open.effect.is_none(), open.moved.is_some());
        let effect = match (open.kind, self.role, self.seen.cycle()) {
            (Use, Role::Motion, Some(MotionCommand::ON)) if !has_moved => Outcome::Opened,
            (Use, Role::Motion, Some(MotionCommand::OFF)) if !has_moved => Outcome::Closed,
            (Use, Role::Contents, _) if is_first => Outcome::Opened,
            (Use, Role::ContentsEnd, _) if is_first => Outcome::Closed,
            (Use, Role::Switch, _) if is_first && self.links.locked == Some(false) => Outcome::Unlocked,
            (Teleport, Role::State, _) if self.reveals() => Outcome::Arrived,
            _ => return None,
        };
        Some(if self.seen.rejection().is_some() {
            Outcome::Dropped(self.seen.message.name().to_owned())
        } else {
            effect
        })
    }

    fn is_last_word(&self, open: &Open) -> bool {
        match (open.kind, self.role) {
            (_, Role::UseDone | Role::Appraised | Role::AppraisalDone | Role::MoveFailed)
            | (Teleport, Role::Notice) => true,
            // An item on the ground goes into the pack on its way to the hand.
            (ItemMove, Role::Moved) => open.verb != WIELD || self.seen.message.name() == "WieldObject",
            (Teleport, Role::State) => self.reveals() && self.seen.rejection().is_none(),
            _ => false,
        }
    }

    /// Whether it takes the player out of portal space.
    fn reveals(&self) -> bool {
        matches!(self.seen.event, Some(Event::SetState { state, .. }) if !state.contains(PhysicsState::HIDDEN))
    }

    fn motion(&self, open: &mut Open) -> String {
        let (seen, now) = (self.seen, self.seen.header.time);
        let who = self.links.guid.map(|guid| seen.name_of(guid)).unwrap_or_default();
        if let Some((verb, goal)) = self.approach() {
            open.approached = true;
            let goal = goal.map(|guid| format!(" to {}", seen.name_of(guid))).unwrap_or_default();
            return format!("UpdateMotion tells {who} to {verb}{goal}");
        }
        let text = match (seen.cycle(), open.opened) {
            (Some(MotionCommand::ON), _) => format!("UpdateMotion tells {who} to open (On)"),
            (Some(MotionCommand::OFF), Some(opened)) => {
                format!("UpdateMotion tells {who} to close (Off), {:.1} s after it opened", now - opened)
            }
            (Some(MotionCommand::OFF), None) => format!("UpdateMotion tells {who} to close (Off)"),
            _ => self.text(),
        };
        if seen.rejection().is_none() && seen.cycle().is_some() {
            let opens = seen.cycle() == Some(MotionCommand::ON) && open.listens(now);
            open.opened = open.opened.or(Some(now)).filter(|_| opens);
            open.moved = Some(now);
            open.hooks_after.get_or_insert(seen.before());
        }
        text
    }

    /// The message's type, whom it is about, and its summary.
    fn text(&self) -> String {
        let (seen, kind) = (self.seen, self.seen.message.name());
        if matches!(self.role, Role::UseDone | Role::AppraisalDone) && self.links.complaint.is_none() {
            return kind.to_owned();
        }
        let summary = self.summarizer.summarize(seen.session.replay(), &seen.header, seen.bytes);
        let link = if seen.header.direction == Direction::ToServer { "on" } else { "for" };
        let who = summary.entity.map(|guid| format!(" {link} {}", seen.name_of(guid))).unwrap_or_default();
        format!("{kind}{who}{}{}", if summary.text.is_empty() { "" } else { ": " }, summary.text)
    }
}
