//! The target for messages under the built-in schema.

use super::exercise::converse;
use super::inputs::pieces;
use crate::protocol::Schema;
use crate::types::Direction;

/// Messages as [`pieces`], whose tags are a direction and a delay. Counts those that decode.
pub fn messages(bytes: &[u8]) -> usize {
    let direction = |tag: u32| if tag & 1 == 0 { Direction::ToClient } else { Direction::ToServer };
    converse(&Schema::builtin(), pieces(bytes).map(|(tag, bytes)| (tag >> 1, direction(tag), bytes.to_vec())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzzing::inputs::{SAMPLE_REPLAY, piece};
    use crate::types::MessageId;

    #[test]
    fn sound_messages_decode() {
        let input = SAMPLE_REPLAY
            .raw_messages_after(MessageId(0))
            .flat_map(|(header, bytes)| piece(600 + u32::from(header.direction == Direction::ToServer), bytes));

        assert_eq!(messages(&Vec::from_iter(input)), SAMPLE_REPLAY.message_count() as usize);
    }
}
