//! `bless`: writes a baseline for each capture.

use std::collections::BTreeSet;
use std::path::Path;

use super::options::{Baselines, Common};
use super::run::{each_capture, print};
use crate::cli::Outcome;
use crate::files;
use crate::regression::Blessing;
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
    common: Common,
    #[command(flatten)]
    baselines: Baselines,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let job = args.baselines.job(&args.common, false)?;
    let show = |blessing: &Blessing| {
        let Blessing { baseline, status, messages, .. } = blessing;
        match args.common.json {
            true => print(format_args!("{}\n", serde_json::to_string(blessing)?)),
            false => print(format_args!("{status:9} {}: {}\n", printable(baseline), counted(*messages, "message"))),
        }
    };
    let run = each_capture(&args.common.paths, &job, |source| job.bless(source), show)?;
    let folders = BTreeSet::from_iter(run.done.iter().filter_map(|it| Path::new(&it.baseline).parent()));
    folders.into_iter().for_each(|folder| files::remove_leftovers(&Path::new(".").join(folder)));
    run.conclude("blessed")?;
    Ok(Outcome::Done)
}
