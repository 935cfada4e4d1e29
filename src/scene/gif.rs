//! A range of a replay as an animated GIF.

use std::io::{self, Write};

use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, ImageError, RgbaImage};

use crate::types::{Cursor, Time};
use crate::world::Replay;

pub(crate) const MOST_GIF_FRAMES: u32 = 3000;

/// One cursor for each frame; `None` if there would be too many.
pub(crate) fn gif_cursors(replay: &Replay, first: Cursor, last: Time, fps: u32) -> Option<Vec<Cursor>> {
    let fps = f64::from(fps);
    let steps = ((last - first.time).seconds() * fps + 1e-6).floor() as u32;
    let later = (1..=steps).map(|step| replay.cursor_at(first.time + Time::from_seconds(f64::from(step) / fps)));
    (steps < MOST_GIF_FRAMES).then(|| [first].into_iter().chain(later).collect())
}

pub(crate) fn write_gif(
    file: &mut dyn Write,
    pictures: impl Iterator<Item = io::Result<RgbaImage>>,
    fps: u32,
) -> io::Result<()> {
    let mut encoder = GifEncoder::new_with_speed(file, 10);
    encoder.set_repeat(Repeat::Infinite).map_err(image_io_error)?;
    // A GIF counts in hundredths of a second, so each start is rounded and the error does not add up.
    let start = |frame: u32| (frame * 100 + fps / 2) / fps;
    for (frame, picture) in (0..).zip(pictures) {
        let delay = Delay::from_numer_denom_ms((start(frame + 1) - start(frame)) * 10, 1);
        encoder.encode_frame(image::Frame::from_parts(picture?, 0, 0, delay)).map_err(image_io_error)?;
    }
    Ok(())
}

/// Keeps the kind of a failed write, so that a closed pipe is still recognised.
pub(crate) fn image_io_error(error: ImageError) -> io::Error {
    match error {
        ImageError::IoError(error) => error,
        other => io::Error::other(other),
    }
}
