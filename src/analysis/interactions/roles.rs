//! The part that each type of message plays in an interaction, and the few fields that link it to one.

use std::ops::Range;

use super::InteractionKind::{self, Appraisal, ItemMove, Teleport, Use};
use crate::protocol::{Field, FieldKind, Meaning, MessageView, Plan, Schema, Value};
use crate::types::Direction::{ToClient, ToServer};
use crate::types::{Guid, printable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// With the verb of its title.
    Request(InteractionKind, &'static str),
    /// A request that is no interaction, but ends with a UseDone too.
    OtherRequest,
    Entry,
    UseDone,
    Motion,
    State,
    Position,
    /// A property that is true or false.
    Switch,
    Contents,
    ContentsEnd,
    /// Something else that an object does or says.
    Reaction,
    /// Words or an error code for the player, which name no object.
    Notice,
    Teleport,
    LoginComplete,
    Appraised,
    AppraisalDone,
    /// An item has a new place.
    Moved,
    MoveFailed,
}

const FROM_CLIENT: &[(&str, Role)] = &[
    ("Use UseWithTarget", Role::Request(Use, "Use")),
    ("CastTargetedSpell CastUntargetedSpell Buy Sell", Role::OtherRequest),
    ("IdentifyObject", Role::Request(Appraisal, "Appraise")),
    ("PutItemInContainer", Role::Request(ItemMove, "Move")),
    ("GetAndWieldItem", Role::Request(ItemMove, WIELD)),
    ("DropItem", Role::Request(ItemMove, "Drop")),
    ("GiveObjectRequest", Role::Request(ItemMove, "Give")),
    ("StackableMerge", Role::Request(ItemMove, "Merge")),
    ("StackableSplitToContainer StackableSplitTo3D StackableSplitToWield", Role::Request(ItemMove, "Split")),
    ("TeleToLifestone TeleToMarketPlace TeleToPklArena TeleToPkArena TeleToHouse TeleToMansion", RECALL),
    ("RecallAllegianceHometown AdvocateTeleport", RECALL),
    ("LoginComplete", Role::LoginComplete),
];

const FROM_SERVER: &[(&str, Role)] = &[
    ("CreatePlayer", Role::Entry),
    ("UseDone", Role::UseDone),
    ("UpdateMotion PositionAndMovement", Role::Motion),
    ("SetState", Role::State),
    ("UpdatePosition", Role::Position),
    ("PublicUpdatePropertyBool", Role::Switch),
    ("ViewContents ApproachVendor BookDataResponse", Role::Contents),
    ("CloseGroundContainer", Role::ContentsEnd),
    ("Sound PlayScript Tell HearSpeech PickupEvent ParentEvent DeleteObject", Role::Reaction),
    ("CommunicationTransientString WeenieError WeenieErrorWithString", Role::Notice),
    ("PlayerTeleport", Role::Teleport),
    ("IdentifyObjectResponse", Role::Appraised),
    ("ItemAppraiseDone", Role::AppraisalDone),
    ("InventoryPutObjInContainer WieldObject InventoryPutObjectIn3D InventoryRemoveObject SetStackSize", Role::Moved),
    ("InventoryServerSaveFailed", Role::MoveFailed),
];

pub(super) const WIELD: &str = "Wield";
const RECALL: Role = Role::Request(Teleport, "Recall");
const LINKING: [&str; 10] =
    ["guid", "sender", "target", "container", "error", "text", "sound", "key", "value", "success"];

/// The roles of one schema's types.
pub(in crate::analysis) struct Roles {
    by_type: Vec<Option<Role>>,
    plan: Plan,
    /// Whether hooks are wanted.
    pub(super) links_all: bool,
}

/// What links a message to an interaction.
#[derive(Default)]
pub(super) struct Links {
    /// The object that it is about, or that speaks.
    pub(super) guid: Option<Guid>,
    /// The target or the container.
    pub(super) other: Option<Guid>,
    /// Its error, its notice, or that a lock holds.
    pub(super) refusal: Option<String>,
    /// The value that it gives to the property Locked.
    pub(super) locked: Option<bool>,
    pub(super) failed: bool,
}

impl Roles {
    /// Without `links_all`, Uses are the only interactions.
    pub(in crate::analysis) fn new(schema: &Schema, links_all: bool) -> Self {
        let mut by_type = vec![None; schema.types().len()];
        for (direction, table) in [(ToServer, FROM_CLIENT), (ToClient, FROM_SERVER)] {
            let is_other = |role| matches!(role, Role::Teleport | Role::Request(Teleport | Appraisal | ItemMove, _));
            for &(names, role) in table.iter().filter(|(_, role)| links_all || !is_other(*role)) {
                for kind in names.split(' ').filter_map(|name| schema.type_named(direction, name)) {
                    by_type[kind.id.index()] = Some(role);
                }
            }
        }
        Self { by_type, plan: Plan::new(schema, |field| LINKING.contains(&field.path.as_str())), links_all }
    }

    #[inline]
    pub(super) fn of(&self, message: &MessageView<'_>) -> Option<Role> {
        self.by_type[message.kind?.id.index()]
    }

    /// `None` if the message cannot be decoded.
    pub(super) fn links(&self, role: Role, message: &MessageView<'_>) -> Option<Links> {
        let (mut links, mut is_lock) = (Links::default(), false);
        let decoded = message.walk_masked(&self.plan, &mut |field: &Field, value: Value<'_>, _: Range<usize>| {
            let (raw, name) = match (value, &field.kind) {
                (Value::Number(raw), FieldKind::Number(Meaning::Enum(names))) => (raw, names.name(raw)),
                (Value::Number(raw), _) => (raw, None),
                (Value::Text(text), _) if role == Role::Notice => {
                    links.refusal.get_or_insert_with(|| printable(text.decode().trim()).into_owned());
                    return;
                }
                _ => return,
            };
            match field.path.as_str() {
                "guid" | "sender" => links.guid = Some(Guid(raw as u32)).filter(|_| raw != 0),
                "target" | "container" => links.other = Some(Guid(raw as u32)).filter(|_| raw != 0),
                "error" if raw != 0 => links.refusal = Some(name.map_or(format!("error 0x{raw:X}"), str::to_owned)),
                "sound" if name == Some("OpenFailDueToLock") => links.refusal = Some("it is locked".to_owned()),
                "key" => is_lock = name == Some("Locked"),
                "value" if is_lock => links.locked = Some(raw != 0),
                "success" => links.failed = raw == 0,
                _ => {}
            }
        });
        decoded.error.is_none().then_some(links)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_with_a_role_is_in_the_schema() {
        for (direction, table) in [(ToServer, FROM_CLIENT), (ToClient, FROM_SERVER)] {
            for name in table.iter().flat_map(|(names, _)| names.split(' ')) {
                assert!(Schema::builtin().type_named(direction, name).is_some(), "{name}");
            }
        }
    }
}
