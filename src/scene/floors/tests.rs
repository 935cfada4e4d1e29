use glam::ivec2;

use super::tiles::Tiles;
use super::*;
use crate::scene::tests::{THING, drawn, scene_of};
use crate::testing::fight::{DRUDGE, KEEPER, cellar_fight};
use crate::testing::{Object, PLAYER, Story, spot};
use crate::types::Position;

const DUNGEON: [u8; 2] = [0x01, 0xF0];

fn tiles_of(story: Story, block: [u8; 2]) -> Tiles {
    Tiles::of(&Footprints::of(story.replay().main_session()).blocks[&block])
}

#[test]
fn there_is_a_floor_in_rooms_and_on_the_ramp_between_them_and_nowhere_else() {
    let tiles = tiles_of(cellar_fight(), DUNGEON);
    let height = |x, y, near| tiles.at(ivec2(x, y), near).map(|tile| tile.height);

    assert_eq!(height(23, -42, 6.0), Some(6.0), "a corner of the hall that nobody trod");
    assert_eq!(height(27, -16, 0.0), Some(0.0), "a corner of the cellar");
    assert!(height(20, -30, 3.0).is_some_and(|height| (height - 3.0).abs() < 0.7), "half way down the ramp");
    assert_eq!([height(30, -30, 0.0), height(20, -40, 0.0)], [None, None]);
}

#[test]
fn jumps_items_and_nonsense_leave_no_floor() {
    let raised = |x, y, metres: f32| Position { origin: [x, y, 94.0 + metres], ..spot(x, y, 0.0) };
    let mut story = Story::new()
        .create(Object::item(THING, "Sign").at(spot(150.0, 50.0, 0.0)))
        .create(Object::creature(KEEPER, "Lost").at(spot(1e30, 50.0, 0.0)))
        .create(Object::creature(DRUDGE, "Drudge").at(spot(50.0, 50.0, 0.0)));
    for (x, metres) in [(52.0, 2.5), (54.0, 3.0), (56.0, 0.0)] {
        story = story.after(0.4).position(DRUDGE, raised(x, 50.0, metres));
        story = if metres > 0.0 { story.with("flags", 0) } else { story };
    }

    let tiles = tiles_of(story, [0xA9, 0xB4]);

    assert!(tiles.at(ivec2(53, 50), 94.0).is_some());
    assert!(tiles.in_order().iter().all(|(square, tile)| tile.height == 94.0 && square.x < 110));
}

#[test]
fn other_storeys_are_dimmed_with_those_on_them() {
    let replay = cellar_fight().replay();
    for (time, here, elsewhere, floor) in [(3.0, KEEPER, DRUDGE, 6.0), (17.0, DRUDGE, KEEPER, 0.0)] {
        let scene = scene_of(&replay, PLAYER, time, |_| ());

        assert_eq!([here, elsewhere].map(|guid| drawn(&scene, guid).unwrap().is_dimmed), [false, true]);
        let floors = Vec::from_iter(scene.props.iter().filter(|prop| prop.role == DrawRole::Land));
        let away = |prop: &PlacedModel| (prop.model.bounds.min.z - floor).abs();
        assert!(floors.iter().any(|prop| prop.opacity == 1.0 && away(prop) < 1.2));
        assert!(floors.iter().filter(|prop| away(prop) > 4.0).map(|prop| prop.opacity).reduce(f32::max) < Some(0.5));
    }
}

#[test]
fn the_route_is_broken_by_a_teleport_and_is_the_same_however_it_is_gathered() {
    let far = Position { cell: CellId(0x0102_0001), ..spot(10.0, 10.0, 0.0) };
    let walked = Story::new().at(1.0).walk(spot(100.0, 12.0, 0.0), spot(100.0, 18.0, 0.0));
    let replay = walked.at(9.0).walk(far, far).replay();
    let session = replay.main_session();
    let mut survey = FootprintSurvey::default();
    while survey.advance(session, 1) {}

    let route = survey.finish().route;

    assert_eq!(Vec::from_iter(route.iter().map(|point| point.is_joined)), [false, true, true, false]);
    assert_eq!(route, Footprints::of(session).route);
}
