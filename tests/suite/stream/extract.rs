//! `extract`.

use std::path::Path;

use serde_json::{Value, json};

use super::build::{DOOR, Folder, pcap, server_message, talk, text, use_door, words};
use super::outputs;
use crate::support::{acreplay, corpus, json_lines, stdout};

/// In any letter case, as narrow or wide text.
fn holds(file: &[u8], word: &str) -> bool {
    let (file, word) = (file.to_ascii_lowercase(), word.to_ascii_lowercase());
    let wide: Vec<_> = word.bytes().flat_map(|byte| [byte, 0]).collect();
    [word.as_bytes(), &wide].iter().any(|word| memchr::memmem::find(&file, word).is_some())
}

/// Whole messages, since a word can lie across two fragments.
fn message_bytes(capture: &Path) -> Vec<u8> {
    let lines = json_lines(acreplay().args(["messages", "--json", "--bytes", "--show-secrets"]).arg(capture));
    let hex: String = lines.iter().map(|line| line["bytes"].as_str().unwrap()).collect();
    (0..hex.len() / 2).map(|at| u8::from_str_radix(&hex[2 * at..][..2], 16).unwrap()).collect()
}

fn set_state(guid: u32) -> Vec<u8> {
    words(&[0xF74B, guid, 0xC, 0x1_0000])
}

#[test]
fn a_range_keeps_its_times_and_the_earlier_messages_of_its_entities() {
    let story = [
        server_message("early"),
        set_state(DOOR),
        set_state(7),
        use_door(),
        server_message("in"),
        server_message("late"),
    ];
    let folder = Folder::new(&[("a.pcap", pcap(&story))]);
    for range in ["--from 3 --to 4.5", "--from frame:4 --to msg:5", "--from msg:4 --to 2023-11-14T22:13:24.5Z"] {
        folder.run(&format!("extract a.pcap -o b.pcap {range}")).assert().success();
        let lines = json_lines(&mut folder.run("messages b.pcap --json"));
        let found: Vec<_> = lines.iter().map(|line| json!([line["time"], line["name"]])).collect();
        assert_eq!(json!(found), json!([[1.0, "SetState"], [3.0, "Use"], [4.0, "ServerMessage"]]), "{range}");
        assert_eq!(lines[1]["clock"], "2023-11-14T22:13:23.250000Z");
    }
    let info = json_lines(&mut folder.run("info b.pcap --json")).remove(0);
    assert_eq!(info["checksums"], json!({"valid": info["frames"], "invalid": 0, "unverifiable": 0}));
}

#[test]
fn wrong_ranges_and_the_input_itself_are_refused() {
    let source = pcap(&[use_door(), use_door()]);
    let folder = Folder::new(&[("a.pcap", source.clone())]);
    let cases = [
        ("a.pcap -o ./a.pcap", "refusing to overwrite the input"),
        (". -o a.pcap", "refusing to overwrite the input"),
        ("a.pcap -o b.pcap --from 1 --to 0.5", "--to is before --from"),
        ("a.pcap -o b.pcap --from 9", "after the capture ends"),
        ("a.pcap -o b.pcap --to frame:3", "there is no frame 3"),
        ("a.pcap -o no/b.pcap", "cannot be written"),
    ];
    for (arguments, cause) in cases {
        let error = outputs(&mut folder.run(&format!("extract {arguments}")), 2).1;
        assert!(error.contains(cause), "{arguments}: {error}");
    }
    assert_eq!(std::fs::read(folder.path("a.pcap")).unwrap(), source);
    assert!(!folder.path("b.pcap").exists());
}

#[test]
fn people_are_gone_from_fields_from_sentences_and_from_unknown_messages() {
    let characters =
        [words(&[0xF658, 0, 1, 0x5000_0001]), text("Marigold"), words(&[0, 0, 11]), text("mgacct"), words(&[1, 1])];
    let speech = [words(&[0x2BB]), text("meet me at noon"), text("Brannoc"), words(&[0x5000_0002, 2])];
    let story = [
        characters.concat(),
        server_message("MARIGOLD has left, and so has Quillon."),
        speech.concat(),
        [words(&[0x1234]), b"\0B\0r\0a\0n\0n\0o\0c\0\x01\x02some other words".to_vec()].concat(),
        talk("@passwd old hunter2"),
        server_message("The door is locked!"),
        [words(&[0xF7B0, 1, 1, 0x28B, 0x51B]), text("door")].concat(),
    ];
    let folder = Folder::new(&[("a.pcap", pcap(&story))]);
    folder.run("extract a.pcap -o plain.pcap").assert().success();
    folder.run("extract a.pcap -o public.pcap --from 1 --anonymize").assert().success();
    let [plain, public] = ["plain.pcap", "public.pcap"].map(|name| std::fs::read(folder.path(name)).unwrap());

    for word in ["Marigold", "mgacct", "Quillon", "Brannoc", "noon", "other words"] {
        assert!(holds(&plain, word) && !holds(&public, word), "{word}");
    }
    assert!(!holds(&plain, "hunter2") && !holds(&public, "hunter2"));
    let lines = json_lines(&mut folder.run("messages public.pcap --json"));
    assert_eq!(lines[0]["fields"]["text"], "#".repeat(38));
    assert_eq!(lines[4]["fields"]["text"], "The door is locked!");
    let client = |name| json_lines(&mut folder.run(&format!("info {name} --json")))[0]["sessions"][0]["client"].clone();
    assert_eq!([client("plain.pcap"), client("public.pcap")], ["203.0.113.9:50000", "192.0.2.10:50000"]);
}

#[test]
fn a_corpse_gives_its_owner_away_and_a_creature_keeps_its_name() {
    // No appearance and no physics, and then a description with nothing optional.
    let create = |guid, name, flags| {
        [words(&[0xF745, guid, 0x11, 0, 0, 0, 0, 0, 0, 0, 0]), text(name), words(&[1, 0, flags])].concat()
    };
    let tell = |line, sender| [words(&[0x2BB]), text(line), text(sender), words(&[1, 2])].concat();
    let story = [
        create(1, "Drudge", 0),
        create(2, "Corpse of Drudge", 0),
        create(3, "Corpse of Quillon", 0),
        create(4, "Marigold", 8),
        tell("go away, marigold", "Drudge"),
    ];
    let folder = Folder::new(&[("a.pcap", pcap(&story))]);
    folder.run("extract a.pcap -o b.pcap --anonymize").assert().success();
    let texts = stdout(&mut folder.run("messages b.pcap --csv --fields description.name,text")).replace(['"', ','], "");
    let expected = ["Drudge", "Corpse of Drudge", "Corpse of Anon002", "Anon0001", "go away Anon0001"];
    assert_eq!(texts.lines().skip(1).collect::<Vec<_>>(), expected);
}

fn extract(name: &str, options: &str, folder: &Folder) -> [std::path::PathBuf; 2] {
    let source = corpus(&format!("captures/{name}.pcap"));
    folder.run(&format!("extract -o out.pcap {options}")).arg(&source).assert().success();
    [source, folder.path("out.pcap")]
}

/// The scene, without what names a message by its number.
fn scene(capture: &Path, time: &str) -> Vec<Value> {
    let state = json_lines(acreplay().args(["state", "--json", "--at", time]).arg(capture)).remove(0);
    let mut entities = state["entities"].as_array().unwrap().clone();
    entities.iter_mut().for_each(|entity| drop(entity.as_object_mut().unwrap().remove("causes")));
    entities.sort_by_key(|entity| entity["guid"].to_string());
    entities
}

#[test]
#[ignore = "needs the corpus"]
fn an_extract_of_a_retail_door_replays_as_the_whole_file_does() {
    let folder = Folder::new(&[]);
    let [whole, part] = extract("retail-academy", "--from 435 --to 475", &folder);
    assert!(part.metadata().unwrap().len() < whole.metadata().unwrap().len() / 4);
    let mut doors = Vec::new();
    for clock in ["16:27.5", "16:31.3", "16:32.0", "16:33.4", "17:01.8", "17:04.4"] {
        let time = format!("2017-01-24T22:{clock}Z");
        let entities = scene(&part, &time);
        assert_eq!(entities, scene(&whole, &time), "at {time}");
        let door = entities.iter().find(|entity| entity["guid"] == "0x77303033").unwrap();
        doors
            .push((door["cycle"].as_str().unwrap().to_owned(), door["physics_flags"].to_string().contains("Ethereal")));
    }
    doors.dedup();
    assert_eq!(json!(doors), json!([["Off", false], ["On", true], ["Off", true], ["Off", false]]));
}

#[test]
#[ignore = "needs the corpus"]
fn a_late_extract_after_teleports_has_the_same_scene() {
    let folder = Folder::new(&[]);
    let [whole, part] = extract("retail-academy", "--from 1160 --to 1260", &folder);
    for time in ["1160", "1175", "1200", "1240"] {
        assert_eq!(scene(&part, time), scene(&whole, time), "at {time}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn anonymized_captures_decode_whole_and_name_no_one() {
    let cases: [(_, &[_], _); 3] = [
        ("retail-academy", &["Student", "Visitor", "Playerzero", "placeholderaccount"], "Training Master"),
        ("ace-enter-world", &["Playerone", "Monarch the Wise", "account01"], "Door"),
        ("door-use", &["Tester", "fixtureaccount"], "The door is locked!"),
    ];
    for (name, people, kept) in cases {
        let folder = Folder::new(&[]);
        let [source, public] = extract(name, "--anonymize", &folder);
        let (before, after, file) = (message_bytes(&source), message_bytes(&public), std::fs::read(&public).unwrap());
        assert_eq!(before.len(), after.len());
        for person in people {
            assert!(holds(&before, person) && !holds(&after, person) && !holds(&file, person), "{person} in {name}");
        }
        assert!(holds(&after, kept) && !holds(&file, "fixturepassword"), "{name}");
        let info = json_lines(acreplay().args(["info", "--json"]).arg(&public)).remove(0);
        assert_eq!(json!([info["checksums"]["valid"], info["warnings"]]), json!([info["frames"], []]), "{name}");
    }
}
