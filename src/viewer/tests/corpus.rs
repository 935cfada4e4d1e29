//! What a newcomer asks of a retail capture, each in at most three actions.

use std::collections::BTreeSet;

use eframe::egui::Key;

use super::Window;
use crate::testing::corpus;
use crate::types::{DescriptionFlags, Guid};
use crate::viewer::action::ModelAction;

fn academy() -> Window {
    Window::open(&corpus("captures/retail-academy.pcap"))
}

fn door_uses() -> Window {
    let mut window = academy();
    window.click("Filter ▾").click("Door Uses");
    window
}

#[test]
#[ignore = "needs the corpus"]
fn next_use_reaches_all_nine_doors_among_63_uses() {
    let mut window = academy();
    let model = &mut window.harness.state_mut().as_mut().unwrap().model;
    let shared = model.document.replay.clone();
    let replay = shared.read();
    let mut stops = BTreeSet::new();
    let mut doors = BTreeSet::new();

    for _ in 0..70 {
        model.apply(ModelAction::StepUse { forward: true }, &replay).unwrap();
        stops.insert(model.cursor);
        let description = model.session(&replay).description_at(model.selected.unwrap(), model.cursor);
        doors
            .extend(model.selected.filter(|_| description.is_some_and(|it| it.flags.contains(DescriptionFlags::DOOR))));
    }

    assert_eq!((stops.len(), doors.len()), (63, 9));
}

#[test]
#[ignore = "needs the corpus"]
fn list_the_door_uses_and_see_how_long_the_server_took() {
    let window = door_uses();

    window.expect(&[
        "438.938 | ▲ | Use | Door",
        "528.799 | ▲ | Use | Training Area",
        "806.737 | ▲ | Use | Academy Library",
    ]);
    window.expect(&["438.938 | Use Door | opened | 149 ms"]);
    assert_eq!(
        window.texts().iter().filter(|text| text.contains("| ▲ | Use |")).count(),
        window.model().index.rows().ids.len()
    );
}

#[test]
#[ignore = "needs the corpus"]
fn watch_one_frame_by_frame() {
    let mut window = academy();

    window.filter("type == Use && door").press(Key::U);
    assert_eq!(window.model().selected, Some(Guid(0x7730_3033)));

    for _ in 0..6 {
        window.press(Key::ArrowRight);
    }
    window.expect(&["Cycle: On", "Frame: 1."]);
    window.press(Key::ArrowRight).expect(&["Frame: 2."]);
}

#[test]
#[ignore = "needs the corpus"]
fn learn_what_made_a_door_ethereal() {
    let mut window = door_uses();

    window.click("438.938 | Use Door").expect(&["+216 ms | Ethereal hook sets the flag"]);

    window.click("Ethereal hook sets the flag").expect(&["Ethereal hook at 439.154", "+Ethereal"]);
}

#[test]
#[ignore = "needs the corpus"]
fn find_the_bytes_of_a_field() {
    let mut window = academy();

    window.go_to("frame:811").click("movement_stamp | 3");

    assert_eq!(window.lit_bytes(), ["0008  9D 01 03 00 03 00 00 00  ........"]);
}

#[test]
#[ignore = "needs the corpus"]
fn the_locked_doors_interaction_reads_as_refused() {
    Window::open(&corpus("captures/door-use.pcap")).expect(&["16.000 | Use Door | refused: The door is locked!"]);
}
