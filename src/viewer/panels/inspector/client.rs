//! The inspector's rows on the user's client: each value that it gave, beside ours.

use eframe::egui::{self, RichText, Ui};

use crate::regression::verify::ValuePair;
use crate::types::{Guid, counted, printable};
use crate::viewer::action::ModelAction;
use crate::viewer::theme::SMALL;
use crate::viewer::view::View;
use crate::viewer::widgets::{chip, padded};

pub(super) fn show(ui: &mut Ui, view: &View<'_>, guid: Guid) {
    let Some(outcome) = view.client_outcome() else { return };
    let Some(answer) = outcome.answers.at(guid, view.cursor) else { return };
    let palette = view.palette;
    let pairs = answer.pairs(view.session, guid);
    let (differing, others) = pairs.split_at(pairs.partition_point(|pair| pair.differs));
    padded(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.horizontal_wrapped(|ui| {
            let (text, colour) = match (answer.differs(), pairs.iter().any(|pair| pair.ours.is_some())) {
                (true, _) => ("Your client differs", palette.error),
                (false, true) => ("Your client agrees", palette.good),
                (false, false) => ("Your client is not compared here", palette.weak),
            };
            chip(ui, text, colour);
            if ui.link(RichText::new(format!("answer at {}", answer.cursor.time)).small()).clicked() {
                view.ask(ModelAction::Jump(view.replay.settle(answer.cursor), None));
            }
        });
        differing.iter().for_each(|pair| show_pair(ui, view, pair));
        let divergences = outcome.report.differences.iter().filter(|it| it.entity == guid);
        let shown = divergences.filter(|it| differing.iter().any(|pair| pair.key == it.property));
        let mut mistakes = Vec::from_iter(shown.filter_map(|it| it.mistake.as_ref()));
        mistakes.dedup();
        for mistake in mistakes {
            ui.add(
                egui::Label::new(RichText::new(format!("Known mistake: {}", mistake.text)).color(palette.warning))
                    .wrap(),
            );
        }
        if !others.is_empty() {
            let title = counted(others.len(), if differing.is_empty() { "value" } else { "other value" });
            egui::CollapsingHeader::new(title)
                .id_salt("client values")
                .show(ui, |ui| others.iter().for_each(|pair| show_pair(ui, view, pair)));
        }
    });
}

fn show_pair(ui: &mut Ui, view: &View<'_>, pair: &ValuePair) {
    let palette = view.palette;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 8.0;
        ui.colored_label(palette.weak, pair.key);
        let colour = if pair.differs { palette.error } else { palette.text };
        ui.colored_label(colour, format!("yours: {}", printable(&pair.theirs)));
        match &pair.ours {
            Some(ours) if pair.differs || *ours != pair.theirs => _ = ui.strong(format!("ours: {}", printable(ours))),
            Some(_) => _ = ui.label(RichText::new("as ours").font(SMALL).color(palette.good)),
            None => _ = ui.label(RichText::new("not compared now").font(SMALL).weak()),
        }
    });
}
