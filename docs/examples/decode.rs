//! Decodes a message to typed fields, edits one, and encodes it again.
//!
//! Run it with `cargo run --example decode`.

use acreplay::protocol::{FieldValue, Schema};
use acreplay::{Direction, Guid, PhysicsState, Replay};

const DOOR: Guid = Guid(0x7A9B_4015);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // `Schema::load("my-schema")?` would add the messages of your own server.
    let schema = Schema::builtin();

    // Any buffer that starts with an opcode will do. This one comes from a sample capture.
    let replay = Replay::open(concat!(env!("CARGO_MANIFEST_DIR"), "/captures/inn-door.pcap"))?;
    let message = replay.messages().find(|message| message.name() == "SetState").ok_or("the sample has no SetState")?;
    let bytes = message.bytes();

    let mut tree = schema.decode(Direction::ToClient, &bytes);
    println!("{}, {} bytes", tree.name(), bytes.len());
    for field in &tree.root.children {
        println!("  {:?}  {}: {}", field.range, field.name, field.value);
    }
    assert!(tree.error.is_none() && tree.unread == 0);
    assert_eq!(tree.root.get("state").map(|field| field.range.clone()), Some(8..12));
    assert_eq!(schema.encode_tree(&tree)?, *bytes);

    // Edit the tree, and encode it.
    tree.root.get_mut("guid").ok_or("SetState has no guid")?.value = FieldValue::Guid(Guid(0x7A9B_4016));
    assert_eq!(schema.encode_tree(&tree)?[4..8], [0x16, 0x40, 0x9B, 0x7A]);

    // Or build a message from JSON. What is left out is zero.
    let built =
        schema.encode_json(Direction::ToClient, "SetState", r#"{"guid": "0x7A9B4015", "state": ["Ethereal"]}"#)?;
    assert_eq!(built[4..8], DOOR.0.to_le_bytes());
    assert_eq!(built[8..12], PhysicsState::ETHEREAL.0.to_le_bytes());

    // A message that is cut short keeps the fields before the cut, and says where it ends.
    let cut = schema.decode(Direction::ToClient, &built[..10]);
    let error = cut.error.ok_or("the cut went unnoticed")?;
    println!("cut short: {error}");
    assert_eq!((error.path.as_str(), error.offset), ("state", 8));
    assert_eq!(cut.root.get("guid").map(|field| &field.value), Some(&FieldValue::Guid(DOOR)));
    Ok(())
}
