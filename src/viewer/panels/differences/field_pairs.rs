//! The old and the new fields of a message, side by side.

use serde_json::Value;

/// One field, with its old and its new value. A side that lacks the field has `None`.
pub(super) struct FieldPair {
    pub(super) depth: usize,
    pub(super) name: String,
    pub(super) values: [Option<String>; 2],
}

/// Adds a line for each field that either side has, and then for its children.
pub(super) fn pair(lines: &mut Vec<FieldPair>, depth: usize, sides: [Option<&Value>; 2]) {
    let [old, new] = sides.map(|side| side.map(children).unwrap_or_default());
    let find = |side: &[(String, &'_ Value)], name: &str| side.iter().position(|child| child.0 == name);
    let names = new.iter().chain(old.iter().filter(|child| find(&new, &child.0).is_none())).map(|child| &child.0);
    for name in names {
        let values = [&old, &new].map(|side| find(side, name).map(|place| side[place].1));
        let text = |value: &Value| match value {
            Value::String(text) => text.clone(),
            _ if children(value).is_empty() => value.to_string(),
            _ => String::new(),
        };
        lines.push(FieldPair { depth, name: name.clone(), values: values.map(|value| value.map(text)) });
        pair(lines, depth + 1, values);
    }
}

/// A vector or rotation counts as one value.
fn children(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Object(fields) => fields.iter().map(|(name, value)| (name.clone(), value)).collect(),
        Value::Array(items) if items.len() > 4 || !items.iter().all(Value::is_number) => {
            items.iter().enumerate().map(|(place, item)| (place.to_string(), item)).collect()
        }
        _ => Vec::new(),
    }
}
