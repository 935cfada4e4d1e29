//! An object's properties at one moment, and a change of one of them.

use crate::protocol::{PropertyId, PropertyKind, PropertyValue};
use crate::types::Guid;
use crate::world::Cause;

/// One property of an object.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Property {
    /// Which kind it is.
    pub kind: PropertyKind,
    /// Its name, such as `Level`, `Health` or `container`. A key that the schema lacks gives a name like `Int9999`.
    pub name: String,
    /// What it is now.
    pub value: PropertyValue,
    /// What last changed it.
    pub cause: Cause,
    pub(super) key: u32,
}

/// The properties that an object has at a cursor, in order of kind.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties(pub(super) Vec<Property>);

impl Properties {
    /// All of them.
    pub fn iter(&self) -> impl Iterator<Item = &Property> {
        self.0.iter()
    }

    /// Finds one by its name, in any letter case.
    pub fn get(&self, name: &str) -> Option<&Property> {
        self.iter().find(|property| property.name.eq_ignore_ascii_case(name))
    }

    /// The pack, creature, chest or corpse that it lies in.
    pub fn container(&self) -> Option<Guid> {
        self.value(PropertyId::CONTAINER)?.as_guid()
    }

    /// The creature that wears or wields it.
    pub fn wielder(&self) -> Option<Guid> {
        self.value(PropertyId::WIELDER)?.as_guid()
    }

    /// How many there are in its stack, if it stacks.
    pub fn stack_size(&self) -> Option<u32> {
        self.value(PropertyId::STACK_SIZE)?.as_int()?.try_into().ok()
    }

    /// Whether it is an item that was given away, used up, merged into a stack, or deleted from an inventory.
    pub fn is_gone(&self) -> bool {
        self.value(PropertyId::GONE).is_some()
    }

    /// Each heading with its properties. Those of the game's tables, and skills, are in order of name.
    pub(crate) fn groups(&self) -> Vec<(&'static str, Vec<&Property>)> {
        let mut groups = Vec::new();
        for group in self.0.chunk_by(|a, b| a.kind.group() == b.kind.group()) {
            let kind = group[0].kind;
            let mut members = Vec::from_iter(group);
            if kind == PropertyKind::Skill || kind > PropertyKind::Spell {
                members.sort_by_key(|property| &property.name);
            }
            groups.push((kind.group(), members));
        }
        groups
    }

    pub(crate) fn of_kind(&self, kind: PropertyKind) -> impl Iterator<Item = &Property> {
        self.iter().filter(move |property| property.kind == kind)
    }

    pub(crate) fn with_id(&self, id: PropertyId) -> Option<&Property> {
        self.of_kind(id.kind).find(|property| property.key == id.key)
    }

    pub(crate) fn value(&self, id: PropertyId) -> Option<&PropertyValue> {
        self.with_id(id).map(|property| &property.value)
    }
}

/// One change of one property.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PropertyChange {
    /// The property's kind.
    pub kind: PropertyKind,
    /// The property's name.
    pub name: String,
    /// The value before; `None` if there was none.
    pub from: Option<PropertyValue>,
    /// The value after; `None` if the property was taken away.
    pub to: Option<PropertyValue>,
    /// What changed it, and when.
    pub cause: Cause,
}

impl PropertyChange {
    /// The new value with what it replaced, such as `3 → 4`. Of a value with parts, only those that changed.
    pub(crate) fn summary(&self) -> String {
        let arrow = |from: Option<&PropertyValue>, to: &PropertyValue| match from {
            Some(from) => format!("{from} → {to}"),
            None => to.to_string(),
        };
        match (&self.from, &self.to) {
            (Some(from), Some(PropertyValue::Parts(parts))) => {
                let changed = parts.iter().filter(|(name, to)| from.part(name) != Some(to));
                let changed = changed.map(|(name, to)| format!("{name} {}", arrow(from.part(name), to)));
                let dropped = from.parts().iter().filter(|(name, _)| parts.iter().all(|part| part.0 != *name));
                let dropped = dropped.map(|(name, from)| format!("{name} {from} → none"));
                Vec::from_iter(changed.chain(dropped)).join(", ")
            }
            (from, Some(to)) => arrow(from.as_ref(), to),
            (Some(PropertyValue::Parts(_)) | None, None) => "removed".to_owned(),
            (Some(from), None) => format!("{from} → none"),
        }
    }
}

impl PropertyKind {
    /// The heading that its properties stand under.
    pub(crate) fn group(self) -> &'static str {
        match self {
            Self::Inventory => "Item",
            Self::Vital => "Vitals",
            Self::Attribute => "Attributes",
            Self::Skill => "Skills",
            Self::Enchantment => "Enchantments",
            Self::Spell => "Spells",
            _ => "Properties",
        }
    }
}
