//! The filter's text box, with completion and the place of a mistake.

use eframe::egui::text::{CCursor, CCursorRange, LayoutJob};
use eframe::egui::{self, Id, Key, Modifiers, Popup, RichText, Stroke, TextEdit, TextFormat, Ui};

use super::action::{Action, ModelAction, Question};
use super::saved::{SavedFilter, SettingsChange};
use super::theme::MONO;
use super::view::View;
use super::widgets::caption;
use crate::analysis::{Completion, complete};
use crate::types::printable;

const MOST_CANDIDATES: usize = 12;
const PRESETS: [(&str, &str); 5] = [
    ("Door Uses", "type == Use && entity.flags has Door"),
    ("Everything about doors", "entity.flags has Door"),
    ("Uses and their ends", "type in (Use, UseWithTarget, UseDone)"),
    ("All but movement", "not type in (UpdatePosition, UpdateMotion, MoveToState, AutonomousPosition)"),
    ("Not fully decoded", "error || unread > 0"),
];

#[derive(Default)]
pub(super) struct FilterBox {
    wants_focus: bool,
    /// What can follow the caret, while the list is open.
    completion: Option<Completion>,
    /// The candidate that the arrow keys have reached.
    highlighted: Option<usize>,
}

fn id() -> Id {
    Id::unique("filter")
}

impl FilterBox {
    pub(super) fn focus(&mut self) {
        self.wants_focus = true;
    }

    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        ui.menu_button("Filter ▾", |ui| egui::ScrollArea::vertical().show(ui, |ui| menu(ui, view)));
        let mut text = view.model.filter_text.clone();
        let mut accepted = self.take_keys(ui);
        let mistake = view.model.filter_error.as_ref().filter(|_| self.completion.is_none());
        let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, _: f32| {
            let range =
                mistake.map(|error| error.range.clone()).filter(|range| text.as_str().get(range.clone()).is_some());
            let text = text.as_str();
            let range = range.unwrap_or_default();
            let plain = TextFormat::simple(MONO, view.palette.text);
            let wrong = TextFormat {
                underline: Stroke::new(1.5, view.palette.error),
                color: view.palette.error,
                ..plain.clone()
            };
            let mut job = LayoutJob::default();
            job.append(&text[..range.start], 0.0, plain.clone());
            job.append(&text[range.clone()], 0.0, wrong);
            job.append(&text[range.end..], 0.0, plain);
            ui.painter().layout_job(job)
        };
        let has_text = !text.is_empty();
        let output = TextEdit::singleline(&mut text)
            .id(id())
            .font(MONO)
            .hint_text("A word, an id, or a test such as type == UpdateMotion && entity.flags has Door")
            .background_color(view.palette.panel)
            .margin(egui::vec2(6.0, 3.0))
            .desired_width(ui.available_width() - if has_text { 52.0 } else { 4.0 })
            .lock_focus(self.completion.is_some())
            .layouter(&mut layouter)
            .show(ui);
        let response = output.response.response.clone().accessible_name("Filter text");
        if std::mem::take(&mut self.wants_focus) {
            response.request_focus();
        }
        if response.changed() {
            let caret = output.cursor_range.map_or(usize::MAX, |range| range.primary.index.into());
            let caret = text.char_indices().nth(caret).map_or(text.len(), |(offset, _)| offset);
            self.offer(complete(&text, caret, view.replay.schema()), &text);
        }
        accepted = self.show_candidates(&response).or(accepted);
        if let Some(completion) = self.completion.take_if(|_| accepted.is_some()) {
            insert(ui, &mut text, &completion, accepted.unwrap_or(0));
            response.request_focus();
        } else if response.clicked_elsewhere() || (response.lost_focus() && !ui.input(|input| input.pointer.any_down()))
        {
            self.completion = None;
        }
        if has_text && ui.button("Clear").clicked() {
            text.clear();
        }
        match (response.has_focus() && accepted.is_none(), text != view.model.filter_text) {
            (true, true) => view.ask(ModelAction::TypeFilter(text)),
            (false, is_new) if is_new || response.lost_focus() => view.ask(ModelAction::SetFilter(text)),
            _ => {}
        }
    }

    fn offer(&mut self, mut completion: Completion, text: &str) {
        let typed = text.get(completion.range.clone()).unwrap_or_default();
        let is_whole = completion.candidates.iter().any(|candidate| candidate.text.eq_ignore_ascii_case(typed));
        completion.candidates.truncate(MOST_CANDIDATES);
        let is_useful = !text.trim().is_empty() && completion.candidates.len() > usize::from(is_whole);
        self.completion = is_useful.then_some(completion);
        self.highlighted = None;
    }

    /// Returns the accepted candidate. Tab accepts the highlighted one or else the first, and Enter only a highlighted one.
    fn take_keys(&mut self, ui: &Ui) -> Option<usize> {
        let count = self.completion.as_ref()?.candidates.len();
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if pressed(Key::ArrowDown) {
            self.highlighted = Some(self.highlighted.map_or(0, |highlighted| (highlighted + 1) % count));
        }
        if pressed(Key::ArrowUp) {
            self.highlighted = Some((self.highlighted.unwrap_or(0) + count - 1) % count);
        }
        (pressed(Key::Tab) || (self.highlighted.is_some() && pressed(Key::Enter)))
            .then(|| self.highlighted.unwrap_or(0))
    }

    fn show_candidates(&self, anchor: &egui::Response) -> Option<usize> {
        let completion = self.completion.as_ref()?;
        let popup =
            Popup::from_response(anchor).layout(egui::Layout::top_down_justified(egui::Align::Min)).width(420.0);
        let list = popup.show(|ui| {
            ui.set_max_width(420.0);
            ui.spacing_mut().item_spacing.y = 0.0;
            let mut clicked = None;
            for (place, candidate) in completion.candidates.iter().enumerate() {
                let button = egui::Button::selectable(
                    self.highlighted == Some(place),
                    RichText::new(&candidate.text).font(MONO),
                );
                clicked = ui
                    .add(button.right_text(RichText::new(candidate.kind).weak()))
                    .clicked()
                    .then_some(place)
                    .or(clicked);
            }
            clicked
        });
        list?.inner
    }

    /// Says what is wrong, unless the user is in the middle of a word.
    pub(super) fn show_error(&self, ui: &mut Ui, view: &View<'_>) {
        if let Some(error) = view.model.filter_error.as_ref().filter(|_| self.completion.is_none()) {
            let column = view.model.filter_text.get(..error.range.start).map_or(0, |before| before.chars().count()) + 1;
            ui.horizontal_wrapped(|ui| {
                ui.colored_label(view.palette.error, format!("Filter, column {column}: {error}"));
                if let Some(last) = &view.model.filter {
                    ui.weak(format!("Until it is mended, this applies: {}", last.text()));
                }
            });
        }
    }
}

/// The built-in filters, the user's own, and those last used.
fn menu(ui: &mut Ui, view: &View<'_>) {
    ui.set_max_width(460.0);
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    let entry = |ui: &mut Ui, label: &str, text: &str| {
        view.button(ui, &printable(label), ModelAction::SetFilter(text.to_owned())).on_hover_text(printable(text));
    };
    PRESETS.into_iter().for_each(|(label, text)| entry(ui, label, text));
    ui.separator();
    let saved = &view.settings.saved_filters;
    if !saved.is_empty() {
        caption(ui, "Saved");
        saved.iter().for_each(|filter| entry(ui, &filter.name, &filter.text));
    }
    ui.add_enabled_ui(view.model.filter.is_some() && view.model.filter_error.is_none(), |ui| {
        view.button(ui, "Save this filter…", Action::Ask(Question::FilterName));
    });
    if let Some(SavedFilter { name, .. }) = saved.iter().find(|filter| filter.text == view.model.filter_text) {
        view.button(ui, &format!("Delete \"{}\"", printable(name)), SettingsChange::DeleteFilter(name.clone()));
    }
    if !view.settings.recent_filters.is_empty() {
        ui.separator();
        caption(ui, "Recent");
        view.settings.recent_filters.iter().for_each(|text| entry(ui, text, text));
    }
}

fn insert(ui: &Ui, text: &mut String, completion: &Completion, choice: usize) {
    let (Some(candidate), Some(_)) = (completion.candidates.get(choice), text.get(completion.range.clone())) else {
        return;
    };
    text.replace_range(completion.range.clone(), &candidate.text);
    let caret = text[..completion.range.start + candidate.text.len()].chars().count();
    let mut state = TextEdit::load_state(ui.ctx(), id()).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(caret))));
    TextEdit::store_state(ui.ctx(), id(), state);
}
