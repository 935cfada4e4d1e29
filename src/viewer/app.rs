//! One frame of the window: take what has arrived, draw, and apply what was asked for.

use std::path::{Path, PathBuf};

use eframe::egui::{self, Frame, Margin, Ui};

use super::action::{Action, Goal, Move, Question};
use super::dialogs::{Dialog, NoDialog, pick};
use super::document::Document;
use super::filter_box::FilterBox;
use super::job::{Job, Workers};
use super::kept::{self, Note};
use super::model::Model;
use super::notices::Subject;
use super::panels::{Canvas, Panels};
use super::view::View;
use super::workspace::Workspace;
use super::{menus, shortcuts, status, theme};
use crate::analysis::Tone;
use crate::capture::{Error, Source};
use crate::protocol::Secrets;
use crate::types::{MessageId, Severity, TimeSpec};
use crate::{regression, sample};

/// How the window starts.
#[derive(Clone, Default)]
pub(crate) struct Options {
    /// Without one, the sample.
    pub(crate) source: Option<Source>,
    pub(crate) goal: Goal,
    pub(crate) follow: bool,
    pub(crate) filter: Option<String>,
    pub(crate) layout: Option<String>,
    pub(crate) schema: Option<PathBuf>,
    pub(crate) game_folder: Option<PathBuf>,
    pub(crate) secrets: Secrets,
    /// The user's folder. Without one nothing is remembered.
    pub(crate) home: Option<PathBuf>,
    /// Saves a picture of the window here, once all is loaded, and ends.
    pub(crate) screenshot: Option<PathBuf>,
    /// In points.
    pub(crate) size: Option<[u32; 2]>,
}

pub(super) struct Viewer {
    pub(super) model: Model,
    pub(super) workspace: Workspace,
    pub(super) panels: Panels,
    /// A capture that takes the open one's place once it has something to show. With no goal it is the same one.
    pub(super) incoming: Option<(Document, Option<Goal>)>,
    pub(super) dialog: Option<Dialog>,
    filter_box: FilterBox,
    expecting: Option<Job<Result<(Severity, String), String>>>,
    is_attached: bool,
}

impl Viewer {
    /// Waits only until the capture is known to be readable. It is for `ctx`, which needs no window yet.
    pub(super) fn new(options: &Options, ctx: &egui::Context) -> anyhow::Result<Self> {
        let (mut workspace, workers) = (Workspace::new(options)?, Workers::new(ctx.clone()));
        let mut goal = options.goal.clone();
        goal.first_use = options.source.is_none() && goal.at.is_none();
        let open = |source| Document::open(source, &workspace.reading, options.follow, &workers);
        let (mut document, mut dialog) = (open(options.source.clone().unwrap_or_else(sample::source)), None);
        match document.wait_until_ready() {
            Err(Error::Several { captures, .. }) if options.screenshot.is_none() => {
                dialog = Some(Dialog::chooser(&document.source, captures));
                document = Document::open(sample::source(), &workspace.reading, false, &workers);
                goal = Goal { first_use: true, ..Goal::default() };
                document.wait_until_ready()?;
            }
            outcome => outcome?,
        }
        let mut model = Model::new(document, goal, options.secrets, options.home.as_deref(), workers);
        let shared = model.document.replay.clone();
        model.set_filter(options.filter.clone().unwrap_or_default(), &shared.read());
        if let Some(error) = &model.filter_error {
            anyhow::bail!("the filter has a mistake: {}", error.pointed(&model.filter_text));
        }
        greet(&mut model, &mut workspace, options.screenshot.is_none());
        let (panels, filter_box) = (Panels::new(Canvas::default()), FilterBox::default());
        Ok(Self { model, workspace, panels, incoming: None, dialog, filter_box, expecting: None, is_attached: false })
    }

    /// Whether nothing is left to load or work out.
    pub(super) fn is_settled(&self) -> bool {
        let is_loading = self.incoming.is_some() || self.workspace.is_reading_new || self.model.document.is_loading();
        let is_idle = self.model.document.replay.is_scanned() && self.model.workers.are_idle();
        !is_loading && is_idle && !self.panels.is_loading()
    }

    pub(super) fn ui(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();
        if !std::mem::replace(&mut self.is_attached, true) {
            theme::install(&ctx);
            self.workspace.attach(&ctx);
            self.set_title(&ctx);
            // Fonts and styles take hold in the next pass.
            return ctx.request_repaint();
        }
        self.poll(&ctx);
        let mut asked = if self.dialog.is_none() { shortcuts::pressed(&ctx) } else { Vec::new() };
        let dropped = ctx.input(|input| input.raw.dropped_files.first().map(|file| Source::new(file.path())));
        asked.extend(dropped.map(|source| Action::Open(source, Goal::default())));
        asked.into_iter().for_each(|action| self.apply(action, &ctx));
        let actions = self.draw(ui);
        if !actions.is_empty() || self.model.playback.is_playing() {
            ctx.request_repaint();
        }
        actions.into_iter().for_each(|action| self.apply(action, &ctx));
    }

    fn poll(&mut self, ctx: &egui::Context) {
        self.workspace.poll(ctx);
        if self.workspace.is_reading_new && self.incoming.as_ref().is_none_or(|incoming| incoming.1.is_none()) {
            self.incoming =
                self.model.document.read_again(&self.workspace.reading, &self.model.workers).zip(Some(None));
            self.workspace.is_reading_new = self.incoming.is_none();
        }
        if let Some((document, goal)) = self.incoming.take() {
            self.poll_incoming(document, goal, ctx);
        }
        if let Some(error) = self.model.document.poll() {
            self.workspace.notices.tell(
                Subject::Capture,
                Severity::Error,
                format!("{error}\nWhat was read stays open."),
            );
        }
        self.model.index.poll();
        match self.expecting.as_ref().and_then(|job| job.take().next()) {
            Some(Ok((severity, text))) => self.workspace.notices.tell(Subject::Expectation, severity, text),
            Some(Err(error)) => self.workspace.notices.tell(Subject::Expectation, Severity::Error, error),
            None => {}
        }
    }

    fn poll_incoming(&mut self, mut document: Document, goal: Option<Goal>, ctx: &egui::Context) {
        match (document.poll().filter(|_| !document.is_ready), goal) {
            (Some(Error::Several { captures, .. }), _) => {
                self.dialog = Some(Dialog::chooser(&document.source, captures))
            }
            (Some(error), _) => self.workspace.notices.tell(Subject::Capture, Severity::Error, error),
            (None, Some(goal)) if document.is_ready => {
                let (old, home) = (&self.model, self.workspace.home.as_deref());
                let mut model = Model::new(document, goal, old.secrets, home, old.workers.clone());
                let shared = model.document.replay.clone();
                model.set_filter(old.filter_text.clone(), &shared.read());
                greet(&mut model, &mut self.workspace, true);
                self.model = model;
                self.panels.reset();
                self.set_title(ctx);
            }
            (None, None) if !document.is_loading() => {
                self.model.replace_document(document);
                self.panels.forget_replay();
            }
            (None, goal) => self.incoming = Some((document, goal)),
        }
    }

    fn set_title(&self, ctx: &egui::Context) {
        let name = Path::new(self.model.document.source.name()).file_name().unwrap_or_default().to_string_lossy();
        ctx.send_viewport_cmd(egui::ViewportCommand::Title(format!("{} – acreplay", crate::types::printable(&name))));
    }

    fn draw(&mut self, ui: &mut Ui) -> Vec<Action> {
        let shared = self.model.document.replay.clone();
        let replay = shared.read();
        if let Err(error) = self.model.pursue_goal(&replay) {
            self.workspace.notices.tell(Subject::Goal, Severity::Warning, error);
        }
        self.model.play(&replay, ui.input(|input| input.time));
        let comparison = self.panels.comparison();
        let view = View::new(&self.model, &replay, comparison.as_deref(), ui);

        let bar = Frame::NONE.fill(view.palette.frame).inner_margin(Margin::symmetric(8, 4));
        egui::Panel::top("menus").frame(bar).show_separator_line(false).show(ui, |ui| {
            egui::MenuBar::new().ui(ui, |ui| {
                menus::show(ui, &view, &self.workspace);
                self.filter_box.show(ui, &view);
            });
            self.filter_box.show_error(ui, &view);
        });
        self.workspace.notices.show(ui);
        let incoming = self.incoming.as_ref().map(|incoming| &incoming.0);
        let status = egui::Panel::bottom("status").frame(bar.inner_margin(Margin::symmetric(8, 2)));
        status.show_separator_line(false).show(ui, |ui| status::show(ui, &view, incoming));
        egui::CentralPanel::default().frame(bar.inner_margin(Margin::symmetric(4, 0))).show(ui, |ui| {
            self.panels.show(ui, &mut self.workspace.tree, &view);
        });
        self.dialog.take_if(|dialog| !dialog.show(ui.ctx(), &view));
        super::dialogs::show_drop_target(ui);
        view.into_actions()
    }

    pub(super) fn apply(&mut self, action: Action, ctx: &egui::Context) {
        let browse = || rfd::FileDialog::new();
        match action {
            Action::Move(change) => self.apply_move(change),
            Action::Open(source, goal) => {
                let document = Document::open(source, &self.workspace.reading, false, &self.model.workers);
                (self.incoming, self.workspace.is_reading_new) = (Some((document, Some(goal))), false);
            }
            Action::OpenSample => {
                self.apply(Action::Open(sample::source(), Goal { first_use: true, ..Goal::default() }), ctx);
            }
            Action::BrowseForCapture => {
                let near = self.workspace.settings.recent.first().and_then(|last| last.parent());
                let dialog =
                    near.into_iter().fold(browse().set_title("Open a capture"), rfd::FileDialog::set_directory);
                match pick(|| dialog.pick_file()) {
                    Ok(Some(path)) => self.apply(Action::Open(Source::new(path), Goal::default()), ctx),
                    Ok(None) => {}
                    Err(NoDialog) => self.apply(Action::Ask(Question::OpenPath), ctx),
                }
            }
            Action::BrowseForGameFolder => {
                match pick(|| browse().set_title("The folder with client_portal.dat").pick_folder()) {
                    Ok(Some(folder)) => self.workspace.use_game_folder(Some(folder), ctx),
                    Ok(None) => {}
                    Err(NoDialog) => self.apply(Action::Ask(Question::GameFolder), ctx),
                }
            }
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
            Action::Reveal(pane) => kept::reveal(&mut self.workspace.tree, pane),
            Action::UseLayout(source) => self.workspace.use_layout(source, ctx),
            Action::SetTheme(theme) => self.workspace.set_theme(theme, ctx),
            Action::Expect(message) => self.expect(message),
            Action::Quit => ctx.send_viewport_cmd(egui::ViewportCommand::Close),
        }
    }

    fn apply_move(&mut self, change: Move) {
        let shared = self.model.document.replay.clone();
        let is_note = matches!(change, Move::ChangeNote(..) | Move::ToggleBookmark);
        let outcome = self.model.apply(change, &shared.read());
        if is_note {
            self.workspace.notices.report(Subject::Notes, outcome);
        }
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
                self.apply_move(Move::Jump(cursor, None));
            }
            // Explorer's "Copy as path" adds quotes.
            Question::OpenPath => {
                self.apply(Action::Open(Source::new(text.trim().trim_matches('"')), Goal::default()), ctx)
            }
            Question::GameFolder => self.workspace.use_game_folder(Some(text.trim().trim_matches('"').into()), ctx),
            Question::LayoutName => self.workspace.save_layout(text, ctx)?,
            Question::NoteText(old) => {
                let mut new =
                    old.clone().unwrap_or_else(|| Note::new(self.model.cursor, self.model.selected, String::new()));
                new.text = text.trim().to_owned();
                self.apply_move(Move::ChangeNote(old.clone(), Some(new)));
            }
        }
        Ok(())
    }

    fn expect(&mut self, message: MessageId) {
        let (document, id) = (&self.model.document, self.model.session);
        let (source, shared) = (document.source.clone(), document.replay.clone());
        let all = &self.model.index.report.interactions;
        let interaction = all.get(all.partition_point(|it| it.start.message < message));
        let is_bad = interaction.is_some_and(|it| it.outcome.tone() == Tone::Bad);
        self.expecting = Some(self.model.workers.spawn(move |outlet| {
            let replay = shared.read();
            let session = replay.session_or_empty(id);
            let Some(&used) = session.uses().iter().find(|used| used.cursor.message == message) else {
                return outlet.send(Err("An expectation can be written only from a Use.".to_owned()));
            };
            let added = regression::expect_use(&source, session, used).map_err(|error| error.to_string());
            outlet.send(added.map(|added| {
                let text = format!("The expectation is in {}:\n{}", added.path.display(), added.text.trim_end());
                let caution = "\nThis Use did not end well, so what is now expected may hold a fault. Edit it if so.";
                if is_bad { (Severity::Warning, text + caution) } else { (Severity::Note, text) }
            }));
        }));
    }
}

/// What follows the opening of a capture.
fn greet(model: &mut Model, workspace: &mut Workspace, remember: bool) {
    [Subject::Capture, Subject::Goal, Subject::Notes].into_iter().for_each(|subject| workspace.notices.clear(subject));
    let problems = model.load_notes();
    if !problems.is_empty() {
        workspace.notices.tell(Subject::Notes, Severity::Warning, problems.join("\n"));
    }
    let source = &model.document.source;
    if let Some(path) =
        std::path::absolute(source.name()).ok().filter(|_| remember && !sample::is(source) && !source.is_pipe())
    {
        workspace.change_settings(|settings| settings.remember(&path));
    }
}
