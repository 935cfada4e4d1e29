//! The 3D view: its camera, its labels and its switches. `scene` does the drawing.

use std::sync::Arc;

use clap::ValueEnum;
use eframe::egui::{self, Align2, PointerButton, Pos2, Rect, Response, Role, Sense, Ui, UiBuilder, WidgetInfo, vec2};
use glam::{DVec3, Vec2};

use super::canvas::Canvas;
use super::motion::Preview;
use crate::scene::{self, Moment, Overlay, Scene, Stage, Theme};
use crate::types::{Guid, PhysicsState};
use crate::viewer::action::Move;
use crate::viewer::theme::{BODY, SMALL};
use crate::viewer::view::View;
use crate::viewer::widgets::{hint, one_line};
use crate::world::EntityState;

/// Labels further than this, in metres beyond the camera's target, are left out.
const LABEL_RANGE: f32 = 35.0;
const MOST_LABELS: usize = 24;
/// The camera goes to the player when all that it could see is further than this.
const LOST: f64 = 150.0;

pub(super) struct Viewport {
    stage: Option<Stage>,
    look: scene::View,
    follows: bool,
    has_labels: bool,
    awaits_rigs: bool,
    /// The model's count of framings when the camera last obeyed.
    framed: u64,
    /// The entity that the camera moves with, and where it was.
    anchor: Option<(Guid, DVec3)>,
    /// What was under the pointer when the context menu opened.
    menu: Option<Guid>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self {
            stage: None,
            look: Default::default(),
            follows: true,
            has_labels: true,
            awaits_rigs: false,
            framed: 0,
            anchor: None,
            menu: None,
        }
    }
}

fn point(vector: egui::Vec2) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}

impl Viewport {
    pub(super) fn forget_replay(&mut self) {
        self.stage = None;
    }

    pub(super) fn is_loading(&self) -> bool {
        self.awaits_rigs || self.stage.as_ref().is_some_and(Stage::is_loading)
    }

    #[cfg(test)]
    pub(super) fn camera(&self) -> scene::Camera {
        self.look.camera
    }

    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>, canvas: &Canvas, preview: Option<&Preview>) {
        if let Some(error) = canvas.error() {
            return hint(ui, &error);
        }
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "3D view"));
        let mut entities = view.session.scene_in_play(view.cursor);
        self.awaits_rigs = entities.iter().any(EntityState::awaits_rig);
        if let Some(preview) = preview {
            entities.iter_mut().for_each(|entity| preview.apply(entity, ui));
        }
        let moment = Moment { session: view.session, cursor: view.cursor, entities: &entities };
        let ctx = ui.ctx().clone();
        let mut stage = self.stage.take().unwrap_or_else(|| Stage::new(move || ctx.request_repaint()));
        self.aim(view, &mut stage, &moment);
        self.steer(ui, &response);
        self.look.selected = view.model.selected;
        self.look.theme = if ui.visuals().dark_mode { Theme::Dark } else { Theme::Light };
        let scene = Arc::new(stage.scene(&moment, &self.look));
        self.stage = Some(stage);

        canvas.paint(ui, rect, scene.clone());
        let hovered = self.pick(view, &scene, &response);
        if self.has_labels {
            self.labels(ui, view, &scene, rect, &entities, hovered);
        }
        legend(ui, view, rect, &entities);
        self.switches(ui, view, rect);
    }

    fn aim(&mut self, view: &View<'_>, stage: &mut Stage, moment: &Moment<'_>) {
        let is_present = |guid: &Guid| moment.entities.iter().any(|entity| entity.guid == *guid);
        let fallback =
            || view.session.player_at(view.cursor).filter(is_present).or(moment.entities.first().map(|it| it.guid));
        let subject = view.model.selected.filter(is_present);
        let place = |guid| {
            Some((guid, view.session.transform_at(guid, view.cursor)?.origin)).filter(|place| place.1.is_finite())
        };
        let anchor = subject.or_else(fallback).and_then(place);
        let camera = &mut self.look.camera;
        if let Some(((guid, now), (was, before))) = anchor.zip(self.anchor)
            && self.follows
            && guid == was
        {
            camera.target += now - before;
        }
        self.anchor = anchor;
        let is_near =
            |entity: &EntityState| entity.transform.is_some_and(|spot| spot.origin.distance(camera.target) < LOST);
        let is_lost = self.follows && !moment.entities.iter().any(is_near);
        if (self.framed != view.model.framings || is_lost)
            && let Some(aimed) = anchor.and_then(|anchor| stage.aim(moment, anchor.0))
        {
            // The panel's switches and labels need a margin, and what matters about the player is what is around.
            let is_player = anchor.map(|anchor| anchor.0) == view.session.player_at(view.cursor);
            *camera = scene::Camera { distance: aimed.distance * if is_player { 2.4 } else { 1.15 }, ..aimed };
            // A stand-in's size, or a model that is still being read, would frame it wrongly for good.
            if !stage.is_loading() && !self.awaits_rigs {
                self.framed = view.model.framings;
            }
        }
    }

    fn steer(&mut self, ui: &Ui, response: &Response) {
        let (camera, drag) = (&mut self.look.camera, point(response.drag_delta()));
        if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
            camera.orbit(drag);
        } else if response.dragged() {
            camera.pan(drag, point(response.rect.size()));
        }
        if response.hovered() {
            camera.zoom(ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 300.0).exp()));
        }
    }

    /// Handles clicks, and returns what the pointer is over.
    fn pick(&mut self, view: &View<'_>, scene: &Scene, response: &Response) -> Option<Guid> {
        let under = |at: Pos2| scene.pick(point(at - response.rect.min), point(response.rect.size()));
        let pointer = response.interact_pointer_pos().or(response.hover_pos());
        let hovered = pointer.filter(|_| !response.dragged()).and_then(under);
        if response.double_clicked() {
            view.ask(Move::Frame(hovered));
        } else if response.clicked() {
            view.ask(Move::Select(hovered));
        } else if response.secondary_clicked() {
            self.menu = hovered;
        }
        if let Some(guid) = self.menu {
            response.context_menu(|ui| view.entity_menu(ui, guid));
        }
        hovered
    }

    /// Nearer labels win over those that they would cover.
    fn labels(
        &self,
        ui: &Ui,
        view: &View<'_>,
        scene: &Scene,
        rect: Rect,
        entities: &[EntityState],
        hovered: Option<Guid>,
    ) {
        let (palette, selected) = (view.palette, view.model.selected);
        let is_wanted = |guid| Some(guid) == selected || Some(guid) == hovered;
        let mut labels = scene.labels(point(rect.size()));
        labels.retain(|label| is_wanted(label.guid) || label.distance < self.look.camera.distance + LABEL_RANGE);
        labels.sort_by_key(|label| (Some(label.guid) != selected, !is_wanted(label.guid)));
        let room = rect.shrink(4.0).with_min_y(rect.top() + 32.0).with_max_y(rect.bottom() - 28.0);
        let mut taken: Vec<Rect> = Vec::new();
        for label in labels.into_iter().take(MOST_LABELS) {
            let is_selected = Some(label.guid) == selected;
            let mut text = view.label(label.guid, view.cursor);
            if let Some(entity) = entities.iter().find(|entity| is_selected && entity.guid == label.guid) {
                text.extend(entity.cycle.map(|cycle| format!(" · {cycle}")));
                let is_ethereal = entity.physics_state.is_some_and(|state| state.contains(PhysicsState::ETHEREAL));
                text.push_str(if is_ethereal { " · Ethereal" } else { "" });
            }
            let (font, colour) = if is_selected { (BODY, palette.strong) } else { (SMALL, palette.text) };
            let galley = one_line(ui, text, font, colour, 260.0);
            let wanted = Align2::CENTER_BOTTOM
                .anchor_size(rect.min + vec2(label.at.x, label.at.y), galley.size() + vec2(12.0, 4.0));
            let inside = |low: f32, high: f32, from: f32, to: f32| (from - low).max(0.0) + (to - high).min(0.0);
            let shift = vec2(
                inside(wanted.left(), wanted.right(), room.left(), room.right()),
                inside(wanted.top(), wanted.bottom(), room.top(), room.bottom()),
            );
            let place = wanted.translate(shift);
            if !taken.iter().any(|other| other.expand(1.0).intersects(place)) {
                let fill = if is_selected { palette.selection } else { palette.panel.gamma_multiply(0.78) };
                ui.painter().rect_filled(place, 4.0, fill);
                ui.painter().galley(place.center() - galley.size() / 2.0, galley, colour);
                taken.push(place);
            }
        }
    }

    fn switches(&mut self, ui: &mut Ui, view: &View<'_>, rect: Rect) {
        let layout = egui::Layout::left_to_right(egui::Align::Min);
        let mut ui = ui.new_child(UiBuilder::new().max_rect(rect.shrink(6.0)).layout(layout));
        view.button(&mut ui, "Frame", Move::Frame(None)).on_hover_text("Turn the camera to the selection (F)");
        let follow = ui.add(egui::Button::new("Follow").selected(self.follows));
        self.follows ^= follow.on_hover_text("Move the camera with the selection, or else with the player").clicked();
        let keep_open =
            egui::containers::menu::MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        egui::containers::menu::MenuButton::new("Show ▾").config(keep_open).ui(&mut ui, |ui| {
            ui.checkbox(&mut self.has_labels, "Names");
            for &overlay in Overlay::value_variants() {
                let mut is_on = self.look.overlays.contains(overlay);
                let help = overlay.to_possible_value().and_then(|value| value.get_help().map(ToString::to_string));
                ui.checkbox(&mut is_on, overlay.title()).on_hover_text(help.unwrap_or_default());
                self.look.overlays.set(overlay, is_on);
            }
            ui.separator();
            ui.checkbox(&mut self.look.cut_away, "Cut away walls and roofs");
            ui.checkbox(&mut self.look.smooth, "Smooth the poses").on_hover_text("The client shows whole key frames");
        });
    }
}

/// Says what the picture is made of.
fn legend(ui: &Ui, view: &View<'_>, rect: Rect, entities: &[EntityState]) {
    let stand_ins = entities.iter().filter(|entity| entity.is_stand_in()).count();
    let text = match stand_ins {
        _ if entities.is_empty() => "Nothing is in the scene at this moment".to_owned(),
        0 => return,
        all if all == entities.len() => "Stand-in models, not the game's own".to_owned(),
        some => format!("{some} of {} models are stand-ins", entities.len()),
    };
    let galley = one_line(ui, text, SMALL, view.palette.weak, rect.width() - 24.0);
    let place = Align2::LEFT_BOTTOM.anchor_size(rect.left_bottom() + vec2(6.0, -6.0), galley.size() + vec2(12.0, 4.0));
    ui.painter().rect_filled(place, 4.0, view.palette.panel.gamma_multiply(0.85));
    ui.painter().galley(place.center() - galley.size() / 2.0, galley, view.palette.weak);
}
