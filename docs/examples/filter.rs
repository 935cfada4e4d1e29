//! Lists the messages of a capture that match a filter.
//!
//!     cargo run --example filter                     what opens the sample's door, which is checked
//!     cargo run --example filter -- CAPTURE FILTER   any other

use acreplay::Replay;
use acreplay::analysis::Filter;

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/captures/inn-door.pcap");
const DOOR_OPENS: &str = "entity.flags has Door && (fields.forward_command == On || fields.state has Ethereal)";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [path, text] = match &arguments[..] {
        [] => [SAMPLE, DOOR_OPENS],
        [path, text] => [path.as_str(), text.as_str()],
        _ => return Err("give a capture and a filter, or nothing".into()),
    };

    let replay = Replay::open(path)?;
    let filter = Filter::parse(text, replay.schema()).inspect_err(|error| eprintln!("{}", error.pointed(text)))?;

    let mut names = Vec::new();
    for message in filter.on(&replay).messages() {
        let header = message.header();
        println!("{:9.3} s  {}  {}  {}", header.time, header.direction, message.name(), message.fields().json);
        names.push(message.name());
    }

    if arguments.is_empty() {
        assert_eq!(names, ["UpdateMotion", "SetState"]);

        // A mistake says where it is, and what may have been meant.
        let text = "type == UpdateMoton";
        let mistake = Filter::parse(text, replay.schema()).expect_err("there is no such type");
        assert_eq!(&text[mistake.range], "UpdateMoton");
        assert!(mistake.text.ends_with("did you mean UpdateMotion?"));
    }
    Ok(())
}
