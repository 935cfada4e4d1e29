//! The finer rules of the client: stamps, Hidden, final headings and range.

use serde_json::{Value, json};

use super::{DRUDGE, handlings, state};
use crate::testing::{DOOR, Object, PLAYER, Story, corpus, held, spot};
use crate::types::{CellId, Guid, MotionCommand, Position};
use crate::world::{Handling, Replay, Stale, Stamp, Status};

const NPC: Guid = Guid(0x8000_0100);

/// A Drudge at (100, 0), facing north.
fn with_drudge() -> Story {
    Story::new().create(Object::creature(DRUDGE, "Drudge").at(spot(100.0, 0.0, 0.0))).at(1.0)
}

/// An UpdatePosition to (x, 12), with its position, teleport and force-position stamps.
fn place(story: Story, guid: Guid, x: f32, [position, teleport, force]: [u16; 3]) -> Story {
    let mut fields = json!(spot(x, 12.0, 0.0));
    fields["guid"] = json!(guid);
    fields["position_stamp"] = json!(position);
    fields["teleport_stamp"] = json!(teleport);
    fields["force_position_stamp"] = json!(force);
    story.server("UpdatePosition", fields)
}

/// The client's report of (x, 12), with its teleport and force-position stamps.
fn report(story: Story, kind: &'static str, x: f32, [teleport, force]: [u16; 2]) -> Story {
    let position = spot(x, 12.0, 0.0);
    story.client(kind, json!({"position": position, "teleport_stamp": teleport, "force_position_stamp": force}))
}

fn east(replay: &Replay, guid: Guid, time: f64) -> f32 {
    state(replay, guid, time).position.unwrap().origin[0]
}

fn facing(replay: &Replay, guid: Guid, time: f64) -> f32 {
    state(replay, guid, time).transform.unwrap().heading().round() % 360.0
}

fn physics(replay: &Replay, guid: Guid, time: f64) -> [u32; 2] {
    let state = state(replay, guid, time);
    [state.physics_state.unwrap().0, state.wire_physics_state.unwrap().0]
}

fn case(name: &str) -> Replay {
    Replay::open(corpus(name)).unwrap()
}

#[test]
fn a_newer_force_stamp_moves_the_player_whatever_the_position_stamp() {
    let ends_at = |guid, stamps| {
        let teleported = place(with_drudge(), guid, 90.0, [5, 1, 0]);
        east(&place(teleported.at(2.0), guid, 70.0, stamps).replay(), guid, 3.0)
    };

    assert_eq!([[5, 1, 1], [4, 1, 1]].map(|stamps| ends_at(PLAYER, stamps)), [70.0; 2]);
    assert_eq!([[5, 1, 0], [6, 0, 1]].map(|stamps| ends_at(PLAYER, stamps)), [90.0; 2]);
    assert_eq!(ends_at(DRUDGE, [5, 1, 1]), 90.0);
}

#[test]
fn an_older_force_stamp_is_not_stored() {
    let forced = place(report(with_drudge(), "AutonomousPosition", 90.0, [0, 0]), PLAYER, 70.0, [1, 0, 2]);

    let replay = place(place(forced, PLAYER, 60.0, [2, 0, 1]), PLAYER, 50.0, [3, 0, 2]).replay();

    assert_eq!(east(&replay, PLAYER, 2.0), 70.0);
}

#[test]
fn a_motion_dropped_for_its_server_control_stamp_still_stores_its_movement_stamp() {
    let motion = |stamp: u16, control: u16| {
        let movement = held("NonCombat", "Crouch");
        json!({"guid": DRUDGE, "movement_stamp": stamp, "server_control_stamp": control, "movement": movement})
    };
    let story = Story::new().create(Object::creature(DRUDGE, "Drudge").set("physics.server_control_stamp", 5));

    let replay = story.server("UpdateMotion", motion(3, 4)).server("UpdateMotion", motion(2, 5)).replay();

    assert_eq!(state(&replay, DRUDGE, 2.0).cycle, Some(MotionCommand::READY));
    assert_eq!(handlings(&replay)[1], Handling::Stale(Stale { stamp: Stamp::Movement, sent: 2, current: 3 }));
}

#[test]
fn a_report_that_crosses_a_teleport_or_a_forced_position_does_not_move_the_player_back() {
    for kind in ["MoveToState", "AutonomousPosition", "Jump"] {
        for [teleport, force] in [[1, 0], [0, 1]] {
            let moved = place(report(with_drudge(), kind, 90.0, [0, 0]).at(2.0), PLAYER, 10.0, [1, teleport, force]);
            let crossed = report(moved.at(2.1), kind, 91.0, [0, 0]);

            let replay = report(crossed.at(2.3), kind, 11.0, [teleport, force]).replay();

            assert_eq!([2.2, 2.4].map(|time| east(&replay, PLAYER, time)), [10.0, 11.0], "{kind}");
            assert_eq!(handlings(&replay), [Handling::Crossed]);
        }
    }
}

#[test]
fn a_client_that_never_updates_its_stamps_still_moves_its_player() {
    let teleported = place(with_drudge(), PLAYER, 10.0, [1, 1, 0]);

    let replay = report(teleported.at(7.0), "AutonomousPosition", 12.0, [0, 0]).replay();

    assert_eq!(east(&replay, PLAYER, 8.0), 12.0);
}

#[test]
fn hiding_switches_collisions_off_and_showing_switches_them_on() {
    let born_hidden = Object::creature(NPC, "Npc").set("physics.state", 0x4408);
    let story = with_drudge().create(born_hidden).set_state(DRUDGE, 0x4408);

    let replay = story.at(2.0).set_state(DRUDGE, 0x410).at(3.0).set_state(DRUDGE, 0x410).replay();

    assert_eq!(physics(&replay, NPC, 1.0), [0x4410, 0x4408]);
    let expected = [[0x4410, 0x4408], [0x408, 0x410], [0x410, 0x410]];
    assert_eq!([1.0, 2.0, 3.0].map(|time| physics(&replay, DRUDGE, time)), expected);
}

#[test]
fn the_own_player_is_not_deleted() {
    let replay = with_drudge().delete(PLAYER).replay();

    assert!(state(&replay, PLAYER, 2.0).in_scene);
    assert_eq!(handlings(&replay), [Handling::OwnPlayer]);
}

/// A MoveToPosition at a walk, with flags besides those.
fn move_to(x: f32, y: f32, flags: u32, heading: f32) -> Value {
    let goal = spot(x, y, 0.0);
    json!({
        "type": "MoveToPosition", "stance": "NonCombat", "goal": {"cell": goal.cell, "origin": goal.origin},
        "parameters": {"flags": 0x201 | flags, "speed": 1.0, "heading": heading}, "run_rate": 1.0,
    })
}

#[test]
fn every_move_to_can_end_with_a_turn_to_its_final_heading() {
    let ends_facing = |story: Story| facing(&story.replay(), DRUDGE, 9.0);
    let northwards = || with_drudge().movement(DRUDGE, move_to(100.0, 4.0, 0x40, 180.0));
    let mut to_door = move_to(104.0, 0.0, 0x40, 180.0);
    to_door["type"] = json!("MoveToObject");
    to_door["target"] = json!(DOOR);
    to_door["parameters"]["stop_distance"] = json!(1.5);

    assert_eq!([2.0, 9.0].map(|time| facing(&northwards().replay(), DRUDGE, time)), [0.0, 180.0]);
    assert_eq!(ends_facing(northwards().at(2.0).position(DRUDGE, spot(100.0, 3.0, 0.0))), 180.0);
    assert_eq!(ends_facing(with_drudge().movement(DRUDGE, move_to(100.0, 0.0, 0x40, 90.0))), 90.0);
    let beside_door = with_drudge().create(Object::door(DOOR).at(spot(104.0, 0.0, 0.0)));
    assert_eq!(ends_facing(beside_door.movement(DRUDGE, to_door)), 270.0);
    let created = Object::creature(DRUDGE, "Drudge").set("physics.movement", move_to(100.0, 18.0, 0x40, 90.0));
    assert_eq!(ends_facing(Story::new().create(created)), 90.0);

    assert_eq!(ends_facing(with_drudge().movement(DRUDGE, move_to(100.0, 4.0, 0, 180.0))), 0.0);
    assert_eq!(ends_facing(northwards().at(2.0).motion(DRUDGE, "Ready")), 0.0);
    assert_eq!(ends_facing(place(northwards().at(2.0), DRUDGE, 50.0, [1, 1, 0])), 0.0);
    assert_eq!(ends_facing(northwards().at(8.0).position(DRUDGE, spot(100.0, 4.0, 45.0))), 45.0);
}

fn explains_the_dispute(replay: &Replay, guid: Guid, time: f64) -> bool {
    replay.name_cause(&state(replay, guid, time).causes.status).to_string().contains("sources disagree")
}

#[test]
fn forgetting_for_distance_says_that_sources_disagree() {
    let far = Position { cell: CellId(0xABB4_0021), ..spot(5.0, 5.0, 0.0) };

    let replay = with_drudge().position(PLAYER, far).at(40.0).motion(DRUDGE, "Crouch").replay();

    assert_eq!([25.0, 27.0].map(|time| explains_the_dispute(&replay, DRUDGE, time)), [false, true]);
    assert_eq!(handlings(&replay), [Handling::OutOfRange]);
}

#[test]
#[ignore = "needs the corpus"]
fn the_cases_of_the_clients_rules_hold() {
    let stamps = case("cases/client-rules/stamps.pcap");
    assert_eq!(east(&stamps, PLAYER, 2.5), 70.0);
    assert_eq!(state(&stamps, NPC, 12.0).cycle, Some(MotionCommand::READY));
    assert_eq!(physics(&stamps, NPC, 21.0), [0x0040_4410, 0x0040_4408]);
    assert_eq!(state(&stamps, PLAYER, 31.0).status, Status::Created);

    assert_eq!(facing(&case("cases/client-rules/final-heading.pcap"), NPC, 8.0), 180.0);
    assert!(explains_the_dispute(&case("cases/client-rules/range.pcap"), NPC, 27.0));
}

#[test]
#[ignore = "needs the corpus"]
fn retails_player_does_not_jump_back_through_the_portal() {
    let replay = case("captures/retail-academy.pcap");

    let cells = [915.3, 915.4, 915.6].map(|time| state(&replay, Guid(0x5014_17CA), time).cell());

    assert_eq!(cells, [Some(CellId(0x7303_02C3)); 3]);
}

#[test]
#[ignore = "needs the corpus"]
fn an_item_in_a_pack_is_not_in_the_scene() {
    let replay = case("cases/recorded/ace-server-messages.pcap");

    let kit = state(&replay, replay.main_session().find("Handy Healing Kit").unwrap(), replay.end().seconds());

    assert_eq!((kit.status, kit.in_scene, kit.position, kit.parent), (Status::Created, false, None, None));
}
