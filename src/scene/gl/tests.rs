use image::RgbaImage;
use three_d::ScissorBox;

use super::*;
use crate::scene::tests::scene_of;
use crate::testing::{DOOR, Story};

const MAGENTA: [u8; 4] = [255, 0, 255, 255];

/// Draws as an egui callback would: into part of a larger framebuffer that has no depth buffer.
fn in_callback(renderer: &mut Renderer, scene: &Scene) -> (RgbaImage, Quality) {
    let context = renderer.context.clone();
    let filter = Interpolation::Nearest;
    let wrap = Wrapping::ClampToEdge;
    let window = Texture2D::new_empty::<[u8; 4]>(&context, 200, 100, filter, filter, None, wrap, wrap);
    let mut quality = Quality::Fine;
    let paint = || {
        context.set_viewport(Viewport { x: 50, y: 0, width: 100, height: 100 });
        renderer.draw(scene, 0.75).map(|drawn| quality = drawn)
    };
    let clip = ScissorBox { x: 0, y: 10, width: 200, height: 90 };
    let target = window.as_color_target(None);
    let pixels =
        target.clear(ClearState::color(1.0, 0.0, 1.0, 1.0)).write_partially(clip, paint).unwrap().read::<[u8; 4]>();
    // SAFETY: queries of the current context.
    let left_on =
        [glow::DEPTH_TEST, glow::CULL_FACE, glow::POLYGON_OFFSET_FILL].map(|it| unsafe { context.is_enabled(it) });
    assert_eq!(left_on, [false; 3]);
    (RgbaImage::from_raw(200, 100, pixels.into_flattened()).unwrap(), quality)
}

#[test]
#[ignore = "needs OpenGL"]
fn frame_after_frame_lands_in_the_callers_viewport_and_nowhere_else() {
    let replay = Story::new().door(DOOR).at(10.0).use_object(DOOR).replay();
    let scenes = [5.0, 10.5, 12.0, 5.0].map(|time| scene_of(&replay, DOOR, time, |_| ()));
    let expected =
        with_canvas(|canvas| scenes.each_ref().map(|scene| canvas.draw(scene, [100, 100]).unwrap())).unwrap();

    with_canvas(|Canvas { renderer, .. }| {
        for (scene, expected) in scenes.iter().zip(expected) {
            in_callback(renderer, scene);
            let (window, quality) = in_callback(renderer, scene);

            assert_eq!(quality, Quality::Fine);
            for (x, y, pixel) in window.enumerate_pixels() {
                let is_inside = (50..150).contains(&x) && y < 90;
                assert_eq!(pixel.0, if is_inside { expected[(x - 50, y)].0 } else { MAGENTA }, "at {x}, {y}");
            }
        }
    })
    .unwrap();
}
