//! `extract`: a time range of a capture as a new one that replays by itself.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::Outcome;
use super::options::{SchemaOption, SessionOption, one_capture};
use super::stream::warnings::tell_warnings;
use crate::analysis::Warnings;
use crate::assets::Assets;
use crate::extract::{People, Slice, SliceRange};
use crate::files::output;
use crate::types::TimeSpec;
use crate::world::Replay;

pub(super) const EXAMPLES: &str = "\
TIME is seconds (438.9), minutes and seconds (7:18.9), a clock time, frame:810 or msg:123.
The extract keeps the source's times. It never holds a password.

Examples:
  acreplay extract session.pcap --from 435 --to 475 -o door.pcap
  acreplay extract session.pcap --from frame:810 --anonymize -o report.pcap";

#[derive(clap::Args)]
pub(super) struct Args {
    /// A capture, or - for standard input
    capture: PathBuf,
    /// The start of the range [default: the capture's]
    #[arg(long, value_name = "TIME")]
    from: Option<TimeSpec>,
    /// The end of the range [default: the capture's]
    #[arg(long, value_name = "TIME")]
    to: Option<TimeSpec>,
    /// Remove accounts, players' names, addresses and all text that is not known to be the game's own
    #[arg(long)]
    anonymize: bool,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "PCAP")]
    output: PathBuf,
    #[command(flatten)]
    session: SessionOption,
    #[command(flatten)]
    schema: SchemaOption,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let file = args.output.display();
    output::refuse_terminal(&args.output, "a pcap")?;
    ensure!(!output::is_input(&args.output, &args.capture), "refusing to overwrite the input, {file}");
    let source = one_capture(&args.capture)?;
    let replay = Replay::load(&source, args.schema.load()?, Assets::stand_ins())?;
    tell_warnings(&source, &Warnings::of(replay.transport_findings()));
    args.session.check(replay.transport_sessions().len())?;

    let range = SliceRange::resolve(&replay, args.from, args.to)?;
    let span = format!("from {} s to {} s", range.before.time, range.last.time);
    let slice = Slice::of(&replay, range, args.session.get());
    ensure!(!slice.is_empty(), "{source} has no messages {span}");

    let people = if args.anonymize { People::Removed } else { People::Kept };
    let is_stream = output::is_stream(&args.output);
    output::write(&args.output, |out| slice.write_pcap(out, people))
        .with_context(|| format!("{file} cannot be written"))?;
    if !is_stream {
        let within = slice.within.len();
        let earlier = slice.earlier.len();
        writeln!(io::stdout(), "{file}: {within} messages {span}, and {earlier} earlier ones that they need")?;
    }
    Ok(Outcome::Done)
}
