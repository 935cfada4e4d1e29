//! What one message means to an interaction.

use super::InteractionKind::{Appraisal, ItemMove, Teleport, Use};
use super::Outcome;
use super::open::OpenInteraction;
use super::roles::{Links, Role, WIELD};
use crate::analysis::Summarizer;
use crate::analysis::observed::ObservedMessage;
use crate::protocol::event::Event;
use crate::types::{Direction, Guid, MotionCommand, Movement, PhysicsState};
use crate::world::Handling;

/// A message that may be a step of an interaction.
pub(super) struct StepCandidate<'a> {
    pub(super) observed: &'a ObservedMessage<'a>,
    pub(super) role: Role,
    pub(super) links: Links,
    pub(super) summarizer: &'a Summarizer,
}

impl StepCandidate<'_> {
    pub(super) fn belongs_to(&self, open: &OpenInteraction) -> bool {
        let guid = self.links.guid;
        let listens = open.listens(self.observed.header.time);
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
                    && self.observed.apply_outcomes.iter().all(|it| it.handling == Handling::Unknown)
            }
            (Appraisal, Role::Appraised) => open.answered.is_none() && is_entity,
            (Appraisal, Role::AppraisalDone) => open.answered.is_none(),
            (ItemMove, Role::Moved) => {
                listens && (is_entity || is_either && self.observed.message.name() == "SetStackSize")
            }
            (ItemMove, Role::Reaction) => listens && is_entity,
            (ItemMove, Role::MoveFailed) => open.answered.is_none() && (is_entity || guid.is_none()),
            _ => false,
        }
    }

    /// How the own player is steered, and towards what.
    fn approach(&self) -> Option<(&'static str, Option<Guid>)> {
        let steering = match self.observed.movement()? {
            Movement::MoveTo { target, .. } => ("move", *target),
            Movement::TurnTo { target, .. } => ("turn", *target),
            Movement::State(_) => return None,
        };
        let player = self.observed.session.player_at(self.observed.cursor());
        (self.links.guid == player).then_some(steering)
    }

    /// Notes what the message means for the interaction, and returns the text of its step.
    pub(super) fn apply(&self, open: &mut OpenInteraction) -> String {
        let now = self.observed.header.time;
        let links = &self.links;
        open.reacted |= open.kind != Teleport
            && self.approach().is_none()
            && !matches!(self.role, Role::Request(..) | Role::Notice);
        open.refusal = open.refusal.take().or_else(|| links.refusal.clone());
        if let Some(effect) = self.effect(open).filter(|_| open.listens(now)) {
            open.effect = Some(effect);
        }
        if self.ends(open) {
            open.answered.get_or_insert(now);
        }
        match self.role {
            Role::Motion => return self.motion(open),
            Role::Teleport => open.reacted = true,
            Role::Position => open.approached = true,
            Role::Appraised if links.failed => open.refusal = Some("the appraisal failed".to_owned()),
            Role::AppraisalDone => _ = open.refusal.get_or_insert_with(|| "no appraisal was sent".to_owned()),
            Role::MoveFailed => _ = open.refusal.get_or_insert_with(|| "no reason is given".to_owned()),
            Role::Moved if open.kind == ItemMove => open.refusal = None,
            _ => {}
        }
        self.text()
    }

    /// The outcome that the message shows. The entity's first motion replaces an outcome from any other message.
    fn effect(&self, open: &OpenInteraction) -> Option<Outcome> {
        let is_first = open.effect.is_none();
        let has_moved = open.moved.is_some();
        let effect = match (open.kind, self.role, self.observed.cycle()) {
            (Use, Role::Motion, Some(MotionCommand::ON)) if !has_moved => Outcome::Opened,
            (Use, Role::Motion, Some(MotionCommand::OFF)) if !has_moved => Outcome::Closed,
            (Use, Role::Contents, _) if is_first => Outcome::Opened,
            (Use, Role::ContentsEnd, _) if is_first => Outcome::Closed,
            (Use, Role::Switch, _) if is_first && self.links.locked == Some(false) => Outcome::Unlocked,
            (Teleport, Role::State, _) if self.reveals() => Outcome::Arrived,
            _ => return None,
        };
        Some(if self.observed.rejection().is_some() {
            Outcome::Dropped(self.observed.message.name().to_owned())
        } else {
            effect
        })
    }

    fn ends(&self, open: &OpenInteraction) -> bool {
        match (open.kind, self.role) {
            (_, Role::UseDone | Role::Appraised | Role::AppraisalDone | Role::MoveFailed)
            | (Teleport, Role::Notice) => true,
            // An item on the ground goes into the pack on its way to the hand.
            (ItemMove, Role::Moved) => open.verb != WIELD || self.observed.message.name() == "WieldObject",
            (Teleport, Role::State) => self.reveals() && self.observed.rejection().is_none(),
            _ => false,
        }
    }

    /// Whether it takes the player out of portal space.
    fn reveals(&self) -> bool {
        matches!(self.observed.event, Some(Event::SetState { state, .. }) if !state.contains(PhysicsState::HIDDEN))
    }

    fn motion(&self, open: &mut OpenInteraction) -> String {
        let observed = self.observed;
        let now = observed.header.time;
        let who = self.links.guid.map(|guid| observed.name_of(guid)).unwrap_or_default();
        if let Some((verb, goal)) = self.approach() {
            open.approached = true;
            let goal = goal.map(|guid| format!(" to {}", observed.name_of(guid))).unwrap_or_default();
            return format!("UpdateMotion tells {who} to {verb}{goal}");
        }
        let text = match (observed.cycle(), open.opened) {
            (Some(MotionCommand::ON), _) => format!("UpdateMotion tells {who} to open (On)"),
            (Some(MotionCommand::OFF), Some(opened)) => {
                format!("UpdateMotion tells {who} to close (Off), {:.1} s after it opened", now - opened)
            }
            (Some(MotionCommand::OFF), None) => format!("UpdateMotion tells {who} to close (Off)"),
            _ => self.text(),
        };
        if observed.rejection().is_none() && observed.cycle().is_some() {
            let opens = observed.cycle() == Some(MotionCommand::ON) && open.listens(now);
            open.opened = open.opened.or(Some(now)).filter(|_| opens);
            open.moved = Some(now);
            open.hooks_after.get_or_insert(observed.before());
        }
        text
    }

    /// The message's type, whom it is about, and its summary.
    fn text(&self) -> String {
        let observed = self.observed;
        let kind = observed.message.name();
        if matches!(self.role, Role::UseDone | Role::AppraisalDone) && self.links.refusal.is_none() {
            return kind.to_owned();
        }
        let summary = self.summarizer.summarize(observed.session.replay(), &observed.header, observed.bytes);
        let link = if observed.header.direction == Direction::ToServer { "on" } else { "for" };
        let who = summary.entity.map(|guid| format!(" {link} {}", observed.name_of(guid))).unwrap_or_default();
        format!("{kind}{who}{}{}", if summary.text.is_empty() { "" } else { ": " }, summary.text)
    }
}
