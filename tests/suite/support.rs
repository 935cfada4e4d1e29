//! Running the program and finding its inputs.

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;

#[path = "../../src/testing/corpus.rs"]
mod corpus;
pub(crate) use corpus::corpus;

/// The program, cut off from the user's own game files and settings.
pub(crate) fn acreplay() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_acreplay"));
    command.env_remove("ACREPLAY_DAT").env("ACREPLAY_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("home"));
    command
}

/// One of the project's constructed captures.
pub(crate) fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("captures").join(name)
}

/// Runs a command that must succeed, and returns its standard output.
pub(crate) fn stdout(command: &mut Command) -> String {
    String::from_utf8(command.assert().success().get_output().stdout.clone()).unwrap()
}

/// Runs a command that must succeed, and parses each line that it prints.
pub(crate) fn json_lines(command: &mut Command) -> Vec<Value> {
    stdout(command).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
