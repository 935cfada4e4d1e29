//! What comes back in the next run.

use std::path::Path;

use eframe::egui::Key;

use super::Window;
use crate::capture::Source;
use crate::testing::{DOOR, PLAYER, Story, seconds};
use crate::viewer::{Options, StartPoint};

fn options(folder: &Path, capture: &str) -> Options {
    let path = folder.join(capture);
    if !path.exists() {
        std::fs::write(&path, Story::new().door(DOOR).at(1.0).use_object(DOOR).at(9.0).motion(DOOR, "Off").pcap())
            .unwrap();
    }
    Options { source: Some(Source::new(path)), home: Some(folder.join("home")), ..Options::default() }
}

impl Window {
    /// Lets two seconds pass on the window's clock.
    fn rest(&mut self) {
        self.harness.input_mut().time = Some(self.harness.ctx.input(|input| input.time) + 2.0);
        self.harness.step();
        self.harness.input_mut().time = None;
    }
}

#[test]
fn each_capture_opens_where_it_was_left_unless_told_otherwise() {
    let folder = tempfile::tempdir().unwrap();
    let [a, b] = ["a.pcap", "b.pcap"].map(|name| options(folder.path(), name));
    let mut window = Window::with(a.clone());
    window
        .go_to("2")
        .press(Key::I)
        .go_to("3")
        .press(Key::O)
        .click("Use Door | opened")
        .click("Pin")
        .press(Key::ArrowRight);
    let cursor = window.model().cursor;

    window.open_path(Path::new(b.source.as_ref().unwrap().name()));
    assert_eq!((window.model().selected, window.model().pinned.len()), (Some(PLAYER), 0));
    window.go_to("7").rest();

    let window = Window::with(a.clone());
    let model = window.model();
    assert_eq!((model.cursor, model.selected, &model.pinned[..]), (cursor, Some(DOOR), &[DOOR][..]));
    assert_eq!(model.playback.looped, Some([2.0, 3.0].map(seconds)));
    assert_eq!(Window::with(b).time(), "7.000");
    let start_point = StartPoint { at: "5".parse().ok(), ..StartPoint::default() };
    let window = Window::with(Options { start_point, ..a });
    assert_eq!((window.time().as_str(), window.model().pinned.len()), ("5.000", 1));
}

#[test]
fn the_panels_come_back_until_a_layout_is_chosen() {
    let folder = tempfile::tempdir().unwrap();
    let options = options(folder.path(), "a.pcap");
    Window::with(options.clone()).click("View").click("Search").click("Entities").rest();

    let mut window = Window::with(options.clone());
    window.expect(&["Folder to search", "In the scene"]);
    assert!(window.find("Interactions").rect().left() < window.find("Entities").rect().left());
    assert!(!Window::with(Options { layout: Some("door".into()), ..options.clone() }).shows("Folder to search"));

    window.click("Layout").click("Door debugging").rest();
    assert!(!Window::with(options).shows("Folder to search"));
}

#[test]
fn recent_and_saved_filters_come_back() {
    let folder = tempfile::tempdir().unwrap();
    let options = options(folder.path(), "a.pcap");
    let mut window = Window::with(options.clone());
    window.filter("type == UseDone").click("Filter ▾").click("Save this filter…").answer("Ends");
    window.click("Clear").filter("type == SetState").click("Clear").filter("type ==");

    let mut window = Window::with(options);
    assert_eq!(window.viewer().workspace.settings.recent_filters, ["type == SetState", "type == UseDone"]);
    assert_eq!(window.click("Filter ▾").click("type == SetState").model().filter_text, "type == SetState");
    assert_eq!(window.click("Filter ▾").click("Ends").model().filter_text, "type == UseDone");
    assert!(!window.click("Filter ▾").click("Delete \"Ends\"").click("Filter ▾").shows("Ends"));
}

#[test]
fn settings_with_any_number_spoiled_open_or_are_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let options = options(folder.path(), "a.pcap");
    let mut window = Window::with(options.clone());
    window.go_to("2").press(Key::I).go_to("3").press(Key::O).click("Use Door | opened").click("Pin");
    window.click("View").click("Search").rest();
    let file = folder.path().join("home/settings.ron");
    let saved = std::fs::read_to_string(&file).unwrap();
    let starts = saved.match_indices([' ', '(', '[']).map(|(at, _)| at + 1);
    let numbers = starts.map(|at| at..at + saved[at..].find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(0));

    let [mut opened, mut refused] = [0, 0];
    for number in numbers.filter(|number| !number.is_empty()) {
        let spoiled = if saved[number.clone()].contains('.') { "NaN" } else { "4294967295" };
        std::fs::write(&file, [&saved[..number.start], spoiled, &saved[number.end..]].concat()).unwrap();
        let window = Window::with(options.clone());
        window.expect(&["Interactions"]);
        *if window.shows("settings.ron") { &mut refused } else { &mut opened } += 1;
    }
    assert!(opened > 5 && refused > 0, "{opened} opened and {refused} were refused");
}
