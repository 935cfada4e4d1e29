//! Small pieces that several panels draw. None of them knows of a replay.

mod hex;
mod icon;
mod table;

use std::sync::Arc;

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{self, Color32, FontId, Galley, Margin, Response, RichText, Role, Sense, Ui, WidgetInfo, vec2};
pub(super) use hex::{HexView, hex_dump};
pub(super) use icon::{Icon, icon_button};
pub(super) use table::{Column, ColumnReader, Row, Table, TableOptions, table_takes_arrows};

use super::theme::{Palette, SMALL};

/// One line of text, ending in an ellipsis if it is wider than `width`.
pub(super) fn one_line(ui: &Ui, text: String, font: FontId, colour: Color32, width: f32) -> Arc<Galley> {
    let mut job = LayoutJob::simple_singleline(text, font, colour);
    job.wrap = TextWrapping::truncate_at_width(width.max(0.0));
    ui.painter().layout_job(job)
}

/// A word on a tinted, rounded background.
pub(super) fn chip(ui: &mut Ui, text: &str, colour: Color32) -> Response {
    let galley = ui.painter().layout_no_wrap(text.to_owned(), SMALL, colour);
    let (rect, response) = ui.allocate_exact_size(vec2(galley.size().x + 12.0, 17.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, text));
    ui.painter().rect_filled(rect, 8.0, Palette::of(ui).tint(colour, 0.16));
    ui.painter().galley(rect.center() - galley.size() / 2.0, galley, colour);
    response
}

/// What a panel says when it has nothing to show.
pub(super) fn hint(ui: &mut Ui, text: &str) {
    ui.add_space((ui.available_height() * 0.3).min(60.0));
    padded(ui, |ui| ui.vertical_centered(|ui| ui.weak(text)));
}

/// Keeps content clear of a panel's edges, which tables run right up to.
pub(super) fn padded<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    egui::Frame::NONE.inner_margin(Margin::symmetric(8, 5)).show(ui, content).inner
}

/// A row of controls at the top of a panel, which wraps in a narrow one.
pub(super) fn toolbar<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    padded(ui, |ui| ui.horizontal_wrapped(content).inner)
}

pub(super) fn caption(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text.to_uppercase()).font(SMALL).extra_letter_spacing(0.6).weak());
}

/// A menu entry that copies text.
pub(super) fn copy_button(ui: &mut Ui, label: &str, text: impl FnOnce() -> String) {
    if ui.button(label).clicked() {
        ui.ctx().copy_text(text());
    }
}
