//! The panels that explain: detail, filter, findings, interactions, motion, history and differences.

use std::path::{Path, PathBuf};

use eframe::egui::{Key, Modifiers, PointerButton, vec2};
use serde_json::json;

use super::Window;
use crate::capture::Source;
use crate::protocol::Secrets;
use crate::testing::{DOOR, PLAYER, Story, pcap_of};
use crate::transport::Conversation;
use crate::types::Time;
use crate::viewer::Options;
use crate::viewer::panels::Pane;

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("captures").join(name)
}

#[test]
fn every_panel_draws_in_a_small_window() {
    let mut window = Window::with(Options { size: Some([640, 400]), ..Options::default() });

    for &pane in Pane::ALL {
        let ctx = window.harness.ctx.clone();
        let viewer = window.harness.state_mut().as_mut().unwrap();
        viewer.apply(crate::viewer::action::Action::Reveal(pane), &ctx);
        window.settle();

        let tree = &window.viewer().workspace.tree;
        assert!(tree.active_tiles().contains(&tree.tiles.find_pane(&pane).unwrap()), "{pane:?}");
    }
    window.press(Key::F1).expect(&["Keyboard and mouse", "Previous Use"]);
}

#[test]
fn a_field_and_its_bytes_find_each_other() {
    let mut window = Window::sample();
    window.go_to("10.04").click("instance_stamp | 0");
    assert_eq!(window.lit_bytes().len(), 1);

    // The line starts with its offset, and the fifth byte is the guid's first.
    let line = window.find("0000  4B F7 00 00 15 40 9B 7A").rect();
    window.click_at(line.left_center() + vec2(7.0 * 19.0, 0.0), PointerButton::Primary);

    assert!(window.lit_bytes()[0].starts_with("0000"));
    let chosen = egui_kittest::kittest::NodeT::accesskit_node(&window.find("guid | 0x7A9B4015 Door")).toggled();
    assert_eq!(chosen, Some(eframe::egui::accesskit::Toggled::True));
    window.click("Auto ▾").click("Decimal").expect(&["guid | 2056994837 Door", "state | 65548 (Ethereal"]);
}

#[test]
fn a_message_is_copied_as_json_hex_and_a_place() {
    let mut window = Window::sample();
    window.go_to("11");

    let mut copy = |form| window.click("Copy ▾").click(form).clipboard();

    let json: serde_json::Value = serde_json::from_str(&copy("Copy as JSON")).unwrap();
    assert_eq!((&json["name"], &json["fields"]["origin"]), (&json!("UpdatePosition"), &json!([103.0, 21.0, 94.0])));
    assert!(copy("Copy as hex").starts_with("48 f7 00 00 01 01 00 80"));
    assert!(copy("Copy as text").contains("\nguid 0x80000101 Drudge Skulker\n"));
    let place = "@teleloc 0xA9B40021 [103.000000 21.000000 94.000000] 0.707100 0.000000 0.000000 -0.707100";
    assert_eq!(copy("Copy its position as @teleloc"), place);
}

#[test]
fn the_filter_completes_points_at_mistakes_and_comes_from_a_field() {
    let mut window = Window::sample();

    window
        .press_with(Modifiers::COMMAND, Key::F)
        .write("type == SetSta")
        .click("SetState")
        .expect(&["2 of 64 messages match"]);
    window.write(" && nonsense == 1").press(Key::Enter).expect(&["Filter, column 21:", "2 of 64"]);
    window.click("Clear").go_to("10.04").right_click("state | 0x0001000C").click("Filter by this");

    window.expect(&["1 of 64 messages match"]);
}

#[test]
fn a_dropped_motion_is_one_click_from_its_finding() {
    let mut window = Window::open(&sample("stuck-doors.pcap"));

    window.click("5 warnings").click("10.040 | UpdateMotion for Door is stale");

    assert_eq!((window.time().as_str(), window.model().selected), ("10.040", Some(DOOR)));
    window.expect(&["Cycle: Off", "[stale]", "its movement stamp 0 is no newer than the object's 0"]);
    window.click("History").expect(&["stale: movement stamp 0 after 0"]);
}

#[test]
fn the_motion_panel_says_why_a_stance_is_refused_and_previews_a_cycle() {
    let mut window = Window::open(&sample("stuck-doors.pcap"));

    window.click("5 warnings").click("sends stance 0x0001").click("Motion");
    window.expect(&["the table has no style 0x85000001", "link Off to On in NonCombat (key 0x003D000C): found"]);

    window.click("cycle | Off").expect(&["End the preview"]);
    window.click("Inspector").click("Motion").expect(&["Click a row to preview it"]);
}

#[test]
fn the_inspector_lists_properties_as_they_stand_at_the_cursor() {
    let lock = |story: Story, stamp: u8, value| {
        story.server("PublicUpdatePropertyBool", json!({"stamp": stamp, "guid": DOOR, "key": "Locked", "value": value}))
    };
    let story = Story::new().door(DOOR).at(1.0).ask_to_use(DOOR);
    let source = Some(lock(lock(lock(story.at(2.0), 0, true).at(4.0), 2, false).at(6.0), 1, true).source());
    let mut window = Window::with(Options { source, ..Options::default() });

    window
        .go_to("1")
        .click("Step 1/30 s forward")
        .go_to("msg:4")
        .click("Properties")
        .expect(&["No message so far has set one"]);

    let mut value_at = |time| {
        let texts = window.go_to(time).texts();
        texts[texts.iter().position(|text| text == "Locked").unwrap() + 1].clone()
    };
    // The last update is older than the one before it.
    assert_eq!(["3", "5", "7"].map(&mut value_at), ["true", "false", "false"]);
}

#[test]
fn a_pinned_entity_keeps_its_lanes() {
    let mut window = Window::sample();

    window.click("Pin").click("Next Use");

    window.expect(&["Lane: Chest", "Lane: ● Door", "Lane: Ethereal"]);
}

#[test]
fn a_password_shows_in_no_view_unless_asked_for() {
    let shows_password = |secrets| {
        let mut conversation = Conversation::default();
        conversation.log_in(Time::ZERO, "name", "hunter2");
        conversation.send(Time(1000), crate::types::Direction::ToClient, &[[0x46, 0xF7, 0, 0, 1, 0, 0, 0x50]]);
        let source = Some(Source::memory("login.pcap", pcap_of(conversation)));
        let mut window =
            Window::with(Options { source, secrets, layout: Some("protocol".into()), ..Options::default() });
        let hex = window.click("Packets").click("LoginRequest").click("Copy ▾").click("Copy as hex").clipboard();
        [window.shows("hunt") || window.shows("ter2"), hex.contains("68 75 6e 74 65 72 32")]
    };

    assert_eq!([Secrets::Masked, Secrets::Shown].map(shows_password), [[false; 2], [true; 2]]);
}

#[test]
fn the_differences_panel_shows_both_readings_and_both_states() {
    let schema = tempfile::tempdir().unwrap();
    super::files::export_schema(schema.path(), "movement.ron", "S2c(0xF74C)", "S2c(0xF74D)");
    let source = Some(Source::new(sample("hook-door.pcap")));
    let layout = Some("regression".into());
    let mut window = Window::with(Options { source, layout, schema: Some(schema.path().into()), ..Options::default() });

    window.click("no longer opens");

    assert_eq!(window.model().selected, Some(DOOR));
    let chosen = window.lit_rows();
    assert!(chosen.iter().any(|row| row.contains("no longer opens")), "{chosen:?}");
    assert!(chosen.iter().any(|row| row.starts_with(&window.time()) && row.contains("UpdateMotion")), "{chosen:?}");
    window.expect(&["Cycle: Off", "old: On", "Lane: Differences", "movement_stamp | 1 | (absent)"]);
}

#[test]
fn an_interaction_becomes_an_expectation_beside_the_capture() {
    let folder = tempfile::tempdir().unwrap();
    let capture = folder.path().join("a.pcap");
    std::fs::write(&capture, Story::new().door(DOOR).at(1.0).use_object(DOOR).pcap()).unwrap();
    let mut window = Window::open(&capture);
    assert_eq!(window.model().selected, Some(PLAYER));

    window.right_click("Use Door | opened").click("Save as an expectation").expect(&["The expectation is in"]);

    assert!(
        std::fs::read_to_string(folder.path().join("a.pcap.expect.ron")).unwrap().contains("AfterUse(of: 0x7A9B4015")
    );
}

#[test]
fn a_mistake_in_the_filter_leaves_the_entered_one_in_force_and_nothing_half_typed() {
    let mut window = Window::sample();

    window.press_with(Modifiers::COMMAND, Key::F).write("e").write("ntity.nmae == x").press(Key::Enter);
    assert!(window.shows("there is no key") && window.model().filter.is_none());

    window.click("Clear").filter("type == Use").filter(" || d").press_with(Modifiers::COMMAND, Key::F).write(" ==");
    assert_eq!(window.model().filter.as_ref().unwrap().text(), "type == Use || d");
}

#[test]
fn an_expectation_from_a_use_that_went_wrong_comes_with_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let capture = folder.path().join("a.pcap");
    std::fs::copy(sample("stuck-doors.pcap"), &capture).unwrap();

    let mut window = Window::open(&capture);

    window.right_click("10.000 | Use Door").click("Save as an expectation").expect(&["may hold a fault"]);
}
