//! Builds a replay from messages as they come, and prints a door's state whenever a message changes it.
//!
//!     cargo run --example live_replay
//!
//! The messages come from a sample capture here. A client would push each one that it sends or receives.

use acreplay::protocol::Schema;
use acreplay::{Guid, MotionCommand, Replay, ReplayBuilder};

const DOOR: Guid = Guid(0x7A9B_4015);

fn main() -> Result<(), acreplay::Error> {
    let sample = Replay::open(concat!(env!("CARGO_MANIFEST_DIR"), "/captures/inn-door.pcap"))?;

    let mut builder = ReplayBuilder::new(Schema::builtin());
    let mut cycles = Vec::new();
    for message in sample.messages() {
        let header = message.header();
        builder.push_message(header.time, header.direction, &message.bytes());

        let replay = builder.replay();
        let door = replay.main_session().entity_at(DOOR, replay.cursor_at(header.time));
        if let Some(cycle) = door.and_then(|door| door.cycle).filter(|cycle| cycles.last() != Some(cycle)) {
            println!("{:7} s  the door is {cycle}, because of {}", header.time, message.name());
            cycles.push(cycle);
        }
    }
    let replay = builder.finish();

    assert_eq!(cycles, [MotionCommand::OFF, MotionCommand::ON, MotionCommand::OFF]);
    assert_eq!(replay.findings(), []);
    Ok(())
}
