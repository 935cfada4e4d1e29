//! The layouts that other tables of the protocol get wrong, on bytes that are spelled out and not encoded.

use serde_json::{Value as Json, json};

use super::{fields, holds};
use crate::protocol::Code::{self, Action, C2s, Event, S2c};
use crate::protocol::{Decoded, Schema};

/// The body is words: hex of as many bytes as it has digit pairs, a float with a point (an f64 if it ends in `d`),
/// `'text`, or `0*N` for N zero words.
fn assert_reads(code: Code, body: &str, expected: Json) {
    let mut bytes = code.opcode().to_le_bytes().to_vec();
    if let Some(subtype) = code.subtype() {
        bytes.resize(code.header_size() - 4, 0);
        bytes.extend(subtype.to_le_bytes());
    }
    for word in body.split_whitespace() {
        if let Some(text) = word.strip_prefix('\'') {
            bytes.extend((text.len() as u16).to_le_bytes().into_iter().chain(text.bytes()));
            bytes.resize(bytes.len().next_multiple_of(4), 0);
        } else if let Some(count) = word.strip_prefix("0*") {
            bytes.resize(bytes.len() + 4 * count.parse::<usize>().unwrap(), 0);
        } else if let Some(double) = word.strip_suffix('d') {
            bytes.extend(double.parse::<f64>().unwrap().to_le_bytes());
        } else if word.contains('.') {
            bytes.extend(word.parse::<f32>().unwrap().to_le_bytes());
        } else {
            bytes.extend(&u64::from_str_radix(word, 16).unwrap().to_le_bytes()[..word.len() / 2]);
        }
    }
    let schema = Schema::builtin();
    let message = schema.identify(code.direction(), &bytes);
    let (mut read, decoded) = fields(message);
    read["message"] = message.name().into();
    assert!(decoded == Decoded::default() && holds(&read, &expected), "{decoded:?}\n{read}\n{expected}");
}

#[test]
fn the_players_own_movement() {
    let state = json!({"style": "HandCombat", "forward_command": "WalkForward",
                       "actions": [{"command": "Wave", "stamp": 5, "autonomous": true}]});
    assert_reads(Action(0xF61C), "00000806 8000003C 45000005 0087 8005 1.0 0*11", json!({"state": state}));
    assert_reads(Action(0xF61B), "0.5 0*3 A9B40021 0*9", json!({"position": {"cell": "0xA9B40021"}}));
}

#[test]
fn motions() {
    let turn = json!({"autonomous": false, "movement": {"type": "TurnToHeading", "stance": "Magic"}});
    assert_reads(S2c(0xF74C), "0*1 0000 0000 0000 00 FF 09 00 0049 0*1 1.0 90.0", turn);
    let state =
        json!({"style": "AtlatlCombat", "forward_command": "On", "turn_command": "TurnRight", "forward_speed": 2.0});
    assert_reads(S2c(0xF74C), "0*4 00000027 013B 000B 000D 2.0 0000", json!({"movement": {"state": state}}));
    assert_reads(S2c(0xF748), "0*1 00000038 0*4 -1.0 0*2", json!({"rotation": [0.0, 0.0, 0.0, -1.0]}));
}

#[test]
fn an_objects_physics_and_description() {
    let create = |physics: &str, description: &str, expected| {
        assert_reads(S2c(0xF745), &format!("0*1 00000011 {physics} 0*5 {description}"), expected);
    };
    let bare = "0*1 ' 0*3";
    create("00030000 0*1 0*1", bare, json!({"physics": {"movement_size": 0, "autonomous": null, "placement": null}}));
    let child = json!({"physics": {"children": [{"attachment_point": "Shield"}]}});
    create("00000040 0*1 00000001 0*1 00000003", bare, child);

    let description = json!({"wcid": 0x12345, "icon": "0x06000116", "combat_use": "Shield",
                             "hook_item_types": "0x00010000", "cooldown": 1.5});
    let bytes = "20000200 ' 8001 2345 0116 0*1 04000000 0000 00000004 04 00010000 1.5d 000000";
    create("0*2", bytes, json!({"description": description}));
}

#[test]
fn a_packed_id_keeps_its_length() {
    let parts = json!({"appearance": {"parts": [
        {"model": "0x01004802", "model_overlong": true}, {"model": "0x01004802", "model_overlong": null}]}});
    assert_reads(S2c(0xF625), "0*1 11 00 00 02 00 8000 4802 00 4802 0*1", parts);
}

#[test]
fn property_updates() {
    assert_reads(S2c(0x02D4), "07 0*1 00000036 0.1d", json!({"stamp": 7, "key": "UseRadius", "value": 0.1}));
    let name = json!({"key": "Name", "guid": "0x7A9B4015", "value": "Door"});
    assert_reads(S2c(0x02D6), "00 00000001 7A9B4015 000000 'Door", name);
    assert_reads(S2c(0xF754), "0*1 33000100", json!({"script": "0x33000100"}));
}

#[test]
fn enchantments() {
    assert_reads(Event(0x02C2), "0*1 0001 0000 0*13", json!({"category": "StrengthRaising", "set": null}));
    let lists = json!({"qualities": {"enchantments": {"cooldowns": [], "vitae": {"spell": 666}}}});
    assert_reads(Event(0x0013), "0*2 00000200 0*1 0000000C 0*1 029A 0001 0*14 0*3 0*2", lists);
}

#[test]
fn options() {
    let options = |body: &str, expected| assert_reads(Action(0x01A1), body, json!({"options": expected}));
    options("0*2 0*1", json!({"bar1": [], "bar2": null}));
    options("00000004 0*1 0*5", json!({"bar5": [], "bar6": null}));
    options("00000010 0*1 0*7", json!({"bar7": [], "bar8": null}));
    options("00000400 0*1 0*8", json!({"bar8": []}));
    let generic = json!({"time_format": "%H", "generic": {"floats": [{"key": 2, "value": 0.5}], "strings": []}});
    options("00000180 0*2 '%H 0000000C 0001 0008 00000002 0.5d 0*1", generic);
    assert_reads(Action(0x0005), "00000003 00000001", json!({"option": "IgnoreTradeRequests"}));
}

#[test]
fn characters_and_accounts() {
    let created = json!({"heritage": "Gharundim", "gender": "Female", "skin_shade": 0.25, "name": "Ana"});
    assert_reads(C2s(0xF656), "'acct 00000001 00000002 00000002 0*14 0.25d 0*10 0*10 'Ana 0*4", created);
    assert_reads(C2s(0xF653), "50000001", json!({"guid": "0x50000001"}));
    assert_reads(S2c(0xF7DC), "'bye", json!({"reason": "bye"}));
    assert_reads(S2c(0xF7DC), "", json!({"reason": null}));
    assert_reads(S2c(0xF7C1), "0000003C", json!({"seconds_left": 60}));
    assert_reads(S2c(0xF7E1), "0*1 FFFFFFFF 'World", json!({"max_connections": -1}));
    assert_reads(Event(0x0029), "00000001 0000000E 00000001 0000000E", json!({"title": 14, "titles": [14]}));
    assert_reads(Event(0x0315), "0*3 2.5d 0*4", json!({"contract": {"time_when_done": 2.5}, "junk": null}));
    assert_reads(Event(0x0315), "0*12", json!({"junk": "00".repeat(12)}));
}

#[test]
fn patching() {
    let runs = json!({"files": [{"total": 5, "runs": [-4, 1, 9]}], "other_files": []});
    assert_reads(C2s(0xF7E6), "0*1 00000001 0*2 00000005 FFFFFFFC 00000001 00000009 0*2", runs);
    assert_reads(C2s(0xF7E3), "0*1 A9B4FFFF", json!({"record": "0xA9B4FFFF"}));
    assert_reads(C2s(0xF7EA), "", json!({"message": "DDD_EndDDD"}));
}

#[test]
fn vendors_and_trades() {
    let old = json!({"wcid": 0x8001, "icon": 0x8002, "ammo_type": "0x01", "hook_item_types": "0x00000002"});
    let items = json!({"items": [{"amount": -1, "description": {"name": "Ale"}}, {"old_description": old}]});
    let list = "00000002 FFFFFFFF 0*2 'Ale 0*3  01000001 0*1 20000100 ' 8001 8002 0*2 01 00000002 000000";
    assert_reads(Event(0x0062), &format!("0*9 ' {list}"), items);
    assert_reads(Event(0x0200), "0*2 00000007", json!({"slot": 7}));
    let offer = json!({"time": 2.5, "items": [], "partner_items": [{"guid": "0x80000001"}]});
    assert_reads(Action(0x01FA), "0*1 2.5d 0*5 00000001 80000001 0*1", offer);
}

#[test]
fn appraisals_books_and_fights() {
    let hook = json!({"data_ids": [{"value": "0x06001234"}], "hook": {"ammo_type": "0x00000002"}});
    assert_reads(Event(0x00C9), "0*1 00001040 0*1 0001 0008 00000008 06001234 0*2 00000002", hook);
    assert_reads(Event(0x00C3), "0*1 'Mine 50000001 'Ana 'acct", json!({"text": "Mine", "scribe_account": "acct"}));
    assert_reads(Action(0x00AA), "0*1", json!({"message": "BookData"}));
    assert_reads(Action(0x00AC), "0*1", json!({"message": "BookAddPage"}));
    assert_reads(Event(0x00B5), "0*1 00000002 00000001", json!({"page": 2, "success": true}));
    assert_reads(Event(0x00A0), "0*1 0000001D", json!({"error": "YoureTooBusy"}));
    assert_reads(Event(0x01B1), "'Rat 0*5 0000000000000004", json!({"conditions": "0x0000000000000004"}));
    assert_reads(Event(0x01B2), "'Rat 0*6 0000000000000004", json!({"conditions": "0x0000000000000004"}));
}

#[test]
fn chat() {
    assert_reads(Event(0x0147), "0*1 'Ana 'hi", json!({"sender_name": "Ana", "text": "hi"}));
    assert_reads(Action(0x0147), "0*1 'hi", json!({"text": "hi"}));
    let request = "00000999 00000003 00000001 0*5 00000999 0*3 01 0041 02 0068 0069 0*4";
    assert_reads(C2s(0xF7DE), request, json!({"room_name": "A", "text": "hi"}));
    assert_reads(S2c(0xF7E0), "0002 92 73 0*1", json!({"text": "’s"}));
    assert_reads(S2c(0xF7E0), "FFFF 00000002 68 69 0*1", json!({"text": "hi"}));
}

#[test]
fn groups_and_games() {
    let fellow = json!({"guid": "0x50000001", "share_loot": "0x00000010", "name": "Ana"});
    assert_reads(Event(0x02C0), "50000001 0*9 00000010 'Ana 0*1", fellow);
    assert_reads(Event(0x00A3), "50000001", json!({"guid": "0x50000001"}));
    assert_reads(Action(0x021A), "'Ana", json!({"message": "RemovePlayerPermission"}));
    assert_reads(Event(0x0284), "0*2 00000005 0*1 0*3 00000004", json!({"type": "FromTo", "to_y": 4}));

    let allegiance = |count: &str, records: &str, expected| {
        assert_reads(Event(0x0020), &format!("0*3 {count} 000B 0*6 ' ' 0*9 ' 0*3 {records}"), expected);
    };
    allegiance("0000", "", json!({"monarch": null, "members": []}));
    let both = json!({"monarch": {"age": 9, "level": 0}, "members": [{"old_time_online": 2.5, "name": "Bo"}]});
    allegiance("0002", "0*3 0000000D 0*4 00000009 'Ana  0*7 2.5d 'Bo", both);
}

#[test]
fn a_client_may_leave_out_what_ace_does_not_read() {
    assert_reads(C2s(0xF7E6), "00000001 0*1", json!({"language": 1, "other_files": null}));
    assert_reads(C2s(0xF7E6), "00000001 0*2", json!({"other_files": [], "flags": null}));
    assert_reads(Action(0x005F), "7A9B4001 0*1", json!({"items": [], "currency_wcid": null}));
    assert_reads(Action(0x01FA), "50000002 0*6", json!({"partner": "0x50000002", "items": null}));
    assert_reads(C2s(0xF7D9), "50000001", json!({"guid": "0x50000001", "name": null}));
    assert_reads(C2s(0xF656), "'acct 0*39 'Name 0*3", json!({"name": "Name", "checksum": null}));
}

#[test]
fn ace_may_send_some_events_empty() {
    assert_reads(Event(0x02BE), "", json!({"message": "FellowshipFullUpdate", "members": null}));
    assert_reads(Event(0x0149), "", json!({"message": "ChannelIndex", "channels": null}));
}

#[test]
fn types_that_the_community_table_lacks() {
    assert_reads(Action(0xF649), "90.0 00000001", json!({"message": "TurnTo", "heading": 90.0, "run": 1}));
    assert_reads(Event(0x0317), "'passing", json!({"message": "TransientText", "text": "passing"}));
    assert_reads(Event(0x0318), "'pop", json!({"message": "PopupText", "text": "pop"}));
    assert_reads(S2c(0xF7EB), "", json!({"message": "DDD_EndDDDPending"}));
    assert_reads(S2c(0xF630), "'looks", json!({"text": "looks"}));
    assert_reads(Event(0x02AE), "00000007", json!({"context": 7}));
    assert_reads(Event(0x02B1), "00000007 'Plug", json!({"context": 7, "name": "Plug"}));
    assert_reads(Event(0x02B3), "'a 'b 'c 'e 'f", json!({"player": "a", "web_page": "f"}));
}

#[test]
fn values_that_the_community_table_does_not_name() {
    assert_reads(Event(0x01B2), "'Rat 00000001 0.5d 00000005 00000010 0*3", json!({"location": "Torso"}));
    assert_reads(Event(0x0315), "0*1 0000001B 00000006 0*6", json!({"contract": {"stage": "Progress2"}}));
    assert_reads(Event(0x0283), "0*1 00000002", json!({"result": "Capture"}));
    assert_reads(Event(0x0283), "0*1 00001401", json!({"result": "MoveAndPromotionAndCheck"}));
    assert_reads(S2c(0xF7E7), "0*1 00000001 69466948 00000001 0*3", json!({"revisions": [{"file": "HighRes"}]}));
}
