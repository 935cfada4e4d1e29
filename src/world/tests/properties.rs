//! Inventory, vitals and other properties.

use serde_json::{Value, json};

use super::DRUDGE;
use crate::testing::{Object, PLAYER, Story, seconds};
use crate::types::{Cursor, Guid, MessageId};
use crate::world::{BEGINNING, Properties, Replay, ReplayBuilder};

const PACK: Guid = Guid(0x8000_0201);
const TOKEN: Guid = Guid(0x8000_0202);
const BOOTS: Guid = Guid(0x8000_0203);

fn carried(guid: Guid, name: &str, container: Guid) -> Object {
    Object::item(guid, name).set("physics", json!({})).set("description.container", container)
}

/// The player enters with a pack that holds a token, and with boots on.
fn login() -> Story {
    let description = json!({
        "properties": {"ints": [{"key": "Level", "value": 3}]},
        "qualities": {"attributes": {"endurance": {"base": 40}, "health": {"ranks": 5, "current": 20}}},
        "inventory": [{"guid": PACK}],
        "equipment": [{"guid": BOOTS, "slot": 0x100}],
    });
    let boots = Object::item(BOOTS, "Boots").set("physics", json!({})).set("description.wielder", PLAYER);
    Story::default()
        .server("PlayerDescription", description)
        .enter(Object::player(PLAYER, "Traveller"))
        .create(carried(PACK, "Pack", PLAYER))
        .server("ViewContents", json!({"guid": PACK, "items": [{"guid": TOKEN}]}))
        .create(carried(TOKEN, "Token", PACK).set("description.stack_size", 5))
        .create(boots.set("description.current_slot", 0x100))
}

fn properties(replay: &Replay, guid: Guid, time: f64) -> Properties {
    replay.main_session().properties_at(guid, replay.cursor_at(seconds(time)))
}

fn value(replay: &Replay, guid: Guid, name: &str, time: f64) -> Value {
    json!(properties(replay, guid, time).get(name).map(|property| &property.value))
}

/// Each item with its depth and whether it is worn.
fn inventory(replay: &Replay, time: f64) -> Vec<(Guid, usize, bool)> {
    let items = replay.main_session().inventory_at(PLAYER, replay.cursor_at(seconds(time)));
    items.into_iter().map(|item| (item.guid, item.depth, item.is_worn)).collect()
}

fn level(story: Story, stamp: u8, level: i32) -> Story {
    story.server("PrivateUpdatePropertyInt", json!({"stamp": stamp, "key": "Level", "value": level}))
}

#[test]
fn an_inventory_follows_its_items_through_packs_and_slots() {
    let replay = login()
        .at(2.0)
        .server("InventoryPutObjInContainer", json!({"guid": BOOTS, "container": PACK}))
        .at(4.0)
        .server("WieldObject", json!({"guid": TOKEN, "slot": "MeleeWeapon"}))
        .at(6.0)
        .server("InventoryPutObjectIn3D", json!({"guid": PACK}))
        .replay();

    assert_eq!(inventory(&replay, 1.0), [(BOOTS, 0, true), (PACK, 0, false), (TOKEN, 1, false)]);
    assert_eq!(inventory(&replay, 3.0), [(PACK, 0, false), (TOKEN, 1, false), (BOOTS, 1, false)]);
    assert_eq!(inventory(&replay, 5.0), [(TOKEN, 0, true), (PACK, 0, false), (BOOTS, 1, false)]);
    assert_eq!(inventory(&replay, 7.0), [(TOKEN, 0, true)]);
    assert_eq!(properties(&replay, TOKEN, 5.0).get("slot").unwrap().value.to_string(), "MeleeWeapon");
}

#[test]
fn an_item_that_is_given_away_is_gone_and_its_cause_says_why() {
    let replay = login()
        .at(2.0)
        .server("SetStackSize", json!({"guid": TOKEN, "amount": 1}))
        .at(4.0)
        .server("InventoryRemoveObject", json!({"guid": TOKEN}))
        .replay();

    assert_eq!([1.0, 3.0].map(|time| properties(&replay, TOKEN, time).stack_size()), [Some(5), Some(1)]);
    let token = properties(&replay, TOKEN, 5.0);
    assert!(token.is_gone() && token.container().is_none() && !properties(&replay, BOOTS, 5.0).is_gone());
    assert_eq!(replay.message(token.get("gone").unwrap().cause.message).unwrap().name(), "InventoryRemoveObject");
    assert_eq!(inventory(&replay, 5.0).len(), 2);
}

#[test]
fn packs_that_lie_in_each_other_are_listed_once() {
    let replay = login().server("InventoryPutObjInContainer", json!({"guid": PACK, "container": TOKEN})).replay();

    let items = replay.main_session().inventory_at(PACK, replay.cursor_at(seconds(1.0)));

    assert_eq!(Vec::from_iter(items.iter().map(|item| item.guid)), [TOKEN]);
}

#[test]
fn an_update_with_an_older_stamp_is_dropped_and_the_stamp_wraps_round() {
    let replay = level(level(level(login().at(1.0), 255, 4).at(2.0), 254, 9).at(3.0), 0, 5).replay();

    assert_eq!([0.5, 1.5, 2.5, 3.5].map(|time| value(&replay, PLAYER, "Level", time)), [3, 4, 4, 5]);
    let stale = replay.main_session().stale_properties_between(PLAYER, BEGINNING, replay.cursor_at(seconds(9.0)));
    assert_eq!(Vec::from_iter(stale.iter().map(|(cause, it)| (cause.at.time, it.sent))), [(seconds(2.0), 254)]);
}

#[test]
fn a_new_lifetime_starts_with_no_properties_and_no_stamps() {
    let locked = |story: Story, stamp: u8| {
        story
            .server("PublicUpdatePropertyBool", json!({"stamp": stamp, "guid": DRUDGE, "key": "Locked", "value": true}))
    };
    let first = locked(Story::new().create(Object::chest(DRUDGE)), 50).at(2.0).create(Object::chest(DRUDGE));
    let replay = locked(first.at(4.0).delete(DRUDGE).create(Object::chest(DRUDGE)).at(6.0), 0).replay();

    assert_eq!(
        [3.0, 5.0, 7.0].map(|time| value(&replay, DRUDGE, "Locked", time)),
        [json!(true), json!(null), json!(true)]
    );
}

#[test]
fn health_comes_from_fractions_appraisals_and_the_players_own_updates() {
    let replay = login()
        .create(Object::creature(DRUDGE, "Drudge"))
        .at(2.0)
        .server("IdentifyObjectResponse", json!({"guid": DRUDGE, "creature": {"health": 30, "max_health": 40}}))
        .at(4.0)
        .server("UpdateHealth", json!({"guid": DRUDGE, "fraction": 0.25}))
        .server("PrivateUpdateAttribute2ndLevel", json!({"key": "Health", "value": 5}))
        .replay();
    let session = replay.main_session();
    let health = |guid| [1.0, 3.0, 5.0].map(|time| session.health_at(guid, replay.cursor_at(seconds(time))));

    assert_eq!(health(DRUDGE), [None, Some(0.75), Some(0.25)]);
    assert_eq!(value(&replay, DRUDGE, "Health", 5.0), json!({"current": 10, "max": 40, "fraction": 0.25}));
    assert_eq!(health(PLAYER), [Some(0.8), Some(0.8), Some(0.2)]);
    let plotted = session.vital_history(PLAYER, "Health", "current", BEGINNING, replay.cursor_at(seconds(9.0)));
    assert_eq!(Vec::from_iter(plotted.iter().map(|it| (it.0.time.seconds(), it.1))), [(0.0, 20.0), (4.0, 5.0)]);
}

#[test]
fn a_purge_leaves_what_worn_items_give() {
    let enchant = |story: Story, spell: u32, duration: f64| {
        story.server("MagicUpdateEnchantment", json!({"spell": spell, "layer": 1, "duration": duration}))
    };
    let replay = enchant(enchant(enchant(login(), 1, 60.0), 2, 60.0), 3, -1.0)
        .at(2.0)
        .server("MagicRemoveEnchantment", json!({"spell": 1, "layer": 1}))
        .at(4.0)
        .server("MagicPurgeEnchantments", json!({}))
        .replay();

    let active =
        |time| [1, 2, 3].map(|spell| properties(&replay, PLAYER, time).get(&format!("Spell {spell}")).is_some());
    assert_eq!([1.0, 3.0, 5.0].map(active), [[true; 3], [false, true, true], [false, false, true]]);
}

#[test]
fn private_updates_from_before_the_player_is_named_are_the_players() {
    let replay = level(Story::late().at(1.0), 7, 12).at(2.0).use_done().replay();

    assert_eq!(value(&replay, PLAYER, "Level", 3.0), 12);
}

#[test]
fn answers_depend_neither_on_earlier_questions_nor_on_how_the_capture_arrived() {
    let story = level(login().at(1.0), 0, 4).server("InventoryRemoveObject", json!({"guid": TOKEN})).at(2.0);
    let story = level(story.delete(BOOTS), 1, 5).at(9.0).enter(Object::player(PLAYER, "Traveller"));
    let answers = |replay: &Replay, cursor: Cursor| {
        let session = replay.main_session();
        ([PLAYER, TOKEN, BOOTS].map(|guid| session.properties_at(guid, cursor)), session.inventory_at(PLAYER, cursor))
    };
    let whole = story.replay();
    whole.main_session().prepare_properties(whole.cursor_at(whole.end()));
    let mut growing = ReplayBuilder::new(whole.schema().clone());

    for (header, bytes) in whole.raw_messages_after(MessageId(0)) {
        growing.push_message(header.time, header.direction, bytes);
        let cursor = Cursor { time: header.time, message: header.id };
        assert_eq!(answers(growing.replay(), cursor), answers(&whole, cursor), "after message {}", header.id);
    }
}
