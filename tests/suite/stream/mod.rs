//! `info`, `messages` and `extract`.

pub(crate) mod build;
mod corpus;
mod extract;
mod listing;

use assert_cmd::Command;

/// Runs a command that must end with `status`, and returns its standard output and standard error.
fn outputs(command: &mut Command, status: i32) -> (String, String) {
    let output = command.assert().code(status).get_output().clone();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}
