//! The value of a property.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::protocol::{FieldNode, FieldValue};
use crate::types::{DatId, Guid, Position, printable};

/// The value of a property. `Display` gives one line that is safe for a terminal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PropertyValue {
    /// An integer of any width.
    Int(i64),
    /// A float of any width.
    Float(f64),
    /// A switch.
    Bool(bool),
    /// Text, or the name of an enum's value.
    Text(String),
    /// An object.
    Guid(Guid),
    /// A record of the game's files.
    DatId(DatId),
    /// A flag word, and the names of the bits that are set.
    Flags(u32, Vec<String>),
    /// A place in the world.
    Position(Position),
    /// Named parts, such as the `ranks` and `current` of a vital.
    Parts(Vec<(String, PropertyValue)>),
    /// Several values of one kind.
    List(Vec<PropertyValue>),
}

impl PropertyValue {
    /// The integer, if it is one.
    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(number) = self { Some(*number) } else { None }
    }

    /// One of its named parts.
    pub fn part(&self, name: &str) -> Option<&Self> {
        self.parts().iter().find(|part| part.0 == name).map(|part| &part.1)
    }

    pub(crate) fn parts(&self) -> &[(String, Self)] {
        if let Self::Parts(parts) = self { parts } else { &[] }
    }

    /// Any number as a float.
    pub(crate) fn as_number(&self) -> Option<f64> {
        if let Self::Float(number) = self { Some(*number) } else { self.as_int().map(|number| number as f64) }
    }

    pub(crate) fn as_guid(&self) -> Option<Guid> {
        if let Self::Guid(guid) = self { Some(*guid) } else { None }
    }

    pub(crate) fn as_flags(&self) -> Option<u32> {
        if let Self::Flags(word, _) = self { Some(*word) } else { None }
    }

    /// Sets one of its parts, or with `None` takes it away.
    pub(crate) fn set_part(&mut self, name: &str, value: Option<Self>) {
        let Self::Parts(parts) = self else { return };
        match (parts.iter().position(|part| part.0 == name), value) {
            (Some(place), Some(value)) => parts[place].1 = value,
            (Some(place), None) => drop(parts.remove(place)),
            (None, value) => parts.extend(value.map(|value| (name.to_owned(), value))),
        }
    }

    /// The shortest decimal that gives the same `f32`, where widening would show its binary tail.
    pub(crate) fn short_float(number: f32) -> Self {
        Self::Float(number.to_string().parse().unwrap_or(number.into()))
    }

    pub(super) fn of(node: &FieldNode) -> Self {
        match &node.value {
            &FieldValue::Unsigned(number) | &FieldValue::Enum { value: number, name: None } => {
                Self::Int(number.cast_signed())
            }
            &FieldValue::Signed(number) => Self::Int(number),
            &FieldValue::F32(number) => Self::short_float(number),
            &FieldValue::F64(number) => Self::Float(number),
            &FieldValue::Bool(is_on) => Self::Bool(is_on),
            &FieldValue::Guid(guid) => Self::Guid(guid),
            &FieldValue::DatId(id) => Self::DatId(id),
            FieldValue::Text(text) | FieldValue::Enum { name: Some(text), .. } => Self::Text(text.clone()),
            FieldValue::Flags { value, names } => Self::Flags(*value as u32, names.clone()),
            FieldValue::List(_) => Self::List(node.children.iter().map(Self::of).collect()),
            FieldValue::Struct => node.position().map(Self::Position).unwrap_or_else(|| {
                Self::Parts(node.children.iter().map(|child| (child.name.clone(), Self::of(child))).collect())
            }),
            other => Self::Text(other.to_string()),
        }
    }
}

impl fmt::Display for PropertyValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(number) => number.fmt(f),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Bool(is_on) => is_on.fmt(f),
            Self::Text(text) => f.write_str(&printable(text)),
            Self::Guid(guid) => guid.fmt(f),
            Self::DatId(id) => id.fmt(f),
            Self::Flags(_, names) if names.is_empty() => f.write_str("none"),
            Self::Flags(_, names) => f.write_str(&names.join(" | ")),
            Self::Position(position) => position.fmt(f),
            Self::Parts(parts) => {
                f.write_str(&Vec::from_iter(parts.iter().map(|(name, value)| format!("{name} {value}"))).join(", "))
            }
            Self::List(items) => f.write_str(&Vec::from_iter(items.iter().map(Self::to_string)).join(", ")),
        }
    }
}

impl Serialize for PropertyValue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Int(number) => number.serialize(serializer),
            Self::Float(number) => number.serialize(serializer),
            Self::Bool(is_on) => is_on.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::Guid(guid) => guid.serialize(serializer),
            Self::DatId(id) => id.serialize(serializer),
            Self::Flags(word, _) => serializer.collect_str(&format_args!("0x{word:08X}")),
            Self::Position(position) => position.serialize(serializer),
            Self::Parts(parts) => serializer.collect_map(parts.iter().map(|(name, value)| (name, value))),
            Self::List(items) => items.serialize(serializer),
        }
    }
}
