//! How the two-legged stand-ins get about: with a human's spheres, steps and pace.

use glam::Vec3;

use super::table::{FRAME_RATE, StandInClip};
use crate::assets::{Animation, MotionData, MotionKey, Setup, Sphere};
use crate::types::{LocalTransform, MotionCommand, Stance};

// In metres a second, at speed 1.
const WALK_PACE: f32 = 2.54;
const RUN_PACE: f32 = 4.0;
const SIDESTEP_PACE: f32 = 1.25;
/// In radians a second.
const TURN_PACE: f32 = 1.5;

const HUMAN_HEIGHT: f32 = 1.8;
const HUMAN_RADIUS: f32 = 0.48;

/// Gives a Setup a foot and a head in proportion to its height. The foot rests its origin on the ground.
pub(super) fn shape_as_walker(setup: &mut Setup) {
    let radius = HUMAN_RADIUS * setup.height / HUMAN_HEIGHT;
    setup.cylinders.clear();
    setup.spheres = [radius, setup.height - radius].map(|z| Sphere { centre: Vec3::Z * z, radius }).into();
    setup.step_up = 0.6;
    setup.step_down = 1.5;
}

/// Walking and running travel by position frames, as in the game, so an action that interrupts them stands still.
pub(super) fn with_root_motion(clip: StandInClip, animation: Animation) -> Animation {
    let pace: fn(f32) -> f32 = match clip {
        StandInClip::Walk => |_| WALK_PACE,
        StandInClip::Run => |_| RUN_PACE,
        StandInClip::Halt => |phase| RUN_PACE * (1.0 - phase),
        _ => return animation,
    };
    let count = animation.frames.len();
    let stride = |frame: usize| {
        let phase = (frame as f32 + 0.5) / count as f32;
        LocalTransform { origin: Vec3::Y * pace(phase) / FRAME_RATE, ..LocalTransform::IDENTITY }
    };
    Animation { root_motion: (0..count).map(stride).collect(), ..animation }
}

/// A runner takes 0.8 m to stop, as a retail player does in recordings. It needs no stop to walk or to fall.
pub(super) fn links(stance: Stance) -> [((MotionKey, MotionCommand), MotionData); 3] {
    let running = MotionKey::new(stance, MotionCommand::RUN_FORWARD);
    [
        ((running, MotionCommand::READY), StandInClip::Halt.forward()),
        ((running, MotionCommand::WALK_FORWARD), MotionData::default()),
        ((running, MotionCommand::FALLING), MotionData::default()),
    ]
}

/// Gives a command's cycle or modifier the movement that its animation lacks.
pub(super) fn paced(command: MotionCommand, data: MotionData) -> MotionData {
    match command {
        MotionCommand::WALK_BACKWARDS => StandInClip::Walk.backward(),
        MotionCommand::SIDESTEP_RIGHT => MotionData { velocity: Some(Vec3::X * SIDESTEP_PACE), ..data },
        MotionCommand::SIDESTEP_LEFT => MotionData { velocity: Some(Vec3::NEG_X * SIDESTEP_PACE), ..data },
        MotionCommand::TURN_RIGHT => MotionData { omega: Some(Vec3::NEG_Z * TURN_PACE), ..data },
        MotionCommand::TURN_LEFT => MotionData { omega: Some(Vec3::Z * TURN_PACE), ..data },
        _ => data,
    }
}

pub(super) fn modifiers() -> impl Iterator<Item = (MotionKey, MotionData)> {
    let commands = [
        MotionCommand::SIDESTEP_RIGHT,
        MotionCommand::SIDESTEP_LEFT,
        MotionCommand::TURN_RIGHT,
        MotionCommand::TURN_LEFT,
    ];
    commands.into_iter().map(|command| (MotionKey::any_style(command), paced(command, MotionData::default())))
}
