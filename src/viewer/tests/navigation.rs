//! Key frames, the camera after a long jump, and the read-outs at the cursor.

use eframe::egui::{Key, Modifiers};

use super::Window;
use crate::testing::{DOOR, PLAYER, Story, corpus, spot};
use crate::types::Guid;
use crate::viewer::Options;

impl Window {
    fn key_frame(&self) -> f64 {
        let model = self.model();
        let entity = model.session(&model.document.replay.read()).entity_at(model.selected.unwrap(), model.cursor);
        entity.unwrap().animation().unwrap().1
    }
}

#[test]
fn k_steps_to_the_start_of_each_key_frame() {
    let mut window = Window::sample();

    // The door rests until its message comes, and the first step finds that moment.
    assert_eq!(window.press(Key::K).time(), "10.040");
    window.go_to("10.09").press(Key::K).expect(&["Frame: 2.00"]);
    window.click("Next key frame").expect(&["Frame: 3.00"]);
    window.go_to("10.15").press_with(Modifiers::SHIFT, Key::K).expect(&["Frame: 2.00"]);
    window.click("Previous key frame").expect(&["Frame: 1.00"]);
}

#[test]
#[ignore = "needs the corpus"]
fn k_skips_no_key_frame_of_a_clip_at_36_a_second() {
    let mut window = Window::open(&corpus("captures/retail-academy.pcap"));
    window.go_to("578.15").expect(&["at 36 fps"]);
    let first = window.key_frame().floor();

    for step in 1..=8 {
        assert!((window.press(Key::K).key_frame() - first - f64::from(step)).abs() < 1e-6);
    }
}

#[test]
fn a_hook_says_why_the_next_frame_is_on_show_and_both_clocks_agree() {
    let mut window = Window::sample();

    window.click("Ethereal hook finds the flag");

    window.expect(&["Frame: 2.00", "of frame 1", "A hook fires as play leaves its frame.", "10.107 s"]);
    assert!(window.texts().iter().any(|text| text.contains(':') && text.ends_with("0.107")), "{:?}", window.texts());
}

#[test]
fn the_camera_follows_across_a_time_when_its_entity_is_absent() {
    let far = spot(60.0, 10.0, 0.0);
    let enter = Story::late()
        .at(0.0)
        .ask_to_use(Guid(1))
        .at(5.0)
        .enter(crate::testing::Object::player(PLAYER, "Traveller").at(spot(10.0, 10.0, 0.0)));
    let source = Some(enter.door(DOOR).at(20.0).position(PLAYER, far).at(40.0).position(PLAYER, far).source());
    let mut window = Window::with(Options { source, layout: Some("3d".into()), ..Options::default() });
    let before = window.go_to("10").viewer().panels.camera().target;

    window.press(Key::Home).go_to("39");

    assert!((window.viewer().panels.camera().target.x - before.x - 50.0).abs() < 0.1);
}
