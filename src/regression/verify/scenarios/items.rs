//! Items that are wielded, picked up and dropped, with the messages that ACE sends for each; and properties.

use serde_json::json;

use super::Scenario;
use super::objects::{CHEST, DRUDGE, SWORD, WANDERER, chest, drudge, start, sword, wanderer};
use crate::story::{PLAYER, Story, spot};
use crate::types::Guid;

const NOBODY: Guid = Guid(0);

/// Tells the player who now has the sword, as its `Container` or its `Wielder`.
fn holder(story: Story, key: &str, holder: Guid, stamp: u8) -> Story {
    story.server("PublicUpdateInstanceId", json!({"stamp": stamp, "guid": SWORD, "key": key, "value": holder}))
}

fn pick_up(story: Story, position_stamp: u16) -> Story {
    story.server("PickupEvent", json!({"guid": SWORD, "position_stamp": position_stamp}))
}

fn put_in_hand(story: Story, parent: Guid, position_stamp: u16) -> Story {
    let fields = json!({
        "parent": parent,
        "guid": SWORD,
        "attachment_point": "RightHand",
        "placement": "RightHandCombat",
        "position_stamp": position_stamp,
    });
    story.server("ParentEvent", fields)
}

/// The player takes the sword from the ground into the pack, at 3 s.
fn sword_in_the_pack() -> Story {
    let into_pack = json!({"guid": SWORD, "container": PLAYER});
    let asked = start().create(sword()).at(3.0).client("PutItemInContainer", into_pack.clone()).after(0.04);
    pick_up(holder(asked, "Container", PLAYER, 0).server("InventoryPutObjInContainer", into_pack), 1)
}

pub(super) const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "pick-up",
        rule: "PickupEvent takes an object out of the scene. It is not deleted: it lies in a container.",
        story: sword_in_the_pack,
    },
    Scenario {
        name: "drop",
        rule: "UpdatePosition puts an object that was picked up back into the scene. No CreateObject comes first.",
        story: || {
            let asked = sword_in_the_pack().at(5.0).client("DropItem", json!({"guid": SWORD})).after(0.04);
            holder(asked, "Container", NOBODY, 1)
                .server("InventoryPutObjectIn3D", json!({"guid": SWORD}))
                .position(SWORD, spot(99.0, 12.5, 200.0))
                .with("position_stamp", 2)
        },
    },
    Scenario {
        name: "wield",
        rule: "ParentEvent attaches an object to its parent, which brings it into the scene.",
        story: || {
            let in_hand = json!({"guid": SWORD, "slot": "MeleeWeapon"});
            let asked = sword_in_the_pack().at(5.0).client("GetAndWieldItem", in_hand.clone()).after(0.04);
            let told = holder(holder(asked, "Container", NOBODY, 1), "Wielder", PLAYER, 0);
            put_in_hand(told.server("WieldObject", in_hand), PLAYER, 2)
        },
    },
    Scenario {
        name: "wielded-at-spawn",
        rule: "A CreateObject that names a parent attaches the object to it. A later UpdatePosition takes it off its \
               parent, and puts it on the ground.",
        story: || {
            let held = sword().set("physics.parent", WANDERER).set("physics.attachment_point", "RightHand");
            start().create(wanderer()).create(held).at(3.0).position(SWORD, spot(104.5, 15.0, 200.0))
        },
    },
    Scenario {
        name: "stack-size",
        rule: "SetStackSize replaces the stack size that CreateObject gave.",
        story: || {
            let stack = start().create(sword().set("description.stack_size", 20));
            stack.at(3.0).server("SetStackSize", json!({"guid": SWORD, "amount": 19}))
        },
    },
    Scenario {
        name: "property-update",
        rule: "A public update sets one property of the object that it names. Its stamp is one byte, with no padding.",
        story: || {
            let lock = |stamp: u8, value: bool| json!({"stamp": stamp, "guid": CHEST, "key": "Locked", "value": value});
            let locked = start().create(chest()).at(3.0).server("PublicUpdatePropertyBool", lock(0, true));
            locked.at(5.0).server("PublicUpdatePropertyBool", lock(1, false))
        },
    },
    Scenario {
        name: "creature-health",
        rule: "UpdateHealth gives a creature's health as a fraction of its most.",
        story: || start().create(drudge()).at(3.0).server("UpdateHealth", json!({"guid": DRUDGE, "fraction": 0.25})),
    },
    Scenario {
        name: "pick-up-stale",
        rule: "PickupEvent and ParentEvent go by the object's position stamp, as UpdatePosition does. Either is \
               dropped if a newer position has come first.",
        story: || {
            let dropped = start().create(wanderer()).create(sword()).at(3.0).position(SWORD, spot(104.5, 15.0, 200.0));
            put_in_hand(pick_up(dropped.with("position_stamp", 3).at(5.0), 1).at(7.0), WANDERER, 2)
        },
    },
];
