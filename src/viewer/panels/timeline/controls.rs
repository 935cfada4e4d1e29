//! The timeline's buttons and its read-out.

use eframe::egui::{self, FontId, Response, RichText, Ui};

use crate::viewer::action::{Action, ModelAction, Question};
use crate::viewer::playback::SPEEDS;
use crate::viewer::shortcuts::Shortcut;
use crate::viewer::view::View;
use crate::viewer::widgets::{Icon, icon_button};

pub(super) fn show(ui: &mut Ui, view: &View<'_>, window: &mut Option<[f64; 2]>) {
    let playback = &view.model.playback;
    let is_moving = playback.is_playing() || playback.stays_at_newest;
    ui.spacing_mut().item_spacing = egui::vec2(3.0, 3.0);
    ui.spacing_mut().interact_size.y = 22.0;
    ui.horizontal_wrapped(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        for (icon, label) in [
            (Icon::Change { forward: false }, "Previous change"),
            (Icon::Message { forward: false }, "Previous message"),
            (Icon::KeyFrame { forward: false }, "Previous key frame"),
            (Icon::Frame { forward: false }, "Step 1/30 s back"),
            (if is_moving { Icon::Pause } else { Icon::Play }, "Play or pause"),
            (Icon::Frame { forward: true }, "Step 1/30 s forward"),
            (Icon::KeyFrame { forward: true }, "Next key frame"),
            (Icon::Message { forward: true }, "Next message"),
            (Icon::Change { forward: true }, "Next change"),
        ] {
            let is_usable = !matches!(icon, Icon::Change { .. }) || view.model.selected.is_some();
            bind_to_shortcut(view, ui.add_enabled(is_usable, |ui: &mut Ui| icon_button(ui, icon, label)), label);
        }
        ui.menu_button(format!("{}× ▾", playback.speed), |ui| {
            for speed in SPEEDS {
                if ui.radio(speed == playback.speed, format!("{speed}×")).clicked() {
                    view.ask(ModelAction::SetSpeed(speed));
                }
            }
        });
        ui.add_space(10.0);
        let uses = view.session.uses();
        let has_one = [
            uses.first().is_some_and(|it| it.cursor < view.cursor),
            uses.last().is_some_and(|it| it.cursor > view.cursor),
        ];
        for (label, has_one) in ["Previous Use", "Next Use"].into_iter().zip(has_one) {
            bind_to_shortcut(view, ui.add_enabled(has_one, egui::Button::new(label)), label);
        }
        ui.add_space(10.0);
        read_out(ui, view);
        ui.add_space(10.0);
        if view.model.document.follows && !view.replay.is_complete() {
            let stay = ui.checkbox(&mut { playback.stays_at_newest }, "Stay at the newest");
            if stay.on_hover_text("Keep the cursor at the latest packet, until you move it").clicked() {
                view.ask(ModelAction::ToggleStayAtNewest);
            }
        }
        if window.is_some()
            && ui.button("Zoom out").on_hover_text("Show the whole session. The wheel zooms in.").clicked()
        {
            *window = None;
        }
        if let Some([start, end]) = playback.looped {
            ui.colored_label(view.palette.accent, format!("Loop: {} s", end - start))
                .on_hover_text(format!("From {start} s to {end} s"));
            bind_to_shortcut(view, ui.button("End the loop"), "End the loop");
        }
        if view.model.filter.is_some() && ui.checkbox(&mut { playback.pauses_on_match }, "Pause on a match").clicked() {
            view.ask(ModelAction::TogglePauseOnMatch);
        }
    });
}

/// Makes a button do what the shortcut of that name does, and show its keys in a tooltip.
fn bind_to_shortcut(view: &View<'_>, button: Response, label: &str) {
    let shortcut = || Shortcut::named(label);
    let button = button.on_hover_ui(|ui| {
        _ = ui.label(format!("{label} ({})", shortcut().map(|it| it.keys(ui.ctx())).unwrap_or_default()))
    });
    button.clicked().then(shortcut).flatten().into_iter().for_each(|shortcut| view.ask(shortcut.action));
}

fn read_out(ui: &mut Ui, view: &View<'_>) {
    let time =
        RichText::new(format!("{} s", view.cursor.time)).font(FontId::monospace(14.0)).color(view.palette.changed);
    if ui
        .add(egui::Button::new(time).frame_when_inactive(false))
        .on_hover_text("Go to a time, frame or message")
        .clicked()
    {
        view.ask(Action::Ask(Question::GoTo));
    }
    // A recording has no clock until its first frame.
    if view.replay.transport_sessions().is_empty() {
        return;
    }
    let clock = ui.label(RichText::new(view.clock(view.cursor.time, "%Y-%m-%d %H:%M:%S%.3f")).monospace().weak());
    clock.on_hover_text(format!(
        "The capture's clock, in the local time zone ({})",
        view.clock(view.cursor.time, "%:z")
    ));
}
