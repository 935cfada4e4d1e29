//! `simulate`, and the same scenarios through the library.

use acreplay::GameFiles;
use acreplay::physics::Scenario;
use assert_cmd::Command;
use serde_json::{Value, json};

use crate::support::{acreplay, corpus, json_lines, stdout};

const EXACT_KEYS: [&str; 8] =
    ["cell", "state", "substate", "anim", "contact", "held_ethereal", "steering_ended", "touched"];

fn simulate(script: impl Into<Vec<u8>>) -> Command {
    let mut command = acreplay();
    command.args(["simulate", "--script", "-"]).write_stdin(script);
    command
}

fn walk_into_a_door() -> Value {
    json!({
        "duration": 2, "floor": 0,
        "objects": [
            {"name": "me", "kind": "player", "cell": "0xA9B40001", "origin": [9, 9, 0]},
            {"name": "door", "kind": "door", "cell": "0xA9B40001", "origin": [9, 12, 0]},
        ],
        "commands": [{"t": 0, "object": "me", "type": "motion", "command": "WalkForward"}],
    })
}

/// What `simulate` says as it refuses a script.
fn refusal(script: impl Into<Vec<u8>>) -> String {
    String::from_utf8(simulate(script).assert().code(2).get_output().stderr.clone()).unwrap()
}

#[test]
fn stand_ins_run_with_no_game_files() {
    let script = walk_into_a_door().to_string();

    let ticks = json_lines(simulate(script.clone()).arg("--json"));
    let text = stdout(&mut simulate(script));

    assert_eq!(ticks.len(), 60);
    assert_eq!((&ticks[0]["t"], &ticks[0]["substate"]), (&json!(0.033333), &json!("0x45000005")));
    assert_eq!((&ticks[59]["blocked_by"], &ticks[59]["contact"]), (&json!("door"), &json!("walkable")));
    assert_eq!(ticks[59]["others"]["door"]["state"], "0x00010000");
    assert!(text.lines().last().unwrap().ends_with("WalkForward  blocked by door"), "{text}");
}

#[test]
fn a_script_reads_alike_however_it_was_saved() {
    let clean = serde_json::to_string_pretty(&walk_into_a_door()).unwrap();
    let from_windows = format!("\u{FEFF}{}", clean.replace('\n', "\r\n"));
    let utf16: Vec<u8> = from_windows.encode_utf16().flat_map(u16::to_le_bytes).collect();

    let expected = stdout(&mut simulate(clean));

    assert_eq!(stdout(&mut simulate(from_windows)), expected);
    assert_eq!(stdout(&mut simulate(utf16)), expected);
}

#[test]
fn a_mistake_is_named_with_its_place() {
    let vector = |speed: f64| json!({"t": 1, "object": "me", "type": "vector", "velocity": [speed, 0, 0]});
    let cases = [
        ("/commands/0", vector(1e30), "at 1.000 s, \"me\" cannot go on: its speed of 1.000e30 is outside the limits"),
        ("/commands/0", vector(1e300), "commands[0]: velocity is not a list of 3 finite numbers"),
        ("/commands/0/object", json!("you"), "commands[0]: no object is named \"you\""),
        ("/commands/0/type", json!("fly"), "commands[0]: the type \"fly\" is unknown"),
        ("/objects/1/name", json!("me"), "objects[0]: two objects are named \"me\""),
        ("/objects/0/origin/2", json!(1e20), "\"me\" cannot be created: its origin of 1.000e20 is outside"),
        ("/duration", json!(1e9), "its duration must be from 0 to 3600 seconds"),
    ];
    for (place, value, expected) in cases {
        let mut script = walk_into_a_door();
        *script.pointer_mut(place).unwrap() = value;
        let said = refusal(script.to_string());
        assert!(said.starts_with(&format!("error: standard input: {expected}")), "{said}");
    }
    assert!(refusal("{\n\"duration\": NaN}").contains("it is not JSON: expected value at line 2"));
    assert!(refusal(vec![b' '; (16 << 20) + 1]).contains("over the limit of 16 MB"));
}

#[test]
fn an_unknown_key_is_a_warning() {
    let mut script = walk_into_a_door();
    script["commands"][0]["sped"] = json!(2);

    let output = simulate(script.to_string()).assert().success().get_output().stderr.clone();

    assert_eq!(
        String::from_utf8(output).unwrap(),
        "warning: standard input: the key \"commands[0].sped\" is unknown\n"
    );
}

fn traces() -> Value {
    let traces: Value = serde_json::from_slice(&std::fs::read(corpus("physics/traces.json")).unwrap()).unwrap();
    assert_eq!(traces["scenarios"].as_array().unwrap().len(), 65);
    traces
}

/// A scenario of the traces, with a duration in place of what it expects.
fn script_of(scenario: &Value) -> String {
    let mut script = scenario.clone();
    let ticks = script.as_object_mut().unwrap().remove("ticks").unwrap();
    script["duration"] = ticks.as_array().unwrap().last().unwrap()["t"].clone();
    script.to_string()
}

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().map_or_else(|| Vec::from_iter(value.as_f64()), |list| list.iter().flat_map(numbers).collect())
}

/// Compares one object at one tick.
fn assert_alike(expected: &Value, got: &Value, tolerances: &Value, place: &str) {
    for key in EXACT_KEYS {
        assert_eq!(got[key], expected[key], "{place}: {key}");
    }
    for (key, tolerance) in tolerances.as_object().unwrap() {
        let (wanted, found) = (numbers(&expected[key]), numbers(&got[key]));
        let is_near =
            |sign: f64| wanted.iter().zip(&found).all(|(a, b)| (a - sign * b).abs() <= tolerance.as_f64().unwrap());
        let is_alike = wanted.len() == found.len() && (is_near(1.0) || (key == "rotation" && is_near(-1.0)));
        assert!(is_alike, "{place}: {key} is {found:?}, and should be {wanted:?}");
    }
}

fn assert_follows(scenario: &Value, ticks: &[Value], tolerances: &Value) {
    let expected = scenario["ticks"].as_array().unwrap();
    assert_eq!(ticks.len(), expected.len(), "{}", scenario["name"]);
    for (expected, got) in expected.iter().zip(ticks) {
        let place = format!("{} at {}", scenario["name"], expected["t"]);
        assert_eq!(got["t"].as_f64(), expected["t"].as_f64(), "{place}");
        assert_alike(expected, got, tolerances, &place);
        for (name, other) in expected["others"].as_object().into_iter().flatten() {
            assert_alike(other, &got["others"][name], tolerances, &format!("{place}, {name}"));
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_library_follows_every_trace_from_its_start() {
    let traces = traces();
    let files = GameFiles::open(corpus("physics")).unwrap();
    for scenario in traces["scenarios"].as_array().unwrap() {
        let parsed = Scenario::parse(&script_of(scenario)).unwrap();
        assert_eq!(parsed.unknown_keys(), [""; 0]);
        let run = parsed.start(&files).unwrap();

        let start = json!(run.now());
        for object in scenario["objects"].as_array().unwrap() {
            let got = start["others"].get(object["name"].as_str().unwrap()).unwrap_or(&start);
            assert_alike(&object["start"], got, &traces["tolerances"], &format!("{} at its start", scenario["name"]));
        }
        let ticks: Vec<_> = run.map(|tick| json!(tick.unwrap())).collect();
        assert_follows(scenario, &ticks, &traces["tolerances"]);
    }
    assert_eq!(files.problems(), [""; 0]);
}

#[test]
#[ignore = "needs the corpus"]
fn simulate_follows_every_trace() {
    let traces = traces();
    for scenario in traces["scenarios"].as_array().unwrap() {
        let ticks = json_lines(simulate(script_of(scenario)).arg("--json").arg("--dat").arg(corpus("physics")));
        assert_follows(scenario, &ticks, &traces["tolerances"]);
    }
}
