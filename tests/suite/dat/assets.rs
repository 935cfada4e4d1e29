//! `acreplay assets` on constructed files, sound and damaged.

use serde_json::json;

use super::{build, complaint, game, sound_portal, with_dat};
use crate::support::{acreplay, json_lines, stdout};

fn word(file: &[u8], at: usize) -> usize {
    u32::from_le_bytes(file[at..at + 4].try_into().unwrap()) as usize
}

fn patched(at: impl Fn(&[u8]) -> usize, value: impl Fn(&[u8]) -> usize) -> Vec<u8> {
    let mut file = sound_portal();
    let (at, value) = (at(&file), value(&file) as u32);
    file[at..at + 4].copy_from_slice(&value.to_le_bytes());
    file
}

fn root(file: &[u8]) -> usize {
    word(file, 0x160)
}

/// The first block of a record, found by the id that it starts with.
fn block_of(file: &[u8], id: usize) -> usize {
    (0x400..file.len()).step_by(256).find(|&block| word(file, block + 4) == id).unwrap()
}

fn verify(portal: &[u8]) -> String {
    complaint(&mut with_dat(game(portal).path(), &["assets"]), 1)
}

#[test]
fn verifying_prints_the_totals_of_each_file() {
    let folder = game(&sound_portal());
    let report = &json_lines(acreplay().args(["assets", "--json"]).env("ACREPLAY_DAT", folder.path()))[0];
    let [portal, cell] = [0, 1].map(|index| &report["files"][index]);
    assert_eq!([&portal["records"], &portal["other_records"], &cell["records"]], [16, 1, 3]);
    assert_eq!(portal["kinds"]["GfxObj"], json!({ "records": 2, "damaged": 0, "polygons": 2, "vertices": 8 }));
    assert_eq!(report["errors"], json!([]));
    assert!(stdout(&mut with_dat(folder.path(), &["assets"])).contains("read to its last byte"));
}

#[test]
fn every_record_can_be_shown() {
    let folder = game(&sound_portal());
    let ids: Vec<_> = [build::portal(4.0), build::cell()].concat().iter().map(|it| it.0.to_string()).collect();
    let text = stdout(with_dat(folder.path(), &["assets"]).args(&ids));
    assert_eq!(text.lines().filter(|line| line.starts_with("id: ")).count(), ids.len());
    assert!(
        text.contains("from Off  to On  key 0x003D000C  clips [animation 0x03000001  low 0  high -1  rate 4.0]"),
        "{text}"
    );
    assert!(complaint(&mut with_dat(folder.path(), &["assets", "0x02000002"]), 2).contains("no record 0x02000002"));
}

#[test]
fn a_folder_with_no_usable_file_says_what_it_lacks() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("client_portal.dat"), "text").unwrap();
    let error = complaint(&mut with_dat(folder.path(), &["assets"]), 2);
    assert!(
        error.contains("client_portal.dat: it is not a DAT file") && error.contains("has no client_cell_1.dat"),
        "{error}"
    );
    assert!(complaint(&mut with_dat(&folder.path().join("absent"), &["assets"]), 2).contains("absent"));
}

#[test]
fn a_truncated_file_is_reported() {
    let file = sound_portal();
    let error = verify(&file[..file.len() / 2]);
    assert!(error.contains("is truncated: it has") && error.contains("runs past the end of the file"), "{error}");
}

#[test]
fn a_looping_chain_spoils_only_its_record() {
    let region = |file: &[u8]| block_of(file, 0x1300_0000);
    let folder = game(&patched(region, region));
    assert!(
        complaint(&mut with_dat(folder.path(), &["assets", "0x13000000"]), 2)
            .contains("Region 0x13000000: its block chain loops")
    );
    assert_eq!(complaint(&mut with_dat(folder.path(), &["assets"]), 1).lines().count(), 1);
}

#[test]
fn a_looping_tree_spoils_only_the_records_below_it() {
    let file = patched(|file| root(file) + 4, root);
    assert!(verify(&file).contains("the directory tree loops"));
    let folder = game(&file);
    assert!(
        complaint(&mut with_dat(folder.path(), &["assets", "0x02000001"]), 2)
            .contains("Setup 0x02000001: the directory tree loops")
    );
    with_dat(folder.path(), &["assets", "0x09000001"]).assert().success();
}

#[test]
fn a_huge_count_or_frame_rate_names_its_record() {
    let error = verify(&patched(|file| block_of(file, 0x0200_0001) + 12, |_| 0xFFFF_FFFF));
    assert!(error.contains("Setup 0x02000001: the count 4294967295"), "{error}");
    let error = verify(&build::container(1, &build::portal(1e30)));
    assert!(error.contains("MotionTable 0x09000001: its frame rate of 1e30"), "{error}");
}

#[test]
fn a_record_must_end_on_its_last_byte() {
    let mut records = build::portal(4.0);
    records[0].1.extend([0; 3]);
    assert!(verify(&build::container(1, &records)).contains("GfxObj 0x01000001: 3 bytes are left"));
}
