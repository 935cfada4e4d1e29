//! Every change and hook of the selected entity, and every message about it that a client would drop.

use eframe::egui::Ui;

use super::no_selection;
use crate::types::{Guid, MessageId};
use crate::viewer::action::ModelAction;
use crate::viewer::background_query::BackgroundQuery;
use crate::viewer::message_rows::MESSAGES_PER_STEP;
use crate::viewer::task::{ScanProgress, Task};
use crate::viewer::view::View;
use crate::viewer::widgets::{Column, Table, hint, toolbar};
use crate::world::{BEGINNING, Incident, Replay, Value};

const COLUMNS: [Column; 4] = [
    Column::number("Time", 70.0),
    Column::fixed("Property", 84.0).hidden_below(440.0),
    Column::flexible("Change", 1.6),
    Column::flexible("Cause", 1.0),
];

#[derive(Default)]
pub(super) struct History {
    table: Table,
    has_positions: bool,
    incidents: BackgroundQuery<(Guid, u64, bool), Incident>,
}

impl History {
    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        let Some(guid) = view.model.selected else { return no_selection::show(ui, view) };
        ui.spacing_mut().item_spacing.y = 0.0;
        toolbar(ui, |ui| {
            ui.strong(view.label(guid, view.cursor));
            ui.checkbox(&mut self.has_positions, "With positions");
        });
        let subject = (guid, view.model.generation, self.has_positions);
        let incidents = self.incidents.results(subject, || start_query(view, guid, self.has_positions));
        if incidents.is_empty() {
            return hint(ui, "No changes so far.");
        }
        let current = incidents.partition_point(|incident| incident.cause().at <= view.cursor).checked_sub(1);
        self.table.listing(subject).following(view.model.jumps).show(ui, &COLUMNS, incidents.len(), current, |row| {
            let incident = &incidents[row.index];
            let cause = incident.cause();
            let text_colour = view.text_colour(incident.cause().at);
            row.mono(cause.at.time, text_colour);
            row.text(incident.property().replace('_', " "), view.palette.weak);
            let colour = match incident {
                Incident::Change(_) | Incident::Jump(..) | Incident::Property(_) => text_colour,
                Incident::Hook(..) | Incident::Doorway(_) => view.palette.hook,
                Incident::Dropped(..) => view.palette.warning,
            };
            row.text(incident.summary(), colour);
            row.text(view.replay.name_cause(&cause).brief(), view.palette.weak);
            if row.clicked() {
                view.ask(ModelAction::Jump(cause.at, None));
            }
        });
    }
}

fn start_query(view: &View<'_>, guid: Guid, has_positions: bool) -> Task<Vec<Incident>> {
    let session = view.model.session;
    let mut reached = BEGINNING;
    view.model.workers.scan(&view.model.document.replay, move |replay: &Replay| {
        let end = replay.cursor_at(replay.end());
        let step = MessageId(reached.message.0.saturating_add(MESSAGES_PER_STEP as u32));
        let next = replay.cursor_after(step).unwrap_or(end).max(reached);
        let mut found =
            replay.session_or_empty(session).incidents_between(guid, std::mem::replace(&mut reached, next), next);
        found.retain(|it| {
            has_positions || !matches!(it, Incident::Change(change) if matches!(change.to, Value::Position(_)))
        });
        ScanProgress { found: (!found.is_empty()).then_some(found), more: reached < end }
    })
}
