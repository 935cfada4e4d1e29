//! The dock: the tabs and splits that hold the panels.

use eframe::egui::{self, Color32, Stroke, Ui, Visuals, WidgetText};
use egui_tiles::{SimplificationOptions, TabState, Tile, TileId, Tiles, Tree, UiResponse};

use super::{Pane, Panels, motion};
use crate::viewer::theme::Palette;
use crate::viewer::view::View;
use crate::viewer::widgets::hint;

impl Panels {
    pub(in crate::viewer) fn show(&mut self, ui: &mut Ui, tree: &mut Tree<Pane>, view: &View<'_>) {
        self.per_capture.differences.poll();
        if tree.root().is_none() {
            return hint(ui, "Every panel is closed. The View and Layout menus bring them back.");
        }
        let preview = self.per_capture.motion.take_preview();
        let timeline = tree.tiles.find_pane(&Pane::Timeline);
        tree.ui(&mut Dock { panels: self, view, preview, timeline }, ui);
    }
}

/// Brings a panel to the front, and first adds it beside a similar panel if the layout lacks it.
pub(in crate::viewer) fn reveal(tree: &mut Tree<Pane>, pane: Pane) {
    if tree.tiles.find_pane(&pane).is_none() {
        let neighbour = pane.preferred_neighbours().iter().chain(Pane::ALL).find_map(|it| tree.tiles.find_pane(it));
        let group = neighbour.and_then(|id| tree.tiles.parent_of(id));
        let id = tree.tiles.insert_pane(pane);
        match group.and_then(|group| tree.tiles.get_mut(group)) {
            Some(Tile::Container(group)) => group.add_child(id),
            _ => tree.root = Some(tree.tiles.insert_tab_tile(vec![id])),
        }
    }
    tree.make_active(|_, tile| matches!(tile, Tile::Pane(shown) if *shown == pane));
}

struct Dock<'a> {
    panels: &'a mut Panels,
    view: &'a View<'a>,
    preview: Option<motion::Preview>,
    timeline: Option<TileId>,
}

impl egui_tiles::Behavior<Pane> for Dock<'_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        let rect = ui.max_rect();
        ui.painter().rect_filled(rect, 0.0, self.view.palette.panel);
        ui.shrink_clip_rect(rect);
        self.panels.show_pane(ui, *pane, self.view, self.preview.as_ref())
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

    /// A timeline on its own has no tab bar, to leave the height to its lanes. It is dragged by its name instead.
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
