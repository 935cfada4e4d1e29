//! External decoders, sound and faulty. Each is a line of `sh`.

use serde_json::{Value, json};

use super::{BASELINE, Bench, Ran};
use crate::stream::build::{pcap, talk, use_door};
use crate::support::json_lines;

/// Prints the lines that [`Bench::prepare`] has left beside the capture.
pub(super) const PREPARED: &str = r#"sh -c 'cat "$0.jsonl"' {}"#;

impl Bench {
    /// Keeps what `messages --json` prints for a capture, after an edit.
    pub(super) fn prepare(&self, capture: &str, edit: impl FnOnce(&mut Vec<Value>)) {
        let mut lines = json_lines(&mut self.command(&["messages", capture, "--json", "--show-secrets"]));
        edit(&mut lines);
        self.write(&format!("{capture}.jsonl"), lines.iter().map(|line| format!("{line}\r\n")).collect::<String>());
    }

    fn check_edited(&self, edit: impl FnOnce(&mut Vec<Value>)) -> Ran {
        self.prepare("door.pcap", edit);
        self.run(&["check", "door.pcap", "--decoder", PREPARED])
    }

    fn check_script(&self, script: &str, options: &[&str]) -> Ran {
        self.write("decode.sh", script);
        self.run(&[&["check", "door.pcap", "--decoder", "sh decode.sh"], options].concat())
    }
}

fn place_of(lines: &[Value], name: &str) -> usize {
    lines.iter().position(|line| line["name"] == name).unwrap()
}

fn keep_keys(object: &mut Value, keys: &[&str]) {
    object.as_object_mut().unwrap().retain(|key, _| keys.contains(&key.as_str()));
}

#[test]
fn a_dropped_message_shifts_no_other_even_without_slots() {
    let bench = Bench::blessed();
    for keys in [&["frame", "slot", "opcode", "fields"][..], &["frame", "opcode", "subtype", "fields"]] {
        let ran = bench.check_edited(|lines| {
            lines.remove(place_of(lines, "CreateObject") + 2);
            lines.iter_mut().for_each(|line| keep_keys(line, keys));
        });
        ran.says(1, &[", 1 differs", "missing message: CreateObject, 1 message", "0x7A9B4015"]);
    }
}

#[test]
fn an_extra_message_a_wrong_flag_and_a_lost_field_are_each_named() {
    let ran = Bench::blessed().check_edited(|lines| {
        let (state, used) = (place_of(lines, "SetState"), place_of(lines, "Use"));
        lines[state]["fields"]["state"] = json!(0x1_000A);
        keep_keys(&mut lines[used]["fields"], &["sequence"]);
        lines.push(json!({"frame": 1, "opcode": "0xF747"}));
    });
    ran.says(
        1,
        &[
            ", 3 differ",
            "extra message: DeleteObject, 1 message",
            "changed: SetState fields.state, 1 message",
            "byte offset 8: 0x0001000C → 65546",
            "missing field: Use fields.guid, 1 message",
        ],
    );
}

#[test]
fn what_a_decoder_misreads_shows_in_the_replay() {
    let bench = Bench::blessed();
    let with_motions = |edit: fn(&mut Value)| {
        bench.check_edited(|lines| lines.iter_mut().filter(|line| line["name"] == "UpdateMotion").for_each(edit))
    };
    with_motions(|line| line["opcode"] = json!("0xF74D"))
        .says(1, &["changed: UpdateMotion opcode", "door 0x7A9B4015 no longer opens at 10.040 s"]);

    let always_open = with_motions(|line| {
        if let Some(command) = line.pointer_mut("/fields/movement/state/forward_command").filter(|it| **it == "Off") {
            *command = json!(11);
        }
    });
    always_open.says(1, &["in the replay:\n      door 0x7A9B4015 no longer closes at 40.040 s\n1 of 1"]);
}

#[test]
fn a_hook_after_the_last_message_still_shows_in_the_replay() {
    let bench = Bench::empty();
    bench.copy(&crate::support::sample("hook-door.pcap"), "door.pcap");
    bench.run(&["bless", "door.pcap"]).says(0, &[]);

    // The decoder loses all from the door's closing on, so the other side's last hook comes after every message.
    let ran = bench.check_edited(|lines| lines.retain(|line| line["time"].as_f64() < Some(40.0)));

    ran.says(1, &["no longer closes at 40.150 s", "no longer turns solid"]);
}

#[test]
fn spelling_and_order_make_no_difference() {
    fn respell(value: &mut Value) {
        match value {
            Value::String(text) if text.starts_with("0x") => {
                *value = json!(u64::from_str_radix(&text[2..], 16).unwrap())
            }
            Value::String(text) if text == "On" => *value = json!(11),
            Value::String(text) if text == "SetState" => *value = json!("Item_SetState"),
            Value::Number(number) if number.is_f64() => *value = json!(f64::from(number.as_f64().unwrap() as f32)),
            Value::Array(items) => items.iter_mut().for_each(respell),
            Value::Object(fields) => {
                fields.sort_keys();
                fields.iter_mut().filter(|(key, _)| *key != "time").for_each(|(_, value)| respell(value));
            }
            _ => {}
        }
    }
    let ran = Bench::blessed().check_edited(|lines| {
        lines.iter_mut().for_each(respell);
        lines.reverse();
    });
    ran.says(0, &["1 capture passed"]);
}

#[test]
fn a_partial_decoder_passes_and_the_report_says_how_partial() {
    let bench = Bench::blessed();
    let only_states = |lines: &mut Vec<Value>| {
        lines.retain(|line| line["name"] == "SetState");
        for line in lines {
            keep_keys(line, &["frame", "opcode", "fields"]);
            keep_keys(&mut line["fields"], &["state"]);
        }
    };
    bench.check_edited(only_states).says(0, &[": 2 of ", "(1 of ", "4 values)", "not compared: SetState fields.guid"]);
    let strict = bench.run(&["check", "door.pcap", "--decoder", PREPARED, "--strict"]);
    strict.says(1, &["missing message: Use", "missing field: SetState fields.guid"]);
}

#[test]
fn what_a_decoder_reported_when_blessed_it_must_go_on_reporting() {
    let bench = Bench::blessed();
    bench.prepare("door.pcap", |lines| lines.retain(|line| line["direction"] == "s2c"));
    bench.run(&["bless", "door.pcap", "--decoder", PREPARED]).says(0, &["updated"]);

    bench.check_edited(|_| {}).says(0, &["types not compared: AutonomousPosition"]);
    let ran = bench.check_edited(|lines| lines.retain(|line| line["name"] != "SetState"));
    ran.says(1, &["missing message: SetState, 2 messages"]);
}

#[test]
fn an_expectation_is_met_only_by_a_decoder_that_gives_what_it_rests_on() {
    let bench = Bench::blessed();
    let open = r#"At(time: 20, entity: 0x7A9B4015, is: (has: ["Ethereal"]))"#;
    let count = r#"Count(message: "SetState", is: 2)"#;
    bench.write("door.pcap.expect.ron", format!("(version: 1, expect: [{open}, {count}, NoUnreadBytes])"));
    let without = |name: &'static str, key: &'static str| {
        move |lines: &mut Vec<Value>| {
            for line in lines.iter_mut().filter(|line| line["name"] == name) {
                line["fields"].as_object_mut().unwrap().shift_remove(key).unwrap();
            }
        }
    };
    let one_unjudged = "; 2 expectations met; 1 expectation not judged for your decoder\n";

    bench.check_edited(|_| {}).says(0, &["; 3 expectations met\n"]);
    bench.check_edited(without("Use", "sequence")).says(0, &["; 3 expectations met\n"]);
    let no_unread =
        bench.check_edited(|lines| lines.iter_mut().for_each(|it| keep_keys(it, &["frame", "slot", "name", "fields"])));
    no_unread.says(0, &[one_unjudged, "as it never gives `unread`"]);
    let no_type = bench.check_edited(|lines| lines.retain(|line| line["name"] != "SetState"));
    no_type.says(0, &["2 expectations not judged", "types not compared: SetState, which the replay needs"]);
    let misread = bench.check_edited(|lines| {
        let state = place_of(lines, "SetState");
        lines[state]["fields"]["state"] = json!(0);
    });
    misread.says(1, &["2 expectations not judged", "as it reads 1 message otherwise"]);

    let no_state = bench.check_edited(|lines| {
        without("AutonomousPosition", "sequence")(lines);
        without("SetState", "state")(lines);
    });
    no_state.says(0, &[one_unjudged, "not compared: SetState fields.state, which the replay needs; also Auto"]);
    bench.run(&["bless", "door.pcap", "--decoder", PREPARED]).says(0, &[]);
    let own = bench.run(&["check", "door.pcap", "--decoder", PREPARED, "--json", "--junit", "j.xml"]).json();
    let why = "it leaves out what the replay needs: SetState fields.state";
    assert_eq!(own["captures"][0]["expectations"][0]["not_judged"], why);
    assert!(bench.read("j.xml").contains(r#"<skipped message="not judged for your decoder"#));
}

#[test]
fn comparing_nothing_is_a_failure() {
    let bench = Bench::blessed();
    bench
        .check_edited(|lines| lines.iter_mut().for_each(|line| keep_keys(line, &["frame", "slot"])))
        .says(1, &["nothing was compared"]);
    bench.check_edited(Vec::clear).says(1, &["nothing was compared"]);
    bench.run(&["bless", "door.pcap", "--decoder", PREPARED]).says(2, &["nothing to bless"]);
}

#[test]
fn a_crash_or_a_bad_line_is_the_decoders_fault() {
    let bench = Bench::blessed();
    for (script, fault) in [
        ("printf '{\"fra'; exit 3", "failed (exit status: 3)"),
        ("echo; echo Loading", "printed a bad line, line 2: it is not JSON"),
        ("echo '{\"opcode\": 1}'", "it has no `frame`"),
        ("echo '{\"frame\": 1, \"slot\": -1}'", "`slot` is not a whole number"),
    ] {
        let ran = bench.check_script(&format!("echo my last words >&2; {script}"), &[]);
        ran.says(2, &["door.pcap: the decoder `sh decode.sh`", fault, "my last words"]);
    }
    bench.run(&["check", ".", "--decoder", "./absent {}"]).says(2, &["`./absent {}` cannot be started"]);
}

#[test]
fn a_hung_or_flooding_decoder_is_killed() {
    let bench = Bench::blessed();
    let hung = bench.check_script("echo waiting >&2; sleep 600 & echo $! > pid; wait", &["--timeout", "1"]);
    hung.says(2, &["timed out after 1 s and was killed", "waiting"]);
    let state =
        std::process::Command::new("ps").args(["-o", "stat=", "-p", bench.read("pid").trim()]).output().unwrap();
    assert!(matches!(state.stdout.trim_ascii().first(), None | Some(b'Z')), "its child lives on");

    bench.check_script("yes '{\"frame\":1,\"slot\":0}'", &[]).says(2, &["printed far more than"]);
    bench.check_script("cat /dev/zero", &[]).says(2, &["a line past the limit of 16 MB"]);
    bench.check_script("yes >&2", &["--timeout", "0.3"]).says(2, &["timed out"]);
}

#[test]
fn no_decoder_puts_a_password_in_a_baseline() {
    let bench = Bench::empty();
    bench.write("door.pcap", pcap(&[use_door(), talk("@passwd hunter2 secret")]));
    bench.prepare("door.pcap", |lines| lines[0]["error"] = json!("in /home/me/decode.py"));
    assert!(bench.read("door.pcap.jsonl").contains("hunter2"));

    for options in [&["--decoder", PREPARED][..], &[]] {
        bench.run(&[&["bless", "door.pcap"], options].concat()).says(0, &["2 messages"]);
        assert!(!["hunter2", "/home/me"].iter().any(|private| bench.read(BASELINE).contains(private)));
    }
    bench.check_edited(|_| {}).says(0, &["2 messages compared"]);
}
