//! `info`: what a capture holds, with every frame accounted for.

use std::io::{self, Write};
use std::path::PathBuf;

use chrono::Local;

use super::progress::scan_with_progress;
use crate::analysis::{ScannedCapture, TypeCount, TypeCounts, TypeRow, Warnings, code_text, dismissal_reason};
use crate::capture::Source;
use crate::cli::options::{SchemaOption, SecretsOption, SessionOption};
use crate::export::overview_json;
use crate::ingest::CaptureSet;
use crate::protocol::{Schema, Secrets};
use crate::transport::{CaptureSummary, Checksums, EndingKind, MessageBatch, SessionSummary};
use crate::types::{Direction, printable};

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay info session.pcap
  acreplay info logs.zip --json";

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// Captures, folders, zip and 7z archives, or - for standard input
    #[arg(required = true, value_name = "CAPTURE")]
    paths: Vec<PathBuf>,
    /// Write one JSON object for each capture
    #[arg(long)]
    json: bool,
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
    let mut counts = TypeCounts::default();
    let mut is_first = true;
    let count = |_: &Source, batch: &MessageBatch, warnings: &mut Warnings| TypeCounts::count(&schema, batch, warnings);
    scan_with_progress(&CaptureSet::new(&args.paths), &args.session, None, count, |more, ended| {
        counts.add(&schema, more);
        let Some(ScannedCapture { source, summary, warnings }) = ended else { return Ok(()) };
        let rows = std::mem::take(&mut counts).into_rows(&schema);
        let Some(mut summary) = summary.clone() else { return Ok(()) };
        summary.sessions.retain(|session| args.session.includes(session.id));
        let mut out = Vec::new();
        if summary.sessions.is_empty() {
            return Ok(());
        } else if args.json {
            writeln!(out, "{}", overview_json(source.name(), &summary, &rows, warnings, &schema, secrets))?;
        } else {
            out.extend((!std::mem::take(&mut is_first)).then_some(b'\n'));
            write_overview(&mut out, source.name(), &summary)?;
            for session in &summary.sessions {
                write_session(&mut out, session, secrets)?;
                write_ending(&mut out, session, &schema)?;
            }
            write_types(&mut out, &rows)?;
        }
        Ok(io::stdout().write_all(&out)?)
    })
}

/// Such as ` (2 lost, 1 damaged)`, leaving out the zeros.
fn remarks(counts: &[(u64, &str)]) -> String {
    let named: Vec<_> =
        counts.iter().filter(|count| count.0 > 0).map(|(count, what)| format!("{count} {what}")).collect();
    if named.is_empty() { String::new() } else { format!(" ({})", named.join(", ")) }
}

fn write_overview(out: &mut Vec<u8>, file: &str, summary: &CaptureSummary) -> io::Result<()> {
    let Checksums { valid, invalid, unverifiable } = summary.checksums();
    let total = |count: fn(&SessionSummary) -> u64| summary.total(count);
    writeln!(out, "{}", printable(file))?;
    writeln!(out, "  start      {}", summary.start.with_timezone(&Local).format("%Y-%m-%d %H:%M:%S%.3f %:z"))?;
    writeln!(out, "  duration   {} s", summary.duration)?;
    writeln!(out, "  frames     {}", summary.frames)?;
    if summary.sessions.iter().all(SessionSummary::is_of_messages) {
        return writeln!(out, "  messages   {}", total(|s| s.messages));
    }
    let again = [(total(|s| s.retransmissions), "retransmitted"), (total(|s| s.duplicates), "duplicated")];
    writeln!(out, "  packets    {}{}", total(|s| s.packets), remarks(&again))?;
    for (label, count) in [("damaged", total(|s| s.damaged)), ("lost", total(|s| s.lost))] {
        if count > 0 {
            writeln!(out, "  {label:10} {count}")?;
        }
    }
    if !summary.skipped.is_empty() {
        writeln!(out, "  skipped    {}", summary.describe_skipped())?;
    }
    writeln!(out, "  checksums  {valid} valid, {invalid} invalid, {unverifiable} unverifiable")?;
    writeln!(out, "  messages   {}", total(|s| s.messages))
}

fn write_session(out: &mut Vec<u8>, session: &SessionSummary, secrets: Secrets) -> io::Result<()> {
    let SessionSummary { id, client, first_frame, last_frame, start, end, packets, messages, .. } = session;
    let servers: Vec<_> = session.servers.iter().map(ToString::to_string).collect();
    let beginning = if session.login { "from its login" } else { "after its login" };
    let side = match session.missing_direction {
        Some(Direction::ToServer) => ", without the client's side",
        Some(Direction::ToClient) => ", without the server's side",
        None => "",
    };
    if session.is_of_messages() {
        writeln!(out, "\nsession {id}: whole messages from a log")?;
        writeln!(out, "  {start} s to {end} s, frames {first_frame} to {last_frame}")?;
        return writeln!(out, "  {messages} messages{side}");
    }
    writeln!(out, "\nsession {id}: {client} with {}", servers.join(", "))?;
    writeln!(out, "  {start} s to {end} s, frames {first_frame} to {last_frame}, recorded {beginning}")?;
    if secrets == Secrets::Shown {
        session.credentials().iter().try_for_each(|(name, value)| writeln!(out, "  {name} \"{value}\""))?;
    }
    if session.asherons_call_2 {
        writeln!(out, "  Asheron's Call 2, which is passed over")
    } else {
        let logins = if session.unanswered_logins == 1 { "login unanswered" } else { "logins unanswered" };
        writeln!(
            out,
            "  {packets} packets, {messages} messages{}{side}",
            remarks(&[(session.unanswered_logins, logins)])
        )
    }
}

fn write_ending(out: &mut Vec<u8>, session: &SessionSummary, schema: &Schema) -> io::Result<()> {
    let Some(ending) = &session.ending else { return Ok(()) };
    let text = ending.text(dismissal_reason(ending, schema).as_deref());
    match ending.kind {
        EndingKind::Open | EndingKind::Unanswered => writeln!(out, "  {text}"),
        _ => writeln!(out, "  ended at {} s, frame {}: {text}", ending.time(), ending.frame()),
    }
}

fn write_types(out: &mut Vec<u8>, rows: &[TypeRow<'_>]) -> io::Result<()> {
    if !rows.is_empty() {
        writeln!(out, "\n{:>9} {:>11}  dir  {:13}  message", "count", "bytes", "code")?;
    }
    for &TypeRow { code, name, count: TypeCount { messages, bytes, errors, unread } } in rows {
        let trouble = remarks(&[(errors, "cannot be decoded"), (unread, "with unread bytes")]);
        writeln!(out, "{messages:9} {bytes:11}  {}  {:13}  {name}{trouble}", code.direction(), code_text(code))?;
    }
    Ok(())
}
