//! Subcommands on 100 MB, against tshark and against `info`.

use super::{FINAL_STATE, INFO, JSON, TYPE_FILTER, command_line};
use crate::inputs::{Inputs, Size, Traffic};
use crate::process::{Process, time_both};
use crate::row::{Figure, Measurement, Row, Target};

const SIZE: Size = Size::Megabytes(100);

pub(super) const ROWS: &[Row] = &[
    Row { name: "info", measure: |inputs| against_tshark(inputs, INFO, 35.0) },
    Row { name: "json", measure: |inputs| against_tshark(inputs, JSON, 8.0) },
    Row { name: "filter", measure: |inputs| against_info(inputs, TYPE_FILTER, 1.0) },
    Row { name: "state", measure: |inputs| against_info(inputs, FINAL_STATE, 3.0) },
    Row { name: "entities", measure: |inputs| against_info(inputs, &["entities", "--json"], 8.0) },
    Row { name: "findings", measure: |inputs| against_info(inputs, &["findings"], 8.0) },
    Row { name: "check", measure: check },
];

fn against_tshark(inputs: &Inputs, arguments: &[&str], faster_by: f64) -> anyhow::Result<Measurement> {
    let capture = inputs.capture(Traffic::Ace, SIZE)?;
    let [ours, tshark] = time_both([Process::acreplay(arguments, &capture.path), Process::tshark(&capture.path)?])?;
    let ours = Figure::time(format!("{} on {capture}", command_line(arguments)), ours);
    Ok(ours.against(Figure::time("tshark", tshark), Target::FasterBy(faster_by)).judged_on_corpus_only())
}

fn against_info(inputs: &Inputs, arguments: &[&str], most: f64) -> anyhow::Result<Measurement> {
    let capture = inputs.capture(Traffic::Retail, SIZE)?;
    compare_with_info(inputs, &command_line(arguments), Process::acreplay(arguments, &capture.path), most)
}

fn check(inputs: &Inputs) -> anyhow::Result<Measurement> {
    let capture = inputs.capture(Traffic::Retail, SIZE)?;
    // A kept baseline would go out of date with the schema.
    let baselines = tempfile::tempdir_in(&inputs.folder)?;
    let process = |verb| Process::acreplay(&[verb], &capture.path).arg("--baselines").arg(baselines.path());
    process("bless").output()?;
    compare_with_info(inputs, "`check`", process("check").printing("passed")?, 12.0)
}

fn compare_with_info(inputs: &Inputs, work: &str, process: Process, most: f64) -> anyhow::Result<Measurement> {
    let capture = inputs.capture(Traffic::Retail, SIZE)?;
    let [time, info] = time_both([process, Process::acreplay(INFO, &capture.path)])?;
    let time = Figure::time(format!("{work} on {capture}"), time);
    Ok(time.against(Figure::time("`info`", info), Target::AtMost(most)).judged_on_corpus_only())
}
