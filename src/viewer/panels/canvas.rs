//! Hands a scene to the renderer from within egui's painting.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use eframe::egui::{PaintCallback, Rect, Ui};
use eframe::egui_glow::CallbackFn;

use crate::scene::{Quality, Renderer, Scene};

thread_local! {
    /// A paint callback must be `Send`, and what lives in an OpenGL context is not. Both stay on the window's thread.
    static RENDERER: RefCell<Option<Renderer>> = const { RefCell::new(None) };
}

#[derive(Default)]
struct Outcome {
    is_draft: bool,
    error: Option<String>,
}

#[derive(Clone, Default)]
pub(in crate::viewer) struct Canvas(Arc<Mutex<Outcome>>);

impl Canvas {
    fn outcome(&self) -> MutexGuard<'_, Outcome> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn is_draft(&self) -> bool {
        self.outcome().is_draft
    }

    /// Why there is no picture.
    pub(super) fn error(&self) -> Option<String> {
        self.outcome().error.clone()
    }

    pub(super) fn paint(&self, ui: &Ui, rect: Rect, scene: Arc<Scene>) {
        let (canvas, ctx) = (self.clone(), ui.ctx().clone());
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
            *canvas.outcome() = Outcome { is_draft, error: drawn.err().map(|error| error.to_string()) };
        });
        ui.painter().add(PaintCallback { rect, callback: Arc::new(callback) });
    }

    pub(super) fn release(&self) {
        RENDERER.take();
    }
}
