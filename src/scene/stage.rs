//! Builds scenes, and keeps the models that they use.

use std::sync::Arc;

use glam::Vec3;

use super::cache::Workers;
use super::camera::Camera;
use super::cast::{Cast, Posed, extent};
use super::marks::Marks;
use super::overlays::{self, Overlays};
use super::picture::{Backdrop, Scene, Theme};
use super::scenery::Scenery;
use super::workshop::Workshop;
use crate::assets::Assets;
use crate::types::{Cursor, Guid};
use crate::world::{EntityState, Session};

/// What to show.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub(crate) session: Session<'a>,
    pub(crate) cursor: Cursor,
    /// Those in the scene at the cursor.
    pub(crate) entities: &'a [EntityState],
}

/// How to show it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct View {
    pub(crate) camera: Camera,
    pub(crate) theme: Theme,
    pub(crate) selected: Option<Guid>,
    pub(crate) overlays: Overlays,
    /// Removes the walls and roofs that hide the target.
    pub(crate) cut_away: bool,
    /// Blends between key frames, which the client does not.
    pub(crate) smooth: bool,
}

impl Default for View {
    fn default() -> Self {
        let (camera, theme, overlays) = Default::default();
        Self { camera, theme, selected: None, overlays, cut_away: true, smooth: false }
    }
}

/// The models of one replay. It follows a change of the replay's assets; another replay needs another stage.
pub(crate) struct Stage {
    workers: Option<Arc<Workers>>,
    marks: Marks,
    stock: Option<Stock>,
}

/// What was made from one set of assets.
struct Stock {
    assets: Arc<Assets>,
    cast: Cast,
    scenery: Scenery,
}

impl Stage {
    /// A stage that never waits for a file: a scene lacks what is not ready, and `wake` is called when more is.
    pub(crate) fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { workers: Workers::start(wake), ..Self::blocking() }
    }

    /// A stage whose scenes are always complete.
    pub(crate) fn blocking() -> Self {
        Self { workers: None, marks: Marks::new(), stock: None }
    }

    /// Whether the last scene asked for something that is still being made.
    pub(crate) fn is_loading(&self) -> bool {
        self.stock.as_ref().is_some_and(|stock| stock.cast.is_loading() || stock.scenery.is_loading())
    }

    pub(crate) fn scene(&mut self, moment: &Moment, view: &View) -> Scene {
        let assets = moment.session.replay.assets();
        self.stock.take_if(|stock| !Arc::ptr_eq(&stock.assets, assets));
        let stock = self.stock.get_or_insert_with(|| Stock::new(assets, &self.workers));

        let mut all = Posed::all(moment.entities, view);
        let focus = focus(&all, view);
        let mut scene = Scene {
            camera: view.camera,
            theme: view.theme,
            backdrop: Backdrop::Grid,
            floor: focus.map_or(-1.0, |posed| posed.place.translation.z),
            cut: None,
            actors: Vec::new(),
            props: Vec::new(),
            lines: Vec::new(),
        };
        if let Some((posed, cell)) = focus.zip(focus.and_then(|it| it.entity.cell())).filter(|_| assets.has_files()) {
            stock.scenery.surround(&mut scene, cell, posed.place.translation.into(), view.cut_away);
        }
        if let Some(cut) = scene.cut {
            all.retain(|posed| {
                !cut.removes(posed.place.translation.into()) || view.selected == Some(posed.entity.guid)
            });
        }
        for posed in &all {
            let Some(actor) = stock.cast.actor(posed, moment, view) else { continue };
            if posed.entity.spot.is_some() {
                scene.props.extend(self.marks.beneath(&actor, &posed.place));
            }
            scene.actors.push(actor);
        }
        stock.cast.end_frame();
        stock.scenery.end_frame();
        scene.lines = overlays::lines(&all, moment, view);
        scene
    }
}

impl Stock {
    fn new(assets: &Arc<Assets>, workers: &Option<Arc<Workers>>) -> Self {
        let workshop = Arc::new(Workshop::new(assets.clone()));
        let cast = Cast::new(workshop.clone(), workers.clone());
        Self { assets: assets.clone(), cast, scenery: Scenery::new(workshop, workers.clone()) }
    }
}

/// The entity on the ground that the camera is nearest to looking at. It decides the floor's height and the room.
fn focus<'a>(all: &'a [Posed<'a>], view: &View) -> Option<&'a Posed<'a>> {
    let distance = |posed: &Posed| {
        let centre: Vec3 = posed.place.transform_point3(extent(posed.entity).centre);
        centre.length() * if view.selected == Some(posed.entity.guid) { 0.25 } else { 1.0 }
    };
    let grounded = all.iter().filter(|posed| posed.entity.spot.is_some());
    grounded.map(|posed| (distance(posed), posed)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|nearest| nearest.1)
}
