//! Notices when a layout or a schema is edited.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use eframe::egui;
use notify::{RecursiveMode, Watcher};

/// How long a file must stay unchanged before it is read. An editor saves in several steps.
const SETTLING: Duration = Duration::from_millis(80);

pub(super) struct FileWatch {
    _watcher: notify::RecommendedWatcher,
    last_change: Arc<Mutex<Option<Instant>>>,
}

impl FileWatch {
    /// Watches one file, or the RON files of a folder.
    pub(super) fn new(path: &Path, ctx: &egui::Context) -> Result<Self, String> {
        // Editors replace a file rather than write to it, so it is the folder that is watched.
        let (folder, name) = if path.is_dir() { (Some(path), None) } else { (path.parent(), path.file_name()) };
        let name = name.map(ToOwned::to_owned);
        let is_watched = move |path: &PathBuf| match &name {
            Some(name) => path.file_name() == Some(name),
            None => path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron")),
        };
        let last_change = Arc::<Mutex<_>>::default();
        let ctx = ctx.clone();
        let shared = last_change.clone();
        let on_event = move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(&is_watched)) {
                *shared.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
                ctx.request_repaint();
            }
        };
        let start = || {
            let mut watcher = notify::recommended_watcher(on_event)?;
            watcher.watch(folder.unwrap_or(path), RecursiveMode::NonRecursive)?;
            Ok(Self { _watcher: watcher, last_change })
        };
        start().map_err(|cause: notify::Error| format!("edits to {} will not be noticed: {cause}", path.display()))
    }

    /// Whether there has been an edit since the last time that this returned true.
    pub(super) fn take(&self, ctx: &egui::Context) -> bool {
        let mut last_change = self.last_change.lock().unwrap_or_else(PoisonError::into_inner);
        let is_settled = last_change.take_if(|time| time.elapsed() >= SETTLING).is_some();
        if last_change.is_some() {
            ctx.request_repaint_after(SETTLING);
        }
        is_settled
    }
}
