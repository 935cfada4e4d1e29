//! The reader, on files that the tests build and on the corpus's textures.

use std::sync::Arc;

use glam::Vec3;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use super::dat::build::{cell, container, gfx_obj, portal, region, render_surface};
use super::*;
use crate::testing::corpus;
use crate::types::{Appearance, DatId, DescriptionFlags, PaletteSwap, parse_number};

const TEXTURE: DatId = DatId(0x0500_0001);
const DOOR: RigRequest = RigRequest {
    setup: Some(DatId(0x0200_0001)),
    table: None,
    flags: DescriptionFlags::DOOR,
    item_type: crate::types::ItemType(0),
};

fn folder(files: &[(&str, Vec<u8>)]) -> (TempDir, Arc<Assets>) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
    let assets = Assets::open(folder.path()).unwrap();
    (folder, assets)
}

fn game() -> (TempDir, Arc<Assets>) {
    folder(&[("Client_Portal.DAT", container(1, &portal(4.0))), ("CLIENT_CELL_1.dat", container(2, &cell()))])
}

fn decode(size: [u32; 2], format: u32, data: &[u8]) -> Result<Image, Damage> {
    let (id, bytes) = render_surface(0x0600_0001, size, format, data);
    let Record::RenderSurface(pixels) = Record::parse(RecordKind::RenderSurface, DatId(id), &bytes)? else { panic!() };
    pixels.decode(&Palette { colours: vec![[0; 4], [1, 2, 3, 4]] }, false)
}

fn why(rig: &Rig) -> Option<Fallback> {
    if let RigSource::StandIn { why, .. } = rig.source { Some(why) } else { None }
}

#[test]
fn a_rig_has_its_setup_table_and_animations() {
    let (_folder, assets) = game();
    let rig = assets.rig(&DOOR);
    assert_eq!(rig.source.to_string(), "Setup 0x02000001 with MotionTable 0x09000001");
    assert_eq!(rig.setup.parts, [Part { model: DatId(0x0100_0001), scale: Vec3::new(1.0, 1.0, 2.0), parent: None }]);
    assert_eq!(rig.setup.cylinders, [Cylinder { base: Vec3::ZERO, radius: 0.5, height: 2.0 }]);
    let hooks = rig.key_frames(DatId(0x0300_0001)).iter().flat_map(|frame| &frame.hooks);
    assert_eq!(
        hooks.map(|hook| hook.effect.to_string()).collect::<Vec<_>>(),
        ["Ethereal on", "Ethereal off", "ReplaceObject part 0 with 0x01000002"]
    );
    assert_eq!(assets.problems(), []);
}

#[test]
fn a_missing_table_replaces_the_setup_too_and_is_noted() {
    let (_folder, assets) = game();
    let rig = assets.rig(&RigRequest { table: Some(DatId(0x0900_0016)), ..DOOR });
    assert_eq!(rig.source.to_string(), "stand-in door: the game files lack 0x09000016");
    assert_eq!(assets.problems()[0].to_string(), "the game files have no MotionTable 0x09000016");
    assert_eq!(why(&assets.rig(&RigRequest { setup: None, ..DOOR })), Some(Fallback::NoSetup));
    assert_eq!(why(&Assets::stand_ins().try_rig(&DOOR).unwrap()), Some(Fallback::NoFiles));
}

#[test]
fn a_damaged_table_gives_a_stand_in() {
    let (_folder, assets) = folder(&[("client_portal.dat", container(1, &portal(f32::NAN)))]);
    assert_eq!(why(&assets.rig(&DOOR)), Some(Fallback::Damaged(DatId(0x0900_0001))));
}

#[test]
fn a_rig_loads_on_a_worker_which_then_wakes_the_caller() {
    let (_folder, assets) = game();
    let (wake, woken) = std::sync::mpsc::channel();
    assets.on_loaded(move || wake.send(()).unwrap());
    for request in [DOOR, RigRequest { setup: Some(DatId(0x0100_0002)), ..DOOR }] {
        assert!(assets.try_rig(&request).is_none());
        woken.recv().unwrap();
        assert!(!assets.try_rig(&request).unwrap().is_stand_in());
    }
}

#[test]
fn a_mesh_is_the_finest_of_its_degrade_table_and_has_both_sides() {
    let (_folder, assets) = game();
    let mesh = assets.gfx_obj(DatId(0x0100_0001)).unwrap();
    assert_eq!(Some(&mesh), assets.gfx_obj(DatId(0x0100_0002)).as_ref());
    let triangles: Vec<_> = mesh.mesh.triangles().collect();
    assert_eq!(triangles.iter().map(|triangle| triangle.surface).collect::<Vec<_>>(), [0, 0, 1, 1]);
    for [a, b, c] in triangles.iter().map(|triangle| triangle.corners) {
        assert_eq!((b.position - a.position).cross(c.position - a.position), a.normal * 4.0);
    }
    assert_eq!(assets.problems(), []);
}

#[test]
fn each_side_of_a_polygon_has_its_own_bit_for_wrapping() {
    let front_and_back = |wrap_bits| {
        let (id, bytes) = gfx_obj(0x0100_0001, 1.0, wrap_bits, 0);
        let Ok(Record::GfxObj(object)) = Record::parse(RecordKind::GfxObj, DatId(id), &bytes) else { panic!() };
        [0, 1].map(|surface| object.mesh.triangles().find(|triangle| triangle.surface == surface).unwrap().wraps)
    };

    assert_eq!([0, 1, 2, 3].map(front_and_back), [[false, false], [true, false], [false, true], [true, true]]);
}

#[test]
fn a_clip_map_has_holes_and_takes_a_swapped_palette() {
    let (_folder, assets) = game();
    assert!(assets.surface(DatId(0x0800_0001)).unwrap().is_clip_map());
    assert_eq!(assets.texture(TEXTURE, None, true).unwrap().rgba, [255, 0, 0, 0, 255, 0, 0, 255]);

    let swap = |palette, offset| PaletteSwap { palette: DatId(palette), offset, length: 0 };
    let palettes = vec![swap(0x0400_0002, 1), swap(0x0400_0999, 0)];
    let look = Appearance { base_palette: assets.texture_palette(TEXTURE), palettes, ..Appearance::default() };
    let image = assets.texture(TEXTURE, assets.swapped_palette(&look).as_ref(), false).unwrap();
    assert_eq!(image.rgba, [255, 0, 0, 255, 0, 0, 255, 255]);
}

#[test]
fn the_high_resolution_file_is_preferred() {
    let fine = vec![render_surface(0x0600_0002, [4, 2], 28, &[9; 8])];
    let files = [("client_portal.dat", container(1, &portal(4.0))), ("client_highres.dat", container(1, &fine))];
    let (_folder, assets) = folder(&files);
    assert_eq!(assets.texture(TEXTURE, None, false).unwrap().width, 4);
    assert!(matches!(assets.problems()[..], [Problem::MissingFile { kind: FileKind::Cell, .. }]));
}

#[test]
fn every_pixel_format_decodes() {
    let red_block = [0x00, 0xF8, 0x00, 0x00, 0, 0, 0, 0];
    let code = |name: &[u8; 4]| u32::from_le_bytes(*name);
    let cases: [(u32, &[u8], [u8; 4]); 13] = [
        (20, &[1, 2, 3], [3, 2, 1, 255]),
        (21, &[1, 2, 3, 4], [3, 2, 1, 4]),
        (23, &[0x01, 0xFC], [255, 130, 8, 255]),
        (26, &[0x34, 0x12], [0x22, 0x33, 0x44, 0x11]),
        (28, &[9], [9, 9, 9, 255]),
        (41, &[1], [1, 2, 3, 4]),
        (101, &[1, 0], [1, 2, 3, 4]),
        (243, &[1, 2, 3], [1, 2, 3, 255]),
        (244, &[9], [9, 9, 9, 255]),
        (code(b"DXT1"), &red_block, [255, 0, 0, 255]),
        (code(b"DXT1"), &[0, 0, 0, 0xF8, 3, 0, 0, 0], [0; 4]),
        (code(b"DXT3"), &[[0x55; 8], red_block].concat(), [255, 0, 0, 0x55]),
        (code(b"DXT5"), &[[77, 0, 0, 0, 0, 0, 0, 0], red_block].concat(), [255, 0, 0, 77]),
    ];
    for (format, data, pixel) in cases {
        assert_eq!(decode([1, 1], format, data).unwrap().rgba, pixel, "format {format}");
        assert!(matches!(decode([5, 1], format, data), Err(Damage::ImageSize { .. })), "format {format}");
    }
}

#[test]
fn a_jpeg_states_its_own_size() {
    let mut jpeg = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(9, 5, image::Rgb([200, 100, 30]))
        .write_to(&mut jpeg, image::ImageFormat::Jpeg)
        .unwrap();
    let image = decode([0, 0], 500, jpeg.get_ref()).unwrap();
    assert_eq!((image.width, image.height), (9, 5));
    assert!(image.rgba.iter().zip([200, 100, 30, 255]).all(|(got, wanted)| got.abs_diff(wanted) < 4));
    assert!(matches!(decode([0, 0], 500, b"not a JPEG"), Err(Damage::Jpeg(_))));
}

#[test]
fn a_landblock_leads_to_its_rooms() {
    let (_folder, assets) = game();
    let region = assets.region().unwrap();
    let block = assets.land_block([1, 2]).unwrap();
    assert_eq!(region.heights[usize::from(block.heights[0])], 94.0);
    assert_eq!((block.terrain[80].road(), block.terrain[80].kind()), (true, 5));
    assert_eq!(region.terrain_textures[&32], TerrainTexture { texture: TEXTURE, tiling: 2 });
    assert_eq!(assets.land_block_info([1, 2]).unwrap().buildings[0].entrances, [0x100]);
    let room = assets.env_cell(DatId(0x0102_0100)).unwrap();
    assert_eq!(room.portals, [CellPortal { polygon: 7, other_cell: None }]);
    assert_eq!(assets.environment(room.environment).unwrap().structures[&room.structure].portal_polygons, [7]);
}

#[test]
fn a_region_from_before_august_2012_reads_like_a_later_one() {
    let read = |sky_object_bytes, extra_bytes| {
        let (id, mut bytes) = region(sky_object_bytes);
        bytes.resize(bytes.len() + extra_bytes, 0);
        let Record::Region(region) = Record::parse(RecordKind::Region, DatId(id), &bytes)? else { panic!() };
        Ok((region.heights[47], region.terrain_textures[&32].texture))
    };

    assert_eq!(read(36, 0), Ok((94.0, TEXTURE)));
    assert_eq!(read(32, 0), Ok((94.0, TEXTURE)));
    assert_eq!(read(36, 4), Err(Damage::Unread(4)));
    assert!(read(28, 0).is_err());
}

#[test]
fn a_tweaked_sound_has_its_probability_before_its_priority() {
    let one_frame_of_no_parts = [0x0300_0001, 0, 0, 1];
    let one_hook = [1, 21, 0, 0x0A00_0001];
    let numbers = [0.25, 3.0, 0.5].map(f32::to_bits);
    let words = one_frame_of_no_parts.into_iter().chain(one_hook).chain(numbers);
    let bytes: Vec<u8> = words.flat_map(u32::to_le_bytes).collect();

    let record = Record::parse(RecordKind::Animation, DatId(0x0300_0001), &bytes).unwrap();

    let Record::Animation(animation) = record else { panic!() };
    let expected = HookEffect::SoundTweaked { wave: DatId(0x0A00_0001), probability: 0.25, priority: 3.0, volume: 0.5 };
    assert_eq!(animation.frames[0].hooks[0].effect, expected);
}

#[test]
fn the_identity_follows_the_tables_and_not_the_folder() {
    let identity = |rate| folder(&[("client_portal.dat", container(1, &portal(rate)))]).1.identity().unwrap();
    assert_eq!(identity(4.0), game().1.identity().unwrap());
    assert_ne!(identity(4.0), identity(5.0));
}

#[test]
fn a_remembered_folder_serves_unless_another_is_named() {
    let (remembered, _) = game();
    let (named, _) = folder(&[]);
    let discover = |named| Assets::discover(named, Some(remembered.path())).unwrap();
    assert_eq!(discover(None).folder(), Some(remembered.path()));
    assert_eq!(discover(Some(named.path())).problems().len(), 2);
}

#[test]
#[ignore = "needs the corpus"]
fn textures_have_the_pixels_that_other_decoders_read() {
    let assets = Assets::open(&corpus("dat")).unwrap();
    let expected: serde_json::Value =
        serde_json::from_slice(&std::fs::read(corpus("dat/expected.json")).unwrap()).unwrap();
    let textures = expected["portal"]["records"].as_array().unwrap().iter().filter(|it| it["type"] == "RenderSurface");
    assert_eq!(textures.clone().count(), 17);
    for texture in textures {
        let id = DatId(parse_number(texture["id"].as_str().unwrap()).unwrap());
        let Ok(Record::RenderSurface(pixels)) = assets.store.require(RecordKind::RenderSurface, id) else {
            panic!("{id}")
        };
        let palette = pixels.palette.map_or_else(Arc::default, |id| assets.palette(id).unwrap());
        let image = pixels.decode(&palette, false).unwrap();
        let tolerance = texture["tolerance"].as_u64().unwrap();
        for pixel in texture["pixels"].as_array().unwrap() {
            let index = pixel["y"].as_u64().unwrap() * u64::from(image.width) + pixel["x"].as_u64().unwrap();
            for (channel, &got) in image.rgba[index as usize * 4..][..4].iter().enumerate() {
                assert!(pixel["rgba"][channel].as_u64().unwrap().abs_diff(got.into()) <= tolerance, "{id} {pixel}");
            }
        }
        if let Some(holes) = texture.get("transparent_pixels_as_clip_map") {
            assert_eq!(holes, pixels.decode(&palette, true).unwrap().rgba.chunks(4).filter(|it| it[3] == 0).count());
        }
    }
}

/// Overwrites a few words with small, huge or arbitrary numbers, and may cut off the end.
#[derive(Debug)]
struct Mutation {
    words: Vec<(Index, u32)>,
    cut: Option<Index>,
}

impl Mutation {
    fn apply(&self, bytes: &mut Vec<u8>) {
        for (place, word) in &self.words {
            let at = place.index(bytes.len() - 3);
            bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
        }
        bytes.truncate(self.cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
    }
}

fn mutation() -> impl Strategy<Value = Mutation> {
    let word = prop_oneof![0..300u32, Just(u32::MAX), Just(0x7FFF_FFFF), any::<u32>()];
    let words = prop::collection::vec((any::<Index>(), word), 1..5);
    (words, prop::option::weighted(0.1, any::<Index>())).prop_map(|(words, cut)| Mutation { words, cut })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_mutated_record_is_read_or_refused(mutation in mutation()) {
        for (file, records) in [(FileKind::Portal, portal(4.0)), (FileKind::Cell, cell())] {
            for (id, mut bytes) in records {
                let Some(kind) = RecordKind::of(file, DatId(id)) else { continue };
                mutation.apply(&mut bytes);
                match Record::parse(kind, DatId(id), &bytes) {
                    Ok(Record::GfxObj(it)) => prop_assert!(it.mesh.triangles().count() < bytes.len()),
                    Ok(Record::RenderSurface(it)) if it.format != PixelFormat::Jpeg => {
                        let image = it.decode(&Palette::default(), true).unwrap();
                        prop_assert_eq!(image.rgba.len() as u32, image.width * image.height * 4);
                    }
                    _ => {}
                }
            }
        }
    }

    #[test]
    fn a_mutated_file_accounts_for_every_record_that_it_lists(mutation in mutation()) {
        let mut bytes = container(1, &portal(4.0));
        mutation.apply(&mut bytes);
        let (_folder, assets) = folder(&[("client_portal.dat", bytes)]);
        prop_assert!(!assets.rig(&DOOR).is_stand_in() || assets.problems().len() > 1);
        for survey in assets.files().iter().map(|file| Survey::of(file, |_, _| {})) {
            prop_assert_eq!(survey.records, survey.others + survey.kinds.values().map(|it| it.records).sum::<usize>());
        }
    }
}
