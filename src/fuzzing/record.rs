//! The target for the datagrams that reach `record`.

use std::net::SocketAddr;

use chrono::DateTime;

use super::exercise::load;
use super::inputs::pieces;
use crate::Time;
use crate::live::record::{Memory, Recording, Relay};
use crate::live::{Output, PortPair, Service, Socket};
use crate::protocol::{Schema, Secrets};

/// Datagrams as [`pieces`]. In a tag, bit 0 chooses the port, bit 1 means from the server, the next two choose the
/// client, and the high half is a delay in milliseconds. Counts the messages of the recording.
pub fn record(bytes: &[u8]) -> usize {
    let server = PortPair(([192, 0, 2, 1], 9000).into());
    let file = Memory::with_room_for(usize::MAX);
    let recording = Recording::new(Box::new(file.clone()), DateTime::UNIX_EPOCH, Schema::builtin(), Secrets::Masked);
    let mut relay = Relay::new(PortPair(([127, 0, 0, 1], 9100).into()), server, recording);
    let mut now = Time::ZERO;
    for (tag, datagram) in pieces(bytes) {
        now = now + Time(i64::from(tag >> 16) * 1_000_000);
        let client = SocketAddr::from(([127, 0, 0, 1], 50_000 + (tag >> 2 & 3) as u16));
        let (socket, from) = match tag & 3 {
            0 => (Socket::First, client),
            1 => (Socket::Second, client),
            2 => (Socket::Upstream(client), server.first()),
            _ => (Socket::Upstream(client), server.second()),
        };
        let outputs = relay.receive(now, socket, from, datagram);
        assert!(outputs.len() == 1 || from != client, "all that a client sends is forwarded");
        assert!(outputs.iter().all(|output| matches!(output, Output::Send { payload, .. } if payload == datagram)));
        relay.tick(now);
    }
    relay.finish(now);
    load(file.bytes(), Schema::builtin()).map_or(0, |replay| replay.messages().count())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzzing::inputs::piece;
    use crate::testing::{DOOR, Story};
    use crate::transport::Conversation;

    #[test]
    fn sound_datagrams_are_recorded_and_damaged_ones_do_no_harm() {
        let story = Story::new().door(DOOR).client("Talk", serde_json::json!({"text": "@passwd x".repeat(60)}));
        let input = Vec::from_iter(story.conversation().datagrams.iter().flat_map(|it| {
            let is_up = it.source == Conversation::CLIENT;
            piece(u32::from(if is_up { it.target.port() - 9000 } else { it.source.port() - 8998 }), &it.payload)
        }));

        assert_eq!(record(&input), 4);
        for at in 0..input.len() {
            record(&[&input[..at], &[input[at] ^ 1 << (at % 8)], &input[at + 1..]].concat());
        }
    }
}
