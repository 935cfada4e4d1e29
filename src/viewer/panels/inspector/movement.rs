//! The inspector's rows on simulated movement: where physics has the entity, what it rests on, and what blocks it.

use eframe::egui::Ui;

use super::rows::{quiet_row, row, value};
use crate::physics::{Blocker, Contact};
use crate::viewer::view::View;
use crate::viewer::widgets::chip;
use crate::world::EntityState;

pub(super) fn show(ui: &mut Ui, view: &View<'_>, entity: &EntityState) {
    let session = view.session;
    let simulated = session.simulated_at(entity.guid, view.cursor);
    let drift = session.drift_at(entity.guid, view.cursor);
    // A door or a chest has nothing to show.
    let Some(simulated) = simulated.filter(|it| drift.is_some() || it.adds_to(entity)) else { return };
    let palette = view.palette;

    // What is wrong comes first, so that a short panel shows it.
    if let Some(blocker) = simulated.blocked_by {
        // An object blocks because its PhysicsState is solid.
        let cause = match blocker {
            Blocker::Object(guid) => session.entity_at(guid, view.cursor).and_then(|it| it.causes.physics_state),
            _ => simulated.command,
        };
        row(ui, view, "Blocked", cause.as_ref(), |ui| {
            ui.colored_label(palette.warning, format!("by {}", session.name_blocker(blocker, view.cursor)));
        });
    }
    if let Some(error) = &simulated.error {
        row(ui, view, "Stopped", None, |ui| _ = ui.colored_label(palette.error, error.to_string()));
    }
    quiet_row(ui, view, "Simulated", simulated.command.as_ref(), |ui| {
        let [x, y, z] = simulated.position.origin;
        ui.label(format!("{x:.3}  {y:.3}  {z:.3}"));
        ui.weak(format!("{:.0}°", simulated.position.heading().round() % 360.0));
        chip(ui, "inferred", palette.weak).on_hover_text("The client's physics, going on from the last report");
    });
    let is_in_flight = simulated.velocity != [0.0; 3];
    let launch = entity.impulse.filter(|_| is_in_flight).unwrap_or(simulated.cause);
    quiet_row(
        ui,
        view,
        "Contact",
        Some(if simulated.contact == Contact::None { &launch } else { &simulated.cause }),
        |ui| {
            value(ui, "Contact", Some(simulated.contact));
        },
    );
    quiet_row(ui, view, "Velocity", is_in_flight.then_some(&launch), |ui| {
        let [x, y, z] = simulated.velocity;
        let tip = "Metres a second east, north and up. Walking adds nothing to it, as that comes from the animation";
        ui.label(format!("{x:.3}  {y:.3}  {z:.3}")).on_hover_text(tip);
    });
    if let Some(drift) = drift {
        quiet_row(ui, view, "Drift", Some(&drift.report), |ui| {
            let text = ui.label(format!("{:.2} m", drift.metres()));
            text.on_hover_text("How far the last report was from where the simulation had the entity");
        });
    }
}
