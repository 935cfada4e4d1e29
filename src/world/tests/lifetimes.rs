use serde_json::json;

use super::{DRUDGE, door, handlings, state};
use crate::testing::{DOOR, Object, PLAYER, Story, held, seconds, spot};
use crate::types::{CellId, Guid, MotionCommand, Position};
use crate::world::{CauseKind, Handling, Replay, Status};

const SWORD: Guid = Guid(0x8000_0200);

fn scene(replay: &Replay, time: f64) -> Vec<Guid> {
    replay.main_session().guids_in_scene(replay.cursor_at(seconds(time)))
}

#[test]
fn an_update_makes_a_placeholder_and_applies_when_the_object_comes() {
    let story = Story::new().at(1.0).motion(DOOR, "On").position(DOOR, spot(90.0, 9.0, 0.0));

    let replay = story.at(2.0).door(DOOR).at(5.0).replay();

    let (before, after) = (state(&replay, DOOR, 1.5), state(&replay, DOOR, 2.5));
    assert_eq!((before.status, before.in_scene, before.physics_state), (Status::Placeholder, true, None));
    assert_eq!(
        (after.status, door(&after), after.position.unwrap().origin[0]),
        (Status::Created, (MotionCommand::ON, true), 90.0)
    );
    let cause = after.causes.cycle.unwrap();
    assert_eq!((replay.name_cause(&cause).name, cause.at.time), ("UpdateMotion", seconds(2.0)));
    assert!(replay.main_session().entity_at(DOOR, replay.cursor_at(seconds(0.5))).is_none());
}

#[test]
fn a_held_update_that_the_creation_has_overtaken_is_dropped() {
    let door = Object::door(DOOR).set("physics.movement_stamp", 1);

    let replay = Story::new().at(1.0).motion(DOOR, "On").at(2.0).create(door).replay();

    assert_eq!(state(&replay, DOOR, 3.0).cycle, Some(MotionCommand::OFF));
}

#[test]
fn an_update_for_a_later_instance_waits_for_it() {
    let early = json!({"guid": DOOR, "instance_stamp": 1, "movement_stamp": 1, "movement": held("NonCombat", "On")});
    let story = Story::new().door(DOOR).at(1.0).server("UpdateMotion", early);

    let replay = story.at(2.0).create(Object::door(DOOR).set("physics.instance_stamp", 1)).at(3.0).door(DOOR).replay();

    assert_eq!([1.5, 2.5, 3.5].map(|time| state(&replay, DOOR, time).cycle.unwrap().to_string()), ["Off", "On", "On"]);
    assert!(matches!(handlings(&replay)[..], [Handling::Early { sent: 1, current: 0 }, Handling::Stale(_)]));
}

#[test]
fn a_repeated_creation_does_not_undo_later_updates() {
    let story = Story::new().door(DOOR).at(1.0).motion(DOOR, "On").at(5.0).door(DOOR);

    let replay = story.at(6.0).create(Object::chest(DOOR)).replay();

    assert_eq!(door(&state(&replay, DOOR, 5.5)), (MotionCommand::ON, true));
    assert_eq!(handlings(&replay), [Handling::Repeated, Handling::Reused]);
}

#[test]
fn a_deleted_object_leaves_and_a_late_update_does_not_bring_it_back() {
    let story = Story::new().create(Object::creature(DRUDGE, "Drudge")).at(1.0).delete(DRUDGE);

    let replay = story.at(2.0).position(DRUDGE, spot(1.0, 1.0, 0.0)).replay();

    assert_eq!([0.5, 3.0].map(|time| scene(&replay, time)), [vec![PLAYER, DRUDGE], vec![PLAYER]]);
    let gone = state(&replay, DRUDGE, 3.0);
    assert_eq!((gone.status, gone.name()), (Status::Deleted, Some("Drudge")));
}

#[test]
fn an_item_is_in_the_scene_on_the_ground_or_in_a_hand() {
    let story = Story::new().create(Object::creature(DRUDGE, "Drudge")).create(Object::item(SWORD, "Sword"));
    let taken = story.at(1.0).server("PickupEvent", json!({"guid": SWORD, "position_stamp": 1}));
    let wielded = json!({"parent": DRUDGE, "guid": SWORD, "attachment_point": "RightHand", "position_stamp": 2});

    let replay = taken.at(2.0).server("ParentEvent", wielded).at(3.0).delete(DRUDGE).replay();

    assert_eq!([0.5, 1.5, 2.5, 3.5].map(|time| scene(&replay, time).contains(&SWORD)), [true, false, true, false]);
    assert_eq!(state(&replay, SWORD, 2.5).parent, Some(DRUDGE));
}

#[test]
fn entering_the_world_clears_the_scene() {
    let other = Guid(0x5000_0002);

    let replay = Story::new().door(DOOR).at(5.0).enter(Object::player(other, "Other")).replay();

    assert_eq!([4.0, 6.0].map(|time| scene(&replay, time)), [vec![PLAYER, DOOR], vec![other]]);
    assert_eq!(state(&replay, DOOR, 6.0).status, Status::Forgotten);
}

#[test]
fn an_object_is_forgotten_25_seconds_after_the_player_is_two_landblocks_away() {
    let away = |blocks: u32| Position { cell: CellId(0xA9B4_0021 + (blocks << 24)), ..spot(5.0, 5.0, 0.0) };
    let leave = |blocks| Story::new().door(DOOR).at(10.0).position(PLAYER, away(blocks));

    let [near, far, back] = [leave(1), leave(2), leave(2).at(34.0).position(PLAYER, away(0))].map(Story::replay);

    assert_eq!([34.999, 35.0].map(|time| state(&far, DOOR, time).in_scene), [true, false]);
    assert_eq!(state(&far, DOOR, 35.0).causes.status.kind, CauseKind::OutOfRange);
    assert!(state(&near, DOOR, 99.0).in_scene && state(&back, DOOR, 99.0).in_scene);
}

#[test]
fn a_capture_that_starts_late_learns_its_player_from_a_game_event() {
    let story = Story::late().at(1.0).use_done().at(2.0).walk(spot(10.0, 10.0, 0.0), spot(10.0, 12.0, 0.0));

    let player = state(&story.replay(), PLAYER, 4.0);

    assert_eq!((player.status, player.position.unwrap().origin[1]), (Status::Placeholder, 12.0));
}

#[test]
fn a_createplayer_that_comes_late_keeps_what_passed_it() {
    let other = Guid(0x5000_0002);
    let story = Story::new().door(DOOR).at(60.0).create(Object::player(other, "Other"));

    let replay = story
        .create(Object::creature(DRUDGE, "Drudge"))
        .at(60.3)
        .server("CreatePlayer", json!({"guid": other}))
        .replay();

    assert_eq!(scene(&replay, 61.0), [other, DRUDGE]);
}

#[test]
fn the_guid_of_an_item_that_was_used_up_can_go_to_a_creature() {
    let story = Story::new()
        .create(Object::item(DRUDGE, "Apple"))
        .at(1.0)
        .server("InventoryRemoveObject", json!({"guid": DRUDGE}));

    let replay = story.at(2.0).create(Object::creature(DRUDGE, "Drudge").at(spot(90.0, 9.0, 0.0))).replay();

    assert!(scene(&replay, 3.0).contains(&DRUDGE) && handlings(&replay).is_empty());
}
