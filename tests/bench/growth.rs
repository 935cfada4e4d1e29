//! Whether ten times as much of one thing takes about ten times as long. The captures are constructed.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::ensure;

use super::Target::AtMost;
use super::inputs::Inputs;
use super::{compare, median};

const RUNS: usize = 5;
/// A capture may hold 100,000 sessions.
const SESSIONS: [u32; 2] = [9900, 99_000];
const DOORS: [u32; 2] = [3000, 30_000];

pub(super) fn run(inputs: &Inputs) -> anyhow::Result<()> {
    let logins = [inputs.logins(SESSIONS[0])?, inputs.logins(SESSIONS[1])?];
    let findings = time_both(inputs, &["findings"], &logins, ["0 errors, 0 warnings"; 2])?;
    compare("`findings`, 99,000 sessions", findings[1], ("9,900", findings[0]), AtMost(12.0));
    let state = time_both(inputs, &["state", "--at", "1"], &logins, ["Door"; 2])?;
    compare("`state`, 99,000 sessions", state[1], ("9,900", state[0]), AtMost(12.0));

    let doors = [inputs.mismatched_doors(DOORS[0])?, inputs.mismatched_doors(DOORS[1])?];
    let findings = time_both(inputs, &["findings"], &doors, [", 3000 warnings", ", 30000 warnings"])?;
    let work = "`findings`, 30,000 mismatched doors and as many creatures";
    compare(work, findings[1], ("3,000 of each", findings[0]), AtMost(12.0));
    Ok(())
}

/// The median time of the program on each capture, taken in turns. Its output must hold what is expected.
fn time_both(
    inputs: &Inputs,
    arguments: &[&str],
    captures: &[PathBuf; 2],
    expected: [&str; 2],
) -> anyhow::Result<[Duration; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for side in (0..RUNS).flat_map(|_| [0, 1]) {
        let mut command = Command::new(inputs.built.join("acreplay"));
        command.args(arguments).arg(&captures[side]).env_remove("ACREPLAY_DAT");
        let start = Instant::now();
        let output = command.output()?;
        times[side].push(start.elapsed());
        let said = String::from_utf8_lossy(&output.stdout);
        ensure!(output.status.success() && said.contains(expected[side]), "{command:?} gave {output:?}");
    }
    Ok(times.map(median))
}
