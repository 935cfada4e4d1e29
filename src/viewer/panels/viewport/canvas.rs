//! Hands a scene to the renderer from within egui's painting.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use eframe::egui::{PaintCallback, Rect, Ui};
use eframe::egui_glow::CallbackFn;

use crate::scene::{Quality, Renderer, Scene};

thread_local! {
    /// A paint callback must be `Send` and the renderer is not, so the callback cannot own it. It always runs on the
    /// window's thread, and finds the renderer here.
    static RENDERER: RefCell<Option<Renderer>> = const { RefCell::new(None) };
}

#[derive(Default)]
struct DrawStatus {
    is_draft: bool,
    error: Option<String>,
}

#[derive(Clone, Default)]
pub(in crate::viewer) struct SceneCanvas(Arc<Mutex<DrawStatus>>);

impl SceneCanvas {
    fn status(&self) -> MutexGuard<'_, DrawStatus> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(in crate::viewer) fn is_draft(&self) -> bool {
        self.status().is_draft
    }

    /// Why there is no picture.
    pub(in crate::viewer) fn error(&self) -> Option<String> {
        self.status().error.clone()
    }

    pub(in crate::viewer) fn paint(&self, ui: &Ui, rect: Rect, scene: Arc<Scene>) {
        let canvas = self.clone();
        let ctx = ui.ctx().clone();
        let callback = CallbackFn::new(move |info, painter| {
            let drawn = RENDERER.with_borrow_mut(|slot| {
                let renderer = match slot {
                    Some(renderer) => renderer,
                    None => slot.insert(Renderer::new(painter.gl().clone())?),
                };
                renderer.draw(&scene, info.pixels_per_point)
            });
            if !matches!(drawn, Ok(Quality::Fine)) {
                ctx.request_repaint();
            }
            let is_draft = matches!(drawn, Ok(Quality::Draft));
            *canvas.status() = DrawStatus { is_draft, error: drawn.err().map(|error| error.to_string()) };
        });
        ui.painter().add(PaintCallback { rect, callback: Arc::new(callback) });
    }

    pub(in crate::viewer) fn release(&self) {
        RENDERER.take();
    }
}
