//! The scenarios as files, for the tests of a user's own project.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Scenario, all};
use crate::assets::Assets;
use crate::capture::Source;
use crate::files::{FileError, output};
use crate::protocol::Schema;
use crate::world::Replay;

const INDEX: &str = "scenarios.md";
const HEADING: &str = "# The scenarios of acreplay verify";
const INTRODUCTION: &str = "\
Each is a short constructed session that holds a client to one rule.

| file | holds |
|---|---|
| `NAME.pcap` | The session as a capture. `acreplay NAME.pcap` shows it |
| `NAME.jsonl` | Its whole messages, one a line: `time` in seconds, `direction`, and `bytes` in hex |
| `NAME.expected.jsonl` | The states to expect, one probe a line |

To test a probe, give your client the first `after` messages, and let its clock reach `time`. It must then agree with
each of `entities` on the keys that it tracks.";

/// Writes every scenario into a folder, and returns their number. `expected` gives the probes of one with their answers.
pub(crate) fn export(folder: &Path, expected: impl Fn(&Source) -> anyhow::Result<Vec<Value>>) -> anyhow::Result<usize> {
    std::fs::create_dir_all(folder).map_err(|cause| FileError::io(folder, cause))?;
    check_replaceable(folder)?;
    // The index comes first, so that an export that was cut short is known as ours.
    write(&folder.join(INDEX), write_index)?;
    for scenario in all() {
        let source = scenario.source();
        let replay = Replay::load(&source, Schema::builtin(), Assets::stand_ins())?;
        let probes = expected(&source)?;
        let [capture, log, states] = scenario.files(folder);
        write(&capture, |out| out.write_all(&scenario.pcap()))?;
        write(&log, |out| write_log(out, &replay))?;
        write(&states, |out| probes.iter().try_for_each(|probe| writeln!(out, "{probe}")))?;
    }
    Ok(all().count())
}

impl Scenario {
    fn files(&self, folder: &Path) -> [PathBuf; 3] {
        ["pcap", "jsonl", "expected.jsonl"].map(|ending| folder.join(format!("{}.{ending}", self.name)))
    }

    fn index_entry(&self) -> String {
        format!("| `{}` |", self.name)
    }
}

/// Only what an earlier export listed is replaced: a user's own `chest.pcap` may be a recording.
fn check_replaceable(folder: &Path) -> Result<(), FileError> {
    let index = folder.join(INDEX);
    output::check_replaceable(&index, HEADING.as_bytes(), "from an earlier export")?;
    let listed = std::fs::read_to_string(index).unwrap_or_default();
    let unlisted = all().filter(|scenario| !listed.contains(&scenario.index_entry()));
    match unlisted.flat_map(|scenario| scenario.files(folder)).find(|path| path.exists()) {
        Some(path) => {
            Err(FileError::io(&path, "it is not from an earlier export, so it is left as it is; name another folder"))
        }
        None => Ok(()),
    }
}

fn write(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), FileError> {
    output::write(path, content).map_err(|cause| FileError::io(path, cause))
}

fn write_index(out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{HEADING}\n\n{INTRODUCTION}\n\n| scenario | rule |\n|---|---|")?;
    all().try_for_each(|scenario| writeln!(out, "{} {} |", scenario.index_entry(), scenario.rule))
}

fn write_log(out: &mut dyn Write, replay: &Replay) -> io::Result<()> {
    replay.messages().try_for_each(|message| {
        let header = message.header();
        let bytes = hex::encode(message.bytes());
        writeln!(out, "{}", json!({"time": header.time, "direction": header.direction.as_str(), "bytes": bytes}))
    })
}
