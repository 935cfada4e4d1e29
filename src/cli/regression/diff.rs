//! `diff`: compares two decoders with each other.

use std::path::PathBuf;

use super::options::{CommonOptions, ReportOptions};
use super::run::compare_and_report;
use crate::cli::{Outcome, tell};
use crate::regression::UserProgram;

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay diff captures/ --new my-schema/
  acreplay diff captures/ --new-decoder 'python3 decode.py {}'
  acreplay diff logs.zip --old-decoder 'old/acreplay messages {} --json'

Each capture is read by both decoders; captures are not compared with each other.
A side that is not named is this build. Exit status: 0 the same; 1 different; 2 a file or a decoder is at fault.";

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Args {
    /// The old decoder is this schema folder
    #[arg(long, value_name = "SCHEMA_DIR")]
    old: Option<PathBuf>,
    /// The old decoder is this program; {} stands for the capture
    #[arg(long, value_name = "CMD", conflicts_with = "old")]
    old_decoder: Option<UserProgram>,
    /// The new decoder is this schema folder
    #[arg(long, value_name = "SCHEMA_DIR")]
    new: Option<PathBuf>,
    /// The new decoder is this program; {} stands for the capture
    #[arg(long, value_name = "CMD", conflicts_with = "new")]
    new_decoder: Option<UserProgram>,
    #[command(flatten)]
    common: CommonOptions,
    #[command(flatten)]
    reporting: ReportOptions,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let Args { old, old_decoder, new, new_decoder, common, reporting } = args;
    if old.is_none() && new.is_none() && old_decoder.is_none() && new_decoder.is_none() {
        let advice = "name one with --old, --new, --old-decoder or --new-decoder";
        anyhow::ensure!(
            common.paths.len() == 1,
            "`diff` compares two decoders on each capture, and not one capture with another\n  \
             both decoders are this build; {advice}"
        );
        tell("warning", format_args!("both sides are this build; {advice}"));
    }
    let old = common.decoder(old.as_deref(), old_decoder.as_ref())?;
    let job = common.job(common.decoder(new.as_deref(), new_decoder.as_ref())?, reporting.strict)?;
    let remark = "the old and the new decoder were compared on each; the captures were not compared with each other";
    compare_and_report(common, reporting, &job, Some(remark), |source| job.diff(&old, source))
}
