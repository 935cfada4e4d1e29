use serde_json::json;

use crate::testing::{DOOR, Object, PLAYER, Story, spot};
use crate::types::{Guid, Severity};

const DRUDGE: Guid = Guid(0x8000_0101);
const KINDS: [&str; 4] = ["through-solid", "walks-on-the-spot", "strays", "physics-error"];

/// The kind, severity and text of each finding on movement.
fn found(story: Story) -> Vec<(&'static str, Severity, String)> {
    let replay = story.replay();
    let findings = replay.findings();
    let ours = findings.iter().filter(|finding| KINDS.contains(&finding.kind.as_str()));
    ours.map(|finding| (finding.kind.as_str(), finding.severity, finding.text.clone())).collect()
}

fn drudge_at(x: f32, y: f32) -> Story {
    Story::new().door(DOOR).create(Object::creature(DRUDGE, "Drudge").at(spot(x, y, 0.0))).at(5.0)
}

#[test]
fn a_report_beyond_a_closed_door_is_noted() {
    let walk = |story: Story| story.at(5.0).walk(spot(100.0, 12.0, 0.0), spot(100.0, 15.0, 0.0));

    let text =
        "Traveller is reported 3.0 m on, through Door 0x7A9B4015, which is closed and solid. This rests on stand-ins.";
    assert_eq!(found(walk(Story::new().door(DOOR))), [("through-solid", Severity::Note, text.to_owned())]);
    assert_eq!(found(walk(Story::new().door(DOOR).at(1.0).use_object(DOOR))), []);
}

#[test]
fn passing_beside_a_door_or_as_an_ethereal_mover_is_no_crossing() {
    let beside = Story::new().door(DOOR).at(5.0).walk(spot(101.5, 12.0, 0.0), spot(101.5, 15.0, 0.0));
    let ghost = drudge_at(100.0, 13.0).set_state(DRUDGE, 0x40C).position(DRUDGE, spot(100.0, 13.0, 0.0));

    assert_eq!(found(beside), []);
    assert_eq!(found(ghost.after(1.0).position(DRUDGE, spot(100.0, 15.0, 0.0))), []);
}

#[test]
fn a_creature_sent_through_a_closed_door_walks_on_the_spot() {
    let sent = |x| drudge_at(x, 20.0).move_to(DRUDGE, spot(x, 13.0, 0.0)).at(30.0);

    let [(kind, severity, text)] = &found(sent(100.0))[..] else { panic!("there is not just one finding") };

    assert_eq!((*kind, *severity), ("walks-on-the-spot", Severity::Note));
    assert!(text.starts_with("Drudge walks on the spot against Door 0x7A9B4015 at "), "{text}");
    assert_eq!(found(sent(105.0)), []);
}

#[test]
fn reports_at_one_place_do_not_hide_a_stall() {
    let start = drudge_at(100.0, 14.7).position(DRUDGE, spot(100.0, 14.7, 180.0)).motion(DRUDGE, "WalkForward");

    let story = (0..20).fold(start, |story, _| story.after(0.5).position(DRUDGE, spot(100.0, 14.7, 180.0)));

    assert_eq!(Vec::from_iter(found(story).iter().map(|it| it.0)), ["walks-on-the-spot"]);
}

#[test]
fn a_creature_that_slides_with_no_command_is_noted_once() {
    let reported = |story: Story, pace: f32| {
        (1..12u8).fold(story, |story, n| story.after(1.0).position(DRUDGE, spot(110.0, pace * f32::from(n), 0.0)))
    };

    let sliding = found(reported(drudge_at(110.0, 0.0), 2.5));

    assert_eq!(Vec::from_iter(sliding.iter().map(|it| (it.0, it.1))), [("strays", Severity::Note)]);
    assert!(sliding[0].2.contains("about 2.5 m from where its commands take it, 4 times"), "{}", sliding[0].2);
    assert_eq!(found(reported(drudge_at(110.0, 0.0).motion(DRUDGE, "WalkForward"), 2.5)), []);
}

#[test]
fn nan_and_a_huge_velocity_are_told_of_once_for_each_entity() {
    let nowhere = |stamp| json!({"guid": DRUDGE, "origin": ["NaN", 0, 0], "position_stamp": stamp});
    let story = drudge_at(110.0, 0.0).server("UpdatePosition", nowhere(1)).server("UpdatePosition", nowhere(2));

    let story = story.server("VectorUpdate", json!({"guid": PLAYER, "velocity": [1e30, 0, 0], "vector_stamp": 1}));

    let texts = Vec::from_iter(found(story).into_iter().map(|it| it.2));
    assert_eq!(
        texts,
        [
            "Drudge cannot be simulated: its origin is not a finite number.",
            "Traveller cannot be simulated: its speed of 1.000e30 is outside the limits of 0 to 1000."
        ]
    );
}
