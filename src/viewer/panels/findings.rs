//! What went wrong, with like findings grouped.

use std::collections::HashSet;
use std::sync::Arc;

use eframe::egui::{self, Ui};

use crate::types::{Cursor, Finding, Severity, counted, grouped, printable};
use crate::viewer::action::{Action, ModelAction};
use crate::viewer::panels::Pane;
use crate::viewer::view::View;
use crate::viewer::widgets::{Column, Table, hint};
use crate::world::Replay;

const COLUMNS: [Column; 2] = [Column::fixed("", 88.0), Column::flexible("", 1.0)];

/// One group as listed: its place in the report, and its findings that the filter lets through.
type Listed = (usize, Vec<Arc<Finding>>);

#[derive(Default)]
pub(super) struct Findings {
    table: Table,
    /// The titles of the groups that the user has opened or closed. Short groups of warnings and errors start open.
    toggled: HashSet<String>,
    chosen: Option<Arc<Finding>>,
    /// The groups to list, with the report and the generation that they were listed for.
    listed: Option<([u64; 2], Vec<Listed>)>,
}

enum FindingRow<'a> {
    Heading { place: usize, shown: usize, is_open: bool },
    Finding(&'a Arc<Finding>),
}

/// The cursor at which a finding can be seen.
pub(super) fn moment(finding: &Finding, replay: &Replay) -> Cursor {
    let after_message = finding.message.and_then(|id| replay.cursor_after(id));
    let exact = after_message.or_else(|| replay.cursor_after_frame(finding.frame));
    exact.filter(|cursor| cursor.time >= finding.time).unwrap_or_else(|| replay.cursor_at(finding.time))
}

impl Findings {
    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        let groups = &view.model.index.report.groups;
        let palette = view.palette;
        let key = [view.model.index.report_count, view.model.generation];
        self.listed.take_if(|listed| listed.0 != key);
        let (_, listed) = self.listed.get_or_insert_with(|| (key, list(view)));
        if listed.is_empty() {
            return hint(
                ui,
                if groups.is_empty() { "Nothing is amiss so far." } else { "No finding matches the filter." },
            );
        }
        if let Some(finding) = &self.chosen {
            let frame = egui::Frame::NONE.fill(palette.stripe).inner_margin(egui::Margin::symmetric(8, 4));
            egui::Panel::bottom("finding").frame(frame).resizable(false).show(ui, |ui| {
                ui.label(printable(&finding.text)).on_hover_text(format!("{}, frame {}", finding.kind, finding.frame));
                related_links(ui, view, finding);
            });
        }
        let mut rows = Vec::new();
        for (place, findings) in listed.iter() {
            let group = &groups[*place];
            let is_open =
                (group.reason.severity > Severity::Note && findings.len() <= 8) != self.toggled.contains(&group.title);
            rows.push(FindingRow::Heading { place: *place, shown: findings.len(), is_open });
            rows.extend(findings.iter().filter(|_| is_open).map(FindingRow::Finding));
        }
        let current =
            rows.iter().position(|row| matches!(row, FindingRow::Finding(it) if Some(*it) == self.chosen.as_ref()));
        self.table.listing((key[1], rows.len())).show(ui, &COLUMNS, rows.len(), current, |row| match rows[row.index] {
            FindingRow::Heading { place, shown, is_open } => {
                let group = &groups[place];
                let count = match shown as u64 == group.count {
                    true => grouped(shown),
                    false => format!("{} listed of {}", grouped(shown), counted(group.count as usize, "finding")),
                };
                row.indent(0, Some(is_open));
                row.text(group.reason.severity, palette.severity(group.reason.severity));
                row.text(format!("{} ({count})", printable(&group.title)), palette.strong);
                if row.response.clicked() && !self.toggled.remove(&group.title) {
                    self.toggled.insert(group.title.clone());
                }
            }
            FindingRow::Finding(finding) => {
                let at = moment(finding, view.replay);
                row.indent(0, None);
                row.mono(finding.time, view.text_colour(at));
                row.text(printable(&finding.text), view.text_colour(at));
                if row.clicked() {
                    self.chosen = Some(finding.clone());
                    view.ask(ModelAction::Jump(at, finding.entity));
                    if let (None, Some(packet)) = (finding.message, view.replay.packet_of_frame(finding.frame)) {
                        view.ask(ModelAction::InspectPacket(packet));
                    }
                }
            }
        });
    }
}

/// Links to the packets that explain a finding.
fn related_links(ui: &mut Ui, view: &View<'_>, finding: &Finding) {
    if finding.related.is_empty() {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        ui.weak("Go to");
        for related in &finding.related {
            let Some(packet) = view.replay.packet_of_frame(related.frame) else { continue };
            if ui.link(format!("the {} (frame {})", related.role, related.frame)).clicked() {
                view.ask(ModelAction::InspectPacket(packet));
                view.ask(Action::Reveal(Pane::Packets));
            }
        }
    });
}

fn list(view: &View<'_>) -> Vec<Listed> {
    let mut matcher = view.model.filter.as_ref().map(|filter| filter.on(view.replay));
    let mut matches = |finding: &Arc<Finding>| matcher.as_mut().is_none_or(|matcher| matcher.finding(finding));
    let groups = view
        .model
        .index
        .report
        .groups
        .iter()
        .map(|group| group.kept.iter().filter(|it| matches(it)).cloned().collect());
    groups.enumerate().filter(|listed: &Listed| !listed.1.is_empty()).collect()
}
