//! Decoding and encoding one message at a time, as the library offers it.

use serde_json::Value as Json;

use super::encode::EncodeError;
use super::{Error, FieldNode, FieldTree, FieldValue, Schema, Secrets};
use crate::types::Direction;

impl Schema {
    /// Decodes one whole message, which starts with its opcode. Passwords are masked.
    ///
    /// It reads as much as it can. The tree says whether the type is known, and what was left unread.
    pub fn decode(&self, direction: Direction, bytes: &[u8]) -> FieldTree {
        self.identify(direction, bytes).tree(Secrets::Masked)
    }

    /// Like [`Self::decode`], but with passwords in clear.
    pub fn decode_with_secrets(&self, direction: Direction, bytes: &[u8]) -> FieldTree {
        self.identify(direction, bytes).tree(Secrets::Shown)
    }

    /// Encodes a tree that was decoded, and perhaps edited since. An unedited tree gives its own bytes.
    ///
    /// Counts, sizes and flags must agree with the other fields. Remove such a node to have it worked out.
    pub fn encode_tree(&self, tree: &FieldTree) -> Result<Vec<u8>, Error> {
        let original = self.decode_with_secrets(tree.direction, &tree.bytes);
        if original.root == tree.root {
            return Ok(original.bytes);
        }
        if tree.error.is_some() {
            let cause = "it is cut short; add the missing fields and clear `error`";
            return Err(EncodeError { place: tree.name().to_owned(), cause: cause.to_owned() }.into());
        }
        let mut bytes = self.encode(tree.direction, tree.name(), &tree.root.to_json())?;
        bytes.extend(original.trailing_bytes());
        Ok(bytes)
    }

    /// Encodes the message called `name` from a JSON object, such as the `fields` of `acreplay messages --json`.
    ///
    /// A field that is left out is zero or empty, except that counts, sizes and flags follow from the other fields.
    /// An enum or a flag word can be a name, a number or a list of names.
    pub fn encode_json(&self, direction: Direction, name: &str, fields: &str) -> Result<Vec<u8>, Error> {
        let not_json =
            |error| EncodeError { place: name.to_owned(), cause: format!("the fields are not JSON: {error}") };
        let fields: Json = serde_json::from_str(fields).map_err(not_json)?;
        Ok(self.encode(direction, name, &fields)?)
    }
}

impl FieldTree {
    /// The bytes after the last field of a sound message, which an edit of its fields must not lose.
    pub(super) fn trailing_bytes(&self) -> &[u8] {
        let start = self.bytes.len() - self.unread;
        let follows_the_fields = self.root.children.last().is_none_or(|last| last.range.end <= start);
        if self.is_known && self.error.is_none() && follows_the_fields { &self.bytes[start..] } else { &[] }
    }
}

impl FieldNode {
    /// In a form that the encoder takes.
    fn to_json(&self) -> Json {
        // JSON has no number for NaN or infinity.
        let float = |value: f64| if value.is_finite() { Json::from(value) } else { Json::from(value.to_string()) };
        let floats = |values: &[f32]| Json::from_iter(values.iter().map(|&value| float(value.into())));
        match &self.value {
            FieldValue::Unsigned(value)
            | FieldValue::Hex(value)
            | FieldValue::Enum { value, .. }
            | FieldValue::Flags { value, .. } => Json::from(*value),
            FieldValue::Signed(value) => Json::from(*value),
            FieldValue::F32(value) => float((*value).into()),
            FieldValue::F64(value) => float(*value),
            FieldValue::Bool(value) => Json::from(*value),
            FieldValue::Guid(guid) => Json::from(guid.0),
            FieldValue::DatId(id) => Json::from(id.0),
            FieldValue::Cell(cell) => Json::from(cell.0),
            FieldValue::Command { value, .. } => Json::from(*value),
            FieldValue::Vector(vector) => floats(vector),
            FieldValue::Rotation(rotation) => floats(rotation),
            FieldValue::Text(text) => Json::from(text.as_str()),
            FieldValue::Bytes(bytes) => Json::from(hex::encode(bytes)),
            FieldValue::Struct => self.children.iter().map(|child| (child.name.clone(), child.to_json())).collect(),
            FieldValue::List(_) => self.children.iter().map(Self::to_json).collect(),
        }
    }
}
