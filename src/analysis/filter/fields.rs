//! Tests of decoded fields: finding them by path, and the sink that tries them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::check::{Check, names_of};
use crate::protocol::{Field, FieldId, FieldKind, Meaning, MessageView, Plan, Schema, Sink, Value};
use crate::types::suggestion;

const NO_INDEX: &str = "leave the index out: a path stands for every item of a list";

/// The fields that a path names.
pub(crate) type NamedFields<'a> = Vec<NamedField<'a>>;

pub(crate) struct NamedField<'a> {
    pub(crate) field: &'a Field,
    /// The part of a vector or rotation that the path picks.
    pub(crate) component: Option<usize>,
    /// The entry of a table that the path picks, as `ints[Level]` does.
    pub(crate) key: Option<TableKey>,
}

/// The key of one entry of a table.
#[derive(Clone)]
pub(crate) struct TableKey {
    field: FieldId,
    meaning: Meaning,
    bits: u64,
    /// How many names the table's path has.
    pub(crate) depth: usize,
}

impl TableKey {
    /// Whether a name or a number stands for this key.
    pub(crate) fn is_written(&self, word: &str) -> bool {
        self.meaning.bits_of(word) == Some(self.bits)
    }
}

/// Which fields a written path stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PathMatching {
    /// Those with that whole path. If there are none, those whose paths end so.
    WholeFirst,
    /// Those with that whole path, and those whose paths end so.
    WholeOrEnd,
}

/// Finds fields by their path. An error is a sentence.
pub(super) fn find<'a>(schema: &'a Schema, path: &str, path_matching: PathMatching) -> Result<NamedFields<'a>, String> {
    if let Some((table, rest)) = path.split_once('[') {
        let (key, inner) = rest.split_once(']').ok_or("this [ is never closed")?;
        return find_entry(schema, table, key, inner);
    }
    if path.split('.').any(|name| name.parse::<u32>().is_ok()) {
        return Err(NO_INDEX.into());
    }
    let ends_with = |whole: &str, end: &str| {
        let head = whole.len().saturating_sub(end.len());
        whole.split_at_checked(head).is_some_and(|(head, tail)| head.ends_with('.') && tail.eq_ignore_ascii_case(end))
    };
    let found = |fits: &dyn Fn(&str, &str) -> bool| {
        let named = |field: &'a Field| {
            if fits(&field.path, path) {
                return Some(NamedField { field, component: None, key: None });
            }
            let (_, axis) = path.rsplit_once('.').filter(|(parent, _)| fits(&field.path, parent))?;
            let component = axes(field).iter().position(|known| known.eq_ignore_ascii_case(axis))?;
            Some(NamedField { field, component: Some(component), key: None })
        };
        Some(schema.fields().iter().filter_map(named).collect::<Vec<_>>()).filter(|named| !named.is_empty())
    };
    let whole = found(&str::eq_ignore_ascii_case).filter(|_| path_matching == PathMatching::WholeFirst);
    whole.or_else(|| found(&|known, path| known.eq_ignore_ascii_case(path) || ends_with(known, path))).ok_or_else(
        || {
            let known = schema.fields().iter().flat_map(|field| [field.path.as_str(), field.name()]);
            format!("no message has a field {path}{}", suggestion(path, known))
        },
    )
}

/// Finds the value of a table's entry, or the fields at `inner` within it, in every table whose path ends in `table`.
fn find_entry<'a>(schema: &'a Schema, table: &str, key: &str, inner: &str) -> Result<NamedFields<'a>, String> {
    if inner.contains('[') {
        return Err("a path can have only one key in [ ]".into());
    }
    let find = |path: &str| find(schema, path, PathMatching::WholeOrEnd);
    find(table)?;
    let not_a_table = |_| {
        if key.parse::<u32>().is_ok() {
            NO_INDEX.to_owned()
        } else {
            format!("{table} is no table, so it has no key {key}")
        }
    };
    let key_fields = find(&format!("{table}.key")).map_err(not_a_table)?;
    let meanings = || {
        key_fields.iter().filter_map(|it| {
            if let FieldKind::Number(meaning) = &it.field.kind { Some((it.field, meaning)) } else { None }
        })
    };
    let inner = if inner.eq_ignore_ascii_case(".value") { "" } else { inner };
    let mut values = find(&format!("{table}.value{inner}"))?;
    values.retain_mut(|value| {
        // An entry's key is the last before its value.
        let own = meanings().rfind(|(field, _)| field.id < value.field.id);
        value.key = own.and_then(|(field, meaning)| {
            let depth = field.path.matches('.').count();
            Some(TableKey { field: field.id, meaning: meaning.clone(), bits: meaning.bits_of(key)?, depth })
        });
        value.key.is_some()
    });
    if values.is_empty() {
        return Err(format!(
            "{table} has no key {key}{}",
            suggestion(key, meanings().flat_map(|(_, meaning)| names_of(meaning)))
        ));
    }
    Ok(values)
}

fn axes(field: &Field) -> &'static [&'static str] {
    match field.kind {
        FieldKind::Vector => &["x", "y", "z"],
        FieldKind::Rotation => &["w", "x", "y", "z"],
        _ => &[],
    }
}

/// Checks on some fields. A message passes if any of its fields passes any check on it.
pub(super) struct FieldTest {
    checks: FxHashMap<FieldId, Vec<FieldCheck>>,
    plan: Plan,
    /// Whether each type has one of the fields.
    types: Vec<bool>,
}

struct FieldCheck {
    check: Check,
    /// It applies only within the table's entry of this key.
    key: Option<(FieldId, u64)>,
}

impl FieldTest {
    pub(super) fn new(schema: &Schema, all: impl IntoIterator<Item = (FieldId, Check)>) -> Self {
        Self::build(schema, all.into_iter().map(|(field, check)| (field, FieldCheck { check, key: None })))
    }

    pub(super) fn of_named<'a>(schema: &Schema, all: impl Iterator<Item = (&'a NamedField<'a>, Check)>) -> Self {
        let key = |named: &NamedField<'_>| named.key.as_ref().map(|key| (key.field, key.bits));
        Self::build(schema, all.map(|(named, check)| (named.field.id, FieldCheck { check, key: key(named) })))
    }

    fn build(schema: &Schema, all: impl Iterator<Item = (FieldId, FieldCheck)>) -> Self {
        let mut checks = FxHashMap::<_, Vec<_>>::default();
        for (field, check) in all {
            if let Some((key_field, _)) = check.key {
                checks.entry(key_field).or_default();
            }
            checks.entry(field).or_default().push(check);
        }
        let wanted = |field: &Field| checks.contains_key(&field.id);
        let types = schema.types().iter().map(|kind| schema.fields_of(kind).iter().any(wanted)).collect();
        Self { plan: Plan::new(schema, wanted), types, checks }
    }

    pub(super) fn concerns(&self, type_index: usize) -> bool {
        self.types.get(type_index) == Some(&true)
    }

    pub(super) fn passes(&self, message: &MessageView<'_>) -> bool {
        let mut sink = FieldTestSink { test: self, key: None, passed: false };
        message.walk(&self.plan, &mut sink);
        sink.passed
    }
}

struct FieldTestSink<'a> {
    test: &'a FieldTest,
    /// That of the table's entry that is being read.
    key: Option<(FieldId, u64)>,
    passed: bool,
}

impl FieldTestSink<'_> {
    #[inline]
    fn try_checks(&mut self, checks: &[FieldCheck], passes: impl Fn(&Check) -> bool) {
        self.passed =
            self.passed || checks.iter().any(|it| (it.key.is_none() || it.key == self.key) && passes(&it.check));
    }
}

impl Sink<'_> for FieldTestSink<'_> {
    #[inline]
    fn value(&mut self, field: &Field, value: Value<'_>, _: Range<usize>) {
        match (self.test.checks.get(&field.id), value) {
            // A table's key is the only field with no check of its own.
            (Some(checks), Value::Number(bits)) if checks.is_empty() => self.key = Some((field.id, bits)),
            (Some(checks), _) => self.try_checks(checks, |check| check.passes(value)),
            (None, _) => {}
        }
    }

    /// Presence is all that can be asked of a struct or list.
    fn enter(&mut self, field: &Field, _: usize) {
        if let Some(checks) = self.test.checks.get(&field.id) {
            self.try_checks(checks, |_| true);
        }
    }
}
