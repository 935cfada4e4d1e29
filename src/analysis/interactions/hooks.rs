//! The hooks of the animations that an interaction's steps start, as steps of their own.

use super::{Interaction, InteractionStep, Party};
use crate::assets::HookEffect;
use crate::types::{Cursor, PhysicsState};
use crate::world::{ClientEvent, Session, animation_label};

const MOST_HOOKS: usize = 8;

/// Adds those that the target fires after `from` and until `until`.
pub(super) fn add_hooks(interaction: &mut Interaction, session: Session<'_>, from: Cursor, until: Cursor) {
    let Some(guid) = interaction.entity else { return };
    let mut hooks = Vec::new();
    let mut physics = session.entity_at(guid, from).and_then(|entity| entity.physics_state);
    session.follow(guid, from, until, |event| {
        if let ClientEvent::Physics(state, _) = event {
            physics = Some(state);
        }
        let ClientEvent::Hook(hook, cause) = event else { return };
        let Some(started_by) = interaction.steps.iter().find(|step| step.message == cause.message) else { return };
        if hooks.len() == MOST_HOOKS || hook.effect == HookEffect::AnimationDone {
            return;
        }
        let effect = describe_hook(hook.effect, physics);
        let whose = if cause.is_inferred() { "the stand-in's" } else { "animation" };
        let animation = animation_label(hook.animation);
        hooks.push(InteractionStep {
            at: session.replay().settle(cause.at),
            delay: cause.at.time - interaction.start.time,
            is_hook: true,
            entity: Some(guid),
            party: Party::Target,
            text: format!(
                "{} hook {effect}, on leaving frame {} of {whose} {animation}",
                hook.effect.name(),
                hook.frame
            ),
            ..*started_by
        });
    });
    interaction.steps.extend(hooks);
    interaction.steps.sort_by_key(|step| (step.at.time, step.at.message.max(step.message), step.is_hook));
    interaction.end = interaction.steps.iter().map(|step| step.at).fold(interaction.end, Cursor::max);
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
