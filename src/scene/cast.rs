//! Entities as actors: where each stands, what it wears, and where its parts are.

use std::num::NonZeroUsize;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};
use lru::LruCache;
use rustc_hash::FxHashMap;

use super::bounds::Bounds;
use super::cache::{Cache, Workers};
use super::model::Model;
use super::overlays::Overlay;
use super::picture::{Actor, Placed, Role};
use super::stage::{Moment, View};
use super::workshop::{Faces, Workshop, plain_model};
use crate::assets::{Part, Placement, Rig, RigSource, Sphere, stand_in};
use crate::types::{Appearance, DatId, Frame, MessageId, PartSwap, PhysicsState};
use crate::world::EntityState;

const BUDGET: usize = 256 << 20;
const APPEARANCES: NonZeroUsize = NonZeroUsize::new(8192).unwrap();
/// How long a chain of holders is followed, which also ends one that is a loop.
const DEEPEST_HOLD: usize = 4;

/// A model for each part of a Setup.
type Outfit = Arc<[Arc<Model>]>;

/// A frame from a file can have a rotation of any length.
pub(super) fn transform(frame: Frame, scale: Vec3) -> Affine3A {
    let rotation = Vec4::from(frame.rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
    Affine3A::from_scale_rotation_translation(scale, rotation, frame.origin)
}

/// The part's own scale stretches its mesh alone, and the object's moves it too.
pub(super) fn part_transform(object: &Affine3A, frame: Frame, part: &Part) -> Affine3A {
    object * transform(frame, part.scale)
}

/// An entity that has a place.
pub(super) struct Posed<'a> {
    pub(super) entity: &'a EntityState,
    /// Unscaled.
    pub(super) place: Affine3A,
    pub(super) pose: Vec<Frame>,
    /// False under NoDraw or Hidden, its own or its holder's.
    pub(super) is_drawn: bool,
}

impl<'a> Posed<'a> {
    /// Every entity on the ground, and then what they hold.
    pub(super) fn all(entities: &'a [EntityState], view: &View) -> Vec<Self> {
        let grounded = |entity: &'a EntityState| {
            let spot = entity.spot?;
            let place = Affine3A::from_rotation_translation(spot.rotation, view.camera.relative(spot.origin));
            Some(Self::new(entity, place, true, view))
        };
        let mut all: Vec<_> = entities.iter().filter_map(grounded).collect();
        let attached: Vec<_> = entities.iter().filter(|entity| entity.attachment.is_some()).collect();
        let mut newest = 0;
        for _ in 0..DEEPEST_HOLD {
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
        let pose = if view.smooth { entity.sequencer.smoothed_pose() } else { entity.sequencer.pose() };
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
        let part = self.pose.get(location.part as usize).copied().unwrap_or(Frame::IDENTITY);
        let part = Frame { origin: part.origin * self.entity.scale, ..part };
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

/// The models that entities wear.
pub(super) struct Cast {
    workshop: Arc<Workshop>,
    stand_ins: FxHashMap<&'static str, Outfit>,
    appearances: LruCache<MessageId, Arc<Appearance>>,
    outfits: Cache<(DatId, Arc<Appearance>), Outfit>,
}

impl Cast {
    pub(super) fn new(workshop: Arc<Workshop>, workers: Option<Arc<Workers>>) -> Self {
        let outfits = Cache::new(BUDGET, workers);
        Self { workshop, stand_ins: FxHashMap::default(), appearances: LruCache::new(APPEARANCES), outfits }
    }

    pub(super) fn is_loading(&self) -> bool {
        self.outfits.is_loading()
    }

    pub(super) fn end_frame(&mut self) {
        self.outfits.end_frame();
    }

    /// `None` for an entity that is neither drawn nor selected.
    pub(super) fn actor(&mut self, posed: &Posed, moment: &Moment, view: &View) -> Option<Actor> {
        let entity = posed.entity;
        let (selected, is_held) = (view.selected == Some(entity.guid), entity.spot.is_none());
        if !posed.is_drawn && !selected {
            return None;
        }
        let parts = if posed.is_drawn { self.parts(posed, moment, view.camera.eye()) } else { Vec::new() };
        let origin = Vec3::from(posed.place.translation);
        let bounds = parts.iter().map(|part| part.bounds).reduce(Bounds::union).unwrap_or(Bounds::around([origin]));
        // Above the origin and no lower than the Setup's height, so that it keeps still as the model moves.
        let top = bounds.max.z.max(origin.z + posed.rig().setup.height * entity.scale);
        Some(Actor {
            guid: entity.guid,
            parts,
            bounds,
            footprint: 0.2 + 0.55 * (extent(entity).radius + posed.rig().setup.radius.max(0.0) * entity.scale.abs()),
            // Whatever is held is Ethereal, which says nothing about it.
            ethereal: view.overlays.contains(Overlay::Ethereal) && posed.is_ethereal() && !is_held,
            selected: selected && view.overlays.contains(Overlay::Selection),
            label: (selected || !is_held).then_some(origin.with_z(top + 0.12)),
        })
    }

    fn parts(&mut self, posed: &Posed, moment: &Moment, eye: Vec3) -> Vec<Placed> {
        let Some(outfit) = self.outfit(posed.rig(), posed.entity, moment) else { return Vec::new() };
        if outfit.iter().any(|model| !model.batches.is_empty()) {
            return place_parts(posed, &outfit, posed.rig(), &posed.pose, eye);
        }
        // The files lack its meshes, or it is made of particles alone.
        let kind = posed.entity.description.as_ref().map(|it| (it.flags, it.item_type)).unwrap_or_default();
        let rig = stand_in::rig(kind.0, kind.1);
        let still = rig.setup.placement(Placement::DEFAULT).map_or(&[][..], |key| &key.parts);
        self.outfit(&rig, posed.entity, moment)
            .map_or(Vec::new(), |outfit| place_parts(posed, &outfit, &rig, still, eye))
    }

    /// `None` until it is ready.
    fn outfit(&mut self, rig: &Rig, entity: &EntityState, moment: &Moment) -> Option<Outfit> {
        let id = match &rig.source {
            RigSource::StandIn { name, models, .. } => {
                return Some(
                    self.stand_ins.entry(name).or_insert_with(|| models.iter().map(plain_model).collect()).clone(),
                );
            }
            RigSource::Dat { setup, .. } => *setup,
        };
        let read = |message| Arc::new(moment.session.replay.appearance(message).unwrap_or_default());
        let sent = entity.appearance.map(|message| self.appearances.get_or_insert(message, || read(message)).clone());
        let mut appearance = sent.unwrap_or_default();
        let mut dress = |appearance| {
            let (workshop, setup) = (self.workshop.clone(), rig.setup.clone());
            self.outfits.get((id, appearance), move |(_, appearance)| {
                let outfit = workshop.dress(&setup, appearance, Faces::All);
                let bytes = outfit.iter().map(|model| model.bytes()).sum();
                (outfit.into(), bytes)
            })
        };
        let (as_sent, replaced) = (dress(appearance.clone()), entity.effects.replaced_parts());
        if replaced.is_empty() {
            return as_sent;
        }
        Arc::make_mut(&mut appearance).parts.extend(replaced.iter().map(|&(part, model)| PartSwap { part, model }));
        dress(appearance).or(as_sent)
    }
}

fn place_parts(posed: &Posed, outfit: &Outfit, rig: &Rig, pose: &[Frame], eye: Vec3) -> Vec<Placed> {
    let (entity, object) = (posed.entity, posed.object());
    let own = entity.description.as_ref().map_or(0.0, |description| description.translucency);
    let parts = outfit.iter().zip(&rig.setup.parts).zip(pose).enumerate();
    let place = |(index, ((model, part), &frame)): (usize, ((&Arc<Model>, &Part), &Frame))| {
        let translucency = entity.effects.translucency(index, entity.cursor.time).unwrap_or(own);
        let transform = model.seen_from(eye, part_transform(&object, frame, part));
        Placed::new(model, transform, Role::Part, 1.0 - translucency.max(0.0))
    };
    parts.filter_map(place).collect()
}
