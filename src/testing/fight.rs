//! The story behind `captures/cellar-fight.pcap`.

use serde_json::json;

use crate::story::{Object, PLAYER, Story, held, spot};
use crate::types::{CellId, Guid, Position};

pub(crate) const DRUDGE: Guid = Guid(0x8000_0101);
pub(crate) const OTHER_DRUDGE: Guid = Guid(0x8000_0102);
pub(crate) const KEEPER: Guid = Guid(0x8000_0103);
const CHEST: Guid = Guid(0x701F_0020);

/// The cells of a dungeon: a hall, and a ramp down from it to a passage and a cellar.
const HALL: u32 = 0x01F0_0100;
const RAMP: u32 = 0x01F0_0101;
const PASSAGE: u32 = 0x01F0_0102;
const CELLAR: u32 = 0x01F0_0103;

fn place(cell: u32, origin: [f32; 3], heading: f32) -> Position {
    Position { cell: CellId(cell), origin, ..spot(0.0, 0.0, heading) }
}

fn swing(story: Story, guid: Guid, stamp: u16, action: &str) -> Story {
    let mut movement = held("HandCombat", "Ready");
    movement["state"]["actions"] = json!([{"command": action, "stamp": stamp, "speed": 1.0}]);
    story.movement(guid, movement).after(0.4)
}

fn wound(story: Story, guid: Guid) -> Story {
    story
        .server("Sound", json!({"guid": guid, "sound": "HitFlesh1", "volume": 0.5}))
        .server("PlayScript", json!({"guid": guid, "script": "SplatterMidLeftFront", "intensity": 0.5}))
}

fn hit_the_drudge(story: Story, damage: u32, is_critical: bool, health_left: f32) -> Story {
    let hit = json!({"defender_name": "Drudge Skulker", "damage_type": "Slashing", "damage": damage, "critical": is_critical});
    wound(story.server("AttackerNotification", hit), DRUDGE)
        .server("UpdateHealth", json!({"guid": DRUDGE, "fraction": health_left}))
}

fn health(story: Story, points: u32) -> Story {
    story.server("PrivateUpdateAttribute2ndLevel", json!({"stamp": 40 - points, "key": "Health", "value": points}))
}

fn speak(story: Story, guid: Guid, name: &str, text: &str) -> Story {
    story.server("HearSpeech", json!({"text": text, "sender_name": name, "sender": guid, "type": "Speech"}))
}

/// The player walks down into the cellar, arriving before 16 s.
fn descent() -> Story {
    let route = [
        place(HALL, [17.0, -42.0, 6.0], 45.0),
        place(HALL, [20.0, -39.0, 6.0], 0.0),
        place(HALL, [20.0, -35.0, 6.0], 0.0),
        place(RAMP, [20.0, -25.0, 0.0], 0.0),
        place(PASSAGE, [20.0, -20.0, 0.0], 90.0),
        place(CELLAR, [27.0, -20.0, 0.0], 90.0),
        place(CELLAR, [30.0, -20.0, 0.0], 90.0),
    ];
    let drudge = |guid, origin, heading| Object::creature(guid, "Drudge Skulker").at(place(CELLAR, origin, heading));
    let story = Story::default()
        .at(1.0)
        .enter(Object::player(PLAYER, "Traveller").at(route[0]))
        .server("ServerMessage", json!({"text": "This session is constructed, not recorded."}))
        .create(Object::creature(KEEPER, "Innkeeper").set("description.description_flags", 0x4).at(place(
            HALL,
            [23.0, -37.0, 6.0],
            230.0,
        )))
        .create(Object::chest(CHEST).at(place(CELLAR, [33.0, -23.0, 0.0], 315.0)))
        .create(drudge(DRUDGE, [31.6, -20.0, 0.0], 270.0))
        .create(drudge(OTHER_DRUDGE, [33.0, -16.5, 0.0], 220.0));
    let story = health(story, 30).at(2.0).client("LoginComplete", json!({})).after(0.5);
    let story = speak(story, KEEPER, "Innkeeper", "Something is in my cellar again.").at(4.0);
    route.windows(2).fold(story, |story, leg| story.walk(leg[0], Position { rotation: leg[0].rotation, ..leg[1] }))
}

/// A fight with one of two drudges of the same name, from 17 s to 24 s.
pub(crate) fn cellar_fight() -> Story {
    let mut story = descent()
        .at(16.5)
        .client("ChangeCombatMode", json!({"mode": "Melee"}))
        .client("QueryHealth", json!({"guid": DRUDGE}))
        .after(0.04)
        .movement(PLAYER, held("HandCombat", "Ready"))
        .server("UpdateHealth", json!({"guid": DRUDGE, "fraction": 1.0}))
        .at(17.0)
        .client("TargetedMeleeAttack", json!({"guid": DRUDGE, "height": "Medium", "power": 0.5}))
        .after(0.04);
    story = hit_the_drudge(swing(story, PLAYER, 1, "AttackMed1"), 6, false, 0.75);
    story = story.movement(DRUDGE, held("HandCombat", "Ready")).after(0.5).server("AttackDone", json!({}));

    let blow =
        json!({"attacker_name": "Drudge Skulker", "damage_type": "Bludgeoning", "damage": 4, "location": "UpperArm"});
    story =
        health(wound(swing(story.at(18.2), DRUDGE, 1, "AttackHigh1").server("DefenderNotification", blow), PLAYER), 26);

    story = swing(story.at(19.2), PLAYER, 2, "AttackMed1")
        .server("EvasionAttackerNotification", json!({"defender_name": "Drudge Skulker"}));
    story = speak(story.at(20.0), OTHER_DRUDGE, "Drudge Skulker", "Our cellar! Go away!");
    story = swing(story.at(20.4), DRUDGE, 2, "AttackLow1")
        .server("EvasionDefenderNotification", json!({"attacker_name": "Drudge Skulker"}));
    story = hit_the_drudge(swing(story.at(21.0), PLAYER, 3, "AttackHigh1"), 13, true, 0.21);

    swing(story.at(23.5), PLAYER, 4, "AttackMed1")
        .server("KillerNotification", json!({"text": "Drudge Skulker falls to your blow!"}))
        .server("UpdateHealth", json!({"guid": DRUDGE, "fraction": 0.0}))
        .motion(DRUDGE, "Dead")
        .at(27.0)
        .delete(DRUDGE)
}
