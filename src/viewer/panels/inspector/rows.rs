//! The inspector's rows: a label, a value, other readings of that value, and its cause.

use eframe::egui::{self, Align, Color32, Layout, Margin, RichText, Sense, Ui, vec2};

use crate::types::Time;
use crate::viewer::view::View;
use crate::viewer::widgets::chip;
use crate::world::Cause;

/// How long a value counts as just changed.
const FRESH: Time = Time(750_000_000);
const LABEL_WIDTH: f32 = 76.0;

pub(super) fn is_fresh(view: &View<'_>, cause: Option<&Cause>) -> bool {
    cause.is_some_and(|cause| view.cursor.time - cause.at.time < FRESH)
}

/// A labelled value with its cause at the right. One that has just changed is highlighted.
pub(super) fn row(ui: &mut Ui, view: &View<'_>, label: &str, cause: Option<&Cause>, value: impl FnOnce(&mut Ui)) {
    show_row(ui, view, label, cause, is_fresh(view, cause), value);
}

/// A row that is never highlighted, for a value that changes all the time.
pub(super) fn quiet_row(ui: &mut Ui, view: &View<'_>, label: &str, cause: Option<&Cause>, value: impl FnOnce(&mut Ui)) {
    show_row(ui, view, label, cause, false, value);
}

fn show_row(
    ui: &mut Ui,
    view: &View<'_>,
    label: &str,
    cause: Option<&Cause>,
    is_fresh: bool,
    value: impl FnOnce(&mut Ui),
) {
    let palette = view.palette;
    let fill = if is_fresh { palette.tint(palette.changed, 0.13) } else { Color32::TRANSPARENT };
    let response = egui::Frame::NONE.fill(fill).inner_margin(Margin::symmetric(8, 1)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().interact_size.y = 18.0;
        ui.horizontal_top(|ui| {
            ui.allocate_ui_with_layout(vec2(LABEL_WIDTH, 18.0), Layout::left_to_right(Align::Center), |ui| {
                ui.set_min_width(LABEL_WIDTH);
                ui.colored_label(if is_fresh { palette.changed } else { palette.weak }, label);
            });
            ui.vertical(|ui| {
                ui.horizontal_wrapped(|ui| {
                    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                    ui.spacing_mut().item_spacing.y = 2.0;
                    value(ui);
                    cause.into_iter().for_each(|cause| view.cause_link(ui, cause));
                });
            });
        });
    });
    if is_fresh {
        let edge = response.response.rect.with_max_x(response.response.rect.left() + 3.0);
        ui.painter().rect_filled(edge, 0.0, palette.changed);
        let mark = ui.interact(edge, ui.scope_id().with(label), Sense::hover());
        mark.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, format!("{label} has just changed")));
    }
}

/// Shows a value. A screen reader reads it with its label.
pub(super) fn value(ui: &mut Ui, label: &str, value: Option<impl ToString>) {
    let text = value.map_or_else(|| "not known".to_owned(), |value| value.to_string());
    let response = ui.label(RichText::new(&text).strong());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, format!("{label}: {text}")));
}

/// Shows the value as it was `sent` or as the `old` side of a comparison has it, if that differs from our own.
pub(super) fn contrast<T: PartialEq + ToString>(
    ui: &mut Ui,
    view: &View<'_>,
    whose: &str,
    other: Option<T>,
    own: Option<T>,
) {
    if let Some(other) = other.filter(|other| Some(other) != own.as_ref()) {
        let colour = if whose == "old" { view.palette.error } else { view.palette.weak };
        chip(ui, &format!("{whose}: {}", other.to_string()), colour);
    }
}
