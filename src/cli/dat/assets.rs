//! `acreplay assets`: verifies the DAT files, or shows some of their records.

use std::io::{self, BufWriter, Write};

use anyhow::bail;
use indicatif::ProgressBar;
use serde_json::{Value, json};

use super::json::{list, merged, shortened};
use super::record::{self, hex};
use super::{DatOption, parse_id};
use crate::assets::{Assets, Damage, DatFile, DirectoryEntry, Problem, Record, RecordKind, RenderSurface, Survey};
use crate::cli::{Outcome, tell};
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
            let files = list(&surveys, |(file, survey)| totals(file, survey));
            writeln!(out, "{}", json!({ "files": files, "errors": list(&damage, error) }))?;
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
                if self.json { writeln!(out, "{record}") } else { record::write_outline(out, &record, 0) }?;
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

fn totals(file: &DatFile, survey: &Survey) -> Value {
    json!({
        "file": file.path.display().to_string(), "size": file.length, "block_size": file.block_size,
        "records": survey.records, "other_records": survey.others, "kinds": survey.kinds,
    })
}

fn error(problem: &Problem) -> Value {
    let id = if let Problem::DamagedRecord { id, .. } = problem { Some(id) } else { None };
    json!({ "id": id, "text": problem.to_string() })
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
        match (file.find(id).and_then(|found| found.map(|entry| describe(assets, file, entry)).transpose()), kind) {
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

fn describe(assets: &Assets, file: &DatFile, entry: DirectoryEntry) -> Result<Value, Damage> {
    let bytes = file.read(entry)?;
    let kind = RecordKind::of(file.kind, entry.id);
    let mut value = json!({
        "id": entry.id, "type": kind, "file": file.kind.file_name(), "size": bytes.len(),
        "crc32": hex(crc32fast::hash(&bytes)),
    });
    if let Some(record) = kind.map(|kind| Record::parse(kind, entry.id, &bytes)).transpose()? {
        value = merged(value, shortened(record::fields(entry.id, &record)));
        if let Record::RenderSurface(pixels) = record {
            value = merged(value, decoded(assets, &pixels)?);
        }
    }
    Ok(value)
}

/// The size and checksum of a texture's RGBA pixels, to compare with another decoder's.
fn decoded(assets: &Assets, pixels: &RenderSurface) -> Result<Value, Damage> {
    let Some(palette) = pixels.palette.map_or(Some(Default::default()), |id| assets.palette(id)) else {
        return Ok(json!({ "rgba_crc32": null }));
    };
    let image = pixels.decode(&palette, false)?;
    Ok(json!({ "width": image.width, "height": image.height, "rgba_crc32": hex(crc32fast::hash(&image.rgba)) }))
}
