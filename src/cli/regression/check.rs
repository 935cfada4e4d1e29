//! `check`: compares each capture with its baseline, and runs its expectations.

use super::options::{Baselines, Common, Judging};
use super::run::judge;
use super::watch::{Inputs, watch};
use crate::cli::Outcome;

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
    common: Common,
    #[command(flatten)]
    baselines: Baselines,
    #[command(flatten)]
    judging: Judging,
    /// Check again whenever the decoder, a schema, a capture, a baseline or an expectation changes
    #[arg(long)]
    watch: bool,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let Args { common, baselines, judging, .. } = args;
    let is_stdin = baselines.baselines.as_ref().is_some_and(|folder| folder.as_os_str() == "-");
    anyhow::ensure!(!is_stdin, "baselines cannot be read from standard input; give --baselines a folder");
    if args.watch {
        let paths = common.paths.iter().chain(&common.schema.schema).chain(&baselines.baselines);
        let files = baselines.decoder.iter().flat_map(|program| program.paths());
        return watch(Inputs { paths: paths.cloned().collect(), files: files.collect() });
    }
    let job = baselines.job(common, judging.strict)?;
    judge(common, judging, &job, None, |source| job.check(source))
}
