//! What the timeline measures, and what it leaves out.

use eframe::egui::Key;

use super::Window;
use crate::testing::{DOOR, Story};
use crate::viewer::Options;

fn paints(window: &Window, text: &str) -> bool {
    window.painted().iter().any(|(painted, _)| painted == text)
}

#[test]
fn a_clip_and_the_loop_give_their_durations() {
    let mut window = Window::sample();
    assert!(paints(&window, "link Off → On · 1.067 s"));

    window.press(Key::I).go_to("10.25").press(Key::O).expect(&["Loop: 0.250 s", "0–31 at 30 fps · 1.067 s"]);
}

#[test]
fn the_ruler_of_a_long_session_writes_time_as_the_lists_do() {
    let source = Some(Story::new().door(DOOR).at(1333.0).use_object(DOOR).source());

    let window = Window::with(Options { source, ..Options::default() });

    assert!(paints(&window, "600.000") && paints(&window, "1333.000"));
}

#[test]
fn a_lane_with_nothing_in_view_folds_away() {
    let mut window = Window::sample();
    window.expect(&["Lane: Interactions", "Lane: Ethereal"]);

    window.go_to("7");
    assert!(window.shows("Lane: Door") && !window.shows("Lane: Ethereal"));

    assert!(
        !window.filter("type == Use && time > 17").shows("Lane: Filter hits") && !window.shows("Lane: Interactions")
    );
    window.click("Zoom out").expect(&["Lane: Filter hits", "Lane: Interactions", "Lane: Ethereal"]);
}

#[test]
fn appraisals_can_be_hidden() {
    let story = Story::new().door(DOOR).at(1.0).client("IdentifyObject", serde_json::json!({"guid": DOOR}));
    let mut window =
        Window::with(Options { source: Some(story.at(3.0).use_object(DOOR).source()), ..Options::default() });
    window.expect(&["1.000 | Appraise Door"]);

    window.click("Hide appraisals").expect(&["3.000 | Use Door"]);

    assert!(!window.painted().iter().any(|(text, _)| text.contains("Appraise Door")));
}
