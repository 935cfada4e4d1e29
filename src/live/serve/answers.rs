//! The server's side of the character screen, which is always made up.

use serde_json::{Value, json};

use crate::protocol::Schema;
use crate::types::{Direction, Guid};

const LONGEST_NAME: usize = 100;

/// A message of the built-in schema. Any text in `fields` must have come through [`plain_name`].
pub(super) fn message(name: &str, fields: Value) -> Vec<u8> {
    Schema::builtin().encode(Direction::ToClient, name, &fields).expect("a made-up message fits the built-in schema")
}

/// A name that every message can carry.
pub(super) fn plain_name(characters: impl Iterator<Item = char>) -> String {
    let plain = |character| if matches!(character, ' '..='~' | '\u{A0}'..='\u{FF}') { character } else { '?' };
    characters.take(LONGEST_NAME).map(plain).collect()
}

/// The list of characters, with only the recorded one, and the server's name.
pub(super) fn character_screen(player: Guid, name: &str, account: &str) -> [Vec<u8>; 2] {
    let characters = json!([{"guid": player, "name": name}]);
    let list = json!({"characters": characters, "slots": 11, "account": account, "has_throne_of_destiny": true});
    let server = json!({"connections": 1, "max_connections": super::server::MOST_CLIENTS, "world": "acreplay"});
    [message("CharacterList", list), message("ServerName", server)]
}

pub(super) fn data_files_question() -> Vec<u8> {
    message("DDD_Interrogation", json!({"region": 1, "name_language": 1, "product": 1, "languages": [0, 1]}))
}

pub(super) fn nothing_to_patch() -> Vec<u8> {
    message("DDD_EndDDD", json!({}))
}

pub(super) fn ready_to_enter() -> Vec<u8> {
    message("CharacterEnterWorldServerReady", json!({}))
}

pub(super) fn logged_off() -> Vec<u8> {
    message("CharacterLogOff", json!({}))
}

/// The retail client ignores a Disconnect from the server, but not this.
pub(super) fn farewell() -> Vec<u8> {
    message("AccountBoot", json!({"reason": " because the replay was stopped"}))
}
