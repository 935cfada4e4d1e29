//! File → Export: the loop as a capture or a GIF, and the listed messages as CSV or JSON. Start from [`Export`].

mod gif;
mod messages;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use eframe::egui::{self, Frame, Margin, Ui};
use image::RgbaImage;

use super::Viewer;
use super::action::Action;
use super::desktop::{Desktop, PathPurpose};
use super::model::Model;
use super::notices::NoticeTopic;
use super::task::{Task, TaskSender};
use super::view::View;
use crate::extract::{People, Slice, SliceRange};
use crate::files::output;
use crate::scene::Scene;
use crate::types::{Severity, Time, TimeSpec, counted, printable};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ExportKind {
    Capture(People),
    Gif,
    Csv,
    Json,
}

/// An export under way. Dropping it cancels it, and leaves no file.
pub(super) struct Export {
    path: PathBuf,
    task: Task<ExportUpdate>,
    pictures: mpsc::Sender<Result<RgbaImage, String>>,
    progress: f32,
}

enum ExportUpdate {
    Progress(f32),
    /// Only the window's thread can draw. The task waits for the picture.
    Draw(Box<Scene>, [u32; 2]),
    /// What was written, in a few words.
    Done(io::Result<String>),
}

/// The task's end of an export.
struct Exporter<'a> {
    sender: &'a TaskSender<ExportUpdate>,
    pictures: mpsc::Receiver<Result<RgbaImage, String>>,
    ctx: egui::Context,
}

/// Writes a file's content, and says what it was.
type Content = Box<dyn FnOnce(&mut dyn Write, &Exporter<'_>) -> io::Result<String> + Send>;

impl Exporter<'_> {
    /// Tells how far the export has come. It fails if the user has cancelled.
    fn reach(&self, share: f32) -> io::Result<()> {
        self.sender.send(ExportUpdate::Progress(share));
        if self.sender.is_cancelled() { Err(io::Error::other("cancelled")) } else { Ok(()) }
    }

    fn draw(&self, scene: Scene, size: [u32; 2]) -> io::Result<RgbaImage> {
        self.sender.send(ExportUpdate::Draw(Box::new(scene), size));
        self.ctx.request_repaint();
        self.pictures.recv().map_err(io::Error::other)?.map_err(io::Error::other)
    }
}

pub(super) fn menu(ui: &mut Ui, view: &View<'_>) {
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    let entry = |ui: &mut Ui, label, kind| view.button(ui, label, Action::Browse(PathPurpose::Export(kind)));
    ui.add_enabled_ui(view.model.playback.looped.is_some(), |ui| {
        entry(ui, "The loop as a capture…", ExportKind::Capture(People::Kept));
        entry(ui, "The loop as an anonymized capture…", ExportKind::Capture(People::Removed));
        entry(ui, "The loop as a GIF…", ExportKind::Gif);
    });
    if view.model.playback.looped.is_none() {
        ui.weak("Mark a loop with I and O, or Shift and a drag");
    }
    ui.separator();
    entry(ui, "The listed messages as CSV…", ExportKind::Csv);
    entry(ui, "The listed messages as JSON Lines…", ExportKind::Json);
}

impl ExportKind {
    /// A name beside the capture.
    pub(super) fn suggested_path(self, model: &Model) -> PathBuf {
        let name = Path::new(model.document.source.name());
        let stem = name.file_stem().filter(|_| !model.document.source.is_pipe()).unwrap_or("capture".as_ref());
        let [from, to] = model.playback.looped.unwrap_or_default();
        let ending = match self {
            Self::Capture(People::Kept) => format!("{from:.0}-{to:.0}.pcap"),
            Self::Capture(People::Removed) => format!("{from:.0}-{to:.0}-anonymized.pcap"),
            Self::Gif => format!("{from:.0}-{to:.0}.gif"),
            Self::Csv => "messages.csv".to_owned(),
            Self::Json => "messages.jsonl".to_owned(),
        };
        // A member of an archive lies in no folder of its own.
        let folder = name.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(Path::new(""));
        let path = folder.join(format!("{}-{ending}", stem.display()));
        std::path::absolute(&path).unwrap_or(path)
    }
}

impl Viewer {
    pub(super) fn start_export(&mut self, kind: ExportKind, path: PathBuf) -> Result<(), String> {
        let model = &self.model;
        if output::is_input(&path, Path::new(model.document.source.name())) {
            return Err(format!("{} is the capture; name another file to write", path.display()));
        }
        let looped = model.playback.looped.ok_or("there is no loop to export");
        let content = match kind {
            ExportKind::Capture(people) => capture(model, looped?, people),
            ExportKind::Gif => gif::of_loop(model, looped?, self.panels.shot())?,
            ExportKind::Csv => messages::listed(model, Some(&self.workspace.settings.columns)),
            ExportKind::Json => messages::listed(model, None),
        };
        let (pictures, drawn) = mpsc::channel();
        let (target, ctx) = (path.clone(), model.workers.ctx.clone());
        let task = model.workers.spawn(move |sender| {
            let exporter = Exporter { sender, pictures: drawn, ctx };
            let mut summary = String::new();
            let written = output::write(&target, |out| {
                summary = content(out, &exporter)?;
                exporter.reach(1.0)
            });
            sender.send(ExportUpdate::Done(written.map(|()| summary)));
        });
        self.workspace.notices.clear(NoticeTopic::Export);
        self.export = Some(Export { path, task, pictures, progress: 0.0 });
        Ok(())
    }

    pub(super) fn poll_export(&mut self) {
        let Some(export) = &mut self.export else { return };
        let Some(outcome) = export.poll(&mut *self.desktop) else { return };
        let file = export.path.display();
        let (severity, text) = match outcome {
            Ok(summary) => (Severity::Note, format!("{file} is written: {summary}.")),
            Err(error) => (Severity::Error, format!("{file} cannot be written: {error}")),
        };
        self.workspace.notices.tell(NoticeTopic::Export, severity, text);
        self.export = None;
    }
}

impl Export {
    fn poll(&mut self, desktop: &mut dyn Desktop) -> Option<io::Result<String>> {
        for update in Vec::from_iter(self.task.take()) {
            match update {
                ExportUpdate::Progress(share) => self.progress = share,
                ExportUpdate::Draw(scene, size) => _ = self.pictures.send(desktop.draw(&scene, size)),
                ExportUpdate::Done(outcome) => return Some(outcome),
            }
        }
        None
    }

    /// A bar above the panels. Returns whether the user has cancelled.
    pub(super) fn show(&self, ui: &mut Ui, view: &View<'_>) -> bool {
        let frame = Frame::NONE.fill(view.palette.panel).inner_margin(Margin::symmetric(10, 5));
        let row = |ui: &mut Ui| {
            let is_cancelled = ui.button("Cancel the export").clicked();
            ui.add(egui::ProgressBar::new(self.progress).desired_width(200.0).desired_height(8.0));
            ui.add(egui::Label::new(format!("Writing {}", printable(&self.path.to_string_lossy()))).truncate());
            is_cancelled
        };
        egui::Panel::top("export").frame(frame).show(ui, |ui| ui.horizontal(row).inner).inner
    }
}

/// What `extract` writes for the loop in the open session.
fn capture(model: &Model, looped: [Time; 2], people: People) -> Content {
    let (shared, session) = (model.document.replay.clone(), model.session);
    Box::new(move |out, _| {
        let replay = shared.read();
        let [from, to] = looped.map(|time| Some(TimeSpec::Elapsed(time.clamp(Time::ZERO, replay.end()))));
        let slice =
            Slice::of(&replay, SliceRange::resolve(&replay, from, to).map_err(io::Error::other)?, Some(session));
        if slice.is_empty() {
            return Err(io::Error::other("the session has no messages in the loop"));
        }
        slice.write_pcap(out, people)?;
        Ok(format!("{}, and {} from before the loop", counted(slice.within.len(), "message"), slice.earlier.len()))
    })
}
