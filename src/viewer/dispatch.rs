//! Carrying out the actions that panels, menus and keys ask for.

use std::path::PathBuf;

use eframe::egui;

use super::action::{Action, ModelAction, Question};
use super::desktop::{NoDialog, PathPurpose};
use super::dialogs::Dialog;
use super::document::Document;
use super::live::{Live, RecordForm};
use super::notices::NoticeTopic;
use super::saved::{Note, SavedFilter, SettingsChange};
use super::{StartPoint, Viewer, panels};
use crate::analysis::Tone;
use crate::capture::Source;
use crate::types::{MessageId, Severity, TimeSpec};
use crate::{regression, sample};

impl Viewer {
    pub(super) fn apply(&mut self, action: Action, ctx: &egui::Context) {
        match action {
            Action::Model(change) => self.apply_to_model(change),
            Action::Open(source, start_point) => self.open(source, start_point, false),
            Action::Follow(source) => self.open(source, StartPoint::default(), true),
            Action::AskToRecord => {
                self.dialog = Some(Dialog::Record(RecordForm::new(self.workspace.settings.recent.first())));
            }
            Action::BrowseForRecording(mut form) => {
                form.browse(&mut *self.desktop);
                self.dialog = Some(Dialog::Record(form));
            }
            Action::Record(form) => self.record(form),
            Action::StopLive => self.live.iter_mut().for_each(Live::stop),
            Action::DismissLive => self.live = None,
            Action::OpenSample => {
                self.apply(
                    Action::Open(sample::source(), StartPoint { first_use: true, ..StartPoint::default() }),
                    ctx,
                );
            }
            Action::Browse(purpose) => self.browse(purpose, ctx),
            Action::ChangeSettings(change) => self.workspace.change_settings(|settings| settings.apply(change.clone())),
            Action::UseGameFolder(folder) => self.workspace.use_game_folder(folder, ctx),
            Action::StopLoading if self.incoming.is_some() => self.incoming = None,
            Action::StopLoading => self.model.document.stop(),
            Action::Ask(question) => self.dialog = Some(Dialog::question(question, None, String::new())),
            Action::Answer(question, text) => {
                if let Err(error) = self.answer(&question, &text, ctx) {
                    self.dialog = Some(Dialog::question(question, Some(error), text));
                }
            }
            Action::ShowShortcuts => self.dialog = Some(Dialog::Shortcuts),
            Action::FocusFilter => self.filter_box.focus(),
            Action::Reveal(pane) => {
                panels::reveal(&mut self.workspace.tree, pane);
                self.panels.offer_focus(pane);
            }
            Action::UseLayout(source) => self.workspace.use_layout(source, ctx),
            Action::SetTheme(theme) => self.workspace.set_theme(theme, ctx),
            Action::Expect(message) => self.save_expectation(message),
            Action::Quit => ctx.send_viewport_cmd(egui::ViewportCommand::Close),
        }
    }

    fn open(&mut self, source: Source, start_point: StartPoint, follows: bool) {
        let document = Document::open(source, &self.workspace.inputs, follows, &self.model.workers);
        self.incoming = Some((document, Some(start_point)));
        self.workspace.needs_reload = false;
    }

    fn record(&mut self, mut form: RecordForm) {
        match form.start(self.workspace.inputs.schema.clone()) {
            Ok(activity) => {
                self.open(activity.source.clone(), StartPoint::default(), true);
                self.workspace.notices.clear(NoticeTopic::Live);
                self.live = Some(Live::new(activity));
            }
            Err(error) => {
                form.error = Some(format!("{error:#}"));
                self.dialog = Some(Dialog::Record(form));
            }
        }
    }

    fn apply_to_model(&mut self, change: ModelAction) {
        let shared = self.model.document.replay.clone();
        let is_note = matches!(change, ModelAction::ChangeNote(..) | ModelAction::ToggleBookmark);
        let sets_filter = matches!(change, ModelAction::SetFilter(_));
        let outcome = self.model.apply(change, &shared.read());
        let text = self.model.filter_text.trim();
        if sets_filter && !text.is_empty() && self.model.filter_error.is_none() {
            self.workspace.change_settings(|settings| settings.apply(SettingsChange::UseFilter(text.to_owned())));
        }
        if is_note {
            self.workspace.notices.report(NoticeTopic::Notes, outcome);
        }
    }

    /// Asks for a path: in the desktop's dialog, or else in one of our own.
    fn browse(&mut self, purpose: PathPurpose, ctx: &egui::Context) {
        let suggested =
            if let PathPurpose::Export(kind) = purpose { Some(kind.suggested_path(&self.model)) } else { None };
        let near = suggested.as_ref().or(self.workspace.settings.recent.first());
        let (path, error) = match self.desktop.pick(purpose, near.map(PathBuf::as_path)) {
            Ok(None) => return,
            Ok(Some(path)) => match self.use_path(purpose, path.clone(), ctx) {
                Ok(()) => return,
                Err(error) => (path, Some(error)),
            },
            Err(NoDialog) => (suggested.unwrap_or_default(), None),
        };
        self.dialog = Some(Dialog::question(Question::Path(purpose), error, path.display().to_string()));
    }

    fn use_path(&mut self, purpose: PathPurpose, path: PathBuf, ctx: &egui::Context) -> Result<(), String> {
        match purpose {
            PathPurpose::Capture => self.apply(Action::Open(Source::new(path), StartPoint::default()), ctx),
            PathPurpose::GameFolder => self.workspace.use_game_folder(Some(path), ctx),
            PathPurpose::SearchFolder => self.panels.search_in(&path),
            PathPurpose::OldSchema => self.panels.compare_with_schema(path),
            PathPurpose::OtherCapture => self.panels.compare_with_capture(path),
            // The recording's form asks for its own path.
            PathPurpose::Recording => {}
            PathPurpose::Export(kind) => self.start_export(kind, path)?,
        }
        Ok(())
    }

    fn answer(&mut self, question: &Question, text: &str, ctx: &egui::Context) -> Result<(), String> {
        match question {
            Question::GoTo => {
                let cursor = {
                    let replay = self.model.document.replay.read();
                    let cursor = replay.resolve(text.parse::<TimeSpec>()?)?;
                    if cursor.time > replay.end() {
                        return Err(format!("the capture ends at {} s", replay.end()));
                    }
                    cursor
                };
                self.apply_to_model(ModelAction::Jump(cursor, None));
            }
            Question::Path(purpose) => {
                // Explorer's "Copy as path" adds quotes.
                let path = PathBuf::from(text.trim().trim_matches('"'));
                // The desktop's dialog asks before it replaces a file.
                if matches!(purpose, PathPurpose::Export(_)) && path.exists() {
                    return Err(format!("{} exists; choose another name", path.display()));
                }
                self.use_path(*purpose, path, ctx)?;
            }
            Question::ColumnPath => {
                panels::check_column(text.trim(), &self.model)?;
                self.apply(SettingsChange::AddColumn(text.trim().to_owned()).into(), ctx);
            }
            Question::FilterName if text.trim().is_empty() => return Err("a filter needs a name".to_owned()),
            Question::FilterName => {
                let filter = SavedFilter { name: text.trim().to_owned(), text: self.model.filter_text.clone() };
                self.apply(SettingsChange::SaveFilter(filter).into(), ctx);
            }
            Question::LayoutName => self.workspace.save_layout(text, ctx)?,
            Question::NoteText(old) => {
                let mut new =
                    old.clone().unwrap_or_else(|| Note::new(self.model.cursor, self.model.selected, String::new()));
                new.text = text.trim().to_owned();
                self.apply_to_model(ModelAction::ChangeNote(old.clone(), Some(new)));
            }
        }
        Ok(())
    }

    fn save_expectation(&mut self, message: MessageId) {
        let document = &self.model.document;
        let id = self.model.session;
        let source = document.source.clone();
        let shared = document.replay.clone();
        let all = &self.model.index.report.interactions;
        let interaction = all.get(all.partition_point(|it| it.start.message < message));
        let is_bad = interaction.is_some_and(|it| it.outcome.tone() == Tone::Bad);
        self.expectation_task = Some(self.model.workers.spawn(move |task_sender| {
            let replay = shared.read();
            let session = replay.session_or_empty(id);
            let Some(&used) = session.uses().iter().find(|used| used.cursor.message == message) else {
                return task_sender.send(Err("An expectation can be written only from a Use.".to_owned()));
            };
            let added = regression::expect_use(&source, session, used).map_err(|error| error.to_string());
            task_sender.send(added.map(|added| {
                let text = format!("The expectation is in {}:\n{}", added.path.display(), added.text.trim_end());
                let caution = "\nThis Use did not end well, so what is now expected may hold a fault. Edit it if so.";
                if is_bad { (Severity::Warning, text + caution) } else { (Severity::Note, text) }
            }));
        }));
    }
}
