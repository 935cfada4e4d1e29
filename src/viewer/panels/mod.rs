//! The panels, one module each. Start from [`Panels`].
//!
//! To add a panel, write its module, with a `Default` type that has `show(&mut self, ui, view)`. Then, in this file,
//! give it a [`Pane`] and a place in [`Pane::ALL`], a field of [`PerCapture`], and an arm in [`Panels::show_pane`].
//! The menus and the layout files follow from that.

mod compare;
mod detail;
mod differences;
mod dock;
mod entities;
mod field_columns;
mod field_lines;
mod findings;
mod history;
mod inspector;
mod interactions;
mod log;
mod message_menu;
mod messages;
mod motion;
mod no_selection;
mod notes;
mod packets;
mod search;
mod timeline;
mod viewport;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) use dock::reveal;
use eframe::egui::Ui;
use egui_tiles::UiResponse;
pub(super) use field_columns::{FieldColumns, check_column};
pub(super) use viewport::Shot;

use super::view::View;
use crate::regression::Comparison;

/// A panel. Saved layouts use these names, so none may be renamed or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) enum Pane {
    Viewport,
    Timeline,
    Messages,
    Detail,
    Packets,
    Entities,
    Inspector,
    History,
    Motion,
    Interactions,
    Log,
    Findings,
    Notes,
    Differences,
    Search,
    Compare,
}

impl Pane {
    /// In the order of the View menu.
    pub(super) const ALL: &[Self] = &[
        Self::Viewport,
        Self::Timeline,
        Self::Messages,
        Self::Detail,
        Self::Packets,
        Self::Entities,
        Self::Inspector,
        Self::History,
        Self::Motion,
        Self::Interactions,
        Self::Log,
        Self::Findings,
        Self::Notes,
        Self::Differences,
        Self::Search,
        Self::Compare,
    ];

    pub(super) fn title(self) -> String {
        format!("{self:?}")
    }

    /// The panels beside which this one opens, if the layout lacks it.
    fn preferred_neighbours(self) -> &'static [Self] {
        match self {
            Self::Detail | Self::Inspector | Self::History | Self::Motion => &[Self::Detail, Self::Inspector],
            // It needs the width, and the list of interactions stays in sight.
            Self::Compare => &[Self::Viewport, Self::Messages],
            _ => &[Self::Messages, Self::Viewport],
        }
    }
}

/// What each panel remembers of its own: scroll positions, a camera, work in progress.
#[derive(Default)]
pub(super) struct Panels {
    canvas: viewport::SceneCanvas,
    search: search::Search,
    compare: compare::Compare,
    per_capture: PerCapture,
}

/// The panels that start afresh with each capture.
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
    log: log::Log,
    findings: findings::Findings,
    notes: notes::NoteList,
    differences: differences::Differences,
}

impl Panels {
    /// Called when another capture opens.
    pub(super) fn reset(&mut self) {
        self.per_capture = PerCapture::default();
        self.compare.forget_replay();
    }

    /// Called when the same capture has been read again, under another schema or other game files.
    pub(super) fn forget_replay(&mut self) {
        self.compare.forget_replay();
        self.per_capture.viewport.forget_replay();
        self.per_capture.differences.forget_replay();
        self.per_capture.messages = Default::default();
        self.per_capture.motion = Default::default();
    }

    pub(super) fn is_loading(&self) -> bool {
        self.per_capture.viewport.is_loading() || self.canvas.is_draft()
    }

    pub(super) fn comparison(&self) -> Option<Arc<Comparison>> {
        self.per_capture.differences.comparison()
    }

    pub(super) fn shot(&self) -> Shot {
        self.per_capture.viewport.shot()
    }

    /// Called when the user asks for a panel. One that can do nothing without a path then takes the keyboard for it.
    pub(super) fn offer_focus(&mut self, pane: Pane) {
        self.compare.is_offered_focus = pane == Pane::Compare;
        self.search.is_offered_focus = pane == Pane::Search;
    }

    pub(super) fn search_in(&mut self, folder: &Path) {
        self.search.set_folder(folder);
    }

    pub(super) fn compare_with_capture(&mut self, path: PathBuf) {
        self.compare.picked = Some(path);
    }

    pub(super) fn compare_with_schema(&mut self, folder: PathBuf) {
        self.per_capture.differences.compare_with_schema(folder);
    }

    /// Frees what lives in the OpenGL context, while that is still current.
    pub(super) fn release_gl(&self) {
        self.canvas.release();
    }

    fn show_pane(&mut self, ui: &mut Ui, pane: Pane, view: &View<'_>, preview: Option<&motion::Preview>) -> UiResponse {
        let Self { canvas, search, compare, per_capture } = self;
        match pane {
            Pane::Viewport => per_capture.viewport.show(ui, view, canvas, preview),
            Pane::Timeline => return per_capture.timeline.show(ui, view),
            Pane::Messages => per_capture.messages.show(ui, view),
            Pane::Detail => per_capture.detail.show(ui, view),
            Pane::Packets => per_capture.packets.show(ui, view),
            Pane::Entities => per_capture.entities.show(ui, view),
            Pane::Inspector => per_capture.inspector.show(ui, view),
            Pane::History => per_capture.history.show(ui, view),
            Pane::Motion => per_capture.motion.show(ui, view),
            Pane::Interactions => per_capture.interactions.show(ui, view),
            Pane::Log => per_capture.log.show(ui, view),
            Pane::Findings => per_capture.findings.show(ui, view),
            Pane::Notes => per_capture.notes.show(ui, view),
            Pane::Differences => per_capture.differences.show(ui, view),
            Pane::Search => search.show(ui, view),
            Pane::Compare => compare.show(ui, view),
        }
        UiResponse::None
    }

    #[cfg(feature = "bench")]
    pub(super) fn message_table(&mut self) -> &mut super::widgets::Table {
        &mut self.per_capture.messages.table
    }

    #[cfg(test)]
    pub(super) fn camera(&self) -> crate::scene::Camera {
        self.per_capture.viewport.camera()
    }
}
