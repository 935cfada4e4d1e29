//! Faults planted in a schema folder, and the reports that name them.

use serde_json::json;

use super::{Bench, Ran, example, itself};
use crate::support::sample;

const SET_STATE: &str = "(\"guid\", Guid),\n        (\"state\", Flags(\"PhysicsState\")),\n        \
                         (\"instance_stamp\", U16),\n        (\"state_stamp\", U16),";

/// Both `check` and `diff` must find the fault, and say the same of it.
fn planted(topic: &str, old: &str, new: &str) -> Ran {
    let bench = Bench::blessed();
    bench.edit_schema(topic, old, new);
    let checked = bench.run(&["check", "door.pcap", "--schema", "schema"]);
    bench.run(&["diff", "door.pcap", "--new", "schema"]).says(1, &[&checked.text]);
    checked
}

fn in_set_state(old: &str, new: &str) -> Ran {
    planted("objects", SET_STATE, &SET_STATE.replace(old, new))
}

#[test]
fn two_swapped_fields() {
    let stamps = ["(\"instance_stamp\", U16),", "(\"state_stamp\", U16),"];
    in_set_state(&stamps.join("\n        "), &[stamps[1], stamps[0]].concat()).says(
        1,
        &[
            "changed: SetState fields.instance_stamp, 2 messages",
            "changed: SetState fields.state_stamp, 2 messages",
            "first at 10.040 s, frame ",
            "byte offset 14: 0 → 1",
        ],
    );
}

#[test]
fn a_field_too_wide_or_too_narrow() {
    let wide = in_set_state("\"state_stamp\", U16", "\"state_stamp\", U32");
    wide.says(1, &["newly failing: SetState fields.state_stamp, 2 messages", "byte offset 14: decoded → state_stamp"]);

    let narrow = in_set_state("\"instance_stamp\", U16", "\"instance_stamp\", U8");
    narrow.says(1, &["changed: SetState fields.state_stamp", "changed: SetState unread", "0 → 1"]);
}

#[test]
fn update_motion_moved_to_another_opcode() {
    planted("movement", "S2c(0xF74C)", "S2c(0xF74D)").says(
        1,
        &[
            "newly failing: UpdateMotion",
            "door 0x7A9B4015 no longer opens at 10.040 s",
            "door 0x7A9B4015 no longer closes at 40.040 s",
        ],
    );
}

#[test]
fn a_wrong_flag_value() {
    let named = planted("objects", "0x4: \"Ethereal ReportCollisions", "0x2: \"Ethereal\", 0x8: \"ReportCollisions");
    named.says(1, &["changed flag: SetState fields.state, 1 message", "0x4 is Ethereal → 0x4 is unnamed"]);

    let deciding = planted("movement", "\"Velocity Placement Grounded", "\"Velocity Grounded Placement");
    deciding.says(1, &["newly failing: UpdatePosition fields.", "no longer moves to"]);
}

#[test]
fn a_renamed_field_and_a_type_that_decodes_anew() {
    in_set_state("\"state\"", "\"bits\"").says(1, &["renamed field: SetState fields.state", "state → bits"]);

    let bench = Bench::blessed();
    bench.edit_schema("movement", "S2c(0xF74C)", "S2c(0xF74D)");
    let mended = bench.run(&["diff", "door.pcap", "--old", "schema"]);
    mended.says(1, &["newly decoding: UpdateMotion", "door 0x7A9B4015 now opens at 10.040 s"]);
}

#[test]
fn expectations_survive_the_blessing_of_a_fault() {
    let bench = Bench::blessed();
    bench.copy(&sample("inn-door.pcap.expect.ron"), "door.pcap.expect.ron");
    bench.edit_schema("movement", "S2c(0xF74C)", "S2c(0xF74D)");
    bench.run(&["bless", ".", "--schema", "schema"]).says(0, &[]);

    bench.run(&["check", ".", "--schema", "schema"]).says(
        1,
        &[
            "3 of 5 expectations not met",
            "expected: after each Use of 0x7A9B4015, within 0.5 s it is On and Ethereal",
            "0x7A9B4015 is Off and Ethereal at 10.500 s",
            "expected: no message has unread bytes",
        ],
    );
}

#[test]
fn json_and_junit_tell_the_same() {
    let bench = Bench::blessed();
    bench.copy(&sample("inn-door.pcap.expect.ron"), "door.pcap.expect.ron");
    bench.edit_schema("movement", "S2c(0xF74C)", "S2c(0xF74D)");

    let ran = bench.run(&["check", "door.pcap", "a&b.pcap", "--schema", "schema", "--json", "--junit", "out/j.xml"]);

    ran.says(2, &["a&b.pcap does not exist"]);
    let (result, xml) = (ran.json(), bench.read("out/j.xml"));
    assert_eq!([&result["status"], &result["failed"], &result["errors"]], [&json!("error"), &json!(1), &json!(1)]);
    let (group, effect) = (&result["captures"][0]["differences"][0], &result["captures"][0]["effects"][0]);
    assert_eq!([&group["kind"], &group["type"]], ["newly-failing", "UpdateMotion"]);
    assert_eq!([&effect["entity"], &effect["time"]], [&json!("0x7A9B4015"), &json!(10.04)]);
    assert!(xml.contains(r#"<testsuites name="acreplay" tests="7" failures="4" errors="1">"#), "{xml}");
    assert!(
        xml.contains("no longer opens") && xml.contains(r#"<error message="a&amp;b.pcap does not exist">"#),
        "{xml}"
    );
}

#[test]
fn the_program_agrees_with_itself_whatever_the_path() {
    let bench = Bench::empty();
    let name = if cfg!(windows) { "it's a $door {}.pcap" } else { "it's \"a\" $(door) {};.pcap" };
    bench.copy(&sample("inn-door.pcap"), name);
    for side in ["--new-decoder", "--old-decoder"] {
        bench.run(&["diff", name, side, &itself(), "--strict"]).says(0, &["messages compared", "1 capture passed"]);
    }
}

#[test]
fn diff_never_seems_to_compare_two_captures() {
    let bench = Bench::empty();
    bench.copy(&sample("inn-door.pcap"), "a.pcap");
    bench.copy(&sample("hook-door.pcap"), "b.pcap");

    let bare = bench.run(&["diff", "a.pcap", "b.pcap"]);
    bare.says(2, &["compares two decoders on each capture, and not one capture with another"]);
    assert!(!bare.text.contains("passed"));
    for arguments in [&["diff", "."][..], &["diff", "a.pcap", "b.pcap", "--new-decoder", &itself()]] {
        bench.run(arguments).says(0, &["the captures were not compared with each other"]);
    }
}

#[test]
#[ignore = "needs Python"]
fn the_example_decoder_passes_for_what_it_reports() {
    let ran = Bench::blessed().run(&["check", ".", "--decoder", &example()]);
    ran.says(0, &["(3 of ", "types not compared: AutonomousPosition", "fields not compared: UpdateMotion"]);
}
