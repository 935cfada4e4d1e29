//! The example client in Python, right and with each of its bugs.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::DOOR;
use crate::regression::{Bench, Ran, python_example};
use crate::support::{corpus, sample};

fn verify(bench: &Bench, bug: Option<&str>, arguments: &[&str]) -> Ran {
    let client = python_example("client.py", &bug.map(|bug| format!("--bug {bug}")).unwrap_or_default());
    bench.run(&[&["verify", "--client", &client], arguments].concat())
}

fn differences(result: &Value) -> impl Iterator<Item = &Value> {
    result["captures"].as_array().unwrap().iter().flat_map(|capture| capture["differences"].as_array().unwrap())
}

#[test]
#[ignore = "needs Python"]
fn the_right_client_passes_every_scenario_and_sample() {
    let bench = Bench::empty();
    let scenarios = verify(&bench, None, &["--json"]).json();

    for scenario in scenarios["captures"].as_array().unwrap() {
        assert!(scenario["status"] == "passed" && scenario["compared"].as_u64() > Some(0), "{scenario}");
    }
    verify(&bench, None, &[sample("").to_str().unwrap()]).says(0, &["5 captures passed", "never given: "]);
}

#[test]
#[ignore = "needs the corpus and Python"]
fn the_right_client_passes_every_capture_of_the_corpus() {
    let folders = ["captures", "cases/recorded", "cases/symptoms", "cases/client-rules", "cases/sessions"].map(corpus);
    let folders = folders.each_ref().map(|folder| folder.to_str().unwrap());
    let dat = corpus("dat");

    for options in [&[][..], &["--dat", dat.to_str().unwrap()]] {
        verify(&Bench::empty(), None, &[&folders, options].concat())
            .says(0, &["captures passed; ", " had no object to compare", "wire_cycle ("]);
    }
}

#[test]
#[ignore = "needs Python"]
fn each_bug_fails_the_scenarios_and_is_named() {
    for (bug, mistake, scenario) in [
        ("spawn-motion-ignored", "spawn-motion-ignored", "door-open-at-spawn"),
        ("spawn-stance-ignored", "spawn-motion-ignored", "statue-stance-at-spawn"),
        ("door-motion-ignored", "motion-ignored", "door-with-another-name"),
        ("stamps-unchecked", "stamps-unchecked", "state-stamp-stale"),
        ("stamps-unwrapped", "stamps-unwrapped", "movement-stamp-wraps"),
        ("equal-stamp-accepted", "equal-stamp-accepted", "position-stamp-equal"),
        ("rotation-order", "rotation-order", "rotation-order"),
        ("landblock-offset", "landblock-offset", "landblock-edge"),
        ("delete-ignored", "delete-ignored", "delete"),
    ] {
        let ran = verify(&Bench::empty(), Some(bug), &["--json"]);

        let result = ran.json();
        let named = BTreeSet::from_iter(differences(&result).map(|it| it["mistake"]["name"].as_str()));
        assert_eq!((ran.status, named), (1, [Some(mistake)].into()), "{bug}");
        let scenario = result["captures"].as_array().unwrap().iter().find(|it| it["file"] == scenario).unwrap();
        assert!(scenario["status"] == "failed" && scenario["rule"].is_string(), "{bug}: {scenario}");
    }
}

#[test]
#[ignore = "needs Python"]
fn a_failed_scenario_says_how_to_get_its_file_before_it_says_how_to_open_it() {
    let ran = verify(&Bench::empty(), Some("delete-ignored"), &[]);

    let (before, _) = ran.text.split_once("see it: ").unwrap();
    assert!(before.contains("first run: acreplay verify --export scenarios"), "{}", ran.text);
}

#[test]
#[ignore = "needs the corpus and Python"]
fn a_stuck_door_and_a_statue_in_the_wrong_stance_are_named_in_a_capture() {
    let bench = Bench::empty();
    bench.copy(&corpus("captures/door-use.pcap"), "door.pcap");

    let door = verify(&bench, Some("door-motion-ignored"), &["door.pcap"]);
    let statue = verify(&bench, Some("spawn-stance-ignored"), &["door.pcap"]);

    let sentence = "Door 0x7A9B4015, wire_cycle: yours stays Off; it should be On from 10.040 s";
    door.says(1, &[sentence, "because of UpdateMotion", "frame 47", "doors never take UpdateMotion"]);
    statue.says(1, &["Statue of a Drudge 0x7A9B4030, wire_stance", "HandCombat", "motion in CreateObject is ignored"]);
}

#[test]
#[ignore = "needs Python"]
fn a_difference_is_in_the_json_and_the_junit_report_and_fails_an_expectation() {
    let bench = Bench::with_door();
    bench.copy(&sample("inn-door.pcap.expect.ron"), "door.pcap.expect.ron");

    let ran = verify(&bench, Some("door-motion-ignored"), &["door.pcap", "--json", "--junit", "j.xml"]);

    let result = ran.json();
    let first = differences(&result).next().unwrap();
    let values = ["entity", "property", "time", "expected", "got"].map(|key| &first[key]);
    assert_eq!(json!(values), json!([DOOR, "wire_cycle", 10.04, "On", "Off"]));
    assert_eq!((ran.status, &first["cause"]["name"]), (1, &json!("UpdateMotion")));
    let expectations = &result["captures"][0]["expectations"];
    assert!(expectations[0]["failure"].is_string() && expectations[1]["failure"].is_null(), "{expectations}");
    assert_eq!(bench.read("j.xml").matches("<failure").count(), 2);
}

#[test]
#[ignore = "needs Python"]
fn a_required_key_must_be_given() {
    let bench = Bench::with_door();
    verify(&bench, None, &["door.pcap", "--require", "wire_cycle,origin"]).says(0, &[]);
    verify(&bench, None, &["door.pcap", "--require", "cycle"]).says(1, &["cycle: yours gives none"]);
    verify(&bench, None, &["door.pcap", "--require", "parts"]).says(1, &["`parts` is required"]);
}
