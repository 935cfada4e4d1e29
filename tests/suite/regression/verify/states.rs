//! `--states`, and the animations of `--dat`.

use serde_json::{Value, json};

use super::DOOR;
use crate::regression::{Bench, Ran};
use crate::support::corpus;

impl Bench {
    fn verify_log(&self, log: impl AsRef<[u8]>, options: &[&str]) -> Ran {
        self.write("log", log);
        self.run(&[&["verify", "door.pcap", "--states", "log"], options].concat())
    }
}

/// The door opens at 10.04 s, and closes at 40.04 s.
fn cycles(lines: &[(f64, &str)]) -> String {
    lines.iter().map(|(time, cycle)| format!("{}\r\n", json!({"time": time, "guid": DOOR, "cycle": cycle}))).collect()
}

#[test]
fn a_log_may_be_early_or_late_by_its_slack() {
    let bench = Bench::with_door();
    let log = cycles(&[(5.0, "Off"), (9.9, "On"), (10.3, "Off"), (20.0, "On")]);

    bench.verify_log(&log, &[]).says(0, &["agrees on 4 values"]);
    bench.verify_log(&log, &["--slack", "0.2"]).says(1, &["cycle: yours stays Off; it should be On from 10.040 s"]);
}

#[test]
fn a_log_reads_as_people_save_it() {
    let bench = Bench::with_door();
    let log = format!("\u{FEFF}{}\r\n", cycles(&[(5.0, "Off"), (20.0, "On")]));

    bench.verify_log(Vec::from_iter(log.encode_utf16().flat_map(u16::to_le_bytes)), &[]).says(0, &["on 2 values"]);
    bench.verify_log(format!("{log}{{\"time\": 2"), &[]).says(0, &["on 2 values", "is cut short"]);
    bench.verify_log(format!("{log}Goodbye\n"), &[]).says(2, &["log:4: it is not an object's state"]);
}

#[test]
fn a_log_of_another_time_compares_nothing_and_fails() {
    let ran = Bench::with_door().verify_log(cycles(&[(5000.0, "Off")]), &[]);
    ran.says(1, &["1 line outside session 1", "no value was compared"]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_door_that_swings_as_in_ace_passes_and_one_that_is_on_but_still_fails() {
    let bench = Bench::empty();
    bench.copy(&corpus("captures/door-use.pcap"), "door.pcap");
    let traces: Value = serde_json::from_slice(&std::fs::read(corpus("dat/traces.json")).unwrap()).unwrap();
    let samples = traces["door_probes"][0]["samples"].as_array().unwrap();
    let log = |frame: fn(&Value) -> Value| -> String {
        let line = |sample: &Value| {
            let time = 10.04 + sample["after_s"].as_f64().unwrap();
            json!({"time": time, "guid": DOOR, "cycle": "On", "animation": sample["anim"], "animation_frame": frame(sample)})
        };
        samples.iter().map(|sample| format!("{}\n", line(sample))).collect()
    };
    let dat = corpus("dat");
    let options = ["--dat", dat.to_str().unwrap(), "--slack", "0"];

    bench.verify_log(log(|it| it["frame"].clone()), &options).says(0, &["animation (4), animation_frame (4)"]);
    bench
        .verify_log(log(|_| json!(0)), &options)
        .says(1, &["animation_frame: yours is 0 at 10.290 s; it should be 7.5", "is kept but never played"]);
    bench.verify_log(log(|_| json!(0)), &[]).says(0, &["never in a state to compare: animation, animation_frame"]);
}
