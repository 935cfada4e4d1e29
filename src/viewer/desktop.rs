//! What the window needs from the desktop besides egui: a file dialog, and OpenGL for pictures that go to a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::glow;
use image::RgbaImage;

use super::export::ExportKind;
use crate::scene::{Canvas, Scene};

/// What a path is wanted for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PathPurpose {
    Capture,
    GameFolder,
    SearchFolder,
    /// The schema that the Differences panel compares with.
    OldSchema,
    /// The capture that the Compare panel compares with.
    OtherCapture,
    Recording,
    Export(ExportKind),
}

impl PathPurpose {
    /// A dialog's title, a line of help, and its button.
    pub(super) fn wording(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Capture => {
                ("Open a path", "A capture, a folder, an archive, or a member such as logs.zip/a.pcap", "Open")
            }
            Self::GameFolder => ("The game's folder", "The one with client_portal.dat in it", "Use it"),
            Self::SearchFolder => ("The folder to search", "Every capture in it is read", "Use it"),
            Self::OldSchema => ("The schema folder to compare with", "One such as --schema takes", "Compare"),
            Self::OtherCapture => {
                ("Compare with a capture", "A capture, or a member such as logs.zip/a.pcap", "Compare")
            }
            Self::Recording => ("Record to", "The name of a new file", "Use it"),
            Self::Export(_) => ("Export to", "The name of a new file", "Write it"),
        }
    }
}

/// The desktop has no file dialog, which happens on Linux without a portal or `zenity`.
pub(super) struct NoDialog;

/// Without a display there is neither a dialog nor a picture.
pub(super) trait Desktop {
    /// Waits for the user, so nobody may hold the replay's lock meanwhile. `near` is a file to start from.
    fn pick(&mut self, _purpose: PathPurpose, _near: Option<&Path>) -> Result<Option<PathBuf>, NoDialog> {
        Err(NoDialog)
    }

    fn draw(&mut self, _scene: &Scene, _size: [u32; 2]) -> Result<RgbaImage, String> {
        Err("there is no OpenGL to draw with".to_owned())
    }
}

pub(super) struct NoDesktop;

impl Desktop for NoDesktop {}

/// It draws in the window's own context, as Windows and macOS give no other while a window is open. That context must
/// be current when it draws and when it is dropped.
pub(super) struct NativeDesktop {
    gl: Option<Arc<glow::Context>>,
    canvas: Option<Canvas>,
}

impl NativeDesktop {
    pub(super) fn new(gl: Option<Arc<glow::Context>>) -> Self {
        Self { gl, canvas: None }
    }
}

impl Desktop for NativeDesktop {
    /// `rfd` returns `None` both when the user cancels and when the dialog cannot open, so a `None` that comes sooner
    /// than a person could cancel is taken for a failure.
    fn pick(&mut self, purpose: PathPurpose, near: Option<&Path>) -> Result<Option<PathBuf>, NoDialog> {
        let start = Instant::now();
        let dialog = rfd::FileDialog::new().set_title(purpose.wording().0);
        let dialog = near.and_then(Path::parent).into_iter().fold(dialog, rfd::FileDialog::set_directory);
        let picked = match purpose {
            PathPurpose::Capture => dialog.set_title("Open a capture").pick_file(),
            PathPurpose::OtherCapture => dialog.pick_file(),
            PathPurpose::Recording | PathPurpose::Export(_) => {
                dialog.set_file_name(near.and_then(Path::file_name).unwrap_or_default().to_string_lossy()).save_file()
            }
            _ => dialog.pick_folder(),
        };
        if picked.is_none() && start.elapsed() < Duration::from_millis(250) { Err(NoDialog) } else { Ok(picked) }
    }

    fn draw(&mut self, scene: &Scene, size: [u32; 2]) -> Result<RgbaImage, String> {
        let canvas = match (&mut self.canvas, &self.gl) {
            (Some(canvas), _) => canvas,
            (slot, Some(gl)) => slot.insert(Canvas::in_context(gl.clone()).map_err(|error| error.to_string())?),
            (None, None) => return NoDesktop.draw(scene, size),
        };
        canvas.draw(scene, size).map_err(|error| error.to_string())
    }
}
