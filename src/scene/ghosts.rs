//! Ghosts: objects as a user's client has them, drawn faintly and with a box around each part.

use glam::{BVec3, Vec2, Vec3};

use super::colours;
use super::picture::{OverlayLine, PlacedModel, Scene};
use super::posed::PosedEntity;
use super::stage::{Moment, Stage, View};
use crate::types::LocalTransform;
use crate::world::EntityState;

const OPACITY: f32 = 0.3;

impl Stage {
    /// Adds a ghost to a scene that this stage has just made. With no `pose` it has the entity's own.
    ///
    /// Returns where its foot is in a viewport of this size, if it is in view.
    pub(crate) fn add_ghost(
        &mut self,
        scene: &mut Scene,
        moment: &Moment,
        view: &View,
        (entity, pose): (&EntityState, Option<&[LocalTransform]>),
        size: Vec2,
    ) -> Option<Vec2> {
        let mut posed = PosedEntity::all(std::slice::from_ref(entity), view).pop()?;
        posed.is_drawn = true;
        posed.pose.iter_mut().zip(pose.unwrap_or_default()).for_each(|(own, given)| *own = *given);
        let drawn = self.entity_models()?.drawn_entity(&posed, moment, view)?;
        for part in drawn.parts {
            scene.lines.extend(edges(&part));
            scene.props.push(PlacedModel { opacity: OPACITY, ..part });
        }
        let foot = Vec3::from(posed.place.translation);
        // A line leads to it from the replay's entity, since it can be far out of view.
        let real = moment.entities.iter().find(|real| real.guid == entity.guid).and_then(|real| real.transform);
        let from = real.map(|real| view.camera.relative(real.origin)).filter(|from| from.distance(foot) > 0.01);
        scene.lines.extend(from.map(|from| OverlayLine { from, to: foot, colour: colours::GHOST }));
        let in_view = |point| view.camera.project(point, size).filter(|&at| at.clamp(Vec2::ZERO, size) == at);
        in_view(foot).or_else(|| in_view(from?))
    }
}

/// The twelve edges of the box that holds a part's mesh.
fn edges(part: &PlacedModel) -> impl Iterator<Item = OverlayLine> {
    let corner = move |bits: u8| {
        let is_high = BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
        part.transform.transform_point3(Vec3::select(is_high, part.model.bounds.max, part.model.bounds.min))
    };
    let pairs = (0..8).flat_map(|bits| [1, 2, 4].map(|axis| (bits, bits | axis))).filter(|(from, to)| from != to);
    let lines = pairs.map(move |(from, to)| OverlayLine { from: corner(from), to: corner(to), colour: colours::GHOST });
    lines.filter(|line| line.from.distance_squared(line.to).is_normal())
}
