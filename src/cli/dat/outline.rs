//! Prints a record's JSON form as an outline for people to read.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::types::printable;

/// An outline puts on one line what fits in this many characters.
const LINE: usize = 160;
/// An outline shows this many items of a long list.
const MOST_ITEMS: usize = 40;

/// Writes an object's fields or a list's items, a line each, and indents what does not fit on one.
pub(super) fn write(out: &mut impl Write, value: &Value, depth: usize) -> io::Result<()> {
    let indent = "  ".repeat(depth);
    let rows: Vec<(String, &Value)> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (format!("[{index}]"), item)).collect(),
        _ => stated(value).map(|(key, field)| (format!("{key}:"), field)).collect(),
    };
    for (label, row) in rows.iter().take(MOST_ITEMS) {
        let line = one_line(row);
        if line.len() <= LINE || row.is_string() {
            writeln!(out, "{indent}{label} {line}")?;
        } else {
            writeln!(out, "{indent}{label}")?;
            write(out, row, depth + 1)?;
        }
    }
    match rows.len().saturating_sub(MOST_ITEMS) {
        0 => Ok(()),
        more => writeln!(out, "{indent}and {more} more, which --json shows"),
    }
}

/// The fields that are not null, false or empty. `on: false` is kept, since it is the point of a hook that has it.
fn stated(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let says_nothing = |key: &str, it: &Value| it.is_null() || it == false && key != "on" || *it == json!([]);
    object.as_object().into_iter().flatten().filter(move |(key, it)| !says_nothing(key, it))
}

fn one_line(value: &Value) -> String {
    match value {
        Value::String(text) => printable(text).into_owned(),
        Value::Array(items) => format!("[{}]", items.iter().map(one_line).collect::<Vec<_>>().join(", ")),
        Value::Object(_) => {
            stated(value).map(|(key, it)| format!("{key} {}", one_line(it))).collect::<Vec<_>>().join("  ")
        }
        other => other.to_string(),
    }
}
