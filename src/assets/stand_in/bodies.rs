//! The meshes and proportions of the two-legged stand-ins. All face +y.

use glam::{Affine3A, Quat, vec2, vec3};

use super::figure::{Body, Skeleton};
use super::shape::{ShapeBuilder, glow, paint};
use crate::assets::{PlainModel, Surface};

const INK: Surface = paint(0x23202B);

pub(super) struct Colours {
    skin: Surface,
    hair: Surface,
    tunic: Surface,
    trim: Surface,
    hose: Surface,
    leather: Surface,
}

const fn colours([skin, hair, tunic, trim, hose, leather]: [u32; 6]) -> Colours {
    Colours {
        skin: paint(skin),
        hair: paint(hair),
        tunic: paint(tunic),
        trim: paint(trim),
        hose: paint(hose),
        leather: paint(leather),
    }
}

pub(super) const ADVENTURER: Colours = colours([0xF0BE98, 0x6B3E22, 0xC8453C, 0xF2D38A, 0x46526E, 0x6A4428]);
pub(super) const TOWNSPERSON: Colours = colours([0xD9A273, 0x37302E, 0x4A78C2, 0xEDE6D6, 0x7A6C58, 0x54392A]);
pub(super) const ASHEN: Colours = colours([0xC4C2BC, 0x66646A, 0x85848E, 0xA8A6A6, 0x6C6C76, 0x57545A]);

pub(super) fn human(colours: &Colours) -> Body {
    let &Colours { skin, tunic, trim, hose, leather, .. } = colours;
    let skeleton = Skeleton {
        height: 1.8,
        girth: 0.13,
        neck: vec3(0.0, 0.0, 0.53),
        right_shoulder: vec3(0.215, 0.0, 0.43),
        right_hip: vec3(0.092, 0.0, -0.07),
        upper_arm: 0.27,
        forearm: 0.28,
        thigh: 0.41,
        shin: 0.39,
        ankle: 0.08,
        hunch: 0.0,
    };
    let shape = ShapeBuilder::default;
    let pelvis = shape()
        .trunk(tunic, 0.74, &[[0.205, -0.17], [0.185, -0.06], [0.16, 0.02]])
        .trunk(hose, 0.74, &[[0.0, -0.19], [0.21, -0.2]])
        .trunk(trim, 0.74, &[[0.21, -0.205], [0.213, -0.2], [0.206, -0.165]])
        .trunk(leather, 0.76, &[[0.15, -0.02], [0.176, -0.015], [0.173, 0.045], [0.14, 0.05]])
        .block(trim, [0.0, 0.13, 0.015], [0.07, 0.025, 0.065])
        .finish();
    let torso = shape()
        .trunk(
            tunic,
            0.7,
            &[[0.0, -0.04], [0.158, 0.0], [0.172, 0.18], [0.2, 0.35], [0.19, 0.44], [0.11, 0.5], [0.0, 0.51]],
        )
        .hoop(trim, Affine3A::from_translation(vec3(0.0, 0.0, 0.5)), 0.072, 0.034)
        .block(leather, [0.0, -0.17, 0.27], [0.24, 0.12, 0.26])
        .limb(trim, [-0.11, -0.18, 0.43], [0.11, -0.18, 0.43], [0.05; 2])
        .finish();
    let limbs = [
        shape().limb(tunic, [0.0; 3], [0.0, 0.0, -0.26], [0.068, 0.052]).finish(),
        shape()
            .limb(skin, [0.0; 3], [0.0, 0.0, -0.2], [0.046, 0.036])
            .limb(leather, [0.0, 0.0, -0.12], [0.0, 0.0, -0.19], [0.049, 0.044])
            .ball(skin, [0.0, 0.005, -0.275], [0.044, 0.052, 0.06])
            .finish(),
        shape().limb(hose, [0.0; 3], [0.0, 0.0, -0.41], [0.085, 0.064]).finish(),
        shape()
            .limb(hose, [0.0; 3], [0.0, 0.0, -0.14], [0.062, 0.058])
            .trunk(leather, 1.0, &[[0.054, -0.41], [0.064, -0.2], [0.078, -0.19], [0.08, -0.12], [0.05, -0.115]])
            .finish(),
        shape().limb(leather, [0.0, -0.01, -0.018], [0.0, 0.12, -0.03], [0.062, 0.05]).finish(),
    ];
    Body { skeleton, trunk: [pelvis, torso, human_head(colours)], limbs }
}

fn human_head(&Colours { skin, hair, .. }: &Colours) -> PlainModel {
    let mut head = ShapeBuilder::default();
    head.limb(skin, [0.0, 0.0, -0.03], [0.0, 0.0, 0.05], [0.05; 2])
        .ball(skin, [0.0, 0.012, 0.155], [0.122, 0.128, 0.14])
        .ball(skin, [0.0, 0.138, 0.135], [0.02, 0.022, 0.024])
        .ball(hair, [0.0, -0.025, 0.19], [0.134, 0.135, 0.135])
        .ball(hair, [0.018, 0.07, 0.255], [0.1, 0.075, 0.05]);
    for side in [-1.0, 1.0] {
        head.ball(INK, [side * 0.048, 0.125, 0.168], [0.014, 0.01, 0.021]);
        head.ball(skin, [side * 0.122, 0.012, 0.145], [0.016, 0.022, 0.032]);
    }
    head.finish()
}

const HIDE: Surface = paint(0x6FA850);
const BELLY: Surface = paint(0xC5D68A);
const BONE: Surface = paint(0xF4ECD4);

/// A stooping imp with long arms and a tail.
pub(super) fn creature() -> Body {
    let skeleton = Skeleton {
        height: 1.35,
        girth: 0.19,
        neck: vec3(0.0, 0.04, 0.42),
        right_shoulder: vec3(0.225, 0.0, 0.33),
        right_hip: vec3(0.11, 0.0, -0.06),
        upper_arm: 0.26,
        forearm: 0.29,
        thigh: 0.26,
        shin: 0.25,
        ankle: 0.06,
        hunch: 17.0,
    };
    let shape = ShapeBuilder::default;
    let pelt = paint(0x7A4E2D);
    let pelvis = shape()
        .trunk(pelt, 0.88, &[[0.0, -0.14], [0.2, -0.15], [0.21, -0.06], [0.205, 0.03], [0.15, 0.04]])
        .limb(HIDE, [0.0, -0.14, -0.04], [0.0, -0.36, -0.1], [0.05, 0.035])
        .limb(HIDE, [0.0, -0.36, -0.1], [0.0, -0.5, 0.04], [0.035, 0.02])
        .ball(pelt, [0.0, -0.52, 0.08], [0.04, 0.045, 0.065])
        .finish();
    let torso = shape()
        .ball(HIDE, [0.0, 0.0, 0.2], [0.225, 0.19, 0.27])
        .ball(BELLY, [0.0, 0.09, 0.17], [0.15, 0.13, 0.18])
        .finish();
    let mut foot = shape();
    foot.ball(HIDE, [0.0, 0.055, -0.012], [0.075, 0.13, 0.05]);
    for x in [-0.04, 0.0, 0.04] {
        foot.limb(BONE, [x, 0.15, -0.025], [x * 1.3, 0.21, -0.048], [0.018, 0.005]);
    }
    let limbs = [
        shape().limb(HIDE, [0.0; 3], [0.0, 0.0, -0.26], [0.068, 0.045]).finish(),
        shape()
            .limb(HIDE, [0.0; 3], [0.0, 0.0, -0.22], [0.045, 0.054])
            .ball(HIDE, [0.0, 0.0, -0.29], [0.064, 0.074, 0.08])
            .finish(),
        shape().limb(HIDE, [0.0; 3], [0.0, 0.0, -0.26], [0.085, 0.06]).finish(),
        shape().limb(HIDE, [0.0; 3], [0.0, 0.0, -0.24], [0.058, 0.042]).finish(),
        foot.finish(),
    ];
    Body { skeleton, trunk: [pelvis, torso, creature_head()], limbs }
}

fn creature_head() -> PlainModel {
    let mut head = ShapeBuilder::default();
    head.ball(HIDE, [0.0, 0.04, 0.13], [0.2, 0.175, 0.16]).ball(BELLY, [0.0, 0.15, 0.07], [0.125, 0.095, 0.065]);
    let ear = [vec2(0.03, 0.0), vec2(0.075, 0.09), vec2(0.05, 0.18), vec2(0.0, 0.29)];
    for side in [-1.0, 1.0] {
        let outward = Quat::from_rotation_y(side * 1.15);
        let place = |scale, y| Affine3A::from_scale_rotation_translation(scale, outward, vec3(side * 0.16, y, 0.15));
        head.lathe(HIDE, place(vec3(1.0, 0.35, 1.0), 0.01), 8, &ear)
            .lathe(paint(0xE09A8A), place(vec3(0.62, 0.3, 0.82), 0.022), 8, &ear)
            .ball(glow(0xFFE066, 0.5), [side * 0.08, 0.178, 0.17], [0.046, 0.036, 0.046])
            .ball(INK, [side * 0.078, 0.209, 0.17], [0.017, 0.01, 0.028])
            .ball(INK, [side * 0.025, 0.238, 0.09], [0.011, 0.008, 0.009])
            .limb(BONE, [side * 0.08, 0.21, 0.045], [side * 0.092, 0.235, 0.1], [0.017, 0.004])
            .limb(BONE, [side * 0.08, 0.05, 0.26], [side * 0.11, 0.03, 0.36], [0.032, 0.006]);
    }
    head.finish()
}
