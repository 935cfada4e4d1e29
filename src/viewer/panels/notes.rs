//! Bookmarks and notes: the user's, the recorder's, and the comments of a pcapng.

use eframe::egui::{self, Ui};

use crate::types::{Cursor, printable};
use crate::viewer::action::{Action, ModelAction, Question};
use crate::viewer::saved::Note;
use crate::viewer::view::View;
use crate::viewer::widgets::{Column, Table, copy_button, hint, toolbar};

const COLUMNS: [Column; 3] = [Column::number("Time", 70.0), Column::flexible("Note", 1.0), Column::fixed("From", 56.0)];

#[derive(Default)]
pub(super) struct NoteList {
    table: Table,
}

pub(super) struct NoteRow<'a> {
    pub(super) at: Cursor,
    text: &'a str,
    author: &'static str,
    /// The saved note, if this is one of the user's own and so can be edited.
    own: Option<&'a Note>,
}

impl NoteRow<'_> {
    pub(super) fn text(&self) -> std::borrow::Cow<'_, str> {
        if self.text.is_empty() { "Bookmark".into() } else { printable(self.text) }
    }
}

/// In cursor order.
pub(super) fn entries<'a>(view: &View<'a>) -> Vec<NoteRow<'a>> {
    let replay = view.replay;
    let note = |author, is_own: bool| {
        move |note: &'a Note| NoteRow {
            at: replay.settle(note.cursor()),
            text: &note.text,
            author,
            own: is_own.then_some(note),
        }
    };
    let comments = replay.comments().iter().map(|comment| {
        let at = replay.cursor_after_frame(comment.frame).unwrap_or(Cursor { time: comment.time, ..Cursor::default() });
        NoteRow { at, text: &comment.text, author: "pcapng", own: None }
    });
    let own = view.model.notes.all.iter().map(note("you", true));
    let mut entries: Vec<_> =
        own.chain(view.model.recorder_notes.iter().map(note("aclog", false))).chain(comments).collect();
    entries.sort_by_key(|entry| entry.at);
    entries
}

impl NoteList {
    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        ui.spacing_mut().item_spacing.y = 0.0;
        toolbar(ui, |ui| {
            view.button(ui, "Add a bookmark", ModelAction::ToggleBookmark);
            view.button(ui, "Add a note…", Action::Ask(Question::NoteText(None)));
            if let Some(file) = view.model.notes.file() {
                ui.add(egui::Label::new(egui::RichText::new("saved").weak())).on_hover_text(file.display().to_string());
            }
        });
        let entries = entries(view);
        if entries.is_empty() {
            return hint(ui, "Press B for a bookmark at the cursor, or N for a note.");
        }
        let current = entries.partition_point(|entry| entry.at <= view.cursor).checked_sub(1);
        self.table.listing(entries.len()).following(view.model.jumps).show(
            ui,
            &COLUMNS,
            entries.len(),
            current,
            |row| {
                let entry = &entries[row.index];
                row.mono(entry.at.time, view.text_colour(entry.at));
                row.text(entry.text(), view.text_colour(entry.at));
                row.text(entry.author, view.palette.weak);
                let edit = |note: &Note| Action::Ask(Question::NoteText(Some(note.clone())));
                if let Some(note) = entry.own.filter(|_| row.response.double_clicked()) {
                    view.ask(edit(note));
                } else if row.clicked() {
                    view.ask(ModelAction::Jump(entry.at, entry.own.and_then(Note::entity)));
                }
                row.response.context_menu(|ui| {
                    copy_button(ui, "Copy the text", || entry.text.to_owned());
                    if let Some(note) = entry.own {
                        view.button(ui, "Edit…", edit(note));
                        view.button(ui, "Delete", ModelAction::ChangeNote(Some(note.clone()), None));
                    }
                });
            },
        );
    }
}
