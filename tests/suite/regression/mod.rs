//! `bless`, `check`, `diff` and `verify`.

mod baselines;
mod corpus;
#[cfg(unix)] // Its decoders are lines of `sh`.
mod external;
mod faults;
mod partial;
mod verify;
mod watch;

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{acreplay, sample};

const BASELINE: &str = "door.pcap.baseline.ron";

/// A temporary folder in which the program runs.
struct Bench(TempDir);

/// What a run printed, with its standard error last.
struct Ran {
    status: i32,
    text: String,
}

impl Ran {
    #[track_caller]
    fn says(&self, status: i32, phrases: &[&str]) {
        assert_eq!(self.status, status, "{}", self.text);
        phrases.iter().for_each(|phrase| assert!(self.text.contains(phrase), "no {phrase:?} in:\n{}", self.text));
    }

    fn json(&self) -> Value {
        serde_json::from_str(self.text.lines().next().unwrap()).unwrap()
    }
}

impl Bench {
    fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With the inn's door as `door.pcap`, blessed.
    fn blessed() -> Self {
        let bench = Self::empty();
        bench.copy(&sample("inn-door.pcap"), "door.pcap");
        bench.run(&["bless", "door.pcap"]).says(0, &["new"]);
        bench
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn copy(&self, file: &Path, name: &str) {
        self.write(name, std::fs::read(file).unwrap());
    }

    /// Makes `schema/` the built-in schema with one edit.
    fn edit_schema(&self, topic: &str, old: &str, new: &str) {
        let built_in = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("src/protocol/schema/{topic}.ron"));
        let text = std::fs::read_to_string(built_in).unwrap();
        assert!(text.contains(old), "{topic}.ron has no {old}");
        self.write(&format!("schema/{topic}.ron"), text.replacen(old, new, 1));
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = acreplay();
        command.current_dir(self.0.path()).args(arguments);
        command
    }

    /// For a run that the test must watch or end.
    fn process(&self, arguments: &[&str]) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_acreplay"));
        command.current_dir(self.0.path()).env_remove("ACREPLAY_DAT").args(arguments);
        command
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        let output = self.command(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        Ran { status: output.status.code().unwrap(), text }
    }
}

/// This build as an external decoder.
fn itself() -> String {
    format!("\"{}\" messages {{}} --json", env!("CARGO_BIN_EXE_acreplay"))
}

/// The example of the docs as an external decoder.
fn example() -> String {
    python_example("decoder.py", "{}")
}

fn python_example(script: &str, arguments: &str) -> String {
    let python = if cfg!(windows) { "python" } else { "python3" };
    format!("{python} \"{}/docs/examples/{script}\" {arguments}", env!("CARGO_MANIFEST_DIR"))
}
