//! `info` and `messages` on the outside captures, in every form that people save them.

use std::path::Path;

use serde_json::{Value, json};

use super::outputs;
use crate::support::{acreplay, corpus, json_lines, stdout};

fn number(text: &Value) -> Value {
    text.as_str().map_or(text.clone(), |text| u32::from_str_radix(&text[2..], 16).unwrap().into())
}

#[test]
#[ignore = "needs the corpus"]
fn the_messages_are_exactly_those_that_other_decoders_find() {
    for name in ["retail-academy", "ace-enter-world", "ace-inventory", "door-use"] {
        let capture = corpus(&format!("captures/{name}.pcap"));
        let expected: Value =
            serde_json::from_slice(&std::fs::read(capture.with_extension("expected.json")).unwrap()).unwrap();
        let lines = json_lines(acreplay().args(["messages", "--json", "--bytes"]).arg(&capture));
        assert_eq!(lines.len(), expected["messages"].as_array().unwrap().len(), "{name}");
        for (line, other) in lines.iter().zip(expected["messages"].as_array().unwrap()) {
            let hex = line["bytes"].as_str().unwrap();
            let bytes: Vec<_> =
                (0..hex.len() / 2).map(|at| u8::from_str_radix(&hex[2 * at..][..2], 16).unwrap()).collect();
            assert_eq!(
                json!([
                    line["frame"],
                    line["direction"],
                    number(&line["opcode"]),
                    number(&line["subtype"]),
                    line["size"],
                    crc32fast::hash(&bytes)
                ]),
                json!([
                    other["frame"],
                    other["dir"],
                    number(&other["opcode"]),
                    number(&other["subtype"]),
                    other["size"],
                    other["crc32"]
                ]),
            );
            assert!((line["time"].as_f64().unwrap() - other["time"].as_f64().unwrap()).abs() < 1e-6, "{line}");
            assert_eq!(json!([line["unread"], line["error"]]), json!([0, null]), "{line}");
        }
        let info = json_lines(acreplay().args(["info", "--json"]).arg(&capture)).remove(0);
        assert_eq!(json!([info["packets"], info["messages"]]), json!([expected["packets"], lines.len()]));
    }
}

/// What `info` says of a capture's messages and their checksums, and its messages without their frames.
fn contents(capture: &Path) -> (Value, Vec<String>) {
    let info = json_lines(acreplay().args(["info", "--json"]).arg(capture)).remove(0);
    let skipped: u64 = info["skipped"].as_array().unwrap().iter().map(|entry| entry["frames"].as_u64().unwrap()).sum();
    assert_eq!(info["frames"], info["packets"].as_u64().unwrap() + skipped, "{info}");
    let lines = stdout(acreplay().args(["messages", "--json", "--bytes"]).arg(capture));
    let message = |line: &str| {
        let between = |from: &str, to: &str| line.split_once(from).unwrap().1.split_once(to).unwrap().0;
        format!("{} {}", between(r#""session":"#, r#","opcode""#), line.rsplit('"').nth(1).unwrap())
    };
    (json!([info["checksums"]["invalid"], info["lost"], info["damaged"]]), lines.lines().map(message).collect())
}

fn check_variants(name: &str) {
    let (source, folder) = (corpus(&format!("captures/{name}.pcap")), tempfile::tempdir().unwrap());
    let python = if cfg!(windows) { "python" } else { "python3" };
    assert_cmd::Command::new(python)
        .arg(corpus("tools/capture_variants.py"))
        .arg(&source)
        .arg(folder.path())
        .assert()
        .success();
    let (health, messages) = contents(&source);
    let files = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path());
    let variants: Vec<_> = files.filter(|path| path.is_file()).collect();
    assert_eq!(variants.len(), 30);
    for variant in variants {
        let (mut found, mut expected) = (contents(&variant), (health.clone(), messages.clone()));
        if variant.ends_with("swapped.pcap") {
            found.1.sort();
            expected.1.sort();
        }
        assert!(found == expected, "{}: {} with {} messages", variant.display(), found.0, found.1.len());
    }

    let damaged = |name: &str, status| {
        outputs(acreplay().args(["messages", "--json"]).arg(folder.path().join(format!("damaged/{name}.pcap"))), status)
    };
    for (name, cause) in
        [("cut-mid-record", "[cut-file]"), ("snaplen-128", "snaplen"), ("lost-fragment", "[incomplete-message]")]
    {
        let (survivors, warnings) = damaged(name, 0);
        assert!((1..messages.len()).contains(&survivors.lines().count()), "{name}");
        assert!(warnings.contains(cause) && !warnings.contains("damaged-"), "{name}: {warnings}");
    }
    for (name, cause) in [("empty", "is empty"), ("header-only", "only a capture header"), ("text", "is not a capture")]
    {
        assert!(damaged(name, 2).1.contains(cause), "{name}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_form_of_an_ace_capture_gives_the_same_messages() {
    check_variants("ace-enter-world");
}

#[test]
#[ignore = "needs the corpus"]
fn every_form_of_a_retail_capture_gives_the_same_messages() {
    check_variants("retail-academy");
}

#[test]
#[ignore = "needs the corpus"]
fn a_flipped_bit_is_reported_with_its_frame() {
    let mut capture = std::fs::read(corpus("captures/door-use.pcap")).unwrap();
    let set_state = capture.windows(12).position(|bytes| bytes == b"\x4B\xF7\0\0\x15\x40\x9B\x7A\x0C\0\x01\0").unwrap();
    capture[set_state + 8] ^= 4;
    let (info, warnings) = outputs(acreplay().args(["info", "-"]).write_stdin(capture), 0);
    assert!(info.contains("114 valid, 1 invalid, 0 unverifiable"), "{info}");
    assert!(warnings.contains("frame 47:") && warnings.contains("[bad-checksum]"), "{warnings}");
}

#[test]
#[ignore = "needs the corpus"]
fn the_login_password_is_in_no_output() {
    for arguments in ["info", "info --json", "messages --bytes", "messages --json --bytes", "messages --csv --bytes"] {
        let (out, warnings) = outputs(acreplay().args(arguments.split(' ')).arg(corpus("captures/door-use.pcap")), 0);
        assert!(!out.is_empty() && warnings.is_empty());
        assert!(!out.contains("fixturepassword") && !out.contains("6669787475726570617373"), "{arguments}");
    }
}
