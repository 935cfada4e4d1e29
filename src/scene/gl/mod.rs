//! Draws a [`Scene`] with OpenGL. Start from [`Renderer`].

mod lettering;
mod offscreen;
mod passes;
mod programs;
#[cfg(test)]
mod tests;
mod uploads;

use std::sync::Arc;

use three_d::context::{self as glow, HasContext};
use three_d::{
    ClearState, Context, DepthTexture2D, Interpolation, RenderTarget, RenderTargetMultisample, Texture2D, Viewport,
    Wrapping, f24,
};

pub(crate) use offscreen::{Canvas, with_canvas};
use passes::Passes;

use super::Scene;

const SAMPLES: i32 = 4;
const SHADOW_SIDE: u32 = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Quality {
    /// Quick on a software renderer. Drawing the same scene again refines it.
    Draft,
    /// With smooth edges and soft shadows.
    Fine,
}

/// OpenGL is missing, too old, or refused a request.
#[derive(Debug, thiserror::Error)]
#[error("cannot draw in 3D, which needs OpenGL 3.3: {0}")]
pub(crate) struct GlError(String);

impl GlError {
    fn new(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

/// Draws scenes. Its context must be current whenever it is used or dropped.
pub(crate) struct Renderer {
    context: Context,
    passes: Passes,
    shadow_map: DepthTexture2D,
    target: Option<FrameBuffers>,
    is_software: bool,
}

/// The renderer's own colour and depth buffers, so that the caller's framebuffer needs no depth or multisampling.
struct FrameBuffers {
    samples: RenderTargetMultisample<[u8; 4], f24>,
    picture: Texture2D,
    draft_depth: Option<DepthTexture2D>,
    /// What `picture` shows, and at how many pixels to the point.
    shown: Option<(Scene, f32, Quality)>,
}

impl Renderer {
    pub(crate) fn new(gl: Arc<glow::Context>) -> Result<Self, GlError> {
        let version = gl.version();
        if (version.major, version.minor) < if version.is_embedded { (3, 0) } else { (3, 3) } {
            return Err(GlError(format!("this driver has version {}.{}", version.major, version.minor)));
        }
        let context = Context::from_gl_context(gl).map_err(GlError::new)?;
        // SAFETY: a query of the current context.
        let is_software = unsafe { context.get_parameter_string(glow::RENDERER) }.contains("llvmpipe");
        let shadow_map = depth_texture(&context, [SHADOW_SIDE; 2]);
        // SAFETY: sets valid parameters of the texture that was just made, which is still bound.
        unsafe {
            for (parameter, value) in [
                (glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE),
                (glow::TEXTURE_MIN_FILTER, glow::LINEAR),
                (glow::TEXTURE_MAG_FILTER, glow::LINEAR),
            ] {
                context.tex_parameter_i32(glow::TEXTURE_2D, parameter, value as i32);
            }
        }
        Ok(Self { passes: Passes::new(&context), context, shadow_map, target: None, is_software })
    }

    /// Draws into the framebuffer, viewport and scissor box that are set, as they are in an egui paint callback.
    /// A scene equal to the last one is only copied. After a draft, the caller should ask for one more frame.
    pub(crate) fn draw(&mut self, scene: &Scene, pixels_per_point: f32) -> Result<Quality, GlError> {
        let caller = CallerState::save(&self.context);
        let Viewport { width, height, .. } = caller.viewport;
        if width == 0 || height == 0 {
            return Ok(Quality::Fine);
        }
        let shown = self.target.as_ref().and_then(|target| target.shown.as_ref());
        let is_new = shown.is_some_and(|shown| shown.0 != *scene);
        let quality = if self.is_software && is_new { Quality::Draft } else { Quality::Fine };
        let rendered = self.render(scene, [width, height], pixels_per_point, quality).map(|_| ());
        caller.restore(&self.context);
        rendered?;
        self.target.as_ref().map_or(Ok(()), |target| self.passes.copy(&target.picture, caller.viewport))?;
        Ok(quality)
    }

    fn render(
        &mut self,
        scene: &Scene,
        size: [u32; 2],
        pixels_per_point: f32,
        quality: Quality,
    ) -> Result<&Texture2D, GlError> {
        let kept = self.target.take().filter(|target| [target.picture.width(), target.picture.height()] == size);
        let target = self.target.insert(kept.map_or_else(|| FrameBuffers::new(&self.context, size), Ok)?);
        if target.shown.as_ref().is_none_or(|shown| (&shown.0, shown.1, shown.2) != (scene, pixels_per_point, quality))
        {
            let mut frame = self.passes.frame(scene, size, pixels_per_point, quality);
            self.shadow_map.as_depth_target().clear(ClearState::depth(1.0)).write(|| frame.shadows())?;
            let colour = target.picture.as_color_target(None);
            let paint = || frame.picture(&self.shadow_map);
            if quality == Quality::Draft {
                let depth = target.draft_depth.get_or_insert_with(|| depth_texture(&self.context, size));
                RenderTarget::new(colour, depth.as_depth_target()).clear(ClearState::depth(1.0)).write(paint)?;
            } else {
                target.samples.clear(ClearState::depth(1.0)).write(paint)?.resolve_color_to(&colour);
            }
            target.shown = Some((scene.clone(), pixels_per_point, quality));
        }
        Ok(&target.picture)
    }
}

fn depth_texture(context: &Context, [width, height]: [u32; 2]) -> DepthTexture2D {
    DepthTexture2D::new::<f24>(context, width, height, Wrapping::ClampToEdge, Wrapping::ClampToEdge)
}

impl FrameBuffers {
    fn new(context: &Context, [width, height]: [u32; 2]) -> Result<Self, GlError> {
        // SAFETY: queries of the current context.
        let [largest, samples] =
            [glow::MAX_RENDERBUFFER_SIZE, glow::MAX_SAMPLES].map(|limit| unsafe { context.get_parameter_i32(limit) });
        if width.max(height) > largest as u32 {
            return Err(GlError(format!("this driver draws at most {largest} pixels a side")));
        }
        let filter = Interpolation::Nearest;
        let wrap = Wrapping::ClampToEdge;
        Ok(Self {
            samples: RenderTargetMultisample::new(context, width, height, samples.min(SAMPLES) as u32),
            picture: Texture2D::new_empty::<[u8; 4]>(context, width, height, filter, filter, None, wrap, wrap),
            draft_depth: None,
            shown: None,
        })
    }
}

/// Where the caller was drawing. egui sets the rest of its state again after each callback.
struct CallerState {
    framebuffer: Option<glow::Framebuffer>,
    viewport: Viewport,
    scissor: Option<[i32; 4]>,
}

impl CallerState {
    fn save(gl: &Context) -> Self {
        let mut viewport = [0; 4];
        let mut scissor = [0; 4];
        // SAFETY: queries of the current context; each box has four values.
        let (framebuffer, is_scissored) = unsafe {
            gl.get_parameter_i32_slice(glow::VIEWPORT, &mut viewport);
            gl.get_parameter_i32_slice(glow::SCISSOR_BOX, &mut scissor);
            (gl.get_parameter_framebuffer(glow::DRAW_FRAMEBUFFER_BINDING), gl.is_enabled(glow::SCISSOR_TEST))
        };
        let [x, y, width, height] = viewport;
        let viewport = Viewport { x, y, width: width as u32, height: height as u32 };
        Self { framebuffer, viewport, scissor: is_scissored.then_some(scissor) }
    }

    fn restore(&self, gl: &Context) {
        // SAFETY: sets values that were read from this context.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, self.framebuffer);
            match self.scissor {
                Some([x, y, width, height]) => gl.scissor(x, y, width, height),
                None => gl.disable(glow::SCISSOR_TEST),
            }
        }
    }
}
