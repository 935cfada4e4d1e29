//! `entities`: a row for each lifetime of an object, in any number of captures.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use super::Outcome;
use super::options::{FilterOption, SchemaOption, SecretsOption, SessionOption};
use super::stream::progress::{conclude, with_progress};
use super::stream::warnings::tell_warnings;
use crate::analysis::{Filter, Warnings};
use crate::assets::Assets;
use crate::capture::Source;
use crate::export::EntityRow;
use crate::ingest::CaptureSet;
use crate::transport::Keep;
use crate::types::printable;
use crate::world::{Lifetime, Replay, Session};

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay entities captures/inn-door.pcap
  acreplay entities logs/ january.7z --filter 'entity.flags has Door' --json
  acreplay entities logs.zip --csv > entities.csv";

#[derive(clap::Args)]
pub(super) struct Args {
    /// Captures, folders, archives, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write a JSON object for each lifetime, with all that its appraisals said
    #[arg(long)]
    json: bool,
    /// Write the same as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    filter: FilterOption,
    #[command(flatten)]
    session: SessionOption,
    #[command(flatten)]
    schema: SchemaOption,
    #[command(flatten)]
    secrets: SecretsOption,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let schema = args.schema.load()?;
    let filter = args.filter.parse(&schema)?.map(|filter| filter.with_secrets(args.secrets.get()));
    let assets = Assets::stand_ins();
    let captures = CaptureSet::new(&args.paths);
    let list = |source: &Source| {
        let mut replay = Replay::empty(Arc::clone(&schema), Arc::clone(&assets));
        replay.read_all(captures.open(source, Keep::Messages)?)?;
        let warnings = Warnings::of(replay.transport_findings().iter().chain(replay.undecoded()));
        Ok((rows(args, source, &replay, filter.as_ref(), captures.has_several()), warnings, replay.sessions().count()))
    };
    let mut out = io::stdout().lock();
    let mut heading = args.csv.then_some(EntityRow::CSV_HEADING);
    let mut most_sessions = 0;
    let tally = with_progress(&captures, |bar| {
        captures.map(list, |source, (rows, warnings, sessions)| {
            most_sessions = most_sessions.max(sessions);
            bar.suspend(|| {
                heading.take().map_or(Ok(()), |heading| writeln!(out, "{heading}"))?;
                out.write_all(&rows?)?;
                tell_warnings(source, &warnings);
                out.flush()
            })
        })
    })?;
    conclude(tally)?;
    args.session.check(most_sessions).map(|()| Outcome::Done)
}

/// One capture's output. The filter chooses among the CreateObjects that begin the lifetimes.
fn rows(
    args: &Args,
    source: &Source,
    replay: &Replay,
    filter: Option<&Filter>,
    is_one_of_many: bool,
) -> io::Result<Vec<u8>> {
    let matcher = filter.map(|filter| filter.on(replay));
    let has_heading = is_one_of_many || replay.sessions().nth(1).is_some();
    let mut out = Vec::new();
    for session in replay.sessions().filter(|session| args.session.includes(session.id())) {
        let mut lifetimes = session.lifetimes();
        lifetimes.retain(|lifetime| matcher.as_ref().is_none_or(|matcher| matcher.message(lifetime.created.message)));
        let rows = lifetimes.iter().map(|lifetime| EntityRow::new(source.name(), session, lifetime));
        if args.json {
            EntityRow::write_json(rows, &mut out)?;
        } else if args.csv {
            EntityRow::write_csv(rows, &mut out)?;
        } else if !lifetimes.is_empty() {
            if has_heading {
                writeln!(out, "{}, session {}", printable(source.name()), session.id())?;
            }
            write_table(&mut out, session, &lifetimes)?;
            if has_heading {
                writeln!(out)?;
            }
        }
    }
    Ok(out)
}

/// A longer name pushes the rest of its own row to the right.
const WIDEST_NAME: usize = 40;

fn write_table(out: &mut impl Write, session: Session<'_>, lifetimes: &[Lifetime]) -> io::Result<()> {
    let names = lifetimes.iter().map(|lifetime| printable(&lifetime.description.name).chars().count());
    let width = names.max().unwrap_or(0).clamp("name".len(), WIDEST_NAME);
    writeln!(
        out,
        "{:10}  {:width$}  {:>6}  {:>10}  {:>10}  {:9}  {:>9}  first place",
        "guid", "name", "wcid", "created", "removed", "", "appraised"
    )?;
    for lifetime in lifetimes {
        let Lifetime { guid, description, created, .. } = lifetime;
        let removed = lifetime.end.map_or("-".to_owned(), |(at, _)| at.time.to_string());
        let ending = lifetime.end.map_or("", |(_, ending)| ending.as_str());
        let place = match (lifetime.wielder, lifetime.container, lifetime.position) {
            (Some(wielder), ..) => format!("worn by {}", session.label_at(wielder, *created)),
            (_, Some(container), _) => format!("in {}", session.label_at(container, *created)),
            (.., position) => position.map_or("-".to_owned(), |position| position.to_string()),
        };
        let appraised = if lifetime.is_appraised() { "yes" } else { "-" };
        let name = printable(&description.name);
        let created = created.time.to_string();
        let wcid = description.wcid;
        writeln!(
            out,
            "{guid}  {name:width$}  {wcid:>6}  {created:>10}  {removed:>10}  {ending:9}  {appraised:>9}  {place}"
        )?;
    }
    Ok(())
}
