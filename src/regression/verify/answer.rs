//! What a client says of one object, and how its JSON is read.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error as _, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use super::keys::Key;
use super::wanted::Given;
use crate::regression::values::word;
use crate::types::{CellId, Guid};

/// What a client has for one object: any of the keys of `acreplay state --json`.
///
/// ```
/// let door = acreplay::Answer::new().with("cycle", "On").with("physics_state", 0x1000C).with("origin", [100.0, 14.0, 94.0]);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    pub(super) values: Vec<(Key, Value)>,
    /// It has a `status` other than `created`, and so stands for an object that the client does not have.
    pub(super) is_gone: bool,
}

impl Answer {
    /// An object that the client has, with no value yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a value. An id, flag word or command can be a number, a hex string or a name, and a command can be 16 bits.
    ///
    /// A key that is not compared is passed over, and the report lists the compared ones that were never given.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl serde::Serialize) -> Self {
        let value = serde_json::to_value(value).unwrap_or_else(|error| error.to_string().into());
        self.set(Name::of(key), value);
        self
    }

    fn set(&mut self, name: Name, value: Value) {
        match name {
            Name::Key(key) => {
                self.values.retain(|(old, _)| *old != key);
                self.values.push((key, value));
            }
            Name::Status => self.is_gone = matches!(value.as_str(), Some("deleted" | "forgotten" | "placeholder")),
            _ => {}
        }
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        self.values.iter().find(|(key, _)| key.name() == name).map(|(_, value)| value)
    }

    pub(super) fn cell(&self) -> Option<CellId> {
        self.get("cell").and_then(word).map(CellId)
    }

    pub(super) fn given(&self) -> impl Iterator<Item = (Key, Given<'_>)> {
        let cell = self.cell();
        self.values.iter().map(move |(key, value)| (*key, Given { value, cell }))
    }
}

/// A key of an object's JSON.
#[derive(Clone, Copy)]
enum Name {
    Guid,
    Time,
    Status,
    Key(Key),
    Other,
}

impl Name {
    fn of(name: &str) -> Self {
        match name {
            "guid" => Self::Guid,
            "time" => Self::Time,
            "status" => Self::Status,
            _ => Key::named(name).map_or(Self::Other, Self::Key),
        }
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NameVisitor;

        impl Visitor<'_> for NameVisitor {
            type Value = Name;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a key")
            }

            fn visit_str<E>(self, name: &str) -> Result<Name, E> {
                Ok(Name::of(name))
            }
        }
        deserializer.deserialize_str(NameVisitor)
    }
}

/// One object of a probe's answer, or one line of a log. It is read with no map, since there can be millions.
pub(super) struct AnsweredObject {
    pub(super) guid: Guid,
    /// Only a log has it.
    pub(super) time: Value,
    pub(super) answer: Answer,
}

impl<'de> Deserialize<'de> for AnsweredObject {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ObjectVisitor;

        impl<'de> Visitor<'de> for ObjectVisitor {
            type Value = AnsweredObject;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object with `guid`")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<AnsweredObject, A::Error> {
                let mut guid = None;
                let mut time = Value::Null;
                let mut answer = Answer { values: Vec::with_capacity(12), is_gone: false };
                while let Some(name) = map.next_key()? {
                    match name {
                        Name::Guid => guid = word(&map.next_value()?).map(Guid),
                        Name::Time => time = map.next_value()?,
                        Name::Other => _ = map.next_value::<IgnoredAny>()?,
                        Name::Status | Name::Key(_) => answer.set(name, map.next_value()?),
                    }
                }
                let guid = guid.ok_or_else(|| A::Error::custom("an object has no `guid` that is a number or hex"))?;
                Ok(AnsweredObject { guid, time, answer })
            }
        }
        deserializer.deserialize_map(ObjectVisitor)
    }
}
