//! Two-legged figures: one skeleton and one MotionTable for every body.

use glam::{EulerRot, Quat, Vec3, vec3};

use super::gait;
use super::poses::{self, Pose};
use super::table::{StandInClip, complete_table, setup, stances};
use crate::assets::{AttachmentPoint, MotionKey, MotionTable, PlainModel, Rig};
use crate::types::{LocalTransform, MotionCommand, Stance};

// The parts: pelvis, torso, head; then for the left side and the right: upper arm, forearm, thigh, shin, foot.
const PELVIS: u32 = 0;
const TORSO: u32 = 1;
const LEFT_FOREARM: u32 = 4;
const RIGHT_FOREARM: u32 = 9;

/// Where a body's joints are, in metres.
#[derive(Clone, Copy)]
pub(super) struct Skeleton {
    pub(super) height: f32,
    /// Half the thickness of the trunk, on which a fallen figure lies.
    pub(super) girth: f32,
    /// From the pelvis.
    pub(super) neck: Vec3,
    pub(super) right_shoulder: Vec3,
    pub(super) right_hip: Vec3,
    pub(super) upper_arm: f32,
    pub(super) forearm: f32,
    pub(super) thigh: f32,
    pub(super) shin: f32,
    pub(super) ankle: f32,
    /// Degrees by which it stoops and bends its knees in every standing pose.
    pub(super) hunch: f32,
}

/// Each mesh has its joint at the origin, and limbs hang down from there.
pub(super) struct Body {
    pub(super) skeleton: Skeleton,
    /// Pelvis, torso, head.
    pub(super) trunk: [PlainModel; 3],
    /// Upper arm, forearm, thigh, shin, foot. Both sides use the same meshes.
    pub(super) limbs: [PlainModel; 5],
}

type ClipRecipe = (StandInClip, u16, fn(f32) -> Pose);

const CLIP_RECIPES: [ClipRecipe; 17] = [
    (StandInClip::Idle, 90, poses::idle),
    (StandInClip::Guard, 36, poses::guard),
    (StandInClip::Walk, 26, poses::walk),
    (StandInClip::Run, 24, poses::run),
    (StandInClip::Halt, 12, poses::halt),
    (StandInClip::Sidestep, 22, poses::sidestep),
    (StandInClip::Turn, 22, poses::turn),
    (StandInClip::Crouch, 75, poses::crouch),
    (StandInClip::Stoop, 9, poses::stoop),
    (StandInClip::Sit, 90, poses::sit),
    (StandInClip::Fall, 20, poses::fall),
    (StandInClip::Reach, 60, poses::reach),
    (StandInClip::Wave, 45, poses::wave),
    (StandInClip::Attack, 20, poses::attack),
    (StandInClip::Gesture, 20, poses::gesture),
    (StandInClip::Die, 27, poses::die),
    (StandInClip::Dead, 1, poses::dead),
];

pub(super) fn living(name: &'static str, body: Body) -> Rig {
    let skeleton = body.skeleton;
    let mut setup = setup(skeleton.frames(poses::idle(0.0)), 0.4, skeleton.height);
    setup.holding = skeleton.holding().into();
    gait::shape_as_walker(&mut setup);
    let animations = CLIP_RECIPES.map(|(clip, frames, pose)| {
        let (id, animation) = clip.animate(frames, |phase| skeleton.frames(pose(phase)));
        (id, gait::with_root_motion(clip, animation))
    });
    Rig::stand_in(name, setup, Some(living_table()), animations, body.models())
}

/// Lies dead whatever it is told, as a corpse can be created with no motion at all.
pub(super) fn corpse(body: Body) -> Rig {
    let lying = body.skeleton.frames(poses::dead(0.0));
    let table = complete_table(MotionCommand::READY, |_, _| StandInClip::Dead.played(0, 0.0));
    let animation = StandInClip::Dead.animate(1, |_| lying.clone());
    Rig::stand_in("corpse", setup(lying, 0.6, 0.4), Some(table), [animation], body.models())
}

fn living_table() -> MotionTable {
    let ready = MotionCommand::READY;
    let crouch = MotionCommand::CROUCH;
    let mut table = complete_table(ready, |stance, command| gait::paced(command, cycle(stance, command).forward()));
    table.modifiers.extend(gait::modifiers());
    let actions: Vec<_> = MotionCommand::all().filter(|command| command.is_action()).map(|c| (c, action(c))).collect();
    for stance in stances() {
        let from_any = MotionKey::any_command(stance);
        table.links.extend(actions.iter().map(|&(command, clip)| ((from_any, command), clip.forward())));
        table.links.extend(gait::links(stance));
        table.links.insert((from_any, MotionCommand::DEAD), StandInClip::Die.forward());
        table.links.insert((MotionKey::new(stance, ready), crouch), StandInClip::Stoop.forward());
        table.links.insert((MotionKey::new(stance, crouch), ready), StandInClip::Stoop.backward());
    }
    table
}

fn is_named(command: MotionCommand, words: &[&str]) -> bool {
    command.name().is_some_and(|name| words.iter().any(|word| name.contains(word)))
}

fn cycle(stance: Stance, command: MotionCommand) -> StandInClip {
    match command {
        MotionCommand::WALK_FORWARD | MotionCommand::WALK_BACKWARDS => StandInClip::Walk,
        MotionCommand::RUN_FORWARD => StandInClip::Run,
        MotionCommand::SIDESTEP_LEFT | MotionCommand::SIDESTEP_RIGHT => StandInClip::Sidestep,
        MotionCommand::TURN_LEFT | MotionCommand::TURN_RIGHT => StandInClip::Turn,
        MotionCommand::FALLING => StandInClip::Fall,
        _ if is_named(command, &["Dead", "Fallen", "Sleeping", "Possum", "SnowAngel"]) => StandInClip::Dead,
        _ if is_named(command, &["Crouch", "Pickup", "JumpCharging", "Kneel"]) => StandInClip::Crouch,
        _ if is_named(command, &["Sit", "Meditate"]) => StandInClip::Sit,
        _ if is_named(command, &["Aim", "Magic", "Cast", "Point", "Reading", "Eat", "Drink"]) => StandInClip::Reach,
        _ if stance == Stance::NON_COMBAT => StandInClip::Idle,
        _ => StandInClip::Guard,
    }
}

fn action(command: MotionCommand) -> StandInClip {
    const BLOWS: [&str; 9] = ["Attack", "Slash", "Thrust", "Backhand", "Punch", "Kick", "Shoot", "Bite", "Slam"];
    match command {
        _ if is_named(command, &BLOWS) => StandInClip::Attack,
        _ if is_named(command, &["Wave", "Cheer", "Beckon"]) => StandInClip::Wave,
        _ => StandInClip::Gesture,
    }
}

impl Body {
    fn models(self) -> Vec<PlainModel> {
        self.trunk.into_iter().chain(self.limbs.clone()).chain(self.limbs).collect()
    }
}

fn joint(parent: LocalTransform, offset: Vec3, rotation: Quat) -> LocalTransform {
    LocalTransform { origin: parent.origin + parent.rotation * offset, rotation: parent.rotation * rotation }
}

fn pitch(degrees: f32) -> Quat {
    Quat::from_rotation_x(degrees.to_radians())
}

impl Skeleton {
    /// The frame of each part, with the body's lowest point on the ground.
    fn frames(&self, pose: Pose) -> Vec<LocalTransform> {
        let hunch = self.hunch * (1.0 - pose.topple / 90.0);
        let bend = |angles: Vec3| {
            Quat::from_euler(EulerRot::ZYX, angles.z.to_radians(), angles.y.to_radians(), -angles.x.to_radians())
        };
        let pelvis = LocalTransform { origin: Vec3::ZERO, rotation: pitch(pose.topple) };
        let torso = joint(pelvis, Vec3::ZERO, bend(pose.torso + Vec3::X * hunch));
        let mut frames = vec![pelvis, torso, joint(torso, self.neck, bend(pose.head - Vec3::X * hunch))];
        let mut lowest = -self.girth;
        for (side, arm, leg) in [(-1.0, pose.arms[0], pose.legs[0]), (1.0, pose.arms[1], pose.legs[1])] {
            let mirror = vec3(side, 1.0, 1.0);
            let swing = |limb: Vec3| pitch(limb.x + hunch) * Quat::from_rotation_y(-side * limb.y.to_radians());
            let upper_arm = joint(torso, self.right_shoulder * mirror, swing(arm));
            let forearm = joint(upper_arm, Vec3::NEG_Z * self.upper_arm, pitch(arm.z));
            let thigh = joint(pelvis, self.right_hip * mirror, swing(leg));
            let shin = joint(thigh, Vec3::NEG_Z * self.thigh, pitch(-leg.z - hunch * 1.6));
            let ankle = joint(shin, Vec3::NEG_Z * self.shin, Quat::IDENTITY).origin;
            let foot =
                LocalTransform { origin: ankle, rotation: pelvis.rotation * Quat::from_rotation_z(-side * 0.15) };
            lowest = lowest.min(ankle.z - self.ankle);
            frames.extend([upper_arm, forearm, thigh, shin, foot]);
        }
        let lift = pose.shift - Vec3::Z * lowest;
        frames.into_iter().map(|frame| LocalTransform { origin: frame.origin + lift, ..frame }).collect()
    }

    /// Right hand, left hand, shield, belt, quiver and left weapon. What is held points forward from the fist.
    fn holding(&self) -> [(u32, AttachmentPoint); 6] {
        let at = |part, origin, rotation| AttachmentPoint { part, frame: LocalTransform { origin, rotation } };
        let fist = |part| at(part, Vec3::NEG_Z * self.forearm, pitch(-90.0));
        [
            (1, fist(RIGHT_FOREARM)),
            (2, fist(LEFT_FOREARM)),
            (3, at(LEFT_FOREARM, vec3(-0.09, 0.0, -self.forearm), Quat::IDENTITY)),
            (4, at(PELVIS, vec3(0.22, 0.0, -0.15), Quat::IDENTITY)),
            (5, at(TORSO, vec3(0.0, -self.girth - 0.08, 0.15), Quat::IDENTITY)),
            (8, fist(LEFT_FOREARM)),
        ]
    }
}
