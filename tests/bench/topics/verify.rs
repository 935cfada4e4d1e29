//! `verify` on 100 MB, with a client that takes next to no time of its own.

use std::path::Path;

use tempfile::NamedTempFile;

use super::INFO;
use crate::inputs::{Capture, Inputs, Size, Traffic};
use crate::process::{Process, time_both};
use crate::row::{Figure, Measurement, Row, Target};

pub(super) const ROWS: &[Row] = &[Row { name: "time", measure: time }, Row { name: "memory", measure: memory }];

/// Shell scripts, in which `$0` is the file of answers and `$1` the example client.
const RECORD: &str = r#"python3 "$1" | tee "$0""#;
const PLAY_BACK: &str = r#"cat "$0" & cat > /dev/null; wait"#;

/// The example client's answers to a capture. They are not kept, since they would go out of date with the probes.
struct Recording {
    capture: Capture,
    answers: NamedTempFile,
}

impl Recording {
    fn new(inputs: &Inputs) -> anyhow::Result<Self> {
        let capture = inputs.capture(Traffic::Retail, Size::Megabytes(100))?;
        let recording = Self { capture, answers: NamedTempFile::new_in(&inputs.folder)? };
        recording.verify_with(RECORD).printing("your client agrees")?;
        Ok(recording)
    }

    fn verify_with(&self, script: &str) -> Process {
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/examples/client.py");
        let words =
            ["sh", "-c", script, &self.answers.path().to_string_lossy(), &example.to_string_lossy()].map(String::from);
        Process::acreplay(&["verify", "--client", &shell_words::join(words)], &self.capture.path)
    }

    fn label(&self) -> String {
        format!("`verify` on {}", self.capture)
    }
}

fn time(inputs: &Inputs) -> anyhow::Result<Measurement> {
    let recording = Recording::new(inputs)?;
    let [time, info] = time_both([recording.verify_with(PLAY_BACK), Process::acreplay(INFO, &recording.capture.path)])?;
    let time = Figure::time(recording.label(), time);
    Ok(time.against(Figure::time("`info`", info), Target::AtMost(12.0)).judged_on_corpus_only())
}

fn memory(inputs: &Inputs) -> anyhow::Result<Measurement> {
    let recording = Recording::new(inputs)?;
    let memory = Figure::bytes(recording.label(), recording.verify_with(PLAY_BACK).peak_memory()?);
    let file = Figure::bytes("the file", recording.capture.path.metadata()?.len());
    Ok(memory.against(file, Target::AtMost(2.0)).judged_on_corpus_only())
}
