//! Speed and memory, as ratios within one run. `docs/performance.md` explains the rows, and how to add one.

mod inputs;
mod process;
mod relay_load;
mod row;
#[path = "../../src/live/serve/strict_client.rs"]
mod strict_client;
mod timing;
mod topics;

use std::process::ExitCode;

use anyhow::ensure;
use clap::Parser;

use inputs::Inputs;
use process::MissingTool;
use row::{Row, Standing};

/// Measures acreplay against its targets.
///
/// The exit status is 1 if a target is missed, and 2 if a row cannot be measured.
#[derive(Parser)]
#[command(name = "speed", bin_name = "cargo bench --features bench --")]
struct Args {
    /// Run only the rows that have one of these in their name, such as `growth` or `memory/state`
    names: Vec<String>,
    /// Name the rows, and run none
    #[arg(long)]
    list: bool,
    /// Make every input this many times smaller, to try a row out; the targets are meant for the full size
    #[arg(long, value_name = "FACTOR", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100))]
    shrink: u32,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    run(&Args::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let rows = chosen_rows(&args.names)?;
    if args.list {
        rows.iter().for_each(|(name, _)| println!("{name}"));
        return Ok(ExitCode::SUCCESS);
    }
    let inputs = Inputs::new(args.shrink)?;
    let mut remarks = Vec::from_iter(inputs.remark());
    let mut status = 0;
    println!("| row | work | measured | against | result | target |\n|---|---|---|---|---|---|");
    for (name, row) in rows {
        match (row.measure)(&inputs) {
            Ok(measurement) => {
                let standing = measurement.standing(&inputs);
                println!("| {name} | {} |", measurement.cells(standing).join(" | "));
                match standing {
                    Standing::Met => {}
                    Standing::Missed => {
                        status = status.max(1);
                        remarks.push(format!("{name} missed its target."));
                    }
                    Standing::NotJudged => {
                        remarks.push(format!("{name} is not judged: its target is for the corpus's mix of messages."));
                    }
                }
            }
            Err(error) if error.is::<MissingTool>() => remarks.push(format!("{name} is left out: {error}.")),
            Err(error) => {
                status = 2;
                remarks.push(format!("{name} failed: {error:#}"));
            }
        }
    }
    println!();
    remarks.iter().for_each(|remark| println!("{remark}"));
    Ok(ExitCode::from(status))
}

/// Each row with its whole name, `topic/row`.
fn chosen_rows(words: &[String]) -> anyhow::Result<Vec<(String, &'static Row)>> {
    let mut rows = Vec::new();
    for (topic, of_topic) in topics::ALL {
        rows.extend(of_topic.iter().map(|row| (format!("{topic}/{}", row.name), row)));
    }
    for word in words {
        ensure!(rows.iter().any(|(name, _)| name.contains(word)), "no row has `{word}` in its name; see --list");
    }
    rows.retain(|(name, _)| words.is_empty() || words.iter().any(|word| name.contains(word)));
    Ok(rows)
}
