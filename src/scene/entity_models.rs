//! The models of each entity, with its appearance applied, placed in its pose.

use std::num::NonZeroUsize;
use std::sync::Arc;

use glam::Vec3;
use lru::LruCache;
use rustc_hash::FxHashMap;

use super::bounds::Bounds;
use super::cache::{Cache, WorkerPool};
use super::model::Model;
use super::model_factory::{Faces, ModelFactory, plain_model};
use super::overlays::Overlay;
use super::picture::{DrawRole, DrawnEntity, PlacedModel};
use super::posed::{PosedEntity, extent, part_transform};
use super::stage::{Moment, View};
use crate::assets::{Part, Placement, Rig, RigSource, stand_in};
use crate::types::{Appearance, DatId, LocalTransform, MessageId, PartSwap};
use crate::world::EntityState;

const BUDGET: usize = 256 << 20;
const APPEARANCES: NonZeroUsize = NonZeroUsize::new(8192).unwrap();

/// A model for each part of a Setup.
type PartModels = Arc<[Arc<Model>]>;

/// Makes and caches the models of entities.
pub(super) struct EntityModels {
    factory: Arc<ModelFactory>,
    stand_ins: FxHashMap<&'static str, PartModels>,
    appearances: LruCache<MessageId, Arc<Appearance>>,
    by_appearance: Cache<(DatId, Arc<Appearance>), PartModels>,
}

impl EntityModels {
    pub(super) fn new(factory: Arc<ModelFactory>, workers: Option<Arc<WorkerPool>>) -> Self {
        let by_appearance = Cache::new(BUDGET, workers);
        Self { factory, stand_ins: FxHashMap::default(), appearances: LruCache::new(APPEARANCES), by_appearance }
    }

    pub(super) fn is_loading(&self) -> bool {
        self.by_appearance.is_loading()
    }

    pub(super) fn end_frame(&mut self) {
        self.by_appearance.end_frame();
    }

    /// `None` for a held entity that is neither drawn nor selected. One on the ground keeps its place for a label.
    pub(super) fn drawn_entity(&mut self, posed: &PosedEntity, moment: &Moment, view: &View) -> Option<DrawnEntity> {
        let entity = posed.entity;
        let selected = view.selected == Some(entity.guid);
        let is_held = entity.transform.is_none();
        if is_held && !posed.is_drawn && !selected {
            return None;
        }
        let parts = if posed.is_drawn { self.parts(posed, moment, view.camera.eye()) } else { Vec::new() };
        let origin = Vec3::from(posed.place.translation);
        let bounds = parts.iter().map(|part| part.bounds).reduce(Bounds::union).unwrap_or(Bounds::around([origin]));
        // The label goes above the origin and no lower than the Setup's height, so that it does not bob with the pose.
        let top = bounds.max.z.max(origin.z + posed.rig().setup.height * entity.scale);
        Some(DrawnEntity {
            guid: entity.guid,
            parts,
            bounds,
            footprint: 0.2 + 0.55 * (extent(entity).radius + posed.rig().setup.radius.max(0.0) * entity.scale.abs()),
            // Every held item is Ethereal, so marking one would tell the user nothing.
            ethereal: view.overlays.contains(Overlay::Ethereal) && posed.is_ethereal() && !is_held,
            selected: selected && view.overlays.contains(Overlay::Selection),
            is_dimmed: false,
            foot: origin,
            label: (selected || !is_held).then_some(origin.with_z(top + 0.12)),
        })
    }

    fn parts(&mut self, posed: &PosedEntity, moment: &Moment, eye: Vec3) -> Vec<PlacedModel> {
        let Some(models) = self.models(posed.rig(), posed.entity, moment) else { return Vec::new() };
        if models.iter().any(|model| !model.batches.is_empty()) {
            return place_parts(posed, &models, posed.rig(), &posed.pose, eye);
        }
        // The files lack its meshes, or it is made of particles alone.
        let (flags, item_type) =
            posed.entity.description.as_ref().map(|it| (it.flags, it.item_type)).unwrap_or_default();
        let rig = stand_in::rig(flags, item_type);
        let still = rig.setup.placement(Placement::DEFAULT).map_or(&[][..], |key| &key.parts);
        self.models(&rig, posed.entity, moment)
            .map_or(Vec::new(), |models| place_parts(posed, &models, &rig, still, eye))
    }

    /// `None` until it is ready.
    fn models(&mut self, rig: &Rig, entity: &EntityState, moment: &Moment) -> Option<PartModels> {
        let id = match &rig.source {
            RigSource::StandIn { name, models, .. } => {
                return Some(
                    self.stand_ins.entry(name).or_insert_with(|| models.iter().map(plain_model).collect()).clone(),
                );
            }
            RigSource::Dat { setup, .. } => *setup,
        };
        let read = |message| Arc::new(moment.session.replay().appearance(message).unwrap_or_default());
        let sent = entity.appearance.map(|message| self.appearances.get_or_insert(message, || read(message)).clone());
        let mut appearance = sent.unwrap_or_default();
        let mut models_for = |appearance| {
            let factory = self.factory.clone();
            let setup = rig.setup.clone();
            self.by_appearance.get((id, appearance), move |(_, appearance)| {
                let models = factory.part_models(&setup, appearance, Faces::All);
                let bytes = models.iter().map(|model| model.bytes()).sum();
                (models.into(), bytes)
            })
        };
        let as_sent = models_for(appearance.clone());
        let replaced = entity.effects.replaced_parts();
        if replaced.is_empty() {
            return as_sent;
        }
        Arc::make_mut(&mut appearance).parts.extend(replaced.iter().map(|&(part, model)| PartSwap { part, model }));
        models_for(appearance).or(as_sent)
    }
}

fn place_parts(
    posed: &PosedEntity,
    models: &PartModels,
    rig: &Rig,
    pose: &[LocalTransform],
    eye: Vec3,
) -> Vec<PlacedModel> {
    let entity = posed.entity;
    let object = posed.object();
    let own = entity.description.as_ref().map_or(0.0, |description| description.translucency);
    let parts = models.iter().zip(&rig.setup.parts).zip(pose).enumerate();
    let place = |(index, ((model, part), &frame)): (usize, ((&Arc<Model>, &Part), &LocalTransform))| {
        let translucency = entity.effects.translucency(index, entity.cursor.time).unwrap_or(own);
        let transform = model.seen_from(eye, part_transform(&object, frame, part));
        PlacedModel::new(model, transform, DrawRole::Part, 1.0 - translucency.max(0.0))
    };
    parts.filter_map(place).collect()
}
