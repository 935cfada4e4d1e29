use std::collections::HashSet;
use std::fs;

use serde_json::json;

use super::{all, export};
use crate::world::Replay;

/// The messages that a client must not simply apply, by number, as each rule has it. Other scenarios have none.
const NOT_APPLIED: &[(&str, &str)] = &[
    ("pick-up-stale", "6 stale, 7 stale"),
    ("delete-of-an-earlier-instance", "4 stale"),
    ("update-after-delete", "5 held"),
    ("update-before-create", "3 unknown object, 4 unknown object"),
    ("update-for-a-later-instance", "4 held"),
    ("create-repeated", "4 repeated"),
    ("create-repeated-late", "6 repeated"),
    ("create-of-an-earlier-instance", "4 stale"),
    ("movement-stamp-stale", "5 stale"),
    ("movement-stamp-equal", "5 stale"),
    ("position-stamp-stale", "5 stale"),
    ("position-stamp-equal", "5 stale"),
    ("state-stamp-stale", "5 stale"),
    ("state-stamp-equal", "5 stale"),
    ("teleport-stamp-stale", "5 stale"),
    ("server-control-stamp-stale", "5 stale"),
    ("instance-stamp-stale", "5 stale"),
    ("stamp-from-before-the-wrap", "5 stale"),
    ("stamps-start-at-creation", "4 stale, 5 stale"),
];

fn replay(name: &str) -> Replay {
    (all().find(|scenario| scenario.name == name).unwrap().story)().replay()
}

#[test]
fn each_scenario_drops_or_holds_just_what_its_rule_says() {
    let not_applied = |name| {
        let replay = replay(name);
        let outcomes = replay.main_session().apply_outcomes().iter();
        Vec::from_iter(outcomes.map(|it| format!("{} {}", it.message.0, it.handling.label()))).join(", ")
    };

    let found = Vec::from_iter(all().map(|it| (it.name, not_applied(it.name))).filter(|it| !it.1.is_empty()));

    assert_eq!(Vec::from_iter(found.iter().map(|(name, outcomes)| (*name, outcomes.as_str()))), NOT_APPLIED);
}

#[test]
fn no_two_scenarios_share_a_name_or_a_session() {
    assert_eq!(all().map(|scenario| scenario.name).collect::<HashSet<_>>().len(), all().count());
    assert_eq!(all().map(|scenario| scenario.pcap()).collect::<HashSet<_>>().len(), all().count());
}

#[test]
fn an_exported_log_holds_the_messages_of_its_capture() {
    let folder = tempfile::tempdir().unwrap();
    let messages = |file: String| {
        let replay = Replay::open(folder.path().join(file)).unwrap();
        Vec::from_iter(replay.messages().map(|it| (it.header().time, it.header().direction, it.bytes().to_vec())))
    };

    export(folder.path(), |source| Ok(vec![json!({"of": source.name()})])).unwrap();

    for name in all().map(|scenario| scenario.name) {
        assert_eq!(messages(format!("{name}.jsonl")), messages(format!("{name}.pcap")), "{name}");
        let expected = fs::read_to_string(folder.path().join(format!("{name}.expected.jsonl"))).unwrap();
        assert_eq!(expected, format!("{{\"of\":\"{name}.pcap\"}}\n"));
    }
}

#[test]
fn an_export_replaces_an_earlier_one_but_not_a_users_capture() {
    let folder = tempfile::tempdir().unwrap();
    let recording = folder.path().join("chest.pcap");
    let run = || export(folder.path(), |_| Ok(Vec::new()));
    fs::write(&recording, "a recording").unwrap();

    let refusal = run().unwrap_err().to_string();

    assert!(refusal.contains("chest.pcap: it is not from an earlier export"), "{refusal}");
    assert_eq!(fs::read_to_string(&recording).unwrap(), "a recording");
    fs::remove_file(recording).unwrap();
    assert_eq!([run().unwrap(), run().unwrap()], [all().count(); 2]);
}
