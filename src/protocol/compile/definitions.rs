//! Everything that the files define, by name, with later ranks replacing earlier ones.

use std::collections::BTreeMap;
use std::iter::repeat;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax::{Entry, MessageSyntax, NameRows, SchemaFile, Span};
use super::{Checked, SchemaSource, check_name, mistake};
use crate::protocol::{Code, Names};
use crate::types::Direction;

pub(super) struct Definitions<'a> {
    pub(super) messages: BTreeMap<Code, (&'a SchemaSource, &'a MessageSyntax)>,
    codes: FxHashMap<(Direction, String), Code>,
    pub(super) structs: Namespace<'a, &'a [Entry]>,
    pub(super) enums: Namespace<'a, Arc<Names>>,
    pub(super) flags: Namespace<'a, Arc<Names>>,
}

pub(super) struct Namespace<'a, T> {
    what: &'static str,
    defined: FxHashMap<&'a str, (&'a SchemaSource, T)>,
}

impl<'a, T> Namespace<'a, T> {
    fn new(what: &'static str) -> Self {
        Self { what, defined: FxHashMap::default() }
    }

    fn define(&mut self, source: &'a SchemaSource, name: Span<'a>, value: T) -> Checked<()> {
        check_name(name)?;
        match self.defined.insert(name.text, (source, value)) {
            Some((other, _)) if other.rank == source.rank => {
                mistake(name, format!("the {} {name} is already defined in {}", self.what, other.file))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn find(&self, name: Span<'_>) -> Checked<&T> {
        match self.defined.get(name.text) {
            Some((_, value)) => Ok(value),
            None => mistake(name, format!("no {} is named {name}", self.what)),
        }
    }
}

impl<'a> Definitions<'a> {
    pub(super) fn gather(files: impl Iterator<Item = (&'a SchemaSource, &'a SchemaFile)>) -> Checked<Self> {
        let mut all = Self {
            messages: BTreeMap::new(),
            codes: FxHashMap::default(),
            structs: Namespace::new("struct"),
            enums: Namespace::new("enum"),
            flags: Namespace::new("flag word"),
        };
        for (source, file) in files {
            for message in &file.messages {
                all.define_message(source, message)?;
            }
            for (name, body) in &file.structs.0 {
                all.structs.define(source, name.span(), body)?;
            }
            for (name, rows) in &file.enums.0 {
                all.enums.define(source, name.span(), names(name.span().text, rows, false)?)?;
            }
            for (name, rows) in &file.flags.0 {
                all.flags.define(source, name.span(), names(name.span().text, rows, true)?)?;
            }
        }
        Ok(all)
    }

    /// A message replaces those of a lower rank that have its code or its name.
    fn define_message(&mut self, source: &'a SchemaSource, message: &'a MessageSyntax) -> Checked<()> {
        let key = |message: &MessageSyntax| (message.code.direction(), message.name.span().text.to_ascii_lowercase());
        let name = message.name.span();
        std::iter::once(name).chain(message.alias.span().words()).try_for_each(check_name)?;
        if matches!(message.code, Code::S2c(Code::EVENT_OPCODE) | Code::C2s(Code::ACTION_OPCODE)) {
            return mistake(name, "this opcode is an envelope: give the code inside it as Event(..) or Action(..)");
        }
        for (code, shared) in [(Some(message.code), "code"), (self.codes.get(&key(message)).copied(), "name")] {
            let Some((other_source, other)) = code.and_then(|code| self.messages.remove(&code)) else { continue };
            if other_source.rank == source.rank {
                let (other, file) = (other.name.span(), &other_source.file);
                return mistake(name, format!("{name} has the same {shared} as {other} in {file}"));
            }
            self.codes.remove(&key(other));
        }
        self.codes.insert(key(message), message.code);
        self.messages.insert(message.code, (source, message));
        Ok(())
    }
}

/// In a row, an enum's values count up and a flag word's bits double.
fn names(title: &str, rows: &NameRows, are_flags: bool) -> Checked<Arc<Names>> {
    let mut entries = Vec::new();
    let mut values = FxHashSet::default();
    let mut spellings = FxHashSet::default();
    for (first, row) in &rows.0 {
        let mut next = i128::from(*first);
        let spelled_out = row.span().words().map(spell_out).collect::<Checked<Vec<_>>>()?;
        for (word, text) in row.span().words().zip(spelled_out).flat_map(|(word, texts)| repeat(word).zip(texts)) {
            let name = Span { text: &text, address: word.address };
            check_name(name)?;
            let value = match (u64::try_from(next), i32::try_from(next)) {
                (Ok(value), _) if !are_flags || value.is_power_of_two() => value,
                (_, Ok(negative)) if !are_flags => negative.cast_unsigned().into(),
                _ if are_flags => return mistake(name, format!("{name} is {next:#X}, which is not one of 64 bits")),
                _ => return mistake(name, format!("{name} is {next}, which is out of range")),
            };
            if !values.insert(value) {
                return mistake(name, format!("{name} is {value:#X}, which already has a name"));
            }
            if !spellings.insert(text.clone()) {
                return mistake(name, format!("{name} already names another number"));
            }
            entries.push((value, text.into()));
            next = if are_flags { next * 2 } else { next + 1 };
        }
    }
    Ok(Arc::new(Names::new(title, entries)))
}

/// The names that a word stands for: itself, or for `Step1..3` the names `Step1`, `Step2` and `Step3`.
fn spell_out(word: Span<'_>) -> Checked<Vec<String>> {
    const LAST_NUMBER: u16 = 999;
    let Some((first_name, last)) = word.text.split_once("..") else { return Ok(vec![word.text.to_owned()]) };
    let stem = first_name.trim_end_matches(|c: char| c.is_ascii_digit());
    match (first_name[stem.len()..].parse::<u16>(), last.parse::<u16>()) {
        (Ok(first), Ok(last)) if first <= last && last <= LAST_NUMBER => {
            Ok((first..=last).map(|number| format!("{stem}{number}")).collect())
        }
        _ => mistake(word, format!("write numbered names as in `Step1..3`, counting up to at most {LAST_NUMBER}")),
    }
}
