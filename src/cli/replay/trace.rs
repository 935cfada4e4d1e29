//! `trace`: each change of one entity.

use std::io::{self, BufWriter, Write};

use super::{ReplayOptions, find_entity};
use crate::export::write_trace;
use crate::types::{Guid, Time, printable};
use crate::world::{Incident, Session};

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay trace captures/inn-door.pcap --entity 0x7A9B4015
  acreplay trace captures/inn-door.pcap --entity \"Drudge Skulker\" --json";

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    replay: ReplayOptions,
    /// A guid, or a name that only one entity has
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    entity: String,
    /// Also list every hook, and with --json the messages that a client drops
    #[arg(long)]
    events: bool,
    /// Print JSON Lines
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    args.replay.with_session(|session| {
        let guid = find_entity(session, &args.entity)?;
        if args.json { print_json(session, guid, args.events) } else { print_text(session, guid, args.events) }
    })
}

fn print_json(session: Session<'_>, guid: Guid, events: bool) -> anyhow::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    write_trace(&mut out, session, guid, events)?;
    Ok(out.flush()?)
}

pub(in crate::cli) fn print_text(session: Session<'_>, guid: Guid, events: bool) -> anyhow::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let description = session.description_at(guid, session.replay().cursor_at(Time::MAX));
    writeln!(out, "{guid} {}", description.map_or("(never created)".into(), |it| printable(&it.name)))?;
    let mut incidents = session.incidents(guid);
    incidents.retain(|incident| events || !matches!(incident, Incident::Hook(..)));
    let width = incidents.iter().map(|incident| incident.summary().chars().count()).max().unwrap_or(0).min(48);
    writeln!(out, "{:>12}  {:13}  {:width$}  cause", "time", "property", "change")?;
    for incident in incidents {
        let cause = session.replay().name_cause(&incident.cause());
        // Rounded up, so that `state --at` this time shows the change.
        let time = Time((cause.time + Time(999)).0 / 1000 * 1000);
        writeln!(out, "{time:12.6}  {:13}  {:width$}  {cause}", incident.property(), incident.summary())?;
    }
    Ok(out.flush()?)
}
