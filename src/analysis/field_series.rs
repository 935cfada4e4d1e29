//! One numeric field, followed from message to message.

use crate::protocol::{Code, FieldNode, FieldValue, MessageView, Secrets};
use crate::types::Guid;

/// The fields that say what a value beside them is about: which object, and which property of it.
const IDENTIFYING: [&str; 2] = ["guid", "key"];

/// A field of one type of message, where the message is about the same object and property as the one it was chosen in.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FieldSeries {
    code: Code,
    /// From the message down to the field.
    path: Vec<PathStep>,
    /// Which part of a vector or rotation.
    component: usize,
    /// Such as `origin.z` or `Stamina`.
    pub(crate) name: String,
    pub(crate) message_name: String,
}

#[derive(Clone, Debug, PartialEq)]
struct PathStep {
    /// `None` for an item of a list that is found by its identity, wherever it stands.
    name: Option<String>,
    identity: Vec<(&'static str, FieldValue)>,
}

impl FieldSeries {
    /// The series of a node of a message's tree: one for a number, one for each part of a vector, and else none.
    pub(crate) fn all_of(code: Code, root: &FieldNode, node: &FieldNode) -> Vec<Self> {
        let suffixes: &[&str] = match &node.value {
            FieldValue::Vector(_) => &[".x", ".y", ".z"],
            FieldValue::Rotation(_) => &[".w", ".x", ".y", ".z"],
            value if value.as_number().is_some() => &[""],
            _ => &[],
        };
        let Some(path) = path_to(root, node, false) else { return Vec::new() };
        let property = path.iter().flat_map(|step| &step.identity).rev().find_map(|(_, value)| match value {
            FieldValue::Enum { name, value } => Some(name.clone().unwrap_or_else(|| value.to_string())),
            _ => None,
        });
        let name = match property {
            Some(property) if node.name == "value" => property,
            Some(property) => format!("{property} {}", node.name),
            None => node.path.rsplit('.').next().unwrap_or_default().to_owned(),
        };
        let series = |(component, suffix)| Self {
            code,
            path: path.clone(),
            component,
            name: format!("{name}{suffix}"),
            message_name: root.name.clone(),
        };
        suffixes.iter().enumerate().map(series).collect()
    }

    /// The object that it is about, if its messages name one.
    pub(crate) fn entity(&self) -> Option<Guid> {
        self.path.iter().flat_map(|step| &step.identity).rev().find_map(|(_, value)| match value {
            &FieldValue::Guid(guid) => Some(guid),
            _ => None,
        })
    }

    /// Whether a message is of its type. [`Self::value_in`] is slow only for these.
    pub(crate) fn concerns(&self, message: &MessageView<'_>) -> bool {
        message.code == self.code
    }

    pub(crate) fn value_in(&self, message: &MessageView<'_>, secrets: Secrets) -> Option<f64> {
        let tree = self.concerns(message).then(|| message.tree(secrets))?;
        let (first, rest) = self.path.split_first()?;
        let root = Some(&tree.root).filter(|root| first.identifies(root))?;
        let node = rest.iter().try_fold(root, |node, step| {
            let is_named = |child: &FieldNode| step.name.as_ref().is_none_or(|name| *name == child.name);
            node.children.iter().find(|child| is_named(child) && step.identifies(child))
        })?;
        let value = match &node.value {
            FieldValue::Vector(parts) => (*parts.get(self.component)?).into(),
            FieldValue::Rotation(parts) => (*parts.get(self.component)?).into(),
            other => other.as_number()?,
        };
        value.is_finite().then_some(value)
    }
}

impl PathStep {
    fn identifies(&self, node: &FieldNode) -> bool {
        self.identity.iter().all(|(name, value)| node.get(name).is_some_and(|field| field.value == *value))
    }
}

fn path_to(from: &FieldNode, wanted: &FieldNode, is_item: bool) -> Option<Vec<PathStep>> {
    let is_list = matches!(from.value, FieldValue::List(_));
    let mut path = match std::ptr::eq(from, wanted) {
        true => Vec::new(),
        false => from.children.iter().find_map(|child| path_to(child, wanted, is_list))?,
    };
    let identifying = |name| Some((name, from.get(name).filter(|field| !std::ptr::eq(*field, wanted))?.value.clone()));
    let identity: Vec<_> = IDENTIFYING.into_iter().filter_map(identifying).collect();
    path.insert(0, PathStep { name: (!is_item || identity.is_empty()).then(|| from.name.clone()), identity });
    Some(path)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::protocol::Schema;
    use crate::types::Direction::ToClient;

    /// The name of the last series at a path of the first message, and its value in each message.
    fn follow(name: &str, path: &str, messages: &[Value]) -> Option<(String, Vec<Option<f64>>)> {
        let schema = Schema::builtin();
        let encoded = Vec::from_iter(messages.iter().map(|fields| schema.encode(ToClient, name, fields).unwrap()));
        let first = schema.identify(ToClient, &encoded[0]);
        let root = first.tree(Secrets::Masked).root;
        let series = FieldSeries::all_of(first.code, &root, root.get(path).unwrap()).pop()?;
        let values = encoded.iter().map(|bytes| series.value_in(&schema.identify(ToClient, bytes), Secrets::Masked));
        Some((series.name.clone(), values.collect()))
    }

    #[test]
    fn a_series_keeps_to_its_object_and_its_property() {
        let heights = [(1, 5.0), (2, 6.0), (1, 7.0)].map(|(guid, z)| json!({"guid": guid, "origin": [0.0, 0.0, z]}));
        let vitals = [("Stamina", 9), ("Health", 3)].map(|(key, value)| json!({"key": key, "value": value}));

        assert_eq!(
            follow("UpdatePosition", "origin", &heights),
            Some(("origin.z".into(), vec![Some(5.0), None, Some(7.0)]))
        );
        assert_eq!(
            follow("PrivateUpdateAttribute2ndLevel", "value", &vitals),
            Some(("Stamina".into(), vec![Some(9.0), None]))
        );
        assert_eq!(follow("UpdatePosition", "guid", &heights), None);
    }

    #[test]
    fn an_item_of_a_list_is_found_by_its_identity() {
        let items = |all: &[(u32, u32)]| json!({"guid": 1, "items": Vec::from_iter(all.iter().map(|(guid, kind)| json!({"guid": guid, "kind": kind})))});

        let found =
            follow("ViewContents", "items.0.kind", &[items(&[(7, 1)]), items(&[(8, 0), (7, 2)]), items(&[(8, 0)])]);

        assert_eq!(found.unwrap().1, [Some(1.0), Some(2.0), None]);
    }
}
