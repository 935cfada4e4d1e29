//! The player's own input, as the client interprets it.

use crate::types::{MotionCommand, MotionState, Paced, RawMotionState, RawSlot};

const BACKWARDS_SPEED: f32 = 0.65;
const SIDESTEP_SPEED: f32 = 1.248;
const FASTEST_RUNNING_SIDESTEP: f32 = 3.0;
const RUNNING_TURN_SPEED: f32 = 1.5;

/// The state that a client plays for its player's keys. `run_rate` follows from the Run skill and burden.
pub(crate) fn interpret(raw: &RawMotionState, run_rate: f32) -> MotionState {
    let interpret = |slot: RawSlot| {
        let motion = in_table_terms(slot.motion);
        if slot.run.unwrap_or(raw.run) { running(motion, run_rate) } else { motion }
    };
    MotionState {
        stance: raw.stance,
        forward: raw.forward.map_or(Paced::normal(MotionCommand::READY), interpret),
        sidestep: raw.sidestep.map(interpret),
        turn: raw.turn.map(interpret),
        actions: raw.actions.clone(),
    }
}

/// Tables hold only forwards and rightwards; the opposites are those at a negative speed.
fn in_table_terms(Paced { command, speed }: Paced) -> Paced {
    let (command, factor) = match command {
        MotionCommand::WALK_BACKWARDS => (MotionCommand::WALK_FORWARD, -BACKWARDS_SPEED),
        MotionCommand::TURN_LEFT => (MotionCommand::TURN_RIGHT, -1.0),
        MotionCommand::SIDESTEP_LEFT => (MotionCommand::SIDESTEP_RIGHT, -SIDESTEP_SPEED),
        MotionCommand::SIDESTEP_RIGHT => (command, SIDESTEP_SPEED),
        _ => (command, 1.0),
    };
    Paced { command, speed: speed * factor }
}

fn running(Paced { command, speed }: Paced, run_rate: f32) -> Paced {
    let (command, speed) = match command {
        MotionCommand::WALK_FORWARD if speed > 0.0 => (MotionCommand::RUN_FORWARD, speed * run_rate),
        MotionCommand::WALK_FORWARD => (command, speed * run_rate),
        MotionCommand::SIDESTEP_RIGHT => {
            (command, (speed * run_rate).clamp(-FASTEST_RUNNING_SIDESTEP, FASTEST_RUNNING_SIDESTEP))
        }
        MotionCommand::TURN_RIGHT => (command, speed * RUNNING_TURN_SPEED),
        _ => (command, speed),
    };
    Paced { command, speed }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::Stance;

    fn keys(run: bool, commands: [MotionCommand; 3]) -> RawMotionState {
        let [forward, sidestep, turn] = commands.map(|it| Some(RawSlot { motion: Paced::normal(it), run: None }));
        RawMotionState { run, stance: Stance::NON_COMBAT, forward, sidestep, turn, actions: Default::default() }
    }

    fn motions(state: &MotionState) -> [(MotionCommand, f32); 3] {
        [state.forward, state.sidestep.unwrap(), state.turn.unwrap()].map(|it| (it.command, it.speed))
    }

    #[test]
    fn backwards_and_leftwards_are_negative_speeds() {
        let raw = keys(false, [MotionCommand::WALK_BACKWARDS, MotionCommand::SIDESTEP_LEFT, MotionCommand::TURN_LEFT]);
        assert_eq!(
            motions(&interpret(&raw, 4.0)),
            [
                (MotionCommand::WALK_FORWARD, -0.65),
                (MotionCommand::SIDESTEP_RIGHT, -1.248),
                (MotionCommand::TURN_RIGHT, -1.0)
            ]
        );
    }

    #[test]
    fn holding_run_speeds_up_each_direction_unless_it_has_its_own_key() {
        let mut raw =
            keys(true, [MotionCommand::WALK_FORWARD, MotionCommand::SIDESTEP_RIGHT, MotionCommand::TURN_RIGHT]);
        assert_eq!(
            motions(&interpret(&raw, 4.0)),
            [(MotionCommand::RUN_FORWARD, 4.0), (MotionCommand::SIDESTEP_RIGHT, 3.0), (MotionCommand::TURN_RIGHT, 1.5)]
        );
        raw.forward.as_mut().unwrap().run = Some(false);
        assert_eq!(interpret(&raw, 4.0).forward, Paced::normal(MotionCommand::WALK_FORWARD));
    }
}
