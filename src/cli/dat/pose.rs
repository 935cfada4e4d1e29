//! `acreplay pose`: plays a script of motion commands on a model from the DAT files.

use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::Context;

use super::{DatOption, parse_id};
use crate::assets::{FileKind, Placement, Problem};
use crate::cli::{Outcome, tell};
use crate::export::pose_json;
use crate::files;
use crate::motion::{Script, ScriptEvents, ScriptPlayer, Sequencer};
use crate::types::{DatId, Time, TimeSpec, parse_number};

pub(super) const EXAMPLES: &str = "\
A script has one UpdateMotion a line, as JSON: t (seconds), stance, command, speed, sidestep,
sidestep_speed, turn, turn_speed and actions. Commands go by name or number. A line with no t is
the state at creation.

Example:
  echo '{\"t\": 1, \"command\": \"On\"}' > open.jsonl
  acreplay pose --setup 0x020019FF --table 0x09000016 --script open.jsonl --at 0.5,1.5,3";

#[derive(clap::Args)]
pub(in crate::cli) struct Args {
    /// The model: a Setup
    #[arg(long, value_name = "ID", value_parser = parse_id)]
    setup: DatId,
    /// Its MotionTable [default: the Setup's own]
    #[arg(long, value_name = "ID", value_parser = parse_id)]
    table: Option<DatId>,
    /// The motion commands, or - for standard input
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Seconds since the object entered the world
    #[arg(long, value_name = "TIME", required = true, value_delimiter = ',', value_parser = parse_time)]
    at: Vec<Time>,
    /// The still pose to take if no animation plays [default: 0x65, Resting]
    #[arg(long, value_name = "KEY", value_parser = |text: &str| parse_number(text).ok_or("not a number"))]
    placement: Option<u32>,
    #[command(flatten)]
    dat: DatOption,
    /// Print a line of JSON for each time
    #[arg(long)]
    json: bool,
}

fn parse_time(text: &str) -> Result<Time, &'static str> {
    match text.parse() {
        Ok(TimeSpec::Elapsed(time)) => Ok(time),
        _ => Err("not a time since the start; write seconds (438.9), or minutes and seconds (7:18.9)"),
    }
}

impl Args {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        let script = self.read_script()?;
        script.unknown_keys.iter().for_each(|key| tell("warning", format_args!("the script's key {key:?} is unknown")));
        let mut player = ScriptPlayer::new(self.enter_world(&script)?, &script.commands);
        let mut out = BufWriter::new(io::stdout().lock());
        for &time in &self.at {
            let events = player.seek(time);
            if self.json {
                writeln!(out, "{}", pose_json(time, player.sequencer(), &events))?;
            } else {
                write_text(&mut out, time, player.sequencer(), &events)?;
            }
        }
        out.flush()?;
        Ok(Outcome::Done)
    }

    fn read_script(&self) -> anyhow::Result<Script> {
        match &self.script {
            None => Ok(Script::default()),
            Some(path) if path.as_os_str() == "-" => {
                let mut bytes = Vec::new();
                io::stdin().read_to_end(&mut bytes).context("standard input")?;
                Script::parse("standard input", &files::decode_text(&bytes))
            }
            Some(path) => Script::parse(&path.display().to_string(), &files::read_text(path)?),
        }
    }

    fn enter_world(&self, script: &Script) -> anyhow::Result<Sequencer> {
        let files = self.dat.required()?;
        // The cell file plays no part here.
        let problems = files.assets().problems().into_iter();
        let problems = problems.filter(|it| !matches!(it, Problem::MissingFile { kind: FileKind::Cell, .. }));
        problems.for_each(|problem| tell("warning", problem));
        let rig = files.rig(self.setup, self.table)?;
        DatOption::warn_of_records(files.assets());
        let mut sequencer = Sequencer::start(rig, Time::ZERO);
        sequencer.set_placement(self.placement.map_or(Placement::RESTING, Placement));
        for refusal in script.at_creation.iter().filter_map(|state| sequencer.apply(state)) {
            tell("warning", format_args!("part of the state at creation is refused, as {refusal}"));
        }
        sequencer.enter_world();
        Ok(sequencer)
    }
}

fn write_text(out: &mut impl Write, time: Time, sequencer: &Sequencer, events: &ScriptEvents) -> io::Result<()> {
    write!(out, "{time}")?;
    if let (Some(stance), Some(cycle)) = (sequencer.stance(), sequencer.cycle()) {
        write!(out, "  {stance} {cycle}")?;
    }
    match sequencer.playing().zip(sequencer.queue().next()) {
        Some((playing, clip)) => {
            let source = clip.entry.map_or_else(|| "default animation".to_owned(), |entry| entry.to_string());
            writeln!(out, "  {} frame {:.4}  ({source})", playing.animation, playing.frame)
        }
        None => writeln!(out, "  no animation"),
    }?;
    for (time, refusal) in &events.refusals {
        writeln!(out, "  refused at {time}: {refusal}")?;
    }
    for hook in &events.played.hooks {
        writeln!(out, "  hook at {}: {hook} ({} frame {})", hook.time, hook.animation, hook.frame)?;
    }
    if events.played.hooks_skipped > 0 {
        writeln!(out, "  {} more hooks, in laps that are not listed", events.played.hooks_skipped)?;
    }
    for (index, part) in sequencer.parts().iter().enumerate() {
        writeln!(out, "  part {index:<2}  origin {:7.4?}  rotation {:7.4?}", part.origin, part.rotation)?;
    }
    Ok(())
}
