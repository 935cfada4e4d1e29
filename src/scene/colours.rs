//! The colours of the sky, the floor and the overlays.

use glam::{Vec3, Vec4, vec3};

use super::picture::{Backdrop, Scene, Theme};

pub(super) const SELECTED: [u8; 4] = [255, 184, 48, 255];
pub(super) const SOLID: [u8; 4] = [255, 96, 84, 255];
pub(super) const ETHEREAL: [u8; 4] = [48, 208, 255, 255];
pub(super) const USE_RADIUS: [u8; 4] = [84, 214, 120, 255];
pub(super) const TRAIL: [u8; 4] = [255, 150, 60, 255];
pub(super) const TARGET: [u8; 4] = [226, 104, 255, 255];
pub(super) const GHOST: [u8; 4] = [255, 84, 120, 255];
pub(super) const SIMULATED: [u8; 4] = [120, 240, 200, 255];
pub(super) const LAND_MESH: [u8; 4] = [235, 235, 235, 170];
/// x, y and z.
pub(super) const AXES: [[u8; 4]; 3] = [[255, 64, 64, 255], [64, 220, 64, 255], [72, 128, 255, 255]];

/// sRGB, from 0 to 1.
pub(super) struct Atmosphere {
    pub(super) zenith: Vec3,
    pub(super) horizon: Vec3,
    pub(super) ground: Vec3,
    /// The grid's lines, and their opacity.
    pub(super) rule: Vec4,
    /// The distances from the target between which things fade into the horizon.
    pub(super) fog: [f32; 2],
}

impl Atmosphere {
    pub(super) fn of(scene: &Scene) -> Self {
        let [zenith, horizon, ground, rule] = match (scene.backdrop, scene.theme) {
            (Backdrop::Sky, _) => [0x6FA3DE, 0xC9DDF0, 0, 0],
            (_, Theme::Dark) => [0x10141D, 0x1C2331, 0x4A566C, 0xA9BCDD],
            (_, Theme::Light) => [0xB4CDEB, 0xD5DFEC, 0xF6F4EF, 0x66748C],
        }
        .map(|rgb: u32| vec3((rgb >> 16) as f32, (rgb >> 8 & 255) as f32, (rgb & 255) as f32) / 255.0);
        let fog = match scene.backdrop {
            // Terrain is drawn for at least two landblocks each way.
            Backdrop::Sky => [100.0, 384.0],
            _ => [15.0 + scene.camera.distance, 110.0 + 4.0 * scene.camera.distance],
        };
        Self { zenith, horizon, ground, rule: rule.extend(0.4), fog }
    }
}
