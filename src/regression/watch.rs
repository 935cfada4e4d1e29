//! Waits until something that a check reads has changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::{Duration, SystemTime};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use walkdir::WalkDir;

use super::place::companions;
use crate::capture::discover;

/// The files are also polled, since a network drive, or a folder that a build made anew, sends no events.
const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// How long the files must stay as they are before a run, as a linker writes for a while.
const SETTLE_TIME: Duration = Duration::from_millis(200);
/// Other files in a folder are ignored, since the check's own output may be among them.
const EXTENSIONS: [&str; 13] =
    ["ron", "pcap", "pcapng", "cap", "gz", "zst", "lz4", "bz2", "xz", "tar", "tgz", "zip", "7z"];

pub(crate) struct InputWatcher {
    paths: Vec<PathBuf>,
    files: Vec<PathBuf>,
    /// The files as they were when last looked at.
    seen: BTreeMap<PathBuf, FileStamp>,
}

#[derive(PartialEq)]
struct FileStamp {
    size: u64,
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
}

impl InputWatcher {
    /// `paths` are captures, archives, and folders of captures, schemas or baselines. `files` need not exist.
    pub(crate) fn new(mut paths: Vec<PathBuf>, mut files: Vec<PathBuf>) -> Self {
        paths.extend(paths.clone().iter().flat_map(|path| companions(path)));
        // A capture can have any extension.
        files.extend(discover(&paths).iter().flatten().filter_map(|source| source.path().map(PathBuf::from)));
        let mut watcher = Self { paths, files, seen: BTreeMap::new() };
        watcher.seen = watcher.stamps();
        watcher
    }

    /// Waits until a file differs from when the watcher was made or last settled, and names it.
    pub(crate) fn wait_for_change(&self) -> PathBuf {
        let (sender, events) = sync_channel(1);
        let _subscription = self.subscribe(sender.clone());
        loop {
            let now = self.stamps();
            if let Some(file) = now.keys().chain(self.seen.keys()).find(|file| now.get(*file) != self.seen.get(*file)) {
                return file.clone();
            }
            events.recv_timeout(POLL_INTERVAL).ok();
            std::thread::sleep(SETTLE_TIME);
        }
    }

    /// Waits until the files have stopped changing.
    pub(crate) fn wait_until_settled(&mut self) {
        let mut now = self.stamps();
        while now != self.seen {
            // A build first removes the program that it replaces, so a missing one is given more time.
            let is_gone = |file: &PathBuf| self.seen.contains_key(file) && !now.contains_key(file);
            std::thread::sleep(if self.files.iter().any(is_gone) { POLL_INTERVAL } else { SETTLE_TIME });
            self.seen = std::mem::replace(&mut now, self.stamps());
        }
    }

    fn stamps(&self) -> BTreeMap<PathBuf, FileStamp> {
        let is_input = |entry: &walkdir::DirEntry| {
            let extension = entry.path().extension().unwrap_or_default();
            entry.depth() == 0 || EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        };
        let found = self.paths.iter().flat_map(|path| WalkDir::new(path).follow_links(true)).flatten().filter(is_input);
        let stamp = |path: PathBuf| {
            let file = path.metadata().ok().filter(|it| it.is_file())?;
            Some((path, FileStamp { size: file.len(), modified: file.modified().ok(), created: file.created().ok() }))
        };
        found.map(walkdir::DirEntry::into_path).chain(self.files.iter().cloned()).filter_map(stamp).collect()
    }

    /// A file is watched through its folder, since a watch on the file itself ends when it is replaced.
    fn subscribe(&self, events: SyncSender<()>) -> Option<RecommendedWatcher> {
        let forward = move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|event| event.kind.is_access()) {
                events.try_send(()).ok();
            }
        };
        let mut watcher = notify::recommended_watcher(forward).ok()?;
        for file in self.files.iter().chain(&self.paths).filter(|path| path.is_file()) {
            let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            watcher.watch(folder, RecursiveMode::NonRecursive).ok();
        }
        for folder in self.paths.iter().filter(|path| path.is_dir()) {
            watcher.watch(folder, RecursiveMode::Recursive).ok();
        }
        Some(watcher)
    }
}
