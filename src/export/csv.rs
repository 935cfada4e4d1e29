//! Messages as CSV. A cell holds what the JSON output holds under the same name.

use std::io;

use chrono::{DateTime, Utc};
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::{JsonLines, MessageStyle};
use crate::analysis::{Filter, Mentions, TableKey, Warnings};
use crate::transport::MessageBatch;
use crate::types::{Guid, MessageHeader, printable};

/// The columns when none are chosen.
const USUAL: [&str; 11] =
    ["file", "index", "frame", "time", "session", "direction", "opcode", "subtype", "name", "size", "error"];
const OTHERS: [&str; 5] = ["slot", "clock", "unread", "fields", "bytes"];

/// Of the entity that a message is mainly about. The JSON output does not have them.
const OF_ENTITY: [&str; 3] = ["entity", "entity.name", "entity.wcid"];

/// The entity that a message is mainly about, as it was then.
pub(crate) struct MainEntity<'a> {
    pub(crate) guid: Guid,
    pub(crate) name: Option<&'a str>,
    pub(crate) wcid: Option<u32>,
}

/// All that the cells of one message come from.
pub(crate) type MessageRow<'a> = (MessageHeader, &'a [u8], Option<MainEntity<'a>>);

/// One part of a path through a message's JSON.
enum PathPart {
    Key(String),
    /// Of a list.
    Item(usize),
    /// Of a vector or rotation.
    Component(usize),
    /// Of a table.
    Entry(TableKey),
}

type Path = Vec<PathPart>;

/// Each column's name as given, and its paths. The first that a message has fills the cell.
#[derive(Default)]
pub(crate) struct Columns(Vec<(String, Vec<Path>)>);

impl Columns {
    pub(crate) fn new(names: &[String], filter: &Filter, style: MessageStyle<'_>) -> anyhow::Result<Self> {
        let mut names: Vec<_> = names.iter().map(|name| name.trim()).collect();
        if names.is_empty() {
            names.extend(USUAL);
        }
        if style.bytes && !names.contains(&"bytes") {
            names.push("bytes");
        }
        let columns = names.into_iter().map(|name| Ok((name.to_owned(), paths_of(name, filter)?)));
        columns.collect::<Result<_, String>>().map(Self).map_err(|why| {
            let keys = [&USUAL[..], &OTHERS, &OF_ENTITY].concat().join(", ");
            anyhow::anyhow!("--fields: {why}\n  give a path such as fields.guid, or one of: {keys}")
        })
    }

    pub(crate) fn needs_entities(&self) -> bool {
        self.0.iter().any(|(name, _)| OF_ENTITY.iter().any(|key| key.eq_ignore_ascii_case(name)))
    }

    pub(crate) fn heading(&self) -> csv::Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(self.0.iter().map(|column| &column.0))?;
        writer.into_inner().map_err(|error| error.into_error().into())
    }

    pub(crate) fn write(
        &self,
        json: &JsonLines<'_>,
        file: &str,
        batch: &MessageBatch,
        mentions: &Mentions,
        warnings: &mut Warnings,
        out: &mut Vec<u8>,
    ) -> io::Result<()> {
        let rows = batch.messages().map(|(header, bytes)| {
            let entity = mentions.main(header.id);
            (header, bytes, entity.map(|it| MainEntity { guid: it.guid, name: it.name.as_deref(), wcid: it.wcid }))
        });
        self.write_rows(json, file, batch.start, rows, warnings, out)
    }

    pub(crate) fn write_rows<'m>(
        &self,
        json: &JsonLines<'_>,
        file: &str,
        start: DateTime<Utc>,
        rows: impl Iterator<Item = MessageRow<'m>>,
        warnings: &mut Warnings,
        out: &mut Vec<u8>,
    ) -> io::Result<()> {
        let mut lines = json.lines(file, start);
        let mut line = Vec::new();
        let mut writer = row_writer(out);
        for (header, bytes, entity) in rows {
            line.clear();
            lines.write(&header, bytes, warnings, &mut line);
            writer.write_record(self.values(serde_json::from_slice(&line)?, entity).map(cell))?;
        }
        writer.flush()
    }

    fn values(&self, mut message: Value, entity: Option<MainEntity<'_>>) -> impl Iterator<Item = Value> {
        if let Some(MainEntity { guid, name, wcid }) = entity {
            for (key, value) in OF_ENTITY.into_iter().zip([json!(guid), json!(name), json!(wcid)]) {
                message[key] = value;
            }
        }
        let first = move |paths: &[Path]| paths.iter().map(|path| pick(&message, path)).find(is_present);
        self.0.iter().map(move |(_, paths)| first(paths).unwrap_or_default())
    }
}

/// The columns that a user adds in the window. They outlive a schema, so one that names no field is only empty.
#[cfg(feature = "window")]
impl Columns {
    /// An error is a sentence.
    pub(crate) fn check(name: &str, filter: &Filter) -> Result<(), String> {
        paths_of(name, filter).map(drop)
    }

    pub(crate) fn lenient(names: &[String], filter: &Filter) -> Self {
        Self(names.iter().map(|name| (name.clone(), paths_of(name, filter).unwrap_or_default())).collect())
    }

    pub(crate) fn usual_and(names: &[String], filter: &Filter) -> Self {
        Self::lenient(&[&USUAL.map(str::to_owned)[..], names].concat(), filter)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn needs_bytes(&self) -> bool {
        self.0.iter().any(|(name, _)| name.eq_ignore_ascii_case("bytes"))
    }

    /// One message's cells, to be shown.
    pub(crate) fn texts(
        &self,
        json: &JsonLines<'_>,
        file: &str,
        start: DateTime<Utc>,
        row: MessageRow<'_>,
    ) -> Vec<String> {
        let (header, bytes, entity) = row;
        let mut line = Vec::new();
        json.lines(file, start).write(&header, bytes, &mut Warnings::default(), &mut line);
        let text = |value| match value {
            Value::String(text) => printable(&text).into_owned(),
            other => cell(other),
        };
        self.values(serde_json::from_slice(&line).unwrap_or_default(), entity).map(text).collect()
    }
}

/// A decoded field is found as a filter finds it. It can leave out `fields.`, unless its name is a key of every message.
fn paths_of(name: &str, filter: &Filter) -> Result<Vec<Path>, String> {
    let written = name;
    let name = if name.eq_ignore_ascii_case("type") { "name".to_owned() } else { name.to_ascii_lowercase() };
    if USUAL.contains(&&*name) || OTHERS.contains(&&*name) || OF_ENTITY.contains(&&*name) {
        return Ok(vec![vec![PathPart::Key(name)]]);
    }
    let path = &written[written.len() - name.strip_prefix("fields.").unwrap_or(&name).len()..];
    let words = path.split(['.', '[', ']']).filter(|word| !word.is_empty());
    let names = Vec::from_iter(words.clone().filter(|word| word.parse::<usize>().is_err()));
    // A decimal number in brackets is an index, and any other word there is a table's key.
    let has_key = path
        .split('[')
        .skip(1)
        .any(|rest| rest.split(']').next().is_some_and(|word| word.parse::<usize>().is_err() && !word.is_empty()));
    let mut found = filter.fields(&if has_key { path.to_owned() } else { names.join(".") })?;
    // Of several fields in one message, the one nearest its top fills the cell.
    found.sort_by_key(|named| named.field.path.matches('.').count());
    let mut seen = FxHashSet::default();
    found.retain(|named| seen.insert((&named.field.path, named.component)));
    let mut paths = Vec::new();
    for named in found {
        let keys = ["fields"].into_iter().chain(named.field.path.split('.')).map(|key| PathPart::Key(key.to_owned()));
        let mut path = Path::from_iter(keys.chain(named.component.map(PathPart::Component)));
        if let Some(key) = named.key {
            path.insert(1 + key.depth, PathPart::Entry(key));
        } else {
            // The names given are the end of the schema's path, and each index goes where it was written among them.
            let unsaid = path.len() - names.len();
            for (place, word) in words.clone().enumerate() {
                if let Ok(index) = word.parse() {
                    path.insert(unsaid + place, PathPart::Item(index));
                }
            }
        }
        paths.push(path);
    }
    Ok(paths)
}

/// A key or component that follows a list picks from each of its items.
fn pick(value: &Value, path: &[PathPart]) -> Value {
    let Some((step, rest)) = path.split_first() else { return value.clone() };
    let from_each = |items: &[Value]| items.iter().map(|item| pick(item, path)).collect();
    match (value, step) {
        (Value::Array(items), PathPart::Key(_)) => from_each(items),
        (Value::Array(items), PathPart::Component(_)) if items.iter().all(Value::is_array) => from_each(items),
        (_, PathPart::Item(index) | PathPart::Component(index)) => pick(&value[index], rest),
        (_, PathPart::Entry(key)) => {
            let has_key = |entry: &&Value| key.is_written(entry["key"].to_string().trim_matches('"'));
            value
                .as_array()
                .and_then(|entries| entries.iter().find(has_key))
                .map_or(Value::Null, |entry| pick(entry, rest))
        }
        (_, PathPart::Key(key)) => pick(&value[key], rest),
    }
}

/// A list of which no item has the field does not have it either.
fn is_present(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty() || items.iter().any(is_present),
        other => !other.is_null(),
    }
}

/// Quoted text stays in its cell even where a spreadsheet splits on semicolons.
pub(super) fn row_writer<W: io::Write>(out: W) -> csv::Writer<W> {
    csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(out)
}

/// Text that is safe in a spreadsheet's cell and in a terminal.
pub(crate) fn spreadsheet_text(text: &str) -> String {
    // A spreadsheet would run such text as a formula. East Asian versions take the full-width signs too.
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    format!("{}{}", if is_formula { "'" } else { "" }, printable(text))
}

pub(super) fn cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => spreadsheet_text(&text),
        other => printable(&other.to_string()).into_owned(),
    }
}
