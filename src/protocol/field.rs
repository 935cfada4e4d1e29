//! What the schema knows of each field.

use std::sync::Arc;

use super::privacy::Secrecy;
use super::{Names, Privacy};
use crate::types::MotionCommand;

/// A field's place in its schema, from 0. Each use of a struct has ids of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FieldId(pub(super) u32);

impl FieldId {
    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub(super) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// One field of one message type.
#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) id: FieldId,
    /// The names from the message down, joined by dots. A list's items have the list's own path.
    pub(crate) path: String,
    pub(crate) kind: FieldKind,
    /// Whether it stands for each item of a list.
    pub(crate) is_item: bool,
    pub(crate) privacy: Option<Privacy>,
    pub(super) secrecy: Option<Secrecy>,
    /// Its size in bytes as an integer, which sets how many hex digits it prints with.
    pub(super) width: u8,
    /// Where the walker keeps its value for a later condition or count; 0 if nothing refers to it.
    pub(super) register: u8,
    /// What the JSON has before its value. It is empty for a list's item.
    pub(super) json_key: String,
}

impl Field {
    /// The last name of its path.
    pub(crate) fn name(&self) -> &str {
        self.path.rsplit_once('.').map_or(&self.path, |(_, name)| name)
    }
}

/// The shape of a field's value.
#[derive(Clone, Debug)]
pub(crate) enum FieldKind {
    Number(Meaning),
    Vector,
    Rotation,
    Text,
    Bytes,
    Struct,
    List,
}

/// How to understand the bits of a [`Value::Number`](super::Value::Number).
#[derive(Clone, Debug)]
pub(crate) enum Meaning {
    Unsigned,
    /// Two's complement, of this many bits.
    Signed(u8),
    F32,
    F64,
    Bool,
    /// An id or a flag word that has no names.
    Hex,
    Guid,
    DatId,
    Cell,
    Enum(Arc<Names>),
    Flags(Arc<Names>),
    /// A whole motion command or stance.
    Command,
    /// The low 16 bits of one.
    ShortCommand,
}

impl Meaning {
    #[inline]
    pub(crate) fn sign_extend(raw: u64, bits: u8) -> i64 {
        let unused = 64 - u32::from(bits);
        (raw << unused).cast_signed() >> unused
    }

    /// The motion command that `raw` stands for, widened if it is short.
    #[inline]
    pub(crate) fn command(&self, raw: u64) -> MotionCommand {
        match self {
            Self::ShortCommand => MotionCommand::widen(raw as u16),
            _ => MotionCommand(raw as u32),
        }
    }

    /// The bits that a word stands for: a number, or a name of this enum, flag word or command in any letter case.
    pub(crate) fn bits_of(&self, word: &str) -> Option<u64> {
        let word = word.trim();
        let number = match word.strip_prefix("0x").or_else(|| word.strip_prefix("0X")) {
            Some(hex) => u64::from_str_radix(hex, 16).ok(),
            None => word.parse().ok(),
        };
        let bits = number.or_else(|| match self {
            Self::Enum(names) | Self::Flags(names) => names.value(word),
            Self::Command | Self::ShortCommand => MotionCommand::parse(word).map(|command| command.0.into()),
            _ => None,
        })?;
        let is_widened = matches!(self, Self::ShortCommand) && u64::from(self.command(bits).0) == bits;
        Some(if is_widened { bits & 0xFFFF } else { bits })
    }
}
