//! A message's layout with every name resolved: what plans are made from, and what the encoder follows.

use super::FieldId;

/// How many fields of one message can decide others. Register 0 takes the values that nothing needs.
pub(super) const REGISTERS: usize = 64;

/// The flags of a sparse rotation: one for each of w, x, y and z, from this bit up.
pub(super) const ROTATION_FLAG_SHIFT: u32 = 3;

#[derive(Debug)]
pub(super) enum Node {
    /// The opcode, or the event or action code.
    Code(u32),
    Align,
    Number {
        field: FieldId,
        word: Word,
        /// What the encoder writes when it is given nothing.
        default: u64,
    },
    /// Two bytes, or four when the top bit is set. A data id adds its `base`.
    Packed {
        field: FieldId,
        base: u32,
        /// Whether the next field is a bool that is there when four bytes hold what two could.
        notes_overlong: bool,
    },
    Vector(FieldId),
    Rotation {
        field: FieldId,
        /// The flag word that says which components are left out.
        absent: Option<FieldId>,
    },
    Text {
        field: FieldId,
        wide: bool,
    },
    Bytes {
        field: FieldId,
        count: Count<FieldId>,
    },
    Struct {
        field: FieldId,
        body: Vec<Node>,
    },
    List {
        field: FieldId,
        count: Count<FieldId>,
        item: Box<Node>,
    },
    /// The body is there when whether `on` has a bit of `mask` equals `set`.
    If {
        on: FieldId,
        mask: u32,
        set: bool,
        body: Vec<Node>,
    },
    Switch {
        on: FieldId,
        cases: Vec<Case>,
    },
    /// The body takes as many bytes as the field `size` says.
    Within {
        size: FieldId,
        body: Vec<Node>,
    },
    /// The body is there if any bytes are left.
    Optional(Vec<Node>),
}

/// One arm of a switch. With no values it takes all that the others do not, and comes last.
#[derive(Debug)]
pub(super) struct Case {
    pub(super) values: Vec<u32>,
    pub(super) body: Vec<Node>,
}

/// A little-endian word, or some of its bits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Word {
    pub(super) width: u8,
    pub(super) shift: u8,
    pub(super) bits: u8,
    /// The width, or 0 if a later field shares the word.
    pub(super) advance: u8,
}

impl Word {
    pub(super) fn whole(width: u8) -> Self {
        Self { width, shift: 0, bits: width * 8, advance: width }
    }

    /// The largest value that it holds.
    #[inline]
    pub(super) fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }
}

/// How many items or bytes there are. `R` refers to an earlier field.
#[derive(Clone, Copy, Debug)]
pub(super) enum Count<R> {
    /// In the low bits of a u32 that comes first.
    Prefixed {
        bits: u8,
    },
    Fixed(u32),
    /// A field's value less a constant, and never below zero.
    Field {
        of: R,
        less: u32,
    },
    /// As many i32 as cover the field's total.
    Runs(R),
    /// To the end of the message.
    Rest,
}

/// How much of a run set's total one of its values covers.
pub(super) fn run_length(value: i32) -> u64 {
    if value < 0 { u64::from(value.unsigned_abs()) - 1 } else { 1 }
}

impl Node {
    /// The field that this node reads, if it is not mere structure.
    pub(super) fn field(&self) -> Option<FieldId> {
        match self {
            Self::Number { field, .. }
            | Self::Packed { field, .. }
            | Self::Vector(field)
            | Self::Rotation { field, .. }
            | Self::Text { field, .. }
            | Self::Bytes { field, .. }
            | Self::Struct { field, .. }
            | Self::List { field, .. } => Some(*field),
            _ => None,
        }
    }

    /// The nodes directly under this one whose fields belong to the same struct.
    pub(super) fn branches(&self) -> impl Iterator<Item = &Node> {
        let (body, cases): (&[Node], &[Case]) = match self {
            Self::If { body, .. } | Self::Within { body, .. } | Self::Optional(body) => (body, &[]),
            Self::Switch { cases, .. } => (&[], cases),
            _ => (&[], &[]),
        };
        body.iter().chain(cases.iter().flat_map(|case| &case.body))
    }

    /// Visits this node and all its branches, without entering structs or lists.
    pub(super) fn each_in_struct<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        visit(self);
        self.branches().for_each(|node| node.each_in_struct(visit));
    }

    /// Whether it takes at least one byte, whatever the message holds. A list of such items cannot run for ever.
    pub(super) fn always_advances(&self) -> bool {
        match self {
            Self::Code(_) | Self::Number { .. } | Self::Packed { .. } | Self::Vector(_) | Self::Text { .. } => true,
            Self::Rotation { absent, .. } => absent.is_none(),
            Self::Bytes { count, .. } | Self::List { count, .. } => {
                matches!(count, Count::Prefixed { .. } | Count::Fixed(1..))
            }
            Self::Struct { body, .. } => body.iter().any(Self::always_advances),
            Self::Align | Self::If { .. } | Self::Switch { .. } | Self::Within { .. } | Self::Optional(_) => false,
        }
    }
}
