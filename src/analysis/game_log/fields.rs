//! A message's fields by name. Under an edited schema a field can be missing, and then it is empty or zero.

use crate::protocol::{FieldTree, FieldValue};
use crate::types::Guid;

pub(super) struct NamedFields(pub(super) FieldTree);

impl NamedFields {
    fn value(&self, name: &str) -> Option<&FieldValue> {
        self.0.root.get(name).map(|node| &node.value)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.value(name).is_some()
    }

    pub(super) fn guid(&self, name: &str) -> Option<Guid> {
        match self.value(name)? {
            &FieldValue::Guid(guid @ Guid(1..)) => Some(guid),
            _ => None,
        }
    }

    pub(super) fn number(&self, name: &str) -> f64 {
        self.value(name).and_then(FieldValue::as_number).unwrap_or(0.0)
    }

    /// A text as it was sent, or the name of an enum's value or of the flags that are set.
    pub(super) fn text(&self, name: &str) -> String {
        match self.value(name) {
            Some(FieldValue::Text(text) | FieldValue::Enum { name: Some(text), .. }) => text.clone(),
            Some(FieldValue::Flags { names, .. }) => names.join(" and "),
            other => other.map(ToString::to_string).unwrap_or_default(),
        }
    }
}
