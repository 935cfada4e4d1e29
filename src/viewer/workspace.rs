//! What outlives one capture: the settings, the layout, the schema and the game files, and their live reloading.

use std::path::{Path, PathBuf};

use eframe::egui;
use egui_tiles::Tree;

use super::app::Options;
use super::document::ReplayInputs;
use super::file_watch::FileWatch;
use super::notices::{NoticeTopic, Notices};
use super::panels::Pane;
use super::saved::{Arrangement, Layout, LayoutSource, Settings, ThemeChoice};
use crate::assets::Assets;
use crate::protocol::Schema;
use crate::types::Severity;

pub(super) struct Workspace {
    pub(super) home: Option<PathBuf>,
    pub(super) settings: Settings,
    pub(super) layout: LayoutSource,
    pub(super) tree: Tree<Pane>,
    /// That of the layout that `tree` was made from.
    layout_checksum: u32,
    /// The panels as they were first drawn or last saved.
    arrangement: Option<Arrangement>,
    pub(super) inputs: ReplayInputs,
    /// Whether `inputs` has changed since the capture was read.
    pub(super) needs_reload: bool,
    pub(super) notices: Notices,
    schema_folder: Option<PathBuf>,
    schema_watch: Option<FileWatch>,
    layout_watch: Option<FileWatch>,
}

impl Workspace {
    /// A missing file is an error if the command line names it, but not if it is only remembered in the settings.
    pub(super) fn new(options: &Options) -> anyhow::Result<Self> {
        let home = options.home.as_deref();
        let mut notices = Notices::default();
        let settings = notices.report(NoticeTopic::Settings, Settings::load(home)).unwrap_or_default();
        let load = |name: &str| {
            let source = LayoutSource::find(name, home).map_err(anyhow::Error::msg)?;
            anyhow::Ok((source.load()?, source))
        };
        let remembered = || notices.report(NoticeTopic::Layout, load(settings.layout.as_deref()?));
        let chosen = options.layout.as_deref().map(load).transpose()?.or_else(remembered);
        let (layout, source) = match chosen {
            Some(chosen) => chosen,
            // The default layout is shown, but a broken layout file is still watched, and loads once it is mended.
            None => {
                let broken = settings.layout.as_deref().and_then(|name| LayoutSource::find(name, home).ok());
                (LayoutSource::BuiltIn(0).load()?, broken.unwrap_or(LayoutSource::BuiltIn(0)))
            }
        };
        let inputs = ReplayInputs {
            schema: Schema::load_or_builtin(options.schema.as_deref())?,
            assets: Assets::discover(options.game_folder.as_deref(), settings.game_folder.as_deref())?,
        };
        let is_current = |panels: &&Arrangement| source.path().is_none() || panels.layout_checksum == layout.checksum();
        let left = settings.panels.as_ref().filter(|_| options.layout.is_none()).filter(is_current);
        let tree = left.and_then(Arrangement::tree).unwrap_or_else(|| layout.tree());
        Ok(Self {
            home: options.home.clone(),
            settings,
            layout: source,
            tree,
            layout_checksum: layout.checksum(),
            arrangement: None,
            inputs,
            needs_reload: false,
            notices,
            schema_folder: options.schema.clone(),
            schema_watch: None,
            layout_watch: None,
        })
    }

    pub(super) fn attach(&mut self, ctx: &egui::Context) {
        self.schema_watch = self.watch(self.schema_folder.clone().as_deref(), NoticeTopic::Schema, ctx);
        self.layout_watch = self.watch(self.layout.clone().path(), NoticeTopic::Layout, ctx);
        self.apply_theme(ctx);
        self.attach_assets(ctx);
    }

    fn watch(&mut self, path: Option<&Path>, topic: NoticeTopic, ctx: &egui::Context) -> Option<FileWatch> {
        FileWatch::new(path?, ctx).map_err(|error| self.notices.tell(topic, Severity::Warning, error)).ok()
    }

    /// Reloads what has been edited. A broken edit is reported, and the last good version stays.
    pub(super) fn poll(&mut self, ctx: &egui::Context) {
        let with_advice = |error| format!("{error}\nThe last good version stays in use.");
        if self.layout_watch.as_ref().is_some_and(|watch| watch.take(ctx))
            && let Some(layout) = self.notices.report(NoticeTopic::Layout, self.layout.load().map_err(with_advice))
        {
            self.arrange(&layout);
        }
        if self.schema_watch.as_ref().is_some_and(|watch| watch.take(ctx)) {
            let loaded = Schema::load_or_builtin(self.schema_folder.as_deref()).map_err(with_advice);
            if let Some(schema) = self.notices.report(NoticeTopic::Schema, loaded) {
                self.inputs.schema = schema;
                self.needs_reload = true;
            }
        }
    }

    fn arrange(&mut self, layout: &Layout) {
        self.tree = layout.tree();
        self.layout_checksum = layout.checksum();
        self.arrangement = None;
    }

    /// The panels, if the user has changed them since they were first drawn or last saved.
    pub(super) fn rearranged(&mut self) -> Option<Arrangement> {
        let now = Arrangement::of(&self.tree, self.layout_checksum)?;
        (*self.arrangement.get_or_insert_with(|| now.clone()) != now).then_some(now)
    }

    /// Called when the panels have been saved.
    pub(super) fn note_arrangement(&mut self) {
        self.arrangement = Arrangement::of(&self.tree, self.layout_checksum);
    }

    pub(super) fn change_settings(&mut self, change: impl Fn(&mut Settings)) {
        let saved = self.settings.change(self.home.as_deref(), change);
        self.notices
            .report(NoticeTopic::Settings, saved.map_err(|error| format!("The settings are not saved. {error}")));
    }

    pub(super) fn use_layout(&mut self, source: LayoutSource, ctx: &egui::Context) {
        if let Some(layout) = self.notices.report(NoticeTopic::Layout, source.load()) {
            self.layout_watch = self.watch(source.path(), NoticeTopic::Layout, ctx);
            let reference = source.reference(self.home.as_deref());
            self.change_settings(|settings| {
                settings.layout = Some(reference.clone());
                settings.panels = None;
            });
            self.arrange(&layout);
            self.layout = source;
        }
    }

    /// Refuses to overwrite any layout but the one in use.
    pub(super) fn save_layout(&mut self, title: &str, ctx: &egui::Context) -> Result<(), String> {
        let home = self.home.as_deref().ok_or("there is no folder for your layouts; set ACREPLAY_HOME")?;
        let source = LayoutSource::own(title, home)?;
        let Some(path) = source.path() else { return Ok(()) };
        if path.exists() && source != self.layout {
            return Err(format!("{} exists; choose another name", path.display()));
        }
        Layout::save(&self.tree, title.trim(), path).map_err(|error| error.to_string())?;
        self.use_layout(source, ctx);
        Ok(())
    }

    pub(super) fn set_theme(&mut self, theme: ThemeChoice, ctx: &egui::Context) {
        self.change_settings(|settings| settings.theme = theme);
        self.apply_theme(ctx);
    }

    fn apply_theme(&self, ctx: &egui::Context) {
        ctx.set_theme(match self.settings.theme {
            ThemeChoice::System => egui::ThemePreference::System,
            ThemeChoice::Dark => egui::ThemePreference::Dark,
            ThemeChoice::Light => egui::ThemePreference::Light,
        });
    }

    /// `None` goes back to stand-ins. A folder with no game files changes nothing.
    pub(super) fn use_game_folder(&mut self, folder: Option<PathBuf>, ctx: &egui::Context) {
        let opened = folder.as_deref().map_or(Ok(Assets::stand_ins()), Assets::open);
        let Some(assets) = self.notices.report(NoticeTopic::GameFiles, opened) else { return };
        if folder.is_some() && !assets.has_files() {
            return self.notices.tell(NoticeTopic::GameFiles, Severity::Error, problems(&assets));
        }
        self.change_settings(|settings| settings.game_folder = folder.clone().filter(|it| it.to_str().is_some()));
        self.inputs.assets = assets;
        self.needs_reload = true;
        self.attach_assets(ctx);
    }

    fn attach_assets(&mut self, ctx: &egui::Context) {
        let assets = &self.inputs.assets;
        let ctx = ctx.clone();
        assets.on_loaded(move || ctx.request_repaint());
        if assets.folder().is_some() && !assets.has_files() {
            self.notices.tell(NoticeTopic::GameFiles, Severity::Warning, problems(assets));
        }
    }
}

fn problems(assets: &Assets) -> String {
    assets.problems().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}
