//! The user's client in the window.

use std::path::Path;

use eframe::egui::Key;

use super::Window;
use crate::capture::Source;
use crate::regression::verify::{ClientUnderTest, StatesLog};
use crate::testing::{DOOR, Story};
use crate::viewer::{Options, StartPoint};

fn window(client: ClientUnderTest) -> Window {
    let capture = Story::new().at(1.0).door(DOOR).at(10.0).use_object(DOOR).pcap();
    let start_point = StartPoint { entity: Some(DOOR.to_string()), at: "5".parse().ok(), ..StartPoint::default() };
    let source = Some(Source::memory("door.pcap", capture));
    Window::with(Options { source, start_point, client: Some(client), ..Options::default() })
}

fn write_log(path: &Path, cycle_at_twelve: &str) {
    let line = |time, cycle| format!("{{\"time\": {time}, \"guid\": \"{DOOR}\", \"cycle\": \"{cycle}\"}}\n");
    std::fs::write(path, [line(3, "Off"), line(12, cycle_at_twelve), line(42, "Off")].concat()).unwrap();
}

#[test]
fn a_wrong_value_shows_in_the_inspector_the_lane_and_the_viewport_until_it_is_mended() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("states.jsonl");
    write_log(&path, "Off");
    let mut window = window(ClientUnderTest::Log(StatesLog { path: path.clone(), slack: StatesLog::DEFAULT_SLACK }));
    window.expect(&["Your client agrees", "Lane: Your client"]);
    assert!(!window.shows("Ghost"));

    window.click("Your client differs for 1 of 1 object");

    assert_eq!(window.time(), "12.000");
    window.expect(&["yours: Off", "ours: On", "Ghost: your cycle: Off", "doors never take UpdateMotion"]);

    window.press(Key::ArrowRight);
    write_log(&path, "On");
    window.wait_for("the new run", |window| window.shows("Your client agrees on 3 values"));

    assert_eq!(window.time(), "12.033");
    assert!(!window.shows("Ghost") && !window.shows("yours: Off"));
}

#[cfg(unix)] // The client is a script for `sh`.
#[test]
fn a_program_that_fails_is_reported_and_runs_again_once_it_is_rebuilt() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("client.sh");
    std::fs::write(&script, "echo 'no such module' >&2; exit 3").unwrap();
    let mut window = window(ClientUnderTest::Program(format!("sh '{}'", script.display()).parse().unwrap()));
    window.expect(&["no such module"]);

    std::fs::write(&script, r#"sed -n 's/^{"probe": \([0-9]*\).*/{"probe": \1, "entities": []}/p'"#).unwrap();
    window.wait_for("the new run", |window| window.shows("Your client differs"));

    assert_eq!(window.time(), "5.000");
    window.expect(&["exists", "yours: false", "ours: true"]);
    assert!(!window.shows("no such module"));
}
