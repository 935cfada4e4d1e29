//! File → Export, and the desktop's dialog.

use std::path::{Path, PathBuf};

use eframe::egui::Key;
use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, RgbaImage};

use super::Window;
use crate::scene::Scene;
use crate::testing::{DOOR, Story, seconds};
use crate::viewer::Options;
use crate::viewer::desktop::{Desktop, NoDialog, PathPurpose};
use crate::viewer::shared_replay::SharedReplay;
use crate::world::Replay;

/// A stand-in for the desktop. Its dialog gives one path, and its pictures are blank.
struct Picks(PathBuf, SharedReplay);

impl Desktop for Picks {
    fn pick(&mut self, _: PathPurpose, _: Option<&Path>) -> Result<Option<PathBuf>, NoDialog> {
        assert!(self.1.is_free(), "a loader could not go on while the dialog is open");
        Ok(Some(self.0.clone()))
    }

    fn draw(&mut self, _: &Scene, _: [u32; 2]) -> Result<RgbaImage, String> {
        Ok(RgbaImage::new(4, 4))
    }
}

impl Window {
    fn will_pick(&mut self, path: &Path) -> &mut Self {
        let replay = self.model().document.replay.clone();
        self.viewer_mut().desktop = Box::new(Picks(path.to_owned(), replay));
        self
    }

    fn export(&mut self, what: &str) -> &mut Self {
        self.click("File").click("Export").click(what)
    }
}

#[test]
fn the_loop_becomes_a_capture_that_replays_with_or_without_names_and_a_gif() {
    let folder = tempfile::tempdir().unwrap();
    let [plain, anonymous, gif] = ["a.pcap", "b.pcap", "c.gif"].map(|name| folder.path().join(name));
    let mut window = Window::sample();
    window.press(Key::I).go_to("10.4").press(Key::O);

    window.will_pick(&plain).export("The loop as a capture…").expect(&["a.pcap is written: "]);
    window.will_pick(&anonymous).export("an anonymized capture…");
    window.will_pick(&gif).export("as a GIF…").expect(&["11 pictures"]);

    for (path, has_name) in [(plain, true), (anonymous, false)] {
        let replay = Replay::open(path).unwrap();
        let door = replay.main_session().entity_at(DOOR, replay.cursor_at(replay.end())).unwrap();
        assert_eq!((replay.end(), door.cycle.unwrap().to_string()), (seconds(10.4), "On".to_owned()));
        assert_eq!(replay.main_session().find("Traveller").is_ok(), has_name);
    }
    let decoder = GifDecoder::new(std::io::Cursor::new(std::fs::read(gif).unwrap())).unwrap();
    assert_eq!(decoder.into_frames().count(), 11);
}

#[test]
fn the_listed_messages_become_csv_with_the_added_columns_and_json() {
    let folder = tempfile::tempdir().unwrap();
    let [csv, json] = ["a.csv", "a.jsonl"].map(|name| folder.path().join(name));
    let mut window = Window::sample();
    window.filter("type == SetState").right_click("Column: Type").click("Add a field").answer("entity.name");

    window.export("as CSV…").answer(csv.to_str().unwrap()).expect(&["a.csv is written: 2 messages"]);
    window.export("as JSON Lines…").answer(csv.to_str().unwrap()).expect(&["a.csv exists"]);
    window.answer(json.to_str().unwrap());

    let csv = std::fs::read_to_string(csv).unwrap();
    let lines = Vec::from_iter(csv.lines());
    assert!(lines.len() == 3 && lines[0].ends_with(",error,entity.name") && lines[1].ends_with("\"Door\""), "{csv}");
    let json = std::fs::read_to_string(json).unwrap();
    let name = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["name"].clone();
    assert_eq!(Vec::from_iter(json.lines().map(name)), ["SetState"; 2]);
}

#[test]
fn an_export_never_replaces_the_capture_and_says_why_it_failed() {
    let folder = tempfile::tempdir().unwrap();
    let capture = folder.path().join("a.pcap");
    let bytes = Story::new().door(DOOR).pcap();
    std::fs::write(&capture, &bytes).unwrap();
    let mut window = Window::open(&capture);

    window.will_pick(&capture).export("as CSV…").expect(&["a.pcap is the capture"]);
    window.answer(folder.path().join("none/a.csv").to_str().unwrap()).expect(&["its folder does not exist"]);

    assert_eq!(std::fs::read(capture).unwrap(), bytes);
}

#[test]
fn search_and_differences_open_their_dialogs_with_the_replay_free() {
    let folder = tempfile::tempdir().unwrap();
    super::files::export_schema(folder.path(), "movement.ron", "S2c(0xF74C)", "S2c(0xF74D)");
    std::fs::write(folder.path().join("a.pcap"), Story::new().door(DOOR).use_object(DOOR).pcap()).unwrap();
    let mut window = Window::with(Options { layout: Some("protocol".into()), ..Options::default() });

    window.will_pick(folder.path()).filter("type == Use").click("Search").click("Browse…").click("Search all");
    window.expect(&["1 hit in 1 capture"]);
    window.click("View").click("Differences").click("a schema folder…").expect(&["messages differ"]);
}
