//! `state`, `trace`, and the library's replay.

use std::path::Path;

use acreplay::{Guid, MotionCommand, PhysicsState, Replay, Time};
use serde_json::{Value, json};

use crate::support::{acreplay, corpus, json_lines, sample, stdout};

const DOOR: &str = "0x7A9B4015";

fn state(capture: &Path, options: &[&str]) -> Value {
    json_lines(acreplay().arg("state").arg(capture).arg("--json").args(options)).remove(0)
}

fn entity(capture: &Path, guid: &str, at: &str, options: &[&str]) -> Value {
    state(capture, &[&["--entity", guid, "--at", at], options].concat())["entities"][0].take()
}

/// Its held command, whether it is Ethereal, and its key frame.
fn door(entity: &Value) -> (&str, bool, u32) {
    let is_ethereal = entity["physics_flags"].as_array().unwrap().contains(&json!("Ethereal"));
    (entity["cycle"].as_str().unwrap(), is_ethereal, entity["animation_frame"].as_f64().unwrap() as u32)
}

fn failure(arguments: &[&str]) -> String {
    let mut command = acreplay();
    let output = command.args(arguments).env_remove("DISPLAY").assert().code(2).get_output().clone();
    assert!(output.stdout.is_empty());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn state_has_the_keys_of_the_contract() {
    let mut door = entity(&sample("inn-door.pcap"), DOOR, "10.54", &[]);

    assert_eq!(door["parts"][0], json!({"origin": [0.0, 0.0, 0.0], "rotation": [1.0, 0.0, 0.0, 0.0]}));
    assert!(door["animation"].as_str().unwrap().starts_with("0x"));
    let expected = json!({
        "guid": DOOR, "name": "Door", "in_scene": true, "wcid": 278, "setup": "0x0200024F", "motion_table": "0x09000016",
        "scale": 1.0, "parent": null, "cell": "0xA9B40021", "origin": [100.0, 14.0, 94.0], "rotation": [1.0, 0.0, 0.0, 0.0],
        "physics_state": "0x0001000C", "physics_flags": ["Ethereal", "ReportCollisions", "HasPhysicsBSP"],
        "stance": "NonCombat", "cycle": "On", "wire_physics_state": "0x0001000C", "wire_stance": "NonCombat",
        "wire_cycle": "On", "animation_frame": 15.0, "assets": "stand-in",
    });
    door.as_object_mut().unwrap().retain(|key, _| expected.get(key).is_some());
    assert_eq!(door, expected);
}

#[test]
fn a_moment_can_be_named_in_every_way() {
    let message = |at: &str| {
        let mut command = acreplay();
        json_lines(command.env("TZ", "UTC").arg("state").arg(sample("inn-door.pcap")).args(["--json", "--at", at]))[0]["message"].take()
    };

    let ways = ["10.04", "0:10.04", "2026-01-01T13:00:10.04+01:00", "FRAME:22", "msg:25"];

    assert_eq!(ways.map(message), [25; 5]);
    #[cfg(unix)] // Windows takes no time zone from `TZ`.
    assert_eq!(message("12:00:10.04"), 25);
}

#[test]
fn state_says_what_blocks_a_walker_and_trace_gives_the_drift_of_its_reports() {
    let capture = sample("blocked-door.pcap");

    let simulated = &entity(&capture, "player", "7", &[])["simulated"];
    let lines = json_lines(acreplay().arg("trace").arg(&capture).args(["--entity", "player", "--json"]));

    let told = ["cell", "origin", "velocity", "contact", "blocked_by"].map(|key| &simulated[key]);
    let expected = json!(["0xA9B40021", [100.0, 13.5, 94.0], [0.0, 0.0, 0.0], "walkable", "Door 0x7A9B4015"]);
    assert_eq!(json!(told), expected);
    let positions = lines.iter().filter(|line| line["property"] == "position");
    let drifts = Vec::from_iter(positions.map(|line| line["drift"].as_f64()));
    assert_eq!((drifts.len(), drifts[0]), (6, None));
    assert!(drifts[1..].iter().all(|drift| drift.is_some_and(|metres| metres < 0.1)), "{drifts:?}");
}

#[test]
fn trace_gives_each_change_with_its_cause() {
    let lines =
        json_lines(acreplay().arg("trace").arg(sample("hook-door.pcap")).args(["--entity", "2056994837", "--json"]));

    let later: Vec<_> = lines.iter().filter(|line| line["time"].as_f64() > Some(2.0)).collect();
    let told: Vec<_> =
        later.iter().map(|line| json!([line["property"], line["from"], line["to"], line["cause"]["kind"]])).collect();
    assert_eq!(
        told,
        [
            json!(["cycle", "Off", "On", "message"]),
            json!(["physics_state", "0x00010008", "0x0001000C", "hook"]),
            json!(["cycle", "On", "Off", "message"]),
            json!(["physics_state", "0x0001000C", "0x00010008", "hook"]),
        ]
    );
    assert_eq!((&later[0]["time"], &later[0]["cause"]["name"]), (&json!(10.15), &json!("UpdateMotion")));
}

#[test]
fn wrong_usage_says_what_is_wrong() {
    let capture = sample("inn-door.pcap");
    let state = |options: &[&str]| failure(&[&["state", capture.to_str().unwrap(), "--at"], options].concat());

    assert!(
        state(&["5", "--entity", "door"])
            .contains("2 entities are named \"door\"; give one guid: 0x7A9B4015, 0x7A9B4016")
    );
    assert!(state(&["5", "--entity", "0x1"]).contains("mentions the entity 0x00000001"));
    assert!(state(&["0.5", "--entity", "chest"]).contains("first mentioned at 1.000000 s"));
    assert!(state(&["frame:9999"]).contains("there is no frame 9999"));
    assert!(state(&["soon"]).contains("not a time"));
    assert!(state(&["5", "--session", "2"]).contains("there is no session 2"));
    assert!(failure(&["inof", "a.pcap"]).contains("did you mean info?"));
}

#[test]
fn a_time_in_another_session_gets_a_warning() {
    let twice = std::fs::read(sample("inn-door.pcap")).unwrap().repeat(2);

    let mut command = acreplay();
    let output = command.args(["state", "-", "--at", "msg:88", "--entity", "-2147483391"]).write_stdin(twice).unwrap();

    let said = String::from_utf8(output.stderr).unwrap();
    assert!(said.contains("of 2 sessions") && said.contains("outside session 1; it is in --session 2"), "{said}");
}

#[test]
fn a_missing_empty_or_foreign_file_is_named_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes, cause) in [
        ("a", None, "does not exist"),
        ("b", Some(""), "is empty"),
        ("c", Some("some words, and no packets"), "is not a capture"),
    ] {
        let path = folder.path().join(name);
        bytes.into_iter().for_each(|bytes| std::fs::write(&path, bytes).unwrap());
        let path = path.to_str().unwrap();
        let window = cfg!(feature = "window").then_some(vec![path]);
        for arguments in
            [vec!["state", path, "--at", "1"], vec!["trace", path, "--entity", "1"]].into_iter().chain(window)
        {
            assert!(failure(&arguments).contains(&format!("{path} {cause}")), "{arguments:?}");
        }
    }
}

#[test]
#[cfg(any(target_os = "linux", not(feature = "window")))] // Elsewhere no variable takes the display away.
fn with_no_display_the_program_prints_the_sample_doors_trace() {
    let trace = stdout(acreplay().env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));

    assert!(trace.starts_with("0x7A9B4015 Door") && trace.contains("Off → On"), "{trace}");
}

#[test]
fn completions_know_the_subcommands() {
    assert!(stdout(acreplay().args(["completions", "bash"])).contains("findings"));
}

#[test]
fn the_library_reads_a_doors_state() {
    let replay = Replay::open(sample("hook-door.pcap")).unwrap();

    let door = replay.main_session().entity_at(Guid(0x7A9B_4015), replay.cursor_at(Time::from_seconds(15.0))).unwrap();

    assert_eq!((door.name(), door.cycle), (Some("Door"), Some(MotionCommand::ON)));
    assert!(door.physics_state.unwrap().contains(PhysicsState::ETHEREAL));
    assert!(!door.wire_physics_state.unwrap().contains(PhysicsState::ETHEREAL));
}

#[test]
fn the_library_lists_messages_and_findings() {
    let replay = Replay::open(sample("stuck-doors.pcap")).unwrap();

    let used = replay.messages().find(|message| message.name() == "Use").unwrap();
    let stale = replay.findings().into_iter().find(|finding| finding.kind.as_str() == "stale-message").unwrap();

    assert_eq!((used.opcode(), used.subtype(), used.bytes().len()), (0xF7B1, Some(0x36), 16));
    assert_eq!(serde_json::from_str::<Value>(&used.fields().json).unwrap()["guid"], DOOR);
    assert_eq!(replay.message(stale.message.unwrap()).unwrap().name(), "UpdateMotion");
}

#[test]
#[ignore = "needs the corpus"]
fn the_library_animates_with_game_files() {
    let mut replay = Replay::open(sample("hook-door.pcap")).unwrap();
    assert!(replay.use_game_files(corpus("captures")).unwrap_err().to_string().contains("client_portal.dat"));

    replay.use_game_files(corpus("dat")).unwrap();

    let door = replay.main_session().entity_at(Guid(0x7A9B_4015), replay.cursor_at(Time::from_seconds(15.0))).unwrap();
    assert_eq!(
        (door.is_stand_in(), door.animation(), door.pose().len()),
        (false, Some((acreplay::DatId(0x0300_0559), 31.0)), 3)
    );
}

#[test]
#[ignore = "needs the corpus"]
fn door_use_replays_as_its_table_says_with_stand_ins_and_with_files() {
    let (capture, dat) = (corpus("captures/door-use.pcap"), corpus("dat"));
    for (options, assets) in [(&[][..], "stand-in"), (&["--dat", dat.to_str().unwrap()][..], "dat")] {
        for (at, cycle, is_ethereal, chest) in [
            ("1.025", "Off", false, "Off"),
            ("10.039", "Off", false, "Off"),
            ("10.04", "On", true, "Off"),
            ("16.5", "On", true, "Off"),
            ("19.072", "On", true, "On"),
            ("21", "On", true, "On"),
            ("40.04", "Off", true, "On"),
            ("41.04", "Off", false, "On"),
        ] {
            let state = state(&capture, &[&["--at", at], options].concat());
            let find = |guid: &str| state["entities"].as_array().unwrap().iter().find(|it| it["guid"] == guid).unwrap();
            let held = |guid| (door(find(guid)).0, door(find(guid)).1);

            assert_eq!((held(DOOR), held("0x7A9B4020")), ((cycle, is_ethereal), (chest, false)), "at {at}");
            assert_eq!(["0x7A9B4016", "0x7A9B4018"].map(|guid| door(find(guid))), [("Off", false, 0); 2]);
            assert_eq!(door(find("0x7A9B4017")), ("On", true, 31));
            let statue = find("0x7A9B4030");
            assert_eq!(
                json!([statue["stance"], statue["cycle"], statue["scale"], statue["assets"]]),
                json!(["HandCombat", "Crouch", 3.5, assets])
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_retail_door_becomes_ethereal_by_its_hook() {
    let capture = corpus("captures/retail-academy.pcap");

    let states = ["438.9", "439.6", "441", "472"].map(|at| entity(&capture, "0x77303033", at, &[]));

    assert_eq!(states.each_ref().map(door), [("Off", false, 0), ("On", true, 15), ("On", true, 31), ("Off", false, 0)]);
    assert_eq!(
        (&states[2]["causes"]["physics_state"]["kind"], &states[2]["wire_physics_state"]),
        (&json!("hook"), &json!("0x00010018"))
    );
}
