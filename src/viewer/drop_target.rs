//! The window while a file is dragged over it.

use eframe::egui::{self, Align2, Id, Ui};

use super::theme::Palette;

/// Says what a drop would do, while a file hovers over the window.
pub(super) fn show(ui: &Ui) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Foreground, Id::unique("drop")));
        let rect = ui.ctx().content_rect();
        let palette = Palette::of(ui);
        painter.rect_filled(rect, 0.0, palette.frame.gamma_multiply(0.85));
        painter.text(
            rect.center(),
            Align2::CENTER_CENTER,
            "Drop to open",
            egui::FontId::proportional(28.0),
            palette.strong,
        );
    }
}
