//! The movements of a two-legged figure, as joint angles in degrees. A `phase` runs from 0 to 1.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Vec3, vec3};

use super::table::ease;

/// Limbs are left and then right, each as: swing forward, spread outward, bend of the elbow or knee.
#[derive(Clone, Copy, Default)]
pub(super) struct Pose {
    /// How far the whole body has toppled backward.
    pub(super) topple: f32,
    /// Metres by which the whole body moves from standing on its lowest point.
    pub(super) shift: Vec3,
    /// Lean forward, tilt to the right, turn to the left.
    pub(super) torso: Vec3,
    pub(super) head: Vec3,
    pub(super) arms: [Vec3; 2],
    pub(super) legs: [Vec3; 2],
}

impl Pose {
    fn towards(self, other: Self, share: f32) -> Self {
        let pair = |from: [Vec3; 2], to: [Vec3; 2]| [0, 1].map(|side| from[side].lerp(to[side], share));
        Self {
            topple: self.topple.lerp(other.topple, share),
            shift: self.shift.lerp(other.shift, share),
            torso: self.torso.lerp(other.torso, share),
            head: self.head.lerp(other.head, share),
            arms: pair(self.arms, other.arms),
            legs: pair(self.legs, other.legs),
        }
    }
}

/// A limb for each side, from the sine and cosine of its own angle in a stride.
fn alternating(phase: f32, limb: impl Fn(f32, f32) -> Vec3) -> [Vec3; 2] {
    [0.0, PI].map(|offset| (phase * TAU + offset).sin_cos()).map(|(sin, cos)| limb(sin, cos))
}

/// Rises from 0 to 1, stays, and is back at 0 by the end.
fn there_and_back(phase: f32, ramp: f32) -> f32 {
    ease(phase / ramp).min(ease((1.0 - phase) / ramp))
}

pub(super) fn idle(phase: f32) -> Pose {
    let breath = (phase * TAU).sin();
    Pose {
        torso: vec3(1.2 * breath, 0.0, 0.0),
        head: vec3(-breath, 0.0, 4.0 * (phase * TAU).cos() - 4.0),
        arms: [vec3(-3.0, 9.0 + 1.5 * breath, 16.0 + 2.0 * breath); 2],
        legs: [vec3(3.0, 4.0, 4.0), vec3(0.0, 4.0, 3.0)],
        ..Pose::default()
    }
}

pub(super) fn guard(phase: f32) -> Pose {
    let bounce = 3.0 * (phase * TAU).sin();
    Pose {
        torso: vec3(10.0, 0.0, -16.0),
        head: vec3(-6.0, 0.0, 16.0),
        arms: [vec3(42.0 + bounce, 10.0, 85.0), vec3(14.0 + bounce, 14.0, 105.0)],
        legs: [vec3(30.0 + bounce, 8.0, 32.0 + 2.0 * bounce), vec3(-4.0 + bounce, 9.0, 26.0 + 2.0 * bounce)],
        ..Pose::default()
    }
}

pub(super) fn walk(phase: f32) -> Pose {
    let twist = 6.0 * (phase * TAU).sin();
    Pose {
        torso: vec3(4.0, 0.0, twist),
        head: vec3(-3.0, 0.0, -twist),
        arms: alternating(phase, |sin, _| vec3(-26.0 * sin, 8.0, 24.0 - 10.0 * sin)),
        legs: alternating(phase, |sin, cos| vec3(6.0 + 27.0 * sin, 2.0, 8.0 + 46.0 * cos.max(0.0))),
        ..Pose::default()
    }
}

pub(super) fn run(phase: f32) -> Pose {
    let stride = (phase * TAU).sin();
    Pose {
        shift: Vec3::Z * 0.12 * stride * stride,
        torso: vec3(15.0, 0.0, 11.0 * stride),
        head: vec3(-11.0, 0.0, -11.0 * stride),
        arms: alternating(phase, |sin, _| vec3(-4.0 - 46.0 * sin, 11.0, 82.0)),
        legs: alternating(phase, |sin, cos| vec3(15.0 + 42.0 * sin, 2.0, 32.0 + 68.0 * cos.max(0.0))),
        ..Pose::default()
    }
}

pub(super) fn halt(phase: f32) -> Pose {
    run(phase / 2.0).towards(idle(0.0), ease(phase))
}

pub(super) fn sidestep(phase: f32) -> Pose {
    let spread = 9.0 - 8.0 * (phase * TAU).cos();
    let leg = |sin: f32, _| vec3(6.0, spread, 12.0) + vec3(14.0, 0.0, 28.0) * (-sin).max(0.0);
    Pose {
        torso: vec3(3.0, 3.0, 0.0),
        arms: [vec3(0.0, 8.0 + spread, 25.0); 2],
        legs: alternating(phase, leg),
        ..idle(0.0)
    }
}

pub(super) fn turn(phase: f32) -> Pose {
    Pose { legs: alternating(phase, |sin, _| vec3(2.0, 4.0, 4.0) + vec3(18.0, 0.0, 36.0) * sin.max(0.0)), ..idle(0.0) }
}

pub(super) fn crouch(phase: f32) -> Pose {
    let breath = 1.5 * (phase * TAU).sin();
    Pose {
        shift: Vec3::Y * -0.12,
        torso: vec3(30.0 + breath, 0.0, 0.0),
        head: vec3(-26.0 - breath, 0.0, 0.0),
        arms: [vec3(42.0, 16.0, 58.0); 2],
        legs: [vec3(88.0, 14.0, 128.0), vec3(80.0, 14.0, 124.0)],
        ..Pose::default()
    }
}

pub(super) fn stoop(phase: f32) -> Pose {
    idle(0.0).towards(crouch(0.0), ease(phase))
}

pub(super) fn sit(phase: f32) -> Pose {
    Pose { arms: [vec3(35.0, 10.0, 35.0); 2], legs: [vec3(122.0, 12.0, 78.0); 2], ..idle(phase) }
}

pub(super) fn fall(phase: f32) -> Pose {
    Pose {
        arms: alternating(phase, |sin, _| vec3(10.0, 70.0 + 10.0 * sin, 30.0)),
        legs: [vec3(45.0, 6.0, 70.0), vec3(5.0, 6.0, 35.0)],
        ..idle(0.0)
    }
}

pub(super) fn reach(phase: f32) -> Pose {
    Pose { arms: [vec3(35.0, 10.0, 35.0), vec3(72.0, 4.0, 18.0)], ..idle(phase) }
}

pub(super) fn wave(phase: f32) -> Pose {
    let rest = idle(0.0);
    let hand = vec3(10.0, 140.0 + 18.0 * (phase * TAU * 3.0).sin(), 25.0);
    let raised = Pose { torso: vec3(0.0, -5.0, 0.0), head: vec3(-4.0, -7.0, 0.0), arms: [rest.arms[0], hand], ..rest };
    rest.towards(raised, there_and_back(phase, 0.2))
}

pub(super) fn gesture(phase: f32) -> Pose {
    let open = Pose { head: vec3(10.0, 0.0, 0.0), arms: [vec3(22.0, 26.0, 72.0); 2], ..idle(0.0) };
    idle(0.0).towards(open, there_and_back(phase, 0.4))
}

pub(super) fn attack(phase: f32) -> Pose {
    let ready = guard(0.0);
    let wound = Pose { torso: vec3(-4.0, 0.0, -36.0), arms: [ready.arms[0], vec3(135.0, 28.0, 70.0)], ..ready };
    let struck = Pose {
        shift: Vec3::Y * 0.14,
        torso: vec3(24.0, 0.0, 26.0),
        head: vec3(-16.0, 0.0, -24.0),
        arms: [vec3(-15.0, 18.0, 70.0), vec3(104.0, 6.0, 8.0)],
        legs: [vec3(44.0, 8.0, 48.0), vec3(-20.0, 9.0, 14.0)],
        ..ready
    };
    let blow = ready.towards(wound, ease(phase / 0.35)).towards(struck, ease((phase - 0.35) / 0.2));
    blow.towards(ready, ease((phase - 0.65) / 0.35))
}

pub(super) fn dead(_phase: f32) -> Pose {
    Pose {
        topple: 90.0,
        head: vec3(0.0, 0.0, 35.0),
        arms: [vec3(-5.0, 28.0, 6.0), vec3(-5.0, 65.0, 8.0)],
        legs: [vec3(-2.0, 9.0, 0.0), vec3(20.0, 12.0, 44.0)],
        ..Pose::default()
    }
}

pub(super) fn die(phase: f32) -> Pose {
    let reeling = Pose { topple: 14.0, head: vec3(-20.0, 0.0, 0.0), legs: [vec3(25.0, 6.0, 60.0); 2], ..fall(0.0) };
    idle(0.0).towards(reeling, ease(phase / 0.4)).towards(dead(0.0), ease((phase - 0.3) / 0.65))
}
