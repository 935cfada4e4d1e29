//! Messages to the user, which stay above the panels until dismissed or put right.

use eframe::egui::{self, Align, Frame, Layout, Margin, RichText, Ui};

use super::theme::Palette;
use crate::types::{Severity, printable};

/// What a notice is about. A new one replaces the last on its topic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NoticeTopic {
    Capture,
    Live,
    StartPoint,
    Schema,
    Layout,
    Settings,
    Notes,
    GameFiles,
    Expectation,
    Client,
    ClientFiles,
    Export,
}

#[derive(Default)]
pub(super) struct Notices(Vec<Notice>);

struct Notice {
    topic: NoticeTopic,
    severity: Severity,
    text: String,
}

impl Notices {
    pub(super) fn tell(&mut self, topic: NoticeTopic, severity: Severity, text: impl ToString) {
        self.clear(topic);
        let lines: Vec<_> = text.to_string().lines().map(|line| printable(line).into_owned()).collect();
        self.0.push(Notice { topic, severity, text: lines.join("\n") });
    }

    pub(super) fn clear(&mut self, topic: NoticeTopic) {
        self.0.retain(|notice| notice.topic != topic);
    }

    /// Shows the result's error, or on success clears the notice on this topic.
    pub(super) fn report<T>(&mut self, topic: NoticeTopic, result: Result<T, impl ToString>) -> Option<T> {
        self.clear(topic);
        result.map_err(|error| self.tell(topic, Severity::Error, error)).ok()
    }

    pub(super) fn get(&self, topic: NoticeTopic) -> Option<&str> {
        self.0.iter().find(|notice| notice.topic == topic).map(|notice| notice.text.as_str())
    }

    pub(super) fn show(&mut self, ui: &mut Ui) {
        let palette = Palette::of(ui);
        self.0.retain(|Notice { topic, severity, text }| {
            let colour = if *severity == Severity::Note { palette.good } else { palette.severity(*severity) };
            let frame = Frame::NONE.fill(palette.tint(colour, 0.2)).inner_margin(Margin::symmetric(10, 5));
            let row = |ui: &mut Ui| {
                let is_dismissed = ui.button("Dismiss").clicked();
                ui.with_layout(Layout::top_down(Align::Min), |ui| ui.label(RichText::new(text).color(palette.strong)));
                !is_dismissed
            };
            let panel = egui::Panel::top(("notice", *topic as u8)).frame(frame);
            panel.show(ui, |ui| ui.with_layout(Layout::right_to_left(Align::Min), row).inner).inner
        });
    }
}
