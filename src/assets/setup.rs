//! Setups: the parts of a model, its still poses and its collision shapes.

use std::collections::BTreeMap;

use glam::Vec3;

use super::KeyFrame;
use crate::types::{DatId, LocalTransform};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Setup {
    pub(crate) flags: u32,
    pub(crate) parts: Vec<Part>,
    /// Where held objects go: 1 right hand, 2 left hand, 3 shield, 4 belt, 5 quiver, 8 left weapon.
    pub(crate) holding: BTreeMap<u32, AttachmentPoint>,
    pub(crate) connections: BTreeMap<u32, AttachmentPoint>,
    pub(crate) placements: BTreeMap<Placement, KeyFrame>,
    pub(crate) cylinders: Vec<Cylinder>,
    pub(crate) spheres: Vec<Sphere>,
    pub(crate) height: f32,
    pub(crate) radius: f32,
    pub(crate) step_up: f32,
    pub(crate) step_down: f32,
    pub(crate) selection: Sphere,
    pub(crate) light_count: usize,
    pub(crate) default_animation: Option<DatId>,
    pub(crate) default_script: Option<DatId>,
    pub(crate) default_table: Option<DatId>,
    pub(crate) default_sound_table: Option<DatId>,
    pub(crate) default_script_table: Option<DatId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Part {
    /// A GfxObj.
    pub(crate) model: DatId,
    /// Scales the mesh alone, not the part's offset.
    pub(crate) scale: Vec3,
    /// Plays no part in posing.
    pub(crate) parent: Option<u32>,
}

impl Part {
    pub(crate) fn new(model: DatId) -> Self {
        Self { model, scale: Vec3::ONE, parent: None }
    }
}

/// The key of one of a Setup's still poses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Placement(pub(crate) u32);

impl Placement {
    pub(crate) const DEFAULT: Self = Self(0);
    pub(crate) const RESTING: Self = Self(0x65);
}

/// A frame relative to a part, or to the object if it has no such part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AttachmentPoint {
    pub(crate) part: u32,
    pub(crate) frame: LocalTransform,
}

/// An upright cylinder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cylinder {
    pub(crate) base: Vec3,
    pub(crate) radius: f32,
    pub(crate) height: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Sphere {
    pub(crate) centre: Vec3,
    pub(crate) radius: f32,
}

impl Setup {
    /// The wanted still pose, or else the Default one.
    pub(crate) fn placement(&self, wanted: Placement) -> Option<&KeyFrame> {
        self.placements.get(&wanted).or_else(|| self.placements.get(&Placement::DEFAULT))
    }
}
