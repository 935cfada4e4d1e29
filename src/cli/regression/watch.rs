//! `check --watch`: runs the check again whenever something that it reads has changed.
//!
//! Each run is a new process, so a new build of acreplay itself takes effect too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::{Duration, SystemTime};

use anyhow::Context;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use walkdir::WalkDir;

use crate::capture::discover;
use crate::cli::{Outcome, tell};
use crate::regression::companions;

/// Events only prompt a look. This finds what sends none: a network drive, or a folder that a build made anew.
const LOOK_ANYWAY: Duration = Duration::from_secs(2);
/// How long the files must stay as they are before a run, as a linker writes for a while.
const SETTLE: Duration = Duration::from_millis(200);
/// In a folder, other files are of no interest: the check's own output may be among them.
const EXTENSIONS: [&str; 13] =
    ["ron", "pcap", "pcapng", "cap", "gz", "zst", "lz4", "bz2", "xz", "tar", "tgz", "zip", "7z"];

pub(super) struct Inputs {
    /// Captures, archives, and folders of captures, schemas or baselines.
    pub(super) paths: Vec<PathBuf>,
    /// Files that need not exist.
    pub(super) files: Vec<PathBuf>,
}

type Snapshot = BTreeMap<PathBuf, (u64, Option<SystemTime>, Option<SystemTime>)>;

pub(super) fn watch(mut inputs: Inputs) -> anyhow::Result<Outcome> {
    let program = std::env::current_exe().context("the program's own file cannot be found")?;
    let mut arguments = Vec::from_iter(std::env::args_os().skip(1));
    arguments.iter().position(|argument| argument == "--watch").map(|at| arguments.remove(at));
    inputs.files.push(program.clone());
    inputs.paths.extend(inputs.paths.clone().iter().flat_map(|path| companions(path)));
    // A capture can have any name.
    inputs.files.extend(discover(&inputs.paths).iter().flatten().filter_map(|source| source.path().map(PathBuf::from)));
    let (sender, events) = sync_channel(1);
    let mut seen = inputs.snapshot();
    loop {
        let _watcher = inputs.watcher(sender.clone());
        if let Err(cause) = Command::new(&program).args(&arguments).status() {
            tell("error", format_args!("{} cannot be started: {cause}", program.display()));
        }
        tell("note", "watching for changes; Ctrl-C stops");
        let mut now = inputs.snapshot();
        while now == seen {
            events.recv_timeout(LOOK_ANYWAY).ok();
            std::thread::sleep(SETTLE);
            now = inputs.snapshot();
        }
        let mut files = now.keys().chain(seen.keys());
        if let Some(file) = files.find(|file| now.get(*file) != seen.get(*file)) {
            tell("changed", file.display());
        }
        // A build first removes the file that it replaces.
        while now != seen {
            let is_gone = |file: &PathBuf| seen.contains_key(file) && !now.contains_key(file);
            std::thread::sleep(if inputs.files.iter().any(is_gone) { LOOK_ANYWAY } else { SETTLE });
            seen = std::mem::replace(&mut now, inputs.snapshot());
        }
    }
}

impl Inputs {
    fn snapshot(&self) -> Snapshot {
        let is_input = |entry: &walkdir::DirEntry| {
            let extension = entry.path().extension().unwrap_or_default();
            entry.depth() == 0 || EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
        };
        let found = self.paths.iter().flat_map(|path| WalkDir::new(path).follow_links(true)).flatten().filter(is_input);
        let stamp = |path: PathBuf| {
            let file = path.metadata().ok().filter(|it| it.is_file())?;
            Some((path, (file.len(), file.modified().ok(), file.created().ok())))
        };
        found.map(walkdir::DirEntry::into_path).chain(self.files.iter().cloned()).filter_map(stamp).collect()
    }

    /// A file is watched through its folder, since a watch on the file itself ends when it is replaced.
    fn watcher(&self, events: SyncSender<()>) -> Option<RecommendedWatcher> {
        let tell = move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|event| event.kind.is_access()) {
                events.try_send(()).ok();
            }
        };
        let mut watcher = notify::recommended_watcher(tell).ok()?;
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
