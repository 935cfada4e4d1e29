//! `info` and `messages` on constructed captures.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use super::build::{Folder, pcap, server_message, talk, use_door, words};
use super::outputs;
use crate::support::{json_lines, stdout};

fn one(messages: &[Vec<u8>]) -> Folder {
    Folder::new(&[("a.pcap", pcap(messages))])
}

#[test]
fn a_json_line_has_every_promised_key() {
    let lines = json_lines(&mut one(&[server_message("hello"), use_door()]).run("messages a.pcap --json --bytes"));
    let expected = json!({
        "file": "a.pcap", "index": 2, "frame": 2, "slot": 0, "time": 1.0, "clock": "2023-11-14T22:13:21.250000Z",
        "session": 1, "direction": "c2s", "opcode": "0xF7B1", "subtype": "0x0036", "name": "Use", "size": 16,
        "fields": {"sequence": 1, "guid": "0x7A9B4015"}, "unread": 0, "error": null,
        "bytes": "b1f70000010000003600000015409b7a",
    });
    assert_eq!(lines[1], expected);
}

#[test]
fn info_counts_what_is_there() {
    let folder = one(&[use_door(), server_message("hello"), use_door()]);
    let info = json_lines(&mut folder.run("info a.pcap --json")).remove(0);
    assert_eq!(json!([info["frames"], info["packets"], info["messages"]]), json!([3, 3, 3]));
    assert_eq!(info["checksums"], json!({"valid": 0, "invalid": 0, "unverifiable": 3}));
    assert_eq!(info["sessions"][0]["client"], "203.0.113.9:50000");
    assert_eq!(json!([info["types"][0]["name"], info["types"][0]["count"]]), json!(["Use", 2]));
    assert!(stdout(&mut folder.run("info a.pcap")).contains("2          32  c2s  0xF7B1/0x0036  Use\n"));
}

#[test]
fn messages_that_fail_are_listed_and_like_warnings_grouped() {
    let cut = words(&[0xF74B, 7]);
    let (out, warnings) =
        outputs(&mut one(&[cut.clone(), words(&[0x1234]), cut.clone(), cut]).run("messages a.pcap"), 0);
    assert!(out.contains("SetState  guid=0x00000007  [error: state at offset 8"), "{out}");
    assert!(out.contains("Unknown 0x1234"), "{out}");
    assert_eq!(warnings.matches("warning: a.pcap: frame").count(), 2, "{warnings}");
    assert!(warnings.contains("[decode-error]\n  and 2 more like it, at frames 3, 4\n"), "{warnings}");
}

#[test]
fn a_folder_is_listed_in_order_and_its_bad_file_at_the_end() {
    let long = pcap(&vec![use_door(); 5000]);
    let folder = Folder::new(&[
        ("1.pcap", long),
        ("2.zip", b"PK\x03\x04 cut short".to_vec()),
        ("3", pcap(&[use_door()])),
        ("4.txt", b"notes".to_vec()),
    ]);
    let (out, errors) = outputs(&mut folder.run("messages . --csv --fields index"), 2);
    assert!(out.lines().skip(1).map(|line| line.parse::<u32>().unwrap()).eq((1..=5000).chain([1])));
    assert!(
        errors.contains("2.zip cannot be read") && errors.ends_with("1 of 3 files could not be read\n"),
        "{errors}"
    );

    std::fs::rename(folder.path("4.txt"), folder.path("2.zip")).unwrap();
    assert_eq!(outputs(&mut folder.run("info . --json"), 0).0.lines().count(), 2);
}

#[test]
fn what_cannot_be_read_ends_with_status_2_and_says_why() {
    let folder = Folder::new(&[
        ("a", pcap(&[use_door()])),
        ("empty", vec![]),
        ("header", pcap(&[])),
        ("text", b"hello".to_vec()),
    ]);
    let cases = [
        ("info none", "none does not exist"),
        ("info empty", "empty is empty"),
        ("messages header --csv", "header holds only a capture header"),
        ("messages text", "text is not a capture"),
        ("messages a --session 2", "there is no session 2; the last is 1"),
        ("messages a --csv --fields fields.nonsense", "no message has a field nonsense"),
    ];
    for (arguments, cause) in cases {
        let (out, error) = outputs(&mut folder.run(arguments), 2);
        assert!(out.is_empty() && error.contains(cause), "{arguments}: {error}");
    }
}

#[test]
fn capture_text_is_neither_a_formula_nor_a_terminal_escape() {
    let folder = one(&[server_message("=1+1"), server_message(" @x"), server_message("a\x1b[2J;=2\n\"b\"")]);
    let csv = stdout(&mut folder.run("messages a.pcap --csv --fields frame,fields.text"));
    assert_eq!(csv, "frame,fields.text\n1,\"'=1+1\"\n2,\"' @x\"\n3,\"a\\u{1b}[2J;=2\\n\"\"b\"\"\"\n");
    for form in ["messages a.pcap", "messages a.pcap --json"] {
        assert!(!stdout(&mut folder.run(form)).contains('\x1b'));
    }
}

#[test]
fn a_password_in_a_chat_command_is_masked_in_every_form() {
    let folder = one(&[talk("@passwd old hunter2")]);
    for form in ["--bytes", "--json --bytes", "--csv --fields text,bytes"] {
        let masked = stdout(&mut folder.run(&format!("messages a.pcap {form}")));
        assert!(!masked.contains("hunter2") && !masked.contains("68756e746572"), "{masked}");
        let shown = stdout(&mut folder.run(&format!("messages a.pcap {form} --show-secrets")));
        assert!(shown.contains("hunter2") && shown.contains("68756e746572"), "{shown}");
    }
}

#[test]
fn a_live_pipe_shows_each_message_as_it_comes_and_a_closed_one_ends_quietly() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_acreplay"));
    command.args(["messages", "-", "--json"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let (first, both) = (pcap(&[use_door()]), pcap(&[use_door(), use_door()]));

    input.write_all(&first).unwrap();
    let mut line = String::new();
    output.read_line(&mut line).unwrap();
    assert!(line.contains(r#""name":"Use""#));

    drop(output);
    input.write_all(&both[first.len()..]).unwrap();
    drop(input);
    let end = child.wait_with_output().unwrap();
    assert_eq!((end.status.code(), end.stderr), (Some(0), Vec::new()));
}

#[test]
fn info_gives_the_login_only_when_asked_for_secrets() {
    let session = |options: &[&str]| {
        let mut command = crate::support::acreplay();
        command.args(["info", "--json"]).arg(crate::support::sample("inn-door.pcap")).args(options);
        json_lines(&mut command)[0]["sessions"][0].take()
    };

    assert!(session(&[]).get("password").is_none());
    assert_eq!(["account", "password"].map(|key| session(&["--show-secrets"])[key].take()), ["account", ""]);
}

#[test]
fn a_column_takes_the_end_of_a_path_and_a_component() {
    let mut command = crate::support::acreplay();
    command.arg("messages").arg(crate::support::sample("inn-door.pcap")).args(["--filter", "entity == 0x7A9B4015"]);

    let csv = stdout(command.args(["--csv", "--fields", "forward_command,fields.physics.position.origin.y"]));

    assert!(csv.contains("\n\"Off\",14.0\n") && csv.contains("\n\"On\",\"\"\n"), "{csv}");
}

#[test]
fn a_column_finds_what_the_same_path_finds_in_the_filter() {
    let rows = |filter: &str, column: &str| {
        let mut command = crate::support::acreplay();
        command.arg("messages").arg(crate::support::sample("inn-door.pcap"));
        let csv = stdout(command.args(["--filter", filter, "--csv", "--fields", column]));
        Vec::from_iter(csv.lines().skip(1).map(str::to_owned))
    };

    let names = rows("type == CreateObject", "fields.description.name");
    assert!(names.contains(&"\"Door\"".to_owned()), "{names:?}");
    assert_eq!(rows("type == CreateObject", "fields.name"), names);
    assert_eq!(rows("type in (CreateObject, UpdateObject)", "FIELDS.Name"), names);
    assert_eq!(
        rows("type == CreateObject && fields.name == Door && entity == 0x7A9B4015", "fields.name"),
        ["\"Door\""]
    );
    assert_eq!(rows("type == CreateObject && entity == 0x7A9B4015", "fields.position.origin.y"), ["14.0"]);
}

#[test]
#[cfg(target_os = "linux")] // Only Linux enforces `ulimit -v`.
fn a_machine_with_many_cores_reads_a_capture_in_2_gb_of_address_space() {
    let capture = crate::support::sample("inn-door.pcap");
    let mut limited = assert_cmd::Command::new("sh");
    limited.args(["-c", r#"ulimit -v 2097152 && exec "$@""#, "sh", env!("CARGO_BIN_EXE_acreplay"), "messages"]);
    // As on 2,048 cores, where even the stacks of an idle thread for each would not fit.
    limited.arg(&capture).env("RAYON_NUM_THREADS", "2048");
    assert_eq!(stdout(&mut limited), stdout(crate::support::acreplay().arg("messages").arg(&capture)));
}
