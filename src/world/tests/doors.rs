use serde_json::json;

use super::{door, handlings, state};
use crate::testing::{DOOR, Object, Story, held, seconds};
use crate::types::{MessageId, MotionCommand, Time};
use crate::world::{CauseKind, Handling, Value};
use crate::world::{Stale, Stamp};

const ON: MotionCommand = MotionCommand::ON;
const OFF: MotionCommand = MotionCommand::OFF;

#[test]
fn a_door_rests_open_after_its_swing_and_closes_later() {
    let replay = Story::new().door(DOOR).at(10.0).use_object(DOOR).replay();

    let states = [9.0, 15.0, 40.5, 43.0].map(|time| state(&replay, DOOR, time));

    assert_eq!(states.each_ref().map(door), [(OFF, false), (ON, true), (OFF, true), (OFF, false)]);
    assert_eq!(states.map(|state| state.animation().unwrap().1 as u32), [0, 31, 18, 0]);
}

#[test]
fn the_motion_and_the_set_state_of_one_timestamp_are_seen_apart() {
    let replay = Story::new().door(DOOR).at(10.0).use_object(DOOR).replay();
    let set_state = replay.cursor_at(seconds(10.04));
    let motion = replay.cursor_after(MessageId(set_state.message.0 - 1)).unwrap();

    let states = [motion, set_state].map(|cursor| replay.main_session().entity_at(DOOR, cursor).unwrap());

    assert_eq!(motion.time, set_state.time);
    assert_eq!(states.each_ref().map(door), [(ON, false), (ON, true)]);
}

#[test]
fn what_came_first_is_the_cause_of_ethereal() {
    let cause = |story: Story| {
        let replay = story.replay();
        let cause = state(&replay, DOOR, 15.0).causes.physics_state.unwrap();
        (replay.name_cause(&cause).brief(), cause)
    };

    let (by_ace, _) = cause(Story::new().door(DOOR).at(10.0).use_object(DOOR));
    let (by_retail, hook) = cause(Story::new().door(DOOR).at(10.0).use_object_as_retail(DOOR));

    assert_eq!([by_ace, by_retail], ["SetState", "Ethereal hook"]);
    assert!(matches!(hook.kind, CauseKind::Hook { frame: 1, stand_in: true, .. }) && hook.is_inferred());
    // On comes at 10.15 s, and the hook fires as frame 1 is left behind.
    assert_eq!(hook.at.time, seconds(10.15) + Time(66_666_667));
}

#[test]
fn a_door_created_open_does_not_swing() {
    let open = Object::door(DOOR).holding("NonCombat", "On").set("physics.state", 0x0001_000C);

    let door = state(&Story::new().at(1.0).create(open).replay(), DOOR, 1.0);

    assert_eq!((door.cycle, door.animation().unwrap().1, door.sequencer.queue().len()), (Some(ON), 31.0, 1));
}

#[test]
fn a_stale_message_is_noted_and_not_applied() {
    let stale = json!({"guid": DOOR, "state": 0x0001_0008, "state_stamp": 0});
    let replay = Story::new().door(DOOR).at(10.0).use_object(DOOR).at(21.0).server("SetState", stale).replay();

    assert_eq!(door(&state(&replay, DOOR, 22.0)), (ON, true));
    assert_eq!(handlings(&replay), [Handling::Stale(Stale { stamp: Stamp::State, sent: 0, current: 1 })]);
}

#[test]
fn an_older_server_control_stamp_drops_a_newer_motion() {
    let motion =
        json!({"guid": DOOR, "movement_stamp": 1, "server_control_stamp": 4, "movement": held("NonCombat", "On")});
    let story = Story::new().create(Object::door(DOOR).set("physics.server_control_stamp", 5));

    let replay = story.at(1.0).server("UpdateMotion", motion).replay();

    assert_eq!(state(&replay, DOOR, 2.0).cycle, Some(OFF));
    assert_eq!(handlings(&replay), [Handling::Stale(Stale { stamp: Stamp::ServerControl, sent: 4, current: 5 })]);
}

#[test]
fn stepping_by_change_visits_each_moment_in_both_directions() {
    let replay = Story::new().door(DOOR).at(10.0).use_object_as_retail(DOOR).replay();
    let session = replay.main_session();
    let walk = |from: f64, forward| {
        let next = |cursor| session.adjacent_change(DOOR, cursor, forward).map(|it| replay.settle(it.cause.at));
        let steps = std::iter::successors(next(replay.cursor_at(seconds(from))), |&cursor| next(cursor));
        steps.map(|cursor| cursor.time.to_string()).collect::<Vec<_>>()
    };

    assert_eq!(walk(1.0, true), ["10.150", "10.217", "40.150", "41.183"]);
    assert_eq!(walk(42.0, false), ["41.183", "40.150", "10.217", "10.150", "0.000"]);
    let cycles = session.changes(DOOR).into_iter().filter(|change| matches!(change.to, Value::Cycle(_)));
    assert_eq!(cycles.map(|change| change.summary()).collect::<Vec<_>>(), ["Off", "Off → On", "On → Off"]);
}
