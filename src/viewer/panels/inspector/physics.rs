//! The inspector's rows on physics: the PhysicsState's flags, the position and the velocity.

use eframe::egui::{RichText, Ui};

use super::rows::{contrast, is_fresh, row, value};
use crate::types::{Cursor, MessageId, PhysicsState, Time};
use crate::viewer::view::View;
use crate::viewer::widgets::{chip, copy_button};
use crate::world::EntityState;

/// A velocity is no longer shown once a position has come this much later, as the jump must have ended.
const LONGEST_JUMP: Time = Time(5_000_000_000);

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
        if entity.transform.is_some_and(|drawn| drawn.origin.distance(position.world()) > 0.01) {
            chip(ui, "drawn ahead", view.palette.weak).on_hover_text("The viewport infers its way between reports");
        }
        contrast(ui, view, "old", old.and_then(|old| old.position), Some(position));
    });
    let reported = entity.causes.position.map(|cause| cause.at.time);
    let has_landed =
        entity.impulse.zip(reported).is_some_and(|(sent, reported)| reported - sent.at.time > LONGEST_JUMP);
    for (label, vector) in
        [("Velocity", if has_landed { glam::Vec3::ZERO } else { entity.velocity }), ("Spin", entity.omega)]
    {
        if vector != glam::Vec3::ZERO {
            row(ui, view, label, entity.impulse.as_ref(), |ui| {
                let text = format!("{:.3}  {:.3}  {:.3}", vector.x, vector.y, vector.z);
                ui.label(text).on_hover_text("As last sent. A client's physics would since have changed it.");
            });
        }
    }
}
