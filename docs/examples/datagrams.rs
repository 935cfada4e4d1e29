//! Pushes UDP datagrams to the transport, and prints the whole messages that come out.
//!
//!     cargo run --example datagrams
//!
//! The datagrams come from a sample capture here. A client or a proxy would take them from its socket.

use std::error::Error;
use std::net::SocketAddr;

use acreplay::transport::{MessageBatch, Transport};
use acreplay::{Direction, Time};
use etherparse::{NetSlice, SlicedPacket, TransportSlice};

const SAMPLE: &[u8] = include_bytes!("../../captures/inn-door.pcap");

fn main() -> Result<(), Box<dyn Error>> {
    let mut transport = Transport::new();
    let mut from_server = 0;
    let (_, capture) = pcap_parser::parse_pcap(SAMPLE)?;
    let first_second = capture.blocks[0].ts_sec;
    for record in &capture.blocks {
        let time = Time::from_seconds(f64::from(record.ts_sec - first_second) + f64::from(record.ts_usec) / 1e6);
        let (source, target, payload) = udp_in(record.data).ok_or("a frame is not UDP over IPv4")?;

        transport.push_datagram(time, source, target, payload);
        from_server += print(&transport.take_batch());
    }
    // Only at the end is it certain that a missing packet will not be sent again.
    from_server += print(&transport.finish());

    let replay = acreplay::Replay::open(concat!(env!("CARGO_MANIFEST_DIR"), "/captures/inn-door.pcap"))?;
    let in_file = replay.messages().filter(|message| message.header().direction == Direction::ToClient);
    assert_eq!(from_server, in_file.count());
    Ok(())
}

/// Returns how many of the messages are from the server.
fn print(batch: &MessageBatch) -> usize {
    for (header, bytes) in batch.messages() {
        let opcode = bytes.first_chunk().map_or(0, |&opcode| u32::from_le_bytes(opcode));
        println!("{:7} s  {}  0x{opcode:04X}  {} bytes", header.time, header.direction, bytes.len());
    }
    for finding in batch.findings() {
        println!("{}: {}", finding.severity, finding.text);
    }
    batch.messages().filter(|(header, _)| header.direction == Direction::ToClient).count()
}

fn udp_in(frame: &[u8]) -> Option<(SocketAddr, SocketAddr, &[u8])> {
    let packet = SlicedPacket::from_ethernet(frame).ok()?;
    let (NetSlice::Ipv4(ip), TransportSlice::Udp(udp)) = (packet.net?, packet.transport?) else { return None };
    let source = SocketAddr::from((ip.header().source_addr(), udp.source_port()));
    let target = SocketAddr::from((ip.header().destination_addr(), udp.destination_port()));
    Some((source, target, udp.payload()))
}
