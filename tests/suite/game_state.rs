//! Inventory and the character in `state`, `trace` and `extract`, and the `entities` subcommand.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{acreplay, corpus, json_lines, stdout};

const PLAYER: &str = "0x50000001";
const TOKEN: &str = "0x80000001";
const BREAD: &str = "0x80000002";
const DRUDGE: &str = "0x80000003";

/// A constructed session: the player gives a token away and gains a level, and a drudge lives twice.
fn capture() -> (TempDir, PathBuf) {
    let carried = |guid, name| json!({"guid": guid, "description": {"name": name, "container": PLAYER}});
    let standing = |guid, name, x: f32| {
        let position = json!({"cell": "0xA9B40021", "origin": [x, 12, 94], "rotation": [1, 0, 0, 0]});
        json!({"guid": guid, "physics": {"position": position}, "description": {"name": name, "wcid": 7}})
    };
    let appraisal = |key, value| json!({"guid": DRUDGE, "ints": [{"key": key, "value": value}]});
    let inventory = json!([{"guid": TOKEN}, {"guid": BREAD}]);
    let level = json!({"ints": [{"key": "Level", "value": 1}]});
    let messages = [
        (0, "PlayerDescription", json!({"recipient": PLAYER, "properties": level, "inventory": inventory})),
        (0, "CreatePlayer", json!({"guid": PLAYER})),
        (0, "CreateObject", standing(PLAYER, "Traveller", 100.0)),
        (0, "CreateObject", carried(TOKEN, "Token")),
        (0, "CreateObject", carried(BREAD, "=Bread")),
        (1, "CreateObject", standing(DRUDGE, "Drudge", 104.0)),
        (2, "IdentifyObjectResponse", appraisal("Level", 8)),
        (3, "IdentifyObjectResponse", appraisal("CreatureType", 3)),
        (3, "CreateObject", standing(DRUDGE, "Drudge", 105.0)),
        (4, "InventoryRemoveObject", json!({"guid": TOKEN})),
        (5, "PrivateUpdatePropertyInt", json!({"key": "Level", "value": 2})),
        (5, "MagicUpdateEnchantment", json!({"recipient": PLAYER, "spell": 3811, "layer": 1})),
        (6, "DeleteObject", json!({"guid": DRUDGE})),
        (7, "CreateObject", standing(DRUDGE, "Drudge", 108.0)),
        (300, "ServerMessage", json!({"text": "Night falls."})),
    ];
    let line = |(time, name, fields)| {
        format!("{}\n", json!({"time": time, "direction": "s2c", "name": name, "fields": fields}))
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("town.pcap");
    acreplay().args(["encode", "-o"]).arg(&path).write_stdin(messages.map(line).concat()).assert().success();
    (folder, path)
}

fn run(subcommand: &str, path: &Path, options: &str) -> assert_cmd::Command {
    let mut command = acreplay();
    command.arg(subcommand).arg(path).args(options.split_whitespace());
    command
}

fn entity(path: &Path, guid: &str, at: &str) -> Value {
    json_lines(&mut run("state", path, &format!("--json --entity {guid} --at {at}"))).remove(0)["entities"][0].take()
}

#[test]
fn state_tells_what_is_carried_and_what_is_gone() {
    let (_folder, path) = capture();

    let player = entity(&path, "player", "9");
    let token = entity(&path, TOKEN, "9");

    assert_eq!([&player["properties"]["Level"], &player["enchantments"][0]["spell"]], [2, 3811]);
    assert_eq!(Vec::from_iter(player["inventory"].as_array().unwrap().iter().map(|item| &item["guid"])), [BREAD]);
    assert_eq!(entity(&path, TOKEN, "3")["container"], PLAYER);
    assert_eq!([&token["container"], &token["gone"]], [&json!(null), &json!(true)]);
    assert_eq!(token["causes"]["gone"]["name"], "InventoryRemoveObject");
    let table = stdout(&mut run("state", &path, "--all --at 9"));
    assert!(table.contains("  gone\n") && table.contains("in 0x50000001 (Traveller)"), "{table}");
    assert!(stdout(&mut run("state", &path, "--entity player --at 9")).contains("Carries 1 item\n  0x80000002"));
}

#[test]
fn trace_lists_the_chosen_properties_and_refuses_a_misspelt_one() {
    let (_folder, path) = capture();
    let changes = |options: &str| {
        let lines = json_lines(&mut run("trace", &path, &format!("--json --entity {options}")));
        json!(Vec::from_iter(lines.iter().map(|line| json!([line["property"], line["from"], line["to"]]))))
    };

    assert_eq!(changes("player --property level"), json!([["Level", null, 1], ["Level", 1, 2]]));
    assert_eq!(changes("player --property status,enchantments --from 4")[0][0], "Spell 3811");
    assert_eq!(changes("Token --from 3"), json!([["container", PLAYER, null], ["gone", null, true]]));
    let refusal = run("trace", &path, "--entity player --property Lvel").assert().code(2);
    assert!(String::from_utf8_lossy(&refusal.get_output().stderr).contains("did you mean Level?"));
}

#[test]
fn a_slice_keeps_the_inventory_and_the_character() {
    let (folder, path) = capture();
    let slice = folder.path().join("slice.pcap");

    run("extract", &path, "--from 299 --to 301 -o").arg(&slice).assert().success();

    let [whole, sliced] = [&path, &slice].map(|path| entity(path, "player", "9999"));
    for key in ["inventory", "properties", "enchantments"] {
        assert_eq!(sliced[key], whole[key], "{key}");
    }
}

#[test]
fn entities_has_a_row_for_each_lifetime_with_its_own_appraisals() {
    let (folder, path) = capture();
    std::fs::copy(&path, folder.path().join("village.pcap")).unwrap();

    let rows = json_lines(run("entities", folder.path(), "--json --filter").arg("entity.name == Drudge"));

    let parts = |row: &Value| json!([row["created"], row["removed"], row["origin"][0], row["properties"]]);
    let lives = [json!([1.0, 6.0, 104.0, {"CreatureType": 3, "Level": 8}]), json!([7.0, null, 108.0, {}])];
    assert_eq!(Vec::from_iter(rows.iter().map(parts)), [lives.clone(), lives].concat());
    assert!(rows[2]["file"].as_str().unwrap().ends_with("village.pcap"));
}

#[test]
fn entities_as_csv_has_a_cell_under_each_heading_and_no_formula() {
    let (_folder, path) = capture();

    let text = stdout(&mut run("entities", &path, "--csv"));

    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let rows: Vec<std::collections::HashMap<String, String>> = reader.deserialize().collect::<Result<_, _>>().unwrap();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &*row["name"])),
        ["Traveller", "Token", "'=Bread", "Drudge", "Drudge"]
    );
    assert_eq!([&rows[1]["ending"], &rows[3]["origin_x"], &rows[3]["rotation_w"]], ["gone", "104", "1"]);
    assert!(stdout(&mut run("entities", &path, "")).contains("in 0x50000001 (Traveller)"));
}

#[test]
#[ignore = "needs the corpus"]
fn the_student_of_the_academy_at_fifteen_minutes() {
    let path = corpus("captures/retail-academy.pcap");

    let state = json_lines(&mut run("state", &path, "--json --all --at 15:00")).remove(0);

    let entities = state["entities"].as_array().unwrap();
    let player = entities.iter().find(|entity| entity["guid"] == state["player"]).unwrap();
    for list in [entities, player["inventory"].as_array().unwrap()] {
        let count = |key: &str| list.iter().filter(|item| item[key] == state["player"]).count();
        assert_eq!([count("container"), count("wielder")], [22, 8]);
    }
    assert_eq!([&player["properties"]["Level"], &player["vitals"]["Health"]["current"]], [4, 10]);
    assert_eq!(player["enchantments"][0]["spell"], 3811);
}

#[test]
#[ignore = "needs the corpus"]
fn the_academy_token_goes_to_the_training_master() {
    let trace =
        stdout(run("trace", &corpus("captures/retail-academy.pcap"), "--from 597 --entity").arg("Academy Token"));

    let lines = Vec::from_iter(trace.lines().skip(2));
    assert!(lines[0].contains("597.10") && lines[0].contains("(Training Master)"), "{trace}");
    assert!(lines[2].contains(" gone ") && lines[2].contains("InventoryRemoveObject"), "{trace}");
}
