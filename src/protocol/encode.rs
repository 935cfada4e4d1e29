//! JSON fields → message bytes: the inverse of the JSON sink.

use serde_json::Value as Json;

use super::layout::{Case, Count, Node, REGISTERS, ROTATION_FLAG_SHIFT, Word, run_length};
use super::{Field, FieldId, FieldKind, Meaning, Schema};
use crate::types::Direction;

/// Fields that do not make a message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {cause}")]
pub(crate) struct EncodeError {
    /// The message's name, then the field's path.
    pub(super) place: String,
    pub(super) cause: String,
}

impl Schema {
    /// Builds a message from fields in the form that `write_json` gives.
    ///
    /// A field that is left out is zero or empty, except that counts, sizes, presence flags and the selector of a
    /// switch follow from the fields that are given. An enum or flag word can be a name, a number or a list of names.
    pub(crate) fn encode(&self, direction: Direction, name: &str, fields: &Json) -> Result<Vec<u8>, EncodeError> {
        let unknown = || EncodeError { place: name.to_owned(), cause: format!("no {direction} message has this name") };
        let kind = self.type_named(direction, name).ok_or_else(unknown)?;
        let mut encoder =
            Encoder { schema: self, out: Vec::new(), shared_word: 0, registers: [Register::default(); _] };
        match encoder.structure("", &kind.body, fields) {
            Ok(()) => Ok(encoder.out),
            Err(error) if error.place.is_empty() => Err(EncodeError { place: kind.name.clone(), ..error }),
            Err(error) => Err(EncodeError { place: format!("{}.{}", kind.name, error.place), ..error }),
        }
    }
}

type Encoded<T = ()> = Result<T, EncodeError>;

fn refuse<T>(path: &str, cause: impl Into<String>) -> Encoded<T> {
    Err(EncodeError { place: path.to_owned(), cause: cause.into() })
}

struct Encoder<'a> {
    schema: &'a Schema,
    out: Vec<u8>,
    /// The parts so far of a word that several fields share.
    shared_word: u64,
    registers: [Register; REGISTERS],
}

/// The value of a field that a later condition, count or size refers to.
#[derive(Clone, Copy, Default)]
struct Register {
    value: u32,
    /// Where it was written, if it was not given and may be corrected.
    derived_at: Option<(usize, Word)>,
}

/// The layout and JSON of one struct, or of one item of a list.
struct Scope<'a> {
    schema: &'a Schema,
    body: &'a [Node],
    json: &'a Json,
    written: Vec<&'a str>,
}

impl<'a> Scope<'a> {
    fn get(&self, field: FieldId) -> Option<&'a Json> {
        let field = self.schema.field(field);
        if field.is_item { Some(self.json) } else { self.json.get(field.name()) }.filter(|json| !json.is_null())
    }

    /// Whether any field of `nodes` is given, or is needed by one that is.
    fn gives(&self, nodes: &[Node]) -> bool {
        let mut given = false;
        for node in nodes {
            node.each_in_struct(&mut |node| {
                let needed = |field| self.derive(field, nodes).is_some_and(|value| value != 0);
                given |= node.field().is_some_and(|field| self.get(field).is_some() || needed(field));
            });
        }
        given
    }

    /// What the given fields imply for one that decides them. The nodes in `except` are ignored.
    fn derive(&self, id: FieldId, except: &[Node]) -> Option<u64> {
        if self.schema.field(id).register == 0 {
            return None;
        }
        let mut value = None;
        let mut least = 0;
        let mut consult = |node: &Node| match *node {
            Node::If { on, mask, set: true, ref body } if on == id && self.gives(body) => match mask {
                u32::MAX => least = 1,
                _ => *value.get_or_insert(0) |= mask.checked_ilog2().map_or(0, |bit| 1 << bit),
            },
            Node::Switch { on, ref cases } if on == id => value = self.best_case(cases).or(value),
            _ => value = self.implied_by_value(id, node).map(|bits| bits | value.unwrap_or(0)).or(value),
        };
        for node in self.body {
            node.each_in_struct(&mut |node| {
                if !except.as_ptr_range().contains(&std::ptr::from_ref(node)) {
                    consult(node);
                }
            });
        }
        value.map(|value| value.max(least)).or((least > 0).then_some(least))
    }

    fn implied_by_value(&self, id: FieldId, node: &Node) -> Option<u64> {
        let json = self.get(node.field()?)?;
        match *node {
            Node::List { count: Count::Field { of, less }, .. } if of == id => {
                Some(json.as_array()?.len() as u64 + u64::from(less))
            }
            Node::Bytes { count: Count::Field { of, less }, .. } if of == id => {
                Some(json.as_str()?.len() as u64 / 2 + u64::from(less))
            }
            Node::List { count: Count::Runs(total), .. } if total == id => {
                json.as_array()?.iter().map(|run| Some(run_length(run.as_i64()?.try_into().ok()?))).sum()
            }
            Node::Rotation { absent: Some(flags), .. } if flags == id => {
                let zeros = floats::<4>(json)?.into_iter().zip(ROTATION_FLAG_SHIFT..).filter(|c| c.0.to_bits() == 0);
                Some(zeros.map(|(_, bit)| 1 << bit).sum())
            }
            _ => None,
        }
    }

    /// The case that takes the most of the given fields, and of those the one that wants the fewest others.
    fn best_case(&self, cases: &[Case]) -> Option<u64> {
        let score = |case: &Case| {
            let given = case.body.iter().filter(|node| self.gives(std::slice::from_ref(node))).count();
            (std::cmp::Reverse(given), case.body.len())
        };
        let best = cases.iter().filter(|case| self.gives(&case.body)).min_by_key(|case| score(case))?;
        best.values.first().map(|&value| value.into())
    }
}

impl<'a> Encoder<'a> {
    fn structure(&mut self, path: &str, body: &'a [Node], json: &'a Json) -> Encoded {
        if !json.is_object() && !json.is_null() {
            return refuse(path, "the value is not an object");
        }
        let mut scope = Scope { schema: self.schema, body, json, written: Vec::new() };
        for node in body {
            node.each_in_struct(&mut |node| {
                node.field().into_iter().for_each(|id| *self.register(id) = Register::default())
            });
        }
        self.nodes(body, &mut scope)?;
        let mut given = json.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        match given.find(|(key, _)| !scope.written.contains(&key.as_str())) {
            Some((key, _)) => refuse(path, format!("there is no field `{key}`, or the other fields rule it out")),
            None => Ok(()),
        }
    }

    fn nodes(&mut self, nodes: &'a [Node], scope: &mut Scope<'a>) -> Encoded {
        nodes.iter().try_for_each(|node| match node.field() {
            Some(id) => self.field(node, self.schema.field(id), scope),
            None => self.control(node, scope),
        })
    }

    fn control(&mut self, node: &'a Node, scope: &mut Scope<'a>) -> Encoded {
        match *node {
            Node::Code(code) => self.out.extend(code.to_le_bytes()),
            Node::Align => self.align(),
            Node::If { on, mask, set, ref body } if (self.register(on).value & mask != 0) == set => {
                self.nodes(body, scope)?
            }
            Node::Optional(ref body) if scope.gives(body) => self.nodes(body, scope)?,
            Node::Switch { on, ref cases } => {
                let value = self.register(on).value;
                let case = cases.iter().find(|case| case.values.is_empty() || case.values.contains(&value));
                self.nodes(case.map_or(&[], |case| &case.body), scope)?;
            }
            Node::Within { size, ref body } => {
                let start = self.out.len();
                self.nodes(body, scope)?;
                self.settle_size(size, self.out.len() - start)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn settle_size(&mut self, size: FieldId, actual: usize) -> Encoded {
        match *self.register(size) {
            Register { value, .. } if value as usize == actual => {}
            Register { derived_at: Some((at, word)), .. } if actual as u64 <= word.mask() => {
                let width = usize::from(word.width);
                self.out[at..at + width].copy_from_slice(&(actual as u64).to_le_bytes()[..width]);
                self.register(size).value = actual as u32;
            }
            Register { value, .. } => {
                return refuse(&self.schema.field(size).path, format!("it is {value}, for a part of {actual} bytes"));
            }
        }
        Ok(())
    }

    fn field(&mut self, node: &'a Node, field: &'a Field, scope: &mut Scope<'a>) -> Encoded {
        scope.written.push(field.name());
        let given = scope.get(field.id);
        match *node {
            Node::Number { word, default, .. } => {
                let value = self.decide(field, default, scope)?;
                let is_correctable = given.is_none() && word.bits == word.width * 8;
                self.register(field.id).derived_at = is_correctable.then_some((self.out.len(), word));
                self.word(field, word, value)
            }
            Node::Packed { base, notes_overlong, .. } => {
                let overlong = notes_overlong.then(|| field.id.next());
                scope.written.extend(overlong.map(|id| self.schema.field(id).name()));
                let value = self.decide(field, base.into(), scope)?;
                self.packed(field, value, base, overlong.and_then(|id| scope.get(id)) == Some(&Json::Bool(true)))
            }
            Node::Vector(_) => self.floats(field, given, [0.0; 3], 0),
            Node::Rotation { absent, .. } => {
                let absent = absent.map_or(0, |flags| self.register(flags).value >> ROTATION_FLAG_SHIFT);
                self.floats(field, given, [1.0, 0.0, 0.0, 0.0], absent)
            }
            Node::Text { wide, .. } => self.text(field, convert(field, given, "text", || "", Json::as_str)?, wide),
            Node::Bytes { count, .. } => {
                let bytes = convert(field, given, "bytes in hex", Vec::new, hex_bytes)?;
                self.count(field, count, bytes.len())?;
                self.out.extend(bytes);
                Ok(())
            }
            Node::Struct { ref body, .. } => self.structure(&field.path, body, given.unwrap_or(&Json::Null)),
            Node::List { count, ref item, .. } => {
                let items = convert(field, given, "a list", || &[][..], |json| json.as_array().map(Vec::as_slice))?;
                self.count(field, count, items.len())?;
                let schema = self.schema;
                let body = std::slice::from_ref(&**item);
                items.iter().try_for_each(|json| self.nodes(body, &mut Scope { schema, body, json, written: vec![] }))
            }
            _ => Ok(()),
        }
    }

    /// A number's value: as given, or else as other fields imply, or else the default.
    fn decide(&mut self, field: &Field, default: u64, scope: &Scope<'a>) -> Encoded<u64> {
        let unstated = || scope.derive(field.id, &[]).unwrap_or(default);
        let value =
            convert(field, scope.get(field.id), "a value that it can have", unstated, |json| bits(field, json))?;
        self.register(field.id).value = value as u32;
        Ok(value)
    }

    fn word(&mut self, field: &Field, word: Word, value: u64) -> Encoded {
        if value > word.mask() {
            return refuse(&field.path, format!("{value} does not fit in {} bits", word.bits));
        }
        self.shared_word |= value << word.shift;
        if word.advance > 0 {
            let whole = std::mem::take(&mut self.shared_word).to_le_bytes();
            self.out.extend(&whole[..usize::from(word.width)]);
        }
        Ok(())
    }

    fn packed(&mut self, field: &Field, value: u64, base: u32, overlong: bool) -> Encoded {
        let limit = if base == 0 { 1 << 31 } else { 1 << 30 };
        match u32::try_from(value).map(|value| value.wrapping_sub(base)) {
            Ok(short @ 0..0x8000) if !overlong => self.out.extend((short as u16).to_le_bytes()),
            Ok(long) if long < limit => self.out.extend((long.rotate_left(16) | 0x8000).to_le_bytes()),
            _ => return refuse(&field.path, format!("{value:#X} cannot be packed above {base:#X}")),
        }
        Ok(())
    }

    fn floats<const N: usize>(
        &mut self,
        field: &Field,
        given: Option<&Json>,
        unstated: [f32; N],
        absent: u32,
    ) -> Encoded {
        let floats = convert(field, given, &format!("a list of {N} numbers"), || unstated, floats)?;
        for (index, float) in floats.into_iter().enumerate() {
            if absent >> index & 1 == 0 {
                self.out.extend(float.to_le_bytes());
            } else if float != 0.0 {
                return refuse(&field.path, format!("the flags leave out a component, but it is {float}"));
            }
        }
        Ok(())
    }

    fn text(&mut self, field: &Field, text: &str, wide: bool) -> Encoded {
        if wide {
            match text.encode_utf16().count() {
                short @ 0..0x80 => self.out.push(short as u8),
                long @ 0..0x8000 => self.out.extend((long as u16 | 0x8000).to_be_bytes()),
                _ => return refuse(&field.path, "wide text holds at most 32767 characters"),
            }
            self.out.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
            return Ok(());
        }
        let (bytes, _, false) = encoding_rs::WINDOWS_1252.encode(text) else {
            return refuse(&field.path, "the text has a character that Windows-1252 lacks");
        };
        self.out.extend((bytes.len().min(0xFFFF) as u16).to_le_bytes());
        if bytes.len() >= 0xFFFF {
            self.out.extend((bytes.len() as u32).to_le_bytes());
        }
        self.out.extend(&*bytes);
        self.align();
        Ok(())
    }

    /// Writes a count that comes first, or checks one that stands elsewhere.
    fn count(&mut self, field: &Field, count: Count<FieldId>, actual: usize) -> Encoded {
        let stated = match count {
            Count::Prefixed { bits } => {
                return self.word(field, Word { bits, ..Word::whole(4) }, actual as u64);
            }
            Count::Fixed(count) => count,
            Count::Field { of, less } => self.register(of).value.saturating_sub(less),
            Count::Runs(_) | Count::Rest => return Ok(()),
        };
        if stated as usize == actual { Ok(()) } else { refuse(&field.path, format!("it holds {actual}, not {stated}")) }
    }

    fn align(&mut self) {
        self.out.resize(self.out.len().next_multiple_of(4), 0);
    }

    fn register(&mut self, field: FieldId) -> &mut Register {
        &mut self.registers[usize::from(self.schema.field(field).register)]
    }
}

fn convert<'a, T>(
    field: &Field,
    given: Option<&'a Json>,
    expected: &str,
    unstated: impl FnOnce() -> T,
    read: impl FnOnce(&'a Json) -> Option<T>,
) -> Encoded<T> {
    let Some(json) = given else { return Ok(unstated()) };
    read(json).map_or_else(|| refuse(&field.path, format!("{} is not {expected}", quotable(field, json))), Ok)
}

/// The value as an error may quote it. Text and bytes can hold a password, so only what stands for a number is quoted.
fn quotable(field: &Field, json: &Json) -> String {
    let text = json.to_string();
    let is_one_word = !text.contains([' ', '\\']);
    if matches!(field.kind, FieldKind::Number(_)) && is_one_word { text } else { "the value".to_owned() }
}

fn bits(field: &Field, json: &Json) -> Option<u64> {
    let FieldKind::Number(meaning) = &field.kind else { return None };
    match (meaning, json) {
        (Meaning::F32, _) => Some((float(json)? as f32).to_bits().into()),
        (Meaning::F64, _) => Some(float(json)?.to_bits()),
        (&Meaning::Signed(size), _) => {
            let value = json.as_i64()?;
            let raw = value.cast_unsigned() & u64::MAX >> (64 - size);
            (Meaning::sign_extend(raw, size) == value).then_some(raw)
        }
        (Meaning::Bool, &Json::Bool(value)) => Some(value.into()),
        (Meaning::Flags(_), Json::Array(flags)) => flags.iter().try_fold(0, |all, flag| Some(all | bits(field, flag)?)),
        (_, Json::String(word)) => meaning.bits_of(word),
        _ => meaning.bits_of(&json.as_u64()?.to_string()),
    }
}

/// A number, or the text for NaN or an infinity.
fn float(json: &Json) -> Option<f64> {
    json.as_f64().or_else(|| json.as_str()?.parse().ok())
}

fn floats<const N: usize>(json: &Json) -> Option<[f32; N]> {
    let floats: Option<Vec<f32>> = json.as_array()?.iter().map(|json| Some(float(json)? as f32)).collect();
    floats?.try_into().ok()
}

fn hex_bytes(json: &Json) -> Option<Vec<u8>> {
    hex::decode(json.as_str()?).ok()
}
