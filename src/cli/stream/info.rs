//! `info`: what a capture holds, with every frame accounted for.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::path::PathBuf;

use chrono::{Local, SecondsFormat};
use rustc_hash::FxHashMap;
use serde_json::json;

use super::scan::{Ended, Parcel, scan};
use super::warnings::Warnings;
use crate::analysis::code_text;
use crate::capture::Batch;
use crate::cli::options::{SchemaOption, SecretsOption, SessionOption};
use crate::protocol::{Code, Schema, Secrets};
use crate::transport::{CaptureSummary, Checksums, SessionSummary, dissect};
use crate::types::{Direction, printable};

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay info session.pcap
  acreplay info logs.zip --json";

/// Noise taken for messages would otherwise make a row of each.
const MAX_TYPES: usize = 10_000;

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

/// The messages of one type.
#[derive(Clone, Copy, Default)]
struct Count {
    messages: u64,
    bytes: u64,
    errors: u64,
    /// Messages with bytes after their last field.
    unread: u64,
}

type Row<'a> = (Code, &'a str, Count);

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let schema = args.schema.load()?;
    let (mut counts, mut is_first) = (FxHashMap::<Code, Count>::default(), true);
    let take = |more: Vec<(Code, Count)>, ended: Option<Ended<'_>>| {
        for (code, more) in more {
            if counts.len() < MAX_TYPES || counts.contains_key(&code) || schema.type_of(code).is_some() {
                counts.entry(code).or_default().add(more);
            }
        }
        let Some(ended) = ended else { return Ok(()) };
        let name = |code| schema.type_of(code).map_or("Unknown", |kind| &kind.name);
        let mut rows: Vec<_> = counts.drain().map(|(code, count)| (code, name(code), count)).collect();
        rows.sort_by_key(|&(code, _, count)| (Reverse(count.messages), code));
        let Some(summary) = ended.summary else { return Ok(()) };
        let mut summary = summary.clone();
        summary.sessions.retain(|session| args.session.includes(session.id));
        let mut out = Vec::new();
        if summary.sessions.is_empty() {
            return Ok(());
        } else if args.json {
            let mut json = as_json(&ended, &summary, &rows);
            for (place, session) in summary.sessions.iter().enumerate() {
                for (name, value) in credentials(session, args.secrets.get()) {
                    json["sessions"][place][name] = value.into();
                }
            }
            writeln!(out, "{json}")?;
        } else {
            out.extend((!std::mem::take(&mut is_first)).then_some(b'\n'));
            write_overview(&mut out, ended.source.name(), &summary)?;
            summary.sessions.iter().try_for_each(|session| write_session(&mut out, session, args.secrets.get()))?;
            write_types(&mut out, &rows)?;
        }
        Ok(io::stdout().write_all(&out)?)
    };
    let decode = |parcel: &Parcel, warnings: &mut Warnings| count(&schema, parcel, warnings);
    scan(&Batch::new(&args.paths), &args.session, None, decode, take)
}

impl Count {
    #[inline]
    fn add(&mut self, more: Self) {
        self.messages += more.messages;
        self.bytes += more.bytes;
        self.errors += more.errors;
        self.unread += more.unread;
    }
}

/// Reads every message to its end.
fn count(schema: &Schema, parcel: &Parcel, warnings: &mut Warnings) -> Vec<(Code, Count)> {
    let mut counts: Vec<_> = schema.types().iter().map(|kind| (kind.code, Count::default())).collect();
    for (header, bytes) in parcel.messages() {
        let message = schema.identify(header.direction, bytes);
        let decoded = message.validate();
        warnings.decoded(header, &message, &decoded);
        let failed = decoded.error.is_some();
        let unread = u64::from(decoded.unread > 0 && !failed);
        let count = Count { messages: 1, bytes: bytes.len() as u64, errors: failed.into(), unread };
        match message.kind {
            Some(kind) => counts[kind.id.index()].1.add(count),
            None => counts.push((message.code, count)),
        }
    }
    counts.retain(|(_, count)| count.messages > 0);
    counts
}

fn as_json(ended: &Ended<'_>, summary: &CaptureSummary, rows: &[Row<'_>]) -> serde_json::Value {
    let hex = |code: u32| format!("0x{code:04X}");
    let row = |&(code, name, Count { messages, bytes, errors, unread }): &Row<'_>| {
        json!({
            "direction": code.direction(), "opcode": hex(code.opcode()), "subtype": code.subtype().map(hex),
            "name": name, "count": messages, "bytes": bytes, "errors": errors, "with_unread": unread,
        })
    };
    let skipped = summary.skipped.iter().map(|(why, frames)| json!({ "reason": why.to_string(), "frames": frames }));
    json!({
        "file": ended.source.name(),
        "start": summary.start.to_rfc3339_opts(SecondsFormat::Micros, true),
        "duration": summary.duration,
        "frames": summary.frames,
        "packets": summary.total(|session| session.packets),
        "damaged": summary.total(|session| session.damaged),
        "skipped": skipped.collect::<Vec<_>>(),
        "duplicates": summary.total(|session| session.duplicates),
        "retransmissions": summary.total(|session| session.retransmissions),
        "lost": summary.total(|session| session.lost),
        "checksums": summary.checksums(),
        "messages": summary.total(|session| session.messages),
        "sessions": summary.sessions,
        "types": rows.iter().map(row).collect::<Vec<_>>(),
        "warnings": ended.warnings.groups(),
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

/// The account and the password or ticket of a session's login, if secrets are shown.
fn credentials(session: &SessionSummary, secrets: Secrets) -> Vec<(&'static str, String)> {
    let packet = session.login_packet.iter().filter(|_| secrets == Secrets::Shown);
    let fields = packet.flat_map(|packet| dissect(packet, true).fields).flat_map(|section| section.children);
    let bare = |text: &str| text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text).to_owned();
    let fields = fields.filter(|field| matches!(field.name, "account" | "password"));
    fields.map(|field| (field.name, bare(&field.value))).collect()
}

fn write_session(out: &mut Vec<u8>, session: &SessionSummary, secrets: Secrets) -> io::Result<()> {
    let SessionSummary { id, client, first_frame, last_frame, start, end, packets, messages, .. } = session;
    let servers: Vec<_> = session.servers.iter().map(ToString::to_string).collect();
    let beginning = if session.login { "from its login" } else { "after its login" };
    writeln!(out, "\nsession {id}: {client} with {}", servers.join(", "))?;
    writeln!(out, "  {start} s to {end} s, frames {first_frame} to {last_frame}, recorded {beginning}")?;
    credentials(session, secrets).iter().try_for_each(|(name, value)| writeln!(out, "  {name} \"{value}\""))?;
    if session.asherons_call_2 {
        writeln!(out, "  Asheron's Call 2, which is passed over")
    } else {
        let logins = if session.unanswered_logins == 1 { "login unanswered" } else { "logins unanswered" };
        let side = match session.missing_direction {
            Some(Direction::ToServer) => ", without the client's side",
            Some(Direction::ToClient) => ", without the server's side",
            None => "",
        };
        writeln!(
            out,
            "  {packets} packets, {messages} messages{}{side}",
            remarks(&[(session.unanswered_logins, logins)])
        )
    }
}

fn write_types(out: &mut Vec<u8>, rows: &[Row<'_>]) -> io::Result<()> {
    if !rows.is_empty() {
        writeln!(out, "\n{:>9} {:>11}  dir  {:13}  message", "count", "bytes", "code")?;
    }
    for &(code, name, Count { messages, bytes, errors, unread }) in rows {
        let trouble = remarks(&[(errors, "cannot be decoded"), (unread, "with unread bytes")]);
        writeln!(out, "{messages:9} {bytes:11}  {}  {:13}  {name}{trouble}", code.direction(), code_text(code))?;
    }
    Ok(())
}
