//! Messages as CSV. A cell holds what the JSON output holds under the same name.

use std::io;

use serde_json::Value;

use super::json::JsonLines;
use super::messages::Style;
use super::scan::Parcel;
use super::warnings::Warnings;
use crate::analysis::{Reach, find_fields};
use crate::types::printable;

/// The columns when none are chosen.
const USUAL: [&str; 11] =
    ["file", "index", "frame", "time", "session", "direction", "opcode", "subtype", "name", "size", "error"];
const OTHERS: [&str; 5] = ["slot", "clock", "unread", "fields", "bytes"];

/// Steps through a message's JSON.
type Path = Vec<String>;

/// Each column's name as given, and its paths. The first that a message has fills the cell.
pub(super) struct Columns(Vec<(String, Vec<Path>)>);

impl Columns {
    pub(super) fn new(names: &[String], style: Style<'_>) -> anyhow::Result<Self> {
        let mut names: Vec<_> = names.iter().map(|name| name.trim()).collect();
        if names.is_empty() {
            names.extend(USUAL);
        }
        if style.bytes && !names.contains(&"bytes") {
            names.push("bytes");
        }
        let columns = names.into_iter().map(|name| Ok((name.to_owned(), paths_of(name, style)?)));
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
            let first = |paths: &[Path]| paths.iter().map(|path| pick(&message, path)).find(|value| !value.is_null());
            writer.write_record(self.0.iter().map(|(_, paths)| cell(first(paths).unwrap_or_default())))?;
        }
        writer.flush()
    }
}

/// A decoded field is found as a filter finds it. It can leave out `fields.`, unless its name is a key of every message.
fn paths_of(name: &str, style: Style<'_>) -> anyhow::Result<Vec<Path>> {
    let name = if name.eq_ignore_ascii_case("type") { "name".to_owned() } else { name.to_ascii_lowercase() };
    if USUAL.contains(&&*name) || OTHERS.contains(&&*name) {
        return Ok(vec![vec![name]]);
    }
    let steps = name.strip_prefix("fields.").unwrap_or(&name).split(['.', '[', ']']).filter(|step| !step.is_empty());
    let names = Vec::from_iter(steps.clone().filter(|step| step.parse::<usize>().is_err()));
    let found = find_fields(style.schema, &names.join("."), Reach::Narrow).map_err(|why| {
        let keys = [&USUAL[..], &OTHERS].concat().join(", ");
        anyhow::anyhow!("--fields: {why}\n  give a path such as fields.guid, or one of: {keys}")
    })?;
    let mut paths = Vec::new();
    for (field, axis) in found {
        let whole = Vec::from_iter(field.path.split('.'));
        let unsaid = &whole[..whole.len() + usize::from(axis.is_some()) - names.len()];
        let mut path =
            Path::from_iter(["fields"].iter().chain(unsaid).copied().chain(steps.clone()).map(str::to_owned));
        if let Some((last, axis)) = path.last_mut().zip(axis) {
            *last = axis.to_string();
        }
        paths.extend((!paths.contains(&path)).then_some(path));
    }
    Ok(paths)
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
