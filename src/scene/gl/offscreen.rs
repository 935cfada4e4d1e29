//! OpenGL with nothing on the screen.

use std::sync::Arc;

use image::RgbaImage;
use three_d::{Texture2D, context as glow};

use super::lettering::Lettering;
use super::{CallerState, GlError, Quality, Renderer};
use crate::scene::{Labels, Moment, Scene};

/// Draws scenes into images.
pub(crate) struct Canvas {
    pub(super) renderer: Renderer,
    gl: Arc<glow::Context>,
    /// Made when it is first needed.
    lettering: Option<Lettering>,
}

impl Canvas {
    /// A canvas in a context that is current, such as a window's.
    pub(crate) fn in_context(gl: Arc<glow::Context>) -> Result<Self, GlError> {
        Ok(Self { renderer: Renderer::new(gl.clone())?, gl, lettering: None })
    }

    pub(crate) fn draw(&mut self, scene: &Scene, size: [u32; 2]) -> Result<RgbaImage, GlError> {
        let caller = CallerState::save(&self.renderer.context);
        let image = render(&mut self.renderer, scene, size).and_then(read);
        caller.restore(&self.renderer.context);
        image
    }

    /// `moment` is the one that the scene was built from.
    pub(crate) fn draw_labelled(
        &mut self,
        scene: &Scene,
        size: [u32; 2],
        labels: &Labels<'_>,
        moment: &Moment<'_>,
    ) -> Result<RgbaImage, GlError> {
        let lettering = match &mut self.lettering {
            Some(lettering) => lettering,
            empty => empty.insert(Lettering::new(self.gl.clone())?),
        };
        let picture = render(&mut self.renderer, scene, size)?;
        let painted = lettering.paint(picture, |painter, rect| labels.paint(painter, rect, scene, moment));
        let image = painted.and_then(|()| read(picture));
        // The picture is no longer that of the scene alone, so it must not be used again.
        self.renderer.target.iter_mut().for_each(|target| target.shown = None);
        image
    }
}

fn render<'a>(renderer: &'a mut Renderer, scene: &Scene, size: [u32; 2]) -> Result<&'a Texture2D, GlError> {
    let pixels_per_point = (size[0].min(size[1]) as f32 / 720.0).max(0.75);
    renderer.render(scene, size, pixels_per_point, Quality::Fine)
}

fn read(picture: &Texture2D) -> Result<RgbaImage, GlError> {
    let pixels = picture.as_color_target(None).read::<[u8; 4]>().into_flattened();
    RgbaImage::from_raw(picture.width(), picture.height(), pixels)
        .ok_or_else(|| GlError::new("the picture came back short"))
}

/// Does some work with a canvas: through EGL, which needs no display, or else in a window that is never shown.
/// The second way serves Windows and macOS, and works only on the main thread, once.
pub(crate) fn with_canvas<T>(work: impl FnOnce(&mut Canvas) -> T) -> Result<T, GlError> {
    let work = |gl| Canvas::in_context(gl).map(|mut canvas| work(&mut canvas));
    #[cfg(all(unix, not(target_vendor = "apple")))]
    match egl::context() {
        Ok((_current, gl)) => return work(Arc::new(gl)),
        Err(cause) if ["DISPLAY", "WAYLAND_DISPLAY"].iter().all(|name| std::env::var_os(name).is_none()) => {
            return Err(GlError(format!(
                "there is no display, and no EGL driver ({cause}); Mesa has one that needs no GPU"
            )));
        }
        Err(_) => {}
    }
    in_hidden_window(work)
}

fn in_hidden_window<T>(work: impl FnOnce(Arc<glow::Context>) -> Result<T, GlError>) -> Result<T, GlError> {
    let viewport = eframe::egui::ViewportBuilder::default().with_visible(false).with_active(false);
    let mut result = None;
    let ended = eframe::run_native(
        "acreplay",
        eframe::NativeOptions { viewport, ..Default::default() },
        Box::new(|window| {
            result = window.gl.clone().map(work);
            // Declining to make an app ends the event loop before the window is shown.
            Err("the window has no OpenGL context".into())
        }),
    );
    result.unwrap_or_else(|| Err(GlError(ended.map_or_else(|cause| cause.to_string(), |()| "no window".to_owned()))))
}

#[cfg(all(unix, not(target_vendor = "apple")))]
mod egl {
    use glutin::api::egl::context::PossiblyCurrentContext;
    use glutin::api::egl::device::Device;
    use glutin::api::egl::display::Display;
    use glutin::config::{ConfigSurfaceTypes, ConfigTemplateBuilder};
    use glutin::context::{ContextApi, ContextAttributesBuilder, Version};
    use glutin::display::GlDisplay;
    use glutin::error::{ErrorKind, Result};

    use super::glow;

    /// A context with no surface on the first device that gives one, current for as long as it is kept.
    pub(super) fn context() -> Result<(PossiblyCurrentContext, glow::Context)> {
        let mut found = Err(ErrorKind::NotFound.into());
        for device in Device::query_devices()? {
            found = found.or_else(|_| on(&device));
        }
        found
    }

    fn on(device: &Device) -> Result<(PossiblyCurrentContext, glow::Context)> {
        let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty()).build();
        let version = ContextApi::OpenGl(Some(Version::new(3, 3)));
        let attributes = ContextAttributesBuilder::new().with_context_api(version).build(None);
        // SAFETY: no native display or window is passed, and the functions are loaded with the context current.
        unsafe {
            let display = Display::with_device(device, None)?;
            let config = display.find_configs(template)?.next().ok_or(ErrorKind::BadConfig)?;
            let context = display.create_context(&config, &attributes)?.make_current_surfaceless()?;
            Ok((context, glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name))))
        }
    }
}
