//! Doors and chests.

use serde_json::json;

use super::Scenario;
use super::objects::{CHEST, chest, start};
use crate::story::{DOOR, Object, spot};
use crate::types::Guid;

const CLOSED: u32 = 0x0001_0008;
const OPEN: u32 = 0x0001_000C;

pub(super) const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "door-ace",
        rule: "A door opens on UpdateMotion with the command On, and closes on Off. ACE also sends a SetState that \
               makes it Ethereal as it opens, and another that ends this once it has closed.",
        story: || start().door(DOOR).at(3.0).use_object(DOOR),
    },
    Scenario {
        name: "door-retail",
        rule: "Retail servers sent a door UpdateMotion alone, with no SetState. Whether a door is open follows from \
               its command, On or Off, and not from its physics state.",
        story: || start().door(DOOR).at(3.0).use_object_as_retail(DOOR),
    },
    Scenario {
        name: "door-open-at-spawn",
        rule: "CreateObject carries the motion that an object starts in. A door that is created with On is open at \
               once, with no swing and no UpdateMotion.",
        story: || {
            let open = Object::door(DOOR).holding("NonCombat", "On").set("physics.state", OPEN);
            start().create(open).at(4.0).motion(DOOR, "Off").after(1.1).set_state(DOOR, CLOSED)
        },
    },
    Scenario {
        name: "door-closed-mid-swing",
        rule: "An UpdateMotion is taken even while an animation plays. A door that is closed in mid-swing is Off from \
               that message on; it finishes opening, and then swings shut.",
        story: || start().door(DOOR).at(3.0).motion(DOOR, "On").after(0.4).motion(DOOR, "Off").at(6.0),
    },
    Scenario {
        name: "door-with-another-name",
        rule: "Any object with a motion table takes UpdateMotion, whatever its name, class or model. What marks a \
               door is the description flag 0x1000, and many doors are not named \"Door\".",
        story: || {
            let gate = Guid(0x7A9B_4016);
            let door = Object::door(gate)
                .set("description.name", "Training Area")
                .set("description.wcid", 30_998)
                .set("physics.setup", 0x0200_05DA)
                .set("physics.motion_table", 0x0900_0086)
                .at(spot(101.0, 13.5, 90.0));
            start().create(door).at(3.0).use_object_as_retail(gate)
        },
    },
    Scenario {
        name: "door-locked",
        rule: "Only UpdateMotion moves a door. A locked one stays Off after the client's Use, though UseDone reports \
               no error.",
        story: || {
            (start().door(DOOR).at(3.0).ask_to_use(DOOR).after(0.04))
                .server("CommunicationTransientString", json!({"text": "The door is locked!"}))
                .server("Sound", json!({"guid": DOOR, "sound": "OpenFailDueToLock", "volume": 1.0}))
                .after(0.02)
                .use_done()
        },
    },
    Scenario {
        name: "chest",
        rule: "A chest opens and closes as a door does, by UpdateMotion with On and Off. It gets no SetState.",
        story: || {
            (start().create(chest()).at(3.0).ask_to_use(CHEST).after(0.04))
                .server("ViewContents", json!({"guid": CHEST}))
                .motion(CHEST, "On")
                .after(0.02)
                .use_done()
                .at(6.0)
                .client("NoLongerViewingContents", json!({"guid": CHEST}))
                .after(0.04)
                .motion(CHEST, "Off")
                .server("CloseGroundContainer", json!({"guid": CHEST}))
        },
    },
];
