//! `messages`: a line for each message of any number of captures.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::progress::scan_in_detail;
use super::text;
use crate::analysis::{Filter, Mentions, ScanDetail, Warnings};
use crate::capture::Source;
use crate::cli::options::{FilterOption, RangeOption, SchemaOption, SecretsOption, SessionOption};
use crate::cli::tell;
use crate::export::{Columns, JsonLines, MessageStyle};
use crate::ingest::CaptureSet;
use crate::transport::MessageBatch;

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay messages session.pcap --filter 'type == Use'
  acreplay messages session.pcap --from 7:18 --to 7:21
  acreplay messages logs/ january.7z --json > messages.jsonl
  acreplay messages logs.zip --filter 'type == CreateObject' --csv --fields file,time,fields.guid
  tcpdump -i lo -U -w - udp | acreplay messages -";

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// Captures, folders, archives, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write a JSON object for each message
    #[arg(long)]
    json: bool,
    /// Write a CSV row for each message
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// The CSV columns: keys of the JSON output, entity, entity.name, entity.wcid, and decoded fields as fields.PATH
    #[arg(long, requires = "csv", value_name = "NAME,...", value_delimiter = ',')]
    fields: Vec<String>,
    /// Add each message's bytes, in hex
    #[arg(long)]
    bytes: bool,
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
    if !args.csv && !args.fields.is_empty() {
        tell("warning", "--fields chooses the columns of --csv, and does nothing with --json");
    }
    let schema = args.schema.load()?;
    let bytes = args.bytes || args.fields.iter().any(|name| name.trim().eq_ignore_ascii_case("bytes"));
    let style = MessageStyle { schema: &schema, secrets: args.secrets.get(), bytes };
    let filter =
        args.range.narrow(args.filter.parse(&schema)?, &schema)?.map(|filter| filter.with_secrets(style.secrets));
    let json = JsonLines::new(style);
    let everything = Filter::parse("", &schema)?;
    let columns =
        args.csv.then(|| Columns::new(&args.fields, filter.as_ref().unwrap_or(&everything), style)).transpose()?;
    let detail = match &columns {
        Some(columns) if columns.needs_entities() => ScanDetail::Entities,
        None if !args.json => ScanDetail::Names,
        _ => ScanDetail::Messages,
    };
    let filter = filter.or((detail != ScanDetail::Messages).then_some(everything));
    let captures = CaptureSet::new(&args.paths);
    let several = captures.has_several();
    let mut heading = match &columns {
        Some(columns) => columns.heading()?,
        None if args.json || several => Vec::new(),
        None => text::HEADING.into(),
    };

    // Buffers are reused, since fresh ones of this size cost a page fault for every few lines.
    let spares = Mutex::new(Vec::new());
    let spares = || spares.lock().unwrap_or_else(PoisonError::into_inner);
    let write = |source: &Source, batch: &MessageBatch, mentions: &Mentions, warnings: &mut Warnings| {
        let mut out: Vec<u8> = spares().pop().unwrap_or_default();
        match &columns {
            Some(columns) => columns.write(&json, source.name(), batch, mentions, warnings, &mut out)?,
            None if args.json => json.write(source.name(), batch.start, batch.messages(), warnings, &mut out),
            None => text::write(style, several.then(|| source.name()), batch, mentions, warnings, &mut out)?,
        }
        anyhow::Ok(out)
    };
    let mut stdout = io::stdout().lock();
    scan_in_detail(&captures, &args.session, filter.as_ref(), detail, write, |lines, ended| {
        let mut lines = lines?;
        if !lines.is_empty() || args.csv && ended.is_some_and(|ended| ended.summary.is_some()) {
            stdout.write_all(&std::mem::take(&mut heading))?;
        }
        stdout.write_all(&lines)?;
        lines.clear();
        spares().push(lines);
        Ok(())
    })
}
