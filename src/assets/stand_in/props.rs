//! Stand-ins that do one thing whatever they are told: the portal, the lifestone and the marker.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};

use super::shape::{ShapeBuilder, glow, paint, upright};
use super::table::{StandInClip, complete_table, setup};
use crate::assets::{PlainModel, Rig, Sphere, Surface};
use crate::types::{LocalTransform, MotionCommand};

/// Parts: ring, swirl.
pub(super) fn portal() -> Rig {
    const CENTRE: [f32; 3] = [0.0, 0.0, 1.2];
    let veil = Surface { translucency: 0.35, ..glow(0x5B2BC4, 1.0) };
    let mut ring = ShapeBuilder::default();
    ring.hoop(glow(0xA56BFF, 0.6), upright(CENTRE), 0.95, 0.07);
    ring.lathe(veil, upright(CENTRE), 36, &[vec2(0.0, -0.01), vec2(0.92, 0.0), vec2(0.0, 0.01)]);

    let mut swirl = ShapeBuilder::default();
    for arm in 0..3 {
        let point = |step: u8| {
            let out = f32::from(step) / 9.0;
            let at = Vec2::from_angle(TAU * arm as f32 / 3.0 + out * 3.4) * (0.08 + 0.76 * out);
            ([at.x, 0.0, at.y], 0.055 - 0.04 * out)
        };
        for ((from, start), (to, end)) in (0..9).map(|step| (point(step), point(step + 1))) {
            swirl.limb(glow(0xE6D2FF, 1.0), from, to, [start, end]);
        }
    }
    let turned = |phase| LocalTransform { origin: CENTRE.into(), rotation: Quat::from_rotation_y(phase * TAU / 3.0) };
    looping(
        "portal",
        [0.95, 2.2],
        45,
        |phase| vec![LocalTransform::IDENTITY, turned(phase)],
        vec![ring.finish(), swirl.finish()],
    )
}

/// Parts: plinth, crystal.
pub(super) fn lifestone() -> Rig {
    let profile = [[0.62, 0.0], [0.62, 0.12], [0.58, 0.16], [0.42, 0.18], [0.38, 0.34], [0.34, 0.36], [0.0, 0.36]];
    let plinth =
        ShapeBuilder::default().lathe(paint(0xA39F98), Affine3A::IDENTITY, 16, &profile.map(Vec2::from)).finish();
    let crystal =
        ShapeBuilder::default().gem([glow(0x3D8BFF, 0.4), glow(0x79B6FF, 0.4)], 0.34, [0.0, 0.55, 1.5]).finish();
    let pose = |phase: f32| {
        let origin = vec3(0.0, 0.0, 0.46 + 0.03 * (phase * TAU).sin());
        vec![LocalTransform::IDENTITY, LocalTransform { origin, rotation: Quat::from_rotation_z(phase * TAU / 3.0) }]
    };
    looping("lifestone", [0.6, 2.0], 90, pose, vec![plinth, crystal])
}

pub(super) fn marker() -> Rig {
    let gem = ShapeBuilder::default().gem([glow(0xF0A832, 0.15), glow(0xFFCB5C, 0.15)], 0.11, [0.0, 0.2, 0.3]).finish();
    let mut rig = looping("marker", [0.15, 0.3], 1, |_| vec![LocalTransform::IDENTITY], vec![gem]);
    // Missiles are markers too, and nothing travels without a sphere.
    Arc::make_mut(&mut rig.setup).spheres = vec![Sphere { centre: Vec3::Z * 0.1, radius: 0.1 }];
    rig
}

fn looping(
    name: &'static str,
    [radius, height]: [f32; 2],
    frames: u16,
    pose: impl Fn(f32) -> Vec<LocalTransform>,
    models: Vec<PlainModel>,
) -> Rig {
    let cycle = if frames > 1 { StandInClip::Idle.forward() } else { StandInClip::Idle.played(0, 0.0) };
    let table = complete_table(MotionCommand::READY, |_, _| cycle.clone());
    Rig::stand_in(
        name,
        setup(pose(0.0), radius, height),
        Some(table),
        [StandInClip::Idle.animate(frames, pose)],
        models,
    )
}
