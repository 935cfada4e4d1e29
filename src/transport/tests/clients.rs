//! Clients that frame their packets unlike the retail client, in ways that ACE accepts or does not.

use super::*;
use crate::transport::conversation::Sent;
use crate::transport::isaac::KeyStream;
use crate::transport::packet::{Fragment, PacketHeader, seal, u32_at};

const KEYED: u32 = flag::ENCRYPTED_CHECKSUM;

/// A client that has shaken hands, and sends whatever it is told to.
struct TestClient {
    talk: Conversation,
    keys: KeyStream,
    messages: u32,
}

impl TestClient {
    fn new() -> Self {
        let mut talk = Conversation::default();
        talk.handshake(at(0.0));
        talk.send(at(0.0), ToClient, &messages()[3..]);
        let keys = KeyStream::new(u32_at(&talk.datagrams[1].payload, 44));
        Self { talk, keys, messages: 0 }
    }

    fn send_with_key(&mut self, sequence: u32, flags: u32, body: &[u8], key: u32) {
        let payload = seal(PacketHeader { sequence, flags, ..PacketHeader::default() }, body, key);
        let (source, target) = (Conversation::CLIENT, Conversation::SERVER);
        self.talk.datagrams.push(Sent { time: at(1.0), source, target, payload });
    }

    fn send(&mut self, sequence: u32, flags: u32, body: &[u8]) {
        let key = if flags & KEYED == 0 { 0 } else { self.keys.next_key() };
        self.send_with_key(sequence, flags, body, key);
    }

    fn action(&mut self) -> Vec<u8> {
        self.messages += 1;
        let mut body = Vec::new();
        Fragment { sequence: self.messages, id: 1, count: 1, index: 0, queue: 1, data: &messages()[0] }
            .write(&mut body);
        body
    }

    fn act(&mut self, sequence: u32, flags: u32) {
        let body = self.action();
        self.send(sequence, flags | flag::FRAGMENTS, &body);
    }

    fn skip_keys(&mut self, count: usize) {
        for _ in 0..count {
            self.keys.next_key();
        }
    }
}

#[test]
fn a_keyed_datagram_of_any_sort_takes_the_next_key() {
    let sorts: [(u32, &[u8]); 6] = [
        (flag::ACK, &[2, 0, 0, 0]),
        (flag::ACK, &[2, 0, 0, 0, 2, 0, 0, 0]),
        (flag::REQUEST_RETRANSMIT, &[1, 0, 0, 0, 2, 0, 0, 0]),
        (flag::TIME_SYNC, &[0; 8]),
        (flag::COMMAND, &[1, 0, 0, 0, 0, 0, 0, 0]),
        (flag::DISCONNECT | flag::ACK, &[2, 0, 0, 0]),
    ];
    for (flags, body) in sorts {
        for repeats_number in [false, true] {
            let mut client = TestClient::new();
            for sequence in 2..6 {
                client.act(sequence, KEYED);
                (0..100).for_each(|_| client.send(if repeats_number { sequence } else { 0 }, flags | KEYED, body));
            }

            let (mut seen, summary) = listen(client.talk);

            seen.findings.retain(|found| found.kind.as_str() != "session-ended");
            assert_eq!((summary.checksums().valid, seen.messages.len()), (408, 5), "{flags:#X}");
            assert!(seen.findings.iter().all(|found| found.kind.as_str() == "unusual-packet"), "{:?}", seen.findings);
            assert!(seen.findings.len() <= 2, "{:?}", seen.findings);
        }
    }
}

#[test]
fn a_keyed_acknowledgement_does_not_stand_in_for_the_packet_whose_number_it_repeats() {
    let mut client = TestClient::new();
    client.act(2, KEYED);
    let body = client.action();
    let key = client.keys.next_key();
    client.send(3, KEYED | flag::ACK, &[2, 0, 0, 0]);
    client.send_with_key(3, KEYED | flag::FRAGMENTS | flag::RETRANSMISSION, &body, key);

    let (seen, summary) = listen(client.talk);

    assert_eq!((seen.messages.len(), summary.checksums().valid), (3, 7));
}

#[test]
fn a_key_is_good_only_within_the_next_256() {
    let kinds_after_skipping = |count| {
        let mut client = TestClient::new();
        client.skip_keys(count);
        client.act(2, KEYED);
        Vec::from_iter(listen(client.talk).0.findings.iter().map(|found| found.kind.as_str()))
    };

    assert_eq!([0, 255, 257].map(kinds_after_skipping), [vec![], vec!["unusual-packet"], vec!["bad-checksum"]]);
}

#[test]
fn a_key_is_good_for_one_packet_however_late() {
    let mut client = TestClient::new();
    let key = client.keys.next_key();
    client.act(3, KEYED);
    for sequence in [2, 4] {
        let body = client.action();
        client.send_with_key(sequence, KEYED | flag::FRAGMENTS, &body, key);
    }

    assert_eq!(listen(client.talk).0.kinds(), [("bad-checksum", 7)]);
}

#[test]
fn packets_that_the_recorder_missed_spoil_no_later_checksum() {
    let mut client = TestClient::new();
    client.send(0, KEYED | flag::ACK, &2_u32.to_le_bytes());
    client.skip_keys(1000);
    client.send(0, KEYED | flag::ACK, &1003_u32.to_le_bytes());
    client.skip_keys(2000);
    client.act(2002, KEYED);
    client.skip_keys(5000);
    client.act(7003, KEYED);
    client.act(7004, KEYED);

    assert_eq!(listen(client.talk).1.checksums(), Checksums { valid: 7, invalid: 0, unverifiable: 2 });
}

#[test]
fn wrong_keys_stay_wrong_however_many_there_are() {
    let mut client = TestClient::new();
    for sequence in 2..4500 {
        let body = client.action();
        let key = client.keys.next_key();
        client.send_with_key(sequence, KEYED | flag::FRAGMENTS, &body, !key);
    }

    assert_eq!(listen(client.talk).1.checksums(), Checksums { valid: 4, invalid: 4498, unverifiable: 0 });
}

#[test]
fn bytes_after_an_acknowledgement_are_no_damage_without_the_handshake_either() {
    let mut client = TestClient::new();
    client.send(0, KEYED | flag::ACK, &[2, 0, 0, 0, 2, 0, 0, 0]);
    client.act(2, KEYED);
    client.talk.datagrams.drain(..4);

    let (seen, summary) = listen(client.talk);

    assert_eq!((summary.sessions[0].packets, summary.sessions[0].damaged), (2, 0));
    assert_eq!(seen.kinds(), [("unusual-packet", 1); 2]);
}

#[test]
fn plain_packets_with_messages_are_numbered_too() {
    let mut client = TestClient::new();
    client.act(2, 0);
    client.talk.datagrams.push(client.talk.datagrams[4].clone());
    client.send(0, flag::TIME_SYNC, &[0; 8]);
    client.act(4, 0);

    let (seen, _) = listen(client.talk);

    assert_eq!((seen.messages.len(), seen.kinds()), (3, vec![("unusual-packet", 5), ("lost-packet", 8)]));
}

#[test]
fn bytes_past_the_size_in_the_header_are_ignored() {
    for start in [0, 3] {
        let mut client = TestClient::new();
        client.act(2, KEYED);
        client.send(2, flag::ACK, &[2, 0, 0, 0]);
        client.act(3, KEYED);
        for sent in client.talk.datagrams.iter_mut().filter(|sent| sent.source == Conversation::CLIENT) {
            sent.payload.resize(484, 0);
        }
        client.talk.datagrams.drain(..start);

        let (seen, summary) = listen(client.talk);

        assert_eq!((seen.messages.len(), summary.sessions[0].packets), (3, 7 - start as u64));
        assert_eq!(summary.checksums().invalid, 0);
        assert_eq!(Vec::from_iter(seen.findings.iter().map(|found| found.kind.as_str())), ["unusual-packet"]);
    }
}

#[test]
fn a_size_that_leaves_out_a_fragment_is_damage() {
    let mut client = TestClient::new();
    client.act(2, KEYED);
    let second = client.action();
    client.talk.datagrams[4].payload.extend(second);

    assert_eq!(listen(client.talk).0.kinds(), [("damaged-packet", 5)]);
}

#[test]
fn a_wrong_checksum_is_a_warning_only_where_ace_checks_it() {
    let kinds_with_wrong_checksum = |frame: usize| {
        let mut client = TestClient::new();
        client.act(2, KEYED);
        client.talk.datagrams[frame - 1].payload[8] ^= 1;
        Vec::from_iter(listen(client.talk).0.findings.iter().map(|found| found.kind.as_str()))
    };

    assert_eq!([1, 3, 5].map(kinds_with_wrong_checksum), [["bad-checksum"], ["unusual-packet"], ["bad-checksum"]]);
}
