//! The objects of the user's client, drawn as ghosts where they differ from ours.

use eframe::egui::{Align2, Rect, Role, Sense, Ui, WidgetInfo, vec2};
use glam::Vec2;

use super::point;
use crate::scene::{self, Moment, Scene, Stage};
use crate::types::printable;
use crate::viewer::theme::SMALL;
use crate::viewer::view::View;
use crate::viewer::widgets::one_line;

/// A client that is wrong about everything would fill the view.
const MOST_GHOSTS: usize = 32;

/// Where a ghost stands in the viewport, and what differs.
pub(super) struct GhostLabel(Vec2, String);

/// Adds the ghosts to the scene: the selection's first, and then those nearest to the camera's target.
pub(super) fn add(
    view: &View<'_>,
    stage: &mut Stage,
    scene: &mut Scene,
    moment: &Moment<'_>,
    scene_view: &scene::View,
    rect: Rect,
) -> Vec<GhostLabel> {
    let Some(outcome) = view.client_outcome() else { return Vec::new() };
    let distance = |guid| {
        let position = view.session.position_at(guid, view.cursor)?;
        Some(position.world().distance(scene_view.camera.target) as u64)
    };
    let mut guids = Vec::from_iter(outcome.spans_at(view.cursor).map(|span| span.guid));
    guids.sort_by_cached_key(|&guid| (view.model.selected != Some(guid), distance(guid).unwrap_or(u64::MAX)));
    let add_one = |guid| {
        let ghost = outcome.answers.at(guid, view.cursor)?.ghost(view.session, guid, view.cursor)?;
        let at =
            stage.add_ghost(scene, moment, scene_view, (&ghost.entity, ghost.pose.as_deref()), point(rect.size()))?;
        Some(GhostLabel(at, printable(&ghost.label).into_owned()))
    };
    guids.into_iter().take(MOST_GHOSTS).filter_map(add_one).collect()
}

/// Each label goes beneath its ghost, since the entity's name is above. Returns where they are.
pub(super) fn paint_labels(ui: &Ui, view: &View<'_>, rect: Rect, labels: Vec<GhostLabel>) -> Vec<Rect> {
    let palette = view.palette;
    let mut taken = Vec::<Rect>::new();
    for GhostLabel(at, text) in labels {
        let galley = one_line(ui, text.clone(), SMALL, palette.error, 260.0);
        let place = Align2::CENTER_TOP.anchor_size(rect.min + vec2(at.x, at.y + 6.0), galley.size() + vec2(12.0, 4.0));
        let place =
            place.translate((rect.min - place.min).max(vec2(0.0, 0.0)) + (rect.max - place.max).min(vec2(0.0, 0.0)));
        if !taken.iter().any(|other| other.intersects(place)) {
            ui.painter().rect_filled(place, 4.0, palette.panel.gamma_multiply(0.9));
            ui.painter().galley(place.center() - galley.size() / 2.0, galley, palette.error);
            let label = ui.interact(place, ui.scope_id().with(("ghost", taken.len())), Sense::hover());
            label.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("Ghost: {text}")));
            taken.push(place);
        }
    }
    taken
}
