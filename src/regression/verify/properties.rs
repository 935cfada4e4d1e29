//! Which of an object's properties a client can be held to, and how its table of them is compared.
//!
//! Servers tell many things twice, and a correct client may heed only one of the two messages. So a value counts only
//! if it comes from the kind of message that no client which tracks it can do without.

use serde_json::{Map, Value, json};

use super::keys::Moment;
use super::terms::Terms;
use super::wanted::{Wanted, is_same_text, plain};
use crate::protocol::PropertyTopic::{self, *};
use crate::protocol::{PropertyId, PropertyKind, PropertyValue};
use crate::regression::values::{float, truth, word};
use crate::types::Guid;
use crate::world::{Cause, Properties, Property, Status};

/// A fraction of health is often kept as a whole percentage.
const FRACTION_TOLERANCE: f64 = 0.01;
const RELATIVE_TOLERANCE: f64 = 1e-4;

impl Moment<'_> {
    fn properties(self) -> Properties {
        self.session.properties_at(self.entity.guid, self.entity.cursor)
    }

    /// Whether every client has taken the same updates since the object was created.
    fn has_plain_history(self) -> bool {
        let Self { session, entity, terms } = self;
        terms.has(Terms::PROPERTIES)
            && session.stale_properties_between(entity.guid, entity.causes.status.at, entity.cursor).is_empty()
    }

    fn is_from(self, cause: Cause, topics: &[PropertyTopic]) -> bool {
        cause.message >= self.entity.causes.status.message
            && self.session.property_topic(cause.message).is_some_and(|topic| topics.contains(&topic))
    }
}

/// What last changed its container or wielder.
pub(super) fn last_move(Moment { session, entity, .. }: Moment<'_>) -> Option<Cause> {
    let last = |id| session.last_property_change(entity.guid, id, entity.cursor);
    let moves = [PropertyId::CONTAINER, PropertyId::WIELDER].into_iter().filter_map(last);
    moves.filter(|cause| cause.at > entity.causes.status.at).max_by_key(|cause| cause.at)
}

/// Its container and its wielder.
fn holders(moment: Moment<'_>) -> Option<[Option<Guid>; 2]> {
    let Moment { session, entity, terms } = moment;
    let is_agreed = terms.has(Terms::JUST_MOVED)
        || (moment.has_plain_history()
            && last_move(moment).is_none_or(|cause| moment.is_from(cause, &[PutInContainer, Wield, PutOnGround])));
    let properties = Some(moment.properties()).filter(|properties| is_agreed && !properties.is_gone())?;
    let holders = [properties.container(), properties.wielder()];
    // Clients differ in what becomes of an item while its holder is not there.
    let is_there =
        |&holder: &Guid| session.entity_at(holder, entity.cursor).is_some_and(|it| it.status == Status::Created);
    // A client may also tell the holder from where the object is in the scene.
    let fits_scene = !entity.in_scene || holders == [None, entity.parent];
    (fits_scene && holders.iter().flatten().all(is_there)).then_some(holders)
}

/// Some clients keep a worn item's wearer as its container.
pub(super) fn container(moment: Moment<'_>) -> Option<Wanted<'_>> {
    let [container, wielder] = holders(moment)?;
    wielder.is_none().then_some(Wanted::Id(container.map(|guid| guid.0)))
}

pub(super) fn wielder(moment: Moment<'_>) -> Option<Wanted<'_>> {
    let [_, wielder] = holders(moment)?;
    let entity = moment.entity;
    let wielded = last_move(moment).unwrap_or(entity.causes.status);
    let has_left_the_hand = !entity.in_scene && entity.causes.parent.is_some_and(|placed| placed.at > wielded.at);
    (wielder.is_none() || !has_left_the_hand).then_some(Wanted::Id(wielder.map(|guid| guid.0)))
}

pub(super) fn last_stacking(moment: Moment<'_>) -> Option<Cause> {
    moment.session.last_property_change(moment.entity.guid, PropertyId::STACK_SIZE, moment.entity.cursor)
}

pub(super) fn stack_size(moment: Moment<'_>) -> Option<Wanted<'_>> {
    let is_agreed = moment.has_plain_history() && moment.is_from(last_stacking(moment)?, &[Creation, StackSize]);
    moment.properties().stack_size().filter(|_| is_agreed).map(Wanted::Count)
}

/// The `properties` or `vitals` of an object. Only the entries that both sides have are compared.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    moment: Moment<'a>,
    is_vitals: bool,
}

impl<'a> Table<'a> {
    pub(super) fn properties(moment: Moment<'a>) -> Self {
        Self { moment, is_vitals: false }
    }

    pub(super) fn vitals(moment: Moment<'a>) -> Self {
        Self { moment, is_vitals: true }
    }

    pub(super) fn wanted(self) -> Option<Wanted<'a>> {
        (self.moment.has_plain_history() && !self.entries().is_empty()).then_some(Wanted::Table(self))
    }

    /// What last changed any of its entries.
    pub(super) fn cause(self) -> Option<Cause> {
        self.entries().into_iter().map(|property| property.cause).max_by_key(|cause| cause.at)
    }

    fn entries(self) -> Vec<Property> {
        self.moment.properties().iter().filter_map(|property| self.agreed_part(property)).collect()
    }

    fn agreed_part(self, property: &Property) -> Option<Property> {
        let is_from = |topic| self.moment.is_from(property.cause, &[topic]);
        let parts: &[&str] = match property.kind {
            kind if !self.is_vitals => {
                let is_single = (PropertyKind::Int64..=PropertyKind::InstanceId).contains(&kind);
                let is_finite = property.value.as_number().is_none_or(f64::is_finite);
                return (is_single && is_finite && is_from(PublicUpdate)).then(|| property.clone());
            }
            // The other parts are worked out from these, or left from an earlier message.
            PropertyKind::Vital if is_from(Health) => &["fraction"],
            PropertyKind::Vital if is_from(Appraisal) => &["current", "max"],
            _ => return None,
        };
        let is_sent = |(name, value): &&(String, PropertyValue)| {
            parts.contains(&&**name) && value.as_number().is_some_and(f64::is_finite)
        };
        let mut property = property.clone();
        property.value = PropertyValue::Parts(property.value.parts().iter().filter(is_sent).cloned().collect());
        Some(property)
    }

    pub(super) fn to_json(self) -> Value {
        Map::from_iter(self.entries().into_iter().map(|property| (property.name, json!(property.value)))).into()
    }

    /// The first entry that differs, as the client has it and as it should be.
    pub(super) fn first_difference(self, given: &Value) -> Option<[String; 2]> {
        self.entries().iter().find_map(|property| difference(&property.name, &property.value, &given[&property.name]))
    }
}

fn difference(name: &str, wanted: &PropertyValue, given: &Value) -> Option<[String; 2]> {
    let is_right = match wanted {
        _ if given.is_null() => true,
        PropertyValue::Parts(parts) => {
            return parts.iter().find_map(|(part, wanted)| difference(&format!("{name}.{part}"), wanted, &given[part]));
        }
        // A 32-bit integer may be printed with or without its sign.
        &PropertyValue::Int(number) => {
            float(given) == Some(number as f64)
                || word(given).is_some_and(|it| i64::from(it) == number || i64::from(it.cast_signed()) == number)
        }
        &PropertyValue::Float(number) => {
            let tolerance = if name.ends_with(".fraction") { FRACTION_TOLERANCE } else { RELATIVE_TOLERANCE };
            float(given).is_some_and(|it| (it - number).abs() <= tolerance * number.abs().max(1.0))
        }
        &PropertyValue::Bool(is_on) => truth(given) == Some(is_on),
        PropertyValue::Text(text) => given.as_str().is_some_and(|it| is_same_text(it, text)),
        _ => word(given) == word(&json!(wanted)),
    };
    (!is_right).then(|| [given, &json!(wanted)].map(|value| format!("{name} {}", plain(value))))
}

#[cfg(test)]
mod tests {
    use super::super::printed::judge_right_answers;
    use super::*;
    use crate::testing::{Object, PLAYER, Story};

    const ARROWS: Guid = Guid(0x8000_0001);

    /// The keys that differ and their sentences, if the client gives only `keys`, always with these values.
    fn differences(story: &Story, keys: &Value) -> Vec<String> {
        let edit = |answer: &mut Value| {
            for entity in answer["entities"].as_array_mut().unwrap() {
                *entity = keys.clone();
                entity["guid"] = json!(ARROWS);
            }
        };
        let report = judge_right_answers(&story.clone().replay(), edit).unwrap();
        assert!(report.differences.iter().all(|it| it.mistake.is_none()), "{report}");
        Vec::from_iter(report.differences.iter().map(|it| format!("{}: {}", it.property, it.text)))
    }

    fn arrows_in_the_pack() -> Story {
        let arrows = Object::item(ARROWS, "Arrow").set("physics", json!({})).set("description.stack_size", 20);
        Story::new().at(1.0).create(arrows.set("description.container", PLAYER)).at(3.0)
    }

    #[test]
    fn a_client_that_misses_an_update_is_told_which() {
        let stale = json!({"container": PLAYER, "stack_size": 20, "properties": {"Locked": 1}, "vitals": {"Health": {"fraction": 1}}});
        let after = |name, fields| differences(&arrows_in_the_pack().server(name, fields), &stale);

        assert_eq!(
            after("SetStackSize", json!({"guid": ARROWS, "amount": 19})),
            ["stack_size: yours stays 20; it should be 19 from 3.000 s"]
        );
        assert_eq!(
            after("InventoryPutObjectIn3D", json!({"guid": ARROWS})),
            ["container: yours stays 0x50000001; it should be none from 3.000 s"]
        );
        assert_eq!(
            after("PublicUpdatePropertyBool", json!({"guid": ARROWS, "key": "Locked", "value": false})),
            ["properties: yours is Locked 1 at 3.000 s; it should be Locked false"]
        );
        assert_eq!(
            after("UpdateHealth", json!({"guid": ARROWS, "fraction": 0.5})),
            ["vitals: yours is Health.fraction 1 at 3.000 s; it should be Health.fraction 0.5"]
        );
    }

    #[test]
    fn what_a_correct_client_may_pass_over_is_no_difference() {
        let unchanged = json!({"container": PLAYER, "stack_size": 20, "properties": {"Value": 1}, "vitals": {}});
        let recreated = Object::item(ARROWS, "Arrow").set("physics", json!({})).set("description.stack_size", 3);
        let stories = [
            arrows_in_the_pack()
                .server("PublicUpdateInstanceId", json!({"guid": ARROWS, "key": "Container", "value": 0})),
            arrows_in_the_pack().server("WieldObject", json!({"guid": ARROWS, "slot": 1})),
            arrows_in_the_pack().server("InventoryRemoveObject", json!({"guid": ARROWS})),
            arrows_in_the_pack()
                .server("IdentifyObjectResponse", json!({"guid": ARROWS, "ints": [{"key": "Value", "value": 9}]})),
            arrows_in_the_pack()
                .server("PublicUpdatePropertyBool", json!({"guid": ARROWS, "key": "Locked", "value": true})),
            arrows_in_the_pack().create(recreated),
        ];

        for story in stories {
            assert_eq!(differences(&story, &unchanged), [""; 0]);
        }
    }
}
