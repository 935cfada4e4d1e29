//! `findings`, `interactions` and `compare`: their time and memory on 100 MB, and their use of cores on an archive.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::INFO;
use crate::inputs::{Capture, Inputs, Size, Traffic};
use crate::process::{Process, time_both};
use crate::row::{Figure, Measurement, Row, Target};

const SIZE: Size = Size::Megabytes(100);
const MEMBER_SIZE: Size = Size::Megabytes(50);
const MEMBERS_A_CORE: usize = 2;
/// How much of each further core must show as speed.
const CORE_SHARE: f64 = 0.5;

pub(super) const ROWS: &[Row] = &[
    Row { name: "findings-time", measure: |inputs| time(inputs, "findings") },
    Row { name: "interactions-time", measure: |inputs| time(inputs, "interactions") },
    Row { name: "compare-time", measure: |inputs| time(inputs, "compare") },
    Row { name: "findings-memory", measure: |inputs| memory(inputs, "findings") },
    Row { name: "interactions-memory", measure: |inputs| memory(inputs, "interactions") },
    Row { name: "compare-memory", measure: |inputs| memory(inputs, "compare") },
    Row { name: "findings-cores", measure: |inputs| speed_up(inputs, "findings") },
    Row { name: "interactions-cores", measure: |inputs| speed_up(inputs, "interactions") },
    Row { name: "compare-cores", measure: |inputs| speed_up(inputs, "compare") },
];

/// `compare` holds the path against itself, and so reads it twice.
fn process(command: &str, path: &Path) -> Process {
    let process = Process::acreplay(&[command], path);
    if command == "compare" { process.arg(path) } else { process }
}

fn time(inputs: &Inputs, command: &str) -> anyhow::Result<Measurement> {
    let capture = inputs.capture(Traffic::Retail, SIZE)?;
    let [time, info] = time_both([process(command, &capture.path), Process::acreplay(INFO, &capture.path)])?;
    let (time, each) = if command == "compare" { (time / 2, ", for each side") } else { (time, "") };
    let time = Figure::time(format!("`{command}` on {capture}{each}"), time);
    Ok(time.against(Figure::time("`info`", info), Target::AtMost(8.0)).judged_on_corpus_only())
}

fn memory(inputs: &Inputs, command: &str) -> anyhow::Result<Measurement> {
    let (archive, member) = archive(inputs)?;
    let each = process(command, &archive).peak_memory()? / cores() as u64;
    let each = Figure::bytes(format!("`{command}` on an archive, for each core"), each);
    let file = Figure::bytes("one of its captures", member.path.metadata()?.len());
    Ok(each.against(file, Target::AtMost(2.0)).judged_on_corpus_only())
}

fn speed_up(inputs: &Inputs, command: &str) -> anyhow::Result<Measurement> {
    let (archive, member) = archive(inputs)?;
    let [all, one] = time_both([process(command, &archive), process(command, &archive).on_one_thread()])?;
    let all = Figure::time(format!("`{command}` on an archive of {} × {member}", MEMBERS_A_CORE * cores()), all);
    Ok(all.against(Figure::time("one thread", one), Target::FasterBy(1.0 + CORE_SHARE * (cores() - 1) as f64)))
}

fn cores() -> usize {
    rayon::current_num_threads()
}

/// A zip of copies of one capture, and that capture.
fn archive(inputs: &Inputs) -> anyhow::Result<(PathBuf, Capture)> {
    let member = inputs.capture(Traffic::Retail, MEMBER_SIZE)?;
    let count = MEMBERS_A_CORE * cores();
    let name = format!("{count}-of-{}.zip", member.path.file_stem().unwrap_or_default().display());
    let path = inputs.kept(&name, |path| {
        let mut zip = zip::ZipWriter::new(File::create(path)?);
        for number in 0..count {
            zip.start_file(format!("{number}.pcap"), zip::write::SimpleFileOptions::default())?;
            std::io::copy(&mut File::open(&member.path)?, &mut zip)?;
        }
        zip.finish()?;
        Ok(())
    })?;
    Ok((path, member))
}
