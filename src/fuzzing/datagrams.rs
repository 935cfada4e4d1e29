//! The target for datagrams that are pushed to the transport.

use std::net::SocketAddr;

use super::inputs::pieces;
use crate::export::packet_contents;
use crate::transport::{PacketOutline, Transport};
use crate::{MessageId, Time};

/// Datagrams as [`pieces`]. A tag's first two bytes choose the source and the target, and the others are a delay in
/// milliseconds. Counts the messages.
pub fn datagrams(bytes: &[u8]) -> usize {
    let mut transport = Transport::new();
    let mut time = Time::ZERO;
    for (tag, payload) in pieces(bytes) {
        let [source, target, ..] = tag.to_le_bytes();
        time = time + Time(i64::from(tag >> 16) * 1_000_000);
        transport.push_datagram(time, address(source), address(target), payload);
        for shows_secrets in [false, true] {
            let contents = packet_contents(&PacketOutline::of(payload, shows_secrets), false, &[]);
            assert!(!contents.contains(char::is_control));
        }
    }
    let batch = transport.finish();
    for ((header, _), number) in batch.messages().zip(1..) {
        assert_eq!(header.id, MessageId(number));
    }
    assert!(batch.messages().is_sorted_by_key(|(header, _)| header.time));
    batch.messages().len()
}

/// One of four ports on one of four hosts. There are few, so that flows often share an end.
fn address(choice: u8) -> SocketAddr {
    SocketAddr::from(([192, 0, 2, choice >> 2 & 3], 9000 + u16::from(choice & 3)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzzing::inputs::piece;
    use crate::testing::{DOOR, Story};
    use crate::transport::Conversation;

    #[test]
    fn sound_datagrams_give_their_messages() {
        let choice = |end: SocketAddr| if end == Conversation::CLIENT { 4 } else { u32::from(end.port() - 9000) };
        let sent = Story::new().door(DOOR).conversation().datagrams;
        let input = sent.iter().flat_map(|it| piece(choice(it.source) | choice(it.target) << 8, &it.payload));

        assert_eq!(datagrams(&Vec::from_iter(input)), 3);
    }
}
