//! Scenes built with DAT files: constructed ones, and the corpus's.

use std::sync::{Arc, mpsc};

use glam::Vec3;
use serde_json::json;

use super::model::{Blending, Material};
use super::picture::{Backdrop, DrawRole};
use super::tests::{THING, drawn, scene_of};
use super::*;
use crate::assets::{Assets, build};
use crate::testing::{DOOR, Object, PLAYER, Story, corpus, seconds, spot};
use crate::types::{CellId, Position};
use crate::world::Replay;

fn with(assets: Arc<Assets>, story: Story) -> Replay {
    let mut replay = story.replay();
    replay.set_assets(assets);
    replay
}

/// The constructed files' one Setup, a square that slides, in a cell of their one landblock.
fn slider(cell: u32) -> Object {
    let door = Object::door(DOOR).set("physics.setup", 0x0200_0001).set("physics.motion_table", 0x0900_0001);
    door.at(Position::facing(CellId(cell), [10.0, 2.0, 94.0], 0.0))
}

/// Replays a story with the constructed files, after `edit` has changed their records.
fn constructed(story: Story, edit: impl Fn(&mut build::Records)) -> (Replay, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    for (data_set, name, mut records) in
        [(1, "client_portal.dat", build::portal(30.0)), (2, "client_cell_1.dat", build::cell())]
    {
        edit(&mut records);
        std::fs::write(folder.path().join(name), build::container(data_set, &records)).unwrap();
    }
    (with(Assets::open(folder.path()).unwrap(), story), folder)
}

fn without(id: u32) -> impl Fn(&mut build::Records) {
    move |records| records.retain(|record| record.0 != id)
}

/// Adds a record, or replaces the one with its id.
fn put(records: &mut build::Records, record: (u32, Vec<u8>)) {
    without(record.0)(records);
    records.push(record);
    records.sort();
}

fn roles(scene: &Scene) -> Vec<DrawRole> {
    let roles = scene.props.iter().map(|placed| placed.role);
    roles.filter(|&role| role != DrawRole::Mark).collect()
}

#[test]
fn a_two_sided_polygon_has_a_batch_for_each_surface() {
    let (replay, _folder) = constructed(Story::default().create(slider(0x0102_0001)), |_| ());

    let scene = scene_of(&replay, DOOR, 1.0, |_| ());

    let batches = &drawn(&scene, DOOR).unwrap().parts[0].model.batches;
    let sides: Vec<_> = batches.iter().map(|batch| (batch.blending, batch.normals[0][2], batch.colours[0])).collect();
    assert_eq!(sides, [(Blending::Cutout, 1.0, [255; 4]), (Blending::Blended, -1.0, [0x10, 0x20, 0x30, 128])]);
}

/// The square is 2 m wide, so its texture fits twice. The texture's left half is a hole, and its right half is red.
fn scene_with_wrap_bits(wrap_bits: u8) -> Scene {
    let edit = |records: &mut _| put(records, build::gfx_obj(0x0100_0002, 2.0, wrap_bits, 0));
    let above_the_land = Position::facing(CellId(0x0102_0001), [10.0, 8.0, 95.0], 0.0);
    let (replay, _folder) = constructed(Story::default().create(slider(0x0102_0001).at(above_the_land)), edit);
    scene_of(&replay, DOOR, 1.0, |view| {
        view.camera.pitch = 80.0;
        view.camera.distance = 10.0;
    })
}

#[test]
fn entities_and_scenery_wrap_a_texture_only_with_the_polygons_bit() {
    for (wrap_bits, wraps) in [(0, false), (1, true), (2, false)] {
        let scene = scene_with_wrap_bits(wrap_bits);

        let front_wraps = |role| {
            let mut all = scene.entities[0].parts.iter().chain(&scene.props);
            all.find(|placed| placed.role == role).unwrap().model.batches[0].wraps
        };
        assert_eq!([DrawRole::Part, DrawRole::Outdoors].map(front_wraps), [wraps; 2]);
        assert!(front_wraps(DrawRole::Land));
    }
}

#[test]
#[ignore = "needs OpenGL"]
fn a_clamped_texture_stretches_its_edge_where_a_wrapping_one_repeats() {
    let [clamped, wrapping] = [0, 1].map(|wrap_bits| {
        let mut scene = scene_with_wrap_bits(wrap_bits);
        scene.props.clear();
        let picture = with_canvas(|canvas| canvas.draw(&scene, [200, 200]).unwrap()).unwrap();
        picture.pixels().filter(|pixel| pixel[0] > 150 && pixel[2] < 80).count() as f32
    });

    // Clamped, the last three quarters are red. Wrapping, the second and the fourth are.
    assert!((clamped / wrapping - 1.5).abs() < 0.15, "{clamped} and {wrapping} red pixels");
}

#[test]
fn a_missing_texture_is_a_plain_colour_and_a_missing_mesh_a_stand_in() {
    let parts = |missing: &[u32]| {
        let edit = |records: &mut _| missing.iter().for_each(|&id| without(id)(records));
        let (replay, _folder) = constructed(Story::default().create(slider(0x0102_0001)), edit);
        drawn(&scene_of(&replay, DOOR, 1.0, |_| ()), DOOR).unwrap().parts.clone()
    };

    let front = &parts(&[0x0600_0001])[0].model.batches[0];
    assert!(front.texture.is_none() && front.colours[0] == Material::MISSING.colour);
    assert_eq!(parts(&[0x0100_0001, 0x0100_0002]).len(), 3, "the stand-in door's frame, leaf and handle");
}

#[test]
fn a_palette_swap_recolours_only_a_part_with_the_base_palette() {
    let colour = |base: u32| {
        let swap = json!({"base_palette": base, "palettes": [{"palette": 0x0400_0002, "offset": 1, "length": 1}]});
        let (replay, _folder) =
            constructed(Story::default().create(slider(0x0102_0001).set("appearance", swap)), |_| ());
        let scene = scene_of(&replay, DOOR, 1.0, |_| ());
        drawn(&scene, DOOR).unwrap().parts[0].model.batches[0].texture.as_ref().unwrap().rgba[4..].to_vec()
    };

    assert_eq!([colour(0x0400_0001), colour(0x0400_0002)], [[0, 0, 255, 255], [255, 0, 0, 255]]);
}

#[test]
fn a_parts_base_palette_is_fixed_before_its_textures_are_swapped() {
    const RED_PALETTE: u32 = 0x0400_0001;
    const BLUE_PALETTE: u32 = 0x0400_0002;
    let add_blue_texture = |records: &mut build::Records| {
        let (id, mut pixels) = build::render_surface(0x0600_0003, [1, 1], 41, &[8]);
        pixels.splice(pixels.len() - 4.., BLUE_PALETTE.to_le_bytes());
        put(records, (id, pixels));
        put(records, build::surface_texture(0x0500_0002, &[id]));
    };
    let colour = |base: u32, red_from: u8| {
        let appearance = json!({
            "base_palette": base,
            "palettes": [{"palette": RED_PALETTE, "offset": red_from, "length": 1}],
            "textures": [{"part": 0, "old": 0x0500_0001, "new": 0x0500_0002}],
        });
        let story = Story::default().create(slider(0x0102_0001).set("appearance", appearance));
        let (replay, _folder) = constructed(story, add_blue_texture);
        let scene = scene_of(&replay, DOOR, 1.0, |_| ());
        drawn(&scene, DOOR).unwrap().parts[0].model.batches[0].texture.as_ref().unwrap().rgba.clone()
    };

    assert_eq!(colour(RED_PALETTE, 0), [255, 0, 0, 255], "the old texture has the base palette, so it applies");
    assert_eq!(colour(BLUE_PALETTE, 1), [0, 0, 255, 255], "only the new texture has it, so it does not apply");
}

#[test]
fn a_replaceobject_hook_changes_the_mesh() {
    let story = Story::default().create(slider(0x0102_0001)).at(1.0).motion(DOOR, "On");
    let (replay, _folder) = constructed(story, without(0x1100_0001));
    let width = |time| drawn(&scene_of(&replay, DOOR, time, |_| ()), DOOR).unwrap().bounds.size().x.round();

    assert_eq!([0.5, 2.0].map(width), [1.0, 2.0]);
}

#[test]
fn the_focus_decides_between_the_open_air_a_room_a_dungeon_and_the_grid() {
    let surroundings = |cell, is_dungeon: bool| {
        let bury = |records: &mut build::Records| {
            records.iter_mut().filter(|record| is_dungeon && record.0 == 0x0102_0100).for_each(|room| room.1[4] &= !1);
        };
        let (replay, _folder) = constructed(Story::default().create(slider(cell)), bury);
        let scene = scene_of(&replay, DOOR, 1.0, |_| ());
        let has_roof_off = scene.cut.is_some_and(|cut| cut.removes(Vec3::Z * 5.0));
        (scene.backdrop, roles(&scene), has_roof_off)
    };

    assert_eq!(
        surroundings(0x0102_0001, false),
        (Backdrop::Sky, vec![DrawRole::Land, DrawRole::Outdoors, DrawRole::Indoors], false)
    );
    assert_eq!(
        surroundings(0x0102_0100, false),
        (Backdrop::Sky, vec![DrawRole::Land, DrawRole::Indoors, DrawRole::Indoors], true)
    );
    assert_eq!(surroundings(0x0102_0100, true), (Backdrop::Void, vec![DrawRole::Indoors], true));
    assert_eq!(surroundings(0x0909_0001, false), (Backdrop::Grid, vec![DrawRole::Land], false), "an inferred floor");
}

#[test]
fn the_land_over_a_cellar_is_left_out() {
    let below = Position::facing(CellId(0x0102_0100), [10.0, 2.0, 90.0], 0.0);
    let (replay, _folder) = constructed(Story::default().create(slider(0x0102_0100).at(below)), |_| ());

    let scene = scene_of(&replay, DOOR, 1.0, |_| ());

    assert!(scene.backdrop == Backdrop::Void && !roles(&scene).contains(&DrawRole::Land));
}

/// Overwrites the start of a record.
fn with_words(id: u32, words: &[u32]) -> impl Fn(&mut build::Records) {
    move |records| {
        let Some((_, bytes)) = records.iter_mut().find(|record| record.0 == id) else { return };
        let words = Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
        bytes.splice(..words.len().min(bytes.len()), words);
    }
}

#[test]
fn a_surfaces_flags_decide_how_its_textures_alpha_counts() {
    let front = |flags: u32| {
        let (replay, _folder) =
            constructed(Story::default().create(slider(0x0102_0001)), with_words(0x0800_0001, &[flags]));
        let scene = scene_of(&replay, DOOR, 1.0, |_| ());
        let batch = &drawn(&scene, DOOR).unwrap().parts[0].model.batches[0];
        (batch.blending, batch.texture.as_ref().unwrap().rgba[7])
    };

    let expected =
        [(Blending::Opaque, 255), (Blending::Blended, 255), (Blending::Blended, 255), (Blending::Blended, 0)];
    assert_eq!([0x2, 0x12, 0x102, 0x202].map(front), expected);
}

#[test]
fn a_still_object_needs_no_table_and_an_editors_marker_is_not_drawn() {
    let triangles = |edit: &dyn Fn(&mut build::Records)| {
        let bystander = Object::chest(DOOR).at(Position::facing(CellId(0x0102_0001), [10.0, 2.0, 94.0], 0.0));
        let (replay, _folder) = constructed(Story::default().create(bystander), edit);
        let scene = scene_of(&replay, DOOR, 1.0, |_| ());
        let outdoors = scene.props.iter().filter(|placed| placed.role == DrawRole::Outdoors);
        outdoors.flat_map(|placed| &placed.model.batches).map(|batch| batch.indices.len() / 3).sum::<usize>()
    };
    let marker = [0x1100_0001, 2, 0x0100_0002, 1, 0, 0, 0, 0, 1, 0, 0, f32::MAX.to_bits()];

    assert_eq!([triangles(&|_| ()), triangles(&without(0x0900_0001))], [6, 6]);
    assert_eq!(triangles(&with_words(0x1100_0001, &marker)), 0);
}

#[test]
fn a_degrade_mode_turns_entities_and_scenery_towards_the_viewer() {
    // The axis of the part that follows the viewer, and the one that it turns about.
    for (mode, follows, kept) in [(2, Vec3::Y, None), (4, Vec3::X, Some(Vec3::Y)), (5, Vec3::Y, Some(Vec3::Z))] {
        let story = Story::default().create(slider(0x0102_0001));
        let (replay, _folder) = constructed(story, |records| put(records, build::degrade_table(mode)));
        for heading in [70.0, 200.0] {
            let scene = scene_of(&replay, DOOR, 1.0, |view| view.camera.heading = heading);

            let all = scene.entities[0].parts.iter().chain(&scene.props);
            let turned: Vec<_> = all.filter(|placed| placed.model.billboard.is_some()).collect();
            let roles: Vec<_> = turned.iter().map(|placed| placed.role).collect();
            assert_eq!(roles, [DrawRole::Part, DrawRole::Outdoors, DrawRole::Outdoors, DrawRole::Indoors]);
            for placed in turned {
                let sight = Vec3::from(placed.transform.translation) - scene.camera.eye();
                let expected = kept.map_or(sight, |axis| sight.reject_from(axis)).normalize();
                let actual = placed.transform.transform_vector3(follows).normalize();
                assert!(actual.abs_diff_eq(expected, 1e-4), "mode {mode}: {actual} is not {expected}");
            }
        }
    }
}

#[test]
fn other_degrade_modes_leave_a_part_as_it_is_posed() {
    for mode in [0, 1, 6] {
        let story = Story::default().create(slider(0x0102_0001));
        let (replay, _folder) = constructed(story, |records| put(records, build::degrade_table(mode)));

        let scene = scene_of(&replay, DOOR, 1.0, |view| view.camera.heading = 70.0);

        assert!(scene.entities[0].parts[0].transform.transform_vector3(Vec3::Y).abs_diff_eq(Vec3::Y, 1e-5));
    }
}

#[test]
fn a_stage_that_never_waits_ends_with_the_whole_scene() {
    let (replay, _folder) = constructed(Story::default().create(slider(0x0102_0100)), |_| ());
    let whole = scene_of(&replay, DOOR, 1.0, |_| ());
    let session = replay.main_session();
    let cursor = replay.cursor_at(seconds(1.0));
    let moment = Moment { session, cursor, entities: &session.scene_in_play(cursor) };
    let view = View { camera: whole.camera, ..View::default() };
    let (wake, woken) = mpsc::channel();
    let mut stage = Stage::new(move || wake.send(()).unwrap_or_default());

    let mut scene = stage.scene(&moment, &view);
    while stage.is_loading() {
        woken.recv().unwrap();
        scene = stage.scene(&moment, &view);
    }

    assert_eq!((roles(&scene), drawn(&scene, DOOR).unwrap().parts.len()), (roles(&whole), 1));
}

fn with_corpus(story: Story) -> Replay {
    with(Assets::open(&corpus("dat")).unwrap(), story)
}

#[test]
#[ignore = "needs the corpus"]
fn the_statue_is_crouched_at_three_and_a_half_times_its_size() {
    let mut replay = Replay::open(corpus("captures/door-use.pcap")).unwrap();
    replay.set_assets(Assets::open(&corpus("dat")).unwrap());
    let crouching = with_corpus(Story::new().create(Object::creature(THING, "Drudge").holding("HandCombat", "Crouch")));
    let height = |replay, guid| drawn(&scene_of(replay, guid, 2.0, |_| ()), guid).unwrap().bounds.size().z;

    let statue = height(&replay, crate::types::Guid(0x7A9B_4030)) / 3.5;

    assert!((statue - height(&crouching, THING)).abs() < 0.03);
    assert!(statue < 0.9 * height(&replay, crate::types::Guid(0x8000_0101)));
}

#[test]
#[ignore = "needs the corpus"]
fn an_objdesc_swaps_one_part_and_one_texture_and_passes_over_missing_records() {
    let swaps = json!({
        "parts": [{"part": 16, "model": 0x0100_4400}, {"part": 0, "model": 0x0100_7777}],
        "textures": [{"part": 1, "old": 0x0500_0101, "new": 0x0500_7777}],
    });
    let other = Object::player(THING, "Other").at(spot(102.0, 12.0, 0.0)).set("appearance", swaps);
    let scene = scene_of(&with_corpus(Story::new().create(other)), PLAYER, 1.0, |_| ());

    let [plain, dressed] = [PLAYER, THING].map(|guid| &drawn(&scene, guid).unwrap().parts);
    let changed: Vec<_> =
        plain.iter().zip(dressed).map(|(a, b)| a.model.batches[0].positions != b.model.batches[0].positions).collect();
    assert_eq!((changed.len(), changed.iter().position(|&changed| changed)), (17, Some(16)));
}
