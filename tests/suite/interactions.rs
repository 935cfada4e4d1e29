//! `interactions` and `compare`, and the pages that show their output.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{acreplay, corpus, json_lines, sample, stdout};

fn compare(a: &Path, b: &Path, status: i32) -> Value {
    let output = acreplay().arg("compare").args([a, b]).arg("--json").assert().code(status).get_output().clone();
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn json_has_a_line_for_each_interaction_with_its_steps() {
    let lines = json_lines(acreplay().args(["interactions", "--json", "--kind", "Use"]).arg(sample("inn-door.pcap")));

    let [door, _chest] = &lines[..] else { panic!("{lines:?}") };
    let values = ["session", "time", "kind", "entity", "outcome", "answer_time"].map(|key| &door[key]);
    assert_eq!(json!(values), json!([1, 10.0, "use", "0x7A9B4015", "opened", 0.02]));
    let messages = json_lines(acreplay().args(["messages", "--json"]).arg(sample("inn-door.pcap")));
    assert_eq!(door["steps"].as_array().unwrap().len(), 7);
    for step in door["steps"].as_array().unwrap() {
        let message = messages.iter().find(|message| message["index"] == step["message"]).unwrap();
        assert_eq!([&step["time"], &step["name"]], [&message["time"], &message["name"]]);
    }
}

#[test]
fn a_summary_adds_up_a_folder_and_a_bad_file_does_not_stop_it() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["inn-door.pcap", "hook-door.pcap"] {
        fs::copy(sample(name), folder.path().join(name)).unwrap();
    }

    let mut command = acreplay();
    command.args(["interactions", "missing.pcap", "--summary", "--json", "--kind", "use"]).arg(folder.path());
    let output = command.assert().code(2).get_output().clone();

    let kind: Value = serde_json::from_slice(&output.stdout).unwrap();
    let door = &kind["cases"][0];
    let count =
        |name| door["steps"].as_array().unwrap().iter().find(|step| step["name"] == name).unwrap()["count"].clone();
    assert_eq!(json!([kind["count"], door["target"], count("UseDone"), count("SetState")]), json!([3, "door", 2, 1]));
    assert!(String::from_utf8(output.stderr).unwrap().contains("missing.pcap"));
}

#[test]
fn a_wrong_kind_or_path_is_an_error_and_no_difference() {
    let door = sample("inn-door.pcap");
    let error = |command: &mut assert_cmd::Command| {
        String::from_utf8(command.assert().code(2).stdout("").get_output().stderr.clone()).unwrap()
    };

    assert!(error(acreplay().args(["interactions", "--kind", "atack"]).arg(&door)).contains("did you mean attack?"));
    assert!(error(acreplay().arg("compare").arg(&door).arg("missing.pcap")).contains("missing.pcap"));
    assert!(error(acreplay().args(["compare", "missing.pcap"]).arg(&door)).contains("missing.pcap"));
    assert_eq!(compare(&door, &door, 0)["differences"], json!([]));
}

#[test]
fn an_exported_schema_that_has_no_kinds_gets_the_built_in_ones() {
    let folder = tempfile::tempdir().unwrap();
    acreplay().args(["schema", "--export"]).arg(folder.path()).assert().success();
    fs::remove_file(folder.path().join("game.interactions.ron")).unwrap();
    let list = || {
        let mut command = acreplay();
        command.arg("interactions").arg(sample("inn-door.pcap"));
        command
    };

    assert_eq!(stdout(list().arg("--schema").arg(folder.path())), stdout(&mut list()));
}

/// A block that starts with `$ acreplay` goes on with what that prints.
#[test]
fn the_pages_show_what_the_commands_print() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for page in ["interactions.md", "compare.md", "portal-space.md"] {
        let text = fs::read_to_string(root.join("docs").join(page)).unwrap();
        let blocks = Vec::from_iter(text.split("```").filter_map(|block| block.strip_prefix("\n$ acreplay ")));
        assert!(!blocks.is_empty(), "{page}");
        for (command, shown) in blocks.iter().map(|block| block.split_once('\n').unwrap()) {
            let output = acreplay().current_dir(root).args(shell_words::split(command).unwrap()).output().unwrap();

            assert_eq!(String::from_utf8(output.stdout).unwrap(), shown, "{page}: {command}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn only_ace_sends_a_door_a_set_state() {
    let result = compare(&corpus("captures/retail-academy.pcap"), &corpus("captures/door-use.pcap"), 1);

    let differences = result["differences"].as_array().unwrap();
    let found = differences.iter().find(|it| it["target"] == "door" && it["name"] == "SetState").unwrap();
    assert_eq!(json!([found["kind"], found["difference"], found["examples"]]), json!(["use", "only-b", [9, 1]]));
    assert!(result["only_a"]["kinds"].as_array().unwrap().contains(&json!("attack")));
}
