//! `acreplay assets`: verifies the DAT files, or shows some of their records.

use std::io::{self, BufWriter, Write};

use anyhow::bail;
use indicatif::ProgressBar;
use serde_json::Value;

use super::{DatOption, outline, parse_id};
use crate::assets::{Assets, DatFile, Problem, RecordKind, Survey};
use crate::cli::{Outcome, tell};
use crate::export::{record_json, survey_json};
use crate::types::{DatId, printable};

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay assets --dat \"C:\\Turbine\\Asheron's Call\"    read every record, and print totals
  acreplay assets 0x09000016                           show the doors' MotionTable

Verifying ends with exit status 1 if anything is damaged.";

/// Damage past this much is only counted, except in JSON.
const MOST_LISTED: usize = 100;

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The records to show [default: verify them all]
    #[arg(value_name = "ID", value_parser = parse_id)]
    ids: Vec<DatId>,
    #[command(flatten)]
    dat: DatOption,
    /// Print JSON: one object of totals, or a line for each record
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        let files = self.dat.required()?;
        let assets = files.assets();
        let mut out = BufWriter::new(io::stdout().lock());
        let outcome = if self.ids.is_empty() { self.verify(assets, &mut out) } else { self.show(assets, &mut out) };
        out.flush()?;
        outcome
    }

    fn verify(&self, assets: &Assets, out: &mut impl Write) -> anyhow::Result<Outcome> {
        let surveys: Vec<_> = assets.files().iter().map(|file| (file, survey(file))).collect();
        let (missing, mut damage): (Vec<_>, Vec<_>) =
            assets.problems().into_iter().partition(|problem| matches!(problem, Problem::MissingFile { .. }));
        damage.extend(surveys.iter().flat_map(|(_, survey)| survey.problems.iter().cloned()));
        missing.iter().for_each(|problem| tell("warning", problem));
        damage.iter().take(MOST_LISTED).for_each(|problem| tell("error", problem));
        if damage.len() > MOST_LISTED {
            tell("error", format_args!("{} more, which --json lists", damage.len() - MOST_LISTED));
        }
        if self.json {
            writeln!(out, "{}", survey_json(&surveys, &damage))?;
        } else {
            surveys.iter().try_for_each(|(file, survey)| write_totals(out, file, survey))?;
            match damage.len() {
                0 => writeln!(out, "Every record of these kinds was read to its last byte."),
                1 => writeln!(out, "1 error."),
                errors => writeln!(out, "{errors} errors."),
            }?;
        }
        Ok(if damage.is_empty() { Outcome::Done } else { Outcome::Differences })
    }

    fn show(&self, assets: &Assets, out: &mut impl Write) -> anyhow::Result<Outcome> {
        assets.problems().iter().for_each(|problem| tell("warning", problem));
        for &id in &self.ids {
            for record in records_with_id(assets, id)? {
                if self.json { writeln!(out, "{record}") } else { outline::write(out, &record, 0) }?;
            }
        }
        DatOption::warn_of_records(assets);
        Ok(Outcome::Done)
    }
}

fn survey(file: &DatFile) -> Survey {
    let bar = ProgressBar::new(0);
    let survey = Survey::of(file, |done, all| {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    survey
}

fn write_totals(out: &mut impl Write, file: &DatFile, survey: &Survey) -> io::Result<()> {
    let path = file.path.display().to_string();
    writeln!(out, "{}: {} records in {} bytes", printable(&path), survey.records, file.length)?;
    for (kind, tally) in &survey.kinds {
        let contents = tally.contents.iter().map(|(name, count)| format!("{}: {count}", name.replace('_', " ")));
        let damaged = (tally.damaged > 0).then(|| format!("damaged: {}", tally.damaged));
        let notes = damaged.into_iter().chain(contents).collect::<Vec<_>>().join(", ");
        writeln!(out, "{}", format!("  {kind:<15}{:>8}  {notes}", tally.records).trim_end())?;
    }
    if survey.others > 0 {
        writeln!(out, "  {:<15}{:>8}  of kinds that are not read", "other", survey.others)?;
    }
    writeln!(out)
}

/// The files number their records apart, so an id can be both a model and a cell.
fn records_with_id(assets: &Assets, id: DatId) -> anyhow::Result<Vec<Value>> {
    let mut records = Vec::new();
    let mut failure = None;
    for file in assets.files() {
        let path = file.path.clone();
        let kind = RecordKind::of(file.kind, id);
        match (file.find(id).and_then(|found| found.map(|entry| record_json(assets, file, entry)).transpose()), kind) {
            (Ok(record), _) => records.extend(record),
            (Err(cause), Some(kind)) => failure = failure.or(Some(Problem::DamagedRecord { path, kind, id, cause })),
            (Err(cause), None) => failure = failure.or(Some(Problem::DamagedFile { path, cause })),
        }
    }
    match failure {
        Some(problem) if records.is_empty() => bail!(problem),
        Some(problem) => tell("warning", problem),
        None if records.is_empty() => bail!("the game files have no record {id}"),
        None => {}
    }
    Ok(records)
}
