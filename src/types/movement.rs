//! What a message tells an object to do. Commands are widened and absent fields hold their defaults.

use smallvec::SmallVec;

use super::{Guid, MotionCommand, Position, Stance};

/// A command and the speed to play it at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Paced {
    pub(crate) command: MotionCommand,
    pub(crate) speed: f32,
}

impl Paced {
    pub(crate) const fn normal(command: MotionCommand) -> Self {
        Self { command, speed: 1.0 }
    }
}

/// A command that plays once over the held state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Action {
    pub(crate) command: MotionCommand,
    pub(crate) speed: f32,
    /// 15 bits.
    pub(crate) stamp: u16,
    /// The client played it first, and the server only repeats it.
    pub(crate) autonomous: bool,
}

/// An interpreted motion state, as an UpdateMotion carries it. It is complete: each one replaces the last.
///
/// The default is Ready in NonCombat.
#[derive(Clone, Debug, PartialEq)]
pub struct MotionState {
    pub(crate) stance: Stance,
    pub(crate) forward: Paced,
    pub(crate) sidestep: Option<Paced>,
    pub(crate) turn: Option<Paced>,
    pub(crate) actions: SmallVec<[Action; 1]>,
}

impl MotionState {
    /// A stance and the command to hold in it, at speed 1.
    pub fn new(stance: Stance, command: MotionCommand) -> Self {
        Self { stance, forward: Paced::normal(command), ..Self::default() }
    }

    /// Sets the speed of the held command. A negative speed plays it backwards.
    pub fn with_speed(mut self, speed: f32) -> Self {
        self.forward.speed = speed;
        self
    }

    /// Adds a sidestep to the right, or at a negative speed to the left.
    pub fn with_sidestep(self, speed: f32) -> Self {
        Self { sidestep: Some(Paced { command: MotionCommand::SIDESTEP_RIGHT, speed }), ..self }
    }

    /// Adds a turn to the right, or at a negative speed to the left.
    pub fn with_turn(self, speed: f32) -> Self {
        Self { turn: Some(Paced { command: MotionCommand::TURN_RIGHT, speed }), ..self }
    }

    /// Adds a command that plays once, such as a wave. It plays only if its 15-bit `stamp` is newer than that of the
    /// object's last action, so count from 1.
    pub fn with_action(mut self, command: MotionCommand, speed: f32, stamp: u16) -> Self {
        self.actions.push(Action { command, speed, stamp, autonomous: false });
        self
    }
}

impl Default for MotionState {
    fn default() -> Self {
        Self {
            stance: Stance::NON_COMBAT,
            forward: Paced::normal(MotionCommand::READY),
            sidestep: None,
            turn: None,
            actions: SmallVec::new(),
        }
    }
}

/// One direction of the player's own input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RawSlot {
    pub(crate) motion: Paced,
    /// Whether run is held for this direction; `None` follows the state's own key.
    pub(crate) run: Option<bool>,
}

/// The player's own input, before the client interprets it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RawMotionState {
    pub(crate) run: bool,
    pub(crate) stance: Stance,
    pub(crate) forward: Option<RawSlot>,
    pub(crate) sidestep: Option<RawSlot>,
    pub(crate) turn: Option<RawSlot>,
    pub(crate) actions: SmallVec<[Action; 1]>,
}

/// How the client steers towards a goal. A turn has only flags, speed and heading.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct MoveParameters {
    pub(crate) flags: u32,
    pub(crate) stop_distance: f32,
    /// How far to get when moving away.
    pub(crate) least_distance: f32,
    /// This far from its start, the object gives up.
    pub(crate) fail_distance: f32,
    pub(crate) speed: f32,
    /// Further than this, the object runs if it may.
    pub(crate) run_threshold: f32,
    /// Compass degrees.
    pub(crate) heading: f32,
}

/// The movement body of an UpdateMotion or CreateObject.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Movement {
    State(MotionState),
    /// MoveToObject, which has a target, or MoveToPosition. The goal's rotation is the identity.
    MoveTo {
        stance: Stance,
        target: Option<Guid>,
        goal: Position,
        parameters: MoveParameters,
        run_rate: f32,
    },
    /// TurnToObject, which has a target, or TurnToHeading. `heading` serves when the target is unknown.
    TurnTo {
        stance: Stance,
        target: Option<Guid>,
        heading: f32,
        parameters: MoveParameters,
    },
}

impl Movement {
    pub(crate) fn stance(&self) -> Stance {
        match self {
            Self::State(state) => state.stance,
            Self::MoveTo { stance, .. } | Self::TurnTo { stance, .. } => *stance,
        }
    }
}
