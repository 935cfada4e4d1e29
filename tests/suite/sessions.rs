//! Real clients and networks raise no false alarm. The transport's own tests build inputs of each kind.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{acreplay, corpus, json_lines, stdout};

fn info(capture: &Path) -> Value {
    json_lines(acreplay().arg("info").arg(capture).arg("--json")).remove(0)
}

fn findings(capture: &Path) -> Vec<Value> {
    let output = acreplay().arg("findings").arg(capture).arg("--json").output().unwrap();
    assert!(output.stderr.is_empty(), "{}", output.stderr.escape_ascii());
    String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The kinds of the findings that are notes, or of those that are not.
fn kinds(capture: &Path, notes: bool) -> Vec<String> {
    let chosen = findings(capture).into_iter().filter(|finding| (finding["severity"] == "note") == notes);
    chosen.map(|finding| finding["kind"].as_str().unwrap().to_owned()).collect()
}

/// Checks that a case is one session with nothing wrong, and returns what `info` says of it.
#[track_caller]
fn sound_session(name: &str) -> Value {
    let capture = corpus(&format!("cases/{name}"));
    let info = info(&capture);
    assert_eq!(info["sessions"].as_array().unwrap().len(), 1);
    assert_eq!(info["warnings"], json!([]));
    assert_eq!(kinds(&capture, false), [""; 0]);
    info
}

#[test]
#[ignore = "needs the corpus"]
fn stray_logins_leave_a_session_whole() {
    assert_eq!(sound_session("sessions/stray-login.pcap")["sessions"][0]["unanswered_logins"], 2);
    let door = sound_session("sessions/stray-logins-door.pcap");
    assert_eq!(door["checksums"], json!({ "valid": 61, "invalid": 0, "unverifiable": 0 }));

    let capture = corpus("cases/sessions/stray-logins-door.pcap");
    let state = |at| stdout(acreplay().arg("state").arg(&capture).args(["--entity", "0x77F03033", "--at", at]));
    assert!(!state("46.3").contains("Ethereal") && state("46.309").contains("Ethereal"));
}

#[test]
#[ignore = "needs the corpus"]
fn keyed_acknowledgements_have_valid_checksums() {
    let info = sound_session("sessions/keyed-acks.pcap");
    assert_eq!(info["checksums"]["valid"], info["frames"]);
}

#[test]
#[ignore = "needs the corpus"]
fn holtburger_gives_only_notes() {
    assert_eq!(sound_session("sessions/holtburger-client.pcap")["checksums"]["valid"], 370);
    assert!(kinds(&corpus("cases/sessions/holtburger-client.pcap"), true).contains(&"unusual-packet".to_owned()));
}

#[test]
#[ignore = "needs the corpus"]
fn a_capture_on_a_containers_host_has_each_message_once() {
    let capture = corpus("cases/sessions/dnat-both.pcap");
    let info = info(&capture);
    assert_eq!((&info["messages"], info["sessions"].as_array().unwrap().len()), (&json!(74), 1));
    assert!(kinds(&capture, true).contains(&"translated-address".to_owned()));
    // It is made from this capture, which has one stale message on purpose.
    assert_eq!(kinds(&capture, false), kinds(&corpus("captures/door-use.pcap"), false));
}

#[test]
#[ignore = "needs the corpus"]
fn one_direction_gives_one_warning() {
    let capture = corpus("cases/sessions/one-direction.pcapng");
    assert_eq!(info(&capture)["sessions"][0]["missing_direction"], "s2c");
    assert_eq!(kinds(&capture, false), ["missing-side"]);
}

#[test]
#[ignore = "needs the corpus"]
fn unanswered_logins_open_and_are_counted() {
    let report = stdout(acreplay().arg("info").arg(corpus("cases/symptoms/login-unanswered.pcap")));
    assert!(report.contains("10 packets, 0 messages (10 logins unanswered)"), "{report}");
}

#[test]
#[ignore = "needs the corpus"]
fn recorded_cases_are_one_session_with_nothing_wrong_in_their_packets() {
    for name in ["ace-door", "refused-login", "ace-loss", "ace-server-messages"] {
        let info = info(&corpus(&format!("cases/recorded/{name}.pcap")));
        assert_eq!((info["sessions"].as_array().unwrap().len(), &info["warnings"]), (1, &json!([])), "{name}");
    }
}
