//! Prints what is wrong in a capture, and each request with all that came of it.
//!
//!     cargo run --example findings              the sample of stuck doors, which is checked
//!     cargo run --example findings -- CAPTURE   any other

use acreplay::analysis::Outcome;
use acreplay::{Guid, Replay, Severity};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/captures/stuck-doors.pcap");
const STUCK_DOOR: Guid = Guid(0x7A9B_4015);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1);
    let replay = Replay::open(path.as_deref().unwrap_or(SAMPLE.as_ref()))?;

    // Notes are about what is normal, so leave them out.
    let mut findings = replay.findings();
    findings.retain(|finding| finding.severity >= Severity::Warning);
    for finding in &findings {
        println!("{:9.3} s  {} [{}]: {}", finding.time, finding.severity, finding.kind, finding.text);
    }

    let interactions = replay.interactions();
    for interaction in &interactions {
        println!("\n{:9.3} s  {}: {}", interaction.start.time, interaction.title, interaction.outcome);
        for step in &interaction.steps {
            println!("   +{:.3} s  {}", step.delay, step.text);
        }
    }

    if path.is_none() {
        // The server answers the first Use after 40 ms, but with a stamp that the client has already seen.
        let first = interactions.iter().find(|it| it.kind() == "use").ok_or("the sample has no Use")?;
        assert_eq!(first.entity, Some(STUCK_DOOR));
        assert_eq!(first.answer_time().map(|time| time.to_string()).as_deref(), Some("0.040"));
        assert_eq!(first.outcome, Outcome::Dropped("UpdateMotion".into()));

        let about_the_door = findings.iter().filter(|finding| finding.entity == Some(STUCK_DOOR));
        let kinds = Vec::from_iter(about_the_door.map(|finding| finding.kind.as_str()));
        assert_eq!(kinds, ["stale-message", "door-mismatch"]);
    }
    Ok(())
}
