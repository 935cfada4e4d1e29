use serde_json::json;

use super::{DRUDGE, state};
use crate::testing::{DOOR, Object, PLAYER, Story, seconds, spot};
use crate::types::Time;

#[test]
fn objects_that_hold_themselves_or_each_other_are_out_of_the_scene() {
    let hold = |story: Story, parent, child| {
        story.server("ParentEvent", json!({"parent": parent, "guid": child, "position_stamp": 1}))
    };
    let story = Story::new().door(DOOR).create(Object::creature(DRUDGE, "Drudge")).at(1.0);

    let replay = hold(hold(hold(story, PLAYER, PLAYER), DOOR, DRUDGE), DRUDGE, DOOR)
        .move_to(DRUDGE, spot(0.0, 0.0, 0.0))
        .replay();

    assert_eq!(replay.main_session().scene_at(replay.cursor_at(seconds(2.0))), []);
}

#[test]
fn a_nan_position_is_reported_as_sent_and_harms_nothing_after_it() {
    let nowhere =
        json!({"guid": DRUDGE, "origin": ["NaN", "inf", 0], "rotation": ["NaN", 0, 0, 0], "position_stamp": 1});
    let story = Story::new().create(Object::creature(DRUDGE, "Drudge")).at(1.0).server("UpdatePosition", nowhere);
    let steered =
        story.at(2.0).move_to(DRUDGE, spot(5.0, 5.0, 0.0)).turn_to(PLAYER, DRUDGE).at(3.0).turn_to(DRUDGE, PLAYER);

    let replay = steered.at(4.0).position(DRUDGE, spot(0.0, 0.0, 0.0)).position(DRUDGE, spot(6.0, 6.0, 0.0)).replay();

    assert!(state(&replay, DRUDGE, 2.5).position.unwrap().origin[0].is_nan());
    assert!(state(&replay, PLAYER, 2.5).transform.unwrap().rotation.is_finite());
    assert_eq!(state(&replay, DRUDGE, 5.0).transform.unwrap().origin, spot(6.0, 6.0, 0.0).world());
    assert_eq!(replay.main_session().scene_at(replay.cursor_at(Time::MAX)).len(), 2);
}
