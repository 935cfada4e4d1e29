//! Builds scenes, and keeps the models that they use.

use std::sync::Arc;

use glam::Vec3;

use super::cache::WorkerPool;
use super::camera::Camera;
use super::entity_models::EntityModels;
use super::floors::{Floors, Footprints, Surroundings};
use super::marks::GroundMarks;
use super::model_factory::ModelFactory;
use super::overlays::{self, Overlays};
use super::picture::{Backdrop, Scene, Theme};
use super::posed::{PosedEntity, extent};
use super::scenery::Scenery;
use crate::assets::Assets;
use crate::types::{Cursor, Guid};
use crate::world::{EntityState, Session};

/// What to show: one session at one cursor.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub(crate) session: Session<'a>,
    pub(crate) cursor: Cursor,
    /// Those in the scene at the cursor.
    pub(crate) entities: &'a [EntityState],
}

/// How a [`Moment`] is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct View {
    pub(crate) camera: Camera,
    pub(crate) theme: Theme,
    pub(crate) selected: Option<Guid>,
    pub(crate) overlays: Overlays,
    /// Removes the walls and roofs that hide the target.
    pub(crate) cut_away: bool,
    /// Lays a floor where anyone walked or stood, if the game's files give none.
    pub(crate) floors: bool,
    /// Blends between key frames, which the client does not.
    pub(crate) smooth: bool,
}

impl Default for View {
    fn default() -> Self {
        Self {
            camera: Camera::default(),
            theme: Theme::default(),
            selected: None,
            overlays: Overlays::default(),
            cut_away: true,
            floors: true,
            smooth: false,
        }
    }
}

/// Builds the scenes of one replay. Its caches are keyed by message id, so another replay needs another stage.
pub(crate) struct Stage {
    workers: Option<Arc<WorkerPool>>,
    marks: GroundMarks,
    floors: Floors,
    caches: Option<SceneCaches>,
}

/// The models made from one set of assets. They are dropped when the replay's assets change.
struct SceneCaches {
    assets: Arc<Assets>,
    entity_models: EntityModels,
    scenery: Scenery,
}

impl Stage {
    /// A stage that never waits for a file: a scene lacks what is not ready, and `wake` is called when more is.
    pub(crate) fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        let workers = WorkerPool::start(wake);
        Self { floors: Floors::new(workers.clone()), workers, ..Self::blocking() }
    }

    /// A stage whose scenes are always complete.
    pub(crate) fn blocking() -> Self {
        Self { workers: None, marks: GroundMarks::new(), floors: Floors::new(None), caches: None }
    }

    /// Gives it what floors are made from. A blocking stage that has been given none gathers its own.
    pub(crate) fn use_footprints(&mut self, footprints: Arc<Footprints>) {
        self.floors.footprints = Some(footprints);
    }

    /// The floors around the focus of the last scene, drawn or not.
    pub(crate) fn surroundings(&self) -> &Surroundings {
        &self.floors.surroundings
    }

    /// Whether the last scene asked for something that is still being made.
    pub(crate) fn is_loading(&self) -> bool {
        self.floors.is_loading()
            || self
                .caches
                .as_ref()
                .is_some_and(|caches| caches.entity_models.is_loading() || caches.scenery.is_loading())
    }

    /// `None` before the first scene.
    pub(super) fn entity_models(&mut self) -> Option<&mut EntityModels> {
        self.caches.as_mut().map(|caches| &mut caches.entity_models)
    }

    pub(crate) fn scene(&mut self, moment: &Moment, view: &View) -> Scene {
        let assets = moment.session.replay().assets();
        self.caches.take_if(|caches| !Arc::ptr_eq(&caches.assets, assets));
        let caches = self.caches.get_or_insert_with(|| SceneCaches::new(assets, &self.workers));

        let mut all = PosedEntity::all(moment.entities, view);
        let focus = focus(&all, view);
        let focus_cell = focus.and_then(|posed| posed.entity.cell());
        let mut scene = Scene {
            camera: view.camera,
            theme: view.theme,
            backdrop: Backdrop::Grid,
            floor: focus.map_or(-1.0, |posed| posed.place.translation.z),
            cut: None,
            entities: Vec::new(),
            props: Vec::new(),
            lines: Vec::new(),
        };
        if assets.has_files()
            && let Some(posed) = focus
            && let Some(cell) = focus_cell
        {
            caches.scenery.surround(&mut scene, cell, posed.place.translation.into(), view.cut_away);
        }
        if let Some(cut) = scene.cut {
            all.retain(|posed| {
                !cut.removes(posed.place.translation.into()) || view.selected == Some(posed.entity.guid)
            });
        }
        for posed in &all {
            let Some(drawn) = caches.entity_models.drawn_entity(posed, moment, view) else { continue };
            if posed.entity.transform.is_some() {
                scene.props.extend(self.marks.beneath(&drawn, &posed.place));
            }
            scene.entities.push(drawn);
        }
        let needs_floors = view.floors && scene.backdrop == Backdrop::Grid;
        if needs_floors && self.workers.is_none() {
            self.floors.footprints.get_or_insert_with(|| Arc::new(Footprints::of(moment.session)));
        }
        let height = scene.floor + view.camera.target.z as f32;
        self.floors.surround(focus_cell.map(|cell| (cell, height)), view.theme);
        if needs_floors {
            self.floors.surroundings.add_to(&mut scene);
        }
        caches.entity_models.end_frame();
        caches.scenery.end_frame();
        scene.lines = overlays::lines(&all, moment, view);
        scene
    }
}

impl SceneCaches {
    fn new(assets: &Arc<Assets>, workers: &Option<Arc<WorkerPool>>) -> Self {
        let factory = Arc::new(ModelFactory::new(assets.clone()));
        let entity_models = EntityModels::new(factory.clone(), workers.clone());
        Self { assets: assets.clone(), entity_models, scenery: Scenery::new(factory, workers.clone()) }
    }
}

/// The entity on the ground that the camera is nearest to looking at. It decides the floor's height and the room.
pub(super) fn focus<'a>(all: &'a [PosedEntity<'a>], view: &View) -> Option<&'a PosedEntity<'a>> {
    let distance = |posed: &PosedEntity| {
        let centre: Vec3 = posed.place.transform_point3(extent(posed.entity).centre);
        centre.length() * if view.selected == Some(posed.entity.guid) { 0.25 } else { 1.0 }
    };
    let grounded = all.iter().filter(|posed| posed.entity.transform.is_some());
    grounded.map(|posed| (distance(posed), posed)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|nearest| nearest.1)
}
