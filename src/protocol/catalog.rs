//! The compiled schema: every message type, and how to find one.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::layout::Node;
use super::privacy::may_hold_a_command;
use super::{Field, FieldId, FieldKind, InteractionKinds, Meaning, Plan};
use crate::types::Direction;

/// The layout of every type of message. It never changes, and can be shared between threads.
pub struct Schema {
    pub(super) types: Vec<MessageType>,
    pub(super) fields: Vec<Field>,
    by_code: FxHashMap<Code, TypeId>,
    pub(super) every_field: Plan,
    pub(super) no_field: Plan,
    pub(super) guids: Plan,
    pub(super) command_texts: Plan,
    pub(super) interaction_kinds: InteractionKinds,
    /// Whether it is made of the embedded files alone.
    pub(super) is_builtin: bool,
}

/// A message type's place in its schema, from 0. It means nothing to another schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct TypeId(pub(super) u16);

impl TypeId {
    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// What names a message type on the wire. The four kinds are separate number spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Deserialize)]
pub(crate) enum Code {
    S2c(u32),
    C2s(u32),
    /// A game event: from the server, inside opcode 0xF7B0.
    Event(u32),
    /// A game action: from the client, inside opcode 0xF7B1.
    Action(u32),
}

impl Code {
    pub(super) const EVENT_OPCODE: u32 = 0xF7B0;
    pub(super) const ACTION_OPCODE: u32 = 0xF7B1;

    pub(crate) fn direction(self) -> Direction {
        match self {
            Self::S2c(_) | Self::Event(_) => Direction::ToClient,
            Self::C2s(_) | Self::Action(_) => Direction::ToServer,
        }
    }

    pub(crate) fn opcode(self) -> u32 {
        match self {
            Self::S2c(opcode) | Self::C2s(opcode) => opcode,
            Self::Event(_) => Self::EVENT_OPCODE,
            Self::Action(_) => Self::ACTION_OPCODE,
        }
    }

    /// The event or action code.
    pub(crate) fn subtype(self) -> Option<u32> {
        match self {
            Self::S2c(_) | Self::C2s(_) => None,
            Self::Event(code) | Self::Action(code) => Some(code),
        }
    }

    /// The bytes up to the end of the code.
    pub(crate) fn header_size(self) -> usize {
        match self {
            Self::S2c(_) | Self::C2s(_) => 4,
            Self::Event(_) => 16,
            Self::Action(_) => 12,
        }
    }
}

/// What a layout rests on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
pub(crate) enum Evidence {
    /// Recorded traffic holds the type, and decodes to its last byte.
    Recording,
    /// Only other projects' source or notes describe it.
    #[default]
    Description,
}

impl Evidence {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Recording => "recording",
            Self::Description => "description",
        }
    }
}

/// One type of message.
#[derive(Debug)]
pub(crate) struct MessageType {
    pub(crate) id: TypeId,
    pub(crate) code: Code,
    /// Unique within its direction.
    pub(crate) name: String,
    /// The retail client's name, and any other of ACE's.
    pub(crate) aliases: Vec<String>,
    pub(crate) evidence: Evidence,
    /// The name of its schema file, without the extension.
    pub(crate) topic: String,
    /// Whether one of its fields is a property's key.
    pub(crate) has_properties: bool,
    pub(super) body: Vec<Node>,
    pub(super) fields: Range<usize>,
    pub(super) has_secrets: bool,
    pub(super) may_hold_a_command: bool,
}

impl MessageType {
    /// Whether `name` is its name or an alias, in any letter case.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        std::iter::once(&self.name).chain(&self.aliases).any(|known| known.eq_ignore_ascii_case(name))
    }
}

impl Schema {
    pub(super) fn new(types: Vec<MessageType>, fields: Vec<Field>, is_builtin: bool) -> Self {
        let plan = |wanted: fn(&Field) -> bool| Plan::build(&types, &fields, &wanted);
        Self {
            by_code: types.iter().map(|kind| (kind.code, kind.id)).collect(),
            every_field: plan(|_| true),
            no_field: plan(|_| false),
            guids: plan(|field| matches!(field.kind, FieldKind::Number(Meaning::Guid))),
            command_texts: plan(may_hold_a_command),
            interaction_kinds: InteractionKinds::default(),
            is_builtin,
            types,
            fields,
        }
    }

    /// Every message type, in the order of their codes and ids.
    pub(crate) fn types(&self) -> &[MessageType] {
        &self.types
    }

    #[inline]
    pub(crate) fn type_of(&self, code: Code) -> Option<&MessageType> {
        self.by_code.get(&code).map(|id| &self.types[id.index()])
    }

    /// Finds a type by its name, or else by an alias.
    pub(crate) fn type_named(&self, direction: Direction, name: &str) -> Option<&MessageType> {
        let candidates = || self.types.iter().filter(|kind| kind.code.direction() == direction);
        candidates().find(|kind| kind.name == name).or_else(|| candidates().find(|kind| kind.is_called(name)))
    }

    /// The fields of one type, each before those inside it. The cases of a switch can repeat a path.
    pub(crate) fn fields_of(&self, kind: &MessageType) -> &[Field] {
        &self.fields[kind.fields.clone()]
    }

    /// The fields of all types, indexed by [`FieldId::index`].
    pub(crate) fn fields(&self) -> &[Field] {
        &self.fields
    }

    #[inline]
    pub(super) fn field(&self, id: FieldId) -> &Field {
        &self.fields[id.index()]
    }
}

impl std::fmt::Debug for Schema {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Schema({} types)", self.types.len())
    }
}
