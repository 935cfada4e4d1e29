//! The client's physics, between the reports.

use serde_json::json;

use super::{DRUDGE, state};
use crate::physics::{Blocker, Contact};
use crate::testing::{DOOR, Object, PLAYER, Story, corpus, seconds, spot};
use crate::types::{Guid, MotionCommand, Position};
use crate::world::{Replay, Simulated, Value};

fn simulated(replay: &Replay, guid: Guid, time: f64) -> Simulated {
    replay.main_session().simulated_at(guid, replay.cursor_at(seconds(time))).expect("it is on the ground")
}

fn drift(replay: &Replay, guid: Guid, time: f64) -> Option<f64> {
    replay.main_session().drift_at(guid, replay.cursor_at(seconds(time))).map(|drift| drift.metres())
}

fn drudge_at(x: f32, y: f32) -> Story {
    Story::default().create(Object::creature(DRUDGE, "Drudge").at(spot(x, y, 0.0)))
}

#[track_caller]
fn assert_near(got: f32, expected: f32, tolerance: f32) {
    assert!((got - expected).abs() <= tolerance, "{got} is not within {tolerance} of {expected}");
}

#[test]
fn the_sample_walker_is_stopped_by_the_door_and_passes_once_it_is_open() {
    let replay = Replay::open(concat!(env!("CARGO_MANIFEST_DIR"), "/captures/blocked-door.pcap")).unwrap();

    let [stopped, through] = [7.0, 12.9].map(|time| simulated(&replay, PLAYER, time));

    assert_eq!((stopped.blocked_by, through.blocked_by), (Some(Blocker::Object(DOOR)), None));
    assert_near(stopped.position.origin[1], 13.5, 0.05);
    assert_near(through.position.origin[1], 15.8, 0.05);
    assert!([3.0, 4.0, 5.0, 8.0, 13.0, 13.5].into_iter().all(|time| drift(&replay, PLAYER, time).unwrap() < 0.1));
}

#[test]
fn a_door_is_met_with_the_flags_that_it_has_at_each_step() {
    let story = drudge_at(100.0, 8.0).door(DOOR).at(1.0).motion(DRUDGE, "WalkForward");
    let north_after_opening_at =
        |time| simulated(&story.clone().at(time).motion(DOOR, "On").replay(), DRUDGE, 5.0).position.origin[1];

    assert_near(north_after_opening_at(2.5), 18.16, 0.1);
    // Once it has been stopped head on, it stays stopped.
    assert_near(north_after_opening_at(3.5), 13.5, 0.1);
}

#[test]
fn another_creature_blocks_where_it_was_reported_unless_the_mover_starts_inside_it() {
    let other = Guid(DRUDGE.0 + 1);
    let walk_towards = |y| {
        let story = drudge_at(100.0, 8.0).create(Object::creature(other, "Other").at(spot(100.0, y, 0.0)));
        simulated(&story.at(1.0).motion(other, "RunForward").motion(DRUDGE, "WalkForward").replay(), DRUDGE, 4.0)
    };

    assert_eq!(walk_towards(11.0).blocked_by, Some(Blocker::Object(other)));
    assert_near(walk_towards(8.2).position.origin[1], 15.62, 0.1);
}

#[test]
fn a_jump_rises_is_drawn_falling_and_lands_where_it_took_off() {
    let jump = json!({"position": spot(100.0, 12.0, 90.0), "velocity": [0.0, 2.0, 4.9]});
    let echo = |story: Story| story.after(0.2).velocity(PLAYER, [2.0, 0.0, 4.9]);
    let replay = echo(Story::new().at(1.0).client("Jump", jump)).replay();

    let [top, landed] = [1.5, 5.0].map(|time| simulated(&replay, PLAYER, time));

    assert_eq!((top.contact, landed.contact), (Contact::None, Contact::Walkable));
    assert_near(top.position.origin[0], 101.0, 0.1);
    assert_near(top.position.origin[2], 95.225, 0.03);
    assert_near(landed.position.origin[2], 94.0, 0.01);
    let player = state(&replay, PLAYER, 1.5);
    assert_eq!(
        (player.drawn_sequencer().cycle(), player.cycle),
        (Some(MotionCommand::FALLING), Some(MotionCommand::READY))
    );
}

#[test]
fn the_same_velocity_twice_is_two_jumps() {
    let hop = |story: Story| story.after(3.0).velocity(DRUDGE, [0.0, 0.0, 4.9]);

    let replay = hop(hop(drudge_at(100.0, 0.0))).replay();

    let contacts = [3.5, 5.5, 6.5].map(|time| simulated(&replay, DRUDGE, time).contact);
    assert_eq!(contacts, [Contact::None, Contact::Walkable, Contact::None]);
}

#[test]
fn a_runner_coasts_to_a_stop() {
    let replay = drudge_at(100.0, 0.0).motion(DRUDGE, "RunForward").at(1.0).motion(DRUDGE, "Ready").replay();

    let [told, stopped] = [1.0, 5.0].map(|time| simulated(&replay, DRUDGE, time).position.origin[1]);

    assert_near(stopped - told, 0.79, 0.05);
}

#[test]
fn a_move_to_goes_on_through_its_reports() {
    let story = drudge_at(100.0, 0.0).at(1.0).move_to(DRUDGE, spot(100.0, 10.0, 0.0));
    let report = |story: Story, n: u8| story.after(0.2).position(DRUDGE, spot(100.0, 0.508 * f32::from(n), 0.0));

    let replay = (1..=10).fold(story, report).replay();

    assert!(drift(&replay, DRUDGE, 3.0).unwrap() < 0.1);
    assert_near(simulated(&replay, DRUDGE, 60.0).position.origin[1], 10.0, 0.15);
}

#[test]
fn a_report_wins_and_a_teleport_has_no_drift() {
    let story = drudge_at(100.0, 0.0).at(1.0).position(DRUDGE, spot(103.0, 4.0, 0.0));

    let replay = story.at(2.0).position(DRUDGE, spot(110.0, 4.0, 0.0)).with("teleport_stamp", 1).replay();

    assert_eq!([0.0, 1.0, 2.0].map(|time| drift(&replay, DRUDGE, time)), [None, Some(5.0), None]);
    assert_eq!(simulated(&replay, DRUDGE, 1.5).position, spot(103.0, 4.0, 0.0));
}

#[test]
fn rest_takes_no_steps_and_an_endless_walk_takes_a_bounded_number() {
    let steps = |story: Story| {
        let replay = story.replay();
        replay.main_session().steps_at(DRUDGE, replay.cursor_at(seconds(1e6))).len()
    };

    assert!(steps(drudge_at(100.0, 0.0).at(5000.0).motion(DRUDGE, "Crouch")) < 5);
    assert!(steps(drudge_at(100.0, 0.0).motion(DRUDGE, "WalkForward")) < 3610);
}

#[test]
fn a_creature_that_is_never_reported_again_still_turns_after_many_commands() {
    let start = drudge_at(100.0, 0.0).create(Object::door(DOOR).at(spot(110.0, 0.0, 0.0)));
    let start = start.create(Object::creature(PLAYER, "West").at(spot(90.0, 0.0, 0.0)));
    let turn = |story: Story, n: usize| story.after(5.0).turn_to(DRUDGE, [PLAYER, DOOR][n % 2]);

    let replay = (0..200).fold(start, turn).replay();

    assert_near(simulated(&replay, DRUDGE, 1005.0).position.heading(), 90.0, 0.1);
}

#[test]
fn a_huge_velocity_stops_the_simulation_until_the_next_report() {
    let story = drudge_at(100.0, 0.0).at(1.0).velocity(DRUDGE, [1e20, 0.0, 0.0]);

    let replay = story.at(3.0).position(DRUDGE, spot(100.0, 1.0, 0.0)).replay();

    let stopped = simulated(&replay, DRUDGE, 2.0);
    assert!(stopped.error.unwrap().to_string().contains("speed"));
    assert_eq!((stopped.position, simulated(&replay, DRUDGE, 4.0).error), (spot(100.0, 0.0, 0.0), None));
}

#[test]
#[ignore = "needs the corpus"]
fn the_academy_player_is_followed_closely_and_its_jump_leaves_the_ground() {
    let replay = Replay::open(corpus("captures/retail-academy.pcap")).unwrap();
    let session = replay.main_session();
    let player = session.player_at(replay.cursor_at(replay.end())).unwrap();
    let has_moved = |from: Position, to: Position| from.world().distance(to.world()) > 0.3;

    let mut drifts = Vec::from_iter(session.changes(player).into_iter().filter_map(|change| {
        let (Some(Value::Position(from)), Value::Position(to)) = (change.from, change.to) else { return None };
        session.drift_at(player, change.cause.at).filter(|_| has_moved(from, to)).map(|drift| drift.metres())
    }));

    drifts.sort_by(f64::total_cmp);
    let [median, ninth_decile] = [5, 9].map(|tenths| drifts[drifts.len() * tenths / 10]);
    assert!(drifts.len() > 500 && median <= 0.2 && ninth_decile <= 0.85, "{}: {median}, {ninth_decile}", drifts.len());
    println!("{} reports: median {median:.3} m, nine in ten within {ninth_decile:.3} m", drifts.len());
    let [before, aloft] = [498.0, 498.3].map(|time| simulated(&replay, player, time));
    assert_eq!((before.contact, aloft.contact), (Contact::Walkable, Contact::None));
    assert!(aloft.position.origin[2] > before.position.origin[2] + 0.2);
    let is_ours = |kind: &str| ["through-solid", "walks-on-the-spot", "strays", "physics-error"].contains(&kind);
    assert!(replay.findings().iter().all(|it| it.severity == crate::Severity::Note || !is_ours(it.kind.as_str())));
}
