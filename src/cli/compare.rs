//! `compare`: how the servers of two sets of captures answer differently.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::Outcome;
use super::interactions::survey::{KindOption, Survey};
use super::options::{FilterOption, SchemaOption, SessionOption};
use crate::analysis::{Case, Comparison};
use crate::assets::Assets;
use crate::export::comparison_json;
use crate::ingest::CaptureSet;
use crate::types::{counted, grouped, printable};

pub(super) const EXAMPLES: &str = "\
Examples:
  acreplay compare retail.pcap mine.pcap
  acreplay compare january.7z logs/ --kind teleport
  acreplay compare before.pcap after.pcap --filter 'entity.flags has Door' --json

The exit status is 1 if they differ.";

#[derive(clap::Args)]
pub(super) struct Args {
    /// A capture, folder or archive of the first server
    a: PathBuf,
    /// One of the second server
    b: PathBuf,
    #[command(flatten)]
    kind: KindOption,
    /// Write one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filter: FilterOption,
    #[command(flatten)]
    session: SessionOption,
    #[command(flatten)]
    schema: SchemaOption,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let paths = [&args.a, &args.b].map(|path| path.to_string_lossy());
    anyhow::ensure!(paths != ["-", "-"], "only one side can be read from standard input");
    let schema = args.schema.load()?;
    let survey = Survey {
        kinds: args.kind.checked(&schema)?,
        filter: args.filter.parse(&schema)?,
        session: &args.session,
        schema: &schema,
        assets: &Assets::stand_ins(),
    };
    // One side after the other, so that two large captures are not in memory at once.
    let (a, read_a) = survey.behaviour(&CaptureSet::new(&[&args.a]))?;
    if !read_a.has_any() {
        return read_a.conclude().map(|()| Outcome::Done);
    }
    let (b, read_b) = survey.behaviour(&CaptureSet::new(&[&args.b]))?;
    let comparison = Comparison::of([&a, &b]);
    if read_b.has_any() {
        let mut out = BufWriter::new(io::stdout().lock());
        if args.json {
            writeln!(out, "{}", comparison_json([&paths[0], &paths[1]], &comparison))?;
        } else {
            writeln!(out, "A: {}, {}", printable(&paths[0]), counted(a.count(), "interaction"))?;
            writeln!(out, "B: {}, {}\n", printable(&paths[1]), counted(b.count(), "interaction"))?;
            write_text(&comparison, &mut out)?;
        }
        out.flush()?;
    }
    let concluded = [read_a.conclude(), read_b.conclude()];
    concluded.into_iter().collect::<anyhow::Result<()>>()?;
    Ok(if comparison.difference_count() == 0 { Outcome::Done } else { Outcome::Differences })
}

fn write_text(comparison: &Comparison<'_>, out: &mut impl Write) -> io::Result<()> {
    let schema = comparison.schema;
    for case in comparison.cases.iter().filter(|case| !case.differences.is_empty()) {
        let [a, b] = case.examples.map(grouped);
        writeln!(out, "{} [{}]: {a} in A, {b} in B", case.title(schema), case.sides[0].kind_name(schema))?;
        case.differences.iter().try_for_each(|difference| writeln!(out, "  {}", difference.text()))?;
        writeln!(out)?;
    }
    for (side, name) in ["A", "B"].into_iter().enumerate() {
        let kinds = &comparison.unmatched_kinds[side];
        if !kinds.is_empty() {
            writeln!(out, "Kinds that only {name} has: {}\n", kinds.join(", "))?;
        }
        let is_of_shared_kind = |(case, _): &&(Case, u64)| !kinds.contains(&case.kind_name(schema));
        let cases = Vec::from_iter(comparison.unmatched[side].iter().filter(is_of_shared_kind));
        if !cases.is_empty() {
            writeln!(out, "Cases that only {name} has:")?;
            cases
                .iter()
                .try_for_each(|(case, count)| writeln!(out, "  {} ({})", case.title(schema), grouped(count)))?;
            writeln!(out)?;
        }
    }
    let cases = counted(comparison.cases.len(), "case");
    match comparison.difference_count() {
        _ if comparison.cases.is_empty() => writeln!(out, "The two have no case in common, so nothing is compared"),
        0 => writeln!(out, "No differences in {cases} that both have"),
        count => writeln!(out, "{} in {cases} that both have", counted(count, "difference")),
    }
}
