//! Seeded property tests: made-up values of every type, and damaged messages and schemas.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Map, Value as Json, json};

use super::{EVERY_TYPE, fields, holds, schema_of};
use crate::files::FileError;
use crate::protocol::layout::{Count, Node, ROTATION_FLAG_SHIFT, run_length};
use crate::protocol::{
    Decoded, EventReader, Field, FieldId, FieldKind, FieldNode, Meaning, MessageType, Schema, Secrets, Value,
};
use crate::types::Direction;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1999), failure_persistence: None, ..ProptestConfig::with_cases(cases) }
}

/// Makes up fields for a layout, in the form that decoding writes.
struct Inventor<'a> {
    schema: &'a Schema,
    runner: TestRunner,
    numbers: HashMap<FieldId, u64>,
    runs: Vec<i32>,
    invented: BTreeSet<FieldId>,
}

impl<'a> Inventor<'a> {
    fn new(schema: &'a Schema) -> Self {
        let (numbers, runs, invented) = Default::default();
        Self { schema, runner: TestRunner::new(seeded(1)), numbers, runs, invented }
    }

    fn any<S: Strategy>(&mut self, strategy: S) -> S::Value {
        strategy.new_tree(&mut self.runner).unwrap().current()
    }

    fn message(&mut self, kind: &MessageType) -> (Json, Vec<u8>) {
        let json = self.structure(&kind.body);
        let bytes = self.schema.encode(kind.code.direction(), &kind.name, &json);
        (json.clone(), bytes.unwrap_or_else(|error| panic!("{error} in {json}")))
    }

    fn structure(&mut self, body: &[Node]) -> Json {
        let mut object = Map::new();
        for node in body {
            node.each_in_struct(&mut |node| _ = node.field().map(|field| self.numbers.insert(field, 0)));
        }
        self.fill(body, body, &mut object);
        object.into()
    }

    fn fill(&mut self, nodes: &[Node], scope: &[Node], object: &mut Map<String, Json>) {
        for node in nodes {
            match node {
                Node::If { on, mask, set, body } if (self.numbers[on] as u32 & mask != 0) == *set => {
                    self.fill(body, scope, object);
                }
                Node::Switch { on, cases } => {
                    let value = self.numbers[on] as u32;
                    let case = cases.iter().find(|case| case.values.is_empty() || case.values.contains(&value));
                    self.fill(case.map_or(&[], |case| &case.body), scope, object);
                }
                Node::Within { size, body } => {
                    object.remove(self.schema.field(*size).name());
                    self.fill(body, scope, object);
                }
                Node::Optional(body) if self.any(any::<bool>()) => self.fill(body, scope, object),
                _ => {
                    object.extend(node.field().map(|id| (self.schema.field(id).name().into(), self.value(node, scope))))
                }
            }
        }
    }

    fn value(&mut self, node: &Node, scope: &[Node]) -> Json {
        self.invented.extend(node.field());
        match *node {
            Node::Number { field, word, .. } => self.number(field, 0..=word.mask(), scope),
            Node::Packed { field, base, .. } => {
                let largest = if self.any(any::<bool>()) { 0x7FFF } else { 0x3FFF_FFFF };
                self.number(field, base.into()..=u64::from(base) + largest, scope)
            }
            Node::Vector(_) => (0..3).map(|_| self.float()).collect(),
            Node::Rotation { absent, .. } => {
                let absent = absent.map_or(0, |flags| self.numbers[&flags] >> ROTATION_FLAG_SHIFT);
                (0..4).map(|index| if absent >> index & 1 == 1 { json!(0.0) } else { self.float() }).collect()
            }
            Node::Text { wide, .. } => {
                let letters = ['a', 'Z', ' ', '"', '\\', '\n', '\x1b', 'é', '’', if wide { '🚪' } else { '\u{81}' }];
                let lengths = if self.any(0..20) == 0 { 100..200 } else { 0..7 };
                (0..self.any(lengths)).map(|_| letters[self.any(0..letters.len())]).collect::<String>().into()
            }
            Node::Bytes { count, .. } => {
                (0..self.count(count)).map(|_| format!("{:02x}", self.any(any::<u8>()))).collect::<String>().into()
            }
            Node::Struct { ref body, .. } => self.structure(body),
            Node::List { count: Count::Runs(_), ref item, .. } => {
                self.invented.extend(item.field());
                json!(self.runs)
            }
            Node::List { count, ref item, .. } => (0..self.count(count)).map(|_| self.value(item, &[])).collect(),
            _ => unreachable!("only a field has a value"),
        }
    }

    fn count(&mut self, count: Count<FieldId>) -> u64 {
        match count {
            Count::Fixed(count) => count.into(),
            Count::Field { of, less } => self.numbers[&of].saturating_sub(less.into()),
            _ => self.any(0..4u64),
        }
    }

    fn float(&mut self) -> Json {
        serde_json::from_str(&format!("{:?}", self.any(-1e6f32..1e6))).unwrap()
    }

    /// The values that make sense for a field that counts or selects others.
    fn choices(&mut self, id: FieldId, scope: &[Node]) -> Vec<u64> {
        let mut choices = Vec::new();
        let mut consult = |node: &Node| match *node {
            Node::List { count: Count::Field { of, less }, .. }
            | Node::Bytes { count: Count::Field { of, less }, .. }
                if of == id =>
            {
                choices.extend(0..u64::from(less) + 4);
            }
            Node::List { count: Count::Runs(total), .. } if total == id => {
                self.runs = vec![-self.any(2..99i32), self.any(0..99)];
                choices.push(self.runs.iter().copied().map(run_length).sum());
            }
            Node::Switch { on, ref cases } if on == id => {
                choices.extend(cases.iter().map(|case| u64::from(*case.values.last().unwrap_or(&77))));
            }
            Node::Within { size, .. } if size == id => choices.extend([0, 1, 1, 1]),
            _ => {}
        };
        scope.iter().for_each(|node| node.each_in_struct(&mut consult));
        choices
    }

    fn number(&mut self, id: FieldId, range: std::ops::RangeInclusive<u64>, scope: &[Node]) -> Json {
        let field = self.schema.field(id);
        let FieldKind::Number(meaning) = &field.kind else { unreachable!("the node is a number") };
        let choices = if field.register == 0 { Vec::new() } else { self.choices(id, scope) };
        let raw = match meaning {
            _ if !choices.is_empty() => choices[self.any(0..choices.len())],
            Meaning::Bool => self.any(0..2u64),
            Meaning::F32 => self.any(-1e3f32..1e3).powi(self.any(-1..2)).to_bits().into(),
            Meaning::F64 => self.any(-1e30..1e30f64).to_bits(),
            _ if *range.start() == 0 && self.any(0..4) == 0 => self.any(0..2u64),
            _ => self.any(range),
        };
        self.numbers.insert(id, raw);
        let named = |name: Option<&str>| {
            name.map_or_else(|| json!(format!("0x{raw:0digits$X}", digits = 2 * usize::from(field.width))), Json::from)
        };
        match meaning {
            Meaning::Unsigned => json!(raw),
            Meaning::Signed(bits) => json!(Meaning::sign_extend(raw, *bits)),
            Meaning::F32 => serde_json::from_str(&format!("{:?}", f32::from_bits(raw as u32))).unwrap(),
            Meaning::F64 => json!(f64::from_bits(raw)),
            Meaning::Bool => json!(raw != 0),
            Meaning::Enum(names) => named(names.name(raw)),
            Meaning::Command | Meaning::ShortCommand => named(meaning.command(raw).name()),
            _ => named(None),
        }
    }
}

/// Two printers may round the last digit of an f32 differently.
fn as_f32(json: &Json) -> Json {
    match json {
        Json::Number(number) if number.is_f64() => json!(f64::from(number.as_f64().unwrap() as f32)),
        Json::Array(items) => items.iter().map(as_f32).collect(),
        Json::Object(object) => object.iter().map(|(key, value)| (key.clone(), as_f32(value))).collect(),
        _ => json.clone(),
    }
}

#[test]
fn made_up_values_of_every_type_come_back() {
    for schema in [Schema::builtin(), Arc::new(schema_of(EVERY_TYPE).unwrap())] {
        let mut inventor = Inventor::new(&schema);
        for kind in schema.types() {
            let own = schema.fields_of(kind);
            let is_met =
                |field: &Field, met: &BTreeSet<_>| met.contains(&field.id) || field.path.ends_with("_overlong");
            let mut rounds = 0;
            while rounds < 8 || !own.iter().all(|field| is_met(field, &inventor.invented)) {
                rounds += 1;
                assert!(rounds < 2000, "some field of {} never came up", kind.name);
                let (json, bytes) = inventor.message(kind);
                let message = schema.identify(kind.code.direction(), &bytes);
                let (read, decoded) = fields(message);
                assert_eq!((message.name(), decoded), (&*kind.name, Decoded::default()), "{json}");
                assert_eq!(message.validate(), Decoded::default(), "{json}");
                assert!(holds(&as_f32(&read), &as_f32(&json)), "{}\n{json}\n{read}", kind.name);
                assert_eq!(schema.encode(kind.code.direction(), &kind.name, &read), Ok(bytes.clone()));
            }
        }
    }
}

/// Each edit overwrites a byte or takes up to 8 out.
fn edits() -> impl Strategy<Value = Vec<(Index, Result<u8, usize>)>> {
    let byte = prop_oneof![any::<u8>(), Just(0xFF), Just(0)];
    prop::collection::vec((any::<Index>(), prop::result::maybe_ok_weighted(0.7, byte, 1..9usize)), 1..4)
}

fn damage(mut bytes: Vec<u8>, edits: Vec<(Index, Result<u8, usize>)>) -> Vec<u8> {
    for (place, edit) in edits {
        let at = place.index(bytes.len() + 1);
        bytes.splice(at..bytes.len().min(at + edit.err().unwrap_or(1)), edit.ok());
    }
    bytes
}

fn lies_within(node: &FieldNode, outer: &Range<usize>) -> bool {
    let is_inside =
        outer.start <= node.range.start && node.range.start <= node.range.end && node.range.end <= outer.end;
    is_inside && node.children.iter().all(|child| lies_within(child, &node.range))
}

fn assert_sinks_agree(schema: &Schema, direction: Direction, bytes: &[u8]) {
    let message = schema.identify(direction, bytes);
    let (decoded, tree) = (message.validate(), message.tree(Secrets::Shown));
    assert_eq!(fields(message).1, decoded);
    assert_eq!((tree.unread, tree.error.as_ref()), (decoded.unread, decoded.error.as_deref()));
    assert!(lies_within(&tree.root, &(0..bytes.len())), "{tree:#?}");
    assert_eq!(message.bytes(Secrets::Masked).len(), bytes.len());

    let (mut picked, mut all) = (Vec::new(), Vec::new());
    assert_eq!(message.guids(|guid| picked.push(Value::Number(guid.0.into()))), decoded);
    message.walk(&schema.every_field, &mut |field: &Field, value, _: Range<usize>| {
        all.extend(matches!(field.kind, FieldKind::Number(Meaning::Guid)).then_some(value));
    });
    assert_eq!(picked, all);
}

#[test]
fn every_sink_survives_damaged_messages_and_all_agree() {
    for schema in [Schema::builtin(), Arc::new(schema_of(EVERY_TYPE).unwrap())] {
        let (mut inventor, mut reader) = (Inventor::new(&schema), EventReader::new(&schema));
        let properties = crate::protocol::PropertyReader::new(&schema);
        for kind in schema.types() {
            for _ in 0..schema.fields_of(kind).len().clamp(4, 60) {
                let bytes = damage(inventor.message(kind).1, inventor.any(edits()));
                assert_sinks_agree(&schema, kind.code.direction(), &bytes);
                properties.read(kind.code.direction(), &bytes);
                if reader.read(kind.code.direction(), &bytes).is_some() {
                    assert_eq!(schema.identify(kind.code.direction(), &bytes).validate().error, None);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_schema_is_refused_with_a_place_or_is_safe_to_run(
        edits in edits(),
        swap in any::<[Index; 2]>(),
        swaps in any::<bool>(),
        body in prop::collection::vec(prop_oneof![0..4u8, any::<u8>()], 0..200),
    ) {
        // Trading two lines keeps the syntax, and so reaches the compiler.
        let mut lines: Vec<_> = EVERY_TYPE.lines().collect();
        let [a, b] = swap.map(|line| line.index(lines.len()));
        lines.swap(a, b);
        let text = if swaps { lines.join("\n").into_bytes() } else { damage(EVERY_TYPE.into(), edits) };
        match schema_of(&String::from_utf8_lossy(&text)) {
            Err(error) => prop_assert!(!matches!(error, FileError::Io { .. }), "{error}"),
            Ok(schema) => for kind in schema.types() {
                let [opcode, subtype] = [kind.code.opcode(), kind.code.subtype().unwrap_or(0)].map(u32::to_le_bytes);
                let header = [opcode, subtype, subtype, subtype].concat();
                let bytes = [&header[..kind.code.header_size()], &body].concat();
                assert_sinks_agree(&schema, kind.code.direction(), &bytes);
            },
        }
    }
}
