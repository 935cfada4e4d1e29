//! One interaction that can still get steps: what has happened so far, how long it waits, and its outcome.

use super::{Interaction, InteractionKind, InteractionStep, Outcome};
use crate::analysis::findings::{FindingLog, FindingSite};
use crate::analysis::observed::{ObservedMessage, millis};
use crate::assets::HookEffect;
use crate::types::reasons;
use crate::types::{Cursor, Direction, Guid, MessageHeader, PhysicsState, Time};
use crate::world::{ClientEvent, Session, animation_label};

/// How long an answer can take, a long approach or a teleport included.
const LONGEST_WAIT: Time = millis(60_000);
/// If the capture ends first, a request with no reaction counts as unanswered after this long.
const SILENCE: Time = millis(3000);
/// The same for a request that has had a reaction. ACE gives up an approach after 15 s.
pub(super) const LONGEST_APPROACH: Time = millis(20_000);
/// Retail sends UseDone and the rest of an answer on different queues, in either order.
const REORDERING: Time = millis(250);
/// Time for a swing, its hooks, and the SetState that ends it.
const SWING: Time = millis(5000);
/// Chests close themselves after some minutes.
const LONGEST_OPEN: Time = millis(900_000);
/// More than any real interaction has. It stops a creature that goes on moving from adding steps without end.
const MOST_STEPS: usize = 40;
const MOST_HOOKS: usize = 8;
/// The reasons for kinds other than Use, which are not raised yet.
const _: [&reasons::Reason; 5] = [
    reasons::NO_ANSWER,
    reasons::ANSWER_NOT_RECORDED,
    reasons::NEVER_ENDS,
    reasons::STAYS_HIDDEN,
    reasons::REQUEST_REFUSED,
];

pub(super) struct OpenInteraction {
    /// Its place among the interactions.
    pub(super) index: usize,
    pub(super) kind: InteractionKind,
    pub(super) verb: &'static str,
    pub(super) request: MessageHeader,
    /// The thing used, appraised or moved, or the player who teleports.
    pub(super) entity: Option<Guid>,
    /// The key that is used on it, or where it goes.
    pub(super) other: Option<Guid>,
    /// When the message that ends it came, such as UseDone.
    pub(super) answered: Option<Time>,
    /// Whether the player was steered to the entity; for a teleport, whether the destination has come.
    pub(super) approached: bool,
    /// Whether the entity has done anything; for a teleport, whether it has begun.
    pub(super) reacted: bool,
    /// What came of it, where a message has shown that.
    pub(super) effect: Option<Outcome>,
    /// Why the server refused, if it has said.
    pub(super) refusal: Option<String>,
    /// Since when the entity stands open, until it closes.
    pub(super) opened: Option<Time>,
    /// When the entity was last told to move.
    pub(super) moved: Option<Time>,
    /// The cursor after which the entity's hooks are yet to be listed.
    pub(super) hooks_after: Option<Cursor>,
}

impl OpenInteraction {
    pub(super) fn new(index: usize, kind: InteractionKind, verb: &'static str, request: MessageHeader) -> Self {
        Self {
            index,
            kind,
            verb,
            request,
            entity: None,
            other: None,
            answered: None,
            approached: false,
            reacted: false,
            effect: None,
            refusal: None,
            opened: None,
            moved: None,
            hooks_after: None,
        }
    }

    pub(super) fn waits(&self, kind: InteractionKind) -> bool {
        self.kind == kind && self.answered.is_none()
    }

    /// Whether it still takes any message about its entity, and not only those of a swing.
    pub(super) fn listens(&self, now: Time) -> bool {
        self.answered.is_none_or(|answered| now <= answered + REORDERING)
    }

    /// The time after which it takes no more steps.
    pub(super) fn end(&self) -> Time {
        let Some(answered) = self.answered else { return self.request.time + LONGEST_WAIT };
        let waits = [self.moved.map(|moved| moved + SWING), self.opened.map(|opened| opened + LONGEST_OPEN)];
        waits.into_iter().flatten().fold(answered + REORDERING, Time::max)
    }

    /// When its hooks are due to be listed.
    pub(super) fn hooks_due(&self) -> Option<Time> {
        self.hooks_after.and(self.moved).map(|moved| moved + SWING)
    }

    pub(super) fn outcome(&self) -> Outcome {
        match (&self.effect, &self.refusal, self.answered) {
            (Some(effect), ..) => effect.clone(),
            (_, _, None) => Outcome::Waiting,
            (_, Some(refusal), _) => Outcome::Refused(refusal.clone()),
            _ => Outcome::Done,
        }
    }

    pub(super) fn add(
        &self,
        interaction: &mut Interaction,
        observed: &ObservedMessage<'_>,
        entity: Option<Guid>,
        mut text: String,
    ) {
        let delay = observed.header.time - self.request.time;
        if self.request.direction == Direction::ToServer && observed.header.direction == Direction::ToClient {
            interaction.answer.get_or_insert(delay);
        }
        if let Some(handling) = observed.rejection() {
            text += &format!(", but {handling}");
        }
        if interaction.steps.len() < MOST_STEPS || self.answered == Some(observed.header.time) {
            interaction.end = observed.cursor();
            interaction.steps.push(InteractionStep {
                at: observed.cursor(),
                delay,
                message: observed.header.id,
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
            let effect = describe_hook(hook.effect, physics);
            let whose = if cause.is_inferred() { "the stand-in's" } else { "animation" };
            let animation = animation_label(hook.animation);
            let text = format!("{} hook {effect}, on frame {} of {whose} {animation}", hook.effect.name(), hook.frame);
            let at = session.replay().settle(cause.at);
            let delay = cause.at.time - self.request.time;
            hooks.push(InteractionStep { at, delay, message: cause.message, is_hook: true, entity: Some(guid), text });
        });
        interaction.steps.extend(hooks);
        interaction.steps.sort_by_key(|step| (step.at.time, step.at.message.max(step.message), step.is_hook));
        interaction.end = interaction.steps.iter().map(|step| step.at).fold(interaction.end, Cursor::max);
    }

    /// Settles the outcome as of `now`, and raises a finding if it is a bad one.
    pub(super) fn close(
        mut self,
        interaction: &mut Interaction,
        session: Session<'_>,
        now: Cursor,
        log: &mut FindingLog,
    ) {
        self.list_hooks(interaction, session, now);
        interaction.steps.shrink_to_fit();
        let waited = now.time - self.request.time;
        let limit = if interaction.answer.is_some() || self.reacted { LONGEST_APPROACH } else { SILENCE };
        let is_unrecorded = session.lacks(Direction::ToClient);
        let is_overdue = !is_unrecorded && self.answered.is_none() && waited >= limit;
        if interaction.outcome == Outcome::Waiting {
            interaction.outcome = match self.refusal {
                Some(refusal) => Outcome::Refused(refusal),
                None if is_unrecorded => Outcome::Unrecorded,
                None if is_overdue => Outcome::NoAnswer,
                None => Outcome::Unfinished,
            };
        }
        let title = &interaction.title;
        let site = FindingSite { replay: session.replay(), header: &self.request, entity: self.entity };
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
fn describe_hook(effect: HookEffect, physics: Option<PhysicsState>) -> &'static str {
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
