//! The status bar: what is open, how far it has loaded, and what was found.

use eframe::egui::{self, Align, Layout, RichText, Ui};

use super::action::{Action, ModelAction};
use super::client_check::ClientCheck;
use super::desktop::PathPurpose;
use super::document::{Document, LoadState};
use super::panels::Pane;
use super::task::POLL;
use super::view::View;
use crate::types::{Severity, counted, grouped, printable};

/// How many problems with the game files a tooltip lists.
const MOST_PROBLEMS: usize = 12;

pub(super) fn show(ui: &mut Ui, view: &View<'_>, incoming: Option<&Document>) {
    ui.style_mut().override_text_style = Some(egui::TextStyle::Small);
    ui.spacing_mut().interact_size.y = 16.0;
    ui.spacing_mut().item_spacing.x = 14.0;
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            assets(ui, view);
            findings(ui, view);
            client(ui, view);
            messages(ui, view);
            let document = incoming.unwrap_or(&view.model.document);
            loading(ui, view, document);
            let name = egui::Label::new(RichText::new(printable(document.source.name())).weak()).truncate();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(name));
        });
    });
}

fn loading(ui: &mut Ui, view: &View<'_>, document: &Document) {
    let (text, can_stop) = match &document.load {
        LoadState::Reading(progress) => {
            view.button(ui, "Cancel", Action::StopLoading);
            let share = progress.total.map_or(0.0, |total| progress.read as f32 / total.max(1) as f32);
            let text = format!("{} MB read", progress.read / 1_000_000);
            ui.add(egui::ProgressBar::new(share).desired_width(200.0).desired_height(14.0).text(text));
            return;
        }
        LoadState::Following => ("Following the file as it grows", true),
        LoadState::Stopped => ("Reading was stopped", false),
        LoadState::Failed(_) => ("Reading failed", false),
        LoadState::Done => return,
    };
    if can_stop {
        view.button(ui, "Stop", Action::StopLoading);
    }
    let label = ui.colored_label(if can_stop { view.palette.good } else { view.palette.warning }, text);
    if can_stop {
        label.on_hover_text("A packet counts as lost only after three minutes, as it may yet be sent again.");
    }
}

fn messages(ui: &mut Ui, view: &View<'_>) {
    let index = &view.model.index;
    let all = counted(index.all.ids.len(), "message");
    ui.weak(match &index.matching {
        Some(rows) if rows.reached < index.all.reached => format!("{} of {all} match so far", grouped(rows.ids.len())),
        Some(rows) => format!("{} of {all} match", grouped(rows.ids.len())),
        None => all,
    });
}

fn findings(ui: &mut Ui, view: &View<'_>) {
    for severity in [Severity::Warning, Severity::Error] {
        let count = view.model.index.report.count(severity);
        let text = RichText::new(counted(count, severity)).color(view.palette.severity(severity));
        if count > 0 && ui.link(text).clicked() {
            view.ask(Action::Reveal(Pane::Findings));
        }
    }
}

fn client(ui: &mut Ui, view: &View<'_>) {
    if view.client.is_some_and(ClientCheck::is_running) {
        ui.weak("Running your client");
        // The run starts in a later frame, once the capture has been read.
        return ui.ctx().request_repaint_after(POLL * 5);
    }
    let Some(report) = view.client_outcome().map(|outcome| &outcome.report) else { return };
    let summary = report.summary();
    let text =
        summary.strip_prefix("your").map_or_else(|| format!("Your client: {summary}"), |rest| format!("Your{rest}"));
    let differences = &report.differences;
    let Some(next) = differences.iter().find(|it| it.time > view.cursor.time).or(differences.first()) else {
        ui.colored_label(if report.compared > 0 { view.palette.good } else { view.palette.warning }, text);
        return;
    };
    if ui.link(RichText::new(text).color(view.palette.error)).on_hover_text("Go to the next difference").clicked() {
        view.ask(ModelAction::Jump(view.replay.settle(next.cursor), Some(next.entity)));
    }
}

fn assets(ui: &mut Ui, view: &View<'_>) {
    let assets = view.replay.assets();
    let Some(folder) = assets.folder().filter(|_| assets.has_files()) else {
        let link =
            ui.link("Stand-in models").on_hover_text("No game files are loaded. Click to choose the game's folder.");
        if link.clicked() {
            view.ask(Action::Browse(PathPurpose::GameFolder));
        }
        return;
    };
    let problems = assets.problems();
    let text = if problems.is_empty() {
        "Game files".to_owned()
    } else {
        format!("Game files, {}", counted(problems.len(), "gap"))
    };
    ui.weak(text).on_hover_ui(|ui| {
        ui.label(folder.display().to_string());
        problems.iter().take(MOST_PROBLEMS).for_each(|problem| _ = ui.weak(problem.to_string()));
        if problems.len() > MOST_PROBLEMS {
            ui.weak(format!("and {} more", problems.len() - MOST_PROBLEMS));
        }
    });
}
