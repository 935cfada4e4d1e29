//! Stances and commands that an object's MotionTable lacks.

use super::{FindingLog, FindingSite};
use crate::analysis::observed::ObservedMessage;
use crate::motion::{Refusal, Request};
use crate::types::reasons;
use crate::types::{Guid, MotionCommand, MotionState, Movement, Stance};
use crate::world::ClientEvent;

/// The top byte of every stance. The two commands of class 0x85 share its bit, but are not stances.
const STANCE_CLASS: u32 = 0x80;

pub(super) fn check(observed: &ObservedMessage<'_>, log: &mut FindingLog) {
    let (Some(guid), Some(movement)) = (observed.object(), observed.movement()) else { return };
    let site = FindingSite { replay: observed.session.replay(), header: &observed.header, entity: Some(guid) };
    let about = || format!("{} for {}", observed.message.name(), observed.name_of(guid));
    // These two checks find values that no MotionTable can have, so they work without game files.
    let mut stances = observed.leading_stance().into_iter().chain([movement.stance()]);
    if let Some(stance) = stances.find(|stance| stance.0 >> 24 != STANCE_CLASS || stance.name().is_none()) {
        return log.raise(reasons::NO_STYLE, site, || {
            let sent = stance.0 as u16;
            let what = stance.name().map_or("no known command".into(), |name| format!("{name}, not a stance"));
            let fault = format!("sends stance 0x{sent:04X}, and the table has no such style: that is {what}");
            format!("{} {fault}. NonCombat is 0x{:04X}.", about(), Stance::NON_COMBAT.0 as u16)
        });
    }
    let Movement::State(state) = movement else { return };
    if let Some(command) = commands(state).find(|&command| !can_play(command)) {
        return log.raise(reasons::NO_MOTION, site, || {
            let what = command.name().map_or("no known command".into(), |name| format!("{name}, not a motion"));
            format!(
                "{} sends command 0x{:04X}, and the table has no such motion: that is {what}.",
                about(),
                command.0 as u16
            )
        });
    }
    if let Some((refusal, source)) = refusal(observed, guid) {
        let reason = if matches!(refusal, Refusal::NoStyle(_)) { reasons::NO_STYLE } else { reasons::NO_MOTION };
        log.raise(reason, site, || format!("{} is refused, as {refusal} ({source}).", about()));
    }
}

fn commands(state: &MotionState) -> impl Iterator<Item = MotionCommand> {
    let held = [Some(state.forward), state.sidestep, state.turn].into_iter().flatten().map(|paced| paced.command);
    held.chain(state.actions.iter().map(|action| action.command))
}

fn can_play(command: MotionCommand) -> bool {
    command.name().is_some()
        && (command.is_substate() || command.is_action() || command.is_modifier() || command.is_style())
}

/// What the game's own table lacks for the message, and which table that is.
fn refusal(observed: &ObservedMessage<'_>, guid: Guid) -> Option<(Refusal, String)> {
    if !observed.session.replay().assets().has_files() {
        return None;
    }
    let mut found = None;
    observed.session.follow(guid, observed.before(), observed.cursor(), |event| {
        let ClientEvent::Command(sequencer, state, sender, cause) = event else { return };
        if cause.message != observed.header.id
            || sequencer.rig().is_stand_in()
            || sequencer.clone().apply_from(state, sender).is_none()
        {
            return;
        }
        // A state that names no command means Ready, which the table of a door does not need.
        let is_named = |request| !matches!(request, Request::Do(paced) if paced.command == MotionCommand::READY);
        let steps = sequencer.explain(state, sender).into_iter().filter(|step| is_named(step.request));
        let is_lack = |refusal: &Refusal| {
            matches!(
                refusal,
                Refusal::NoStyle(_) | Refusal::NoCycle(..) | Refusal::NoLink { .. } | Refusal::NoModifier(..)
            )
        };
        found =
            steps.filter_map(|step| step.refusal()).find(is_lack).map(|it| (it, sequencer.rig().source.to_string()));
    });
    found
}
