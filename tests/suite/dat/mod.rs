//! `acreplay assets`, `acreplay pose`, and the library's game files and sequencer.

mod assets;
#[expect(dead_code, reason = "the unit tests use the rest")]
#[path = "../../../src/assets/dat/build.rs"]
mod build;
mod expected;
mod library;
mod pose;

use std::path::Path;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{acreplay, corpus};

/// A game folder with this portal file and a sound cell file.
fn game(portal: &[u8]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("client_portal.dat"), portal).unwrap();
    std::fs::write(folder.path().join("client_cell_1.dat"), build::container(2, &build::cell())).unwrap();
    folder
}

fn sound_portal() -> Vec<u8> {
    build::container(1, &build::portal(4.0))
}

fn with_dat(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = acreplay();
    command.args(arguments).arg("--dat").arg(folder);
    command
}

/// Runs a command that must end with this status, and returns its standard error.
fn complaint(command: &mut Command, status: i32) -> String {
    String::from_utf8(command.assert().code(status).get_output().stderr.clone()).unwrap()
}

fn corpus_json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(corpus(name)).unwrap()).unwrap()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A frame as the corpus writes it: the origin and then the rotation.
fn flat(frame: &Value) -> Value {
    [items(&frame["origin"]), items(&frame["rotation"])].concat().into()
}
