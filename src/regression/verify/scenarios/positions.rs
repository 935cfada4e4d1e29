//! Cells, origins and rotations.

use serde_json::json;

use super::Scenario;
use super::objects::{DRUDGE, LANTERN, WANDERER, drudge, lantern, start, wanderer};
use crate::story::{Object, PLAYER, Story, spot};
use crate::types::{CellId, Position};

/// A player's physics state in portal space, and out of it.
const HIDDEN: u32 = 0x0040_4410;
const SHOWN: u32 = 0x0040_0408;

/// A place in another cell than the usual one.
fn place(cell: u32, origin: [f32; 3], heading: f32) -> Position {
    Position { cell: CellId(cell), origin, ..spot(0.0, 0.0, heading) }
}

/// A session at 1 s, whose player stands there.
fn start_at(position: Position) -> Story {
    Story::default().enter(Object::player(PLAYER, "Traveller").at(position)).at(1.0)
}

pub(super) const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "rotation-order",
        rule: "A rotation is a quaternion in the order w, x, y, z, in CreateObject and in UpdatePosition.",
        story: || {
            // All four parts differ, so each wrong order gives another rotation.
            let tilted = |rotation| Position { rotation, ..spot(101.0, 13.0, 0.0) };
            (start().create(lantern().at(tilted([0.86, 0.02, 0.1, 0.5]))))
                .at(3.0)
                .position(LANTERN, tilted([0.1, 0.5, 0.02, -0.86]))
        },
    },
    Scenario {
        name: "rotation-parts-left-out",
        rule: "UpdatePosition leaves out each part of the rotation whose flag is set: 0x08 for w, then 0x10, 0x20 and \
               0x40. A part that is left out is 0, and that holds for w too.",
        story: || {
            let turn = |story: Story, heading, flags: u32| {
                story.after(2.0).position(DRUDGE, spot(96.0, 18.0, heading)).with("flags", flags)
            };
            let south = turn(start().create(drudge()), 180.0, 0x3C);
            let north = turn(south, 0.0, 0x74);
            turn(north, 90.0, 0x34)
        },
    },
    Scenario {
        name: "landblock-edge",
        rule: "An origin is measured from the corner of the landblock that its cell names. An object that crosses an \
               edge gets a new cell and an origin 192 m less or more, and keeps its rotation.",
        story: || {
            (start_at(place(0xA9B4_0039, [185.0, 8.0, 94.0], 120.0)))
                .create(drudge().at(place(0xA9B4_0039, [190.0, 3.0, 94.0], 110.0)))
                .at(3.0)
                .position(DRUDGE, place(0xAAB4_0001, [2.0, 1.5, 94.0], 110.0))
                .at(5.0)
                .position(DRUDGE, place(0xAAB3_0008, [3.0, 189.5, 94.0], 165.0))
                .at(7.0)
                .position(DRUDGE, place(0xA9B3_0040, [190.5, 188.0, 94.0], 250.0))
        },
    },
    Scenario {
        name: "dungeon-origin",
        rule: "Indoors too, an origin is measured from the landblock's corner and not from the cell. In a dungeon it \
               can be negative or beyond 192, and it is not carried over into the next landblock.",
        story: || {
            (start_at(place(0x01D9_0108, [190.0, -40.0, -6.0], 90.0)))
                .create(drudge().at(place(0x01D9_0108, [191.0, -42.0, -6.0], 70.0)))
                .at(3.0)
                .position(DRUDGE, place(0x01D9_0109, [196.0, -40.0, -6.0], 70.0))
        },
    },
    Scenario {
        name: "teleport",
        rule: "An UpdatePosition with a newer teleport stamp moves an object at once, however far. A player is Hidden \
               while in portal space, and is still an object of the scene.",
        story: || {
            (start().create(wanderer()))
                .at(3.0)
                .position(WANDERER, place(0xA9B4_000B, [30.0, 60.0, 94.0], 45.0))
                .with("teleport_stamp", 1)
                .set_state(WANDERER, HIDDEN)
                .at(6.0)
                .set_state(WANDERER, SHOWN)
        },
    },
    Scenario {
        name: "teleport-of-the-player",
        rule: "A teleport of the client's own player deletes nothing. Objects that are still in range stay, and no \
               CreateObject comes for them again.",
        story: || {
            (start().create(drudge()))
                .at(3.0)
                .server("PlayerTeleport", json!({"teleport_stamp": 1}))
                .position(PLAYER, spot(110.0, 20.0, 270.0))
                .with("teleport_stamp", 1)
                .set_state(PLAYER, HIDDEN)
                .after(0.1)
                .create(lantern().at(spot(111.0, 21.0, 30.0)))
                .at(5.0)
                .client("LoginComplete", json!({}))
                .after(0.04)
                .set_state(PLAYER, SHOWN)
        },
    },
    Scenario {
        name: "optional-fields",
        rule: "The optional fields of CreateObject are not in the order of their flags, and those of UpdatePosition \
               come before its stamps. Each must be read or skipped for the fields behind it to come out right.",
        story: || {
            let appearance = json!({
                "base_palette": 0x0400_007E,
                "palettes": [{"palette": 0x0400_02FA, "offset": 24, "length": 8}],
                "textures": [{"part": 0, "old": 0x0500_0098, "new": 0x0501_0001}],
                "parts": [{"part": 0, "model": 0x0100_04A7}],
            });
            let full = (lantern().set("appearance", appearance))
                .set("physics.placement", "Resting")
                .set("physics.sound_table", 0x2000_0014)
                .set("physics.effect_table", 0x3400_002B)
                .set("physics.setup", 0x0200_0155)
                .set("physics.scale", 1.25)
                .set("physics.friction", 0.5)
                .set("physics.elasticity", 0.05)
                .set("physics.translucency", 0.25)
                .set("description.wcid", 70_001);
            (start().create(full))
                .at(3.0)
                .position(LANTERN, spot(103.0, 11.0, 30.0))
                .with("flags", 0x7)
                .with("velocity", [0.0, 0.0, 0.0])
                .with("placement", "Resting")
        },
    },
];
