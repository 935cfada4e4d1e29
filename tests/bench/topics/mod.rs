//! The rows, with a file for each topic.

mod analysis;
mod frames;
mod growth;
mod memory;
mod record;
mod seeks;
mod speed;
mod verify;

use crate::row::Row;

pub(crate) const ALL: &[(&str, &[Row])] = &[
    ("speed", speed::ROWS),
    ("memory", memory::ROWS),
    ("analysis", analysis::ROWS),
    ("growth", growth::ROWS),
    ("seeks", seeks::ROWS),
    ("frames", frames::ROWS),
    ("verify", verify::ROWS),
    ("record", record::ROWS),
];

const INFO: &[&str] = &["info"];
const JSON: &[&str] = &["messages", "--json"];
const TYPE_FILTER: &[&str] = &["messages", "--filter", "type == Use"];
const FIELD_FILTER: &[&str] = &["messages", "--filter", "fields.state has Ethereal"];
/// A time past the end stands for the end.
const FINAL_STATE: &[&str] = &["state", "--at", "99999999"];

/// The arguments as a person would type them, between backticks.
fn command_line(arguments: &[&str]) -> String {
    format!("`{}`", shell_words::join(arguments))
}
