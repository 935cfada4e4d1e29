//! How the report explains wrong answers. Each client here is the right answers with an edit.

use serde_json::{Map, Value, json};

use super::printed::judge_right_answers;
use super::report::{VerifyReport, overview};
use crate::testing::{DOOR, Object, Story, spot};
use crate::types::Guid;

const DRUDGE: Guid = Guid(0x8000_0101);

/// `edit` gets the time of each probe, and each object of its answer.
fn judge(story: Story, edit: impl Fn(f64, &mut Map<String, Value>)) -> VerifyReport {
    let edit_all = |answer: &mut Value| {
        let time = answer["time"].as_f64().unwrap();
        answer["entities"].as_array_mut().unwrap().iter_mut().for_each(|it| edit(time, it.as_object_mut().unwrap()));
    };
    judge_right_answers(&story.replay(), edit_all).unwrap()
}

fn used_door() -> Story {
    Story::new().at(1.0).door(DOOR).at(3.0).use_object(DOOR)
}

#[track_caller]
fn assert_says(text: impl ToString, phrase: &str) {
    assert!(text.to_string().contains(phrase), "{}", text.to_string());
}

#[test]
fn a_door_that_takes_no_motion_at_all_has_both_mistakes_named() {
    let report = judge(used_door(), |_, door| door["wire_cycle"] = json!("Ready"));

    assert_says(report, "the motion in CreateObject is ignored, and doors never take UpdateMotion");
}

#[test]
fn a_wrong_value_that_no_known_mistake_gives_has_none_named() {
    let report = judge(used_door(), |_, door| door["wire_cycle"] = json!("Crouch"));

    assert!(matches!(&report.differences[..], [only] if only.mistake.is_none()), "{report}");
}

#[test]
fn a_motion_that_is_left_out_is_no_failure_but_is_pointed_out() {
    let report = judge(used_door(), |time, door| door.retain(|key, _| time > 3.0 || key == "guid"));

    assert!(report.differences.is_empty(), "{report}");
    assert_says(overview(&[report]), "though a message had set them; --require wire_cycle");
}

#[test]
fn a_dropped_message_is_blamed_only_for_what_it_would_have_changed() {
    let drudge = Object::creature(DRUDGE, "Drudge").set("physics.position_stamp", 9).at(spot(96.0, 18.0, 0.0));
    let story = Story::new().at(1.0).create(drudge).at(3.0).position(DRUDGE, spot(90.0, 18.0, 0.0));

    let report = judge(story.with("position_stamp", 5), |time, drudge| {
        if time >= 3.0 {
            drudge["origin"] = json!([90, 18, 94]);
            drudge["wire_cycle"] = json!("Crouch");
        }
    });

    let causes =
        Vec::from_iter(report.differences.iter().map(|it| (it.property, it.because.split(',').next().unwrap())));
    assert_eq!(causes, [("origin", "after UpdatePosition"), ("wire_cycle", "because of CreateObject")]);
}

#[test]
fn an_origin_in_another_landblock_is_told_with_its_cell() {
    let report = judge(used_door(), |_, door| door["cell"] = json!("0xB4A90021"));

    assert_says(&report, "in cell 0xB4A90021 at 1.000 s; it should be");
    assert_says(&report, "a known mistake explains these 2: a landblock's offset is wrong");
}
