//! Runs the filter over every capture in a folder or archive.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{self, Key, TextEdit, Ui};

use crate::analysis::{Filter, Mentions, Scan, ScanDetail, Summarizer, Summary, Warnings};
use crate::assets::Assets;
use crate::capture::Source;
use crate::ingest::CaptureSet;
use crate::protocol::Schema;
use crate::transport::MessageBatch;
use crate::types::{MessageHeader, counted, printable};
use crate::viewer::StartPoint;
use crate::viewer::action::{Action, ModelAction};
use crate::viewer::desktop::PathPurpose;
use crate::viewer::task::{Task, TaskSender};
use crate::viewer::view::View;
use crate::viewer::widgets::{Column, Table, hint, toolbar};
use crate::world::Replay;

const COLUMNS: [Column; 6] = [
    Column::flexible("Capture", 1.0),
    Column::number("Time", 80.0),
    Column::number("Frame", 66.0).hidden_below(420.0),
    Column::fixed("Type", 96.0),
    Column::fixed("Entity", 64.0),
    Column::flexible("Summary", 1.6).hidden_below(520.0),
];
/// The search stops here, and says so.
const MOST_HITS: usize = 1_000_000;

struct Hit {
    source: Arc<Source>,
    header: MessageHeader,
    name: String,
    entity: String,
    summary: String,
}

enum SearchUpdate {
    /// Hits, and the share of the bytes that has been read.
    Hits(Vec<Hit>, f32),
    /// A sentence that sums up the search, and one for each file that could not be read.
    Done(String, Vec<String>),
}

#[derive(Default)]
pub(super) struct Search {
    table: Table,
    folder: String,
    pub(super) is_offered_focus: bool,
    task: Option<Task<SearchUpdate>>,
    hits: Vec<Hit>,
    progress: f32,
    outcome: Option<(String, Vec<String>)>,
    chosen: Option<usize>,
}

impl Search {
    pub(super) fn set_folder(&mut self, folder: &Path) {
        self.folder = folder.display().to_string();
    }

    pub(super) fn show(&mut self, ui: &mut Ui, view: &View<'_>) {
        for update in self.task.iter().flat_map(Task::take).collect::<Vec<_>>() {
            match update {
                SearchUpdate::Hits(hits, progress) => {
                    self.hits.extend(hits);
                    self.progress = progress;
                }
                SearchUpdate::Done(summary, failures) => {
                    self.task = None;
                    self.outcome = Some((summary, failures));
                }
            }
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        toolbar(ui, |ui| self.controls(ui, view));
        if let Some((summary, failures)) = &self.outcome {
            toolbar(ui, |ui| {
                ui.weak(summary);
                if !failures.is_empty() {
                    let text = format!("{} could not be read", counted(failures.len(), "file"));
                    ui.colored_label(view.palette.warning, text)
                        .on_hover_text(failures[..failures.len().min(20)].join("\n"));
                }
            });
        }
        if self.hits.is_empty() {
            if self.task.is_none() && self.outcome.is_none() {
                hint(ui, "Write a filter above, name a folder or an archive, and search every capture in it.");
            }
            return;
        }
        self.table.show(ui, &COLUMNS, self.hits.len(), self.chosen, |row| {
            let Hit { source, header, name, entity, summary } = &self.hits[row.index];
            let short =
                source.name().strip_prefix(self.folder.trim()).filter(|rest| !rest.is_empty()).unwrap_or(source.name());
            row.text(printable(short.trim_start_matches(['/', '\\'])), view.palette.text);
            row.mono(header.time, view.palette.text);
            row.mono(header.frame, view.palette.weak);
            row.text(name, view.palette.text);
            row.text(entity, view.palette.text);
            row.text(summary, view.palette.weak);
            if row.clicked() {
                self.chosen = Some(row.index);
                let is_open =
                    source.name() == view.model.document.source.name() && header.session == view.model.session;
                match view.replay.cursor_after(header.id).filter(|_| is_open) {
                    Some(cursor) => view.ask(ModelAction::Jump(cursor, None)),
                    None => view.ask(Action::Open(Source::clone(source), StartPoint::message(header.id))),
                }
            }
        });
    }

    fn controls(&mut self, ui: &mut Ui, view: &View<'_>) {
        let edit = TextEdit::singleline(&mut self.folder).hint_text("A folder or an archive");
        let edit =
            ui.add(edit.desired_width((ui.available_width() - 170.0).max(80.0))).accessible_name("Folder to search");
        if std::mem::take(&mut self.is_offered_focus) && self.folder.is_empty() {
            edit.request_focus();
        }
        view.button(ui, "Browse…", Action::Browse(PathPurpose::SearchFolder));
        if self.task.is_some() {
            if ui.button("Cancel").clicked() {
                self.task = None;
                self.outcome = Some((format!("Cancelled after {}.", counted(self.hits.len(), "hit")), Vec::new()));
            }
            ui.add(egui::ProgressBar::new(self.progress).desired_height(4.0));
            return;
        }
        let filter =
            view.model.filter.as_ref().filter(|_| view.model.filter_error.is_none() && !self.folder.trim().is_empty());
        let needs = match filter.is_some_and(Filter::needs_packets) {
            true => "It searches messages. For the keys of packets, use `acreplay packets`",
            false => "It needs a filter and a folder",
        };
        let filter = filter.filter(|filter| !filter.needs_packets());
        let button = ui.add_enabled(filter.is_some(), egui::Button::new("Search all"));
        let is_asked = button.on_disabled_hover_text(needs).clicked()
            || (edit.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)));
        if let Some(filter) = filter.filter(|_| is_asked) {
            let folder = PathBuf::from(self.folder.trim());
            let filter = filter.clone();
            let schema = view.replay.schema().clone();
            self.hits = Vec::new();
            self.table = Table::default();
            self.progress = 0.0;
            self.outcome = None;
            self.chosen = None;
            self.task =
                Some(view.model.workers.spawn(move |task_sender| search(&folder, &filter, &schema, task_sender)));
        }
    }
}

fn search(folder: &Path, filter: &Filter, schema: &Arc<Schema>, task_sender: &TaskSender<SearchUpdate>) {
    let captures = CaptureSet::new(&[folder]);
    let summarizer = Summarizer::new(schema);
    // No world is replayed here, so a summary comes with guids, and the scan supplies their names.
    let no_world = Replay::empty(schema.clone(), Assets::stand_ins());
    let hits_in = |source: &Source, batch: &MessageBatch, mentions: &Mentions, _: &mut Warnings| {
        let source = Arc::new(source.clone());
        Vec::from_iter(batch.messages().map(|(header, bytes)| {
            let message = schema.identify(header.direction, bytes);
            let name_of = |guid| mentions.name(header.id, guid).map(printable);
            let Summary { entity, mut text } = summarizer.summarize(&no_world, &header, bytes);
            message
                .guids(|guid| name_of(guid).into_iter().for_each(|name| text = text.replace(&guid.to_string(), &name)));
            let entity =
                entity.map(|guid| name_of(guid).map_or_else(|| guid.to_string(), Into::into)).unwrap_or_default();
            Hit { source: source.clone(), header, name: message.name().to_owned(), entity, summary: text }
        }))
    };
    let mut count = 0;
    let outcome = Scan { captures: &captures, session: None, filter: Some(filter) }.run(
        ScanDetail::Entities,
        hits_in,
        |hits, _| {
            count += hits.len();
            let progress = captures.progress();
            task_sender.send(SearchUpdate::Hits(
                hits,
                progress.read as f32 / progress.total.unwrap_or(u64::MAX).max(1) as f32,
            ));
            if task_sender.is_cancelled() || count >= MOST_HITS { Err(()) } else { Ok(()) }
        },
    );
    let hits = counted(count, "hit");
    task_sender.send(match outcome {
        Ok(tally) => {
            let failures = tally.failed.iter().chain(&tally.passed_over).map(ToString::to_string).collect();
            SearchUpdate::Done(format!("{hits} in {}.", counted(tally.read, "capture")), failures)
        }
        Err(()) => SearchUpdate::Done(format!("Stopped at {hits}; narrow the filter."), Vec::new()),
    });
}
