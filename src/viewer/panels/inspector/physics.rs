//! The inspector's rows on physics: the PhysicsState's flags, the position and the spin.

use eframe::egui::{RichText, Ui};

use super::rows::{contrast, is_fresh, row, value};
use crate::types::{Cursor, MessageId, PhysicsState, Time};
use crate::viewer::view::View;
use crate::viewer::widgets::{chip, copy_button};
use crate::world::EntityState;

pub(super) fn show_state(ui: &mut Ui, view: &View<'_>, entity: &EntityState) {
    let palette = view.palette;
    let cause = entity.causes.physics_state.as_ref();
    let old = view.comparison.and_then(|comparison| comparison.old_state(view.model.session, entity.guid, view.cursor));
    row(ui, view, "Physics", cause, |ui| value(ui, "PhysicsState", entity.physics_state));
    let Some(state) = entity.physics_state else { return };
    let before = cause.filter(|_| is_fresh(view, cause)).and_then(|cause| {
        let before = match cause.at.message {
            MessageId(0) => view.replay.cursor_at(cause.at.time - Time(1)),
            MessageId(id) => Cursor { message: MessageId(id - 1), ..cause.at },
        };
        view.session.entity_at(entity.guid, before)?.physics_state
    });
    let before = before.unwrap_or(state);
    row(ui, view, "", None, |ui| {
        for flag in PhysicsState(state.0 | before.0).flags() {
            let name = flag.names().collect::<String>();
            match (before.contains(flag), state.contains(flag)) {
                (false, _) => chip(ui, &format!("+{name}"), palette.changed),
                (_, false) => chip(ui, &format!("−{name}"), palette.changed),
                _ if flag == PhysicsState::ETHEREAL => chip(ui, &name, palette.ethereal),
                _ => chip(ui, &name, palette.text),
            };
        }
        contrast(ui, view, "sent", entity.wire_physics_state, Some(state));
        contrast(ui, view, "old", old.and_then(|old| old.physics_state), Some(state));
    });
}

pub(super) fn show_position(ui: &mut Ui, view: &View<'_>, entity: &EntityState) {
    if let Some(holder) = entity.parent {
        row(ui, view, "Held by", entity.causes.parent.as_ref(), |ui| view.entity_link(ui, holder));
    }
    let Some(position) = entity.position else { return };
    let old = view.comparison.and_then(|comparison| comparison.old_state(view.model.session, entity.guid, view.cursor));
    row(ui, view, "Position", entity.causes.position.as_ref(), |ui| {
        let [x, y, z] = position.origin;
        let origin = ui.label(RichText::new(format!("{x:.3}  {y:.3}  {z:.3}")).strong());
        origin.on_hover_text("As last reported. Right-click to copy.").context_menu(|ui| {
            copy_button(ui, "Copy as @teleloc", || position.teleloc());
        });
        ui.weak(format!("{} · {:.0}°", position.cell, position.heading().round() % 360.0));
        contrast(ui, view, "old", old.and_then(|old| old.position), Some(position));
    });
    if entity.omega != glam::Vec3::ZERO {
        row(ui, view, "Spin", entity.impulse.as_ref(), |ui| {
            let [x, y, z] = entity.omega.to_array();
            ui.label(format!("{x:.3}  {y:.3}  {z:.3}")).on_hover_text("Radians a second, as last sent");
        });
    }
}
