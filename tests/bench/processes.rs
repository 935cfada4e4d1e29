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

/// `{}` stands for the capture.
fn measure(program: &Path, arguments: &[&str], capture: &Path) -> anyhow::Result<Run> {
    let mut command = Command::new("time");
    command.args(["-f", "%M"]).arg(program).env_remove("ACREPLAY_DAT").stdout(Stdio::null());
    command.args(arguments.iter().map(|&word| if word == "{}" { capture.as_os_str() } else { word.as_ref() }));
    let start = Instant::now();
    let output = command.output().context("cannot run GNU time")?;
    let (time, said) = (start.elapsed(), String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "{} {arguments:?} failed: {said}", program.display());
    Ok(Run { time, megabytes: said.lines().last().unwrap_or_default().parse::<f64>()? * 1024.0 / 1e6 })
}

/// The median time and the highest memory.
fn summed(runs: Vec<Run>) -> Run {
    let megabytes = runs.iter().map(|run| run.megabytes).fold(0.0, f64::max);
    Run { time: median(runs.iter().map(|run| run.time).collect()), megabytes }
}

const WORKS: [(&[&str], &[&str]); 6] = [
    (A, &["info", "{}"]),
    (A, &["messages", "{}", "--json"]),
    (R, &["info", "{}"]),
    (R, &["messages", "{}", "--filter", "type == Use"]),
    (R, &["messages", "{}", "--filter", "fields.state has Ethereal"]),
    // A time past the end stands for the end.
    (R, &["state", "{}", "--at", "99999999"]),
];

pub(super) fn run(inputs: &Inputs) -> anyhow::Result<()> {
    let (program, mut tshark, mut runs) = (inputs.built.join("acreplay"), Vec::new(), <[[Vec<Run>; 2]; 6]>::default());
    // All take turns, so that a change in the machine's load meets each alike.
    for _ in 0..5 {
        tshark.push(measure(Path::new("tshark"), &["-n", "-r", "{}"], &inputs.grown(A, 100)?)?);
        for (size, megabytes) in [(0, 100); 5].into_iter().chain([(1, 1000)]) {
            for ((sources, arguments), runs) in WORKS.iter().zip(&mut runs) {
                runs[size].push(measure(&program, arguments, &inputs.grown(sources, megabytes)?)?);
            }
        }
    }
    let tshark = ("tshark", summed(tshark).time);
    let [info_a, json, info_r, by_type, by_field, state] = runs.map(|sizes| sizes.map(summed));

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
