//! The Compare panel.

use std::path::Path;

use eframe::egui::Key;

use super::Window;

/// The first capture is open, and the panel is shown from the Use of its door.
fn comparing(open: &str, other: &str) -> Window {
    let captures = Path::new(env!("CARGO_MANIFEST_DIR")).join("captures");
    let mut window = Window::open(&captures.join(open));
    window.click("Interactions").right_click("Use Door").click("Compare with another capture");
    window.write(captures.join(other).to_str().unwrap()).press(Key::Enter);
    window
}

#[test]
fn a_step_that_one_server_lacks_stands_beside_a_gap() {
    let mut window = comparing("hook-door.pcap", "inn-door.pcap");

    window.expect(&["A: hook-door.pcap", "B: inn-door.pcap", "Only B sends SetState for the door."]);
    let [gap, step] = ["no SetState for the door", "+40 ms SetState for the door"].map(|it| window.find(it).rect());
    assert!(gap.y_range() == step.y_range() && gap.right() <= step.left());
    window.click("UpdateMotion for the door (Off)");
    assert!(window.model().cursor.time.seconds() > 30.0);
}

#[test]
fn the_arrows_go_through_interactions_and_their_matches() {
    let mut window = comparing("inn-door.pcap", "stuck-doors.pcap");

    window.expect(&["Use Door at 10.000 s", "1 of 2"]);
    window.click("Next match").expect(&["Use Door at 22.000 s", "no answer", "no UseDone"]);
    window.click("Next interaction").expect(&["Use Chest at 18.000 s", "B has no Use on a container"]);
}

#[test]
fn a_capture_that_cannot_be_read_is_named() {
    comparing("inn-door.pcap", "missing.pcap").expect(&["missing.pcap does not exist"]);
}
