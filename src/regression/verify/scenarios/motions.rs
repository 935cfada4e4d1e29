//! Stances and commands of creatures.

use serde_json::json;

use super::Scenario;
use super::objects::{DRUDGE, STATUE, WANDERER, drudge, start, wanderer};
use crate::story::{Object, held, spot};

pub(super) const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "statue-stance-at-spawn",
        rule: "The motion in CreateObject gives the stance and command that an object starts in. A statue never gets \
               an UpdateMotion, so its pose comes from there alone.",
        story: || {
            let statue = Object::creature(STATUE, "Statue of a Drudge").set("description.wcid", 19_000);
            start().create(statue.set("physics.scale", 3.5).holding("HandCombat", "Crouch").at(spot(94.0, 20.0, 145.0)))
        },
    },
    Scenario {
        name: "creature-motions",
        rule: "UpdateMotion sets a creature's stance, and the command that it holds.",
        story: || {
            (start().create(drudge()))
                .at(3.0)
                .movement(DRUDGE, held("HandCombat", "Ready"))
                .at(5.0)
                .movement(DRUDGE, held("NonCombat", "Ready"))
                .at(7.0)
                .motion(DRUDGE, "Dead")
        },
    },
    Scenario {
        name: "motion-fields-left-out",
        rule: "Each UpdateMotion replaces the whole motion state. A field that it leaves out takes its default and \
               not its old value: the stance is NonCombat, and the command is Ready.",
        story: || {
            let nothing = json!({"stance": "NonCombat", "state": {}});
            (start().create(wanderer()))
                .at(3.0)
                .motion(WANDERER, "Crouch")
                .at(5.0)
                .movement(WANDERER, nothing.clone())
                .at(7.0)
                .movement(WANDERER, held("HandCombat", "Ready"))
                .at(9.0)
                .movement(WANDERER, nothing)
        },
    },
    Scenario {
        name: "action-over-a-command",
        rule: "An action that UpdateMotion lists, such as Wave, plays once. The held command stays as it is.",
        story: || {
            let mut wave = held("NonCombat", "Ready");
            wave["state"]["actions"] = json!([{"command": "Wave", "stamp": 1, "speed": 1.0}]);
            start().create(wanderer()).at(3.0).movement(WANDERER, wave).at(6.0)
        },
    },
];
