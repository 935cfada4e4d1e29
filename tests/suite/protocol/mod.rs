//! The `schema` subcommand, and schemas that users keep.

mod decoding;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{acreplay, json_lines, stdout};

fn named<'a>(types: &'a [Value], name: &str) -> &'a Value {
    types.iter().find(|kind| kind["name"] == name).unwrap_or_else(|| panic!("no {name}"))
}

fn types_in(folder: &Path) -> Vec<Value> {
    json_lines(acreplay().args(["schema", "--json", "--schema"]).arg(folder))
}

fn refusal(command: &mut assert_cmd::Command) -> String {
    String::from_utf8(command.assert().code(2).stdout("").get_output().stderr.clone()).unwrap()
}

#[test]
fn every_type_is_listed_with_its_codes() {
    let types = json_lines(acreplay().args(["schema", "--json"]));

    assert_eq!(types.len(), 367);
    assert_eq!(
        *named(&types, "Use"),
        json!({"direction": "c2s", "opcode": "0xF7B1", "subtype": "0x0036", "name": "Use",
               "aliases": ["Inventory_UseEvent"], "evidence": "recording", "topic": "objects"})
    );
    assert_eq!(named(&types, "UpdateMotion")["opcode"], "0xF74C");
    assert_eq!(named(&types, "UpdateMotion")["subtype"], Value::Null);
}

#[test]
fn a_type_is_found_by_its_alias_and_shows_its_paths() {
    let text = stdout(acreplay().args(["schema", "item_createobject"]));
    let rows: Vec<_> = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();

    for row in ["physics.state flags PhysicsState", "physics.children list of struct", "physics.children.guid guid"] {
        assert!(rows.iter().any(|listed| listed == row), "{row} is not in {text}");
    }
    assert!(refusal(acreplay().args(["schema", "OpenSesame"])).contains("no message type is named OpenSesame"));
}

#[test]
fn an_export_loads_as_the_built_in_schema_and_takes_an_edit() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path().join("my schema");
    acreplay().args(["schema", "--export"]).arg(&folder).assert().success();
    assert_eq!(types_in(&folder), json_lines(acreplay().args(["schema", "--json"])));

    let file = folder.join("movement.ron");
    let edited = fs::read_to_string(&file).unwrap().replace("S2c(0xF74C)", "S2c(0xF74D)").replace('\n', "\r\n");
    fs::write(&file, format!("\u{FEFF}{edited}")).unwrap();

    assert_eq!(named(&types_in(&folder), "UpdateMotion")["opcode"], "0xF74D");
}

#[test]
fn an_export_keeps_edits_unless_forced_and_a_newer_file_always() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("objects.ron");
    let export = |flags: &[&str]| {
        let mut command = acreplay();
        command.args(["schema", "--export"]).arg(folder.path()).args(flags);
        command
    };

    fs::write(&file, "(version: 1) // mine").unwrap();
    assert!(refusal(&mut export(&[])).contains("objects.ron"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);

    export(&["--force"]).assert().success();
    assert!(fs::read_to_string(&file).unwrap().contains("SetState"));
    export(&[]).assert().success();

    fs::write(&file, "(version: 2)").unwrap();
    assert!(refusal(&mut export(&["--force"])).contains("newer"));
    assert_eq!(fs::read_to_string(&file).unwrap(), "(version: 2)");
}

#[test]
fn a_version_1_schema_still_loads() {
    let types = types_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/schema-v1"));

    assert_eq!(named(&types, "Forecast")["subtype"], "0x0900");
    assert_eq!(named(&types, "Sound")["topic"], "override");
    assert_eq!(named(&types, "SetState")["topic"], "objects");
}

#[test]
fn a_folder_that_is_no_schema_is_refused_with_the_reason() {
    let folder = tempfile::tempdir().unwrap();
    let load = |path: &Path| refusal(acreplay().args(["schema", "--schema"]).arg(path));

    assert!(load(&folder.path().join("absent")).contains("absent"));
    assert!(load(folder.path()).contains("holds no schema file"));

    let text = "(version: 1, messages: [\n(code: S2c(1), name: \"A\", fields: [(\"at\", Struct(\"Posn\"))])])";
    fs::write(folder.path().join("mine.ron"), text).unwrap();
    assert!(load(folder.path()).contains("mine.ron:2:51: no struct is named `Posn`"));
}
