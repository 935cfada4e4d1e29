//! A table's scroll bars.

use eframe::egui::{Rangef, Rect, Role, Sense, Ui, WidgetInfo};

use crate::viewer::theme::Palette;

pub(super) const THICKNESS: f32 = 10.0;

/// A bar for content of length `whole`, of which `visible` shows from `offset` on. It lies along the longer side of
/// `track`, and returns the new offset.
pub(super) fn show(ui: &Ui, track: Rect, name: &str, offset: f64, visible: f64, whole: f64) -> f64 {
    let range = whole - visible;
    if range <= 0.0 {
        return 0.0;
    }
    let axis = usize::from(track.height() > track.width());
    let room = track.size()[axis];
    let length = (room * (visible / whole) as f32).max(20.0).min(room * 0.9);
    let travel = room - length;
    let response = ui.interact(track, ui.scope_id().with(name), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::ScrollBar, true, name));
    let start = track.min[axis] + (offset / range) as f32 * travel;
    let handle = Rangef::new(start, start + length);
    let palette = Palette::of(ui);
    let colour = if response.hovered() || response.dragged() { palette.weak } else { palette.line };
    let mut rect = track.shrink(2.0);
    rect.min[axis] = handle.min;
    rect.max[axis] = handle.max;
    ui.painter().rect_filled(rect, 3.0, colour);
    let Some(pointer) = response.interact_pointer_pos() else { return offset };
    let by = response.drag_delta()[axis];
    let moved = if handle.contains(pointer[axis] - by) { by } else { pointer[axis] - handle.center() };
    (offset + f64::from(moved / travel) * range).clamp(0.0, range)
}
