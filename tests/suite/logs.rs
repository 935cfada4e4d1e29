//! The logs of clients and servers, in place of captures.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{acreplay, corpus, json_lines, sample, stdout};

const CAPTURE: &str = "inn-door.pcap";

fn messages(path: &Path) -> Vec<Value> {
    json_lines(acreplay().args(["messages", "--json", "--bytes"]).arg(path))
}

fn only_keys(lines: &[Value], keys: &[&str]) -> Vec<Value> {
    lines.iter().map(|line| keys.iter().map(|&key| (key, line[key].clone())).collect()).collect()
}

fn write_log(folder: &tempfile::TempDir, lines: &[Value]) -> PathBuf {
    let path = folder.path().join("client.jsonl");
    fs::write(&path, lines.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    path
}

/// The sample's messages, as a client would log them.
fn entries() -> Vec<Value> {
    only_keys(&messages(&sample(CAPTURE)), &["time", "direction", "bytes"])
}

fn finding_kinds(path: &Path) -> Vec<Value> {
    let output = acreplay().args(["findings", "--json"]).arg(path).output().unwrap();
    assert!(output.stderr.is_empty(), "{output:?}");
    let findings = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    findings.map(|finding| finding.unwrap()["kind"].clone()).collect()
}

#[test]
fn an_export_reads_back_as_the_same_messages() {
    let folder = tempfile::tempdir().unwrap();
    let export = messages(&sample(CAPTURE));

    let read_back = messages(&write_log(&folder, &export));

    let keys = ["index", "time", "clock", "session", "direction", "name", "fields", "bytes"];
    assert_eq!(only_keys(&read_back, &keys), only_keys(&export, &keys));
}

#[test]
fn a_log_of_three_keys_replays_as_its_capture_does_and_has_no_packets() {
    let folder = tempfile::tempdir().unwrap();
    let log = write_log(&folder, &entries());

    let state = |path: &Path| stdout(acreplay().args(["state", "--at", "12"]).arg(path));
    let below_heading = |text: String| text.split_once('\n').unwrap().1.to_owned();
    assert_eq!(below_heading(state(&log)), below_heading(state(&sample(CAPTURE))));
    assert_eq!(finding_kinds(&log), finding_kinds(&sample(CAPTURE)));

    let info = &json_lines(acreplay().args(["info", "--json"]).arg(&log))[0];
    assert_eq!([&info["packets"], &info["lost"], &info["messages"]], [0, 0, entries().len()]);
    let text = stdout(acreplay().arg("info").arg(&log));
    assert!(text.contains("session 1: whole messages") && !text.contains("checksums"), "{text}");
}

#[test]
fn a_log_of_one_direction_raises_nothing_and_info_says_what_is_missing() {
    let folder = tempfile::tempdir().unwrap();
    for (direction, missing) in [("s2c", "without the client's side"), ("c2s", "without the server's side")] {
        let one_side = Vec::from_iter(entries().into_iter().filter(|entry| entry["direction"] == direction));
        let log = write_log(&folder, &one_side);

        assert_eq!(finding_kinds(&log), [] as [Value; 0], "{direction}");
        assert!(stdout(acreplay().arg("info").arg(&log)).contains(missing), "{direction}");
    }
}

#[test]
fn a_log_can_be_blessed_checked_and_extracted() {
    let folder = tempfile::tempdir().unwrap();
    let log = write_log(&folder, &entries());
    let pcap = folder.path().join("out.pcap");

    stdout(acreplay().arg("bless").arg(&log));
    stdout(acreplay().arg("check").arg(&log));
    stdout(acreplay().arg("extract").arg(&log).arg("-o").arg(&pcap));

    assert_eq!(only_keys(&messages(&pcap), &["time", "direction", "bytes"]), entries());
}

#[test]
fn a_bad_line_on_standard_input_is_named_and_the_rest_is_kept() {
    let mut lines = entries();
    lines[2] = json!({"time": 0.1, "direction": "s2c", "bytes": "xyz"});
    let folder = tempfile::tempdir().unwrap();

    let output = acreplay().args(["messages", "--json", "-"]).pipe_stdin(write_log(&folder, &lines)).unwrap().unwrap();

    assert_eq!(String::from_utf8(output.stdout).unwrap().lines().count(), lines.len() - 1);
    assert!(String::from_utf8(output.stderr).unwrap().contains("Line 3 is passed over"));
}

#[test]
fn a_folder_with_only_a_log_of_messages_says_to_name_it() {
    let folder = tempfile::tempdir().unwrap();
    write_log(&folder, &entries());
    for subcommand in ["messages", "state --at 1", "bless"] {
        let output = acreplay().args(subcommand.split(' ')).arg(folder.path()).output().unwrap();

        let told = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && told.contains("to read it, name it"), "{subcommand}: {told}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_logs_of_dereth_and_holtburger_are_read() {
    let cases = [
        ("ace-door.jsonl", 58, 63),
        ("holtburger.cap", 58, 63),
        ("refused-login.jsonl", 8, 1),
        ("house-and-trade.messages.jsonl", 0, 22),
    ];
    let log = |name| corpus(&format!("cases/logs/{name}"));
    for (name, packets, count) in cases {
        let info = &json_lines(acreplay().args(["info", "--json"]).arg(log(name)))[0];
        assert_eq!([&info["packets"], &info["checksums"]["valid"], &info["messages"]], [packets, packets, count]);
    }
    let contents = |path: &Path| only_keys(&messages(path), &["direction", "bytes"]);
    let pcap = |name| contents(&corpus(&format!("cases/recorded/{name}")));
    assert_eq!(contents(&log("ace-door.jsonl")), pcap("ace-door.pcap"));
    assert_eq!(contents(&log("holtburger.cap")), pcap("ace-door.pcap"));
    assert_eq!(contents(&log("house-and-trade.messages.jsonl")), pcap("house-and-trade.pcap"));
}
