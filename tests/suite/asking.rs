//! Keys of tables, entities' names, time ranges, `--quiet`, and the names in a schema.

use std::path::Path;

use serde_json::json;

use crate::support::{acreplay, json_lines, sample, stdout};

fn messages(capture: &Path, args: &[&str]) -> String {
    stdout(acreplay().arg("messages").arg(capture).args(args))
}

#[test]
fn a_key_picks_one_entry_of_a_table() {
    let folder = tempfile::tempdir().unwrap();
    let capture = folder.path().join("appraisals.pcap");
    let appraisal = |level: u32, value: u32| {
        let ints = json!([{"key": "Value", "value": value}, {"key": "Level", "value": level}]);
        json!({"direction": "s2c", "name": "IdentifyObjectResponse", "fields": {"flags": 1, "ints": ints}})
    };
    let lines = format!("{}\n{}\n", appraisal(1, 7), appraisal(7, 1));
    acreplay().args(["encode", "-o"]).arg(&capture).write_stdin(lines).assert().success();
    let rows =
        |filter: &str| messages(&capture, &["--csv", "--fields", "index,fields.ints[Level]", "--filter", filter]);

    assert_eq!(rows("fields.ints[Level] == 1"), "index,fields.ints[Level]\n1,1\n");
    assert_eq!(rows("fields.ints[level] != 1"), "index,fields.ints[Level]\n2,7\n");
    assert_eq!(rows("fields.ints[Mass]").lines().count(), 1);
    let mistake = acreplay().args(["messages", "--filter", "fields.ints[Levle] == 1"]).arg(&capture).assert().code(2);
    assert!(String::from_utf8_lossy(&mistake.get_output().stderr).contains("did you mean Level?"));
}

#[test]
fn entities_are_named_in_text_and_in_columns() {
    let capture = sample("inn-door.pcap");
    assert!(messages(&capture, &["--filter", "type == Use"]).contains("guid=0x7A9B4015 (Door)"));
    let rows = messages(&capture, &["--csv", "--fields", "entity,entity.name", "--filter", "type == Use"]);
    assert_eq!(rows.lines().nth(1), Some(r#""0x7A9B4015","Door""#));
}

#[test]
fn text_gives_a_guid_its_latest_name_and_a_filter_the_one_that_a_client_has() {
    let folder = tempfile::tempdir().unwrap();
    let capture = folder.path().join("renamed.pcap");
    let create = |name: &str, stamp: u16| {
        let fields = json!({"guid": 7, "physics": {"instance_stamp": stamp}, "description": {"name": name}});
        json!({"direction": "s2c", "name": "CreateObject", "fields": fields})
    };
    let used = json!({"direction": "c2s", "name": "Use", "fields": {"guid": 7}});
    let lines = [create("First", 1), create("Second", 2), create("Stale", 1)].map(|it| format!("{it}\n{used}\n"));
    acreplay()
        .args(["encode", "-o"])
        .arg(&capture)
        .write_stdin(format!("{used}\n{}", lines.concat()))
        .assert()
        .success();
    let names = |filter: &str| {
        let text = messages(&capture, &["--filter", filter]);
        Vec::from_iter(text.lines().skip(1).map(|line| line.split("0x00000007").nth(1).unwrap().trim().to_owned()))
    };

    assert_eq!(names("type == Use"), ["", "(First)", "(Second)", "(Stale)"]);
    assert_eq!(names("type == Use && entity == Second"), ["(Second)", "(Second)"]);
    let rows = messages(&capture, &["--csv", "--fields", "entity.name", "--filter", "type == Use"]);
    assert!(rows.ends_with("\"First\"\n\"Second\"\n\"Second\"\n"), "{rows}");
}

#[test]
fn columns_with_json_get_a_warning() {
    let run =
        acreplay().args(["messages", "--json", "--fields", "time"]).arg(sample("inn-door.pcap")).assert().success();
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("--fields chooses the columns of --csv"));
}

#[test]
fn player_is_the_sessions_own() {
    let capture = sample("inn-door.pcap");
    assert!(stdout(acreplay().args(["trace", "--entity", "Player"]).arg(&capture)).starts_with("0x50000001 "));
    let created =
        |entity: &str| messages(&capture, &["--filter", &format!("type == CreateObject && entity == {entity}")]);
    assert!(!created("player").is_empty() && created("player") == created("0x50000001"));
}

#[test]
fn a_range_includes_both_its_ends() {
    let times = |args: &[&str]| {
        let lines = json_lines(acreplay().args(args).arg(sample("inn-door.pcap")).arg("--json"));
        Vec::from_iter(lines.iter().map(|line| line["time"].as_f64().unwrap()))
    };
    assert_eq!(
        times(&["messages", "--from", "10", "--to", "0:18", "--filter", "type == Use || type == Talk"]),
        [10.0, 18.0]
    );
    assert_eq!(times(&["messages", "--from", "msg:2", "--to", "msg:4"]).len(), 3);
    assert_eq!(times(&["trace", "--entity", "0x7A9B4015", "--from", "10.04", "--to", "10.04"]), [10.04, 10.04]);
    acreplay().args(["messages", "--from", "9", "--to", "8"]).arg(sample("inn-door.pcap")).assert().code(2);
}

#[test]
fn quiet_leaves_only_errors() {
    let run =
        |args: &[&str]| acreplay().arg("info").arg(sample("stuck-doors.pcap")).args(args).output().unwrap().stderr;
    assert!(!run(&[]).is_empty() && run(&["--quiet"]).is_empty());
    assert!(run(&["--quiet", "missing.pcap"]).starts_with(b"error: "));
    acreplay().args(["--quiet", "info"]).arg(sample("stuck-doors.pcap")).assert().success().stderr("");
}

#[test]
fn schema_shows_a_flag_word_or_an_enum() {
    assert!(stdout(acreplay().args(["schema", "physicsstate"])).contains("0x00000004          4  Ethereal"));
    assert!(stdout(acreplay().args(["schema", "PropertyInt"])).contains("25  Level"));
    let gender = &json_lines(acreplay().args(["schema", "Gender", "--json"]))[0];
    assert_eq!(json!([gender["kind"], gender["values"][2]["name"]]), json!(["enum", "Female"]));
}
