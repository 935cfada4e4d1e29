//! The target for the datagrams that reach `serve`.

use std::net::SocketAddr;

use super::inputs::{SAMPLE_REPLAY, pieces};
use crate::extract::SliceRange;
use crate::live::serve::{Pace, Script, Server};
use crate::live::{Output, PortPair, Service, Socket};
use crate::protocol::Secrets;
use crate::transport::packet::{PacketView, flag};
use crate::{SessionId, Time};

/// Datagrams as [`pieces`]. In a tag, bit 0 chooses the port, the next two choose the client, and the high half is a
/// delay in milliseconds. Every cookie is 0. Counts the packets with fragments that the server sends.
pub fn serve(bytes: &[u8]) -> usize {
    let whole = SliceRange::resolve(&SAMPLE_REPLAY, None, None).unwrap();
    let script = Script::of(&SAMPLE_REPLAY, SessionId(1), whole, Secrets::Masked).unwrap();
    let address = PortPair(([127, 0, 0, 1], 9000).into());
    let mut server = Server::new(address, script, Pace::Speed(10.0), Time::from_seconds(1.0), || 0);
    let mut now = Time::ZERO;
    let mut has_seen_a_cookie = false;
    let mut fragments = 0;
    for (tag, datagram) in pieces(bytes) {
        now = now + Time(i64::from(tag >> 16) * 1_000_000);
        let socket = if tag & 1 == 0 { Socket::First } else { Socket::Second };
        let client = SocketAddr::from(([127, 0, 0, 1], 50_000 + (tag >> 1 & 3) as u16));
        has_seen_a_cookie |=
            socket == Socket::Second && PacketView::new(datagram, 0).header.has(flag::CONNECT_RESPONSE);
        for output in [server.receive(now, socket, client, datagram), server.tick(now)].concat() {
            let Output::Send { payload, .. } = output else { panic!("the server has no socket to close") };
            let packet = PacketView::new(&payload, 0);
            assert!(packet.fault.is_none() && payload.len() <= 484);
            assert!(
                has_seen_a_cookie || packet.header.flags == flag::CONNECT_REQUEST && payload.len() <= datagram.len()
            );
            fragments += packet.fragments().count();
        }
    }
    fragments
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzzing::inputs::piece;
    use crate::transport::packet::section::{AckSequence, ConnectResponse, LoginRequest, RequestRetransmit};
    use crate::transport::packet::{Fragment, PacketBody, PacketHeader};

    #[test]
    fn a_sound_client_is_sent_the_world_and_a_damaged_one_does_no_harm() {
        let mut enter = PacketBody::default();
        Fragment::split(&[0x57, 0xF6, 0, 0], 1, crate::Direction::ToServer).for_each(|part| enter.push(&part));
        let bodies = [
            (0, PacketBody::of(&LoginRequest::new("tester", "secret", 0))),
            (1, PacketBody::of(&ConnectResponse { cookie: 0 })),
            (0, enter),
            (0, PacketBody::of(&AckSequence { sequence: 3 }).with(&RequestRetransmit { sequences: vec![2, 4] })),
        ];
        let piece =
            |(port, body): &(u32, PacketBody)| piece(port | 10 << 16, &body.to_packet(PacketHeader::default(), None));
        let input = Vec::from_iter(bodies.iter().flat_map(piece));

        assert_eq!(serve(&input), 12);
        for at in 0..input.len() {
            serve(&[&input[..at], &[!input[at]], &input[at + 1..]].concat());
        }
    }
}
