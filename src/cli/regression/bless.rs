//! `bless`: writes a baseline for each capture.

use super::options::{BaselineOptions, CommonOptions};
use super::run::{Console, each_capture, report_errors};
use crate::cli::{Outcome, tell};
use crate::regression::WrittenBaseline;
use crate::types::{counted, printable};

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay bless captures/
  acreplay bless logs.7z --baselines baselines/
  acreplay bless captures/ --decoder 'python3 decode.py {}'";

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    common: CommonOptions,
    #[command(flatten)]
    baselines: BaselineOptions,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let job = args.baselines.job(&args.common, false)?;
    let console = Console::beside(job.baselines.as_deref());
    let show = |written: &WrittenBaseline| {
        let WrittenBaseline { file, baseline, status, messages, warning } = written;
        if let Some(warning) = warning {
            tell("warning", format_args!("{file}: {warning}"));
        }
        match args.common.json {
            true => console.print(format_args!("{}\n", serde_json::to_string(written)?)),
            false => {
                console.print(format_args!("{status:9} {}: {}\n", printable(baseline), counted(*messages, "message")))
            }
        }
    };
    let results =
        each_capture(&args.common.paths, job.baselines.as_deref(), &job.assets, |source| job.bless(source), show)?;
    report_errors(&results, "blessed")?;
    Ok(Outcome::Done)
}
