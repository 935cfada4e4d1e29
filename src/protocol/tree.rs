//! The sink that builds a tree of typed values with their byte ranges, for a message that someone looks at.

use std::fmt;
use std::ops::Range;

use super::{DecodeError, Field, FieldKind, Meaning, Message, Secrets, Sink, Value};
use crate::types::{CellId, DatId, Guid, MotionCommand, Position, printable};

/// A message's fields, up to its error if it has one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FieldTree {
    /// The message itself: its name, all its bytes, and its fields as children.
    pub(crate) root: FieldNode,
    pub(crate) unread: usize,
    pub(crate) error: Option<DecodeError>,
}

/// One field, struct, list or item.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FieldNode {
    /// Its key in the JSON; for an item, its index from 0.
    pub(crate) name: String,
    /// As a filter names it after `fields.`, without indexes.
    pub(crate) path: String,
    /// Its bytes. Fields that share a word have the same range.
    pub(crate) range: Range<usize>,
    pub(crate) value: FieldValue,
    pub(crate) children: Vec<FieldNode>,
}

/// A typed value. `Display` gives one line that is safe for a terminal.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum FieldValue {
    Unsigned(u64),
    Signed(i64),
    F32(f32),
    F64(f64),
    Bool(bool),
    /// An id or flag word without names.
    Hex(u64),
    Guid(Guid),
    DatId(DatId),
    Cell(CellId),
    Enum {
        value: u64,
        name: Option<String>,
    },
    Flags {
        value: u64,
        names: Vec<String>,
    },
    /// A motion command or stance, with the number that the wire held.
    Command {
        value: u32,
        command: MotionCommand,
    },
    Vector([f32; 3]),
    Rotation([f32; 4]),
    Text(String),
    Bytes(Vec<u8>),
    Struct,
    /// How many items were read.
    List(usize),
}

impl Message<'_> {
    /// Builds the field tree.
    pub(crate) fn tree(&self, secrets: Secrets) -> FieldTree {
        let bytes = self.bytes(secrets);
        let (name, path) = (self.name().to_owned(), String::new());
        let root = FieldNode { name, path, range: 0..bytes.len(), value: FieldValue::Struct, children: Vec::new() };
        let mut builder = TreeBuilder { parents: Vec::new(), open: root };
        let decoded = Message { bytes: &bytes, ..*self }.walk(&self.schema.every_field, &mut builder);
        let error = decoded.error.map(|error| *error);
        while !builder.parents.is_empty() {
            builder.close(error.as_ref().map_or(bytes.len(), |error| error.offset));
        }
        FieldTree { root: builder.open, unread: decoded.unread, error }
    }
}

impl FieldNode {
    /// The node at a path with indexes: `physics.children[0].guid` or `physics.children.0.guid`.
    pub(crate) fn get(&self, path: &str) -> Option<&FieldNode> {
        let mut names = path.split(['.', '[', ']']).filter(|name| !name.is_empty());
        names.try_fold(self, |node, name| node.children.iter().find(|child| child.name == name))
    }

    /// The place that its `cell`, `origin` and `rotation` give. Without a rotation it faces north.
    pub(crate) fn position(&self) -> Option<Position> {
        let value = |name| self.get(name).map(|node| &node.value);
        let (&FieldValue::Cell(cell), &FieldValue::Vector(origin)) = (value("cell")?, value("origin")?) else {
            return None;
        };
        Some(match value("rotation") {
            Some(&FieldValue::Rotation(rotation)) => Position { cell, origin, rotation },
            _ => Position::facing(cell, origin, 0.0),
        })
    }
}

impl FieldValue {
    fn new(field: &Field, value: Value<'_>) -> Self {
        match (value, &field.kind) {
            (Value::Number(raw), FieldKind::Number(meaning)) => Self::number(meaning, raw),
            (Value::Number(raw), _) => Self::Unsigned(raw),
            (Value::Vector(vector), _) => Self::Vector(vector),
            (Value::Rotation(rotation), _) => Self::Rotation(rotation),
            (Value::Text(text), _) => Self::Text(text.decode().into_owned()),
            (Value::Bytes(bytes), _) => Self::Bytes(bytes.to_vec()),
        }
    }

    fn number(meaning: &Meaning, value: u64) -> Self {
        let word = value as u32;
        match meaning {
            Meaning::Unsigned => Self::Unsigned(value),
            Meaning::Signed(bits) => Self::Signed(Meaning::sign_extend(value, *bits)),
            Meaning::F32 => Self::F32(f32::from_bits(word)),
            Meaning::F64 => Self::F64(f64::from_bits(value)),
            Meaning::Bool => Self::Bool(value != 0),
            Meaning::Hex => Self::Hex(value),
            Meaning::Guid => Self::Guid(Guid(word)),
            Meaning::DatId => Self::DatId(DatId(word)),
            Meaning::Cell => Self::Cell(CellId(word)),
            Meaning::Enum(names) => Self::Enum { value, name: names.name(value).map(str::to_owned) },
            Meaning::Flags(names) => Self::Flags { value, names: names.of_bits(value).map(Into::into).collect() },
            Meaning::Command | Meaning::ShortCommand => Self::Command { value: word, command: meaning.command(value) },
        }
    }
}

impl fmt::Display for FieldValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsigned(value) => value.fmt(f),
            Self::Signed(value) => value.fmt(f),
            Self::F32(value) => write!(f, "{value:?}"),
            Self::F64(value) => write!(f, "{value:?}"),
            Self::Bool(value) => value.fmt(f),
            Self::Hex(value) => write!(f, "0x{value:08X}"),
            Self::Guid(guid) => guid.fmt(f),
            Self::DatId(id) => id.fmt(f),
            Self::Cell(cell) => cell.fmt(f),
            Self::Enum { value, name: Some(name) } => write!(f, "{name} (0x{value:X})"),
            Self::Enum { value, name: None } => write!(f, "0x{value:X}"),
            Self::Flags { value: 0, .. } => f.write_str("0x00000000"),
            Self::Flags { value, names } => write!(f, "0x{value:08X} ({})", names.join(" | ")),
            Self::Command { value, command } => match command.name() {
                Some(name) => write!(f, "{name} (0x{value:04X})"),
                None => write!(f, "0x{value:04X}"),
            },
            Self::Vector(vector) => write!(f, "{vector:?}"),
            Self::Rotation(rotation) => write!(f, "{rotation:?}"),
            Self::Text(text) => write!(f, "\"{}\"", printable(text)),
            Self::Bytes(bytes) => bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}")),
            Self::Struct => Ok(()),
            Self::List(1) => f.write_str("1 item"),
            Self::List(count) => write!(f, "{count} items"),
        }
    }
}

struct TreeBuilder {
    parents: Vec<FieldNode>,
    open: FieldNode,
}

impl TreeBuilder {
    fn node(&self, field: &Field, value: FieldValue, range: Range<usize>) -> FieldNode {
        let name = if field.is_item { self.open.children.len().to_string() } else { field.name().to_owned() };
        FieldNode { name, path: field.path.clone(), range, value, children: Vec::new() }
    }

    fn close(&mut self, end: usize) {
        let Some(parent) = self.parents.pop() else { return };
        let mut node = std::mem::replace(&mut self.open, parent);
        node.range.end = node.children.last().map_or(end, |last| last.range.end.max(end));
        if let FieldValue::List(count) = &mut node.value {
            *count = node.children.len();
        }
        self.open.children.push(node);
    }
}

impl Sink<'_> for TreeBuilder {
    fn value(&mut self, field: &Field, value: Value<'_>, range: Range<usize>) {
        let node = self.node(field, FieldValue::new(field, value), range);
        self.open.children.push(node);
    }

    fn enter(&mut self, field: &Field, offset: usize) {
        let value = if matches!(field.kind, FieldKind::List) { FieldValue::List(0) } else { FieldValue::Struct };
        let node = self.node(field, value, offset..offset);
        self.parents.push(std::mem::replace(&mut self.open, node));
    }

    fn leave(&mut self, _: &Field, offset: usize) {
        self.close(offset);
    }
}
