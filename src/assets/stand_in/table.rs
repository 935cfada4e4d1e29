//! What every stand-in's Setup, MotionTable and Animations have in common.

use glam::Vec3;

use crate::assets::{
    Animation, ClipSpec, Cylinder, KeyFrame, MotionData, MotionKey, MotionTable, Part, Placement, Setup, Sphere,
};
use crate::types::{DatId, LocalTransform, MotionCommand, Stance};

/// No record of the game's files has an id that starts like these.
const FIRST_MODEL: u32 = 0xFF01_0000;
const FIRST_ANIMATION: u32 = 0xFF03_0000;

pub(super) const FRAME_RATE: f32 = 30.0;

macro_rules! clips {
    ($($clip:ident $name:literal,)*) => {
        /// The animations that stand-ins have.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum StandInClip { $($clip,)* }

        const NAMES: &[&str] = &[$($name,)*];
    };
}

clips! {
    Swing "swing", Idle "idle", Guard "guard", Walk "walk", Run "run", Sidestep "sidestep", Turn "turn",
    Crouch "crouch", Stoop "stoop", Sit "sit", Fall "fall", Reach "reach", Wave "wave", Attack "attack",
    Gesture "gesture", Die "die", Dead "dead", Halt "halt",
}

/// What a stand-in's animation shows, such as `swing`; `None` for any other id.
pub(crate) fn animation_name(id: DatId) -> Option<&'static str> {
    NAMES.get(id.0.checked_sub(FIRST_ANIMATION)? as usize).copied()
}

impl StandInClip {
    pub(super) fn id(self) -> DatId {
        DatId(FIRST_ANIMATION + self as u32)
    }

    pub(super) fn played(self, low: i32, rate: f32) -> MotionData {
        MotionData { clips: vec![ClipSpec { animation: self.id(), low, high: -1, rate }], ..MotionData::default() }
    }

    pub(super) fn forward(self) -> MotionData {
        self.played(0, FRAME_RATE)
    }

    pub(super) fn backward(self) -> MotionData {
        self.played(0, -FRAME_RATE)
    }

    /// An animation of `count` frames, posed by a phase that would reach 1 on the frame after the last.
    pub(super) fn animate(self, count: u16, pose: impl Fn(f32) -> Vec<LocalTransform>) -> (DatId, Animation) {
        let key_frame = |frame| KeyFrame { parts: pose(f32::from(frame) / f32::from(count)), hooks: Vec::new() };
        (self.id(), Animation { frames: (0..count).map(key_frame).collect(), root_motion: Vec::new() })
    }
}

/// Eases in and out between 0 and 1.
pub(super) fn ease(phase: f32) -> f32 {
    let phase = phase.clamp(0.0, 1.0);
    phase * phase * (3.0 - 2.0 * phase)
}

pub(super) fn stances() -> impl Iterator<Item = Stance> {
    // HoldRun and HoldSidestep have the style bit too, but no real table has them.
    MotionCommand::all().filter(|command| command.0 >> 24 == 0x80).map(|command| Stance(command.0))
}

/// A table with a cycle for every stance and held command, so that it refuses none.
pub(super) fn complete_table(rest: MotionCommand, cycle: impl Fn(Stance, MotionCommand) -> MotionData) -> MotionTable {
    let mut table = MotionTable { default_style: Stance::NON_COMBAT, ..MotionTable::default() };
    let held: Vec<_> = MotionCommand::all().filter(|command| command.is_substate()).collect();
    for stance in stances() {
        table.style_defaults.insert(stance, rest);
        for &command in &held {
            // Turns and sidesteps are cycles from a standstill, and modifiers of any other cycle.
            let data = MotionData { only_from_default: command.is_modifier(), ..cycle(stance, command) };
            table.cycles.insert(MotionKey::new(stance, command), data);
        }
    }
    let modifiers = held.into_iter().filter(|command| command.is_modifier());
    table.modifiers = modifiers.map(|command| (MotionKey::any_style(command), MotionData::default())).collect();
    table
}

/// A Setup with a part for each frame of its still pose, and one collision cylinder.
pub(super) fn setup(still: Vec<LocalTransform>, radius: f32, height: f32) -> Setup {
    Setup {
        parts: (FIRST_MODEL..).take(still.len()).map(|id| Part::new(DatId(id))).collect(),
        placements: [(Placement::DEFAULT, KeyFrame { parts: still, hooks: Vec::new() })].into(),
        cylinders: vec![Cylinder { base: Vec3::ZERO, radius, height }],
        height,
        radius,
        selection: Sphere { centre: Vec3::Z * height / 2.0, radius: radius.max(height / 2.0) },
        ..Setup::default()
    }
}
