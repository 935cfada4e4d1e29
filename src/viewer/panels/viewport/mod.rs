//! The 3D view: its camera, its labels and its buttons. `scene` does the drawing.

mod canvas;
mod ghosts;
mod legend;
mod map;

use std::sync::Arc;

pub(super) use canvas::SceneCanvas;
use clap::ValueEnum;
use eframe::egui::{self, PointerButton, Pos2, Rect, Response, Role, Sense, Ui, UiBuilder, WidgetInfo};
use glam::{DVec3, Vec2};

use super::motion::Preview;
use crate::scene::{self, Labels, Moment, Overlay, Scene, Stage, Theme};
use crate::types::Guid;
use crate::viewer::action::ModelAction;
use crate::viewer::model::Model;
use crate::viewer::view::View;
use crate::viewer::widgets::hint;
use crate::world::EntityState;

/// If every entity is more than this many metres from the camera's target, the camera is aimed anew.
const FURTHEST_FROM_ENTITIES: f64 = 150.0;
const PITCH_OVER_ROOMS: f32 = 32.0;

pub(super) struct Viewport {
    stage: Option<Stage>,
    scene_view: scene::View,
    follows: bool,
    has_labels: bool,
    has_events: bool,
    has_map: bool,
    map: map::Map,
    awaits_rigs: bool,
    /// The model's `frame_requests` when the camera was last aimed.
    framed: u64,
    /// The entity that the camera moves with, and where it was.
    anchor: Option<(Guid, DVec3)>,
    /// What was under the pointer when the context menu opened.
    menu: Option<Guid>,
}

/// How the viewport looks at the world, for a picture of another moment.
pub(in crate::viewer) struct Shot {
    pub(in crate::viewer) view: scene::View,
    /// The entity that the camera moves with, and where it is.
    pub(in crate::viewer) anchor: Option<(Guid, DVec3)>,
    pub(in crate::viewer) is_aimed: bool,
}

impl Default for Viewport {
    fn default() -> Self {
        Self {
            stage: None,
            scene_view: Default::default(),
            follows: true,
            has_labels: true,
            has_events: true,
            has_map: true,
            map: Default::default(),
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

/// Where the buttons, the legend and the map lie over the scene.
fn keep_clear(rect: Rect, map: Option<Rect>) -> [Rect; 3] {
    let strip = rect.with_max_x(rect.left() + 220.0);
    [strip.with_max_y(rect.top() + 30.0), strip.with_min_y(rect.bottom() - 26.0), map.unwrap_or(Rect::NOTHING)]
}

impl Viewport {
    pub(super) fn forget_replay(&mut self) {
        self.stage = None;
    }

    pub(super) fn is_loading(&self) -> bool {
        self.awaits_rigs || self.stage.as_ref().is_some_and(Stage::is_loading)
    }

    pub(super) fn shot(&self) -> Shot {
        Shot { view: self.scene_view, anchor: self.anchor.filter(|_| self.follows), is_aimed: self.anchor.is_some() }
    }

    #[cfg(test)]
    pub(super) fn camera(&self) -> scene::Camera {
        self.scene_view.camera
    }

    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>, canvas: &SceneCanvas, preview: Option<&Preview>) {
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
        stage.use_footprints(view.model.index.footprints.clone());
        self.aim(view, &mut stage, &moment);
        self.steer(ui, &response);
        self.scene_view.selected = view.model.selected;
        self.scene_view.theme = if ui.visuals().dark_mode { Theme::Dark } else { Theme::Light };
        let mut scene = stage.scene(&moment, &self.scene_view);
        let ghost_labels = ghosts::add(view, &mut stage, &mut scene, &moment, &self.scene_view, rect);
        let scene = Arc::new(scene);
        let surroundings = stage.surroundings().clone();
        self.stage = Some(stage);

        canvas.paint(ui, rect, scene.clone());
        let hovered = self.pick(view, &scene, &response);
        let map_place = map::Map::place(rect).filter(|_| self.has_map && !surroundings.blocks.is_empty());
        let mut covered = ghosts::paint_labels(ui, view, rect, ghost_labels);
        covered.extend(keep_clear(rect, map_place));
        if self.has_labels {
            self.labels(view, hovered, &covered).paint(&ui.painter_at(rect), rect, &scene, &moment);
        }
        if let Some(place) = map_place {
            self.map.show(ui, view, place, &self.scene_view.camera, &surroundings, &entities);
        }
        legend::show(ui, view, rect.with_max_x(map_place.map_or(rect.right(), |map| map.left())), &entities);
        self.buttons(ui, view, rect);
    }

    fn labels<'a>(&self, view: &View<'a>, hovered: Option<Guid>, keep_clear: &'a [Rect]) -> Labels<'a> {
        let Model { index, selected, pinned, .. } = view.model;
        Labels {
            log: if self.has_events { &index.log.entries } else { &[] },
            // Health is indexed along with the log. To ask ahead of that would stall the frame.
            with_health: self.has_events && index.log.reached >= view.cursor.message,
            selected: *selected,
            hovered,
            pinned,
            keep_clear,
        }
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
        // A new selection leaves the camera where it is. An entity that comes or goes takes the camera along.
        let is_same_selection = self.scene_view.selected == view.model.selected;
        let camera = &mut self.scene_view.camera;
        if let Some(((guid, now), (was, before))) = anchor.zip(self.anchor)
            && self.follows
            && (guid == was || is_same_selection)
        {
            camera.target += now - before;
        }
        self.anchor = anchor.or(self.anchor);
        let is_near = |entity: &EntityState| {
            entity.transform.is_some_and(|drawn| drawn.origin.distance(camera.target) < FURTHEST_FROM_ENTITIES)
        };
        let is_lost = self.follows && !moment.entities.iter().any(is_near);
        if (self.framed != view.model.frame_requests || is_lost)
            && let Some(aimed) = anchor.and_then(|anchor| stage.aim(moment, anchor.0))
        {
            // Step back to leave room for the buttons and labels, and further from the player to show the surroundings.
            let is_player = anchor.map(|anchor| anchor.0) == view.session.player_at(view.cursor);
            *camera = scene::Camera { distance: aimed.distance * if is_player { 2.4 } else { 1.15 }, ..aimed };
            // Inferred rooms have no walls or ceilings, and can be told apart only from above.
            let is_indoors =
                |(guid, _)| view.session.position_at(guid, view.cursor).is_some_and(|it| it.cell.is_indoors());
            if is_player && anchor.is_some_and(is_indoors) && !view.replay.assets().has_files() {
                (camera.pitch, camera.distance) = (PITCH_OVER_ROOMS, camera.distance * 1.4);
            }
            // While the real model is loading its size is not known, so the camera is aimed again in the next frame.
            if !stage.is_loading() && !self.awaits_rigs {
                self.framed = view.model.frame_requests;
            }
        }
    }

    fn steer(&mut self, ui: &Ui, response: &Response) {
        let camera = &mut self.scene_view.camera;
        let drag = point(response.drag_delta());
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
            view.ask(ModelAction::FrameEntity(hovered));
        } else if response.clicked() {
            view.ask(ModelAction::Select(hovered));
        } else if response.secondary_clicked() {
            self.menu = hovered;
        }
        if let Some(guid) = self.menu {
            response.context_menu(|ui| view.entity_menu(ui, guid));
        }
        hovered
    }

    fn buttons(&mut self, ui: &mut Ui, view: &View<'_>, rect: Rect) {
        let layout = egui::Layout::left_to_right(egui::Align::Min);
        let mut ui = ui.new_child(UiBuilder::new().max_rect(rect.shrink(6.0)).layout(layout));
        view.button(&mut ui, "Frame", ModelAction::FrameEntity(None))
            .on_hover_text("Turn the camera to the selection (F)");
        let follow = ui.add(egui::Button::new("Follow").selected(self.follows));
        self.follows ^= follow.on_hover_text("Move the camera with the selection, or else with the player").clicked();
        let keep_open =
            egui::containers::menu::MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        egui::containers::menu::MenuButton::new("Show ▾").config(keep_open).ui(&mut ui, |ui| {
            ui.checkbox(&mut self.has_labels, "Names");
            ui.add_enabled(self.has_labels, egui::Checkbox::new(&mut self.has_events, "Speech, combat and effects"));
            ui.checkbox(&mut self.has_map, "Small map");
            ui.checkbox(&mut self.scene_view.floors, "Inferred floors")
                .on_hover_text("Where anyone walked or stood, if the game's files give no floor");
            ui.separator();
            for &overlay in Overlay::value_variants() {
                let mut is_on = self.scene_view.overlays.contains(overlay);
                let help = overlay.to_possible_value().and_then(|value| value.get_help().map(ToString::to_string));
                ui.checkbox(&mut is_on, overlay.title()).on_hover_text(help.unwrap_or_default());
                self.scene_view.overlays.set(overlay, is_on);
            }
            ui.separator();
            ui.checkbox(&mut self.scene_view.cut_away, "Cut away walls and roofs");
            ui.checkbox(&mut self.scene_view.smooth, "Smooth the poses")
                .on_hover_text("The client shows whole key frames");
        });
    }
}
