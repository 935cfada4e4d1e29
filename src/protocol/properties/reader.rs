//! Finds the messages that speak of properties, and decodes only those of their fields that do.

use std::ops::Range;
use std::sync::Arc;

use super::PropertyTopic::{self, *};
use super::updates::{DESCRIBED, Layout, read_updates};
use super::{PropertyMessage, property_kind};
use crate::protocol::{Field, FieldKind, Meaning, MessageType, MessageView, Plan, Schema, Secrets, Value};
use crate::types::{Direction, Guid};

/// Any other message from the server that has a property's key is a single update.
const TOPICS: [(&str, PropertyTopic); 21] = [
    ("CreateObject", Creation),
    ("UpdateObject", Creation),
    ("PlayerDescription", Login),
    ("IdentifyObjectResponse", Appraisal),
    ("SetStackSize", StackSize),
    ("InventoryPutObjInContainer", PutInContainer),
    ("WieldObject", Wield),
    ("InventoryPutObjectIn3D", PutOnGround),
    ("InventoryRemoveObject", LeaveInventory),
    ("ViewContents", Contents),
    ("UpdateHealth", Health),
    ("MagicUpdateEnchantment", Enchant),
    ("MagicUpdateMultipleEnchantments", Enchant),
    ("MagicRemoveEnchantment", Disenchant),
    ("MagicRemoveMultipleEnchantments", Disenchant),
    ("MagicDispelEnchantment", Disenchant),
    ("MagicDispelMultipleEnchantments", Disenchant),
    ("MagicPurgeEnchantments", Purge),
    ("MagicPurgeBadEnchantments", PurgeBad),
    ("MagicUpdateSpell", LearnSpell),
    ("MagicRemoveSpell", ForgetSpell),
];

/// Reads what messages say of properties.
pub(crate) struct PropertyReader {
    schema: Arc<Schema>,
    /// By type id.
    layouts: Vec<Option<Layout>>,
    fields: Plan,
    /// The guids of the objects that a message can say something about.
    guids: Plan,
}

impl PropertyReader {
    pub(crate) fn new(schema: &Arc<Schema>) -> Self {
        let mut topics = Vec::from_iter(schema.types().iter().map(|kind| update_topic(schema, kind)));
        for (name, topic) in TOPICS {
            if let Some(kind) = schema.type_named(Direction::ToClient, name) {
                topics[kind.id.index()] = Some(topic);
            }
        }
        let slots = schema.fields().iter().find_map(|field| match &field.kind {
            FieldKind::Number(Meaning::Flags(names)) if names.title == "EquipSlots" => Some(names),
            _ => None,
        });
        let mut topic_of_field = vec![None; schema.fields().len()];
        let mut layouts = Vec::new();
        for (kind, topic) in schema.types().iter().zip(topics) {
            let fields = schema.fields_of(kind);
            fields.iter().for_each(|field| topic_of_field[field.id.index()] = topic);
            let keys = fields.iter().filter_map(|field| Some((field.path.clone(), property_kind(field)?)));
            layouts.push(topic.map(|topic| Layout { topic, keys: keys.collect(), slots: slots.cloned() }));
        }
        let plan = |wanted: fn(PropertyTopic, &Field) -> bool| {
            Plan::new(schema, |field| topic_of_field[field.id.index()].is_some_and(|topic| wanted(topic, field)))
        };
        Self { schema: Arc::clone(schema), layouts, fields: plan(is_read), guids: plan(is_concerned) }
    }

    fn identify<'a>(&'a self, direction: Direction, bytes: &'a [u8]) -> Option<(MessageView<'a>, &'a Layout)> {
        let message = self.schema.identify(direction, bytes);
        Some((message, self.layouts[message.kind?.id.index()].as_ref()?))
    }

    pub(crate) fn topic(&self, direction: Direction, bytes: &[u8]) -> Option<PropertyTopic> {
        self.identify(direction, bytes).map(|(_, layout)| layout.topic)
    }

    /// Visits the objects that a message may give a property or an item, and returns its topic. It is quick.
    ///
    /// A private update names no object.
    pub(crate) fn concerned(
        &self,
        direction: Direction,
        bytes: &[u8],
        mut visit: impl FnMut(Guid),
    ) -> Option<PropertyTopic> {
        let (message, layout) = self.identify(direction, bytes)?;
        message.walk(&self.guids, &mut |_: &Field, value: Value<'_>, _: Range<usize>| {
            if let Value::Number(guid @ 1..) = value {
                visit(Guid(guid as u32));
            }
        });
        Some(layout.topic)
    }

    /// Visits the objects whose own properties a message other than a CreateObject may set. It is quick.
    pub(crate) fn updated(&self, direction: Direction, bytes: &[u8], mut visit: impl FnMut(Guid, PropertyTopic)) {
        let Some((message, layout)) = self.identify(direction, bytes).filter(|it| it.1.topic != Creation) else {
            return;
        };
        message.walk(&self.guids, &mut |field: &Field, value: Value<'_>, _: Range<usize>| {
            if let (Value::Number(guid @ 1..), "guid") = (value, field.name()) {
                visit(Guid(guid as u32), layout.topic);
            }
        });
    }

    /// What the message says. One that is cut short says nothing, as a missing field would read as a removal.
    pub(crate) fn read(&self, direction: Direction, bytes: &[u8]) -> Option<PropertyMessage> {
        let (message, layout) = self.identify(direction, bytes)?;
        let tree = message.tree_of(&self.fields, Secrets::Masked);
        tree.error.is_none().then(|| read_updates(layout, &tree.root))?
    }
}

fn update_topic(schema: &Schema, kind: &MessageType) -> Option<PropertyTopic> {
    let names_object = || schema.fields_of(kind).iter().any(|field| field.path == "guid");
    let is_update = kind.has_properties && kind.code.direction() == Direction::ToClient;
    is_update.then(|| if names_object() { PublicUpdate } else { PrivateUpdate })
}

fn is_read(topic: PropertyTopic, field: &Field) -> bool {
    match (topic, field.path.split_once('.')) {
        (Creation, Some(("description", name))) => DESCRIBED.iter().any(|described| described.0 == name),
        (Creation, _) => ["guid", "description"].contains(&&*field.path),
        (Login, _) => !field.path.starts_with("options"),
        _ => !field.path.ends_with("_buckets"),
    }
}

fn is_concerned(topic: PropertyTopic, field: &Field) -> bool {
    let is_recipient = field.path == "recipient";
    matches!(field.kind, FieldKind::Number(Meaning::Guid))
        && match topic {
            PrivateUpdate => false,
            Enchant | Disenchant | Purge | PurgeBad | LearnSpell | ForgetSpell => is_recipient,
            Login | Wield => is_recipient || field.name() == "guid",
            _ => !is_recipient && is_read(topic, field),
        }
}
