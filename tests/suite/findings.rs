//! `findings`, and `--filter` on the command line.

use std::fs;

use serde_json::json;

use crate::support::{acreplay, corpus, json_lines, sample, stdout};

fn stuck(args: &[&str]) -> assert_cmd::Command {
    let mut command = acreplay();
    command.arg("findings").arg(sample("stuck-doors.pcap")).args(args);
    command
}

fn kinds(args: &[&str]) -> Vec<String> {
    json_lines(stuck(args).arg("--json")).iter().map(|line| line["kind"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn json_has_a_line_for_each_finding_in_time_order() {
    let expected = ["stale-message", "door-mismatch", "refused-use", "missing-style", "unanswered-use", "lost-packet"];
    assert_eq!(kinds(&[]), expected);
    let stale = &json_lines(&mut stuck(&["--json"]))[0];
    let keys: Vec<_> = stale.as_object().unwrap().keys().collect();
    assert_eq!(keys, ["file", "time", "frame", "severity", "kind", "entity", "text", "message", "session"]);
    assert_eq!(json!([stale["time"], stale["severity"], stale["entity"]]), json!([10.04, "warning", "0x7A9B4015"]));
}

#[test]
fn a_filter_and_a_severity_choose_among_them() {
    assert_eq!(kinds(&["--filter", "type == Use"]), ["refused-use", "unanswered-use"]);
    assert_eq!(kinds(&["--filter", "type == Use", "--severity", "Warning"]), ["unanswered-use"]);
    assert_eq!(kinds(&["--filter", "lost && time > 25"]), ["lost-packet"]);
    assert_eq!(stdout(&mut stuck(&["--severity", "error"])), "0 errors in 1 capture\n");
    stuck(&["--session", "2"]).assert().code(2).stdout("").stderr("error: there is no session 2; the last is 1\n");
}

#[test]
fn decode_failures_are_grouped_across_a_folder_and_a_bad_file_does_not_stop_it() {
    let (folder, schema) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    for name in ["a.pcap", "b.pcap"] {
        fs::copy(sample("inn-door.pcap"), folder.path().join(name)).unwrap();
    }
    let too_long =
        r#"(version: 1, messages: [(code: Action(0x00A1), name: "LoginComplete", fields: [("extra", U32)])])"#;
    fs::write(schema.path().join("mine.ron"), too_long).unwrap();

    let mut command = acreplay();
    command.args(["findings", "missing.pcap", "--limit", "1", "--schema"]).arg(schema.path()).arg(folder.path());
    let output = command.assert().code(2).get_output().clone();

    let (text, errors) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(lines[0], "error: LoginComplete cannot be decoded [decode-error], 2 times in 2 captures");
    assert!(lines[1].contains("a.pcap: ") && lines[1].contains("extra at offset 12"), "{text}");
    assert_eq!(lines[2..], ["  and 1 more", "", "2 errors, 0 warnings, 0 notes in 2 captures"]);
    assert!(errors.contains("missing.pcap"), "{errors}");
}

#[test]
fn messages_takes_the_same_filters() {
    let names = |filter| {
        let lines =
            json_lines(acreplay().args(["messages", "--json", "--filter", filter]).arg(sample("inn-door.pcap")));
        lines.iter().map(|line| format!("{} {}", line["name"].as_str().unwrap(), line["time"])).collect::<Vec<_>>()
    };
    assert_eq!(names("type == Use && entity.flags has Door"), ["Use 10.0"]);
    assert_eq!(names("type == Use && time > 2026-01-01T12:00:15Z"), ["Use 18.0"]);
}

#[test]
fn a_mistake_in_a_filter_is_pointed_at() {
    let expected = "error: column 9 of the filter: there is no message type Usee; did you mean Use?\n  type == Usee\n          ^^^^\n";
    stuck(&["--filter", "type == Usee"]).assert().code(2).stdout("").stderr(expected);
}

#[test]
#[ignore = "needs the corpus"]
fn the_stale_set_state_is_the_one_warning_of_the_door_capture() {
    let lines = json_lines(
        acreplay().args(["findings", "--json", "--severity", "warning"]).arg(corpus("captures/door-use.pcap")),
    );
    let found: Vec<_> = lines.iter().map(|line| json!([line["frame"], line["kind"], line["entity"]])).collect();
    assert_eq!(found, [json!([83, "stale-message", "0x7A9B4015"])]);
}
