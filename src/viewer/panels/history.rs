//! Every change and hook of the selected entity, and every message about it that a client would drop.

use eframe::egui::Ui;

use super::inspector::absent;
use crate::types::{Guid, MessageId};
use crate::viewer::action::Move;
use crate::viewer::job::{Gathering, Job, Scanned};
use crate::viewer::rows::STEP;
use crate::viewer::view::View;
use crate::viewer::widgets::{Column, Table, hint, toolbar};
use crate::world::{BEGINNING, Incident, Replay, Value};

const COLUMNS: [Column; 4] = [
    Column::number("Time", 70.0),
    Column::fixed("Property", 84.0).needs(440.0),
    Column::flexible("Change", 1.6),
    Column::flexible("Cause", 1.0),
];

#[derive(Default)]
pub(super) struct History {
    table: Table,
    has_positions: bool,
    incidents: Gathering<(Guid, u64, bool), Incident>,
}

impl History {
    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        let Some(guid) = view.model.selected else { return absent(ui, view) };
        ui.spacing_mut().item_spacing.y = 0.0;
        toolbar(ui, |ui| {
            ui.strong(view.label(guid, view.cursor));
            ui.checkbox(&mut self.has_positions, "With positions");
        });
        let subject = (guid, view.model.edition, self.has_positions);
        let incidents = self.incidents.about(subject, || gather(view, guid, self.has_positions));
        if incidents.is_empty() {
            return hint(ui, "No changes so far.");
        }
        let current = incidents.partition_point(|incident| incident.cause().at <= view.cursor).checked_sub(1);
        self.table.show(ui, &COLUMNS, incidents.len(), current, |row| {
            let incident = &incidents[row.index];
            let (cause, ink) = (incident.cause(), view.ink(incident.cause().at));
            row.mono(cause.at.time, ink);
            row.text(incident.property().replace('_', " "), view.palette.weak);
            let colour = match incident {
                Incident::Change(_) => ink,
                Incident::Hook(..) => view.palette.hook,
                Incident::Dropped(..) => view.palette.warning,
            };
            row.text(incident.summary(), colour);
            row.text(view.replay.name_cause(&cause).brief(), view.palette.weak);
            if row.response.clicked() {
                view.ask(Move::Jump(cause.at, None));
            }
        });
    }
}

fn gather(view: &View<'_>, guid: Guid, has_positions: bool) -> Job<Vec<Incident>> {
    let (session, mut reached) = (view.model.session, BEGINNING);
    view.model.workers.scan(&view.model.document.replay, move |replay: &Replay| {
        let end = replay.cursor_at(replay.end());
        let step = MessageId(reached.message.0.saturating_add(STEP as u32));
        let next = replay.cursor_after(step).unwrap_or(end).max(reached);
        let mut found =
            replay.session_or_empty(session).incidents_between(guid, std::mem::replace(&mut reached, next), next);
        found.retain(|it| {
            has_positions || !matches!(it, Incident::Change(change) if matches!(change.to, Value::Position(_)))
        });
        Scanned { found: (!found.is_empty()).then_some(found), more: reached < end }
    })
}
