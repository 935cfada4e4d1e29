//! Tunnels and Wi-Fi.

use super::*;

fn in_ip(protocol: u8, body: &[u8]) -> Vec<u8> {
    let length = (20 + body.len() as u16).to_be_bytes();
    [&b"aaaaaabbbbbb\x08\0\x45\0"[..], &length, &[0, 7, 0, 0, 64, protocol], &[1; 10], body].concat()
}

fn in_udp(port: u16, header: &[u8], inner: &[u8]) -> Vec<u8> {
    let length = (8 + header.len() + inner.len()) as u16;
    in_ip(17, &[[50_000, port, length, 0].map(u16::to_be_bytes).as_flattened(), header, inner].concat())
}

fn vxlan(frame: &[u8]) -> Vec<u8> {
    in_udp(4789, b"\x08\0\0\0\0\0\x01\0", frame)
}

pub(super) fn every_tunnel(frame: &[u8]) -> Vec<Vec<u8>> {
    let packet = &frame[14..];
    let gre = |header: &[u8], inner| in_ip(47, &[header, inner].concat());
    vec![
        vxlan(frame),
        vxlan(&vxlan(frame)),
        in_udp(8472, b"\x88\0\0\x05\0\0\x01\0", frame),
        in_udp(1234, b"\x08\0\0\0\0\0\x01\0", frame),
        in_udp(4790, b"\x0C\0\0\x01\0\0\x01\0", packet),
        in_udp(6081, b"\x01\0\x65\x58\0\0\x01\0opts", frame),
        in_udp(4754, b"\0\0\x08\0", packet),
        in_udp(37008, b"\x01\0\0\x01\0\x0A\x01x\x01", frame),
        in_ip(4, packet),
        gre(b"\0\0\x08\0", packet),
        gre(b"\x20\0\x65\x58key.", frame),
        gre(b"\0\0\x88\xBE", frame),
        gre(b"\x10\0\x88\xBEseq.erspan 2", frame),
        gre(b"\x10\0\x22\xEBseq.erspan 3...\0", frame),
        [b"aaaaaabbbbbb\x88\x47\0\x01\0\x40\0\x02\x01\x40", packet].concat(),
    ]
}

#[test]
fn every_tunnel_gives_the_datagram_inside_it() {
    for (index, frame) in every_tunnel(&ethernet("hello")).into_iter().enumerate() {
        assert_eq!(read(pcap_of(1, &[frame])), "hello", "tunnel {index}");
    }
}

#[test]
fn a_tunnel_of_other_traffic_gives_no_datagram() {
    let frames = [vxlan(b"aaaaaabbbbbb\x08\x06 who has"), vxlan(&in_ip(6, b"segment"))];
    assert_eq!(read(pcap_of(1, &frames)), "ARP | TCP");

    let deep = (0..5).fold(ethernet("hello"), |inner, _| vxlan(&inner));
    assert_eq!(read(pcap_of(1, &[deep])), "in more than 4 tunnels");
}

#[test]
fn the_game_can_use_a_tunnels_port() {
    // Packet 8 starts as VXLAN does, and its first fragment's number reads as the EtherType of IPv4.
    for fragment in [8, 9] {
        let packet = words(&[8, 6, 0, 0, 4, fragment]);
        for port in [4789, 6081, 4754, 9000] {
            assert_eq!(read(pcap_of(1, &[in_udp(port, &[], &packet)])), packet.escape_ascii().to_string(), "{port}");
        }
    }
}

#[test]
fn fragments_join_both_outside_and_inside_a_tunnel() {
    let halves = |frame: &[u8], id: u8| {
        let (mut first, mut second) = (in_ip(17, &frame[34..42]), in_ip(17, &frame[42..]));
        (first[20], second[21]) = (0x20, 1);
        (first[19], second[19]) = (id, id);
        [first, second]
    };
    let frames = halves(&ethernet("hello"), 1).map(|half| halves(&vxlan(&half), 2)).concat();
    assert_eq!(read(pcap_of(1, &frames)), "IP fragment | IP fragment | IP fragment | hello");
}

#[test]
fn wifi_frames_are_read_even_when_labelled_as_ethernet() {
    let body = [b"\xAA\xAA\x03\0\0\0\x08\0", &ethernet("hello")[14..]].concat();
    let frame = |control: [u8; 2], header: usize| [&control[..], &vec![2; header - 2], &body].concat();
    for frame in [frame([8, 1], 24), frame([0x88, 0x42], 26), frame([0x88, 0x83], 36), frame([0x88, 0x41], 34)] {
        let radiotap = [&[0, 0, 8, 0, 0, 0, 0, 0][..], &frame].concat();
        for (link, frame) in [(1, frame.clone()), (105, frame), (127, radiotap)] {
            assert_eq!(read(pcap_of(link, &[frame])), "hello", "link {link}");
        }
    }
    assert_eq!(read(pcap_of(105, &[[&[8, 0x41][..], &[7; 80]].concat()])), "encrypted Wi-Fi");
}
