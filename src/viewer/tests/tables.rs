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
