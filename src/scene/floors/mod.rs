//! A floor for where the game's files give none, inferred from where anyone walked or stood.
//!
//! [`Footprints`] are gathered from a session, grown into `tiles`, and made into the models of `levels`.

mod footprints;
mod levels;
#[cfg(test)]
mod tests;
mod tiles;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use footprints::{FootprintSurvey, Footprints, RoutePoint};
use glam::{Affine3A, DVec3};
use levels::Level;

use super::cache::{Cache, WorkerPool};
use super::picture::{Backdrop, DrawRole, PlacedModel, Scene, Theme};
use crate::types::{CellId, LANDBLOCK_SIZE};

const BUDGET: usize = 128 << 20;
/// The heights that belong to a storey, in metres from its floor.
const STOREY: Range<f32> = -2.6..2.1;
const OPACITY_BELOW: f32 = 0.2;
const OPACITY_ABOVE: f32 = 0.07;
const OPACITY_OF_ENTITIES: f32 = 0.2;

/// The floors around the entity in focus.
#[derive(Clone, Default)]
pub(crate) struct Surroundings {
    pub(crate) blocks: Vec<([u8; 2], Arc<[Level]>)>,
    /// The height of the focus, if it is indoors. The outdoors has no storeys.
    storey: Option<f32>,
}

impl Surroundings {
    /// Whether a height in the world is on the storey of the focus.
    pub(crate) fn is_on_storey(&self, height: f32) -> bool {
        self.storey.is_none_or(|floor| STOREY.contains(&(height - floor)))
    }

    pub(crate) fn holds(&self, cell: CellId) -> bool {
        self.blocks.iter().any(|(block, _)| *block == cell.landblock())
    }

    /// Adds the floors to a scene that has its entities, and dims what is on other storeys.
    pub(super) fn add_to(&self, scene: &mut Scene) {
        if self.blocks.is_empty() {
            return;
        }
        let target_height = scene.camera.target.z as f32;
        let is_elsewhere = |height: f32| !self.is_on_storey(height + target_height);
        let selected = scene.entities.iter().find(|drawn| drawn.selected).map(|drawn| drawn.foot);
        let is_ring = |mark: &PlacedModel| selected.is_some_and(|foot| foot.distance(mark.bounds.centre()) < 0.1);
        scene.props.retain(|mark| is_ring(mark) || !is_elsewhere(mark.bounds.min.z));
        for drawn in scene.entities.iter_mut().filter(|drawn| !drawn.selected && is_elsewhere(drawn.foot.z)) {
            drawn.is_dimmed = true;
            drawn.ethereal = false;
            drawn.parts.iter_mut().for_each(|part| part.opacity *= OPACITY_OF_ENTITIES);
        }
        for (block, levels) in &self.blocks {
            let corner = Affine3A::from_translation(scene.camera.relative(corner_of(*block)));
            for level in levels.iter() {
                let (model, opacity) = match self.is_on_storey(level.height) {
                    true => (&level.model, 1.0),
                    false if Some(level.height) < self.storey => (&level.faint_model, OPACITY_BELOW),
                    false => (&level.faint_model, OPACITY_ABOVE),
                };
                scene.props.extend(PlacedModel::new(model, corner, DrawRole::Land, opacity));
            }
        }
        if self.storey.is_some() {
            scene.backdrop = Backdrop::Void;
        }
    }
}

/// Makes and caches the floors of landblocks.
pub(super) struct Floors {
    pub(super) footprints: Option<Arc<Footprints>>,
    pub(super) surroundings: Surroundings,
    /// By landblock, the digest of its footprints, and theme.
    levels: Cache<([u8; 2], u64, Theme), Arc<[Level]>>,
}

impl Floors {
    pub(super) fn new(workers: Option<Arc<WorkerPool>>) -> Self {
        Self { footprints: None, surroundings: Surroundings::default(), levels: Cache::new(BUDGET, workers) }
    }

    pub(super) fn is_loading(&self) -> bool {
        self.levels.is_loading()
    }

    /// Finds the surroundings of the focus, which is in a cell and at a height in the world.
    pub(super) fn surround(&mut self, focus: Option<(CellId, f32)>, theme: Theme) {
        let before = std::mem::take(&mut self.surroundings);
        if let Some(((cell, height), footprints)) = focus.zip(self.footprints.as_ref()) {
            let [east, north] = cell.landblock();
            // Dungeons reach far beyond their landblocks, through their neighbours.
            let is_in_the_open = footprints.blocks.get(&[east, north]).is_some_and(|home| home.has_outdoors);
            let along = |middle: u8| middle.saturating_sub(1)..=middle.saturating_add(1);
            for block in along(east).flat_map(|east| along(north).map(move |north| [east, north])) {
                let Some(prints) = footprints.blocks.get(&block).cloned() else { continue };
                if block != [east, north] && !(is_in_the_open && prints.has_outdoors) {
                    continue;
                }
                let made = self.levels.get((block, prints.digest, theme), move |_| {
                    let levels = levels::levels(&prints, theme);
                    let bytes = levels.iter().map(|level| level.model.bytes() + level.faint_model.bytes()).sum();
                    (levels.into(), bytes)
                });
                // While a capture grows, the old floor stays until the new one is made.
                let old = || before.blocks.iter().find(|old| old.0 == block).map(|old| old.1.clone());
                self.surroundings.blocks.extend(made.or_else(old).map(|levels| (block, levels)));
            }
            self.surroundings.storey = cell.is_indoors().then_some(height);
        }
        self.levels.end_frame();
    }
}

/// A landblock's south-west corner, in world coordinates.
pub(crate) fn corner_of(block: [u8; 2]) -> DVec3 {
    let [east, north] = block.map(|blocks| f64::from(blocks) * f64::from(LANDBLOCK_SIZE));
    DVec3::new(east, north, 0.0)
}
