//! The sink that builds a tree of typed values with their byte ranges, for a message that someone looks at.

use std::fmt;
use std::ops::Range;

use super::{DecodeError, Field, FieldKind, Meaning, MessageView, Plan, Secrets, Sink, Value};
use crate::types::{CellId, DatId, Direction, Guid, MotionCommand, Position, printable};

/// A decoded message: its fields, up to its error if it has one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldTree {
    /// Who sent it.
    pub direction: Direction,
    /// Its first four bytes.
    pub opcode: u32,
    /// The code of a game event or a game action.
    pub subtype: Option<u32>,
    /// Whether the schema has its type. If not, it has no fields, which is no error.
    pub is_known: bool,
    /// The message as a struct: it has the type's name, and the fields are its children.
    pub root: FieldNode,
    /// The bytes that the fields' ranges refer to. A secret that is masked in a field is masked here too.
    pub bytes: Vec<u8>,
    /// How many bytes no field took.
    pub unread: usize,
    /// Why it could not be read to its end.
    pub error: Option<DecodeError>,
}

/// One field, struct, list or item.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldNode {
    /// Its key in the JSON; for an item, its index from 0.
    pub name: String,
    /// The names from the message down, joined by dots and without indexes, as in `physics.children.guid`.
    pub path: String,
    /// Its bytes, counted from the opcode's first. Fields that share a word have the same range.
    pub range: Range<usize>,
    /// What it holds.
    pub value: FieldValue,
    /// The fields of a struct, or the items of a list.
    pub children: Vec<FieldNode>,
}

/// A typed value. `Display` gives one line that is safe for a terminal.
///
/// Where a value has both a number and a name, the encoder reads the number. It also takes a name as `Text`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum FieldValue {
    /// An unsigned integer of any width.
    Unsigned(u64),
    /// A signed integer of any width.
    Signed(i64),
    /// A float of four bytes.
    F32(f32),
    /// A float of eight bytes.
    F64(f64),
    /// Any number but zero is true.
    Bool(bool),
    /// An id or flag word without names.
    Hex(u64),
    /// An object's id.
    Guid(Guid),
    /// The id of a record in the game's files.
    DatId(DatId),
    /// A cell of the world.
    Cell(CellId),
    /// One value of an enum.
    Enum {
        /// The number on the wire.
        value: u64,
        /// `None` if the schema has no name for it.
        name: Option<String>,
    },
    /// A flag word.
    Flags {
        /// The word on the wire.
        value: u64,
        /// The bits that are set, lowest first. One without a name is given in hex.
        names: Vec<String>,
    },
    /// A motion command or stance.
    Command {
        /// The number on the wire, which is often only the command's low 16 bits.
        value: u32,
        /// The whole command.
        command: MotionCommand,
    },
    /// x, y and z.
    Vector([f32; 3]),
    /// A quaternion: w, x, y and z.
    Rotation([f32; 4]),
    /// Narrow or wide text.
    Text(String),
    /// Bytes that the schema gives no meaning.
    Bytes(Vec<u8>),
    /// Its fields are the node's children.
    Struct,
    /// How many items were read. They are the node's children.
    List(usize),
}

impl MessageView<'_> {
    /// Builds the field tree.
    pub(crate) fn tree(&self, secrets: Secrets) -> FieldTree {
        self.tree_of(&self.schema.every_field, secrets)
    }

    /// Builds the tree of those fields that the plan wants.
    pub(super) fn tree_of(&self, plan: &Plan, secrets: Secrets) -> FieldTree {
        let bytes = self.bytes(secrets);
        let root = FieldNode {
            name: self.name().to_owned(),
            path: String::new(),
            range: 0..bytes.len(),
            value: FieldValue::Struct,
            children: Vec::new(),
        };
        let mut builder = TreeBuilder { parents: Vec::new(), open: root };
        let decoded = MessageView { bytes: &bytes, ..*self }.walk(plan, &mut builder);
        let error = decoded.error.map(|error| *error);
        while !builder.parents.is_empty() {
            builder.close(error.as_ref().map_or(bytes.len(), |error| error.offset));
        }
        FieldTree {
            direction: self.code.direction(),
            opcode: self.code.opcode(),
            subtype: self.code.subtype(),
            is_known: self.kind.is_some(),
            root: builder.open,
            bytes: bytes.into_owned(),
            unread: decoded.unread,
            error,
        }
    }
}

impl FieldTree {
    /// The name of its type, or `Unknown`.
    pub fn name(&self) -> &str {
        &self.root.name
    }
}

fn names_in(path: &str) -> impl Iterator<Item = &str> {
    path.split(['.', '[', ']']).filter(|name| !name.is_empty())
}

impl FieldNode {
    /// The node at a path with indexes: `physics.children[0].guid` or `physics.children.0.guid`.
    pub fn get(&self, path: &str) -> Option<&FieldNode> {
        names_in(path).try_fold(self, |node, name| node.children.iter().find(|child| child.name == name))
    }

    /// Like [`Self::get`], for editing.
    pub fn get_mut(&mut self, path: &str) -> Option<&mut FieldNode> {
        names_in(path).try_fold(self, |node, name| node.children.iter_mut().find(|child| child.name == name))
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
    /// The value as a quantity, which an id is not.
    pub(crate) fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Unsigned(value) | Self::Enum { value, .. } => Some(value as f64),
            Self::Signed(value) => Some(value as f64),
            Self::F32(value) => Some(value.into()),
            Self::F64(value) => Some(value),
            Self::Bool(value) => Some(value.into()),
            _ => None,
        }
    }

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
            Self::Bytes(bytes) => f.write_str(&hex::encode(bytes)),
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
