//! The recorded sessions.

use super::{Bench, example, itself};
use crate::support::corpus;

const CAPTURES: [&str; 4] = ["ace-enter-world.pcap", "ace-inventory.pcap", "door-use.pcap", "retail-academy.pcap"];
const RETAIL: &str = CAPTURES[3];

fn blessed(names: &[&str]) -> Bench {
    let bench = Bench::empty();
    names.iter().for_each(|name| bench.copy(&corpus(&format!("captures/{name}")), name));
    bench.run(&["bless", "."]).says(0, &[]);
    bench
}

#[test]
#[ignore = "needs the corpus"]
fn what_is_blessed_passes_and_is_blessed_again_to_the_same_bytes() {
    let bench = blessed(&CAPTURES);
    let baselines = || CAPTURES.map(|name| bench.read(&format!("{name}.baseline.ron")));
    let first = baselines();

    bench.run(&["check", "."]).says(0, &["7,985 messages compared", "4 captures passed"]);
    bench.run(&["bless", "."]).says(0, &[]);

    assert!(first == baselines());
}

#[test]
#[ignore = "needs the corpus and Python"]
fn this_build_and_the_example_agree_with_it_as_external_decoders() {
    let bench = blessed(&CAPTURES);
    bench.run(&["diff", ".", "--new-decoder", &itself(), "--strict"]).says(0, &["7,985 messages compared"]);
    bench.run(&["check", ".", "--decoder", &example()]).says(0, &["4 captures passed"]);
}

#[test]
#[ignore = "needs the corpus"]
fn retail_doors_no_longer_open_without_update_motion() {
    let bench = blessed(&[RETAIL]);
    let door = r#"AfterUse(of: 0x77303033, then: [Within(0.5, (cycle: "On")), Between(30, 32, (cycle: "Off"))])"#;
    bench.write(&format!("{RETAIL}.expect.ron"), format!("(version: 1, expect: [{door}, NoDecodeErrors])"));
    bench.run(&["check", "."]).says(0, &["2 expectations met"]);
    bench.edit_schema("movement", "S2c(0xF74C)", "S2c(0xF74D)");

    bench.run(&["check", ".", "--schema", "schema"]).says(
        1,
        &[
            "door 0x77303033 no longer opens at 439.088 s",
            "door 0x77303032 no longer opens at 529.028 s",
            "door 0x77303053 no longer opens at 806.964 s",
            "after the Use at 438.938 s (frame 810), 0x77303033 is Off",
        ],
    );
}

#[test]
#[cfg(unix)] // The decoder is a line of `sh`.
#[ignore = "needs the corpus"]
fn one_changed_number_is_found_among_8000_messages() {
    let bench = blessed(&[RETAIL]);
    bench.prepare(RETAIL, |lines| {
        let line = lines.iter_mut().skip(5000).find(|line| line["name"] == "UpdatePosition").unwrap();
        let north = &mut line["fields"]["origin"][1];
        *north = (north.as_f64().unwrap() as f32).next_up().into();
    });

    let ran = bench.run(&["check", ".", "--decoder", super::external::PREPARED]);

    ran.says(
        1,
        &[
            ", 1 differs",
            "changed: UpdatePosition fields.origin, 1 message",
            "fields.origin[1]",
            "now has the position",
        ],
    );
}

#[test]
#[ignore = "needs the corpus"]
fn a_baseline_names_its_dat_files() {
    let (bench, dat) = (blessed(&["door-use.pcap"]), corpus("dat"));
    let with_dat = |command| bench.run(&[command, ".", "--dat", dat.to_str().unwrap()]);
    with_dat("check").says(1, &["other DAT files (stand-ins, and now portal-"]);
    with_dat("bless").says(0, &["updated"]);
    with_dat("check").says(0, &[]);
}
