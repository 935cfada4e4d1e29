//! The dialogs: a question with one line for an answer, the chooser of archive members, the form for a recording, and
//! the shortcut sheet.

use eframe::egui::{self, Id, Key, Modal, TextEdit, Ui, vec2};

use super::StartPoint;
use super::action::{Action, Question};
use super::live::RecordForm;
use super::shortcuts::{self, ShortcutGroup};
use super::theme::Palette;
use super::view::View;
use super::widgets::{Column, Table, caption};
use crate::capture::Source;
use crate::types::{counted, printable};

const MOUSE: [(&str, &str); 15] = [
    ("Viewport: orbit", "Drag"),
    ("Viewport: pan", "Right or Shift drag"),
    ("Viewport: zoom", "Wheel"),
    ("Select, and frame", "Click, double-click"),
    ("Timeline: scrub", "Drag"),
    ("Timeline: pan", "Right drag"),
    ("Timeline: zoom", "Wheel"),
    ("Timeline: loop", "Shift drag"),
    ("Copy, filter by this", "Right-click"),
    ("List: sort, resize", "Click a title, drag its edge"),
    ("List: choose columns", "Right-click a title"),
    ("List: select several", "Ctrl or Shift click"),
    ("List: select all, copy", "Ctrl+A, Ctrl+C"),
    ("List: move by a page", "Page Up, Page Down"),
    ("Tab: dock, close", "Drag, middle click"),
];

pub(super) enum Dialog {
    Question { question: Question, text: String, error: Option<String> },
    Chooser { archive: String, captures: Vec<String>, search: String, highlighted: usize, table: Box<Table> },
    Record(RecordForm),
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
        Self::Chooser {
            archive: archive.to_string(),
            captures,
            search: String::new(),
            highlighted: 0,
            table: Box::default(),
        }
    }

    /// Returns whether it stays open.
    pub(super) fn show(&mut self, ctx: &egui::Context, view: &View<'_>) -> bool {
        let frame = egui::Frame::popup(&ctx.global_style()).inner_margin(16);
        let id = Id::unique("dialog").with(std::mem::discriminant(self));
        let modal = Modal::new(id).frame(frame).show(ctx, |ui| {
            ui.spacing_mut().item_spacing.y = 8.0;
            match self {
                Self::Question { question, text, error } => ask(ui, view, question, text, error.as_deref()),
                Self::Chooser { archive, captures, search, highlighted, table } => {
                    choose(ui, view, archive, captures, (search, highlighted), table)
                }
                Self::Record(form) => form.show(ui, view),
                Self::Shortcuts => shortcut_sheet(ui),
            }
        });
        !(modal.inner || modal.should_close())
    }
}

/// Returns whether the dialog is done.
fn ask(ui: &mut Ui, view: &View<'_>, question: &Question, text: &mut String, error: Option<&str>) -> bool {
    let (title, help, verb) = match question {
        Question::GoTo => ("Go to", "438.9, 7:18.9, a clock time such as 22:16:30.5, frame:810 or msg:123", "Go there"),
        Question::Path(purpose) => purpose.wording(),
        Question::ColumnPath => {
            ("Add a column", "A field's path, such as guid, origin.z or description.wcid", "Add it")
        }
        Question::FilterName => ("Save the filter as", "It is listed under Filter, for every capture", "Save"),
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
    (search, highlighted): (&mut String, &mut usize),
    table: &mut Table,
) -> bool {
    ui.set_width(560.0);
    ui.heading("Choose a capture");
    ui.weak(format!("{} holds {}.", printable(archive), counted(captures.len(), "capture")));
    ui.add(TextEdit::singleline(search).hint_text("Part of a name").desired_width(f32::INFINITY))
        .accessible_name("Name")
        .request_focus();
    let search = search.to_lowercase();
    let short = |name: &'a str| name.strip_prefix(archive).unwrap_or(name).trim_start_matches(['/', '\\']);
    let found: Vec<_> = captures.iter().filter(|name| short(name).to_lowercase().contains(&search)).collect();
    let [up, down, enter] =
        [Key::ArrowUp, Key::ArrowDown, Key::Enter].map(|key| ui.input(|input| input.num_presses(key)));
    *highlighted = (*highlighted + down).saturating_sub(up).min(found.len().saturating_sub(1));
    let mut chosen = found.get(*highlighted).filter(|_| enter > 0).copied();
    ui.allocate_ui(vec2(ui.available_width(), 260.0), |ui| {
        table.show(ui, &[Column::flexible("", 1.0)], found.len(), Some(*highlighted), |row| {
            row.text(printable(short(found[row.index])), view.palette.text);
            chosen = row.response.clicked().then_some(found[row.index]).or(chosen);
        });
    });
    chosen.inspect(|name| view.ask(Action::Open(Source::new(name), StartPoint::default())));
    ui.button("Cancel").clicked() || chosen.is_some()
}

fn shortcut_sheet(ui: &mut Ui) -> bool {
    ui.heading("Keyboard and mouse");
    let keys = |ui: &Ui, groups: &[ShortcutGroup]| {
        let commands = shortcuts::all().into_iter().filter(|shortcut| groups.contains(&shortcut.group));
        commands.map(|shortcut| (shortcut.label.trim_end_matches('…'), shortcut.keys(ui.ctx()))).collect::<Vec<_>>()
    };
    let columns = [
        ("Play and step", keys(ui, &[ShortcutGroup::Play, ShortcutGroup::Mark])),
        ("Go", keys(ui, &[ShortcutGroup::Go, ShortcutGroup::File, ShortcutGroup::Help])),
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
