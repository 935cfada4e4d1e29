//! `render`, judged by its pixels.

mod game_files;
mod stand_ins;
mod usage;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use assert_cmd::Command;
use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, Rgba, RgbaImage};

use crate::support::acreplay;

const DOOR: &str = "0x7A9B4015";

/// The program with no display, and the arguments that `options` spells out.
fn render(capture: &Path, options: &str, output: &Path) -> Command {
    let mut command = acreplay();
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command.arg("render").arg(capture).args(options.split_whitespace()).arg("-o").arg(output);
    command
}

/// A picture of 240 by 240 pixels.
fn picture(capture: &Path, dat: Option<&Path>, options: &str) -> RgbaImage {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("picture.png");
    let mut command = render(capture, options, &output);
    command.args(["--size", "240x240"]).envs(dat.map(|dat| ("ACREPLAY_DAT", dat))).assert().success();
    image::open(output).unwrap().into_rgba8()
}

fn frames(gif: &Path) -> Vec<image::Frame> {
    GifDecoder::new(BufReader::new(File::open(gif).unwrap())).unwrap().into_frames().collect_frames().unwrap()
}

/// The percentage of pixels that clearly differ.
fn difference(first: &RgbaImage, second: &RgbaImage) -> f32 {
    let differs = |(a, b): &(&Rgba<u8>, &Rgba<u8>)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 24);
    first.pixels().zip(second.pixels()).filter(differs).count() as f32 * 100.0 / first.pixels().len() as f32
}

/// The percentage of pixels whose red, green and blue pass a test.
fn share(picture: &RgbaImage, test: impl Fn([i32; 3]) -> bool) -> f32 {
    let passes = |pixel: &&Rgba<u8>| test([0, 1, 2].map(|channel| pixel[channel].into()));
    picture.pixels().filter(passes).count() as f32 * 100.0 / picture.pixels().len() as f32
}

fn assert_all_differ(pictures: &[RgbaImage; 3]) {
    for (first, second) in [(0, 1), (1, 2), (0, 2)] {
        let percent = difference(&pictures[first], &pictures[second]);
        assert!(percent > 1.5, "pictures {first} and {second} differ in {percent}% of their pixels");
    }
}
