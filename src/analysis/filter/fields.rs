//! Tests of decoded fields: finding them by path, and the sink that tries them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::check::Check;
use crate::protocol::{Field, FieldId, FieldKind, MessageView, Plan, Schema, Sink, Value};
use crate::types::suggestion;

/// The fields that a path names, each with the component of it that the path picks, if any.
pub(crate) type NamedFields<'a> = Vec<(&'a Field, Option<usize>)>;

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
    if path.contains('[') || path.split('.').any(|name| name.parse::<u32>().is_ok()) {
        return Err("leave the index out: a path stands for every item of a list".into());
    }
    let ends_with = |whole: &str, end: &str| {
        let head = whole.len().saturating_sub(end.len());
        whole.split_at_checked(head).is_some_and(|(head, tail)| head.ends_with('.') && tail.eq_ignore_ascii_case(end))
    };
    let found = |fits: &dyn Fn(&str, &str) -> bool| {
        let named = |field: &'a Field| {
            if fits(&field.path, path) {
                return Some((field, None));
            }
            let (_, axis) = path.rsplit_once('.').filter(|(parent, _)| fits(&field.path, parent))?;
            Some((field, Some(axes(field).iter().position(|known| known.eq_ignore_ascii_case(axis))?)))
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

fn axes(field: &Field) -> &'static [&'static str] {
    match field.kind {
        FieldKind::Vector => &["x", "y", "z"],
        FieldKind::Rotation => &["w", "x", "y", "z"],
        _ => &[],
    }
}

/// Checks on some fields. A message passes if any of its fields passes any check on it.
pub(super) struct FieldTest {
    checks: FxHashMap<FieldId, Vec<Check>>,
    plan: Plan,
    /// Whether each type has one of the fields.
    types: Vec<bool>,
}

impl FieldTest {
    pub(super) fn new(schema: &Schema, all: impl IntoIterator<Item = (FieldId, Check)>) -> Self {
        let mut checks = FxHashMap::<_, Vec<_>>::default();
        all.into_iter().for_each(|(field, check)| checks.entry(field).or_default().push(check));
        let wanted = |field: &Field| checks.contains_key(&field.id);
        let types = schema.types().iter().map(|kind| schema.fields_of(kind).iter().any(wanted)).collect();
        Self { plan: Plan::new(schema, wanted), types, checks }
    }

    pub(super) fn concerns(&self, type_index: usize) -> bool {
        self.types.get(type_index) == Some(&true)
    }

    pub(super) fn passes(&self, message: &MessageView<'_>) -> bool {
        let mut sink = FieldTestSink { test: self, passed: false };
        message.walk(&self.plan, &mut sink);
        sink.passed
    }
}

struct FieldTestSink<'a> {
    test: &'a FieldTest,
    passed: bool,
}

impl Sink<'_> for FieldTestSink<'_> {
    #[inline]
    fn value(&mut self, field: &Field, value: Value<'_>, _: Range<usize>) {
        let passes = |checks: &Vec<Check>| checks.iter().any(|check| check.passes(value));
        self.passed = self.passed || self.test.checks.get(&field.id).is_some_and(passes);
    }

    /// Presence is all that can be asked of a struct or list.
    fn enter(&mut self, _: &Field, _: usize) {
        self.passed = true;
    }
}
