//! The window with no display and no OpenGL, for the benchmarks.

use eframe::egui::{self, Pos2, Rect};

use super::action::ModelAction;
use super::{Options, Viewer};
use crate::capture::Source;
use crate::types::Time;

pub(crate) struct Headless {
    ctx: egui::Context,
    viewer: Viewer,
}

impl Headless {
    /// The default layout at 1920×1080, loaded whole, playing from so many seconds before the end with the player selected.
    pub(crate) fn playing(source: Source, before_end: f64) -> anyhow::Result<Self> {
        let ctx = egui::Context::default();
        let viewer = Viewer::new(&Options { source: Some(source), ..Options::default() }, &ctx)?;
        let mut window = Self { ctx, viewer };
        window.settle();
        let (cursor, player) = {
            let replay = window.viewer.model.document.replay.read();
            let cursor = replay.cursor_at(replay.end() - Time::from_seconds(before_end));
            (cursor, replay.main_session().player_at(cursor))
        };
        window.viewer.apply(ModelAction::Jump(cursor, player).into(), &window.ctx);
        window.settle();
        window.viewer.apply(ModelAction::TogglePlay.into(), &window.ctx);
        Ok(window)
    }

    fn settle(&mut self) {
        let mut idle_frames = 0;
        while idle_frames < 5 {
            self.frame();
            idle_frames = if self.viewer.is_settled() { idle_frames + 1 } else { 0 };
            std::thread::sleep(std::time::Duration::from_millis(16));
        }
    }

    pub(crate) fn entities_in_scene(&self) -> usize {
        let model = &self.viewer.model;
        model.session(&model.document.replay.read()).guids_in_scene(model.cursor).len()
    }

    pub(crate) fn listed_messages(&self) -> usize {
        self.viewer.model.index.rows().ids.len()
    }

    /// Starts to sort the messages by their type, in the next frame.
    pub(crate) fn sort_messages(&mut self) {
        const TYPE_COLUMN: usize = 5;
        self.viewer.panels.message_table().sort_by(TYPE_COLUMN);
    }

    pub(crate) fn is_sorting(&mut self) -> bool {
        self.viewer.panels.message_table().is_sorting()
    }

    /// All that a frame takes, up to the triangles that would go to OpenGL. It stands for 1/60 s.
    pub(crate) fn frame(&mut self) {
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, egui::vec2(1920.0, 1080.0)));
        let mut output = self.ctx.run_ui(egui::RawInput { screen_rect, ..Default::default() }, |ui| self.viewer.ui(ui));
        std::hint::black_box(self.ctx.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point));
        output.drop_without_applying_deltas();
    }
}
