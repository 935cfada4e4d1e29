//! `findings`: what is damaged, lost or surprising in any number of captures.

use std::cmp::Reverse;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::dat::DatOption;
use super::options::{FilterOption, SchemaOption, SecretsOption, SessionOption};
use super::stream::progress::{conclude, with_progress};
use super::{Outcome, tell};
use crate::analysis::{Analysis, Group, Report, Selection};
use crate::capture::{Batch, Error, Outbox, Source};
use crate::types::{Finding, FindingKind, Severity, counted, printable};
use crate::world::{Keep, Loader, Replay};

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay findings session.pcap
  acreplay findings session.pcap --filter 'entity.flags has Door' --limit 50
  acreplay findings logs/ january.7z --severity error
  acreplay findings logs.zip --json > findings.jsonl";

const SEVERITIES: [Severity; 3] = [Severity::Error, Severity::Warning, Severity::Note];
/// How many findings of a group are listed, unless `--limit` says.
const TEXT_LIMIT: usize = 3;
const JSON_LIMIT: usize = 100_000;
/// Noise taken for messages would otherwise make groups without end.
const MOST_GROUPS: usize = 5000;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Captures, folders, archives, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write a JSON object for each finding, in time order
    #[arg(long)]
    json: bool,
    /// Only findings that matter at least this much
    #[arg(long, value_name = "LEAST", default_value = "note", ignore_case = true, value_parser = severity())]
    severity: Severity,
    /// List at most this many of each group of like findings [default: 3, or with --json 100000 for each capture]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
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

fn severity() -> impl TypedValueParser<Value = Severity> {
    let named = |name: String| SEVERITIES.into_iter().find(|it| it.to_string().eq_ignore_ascii_case(&name));
    PossibleValuesParser::new(["note", "warning", "error"]).map(move |name| named(name).unwrap_or(Severity::Note))
}

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let (schema, assets) = (args.schema.load()?, args.dat.assets()?);
    let limit = args.limit.map_or(if args.json { JSON_LIMIT } else { TEXT_LIMIT }, |limit| limit as usize);
    let filter = args.filter.parse(&schema)?.map(|filter| filter.with_secrets(args.secrets.get()));
    let selection = Selection { least: args.severity, filter, most_kept: limit };
    let work = |source: &Source, outbox: &Outbox<'_, _>| {
        let replay = Replay::empty(Arc::clone(&schema), Arc::clone(&assets));
        analyse(source, replay, Analysis::of_findings(args.session.get(), selection.clone()), outbox)
    };
    let (batch, mut out) = (Batch::new(&args.paths), BufWriter::new(io::stdout().lock()));
    let (mut lot, mut most_sessions) = (Lot { groups: Vec::new(), limit, least: args.severity }, 0);
    let tally = with_progress(&batch, |bar| {
        batch.run(work, |source, (report, sessions)| {
            most_sessions = most_sessions.max(sessions);
            if args.json {
                return bar.suspend(|| write_json(source, &report, &mut out));
            }
            report.groups.into_iter().for_each(|group| lot.add(source, group));
            Ok(())
        })
    })?;
    if !args.json && tally.read > 0 && args.session.check(most_sessions).is_ok() {
        lot.write(tally.read, batch.sources().nth(1).is_some(), &mut out)?;
    }
    out.flush()?;
    DatOption::warn_of_records(&assets);
    conclude(tally)?;
    args.session.check(most_sessions).map(|()| Outcome::Done)
}

/// Sends one capture's report, and how many sessions it has.
fn analyse(
    source: &Source,
    mut replay: Replay,
    mut analysis: Analysis,
    outbox: &Outbox<'_, (Report, usize)>,
) -> Result<(), Error> {
    let (mut loader, mut more) = (Loader::open(source, Keep::Messages)?, true);
    while more {
        let batch;
        (batch, more) = loader.next_batch()?;
        replay.append(batch);
        analysis.advance(&replay, usize::MAX);
        if !outbox.advance(loader.progress().read) {
            return Ok(());
        }
    }
    replay.append(loader.finish()?);
    analysis.advance(&replay, usize::MAX);
    outbox.send((Report { interactions: Default::default(), ..analysis.report() }, replay.sessions().count()));
    Ok(())
}

/// The field names are keys of `--json`.
#[derive(serde::Serialize)]
struct Line<'a> {
    file: &'a str,
    #[serde(flatten)]
    finding: &'a Finding,
}

fn write_json(source: &Source, report: &Report, out: &mut impl Write) -> anyhow::Result<()> {
    for finding in report.findings.iter() {
        serde_json::to_writer(&mut *out, &Line { file: source.name(), finding })?;
        out.write_all(b"\n")?;
    }
    out.flush()?;
    for Group { title, count, findings, .. } in report.groups.iter().filter(|it| it.count > it.findings.len() as u64) {
        let left = count - findings.len() as u64;
        tell("warning", format_args!("{source}: --limit leaves out {left} of the {count} findings of \"{title}\""));
    }
    Ok(())
}

/// The groups of all captures, in order of their first findings.
struct Lot {
    groups: Vec<Merged>,
    limit: usize,
    /// Lesser findings were not counted.
    least: Severity,
}

struct Merged {
    key: (Severity, FindingKind, String),
    count: u64,
    files: usize,
    listed: Vec<(Source, Arc<Finding>)>,
}

impl Lot {
    fn add(&mut self, source: &Source, group: Group) {
        let mut key = (group.severity, group.kind, group.title);
        let find = |key: &_| self.groups.iter().position(|merged| merged.key == *key);
        if self.groups.len() >= MOST_GROUPS && find(&key).is_none() {
            key.2 = "Others".to_owned();
        }
        let place = find(&key).unwrap_or(self.groups.len());
        if place == self.groups.len() {
            self.groups.push(Merged { key, count: 0, files: 0, listed: Vec::new() });
        }
        let merged = &mut self.groups[place];
        (merged.count, merged.files) = (merged.count + group.count, merged.files + 1);
        let room = self.limit - merged.listed.len();
        merged.listed.extend(group.findings.into_iter().take(room).map(|finding| (source.clone(), finding)));
    }

    fn write(mut self, captures: usize, names_files: bool, out: &mut impl Write) -> io::Result<()> {
        self.groups.sort_by_key(|merged| Reverse(merged.key.0));
        for Merged { key: (severity, kind, title), count, files, listed } in &self.groups {
            let files = if names_files { format!(" in {}", counted(*files, "capture")) } else { String::new() };
            writeln!(out, "{severity}: {title} [{kind}], {}{files}", counted(*count, "time"))?;
            for (source, finding) in listed {
                let file = if names_files { format!("{}: ", printable(source.name())) } else { String::new() };
                let Finding { time, frame, entity, text, .. } = &**finding;
                let entity = entity.map(|guid| format!(", {guid}")).unwrap_or_default();
                writeln!(out, "  {file}{time} s, frame {frame}{entity}: {}", printable(text))?;
            }
            if let more @ 1.. = count - listed.len() as u64 {
                writeln!(out, "  and {more} more")?;
            }
            writeln!(out)?;
        }
        let total = |severity| self.groups.iter().filter(|it| it.key.0 == severity).map(|it| it.count).sum::<u64>();
        let totals =
            Vec::from_iter(SEVERITIES.into_iter().filter(|&it| it >= self.least).map(|it| counted(total(it), it)));
        writeln!(out, "{} in {}", totals.join(", "), counted(captures, "capture"))
    }
}
