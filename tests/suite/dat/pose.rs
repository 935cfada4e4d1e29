//! `acreplay pose`, on a constructed door and against ACE's traces.

use std::path::Path;

use assert_cmd::Command;
use serde_json::{Value, json};

use super::{complaint, corpus_json, flat, game, items, sound_portal, with_dat};
use crate::support::{corpus, json_lines, stdout};

const DOOR: &str = "0x02000001";

fn pose(folder: &Path, setup: &str, script: &str, at: &str) -> Command {
    let mut command = with_dat(folder, &["pose", "--setup", setup, "--script", "-", "--at", at]);
    command.write_stdin(script.to_owned());
    command
}

#[test]
fn a_door_slides_open_and_times_may_come_in_any_order() {
    let folder = game(&sound_portal());
    let lines =
        json_lines(pose(folder.path(), DOOR, r#"{"t": 1, "command": "on"}"#, "0.5,1.625,60:00,1.25").arg("--json"));
    let brief = |it: &Value| {
        json!([it["cycle"], it["animation_frame"], it["parts"][0]["origin"][0], items(&it["hooks"]).len()])
    };
    assert_eq!(
        lines.iter().map(brief).collect::<Value>(),
        json!([["Off", 0.0, 0.0, 0], ["On", 2.5, 2.0, 1], ["On", 3.0, 3.0, 1], ["On", 1.0, 1.0, 0]])
    );
    let hook = json!({ "type": 6, "name": "Ethereal", "on": true, "time": 1.5, "animation": "0x03000001", "frame": 1 });
    assert_eq!(lines[1]["hooks"][0], hook);
}

#[test]
fn a_door_created_open_does_not_swing_and_a_refusal_is_told() {
    let folder = game(&sound_portal());
    let text =
        stdout(&mut pose(folder.path(), DOOR, "{\"command\": 11}\n{\"t\": 0, \"stance\": 1, \"command\": 11}", "0"));
    assert!(text.starts_with("0.000  NonCombat On  0x03000001 frame 3.0000  (cycle On in NonCombat)\n"), "{text}");
    assert!(text.contains("refused at 0.000: the table has no style 0x85000001"), "{text}");
}

#[test]
fn a_mistake_names_its_line_or_its_record() {
    let folder = game(&sound_portal());
    let error = |setup, script| complaint(&mut pose(folder.path(), setup, script, "1"), 2);
    assert!(error(DOOR, "{}\n{\"command\": \"Opn\"}").contains("standard input:2: \"Opn\" is not the name"));
    assert!(error("0x02000002", "").contains("no Setup 0x02000002"));
}

fn play(case: &Value, script: &[Value], times: impl Iterator<Item = Value>) -> Vec<Value> {
    let script = script.iter().filter(|line| !line.is_null()).map(|line| format!("{line}\n")).collect::<String>();
    let at = times.map(|time| time.to_string()).collect::<Vec<_>>().join(",");
    let mut command = pose(&corpus("dat"), case["setup"].as_str().unwrap(), &script, &at);
    json_lines(command.args(["--json", "--table", case["table"].as_str().unwrap()]))
}

fn near(got: &Value, wanted: &Value, tolerance: f64) -> bool {
    (got.as_f64().unwrap() - wanted.as_f64().unwrap()).abs() <= tolerance
}

fn check_frame(line: &Value, wanted: &Value) {
    assert_eq!(line["animation"], wanted["anim"], "{wanted}");
    assert!(near(&line["animation_frame"], &wanted["frame"], 0.002), "{line} is not {wanted}");
    assert_eq!(line["animation_frame"].as_f64().unwrap().floor(), wanted["index"].as_f64().unwrap(), "{wanted}");
}

fn check_part(part: &Value, wanted: &Value) {
    let got = flat(part);
    assert!((0..7).all(|index| near(&got[index], &wanted[index], 0.0001)), "{got} is not {wanted}");
}

#[test]
#[ignore = "needs the corpus"]
fn every_scenario_matches_at_every_tick_and_by_a_direct_jump() {
    let traces = corpus_json("dat/traces.json");
    assert_eq!(items(&traces["scenarios"]).len(), 34);
    for scenario in items(&traces["scenarios"]) {
        let script = [&[scenario["spawn"].clone()], items(&scenario["commands"])].concat();
        let ticks = items(&scenario["ticks"]);
        let times = ticks.iter().map(|tick| tick["t"].clone());
        let lines = play(scenario, &script, times.clone());
        assert_eq!(lines.len(), ticks.len());
        for (line, tick) in lines.iter().zip(ticks) {
            check_frame(line, tick);
            let hook = |it: &Value| json!({ "type": it["type"], "anim": it["animation"], "frame": it["frame"] });
            assert_eq!(items(&line["hooks"]).iter().map(hook).collect::<Vec<_>>(), items(&tick["hooks"]));
            assert_eq!(line["links_done"], tick["links_done"].as_u64().unwrap_or(0));
            items(&tick["parts"]).iter().enumerate().for_each(|(index, part)| check_part(&line["parts"][index], part));
        }
        let jumped = &play(scenario, &script, times.skip(ticks.len() - 1))[0];
        for key in ["stance", "cycle", "animation", "animation_frame", "parts"] {
            assert_eq!(jumped[key], lines[ticks.len() - 1][key], "{}", scenario["name"]);
        }
        assert!(items(&jumped["hooks"]).iter().eq(lines.iter().flat_map(|line| items(&line["hooks"]))));
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_door_probe_matches() {
    let traces = corpus_json("dat/traces.json");
    assert_eq!(items(&traces["door_probes"]).len(), 8);
    for probe in items(&traces["door_probes"]) {
        let opposite = if probe["command"] == "On" { "Off" } else { "On" };
        let script = [json!({ "command": opposite }), json!({ "t": 0, "command": probe["command"] })];
        let samples = items(&probe["samples"]);
        let lines = play(probe, &script, samples.iter().map(|sample| sample["after_s"].clone()));
        for (index, sample) in samples.iter().enumerate() {
            check_frame(&lines[index], sample);
            check_part(&lines[index]["parts"][probe["leaf_part"].as_u64().unwrap() as usize], &sample["leaf"]);
        }
    }
}
