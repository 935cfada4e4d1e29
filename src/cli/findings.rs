//! `findings`: what is damaged, lost or surprising in any number of captures.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::dat::DatOption;
use super::options::{FilterOption, SchemaOption, SecretsOption, SessionOption};
use super::stream::progress::{conclude, with_progress};
use super::{Outcome, tell};
use crate::analysis::{Analysis, Group, MergedFindings, Report, Selection};
use crate::capture::Source;
use crate::export::write_findings;
use crate::ingest::CaptureSet;
use crate::types::reasons::Reason;
use crate::types::{Finding, Severity, counted, printable};
use crate::world::Replay;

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
    let captures = CaptureSet::new(&args.paths);
    let analyse = |source: &Source| {
        let mut replay = Replay::empty(Arc::clone(&schema), Arc::clone(&assets));
        let analysis = Analysis::of_findings(args.session.get(), selection.clone());
        let report = analysis.read_member(&captures, source, &mut replay, |_, _| {})?;
        Ok((report, replay.sessions().count()))
    };
    let mut out = BufWriter::new(io::stdout().lock());
    let mut merged = MergedFindings::keeping(limit);
    let mut most_sessions = 0;
    let tally = with_progress(&captures, |bar| {
        captures.map(analyse, |source, (report, sessions)| {
            most_sessions = most_sessions.max(sessions);
            if args.json {
                return bar.suspend(|| write_json(source, &report, &mut out));
            }
            merged.add(source, report.groups);
            Ok(())
        })
    })?;
    if !args.json && tally.read > 0 && args.session.check(most_sessions).is_ok() {
        write_groups(&merged, captures.has_several(), &mut out)?;
        let counted_severities = SEVERITIES.into_iter().filter(|&severity| severity >= args.severity);
        let totals = Vec::from_iter(counted_severities.map(|severity| counted(merged.count(severity), severity)));
        writeln!(out, "{} in {}", totals.join(", "), counted(tally.read, "capture"))?;
    }
    out.flush()?;
    DatOption::warn_of_records(&assets);
    conclude(tally)?;
    args.session.check(most_sessions).map(|()| Outcome::Done)
}

fn write_json(source: &Source, report: &Report, out: &mut impl Write) -> io::Result<()> {
    write_findings(source.name(), report.findings.iter().map(Arc::as_ref), out)?;
    out.flush()?;
    for Group { title, count, kept, .. } in &report.groups {
        if let left @ 1.. = count - kept.len() as u64 {
            tell("warning", format_args!("{source}: --limit leaves out {left} of the {count} findings of \"{title}\""));
        }
    }
    Ok(())
}

fn write_groups(merged: &MergedFindings, names_files: bool, out: &mut impl Write) -> io::Result<()> {
    for group in merged.groups() {
        let Reason { severity, kind, .. } = group.reason;
        let files = if names_files { format!(" in {}", counted(group.merged, "capture")) } else { String::new() };
        writeln!(out, "{severity}: {} [{kind}], {}{files}", group.title, counted(group.count, "time"))?;
        for (source, finding) in &group.kept {
            let file = if names_files { format!("{}: ", printable(source.name())) } else { String::new() };
            let Finding { time, frame, entity, text, .. } = &**finding;
            let entity = entity.map(|guid| format!(", {guid}")).unwrap_or_default();
            writeln!(out, "  {file}{time} s, frame {frame}{entity}: {}", printable(text))?;
        }
        if let more @ 1.. = group.count - group.kept.len() as u64 {
            writeln!(out, "  and {more} more")?;
        }
        writeln!(out)?;
    }
    Ok(())
}
