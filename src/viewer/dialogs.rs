//! The dialogs: a question with one line for an answer, the chooser of archive members, and the shortcut sheet.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use eframe::egui::{self, Align2, Id, Key, Modal, TextEdit, Ui, vec2};

use super::action::{Action, Goal, Question};
use super::shortcuts::{self, Group};
use super::theme::Palette;
use super::view::View;
use super::widgets::{Column, Table, caption};
use crate::capture::Source;
use crate::types::{counted, printable};

const MOUSE: [(&str, &str); 10] = [
    ("Viewport: orbit", "Drag"),
    ("Viewport: pan", "Right or Shift drag"),
    ("Viewport: zoom", "Wheel"),
    ("Select, and frame", "Click, double-click"),
    ("Timeline: scrub", "Drag"),
    ("Timeline: pan", "Right drag"),
    ("Timeline: zoom", "Wheel"),
    ("Timeline: loop", "Shift drag"),
    ("Copy, filter by this", "Right-click"),
    ("Tab: dock, close", "Drag, middle click"),
];

pub(super) enum Dialog {
    Question { question: Question, text: String, error: Option<String> },
    Chooser { archive: String, captures: Vec<String>, search: String, lit: usize, table: Table },
    Shortcuts,
}

impl Dialog {
    pub(super) fn question(question: Question, error: Option<String>, text: String) -> Self {
        let text = match &question {
            Question::NoteText(Some(note)) if error.is_none() => note.text.clone(),
            _ => text,
        };
        Self::Question { question, text, error }
    }

    pub(super) fn chooser(archive: &Source, captures: Vec<String>) -> Self {
        Self::Chooser { archive: archive.to_string(), captures, search: String::new(), lit: 0, table: Table::default() }
    }

    /// Returns whether it stays open.
    pub(super) fn show(&mut self, ctx: &egui::Context, view: &View<'_>) -> bool {
        let frame = egui::Frame::popup(&ctx.global_style()).inner_margin(16);
        let id = Id::unique("dialog").with(std::mem::discriminant(self));
        let modal = Modal::new(id).frame(frame).show(ctx, |ui| {
            ui.spacing_mut().item_spacing.y = 8.0;
            match self {
                Self::Question { question, text, error } => ask(ui, view, question, text, error.as_deref()),
                Self::Chooser { archive, captures, search, lit, table } => {
                    choose(ui, view, archive, captures, (search, lit), table)
                }
                Self::Shortcuts => sheet(ui),
            }
        });
        !(modal.inner || modal.should_close())
    }
}

fn ask(ui: &mut Ui, view: &View<'_>, question: &Question, text: &mut String, error: Option<&str>) -> bool {
    let (title, help, verb) = match question {
        Question::GoTo => ("Go to", "438.9, 7:18.9, a clock time such as 22:16:30.5, frame:810 or msg:123", "Go there"),
        Question::OpenPath => {
            ("Open a path", "A capture, a folder, an archive, or a member such as logs.zip/a.pcap", "Open")
        }
        Question::GameFolder => ("The game's folder", "The one with client_portal.dat in it", "Use it"),
        Question::LayoutName => {
            ("Save the layout as", "It is kept in your own folder, and reloads when edited", "Save")
        }
        Question::NoteText(_) => ("Note", "It is saved beside the capture", "Save"),
    };
    ui.set_width(440.0);
    let heading = ui.heading(title);
    let edit = ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY)).labelled_by(heading.id);
    let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
    edit.request_focus();
    match error {
        Some(error) => ui.colored_label(view.palette.error, printable(error)),
        None => ui.weak(help),
    };
    let [is_answered, is_cancelled] =
        ui.horizontal(|ui| [verb, "Cancel"].map(|label| ui.button(label).clicked())).inner;
    if is_answered || is_entered {
        view.ask(Action::Answer(question.clone(), text.clone()));
    }
    is_answered || is_entered || is_cancelled
}

fn choose<'a>(
    ui: &mut Ui,
    view: &View<'_>,
    archive: &str,
    captures: &'a [String],
    (search, lit): (&mut String, &mut usize),
    table: &mut Table,
) -> bool {
    ui.set_width(560.0);
    ui.heading("Choose a capture");
    ui.weak(format!("{} holds {}.", printable(archive), counted(captures.len(), "capture")));
    ui.add(TextEdit::singleline(search).hint_text("Part of a name").desired_width(f32::INFINITY))
        .accessible_name("Name")
        .request_focus();
    let (search, short) = (search.to_lowercase(), |name: &'a str| {
        name.strip_prefix(archive).unwrap_or(name).trim_start_matches(['/', '\\'])
    });
    let found: Vec<_> = captures.iter().filter(|name| short(name).to_lowercase().contains(&search)).collect();
    let [up, down, enter] =
        [Key::ArrowUp, Key::ArrowDown, Key::Enter].map(|key| ui.input(|input| input.num_presses(key)));
    *lit = (*lit + down).saturating_sub(up).min(found.len().saturating_sub(1));
    let mut chosen = found.get(*lit).filter(|_| enter > 0).copied();
    ui.allocate_ui(vec2(ui.available_width(), 260.0), |ui| {
        table.show(ui, &[Column::flexible("", 1.0)], found.len(), Some(*lit), |row| {
            row.text(printable(short(found[row.index])), view.palette.text);
            chosen = row.response.clicked().then_some(found[row.index]).or(chosen);
        });
    });
    chosen.inspect(|name| view.ask(Action::Open(Source::new(name), Goal::default())));
    ui.button("Cancel").clicked() || chosen.is_some()
}

fn sheet(ui: &mut Ui) -> bool {
    ui.heading("Keyboard and mouse");
    let keys = |ui: &Ui, groups: &[Group]| {
        let commands = shortcuts::all().into_iter().filter(|command| groups.contains(&command.group));
        commands.map(|command| (command.label.trim_end_matches('…'), command.keys(ui.ctx()))).collect::<Vec<_>>()
    };
    let columns = [
        ("Play and step", keys(ui, &[Group::Play, Group::Mark])),
        ("Go", keys(ui, &[Group::Go, Group::File, Group::Help])),
        ("Mouse", MOUSE.iter().map(|&(label, how)| (label, how.to_owned())).collect()),
    ];
    ui.horizontal_top(|ui| {
        for (title, rows) in columns {
            ui.vertical(|ui| {
                caption(ui, title);
                egui::Grid::new(title).spacing([14.0, 0.0]).show(ui, |ui| {
                    for (label, how) in rows {
                        ui.label(label);
                        ui.colored_label(Palette::of(ui).accent, how);
                        ui.end_row();
                    }
                });
            });
            ui.add_space(14.0);
        }
    });
    ui.button("Close").clicked()
}

/// The desktop has no file dialog, as a bare Linux one may not.
pub(super) struct NoDialog;

/// Shows a native dialog. One that cannot open answers like a cancelled one, only sooner than a person could.
pub(super) fn pick(dialog: impl FnOnce() -> Option<PathBuf>) -> Result<Option<PathBuf>, NoDialog> {
    let start = Instant::now();
    let picked = dialog();
    if picked.is_none() && start.elapsed() < Duration::from_millis(250) { Err(NoDialog) } else { Ok(picked) }
}

/// Says what a drop would do, while a file hovers over the window.
pub(super) fn show_drop_target(ui: &Ui) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let painter = ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Foreground, Id::unique("drop")));
        let (rect, palette) = (ui.ctx().content_rect(), Palette::of(ui));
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
