//! The inspector's rows on animation: stance, cycle, steering and the queue of clips.

use eframe::egui::{self, Rect, Sense, Ui, vec2};

use super::rows::{contrast, row, value};
use crate::motion::Clip;
use crate::types::Time;
use crate::viewer::labels::{clip_label, clip_length};
use crate::viewer::theme::SMALL;
use crate::viewer::view::View;
use crate::viewer::widgets::{chip, one_line};
use crate::world::{ClientEvent, EntityState, animation_label, hook_label};

const MOST_CLIPS: usize = 6;

pub(super) fn show(ui: &mut Ui, view: &View<'_>, entity: &EntityState) {
    let old = view.comparison.and_then(|comparison| comparison.old_state(view.model.session, entity.guid, view.cursor));
    row(ui, view, "Stance", entity.causes.stance.as_ref(), |ui| {
        value(ui, "Stance", entity.stance);
        contrast(ui, view, "sent", entity.wire_stance, entity.stance);
        contrast(ui, view, "old", old.as_ref().and_then(|old| old.stance), entity.stance);
    });
    row(ui, view, "Cycle", entity.causes.cycle.as_ref(), |ui| {
        value(ui, "Cycle", entity.cycle);
        if let Some(held) = entity.sequencer.substate().filter(|held| held.speed != 1.0) {
            ui.weak(format!("× {:.2}", held.speed));
        }
        contrast(ui, view, "sent", entity.wire_cycle, entity.cycle);
        contrast(ui, view, "old", old.as_ref().and_then(|old| old.cycle), entity.cycle);
        entity
            .sequencer
            .modifiers()
            .iter()
            .for_each(|modifier| _ = chip(ui, &modifier.command.to_string(), view.palette.weak));
    });
    if let Some(steering) = &entity.steering {
        row(ui, view, if steering.moves { "Moving to" } else { "Turning to" }, Some(&steering.cause), |ui| {
            match steering.target {
                Some(target) => view.entity_link(ui, target),
                None => _ = ui.label(if steering.moves { "a position" } else { "a heading" }),
            }
        });
    }
    let Some((animation, frame)) = entity.animation() else {
        return row(ui, view, "Animation", None, |ui| _ = ui.weak("none: a still pose"));
    };
    row(ui, view, "Animation", None, |ui| {
        value(ui, "Animation", Some(animation_label(animation)));
        ui.weak("frame");
        value(ui, "Frame", Some(format!("{:.2}", (frame * 100.0).floor() / 100.0)));
    });
    hooks_at_cursor(ui, view, entity);
    row(ui, view, "Clips", None, |ui| {
        ui.vertical(|ui| {
            for (place, clip) in entity.sequencer.queue().enumerate().take(MOST_CLIPS) {
                clip_bar(ui, view, clip, (place == 0).then_some(frame));
            }
            if let more @ 1.. = entity.sequencer.queue().len().saturating_sub(MOST_CLIPS) {
                ui.weak(format!("and {more} more"));
            }
        });
    });
}

/// At the moment of a hook the next frame is already on show, which needs a word.
fn hooks_at_cursor(ui: &mut Ui, view: &View<'_>, entity: &EntityState) {
    // A hook's time is rounded to the nanosecond.
    let just_before = view.replay.cursor_at(view.cursor.time - Time(2));
    let mut hooks = Vec::new();
    view.session.follow(entity.guid, just_before, view.cursor, |event| {
        if let ClientEvent::Hook(hook, _) = event {
            hooks.push(format!("{}, of frame {}", hook_label(&hook.effect), hook.frame));
        }
    });
    if !hooks.is_empty() {
        row(ui, view, "Hook", None, |ui| {
            ui.vertical(|ui| {
                hooks.iter().for_each(|hook| _ = ui.colored_label(view.palette.hook, hook));
                ui.add(egui::Label::new(egui::RichText::new("A hook fires as play leaves its frame.").weak()).wrap());
            });
        });
    }
}

/// One clip of the queue; the playing one fills as it plays.
fn clip_bar(ui: &mut Ui, view: &View<'_>, clip: &Clip, frame: Option<f64>) {
    let palette = view.palette;
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 17.0), Sense::hover());
    let pace = match clip_length(clip) {
        None => format!("still on {}", clip.low),
        Some(length) => format!("{}–{} at {:.0} fps · {length} s", clip.low, clip.high, clip.rate),
    };
    let text = format!("{} · {pace}", clip_label(clip));
    ui.painter().rect_filled(rect, 3.0, palette.control);
    if let Some(frame) = frame {
        let share = ((frame - f64::from(clip.low)) / f64::from(clip.high - clip.low + 1)) as f32;
        let share = if clip.rate == 0.0 {
            1.0
        } else if clip.rate < 0.0 {
            1.0 - share
        } else {
            share
        };
        ui.painter().rect_filled(
            Rect::from_min_size(rect.min, vec2(rect.width() * share, rect.height())),
            3.0,
            palette.selection,
        );
    }
    let colour = if frame.is_some() { palette.strong } else { palette.weak };
    let galley = one_line(ui, text.clone(), SMALL, colour, rect.width() - 10.0);
    ui.painter().galley(rect.left_center() + vec2(5.0, -galley.size().y / 2.0), galley, colour);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, &text));
    response.on_hover_text(format!("{text}\nanimation {}", animation_label(clip.animation)));
}
