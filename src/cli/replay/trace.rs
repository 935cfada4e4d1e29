//! `trace`: each change of one entity.

use std::io::{self, BufWriter, Write};

use super::traced::TracedProperties;
use super::{ReplayOptions, find_entity};
use crate::cli::options::RangeOption;
use crate::export::write_trace;
use crate::extract::SliceRange;
use crate::types::{Guid, Time, printable};
use crate::world::{BEGINNING, Change, Incident, Session, Value};

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay trace captures/inn-door.pcap --entity 0x7A9B4015
  acreplay trace captures/inn-door.pcap --entity player --from 5 --to 12
  acreplay trace session.pcap --entity player --property Level,Health
  acreplay trace captures/inn-door.pcap --entity \"Drudge Skulker\" --json";

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    replay: ReplayOptions,
    /// A guid, a name that only one entity has, or player
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    entity: String,
    #[command(flatten)]
    range: RangeOption,
    /// Only these, such as cycle, container, Level or Health; or all of vitals, attributes, skills, enchantments, spells or properties; or all
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    property: Vec<String>,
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
        let [from, to] = args.range.times();
        let range = SliceRange::resolve(session.replay(), from, to)?;
        let from = from.map_or(BEGINNING, |_| range.before);
        let mut events = args.events;
        let incidents = if args.property.is_empty() {
            session.incidents_between(guid, from, range.last)
        } else {
            let traced = TracedProperties::new(&args.property, session, guid)?;
            events |= traced.names("hook") || traced.names("dropped");
            let wanted = |kind, name: &str| traced.has_property(kind, name);
            let mut incidents = session.incidents_with_properties(guid, from, range.last, wanted);
            incidents.retain(|incident| traced.has(incident));
            incidents
        };
        if !args.json {
            return print_incidents(session, guid, incidents, events);
        }
        let mut out = BufWriter::new(io::stdout().lock());
        write_trace(&mut out, session, guid, &incidents, events)?;
        Ok(out.flush()?)
    })
}

pub(in crate::cli) fn print_text(session: Session<'_>, guid: Guid, events: bool) -> anyhow::Result<()> {
    print_incidents(session, guid, session.incidents(guid), events)
}

/// What changed. A new holder has its name beside its guid.
fn summary(session: Session<'_>, incident: &Incident) -> String {
    let holder = match incident {
        Incident::Change(Change { to: Value::Parent(Some(guid)), cause, .. }) => {
            session.description_at(*guid, cause.at)
        }
        Incident::Property(change) => {
            change.to.as_ref().and_then(|to| session.description_at(to.as_guid()?, change.cause.at))
        }
        _ => None,
    };
    incident.summary() + &holder.map(|it| format!(" ({})", printable(&it.name))).unwrap_or_default()
}

fn print_incidents(session: Session<'_>, guid: Guid, mut incidents: Vec<Incident>, events: bool) -> anyhow::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let description = session.description_at(guid, session.replay().cursor_at(Time::MAX));
    writeln!(out, "{guid} {}", description.map_or("(never created)".into(), |it| printable(&it.name)))?;
    incidents.retain(|incident| events || !matches!(incident, Incident::Hook(..)));
    let width = incidents.iter().map(|incident| summary(session, incident).chars().count()).max().unwrap_or(0).min(48);
    let name_width = incidents.iter().map(|incident| incident.property().len()).fold(13, usize::max);
    writeln!(out, "{:>12}  {:name_width$}  {:width$}  cause", "time", "property", "change")?;
    for incident in incidents {
        let cause = session.replay().name_cause(&incident.cause());
        // Rounded up, so that `state --at` this time shows the change.
        let time = Time((cause.time + Time(999)).0 / 1000 * 1000);
        write!(
            out,
            "{time:12.6}  {:name_width$}  {:width$}  {cause}",
            incident.property(),
            summary(session, &incident)
        )?;
        if let Incident::Change(Change { to: Value::Position(_), cause, .. }) = incident
            && let Some(drift) = session.drift_at(guid, cause.at)
        {
            write!(out, "; drift {:.2} m", drift.metres())?;
        }
        writeln!(out)?;
    }
    Ok(out.flush()?)
}
