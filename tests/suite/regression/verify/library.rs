//! `acreplay::verify` and `acreplay::verify_scenarios`, with the example client in Rust.

#[expect(dead_code, reason = "its `main`")]
#[path = "../../../../docs/examples/client.rs"]
mod client;

use acreplay::{Answer, Client, Direction, Guid, Time};
use client::World;

use crate::support::{corpus, sample};

/// The example, deaf to the messages of one opcode.
struct DeafTo(u32, World);

impl Client for DeafTo {
    fn receive(&mut self, time: Time, direction: Direction, bytes: &[u8]) {
        if !bytes.starts_with(&self.0.to_le_bytes()) {
            self.1.receive(time, direction, bytes);
        }
    }

    fn object(&mut self, guid: Guid, time: Time) -> Option<Answer> {
        self.1.object(guid, time)
    }
}

#[test]
fn the_example_passes_every_scenario_and_sample() {
    acreplay::verify_scenarios(World::default).unwrap();
    for name in ["inn-door.pcap", "hook-door.pcap", "stuck-doors.pcap"] {
        acreplay::verify(sample(name), World::default).unwrap();
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_example_passes_the_corpus() {
    for name in ["retail-academy", "ace-enter-world", "ace-inventory", "door-use"] {
        acreplay::verify(corpus(&format!("captures/{name}.pcap")), World::default).unwrap();
    }
}

#[test]
fn a_failed_scenario_gives_its_rule_and_names_the_mistake() {
    let error = acreplay::verify_scenarios(|| DeafTo(0xF747, World::default())).unwrap_err();

    assert!(error.is_difference());
    for phrase in ["FAIL delete: ", "the rule: DeleteObject removes", "known mistake: deletes are ignored"] {
        assert!(error.to_string().contains(phrase), "{error}");
    }
}

#[test]
fn a_failed_capture_gives_the_cause_and_the_expectations_that_are_not_met() {
    let error = acreplay::verify(sample("inn-door.pcap"), || DeafTo(0xF74C, World::default())).unwrap_err();

    for phrase in ["because of UpdateMotion", "--entity 0x7A9B4015", "never take UpdateMotion", "not met"] {
        assert!(error.to_string().contains(phrase), "{error}");
    }
    assert!(!acreplay::verify(sample("absent.pcap"), World::default).unwrap_err().is_difference());
}
