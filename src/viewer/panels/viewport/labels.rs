//! The text over the 3D view: the entities' names, and the legend.

use eframe::egui::{Align2, Rect, Ui, vec2};

use super::{Viewport, point};
use crate::scene::Scene;
use crate::types::{Guid, PhysicsState};
use crate::viewer::theme::{BODY, SMALL};
use crate::viewer::view::View;
use crate::viewer::widgets::one_line;
use crate::world::EntityState;

/// Labels further than this, in metres beyond the camera's target, are left out.
const LABEL_RANGE: f32 = 35.0;
const MOST_LABELS: usize = 24;

impl Viewport {
    /// Where labels would overlap, the selected, the hovered and then the nearer one is drawn.
    pub(super) fn labels(
        &self,
        ui: &Ui,
        view: &View<'_>,
        scene: &Scene,
        rect: Rect,
        entities: &[EntityState],
        hovered: Option<Guid>,
    ) {
        let palette = view.palette;
        let selected = view.model.selected;
        let is_wanted = |guid| Some(guid) == selected || Some(guid) == hovered;
        let mut labels = scene.labels(point(rect.size()));
        labels.retain(|label| is_wanted(label.guid) || label.distance < self.scene_view.camera.distance + LABEL_RANGE);
        labels.sort_by_key(|label| (Some(label.guid) != selected, !is_wanted(label.guid)));
        let room = rect.shrink(4.0).with_min_y(rect.top() + 32.0).with_max_y(rect.bottom() - 28.0);
        let mut taken: Vec<Rect> = Vec::new();
        for label in labels.into_iter().take(MOST_LABELS) {
            let is_selected = Some(label.guid) == selected;
            let mut text = view.label(label.guid, view.cursor);
            if let Some(entity) = entities.iter().find(|entity| is_selected && entity.guid == label.guid) {
                text.extend(entity.cycle.map(|cycle| format!(" · {cycle}")));
                let is_ethereal = entity.physics_state.is_some_and(|state| state.contains(PhysicsState::ETHEREAL));
                text.push_str(if is_ethereal { " · Ethereal" } else { "" });
            }
            let (font, colour) = if is_selected { (BODY, palette.strong) } else { (SMALL, palette.text) };
            let galley = one_line(ui, text, font, colour, 260.0);
            let wanted = Align2::CENTER_BOTTOM
                .anchor_size(rect.min + vec2(label.at.x, label.at.y), galley.size() + vec2(12.0, 4.0));
            let inside = |low: f32, high: f32, from: f32, to: f32| (from - low).max(0.0) + (to - high).min(0.0);
            let shift = vec2(
                inside(wanted.left(), wanted.right(), room.left(), room.right()),
                inside(wanted.top(), wanted.bottom(), room.top(), room.bottom()),
            );
            let place = wanted.translate(shift);
            if !taken.iter().any(|other| other.expand(1.0).intersects(place)) {
                let fill = if is_selected { palette.selection } else { palette.panel.gamma_multiply(0.78) };
                ui.painter().rect_filled(place, 4.0, fill);
                ui.painter().galley(place.center() - galley.size() / 2.0, galley, colour);
                taken.push(place);
            }
        }
    }
}

/// Says if the scene is empty, or how many of its models are stand-ins.
pub(super) fn legend(ui: &Ui, view: &View<'_>, rect: Rect, entities: &[EntityState]) {
    let stand_ins = entities.iter().filter(|entity| entity.is_stand_in()).count();
    let text = match stand_ins {
        _ if entities.is_empty() => "Nothing is in the scene at this moment".to_owned(),
        0 => return,
        all if all == entities.len() => "Stand-in models, not the game's own".to_owned(),
        some => format!("{some} of {} models are stand-ins", entities.len()),
    };
    let galley = one_line(ui, text, SMALL, view.palette.weak, rect.width() - 24.0);
    let place = Align2::LEFT_BOTTOM.anchor_size(rect.left_bottom() + vec2(6.0, -6.0), galley.size() + vec2(12.0, 4.0));
    ui.painter().rect_filled(place, 4.0, view.palette.panel.gamma_multiply(0.85));
    ui.painter().galley(place.center() - galley.size() / 2.0, galley, view.palette.weak);
}
