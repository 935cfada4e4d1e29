//! The outside captures, against what two other decoders read from them.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::{Value as Json, json};

use super::fields;
use crate::protocol::event::Event;
use crate::protocol::{
    Code, Decoded, EventReader, Evidence, Field, FieldNode, FieldValue, MessageView, Schema, Secrets, Value,
};
use crate::testing::corpus;
use crate::types::{Direction, MotionCommand, Movement};

const RECORDED: [&str; 3] = ["retail-academy", "ace-enter-world", "ace-inventory"];
/// Excerpts of recordings, in `cases/recorded`.
const EXCERPTS: [&str; 7] =
    ["ace-door", "ace-loss", "ace-server-messages", "fellowship", "house-and-trade", "melee", "refused-login"];

fn messages(capture: &str) -> Vec<(Direction, Vec<u8>)> {
    messages_in("captures", capture)
}

fn messages_in(folder: &str, capture: &str) -> Vec<(Direction, Vec<u8>)> {
    let replay = crate::Replay::open(corpus(&format!("{folder}/{capture}.pcap"))).unwrap();
    Vec::from_iter(
        replay.raw_messages_after(crate::MessageId(0)).map(|(header, bytes)| (header.direction, bytes.to_vec())),
    )
}

fn captures() -> impl Iterator<Item = &'static str> {
    RECORDED.into_iter().chain(["door-use"])
}

#[test]
#[ignore = "needs the corpus"]
fn every_message_decodes_to_its_last_byte_and_encodes_back() {
    let schema = Schema::builtin();
    let all: Vec<_> = captures().flat_map(messages).collect();
    assert_eq!(all.len(), 10_319);
    for (direction, bytes) in all {
        let message = schema.identify(direction, &bytes);
        let (json, decoded) = fields(message);
        assert!(message.kind.is_some(), "{:?}", message.code);
        assert_eq!((&decoded, &message.validate()), (&Decoded::default(), &Decoded::default()), "{json}");
        assert_eq!(schema.encode(direction, message.name(), &json), Ok(bytes.clone()), "{json}");
    }
}

/// The recorded excerpts, and the constructed messages in the layouts of ACE and of open clients.
fn small_cases() -> impl Iterator<Item = (Direction, Vec<u8>)> {
    let excerpts = EXCERPTS.into_iter().flat_map(|name| messages_in("cases/recorded", name));
    let forms = ["ace-forms-ok", "missing-types", "short-client-forms"];
    excerpts.chain(forms.into_iter().flat_map(|name| messages_in("cases/protocol", name)))
}

#[test]
#[ignore = "needs the corpus"]
fn of_the_small_cases_only_a_jump_in_aces_odd_layout_is_not_read() {
    let schema = Schema::builtin();
    let mut not_read = Vec::new();
    for (direction, bytes) in small_cases() {
        let message = schema.identify(direction, &bytes);
        if message.kind.is_none() || message.validate() != Decoded::default() {
            not_read.push(message.name().to_owned());
        }
    }
    assert_eq!(not_read, ["Jump"]);
}

#[test]
#[ignore = "needs the corpus"]
fn every_enum_value_in_the_captures_has_a_name() {
    use crate::protocol::{FieldKind, Meaning};
    let schema = Schema::builtin();
    let mut nameless = BTreeSet::new();
    for (direction, bytes) in captures().flat_map(messages).chain(small_cases()) {
        let mut note = |field: &Field, value: Value<'_>, _: Range<usize>| {
            if let (FieldKind::Number(Meaning::Enum(names)), Value::Number(raw)) = (&field.kind, value) {
                nameless.extend(names.name(raw).is_none().then(|| (names.title.clone(), raw)));
            }
        };
        schema.identify(direction, &bytes).walk(&schema.every_field, &mut note);
    }
    assert_eq!(nameless, BTreeSet::new());
}

#[test]
#[ignore = "needs the corpus"]
fn a_type_claims_a_recording_only_if_one_holds_it() {
    let schema = Schema::builtin();
    let code = |(direction, bytes): (Direction, Vec<u8>)| schema.identify(direction, &bytes).code;
    let excerpts = EXCERPTS.into_iter().flat_map(|name| messages_in("cases/recorded", name));
    let recorded: BTreeSet<_> = RECORDED.into_iter().flat_map(messages).chain(excerpts).map(code).collect();
    let claimed = schema.types().iter().filter(|kind| kind.evidence == Evidence::Recording).map(|kind| kind.code);
    assert_eq!(claimed.collect::<BTreeSet<_>>(), recorded);
}

#[test]
#[ignore = "needs the corpus"]
fn every_code_answers_to_the_names_in_ace_and_in_the_client() {
    let schema = Schema::builtin();
    let table = std::fs::read_to_string(corpus("reference/names.tsv")).unwrap();
    let mut checked = 0;
    for row in table.lines().map(|line| line.split('\t').collect::<Vec<_>>()) {
        let code = match (row[0], crate::types::parse_number(row[1])) {
            ("s2c", Some(code)) if code != Code::EVENT_OPCODE => Code::S2c(code),
            ("c2s", Some(code)) if code != Code::ACTION_OPCODE => Code::C2s(code),
            ("event", Some(code)) => Code::Event(code),
            ("action", Some(code)) => Code::Action(code),
            _ => continue,
        };
        let mut names = row[2].split('/').chain([row[3]]).filter(|name| !name.is_empty());
        assert!(names.all(|name| schema.type_of(code).is_some_and(|kind| kind.is_called(name))), "{row:?}");
        checked += 1;
    }
    assert_eq!(checked, 362);
}

#[test]
#[ignore = "needs the corpus"]
fn every_fact_that_other_decoders_read_is_matched() {
    let schema = Schema::builtin();
    let mut reader = EventReader::new(&schema);
    let mut checked = 0;
    for capture in captures() {
        let expected = std::fs::read(corpus(&format!("captures/{capture}.expected.json"))).unwrap();
        let expected: Json = serde_json::from_slice(&expected).unwrap();
        let (expected, messages) = (expected["messages"].as_array().unwrap(), messages(capture));
        assert_eq!(messages.len(), expected.len());
        for ((direction, bytes), expected) in messages.iter().zip(expected) {
            let message = schema.identify(*direction, bytes);
            let root = message.tree(Secrets::Shown).root;
            let event = reader.try_read(*direction, bytes).unwrap();
            let is_redacted =
                |name: &str| expected["redacted"].as_array().is_some_and(|all| all.contains(&name.into()));
            for (name, value) in expected["facts"].as_object().unwrap().iter().filter(|fact| !is_redacted(fact.0)) {
                let ours = fact(message, &root, name, event.as_ref());
                assert!(same(&ours, value), "{capture} {}: {name} is {ours} in {expected}", message.name());
                checked += 1;
            }
        }
    }
    assert!(checked > 70_000, "{checked}");
}

/// Floats are compared as f32 when ours is one.
fn same(ours: &Json, theirs: &Json) -> bool {
    match (ours, theirs) {
        (Json::Array(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b)),
        (Json::Object(a), Json::Object(b)) => b.iter().all(|(key, b)| a.get(key).is_some_and(|a| same(a, b))),
        (Json::Number(a), Json::Number(b)) if a.is_f64() => {
            b.as_f64().is_some_and(|b| [b, f64::from(b as f32)].map(Some).contains(&a.as_f64()))
        }
        _ => ours == theirs,
    }
}

/// Where the other decoders' name for a fact may stand in our fields, best first.
fn paths(message: &str, fact: &str) -> Vec<String> {
    let name = match (message, fact) {
        ("ParentEvent", "location") => "attachment_point",
        ("CharacterTitle", "display_title") => "title",
        ("PlayScript", "speed") => "intensity",
        (_, "physics_state") => "state",
        (_, "seq") => "stamp",
        (_, "visual_desc_seq") => "visual_stamp",
        (_, "movement_type" | "chat_type") => "type",
        (_, "script_type") => "script",
        (_, "subpalettes") => "palette_count",
        (_, "texture_changes") => "texture_count",
        (_, "part_changes") => "part_count",
        _ => &fact.replace("_seq", "_stamp"),
    };
    let within: &[&str] = match message {
        "CreateObject" => {
            &["description.", "physics.", "physics.position.", "physics.movement.", "physics.movement.state."]
        }
        _ => &["position.", "state.", "movement.", "movement.state.", "movement.goal."],
    };
    ["", "appearance."].iter().chain(within).map(|prefix| format!("{prefix}{name}")).collect()
}

fn fact(message: MessageView<'_>, root: &FieldNode, name: &str, event: Option<&Event>) -> Json {
    let ours = paths(message.name(), name).iter().find_map(|path| root.get(path)).map_or(Json::Null, plain);
    let state = |movement: &Movement| if let Movement::State(state) = movement { Some(state.clone()) } else { None };
    match (name, event) {
        ("characters", _) => ours.as_array().unwrap().iter().map(|entry| entry["guid"].clone()).collect(),
        ("autonomous", _) => json!(u8::from(ours == true)),
        ("contact", Some(Event::OwnMovement { grounded, .. })) => json!(grounded),
        ("style_wide", Some(Event::Motion { update, .. })) => {
            json!(state(&update.movement).map(|state| state.stance.0))
        }
        ("forward_command_wide", Some(Event::Motion { update, .. })) => {
            json!(state(&update.movement).map(|state| state.forward.command).map(|MotionCommand(wide)| wide))
        }
        ("stamps", Some(Event::Create { object, .. })) => {
            let all = object.stamps;
            let first = [all.position, all.movement, all.state, all.vector, all.teleport];
            json!([&first[..], &[all.server_control, all.force_position, all.visual, all.instance]].concat())
        }
        ("value", _) if ours.is_object() => {
            json!({"ranks": ours["ranks"], "base": ours["base"], "advancement": ours["training"], "xp": ours["experience"]})
        }
        _ => ours,
    }
}

/// A value as the wire has it, without names.
fn plain(node: &FieldNode) -> Json {
    match &node.value {
        FieldValue::Unsigned(value) | FieldValue::Hex(value) => json!(value),
        FieldValue::Enum { value, .. } | FieldValue::Flags { value, .. } => json!(value),
        FieldValue::Command { value, .. } => json!(value),
        FieldValue::Signed(value) => json!(value),
        &FieldValue::F32(value) => json!(f64::from(value)),
        FieldValue::F64(value) => json!(value),
        FieldValue::Bool(value) => json!(value),
        FieldValue::Guid(id) => json!(id.0),
        FieldValue::DatId(id) => json!(id.0),
        FieldValue::Cell(id) => json!(id.0),
        FieldValue::Vector(floats) => json!(floats.map(f64::from)),
        FieldValue::Rotation(floats) => json!(floats.map(f64::from)),
        FieldValue::Text(text) => json!(text),
        FieldValue::Bytes(bytes) => json!(bytes),
        FieldValue::List(_) => node.children.iter().map(plain).collect(),
        FieldValue::Struct => node.children.iter().map(|child| (child.name.clone(), plain(child))).collect(),
    }
}
