//! The interaction at the cursor beside its match in another capture, as two ladders.

mod ladder;
mod other_capture;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{self, Button, Key, Label, RichText, ScrollArea, Sense, TextEdit, Ui, vec2};

use self::other_capture::OtherCapture;
use super::interactions::tone_colour;
use crate::analysis::{Case, Chunks, Interaction, Ladders};
use crate::capture::Source;
use crate::types::{Cursor, grouped, printable};
use crate::viewer::action::{Action, ModelAction};
use crate::viewer::desktop::PathPurpose;
use crate::viewer::task::Task;
use crate::viewer::view::View;
use crate::viewer::widgets::{caption, hint, padded, toolbar};

/// How many earlier interactions are searched for a step at the cursor.
const MOST_SEARCHED: usize = 512;

#[derive(Default)]
pub(super) struct Compare {
    path: String,
    /// A capture from the file dialog, to be read when the panel is next shown.
    pub(super) picked: Option<PathBuf>,
    pub(super) is_offered_focus: bool,
    task: Option<Task<Result<OtherCapture, String>>>,
    other: Option<Result<OtherCapture, String>>,
    shown: Option<ShownPair>,
}

/// An interaction of the open capture with its match.
struct ShownPair {
    /// Its place in the report.
    place: usize,
    /// The model's generation and the report that it is from.
    version: [u64; 2],
    case: Case,
    /// Places among the other capture's interactions.
    matches: Vec<usize>,
    /// A place among the matches.
    chosen: usize,
    ladders: Ladders,
}

impl Compare {
    /// The other capture stays when another is opened, so that many can be held against one.
    pub(super) fn forget_replay(&mut self) {
        self.shown = None;
    }

    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        if let Some(other) = self.task.as_ref().and_then(|task| task.take().next()) {
            self.task = None;
            self.other = Some(other);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        toolbar(ui, |ui| self.controls(ui, view));
        let other = match &self.other {
            None if self.task.is_some() => return hint(ui, "Reading the other capture…"),
            None => return hint(ui, "Name another capture, to see how its server answers the request at the cursor."),
            Some(Err(error)) => return hint(ui, &Vec::from_iter(error.lines().map(printable)).join("\n")),
            Some(Ok(other)) if !Arc::ptr_eq(other.replay.schema(), view.replay.schema()) => {
                return self.read(other.source.clone(), view);
            }
            Some(Ok(other)) => other,
        };
        let all = &view.model.index.report.interactions;
        let place = place_at(all, view.cursor, self.shown.as_ref().map(|shown| shown.place));
        let Some(ours) = all.get(place) else { return hint(ui, "The open session has no request so far.") };
        let version = [view.model.generation, view.model.index.report_count];
        let shown = match self.shown.take() {
            Some(shown) if (shown.place, shown.version) == (place, version) => shown,
            earlier => {
                let case = Case::of(ours, view.replay);
                let matches = other.matches(&case);
                let chosen = earlier.filter(|earlier| earlier.matches == matches).map_or(0, |earlier| earlier.chosen);
                let ladders = ladders(view, ours, other, matches.get(chosen));
                ShownPair { place, version, case, matches, chosen, ladders }
            }
        };
        let shown = self.shown.insert(shown);
        shown.headings(ui, view, ours, other);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            shown.rows(ui, view);
            ui.add_space(6.0);
            padded(ui, |ui| shown.differences(ui, view, other));
        });
    }

    fn controls(&mut self, ui: &mut Ui, view: &View<'_>) {
        ui.weak("Compare with");
        let edit = TextEdit::singleline(&mut self.path).hint_text("Another capture's path, then Enter");
        let edit =
            ui.add(edit.desired_width((ui.available_width() - 190.0).max(80.0))).accessible_name("Other capture");
        if std::mem::take(&mut self.is_offered_focus) && self.path.is_empty() {
            edit.request_focus();
        }
        // Explorer's "Copy as path" adds quotes.
        let typed = self.path.trim().trim_matches('"');
        if edit.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !typed.is_empty() {
            self.read(Source::new(typed), view);
        }
        view.button(ui, "Browse…", Action::Browse(PathPurpose::OtherCapture));
        if let Some(path) = self.picked.take() {
            self.path = path.display().to_string();
            self.read(Source::new(path), view);
        }
    }

    fn read(&mut self, source: Source, view: &View<'_>) {
        let schema = Arc::clone(view.replay.schema());
        self.other = None;
        self.shown = None;
        self.task = Some(view.model.workers.spawn(move |task_sender| {
            let other = OtherCapture::read(source, schema, || task_sender.is_cancelled());
            task_sender.send(other.map_err(|error| error.to_string()));
        }));
    }
}

/// The interaction that has a step at the cursor, or else the latest to have started. Of several, `shown` stays.
fn place_at(all: &Chunks<Interaction>, cursor: Cursor, shown: Option<usize>) -> usize {
    let started = all.partition_point(|it| it.start <= cursor);
    let latest = started.saturating_sub(1);
    let starts_here = all.get(latest).is_some_and(|it| it.start == cursor);
    let has_step = |place: &usize| all.get(*place).is_some_and(|it| it.steps.iter().any(|step| step.at == cursor));
    let mut candidates = shown.into_iter().chain((0..started).rev().take(MOST_SEARCHED));
    if starts_here { latest } else { candidates.find(has_step).unwrap_or(latest) }
}

fn ladders(view: &View<'_>, ours: &Interaction, other: &OtherCapture, theirs: Option<&usize>) -> Ladders {
    Ladders::of((view.replay, ours), theirs.map(|&place| (&other.replay, &other.interactions[place].1)))
}

impl ShownPair {
    fn theirs<'a>(&self, other: &'a OtherCapture) -> Option<&'a (Case, Interaction)> {
        other.interactions.get(*self.matches.get(self.chosen)?)
    }

    fn headings(&mut self, ui: &mut Ui, view: &View<'_>, ours: &Interaction, other: &OtherCapture) {
        let all = &view.model.index.report.interactions;
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.columns(2, |columns| {
            let side = Heading { letter: "A", source: &view.model.document.source, noun: "interaction" };
            let turned_to = side.show(&mut columns[0], view, Some(ours), self.place, all.len());
            if let Some(next) = turned_to.and_then(|place| all.get(place)) {
                view.ask(ModelAction::Jump(next.start, next.entity));
            }
            let side = Heading { letter: "B", source: &other.source, noun: "match" };
            let theirs = self.theirs(other).map(|(_, theirs)| theirs);
            if let Some(chosen) = side.show(&mut columns[1], view, theirs, self.chosen, self.matches.len()) {
                self.chosen = chosen;
                self.ladders = ladders(view, ours, other, self.matches.get(chosen));
            }
        });
        let (names, _) = ui.allocate_exact_size(vec2(ui.available_width(), 18.0), Sense::hover());
        let (left, right) = names.split_left_right_at_fraction(0.5);
        [left, right].into_iter().for_each(|cell| ladder::draw_rail_names(ui, cell));
    }

    fn rows(&self, ui: &mut Ui, view: &View<'_>) {
        for (index, row) in self.ladders.rows.iter().enumerate() {
            let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ladder::ROW_HEIGHT), Sense::hover());
            let (left, right) = rect.split_left_right_at_fraction(0.5);
            for (side, cell) in [left, right].into_iter().enumerate() {
                match (&row[side], &row[1 - side]) {
                    (Some(rung), _) => {
                        let is_ours = side == 0;
                        let is_current = is_ours && rung.at == view.cursor;
                        if ladder::draw_rung(ui, cell, rung, (index, side), is_current).clicked() && is_ours {
                            view.ask(ModelAction::Jump(rung.at, None));
                        }
                    }
                    (None, Some(missing)) if missing.is_one_sided => ladder::draw_gap(ui, cell, missing, (index, side)),
                    (None, _) => ladder::draw_rails(ui, cell),
                }
            }
        }
    }

    fn differences(&self, ui: &mut Ui, view: &View<'_>, other: &OtherCapture) {
        let schema = view.replay.schema();
        ui.spacing_mut().item_spacing.y = 4.0;
        let Some((theirs, _)) = self.theirs(other) else {
            ui.weak(format!("B has no interaction of the kind {}.", self.case.kind_name(schema)));
            return;
        };
        caption(ui, "Differences");
        if !self.case.asks_as(theirs) {
            let [a, b] = [&self.case, theirs].map(|case| case.title(schema));
            ui.weak(format!("B has no {a}, so this is its {b}. The two need not be answered alike."));
        } else if self.ladders.differences.is_empty() {
            ui.weak("None that one example on each side can show.");
        }
        self.ladders.differences.iter().for_each(|claim| _ = ui.label(format!("{claim}.")));
    }
}

/// What stands above one ladder.
struct Heading<'a> {
    letter: &'static str,
    source: &'a Source,
    /// What its arrows go through.
    noun: &'static str,
}

impl Heading<'_> {
    /// Returns the place that an arrow was clicked for.
    fn show(
        &self,
        ui: &mut Ui,
        view: &View<'_>,
        interaction: Option<&Interaction>,
        place: usize,
        count: usize,
    ) -> Option<usize> {
        let Self { letter, source, noun } = self;
        let file = Path::new(source.name()).file_name().map_or(source.name().into(), |name| name.to_string_lossy());
        let line = |ui: &mut Ui, text: RichText| ui.add(Label::new(text).truncate());
        let mut turned_to = None;
        padded(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(6.0, 2.0);
            ui.horizontal(|ui| {
                let next = Some(place + 1).filter(|&next| next < count);
                for (arrow, which, goal) in [("◀", "Previous", place.checked_sub(1)), ("▶", "Next", next)] {
                    let button = ui.add_enabled(goal.is_some(), Button::new(arrow).small());
                    let name = format!("{which} {noun}");
                    if button.accessible_name(&name).on_hover_text(name).clicked() {
                        turned_to = goal;
                    }
                }
                ui.weak(format!("{} of {}", grouped(count.min(place + 1)), grouped(count)));
                line(ui, RichText::new(format!("{letter}: {}", printable(&file))).strong());
            });
            ui.with_layout(egui::Layout::top_down(egui::Align::Min), |ui| {
                let Some(Interaction { title, start, outcome, .. }) = interaction else {
                    ui.weak("No match");
                    return;
                };
                line(ui, RichText::new(format!("{} at {} s", printable(title), start.time)));
                let colour = tone_colour(view.palette, outcome.tone());
                line(ui, RichText::new(printable(&outcome.to_string())).color(colour));
            });
        });
        turned_to
    }
}
