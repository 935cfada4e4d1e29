//! The note in the 3D view's corner, on what it cannot show as the game would.

use eframe::egui::{Align2, Rect, Ui, vec2};

use crate::viewer::theme::SMALL;
use crate::viewer::view::View;
use crate::viewer::widgets::one_line;
use crate::world::EntityState;

/// Says if the scene is empty, or how many of its models are stand-ins.
pub(super) fn show(ui: &Ui, view: &View<'_>, rect: Rect, entities: &[EntityState]) {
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
