//! Pictures of the project's own samples, with no game files.

use image::RgbaImage;

use super::{DOOR, assert_all_differ, difference, frames, picture, render, share};
use crate::support::{corpus, sample};

fn door(options: &str) -> RgbaImage {
    picture(&sample("inn-door.pcap"), None, &format!("--entity {DOOR} {options}"))
}

fn is_tunic_red([red, green, _]: [i32; 3]) -> bool {
    red > 2 * green + 20
}

fn is_ethereal_blue([red, green, blue]: [i32; 3]) -> bool {
    red < 110 && green > 190 && blue > 230
}

#[test]
#[ignore = "needs OpenGL"]
fn the_door_looks_different_closed_half_open_and_open() {
    assert_all_differ(&["10.0", "10.55", "12"].map(|time| door(&format!("--at {time} --plain --heading 330"))));
}

#[test]
#[ignore = "needs OpenGL"]
fn the_door_is_outlined_in_blue_only_while_it_is_ethereal() {
    let [solid, ethereal] = ["--at 10", "--at 12"].map(|options| share(&door(options), is_ethereal_blue));
    assert!(solid == 0.0 && ethereal > 0.1, "{solid}% and {ethereal}%");
}

#[test]
#[ignore = "needs OpenGL"]
fn the_closed_door_hides_the_player_and_the_player_hides_the_door() {
    let middle = |heading| {
        let picture = door(&format!("--at 10 --plain --pitch 0 --distance 8 --heading {heading}"));
        image::imageops::crop_imm(&picture, 100, 100, 40, 60).to_image()
    };
    let [from_the_south, from_the_north] = [0, 180].map(|heading| share(&middle(heading), is_tunic_red));
    assert!(from_the_south > 10.0 && from_the_north == 0.0, "tunic: {from_the_south}% and {from_the_north}%");
}

#[test]
#[ignore = "needs OpenGL"]
fn each_overlay_and_the_light_theme_change_the_picture() {
    let drudge = |options| {
        picture(&sample("inn-door.pcap"), None, &format!("--at 10.5 --entity 0x80000101 --distance 12 {options}"))
    };
    let bare = drudge(String::new());
    assert_eq!(bare, drudge(String::new()), "the same command gives the same picture");
    for overlay in ["collision", "axes", "use-radius", "trails", "targets"] {
        assert!(difference(&bare, &drudge(format!("--overlay {overlay}"))) > 0.0, "{overlay}");
    }
    assert!(difference(&bare, &drudge("--theme light".to_owned())) > 50.0);
}

#[test]
#[ignore = "needs OpenGL"]
fn labels_and_floors_can_be_turned_on_and_off() {
    let fight = |options| picture(&sample("cellar-fight.pcap"), None, &format!("--at 21.5 --distance 14 {options}"));
    let is_health_green = |[red, green, blue]: [i32; 3]| (red, green, blue) == (0x5C, 0xC8, 0x7F);
    let [plain, labelled, floorless] = ["", "--labels", "--no-floor"].map(fight);

    assert!(share(&plain, is_health_green) == 0.0 && share(&labelled, is_health_green) > 0.1);
    assert!(difference(&plain, &floorless) > 3.0);
}

#[test]
#[ignore = "needs OpenGL"]
fn a_gif_has_each_frame_of_the_swing_and_keeps_time() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("swing.GIF");
    let options = format!("--at 10 --to 11.7 --fps 3 --entity {DOOR} --plain --size 96x96");
    render(&sample("inn-door.pcap"), &options, &output).assert().success();

    let frames = frames(&output);
    let delays: Vec<_> = frames.iter().map(|frame| frame.delay().numer_denom_ms().0).collect();
    assert_eq!(delays, [330, 340, 330, 330, 340, 330]);
    assert_all_differ(&[0, 2, 5].map(|index| frames[index].buffer().clone()));
}

#[test]
#[ignore = "needs OpenGL"]
fn a_gif_that_starts_in_an_empty_world_finds_the_player() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("login.gif");
    render(&sample("inn-door.pcap"), "--at 0 --to 2 --fps 1 --size 96x96 --distance 2", &output).assert().success();

    let has_player = frames(&output).into_iter().map(|frame| share(frame.buffer(), is_tunic_red) > 0.0);
    assert_eq!(has_player.collect::<Vec<_>>(), [false, true, true]);
}

#[test]
#[ignore = "needs OpenGL and the corpus"]
fn a_retail_door_swings() {
    let at = |time| format!("--at {time} --entity 0x77303033 --plain --heading 30");
    assert_all_differ(
        &["438.9", "439.6", "441"].map(|time| picture(&corpus("captures/retail-academy.pcap"), None, &at(time))),
    );
}
