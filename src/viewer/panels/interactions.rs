//! Each request with what followed from it, as a row that opens.

use std::collections::BTreeSet;

use eframe::egui::{Color32, Ui};

use crate::analysis::{Interaction, InteractionStep, Tone};
use crate::types::{Cursor, Time, printable};
use crate::viewer::action::{Action, ModelAction};
use crate::viewer::saved::SettingsChange;
use crate::viewer::theme::Palette;
use crate::viewer::view::View;
use crate::viewer::widgets::{Column, Row, Table, hint, toolbar};

const COLUMNS: [Column; 4] = [
    Column::fixed("Time", 82.0),
    Column::flexible("Interaction", 1.1),
    Column::flexible("Outcome", 1.0),
    Column::number("Answer", 60.0),
];

#[derive(Default)]
pub(super) struct Interactions {
    table: Table,
    /// The interactions whose steps are shown, by their starts.
    opened: BTreeSet<Cursor>,
    /// The model's `use_jumps` when this panel last opened the Use at the cursor.
    followed: u64,
    matching: FilterMatches,
}

/// The interactions that the filter lets through, found over several frames.
#[derive(Default)]
struct FilterMatches {
    /// Indices into the report's interactions.
    places: Vec<usize>,
    /// How many interactions have been tested.
    tested: usize,
    /// What they were tested for: the model's generation with whether appraisals are hidden, and the report.
    narrowing: (u64, bool),
    report_count: u64,
}

pub(super) fn tone_colour(palette: &Palette, tone: Tone) -> Color32 {
    match tone {
        Tone::Good => palette.good,
        Tone::Refused => palette.warning,
        Tone::Bad => palette.error,
        Tone::Pending => palette.weak,
    }
}

/// A client appraises whatever is clicked, so appraisals can crowd out all else.
pub(super) fn is_hidden(view: &View<'_>, interaction: &Interaction) -> bool {
    view.settings.hides_appraisals && interaction.kind() == "appraisal"
}

/// `40 ms`, or `30.04 s`.
pub(super) fn delay(span: Time) -> String {
    if span.seconds() < 0.9995 { format!("{:.0} ms", span.seconds() * 1e3) } else { format!("{span:.2} s") }
}

/// Interactions tested against the filter in one frame.
const TESTS_A_FRAME: usize = 1000;

impl Interactions {
    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        let all = &view.model.index.report.interactions;
        let mut hides = view.settings.hides_appraisals;
        ui.spacing_mut().item_spacing.y = 0.0;
        if toolbar(ui, |ui| ui.checkbox(&mut hides, "Hide appraisals")).changed() {
            view.ask(SettingsChange::HideAppraisals(hides));
        }
        let narrowing = (view.model.generation, view.settings.hides_appraisals);
        let is_narrowed = view.model.filter.is_some() || view.settings.hides_appraisals;
        if is_narrowed {
            self.test_some(ui, view, narrowing);
        }
        let matching = is_narrowed.then_some(&self.matching.places);
        let count = matching.map_or(all.len(), Vec::len);
        if count == 0 {
            let none = if all.len() == 0 { "No request so far." } else { "No interaction matches the filter." };
            return hint(ui, none);
        }
        let listed = |place: usize| all.get(matching.map_or(place, |matching| matching[place]));
        let listed_before =
            |limit: usize| matching.map_or(limit, |matching| matching.partition_point(|&place| place < limit));
        let place_at = |cursor: Cursor| listed_before(all.partition_point(|it| it.start <= cursor)).checked_sub(1);
        let latest = place_at(view.cursor);
        if self.followed != view.model.use_jumps && view.model.index.report.reached >= view.cursor {
            self.followed = view.model.use_jumps;
            self.opened = latest.and_then(listed).map(|it| it.start).into_iter().collect();
        }
        // Each open interaction, as its place in the list and its steps.
        let opened = self.opened.iter().filter_map(|&start| {
            let place = place_at(start)?;
            listed(place).filter(|it| it.start == start).map(|it| (place, &it.steps[..]))
        });
        let opened: Vec<(usize, &[InteractionStep])> = opened.collect();
        let current = latest.map(|latest| {
            let passed = |&(place, steps): &(usize, &[InteractionStep])| match place.cmp(&latest) {
                std::cmp::Ordering::Less => steps.len(),
                std::cmp::Ordering::Equal => steps.iter().filter(|step| step.at <= view.cursor).count(),
                std::cmp::Ordering::Greater => 0,
            };
            latest + opened.iter().map(passed).sum::<usize>()
        });
        let rows = count + opened.iter().map(|open| open.1.len()).sum::<usize>();
        self.table.listing((narrowing, &self.opened)).following(view.model.jumps).show(
            ui,
            &COLUMNS,
            rows,
            current,
            |row| {
                let (place, step) = locate(row.index, &opened);
                let Some(interaction) = listed(place) else { return };
                match step {
                    Some(step) => draw_step(row, view, step),
                    None if draw(row, view, interaction, self.opened.contains(&interaction.start)) => {
                        let is_here = interaction.start == view.cursor;
                        if !self.opened.insert(interaction.start) && is_here && row.response.clicked() {
                            self.opened.remove(&interaction.start);
                        } else {
                            view.ask(ModelAction::Jump(interaction.start, interaction.entity));
                        }
                        row.ui.ctx().request_repaint();
                    }
                    None => {}
                }
            },
        );
    }

    fn test_some(&mut self, ui: &Ui, view: &View<'_>, narrowing: (u64, bool)) {
        let index = &view.model.index;
        let all = &index.report.interactions;
        let matcher = view.model.filter.as_ref().map(|filter| filter.on(view.replay));
        let is_listed =
            |it: &Interaction| !is_hidden(view, it) && matcher.as_ref().is_none_or(|matcher| matcher.interaction(it));
        let FilterMatches { places, tested, narrowing: tested_for, report_count } = &mut self.matching;
        // The last few can gain steps with a later report, and so are tested again.
        if *tested_for != narrowing || *report_count != index.report_count {
            *tested = if *tested_for == narrowing { tested.saturating_sub(TESTS_A_FRAME / 4) } else { 0 };
            places.truncate(places.partition_point(|place| place < tested));
            *tested_for = narrowing;
            *report_count = index.report_count;
        }
        let range = *tested..all.len().min(*tested + TESTS_A_FRAME);
        *tested = range.end;
        places.extend(range.filter(|&place| all.get(place).is_some_and(is_listed)));
        if *tested < all.len() {
            ui.ctx().request_repaint();
        }
    }
}

/// The place in the list that a row belongs to, and its step if it is one.
fn locate<'a>(mut row: usize, opened: &[(usize, &'a [InteractionStep])]) -> (usize, Option<&'a InteractionStep>) {
    for &(place, steps) in opened {
        match row.checked_sub(place + 1).map(|offset| steps.get(offset)) {
            None => break,
            Some(Some(step)) => return (place, Some(step)),
            Some(None) => row -= steps.len(),
        }
    }
    (row, None)
}

/// Returns whether it was clicked.
fn draw(row: &mut Row<'_>, view: &View<'_>, interaction: &Interaction, is_open: bool) -> bool {
    let text_colour = view.text_colour(interaction.start);
    row.indent(0, Some(is_open));
    row.mono(interaction.start.time, text_colour);
    row.text(printable(&interaction.title), text_colour);
    row.text(printable(&interaction.outcome.to_string()), tone_colour(view.palette, interaction.outcome.tone()));
    row.mono(interaction.answer.map(delay).unwrap_or_default(), text_colour);
    row.response.context_menu(|ui| {
        let margin = Time::from_seconds(0.3);
        view.button(
            ui,
            "Loop over it",
            ModelAction::SetLoop(Some([interaction.start.time - margin, interaction.end.time + margin])),
        );
        let go_there = ModelAction::Jump(interaction.start, interaction.entity);
        if view.button(ui, "Compare with another capture", go_there).clicked() {
            view.ask(Action::Reveal(super::Pane::Compare));
        }
        if interaction.kind() == "use" {
            let button = view.button(ui, "Save as an expectation", Action::Expect(interaction.start.message));
            button.on_hover_text("`acreplay check` will then require that it goes on happening like this");
        }
        if let Some(guid) = interaction.entity {
            ui.separator();
            view.entity_menu(ui, guid);
        }
    });
    row.clicked()
}

fn draw_step(row: &mut Row<'_>, view: &View<'_>, step: &InteractionStep) {
    row.indent(0, None);
    row.mono(format!("+{}", delay(step.delay)), view.palette.weak);
    row.span_the_rest();
    row.text(printable(&step.text), if step.is_hook { view.palette.hook } else { view.text_colour(step.at) });
    if row.clicked() {
        view.ask(ModelAction::Jump(step.at, None));
    }
}
