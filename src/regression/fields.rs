//! The differences between two readings of one message.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::comparison::DifferenceKind;
use super::reading::MessageReading;
use super::values::mean_the_same;
use crate::protocol::{Field, MessageType, Schema};
use crate::types::Time;

/// A decoder that keeps microseconds agrees with one that keeps nanoseconds.
const CLOCK_TOLERANCE: Time = Time(1_000);

pub(super) struct Difference {
    pub(super) kind: DifferenceKind,
    /// A key such as `unread`, a field such as `fields.children[0].guid`, or nothing for the whole message.
    pub(super) path: String,
    pub(super) old: Value,
    pub(super) new: Value,
}

impl Difference {
    pub(super) fn new(kind: DifferenceKind, path: &str, old: impl Into<Value>, new: impl Into<Value>) -> Self {
        Self { kind, path: path.to_owned(), old: old.into(), new: new.into() }
    }
}

/// How strictly to compare one message.
#[derive(Clone, Copy, Default)]
pub(super) struct ComparisonRules<'a> {
    /// The schema and the message's type, if one side is another program. Values are then compared by what they mean,
    /// in whatever form they are written.
    pub(super) lenient: Option<(&'a Schema, Option<&'a MessageType>)>,
    /// For a side that may leave fields out, old and new: those that it does report for this type.
    pub(super) reported: [Option<&'a HashSet<String>>; 2],
}

#[derive(Default)]
pub(super) struct FieldComparison {
    pub(super) differences: Vec<Difference>,
    /// How many values both sides gave.
    pub(super) values: u64,
    /// The paths that one side leaves out of every message of the type.
    pub(super) left_out: Vec<String>,
}

pub(super) fn compare(old: &MessageReading, new: &MessageReading, rules: ComparisonRules<'_>) -> FieldComparison {
    let mut walk = FieldComparer { rules, path: String::from("fields"), found: FieldComparison::default() };
    walk.header(old, new);
    if old.is_unknown() == new.is_unknown()
        && let (Some(old), Some(new)) = (&old.fields, &new.fields)
    {
        walk.value(old, new);
    }
    walk.ending(old, new);
    walk.found
}

/// `a[0].b` as `a.b`.
pub(super) fn without_indexes(path: &str) -> String {
    path.split(['[', ']']).step_by(2).collect()
}

struct FieldComparer<'a> {
    rules: ComparisonRules<'a>,
    path: String,
    found: FieldComparison,
}

impl FieldComparer<'_> {
    fn note(&mut self, kind: DifferenceKind, old: impl Into<Value>, new: impl Into<Value>) {
        self.found.differences.push(Difference::new(kind, &self.path, old, new));
    }

    fn key<T: PartialEq>(&mut self, key: &str, both: [Option<T>; 2], show: impl Fn(T) -> Value) {
        let [Some(old), Some(new)] = both else { return };
        self.found.values += 1;
        if old != new {
            self.found.differences.push(Difference::new(DifferenceKind::Changed, key, show(old), show(new)));
        }
    }

    fn header(&mut self, old: &MessageReading, new: &MessageReading) {
        let both = [old, new];
        let hex = |code: u32| json!(format!("0x{code:04X}"));
        let is_near = |time: &Time| new.time.is_some_and(|new| (*time - new).max(new - *time) <= CLOCK_TOLERANCE);
        self.key("time", [old.time, old.time.filter(is_near).or(new.time)], |time| json!(time));
        self.key("session", both.map(|it| it.session), Value::from);
        self.key("direction", both.map(|it| it.direction), |direction| json!(direction));
        self.key("opcode", both.map(|it| it.opcode), hex);
        self.key("subtype", both.map(|it| it.subtype), hex);
        self.key("size", both.map(|it| it.size), Value::from);
        if old.is_unknown() == new.is_unknown() {
            let kind = self.rules.lenient.and_then(|(_, kind)| kind);
            let names = both.map(|it| it.name.as_ref());
            let usual = |name| kind.filter(|kind| kind.is_called(name)).map_or(name, |kind| kind.name.as_str());
            self.key("name", names.map(|name| name.map(|name| usual(name.as_str()))), Value::from);
        }
    }

    /// Compares how the two readings ended. The wording of an error is free to change.
    fn ending(&mut self, old: &MessageReading, new: &MessageReading) {
        let gives_outcome = |it: &MessageReading| it.error.is_some() || it.name.is_some() || it.fields.is_some();
        let (kind, cut_off) = match (old.is_unknown(), new.is_unknown(), old.has_failed(), new.has_failed()) {
            _ if !gives_outcome(old) || !gives_outcome(new) => return,
            (false, true, ..) => (DifferenceKind::NewlyFailing, DifferenceKind::Removed),
            (true, false, ..) if new.name.is_some() => (DifferenceKind::NewlyDecoding, DifferenceKind::Added),
            (false, false, false, true) => (DifferenceKind::NewlyFailing, DifferenceKind::Removed),
            (false, false, true, false) if new.error.is_some() => {
                (DifferenceKind::NewlyDecoding, DifferenceKind::Added)
            }
            _ => {
                self.found.values += u64::from(old.error.is_some() && new.error.is_some());
                return self.key("unread", [old.unread, new.unread], Value::from);
            }
        };
        // The fields that an error cut off are no differences of tnew_name own. The first of them is where decoding stopped.
        let mut lost = self.found.differences.extract_if(.., |difference| difference.kind == cut_off);
        let path = lost.next().map(|first| first.path).unwrap_or_default();
        lost.for_each(drop);
        let outcome = |it: &MessageReading| match it.error.as_deref() {
            _ if it.is_unknown() => "an unknown type".to_owned(),
            None | Some("") => "decoded".to_owned(),
            Some(error) => error.to_owned(),
        };
        self.found.values += 1;
        self.found.differences.push(Difference::new(kind, &path, outcome(old), outcome(new)));
    }

    fn within(&mut self, step: [&str; 3], visit: impl FnOnce(&mut Self)) {
        let parent = self.path.len();
        self.path.extend(step);
        visit(self);
        self.path.truncate(parent);
    }

    fn value(&mut self, old: &Value, new: &Value) {
        match (old, new) {
            (Value::Object(old), Value::Object(new)) => self.object(old, new),
            (Value::Array(old), Value::Array(new)) => self.list(old, new),
            _ => {
                self.found.values += 1;
                if old != new && !self.is_same_in_another_form(old, new) {
                    self.note(DifferenceKind::Changed, old.clone(), new.clone());
                }
            }
        }
    }

    fn is_same_in_another_form(&self, old: &Value, new: &Value) -> bool {
        let Some((schema, kind)) = self.rules.lenient else { return false };
        let path = without_indexes(self.path.strip_prefix("fields.").unwrap_or_default());
        let fields = kind.map_or(&[][..], |kind| schema.fields_of(kind));
        // The cases of a switch can give one path several kinds.
        let mut candidates = fields.iter().filter(|field| field.path == path).peekable();
        match candidates.peek() {
            None => mean_the_same(old, new, None),
            Some(_) => candidates.any(|field: &Field| mean_the_same(old, new, Some(&field.kind))),
        }
    }

    fn list(&mut self, old: &[Value], new: &[Value]) {
        for index in 0..=old.len().min(new.len()) {
            self.within(["[", itoa::Buffer::new().format(index), "]"], |walk| match (old.get(index), new.get(index)) {
                (Some(old), Some(new)) => walk.value(old, new),
                (Some(old), None) => walk.note(DifferenceKind::Removed, old.clone(), ()),
                (None, Some(new)) => walk.note(DifferenceKind::Added, (), new.clone()),
                (None, None) => {}
            });
        }
    }

    /// Whether a side never reports this key of the current object, and need not.
    fn is_left_out(&self, side: usize, key: &str) -> bool {
        let path = || format!("{}.{key}", without_indexes(&self.path));
        self.rules.reported[side].is_some_and(|reported| !reported.contains(&path()))
    }

    fn object(&mut self, old: &Map<String, Value>, new: &Map<String, Value>) {
        let mut added: Vec<_> = new.iter().enumerate().filter(|(_, (key, _))| !old.contains_key(*key)).collect();
        let mut shared = new.keys().filter(|key| old.contains_key(*key));
        for (place, (key, value)) in old.iter().enumerate() {
            if let Some(other) = new.get(key) {
                // Keys are in wire order, so two swapped fields are noticed even if tnew_name values are equal.
                let moved = shared.next().filter(|&next| next != key && value == other && self.rules.lenient.is_none());
                self.within([".", key, ""], |walk| match moved {
                    Some(next) => walk.note(DifferenceKind::Moved, key.as_str(), next.as_str()),
                    None => walk.value(value, other),
                });
                continue;
            }
            // A key that is gone was renamed if a new key holds its value.
            let left_out = self.is_left_out(1, key);
            let is_alike =
                |other: &Value| value == other || (!value.is_object() && self.is_same_at_key(key, value, other));
            let in_place = added.iter().position(|&(at, (_, other))| at == place && is_alike(other));
            let anywhere = || added.iter().position(|(_, (name, it))| !self.is_left_out(0, name) && is_alike(it));
            let new_name = in_place.filter(|_| !left_out || old.len() == new.len());
            let new_name = new_name.or_else(|| self.rules.lenient.and_then(|_| anywhere()));
            let new_name = new_name.map(|index| added.remove(index).1.0);
            self.within([".", key, ""], |walk| match new_name {
                Some(name) => walk.note(DifferenceKind::Renamed, key.as_str(), name.as_str()),
                None if left_out => walk.found.left_out.push(without_indexes(&walk.path)),
                None => walk.note(DifferenceKind::Removed, value.clone(), ()),
            });
        }
        for (_, (key, value)) in added {
            let left_out = self.is_left_out(0, key);
            self.within([".", key, ""], |walk| match left_out {
                true => walk.found.left_out.push(without_indexes(&walk.path)),
                false => walk.note(DifferenceKind::Added, (), value.clone()),
            });
        }
    }

    fn is_same_at_key(&self, key: &str, old: &Value, new: &Value) -> bool {
        let inner = FieldComparer {
            rules: self.rules,
            path: format!("{}.{key}", self.path),
            found: FieldComparison::default(),
        };
        inner.is_same_in_another_form(old, new)
    }
}
