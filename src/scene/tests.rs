//! Scenes built from stories, with stand-ins and no OpenGL.

use glam::{Vec2, Vec3, vec2};
use serde_json::json;

use super::picture::{DrawRole, DrawnEntity};
use super::*;
use crate::testing::{DOOR, Object, PLAYER, Story, seconds, spot};
use crate::types::Guid;
use crate::world::Replay;

const SIZE: Vec2 = vec2(800.0, 600.0);
pub(super) const THING: Guid = Guid(0x8000_0001);

/// The scene with one entity framed and selected, after `adjust` has changed the view.
pub(super) fn scene_of(replay: &Replay, subject: Guid, time: f64, adjust: impl FnOnce(&mut View)) -> Scene {
    let session = replay.main_session();
    let cursor = replay.cursor_at(seconds(time));
    let moment = Moment { session, cursor, entities: &session.scene_in_play(cursor) };
    let mut stage = Stage::blocking();
    let mut view = View { camera: stage.aim(&moment, subject).unwrap(), selected: Some(subject), ..View::default() };
    adjust(&mut view);
    stage.scene(&moment, &view)
}

pub(super) fn drawn(scene: &Scene, guid: Guid) -> Option<&DrawnEntity> {
    scene.entities.iter().find(|drawn| drawn.guid == guid)
}

fn level_from(heading: f32) -> impl FnOnce(&mut View) {
    move |view| (view.camera.heading, view.camera.pitch) = (heading, 0.0)
}

#[test]
fn a_click_picks_the_nearest_posed_part() {
    let replay = Story::new().door(DOOR).at(10.0).use_object(DOOR).replay();
    let pick = |time, heading| scene_of(&replay, DOOR, time, level_from(heading)).pick(SIZE / 2.0, SIZE);

    assert_eq!(pick(5.0, 0.0), Some(PLAYER));
    assert_eq!(pick(5.0, 180.0), Some(DOOR));
    assert_eq!(pick(15.0, 180.0), Some(PLAYER), "through the open doorway");
    assert_eq!(scene_of(&replay, DOOR, 5.0, |_| ()).pick(Vec2::ZERO, SIZE), None);
}

#[test]
fn labels_are_above_their_models_and_nearest_first() {
    let far_behind = Object::item(THING, "Apple").at(spot(100.0, -50.0, 0.0));
    let replay = Story::new().door(DOOR).create(far_behind).replay();

    let labels =
        scene_of(&replay, DOOR, 1.0, |view| (view.camera.heading, view.camera.distance) = (0.0, 9.0)).labels(SIZE);

    assert_eq!(labels.iter().map(|label| label.guid).collect::<Vec<_>>(), [PLAYER, DOOR]);
    assert!((labels[1].at.x - 400.0).abs() < 1.0 && labels[1].at.y < 200.0, "{}", labels[1].at);
}

#[test]
fn a_door_is_framed_from_the_players_side_with_the_player_out_of_the_way() {
    for (x, y) in [(100.0, 13.0), (100.0, 15.0), (101.0, 12.6)] {
        let replay =
            Story::default().enter(Object::player(PLAYER, "Traveller").at(spot(x, y, 0.0))).door(DOOR).replay();

        let scene = scene_of(&replay, DOOR, 1.0, |_| ());

        assert!(scene.camera.eye().y * (y - 14.0) > 0.0, "player at {x}, {y}");
        assert_eq!(scene.pick(SIZE / 2.0, SIZE), Some(DOOR), "player at {x}, {y}");
    }
}

#[test]
fn nodraw_and_hidden_leave_only_the_selections_ring() {
    for state in [0x20, 0x4000] {
        let replay = Story::new().door(DOOR).at(1.0).set_state(DOOR, state).replay();

        let selected = scene_of(&replay, DOOR, 2.0, |_| ());
        let unselected = scene_of(&replay, DOOR, 2.0, |view| view.selected = None);

        assert!([&selected, &unselected].iter().all(|scene| drawn(scene, DOOR).unwrap().parts.is_empty()));
        let marks = |scene: &Scene| scene.props.iter().filter(|placed| placed.role == DrawRole::Mark).count();
        assert_eq!(marks(&selected), marks(&unselected) + 1);
    }
}

#[test]
fn scale_and_translucency_come_from_the_description() {
    let replay =
        Story::new().create(Object::door(DOOR).set("physics.scale", 2.0).set("physics.translucency", 0.75)).replay();

    let scene = scene_of(&replay, DOOR, 1.0, |_| ());

    let door = drawn(&scene, DOOR).unwrap();
    assert!((door.bounds.size().z - 2.0 * 2.64).abs() < 0.01 && door.parts.iter().all(|part| part.opacity == 0.25));
}

#[test]
fn a_held_item_is_in_the_right_hand_and_hides_with_its_holder() {
    let wield = json!({"parent": PLAYER, "guid": THING, "attachment_point": 1, "placement": 1, "position_stamp": 1});
    let story = Story::new().create(Object::item(THING, "Sword")).at(1.0).server("ParentEvent", wield);
    let replay = story.at(3.0).set_state(PLAYER, 0x4000).replay();

    let scene = scene_of(&replay, PLAYER, 2.0, |_| ());

    let sword = drawn(&scene, THING).unwrap();
    let hand = Vec3::from(sword.parts[0].transform.translation) - Vec3::Z * scene.floor;
    assert!(hand.abs_diff_eq(Vec3::new(0.3, 0.05, 0.85), 0.1), "{hand}");
    assert!(!sword.ethereal && sword.label.is_none());
    assert!(drawn(&scene_of(&replay, PLAYER, 4.0, |_| ()), THING).is_none());
}

#[test]
fn all_of_a_chain_of_holders_that_is_in_the_scene_is_drawn() {
    let chain = Vec::from_iter((0..10).map(|link| Guid(THING.0 + link)));
    let mut story = Story::new();
    for (&guid, holder) in chain.iter().zip([PLAYER].iter().chain(&chain)) {
        let wield = json!({"parent": holder, "guid": guid, "attachment_point": 1, "placement": 1, "position_stamp": 1});
        story = story.create(Object::creature(guid, "Acrobat")).server("ParentEvent", wield);
    }
    let replay = story.replay();

    let scene = scene_of(&replay, PLAYER, 2.0, |_| ());

    let in_scene = replay.main_session().guids_in_scene(replay.cursor_at(seconds(2.0)));
    assert_eq!(in_scene[1..], chain[..7]);
    assert_eq!(Vec::from_iter(scene.entities.iter().map(|drawn| drawn.guid)), in_scene);
}

#[test]
fn numbers_that_are_not_finite_never_reach_the_scene() {
    let mut story = Story::new();
    let paths = ["physics.scale", "physics.translucency", "description.use_radius", "physics.position.origin"];
    let cases = paths
        .into_iter()
        .flat_map(|path| [json!("NaN"), json!("Infinity"), json!(3e38), json!(-1.0), json!(0.0)].map(|n| (path, n)));
    for (guid, (path, number)) in (THING.0..).zip(cases) {
        let value = if path.ends_with("origin") { json!([number, 14.0, number]) } else { number };
        story = story.create(Object::door(Guid(guid)).set(path, value));
    }
    let replay = story.replay();
    let every_overlay = |view: &mut View| {
        <Overlay as clap::ValueEnum>::value_variants().iter().for_each(|&overlay| view.overlays.set(overlay, true));
    };

    let scene = scene_of(&replay, PLAYER, 1.0, every_overlay);

    let placed = scene.entities.iter().flat_map(|drawn| &drawn.parts).chain(&scene.props);
    assert!(placed.into_iter().all(|placed| placed.transform.is_finite() && placed.opacity.is_finite()));
    assert!(scene.lines.iter().all(|line| line.from.is_finite() && line.to.is_finite()));
    assert!(scene.labels(SIZE).iter().all(|label| label.at.is_finite()));
    assert!(scene == scene.clone() && scene.entities.len() > 10, "a NaN is unequal to itself");
}

#[test]
fn collision_shapes_turn_from_red_to_blue_with_ethereal() {
    let replay = Story::new().door(DOOR).at(10.0).use_object(DOOR).replay();
    let has_blue = |time| {
        let lines = scene_of(&replay, DOOR, time, |view| view.overlays.set(Overlay::Collision, true)).lines;
        assert!(lines.iter().any(|line| line.colour == colours::SOLID));
        lines.iter().any(|line| line.colour == colours::ETHEREAL)
    };

    assert_eq!([5.0, 15.0, 45.0].map(has_blue), [false, true, false]);
}

#[test]
fn a_moveto_is_drawn_to_its_goal_while_it_lasts() {
    let story = Story::new().create(Object::creature(THING, "Drudge")).at(1.0).move_to(THING, spot(106.0, 14.0, 0.0));
    let replay = story.at(60.0).motion(THING, "Ready").replay();
    let goal = |time| {
        let scene = scene_of(&replay, THING, time, |view| view.overlays.set(Overlay::Targets, true));
        scene.lines.first().map(|line| scene.camera.target + line.to.as_dvec3())
    };

    assert!(goal(1.5).unwrap().distance(spot(106.0, 14.0, 0.0).world()) < 0.1);
    assert_eq!([goal(0.5), goal(61.0)], [None; 2]);
}
