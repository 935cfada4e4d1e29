//! Draws a ladder: a rail for the client, one for the server, and an arrow for each message between them.

use eframe::egui::text::LayoutJob;
use eframe::egui::{Align2, Color32, Rangef, Rect, Response, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2};

use crate::analysis::Rung;
use crate::types::{Direction, printable};
use crate::viewer::panels::interactions::delay;
use crate::viewer::theme::{BODY, MONO, Palette, SMALL};

pub(super) const ROW_HEIGHT: f32 = 40.0;
/// The room for the delays, to the left of the client's rail.
const DELAY_WIDTH: f32 = 72.0;
const RIGHT_MARGIN: f32 = 24.0;
const ARROW_HEAD: f32 = 8.0;

fn rails(cell: Rect) -> Rangef {
    Rangef::new(cell.left() + DELAY_WIDTH, (cell.right() - RIGHT_MARGIN).max(cell.left() + DELAY_WIDTH))
}

pub(super) fn draw_rail_names(ui: &Ui, cell: Rect) {
    let (palette, rails) = (Palette::of(ui), rails(cell));
    for (x, name, sends) in [(rails.min, "client", Direction::ToServer), (rails.max, "server", Direction::ToClient)] {
        ui.painter().text(pos2(x, cell.center().y), Align2::CENTER_CENTER, name, SMALL, palette.direction(sends));
    }
}

pub(super) fn draw_rails(ui: &Ui, cell: Rect) {
    let rails = rails(cell);
    for x in [rails.min, rails.max] {
        ui.painter().vline(x, cell.y_range(), Stroke::new(2.0, Palette::of(ui).line));
    }
}

pub(super) fn draw_rung(ui: &Ui, cell: Rect, rung: &Rung, id: (usize, usize), is_current: bool) -> Response {
    let palette = Palette::of(ui);
    let response = ui.interact(cell, ui.scope_id().with(id), Sense::click());
    let delay = format!("+{}", delay(rung.delay));
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{delay} {}", rung.label)));
    if is_current {
        ui.painter().rect_filled(cell, 0.0, palette.selection);
    } else if rung.is_one_sided {
        ui.painter().rect_filled(cell, 0.0, palette.tint(palette.warning, 0.13));
    }
    draw_rails(ui, cell);
    let (arrow, text) = match rung.is_one_sided {
        true => (palette.warning, palette.warning),
        false => (palette.direction(rung.direction), palette.text),
    };
    let rails = rails(cell);
    let y = arrow_height(cell);
    let (tip, back) = match rung.direction {
        Direction::ToServer => (rails.max - 1.0, -ARROW_HEAD),
        Direction::ToClient => (rails.min + 1.0, ARROW_HEAD),
    };
    ui.painter().hline(rails.shrink(2.0), y, Stroke::new(1.2, arrow));
    // The corners go clockwise, whichever way it points.
    let head = vec![pos2(tip, y), pos2(tip + back, y - back * 0.45), pos2(tip + back, y + back * 0.45)];
    ui.painter().add(Shape::convex_polygon(head, arrow, Stroke::NONE));
    ui.painter().text(pos2(rails.min - 7.0, y - 2.0), Align2::RIGHT_CENTER, delay, MONO, palette.weak);
    draw_label(ui, cell, rung.label.clone(), text);
    response.on_hover_text(printable(&rung.text))
}

/// Stands for a step that only the other ladder has.
pub(super) fn draw_gap(ui: &Ui, cell: Rect, missing: &Rung, id: (usize, usize)) {
    let (palette, rails, y) = (Palette::of(ui), rails(cell), arrow_height(cell));
    let label = format!("no {}", missing.label);
    let response = ui.interact(cell, ui.scope_id().with(id), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &label));
    draw_rails(ui, cell);
    let line = [pos2(rails.min, y), pos2(rails.max, y)];
    ui.painter().extend(Shape::dashed_line(&line, Stroke::new(1.0, palette.weak), 4.0, 5.0));
    draw_label(ui, cell, label, palette.weak);
}

fn arrow_height(cell: Rect) -> f32 {
    cell.bottom() - 7.0
}

fn draw_label(ui: &Ui, cell: Rect, label: String, colour: Color32) {
    let rails = rails(cell);
    // What tells two steps apart often comes last, so a long label takes a second line.
    let mut job = LayoutJob::simple(label, BODY, colour, rails.span() - 2.0 * ARROW_HEAD);
    job.wrap.max_rows = 2;
    let galley = ui.painter().layout_job(job);
    let corner = pos2(rails.center() - galley.size().x / 2.0, arrow_height(cell) - 2.0 - galley.size().y);
    ui.painter().galley(corner, galley, colour);
}
