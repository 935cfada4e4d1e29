//! `verify`, with a program, a log of states and a Rust type as the client.

mod example;
// Its clients are lines of `sh`.
#[cfg(unix)]
mod faulty;
mod library;
mod states;

use super::Bench;
use crate::support::sample;

const DOOR: &str = "0x7A9B4015";

impl Bench {
    /// With the inn's door as `door.pcap`, and nothing beside it.
    fn with_door() -> Self {
        let bench = Self::empty();
        bench.copy(&sample("inn-door.pcap"), "door.pcap");
        bench
    }
}

#[test]
fn an_export_gives_each_scenario_with_its_expected_states() {
    let bench = Bench::empty();

    bench.run(&["verify", "--export", "out"]).says(0, &["scenarios to out"]);

    let expected = bench.read("out/door-retail.expected.jsonl");
    let probes = expected.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let mut cycles = Vec::from_iter(probes.map(|probe| probe["entities"][0]["cycle"].clone()));
    cycles.dedup();
    assert_eq!(cycles, ["Off", "On", "Off"]);
    assert!(bench.read("out/scenarios.md").lines().filter(|line| line.ends_with(". |")).count() >= 25);
    for file in ["out/door-retail.pcap", "out/door-retail.jsonl"] {
        bench.run(&["trace", file, "--entity", DOOR]).says(0, &["On"]);
    }
}

#[test]
fn wrong_usage_says_what_to_give() {
    let bench = Bench::with_door();
    bench.run(&["verify", "door.pcap"]).says(2, &["--client CMD", "--states FILE"]);
    bench.run(&["verify", "--states", "log"]).says(2, &["--states needs one capture"]);
    bench.run(&["verify", "--client", "x", "--require", "cylce"]).says(2, &["no such key", "cycle"]);
    bench.run(&["verify", "--client", "./absent"]).says(2, &["`./absent` cannot be started"]);
}
