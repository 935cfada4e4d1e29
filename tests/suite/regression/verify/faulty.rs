//! Clients that do not keep to the protocol.

use crate::regression::{Bench, Ran};
use crate::stream::build::{pcap, talk, use_door};

/// Answers each probe with no object.
const HAS_NOTHING: &str = r#"sed -n 's/^{"probe": \([0-9]*\).*/{"probe": \1, "entities": []}/p'"#;

impl Bench {
    fn verify_script(&self, script: &str, options: &[&str]) -> Ran {
        self.write("client.sh", script);
        self.run(&[&["verify", "door.pcap", "--client", "sh client.sh"], options].concat())
    }

    /// With a capture whose messages are more than any pipe holds.
    fn with_long_capture() -> Self {
        let bench = Self::empty();
        let speeches = std::iter::repeat_with(|| talk(&"la".repeat(200))).take(2000);
        bench.write("door.pcap", pcap(&Vec::from_iter(speeches)));
        bench
    }
}

#[test]
fn a_crash_or_a_bad_line_is_the_clients_fault() {
    let bench = Bench::with_door();
    for (script, fault) in [
        ("read line; printf '{\"pro'; exit 3", "failed (exit status: 3)"),
        ("echo; echo Loading", "line 2: it is not a JSON object; print other text to standard error"),
        ("echo '{\"probe\": 1, \"entities\": [{}]}'", "an object has no `guid`"),
        ("echo '{\"probe\": 99999, \"entities\": []}'", "no probe has that number"),
        ("echo '{\"probe\": 1, \"entities\": []}'", "it answered 1 of "),
        ("true", "ended with probes left to answer"),
    ] {
        let ran = bench.verify_script(&format!("echo my last words >&2; {script}"), &[]);
        ran.says(2, &["door.pcap: the client `sh client.sh`", fault, "my last words"]);
    }
}

#[test]
fn a_hung_client_is_killed_and_the_report_says_how_far_it_got() {
    let hung = Bench::with_door().verify_script("sleep 600", &["--timeout", "0.5"]);
    hung.says(2, &["timed out after 0.5 s and was killed", "the first without an answer is probe 1"]);
}

#[test]
fn a_flooding_client_is_killed() {
    let bench = Bench::with_door();
    bench.verify_script("yes '{\"probe\": 1, \"entities\": []}'", &[]).says(2, &["has been answered already"]);
    bench.verify_script("yes ''", &[]).says(2, &["printed far more lines than there are probes"]);
    bench.verify_script("cat /dev/zero", &[]).says(2, &["a line past the limit of 16 MB"]);
    bench.verify_script("yes >&2", &["--timeout", "0.3"]).says(2, &["timed out"]);
}

#[test]
fn a_client_that_never_reads_causes_no_deadlock() {
    let bench = Bench::with_long_capture();
    bench.verify_script("sleep 600", &["--timeout", "0.5"]).says(2, &["timed out"]);
    bench.verify_script("exit 4", &[]).says(2, &["failed (exit status: 4)"]);
}

#[test]
fn answers_may_come_at_the_end_and_in_any_order() {
    let bench = Bench::with_door();
    let prompt = bench.verify_script(HAS_NOTHING, &[]);

    let late = bench.verify_script(&format!("{HAS_NOTHING} | sort -r"), &[]);

    prompt.says(1, &["Door 0x7A9B4015, exists: yours is missing"]);
    assert_eq!(late.text, prompt.text);
}

#[test]
fn comparing_nothing_is_a_failure() {
    let only_guids = r#"sed -n '/"probe"/{s/"0x[0-9A-F]*"/{"guid": &}/g; s/guids/entities/; p;}'"#;
    Bench::with_door().verify_script(only_guids, &[]).says(1, &["no value was compared"]);
}

#[test]
fn no_client_is_given_a_password() {
    let bench = Bench::empty();
    bench.write("door.pcap", pcap(&[use_door(), talk("@passwd hunter2 secret"), talk("hello")]));

    bench.verify_script(&format!("tee input | {HAS_NOTHING}"), &[]);

    let input = bench.read("input");
    assert!(input.contains(&hex::encode("hello")) && !input.contains(&hex::encode("hunter2")), "{input}");
}
