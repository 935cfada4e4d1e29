//! `acreplay simulate`: runs a physics scenario with no capture.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};

use super::dat::DatOption;
use super::{Outcome, tell};
use crate::assets::GameFiles;
use crate::files;
use crate::physics::Scenario;

pub(super) const EXAMPLES: &str = r#"A script is one JSON object: `objects`, timed `commands`, and a `duration` in seconds. Each tick is 1/30 s.
With a `floor` and no `setup`, it runs on stand-ins and needs no game files. docs/physics.md lists the keys.

Example:
  echo '{"duration": 2, "floor": 0,
    "objects": [{"name": "me", "kind": "player", "cell": "0xA9B40001", "origin": [9, 9, 0]},
                {"name": "door", "kind": "door", "cell": "0xA9B40001", "origin": [9, 12, 0]}],
    "commands": [{"t": 0, "object": "me", "type": "motion", "command": "WalkForward"}]}' > walk.json
  acreplay simulate --script walk.json"#;

const LARGEST_SCRIPT: usize = 16 << 20;

/// More than this many unknown keys are not listed.
const MOST_WARNINGS: usize = 10;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The scenario, or - for standard input
    #[arg(long, value_name = "FILE")]
    script: PathBuf,
    #[command(flatten)]
    dat: DatOption,
    /// Print a line of JSON for each tick
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let is_piped = args.script.as_os_str() == "-";
    let name = if is_piped { "standard input".to_owned() } else { args.script.display().to_string() };
    let scenario = if is_piped { read(io::stdin()) } else { read(File::open(&args.script).context(name.clone())?) };
    let scenario = scenario.context(name.clone())?;
    for key in scenario.unknown_keys().iter().take(MOST_WARNINGS) {
        tell("warning", format_args!("{name}: the key {key:?} is unknown"));
    }

    let files = if scenario.needs_game_files() { args.dat.required()? } else { GameFiles::stand_ins() };
    files.problems().iter().for_each(|problem| tell("warning", problem));
    let mut out = BufWriter::new(io::stdout().lock());
    for tick in scenario.start(&files).context(name.clone())? {
        let tick = tick.context(name.clone())?;
        if args.json {
            serde_json::to_writer(&mut out, &tick)?;
            writeln!(out)?;
        } else {
            writeln!(out, "{tick}")?;
        }
    }
    out.flush()?;
    DatOption::warn_of_records(files.assets());
    Ok(Outcome::Done)
}

fn read(input: impl Read) -> anyhow::Result<Scenario> {
    let mut bytes = Vec::new();
    input.take(LARGEST_SCRIPT as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= LARGEST_SCRIPT, "it is over the limit of {} MB", LARGEST_SCRIPT >> 20);
    Ok(Scenario::parse(&files::decode_text(&bytes))?)
}
