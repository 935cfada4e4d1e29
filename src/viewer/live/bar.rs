//! The bar under the menus, which shows a relay or a server at work.

use eframe::egui::{self, Align, Color32, Frame, Label, Layout, Margin, RichText, Ui};

use super::Live;
use crate::live::Notice;
use crate::types::{Severity, counted, printable};
use crate::viewer::action::Action;
use crate::viewer::view::View;
use crate::viewer::widgets::chip;

impl Live {
    pub(in crate::viewer) fn show(&self, ui: &mut Ui, view: &View<'_>) {
        let frame = Frame::NONE.fill(view.palette.panel).inner_margin(Margin::symmetric(10, 4));
        egui::Panel::top("live").frame(frame).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    self.buttons(ui, view);
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| self.texts(ui, view));
                });
            });
        });
    }

    fn buttons(&self, ui: &mut Ui, view: &View<'_>) {
        if self.is_stopped {
            view.button(ui, "Dismiss", Action::DismissLive);
        } else {
            let label = if self.is_serving() { "Stop serving" } else { "Stop recording" };
            view.button(ui, label, Action::StopLive).on_hover_text("This cuts off every client that is connected.");
            if !self.is_serving() && (!self.is_shown_in(view.model) || view.replay.is_complete()) {
                view.button(ui, "Show the recording", Action::Follow(self.activity.source.clone()));
            }
        }
        let faults = self.log.iter().filter(|notice| notice.severity > Severity::Note).count();
        let title = match faults {
            0 => RichText::new("Log ▾"),
            _ => RichText::new(format!("Log: {} ▾", counted(faults, "warning"))).color(view.palette.warning),
        };
        ui.add_enabled_ui(!self.log.is_empty(), |ui| ui.menu_button(title, |ui| self.log(ui, view)));
    }

    fn log(&self, ui: &mut Ui, view: &View<'_>) {
        ui.set_width(560.0);
        egui::ScrollArea::vertical().max_height(320.0).stick_to_bottom(true).show(ui, |ui| {
            for notice in &self.log {
                ui.add(Label::new(RichText::new(one_line(notice)).color(colour(notice, view))).wrap());
            }
        });
    }

    fn texts(&self, ui: &mut Ui, view: &View<'_>) {
        ui.spacing_mut().item_spacing.x = 12.0;
        let palette = view.palette;
        match (self.is_stopped, self.is_serving()) {
            (true, _) => chip(ui, "Stopped", palette.weak),
            (false, true) => chip(ui, "Serving", palette.good),
            (false, false) => chip(ui, "Recording", palette.error),
        };
        let mut say = |text: &str, colour| _ = ui.add(Label::new(RichText::new(text).color(colour)).truncate());
        if self.is_stopped {
            if !self.is_serving() {
                say(&format!("{}: {}", printable(self.activity.source.name()), self.status), palette.text);
            }
            return;
        }
        if let Some(mismatch) = &self.mismatch {
            say(mismatch, palette.warning);
        } else {
            say(&self.activity.address().directions(), palette.strong);
        }
        say(&self.status, palette.text);
        if let Some(latest) = self.log.back().filter(|notice| notice.severity == Severity::Warning) {
            say(&one_line(latest), palette.warning);
        }
    }
}

fn one_line(notice: &Notice) -> String {
    Vec::from_iter(notice.text.lines().map(|line| printable(line.trim()))).join("; ")
}

fn colour(notice: &Notice, view: &View<'_>) -> Color32 {
    if notice.severity == Severity::Note { view.palette.text } else { view.palette.severity(notice.severity) }
}
