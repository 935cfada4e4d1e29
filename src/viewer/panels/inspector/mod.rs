//! The selected entity at the cursor: each value, whether it has just changed, and what set it.

mod animation;
mod client;
mod inventory;
mod movement;
mod physics;
mod properties;
mod rows;

use eframe::egui::{self, RichText, Ui, vec2};
use properties::PropertyGroups;
use rows::row;

use super::no_selection;
use crate::viewer::action::ModelAction;
use crate::viewer::theme::MONO;
use crate::viewer::view::View;
use crate::viewer::widgets::{chip, padded};
use crate::world::{EntityState, Status};

#[derive(Default)]
pub(super) struct Inspector {
    properties: PropertyGroups,
}

impl Inspector {
    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        let Some(entity) = view.selected() else { return no_selection::show(ui, view) };
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(5.0, 0.0);
            padded(ui, |ui| title(ui, view, entity));
            client::show(ui, view, entity.guid);
            animation::show(ui, view, entity);
            physics::show_state(ui, view, entity);
            physics::show_position(ui, view, entity);
            movement::show(ui, view, entity);
            padded(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                self.properties.show(ui, view, entity.guid);
                let has_room = ui.clip_rect().height() > 380.0;
                egui::CollapsingHeader::new("Description")
                    .default_open(has_room)
                    .show(ui, |ui| description(ui, view, entity));
            });
        });
    }
}

fn title(ui: &mut Ui, view: &View<'_>, entity: &EntityState) {
    let palette = view.palette;
    let guid = entity.guid;
    let name = |ui: &mut Ui| {
        let label =
            ui.add(egui::Label::new(RichText::new(view.label(guid, view.cursor)).heading().strong()).truncate());
        label.context_menu(|ui| view.entity_menu(ui, guid));
    };
    egui::Sides::new().shrink_left().show(ui, name, |ui| {
        let pin = ui.add(egui::Button::new("Pin").selected(view.model.pinned.contains(&guid)));
        if pin.on_hover_text("Keep its lanes on the timeline").clicked() {
            view.ask(ModelAction::TogglePin(guid));
        }
        ui.label(RichText::new(guid.to_string()).font(MONO).weak());
        if entity.is_stand_in() {
            chip(ui, "stand-in", palette.weak).on_hover_text(entity.sequencer.rig().source.to_string());
        }
    });
    if entity.status != Status::Created || !entity.in_scene {
        ui.horizontal_wrapped(|ui| {
            let (text, cause) = match entity.status {
                Status::Created => view.session.whereabouts_text(guid, view.cursor).unwrap_or_else(|| {
                    ("not in the scene".to_owned(), entity.causes.parent.unwrap_or(entity.causes.status))
                }),
                status => (status.to_string(), entity.causes.status),
            };
            chip(ui, &text, palette.warning);
            view.cause_link(ui, &cause);
        });
    }
}

fn description(ui: &mut Ui, view: &View<'_>, entity: &EntityState) {
    let Some(description) = &entity.description else {
        ui.weak("No CreateObject has described it.");
        return;
    };
    let text = |value: Option<String>| value.unwrap_or_else(|| "none".to_owned());
    for (label, value) in [
        ("Class", format!("wcid {}, item type {}", description.wcid, description.item_type)),
        ("Flags", Vec::from_iter(description.flags.names()).join(", ")),
        ("Setup", text(description.setup.map(|id| id.to_string()))),
        ("MotionTable", text(description.motion_table.map(|id| id.to_string()))),
        ("Scale", entity.scale.to_string()),
        ("Use radius", text(description.use_radius.map(|radius| format!("{radius} m")))),
        ("Instance", description.instance.to_string()),
        ("Model", entity.sequencer.rig().source.to_string()),
    ] {
        row(ui, view, label, None, |ui| _ = ui.add(egui::Label::new(value).wrap()));
    }
    row(ui, view, "Status", Some(&entity.causes.status), |ui| _ = ui.label(entity.status.to_string()));
}
