//! What each sink makes of a message, whole or not, and what the encoder works out by itself.

use serde_json::{Value as Json, json};

use super::{EVERY_TYPE, fields, holds, schema_of};
use crate::protocol::{Code, FieldValue, Privacy, Schema, Secrets};
use crate::types::Direction::{self, ToClient, ToServer};
use crate::types::{CellId, Guid};

fn encoded(direction: Direction, name: &str, fields: Json) -> Vec<u8> {
    Schema::builtin().encode(direction, name, &fields).unwrap()
}

fn json_text(schema: &Schema, direction: Direction, bytes: &[u8], secrets: Secrets) -> String {
    let mut text = Vec::new();
    schema.identify(direction, bytes).write_json(&mut text, secrets);
    String::from_utf8(text).unwrap()
}

fn chest() -> Vec<u8> {
    encoded(
        ToClient,
        "ViewContents",
        json!({"recipient": 5, "guid": 1, "items": [{"guid": 2}, {"guid": 3, "kind": 9}]}),
    )
}

#[test]
fn json_has_ids_and_flags_in_hex() {
    let bytes = encoded(ToClient, "SetState", json!({"guid": 0x7A9B_4015, "state": ["Ethereal", 8], "state_stamp": 1}));
    assert_eq!(
        json_text(&Schema::builtin(), ToClient, &bytes, Secrets::Masked),
        r#"{"guid":"0x7A9B4015","state":"0x0000000C","instance_stamp":0,"state_stamp":1}"#
    );
}

#[test]
fn json_stays_valid_and_harmless_whatever_the_values() {
    let schema = Schema::builtin();
    let odd = json!(["NaN", "-Infinity", -0.0]);
    let vector = encoded(ToClient, "VectorUpdate", json!({"velocity": odd}));
    let notice = encoded(ToClient, "TurbineChat", json!({"text": "\x1b[2J\u{9b}\u{202E}\"é", "sender_name": ""}));

    assert_eq!(fields(schema.identify(ToClient, &vector)).0["velocity"], odd);
    assert!(json_text(&schema, ToClient, &notice, Secrets::Masked).contains(r#""\u001B[2J\u009B\u202E\"é""#));
}

#[test]
fn a_cut_message_keeps_the_fields_before_the_error() {
    let (schema, bytes) = (Schema::builtin(), chest());
    let message = schema.identify(ToClient, &bytes[..bytes.len() - 1]);

    let (json, decoded) = fields(message);
    let tree = message.tree(Secrets::Masked);

    assert_eq!(json["items"], json!([{"guid": "0x00000002", "kind": "Item"}, {"guid": "0x00000003"}]));
    assert_eq!(decoded.unread, 3);
    assert_eq!(decoded.error.unwrap().to_string(), "items.kind at offset 36 runs past the message's 39 bytes");
    assert_eq!(tree.root.get("items").unwrap().range, 20..36);
    assert_eq!(tree.root.get("items[1].guid").unwrap().value, FieldValue::Guid(Guid(3)));
}

#[test]
fn a_false_count_runs_out_of_bytes() {
    let mut bytes = chest();
    bytes[20..24].fill(0xFF);
    assert_eq!(Schema::builtin().identify(ToClient, &bytes).validate().error.unwrap().offset, bytes.len());
}

#[test]
fn trailing_bytes_and_unknown_types_are_no_errors_but_a_cut_code_is() {
    let schema = Schema::builtin();
    let outcome = |bytes: &[u8]| {
        let (message, decoded) = (schema.identify(ToClient, bytes), schema.identify(ToClient, bytes).validate());
        (message.code, message.name().to_owned(), decoded.unread, decoded.error.map(|error| error.path))
    };

    assert_eq!(outcome(&[chest(), vec![0; 2]].concat()), (Code::Event(0x196), "ViewContents".into(), 2, None));
    assert_eq!(outcome(&[0x4D, 0xF7, 0, 0, 1]), (Code::S2c(0xF74D), "Unknown".into(), 1, None));
    assert_eq!(outcome(&chest()[..15]), (Code::S2c(0xF7B0), "Unknown".into(), 11, Some("envelope".into())));
    assert_eq!(outcome(&[0x24]), (Code::S2c(0x24), "Unknown".into(), 1, Some("opcode".into())));
}

#[test]
fn a_sized_part_bounds_its_fields_and_gives_up_its_rest() {
    let schema = schema_of(EVERY_TYPE).unwrap();
    let with_size = |size| {
        let mut bytes = schema.encode(ToClient, "Forecast", &json!({"weather": 9, "station": {}, "extra": 0})).unwrap();
        let at = schema.identify(ToClient, &bytes).tree(Secrets::Shown).root.get("size").unwrap().range.start;
        bytes[at] = size;
        schema.identify(ToClient, &bytes).validate()
    };

    assert_eq!(with_size(9).unread, 4);
    assert!(with_size(4).error.unwrap().to_string().contains("station.name at offset 62 runs past its sized part"));
}

#[test]
fn the_tree_names_values_and_finds_places() {
    let (schema, bytes) = (Schema::builtin(), chest());
    let pose = encoded(ToClient, "UpdatePosition", json!({"flags": 0x84, "cell": 7, "origin": [1, 2, 3]}));
    let (chest, pose) =
        (schema.identify(ToClient, &bytes), schema.identify(ToClient, &pose).tree(Secrets::Masked).root);
    let mut guids = Vec::new();
    chest.guids(|guid| guids.push(guid.0));

    assert_eq!(guids, [5, 1, 2, 3]);
    assert_eq!(chest.tree(Secrets::Masked).root.get("items.1.kind").unwrap().value.to_string(), "0x9");
    assert_eq!(pose.get("flags").unwrap().value.to_string(), "0x00000084 (Grounded | 0x80)");
    assert_eq!(pose.position().map(|place| (place.cell, place.origin)), Some((CellId(7), [1.0, 2.0, 3.0])));
}

#[test]
fn secrets_are_masked_in_every_view_also_when_the_message_is_damaged() {
    let schema = schema_of(EVERY_TYPE).unwrap();
    let login = json!({"account": "ana", "password": "hunter2", "ticket": "c0ffee11", "greeting": " PIN 42"});
    let bytes = schema.encode(ToServer, "SignIn", &login).unwrap();
    let masked = |bytes: &[u8]| json_text(&schema, ToServer, bytes, Secrets::Masked);

    assert_eq!(masked(&bytes), r#"{"account":"ana","password":"*******","ticket":"00000000","greeting":" PIN **"}"#);
    assert_eq!(fields(schema.identify(ToServer, &bytes)).0, login);
    let tree = schema.identify(ToServer, &bytes).tree(Secrets::Masked);
    assert_eq!(tree.root.get("password").unwrap().value, FieldValue::Text("*******".into()));

    for damaged in [bytes[..20].to_vec(), [&bytes[..4], &[99], &bytes[5..]].concat()] {
        let message = schema.identify(ToServer, &damaged);
        assert!(!String::from_utf8_lossy(&message.bytes(Secrets::Masked)).contains("hunt"));
        assert_eq!(message.write_json(&mut Vec::new(), Secrets::Masked), message.validate());
    }
}

#[test]
fn a_password_typed_into_chat_is_a_secret() {
    let said = |text| {
        json_text(&Schema::builtin(), ToServer, &encoded(ToServer, "Talk", json!({"text": text})), Secrets::Masked)
    };
    assert!(said("@passwd old new").contains("@passwd *******"));
    for typed in ["/passwd hunter2", "@passwd\thunter2", " @ PASSWD  hunter2"] {
        assert!(said(typed).contains("*******") && !said(typed).contains("hunter2"), "{typed}");
    }
    assert!(said("@tell Bob, this is safe").contains("is safe"));
    assert!(said("my @passwd is safe").contains("my @passwd is safe"));
}

#[test]
fn personal_text_is_marked_and_located() {
    let bytes = encoded(ToClient, "CharacterList", json!({"characters": [{"name": "Ana"}], "account": "acct"}));
    let mut found = Vec::new();
    Schema::builtin().identify(ToClient, &bytes).texts(|field, text| found.push((field.privacy, &bytes[text.range()])));
    assert_eq!(found, [(Some(Privacy::Player), &b"Ana"[..]), (Some(Privacy::Account), b"acct")]);
}

#[test]
fn properties_are_listed_from_updates_removals_and_tables() {
    let reader = crate::protocol::PropertyReader::new(&Schema::builtin());
    let listed = |name: &str, fields: Json| -> Vec<String> {
        let Some(message) = reader.read(ToClient, &encoded(ToClient, name, fields)) else { return Vec::new() };
        let stamp = message.stamp.map(|stamp| stamp.count);
        let line = |update: crate::protocol::PropertyUpdate| {
            let value = update.value.map(|value| value.to_string());
            format!("{:?} {:?} {} {value:?} {stamp:?}", update.guid.map(|guid| guid.0), update.id.kind, update.name)
        };
        message.updates.into_iter().map(line).collect()
    };

    let locked = json!({"stamp": 4, "guid": 7, "key": "Locked", "value": true});
    assert_eq!(listed("PublicUpdatePropertyBool", locked), [r#"Some(7) Bool Locked Some("true") Some(4)"#]);
    assert_eq!(listed("PrivateRemovePropertyInt", json!({"key": 9999})), ["None Int Int9999 None Some(0)"]);
    let health = json!({"key": 2, "value": 50});
    assert_eq!(listed("PrivateUpdateAttribute2ndLevel", health), [r#"None Vital Health Some("current 50") Some(0)"#]);
    let appraisal = json!({"guid": 7, "ints": [{"key": "Value", "value": 5}]});
    assert_eq!(listed("IdentifyObjectResponse", appraisal), [r#"Some(7) Int Value Some("5") None"#]);
    let login = json!({"recipient": 7, "qualities": {"attributes": {"focus": {"base": 10}}}});
    assert_eq!(
        listed("PlayerDescription", login),
        [r#"Some(7) Attribute Focus Some("ranks 0, base 10, experience 0") None"#]
    );
    assert!(listed("SetState", json!({})).is_empty());
}

#[test]
fn the_encoder_derives_counts_sizes_flags_and_selectors() {
    let short = json!({
        "appearance": {"palettes": [{"palette": "0x04000001"}]},
        "physics": {"movement": {"state": {"forward_command": "Off", "actions": [{}]}}, "scale": 2},
        "description": {"cooldown": 30},
    });
    let derived = json!({
        "appearance": {"version": 17, "palette_count": 1, "base_palette": "0x04000000"},
        "physics": {"flags": "0x00010080", "movement_size": 20,
                    "movement": {"type": "InterpretedState", "state": {"flags": "0x02", "action_count": 1}}},
        "description": {"description_flags": "0x04000000", "flags2": "0x00000004"},
    });
    let read = |name, short| fields(Schema::builtin().identify(ToClient, &encoded(ToClient, name, short))).0;

    assert!(holds(&read("CreateObject", short), &derived));
    assert_eq!(read("UpdatePosition", json!({"rotation": [0, 0, 0, 1], "placement": 1}))["flags"], "0x0000003A");
    for (movement, kind) in [
        (json!({"parameters": {}}), "TurnToHeading"),
        (json!({"target": 1}), "TurnToObject"),
        (json!({"goal": {}}), "MoveToPosition"),
        (json!({"target": 1, "goal": {}}), "MoveToObject"),
    ] {
        assert_eq!(read("UpdateMotion", json!({"movement": movement}))["movement"]["type"], kind);
    }
}

#[test]
fn the_encoder_says_which_field_is_wrong() {
    for (name, fields, error) in [
        ("Nope", json!({}), "Nope: no s2c message has this name"),
        ("SetState", json!({"gid": 1}), "SetState: there is no field `gid`"),
        ("SetState", json!({"state_stamp": 65536}), "SetState.state_stamp: 65536 does not fit in 16 bits"),
        ("SetState", json!({"state": "Etherial"}), "SetState.state: \"Etherial\" is not a value"),
        ("UpdatePosition", json!({"flags": 0, "placement": 1}), "UpdatePosition: there is no field `placement`, or"),
        ("ObjDescEvent", json!({"appearance": {"part_count": 1}}), "ObjDescEvent.appearance.parts: it holds 0, not 1"),
        ("ServerMessage", json!({"text": "🚪"}), "ServerMessage.text: the text has a character"),
    ] {
        let found = Schema::builtin().encode(ToClient, name, &fields).unwrap_err().to_string();
        assert!(found.starts_with(error), "{found}");
    }
}
