//! Pictures with the corpus's DAT files, whose content is made up.

use image::RgbaImage;

use super::{DOOR, assert_all_differ, difference, frames, picture, render, share};
use crate::support::corpus;

fn door_use(options: &str) -> RgbaImage {
    picture(&corpus("captures/door-use.pcap"), Some(&corpus("dat")), &format!("--plain {options}"))
}

fn is_grass([red, green, blue]: [i32; 3]) -> bool {
    green > red + 15 && green > blue + 30
}

#[test]
#[ignore = "needs OpenGL and the corpus"]
fn the_textured_door_swings_on_the_terrain() {
    let pictures =
        ["10.0", "10.55", "11.5"].map(|time| door_use(&format!("--at {time} --entity {DOOR} --heading 330")));
    assert_all_differ(&pictures);
    assert!(share(&pictures[0], is_grass) > 50.0);

    let leaf = door_use(&format!("--at 5 --entity {DOOR} --heading 0 --pitch 0 --distance 1"));
    let [planks, gaps] = [130..255, 0..90].map(|reds| share(&leaf, |[red, _, blue]| reds.contains(&red) && red > blue));
    assert!(planks > 10.0 && gaps > 3.0, "{planks}% planks and {gaps}% gaps between them");
}

#[test]
#[ignore = "needs OpenGL and the corpus"]
fn the_drudge_moves_its_legs_as_it_walks() {
    // Seen from just above its feet, against the sky, so that the ground sliding by changes nothing.
    let legs = |time| {
        let picture = door_use(&format!("--at {time} --entity 0x80000101 --heading 270 --pitch -12 --distance 2.5"));
        image::imageops::crop_imm(&picture, 60, 130, 120, 60).to_image()
    };
    let (standing, walking) = (difference(&legs("2.7"), &legs("2.95")), difference(&legs("4.0"), &legs("4.25")));
    assert!(walking > 5.0 && walking > 3.0 * standing, "{standing}% standing, {walking}% walking");
}

#[test]
#[ignore = "needs OpenGL and the corpus"]
fn the_four_colour_sign_is_neither_mirrored_nor_inside_out() {
    // The board is 1.6 m above (124, 30), turned 15 degrees; the door's middle is 1.25 m above (100, 14).
    let corners = |heading| {
        let sign = door_use(&format!(
            "--at 5 --entity {DOOR} --offset 24,16,0.35 --pitch 0 --distance 1.4 --heading {heading}"
        ));
        [(70, 70), (170, 70), (70, 170), (170, 170)]
            .map(|(x, y)| [0, 1, 2].map(|channel| u8::from(sign[(x, y)][channel] > 120)))
    };
    let red_green_blue_white = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]];
    assert_eq!(corners(345), red_green_blue_white);
    assert!(!corners(165).contains(&[0, 0, 1]), "the back has another texture");
}

#[test]
#[ignore = "needs OpenGL and the corpus"]
fn a_palette_change_recolours_a_swapped_texture() {
    let [plain, recoloured] = ["palette0-swap1.pcap", "palette1-swap1.pcap"].map(|name| {
        let capture = corpus("cases/client-rules").join(name);
        picture(&capture, Some(&corpus("dat")), "--plain --at 0.5 --entity Head --heading 180 --distance 1")
    });

    let percent = difference(&plain, &recoloured);
    assert!(percent > 1.5, "{percent}% of the pixels differ");
}

#[test]
#[ignore = "needs OpenGL and the corpus"]
fn a_retail_capture_renders_though_most_records_are_missing() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("academy.gif");
    let options = "--at 380 --to 680 --fps 1 --size 32x32 --overlay collision,use-radius,trails,targets";
    let mut command = render(&corpus("captures/retail-academy.pcap"), options, &output);
    let done = command.arg("--dat").arg(corpus("dat")).assert().success();

    assert!(String::from_utf8_lossy(&done.get_output().stderr).contains("records in all are missing"));
    let frames = frames(&output);
    let changes = frames.windows(2).filter(|pair| difference(pair[0].buffer(), pair[1].buffer()) > 1.0).count();
    assert!(frames.len() == 301 && changes > 100, "{changes} changes in {} frames", frames.len());
}
