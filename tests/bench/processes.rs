//! Whole processes, against tshark and against each other. GNU time gives their memory.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use super::Target::{AtMost, FasterBy};
use super::inputs::{A, Inputs, R};
use super::{compare, median, row};

#[derive(Clone, Copy)]
struct Run {
    time: Duration,
    megabytes: f64,
}

/// The median time and the highest memory of so many runs. `{}` stands for the capture.
fn measure(program: &Path, arguments: &[&str], capture: &Path, runs: usize) -> anyhow::Result<Run> {
    let (mut times, mut megabytes) = (Vec::new(), 0.0_f64);
    for _ in 0..runs {
        let mut command = Command::new("time");
        command.args(["-f", "%M"]).arg(program).env_remove("ACREPLAY_DAT").stdout(Stdio::null());
        command.args(arguments.iter().map(|&word| if word == "{}" { capture.as_os_str() } else { word.as_ref() }));
        let start = Instant::now();
        let output = command.output().context("cannot run GNU time")?;
        times.push(start.elapsed());
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{} {arguments:?} failed: {said}", program.display());
        megabytes = megabytes.max(said.lines().last().unwrap_or_default().parse::<f64>()? * 1024.0 / 1e6);
    }
    Ok(Run { time: median(times), megabytes })
}

pub(super) fn run(inputs: &Inputs) -> anyhow::Result<()> {
    let program = inputs.built.join("acreplay");
    let both = |sources, arguments: &[&str]| {
        let [small, large] =
            [(100, 9), (1000, 3)].map(|(size, runs)| measure(&program, arguments, &inputs.grown(sources, size)?, runs));
        anyhow::Ok([small?, large?])
    };
    let tshark = ("tshark", measure(Path::new("tshark"), &["-n", "-r", "{}"], &inputs.grown(A, 100)?, 3)?.time);
    let info_a = both(A, &["info", "{}"])?;
    let json = both(A, &["messages", "{}", "--json"])?;
    let info_r = both(R, &["info", "{}"])?;
    let by_type = both(R, &["messages", "{}", "--filter", "type == Use"])?;
    let by_field = both(R, &["messages", "{}", "--filter", "fields.state has Ethereal"])?;
    // A time past the end stands for the end.
    let state = both(R, &["state", "{}", "--at", "99999999"])?;

    compare("`info` on A", info_a[0].time, tshark, FasterBy(35.0));
    compare("`messages --json` on A", json[0].time, tshark, FasterBy(8.0));
    compare("`messages --filter 'type == Use'` on R", by_type[0].time, ("`info`", info_r[0].time), AtMost(1.0));
    compare("`state` at the end of R", state[0].time, ("`info`", info_r[0].time), AtMost(3.0));
    for (run, size) in state.into_iter().zip([100, 1000]) {
        let file = inputs.grown(R, size)?.metadata()?.len() as f64 / 1e6;
        let cells = [
            format!("{:.0} MB", run.megabytes),
            format!("the file, {file:.0} MB"),
            format!("{:.2}×", run.megabytes / file),
            "at most 2×".into(),
        ];
        row("memory of `state`", cells, run.megabytes <= 2.0 * file);
    }
    let streams = [
        ("`info` on A", info_a),
        ("`messages --json` on A", json),
        ("a filter on type, on R", by_type),
        ("a filter on a field, on R", by_field),
    ];
    let most = streams.iter().flat_map(|stream| stream.1).chain(info_r).map(|run| run.megabytes).fold(0.0, f64::max);
    let cells = [format!("{most:.0} MB"), String::new(), String::new(), "under 100 MB".into()];
    row("most memory of `info` and `messages`, at either size", cells, most < 100.0);
    for (work, [small, large]) in streams.into_iter().chain([("`state` on R", state)]) {
        compare(&format!("{work}, 1 GB"), large.time, ("100 MB", small.time), AtMost(12.0));
    }
    Ok(())
}
