//! An object's properties, as `state` and `entities` write them.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::protocol::{INVENTORY_NAMES, PropertyId, PropertyKind, PropertyValue};
use crate::types::{Cursor, Guid};
use crate::world::{Properties, Property, Session};

/// The properties under one heading, as an object from name to value.
pub(super) struct Group<'a>(pub(super) &'a Properties, pub(super) PropertyKind);

impl Serialize for Group<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let members = Vec::from_iter(self.0.iter().filter(|property| property.kind.group() == self.1.group()));
        serializer.collect_map(members.iter().map(|property| (unique_name(property, &members), value(property))))
    }
}

/// A few names stand in two of the game's tables. If an object has both, the second gets its kind in front.
fn unique_name<'a>(property: &'a Property, members: &[&Property]) -> Cow<'a, str> {
    let mut earlier = members.iter().take_while(|other| other.kind < property.kind);
    if earlier.any(|other| other.name == property.name) {
        return format!("{:?}.{}", property.kind, property.name).into();
    }
    Cow::Borrowed(&property.name)
}

#[derive(Serialize)]
#[serde(untagged)]
enum Written<'a> {
    Plain(&'a PropertyValue),
    /// Every vital has `current`, even if only its fraction is known.
    Vital {
        current: (),
        #[serde(flatten)]
        parts: &'a PropertyValue,
    },
}

fn value(property: &Property) -> Written<'_> {
    match &property.value {
        parts @ PropertyValue::Parts(_) if property.kind == PropertyKind::Vital && parts.part("current").is_none() => {
            Written::Vital { current: (), parts }
        }
        plain => Written::Plain(plain),
    }
}

/// Adds the game's state to an entity's JSON in `state`.
pub(super) fn add_game_state(entity: &mut Value, session: Session<'_>, guid: Guid, cursor: Cursor) {
    let properties = session.properties_at(guid, cursor);
    let values = |kind| json!(Vec::from_iter(properties.of_kind(kind).map(|property| &property.value)));
    let items = session.inventory_at(guid, cursor).into_iter().map(|item| {
        json!({
            "guid": item.guid,
            "name": session.description_at(item.guid, cursor).map(|description| &description.name),
            "container": (!item.is_worn).then_some(item.holder),
            "wielder": item.is_worn.then_some(item.holder),
            "slot": item.slot,
            "stack_size": item.stack_size,
        })
    });
    for (key, value) in [
        ("container", json!(properties.container())),
        ("wielder", json!(properties.wielder())),
        ("slot", json!(properties.value(PropertyId::SLOT))),
        ("stack_size", json!(properties.stack_size())),
        ("gone", json!(properties.is_gone())),
        ("inventory", items.collect()),
        ("vitals", json!(Group(&properties, PropertyKind::Vital))),
        ("attributes", json!(Group(&properties, PropertyKind::Attribute))),
        ("skills", json!(Group(&properties, PropertyKind::Skill))),
        ("enchantments", values(PropertyKind::Enchantment)),
        ("spells", values(PropertyKind::Spell)),
        ("properties", json!(Group(&properties, PropertyKind::Int))),
    ] {
        entity[key] = value;
    }
    for (key, name) in (0..).zip(INVENTORY_NAMES) {
        let property = properties.with_id(PropertyId::new(PropertyKind::Inventory, key));
        entity["causes"][name] = json!(property.map(|property| session.replay().name_cause(&property.cause)));
    }
}
