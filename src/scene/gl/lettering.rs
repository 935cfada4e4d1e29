//! Paints egui's shapes over a picture that is in no window.

use std::sync::Arc;

use eframe::egui::{self, Pos2, Rect};
use eframe::egui_glow::Painter;
use three_d::Texture2D;
use three_d::context::{self as glow, HasContext};

use super::GlError;

/// The shorter side of a picture whose lettering has its plain size, in pixels.
const PLAIN_SIDE: f32 = 600.0;

pub(super) struct Lettering {
    ctx: egui::Context,
    painter: Painter,
}

impl Lettering {
    pub(super) fn new(gl: Arc<glow::Context>) -> Result<Self, GlError> {
        Ok(Self { ctx: egui::Context::default(), painter: Painter::new(gl, "", None, false).map_err(GlError::new)? })
    }

    /// `paint` gets the picture's rectangle, in points.
    pub(super) fn paint(
        &mut self,
        picture: &Texture2D,
        mut paint: impl FnMut(&egui::Painter, Rect),
    ) -> Result<(), GlError> {
        let size = [picture.width(), picture.height()];
        let pixels_per_point = (size[0].min(size[1]) as f32 / PLAIN_SIDE).max(1.0);
        let rect = Rect::from_min_size(Pos2::ZERO, egui::Vec2::from(size.map(|side| side as f32)) / pixels_per_point);
        let mut input = egui::RawInput { screen_rect: Some(rect), ..Default::default() };
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point = Some(pixels_per_point);
        let mut output = self.ctx.run_ui(input, |ui| paint(ui.painter(), rect));
        let triangles = self.ctx.tessellate(std::mem::take(&mut output.shapes), pixels_per_point);
        let gl = self.painter.gl().clone();
        picture.as_color_target(None).write(|| {
            self.painter.paint_and_update_textures(size, pixels_per_point, &triangles, &mut output.textures_delta);
            // SAFETY: sets plain state of the current context.
            unsafe { gl.disable(glow::BLEND) };
            Ok::<_, GlError>(())
        })?;
        Ok(())
    }
}

impl Drop for Lettering {
    fn drop(&mut self) {
        self.painter.destroy();
    }
}
