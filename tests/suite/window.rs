//! The program's own window, with real OpenGL.

use image::RgbImage;

use crate::support::{acreplay, sample};

/// The window with the viewport alone, on the first sample's door.
fn viewport(capture: &str, at: &str) -> RgbImage {
    let folder = tempfile::tempdir().unwrap();
    let (layout, picture) = (folder.path().join("layout.ron"), folder.path().join("window.png"));
    std::fs::write(&layout, "(version: 1, title: \"\", root: Tabs([Viewport]))").unwrap();
    let mut command = acreplay();
    command.arg(sample(capture)).args(["--at", at, "--entity", "0x7A9B4015", "--size", "800x600"]);
    command.arg("--layout").arg(&layout).arg("--screenshot").arg(&picture).assert().success();
    image::open(picture).unwrap().into_rgb8()
}

/// The share of a box, given in fractions of the picture, whose pixels pass a test.
fn share(picture: &RgbImage, [left, top, right, bottom]: [f32; 4], test: impl Fn(u32, u32) -> bool) -> f32 {
    let span = |from: f32, to: f32, size: u32| (from * size as f32) as u32..(to * size as f32) as u32;
    let points =
        span(top, bottom, picture.height()).flat_map(|y| span(left, right, picture.width()).map(move |x| (x, y)));
    let passed: Vec<_> = points.map(|(x, y)| test(x, y)).collect();
    passed.iter().filter(|passed| **passed).count() as f32 / passed.len() as f32
}

const DOORWAY: [f32; 4] = [0.44, 0.36, 0.56, 0.66];

#[test]
#[ignore = "needs a display"]
fn the_doors_pixels_differ_between_closed_half_open_and_open() {
    // Nothing but the door moves in this sample, and the hatching is there in the last two.
    let [closed, again, half, open] = ["9.5", "10", "10.68", "12"].map(|at| viewport("hook-door.pcap", at));

    let difference = |a: &RgbImage, b: &RgbImage| {
        share(a, DOORWAY, |x, y| a[(x, y)].0.iter().zip(b[(x, y)].0).any(|(a, b)| a.abs_diff(b) > 24))
    };

    assert!(difference(&closed, &again) < 0.01);
    for (a, b) in [(&closed, &half), (&half, &open), (&closed, &open)] {
        assert!(difference(a, b) > 0.15, "{}", difference(a, b));
    }
}

#[test]
#[ignore = "needs a display"]
fn near_faces_hide_far_ones() {
    let [closed, open] = ["9.5", "12"].map(|at| viewport("hook-door.pcap", at));
    let ring = |picture: &RgbImage, area| {
        share(picture, area, |x, y| matches!(picture[(x, y)].0, [235..=255, 160..=205, 0..=80]))
    };
    // The selection's ring lies on the ground around the door, and is drawn after it.
    let (near_side, far_side) = ([0.47, 0.8, 0.52, 0.86], [0.47, 0.62, 0.52, 0.67]);

    assert!(ring(&closed, near_side) > 0.02 && ring(&open, far_side) > 0.005);
    assert_eq!(ring(&closed, far_side), 0.0);
}

#[test]
#[ignore = "needs a display"]
fn a_screenshot_of_something_that_is_not_there_fails() {
    let picture = tempfile::tempdir().unwrap().path().join("window.png");

    let mut command = acreplay();
    let output =
        command.args(["--entity", "Nobody", "--screenshot"]).arg(&picture).assert().code(2).get_output().clone();

    assert!(String::from_utf8_lossy(&output.stderr).contains("is named \"Nobody\""));
}
