//! Opening, following, live edits and what is remembered.

use std::io::Write;
use std::path::{Path, PathBuf};

use eframe::egui::{self, Key};

use super::Window;
use crate::capture::Source;
use crate::protocol::Schema;
use crate::testing::{DOOR, Object, PLAYER, Story, pcap_of};
use crate::transport::Conversation;
use crate::types::SessionId;
use crate::viewer::panels::Pane;
use crate::viewer::{Options, StartPoint};

/// Writes one built-in schema file with one edit.
pub(super) fn export_schema(folder: &Path, name: &str, from: &str, to: &str) {
    let text = Schema::builtin_files().find(|file| file.0 == name).unwrap().1;
    assert!(text.contains(from));
    std::fs::write(folder.join(name), text.replace(from, to)).unwrap();
}

fn door_story() -> Story {
    Story::new().door(DOOR).at(1.0).use_object(DOOR)
}

fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    std::fs::write(folder.join(name), bytes).unwrap();
    folder.join(name)
}

#[test]
fn a_bad_file_gets_a_message_and_the_open_capture_stays() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::sample();
    window.go_to("10.5");

    for (path, message) in [
        (folder.path().join("missing.pcap"), "missing.pcap does not exist"),
        (write(folder.path(), "empty.pcap", ""), "empty.pcap is empty"),
        (write(folder.path(), "text.pcap", "these are words, and no packets at all"), "text.pcap is not a capture"),
    ] {
        window.open_path(&path).expect(&[message, "Cycle: On", "64 messages"]);
        assert_eq!(window.time(), "10.500");
    }
    assert!(!window.click("Dismiss").shows("not a capture"));
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn a_dropped_folder_offers_its_captures_and_the_choice_is_remembered() {
    let folder = tempfile::tempdir().unwrap();
    let home = tempfile::tempdir().unwrap();
    write(folder.path(), "first.pcap", Story::new().pcap());
    write(folder.path(), "second.pcap", door_story().pcap());
    let options = Options { home: Some(home.path().into()), ..Options::default() };
    let mut window = Window::with(options.clone());

    window.harness.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(folder.path().into())));
    window.settle();
    window.click("second.pcap").expect(&["10 messages"]);

    Window::with(options).click("File").click("Open recent").click("second.pcap").expect(&["10 messages"]);
}

#[test]
fn each_session_has_its_own_world() {
    let mut conversation = door_story().conversation();
    let mut other = Conversation::new("192.0.2.77:5000".parse().unwrap(), Conversation::SERVER);
    other.send(crate::testing::seconds(40.0), crate::types::Direction::ToClient, &[[0x46, 0xF7, 0, 0, 9, 0, 0, 0x50]]);
    conversation.datagrams.extend(other.datagrams);
    let mut window =
        Window::with(Options { source: Some(Source::memory("two", pcap_of(conversation))), ..Options::default() });

    window.click("Session 1 ▾").click("2: 192.0.2.77:5000").expect(&["1 message"]);

    assert_eq!((window.model().session, window.time().as_str()), (SessionId(2), "40.000"));
}

#[test]
fn a_schema_edit_changes_the_replay_and_keeps_the_cursor() {
    let folder = tempfile::tempdir().unwrap();
    export_schema(folder.path(), "movement.ron", "UpdateMotion", "UpdateMotion");
    let mut window = Window::with(Options { schema: Some(folder.path().into()), ..Options::default() });
    window.go_to("10.5").expect(&["Cycle: On"]);

    export_schema(folder.path(), "movement.ron", "S2c(0xF74C)", "S2c(0xF74D)");
    window.wait_for("the door to stay shut", |window| window.shows("Cycle: Off") && window.shows("Unknown 0xF74C"));
    export_schema(folder.path(), "movement.ron", "S2c(0xF74C)", "S2c(0xF74C");
    window.wait_for("the mistake", |window| window.shows("movement.ron:"));

    window.expect(&["Cycle: Off", "The last good version stays in use"]);
    assert_eq!((window.time().as_str(), window.model().selected), ("10.500", Some(DOOR)));
}

#[test]
fn a_broken_layout_shows_its_line_and_the_last_good_one_stays() {
    let folder = tempfile::tempdir().unwrap();
    let save = |panes: &str| {
        write(folder.path(), "mine.ron", format!("(version: 1,\ntitle: \"Mine\",\nroot: Tabs([{panes}]))"))
    };
    let layout = Some(save("Inspector").to_str().unwrap().to_owned());
    let mut window = Window::with(Options { layout, ..Options::default() });
    let has = |window: &Window, pane| window.viewer().workspace.tree.tiles.find_pane(&pane).is_some();

    save("Inspektor");
    window.wait_for("the mistake", |window| window.shows("mine.ron:3:"));
    window.expect(&["Cycle: Off"]);
    save("Messages");
    window.wait_for("the new layout", |window| has(window, Pane::Messages));

    assert!(!window.shows("mine.ron") && !has(&window, Pane::Inspector));
    assert_eq!(window.time(), "10.000");
}

#[test]
fn a_saved_layout_and_the_theme_come_back() {
    let home = tempfile::tempdir().unwrap();
    let options = Options { home: Some(home.path().into()), ..Options::default() };
    let mut window = Window::with(options.clone());
    window.click("Layout").click("3D").click("View").click("Search").click("View").click("Light");

    window.click("Layout").click("Save as…").write("My desk").press(Key::Enter);

    let again = Window::with(options);
    again.expect(&["Search all"]);
    assert_eq!(
        (again.viewer().workspace.layout.name().as_str(), again.harness.ctx.theme()),
        ("my-desk", egui::Theme::Light)
    );
}

#[test]
fn following_goes_on_from_the_middle_of_a_packet() {
    let bytes = door_story().pcap();
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let cut = bytes.windows(4).position(|word| word == [0x4C, 0xF7, 0, 0]).unwrap() + 2;
    file.write_all(&bytes[..cut]).unwrap();
    let start_point = StartPoint { entity: Some("door".into()), ..StartPoint::default() };
    let mut window = Window::with(Options {
        source: Some(Source::new(file.path())),
        follow: true,
        start_point,
        ..Options::default()
    });
    window.wait_for("what is there", |window| window.shows("4 messages") && window.shows("Following the file"));

    file.write_all(&bytes[cut..]).unwrap();
    window.wait_for("the rest", |window| window.shows("10 messages") && window.shows("Use Door | opened"));
    window.go_to("5").expect(&["Cycle: On"]);

    file.as_file().set_len(100).unwrap();
    window.wait_for("the news", |window| window.shows("shrank"));
    window.expect(&["Cycle: On", "10 messages"]);
}

#[test]
fn notes_are_kept_beside_the_capture_with_those_of_the_recorder() {
    let folder = tempfile::tempdir().unwrap();
    let capture = write(folder.path(), "pkt_1_log.pcap", door_story().pcap());
    let clock = 1_767_268_807_u32; // Seven seconds into the story.
    write(folder.path(), "pkt_1_desc.txt", [&clock.to_le_bytes()[..], &[0; 4], &[6, 0], b"at inn"].concat());

    Window::open(&capture).go_to("2").press(Key::B).go_to("3").press(Key::N).write("it swung").press(Key::Enter);

    let mut again = Window::open(&capture);
    again.click("Notes").expect(&["2.000 | Bookmark | you", "7.000 | at inn | aclog"]);
    assert_eq!(again.click("3.000 | it swung").time(), "3.000");
    assert!(!again.right_click("3.000 | it swung").click("Delete").shows("it swung"));
}

#[test]
fn a_folder_is_searched_with_the_filter_and_a_hit_opens_at_its_moment() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "a.pcap", Story::new().create(Object::chest(DOOR)).at(3.0).ask_to_use(DOOR).pcap());
    write(folder.path(), "b.pcap", Story::new().door(DOOR).at(7.0).use_object(DOOR).ask_to_use(PLAYER).pcap());
    write(folder.path(), "c.pcap", "junk, and no capture at all");
    let mut window = Window::with(Options { layout: Some("protocol".into()), ..Options::default() });

    window.click("Filter ▾").click("Door Uses").click("View").click("Search");
    window.write(folder.path().to_str().unwrap()).click("Search all").expect(&[
        "1 hit in 2 captures",
        "1 file could not be read",
        "Use | Door",
    ]);
    window.click("b.pcap | 7.000");

    assert!(window.model().document.source.name().ends_with("b.pcap"));
    assert_eq!((window.time().as_str(), window.model().selected), ("7.000", Some(DOOR)));
}

#[test]
fn a_remembered_layout_that_is_broken_at_the_start_loads_once_it_is_mended() {
    let home = tempfile::tempdir().unwrap();
    std::fs::create_dir(home.path().join("layouts")).unwrap();
    write(home.path(), "settings.ron", "(version: 1, layout: \"mine\")");
    write(home.path(), "layouts/mine.ron", "(version: 1, title: \"Mine\", root: Tabs([Serch]))");
    let mut window = Window::with(Options { home: Some(home.path().into()), ..Options::default() });
    window.expect(&["mine.ron:1:", "Cycle: Off"]);

    write(home.path(), "layouts/mine.ron", "(version: 1, title: \"Mine\", root: Tabs([Search]))");

    window.wait_for("the mended layout", |window| window.shows("Search all") && !window.shows("mine.ron"));
}

#[test]
fn the_chooser_works_by_keyboard() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.pcap", "b1.pcap", "b2.pcap"] {
        write(folder.path(), name, door_story().pcap());
    }
    let mut window = Window::sample();

    window.open_path(folder.path()).write("b").press(Key::ArrowDown).press(Key::Enter);

    assert!(window.model().document.source.name().ends_with("b2.pcap"));
}

#[test]
fn a_log_of_whole_messages_says_that_it_has_no_packets() {
    let folder = tempfile::tempdir().unwrap();
    let log = write(folder.path(), "log.jsonl", r#"{"time": 1, "direction": "s2c", "bytes": "46f7000001000050"}"#);
    let layout = Some("protocol".into());
    let mut window = Window::with(Options { source: Some(Source::new(log)), layout, ..Options::default() });

    window.click("Packets");

    window.expect(&["1 message", "A log of whole messages has no packets."]);
}
