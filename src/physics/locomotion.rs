//! A body's motion commands: what it holds, what it plays of that, and the speeds that follow from them.

use glam::DVec3;

use crate::motion::{Refusal, Request, Sender, Sequencer};
use crate::types::{MotionCommand, MotionState, Paced, Stance};

// The speeds with which a creature leaves the ground, in metres a second at a command's speed of 1.
const SIDESTEP_SPEED: f64 = 1.25;
const WALK_SPEED: f64 = 3.12;
const RUN_SPEED: f64 = 4.0;

/// In metres.
const LOWEST_JUMP: f32 = 0.35;

/// How many times faster than normal a creature with this Run skill runs. A `burden` of 1 is 100%.
pub fn run_rate(skill: u32, burden: f32) -> f32 {
    // The client makes an exception of exactly this skill.
    if skill == 800 {
        return 4.5;
    }
    let skill = skill as f32;
    1.0 + 2.75 * load_factor(burden) * skill / (skill + 200.0)
}

/// The upward speed of a jump in metres a second. `extent` is how far it was charged, from 0 to 1.
pub fn jump_speed(skill: u32, extent: f32, burden: f32) -> f32 {
    let skill = skill as f32;
    let height = load_factor(burden) * extent.clamp(0.0, 1.0) * (0.05 + 22.2 * skill / (skill + 1300.0));
    (2.0 * super::step::GRAVITY as f32 * height.max(LOWEST_JUMP)).sqrt()
}

fn load_factor(burden: f32) -> f32 {
    (2.0 - burden).clamp(0.0, 1.0)
}

#[derive(Clone, Debug)]
pub(super) struct Locomotion {
    pub(super) sequencer: Sequencer,
    /// What it has been told to hold, without actions. In the air this is not what plays.
    held: MotionState,
    /// Whether it plays Falling in place of its forward and sidestep commands.
    pub(super) is_falling: bool,
    /// Whether a command has succeeded since time last passed. The client's list of pending commands holds even one
    /// that has no links until then.
    just_commanded: bool,
    /// The latest speed that it ran at, which stands in for a run rate that is not known.
    pub(super) latest_run_rate: f32,
}

impl Locomotion {
    pub(super) fn new(sequencer: Sequencer) -> Self {
        let modifier = |command| {
            let in_effect = sequencer.modifiers().iter().copied().chain(sequencer.substate());
            in_effect.into_iter().find(|motion| motion.command == command)
        };
        let default = MotionState::default();
        let held = MotionState {
            stance: sequencer.stance().unwrap_or(default.stance),
            forward: sequencer.substate().filter(|it| !it.command.is_modifier()).unwrap_or(default.forward),
            sidestep: modifier(MotionCommand::SIDESTEP_RIGHT),
            turn: modifier(MotionCommand::TURN_RIGHT),
            ..default
        };
        let runs = held.forward.command == MotionCommand::RUN_FORWARD;
        let latest_run_rate = if runs { held.forward.speed.abs() } else { 1.0 };
        Self { sequencer, held, is_falling: false, just_commanded: false, latest_run_rate }
    }

    /// Takes a whole motion state. Actions are refused in the air.
    pub(super) fn apply(&mut self, state: &MotionState, sender: Sender) -> Option<Refusal> {
        // An action plays once, over the command that was held before it.
        let forward = if state.forward.command.is_action() { self.held.forward } else { state.forward };
        self.held = MotionState { forward, actions: Default::default(), ..*state };
        if forward.command == MotionCommand::RUN_FORWARD && forward.speed.is_finite() {
            self.latest_run_rate = forward.speed.abs();
        }
        self.just_commanded = true;
        if !self.is_falling {
            return self.sequencer.apply_from(state, sender);
        }
        let requests = [
            Request::Do(Paced::normal(state.stance.command())),
            Request::Do(Paced::normal(MotionCommand::FALLING)),
            state.turn.map_or(Request::Stop(MotionCommand::TURN_RIGHT), Request::Do),
        ];
        requests.map(|request| self.sequencer.request(request).err()).into_iter().flatten().next()
    }

    /// Starts the held commands afresh, as on leaving or reaching the ground.
    pub(super) fn restart(&mut self) {
        self.sequencer.enter_world();
        self.apply(&self.held.clone(), Sender::Server);
    }

    pub(super) fn change_stance(&mut self, stance: Stance) {
        if self.held.stance != stance {
            self.held.stance = stance;
            self.request(Request::Do(Paced::normal(stance.command())));
        }
    }

    /// Starts a turn at a speed, or with `None` stops it.
    pub(super) fn turn(&mut self, speed: Option<f32>) {
        self.held.turn = speed.map(|speed| Paced { command: MotionCommand::TURN_RIGHT, speed });
        self.request(self.held.turn.map_or(Request::Stop(MotionCommand::TURN_RIGHT), Request::Do));
    }

    pub(super) fn set_off(&mut self, gait: Paced) {
        self.held.forward = gait;
        if !self.is_falling {
            self.request(Request::Do(gait));
        }
    }

    pub(super) fn halt(&mut self) {
        let gait = std::mem::replace(&mut self.held.forward, Paced::normal(MotionCommand::READY));
        self.request(Request::Stop(gait.command));
    }

    /// Stops every modifier and the held command.
    pub(super) fn full_stop(&mut self) {
        let in_effect: smallvec::SmallVec<[Paced; 4]> = self.sequencer.modifiers().into();
        for modifier in in_effect {
            self.request(Request::Stop(modifier.command));
        }
        if let Some(substate) = self.sequencer.substate() {
            self.request(Request::Stop(substate.command));
        }
        self.held = MotionState { stance: self.held.stance, ..MotionState::default() };
        self.just_commanded = false;
    }

    fn request(&mut self, request: Request) {
        self.just_commanded |= self.sequencer.request(request) == Ok(true);
    }

    /// Whether an earlier command has yet to take full effect.
    pub(super) fn is_busy(&self) -> bool {
        self.just_commanded || self.sequencer.has_pending_links()
    }

    pub(super) fn time_has_passed(&mut self) {
        self.just_commanded = false;
    }

    /// The speed of its RunForward, if it holds that.
    pub(super) fn running_speed(&self) -> Option<f32> {
        Some(self.held.forward).filter(|it| it.command == MotionCommand::RUN_FORWARD).map(|it| it.speed)
    }

    /// The level velocity that its commands give it as it leaves the ground, in its own axes.
    pub(super) fn take_off_velocity(&self, run_rate: f32) -> DVec3 {
        let speed = |motion: Paced| match motion.command {
            MotionCommand::SIDESTEP_RIGHT => DVec3::X * SIDESTEP_SPEED * f64::from(motion.speed),
            MotionCommand::WALK_FORWARD => DVec3::Y * WALK_SPEED * f64::from(motion.speed),
            MotionCommand::RUN_FORWARD => DVec3::Y * RUN_SPEED * f64::from(motion.speed),
            _ => DVec3::ZERO,
        };
        let velocity: DVec3 = self.held.sidestep.into_iter().chain([self.held.forward]).map(speed).sum();
        if velocity.is_finite() {
            velocity.clamp_length_max(RUN_SPEED * f64::from(run_rate.abs()))
        } else {
            DVec3::ZERO
        }
    }
}
