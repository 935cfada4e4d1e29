//! Movement and its findings with game files: constructed ones, and the corpus's made-up world.

use super::{DRUDGE, state};
use crate::assets::{Assets, build};
use crate::physics::{Blocker, Contact};
use crate::testing::{DOOR, Object, PLAYER, Story, corpus, seconds};
use crate::types::{CellId, Guid, PhysicsState, Position, Severity};
use crate::world::{CauseKind, Replay, Simulated};

/// A wall stands at (60, 60), square to a heading of 340°.
fn place(x: f32, y: f32) -> Position {
    let square = (x / 24.0) as u32 * 8 + (y / 24.0) as u32 + 1;
    Position::facing(CellId(0xA9B4_0000 + square), [x, y, 94.005], 0.0)
}

fn player_at(x: f32, y: f32) -> Story {
    Story::default().enter(Object::player(PLAYER, "Traveller").at(place(x, y)))
}

fn walker(position: Position) -> Object {
    Object::creature(DRUDGE, "Drudge")
        .set("physics.setup", 0x0200_0001)
        .set("physics.motion_table", 0x0900_0001)
        .at(position)
}

fn replay(story: Story) -> Replay {
    let mut replay = story.replay();
    replay.set_assets(Assets::open(&corpus("physics")).unwrap());
    replay
}

fn simulated(replay: &Replay, guid: Guid, time: f64) -> Simulated {
    replay.main_session().simulated_at(guid, replay.cursor_at(seconds(time))).unwrap()
}

fn warnings(replay: &Replay) -> Vec<&'static str> {
    replay.findings().iter().filter(|it| it.severity == Severity::Warning).map(|it| it.kind.as_str()).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn a_wall_stops_a_walker_who_then_walks_on_the_spot() {
    let start = Position::facing(CellId(0xA9B4_0013), [61.0, 57.3, 94.005], 340.0);
    let replay = replay(player_at(20.0, 20.0).create(walker(start)).at(1.0).motion(DRUDGE, "WalkForward").at(9.0));

    let stopped = simulated(&replay, DRUDGE, 6.0);

    assert!(
        matches!(stopped.blocked_by, Some(Blocker::Scenery(_))) && stopped.position.origin[1] < 60.0,
        "{stopped:?}"
    );
    assert_eq!(warnings(&replay), ["walks-on-the-spot"]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_report_through_a_wall_or_a_closed_door_is_a_warning_and_one_past_a_post_is_not() {
    let across = |x, y: f32| {
        let story = player_at(x, y - 1.5).create(Object::door(DOOR).at(place(30.0, 30.0)));
        warnings(&replay(story.at(1.0).walk(place(x, y - 1.5), place(x, y + 1.5))))
    };

    assert_eq!([across(60.0, 60.0), across(30.0, 30.0)], [["through-solid"]; 2]);
    assert!(across(60.0, 108.0).is_empty() && across(40.0, 40.0).is_empty());
}

#[test]
#[ignore = "needs the corpus"]
fn a_door_stays_ethereal_until_whoever_stands_in_it_has_left() {
    let door = Object::door(DOOR).at(place(30.0, 30.0));
    let closed = player_at(30.0, 28.0).create(door).create(walker(place(30.0, 35.0))).at(1.0).motion(DOOR, "On");
    let closed = closed.at(4.0).position(DRUDGE, place(30.0, 30.0)).at(5.0).motion(DOOR, "Off");
    let left = closed.clone().at(12.0).position(DRUDGE, place(30.0, 33.0)).at(14.0).position(DRUDGE, place(30.0, 30.0));
    let [left, set] = [left, closed.at(7.0).set_state(DOOR, 0x0001_0008)].map(replay);
    let is_ethereal = |replay, time| state(replay, DOOR, time).physics_state.unwrap().contains(PhysicsState::ETHEREAL);

    let cause = state(&left, DOOR, 10.0).causes.physics_state.unwrap();

    assert!(cause.is_inferred() && cause.kind == CauseKind::Occupied { occupant: DRUDGE });
    assert_eq!([10.0, 13.0, 15.0].map(|time| is_ethereal(&left, time)), [true, false, false]);
    assert_eq!([6.9, 7.0].map(|time| is_ethereal(&set, time)), [true, false]);
    assert_eq!(left.main_session().incidents(DOOR).iter().filter(|it| it.property() == "doorway").count(), 1);
    assert!(!warnings(&left).contains(&"door-mismatch"));
}

#[test]
#[ignore = "needs the corpus"]
fn a_creature_that_is_created_in_the_air_falls_to_the_land() {
    let aloft = Position { origin: [40.0, 40.0, 99.0], ..place(40.0, 40.0) };

    let replay = replay(player_at(20.0, 20.0).at(1.0).create(walker(aloft)));

    let [falling, landed] = [1.5, 5.0].map(|time| simulated(&replay, DRUDGE, time));
    assert_eq!((falling.contact, landed.contact), (Contact::None, Contact::Walkable));
    assert!((landed.position.origin[2] - 94.0).abs() < 0.01, "{landed:?}");
}

/// The texts of the movement findings for a creature that runs at the constructed world's wall.
fn running_at_the_wall(portal: &[u8], cell: &build::Records) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("client_portal.dat"), portal).unwrap();
    std::fs::write(folder.path().join("client_cell_1.dat"), build::container(2, cell)).unwrap();
    let runner = Object::creature(DRUDGE, "Drudge").at(Position::facing(CellId(0x0102_000A), [35.0, 38.0, 94.0], 0.0));
    let mut replay =
        Story::default().create(runner).at(1.0).motion(DRUDGE, "RunForward").at(9.0).delete(DRUDGE).replay();
    replay.set_assets(Assets::open(folder.path()).unwrap());
    let is_ours = |kind: &str| ["walks-on-the-spot", "physics-error"].contains(&kind);
    replay.findings().iter().filter(|it| is_ours(it.kind.as_str())).map(|it| it.text.clone()).collect()
}

#[test]
fn a_tree_200_deep_blocks_and_one_that_loops_is_a_finding() {
    let [portal, cell] = build::walled_world(200);
    let mut portal = build::container(1, &portal);
    let sound = running_at_the_wall(&portal, &cell);
    build::make_record_loop(&mut portal, build::WALL);

    let looping = running_at_the_wall(&portal, &cell);

    assert!(matches!(&sound[..], [text] if text.contains("on the spot against static object 0x01000010")), "{sound:?}");
    assert!(matches!(&looping[..], [text] if text.contains("0x01000010: its block chain loops")), "{looping:?}");
}
