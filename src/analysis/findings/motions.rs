//! Stances and commands that an object's MotionTable lacks.

use super::{Log, Site};
use crate::analysis::seen::Seen;
use crate::motion::{Refusal, Request};
use crate::types::reasons;
use crate::types::{Guid, MotionCommand, MotionState, Movement, Stance};
use crate::world::ClientEvent;

/// The top byte of every stance. The two commands of class 0x85 have its bit, and are none.
const STANCE_CLASS: u32 = 0x80;

pub(super) fn check(seen: &Seen<'_>, log: &mut Log) {
    let (Some(guid), Some(movement)) = (seen.object(), seen.movement()) else { return };
    let site = Site { replay: seen.session.replay(), header: &seen.header, entity: Some(guid) };
    let about = || format!("{} for {}", seen.message.name(), seen.name_of(guid));
    // What no table has needs no table to tell, and a stand-in's would prove nothing.
    let mut stances = seen.leading_stance().into_iter().chain([movement.stance()]);
    if let Some(stance) = stances.find(|stance| stance.0 >> 24 != STANCE_CLASS || stance.name().is_none()) {
        return log.raise(reasons::NO_STYLE, site, || {
            let (sent, what) = (stance.0 as u16, stance.name().map_or("no known command".into(), |name| format!("{name}, not a stance")));
            let usual = Stance::NON_COMBAT.0 as u16;
            format!("{} sends stance 0x{sent:04X}, and the table has no such style: that is {what}. NonCombat is 0x{usual:04X}.", about())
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
    if let Some((refusal, source)) = refusal(seen, guid) {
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
fn refusal(seen: &Seen<'_>, guid: Guid) -> Option<(Refusal, String)> {
    if !seen.session.replay().assets().has_files() {
        return None;
    }
    let mut found = None;
    seen.session.follow(guid, seen.before(), seen.cursor(), |event| {
        let ClientEvent::Command(sequencer, state, sender, cause) = event else { return };
        if cause.message != seen.header.id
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
