//! The operating system's window around a [`Viewer`].

use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::Context;
use eframe::egui::{self, ColorImage};

use super::desktop::{NativeDesktop, NoDesktop};
use super::notices::NoticeTopic;
use super::{Options, Viewer};
use crate::files::output;

const ICON: &[u8] = include_bytes!("../../icon/acreplay.png");
const DEFAULT_SIZE: [u32; 2] = [1440, 900];
/// A screenshot waits for this many idle frames in a row, as one panel's result can start work in another.
const SETTLED_FRAMES: u32 = 4;

#[derive(Debug, thiserror::Error)]
pub(crate) enum RunError {
    #[error("there is no display to open a window on")]
    NoDisplay,
    #[error("the window cannot open: {0}")]
    NoWindow(String),
    #[error(transparent)]
    Other(#[from] anyhow::Error),
}

/// Runs the window until it is closed.
pub(crate) fn run(options: &Options) -> Result<(), RunError> {
    let ctx = egui::Context::default();
    let mut viewer = Viewer::new(options, &ctx)?;
    #[cfg(all(unix, not(target_os = "macos")))]
    if ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
        .iter()
        .all(|name| std::env::var_os(name).is_none_or(|it| it.is_empty()))
    {
        return Err(RunError::NoDisplay);
    }
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("acreplay")
        .with_title("acreplay")
        .with_icon(eframe::icon_data::from_png_bytes(ICON).context("the window's icon")?)
        .with_inner_size(options.size.unwrap_or(DEFAULT_SIZE).map(|side| side as f32))
        .with_min_inner_size([640.0, 400.0])
        .with_clamp_size_to_monitor_size(true)
        .with_drag_and_drop(true);
    let (outcomes, outcome) = mpsc::channel();
    let screenshot = options.screenshot.clone().map(|path| Screenshot { path, settled: 0, outcomes });
    let native = eframe::NativeOptions { viewport, ..Default::default() };
    let create: eframe::AppCreator<'_> = Box::new(|window| {
        viewer.desktop = Box::new(NativeDesktop::new(window.gl.clone()));
        Ok(Box::new(Window { viewer, screenshot }))
    });
    eframe::run_native_ext("acreplay", native, Some(ctx), create).map_err(|error| match error {
        eframe::Error::WinitEventLoop(_) => RunError::NoDisplay,
        error => RunError::NoWindow(error.to_string()),
    })?;
    match options.screenshot {
        Some(_) => Ok(outcome.try_recv().context("the window was closed before the screenshot")??),
        None => Ok(()),
    }
}

struct Window {
    viewer: Viewer,
    screenshot: Option<Screenshot>,
}

struct Screenshot {
    path: PathBuf,
    settled: u32,
    outcomes: mpsc::Sender<anyhow::Result<()>>,
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let was_settled = self.viewer.is_settled();
        self.viewer.ui(ui);
        let Some(screenshot) = &mut self.screenshot else { return };
        screenshot.settled = if was_settled && self.viewer.is_settled() { screenshot.settled + 1 } else { 0 };
        ui.ctx().request_repaint();
        if let Some(screenshot) = self.screenshot.take_if(|screenshot| screenshot.settled > SETTLED_FRAMES) {
            let ctx = ui.ctx().clone();
            let notices = &self.viewer.workspace.notices;
            let failure = notices.get(NoticeTopic::StartPoint).or(notices.get(NoticeTopic::Capture)).map(str::to_owned);
            ui.ctx().request_screenshot(move |image| {
                let _ = screenshot
                    .outcomes
                    .send(failure.map_or_else(|| save(&image, &screenshot.path), |text| Err(anyhow::anyhow!(text))));
                ctx.send_viewport_cmd(egui::ViewportCommand::Close);
            });
        }
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.viewer.remember();
        self.viewer.panels.release_gl();
        self.viewer.desktop = Box::new(NoDesktop);
    }
}

fn save(picture: &ColorImage, path: &std::path::Path) -> anyhow::Result<()> {
    use image::ImageEncoder;
    let [width, height] = picture.size.map(|side| side as u32);
    let pixels: Vec<_> = picture.pixels.iter().flat_map(|pixel| [pixel.r(), pixel.g(), pixel.b()]).collect();
    let mut png = Vec::new();
    image::codecs::png::PngEncoder::new(&mut png).write_image(
        &pixels,
        width,
        height,
        image::ExtendedColorType::Rgb8,
    )?;
    output::write(path, |file| file.write_all(&png)).with_context(|| format!("cannot write {}", path.display()))
}
