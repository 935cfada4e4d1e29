use serde_json::json;

use super::{DRUDGE, handlings, state};
use crate::testing::{DOOR, Object, PLAYER, Story, held, seconds, spot};
use crate::types::{Guid, MotionCommand};
use crate::world::{CauseKind, Handling, Replay};

fn with_drudge() -> Story {
    Story::new().create(Object::creature(DRUDGE, "Drudge").at(spot(100.0, 0.0, 0.0)))
}

/// How far north it is reported, and how far it is drawn.
fn north(replay: &Replay, guid: Guid, time: f64) -> (f32, f32) {
    let state = state(replay, guid, time);
    (state.position.unwrap().origin[1], (state.transform.unwrap().origin.y - spot(0.0, 0.0, 0.0).world().y) as f32)
}

#[test]
fn a_walker_is_drawn_into_its_next_report_without_a_pop() {
    let story = with_drudge().at(20.0).motion(DRUDGE, "WalkForward").at(21.0).position(DRUDGE, spot(100.0, 2.0, 0.0));

    let replay = story.replay();

    let drawn = Vec::from_iter((0..200).map(|n| north(&replay, DRUDGE, 19.5 + f64::from(n) / 100.0).1));
    assert!(drawn.windows(2).all(|pair| (0.0..0.03).contains(&(pair[1] - pair[0]))), "{drawn:?}");
    assert_eq!([19.0, 21.0].map(|time| north(&replay, DRUDGE, time)), [(0.0, 0.0), (2.0, 2.0)]);
}

#[test]
fn a_teleport_does_not_glide() {
    let mut teleport = json!(spot(100.0, 30.0, 0.0));
    teleport
        .as_object_mut()
        .unwrap()
        .extend([("guid", DRUDGE.0), ("position_stamp", 1), ("teleport_stamp", 1)].map(|(k, v)| (k.into(), json!(v))));

    let replay = with_drudge().at(1.0).server("UpdatePosition", teleport).replay();

    assert_eq!([0.99, 1.0].map(|time| north(&replay, DRUDGE, time).1), [0.0, 30.0]);
}

#[test]
fn a_move_to_walks_until_the_reports_show_it_there() {
    let story = with_drudge().at(10.0).move_to(DRUDGE, spot(100.0, 4.0, 0.0));
    let slow = (1..=4).fold(story, |story, metres| story.after(1.0).position(DRUDGE, spot(100.0, metres as f32, 0.0)));

    let replay = slow.replay();

    let [walking, arrived] = [13.9, 14.1].map(|time| state(&replay, DRUDGE, time));
    assert_eq!((walking.cycle, walking.wire_cycle), (Some(MotionCommand::WALK_FORWARD), None));
    assert_eq!((arrived.cycle, arrived.causes.cycle.unwrap().kind), (Some(MotionCommand::READY), CauseKind::Arrival));
}

#[test]
fn a_turn_to_faces_its_target_with_no_report() {
    let replay =
        with_drudge().create(Object::door(DOOR).at(spot(110.0, 0.0, 0.0))).at(1.0).turn_to(DRUDGE, DOOR).replay();

    let [turning, turned] = [1.5, 3.0].map(|time| state(&replay, DRUDGE, time));

    assert_eq!((turning.cycle, turned.cycle), (Some(MotionCommand::TURN_RIGHT), Some(MotionCommand::READY)));
    assert!((turned.transform.unwrap().rotation * glam::Vec3::Y).abs_diff_eq(glam::Vec3::X, 1e-4));
    assert_eq!(turned.position.unwrap().heading(), 0.0);
}

#[test]
fn the_client_owns_its_players_movement_and_echoes_are_ignored() {
    let echo =
        json!({"guid": PLAYER, "movement_stamp": 1, "autonomous": true, "movement": held("NonCombat", "WalkForward")});
    let walked = Story::new().at(1.0).walk(spot(100.0, 12.0, 0.0), spot(100.0, 15.0, 0.0));

    let replay = walked.at(2.5).position(PLAYER, spot(100.0, 13.0, 0.0)).server("UpdateMotion", echo).replay();

    let cycles = [1.5, 3.0].map(|time| state(&replay, PLAYER, time).cycle.unwrap());
    assert_eq!(
        (cycles, north(&replay, PLAYER, 3.0)),
        ([MotionCommand::WALK_FORWARD, MotionCommand::READY], (15.0, 15.0))
    );
    assert_eq!(handlings(&replay), [Handling::Echo; 2]);
}

#[test]
fn a_missile_is_in_one_place_for_its_state_and_for_whoever_follows_it() {
    const BOLT: Guid = Guid(0x8000_0200);
    let bolt = Object::item(BOLT, "Bolt").set("physics.state", "0x00000040").set("physics.velocity", [0.0, 10.0, 0.0]);
    let replay = Story::default().at(1.0).create(bolt.at(spot(100.0, 0.0, 0.0))).at(3.0).delete(BOLT).replay();
    let followed = |time| replay.main_session().transform_at(BOLT, replay.cursor_at(seconds(time)));

    assert!((north(&replay, BOLT, 2.0).1 - 10.0).abs() < 1e-4);
    assert_eq!(followed(2.0), state(&replay, BOLT, 2.0).transform);
    assert!(
        followed(5.0).unwrap().origin.distance(spot(100.0, 20.0, 0.0).world()) < 1e-4,
        "it stays where it was deleted"
    );
}
