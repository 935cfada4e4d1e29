//! Getting a path from the desktop: by its file dialog, or by a drop on the window.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use eframe::egui::{self, Align2, Id, Ui};

use super::theme::Palette;

/// The desktop has no file dialog, which happens on Linux without a portal or `zenity`.
pub(super) struct NoDialog;

/// Shows a native dialog. `rfd` returns `None` both when the user cancels and when the dialog cannot open, so a
/// `None` that comes sooner than a person could cancel is taken for a failure.
pub(super) fn pick(dialog: impl FnOnce() -> Option<PathBuf>) -> Result<Option<PathBuf>, NoDialog> {
    let start = Instant::now();
    let picked = dialog();
    if picked.is_none() && start.elapsed() < Duration::from_millis(250) { Err(NoDialog) } else { Ok(picked) }
}

/// Says what a drop would do, while a file hovers over the window.
pub(super) fn show_drop_target(ui: &Ui) {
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
