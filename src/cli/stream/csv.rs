//! Messages as CSV. A cell holds what the JSON output holds under the same name.

use std::io;

use serde_json::Value;

use super::json::JsonLines;
use super::messages::Style;
use super::scan::Parcel;
use super::warnings::Warnings;
use crate::types::printable;

/// The columns when none are chosen.
const USUAL: [&str; 11] =
    ["file", "index", "frame", "time", "session", "direction", "opcode", "subtype", "name", "size", "error"];
const OTHERS: [&str; 5] = ["slot", "clock", "unread", "fields", "bytes"];

/// Each column's name as given, and its path through a message's JSON.
pub(super) struct Columns(Vec<(String, Vec<String>)>);

impl Columns {
    pub(super) fn new(names: &[String], style: Style<'_>) -> anyhow::Result<Self> {
        let mut names: Vec<_> = names.iter().map(|name| name.trim()).collect();
        if names.is_empty() {
            names.extend(USUAL);
        }
        if style.bytes && !names.contains(&"bytes") {
            names.push("bytes");
        }
        let columns = names.into_iter().map(|name| Ok((name.to_owned(), path_of(name, style)?)));
        columns.collect::<anyhow::Result<_>>().map(Self)
    }

    pub(super) fn heading(&self) -> csv::Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(self.0.iter().map(|column| &column.0))?;
        writer.into_inner().map_err(|error| error.into_error().into())
    }

    pub(super) fn write(
        &self,
        json: &JsonLines<'_>,
        parcel: &Parcel,
        warnings: &mut Warnings,
        out: &mut Vec<u8>,
    ) -> io::Result<()> {
        let (mut lines, mut line) = (json.lines(parcel), Vec::new());
        // Quoted text stays in its cell even where a spreadsheet splits on semicolons.
        let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(out);
        for (header, bytes) in parcel.messages() {
            line.clear();
            lines.write(header, bytes, warnings, &mut line);
            let message: Value = serde_json::from_slice(&line)?;
            writer.write_record(self.0.iter().map(|(_, path)| cell(pick(&message, path))))?;
        }
        writer.flush()
    }
}

/// A decoded field can leave out `fields.`, unless its name is also a key of every message.
fn path_of(name: &str, style: Style<'_>) -> anyhow::Result<Vec<String>> {
    let name = if name.eq_ignore_ascii_case("type") { "name".to_owned() } else { name.to_ascii_lowercase() };
    if USUAL.contains(&&*name) || OTHERS.contains(&&*name) {
        return Ok(vec![name]);
    }
    let steps = name.strip_prefix("fields.").unwrap_or(&name).split(['.', '[', ']']).filter(|step| !step.is_empty());
    let path = steps.clone().filter(|step| step.parse::<usize>().is_err()).collect::<Vec<_>>().join(".");
    anyhow::ensure!(
        style.schema.fields().iter().any(|field| field.path == path),
        "--fields: no message has a field \"{name}\"\n  give a path such as fields.guid, or one of: {}, {}",
        USUAL.join(", "),
        OTHERS.join(", ")
    );
    Ok(["fields"].into_iter().chain(steps).map(str::to_owned).collect())
}

/// A name that follows a list picks from each of its items.
fn pick(value: &Value, path: &[String]) -> Value {
    let Some((step, rest)) = path.split_first() else { return value.clone() };
    match (value, step.parse::<usize>()) {
        (Value::Array(items), Err(_)) => items.iter().map(|item| pick(item, path)).collect(),
        (_, Ok(index)) => pick(&value[index], rest),
        (_, Err(_)) => pick(&value[step], rest),
    }
}

fn cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        // A spreadsheet would run such text as a formula. East Asian versions take the full-width signs too.
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) => {
            format!("'{}", printable(&text))
        }
        Value::String(text) => printable(&text).into_owned(),
        other => printable(&other.to_string()).into_owned(),
    }
}
