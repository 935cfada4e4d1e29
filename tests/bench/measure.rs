//! Speed and memory, as ratios within one run. `docs/performance.md` explains each row.

#[path = "growth.rs"]
mod growth;
#[path = "inputs.rs"]
mod inputs;
#[path = "processes.rs"]
mod processes;
#[path = "seeking.rs"]
mod seeking;

use std::time::{Duration, Instant};

use inputs::Inputs;

/// Runs the parts named on the command line, or all. It is public only for the benchmark's own binary.
pub fn run() -> anyhow::Result<()> {
    let named: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let inputs = Inputs::find()?;
    println!("| work | measured | against | result | target |\n|---|---|---|---|---|");
    type Part = fn(&Inputs) -> anyhow::Result<()>;
    let parts: [(&str, Part); 4] = [
        ("processes", processes::run),
        ("growth", growth::run),
        ("seeks", seeking::seeks),
        ("frames", seeking::frames),
    ];
    parts
        .iter()
        .filter(|part| named.is_empty() || named.iter().any(|name| name == part.0))
        .try_for_each(|part| part.1(&inputs))
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

enum Target {
    FasterBy(f64),
    AtMost(f64),
}

fn compare(work: &str, measured: Duration, (other, base): (&str, Duration), target: Target) {
    let ratio = measured.as_secs_f64() / base.as_secs_f64();
    let (result, target, is_met) = match target {
        Target::FasterBy(least) => {
            (format!("{:.1}× faster", 1.0 / ratio), format!("{least}× faster"), 1.0 / ratio >= least)
        }
        Target::AtMost(most) => (format!("{ratio:.2}×"), format!("at most {most}×"), ratio <= most),
    };
    row(work, [format!("{measured:.1?}"), format!("{other}, {base:.1?}"), result, target], is_met);
}

fn row(work: &str, cells: [String; 4], is_met: bool) {
    println!("| {work} | {}{} |", cells.join(" | "), if is_met { "" } else { " (missed)" });
}
