//! One frame of the window: take what has arrived, draw, and apply what was asked for.

use std::path::{Path, PathBuf};

use eframe::egui::{self, Frame, Margin, Ui};

use super::action::Action;
use super::client_check::ClientCheck;
use super::desktop::{Desktop, NoDesktop};
use super::dialogs::Dialog;
use super::document::Document;
use super::export::Export;
use super::filter_box::FilterBox;
use super::live::{self, Live};
use super::memory::Memory;
use super::model::Model;
use super::notices::NoticeTopic;
use super::panels::Panels;
use super::task::{Task, Workers};
use super::view::View;
use super::workspace::Workspace;
use super::{StartPoint, menus, shortcuts, status, theme};
use crate::capture::{Error, Source};
use crate::live::{Activity, ActivityKind};
use crate::protocol::Secrets;
use crate::regression::verify::ClientUnderTest;
use crate::sample;
use crate::types::Severity;

/// How the window starts.
#[derive(Clone, Default)]
pub(crate) struct Options {
    /// Without one, the sample.
    pub(crate) source: Option<Source>,
    pub(crate) start_point: StartPoint,
    pub(crate) follow: bool,
    /// The relay that writes the source, or the server that plays it.
    pub(crate) activity: Option<Activity>,
    pub(crate) filter: Option<String>,
    pub(crate) layout: Option<String>,
    pub(crate) schema: Option<PathBuf>,
    pub(crate) game_folder: Option<PathBuf>,
    pub(crate) secrets: Secrets,
    /// The user's client, to show beside the replay.
    pub(crate) client: Option<ClientUnderTest>,
    /// The user's folder. Without one nothing is remembered.
    pub(crate) home: Option<PathBuf>,
    /// Saves a picture of the window here, once all is loaded, and ends.
    pub(crate) screenshot: Option<PathBuf>,
    /// In points.
    pub(crate) size: Option<[u32; 2]>,
}

impl Options {
    pub(crate) fn showing(activity: Activity) -> Self {
        Self {
            source: Some(activity.source.clone()),
            start_point: live::start_point(&activity),
            follow: matches!(activity.kind, ActivityKind::Record(_)),
            activity: Some(activity),
            ..Self::default()
        }
    }
}

pub(super) struct Viewer {
    pub(super) model: Model,
    pub(super) workspace: Workspace,
    pub(super) panels: Panels,
    /// A capture that replaces the open one once it has something to show. With no start point, it is the open capture
    /// being read again under another schema or other game files.
    pub(super) incoming: Option<(Document, Option<StartPoint>)>,
    pub(super) dialog: Option<Dialog>,
    pub(super) live: Option<Live>,
    pub(super) filter_box: FilterBox,
    /// The task that writes an expectation. Its result is a notice, or an error.
    pub(super) expectation_task: Option<Task<Result<(Severity, String), String>>>,
    client: Option<ClientCheck>,
    pub(super) export: Option<Export>,
    pub(super) memory: Memory,
    pub(super) desktop: Box<dyn Desktop>,
    /// Whether the first frame has installed the theme and the file watches.
    is_attached: bool,
}

impl Viewer {
    /// Waits only until the capture is known to be readable. `ctx` need not have a window yet.
    pub(super) fn new(options: &Options, ctx: &egui::Context) -> anyhow::Result<Self> {
        let mut workspace = Workspace::new(options)?;
        let workers = Workers::new(ctx.clone());
        let mut start_point = options.start_point.clone();
        start_point.first_use = options.source.is_none() && start_point.at.is_none();
        let open = |source| Document::open(source, &workspace.inputs, options.follow, &workers);
        let mut document = open(options.source.clone().unwrap_or_else(sample::source));
        let mut dialog = None;
        match document.wait_until_ready() {
            Err(Error::Several { captures, .. }) if options.screenshot.is_none() => {
                dialog = Some(Dialog::chooser(&document.source, captures));
                document = Document::open(sample::source(), &workspace.inputs, false, &workers);
                start_point = StartPoint { first_use: true, ..StartPoint::default() };
                document.wait_until_ready()?;
            }
            outcome => outcome?,
        }
        let mut model = Model::new(document, start_point, options.secrets, options.home.as_deref(), workers);
        if let Some(Activity { kind: ActivityKind::Serve(serving), .. }) = &options.activity {
            model.playback.speed = serving.speed;
        }
        let shared = model.document.replay.clone();
        model.set_filter(options.filter.clone().unwrap_or_default(), &shared.read());
        if let Some(error) = &model.filter_error {
            anyhow::bail!("the filter has a mistake: {}", error.pointed(&model.filter_text));
        }
        on_capture_opened(&mut model, &mut workspace, options.screenshot.is_none());
        let client = options.client.clone().map(|client| ClientCheck::new(client, ctx, &mut workspace.notices));
        Ok(Self {
            client,
            model,
            workspace,
            panels: Panels::default(),
            incoming: None,
            dialog,
            live: options.activity.clone().map(Live::new),
            filter_box: FilterBox::default(),
            expectation_task: None,
            export: None,
            memory: Memory::new(options.home.is_some() && options.screenshot.is_none()),
            desktop: Box::new(NoDesktop),
            is_attached: false,
        })
    }

    /// Whether nothing is left to load or work out.
    pub(super) fn is_settled(&self) -> bool {
        let is_loading = self.incoming.is_some() || self.workspace.needs_reload || self.model.document.is_loading();
        let is_idle = self.model.document.replay.is_scanned() && self.model.workers.are_idle();
        !is_loading
            && is_idle
            && !self.client.as_ref().is_some_and(ClientCheck::is_running)
            && !self.panels.is_loading()
    }

    pub(super) fn ui(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();
        if !std::mem::replace(&mut self.is_attached, true) {
            theme::install(&ctx);
            self.workspace.attach(&ctx);
            self.set_title(&ctx);
            // egui applies new fonts and styles only in the next pass.
            return ctx.request_repaint();
        }
        self.poll(&ctx);
        let mut asked = if self.dialog.is_none() { shortcuts::pressed(&ctx) } else { Vec::new() };
        let dropped = ctx.input(|input| input.raw.dropped_files.first().map(|file| Source::new(file.path())));
        asked.extend(dropped.map(|source| Action::Open(source, StartPoint::default())));
        asked.into_iter().for_each(|action| self.apply(action, &ctx));
        let actions = self.draw(ui);
        self.remember_soon(&ctx);
        if !actions.is_empty() || self.model.playback.is_playing() {
            ctx.request_repaint();
        }
        actions.into_iter().for_each(|action| self.apply(action, &ctx));
        // Last, so that a served client is sent a step in the frame that makes it.
        if let Some(live) = &mut self.live {
            live.poll(&mut self.model, &mut self.workspace.notices, &ctx);
        }
    }

    fn poll(&mut self, ctx: &egui::Context) {
        self.workspace.poll(ctx);
        if self.workspace.needs_reload && self.incoming.as_ref().is_none_or(|incoming| incoming.1.is_none()) {
            let again = self.model.document.read_again(&self.workspace.inputs, &self.model.workers);
            self.incoming = again.map(|document| (document, None));
            self.workspace.needs_reload = self.incoming.is_none();
        }
        if let Some((document, start_point)) = self.incoming.take() {
            self.poll_incoming(document, start_point, ctx);
        }
        if let Some(error) = self.model.document.poll() {
            self.workspace.notices.tell(
                NoticeTopic::Capture,
                Severity::Error,
                format!("{error}\nWhat was read stays open."),
            );
        }
        self.model.index.poll();
        // The start point can still change the session.
        if let Some(client) = self.client.as_mut().filter(|_| self.model.start_point.is_none()) {
            client.poll(&self.model, ctx, &mut self.workspace.notices);
        }
        self.poll_export();
        match self.expectation_task.as_ref().and_then(|task| task.take().next()) {
            Some(Ok((severity, text))) => self.workspace.notices.tell(NoticeTopic::Expectation, severity, text),
            Some(Err(error)) => self.workspace.notices.tell(NoticeTopic::Expectation, Severity::Error, error),
            None => {}
        }
    }

    fn poll_incoming(&mut self, mut document: Document, start_point: Option<StartPoint>, ctx: &egui::Context) {
        match (document.poll().filter(|_| !document.is_ready), start_point) {
            (Some(Error::Several { captures, .. }), _) => {
                self.dialog = Some(Dialog::chooser(&document.source, captures))
            }
            (Some(error), _) => self.workspace.notices.tell(NoticeTopic::Capture, Severity::Error, error),
            (None, Some(start_point)) if document.is_ready => {
                // The new capture's cursor means nothing to the server.
                self.live.take_if(|live| live.is_serving()).iter_mut().for_each(Live::stop);
                self.remember();
                let old = &self.model;
                let home = self.workspace.home.as_deref();
                let mut model = Model::new(document, start_point, old.secrets, home, old.workers.clone());
                let shared = model.document.replay.clone();
                model.set_filter(old.filter_text.clone(), &shared.read());
                on_capture_opened(&mut model, &mut self.workspace, true);
                self.model = model;
                self.client = self.client.take().and_then(|client| client.restarted(true));
                self.panels.reset();
                self.set_title(ctx);
            }
            (None, None) if !document.is_loading() => {
                self.model.replace_document(document);
                self.client = self.client.take().and_then(|client| client.restarted(false));
                self.panels.forget_replay();
            }
            (None, start_point) => self.incoming = Some((document, start_point)),
        }
    }

    fn set_title(&self, ctx: &egui::Context) {
        let name = Path::new(self.model.document.source.name()).file_name().unwrap_or_default().to_string_lossy();
        ctx.send_viewport_cmd(egui::ViewportCommand::Title(format!("{} – acreplay", crate::types::printable(&name))));
    }

    fn draw(&mut self, ui: &mut Ui) -> Vec<Action> {
        let shared = self.model.document.replay.clone();
        let replay = shared.read();
        if let Err(error) = self.model.go_to_start_point(&replay) {
            self.workspace.notices.tell(NoticeTopic::StartPoint, Severity::Warning, error);
        }
        self.model.play(&replay, ui.input(|input| input.time));
        let comparison = self.panels.comparison();
        let mut view = View::new(&self.model, &self.workspace.settings, &replay, comparison.as_deref(), ui);
        view.client = self.client.as_ref();

        let bar = Frame::NONE.fill(view.palette.frame).inner_margin(Margin::symmetric(8, 4));
        egui::Panel::top("menus").frame(bar).show_separator_line(false).show(ui, |ui| {
            egui::MenuBar::new().ui(ui, |ui| {
                let busy = menus::Busy {
                    is_live: self.live.as_ref().is_some_and(Live::is_running),
                    is_exporting: self.export.is_some(),
                };
                menus::show(ui, &view, &self.workspace, busy);
                self.filter_box.show(ui, &view);
            });
            self.filter_box.show_error(ui, &view);
        });
        if let Some(live) = &self.live {
            live.show(ui, &view);
        }
        self.workspace.notices.show(ui);
        self.export.take_if(|export| export.show(ui, &view));
        let incoming = self.incoming.as_ref().map(|incoming| &incoming.0);
        let status = egui::Panel::bottom("status").frame(bar.inner_margin(Margin::symmetric(8, 2)));
        status.show_separator_line(false).show(ui, |ui| status::show(ui, &view, incoming));
        egui::CentralPanel::default().frame(bar.inner_margin(Margin::symmetric(4, 0))).show(ui, |ui| {
            self.panels.show(ui, &mut self.workspace.tree, &view);
        });
        self.dialog.take_if(|dialog| !dialog.show(ui.ctx(), &view));
        super::drop_target::show(ui);
        view.into_actions()
    }
}

/// Clears the last capture's notices and loads this one's notes and place. With `remember`, it joins the recent files.
fn on_capture_opened(model: &mut Model, workspace: &mut Workspace, remember: bool) {
    [NoticeTopic::Capture, NoticeTopic::StartPoint, NoticeTopic::Notes]
        .into_iter()
        .for_each(|topic| workspace.notices.clear(topic));
    let problems = model.load_notes();
    if !problems.is_empty() {
        workspace.notices.tell(NoticeTopic::Notes, Severity::Warning, problems.join("\n"));
    }
    let source = &model.document.source;
    let Some(path) = std::path::absolute(source.name()).ok().filter(|_| !sample::is(source) && !source.is_pipe())
    else {
        return;
    };
    if remember {
        workspace.change_settings(|settings| settings.remember(&path));
    }
    model.place_left = workspace.settings.place_in(&path).filter(|_| !model.document.follows).cloned();
    // RON cannot hold a path that is not Unicode.
    model.remembered_as = path.to_str().is_some().then_some(path);
}
