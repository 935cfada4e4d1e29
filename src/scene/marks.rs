//! What is painted on the ground beneath an entity: a contact shadow, and the ring of the selection.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec2, Vec3};

use super::colours;
use super::model::{Blending, Material, Model, ModelBuilder};
use super::picture::{DrawRole, DrawnEntity, PlacedModel};
use crate::assets::Corner;

pub(super) struct GroundMarks {
    shadow: Arc<Model>,
    ring: Arc<Model>,
}

impl GroundMarks {
    pub(super) fn new() -> Self {
        Self {
            shadow: disc([0, 0, 12, 255], 12, &[[0.0, 0.3], [0.5, 0.2], [0.75, 0.07], [1.0, 0.0]]),
            ring: disc(colours::SELECTED, 64, &[[0.6, 0.0], [0.85, 0.06], [0.955, 0.2], [0.96, 1.0], [1.0, 1.0]]),
        }
    }

    /// `place` is the entity's own, unscaled.
    pub(super) fn beneath(&self, drawn: &DrawnEntity, place: &Affine3A) -> impl Iterator<Item = PlacedModel> + use<> {
        let floor = place.translation.z + 0.01;
        let flat = |model, centre: Vec3, radii: Vec2| {
            let transform =
                Affine3A::from_scale_rotation_translation(radii.extend(1.0), Quat::IDENTITY, centre.with_z(floor));
            PlacedModel::new(model, transform, DrawRole::Mark, 1.0)
        };
        let half = drawn.bounds.size().truncate() / 2.0;
        let is_standing = !drawn.parts.is_empty() && drawn.bounds.min.z < floor + 0.3;
        let shadow = is_standing.then(|| flat(&self.shadow, drawn.bounds.centre(), half * 1.25 + 0.12));
        let ring = drawn.selected.then(|| flat(&self.ring, place.translation.into(), Vec2::splat(drawn.footprint)));
        [shadow, ring].into_iter().flatten().flatten()
    }
}

/// A flat disc, from the opacity at each of some radii.
fn disc(colour: [u8; 4], sides: u8, rings: &[[f32; 2]]) -> Arc<Model> {
    let material = Material::plain(colour, Blending::Layer);
    let mut builder = ModelBuilder::default();
    for (&inner, &outer) in rings.iter().zip(&rings[1..]) {
        for side in 0..sides {
            let corner = |([radius, _], step): ([f32; 2], u8)| {
                let out = Vec2::from_angle(TAU * f32::from((side + step) % sides) / f32::from(sides));
                Corner { position: (out * radius).extend(0.0), normal: Vec3::Z, uv: Vec2::ZERO }
            };
            for points in [[(inner, 0), (outer, 0), (outer, 1)], [(inner, 0), (outer, 1), (inner, 1)]] {
                builder.faded_triangle(&material, points.map(corner), points.map(|point| point.0[1]));
            }
        }
    }
    builder.finish()
}
