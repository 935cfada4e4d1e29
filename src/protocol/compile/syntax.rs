//! The schema language as it is written. `docs/schema.md` is its manual.

use std::fmt;
use std::marker::PhantomData;

use serde::{Deserialize, Deserializer, de};

use crate::protocol::{Code, Evidence};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SchemaFile {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    pub(super) messages: Vec<MessageSyntax>,
    #[serde(default)]
    pub(super) structs: Pairs<Quoted, Vec<Entry>>,
    #[serde(default)]
    pub(super) enums: Pairs<Quoted, NameRows>,
    #[serde(default)]
    pub(super) flags: Pairs<Quoted, NameRows>,
}

/// Each row is a number, and the names of it and of those that follow it.
pub(super) type NameRows = Pairs<i64, Quoted>;

#[derive(Deserialize)]
#[serde(rename = "Message", deny_unknown_fields)]
pub(super) struct MessageSyntax {
    pub(super) code: Code,
    pub(super) name: Quoted,
    /// Other names, with spaces between.
    #[serde(default)]
    pub(super) alias: Quoted,
    #[serde(default)]
    pub(super) evidence: Evidence,
    #[serde(default)]
    pub(super) fields: Vec<Entry>,
}

/// A field's name and type. The name `_` makes no field of its own.
pub(super) type Entry = (Quoted, Type);

#[derive(Deserialize)]
pub(super) enum Type {
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    Bool,
    Bool8,
    Hex,
    Hex64,
    Guid,
    DatId,
    Cell,
    Command,
    Command16,
    Packed,
    PackedId(u32),
    Enum(Quoted),
    Enum8(Quoted),
    Enum16(Quoted),
    Flags(Quoted),
    Flags8(Quoted),
    Flags16(Quoted),
    Flags64(Quoted),
    Default(u64, Box<Type>),
    Bits(Vec<(Quoted, u8, Type)>),
    Vector,
    Rotation,
    SparseRotation(Quoted),
    Text,
    WideText,
    Bytes(Quoted),
    Rest,
    Align,
    Struct(Quoted),
    Fields(Vec<Entry>),
    List(Box<Type>),
    Array(Quoted, Box<Type>),
    Runs(Quoted),
    Table(Box<Type>, Box<Type>),
    PackedTable(Box<Type>, Box<Type>),
    If(Quoted, Box<Type>),
    Unless(Quoted, Box<Type>),
    Switch(Quoted, Pairs<Quoted, Vec<Entry>>),
    Within(Quoted, Box<Type>),
    Optional(Box<Type>),
    Secret(Box<Type>),
    SecretAfter(Vec<String>, Box<Type>),
    Account(Box<Type>),
    Player(Box<Type>),
    Name(Box<Type>),
    Chat(Box<Type>),
}

/// A quoted string that remembers where it stood, which serde does not tell: the parser lends it from the
/// file's text, so its address gives the file, line and column.
#[derive(Default)]
pub(super) struct Quoted {
    text: String,
    address: usize,
}

/// A quoted string, or a part of one.
#[derive(Clone, Copy)]
pub(super) struct Span<'a> {
    pub(super) text: &'a str,
    pub(super) address: usize,
}

impl Quoted {
    pub(super) fn span(&self) -> Span<'_> {
        Span { text: &self.text, address: self.address }
    }
}

impl<'a> Span<'a> {
    /// `part` is a slice of this span's text.
    fn part(self, part: &'a str) -> Self {
        let part = part.trim();
        Self { text: part, address: self.address + (part.as_ptr().addr() - self.text.as_ptr().addr()) }
    }

    pub(super) fn words(self) -> impl Iterator<Item = Self> {
        self.text.split_ascii_whitespace().map(move |part| self.part(part))
    }

    pub(super) fn alternatives(self) -> impl Iterator<Item = Self> {
        self.text.split('|').map(move |part| self.part(part))
    }

    /// The parts before and after an operator, if it is there.
    pub(super) fn split(self, operator: &str) -> (Self, Option<Self>) {
        match self.text.split_once(operator) {
            Some((left, right)) => (self.part(left), Some(self.part(right))),
            None => (self.part(self.text), None),
        }
    }
}

impl fmt::Display for Span<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.text)
    }
}

impl<'de> Deserialize<'de> for Quoted {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Quoted;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a quoted name without escapes")
            }

            fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Quoted, E> {
                Ok(Quoted { text: text.to_owned(), address: text.as_ptr().addr() })
            }
        }

        deserializer.deserialize_str(Visitor)
    }
}

/// A map that keeps its order, and its repeated keys so that they can be reported.
pub(super) struct Pairs<K, V>(pub(super) Vec<(K, V)>);

impl<K, V> Default for Pairs<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Deserialize<'de> for Pairs<K, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<K, V>(PhantomData<(K, V)>);

        impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> de::Visitor<'de> for Visitor<K, V> {
            type Value = Pairs<K, V>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a map in braces")
            }

            fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Pairs)
            }
        }

        deserializer.deserialize_map(Visitor(PhantomData))
    }
}
