//! The properties that a message sets or removes, for showing an entity's.

use super::{Field, FieldKind, FieldNode, FieldValue, Meaning, MessageView, Secrets};
use crate::types::Guid;

/// One property's new value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PropertyUpdate {
    /// `None` is the own player.
    pub(crate) guid: Option<Guid>,
    /// `int`, `bool`, `data id`, `skill`, `current vital` and so on. With the key, it identifies the property.
    pub(crate) kind: &'static str,
    pub(crate) key: u32,
    /// The key's name, or else its number.
    pub(crate) name: String,
    /// `None` removes the property. A skill, attribute, vital or position has its parts as children.
    pub(crate) value: Option<FieldNode>,
    /// A single update has one, which counts for each object, kind and key. A table of them has none.
    pub(crate) stamp: Option<u8>,
}

/// The enums that name property keys, and the kind of each.
const KINDS: [(&str, &str); 11] = [
    ("IntProperty", "int"),
    ("Int64Property", "int64"),
    ("BoolProperty", "bool"),
    ("FloatProperty", "float"),
    ("StringProperty", "string"),
    ("DataIdProperty", "data id"),
    ("InstanceIdProperty", "instance id"),
    ("PositionProperty", "position"),
    ("Skill", "skill"),
    ("Attribute", "attribute"),
    ("Vital", "vital"),
];

/// At login these come as fields of their own, without keys.
const AT_LOGIN: [(&str, &str, u32, &str); 9] = [
    ("strength", "attribute", 1, "Strength"),
    ("endurance", "attribute", 2, "Endurance"),
    ("quickness", "attribute", 3, "Quickness"),
    ("coordination", "attribute", 4, "Coordination"),
    ("focus", "attribute", 5, "Focus"),
    ("self", "attribute", 6, "Self"),
    ("health", "vital", 1, "MaxHealth"),
    ("stamina", "vital", 3, "MaxStamina"),
    ("mana", "vital", 5, "MaxMana"),
];

/// The kind of property whose key this field is.
pub(super) fn property_kind(field: &Field) -> Option<&'static str> {
    let FieldKind::Number(Meaning::Enum(names)) = &field.kind else { return None };
    KINDS.iter().find(|(title, _)| field.name() == "key" && *title == names.title).map(|(_, kind)| *kind)
}

impl MessageView<'_> {
    /// What a property update or removal, a PlayerDescription or an appraisal says. It builds a field tree.
    pub(crate) fn property_updates(&self) -> Vec<PropertyUpdate> {
        let Some(kind) = self.kind.filter(|kind| kind.has_properties) else { return Vec::new() };
        let tree = self.tree(Secrets::Masked);
        let guid = match tree.root.get("guid").map(|node| &node.value) {
            Some(&FieldValue::Guid(guid)) => Some(guid),
            _ => None,
        };
        let mut updates = Vec::new();
        collect(&tree.root, self.schema.fields_of(kind), guid, &mut updates);
        if tree.error.is_some() {
            // A key whose value was cut off is no removal.
            updates.retain(|update| update.value.is_some());
        }
        let attributes = tree.root.get("qualities.attributes");
        updates.extend(AT_LOGIN.iter().filter_map(|&(field, kind, key, name)| {
            let value = Some(attributes?.get(field)?.clone());
            Some(PropertyUpdate { guid, kind, key, name: name.to_owned(), value, stamp: None })
        }));
        updates
    }
}

fn collect(node: &FieldNode, fields: &[Field], guid: Option<Guid>, updates: &mut Vec<PropertyUpdate>) {
    match update_in(node, fields, guid) {
        Some(update) => updates.push(update),
        None => node.children.iter().for_each(|child| collect(child, fields, guid, updates)),
    }
}

fn update_in(node: &FieldNode, fields: &[Field], guid: Option<Guid>) -> Option<PropertyUpdate> {
    let key = node.get("key")?;
    let FieldValue::Enum { value: number, name } = &key.value else { return None };
    let kind = fields.iter().filter(|field| field.path == key.path).find_map(property_kind)?;
    let value = node.get("value");
    // Some messages carry only one part of a skill, attribute or vital.
    let kind = match (kind, value.map(|node| &node.value)) {
        ("skill", Some(FieldValue::Unsigned(_))) => "skill ranks",
        ("skill", Some(FieldValue::Enum { .. })) => "skill training",
        ("attribute", Some(FieldValue::Unsigned(_))) => "attribute ranks",
        ("vital", Some(FieldValue::Unsigned(_))) => "current vital",
        _ => kind,
    };
    let stamp = match node.get("stamp").map(|node| &node.value) {
        Some(&FieldValue::Unsigned(stamp)) => Some(stamp as u8),
        _ => None,
    };
    let name = name.clone().unwrap_or_else(|| number.to_string());
    Some(PropertyUpdate { guid, kind, key: *number as u32, name, value: value.cloned(), stamp })
}
