//! Sorting, resizing, selecting, copying and paging in the lists.

use eframe::egui::{Key, Modifiers, vec2};

use super::Window;
use crate::viewer::Options;

fn protocol() -> Window {
    Window::with(Options { layout: Some("protocol".into()), ..Options::default() })
}

/// The cells of one column of the messages in view.
fn cells(window: &Window, column: usize) -> Vec<String> {
    let is_message = |row: &&String| row.contains("| ▲ |") || row.contains("| ▼ |");
    window.texts().iter().filter(is_message).map(|row| row.split(" | ").nth(column).unwrap().to_owned()).collect()
}

#[test]
fn a_click_on_a_title_sorts_up_then_down_and_the_arrows_follow_the_order() {
    let mut window = protocol();

    let types = cells(window.click("Column: Type"), 5);
    assert!(types.len() > 10 && types.is_sorted_by_key(|name| name.to_lowercase()), "{types:?}");
    assert_eq!(cells(window.click("Column: Type ↑"), 5)[..2], ["ViewContents", "UseDone"]);

    let numbers = cells(&window, 0);
    window.click("| ViewContents").press(Key::ArrowDown);
    assert_eq!(window.model().cursor.message.to_string(), numbers[1]);

    assert!(cells(window.click("Column: Type ↓"), 0).is_sorted_by_key(|number| number.parse::<u32>().unwrap()));
}

#[test]
fn a_long_list_of_messages_is_sorted_on_another_thread() {
    use crate::testing::{DOOR, Story};
    let story = (0..500).fold(Story::new().door(DOOR), |story, _| story.ask_to_use(DOOR));
    let source = Some(story.at(5.0).use_object(DOOR).source());
    let mut window = Window::with(Options { source, layout: Some("protocol".into()), ..Options::default() });

    window.click("Column: Type").wait_for("the sort", |window| window.shows("Column: Type ↑"));
    window.click("Column: Type ↑").wait_for("the sort", |window| window.shows("Column: Type ↓"));

    assert_eq!(cells(&window, 5)[..2], ["UseDone", "Use"]);
}

#[test]
fn an_edge_is_dragged_and_a_column_is_hidden() {
    let mut window = protocol();
    let width = window.find("Column: Type").rect().width();
    let edge = window.find("Edge: Type").rect().center();

    window.harness.hover_at(edge);
    window.harness.drag_at(edge);
    window.harness.hover_at(edge + vec2(60.0, 0.0));
    window.harness.step();
    window.harness.drop_at(edge + vec2(60.0, 0.0));
    window.settle();
    assert!((window.find("Column: Type").rect().width() - width - 60.0).abs() < 1.0);

    window.right_click("Column: Type").click("Summary");
    assert!(!window.shows("Column: Summary"));
}

#[test]
fn several_rows_are_selected_and_copied_without_moving_the_cursor() {
    let mut window = protocol();
    let count = window.filter("type in (Use, UseDone)").rows_with("| Use").len();

    window.click("10.000 | ▲").click_with(Modifiers::SHIFT, "18.000 | ▲");
    let copied = window.copy();
    assert_eq!(Vec::from_iter(copied.lines().map(|line| line.split('\t').nth(5).unwrap())), ["Use", "UseDone", "Use"]);
    assert_eq!(window.click_with(Modifiers::COMMAND, "| UseDone").copy().lines().count(), 2);
    assert_eq!(window.press_with(Modifiers::COMMAND, Key::A).copy().lines().count(), count);
    assert_eq!(window.time(), "10.000");
}

#[test]
fn the_page_keys_move_by_a_page_of_messages() {
    let mut window = Window::sample();
    let first = window.model().cursor.message.0;

    let moved = window.press(Key::PageDown).model().cursor.message.0 - first;

    assert!((10..30).contains(&moved), "{moved}");
    assert_eq!(window.press(Key::PageUp).model().cursor.message.0, first);
}

#[test]
fn home_scrolls_the_lists_to_their_start() {
    let mut window = protocol();

    assert_ne!(cells(window.press(Key::End), 0)[0], "1");
    assert_eq!(cells(window.press(Key::Home), 0)[0], "1");
}

#[test]
fn a_field_becomes_a_column_from_the_detail_panel_or_by_its_path() {
    let mut window = protocol();

    window.go_to("10.04").right_click("state | 0x0001000C").click("Add as a column");
    window
        .right_click("Column: Type")
        .click("Add a field as a column…")
        .answer("gide")
        .expect(&["no message has a field"]);
    window.answer("entity.wcid").expect(&["Column: state", "Column: entity.wcid"]);
    assert!(
        window
            .rows_with("10.040 | ▼")
            .iter()
            .any(|row| row.contains("| SetState | Door |") && row.contains("| 0x0001000C | "))
    );

    window.right_click("Column: Type").click("Remove the column state");
    assert!(!window.shows("Column: state") && window.shows("Column: entity.wcid"));
}

#[test]
fn type_and_entity_are_whole_in_the_default_layout() {
    let mut window = Window::with(Options { size: Some([1440, 900]), ..Options::default() });

    let painted = window.press(Key::Home).painted();

    for text in ["Statue of a Drudge", "CreateObject", "LoginComplete"] {
        let cells = Vec::from_iter(painted.iter().filter(|(painted, _)| painted == text));
        assert!(!cells.is_empty() && cells.iter().all(|(_, is_whole)| *is_whole), "{text} in {painted:?}");
    }
}

#[test]
fn the_arrows_visit_every_packet_and_a_packet_has_a_menu() {
    let mut window = protocol();
    window.press(Key::Home).click("Packets");

    let visited = [(); 3].map(|()| window.press(Key::ArrowDown).model().packet);
    assert_eq!(visited, [Some(3), Some(4), Some(5)]);
    let visited = [(); 5].map(|()| window.press(Key::ArrowUp).model().packet.unwrap());
    assert_eq!(visited, [4, 3, 2, 1, 0]);

    assert!(window.right_click("ConnectRequest=").click("Copy as text").clipboard().contains("ConnectRequest"));
    window.right_click("ConnectRequest=").click("Filter by this sequence");
    assert!(window.model().filter_error.is_none() && window.shows("ConnectRequest=") && !window.shows("LoginRequest="));
    window.right_click("ConnectRequest=").click("Filter by ConnectRequest");
    assert_eq!(window.model().filter.as_ref().unwrap().text(), "sections == ConnectRequest");
}
