//! One interaction that can still get steps: what it has heard, how long it waits, and how it comes out.

use super::{Interaction, InteractionKind, InteractionStep, Outcome};
use crate::analysis::findings::{Log, Site};
use crate::analysis::seen::{Seen, millis};
use crate::assets::HookEffect;
use crate::types::reasons;
use crate::types::{Cursor, Direction, Guid, MessageHeader, PhysicsState, Time};
use crate::world::{ClientEvent, Session, animation_label};

/// How long an answer can take, a long approach or a teleport included.
const PATIENCE: Time = millis(60_000);
/// Where the capture ends first, a request has had no answer after this much silence.
const SILENCE: Time = millis(3000);
/// And after this long in any case: ACE gives up an approach after 15 s.
pub(super) const LONGEST_APPROACH: Time = millis(20_000);
/// Retail sends UseDone and the rest of an answer on different queues, in either order.
const STRAGGLERS: Time = millis(250);
/// Time for a swing, its hooks, and the SetState that ends it.
const SWING: Time = millis(5000);
/// Chests close themselves after some minutes.
const LONGEST_OPEN: Time = millis(900_000);
/// Room for any true story. A creature that goes on moving must not make it longer.
const MOST_STEPS: usize = 40;
const MOST_HOOKS: usize = 8;

pub(super) struct Open {
    /// Its place among the interactions.
    pub(super) index: usize,
    pub(super) kind: InteractionKind,
    pub(super) verb: &'static str,
    pub(super) request: MessageHeader,
    /// The thing used, appraised or moved, or the player who teleports.
    pub(super) entity: Option<Guid>,
    /// The key that is used on it, or where it goes.
    pub(super) other: Option<Guid>,
    /// When its last word came: UseDone, or the like.
    pub(super) answered: Option<Time>,
    pub(super) approached: bool,
    /// Whether the entity has done anything; for a teleport, whether it has begun.
    pub(super) reacted: bool,
    /// What came of it, where a message has shown that.
    pub(super) effect: Option<Outcome>,
    pub(super) complaint: Option<String>,
    /// Since when the entity stands open, until it closes.
    pub(super) opened: Option<Time>,
    /// When the entity was last told to move.
    pub(super) moved: Option<Time>,
    /// The cursor after which the entity's hooks are yet to be listed.
    pub(super) hooks_after: Option<Cursor>,
}

impl Open {
    pub(super) fn new(index: usize, kind: InteractionKind, verb: &'static str, request: MessageHeader) -> Self {
        let (entity, other, answered, approached, reacted, effect, complaint, opened, moved, hooks_after) =
            Default::default();
        Self {
            index,
            kind,
            verb,
            request,
            entity,
            other,
            answered,
            approached,
            reacted,
            effect,
            complaint,
            opened,
            moved,
            hooks_after,
        }
    }

    pub(super) fn waits(&self, kind: InteractionKind) -> bool {
        self.kind == kind && self.answered.is_none()
    }

    /// Whether it still takes any message about its entity, and not only those of a swing.
    pub(super) fn listens(&self, now: Time) -> bool {
        self.answered.is_none_or(|answered| now <= answered + STRAGGLERS)
    }

    /// After this it takes no more steps.
    pub(super) fn end(&self) -> Time {
        let Some(answered) = self.answered else { return self.request.time + PATIENCE };
        let waits = [self.moved.map(|moved| moved + SWING), self.opened.map(|opened| opened + LONGEST_OPEN)];
        waits.into_iter().flatten().fold(answered + STRAGGLERS, Time::max)
    }

    /// When its hooks are due to be listed.
    pub(super) fn hooks_due(&self) -> Option<Time> {
        self.hooks_after.and(self.moved).map(|moved| moved + SWING)
    }

    pub(super) fn outcome(&self) -> Outcome {
        match (&self.effect, &self.complaint, self.answered) {
            (Some(effect), ..) => effect.clone(),
            (_, _, None) => Outcome::Waiting,
            (_, Some(complaint), _) => Outcome::Refused(complaint.clone()),
            _ => Outcome::Done,
        }
    }

    pub(super) fn add(&self, interaction: &mut Interaction, seen: &Seen<'_>, entity: Option<Guid>, mut text: String) {
        let delay = seen.header.time - self.request.time;
        if self.request.direction == Direction::ToServer && seen.header.direction == Direction::ToClient {
            interaction.answer.get_or_insert(delay);
        }
        if let Some(handling) = seen.rejection() {
            text += &format!(", but {handling}");
        }
        if interaction.steps.len() < MOST_STEPS || self.answered == Some(seen.header.time) {
            interaction.end = seen.cursor();
            interaction.steps.push(InteractionStep {
                at: seen.cursor(),
                delay,
                message: seen.header.id,
                is_hook: false,
                entity,
                text,
            });
        }
        interaction.outcome = self.outcome();
    }

    /// Adds the hooks of the animations that its steps started.
    pub(super) fn list_hooks(&mut self, interaction: &mut Interaction, session: Session<'_>, until: Cursor) {
        let (Some(from), Some(guid)) = (self.hooks_after.take(), self.entity) else { return };
        let mut hooks = Vec::new();
        let mut physics = session.entity_at(guid, from).and_then(|entity| entity.physics_state);
        session.follow(guid, from, until, |event| {
            if let ClientEvent::Physics(state, _) = event {
                physics = Some(state);
            }
            let ClientEvent::Hook(hook, cause) = event else { return };
            let is_ours = interaction.steps.iter().any(|step| step.message == cause.message);
            if !is_ours || hooks.len() == MOST_HOOKS || hook.effect == HookEffect::AnimationDone {
                return;
            }
            let effect = hook_deed(hook.effect, physics);
            let whose = if cause.is_inferred() { "the stand-in's" } else { "animation" };
            let (name, frame, animation) = (hook.effect.name(), hook.frame, animation_label(hook.animation));
            let text = format!("{name} hook {effect}, on frame {frame} of {whose} {animation}");
            let (at, delay) = (session.replay().settle(cause.at), cause.at.time - self.request.time);
            hooks.push(InteractionStep { at, delay, message: cause.message, is_hook: true, entity: Some(guid), text });
        });
        interaction.steps.extend(hooks);
        interaction.steps.sort_by_key(|step| (step.at.time, step.at.message.max(step.message), step.is_hook));
        interaction.end = interaction.steps.iter().map(|step| step.at).fold(interaction.end, Cursor::max);
    }

    /// Gives the last word, as of `now`.
    pub(super) fn close(mut self, interaction: &mut Interaction, session: Session<'_>, now: Cursor, log: &mut Log) {
        self.list_hooks(interaction, session, now);
        interaction.steps.shrink_to_fit();
        let waited = now.time - self.request.time;
        let limit = if interaction.answer.is_some() || self.reacted { LONGEST_APPROACH } else { SILENCE };
        let is_unrecorded = session.lacks(Direction::ToClient);
        let is_overdue = !is_unrecorded && self.answered.is_none() && waited >= limit;
        if interaction.outcome == Outcome::Waiting {
            interaction.outcome = match self.complaint {
                Some(complaint) => Outcome::Refused(complaint),
                None if is_unrecorded => Outcome::Unrecorded,
                None if is_overdue => Outcome::NoAnswer,
                None => Outcome::Unfinished,
            };
        }
        let (title, site) =
            (&interaction.title, Site { replay: session.replay(), header: &self.request, entity: self.entity });
        match &interaction.outcome {
            _ if self.kind != InteractionKind::Use => {}
            _ if is_overdue => log.raise(reasons::UNANSWERED, site, || {
                let what = if interaction.answer.is_some() { "UseDone" } else { "answer" };
                format!("{title} gets no {what} in {waited:.0} s. A client stays busy until UseDone.")
            }),
            Outcome::Refused(why) => log.raise(reasons::REFUSED, site, || format!("{title} is refused: {why}")),
            _ => {}
        }
    }
}

/// What a hook does to an entity whose PhysicsState, just before it, is `physics`.
fn hook_deed(effect: HookEffect, physics: Option<PhysicsState>) -> &'static str {
    let (flag, on) = match effect {
        HookEffect::Ethereal(on) => (PhysicsState::ETHEREAL, on),
        HookEffect::NoDraw(on) => (PhysicsState::NO_DRAW, on),
        _ => return "fires",
    };
    let is_so_already = physics.is_some_and(|state| state.contains(flag) == on);
    match (on, is_so_already) {
        (true, false) => "sets the flag",
        (false, false) => "clears the flag",
        (true, true) => "finds the flag already set",
        (false, true) => "finds the flag already clear",
    }
}
