//! The fields of each topic, turned into updates of properties.

use std::borrow::Cow;
use std::sync::Arc;

use super::PropertyTopic::{self, *};
use super::{PropertyId, PropertyKind, PropertyMessage, PropertyStamp, PropertyUpdate, PropertyValue};
use crate::protocol::{FieldNode, FieldValue, Names};
use crate::types::Guid;

/// What the reader knows of one type of message.
pub(super) struct Layout {
    pub(super) topic: PropertyTopic,
    /// The paths of the fields that are a property's key.
    pub(super) keys: Vec<(String, PropertyKind)>,
    /// The names of the equipment slots. An update gives an item's as a plain integer.
    pub(super) slots: Option<Arc<Names>>,
}

impl Layout {
    fn slot(&self, word: u32) -> PropertyValue {
        let names = self.slots.iter().flat_map(|names| names.of_bits(word.into()));
        PropertyValue::Flags(word, names.map(Cow::into_owned).collect())
    }
}

const fn int(key: u32) -> PropertyId {
    PropertyId::new(PropertyKind::Int, key)
}

const VALUE: PropertyId = int(19);

/// The fields of a CreateObject's description that updates and appraisals give under a key.
pub(super) const DESCRIBED: [(&str, PropertyId, &str); 11] = [
    ("container", PropertyId::CONTAINER, "container"),
    ("wielder", PropertyId::WIELDER, "wielder"),
    ("current_slot", PropertyId::SLOT, "slot"),
    ("stack_size", PropertyId::STACK_SIZE, "stack_size"),
    ("burden", int(5), "EncumbranceVal"),
    ("item_capacity", int(6), "ItemsCapacity"),
    ("container_capacity", int(7), "ContainersCapacity"),
    ("max_stack_size", int(11), "MaxStackSize"),
    ("value", VALUE, "Value"),
    ("max_uses", int(91), "MaxStructure"),
    ("uses_left", int(92), "Structure"),
];

/// The game's own keys for the inventory properties.
const INVENTORY_KEYS: [(PropertyId, PropertyId); 4] = [
    (PropertyId::new(PropertyKind::InstanceId, 2), PropertyId::CONTAINER),
    (PropertyId::new(PropertyKind::InstanceId, 3), PropertyId::WIELDER),
    (int(10), PropertyId::SLOT),
    (int(12), PropertyId::STACK_SIZE),
];

/// A description or an appraisal has these as fields of their own. Their keys count from 1.
const ATTRIBUTES: [(&str, &str); 6] = [
    ("strength", "Strength"),
    ("endurance", "Endurance"),
    ("quickness", "Quickness"),
    ("coordination", "Coordination"),
    ("focus", "Focus"),
    ("self", "Self"),
];
const VITALS: [(&str, &str); 3] = [("health", "Health"), ("stamina", "Stamina"), ("mana", "Mana")];

pub(super) const PROFILES: [(&str, &str); 4] =
    [("armor", "ArmorProfile"), ("weapon", "WeaponProfile"), ("hook", "HookProfile"), ("armor_levels", "ArmorLevels")];
/// An appraisal lists the spells that an item casts together with those that have been cast on it.
pub(super) const SPELL_LISTS: [&str; 2] = ["Spells", "ActiveSpells"];

const ENCHANTMENT_PARTS: [&str; 10] =
    ["spell", "layer", "category", "power", "start_time", "duration", "caster", "type", "key", "value"];
/// A player has one vitae penalty, whatever layer a message gives it.
const VITAE_SPELL: u32 = 666;

/// `None` if a field is missing, as it can be under a user's schema.
pub(super) fn read_updates(layout: &Layout, root: &FieldNode) -> Option<PropertyMessage> {
    let topic = layout.topic;
    let recipient = guid_in(root, "recipient");
    let subject = if topic == PrivateUpdate { None } else { Some(guid_in(root, "guid").or(recipient)?) };
    let mut out = Updates { layout, guid: subject, updates: Vec::new(), counter: None };
    let value = |name| root.get(name).map(PropertyValue::of);
    match topic {
        Creation => out.creation(root.get("description")?),
        Login => out.login(root),
        Appraisal => out.appraisal(root),
        PublicUpdate | PrivateUpdate => out.keyed(root),
        StackSize => {
            out.counter = Some((PropertyId::STACK_SIZE, None));
            out.push(PropertyId::STACK_SIZE, "stack_size", Some(value("amount")?));
            out.push(VALUE, "Value", Some(value("value")?));
        }
        PutInContainer => out.place(subject, Some(guid_in(root, "container")?), None, None),
        Wield => out.place(subject, None, recipient, value("slot")),
        PutOnGround => out.place(subject, None, None, None),
        LeaveInventory => {
            out.place(subject, None, None, None);
            out.push(PropertyId::GONE, "gone", Some(PropertyValue::Bool(true)));
        }
        Contents => out.contents(items(root, "items")),
        Health => out.vital(0, parts([("fraction", value("fraction")?)])),
        Enchant | Disenchant => {
            let list = root.get("enchantments").map_or(std::slice::from_ref(root), |list| &list.children);
            list.iter().for_each(|node| out.enchantment(node, topic == Enchant));
        }
        Purge | PurgeBad => {}
        LearnSpell | ForgetSpell => out.spell(number_in(root, "spell")?, topic == LearnSpell),
    }
    let stamp = out.counter.zip(number_in(root, "stamp"));
    let stamp = stamp.map(|(counter, count)| PropertyStamp { counter, count: count as u8 });
    Some(PropertyMessage { topic, subject, stamp, updates: out.updates })
}

struct Updates<'a> {
    layout: &'a Layout,
    guid: Option<Guid>,
    updates: Vec<PropertyUpdate>,
    /// What the message's stamp counts, if it has one.
    counter: Option<(PropertyId, Option<&'static str>)>,
}

impl Updates<'_> {
    fn push(&mut self, id: PropertyId, name: impl Into<Cow<'static, str>>, value: Option<PropertyValue>) {
        self.updates.push(PropertyUpdate { guid: self.guid, id, name: name.into(), value });
    }

    /// Zero stands for no container, wielder or slot.
    fn inventory(&mut self, guid: Option<Guid>, id: PropertyId, value: Option<PropertyValue>) {
        let value = match value {
            Some(PropertyValue::Int(word)) if id == PropertyId::SLOT => Some(self.layout.slot(word as u32)),
            value => value,
        };
        let value = value.filter(|value| !matches!(value, PropertyValue::Guid(Guid(0)) | PropertyValue::Flags(0, _)));
        self.updates.push(PropertyUpdate::of_inventory(guid, id, value));
    }

    fn place(
        &mut self,
        item: Option<Guid>,
        container: Option<Guid>,
        wielder: Option<Guid>,
        slot: Option<PropertyValue>,
    ) {
        self.inventory(item, PropertyId::CONTAINER, container.map(PropertyValue::Guid));
        self.inventory(item, PropertyId::WIELDER, wielder.map(PropertyValue::Guid));
        self.inventory(item, PropertyId::SLOT, slot);
        self.inventory(item, PropertyId::GONE, None);
    }

    fn contents(&mut self, items: &[FieldNode]) {
        for item in items.iter().filter_map(|item| guid_in(item, "guid")) {
            self.place(Some(item), self.guid, None, None);
        }
    }

    fn creation(&mut self, description: &FieldNode) {
        for (field, id, name) in DESCRIBED {
            let value = description.get(field).map(PropertyValue::of);
            if id.kind == PropertyKind::Inventory {
                self.inventory(self.guid, id, value);
            } else if value.is_some() {
                self.push(id, name, value);
            }
        }
    }

    fn login(&mut self, root: &FieldNode) {
        self.keyed(root);
        let attribute = |field| root.get("qualities.attributes")?.get(field).map(PropertyValue::of);
        for (index, (field, _)) in ATTRIBUTES.into_iter().enumerate() {
            attribute(field).into_iter().for_each(|value| self.attribute(index, value));
        }
        for (index, (field, _)) in VITALS.into_iter().enumerate() {
            attribute(field).into_iter().for_each(|value| self.vital(index, value));
        }
        for spell in items(root, "qualities.spells").iter().filter_map(|known| number_in(known, "key")) {
            self.spell(spell, true);
        }
        for list in items(root, "qualities.enchantments") {
            // The vitae stands alone, beside the lists.
            std::iter::once(list).chain(&list.children).for_each(|node| self.enchantment(node, true));
        }
        self.contents(items(root, "inventory"));
        for worn in items(root, "equipment") {
            if let Some(item) = guid_in(worn, "guid") {
                self.place(Some(item), None, self.guid, worn.get("slot").map(PropertyValue::of));
            }
        }
    }

    fn appraisal(&mut self, root: &FieldNode) {
        self.keyed(root);
        let profile = |key| PropertyId::new(PropertyKind::Profile, key);
        for (key, (field, name)) in (0..).zip(PROFILES) {
            if let Some(node) = root.get(field) {
                self.push(profile(key), name, Some(PropertyValue::of(node)));
            }
        }
        if let Some(spells) = root.get("spells") {
            for (key, (name, is_active)) in (PROFILES.len() as u32..).zip(SPELL_LISTS.into_iter().zip([false, true])) {
                let mark = FieldValue::Bool(is_active);
                let chosen =
                    spells.children.iter().filter(|it| it.get("is_enchantment").is_some_and(|it| it.value == mark));
                let chosen = Vec::from_iter(chosen.filter_map(|it| it.get("spell")).map(PropertyValue::of));
                self.push(profile(key), name, (!chosen.is_empty()).then_some(PropertyValue::List(chosen)));
            }
        }
        let Some(creature) = root.get("creature") else { return };
        let figure = |field: &str| creature.get(field).map(PropertyValue::of);
        for (index, (field, _)) in ATTRIBUTES.into_iter().enumerate() {
            figure(field).into_iter().for_each(|current| self.attribute(index, parts([("current", current)])));
        }
        for (index, (field, _)) in VITALS.into_iter().enumerate() {
            if let Some((current, max)) = figure(field).zip(figure(&format!("max_{field}"))) {
                self.vital(index, parts([("current", current), ("max", max)]));
            }
        }
    }

    fn attribute(&mut self, index: usize, value: PropertyValue) {
        self.push(PropertyId::new(PropertyKind::Attribute, index as u32 + 1), ATTRIBUTES[index].1, Some(value));
    }

    fn vital(&mut self, index: usize, value: PropertyValue) {
        self.push(PropertyId::new(PropertyKind::Vital, index as u32 + 1), VITALS[index].1, Some(value));
    }

    fn spell(&mut self, spell: u32, is_known: bool) {
        let value = is_known.then_some(PropertyValue::Int(spell.into()));
        self.push(PropertyId::new(PropertyKind::Spell, spell), format!("Spell {spell}"), value);
    }

    fn enchantment(&mut self, node: &FieldNode, is_active: bool) {
        let Some((spell, layer)) = number_in(node, "spell").zip(number_in(node, "layer")) else { return };
        let layer = if spell == VITAE_SPELL { 0 } else { layer };
        let part = |name: &str| Some((name.to_owned(), PropertyValue::of(node.get(name)?)));
        let value = is_active.then(|| PropertyValue::Parts(ENCHANTMENT_PARTS.into_iter().filter_map(part).collect()));
        let name = if layer > 1 { format!("Spell {spell} layer {layer}") } else { format!("Spell {spell}") };
        self.push(PropertyId::new(PropertyKind::Enchantment, spell << 16 | layer), name, value);
    }

    /// Takes every pair of a key and a value in or under the node.
    fn keyed(&mut self, node: &FieldNode) {
        let key = node.children.iter().find(|child| child.name == "key");
        let kind = key.and_then(|key| self.layout.keys.iter().find(|known| known.0 == key.path));
        match (key.map(|key| &key.value), kind) {
            (Some(FieldValue::Enum { value: key, name }), Some(&(_, kind))) => {
                self.pair(PropertyId::new(kind, *key as u32), name.as_deref(), node.get("value"));
            }
            _ => node.children.iter().for_each(|child| self.keyed(child)),
        }
    }

    fn pair(&mut self, id: PropertyId, name: Option<&str>, value: Option<&FieldNode>) {
        // Some messages carry only one part of a skill, attribute or vital.
        let part = match (id.kind, value.map(|node| &node.value)) {
            (PropertyKind::Skill | PropertyKind::Attribute, Some(FieldValue::Unsigned(_))) => Some("ranks"),
            (PropertyKind::Skill, Some(FieldValue::Enum { .. })) => Some("training"),
            (PropertyKind::Vital, Some(FieldValue::Unsigned(_))) => Some("current"),
            _ => None,
        };
        let mut value = value.map(PropertyValue::of).map(|value| match part {
            Some(part) => parts([(part, value)]),
            None => value,
        });
        value.iter_mut().for_each(|value| value.set_part("version", None));
        let inventory = INVENTORY_KEYS.iter().find(|keys| keys.0 == id).map(|keys| keys.1);
        self.counter = Some((inventory.unwrap_or(id), part));
        match (inventory, id, value) {
            (Some(id), _, value) => self.inventory(self.guid, id, value),
            // A vital has two keys, such as MaxHealth and Health.
            (_, PropertyId { kind: PropertyKind::Vital, key: 1..=6 }, Some(value)) => {
                self.vital((id.key as usize - 1) / 2, value);
            }
            (_, _, value) => {
                self.push(id, name.map_or_else(|| format!("{:?}{}", id.kind, id.key), str::to_owned), value)
            }
        }
    }
}

fn parts<const N: usize>(parts: [(&str, PropertyValue); N]) -> PropertyValue {
    PropertyValue::Parts(parts.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}

fn items<'a>(node: &'a FieldNode, path: &str) -> &'a [FieldNode] {
    node.get(path).map_or(&[], |list| &list.children)
}

fn guid_in(node: &FieldNode, name: &str) -> Option<Guid> {
    if let FieldValue::Guid(guid) = node.get(name)?.value { Some(guid) } else { None }
}

fn number_in(node: &FieldNode, name: &str) -> Option<u32> {
    if let FieldValue::Unsigned(number) = node.get(name)?.value { Some(number as u32) } else { None }
}
