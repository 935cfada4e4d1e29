//! `acreplay schema`: lists the message types, or writes their definitions out.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use serde_json::json;

use super::names::name_tables;
use crate::cli::options::SchemaOption;
use crate::cli::{Outcome, tell};
use crate::files::{self, output};
use crate::protocol::{self, Field, FieldKind, Meaning, MessageType};
use crate::types::{parse_number, suggestion};

/// List the message types, or write out the RON files that define them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  acreplay schema
  acreplay schema UpdateMotion
  acreplay schema PhysicsState
  acreplay schema --export my-schema
  acreplay schema --schema my-schema")]
pub(in crate::cli) struct Args {
    /// List only the types of this name, alias or code, with their field paths; or show an enum or flag word
    name: Option<String>,
    /// Write the built-in schema files into this folder, to edit and then load with --schema; - prints them
    #[arg(long, value_name = "DIR", conflicts_with_all = ["name", "schema", "json"])]
    export: Option<PathBuf>,
    /// With --export, also replace files that have been edited
    #[arg(long, requires = "export")]
    force: bool,
    #[command(flatten)]
    schema: SchemaOption,
    /// Print a JSON object for each type, one to a line
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        match &self.export {
            Some(folder) => export(folder, self.force)?,
            None => self.list()?,
        }
        Ok(Outcome::Done)
    }

    fn list(&self) -> anyhow::Result<()> {
        let schema = self.schema.load()?;
        let is_chosen = |kind: &&MessageType| {
            let code = kind.code.subtype().unwrap_or(kind.code.opcode());
            self.name.as_ref().is_none_or(|name| kind.is_called(name) || parse_number(name) == Some(code))
        };
        let chosen: Vec<_> = schema.types().iter().filter(is_chosen).collect();
        let all_tables = name_tables(&schema);
        let tables =
            Vec::from_iter(all_tables.iter().filter(|it| self.name.as_ref().is_some_and(|name| it.is_called(name))));
        if let (Some(name), [], []) = (&self.name, &chosen[..], &tables[..]) {
            let known =
                schema.types().iter().map(|kind| kind.name.as_str()).chain(all_tables.iter().map(|it| it.title));
            let guess = suggestion(name, known);
            bail!(
                "no message type is named {name}{guess}\n  nor is any enum or flag word; `acreplay schema` lists the types"
            );
        }
        let mut out = io::BufWriter::new(io::stdout().lock());
        let width = chosen.iter().map(|kind| kind.name.len()).max().unwrap_or(0);
        if !self.json && !chosen.is_empty() {
            writeln!(out, "dir  opcode  subtype  {:width$}  evidence     topic          aliases", "name")?;
        }
        for kind in &chosen {
            let fields = self.name.is_some().then(|| field_types(schema.fields_of(kind)));
            if self.json {
                write_json(&mut out, kind, fields)?;
            } else {
                write_row(&mut out, kind, width, &fields.unwrap_or_default())?;
            }
        }
        for table in tables {
            match (self.json, chosen.is_empty()) {
                (true, true) => table.write_json(&mut out)?,
                // A program that asks for a type expects only lines of types.
                (true, false) => {}
                (false, _) => table.write_text(&mut out)?,
            }
        }
        Ok(out.flush()?)
    }
}

fn hex(code: u32) -> String {
    format!("0x{code:04X}")
}

fn write_json(out: &mut impl Write, kind: &MessageType, fields: Option<Vec<(&str, String)>>) -> io::Result<()> {
    let mut line = json!({
        "direction": kind.code.direction(),
        "opcode": hex(kind.code.opcode()),
        "subtype": kind.code.subtype().map(hex),
        "name": kind.name,
        "aliases": kind.aliases,
        "evidence": kind.evidence.as_str(),
        "topic": kind.topic,
    });
    if let Some(fields) = fields {
        line["fields"] = fields.iter().map(|(path, kind)| json!({"path": path, "type": kind})).collect();
    }
    writeln!(out, "{line}")
}

fn write_row(out: &mut impl Write, kind: &MessageType, width: usize, fields: &[(&str, String)]) -> io::Result<()> {
    let MessageType { code, name, aliases, evidence, topic, .. } = kind;
    let (opcode, subtype) = (hex(code.opcode()), code.subtype().map(hex).unwrap_or_default());
    let (direction, evidence, aliases) = (code.direction(), evidence.as_str(), aliases.join(", "));
    let topic = crate::types::printable(topic);
    let row = format!("{direction}  {opcode}  {subtype:7}  {name:width$}  {evidence:11}  {topic:13}  {aliases}");
    writeln!(out, "{}", row.trim_end())?;
    let width = fields.iter().map(|(path, _)| path.len()).max().unwrap_or(0);
    fields.iter().try_for_each(|(path, kind)| writeln!(out, "    {path:width$}  {kind}"))
}

/// Each path once, with what it holds.
fn field_types(fields: &[Field]) -> Vec<(&str, String)> {
    let mut rows: Vec<(&str, String)> = Vec::new();
    for field in fields {
        let kind = type_name(&field.kind);
        let is_listed = rows.iter().any(|(path, _)| *path == field.path);
        match rows.last_mut() {
            Some((path, list)) if field.is_item && *path == field.path && list.ends_with("list") => {
                *list = format!("{list} of {kind}")
            }
            _ if is_listed => {}
            _ => rows.push((&field.path, kind)),
        }
    }
    rows
}

fn type_name(kind: &FieldKind) -> String {
    let name = match kind {
        FieldKind::Number(Meaning::Enum(names)) => return format!("enum {}", names.title),
        FieldKind::Number(Meaning::Flags(names)) => return format!("flags {}", names.title),
        FieldKind::Number(Meaning::Unsigned | Meaning::Signed(_)) => "integer",
        FieldKind::Number(Meaning::F32 | Meaning::F64) => "float",
        FieldKind::Number(Meaning::Bool) => "bool",
        FieldKind::Number(Meaning::Hex) => "hex",
        FieldKind::Number(Meaning::Guid) => "guid",
        FieldKind::Number(Meaning::DatId) => "data id",
        FieldKind::Number(Meaning::Cell) => "cell",
        FieldKind::Number(Meaning::Command | Meaning::ShortCommand) => "motion command",
        FieldKind::Vector => "vector",
        FieldKind::Rotation => "rotation",
        FieldKind::Text => "text",
        FieldKind::Bytes => "bytes",
        FieldKind::Struct => "struct",
        FieldKind::List => "list",
    };
    name.to_owned()
}

/// Writes nothing unless every file can be written without losing an edit.
fn export(folder: &Path, force: bool) -> anyhow::Result<()> {
    if output::is_standard_output(folder) {
        let mut files = protocol::Schema::builtin_files();
        return Ok(output::write(folder, |out| files.try_for_each(|(name, text)| write!(out, "// {name}\n{text}")))?);
    }
    let exported: Vec<_> = protocol::Schema::builtin_files().map(|(name, text)| (folder.join(name), text)).collect();
    let mut edited = Vec::new();
    for (path, text) in exported.iter().filter(|(path, _)| path.is_file()) {
        if !files::read_text(path)?.lines().eq(text.lines()) {
            edited.push(format!("\n  {}", path.display()));
        }
    }
    ensure!(
        force || edited.is_empty(),
        "nothing was written, because these differ from the built-in files:{}\n  \
         export to another folder, or add --force to replace them",
        edited.concat()
    );
    for (path, text) in &exported {
        files::save_versioned(path, text, protocol::Schema::VERSION)?;
    }
    tell("note", format_args!("wrote {} files to {}", exported.len(), folder.display()));
    Ok(())
}
