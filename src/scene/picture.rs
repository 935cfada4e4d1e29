//! The description of one frame. It holds no OpenGL objects, and its places are relative to the camera's target.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};

use super::bounds::Bounds;
use super::camera::{Camera, Ray};
use super::model::Model;
use crate::types::Guid;

/// All that a [`Renderer`](super::Renderer) draws.
#[derive(Clone, PartialEq)]
pub(crate) struct Scene {
    pub(super) camera: Camera,
    pub(super) theme: Theme,
    pub(super) backdrop: Backdrop,
    /// The height of the ground at the focus.
    pub(super) floor: f32,
    pub(super) cut: Option<CutAway>,
    pub(super) entities: Vec<DrawnEntity>,
    /// Scenery, and the marks on the ground beneath entities.
    pub(super) props: Vec<PlacedModel>,
    pub(super) lines: Vec<OverlayLine>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum)]
pub(crate) enum Theme {
    #[default]
    Dark,
    Light,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Backdrop {
    /// A ruled floor, for where the game's world is unknown.
    Grid,
    Sky,
    /// The empty space around a dungeon.
    Void,
}

/// Removes the walls between the camera and its target, and what is overhead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct CutAway {
    /// Above this height, walls within `reach` of the target are removed.
    pub(super) ceiling: f32,
    pub(super) reach: f32,
}

impl CutAway {
    pub(super) fn removes(self, point: Vec3) -> bool {
        point.z > self.ceiling && point.truncate().length() < self.reach
    }
}

/// What a placed model is, which decides when and how it is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum DrawRole {
    Part,
    /// Buildings and other still objects in the open, which cast shadows.
    Outdoors,
    /// Rooms, and the outdoors as seen from them.
    Indoors,
    Land,
    /// Painted on the ground.
    Mark,
}

#[derive(Clone, PartialEq)]
pub(super) struct PlacedModel {
    pub(super) model: Arc<Model>,
    pub(super) transform: Affine3A,
    pub(super) bounds: Bounds,
    pub(super) role: DrawRole,
    pub(super) opacity: f32,
}

impl PlacedModel {
    /// `None` if there is nothing to draw, or no finite place to draw it.
    pub(super) fn new(model: &Arc<Model>, transform: Affine3A, role: DrawRole, opacity: f32) -> Option<Self> {
        let bounds = model.bounds.transformed(&transform);
        (opacity > 0.0 && transform.is_finite() && bounds.is_usable()).then(|| Self {
            model: model.clone(),
            transform,
            bounds,
            role,
            opacity: opacity.min(1.0),
        })
    }
}

/// An entity in its pose.
#[derive(Clone, PartialEq)]
pub(super) struct DrawnEntity {
    pub(super) guid: Guid,
    /// Empty if the entity is not drawn.
    pub(super) parts: Vec<PlacedModel>,
    pub(super) bounds: Bounds,
    /// The radius of a ring around it, which keeps still as it moves.
    pub(super) footprint: f32,
    pub(super) ethereal: bool,
    pub(super) selected: bool,
    /// Whether it is on another storey than the focus.
    pub(super) is_dimmed: bool,
    pub(super) foot: Vec3,
    /// Where its name goes; a held object has none, unless it is selected.
    pub(super) label: Option<Vec3>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct OverlayLine {
    pub(super) from: Vec3,
    pub(super) to: Vec3,
    pub(super) colour: [u8; 4],
}

/// Where to write an entity's name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Label {
    pub(super) guid: Guid,
    /// Just above the model, from the viewport's top left.
    pub(super) at: Vec2,
    /// Where it stands, likewise.
    pub(super) foot: Vec2,
    /// Metres from the camera.
    pub(super) distance: f32,
    pub(super) is_dimmed: bool,
}

impl Scene {
    /// The entity under a point of a viewport.
    pub(crate) fn pick(&self, point: Vec2, size: Vec2) -> Option<Guid> {
        // A near miss counts, or a thin or distant object could hardly be clicked.
        let rays =
            [Vec2::ZERO, Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|step| self.camera.ray(point + step * 4.0, size));
        rays.into_iter().find_map(|ray| self.hits(ray).min_by(|a, b| a.1.total_cmp(&b.1))).map(|(guid, _)| guid)
    }

    /// The labels of the entities within a viewport, nearest first.
    pub(super) fn labels(&self, size: Vec2) -> Vec<Label> {
        let project = |point| self.camera.project(point, size);
        let eye = self.camera.eye();
        let label = |drawn: &DrawnEntity| {
            let head = drawn.label?;
            let at = project(head)?;
            let foot = project(drawn.foot).unwrap_or(at);
            let is_in_view = at.max(foot).cmpge(Vec2::ZERO).all() && at.min(foot).cmple(size).all();
            is_in_view.then(|| Label {
                guid: drawn.guid,
                at,
                foot,
                distance: eye.distance(head),
                is_dimmed: drawn.is_dimmed,
            })
        };
        let mut labels: Vec<_> = self.entities.iter().filter_map(label).collect();
        labels.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        labels
    }

    /// Each part of an entity that the ray meets, and how far along. It passes through other storeys.
    pub(super) fn hits(&self, ray: Ray) -> impl Iterator<Item = (Guid, f32)> {
        self.entities.iter().filter(move |drawn| !drawn.is_dimmed && drawn.bounds.is_hit_by(ray)).flat_map(
            move |drawn| {
                drawn.parts.iter().filter_map(move |part| Some((drawn.guid, part.model.hit(&part.transform, ray)?)))
            },
        )
    }
}
