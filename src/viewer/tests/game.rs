//! The log, the plots and the map.

use eframe::egui::{PointerButton, Shape, vec2};

use super::Window;
use crate::capture::Source;
use crate::testing::Story;
use crate::testing::fight::{DRUDGE, cellar_fight};
use crate::viewer::Options;

fn fight() -> Window {
    open(cellar_fight().source())
}

fn open(source: Source) -> Window {
    Window::with(Options { source: Some(source), ..Options::default() })
}

/// Whether some text is painted, be it part of a widget or not.
fn paints(window: &Window, text: &str) -> bool {
    window
        .harness
        .output()
        .shapes
        .iter()
        .any(|it| matches!(&it.shape, Shape::Text(shown) if shown.galley.text() == text))
}

#[test]
fn a_line_of_the_log_leads_to_its_moment_and_its_opponent() {
    let mut window = fight();

    window
        .click("Log")
        .expect(&["Innkeeper says, \"Something is in my cellar again.\"", "This session is constructed"]);
    window.click("You hit Drudge Skulker for 13 points");

    assert_eq!((window.time().as_str(), window.model().selected), ("21.400", Some(DRUDGE)));
    assert!(paints(&window, "−13 critical") && paints(&window, "attacks Traveller"));
}

#[test]
fn the_log_follows_its_topics_and_the_filter() {
    let mut window = fight();
    window.click("Log");
    assert!(!window.shows("makes the sound"));

    window.click("Effects").click("Chat").expect(&["Drudge Skulker makes the sound HitFlesh1.", "You evade"]);
    assert!(!window.shows("Innkeeper says"));

    window.filter("type == AttackerNotification").expect(&["You hit Drudge Skulker for 6 points"]);
    assert!(!window.shows("You evade"));
}

#[test]
fn the_log_masks_a_password() {
    let talk = serde_json::json!({"text": "@passwd hunter2 swordfish"});
    let mut window = open(Story::new().at(1.0).client("Talk", talk).source());

    window.click("Log").expect(&["You send the command \"@passwd *"]);

    assert!(!window.shows("hunter2") && !window.shows("swordfish"));
}

#[test]
fn a_field_is_plotted_from_its_menu_and_removed_from_its_lane() {
    let mut window = fight();

    window.click("Log").click("for 6 points").right_click("damage | 6").click("Plot damage");
    window.expect(&["Lane: damage", "Lane: = 6"]);
    window.go_to("22").expect(&["Lane: = 13"]);
    assert!(paints(&window, "damage in AttackerNotification, from 6 to 13"));

    window.click("Remove the plot of damage");
    assert!(!window.shows("Lane: damage"));
}

#[test]
fn a_creatures_health_is_plotted_in_percent_and_the_players_in_points() {
    let mut window = fight();

    window.go_to("22").click("Entities").right_click("0x80000101").click("Plot Health");
    window.right_click("Traveller (player)").click("Plot Health");

    window.expect(&["Lane: = 21%", "Lane: = 26"]);
}

#[test]
fn a_click_on_the_route_goes_to_when_the_player_was_there() {
    let mut window = fight();
    window.go_to("22");
    let map = window.find("Map").rect();
    let metre = map.width() / 90.0;

    window.click_at(map.center() + vec2(30.0, -30.0) * metre, PointerButton::Primary);
    assert_eq!(window.time(), "22.000", "nobody was there");

    // The passage turns east 10 m west of the fight.
    window.click_at(map.center() + vec2(-10.0, 0.0) * metre, PointerButton::Primary);
    let replay = window.model().document.replay.read();
    let position = replay.main_session().position_at(crate::testing::PLAYER, window.model().cursor).copied();
    assert_eq!(position.unwrap().origin, [20.0, -20.0, 0.0]);
}
