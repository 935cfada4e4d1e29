//! The dialog of File → Record…, and starting what it asks for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{anyhow, ensure};
use eframe::egui::{self, Key, TextEdit, Ui};

use crate::live::record::{self, RecordOptions};
use crate::live::{Activity, parse_listen_address, parse_server_address, serve};
use crate::protocol::{Schema, Secrets};
use crate::types::printable;
use crate::viewer::action::Action;
use crate::viewer::desktop::{Desktop, NoDialog, PathPurpose};
use crate::viewer::view::View;

const FIELD_WIDTH: f32 = 380.0;

#[derive(Clone, Debug)]
pub(in crate::viewer) struct RecordForm {
    server: String,
    listen: String,
    file: String,
    keeps_secrets: bool,
    pub(in crate::viewer) error: Option<String>,
}

impl RecordForm {
    /// Suggests a server on this machine, and a new file in the folder of the latest capture.
    pub(in crate::viewer) fn new(latest_capture: Option<&PathBuf>) -> Self {
        let near = latest_capture.and_then(|path| path.parent()).filter(|folder| folder.is_dir());
        let folder = near.map(Path::to_owned).or_else(dirs::document_dir).or_else(dirs::home_dir).unwrap_or_default();
        let name = chrono::Local::now().format("session-%Y-%m-%d-%H%M%S.pcap").to_string();
        Self {
            server: serve::DEFAULT_ADDRESS.to_owned(),
            listen: record::DEFAULT_ADDRESS.to_owned(),
            file: folder.join(name).to_string_lossy().into_owned(),
            keeps_secrets: false,
            error: None,
        }
    }

    /// Returns whether the dialog is done.
    pub(in crate::viewer) fn show(&mut self, ui: &mut Ui, view: &View<'_>) -> bool {
        ui.set_width(FIELD_WIDTH + 160.0);
        ui.heading("Record a session");
        ui.weak("Your client connects to acreplay, which records all that it relays to and from the server.");
        let mut wants_to_browse = false;
        egui::Grid::new("record").spacing([10.0, 8.0]).show(ui, |ui| {
            field(ui, "Server", &mut self.server, "The server's host, with the first of its two ports");
            ui.end_row();
            field(ui, "Listen on", &mut self.listen, "Where to point your client. The next port is taken too");
            ui.end_row();
            field(ui, "New file", &mut self.file, "An existing file is never overwritten");
            wants_to_browse = ui.button("Browse…").clicked();
            ui.end_row();
        });
        ui.checkbox(&mut self.keeps_secrets, "Keep passwords in the file");
        if let Some(error) = &self.error {
            ui.colored_label(view.palette.error, printable(error));
        }
        let [is_started, is_cancelled] =
            ui.horizontal(|ui| ["Start recording", "Cancel"].map(|label| ui.button(label).clicked())).inner;
        let is_started = is_started || ui.input(|input| input.key_pressed(Key::Enter));
        if wants_to_browse {
            view.ask(Action::BrowseForRecording(self.clone()));
        } else if is_started && !is_cancelled {
            view.ask(Action::Record(self.clone()));
        }
        wants_to_browse || is_started || is_cancelled
    }

    /// Explorer's "Copy as path" adds quotes.
    fn path(&self) -> &Path {
        Path::new(self.file.trim().trim_matches('"'))
    }

    /// Lets the user choose the file in the desktop's dialog. It blocks, so the replay must not be held.
    pub(in crate::viewer) fn browse(&mut self, desktop: &mut dyn Desktop) {
        match desktop.pick(PathPurpose::Recording, Some(self.path())) {
            Ok(Some(path)) => self.file = path.to_string_lossy().into_owned(),
            Ok(None) => {}
            Err(NoDialog) => self.error = Some("This desktop has no file dialog, so type the path.".to_owned()),
        }
    }

    pub(in crate::viewer) fn start(&self, schema: Arc<Schema>) -> anyhow::Result<Activity> {
        ensure!(!self.path().as_os_str().is_empty(), "New file: it needs a name");
        record::start_for_window(RecordOptions {
            server: parse_server_address(&self.server).map_err(|error| anyhow!("Server: {error}"))?,
            listen: parse_listen_address(&self.listen).map_err(|error| anyhow!("Listen on: {error}"))?,
            output: self.path().to_owned(),
            schema,
            secrets: Secrets::shown_if(self.keeps_secrets),
        })
    }
}

fn field(ui: &mut Ui, label: &str, text: &mut String, help: &str) {
    let label = ui.label(label);
    let edit = ui.add_sized([FIELD_WIDTH, ui.spacing().interact_size.y], TextEdit::singleline(text));
    edit.labelled_by(label.id).on_hover_text(help);
}
