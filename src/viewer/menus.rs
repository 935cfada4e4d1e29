//! The menu bar.

use eframe::egui::{self, Ui};

use super::StartPoint;
use super::action::{Action, ModelAction, Question};
use super::desktop::PathPurpose;
use super::export;
use super::panels::Pane;
use super::saved::{LayoutSource, ThemeChoice};
use super::shortcuts::{self, ShortcutGroup};
use super::view::View;
use super::workspace::Workspace;
use crate::capture::Source;
use crate::types::{counted, printable};

/// The work of which only one can go on at a time.
#[derive(Clone, Copy)]
pub(super) struct Busy {
    pub(super) is_live: bool,
    pub(super) is_exporting: bool,
}

pub(super) fn show(ui: &mut Ui, view: &View<'_>, workspace: &Workspace, busy: Busy) {
    ui.menu_button("File", |ui| file(ui, view, workspace, busy));
    ui.menu_button("Go", |ui| {
        commands(ui, view, ShortcutGroup::Go);
        ui.separator();
        commands(ui, view, ShortcutGroup::Mark);
    });
    ui.menu_button("Playback", |ui| commands(ui, view, ShortcutGroup::Play));
    ui.menu_button("View", |ui| appearance(ui, view, workspace));
    ui.menu_button("Layout", |ui| layouts(ui, view, workspace));
    ui.menu_button("Help", |ui| {
        commands(ui, view, ShortcutGroup::Help);
        ui.weak(concat!("acreplay ", env!("CARGO_PKG_VERSION")));
    });
    if view.replay.transport_sessions().len() > 1 {
        ui.menu_button(format!("Session {} ▾", view.model.session), |ui| sessions(ui, view));
    }
    ui.add_space(8.0);
}

fn commands(ui: &mut Ui, view: &View<'_>, group: ShortcutGroup) {
    for shortcut in shortcuts::all().into_iter().filter(|shortcut| shortcut.group == group) {
        if ui.add(egui::Button::new(shortcut.label).shortcut_text(shortcut.keys(ui.ctx()))).clicked() {
            view.ask(shortcut.action);
        }
    }
}

fn file(ui: &mut Ui, view: &View<'_>, workspace: &Workspace, busy: Busy) {
    commands(ui, view, ShortcutGroup::File);
    ui.add_enabled_ui(!workspace.settings.recent.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            for path in &workspace.settings.recent {
                view.button(
                    ui,
                    &printable(&path.to_string_lossy()),
                    Action::Open(Source::new(path), StartPoint::default()),
                );
            }
        });
    });
    view.button(ui, "Open the sample", Action::OpenSample);
    ui.add_enabled_ui(!busy.is_live, |ui| view.button(ui, "Record…", Action::AskToRecord));
    ui.separator();
    ui.add_enabled_ui(!busy.is_exporting, |ui| ui.menu_button("Export", |ui| export::menu(ui, view)));
    ui.separator();
    view.button(ui, "Choose the game's folder…", Action::Browse(PathPurpose::GameFolder));
    if workspace.inputs.assets.has_files() {
        view.button(ui, "Use stand-ins", Action::UseGameFolder(None));
    }
    ui.separator();
    view.button(ui, "Quit", Action::Quit);
}

fn appearance(ui: &mut Ui, view: &View<'_>, workspace: &Workspace) {
    for &pane in Pane::ALL {
        view.button(ui, &pane.title(), Action::Reveal(pane));
    }
    ui.separator();
    let themes =
        [(ThemeChoice::System, "Follow the system"), (ThemeChoice::Dark, "Dark"), (ThemeChoice::Light, "Light")];
    for (theme, label) in themes {
        if ui.radio(workspace.settings.theme == theme, label).clicked() {
            view.ask(Action::SetTheme(theme));
        }
    }
    ui.separator();
    egui::gui_zoom::zoom_menu_buttons(ui);
}

fn layouts(ui: &mut Ui, view: &View<'_>, workspace: &Workspace) {
    let mut sources = LayoutSource::all(workspace.home.as_deref());
    sources.extend((!sources.contains(&workspace.layout)).then(|| workspace.layout.clone()));
    for source in sources {
        let title = source.load().map_or_else(|_| source.name(), |layout| layout.title);
        if ui.radio(source == workspace.layout, printable(&title)).clicked() {
            view.ask(Action::UseLayout(source));
        }
    }
    ui.separator();
    view.button(ui, "Save as…", Action::Ask(Question::LayoutName));
}

fn sessions(ui: &mut Ui, view: &View<'_>) {
    let sessions = view.replay.transport_sessions();
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    egui::ScrollArea::vertical().max_height(400.0).show_rows(
        ui,
        ui.spacing().interact_size.y,
        sessions.len(),
        |ui, rows| {
            for session in &sessions[rows] {
                let replayed = view.replay.session_or_empty(session.id);
                let end = view.replay.cursor_at(session.end);
                let player = replayed.player_at(end).and_then(|guid| replayed.description_at(guid, end));
                let who = match player {
                    Some(player) => printable(&player.name).into_owned(),
                    None if session.is_of_messages() => "no player".to_owned(),
                    None => session.client.to_string(),
                };
                let messages = counted(session.messages as usize, "message");
                let label = format!("{}: {who}, {:.0} to {:.0} s, {messages}", session.id, session.start, session.end);
                if ui.radio(session.id == view.model.session, label).clicked() {
                    view.ask(ModelAction::SetSession(session.id));
                }
            }
        },
    );
}
