//! `packets`: a line for each datagram of any number of captures.

use std::io::{self, Write};
use std::path::PathBuf;

use super::progress::scan_in_detail;
use crate::analysis::{Filter, Mentions, ScanDetail, Warnings};
use crate::capture::Source;
use crate::cli::options::{FilterOption, RangeOption, SchemaOption, SecretsOption, SessionOption};
use crate::cli::tell;
use crate::export::{packet_contents, write_packets};
use crate::ingest::CaptureSet;
use crate::protocol::{Schema, Secrets};
use crate::transport::{MessageBatch, Packet, PacketOutline, SessionSummary};
use crate::types::printable;

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay packets session.pcap --from frame:820 --to frame:830
  acreplay packets session.pcap --filter 'sections in (RequestRetransmit, RejectRetransmit)'
  acreplay packets logs/ --filter 'checksum == invalid || size > 484' --json";

const HEADING: &str = "  frame       time  session  dir  sequence   size  checksum      contents\n";

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// Captures, folders, archives, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write a JSON object for each packet
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filter: FilterOption,
    #[command(flatten)]
    range: RangeOption,
    #[command(flatten)]
    session: SessionOption,
    #[command(flatten)]
    schema: SchemaOption,
    #[command(flatten)]
    secrets: SecretsOption,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let schema = args.schema.load()?;
    let secrets = args.secrets.get();
    let filter = args.range.narrow(args.filter.parse_with_packets(&schema)?, &schema)?;
    let filter = filter.map_or_else(|| Filter::parse("", &schema), Ok)?.with_secrets(secrets);
    let captures = CaptureSet::new(&args.paths);
    let several = captures.has_several();
    let mut heading = if args.json || several { "" } else { HEADING };
    let write = |source: &Source, batch: &MessageBatch, _: &Mentions, _: &mut Warnings| {
        let mut out = Vec::new();
        match args.json {
            true => write_packets(source.name(), batch, &schema, secrets, &mut out)?,
            false => write_text(several.then(|| source.name()), batch, &schema, secrets, &mut out)?,
        }
        anyhow::Ok(out)
    };
    let mut stdout = io::stdout().lock();
    scan_in_detail(&captures, &args.session, Some(&filter), ScanDetail::Packets, write, |lines, ended| {
        let lines = lines?;
        if !lines.is_empty() {
            stdout.write_all(std::mem::take(&mut heading).as_bytes())?;
        }
        if let Some(ended) = ended
            && ended.summary.as_ref().is_some_and(|it| it.sessions.iter().all(SessionSummary::is_of_messages))
        {
            tell("note", format_args!("{} is a log of whole messages, which has no packets", ended.source));
        }
        Ok(stdout.write_all(&lines)?)
    })
}

fn write_text(
    file: Option<&str>,
    batch: &MessageBatch,
    schema: &Schema,
    secrets: Secrets,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    let file = file.map(|name| format!("{}:", printable(name))).unwrap_or_default();
    for Packet { frame, time, session, direction, checksum, duplicate, bytes, .. } in batch.packets() {
        let outline = PacketOutline::of(bytes, secrets == Secrets::Shown);
        let messages = batch.messages_of_frame(frame).map(|(_, bytes)| schema.identify(direction, bytes).name());
        let contents = packet_contents(&outline, duplicate, &Vec::from_iter(messages));
        let sequence = outline.sequence.map(|number| number.to_string()).unwrap_or_default();
        let size = bytes.len();
        writeln!(
            out,
            "{file}{frame:7} {time:10}  {session:7}  {direction}  {sequence:>8} {size:6}  {checksum:12}  {contents}"
        )?;
    }
    Ok(())
}
