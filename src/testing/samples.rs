//! The stories behind the sample captures. `ACREPLAY_WRITE_SAMPLES=1 cargo test samples` writes the files anew.

use std::path::Path;

use serde_json::json;

use super::fight::cellar_fight;
use crate::story::{DOOR, Object, PLAYER, Story, held, pcap_of, seconds, spot};
use crate::types::Guid;

const OTHER_DOOR: Guid = Guid(0x7A9B_4016);
const CHEST: Guid = Guid(0x7A9B_4020);
const STATUE: Guid = Guid(0x7A9B_4030);
const PORTAL: Guid = Guid(0x7A9B_4040);
const DRUDGE: Guid = Guid(0x8000_0101);

/// The inn's two doors and what stands near them. The player starts at (100, 2).
fn inn() -> Story {
    let statue =
        Object::creature(STATUE, "Statue of a Drudge").set("description.wcid", 19_000).set("physics.scale", 3.5);
    Story::default()
        .at(1.0)
        .enter(Object::player(PLAYER, "Traveller").at(spot(100.0, 2.0, 0.0)))
        .server("ServerMessage", json!({"text": "Welcome to Holtburg. This session is constructed, not recorded."}))
        .create(Object::door(DOOR).at(spot(100.0, 14.0, 0.0)))
        .create(Object::door(OTHER_DOOR).at(spot(102.1, 14.0, 180.0)))
        .create(Object::chest(CHEST).at(spot(96.8, 13.2, 130.0)))
        .create(statue.at(spot(91.0, 20.0, 145.0)).holding("HandCombat", "Crouch"))
        .create(Object::creature(DRUDGE, "Drudge Skulker").at(spot(104.5, 21.0, 270.0)))
        .after(1.0)
        .client("LoginComplete", json!({}))
        .at(5.8)
        .walk(spot(100.0, 2.0, 0.0), spot(100.0, 12.3, 0.0))
}

/// The drudge paces between two places, waving at one of them.
fn with_wandering_drudge(mut story: Story) -> Story {
    for (lap, start) in (0..).zip([3.0, 9.0, 15.0, 21.0, 27.0, 33.0, 39.0]) {
        let (from, step, heading) = if lap % 2 == 0 { (104.5, -1.5, 270.0) } else { (100.0, 1.5, 90.0) };
        let place = |leg: f32| spot(from + step * leg, 21.0, heading);
        story = story.at(start).move_to(DRUDGE, place(3.0));
        for leg in [1.0, 2.0, 3.0] {
            story = story.after(1.0).position(DRUDGE, place(leg));
        }
        if lap % 2 == 0 {
            let mut wave = held("NonCombat", "Ready");
            wave["state"]["actions"] = json!([{"command": "Wave", "stamp": lap + 1, "speed": 1.0}]);
            story = story.after(0.5).movement(DRUDGE, wave);
        }
    }
    story
}

/// A door as ACE opens and closes it, and a chest.
fn inn_door() -> Vec<u8> {
    with_wandering_drudge(inn())
        .at(10.0)
        .use_object(DOOR)
        .at(13.0)
        .walk(spot(100.0, 12.3, 0.0), spot(100.0, 15.4, 0.0))
        .after(1.2)
        .walk(spot(100.0, 15.4, 180.0), spot(100.0, 12.3, 180.0))
        .after(0.3)
        .walk(spot(100.0, 12.3, 270.0), spot(97.7, 12.3, 270.0))
        .at(18.0)
        .ask_to_use(CHEST)
        .after(0.02)
        .turn_to(PLAYER, CHEST)
        .after(0.6)
        .server("ViewContents", json!({"guid": CHEST}))
        .motion(CHEST, "On")
        .after(0.02)
        .use_done()
        .pcap()
}

/// A door as retail opened and closed it: only its hook makes it Ethereal.
fn hook_door() -> Vec<u8> {
    inn().at(10.0).use_object_as_retail(DOOR).pcap()
}

/// A stale motion, a locked door, a stance that does not exist, and a lost answer.
fn stuck_doors() -> Vec<u8> {
    let mut conversation = inn()
        // The motion stamp is the one that the door was created with.
        .at(10.0)
        .ask_to_use(DOOR)
        .after(0.04)
        .server("UpdateMotion", json!({"guid": DOOR, "movement_stamp": 0, "movement": held("NonCombat", "On")}))
        .set_state(DOOR, 0x0001_000C)
        .after(0.02)
        .use_done()
        // It is locked.
        .at(14.0)
        .ask_to_use(OTHER_DOOR)
        .after(0.04)
        .server("CommunicationTransientString", json!({"text": "The door is locked!"}))
        .server("Sound", json!({"guid": OTHER_DOOR, "sound": "OpenFailDueToLock", "volume": 1.0}))
        .after(0.02)
        .use_done()
        // The stance is 0x0001, which is none.
        .at(18.0)
        .movement(CHEST, held("0x0001", "On"))
        // The answer is lost.
        .at(22.0)
        .ask_to_use(OTHER_DOOR)
        .after(0.04)
        .motion(OTHER_DOOR, "On")
        .use_done()
        .at(30.0)
        .position(DRUDGE, spot(104.0, 21.0, 270.0))
        .at(60.0)
        .conversation();
    conversation.datagrams.retain(|sent| sent.time != seconds(22.04));
    pcap_of(conversation)
}

/// A recall and then a portal. A faulty server leaves out where the portal leads, so the client never arrives.
fn portal(is_faulty: bool) -> Vec<u8> {
    const HIDDEN: u32 = 0x0040_4410;
    const VISIBLE: u32 = 0x0040_0408;
    let leave = |story: Story, stamp: u16| {
        story.server("PlayerTeleport", json!({"teleport_stamp": stamp})).set_state(PLAYER, HIDDEN).after(0.02)
    };
    let arrive = |story: Story, stamp: u16, y: f32| {
        let story = story.position(PLAYER, spot(100.0, y, 0.0)).with("teleport_stamp", stamp);
        story.after(2.5).client("LoginComplete", json!({})).after(0.04).set_state(PLAYER, VISIBLE)
    };
    let portal = Object::item(PORTAL, "Portal to the Hill").set("description.description_flags", "Portal");
    let story = Story::default().at(1.0).enter(Object::player(PLAYER, "Traveller").at(spot(100.0, 60.0, 0.0)));
    let story = story.create(portal.at(spot(100.0, 14.0, 0.0))).after(1.0).client("LoginComplete", json!({}));
    let story = story.at(5.0).client("TeleToLifestone", json!({})).after(0.04).motion(PLAYER, "Ready").after(5.0);
    let story = arrive(leave(story, 1), 1, 12.0).at(20.0).ask_to_use(PORTAL).after(0.04).use_done();
    let story = leave(story, 2);
    if is_faulty { story } else { arrive(story, 2, 150.0) }.at(80.0).pcap()
}

/// The player walks into the closed door and is stopped, uses it, and passes. The reports are at a stand-in's pace.
fn blocked_door() -> Vec<u8> {
    let report = |y: f32| json!({"position": spot(100.0, y, 0.0), "contact": 1});
    let keys = |y: f32, state| json!({"position": spot(100.0, y, 0.0), "contact": 1, "state": state});
    let forward = || json!({"forward_command": "WalkForward"});
    Story::default()
        .at(1.0)
        .enter(Object::player(PLAYER, "Traveller").at(spot(100.0, 7.0, 0.0)))
        .server("ServerMessage", json!({"text": "Welcome to Holtburg. This session is constructed, not recorded."}))
        .door(DOOR)
        .after(0.5)
        .client("LoginComplete", json!({}))
        .at(2.0)
        .client("MoveToState", keys(7.0, forward()))
        .at(3.0)
        .client("AutonomousPosition", report(9.5))
        .at(4.0)
        .client("AutonomousPosition", report(12.1))
        // A client that is not getting anywhere sends no more positions.
        .at(5.0)
        .client("AutonomousPosition", report(13.5))
        .at(8.0)
        .client("MoveToState", keys(13.5, json!({})))
        .at(10.0)
        .use_object(DOOR)
        .at(12.0)
        .client("MoveToState", keys(13.5, forward()))
        .at(13.0)
        .client("AutonomousPosition", report(16.0))
        .at(13.5)
        .client("MoveToState", keys(17.3, json!({})))
        .pcap()
}

#[test]
fn the_samples_are_what_their_stories_write() {
    for (name, bytes) in [
        ("captures/inn-door", inn_door()),
        ("captures/hook-door", hook_door()),
        ("captures/stuck-doors", stuck_doors()),
        ("captures/blocked-door", blocked_door()),
        ("captures/cellar-fight", cellar_fight().pcap()),
        ("docs/examples/portal-works", portal(false)),
        ("docs/examples/portal-hangs", portal(true)),
    ] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name).with_extension("pcap");
        if std::env::var_os("ACREPLAY_WRITE_SAMPLES").is_some() {
            std::fs::write(&path, &bytes).unwrap();
        }
        assert!(std::fs::read(&path).unwrap() == bytes, "{name}.pcap differs from its story");
    }
}
