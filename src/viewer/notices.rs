//! Messages to the user, which stay above the panels until dismissed or put right.

use eframe::egui::{self, Align, Frame, Layout, Margin, RichText, Ui};

use super::theme::Palette;
use crate::types::{Severity, printable};

/// What a notice is about. A new one replaces the last on its subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Subject {
    Capture,
    Goal,
    Schema,
    Layout,
    Settings,
    Notes,
    GameFiles,
    Expectation,
}

#[derive(Default)]
pub(super) struct Notices(Vec<(Subject, Severity, String)>);

impl Notices {
    pub(super) fn tell(&mut self, subject: Subject, severity: Severity, text: impl ToString) {
        self.clear(subject);
        let lines: Vec<_> = text.to_string().lines().map(|line| printable(line).into_owned()).collect();
        self.0.push((subject, severity, lines.join("\n")));
    }

    pub(super) fn clear(&mut self, subject: Subject) {
        self.0.retain(|notice| notice.0 != subject);
    }

    /// Shows an error, or on success takes the last one away.
    pub(super) fn report<T>(&mut self, subject: Subject, result: Result<T, impl ToString>) -> Option<T> {
        self.clear(subject);
        result.map_err(|error| self.tell(subject, Severity::Error, error)).ok()
    }

    pub(super) fn get(&self, subject: Subject) -> Option<&str> {
        self.0.iter().find(|notice| notice.0 == subject).map(|notice| notice.2.as_str())
    }

    pub(super) fn show(&mut self, ui: &mut Ui) {
        let palette = Palette::of(ui);
        self.0.retain(|(subject, severity, text)| {
            let colour = if *severity == Severity::Note { palette.good } else { palette.severity(*severity) };
            let frame = Frame::NONE.fill(palette.tint(colour, 0.2)).inner_margin(Margin::symmetric(10, 5));
            let row = |ui: &mut Ui| {
                let is_dismissed = ui.button("Dismiss").clicked();
                ui.with_layout(Layout::top_down(Align::Min), |ui| ui.label(RichText::new(text).color(palette.strong)));
                !is_dismissed
            };
            let panel = egui::Panel::top(("notice", *subject as u8)).frame(frame);
            panel.show(ui, |ui| ui.with_layout(Layout::right_to_left(Align::Min), row).inner).inner
        });
    }
}
