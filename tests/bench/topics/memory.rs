//! Peak memory: a replay holds about as much as its file, and a stream holds little at any size.

use super::{FIELD_FILTER, FINAL_STATE, INFO, JSON, TYPE_FILTER};
use crate::inputs::{Inputs, Size, Traffic};
use crate::process::Process;
use crate::row::{Figure, Measurement, Row, Target};

pub(super) const ROWS: &[Row] = &[
    Row { name: "state-100mb", measure: |inputs| state(inputs, Size::Megabytes(100)) },
    Row { name: "state-1gb", measure: |inputs| state(inputs, Size::Megabytes(1000)) },
    Row { name: "streams", measure: streams },
];

fn state(inputs: &Inputs, size: Size) -> anyhow::Result<Measurement> {
    let capture = inputs.capture(Traffic::Retail, size)?;
    let memory = Process::acreplay(FINAL_STATE, &capture.path).peak_memory()?;
    let memory = Figure::bytes(format!("`state` at the end of {capture}"), memory);
    let file = Figure::bytes("the file", capture.path.metadata()?.len());
    Ok(memory.against(file, Target::AtMost(2.0)).judged_on_corpus_only())
}

fn streams(inputs: &Inputs) -> anyhow::Result<Measurement> {
    let works = [
        (Traffic::Ace, INFO),
        (Traffic::Ace, JSON),
        (Traffic::Retail, INFO),
        (Traffic::Retail, TYPE_FILTER),
        (Traffic::Retail, FIELD_FILTER),
    ];
    let mut most = 0;
    for (traffic, arguments) in works {
        for megabytes in [100, 1000] {
            let capture = inputs.capture(traffic, Size::Megabytes(megabytes))?;
            most = most.max(Process::acreplay(arguments, &capture.path).peak_memory()?);
        }
    }
    let most = Figure::bytes("the most of `info` and `messages`, at either size", most);
    Ok(most.against(Figure::bytes("a fixed limit", 100_000_000), Target::AtMost(1.0)))
}
