//! What this build reads differently from the capture's baseline, or from another schema.

mod field_pairs;

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{self, Ui, UiBuilder};
use field_pairs::{FieldPair, pair};
use serde_json::Value;

use crate::protocol::Schema;
use crate::regression::{Comparison, DifferingMessage, ReplayEffect};
use crate::types::{counted, grouped, printable};
use crate::viewer::action::{Action, ModelAction};
use crate::viewer::desktop::PathPurpose;
use crate::viewer::task::Task;
use crate::viewer::view::View;
use crate::viewer::widgets::{Column, Table, hint, toolbar};

const GROUPS: [Column; 3] =
    [Column::fixed("Difference", 104.0), Column::flexible("In", 1.0), Column::number("Count", 60.0)];
const MESSAGES: [Column; 3] =
    [Column::number("Time", 74.0), Column::number("Frame", 60.0), Column::flexible("Message", 1.0)];
const FIELDS: [Column; 3] = [
    Column::flexible("Field", 1.0).unsortable(),
    Column::flexible("Old", 1.2).unsortable(),
    Column::flexible("New", 1.2).unsortable(),
];

/// The width of the strips that part the tables.
const GAP: f32 = 5.0;

/// The old side of a comparison.
#[derive(Clone)]
enum OldSide {
    Baseline,
    BuiltInSchema,
    SchemaFolder(PathBuf),
}

#[derive(Default)]
pub(super) struct Differences {
    old_side: Option<OldSide>,
    task: Option<Task<Result<Comparison, String>>>,
    outcome: Option<Result<Arc<Comparison>, String>>,
    /// The group whose messages are listed; without one, all are.
    group: Option<usize>,
    /// The effect on the replay that was last clicked, while its message is the chosen one.
    effect: Option<usize>,
    /// Indices into the comparison's messages.
    listed: Vec<usize>,
    chosen: Option<usize>,
    group_table: Table,
    message_table: Table,
    field_table: Table,
}

impl Differences {
    pub(super) fn comparison(&self) -> Option<Arc<Comparison>> {
        self.outcome.clone()?.ok()
    }

    /// The comparison is made again when the panel is next shown.
    pub(super) fn forget_replay(&mut self) {
        *self = Self { old_side: self.old_side.take(), ..Self::default() };
    }

    pub(super) fn compare_with_schema(&mut self, folder: PathBuf) {
        *self = Self { old_side: Some(OldSide::SchemaFolder(folder)), ..Self::default() };
    }

    pub(super) fn poll(&mut self) {
        if let Some(outcome) = self.task.as_ref().and_then(|task| task.take().next()) {
            self.task = None;
            self.outcome = Some(outcome.map(Arc::new));
            self.list(None);
        }
    }

    fn list(&mut self, group: Option<usize>) {
        let Some(comparison) = self.comparison() else { return };
        let is_listed = |place: &usize| group.is_none_or(|group| comparison.messages[*place].groups.contains(&group));
        self.group = group;
        self.effect = None;
        self.listed = (0..comparison.messages.len()).filter(is_listed).collect();
        self.chosen = self.listed.first().copied();
    }

    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        ui.spacing_mut().item_spacing.y = 0.0;
        toolbar(ui, |ui| self.controls(ui, view));
        if !view.replay.is_complete() {
            return hint(ui, "The capture is compared once it has been read to its end.");
        }
        if self.task.is_none() && self.outcome.is_none() {
            self.task = Some(compare(view, self.old_side.clone().unwrap_or(OldSide::Baseline)));
        }
        let comparison = match &self.outcome {
            None => return hint(ui, "Comparing…"),
            Some(Err(error)) => return hint(ui, &error.lines().map(printable).collect::<Vec<_>>().join("\n")),
            Some(Ok(comparison)) => comparison.clone(),
        };
        if comparison.is_same() {
            return hint(ui, "No difference: every message reads, and every entity replays, as it did.");
        }
        let (top, fields) = ui.available_rect_before_wrap().split_top_bottom_at_fraction(0.45);
        let (groups, messages) = top.split_left_right_at_fraction(0.64);
        let gap = |rect| ui.painter().rect_filled(rect, 0.0, view.palette.frame);
        gap(messages.with_max_x(messages.left() + GAP));
        gap(fields.with_max_y(fields.top() + GAP));
        let messages = messages.with_min_x(messages.left() + GAP);
        let mut part = |name, rect| ui.new_child(UiBuilder::new().id_salt(name).max_rect(rect));
        self.groups(&mut part("groups", groups), view, &comparison);
        self.messages(&mut part("messages", messages), view, &comparison);
        if let Some(differing) = self.chosen.and_then(|place| comparison.messages.get(place)) {
            self.fields(&mut part("fields", fields.with_min_y(fields.top() + GAP)), view, differing.fields());
        }
    }

    fn controls(&mut self, ui: &mut Ui, view: &View<'_>) {
        ui.weak("Compare with");
        let mut option = |label, is_chosen| ui.add(egui::Button::new(label).selected(is_chosen)).clicked();
        let asked = [
            option("the baseline", matches!(self.old_side, None | Some(OldSide::Baseline)))
                .then_some(OldSide::Baseline),
            option("the built-in schema", matches!(self.old_side, Some(OldSide::BuiltInSchema)))
                .then_some(OldSide::BuiltInSchema),
        ];
        if option("a schema folder…", matches!(self.old_side, Some(OldSide::SchemaFolder(_)))) {
            view.ask(Action::Browse(PathPurpose::OldSchema));
        }
        if let Some(old_side) = asked.into_iter().flatten().next() {
            *self = Self { old_side: Some(old_side), ..Self::default() };
        }
        if let Some(comparison) = self.comparison().filter(|comparison| !comparison.is_same()) {
            ui.colored_label(
                view.palette.error,
                format!("{} differ", counted(comparison.differing as usize, "message")),
            );
            comparison.mismatches.iter().for_each(|text| _ = ui.colored_label(view.palette.warning, printable(text)));
        }
    }

    /// The kinds of difference, and then what they did to the replay.
    fn groups(&mut self, ui: &mut Ui, view: &View<'_>, comparison: &Comparison) {
        let groups = &comparison.groups;
        let effects = &comparison.effects;
        let mut clicked = None;
        let current = self.effect.map(|effect| groups.len() + effect).or(self.group);
        self.group_table.show(ui, &GROUPS, groups.len() + effects.len(), current, |row| {
            clicked = row.clicked().then_some(row.index).or(clicked);
            match groups.get(row.index) {
                Some(group) => {
                    row.text(group.kind, view.palette.error);
                    row.text(printable(&format!("{} {}", group.message_type, group.path)), view.palette.text);
                    row.mono(grouped(group.count as usize), view.palette.text);
                }
                None => {
                    let effect = &effects[row.index - groups.len()];
                    row.text("in the replay", view.palette.warning);
                    row.text(printable(&effect.text), view.palette.text);
                    row.mono(grouped(effect.count as usize), view.palette.text);
                }
            }
        });
        let Some(clicked) = clicked else { return };
        let place = clicked.checked_sub(groups.len());
        self.list(Some(clicked).filter(|_| place.is_none() && self.group != Some(clicked)));
        if let Some(effect) = place.map(|place| &effects[place]) {
            self.effect = place;
            self.chosen = message_behind(effect, comparison, view);
            if effect.session == view.model.session {
                view.ask(ModelAction::Jump(view.replay.cursor_at(effect.time), Some(effect.entity)));
            }
        }
    }

    fn messages(&mut self, ui: &mut Ui, view: &View<'_>, comparison: &Comparison) {
        let current = self.chosen.and_then(|chosen| self.listed.binary_search(&chosen).ok());
        self.message_table.listing(self.group).show(ui, &MESSAGES, self.listed.len(), current, |row| {
            let differing = &comparison.messages[self.listed[row.index]];
            let at = differing
                .id
                .and_then(|id| view.replay.cursor_after(id))
                .unwrap_or_else(|| view.replay.cursor_at(differing.time));
            row.mono(differing.time, view.text_colour(at));
            row.mono(differing.frame, view.palette.weak);
            row.text(printable(&differing.message_type), view.text_colour(at));
            if row.clicked() {
                self.effect = None;
                self.chosen = Some(self.listed[row.index]);
                view.ask(ModelAction::Jump(at, None));
            }
        });
    }

    fn fields(&mut self, ui: &mut Ui, view: &View<'_>, [old, new]: [Option<Value>; 2]) {
        let mut lines = Vec::new();
        pair(&mut lines, 0, [old.as_ref(), new.as_ref()]);
        let first = lines.iter().position(|line| line.values[0] != line.values[1]);
        self.field_table.listing(self.chosen).show(ui, &FIELDS, lines.len(), first, |row| {
            let FieldPair { depth, name, values: [old, new] } = &lines[row.index];
            row.indent(*depth, None);
            row.text(printable(name), view.palette.weak);
            for (value, colour) in [(old, view.palette.error), (new, view.palette.good)] {
                row.mono(
                    printable(value.as_deref().unwrap_or("(absent)")),
                    if old == new { view.palette.text } else { colour },
                );
            }
            if old != new {
                row.flag(view.palette.error);
            }
        });
    }
}

/// The last differing message until an effect's moment that mentions its entity, or else the last of all until then.
fn message_behind(effect: &ReplayEffect, comparison: &Comparison, view: &View<'_>) -> Option<usize> {
    let end = comparison.messages.partition_point(|differing| differing.time <= effect.time);
    // One side may not decode the message, so the guid is sought in its bytes.
    let guid = effect.entity.0.to_le_bytes();
    let mentions = |differing: &DifferingMessage| {
        let message = differing.id.and_then(|id| view.replay.raw_message(id));
        message.is_some_and(|(header, bytes)| {
            header.session == effect.session && memchr::memmem::find(bytes, &guid).is_some()
        })
    };
    comparison.messages[..end].iter().rposition(mentions).or(end.checked_sub(1))
}

fn compare(view: &View<'_>, old_side: OldSide) -> Task<Result<Comparison, String>> {
    let source = view.model.document.source.clone();
    let shared = view.model.document.replay.clone();
    view.model.workers.spawn(move |task_sender| {
        let replay = shared.read();
        let with_schema = |schema| Comparison::with_schema(&replay, schema).map_err(|error| error.to_string());
        task_sender.send(match old_side {
            OldSide::Baseline => Comparison::with_baseline(&source, &replay, None).map_err(|error| error.to_string()),
            OldSide::BuiltInSchema => with_schema(Schema::builtin()),
            OldSide::SchemaFolder(folder) => {
                Schema::load(&folder).map_err(|error| error.to_string()).and_then(with_schema)
            }
        });
    })
}
