//! Help with writing a filter: completion at the caret, and the filter for a field that someone points at.

use std::ops::Range;

use super::check::names_of;
use super::fields;
use super::keys::{self, FIELDS, KEYS, Key, UNKNOWN};
use super::packets::{PACKET_KEYS, PacketKey, SECTIONS, is_section_key, section_keys};
use super::tokens::{Kind, Token, tokens};
use crate::protocol::{FieldKind, FieldNode, FieldValue, MessageView, Schema};
use crate::types::printable;

const MOST_CANDIDATES: usize = 500;

/// What could stand at the caret.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Completion {
    /// The bytes that a candidate replaces.
    pub(crate) range: Range<usize>,
    /// Those that start with what is typed, then those that hold it.
    pub(crate) candidates: Vec<Candidate>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Candidate {
    pub(crate) text: String,
    /// `key`, `packet key`, `operator`, `type`, `retail name`, `field` or `value`.
    pub(crate) kind: &'static str,
}

/// `caret` counts bytes.
pub(crate) fn complete(text: &str, caret: usize, schema: &Schema) -> Completion {
    let caret = text.floor_char_boundary(caret);
    let mut before = tokens(text);
    before.retain(|token| token.range.start < caret);
    let word = before.pop_if(|token| token.is_word() && caret <= token.range.end);
    let range = word.map_or(caret..caret, |word| word.range);
    let is_inside = |token: &Token| caret < token.range.end || matches!(token.kind, Kind::Bad(_));
    if before.last().is_some_and(is_inside) {
        return Completion { range, candidates: Vec::new() };
    }
    let typed = text[range.start..caret].to_lowercase();
    let ranked = |candidate: Candidate| {
        let lower = candidate.text.to_lowercase();
        let wanted = keys::field_path(&typed).filter(|_| candidate.kind == "field").unwrap_or(&typed);
        let rank = [lower == typed, lower.starts_with(&typed), lower.contains(wanted)].iter().position(|&fits| fits)?;
        Some((rank, candidate))
    };
    let mut found: Vec<_> = offers(&before, &typed, schema).into_iter().filter_map(ranked).collect();
    found.sort_by_key(|(rank, _)| *rank);
    Completion { range, candidates: found.into_iter().take(MOST_CANDIDATES).map(|(_, candidate)| candidate).collect() }
}

/// All that can follow some tokens.
fn offers(before: &[Token], typed: &str, schema: &Schema) -> Vec<Candidate> {
    if let Some(key) = compared_key(before) {
        return values(&key.text, !typed.is_empty(), schema);
    }
    let is_key = |Token { text, .. }: &Token| {
        keys::key_named(text).is_some()
            || keys::field_path(text).is_some()
            || matches!(PacketKey::named(text), Ok(Some(_)))
    };
    let joins = listed("operator", ["&&", "||"]);
    match before.split_last() {
        Some((last, _)) if last.kind == Kind::In => Vec::new(),
        Some((last, rest)) if last.kind == Kind::Word && is_key(last) && compared_key(rest).is_none() => {
            listed("operator", ["==", "!=", "in", "contains", "has", "<", "<=", ">", ">="])
        }
        Some((last, _)) if matches!(last.kind, Kind::Word | Kind::Quoted | Kind::Close) => {
            if typed.is_empty() {
                joins
            } else {
                [listed("operator", ["and", "or"]), starts(typed, schema)].concat()
            }
        }
        _ => starts(typed, schema),
    }
}

/// The key whose value comes next, after an operator or within the list of an `in`.
fn compared_key(before: &[Token]) -> Option<&Token> {
    let is_value = |token: &&Token| matches!(token.kind, Kind::Word | Kind::Quoted | Kind::Comma);
    let values = before.iter().rev().take_while(is_value).count();
    match &before[..before.len() - values] {
        [.., key, sign] if values == 0 && sign.compares() && sign.kind != Kind::In => Some(key),
        [.., key, Token { kind: Kind::Not, .. }, Token { kind: Kind::In, .. }, Token { kind: Kind::Open, .. }]
        | [.., key, Token { kind: Kind::In, .. }, Token { kind: Kind::Open, .. }] => Some(key),
        _ => None,
    }
}

/// What a test can start with.
fn starts(typed: &str, schema: &Schema) -> Vec<Candidate> {
    if keys::field_path(typed).is_some() {
        let mut paths: Vec<_> = schema.fields().iter().map(|field| field.path.as_str()).collect();
        paths.sort_by_key(|path| (path.matches('.').count(), *path));
        paths.dedup();
        return listed("field", paths.into_iter().map(|path| format!("{FIELDS}{path}")));
    }
    if is_section_key(typed) {
        return listed("packet key", section_keys().map(|(name, _)| name));
    }
    let mut keys = listed("key", KEYS.iter().map(|(name, _)| *name).chain([FIELDS]));
    keys.extend(listed("packet key", PACKET_KEYS.iter().map(|(name, _)| *name).chain([SECTIONS])));
    if typed.is_empty() { keys } else { [keys, values("type", false, schema)].concat() }
}

fn values(key: &str, with_aliases: bool, schema: &Schema) -> Vec<Candidate> {
    let types = || schema.types().iter();
    if let Some(path) = keys::field_path(key) {
        let names = fields::find(schema, path, fields::PathMatching::WholeOrEnd)
            .unwrap_or_default()
            .into_iter()
            .flat_map(|named| match &named.field.kind {
                FieldKind::Number(meaning) => names_of(meaning),
                _ => Vec::new(),
            });
        return sorted("value", names);
    }
    if let Ok(Some(key)) = PacketKey::named(key) {
        return listed("value", key.value_names());
    }
    match keys::key_named(key) {
        Some(Key::Type) => {
            let aliases = types().filter(|_| with_aliases).flat_map(|kind| keys::names(kind).skip(1));
            let names = types().map(|kind| kind.name.as_str()).chain([UNKNOWN]);
            [sorted("type", names), sorted("retail name", aliases)].concat()
        }
        Some(Key::Direction) => listed("value", ["c2s", "s2c"]),
        Some(Key::EntityNumber(_, path)) => sorted("value", names_of(keys::creation_meaning(schema, path))),
        _ => Vec::new(),
    }
}

fn listed(kind: &'static str, words: impl IntoIterator<Item = impl Into<String>>) -> Vec<Candidate> {
    words.into_iter().map(|word| Candidate { text: word.into(), kind }).collect()
}

fn sorted<'a>(kind: &'static str, words: impl IntoIterator<Item = &'a str>) -> Vec<Candidate> {
    listed(kind, words.into_iter().collect::<std::collections::BTreeSet<_>>())
}

/// A filter for the messages in which a field of `message` has the same value. The root gives the same type.
pub(crate) fn filter_by(message: &MessageView<'_>, node: &FieldNode) -> String {
    let key = format!("{FIELDS}{}", node.path);
    let name = message.name();
    if node.path.is_empty() {
        return match (message.kind, message.code.subtype()) {
            (Some(_), _) => format!("type == {name}"),
            (None, Some(subtype)) => format!("type == {name} && subtype == 0x{subtype:04X}"),
            (None, None) => format!("type == {name} && opcode == 0x{:04X}", message.code.opcode()),
        };
    }
    let value = match &node.value {
        FieldValue::Struct | FieldValue::List(_) => return format!("type == {name} && {key}"),
        FieldValue::Flags { names, .. } if names.len() == 1 => return format!("{key} has {}", names[0]),
        FieldValue::Enum { name: Some(name), .. } => name.clone(),
        FieldValue::Enum { value, .. } | FieldValue::Flags { value, .. } => format!("0x{value:08X}"),
        FieldValue::Command { value, command } => command.name().map_or(format!("0x{value:04X}"), str::to_owned),
        FieldValue::Text(text) => format!("\"{}\"", printable(&text.replace('\\', "\\\\").replace('"', "\\\""))),
        bytes @ FieldValue::Bytes(_) => format!("\"{bytes}\""),
        plain => plain.to_string(),
    };
    format!("{key} == {value}")
}
