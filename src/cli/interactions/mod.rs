//! `interactions`: each request with all that came of it, or a summary of how a server answers.

mod list;
mod spool;
mod summary;
pub(super) mod survey;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use self::survey::{KindOption, Survey};
use super::Outcome;
use super::dat::DatOption;
use super::options::{FilterOption, SchemaOption, SecretsOption, SessionOption};
use crate::export::behaviour_json;
use crate::ingest::CaptureSet;

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay interactions session.pcap
  acreplay interactions session.pcap --kind use --filter 'entity.flags has Door'
  acreplay interactions january.7z --kind teleport --summary
  acreplay interactions logs/ --json > interactions.jsonl";

#[derive(clap::Args)]
pub(super) struct Args {
    /// Captures, folders, archives, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    kind: KindOption,
    /// For each kind, give the usual order of steps, how often each occurs, and its delays
    #[arg(long)]
    summary: bool,
    /// Write a JSON object for each interaction, or with --summary for each kind
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filter: FilterOption,
    #[command(flatten)]
    session: SessionOption,
    #[command(flatten)]
    dat: DatOption,
    #[command(flatten)]
    schema: SchemaOption,
    #[command(flatten)]
    secrets: SecretsOption,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let schema = args.schema.load()?;
    let assets = args.dat.assets()?;
    let survey = Survey {
        kinds: args.kind.checked(&schema)?,
        filter: args.filter.parse(&schema)?.map(|filter| filter.with_secrets(args.secrets.get())),
        session: &args.session,
        schema: &schema,
        assets: &assets,
    };
    let captures = CaptureSet::new(&args.paths);
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let read = if args.summary {
        let (behaviour, read) = survey.behaviour(&captures)?;
        if args.json {
            behaviour_json(&behaviour).iter().try_for_each(|kind| writeln!(out, "{kind}"))?;
        } else if read.has_any() {
            summary::write_summary(&behaviour, read.tally.read, &mut out)?;
        }
        read
    } else {
        list::write(&survey, &captures, args.json, &mut out)?
    };
    out.flush()?;
    DatOption::warn_of_records(&assets);
    read.conclude().map(|()| Outcome::Done)
}
