//! What messages say of an object's properties and its place in an inventory. The main type is [`PropertyReader`].

mod reader;
mod updates;
mod value;

use std::borrow::Cow;

pub(crate) use reader::PropertyReader;
pub use value::PropertyValue;

use super::{Field, FieldKind, Meaning};
use crate::types::Guid;

/// The kinds of property, in the order in which they are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PropertyKind {
    /// Where an item is: `container`, `wielder`, `slot`, `stack_size` and `gone`.
    Inventory,
    /// `Health`, `Stamina` or `Mana`.
    Vital,
    /// `Strength` and the five others.
    Attribute,
    /// A skill, such as `Run`.
    Skill,
    /// A spell that is in effect on the player.
    Enchantment,
    /// A spell in the player's spell book.
    Spell,
    /// From the game's table of 64-bit integers, such as `TotalExperience`.
    Int64,
    /// From the table of 32-bit integers, such as `Level`.
    Int,
    /// From the table of switches, such as `Locked`.
    Bool,
    /// From the table of floats.
    Float,
    /// From the table of texts.
    String,
    /// From the table of ids in the game's files.
    DataId,
    /// From the table of guids.
    InstanceId,
    /// A stored place, such as the last portal used.
    Position,
    /// A part of an appraisal that belongs to no table, such as `WeaponProfile`.
    Profile,
}

/// Tells one property of an object from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct PropertyId {
    pub(crate) kind: PropertyKind,
    pub(crate) key: u32,
}

impl PropertyId {
    pub(crate) const CONTAINER: Self = Self::new(PropertyKind::Inventory, 0);
    pub(crate) const WIELDER: Self = Self::new(PropertyKind::Inventory, 1);
    pub(crate) const SLOT: Self = Self::new(PropertyKind::Inventory, 2);
    pub(crate) const STACK_SIZE: Self = Self::new(PropertyKind::Inventory, 3);
    pub(crate) const GONE: Self = Self::new(PropertyKind::Inventory, 4);
    pub(crate) const HEALTH: Self = Self::new(PropertyKind::Vital, 1);
    pub(crate) const ENDURANCE: Self = Self::new(PropertyKind::Attribute, 2);

    pub(crate) const fn new(kind: PropertyKind, key: u32) -> Self {
        Self { kind, key }
    }
}

/// The names of the inventory properties, by key.
pub(crate) const INVENTORY_NAMES: [&str; 5] = ["container", "wielder", "slot", "stack_size", "gone"];

/// One property's new value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PropertyUpdate {
    /// `None` is the own player, in a private update.
    pub(crate) guid: Option<Guid>,
    pub(crate) id: PropertyId,
    pub(crate) name: Cow<'static, str>,
    /// `None` removes the property. A skill, attribute or vital has only the parts that the message gives.
    pub(crate) value: Option<PropertyValue>,
}

impl PropertyUpdate {
    pub(crate) fn of_inventory(guid: Option<Guid>, id: PropertyId, value: Option<PropertyValue>) -> Self {
        Self { guid, id, name: INVENTORY_NAMES[id.key as usize].into(), value }
    }
}

/// What a type of message is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PropertyTopic {
    /// CreateObject or UpdateObject.
    Creation,
    /// PlayerDescription.
    Login,
    Appraisal,
    /// One property of the object that the message names.
    PublicUpdate,
    /// One property of the own player.
    PrivateUpdate,
    StackSize,
    PutInContainer,
    Wield,
    PutOnGround,
    LeaveInventory,
    /// All that a container holds.
    Contents,
    /// A creature's health as a fraction.
    Health,
    Enchant,
    Disenchant,
    Purge,
    PurgeBad,
    LearnSpell,
    ForgetSpell,
}

impl PropertyTopic {
    /// Whether it tells only of vitals, spells or the own player's properties, and so neither moves nor appraises.
    pub(crate) fn is_of_character(self) -> bool {
        use PropertyTopic::*;
        matches!(self, PrivateUpdate | Health | Enchant | Disenchant | Purge | PurgeBad | LearnSpell | ForgetSpell)
    }
}

/// The stamp of a single update.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PropertyStamp {
    /// Each property of an object has its own count, and so has a part that is sent alone, such as `current`.
    pub(crate) counter: (PropertyId, Option<&'static str>),
    pub(crate) count: u8,
}

/// All that one message says of properties.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PropertyMessage {
    pub(crate) topic: PropertyTopic,
    /// The object that it is mainly about. `None` is the own player, in a private update.
    pub(crate) subject: Option<Guid>,
    pub(crate) stamp: Option<PropertyStamp>,
    pub(crate) updates: Vec<PropertyUpdate>,
}

/// The enums that name property keys, and the kind of each.
const KINDS: [(&str, PropertyKind); 11] = [
    ("IntProperty", PropertyKind::Int),
    ("Int64Property", PropertyKind::Int64),
    ("BoolProperty", PropertyKind::Bool),
    ("FloatProperty", PropertyKind::Float),
    ("StringProperty", PropertyKind::String),
    ("DataIdProperty", PropertyKind::DataId),
    ("InstanceIdProperty", PropertyKind::InstanceId),
    ("PositionProperty", PropertyKind::Position),
    ("Skill", PropertyKind::Skill),
    ("Attribute", PropertyKind::Attribute),
    ("Vital", PropertyKind::Vital),
];

/// The kind of property whose key this field is.
pub(super) fn property_kind(field: &Field) -> Option<PropertyKind> {
    let FieldKind::Number(Meaning::Enum(names)) = &field.kind else { return None };
    KINDS.iter().find(|(title, _)| field.name() == "key" && *title == names.title).map(|(_, kind)| *kind)
}

impl super::Schema {
    /// Every name that the key of a property can have.
    pub(crate) fn property_names(&self) -> std::collections::BTreeSet<&str> {
        let tables = self.fields().iter().filter_map(|field| match &field.kind {
            FieldKind::Number(Meaning::Enum(names)) => property_kind(field).map(|_| names),
            _ => None,
        });
        let names = tables.flat_map(|names| names.iter().map(|(_, name)| name));
        names
            .chain(INVENTORY_NAMES)
            .chain(updates::PROFILES.map(|(_, name)| name))
            .chain(updates::SPELL_LISTS)
            .collect()
    }
}
