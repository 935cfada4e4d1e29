//! `packets`, how sessions end, and the symptoms of a connection that goes bad.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{acreplay, corpus, json_lines, sample, stdout};

fn packets(capture: &Path, args: &[&str]) -> Vec<Value> {
    json_lines(acreplay().args(["packets", "--json"]).arg(capture).args(args))
}

fn frames(capture: &Path, filter: &str) -> Vec<u64> {
    packets(capture, &["--filter", filter]).iter().map(|line| line["frame"].as_u64().unwrap()).collect()
}

/// Each warning or error as `kind: text`.
fn warnings(path: &str) -> Vec<String> {
    let lines = json_lines(acreplay().args(["findings", "--json", "--severity", "warning"]).arg(corpus(path)));
    lines.iter().map(|line| format!("{}: {}", line["kind"].as_str().unwrap(), line["text"].as_str().unwrap())).collect()
}

#[test]
fn packets_account_for_every_packet_and_message() {
    let capture = sample("inn-door.pcap");
    let info = &json_lines(acreplay().args(["info", "--json"]).arg(&capture))[0];
    let lines = packets(&capture, &[]);
    let messages: usize = lines.iter().map(|line| line["messages"].as_array().unwrap().len()).sum();
    assert_eq!(json!([lines.len(), messages]), json!([info["packets"], info["messages"]]));
    assert_eq!(json!([lines[0]["flags"], lines[0]["checksum"]]), json!(["0x00010000", "valid"]));
    assert_eq!(info["sessions"][0]["ending"]["how"], "open");
}

#[test]
fn a_filter_reaches_packets_with_and_without_messages() {
    let capture = sample("inn-door.pcap");
    let last = packets(&capture, &[]).len() as u64;
    assert_eq!(frames(&capture, "frame <= 4"), [1, 2, 3, 4]);
    assert_eq!(frames(&capture, "direction == c2s && sequence == 0"), [1, 3]);
    assert_eq!(frames(&capture, "ConnectRequest || flags has ConnectResponse"), [2, 3]);
    assert_eq!(frames(&capture, "sections.ConnectResponse.cookie == 0xC00C1E5"), [3]);
    assert_eq!(frames(&capture, "sections == AckSequence && ack > 1 && size == 24 && messages == 0"), [last]);
    assert_eq!(frames(&capture, "checksum != valid"), [0; 0]);
    assert_eq!(frames(&capture, "type == Use && entity.flags has Door").len(), 1);

    let refusal = acreplay().args(["messages", "--filter", "sequence == 2"]).arg(&capture).assert().code(2);
    assert!(String::from_utf8_lossy(&refusal.get_output().stderr).contains("did you mean fields.sequence?"));
}

#[test]
fn a_login_is_neither_listed_nor_searched_without_show_secrets() {
    let capture = sample("inn-door.pcap");
    let search = ["--filter", "sections.LoginRequest.account == account"];
    assert_eq!(packets(&capture, &search).len(), 0);
    assert_eq!(packets(&capture, &[search[0], search[1], "--show-secrets"]).len(), 1);
    assert!(!stdout(acreplay().arg("packets").arg(&capture)).contains("account"));
}

#[test]
#[ignore = "needs the corpus"]
fn each_symptom_is_named() {
    for (file, words) in [
        ("not-created-again", "invisible-creature: Society Greeter acts"),
        ("snap-back", "forced-position: The server pulls the player back 6.0 m, 4 times"),
        ("event-gap", "event-gap: Game event 4 never comes"),
        ("resend-ignored", "resend-ignored: The client asks for packet 7 20 times"),
        ("oversized-packet", "oversized-packet: Packet 7 from the server has 1892 bytes"),
        ("login-unanswered", "login-unanswered: 10 logins"),
    ] {
        let told = warnings(&format!("cases/symptoms/{file}.pcap"));
        assert!(told.iter().any(|line| line.starts_with(words)), "{file}: {told:?}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn sound_and_picked_captures_have_no_warning() {
    for path in [
        "symptoms/control.pcap",
        "recorded",
        "logs/house-and-trade.messages.jsonl",
        "sessions/holtburger-client.pcap",
        "sessions/keyed-acks.pcap",
        "sessions/stray-login.pcap",
        "sessions/stray-logins-door.pcap",
        "client-rules/range.pcap",
    ] {
        assert_eq!(warnings(&format!("cases/{path}")), [""; 0], "{path}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn info_says_who_ended_each_session_and_why() {
    let ending = |path: &str| {
        let ending =
            json_lines(acreplay().args(["info", "--json"]).arg(corpus(path)))[0]["sessions"][0]["ending"].clone();
        (json!([ending["how"], ending["by"]]), ending["reason"].to_string())
    };
    let (kicked, why) = ending("cases/symptoms/kicked.pcap");
    assert!(kicked == json!(["dismissed", "server"]) && why.contains("Logon"));
    let (refused, why) = ending("cases/recorded/refused-login.pcap");
    assert!(refused == json!(["refused", "server"]) && why.contains("password"));
    assert_eq!(ending("cases/sessions/holtburger-client.pcap").0, json!(["disconnected", "client"]));
    assert_eq!(ending("captures/retail-academy.pcap").0, json!(["open", null]));
}

#[test]
#[ignore = "needs the corpus"]
fn retail_forces_the_position_twice_and_refuses_five_packets() {
    let capture = corpus("captures/retail-academy.pcap");
    let lines = json_lines(acreplay().args(["trace", "--json", "--entity", "player"]).arg(&capture));
    let forced =
        lines.iter().filter(|line| line["forced"] == true).map(|line| format!("{:.3}", line["time"].as_f64().unwrap()));
    assert_eq!(Vec::from_iter(forced), ["936.968", "1046.670"]);
    assert_eq!(frames(&capture, "RejectRetransmit"), [829, 2741, 4761, 6974, 8419]);
    assert_eq!(frames(&capture, "resent"), frames(&capture, "flags has Retransmission"));
    assert_eq!(frames(&capture, "sections.RequestRetransmit.sequences == 149"), [827]);
}
