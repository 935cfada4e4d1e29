//! The door and the chest: Off and On are still poses, and the swing between them is a link.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Quat, Vec2, vec2, vec3};

use super::shape::{ShapeBuilder, paint, upright};
use super::table::{StandInClip, complete_table, ease, setup, stances};
use crate::assets::{
    Animation, Hook, HookDirection, HookEffect, MotionKey, MotionTable, PhysicsMesh, PlainModel, Rig, Surface,
};
use crate::types::{DatId, LocalTransform, MotionCommand};

const SWING_FRAMES: u16 = 32;
const LEAF_WIDTH: f32 = 1.3;
const LEAF_HEIGHT: f32 = 2.3;

const STONES: [Surface; 3] = [paint(0xB9B4AA), paint(0xA39F98), paint(0xC8C2B5)];
const OAK: Surface = paint(0xAE7139);
const PALE_OAK: Surface = paint(0xC68D50);
const DARK_OAK: Surface = paint(0x7C4620);
const IRON: Surface = paint(0x3D424D);
const BRASS: Surface = paint(0xF2C14E);

/// Parts: frame, leaf, handle. The leaf spans x and swings towards +y.
pub(super) fn door() -> Rig {
    let pose = |open: f32| {
        let hinge = vec3(-LEAF_WIDTH / 2.0, 0.06, 0.0);
        let rotation = Quat::from_rotation_z(open * 100f32.to_radians());
        let handle = hinge + rotation * vec3(LEAF_WIDTH - 0.13, 0.0, 1.1);
        vec![
            LocalTransform::IDENTITY,
            LocalTransform { origin: hinge, rotation },
            LocalTransform { origin: handle, rotation },
        ]
    };
    let (id, mut animation) = swing(pose);
    animation.frames[1].hooks = vec![
        Hook { direction: HookDirection::Forward, effect: HookEffect::Ethereal(true) },
        Hook { direction: HookDirection::Backward, effect: HookEffect::Ethereal(false) },
    ];
    let setup = setup(pose(0.0), LEAF_WIDTH / 2.0, LEAF_HEIGHT + 0.3);
    Rig::stand_in("door", setup, Some(table()), [(id, animation)], vec![door_frame(), door_leaf(), door_handle()])
}

/// Parts: box, lid. The lock faces +y.
pub(super) fn chest() -> Rig {
    let pose = |open: f32| {
        let lid = LocalTransform {
            origin: vec3(0.0, -0.29, 0.45),
            rotation: Quat::from_rotation_x(open * 105f32.to_radians()),
        };
        vec![LocalTransform::IDENTITY, lid]
    };
    Rig::stand_in("chest", setup(pose(0.0), 0.5, 0.7), Some(table()), [swing(pose)], vec![chest_box(), chest_lid()])
}

fn swing(pose: impl Fn(f32) -> Vec<LocalTransform>) -> (DatId, Animation) {
    let count = f32::from(SWING_FRAMES);
    StandInClip::Swing.animate(SWING_FRAMES, |phase| pose(ease(phase * count / (count - 1.0))))
}

fn table() -> MotionTable {
    let on = MotionCommand::ON;
    let off = MotionCommand::OFF;
    let still =
        |_, command| StandInClip::Swing.played(if command == on { i32::from(SWING_FRAMES) - 1 } else { 0 }, 0.0);
    let mut table = complete_table(off, still);
    for stance in stances() {
        table.links.insert((MotionKey::new(stance, off), on), StandInClip::Swing.forward());
        table.links.insert((MotionKey::new(stance, on), off), StandInClip::Swing.backward());
    }
    table
}

fn door_frame() -> PlainModel {
    const COURSES: usize = 6;
    let mut shape = ShapeBuilder::default();
    let jamb = LEAF_WIDTH / 2.0;
    let rise = LEAF_HEIGHT / COURSES as f32;
    for (start, side) in [-1.0, 1.0].into_iter().enumerate() {
        for course in 0..COURSES {
            let (width, depth) = if course % 2 == 0 { (0.25, 0.3) } else { (0.19, 0.26) };
            let centre = [side * (jamb + width / 2.0), 0.0, rise * (course as f32 + 0.5)];
            shape.block(STONES[(start + course) % 3], centre, [width, depth, rise]);
        }
        shape.block(STONES[0], [side * 0.51, 0.0, LEAF_HEIGHT + 0.13], [0.78, 0.32, 0.26]);
    }
    shape.block(STONES[2], [0.0, 0.0, LEAF_HEIGHT + 0.16], [0.26, 0.38, 0.36]);
    shape.block(STONES[1], [0.0, 0.0, 0.015], [LEAF_WIDTH, 0.4, 0.03]).finish()
}

/// The hinge is at the origin. It is the only part that blocks.
fn door_leaf() -> PlainModel {
    let mut shape = ShapeBuilder::default();
    let middle = LEAF_WIDTH / 2.0;
    shape.block(DARK_OAK, [middle, 0.0, 1.165], [LEAF_WIDTH - 0.04, 0.03, 2.24]);
    for (x, width) in [(0.095, 0.18), (middle, 0.12), (LEAF_WIDTH - 0.115, 0.22)] {
        shape.block(OAK, [x, 0.0, 1.165], [width, 0.08, 2.26]);
    }
    for (z, height) in [(0.165, 0.26), (1.0, 0.2), (2.195, 0.2)] {
        shape.block(OAK, [middle, 0.0, z], [LEAF_WIDTH - 0.1, 0.074, height]);
    }
    for x in [0.388, 0.892] {
        shape.block(PALE_OAK, [x, 0.0, 0.598], [0.28, 0.066, 0.5]).block(
            PALE_OAK,
            [x, 0.0, 1.598],
            [0.28, 0.066, 0.89],
        );
    }
    for z in [0.18, 1.0, 2.18] {
        shape.block(IRON, [0.28, 0.0, z], [0.54, 0.1, 0.075]).ball(IRON, [0.56, 0.0, z], [0.07, 0.052, 0.06]);
        for x in [0.1, 0.25, 0.4] {
            shape.limb(BRASS, [x, -0.045, z], [x, 0.045, z], [0.014; 2]);
        }
    }
    let solid = PhysicsMesh::block(vec3(middle, 0.0, LEAF_HEIGHT / 2.0), vec3(LEAF_WIDTH, 0.08, LEAF_HEIGHT));
    PlainModel { physics: Some(Arc::new(solid)), ..shape.finish() }
}

fn door_handle() -> PlainModel {
    let mut shape = ShapeBuilder::default();
    shape.block(IRON, [0.0, 0.0, -0.03], [0.12, 0.1, 0.26]).limb(
        BRASS,
        [0.0, -0.06, 0.03],
        [0.0, 0.06, 0.03],
        [0.03; 2],
    );
    for y in [-0.07, 0.07] {
        shape.hoop(BRASS, upright([0.0, y, -0.04]), 0.07, 0.014);
    }
    shape.finish()
}

fn chest_box() -> PlainModel {
    let mut shape = ShapeBuilder::default();
    for side in [-1.0, 1.0] {
        for (wood, z) in [(OAK, 0.1), (PALE_OAK, 0.24), (OAK, 0.38)] {
            shape.block(wood, [0.0, side * 0.26, z], [0.92, 0.05, 0.14]);
            shape.block(wood, [side * 0.44, 0.0, z], [0.05, 0.52, 0.14]);
        }
        for y in [-0.26, 0.26] {
            shape.block(IRON, [side * 0.435, y, 0.225], [0.09, 0.08, 0.45]);
        }
    }
    shape.block(DARK_OAK, [0.0, 0.0, 0.16], [0.86, 0.5, 0.28]).ball(BRASS, [0.0, 0.0, 0.3], [0.38, 0.22, 0.11]);
    shape
        .block(BRASS, [0.0, 0.29, 0.35], [0.14, 0.03, 0.16])
        .ball(IRON, [0.0, 0.305, 0.33], [0.018, 0.008, 0.028])
        .finish()
}

/// The hinge is at the origin.
fn chest_lid() -> PlainModel {
    let vault = |grown: f32| -> Vec<Vec2> {
        let point = |step| Vec2::from_angle(PI * step as f32 / 7.0) * (vec2(0.285, 0.22) + grown);
        (0..=7).map(|step| point(step) + vec2(0.29, -grown / 4.0)).collect()
    };
    let mut shape = ShapeBuilder::default();
    shape.prism(OAK, [-0.46, 0.46], &vault(0.0));
    for x in [-0.435, 0.0, 0.435] {
        shape.prism(IRON, [x - 0.045, x + 0.045], &vault(0.014));
    }
    shape.block(BRASS, [0.0, 0.595, 0.0], [0.07, 0.03, 0.12]).finish()
}
