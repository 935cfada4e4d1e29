//! The selected entity at the cursor: each value, whether it has just changed, and what set it.

use eframe::egui::{self, Align, Color32, Layout, Margin, Rect, RichText, Sense, Ui, vec2};

use super::properties::Properties;
use crate::motion::Clip;
use crate::types::{Cursor, MessageId, PhysicsState, Time};
use crate::viewer::action::Move;
use crate::viewer::labels::clip_label;
use crate::viewer::theme::{MONO, SMALL};
use crate::viewer::view::View;
use crate::viewer::widgets::{chip, copy_button, hint, one_line, padded};
use crate::world::{Cause, EntityState, Status, animation_label};

/// A position this much later than a velocity shows that the velocity is spent.
const LONGEST_JUMP: Time = Time(5_000_000_000);
/// How long a value counts as just changed.
const FRESH: Time = Time(750_000_000);
const LABEL_WIDTH: f32 = 76.0;
const MOST_CLIPS: usize = 6;

#[derive(Default)]
pub(super) struct Inspector {
    properties: Properties,
}

impl Inspector {
    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        let Some(entity) = view.selected() else { return absent(ui, view) };
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(5.0, 0.0);
            padded(ui, |ui| title(ui, view, entity));
            motion(ui, view, entity);
            physics(ui, view, entity);
            place(ui, view, entity);
            padded(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                let has_room = ui.clip_rect().height() > 380.0;
                egui::CollapsingHeader::new("Description")
                    .default_open(has_room)
                    .show(ui, |ui| description(ui, view, entity));
                ui.collapsing("Properties", |ui| self.properties.show(ui, view, entity.guid));
            });
        });
    }
}

/// Why a panel about the selection has nothing to show.
pub(super) fn absent(ui: &mut Ui, view: &View<'_>) {
    let Some(guid) = view.model.selected else {
        return hint(ui, "Select an entity in the viewport or the list, or press U for the next Use.");
    };
    let Some(first) = view.session.first_mention(guid) else {
        return hint(ui, &format!("No message creates or moves {guid}."));
    };
    hint(ui, &format!("{} does not exist yet.", view.label(guid, view.cursor)));
    ui.vertical_centered(|ui| {
        view.button(ui, &format!("Go to its first mention, at {} s", first.time), Move::Jump(first, None))
    });
}

fn title(ui: &mut Ui, view: &View<'_>, entity: &EntityState) {
    let (palette, guid) = (view.palette, entity.guid);
    let name = |ui: &mut Ui| {
        let label =
            ui.add(egui::Label::new(RichText::new(view.label(guid, view.cursor)).heading().strong()).truncate());
        label.context_menu(|ui| view.entity_menu(ui, guid));
    };
    egui::Sides::new().shrink_left().show(ui, name, |ui| {
        let pin = ui.add(egui::Button::new("Pin").selected(view.model.pinned.contains(&guid)));
        if pin.on_hover_text("Keep its lanes on the timeline").clicked() {
            view.ask(Move::TogglePin(guid));
        }
        ui.label(RichText::new(guid.to_string()).font(MONO).weak());
        if entity.is_stand_in() {
            chip(ui, "stand-in", palette.weak).on_hover_text(entity.sequencer.rig().source.to_string());
        }
    });
    if entity.status != Status::Created || !entity.in_scene {
        ui.horizontal_wrapped(|ui| {
            let (text, cause) = match entity.status {
                Status::Created => {
                    ("not in the scene".to_owned(), entity.causes.parent.unwrap_or(entity.causes.status))
                }
                status => (status.to_string(), entity.causes.status),
            };
            chip(ui, &text, palette.warning);
            view.cause_link(ui, &cause);
        });
    }
}

fn is_fresh(view: &View<'_>, cause: Option<&Cause>) -> bool {
    cause.is_some_and(|cause| view.cursor.time - cause.at.time < FRESH)
}

/// A labelled value with its cause at the right. One that has just changed is lit.
fn row(ui: &mut Ui, view: &View<'_>, label: &str, cause: Option<&Cause>, value: impl FnOnce(&mut Ui)) {
    let (palette, is_fresh) = (view.palette, is_fresh(view, cause));
    let fill = if is_fresh { palette.tint(palette.changed, 0.13) } else { Color32::TRANSPARENT };
    let response = egui::Frame::NONE.fill(fill).inner_margin(Margin::symmetric(8, 1)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().interact_size.y = 18.0;
        ui.horizontal_top(|ui| {
            ui.allocate_ui_with_layout(vec2(LABEL_WIDTH, 18.0), Layout::left_to_right(Align::Center), |ui| {
                ui.set_min_width(LABEL_WIDTH);
                ui.colored_label(if is_fresh { palette.changed } else { palette.weak }, label);
            });
            ui.vertical(|ui| {
                ui.horizontal_wrapped(|ui| {
                    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                    ui.spacing_mut().item_spacing.y = 2.0;
                    value(ui);
                    cause.into_iter().for_each(|cause| view.cause_link(ui, cause));
                });
            });
        });
    });
    if is_fresh {
        let edge = response.response.rect.with_max_x(response.response.rect.left() + 3.0);
        ui.painter().rect_filled(edge, 0.0, palette.changed);
        let mark = ui.interact(edge, ui.scope_id().with(label), Sense::hover());
        mark.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, format!("{label} has just changed")));
    }
}

/// A value, named for a screen reader by its label too.
fn value(ui: &mut Ui, label: &str, value: Option<impl ToString>) {
    let text = value.map_or_else(|| "not known".to_owned(), |value| value.to_string());
    let response = ui.label(RichText::new(&text).strong());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, format!("{label}: {text}")));
}

/// Shows another account of a value, if that differs.
fn contrast<T: PartialEq + ToString>(ui: &mut Ui, view: &View<'_>, whose: &str, other: Option<T>, own: Option<T>) {
    if let Some(other) = other.filter(|other| Some(other) != own.as_ref()) {
        let colour = if whose == "old" { view.palette.error } else { view.palette.weak };
        chip(ui, &format!("{whose}: {}", other.to_string()), colour);
    }
}

fn motion(ui: &mut Ui, view: &View<'_>, entity: &EntityState) {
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

/// One clip of the queue; the playing one fills as it plays.
fn clip_bar(ui: &mut Ui, view: &View<'_>, clip: &Clip, frame: Option<f64>) {
    let palette = view.palette;
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 17.0), Sense::hover());
    let pace = match clip.rate {
        0.0 => format!("still on {}", clip.low),
        rate => format!("{}–{} at {rate:.0} fps", clip.low, clip.high),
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

fn physics(ui: &mut Ui, view: &View<'_>, entity: &EntityState) {
    let (palette, cause) = (view.palette, entity.causes.physics_state.as_ref());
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

fn place(ui: &mut Ui, view: &View<'_>, entity: &EntityState) {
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
        if entity.transform.is_some_and(|spot| spot.origin.distance(position.world()) > 0.01) {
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
