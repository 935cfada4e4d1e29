//! The fields of a step that tell of the server, and not of the objects or the moment.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::protocol::{Field, FieldId, FieldKind, Meaning, MessageView, Plan, Schema, Sink, Value};

/// Fields that count, place or only announce other fields, by the last word of their names.
const UNTELLING_WORDS: [&str; 8] = ["stamp", "sequence", "buckets", "overlong", "flags", "flags2", "size", "heading"];

/// What one field has held, over the examples of a step.
#[derive(Clone, Copy, Debug)]
pub(super) struct FieldStats {
    /// In how many it is there.
    pub(super) count: u64,
    /// The number that it always has, if it has one that can be compared.
    pub(super) constant: Option<u64>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct FieldTally(pub(super) BTreeMap<FieldId, FieldStats>);

impl FieldTally {
    pub(super) fn add(&mut self, field: FieldId, more: FieldStats) {
        let stats = self.0.entry(field).or_insert(FieldStats { count: 0, ..more });
        stats.count += more.count;
        stats.constant = stats.constant.filter(|_| stats.constant == more.constant);
    }
}

/// Reads the fields that lie outside any list.
pub(super) struct FieldReader {
    plan: Plan,
    /// By field: whether its value is compared, and not only its presence.
    is_compared: Vec<bool>,
}

/// The fields of one message.
#[derive(Default)]
pub(super) struct StepFields {
    pub(super) values: Vec<(FieldId, Option<u64>)>,
}

impl FieldReader {
    pub(super) fn new(schema: &Schema) -> Self {
        let mut is_wanted = vec![false; schema.fields().len()];
        for kind in schema.types() {
            // A list's items follow it, and have its path or a longer one.
            let mut list: Option<&str> = None;
            for field in schema.fields_of(kind) {
                let inside = |list: &&str| field.path.strip_prefix(*list).is_some_and(|it| it.starts_with('.'));
                list = list.filter(|list| field.is_item || inside(list));
                is_wanted[field.id.index()] = list.is_none() && !field.name().ends_with("_overlong");
                if list.is_none() && matches!(field.kind, FieldKind::List) {
                    list = Some(&field.path);
                }
            }
        }
        let plan = Plan::new(schema, |field| is_wanted[field.id.index()]);
        Self { plan, is_compared: schema.fields().iter().map(is_compared).collect() }
    }

    pub(super) fn read(&self, message: &MessageView<'_>, fields: &mut StepFields) {
        fields.values.clear();
        message.walk(&self.plan, fields);
        fields.values.iter_mut().for_each(|(id, value)| *value = value.filter(|_| self.is_compared[id.index()]));
    }
}

fn is_compared(field: &Field) -> bool {
    let is_untelling = field.name().rsplit('_').next().is_some_and(|word| UNTELLING_WORDS.contains(&word));
    match &field.kind {
        FieldKind::Number(Meaning::Guid | Meaning::DatId | Meaning::Cell | Meaning::Hex) => false,
        FieldKind::Number(_) => !is_untelling,
        _ => false,
    }
}

impl Sink<'_> for StepFields {
    fn value(&mut self, field: &Field, value: Value<'_>, _: Range<usize>) {
        self.values.push((field.id, if let Value::Number(number) = value { Some(number) } else { None }));
    }

    fn enter(&mut self, field: &Field, _: usize) {
        self.values.push((field.id, None));
    }
}

impl StepFields {
    /// The name of the property that the message sets.
    pub(super) fn property<'a>(&self, schema: &'a Schema) -> Option<&'a str> {
        self.values.iter().find_map(|&(id, value)| match &schema.fields()[id.index()] {
            Field { path, kind: FieldKind::Number(Meaning::Enum(names)), .. } if path == "key" => names.name(value?),
            _ => None,
        })
    }

    /// Whether the message sends an object to a goal. What comes next then waits on the distance.
    pub(super) fn starts_a_walk(&self, schema: &Schema) -> bool {
        self.values.iter().any(|(id, _)| schema.fields()[id.index()].path == "movement.goal")
    }
}

/// Whether a field holds a choice among names, as opposed to an amount.
pub(super) fn is_choice(field: &Field) -> bool {
    use Meaning::{Bool, Command, Enum, Flags, ShortCommand};
    matches!(field.kind, FieldKind::Number(Bool | Enum(_) | Flags(_) | Command | ShortCommand))
}

pub(super) fn value_text(field: &Field, raw: u64) -> String {
    let FieldKind::Number(meaning) = &field.kind else { return raw.to_string() };
    match meaning {
        Meaning::Enum(names) => names.name(raw).map_or_else(|| format!("0x{raw:X}"), str::to_owned),
        Meaning::Flags(names) => {
            let set = Vec::from_iter(names.iter().filter(|(bit, _)| raw & bit != 0).map(|(_, name)| name));
            format!("0x{raw:08X} ({})", set.join(" | "))
        }
        Meaning::Command | Meaning::ShortCommand => meaning.command(raw).to_string(),
        Meaning::Bool => (raw != 0).to_string(),
        Meaning::Signed(bits) => Meaning::sign_extend(raw, *bits).to_string(),
        Meaning::F32 => f32::from_bits(raw as u32).to_string(),
        Meaning::F64 => f64::from_bits(raw).to_string(),
        _ => raw.to_string(),
    }
}
