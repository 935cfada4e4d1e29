//! The inspector's groups of properties, and its inventory tree.

use egui_kittest::kittest::NodeT;
use serde_json::json;

use super::Window;
use crate::testing::{Object, PLAYER, Story};
use crate::types::Guid;
use crate::viewer::Options;

const PACK: Guid = Guid(0x8000_0001);
const TOKEN: Guid = Guid(0x8000_0002);

/// The player is selected. A token lies in a pack until it is given away at 5 s.
fn window() -> Window {
    let carried = |guid, name, container: Guid| {
        Object::item(guid, name).set("physics", json!({})).set("description.container", container)
    };
    let story = Story::new()
        .create(carried(PACK, "Satchel", PLAYER))
        .create(carried(TOKEN, "Brass Token", PACK))
        .server("PrivateUpdatePropertyInt", json!({"key": "CoinValue", "value": 4321}))
        .at(5.0)
        .server("InventoryRemoveObject", json!({"guid": TOKEN}));
    let mut window =
        Window::with(Options { source: Some(story.source()), size: Some([1600, 1400]), ..Options::default() });
    window.go_to("2").click("Entities").click("0x50000001");
    window
}

#[test]
fn an_item_of_the_tree_can_be_selected_and_followed_until_it_is_gone() {
    let mut window = window();

    window.click("Carries 2 items").expect(&["Satchel"]);
    let link = window
        .harness
        .root()
        .children_recursive()
        .filter(|node| super::text_of(node).as_deref() == Some("Brass Token"));
    let place = link.map(|node| node.rect().center()).max_by(|a, b| a.x.total_cmp(&b.x)).unwrap();
    window.click_at(place, eframe::egui::PointerButton::Primary);

    assert_eq!(window.model().selected, Some(TOKEN));
    window.expect(&["in 0x80000001 (Satchel)"]);
    window.go_to("6").expect(&["gone", "InventoryRemoveObject at 5.000"]);
}

#[test]
fn a_search_opens_the_groups_that_match_and_hides_the_others() {
    let mut window = window();

    window.click("Property search").write("coin").expect(&["Properties (1)", "CoinValue"]);
    assert!(!window.shows("Carries"));

    window.write("age").expect(&["No property or item matches."]);
}
