//! `trace`: each change of one entity.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use super::{ReplayOptions, find_entity};
use crate::types::{Guid, Time, printable};
use crate::world::{NamedCause, Session, Value};

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay trace captures/inn-door.pcap --entity 0x7A9B4015
  acreplay trace captures/inn-door.pcap --entity \"Drudge Skulker\" --json";

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    replay: ReplayOptions,
    /// A guid, or a name that only one entity has
    #[arg(long, value_name = "ID")]
    entity: String,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    time: Time,
    property: &'static str,
    from: Option<Value>,
    to: Value,
    cause: NamedCause<'a>,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    args.replay.with_session(|session| {
        let guid = find_entity(session, &args.entity)?;
        if args.json { print_json(session, guid) } else { print_text(session, guid) }
    })
}

fn print_json(session: Session<'_>, guid: Guid) -> anyhow::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for change in session.changes(guid) {
        let (cause, property) = (session.replay.name_cause(&change.cause), change.to.property());
        serde_json::to_writer(&mut out, &Line { time: cause.time, property, from: change.from, to: change.to, cause })?;
        writeln!(out)?;
    }
    Ok(out.flush()?)
}

pub(in crate::cli) fn print_text(session: Session<'_>, guid: Guid) -> anyhow::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let description = session.world.description_at(guid, session.replay.cursor_at(Time::MAX));
    writeln!(out, "{guid} {}", description.map_or("(never created)".into(), |it| printable(&it.name)))?;
    let changes = session.changes(guid);
    let width = changes.iter().map(|change| change.summary().chars().count()).max().unwrap_or(0).min(48);
    writeln!(out, "{:>12}  {:13}  {:width$}  cause", "time", "property", "change")?;
    for change in changes {
        let cause = session.replay.name_cause(&change.cause);
        // Rounded up, so that `state --at` this time shows the change.
        let time = Time((cause.time + Time(999)).0 / 1000 * 1000);
        writeln!(out, "{time:12.6}  {:13}  {:width$}  {cause}", change.to.property(), change.summary())?;
    }
    Ok(out.flush()?)
}
