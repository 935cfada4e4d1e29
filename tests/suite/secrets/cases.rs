//! One kind of leak a test, with the exact text that is left.

use serde_json::Value;

use super::{add_schema, create, gives_away, message_bytes, printed, schema_with_talk, tell_from};
use crate::stream::build::{DOOR, Folder, pcap, server_message, talk, text, use_door, words};
use crate::support::{corpus, json_lines};

fn texts(folder: &Folder, arguments: &str, pointer: &str) -> Vec<String> {
    let lines = json_lines(&mut folder.run(&format!("messages --json {arguments}")));
    lines.iter().filter_map(|line| line["fields"].pointer(pointer).and_then(Value::as_str)).map(Into::into).collect()
}

#[test]
fn commands_are_masked_and_chat_stays_readable() {
    let typed = ["@sudo passwd old new", "@@passwd a b", "@newcommand a b", "@teleloc 1 2", "meet @ noon"];
    let folder = Folder::new(&[("a.pcap", pcap(&typed.map(talk)))]);

    let masked = ["@sudo passwd *******", "@@passwd ***", "@newcommand ***", "@teleloc 1 2", "meet @ noon"];
    assert_eq!(texts(&folder, "a.pcap", "/text"), masked);
    assert_eq!(texts(&folder, "a.pcap --show-secrets", "/text"), typed);
}

#[test]
fn a_schema_without_marks_unmasks_nothing() {
    let folder = Folder::new(&[("a.pcap", pcap(&[talk("@passwd a b"), talk("hello")]))]);
    add_schema(&folder, "renamed", &schema_with_talk(r#"("line", Text)"#));

    assert_eq!(texts(&folder, "a.pcap --schema renamed", "/line"), ["@passwd ***", "hello"]);
}

#[test]
fn a_schema_can_show_the_text_of_a_message_that_it_adds() {
    let ask = [words(&[0xF7B1, 1, 0x900]), text("tomorrow's weather")].concat();
    let folder = Folder::new(&[("a.pcap", pcap(&[ask]))]);
    let schema = r#"(version: 1, messages: [(code: Action(0x900), name: "Ask", fields: [("what", Text)])])"#;
    add_schema(&folder, "mine", schema.as_bytes());

    assert!(!gives_away(&printed(&mut folder.run("messages a.pcap --bytes")), "weather"));
    assert_eq!(texts(&folder, "a.pcap --schema mine", "/what"), ["tomorrow's weather"]);
}

#[test]
fn a_finding_that_quotes_the_server_masks_a_repeated_command() {
    let complaint = [words(&[0xF7B0, 0x5000_0001, 1, 0x2EB]), text("Unknown command: setpw hunter2")].concat();
    let done = words(&[0xF7B0, 0x5000_0001, 2, 0x1C7, 0]);
    // The last word of an object's description has the flag of a door.
    let mut door = create(DOOR, "Door");
    door.splice(door.len() - 4.., words(&[0x1000]));
    let folder = Folder::new(&[("a.pcap", pcap(&[door, use_door(), complaint, done, talk("a"), talk("b")]))]);

    let findings = printed(&mut folder.run("findings a.pcap"));

    assert!(gives_away(&findings, "setpw *******") && !gives_away(&findings, "hunter2"), "{}", findings.escape_ascii());
}

#[test]
fn a_baseline_from_a_release_that_masked_less_still_passes_and_gives_nothing_away() {
    let folder = Folder::new(&[("a.pcap", pcap(&[talk("@sudo passwd hunter2")]))]);
    folder.run("bless a.pcap").assert().success();
    let baseline = std::fs::read_to_string(folder.path("a.pcap.baseline.ron")).unwrap();
    assert!(baseline.contains("*******"));
    std::fs::write(folder.path("a.pcap.baseline.ron"), baseline.replace("*******", "hunter2")).unwrap();
    add_schema(&folder, "renamed", &schema_with_talk(r#"("line", Text)"#));

    folder.run("check a.pcap").assert().success();
    assert!(!gives_away(&printed(&mut folder.run("check a.pcap --json --schema renamed")), "hunter2"));
}

#[test]
fn an_error_of_encode_quotes_no_text() {
    let lines = [
        r#"{"name":"Talk","fields":{"text":["@passwd hunter2"]}}"#,
        r#"{"name":"@passwd hunter2"}"#,
        "\"@passwd hunter2\"",
    ];
    let output = Folder::new(&[]).run("encode").write_stdin(lines.join("\n")).output().unwrap();

    assert!(gives_away(&output.stderr, "3 lines") && !gives_away(&output.stderr, "hunter2"));
}

#[test]
fn a_player_named_like_a_creature_is_removed_and_the_creature_stays() {
    let story = [
        create(0x8000_0003, "Black Rabbit"),
        create(0x8000_0004, "Shadow Wisp"),
        create(0x5000_0002, "Shadow"),
        create(0x8000_0005, "Shadow's Cottage"),
        tell_from(0x5000_0777, "Black Rabbit", "ring me"),
        tell_from(0x8000_0003, "Black Rabbit", "Good day, Shadow!"),
    ];
    let folder = Folder::new(&[("a.pcap", pcap(&story))]);
    folder.run("extract a.pcap -o b.pcap --anonymize").assert().success();

    let objects = ["Black Rabbit", "Shadow Wisp", "Anon01", "Anon01's Cottage"];
    assert_eq!(texts(&folder, "b.pcap", "/description/name"), objects);
    assert_eq!(texts(&folder, "b.pcap", "/sender_name"), ["Anon00000002", "Black Rabbit"]);
    assert_eq!(texts(&folder, "b.pcap", "/text"), ["#######", "#### day, Anon01!"]);
}

#[test]
fn the_servers_text_is_removed_unless_it_is_the_games_own() {
    let sent = ["owned by: janedoe", "by IP: 2001:db8::1", "You've earned 1,000 experience."];
    let folder = Folder::new(&[("a.pcap", pcap(&sent.map(server_message)))]);
    folder.run("extract a.pcap -o b.pcap --anonymize").assert().success();

    assert_eq!(texts(&folder, "b.pcap", "/text"), [&"#".repeat(17), &"#".repeat(18), sent[2]]);
}

#[test]
#[ignore = "needs the corpus"]
fn the_small_cases_give_nothing_away() {
    let people = ["zebulon", "Quillfeather", "janedoe", "newacct", "198.51", "db8", "555-01", "Adminbob", "tonight"];
    let cases: [(_, _, &[_]); 4] = [
        ("sudo-password", "", &["SECRET"]),
        ("pw-passwd", "", &["Hunter2"]),
        ("pw-noseq", "", &["Hunter2"]),
        ("anon-ace", " --anonymize", &people),
    ];
    for (name, option, secrets) in cases {
        let capture = std::fs::read(corpus(&format!("cases/secrets/{name}.pcap"))).unwrap();
        let folder = Folder::new(&[("a.pcap", capture)]);
        folder.run(&format!("extract a.pcap -o b.pcap{option}")).assert().success();
        let [before, after] = ["a.pcap", "b.pcap"].map(|capture| message_bytes(&folder, capture));
        for secret in secrets {
            assert!(gives_away(&before, secret) && !gives_away(&after, secret), "{secret} in {name}");
        }
    }
}
