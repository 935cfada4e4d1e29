use super::section::*;
use super::*;
use crate::transport::checksum::checksum;

const PART: Fragment<'_> = Fragment { sequence: 7, id: 0x8000_0000, count: 2, index: 1, queue: 9, data: b"abcde" };

fn two_fragments() -> PacketBody {
    let mut body = PacketBody::default();
    body.push(&PART);
    body.push(&PART);
    body
}

fn packet(body: &PacketBody) -> Vec<u8> {
    body.to_packet(PacketHeader { sequence: 2, ..PacketHeader::default() }, None)
}

#[test]
fn the_parts_have_the_sizes_that_ace_and_aclogview_give_them() {
    let sizes = Vec::from_iter(SECTIONS.iter().map(|section| section_size(section.flag, &[0; 99])));

    assert_eq!(sizes, [8, 16, 0, 32, 4, 4, 4, 0, 99, 8, 32, 8, 8, 8, 8, 8, 4, 8, 6]);
    assert!(SECTIONS.is_sorted_by_key(|section| section.flag));
    assert_eq!(flag::KNOWN, 0x0F7F_FF07);
    assert_eq!(PacketHeader::size(&[]), HEADER_SIZE);
    assert_eq!(FragmentHeader::size(&[]), FRAGMENT_HEADER_SIZE);
}

#[test]
fn sections_lie_in_the_order_of_their_flags_and_before_the_fragments() {
    let flow = Flow { bytes: 0x0403_0201, interval: 0x0605 };
    let request = RequestRetransmit { sequences: vec![3, 4] };
    let bytes = packet(&two_fragments().with(&flow).with(&request).with(&AckSequence { sequence: 9 }));

    let view = PacketView::new(&bytes, 0);

    assert_eq!(bytes[20..42], [2, 0, 0, 0, 3, 0, 0, 0, 4, 0, 0, 0, 9, 0, 0, 0, 1, 2, 3, 4, 5, 6]);
    assert_eq!(view.fault, None);
    assert_eq!(view.section(), Some(flow));
    assert_eq!(view.section(), Some(request));
    assert_eq!(view.section::<TimeSync>(), None);
    assert_eq!(Vec::from_iter(view.fragments()), [PART, PART]);
}

#[test]
fn a_referral_has_its_port_in_network_order() {
    let referral = Referral { cookie: 1, address: "192.0.2.1:9002".parse().unwrap(), server_id: 3, padding: [0; 6] };

    let bytes = packet(&PacketBody::of(&referral));

    assert_eq!(bytes[28..36], [2, 0, 0x23, 0x2A, 192, 0, 2, 1]);
    assert_eq!(PacketView::new(&bytes, 0).section(), Some(referral));
}

#[test]
fn a_login_reads_back_with_a_secret_of_any_length() {
    for length in [0, 1, 127, 128, 129, 255, 256, 400] {
        let login = LoginRequest::new("someone", &"x".repeat(length), 5);

        let bytes = packet(&PacketBody::of(&login));

        assert_eq!(login.size as usize, bytes.len() - 32);
        assert_eq!(PacketView::new(&bytes, 0).section(), Some(login), "{length}");
    }
}

#[test]
fn a_packet_that_is_sent_again_keeps_its_key() {
    let header = PacketHeader { sequence: 2, flags: flag::RETRANSMISSION, ..PacketHeader::default() };

    let bytes = two_fragments().to_packet(header, Some(77));

    let view = PacketView::new(&bytes, 0);
    assert_eq!(flag_names(view.header.flags).join(", "), "Retransmission, EncryptedChecksum, BlobFragments");
    assert_eq!(view.header.checksum, checksum(&view, 77));
}

#[test]
fn an_oversized_retransmit_request_is_a_fault() {
    let header = PacketHeader { flags: flag::REQUEST_RETRANSMIT, ..PacketHeader::default() };

    let bytes = seal(header, &[0xFF; 12], 0);

    assert_eq!(PacketView::new(&bytes, 0).fault, Some((20, PacketFault::SectionOverrun(flag::REQUEST_RETRANSMIT))));
}

#[test]
fn a_packet_that_the_recorder_cut_keeps_its_whole_fragments() {
    let bytes = packet(&two_fragments());

    let view = PacketView::new(&bytes[..bytes.len() - 3], 3);

    assert_eq!((view.fault, view.fragments().count()), (None, 1));
}
