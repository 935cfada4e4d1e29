//! A line like those of `messages --json` → the bytes of its message.

use serde_json::{Map, Value as Json};

use super::encode::EncodeError;
use super::pasted::LARGEST_MESSAGE;
use super::{Code, MessageType, Schema, Secrets};
use crate::types::{Direction, HexError, parse_number, parse_pasted_hex, suggestion};

const UNKNOWN: &str = "Unknown";
const SERVER_FIRST: [Direction; 2] = [Direction::ToClient, Direction::ToServer];

/// It quotes no text of the line but names, since the line may hold a password.
#[derive(Debug, thiserror::Error)]
pub(crate) enum LineError {
    #[error("it is not a JSON object on one line (column {0}); `jq -c` writes that form")]
    NotAnObject(usize),
    #[error("`{key}` must be {expected}")]
    WrongValue { key: &'static str, expected: &'static str },
    #[error("`bytes`: {0}")]
    Bytes(#[from] HexError),
    #[error("it has no `name`, `opcode` or `bytes`")]
    NoType,
    #[error("the schema does not know its type, so it needs `bytes`, as from `messages --json --bytes`")]
    UnknownType,
    #[error("no {direction}message is named {name}{hint}")]
    UnknownName { direction: String, name: String, hint: String },
    #[error("it is cut short, so it needs `bytes` and its fields unedited; or add the rest and remove `error`")]
    Cut,
    #[error(transparent)]
    Fields(#[from] EncodeError),
    #[error("a message has at most {LARGEST_MESSAGE} bytes")]
    TooLarge,
}

/// One line's keys.
pub(crate) struct JsonLine(Map<String, Json>);

pub(crate) struct EncodedLine {
    pub(crate) direction: Direction,
    pub(crate) bytes: Vec<u8>,
    /// How many bytes the line says that its message had beyond its fields, without giving them.
    pub(crate) bytes_missing: u64,
    /// Whether a secret was masked that the line had in clear.
    pub(crate) was_masked: bool,
}

impl JsonLine {
    pub(crate) fn parse(text: &str) -> Result<Self, LineError> {
        serde_json::from_str(text).map(Self).map_err(|error| LineError::NotAnObject(error.column()))
    }

    /// A key that is null counts as absent. `read` gives `None` for a value that is not as `expected`.
    pub(crate) fn get<'a, T>(
        &'a self,
        key: &'static str,
        expected: &'static str,
        read: impl FnOnce(&'a Json) -> Option<T>,
    ) -> Result<Option<T>, LineError> {
        let value = self.0.get(key).filter(|value| !value.is_null());
        value.map(|value| read(value).ok_or(LineError::WrongValue { key, expected })).transpose()
    }

    /// Takes `bytes` if the rest of the line agrees with them, and otherwise encodes `fields`.
    pub(crate) fn encode(&self, schema: &Schema, secrets: Secrets) -> Result<EncodedLine, LineError> {
        let original = self.get("bytes", "a string of hex digits", Json::as_str)?.map(parse_pasted_hex).transpose()?;
        let stated = self.get("direction", "c2s or s2c", |value| {
            SERVER_FIRST
                .into_iter()
                .find(|it| value.as_str().is_some_and(|text| it.as_str().eq_ignore_ascii_case(text)))
        })?;
        let (direction, bytes) = match &original {
            Some(original) => self.with_original(schema, stated, original)?,
            None => self.encode_fields(schema, stated, self.name()?)?,
        };
        if bytes.len() > LARGEST_MESSAGE {
            return Err(LineError::TooLarge);
        }
        let unread = self.get("unread", "a count", Json::as_u64)?.unwrap_or(0);
        let masked = schema.identify(direction, &bytes).bytes(secrets).into_owned();
        Ok(EncodedLine {
            direction,
            was_masked: masked != bytes,
            bytes: masked,
            bytes_missing: if original.is_none() { unread } else { 0 },
        })
    }

    fn name(&self) -> Result<Option<&str>, LineError> {
        self.get("name", "a message's name", Json::as_str)
    }

    fn fields(&self) -> Result<Option<&Json>, LineError> {
        self.get("fields", "an object", |fields| fields.is_object().then_some(fields))
    }

    fn with_original(
        &self,
        schema: &Schema,
        stated: Option<Direction>,
        original: &[u8],
    ) -> Result<(Direction, Vec<u8>), LineError> {
        let name = self.name()?;
        let direction = stated.unwrap_or_else(|| schema.likely_direction(original));
        let Some(fields) = self.fields()?.filter(|_| name != Some(UNKNOWN)) else {
            return Ok((direction, original.to_vec()));
        };
        let message = schema.identify(direction, original);
        let is_same_type = name.is_none_or(|name| message.kind.is_some_and(|kind| kind.is_called(name)));
        if !is_same_type {
            return self.encode_fields(schema, stated, name);
        }
        let mut json = Vec::new();
        message.write_json(&mut json, Secrets::Shown);
        if serde_json::from_slice(&json).is_ok_and(|unedited| is_same(&unedited, fields)) {
            return Ok((direction, original.to_vec()));
        }
        let (_, mut bytes) = self.encode_fields(schema, Some(direction), Some(message.name()))?;
        bytes.extend(message.tree(Secrets::Shown).trailing_bytes());
        Ok((direction, bytes))
    }

    /// Where both sides have a message of the name, it is the first whose fields fit.
    fn encode_fields(
        &self,
        schema: &Schema,
        stated: Option<Direction>,
        name: Option<&str>,
    ) -> Result<(Direction, Vec<u8>), LineError> {
        let candidates = self.candidates(schema, stated, name)?;
        if self.get("error", "text", Json::as_str)?.is_some_and(|error| !error.is_empty()) {
            return Err(LineError::Cut);
        }
        let fields = self.fields()?.unwrap_or(&Json::Null);
        let attempts = candidates.into_iter().map(|kind| {
            let direction = kind.code.direction();
            Ok((direction, schema.encode(direction, &kind.name, fields)?))
        });
        let best = attempts.reduce(|first, second| if first.is_err() && second.is_ok() { second } else { first });
        best.unwrap_or(Err(LineError::UnknownType))
    }

    /// The types that the line can mean. Its name decides, and its code only between two of that name.
    fn candidates<'s>(
        &self,
        schema: &'s Schema,
        stated: Option<Direction>,
        name: Option<&str>,
    ) -> Result<Vec<&'s MessageType>, LineError> {
        let number = |value: &Json| value.as_str().map_or_else(|| value.as_u64()?.try_into().ok(), parse_number);
        let opcode = self.get("opcode", "a number", number)?;
        let subtype = self.get("subtype", "a number", number)?;
        let has_the_code = |code: Code| Some(code.opcode()) == opcode && code.subtype() == subtype;
        let directions = SERVER_FIRST.into_iter().filter(|&it| stated.is_none_or(|stated| stated == it));
        match name {
            Some(UNKNOWN) => Err(LineError::UnknownType),
            Some(name) => {
                let mut named = Vec::from_iter(directions.filter_map(|direction| schema.type_named(direction, name)));
                if named.iter().any(|kind| has_the_code(kind.code)) {
                    named.retain(|kind| has_the_code(kind.code));
                }
                if named.is_empty() { Err(unknown_name(schema, stated, name)) } else { Ok(named) }
            }
            None if opcode.is_none() => Err(LineError::NoType),
            None => {
                let of = |to| schema.types().iter().find(|it| it.code.direction() == to && has_the_code(it.code));
                Ok(directions.filter_map(of).collect())
            }
        }
    }
}

fn unknown_name(schema: &Schema, stated: Option<Direction>, name: &str) -> LineError {
    let in_direction = schema.types().iter().filter(|kind| stated.is_none_or(|it| it == kind.code.direction()));
    let name = name.split_whitespace().next().unwrap_or_default();
    LineError::UnknownName {
        direction: stated.map(|direction| format!("{direction} ")).unwrap_or_default(),
        hint: suggestion(name, in_direction.map(|kind| kind.name.as_str())),
        name: name.to_owned(),
    }
}

/// Equality in which `1` is `1.0`, since tools such as jq rewrite numbers.
fn is_same(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Number(a), Json::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Json::Array(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => a == b,
    }
}
