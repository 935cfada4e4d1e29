//! `decode` and `encode`.

use serde_json::{Value, json};

use crate::stream::build::{DOOR, Folder, pcap, server_message, talk, use_door, words};
use crate::support::{acreplay, corpus, json_lines, sample, stdout};

const USE: &str = "b1f70000010000003600000015409b7a";

fn run(arguments: &str, input: impl Into<Vec<u8>>) -> assert_cmd::Command {
    let mut command = acreplay();
    command.args(arguments.split(' ')).write_stdin(input);
    command
}

/// Standard output and standard error of a run that must end with status 2.
fn refused(command: &mut assert_cmd::Command) -> [String; 2] {
    let output = command.assert().code(2).get_output().clone();
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

fn lines(values: &[Value]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

#[test]
fn each_field_has_a_line_with_its_offset_and_bytes() {
    let expected = "\
Use, 17 bytes, from the client (c2s): that direction fits best
offset  bytes                                field
     0  b1 f7 00 00                          opcode: 0xF7B1
     4  01 00 00 00                          sequence: 1
     8  36 00 00 00                          action: 0x0036
    12  15 40 9b 7a                          guid: 0x7A9B4015
    16  ff                                   (1 byte unread)
";
    assert_eq!(stdout(&mut run("decode 0xB1,0xF7,0,0 01-00-00-00 36000000 15409B7A ff", "")), expected);
}

#[test]
fn the_direction_that_fits_best_is_taken_unless_one_is_given() {
    let read = |arguments: &str| {
        let line = json_lines(&mut run(&format!("decode --json {arguments}"), "")).remove(0);
        json!([line["direction"], line["name"], line["unread"], line["error"].is_string()])
    };
    assert_eq!(read(USE), json!(["c2s", "Use", 0, false]));
    assert_eq!(read(&USE[..28]), json!(["c2s", "Use", 2, true]));
    assert_eq!(read(&format!("{USE} --direction s2c")), json!(["s2c", "Unknown", 12, false]));
    assert_eq!(read("b1f70000 01000000 77770000"), json!(["c2s", "Unknown", 0, false]));
    // Both sides have this opcode, and only the client's has a body.
    assert_eq!(read("55f60000"), json!(["s2c", "CharacterDelete", 0, false]));
    assert_eq!(read("55f60000 02006162 00000000"), json!(["c2s", "CharacterDelete", 0, false]));
}

#[test]
fn a_bad_line_is_reported_with_its_number_and_the_rest_go_on() {
    let [decoded, errors] = refused(&mut run("decode --json", format!("\u{FEFF}{USE}\r\n\r\nb1 fz\r\n{USE}")));
    assert_eq!(decoded.lines().count(), 2);
    assert!(errors.contains("standard input: line 3: 'z' in group 2 is not a hex digit"), "{errors}");

    let input = lines(&[
        json!({"name": "Unknown", "direction": "s2c", "opcode": "0x1234", "fields": {}}),
        json!({"name": "Use", "fields": {"sequence": 1, "guid": DOOR}}),
        json!({"name": "Use", "fields": {}, "error": "guid runs past the end"}),
        json!({"name": "SetStat"}),
        json!({"name": "Use", "fields": {"gid": 1}}),
        json!([]),
    ]);
    let [encoded, errors] = refused(&mut run("encode", input));
    assert_eq!(encoded, format!("{USE}\n"));
    for part in
        ["1: the schema does not know", "3: it is cut short", "SetState", "5: Use: there is no field `gid`", "6: it"]
    {
        assert!(errors.contains(part), "{part} in {errors}");
    }
}

#[test]
fn edited_fields_win_over_stale_bytes_and_all_else_comes_back_as_it_was() {
    let odd = [format!("{USE}beef"), USE[..28].to_owned(), "34120000aa".to_owned(), "47".to_owned()];
    let mut decoded = json_lines(&mut run("decode --json", odd.join("\n")));
    assert_eq!(Vec::from_iter(stdout(&mut run("encode", lines(&decoded))).lines()), odd);

    decoded[0]["fields"]["guid"] = json!(7);
    assert_eq!(stdout(&mut run("encode", lines(&decoded[..1]))), format!("{}07000000beef\n", &USE[..24]));
}

#[test]
fn a_name_that_both_sides_have_is_settled_by_its_fields() {
    let tells = [json!({"text": "hi", "sender": 1}), json!({"text": "hi", "target_name": "Bob"})];
    let encoded = stdout(&mut run("encode", lines(&tells.map(|fields| json!({"name": "Tell", "fields": fields})))));
    assert_eq!(Vec::from_iter(encoded.lines().map(|line| &line[..4])), ["b0f7", "b1f7"]);
}

#[test]
fn an_edited_listing_becomes_a_capture_with_its_times_directions_and_sessions() {
    let folder = Folder::new(&[("a.pcap", pcap(&[server_message("hello"), use_door(), talk("bye")]))]);
    let mut listed = json_lines(&mut folder.run("messages a.pcap --json --bytes"));
    listed[0]["session"] = json!(2);
    listed[2]["fields"]["text"] = json!("a longer goodbye");

    folder.run("encode -o b.pcap").write_stdin(lines(&listed)).assert().success();

    let kept = |line: &Value| ["time", "clock", "session", "direction", "name", "fields"].map(|key| line[key].clone());
    let replayed = json_lines(&mut folder.run("messages b.pcap --json"));
    assert_eq!(Vec::from_iter(replayed.iter().map(kept)), Vec::from_iter(listed.iter().map(kept)));
    let [_, error] = refused(folder.run("encode -o a.pcap").write_stdin(lines(&listed)));
    assert!(error.contains("the capture that the lines came from"), "{error}");
}

#[test]
fn a_sample_that_is_listed_and_encoded_replays_as_before() {
    let folder = Folder::new(&[("a.pcap", std::fs::read(sample("inn-door.pcap")).unwrap())]);
    let listed = stdout(&mut folder.run("messages a.pcap --json"));
    folder.run("encode -o b.pcap").write_stdin(listed).assert().success();

    let [before, after] = ["a.pcap", "b.pcap"].map(|capture| {
        let mut state =
            json_lines(&mut folder.run(&format!("state {capture} --at 10.5 --json --entity {DOOR}"))).remove(0);
        state["entities"][0].as_object_mut().unwrap().remove("causes");
        state["entities"][0].clone()
    });
    assert_eq!(after["cycle"], "On");
    assert_eq!(before, after);
}

#[test]
fn a_whole_packet_is_recognised_and_a_login_is_not_printed() {
    let packet = hex::encode([words(&[2, 6, 0, 0, 4]), words(&[0])].concat());
    let output = run("decode", packet).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("looks like a whole packet"));

    let [printed, error] = refused(&mut run("decode", hex::encode([words(&[0, 0x1_0000]), b"pw".to_vec()].concat())));
    assert!(printed.is_empty() && error.contains("login packet"), "{error}");
}

#[test]
#[ignore = "needs the corpus"]
fn every_message_of_the_corpus_keeps_its_fields_through_encode_and_decode() {
    let folders = ["captures", "cases/recorded", "cases/client-rules", "cases/symptoms"].map(corpus);
    let listed = stdout(acreplay().args(["messages", "--json"]).args(folders));
    let encoded = stdout(&mut run("encode", listed.clone()));
    let decoded = json_lines(&mut run("decode --json", encoded));

    assert!(decoded.len() > 10_245 && decoded.len() == listed.lines().count());
    for (before, after) in listed.lines().zip(decoded) {
        let before: Value = serde_json::from_str(before).unwrap();
        assert_eq!([&before["fields"], &before["size"]], [&after["fields"], &after["size"]], "{before}");
    }
}
