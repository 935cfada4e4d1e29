//! Where each entity stands, and where its parts are.

use glam::{Affine3A, Quat, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::stage::View;
use crate::assets::{Part, Rig, Sphere};
use crate::types::{LocalTransform, PhysicsState};
use crate::world::EntityState;

/// A frame as a transform. The rotation is normalised, since one from a file can have any length.
pub(super) fn transform(frame: LocalTransform, scale: Vec3) -> Affine3A {
    let rotation = Vec4::from(frame.rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
    Affine3A::from_scale_rotation_translation(scale, rotation, frame.origin)
}

/// A part's own scale applies only to its mesh. The object's scale also applies to the part's offset.
pub(super) fn part_transform(object: &Affine3A, frame: LocalTransform, part: &Part) -> Affine3A {
    object * transform(frame, part.scale)
}

/// An entity that has a place.
pub(super) struct PosedEntity<'a> {
    pub(super) entity: &'a EntityState,
    /// Its position and rotation, without its scale.
    pub(super) place: Affine3A,
    pub(super) pose: Vec<LocalTransform>,
    /// False under NoDraw or Hidden, its own or its holder's.
    pub(super) is_drawn: bool,
}

impl<'a> PosedEntity<'a> {
    /// Every entity on the ground, and then what they hold.
    pub(super) fn all(entities: &'a [EntityState], view: &View) -> Vec<Self> {
        let grounded = |entity: &'a EntityState| {
            let spot = entity.transform?;
            let place = Affine3A::from_rotation_translation(spot.rotation, view.camera.relative(spot.origin));
            Some(Self::new(entity, place, true, view))
        };
        let mut all: Vec<_> = entities.iter().filter_map(grounded).collect();
        let attached: Vec<_> = entities.iter().filter(|entity| entity.attachment.is_some()).collect();
        let mut newest = 0;
        // The world limits the chain of holders. Each entity has one holder, so no loop can reach the ground.
        while newest < all.len() {
            let holders: FxHashMap<_, _> = all[newest..].iter().map(|posed| (posed.entity.guid, posed)).collect();
            let held = |entity: &'a EntityState| {
                let attachment = entity.attachment?;
                let holder = holders.get(&attachment.holder)?;
                Some(Self::new(entity, holder.grip(attachment.point)?, holder.is_drawn, view))
            };
            let held: Vec<_> = attached.iter().copied().filter_map(held).collect();
            newest = all.len();
            all.extend(held);
        }
        all.retain(|posed| posed.object().is_finite());
        all
    }

    fn new(entity: &'a EntityState, place: Affine3A, holder_is_drawn: bool, view: &View) -> Self {
        let sequencer = entity.drawn_sequencer();
        let pose = if view.smooth { sequencer.smoothed_pose() } else { sequencer.pose() };
        let is_drawn = holder_is_drawn && !has(entity, PhysicsState::NO_DRAW) && !has(entity, PhysicsState::HIDDEN);
        Self { entity, place, pose, is_drawn }
    }

    pub(super) fn rig(&self) -> &'a Rig {
        self.entity.sequencer.rig()
    }

    pub(super) fn is_ethereal(&self) -> bool {
        has(self.entity, PhysicsState::ETHEREAL)
    }

    /// Its place and its scale.
    pub(super) fn object(&self) -> Affine3A {
        self.place * Affine3A::from_scale(Vec3::splat(self.entity.scale))
    }

    /// Where it holds something; `None` if its Setup has no such holding location.
    fn grip(&self, point: u32) -> Option<Affine3A> {
        let location = self.rig().setup.holding.get(&point)?;
        let part = self.pose.get(location.part as usize).copied().unwrap_or(LocalTransform::IDENTITY);
        let part = LocalTransform { origin: part.origin * self.entity.scale, ..part };
        Some(self.place * transform(part, Vec3::ONE) * transform(location.frame, Vec3::ONE))
    }
}

/// A sphere around an entity in any pose, scaled and in its own space.
pub(super) fn extent(entity: &EntityState) -> Sphere {
    let setup = &entity.sequencer.rig().setup;
    let upright = Sphere { centre: Vec3::Z * setup.height / 2.0, radius: setup.radius.max(setup.height / 2.0) };
    let scaled = [setup.selection, upright]
        .map(|it| Sphere { centre: it.centre * entity.scale, radius: it.radius * entity.scale });
    let usable = scaled.into_iter().find(|it| (0.01..500.0).contains(&it.radius) && it.centre.is_finite());
    usable.unwrap_or(Sphere { centre: Vec3::Z * 0.5, radius: 0.5 })
}

fn has(entity: &EntityState, flag: PhysicsState) -> bool {
    entity.physics_state.is_some_and(|state| state.contains(flag))
}
