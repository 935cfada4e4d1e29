//! The selected entity's MotionTable: how its last command was resolved, and what the table holds.

use std::sync::Arc;

use eframe::egui::{self, RichText, Ui};

use super::no_selection;
use crate::assets::{MotionData, Rig};
use crate::motion::{Entry, Outcome, Sequencer};
use crate::types::{Guid, Stance, Time};
use crate::viewer::labels::entry_label;
use crate::viewer::view::View;
use crate::viewer::widgets::{Column, Table, caption, hint, padded, toolbar};
use crate::world::{EntityState, animation_label};

const COLUMNS: [Column; 3] =
    [Column::fixed("Kind", 62.0), Column::flexible("Command", 1.2), Column::flexible("Clips", 1.0)];

/// One entry of a table, looping on an entity in place of what the capture has it do.
#[derive(Clone)]
pub(super) struct Preview {
    guid: Guid,
    entry: Entry,
    /// By the window's clock.
    since: f64,
}

impl Preview {
    pub(super) fn apply(&self, entity: &mut EntityState, ui: &Ui) {
        if entity.guid == self.guid {
            entity.moving_sequencer = None;
            entity.sequencer = Sequencer::preview(entity.sequencer.rig().clone(), self.entry, Time::ZERO);
            entity.sequencer.advance_to(Time::from_seconds(ui.input(|input| input.time) - self.since), &mut |_| {});
            ui.ctx().request_repaint();
        }
    }
}

#[derive(Default)]
pub(super) struct Motion {
    table: Table,
    /// The style to list; by default the entity's own.
    style: Option<(Guid, Stance)>,
    preview: Option<Preview>,
    was_shown: bool,
}

impl Motion {
    /// The preview for this frame. It ends when the panel is hidden.
    pub(super) fn take_preview(&mut self) -> Option<Preview> {
        let was_shown = std::mem::take(&mut self.was_shown);
        self.preview.take_if(|_| !was_shown);
        self.preview.clone()
    }

    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        let Some(entity) = view.selected() else { return no_selection::show(ui, view) };
        self.was_shown = true;
        self.preview.take_if(|preview| preview.guid != entity.guid);
        let area = egui::ScrollArea::vertical().auto_shrink([false, true]).min_scrolled_height(0.0);
        area.max_height(ui.available_height() * 0.5).show(ui, |ui| padded(ui, |ui| resolution(ui, view, entity)));
        match entity.sequencer.rig().table {
            Some(_) => self.entries(ui, view, entity, entity.sequencer.rig()),
            None => hint(ui, "It has no MotionTable."),
        }
    }

    fn entries(&mut self, ui: &mut Ui, view: &View<'_>, entity: &EntityState, rig: &Arc<Rig>) {
        let Some(table) = rig.table.as_deref() else { return };
        let own = entity.sequencer.stance().unwrap_or(table.default_style);
        let style = self.style.filter(|style| style.0 == entity.guid).map_or(own, |style| style.1);
        ui.spacing_mut().item_spacing.y = 0.0;
        toolbar(ui, |ui| {
            caption(ui, "Style");
            ui.menu_button(format!("{style} ▾"), |ui| {
                egui::ScrollArea::vertical().max_height(360.0).show(ui, |ui| {
                    for (&other, default) in &table.style_defaults {
                        let text = RichText::new(format!("{other}, by default {default}"));
                        if ui
                            .radio(other == style, if other == own { text.color(view.palette.changed) } else { text })
                            .clicked()
                        {
                            self.style = (other != own).then_some((entity.guid, other));
                        }
                    }
                });
            });
            match &self.preview {
                Some(_) => _ = self.preview.take_if(|_| ui.button("End the preview").clicked()),
                None => _ = ui.weak("Click a row to preview it"),
            }
        });
        let mut entries: Vec<_> =
            Entry::all(table).filter(|(entry, _)| entry.key().style().is_none_or(|it| it == style)).collect();
        // A real table has hundreds of entries, so those of the held command come first, and then those of the
        // style's default command.
        let concerns = |entry: &Entry, command| {
            entry.key().command() == command || matches!(entry, Entry::Link(_, to) if Some(*to) == command)
        };
        let resting = table.style_defaults.get(&style).copied();
        entries.sort_by_key(|(entry, _)| (!concerns(entry, entity.cycle), !concerns(entry, resting)));
        let queued: Vec<_> = entity.sequencer.queue().filter_map(|clip| clip.entry).collect();
        let highlighted = self.preview.as_ref().map(|preview| preview.entry).or(queued.first().copied());
        let current = entries.iter().position(|(entry, _)| Some(*entry) == highlighted);
        self.table.show(ui, &COLUMNS, entries.len(), current, |row| {
            let (entry, data) = entries[row.index];
            let text_colour = if queued.contains(&entry) { view.palette.changed } else { view.palette.text };
            let (kind, name) = entry_label(entry);
            row.text(kind, view.palette.weak);
            row.text(name, text_colour);
            row.text(clips(data), view.palette.weak);
            if queued.contains(&entry) {
                row.flag(view.palette.changed);
            }
            if row.response.clicked() {
                let is_ending = self.preview.as_ref().is_some_and(|preview| preview.entry == entry);
                self.preview =
                    (!is_ending).then(|| Preview { guid: entity.guid, entry, since: row.ui.input(|input| input.time) });
                row.ui.ctx().request_repaint();
            }
        });
    }
}

fn clips(data: &MotionData) -> String {
    let clips = data.clips.iter().map(|clip| format!("{} at {} fps", animation_label(clip.animation), clip.rate));
    clips.collect::<Vec<_>>().join(", ")
}

fn resolution(ui: &mut Ui, view: &View<'_>, entity: &EntityState) {
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.weak(RichText::new(entity.sequencer.rig().source.to_string()).small());
    let Some((steps, cause)) = view.session.last_resolution(entity.guid, view.cursor) else {
        ui.weak("No message has given it a motion yet.");
        return;
    };
    ui.horizontal_wrapped(|ui| {
        caption(ui, "Last command");
        view.cause_link(ui, &cause);
    });
    for step in steps.iter().filter(|step| step.outcome != Outcome::NothingToStop) {
        let colour = if step.refusal().is_some() { view.palette.warning } else { view.palette.text };
        ui.colored_label(colour, step.to_string());
        for lookup in &step.lookups {
            let colour = if lookup.found { view.palette.good } else { view.palette.weak };
            ui.label(RichText::new(format!("    {lookup}")).small().color(colour));
        }
    }
}
