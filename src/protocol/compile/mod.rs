//! Schema files → a [`Schema`], with every name resolved to a number. The entry is [`compile`].

mod definitions;
mod kind_syntax;
mod kinds;
mod lower;
mod patterns;
mod syntax;

use std::borrow::Cow;

use self::definitions::Definitions;
use self::syntax::{SchemaFile, Span};
use super::privacy::may_hold_a_command;
use super::properties::property_kind;
use super::{InteractionKinds, MessageType, Schema, TypeId};
use crate::files::{self, FileError};

/// The text of one schema file.
pub(super) struct SchemaSource {
    /// How errors name it.
    pub(super) file: String,
    pub(super) topic: String,
    pub(super) text: Cow<'static, str>,
    pub(super) rank: Rank,
}

impl SchemaSource {
    /// Whether it describes kinds of interaction, and not messages.
    pub(super) fn holds_kinds(&self) -> bool {
        self.topic.ends_with(".interactions")
    }
}

/// A definition replaces one of a lower rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    BuiltIn,
    /// A user's file that has the name of a built-in one.
    Copy,
    Extra,
}

/// A mistake at an address within the text of some source.
struct Mistake {
    address: usize,
    cause: String,
}

type Checked<T> = Result<T, Mistake>;

fn mistake<T>(at: Span<'_>, cause: impl Into<String>) -> Checked<T> {
    Err(Mistake { address: at.address, cause: cause.into() })
}

/// Names go into JSON and filters as they are, so they are kept plain.
fn check_name(name: Span<'_>) -> Checked<()> {
    let is_plain = name.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_plain && name.text.starts_with(|first: char| !first.is_ascii_digit()) {
        return Ok(());
    }
    mistake(name, format!("{name} is not a name: use letters, digits and `_`, and no digit first"))
}

/// `sources` are in order of rank.
pub(super) fn compile(sources: &[SchemaSource]) -> Result<Schema, FileError> {
    let message_files = parse(sources.iter().filter(|source| !source.holds_kinds()), Schema::VERSION)?;
    let kind_files = parse(sources.iter().filter(|source| source.holds_kinds()), InteractionKinds::VERSION)?;
    let located = |mistake| locate(sources, mistake);
    let mut schema = build(&message_files).map_err(located)?;
    schema.interaction_kinds = kinds::compile(&schema, &kind_files).map_err(located)?;
    Ok(schema)
}

fn parse<'a, T: serde::de::DeserializeOwned>(
    sources: impl Iterator<Item = &'a SchemaSource>,
    version: u32,
) -> Result<Vec<(&'a SchemaSource, T)>, FileError> {
    sources.map(|source| Ok((source, files::parse_ron(&source.file, &source.text, version)?))).collect()
}

fn build(files: &[(&SchemaSource, SchemaFile)]) -> Checked<Schema> {
    let definitions = Definitions::gather(files.iter().map(|(source, file)| (*source, file)))?;
    let mut types = Vec::new();
    let mut fields = Vec::new();
    let mut size = 0;
    for (source, message) in definitions.messages.values() {
        let Ok(id) = u16::try_from(types.len()) else {
            return mistake(message.name.span(), "a schema holds at most 65536 message types");
        };
        let first = fields.len();
        let body = lower::message(&definitions, &mut fields, &mut size, message)?;
        types.push(MessageType {
            id: TypeId(id),
            code: message.code,
            name: message.name.span().text.to_owned(),
            aliases: message.alias.span().words().map(|alias| alias.text.to_owned()).collect(),
            evidence: message.evidence,
            topic: source.topic.clone(),
            has_properties: fields[first..].iter().any(|field| property_kind(field).is_some()),
            body,
            fields: first..fields.len(),
            has_secrets: fields[first..].iter().any(|field| field.secrecy.is_some()),
            may_hold_a_command: fields[first..].iter().any(may_hold_a_command),
        });
    }
    Ok(Schema::new(types, fields, files.iter().all(|(source, _)| source.rank == Rank::BuiltIn)))
}

fn locate(sources: &[SchemaSource], Mistake { address, cause }: Mistake) -> FileError {
    let place = sources.iter().find_map(|source| {
        let offset = address.checked_sub(source.text.as_ptr().addr())?;
        Some((source, source.text.get(..offset)?))
    });
    let Some((source, before)) = place else {
        return FileError::Io { file: "schema".to_owned(), cause };
    };
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    FileError::Syntax { file: source.file.clone(), line: before.matches('\n').count() + 1, column, cause }
}
