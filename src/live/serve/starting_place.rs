//! Starts the player where they were at `--from`.
//!
//! The recorded client walked there by itself, so no message of the server's need say so, and a client takes no plain
//! position for its own player. The place is therefore written into the messages that do put the player somewhere.

use std::sync::Arc;

use crate::protocol::event::Event;
use crate::protocol::{EventReader, Schema};
use crate::types::{Direction, Guid, Position};

/// Replaces the position in the player's CreateObject or UpdatePosition, and leaves any other message as it is.
pub(super) fn move_player(message: &mut [u8], player: Guid, to: Position, schema: &Arc<Schema>) {
    if EventReader::new(schema).read(Direction::ToClient, message).as_ref().and_then(Event::object) != Some(player) {
        return;
    }
    let root = schema.decode(Direction::ToClient, message).root;
    let position = root.get("physics").and_then(|physics| physics.get("position")).unwrap_or(&root);
    let floats = |values: &[f32]| Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes()));
    let parts = [
        ("cell", to.cell.0.to_le_bytes().to_vec()),
        ("origin", floats(&to.origin)),
        ("rotation", floats(&to.rotation)),
    ];
    for (name, bytes) in parts {
        // An UpdatePosition can leave out parts of its rotation, and then keeps the one that it has.
        if let Some(field) = position.get(name).filter(|field| field.range.len() == bytes.len()) {
            message[field.range.clone()].copy_from_slice(&bytes);
        }
    }
}
