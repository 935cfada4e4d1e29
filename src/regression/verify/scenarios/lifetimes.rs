//! How objects come and go.

use super::Scenario;
use super::objects::{DRUDGE, LANTERN, LIT, WANDERER, drudge, lantern, start, wanderer};
use crate::story::{Object, spot};

pub(super) const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "delete",
        rule: "DeleteObject removes an object, and leaves the others.",
        story: || start().create(drudge()).create(lantern()).at(3.0).delete(DRUDGE),
    },
    Scenario {
        name: "delete-of-an-earlier-instance",
        rule: "A DeleteObject whose instance stamp is older than the object's is dropped. A player who has logged in \
               again outlives the late news of the logout.",
        story: || {
            let again = wanderer().set("physics.instance_stamp", 5);
            start().create(again).at(3.0).delete(WANDERER).with("instance_stamp", 4)
        },
    },
    Scenario {
        name: "update-after-delete",
        rule: "A late update does not bring a deleted object back. Only CreateObject makes an object.",
        story: || start().create(drudge()).at(3.0).delete(DRUDGE).at(5.0).position(DRUDGE, spot(97.0, 17.0, 140.0)),
    },
    // A client may hold an early update or drop it, so the CreateObject overtakes these: both ways give the same.
    Scenario {
        name: "update-before-create",
        rule: "An update can come before its object's CreateObject. If the CreateObject has newer stamps, the update \
               is stale by then, and the object is as created.",
        story: || {
            (start().position(DRUDGE, spot(90.0, 9.0, 0.0)).motion(DRUDGE, "Crouch"))
                .at(3.0)
                .create(drudge().set("physics.position_stamp", 2).set("physics.movement_stamp", 2))
                .at(5.0)
                .position(DRUDGE, spot(97.0, 17.0, 140.0))
                .with("position_stamp", 3)
        },
    },
    Scenario {
        name: "update-for-a-later-instance",
        rule: "An update whose instance stamp is newer than the object's is meant for an object that is yet to be \
               created. It does not apply to the present one.",
        story: || {
            let next = lantern().set("physics.instance_stamp", 1).set("physics.state_stamp", 1);
            (start().create(lantern()))
                .at(3.0)
                .set_state(LANTERN, LIT)
                .with("instance_stamp", 1)
                .at(5.0)
                .create(next.set("physics.state", LIT))
        },
    },
    Scenario {
        name: "create-repeated",
        rule: "A server creates an object again when it comes back into range. A CreateObject for a known object \
               updates its position, motion and physics state, if their stamps are newer.",
        story: || {
            let again = (wanderer().at(spot(108.0, 10.0, 300.0)).set("physics.position_stamp", 7))
                .holding("NonCombat", "Crouch")
                .set("physics.movement_stamp", 3)
                .set("physics.state", 0x0040_0C08)
                .set("physics.state_stamp", 1);
            start().create(wanderer()).at(3.0).create(again)
        },
    },
    Scenario {
        name: "create-repeated-late",
        rule: "Each part of a CreateObject for a known object goes by its own stamp. A late copy with the same \
               instance stamp does not undo the updates that came in between.",
        story: || {
            (start().create(lantern()))
                .at(3.0)
                .set_state(LANTERN, LIT)
                .position(LANTERN, spot(103.0, 11.0, 30.0))
                .at(5.0)
                .create(lantern())
        },
    },
    Scenario {
        name: "create-of-a-later-instance",
        rule: "A CreateObject with a newer instance stamp replaces the object, and its other stamps start afresh.",
        story: || {
            let first = wanderer().set("physics.instance_stamp", 4).set("physics.position_stamp", 900);
            (start().create(first))
                .at(3.0)
                .create(wanderer().set("physics.instance_stamp", 5).at(spot(108.0, 10.0, 300.0)))
                .at(5.0)
                .position(WANDERER, spot(107.0, 11.0, 300.0))
                .with("instance_stamp", 5)
        },
    },
    Scenario {
        name: "create-of-an-earlier-instance",
        rule: "A CreateObject whose instance stamp is older than the object's is dropped.",
        story: || {
            let late = wanderer().set("physics.instance_stamp", 4).set("physics.position_stamp", 900);
            (start().create(wanderer().set("physics.instance_stamp", 5)))
                .at(3.0)
                .create(late.at(spot(108.0, 10.0, 300.0)))
        },
    },
    Scenario {
        name: "guid-reused",
        rule: "After DeleteObject, a server can give the guid to another object. Nothing of the old one is kept, not \
               even its stamps.",
        story: || {
            let apple = Object::item(DRUDGE, "Apple").set("description.wcid", 258).at(spot(103.0, 9.0, 20.0));
            (start().create(drudge().set("physics.position_stamp", 900)))
                .at(3.0)
                .delete(DRUDGE)
                .at(5.0)
                .create(apple)
                .at(7.0)
                .position(DRUDGE, spot(104.0, 8.0, 20.0))
        },
    },
];
