//! What outlives one capture: the settings, the layout, the schema and the game files, and their live reloading.

use std::path::{Path, PathBuf};

use eframe::egui;
use egui_tiles::Tree;

use super::app::Options;
use super::document::Reading;
use super::kept::{Layout, LayoutSource, Pane, Settings, ThemeChoice, Watch};
use super::notices::{Notices, Subject};
use crate::assets::Assets;
use crate::protocol::Schema;
use crate::types::Severity;

pub(super) struct Workspace {
    pub(super) home: Option<PathBuf>,
    pub(super) settings: Settings,
    pub(super) layout: LayoutSource,
    pub(super) tree: Tree<Pane>,
    pub(super) reading: Reading,
    /// Whether `reading` has changed since the capture was read.
    pub(super) is_reading_new: bool,
    pub(super) notices: Notices,
    schema_folder: Option<PathBuf>,
    schema_watch: Option<Watch>,
    layout_watch: Option<Watch>,
}

impl Workspace {
    /// What the command line names must be there; what is only remembered may be gone.
    pub(super) fn new(options: &Options) -> anyhow::Result<Self> {
        let (home, mut notices) = (options.home.as_deref(), Notices::default());
        let settings = notices.report(Subject::Settings, Settings::load(home)).unwrap_or_default();
        let load = |name: &str| {
            let source = LayoutSource::find(name, home).map_err(anyhow::Error::msg)?;
            anyhow::Ok((source.load()?, source))
        };
        let remembered = || notices.report(Subject::Layout, load(settings.layout.as_deref()?));
        let chosen = options.layout.as_deref().map(load).transpose()?.or_else(remembered);
        let (layout, source) = match chosen {
            Some(chosen) => chosen,
            // A broken one stays the source, so that it is watched and loads once it is mended.
            None => {
                let broken = settings.layout.as_deref().and_then(|name| LayoutSource::find(name, home).ok());
                (LayoutSource::BuiltIn(0).load()?, broken.unwrap_or(LayoutSource::BuiltIn(0)))
            }
        };
        let reading = Reading {
            schema: Schema::load_or_builtin(options.schema.as_deref())?,
            assets: Assets::discover(options.game_folder.as_deref(), settings.game_folder.as_deref())?,
        };
        Ok(Self {
            home: options.home.clone(),
            settings,
            layout: source,
            tree: layout.tree(),
            reading,
            is_reading_new: false,
            notices,
            schema_folder: options.schema.clone(),
            schema_watch: None,
            layout_watch: None,
        })
    }

    pub(super) fn attach(&mut self, ctx: &egui::Context) {
        self.schema_watch = self.watch(self.schema_folder.clone().as_deref(), Subject::Schema, ctx);
        self.layout_watch = self.watch(self.layout.clone().path(), Subject::Layout, ctx);
        self.apply_theme(ctx);
        self.greet_assets(ctx);
    }

    fn watch(&mut self, path: Option<&Path>, subject: Subject, ctx: &egui::Context) -> Option<Watch> {
        Watch::new(path?, ctx).map_err(|error| self.notices.tell(subject, Severity::Warning, error)).ok()
    }

    /// Reloads what has been edited. A broken edit is reported, and the last good version stays.
    pub(super) fn poll(&mut self, ctx: &egui::Context) {
        let kept = |error| format!("{error}\nThe last good version stays in use.");
        if self.layout_watch.as_ref().is_some_and(|watch| watch.take(ctx))
            && let Some(layout) = self.notices.report(Subject::Layout, self.layout.load().map_err(kept))
        {
            self.tree = layout.tree();
        }
        if self.schema_watch.as_ref().is_some_and(|watch| watch.take(ctx)) {
            let loaded = Schema::load_or_builtin(self.schema_folder.as_deref()).map_err(kept);
            if let Some(schema) = self.notices.report(Subject::Schema, loaded) {
                (self.reading.schema, self.is_reading_new) = (schema, true);
            }
        }
    }

    pub(super) fn change_settings(&mut self, change: impl Fn(&mut Settings)) {
        let saved = self.settings.change(self.home.as_deref(), change);
        self.notices.report(Subject::Settings, saved.map_err(|error| format!("The settings are not saved. {error}")));
    }

    pub(super) fn use_layout(&mut self, source: LayoutSource, ctx: &egui::Context) {
        if let Some(layout) = self.notices.report(Subject::Layout, source.load()) {
            self.layout_watch = self.watch(source.path(), Subject::Layout, ctx);
            self.change_settings(|settings| settings.layout = Some(source.name()));
            (self.tree, self.layout) = (layout.tree(), source);
        }
    }

    /// Another layout of that name is not overwritten; the one in use is.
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
        let Some(assets) = self.notices.report(Subject::GameFiles, opened) else { return };
        if folder.is_some() && !assets.has_files() {
            return self.notices.tell(Subject::GameFiles, Severity::Error, problems(&assets));
        }
        self.change_settings(|settings| settings.game_folder = folder.clone().filter(|it| it.to_str().is_some()));
        (self.reading.assets, self.is_reading_new) = (assets, true);
        self.greet_assets(ctx);
    }

    fn greet_assets(&mut self, ctx: &egui::Context) {
        let (assets, ctx) = (&self.reading.assets, ctx.clone());
        assets.on_loaded(move || ctx.request_repaint());
        if assets.folder().is_some() && !assets.has_files() {
            self.notices.tell(Subject::GameFiles, Severity::Warning, problems(assets));
        }
    }
}

fn problems(assets: &Assets) -> String {
    assets.problems().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}
