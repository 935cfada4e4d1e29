//! The panels, one file each, and the dock that holds them. Start from [`Panels`].

mod canvas;
mod detail;
mod differences;
mod entities;
mod fields;
mod findings;
mod history;
mod inspector;
mod interactions;
mod messages;
mod motion;
mod notes;
mod packets;
mod properties;
mod search;
mod timeline;
mod viewport;

use std::sync::Arc;

pub(super) use canvas::Canvas;
use eframe::egui::{self, Color32, Stroke, Ui, Visuals, WidgetText};
use egui_tiles::{SimplificationOptions, TabState, TileId, Tiles, Tree, UiResponse};

use super::kept::Pane;
use super::theme::Palette;
use super::view::View;
use super::widgets::hint;
use crate::regression::Comparison;

/// What each panel remembers of its own: scroll positions, a camera, work in progress.
pub(super) struct Panels {
    canvas: Canvas,
    search: search::Search,
    own: PerCapture,
}

#[derive(Default)]
struct PerCapture {
    viewport: viewport::Viewport,
    timeline: timeline::Timeline,
    messages: messages::Messages,
    detail: detail::Detail,
    packets: packets::Packets,
    entities: entities::Entities,
    inspector: inspector::Inspector,
    history: history::History,
    motion: motion::Motion,
    interactions: interactions::Interactions,
    findings: findings::Findings,
    notes: notes::NoteList,
    differences: differences::Differences,
}

impl Panels {
    pub(super) fn new(canvas: Canvas) -> Self {
        Self { canvas, search: Default::default(), own: PerCapture::default() }
    }

    /// For another capture.
    pub(super) fn reset(&mut self) {
        self.own = PerCapture::default();
    }

    /// For the same capture read another way.
    pub(super) fn forget_replay(&mut self) {
        self.own.viewport.forget_replay();
        self.own.differences.forget_replay();
        (self.own.messages, self.own.motion) = Default::default();
    }

    pub(super) fn is_loading(&self) -> bool {
        self.own.viewport.is_loading() || self.canvas.is_draft()
    }

    pub(super) fn comparison(&self) -> Option<Arc<Comparison>> {
        self.own.differences.comparison()
    }

    /// Frees what lives in the OpenGL context, while that is still current.
    pub(super) fn release_gl(&self) {
        self.canvas.release();
    }

    pub(super) fn show(&mut self, ui: &mut Ui, tree: &mut Tree<Pane>, view: &View<'_>) {
        self.own.differences.poll();
        if tree.root().is_none() {
            return hint(ui, "Every panel is closed. The View and Layout menus bring them back.");
        }
        let preview = self.own.motion.take_preview();
        let timeline = tree.tiles.find_pane(&Pane::Timeline);
        tree.ui(&mut Dock { panels: self, view, preview, timeline }, ui);
    }

    #[cfg(test)]
    pub(super) fn camera(&self) -> crate::scene::Camera {
        self.own.viewport.camera()
    }
}

struct Dock<'a> {
    panels: &'a mut Panels,
    view: &'a View<'a>,
    preview: Option<motion::Preview>,
    timeline: Option<TileId>,
}

impl egui_tiles::Behavior<Pane> for Dock<'_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        let (Panels { canvas, search, own }, view) = (&mut *self.panels, self.view);
        let rect = ui.max_rect();
        ui.painter().rect_filled(rect, 0.0, view.palette.panel);
        ui.shrink_clip_rect(rect);
        match pane {
            Pane::Viewport => own.viewport.show(ui, view, canvas, self.preview.as_ref()),
            Pane::Timeline => return own.timeline.show(ui, view),
            Pane::Messages => own.messages.show(ui, view),
            Pane::Detail => own.detail.show(ui, view),
            Pane::Packets => own.packets.show(ui, view),
            Pane::Entities => own.entities.show(ui, view),
            Pane::Inspector => own.inspector.show(ui, view),
            Pane::History => own.history.show(ui, view),
            Pane::Motion => own.motion.show(ui, view),
            Pane::Interactions => own.interactions.show(ui, view),
            Pane::Findings => own.findings.show(ui, view),
            Pane::Notes => own.notes.show(ui, view),
            Pane::Differences => own.differences.show(ui, view),
            Pane::Search => search.show(ui, view),
        }
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        pane.title().into()
    }

    fn on_tab_button(&mut self, tiles: &mut Tiles<Pane>, tile: TileId, button: egui::Response) -> egui::Response {
        let mut closes = button.middle_clicked();
        button.context_menu(|ui| closes |= ui.button("Close the panel").clicked());
        if closes {
            tiles.remove(tile);
        }
        button
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, flatten_tabs_in_tabs: true, ..Default::default() }
    }

    /// The timeline needs no title, and does need the height. It has a grip of its own to drag it by.
    fn is_tab_bar_visible(&self, _: TileId, tabs: &egui_tiles::Tabs) -> bool {
        tabs.children != self.timeline.as_slice()
    }

    fn tab_bar_height(&self, _: &egui::Style) -> f32 {
        23.0
    }

    fn gap_width(&self, _: &egui::Style) -> f32 {
        4.0
    }

    fn min_size(&self) -> f32 {
        70.0
    }

    fn tab_bar_color(&self, visuals: &Visuals) -> Color32 {
        Palette::of_visuals(visuals).frame
    }

    fn tab_bg_color(&self, visuals: &Visuals, _: &Tiles<Pane>, _: TileId, state: &TabState) -> Color32 {
        if state.active { Palette::of_visuals(visuals).panel } else { Color32::TRANSPARENT }
    }

    fn tab_outline_stroke(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, _: &TabState) -> Stroke {
        Stroke::NONE
    }

    fn tab_bar_hline_stroke(&self, _: &Visuals) -> Stroke {
        Stroke::NONE
    }

    fn tab_text_color(&self, visuals: &Visuals, _: &Tiles<Pane>, _: TileId, state: &TabState) -> Color32 {
        let palette = Palette::of_visuals(visuals);
        if state.active { palette.strong } else { palette.weak }
    }
}
