//! `check`: compares each capture with its baseline, and runs its expectations.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Context;

use super::options::{BaselineOptions, CommonOptions, ReportOptions};
use super::run::compare_and_report;
use crate::cli::{Outcome, tell};
use crate::regression::InputWatcher;

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay check captures/
  acreplay check captures/ --schema my-schema/ --watch
  acreplay check captures/ --decoder 'target/debug/dump {}' --junit report.xml

Exit status: 0 all is as it was; 1 something differs or has no baseline; 2 a file or the decoder is at fault.";

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    common: CommonOptions,
    #[command(flatten)]
    baselines: BaselineOptions,
    #[command(flatten)]
    reporting: ReportOptions,
    /// Check again whenever the decoder, a schema, a capture, a baseline or an expectation changes
    #[arg(long)]
    watch: bool,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let Args { common, baselines, reporting, .. } = args;
    let is_stdin = baselines.baselines.as_ref().is_some_and(|folder| folder.as_os_str() == "-");
    anyhow::ensure!(!is_stdin, "baselines cannot be read from standard input; give --baselines a folder");
    if args.watch {
        let paths = common.paths.iter().chain(&common.schema.schema).chain(&baselines.baselines);
        let files = baselines.decoder.iter().flat_map(|program| program.paths());
        return watch(paths.cloned().collect(), files.collect());
    }
    let job = baselines.job(common, reporting.strict)?;
    compare_and_report(common, reporting, &job, None, |source| job.check(source))
}

/// Runs this command again after each change. Each run is a new process, so a new build of acreplay takes effect too.
fn watch(paths: Vec<PathBuf>, mut files: Vec<PathBuf>) -> anyhow::Result<Outcome> {
    let program = std::env::current_exe().context("the program's own file cannot be found")?;
    let mut arguments = Vec::from_iter(std::env::args_os().skip(1));
    if let Some(at) = arguments.iter().position(|argument| argument == "--watch") {
        arguments.remove(at);
    }
    files.push(program.clone());
    let mut watcher = InputWatcher::new(paths, files);
    loop {
        if let Err(cause) = Command::new(&program).args(&arguments).status() {
            tell("error", format_args!("{} cannot be started: {cause}", program.display()));
        }
        tell("note", "watching for changes; Ctrl-C stops");
        tell("changed", watcher.wait_for_change().display());
        watcher.wait_until_settled();
    }
}
