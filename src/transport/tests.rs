//! Constructed conversations, read back through the whole transport.

mod clients;
mod health;
mod logins;
mod networks;

use std::net::SocketAddr;

use chrono::DateTime;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::packet::section::RejectRetransmit;
use super::packet::{PacketBody, flag};
use super::*;
use crate::capture::{Error, Source};
use crate::ingest::Reader;
use crate::testing::corpus;
use crate::types::Direction::{ToClient, ToServer};
use crate::types::{Finding, MessageHeader, Severity, Time};

#[derive(Default)]
struct Collected {
    messages: Vec<(MessageHeader, Vec<u8>)>,
    findings: Vec<Finding>,
    packets: Vec<Vec<u8>>,
}

impl Collected {
    fn add(&mut self, batch: &MessageBatch) {
        self.messages.extend(batch.messages().map(|(header, bytes)| (header, bytes.to_vec())));
        self.findings.extend_from_slice(batch.findings());
        self.packets.extend(batch.packets().map(|packet| packet.bytes.to_vec()));
    }

    fn kinds(&self) -> Vec<(&str, u32)> {
        self.findings.iter().map(|finding| (finding.kind.as_str(), finding.frame)).collect()
    }

    fn bodies(&self) -> Vec<Vec<u8>> {
        self.messages.iter().map(|message| message.1.clone()).collect()
    }
}

fn at(seconds: f64) -> Time {
    Time::from_seconds(seconds)
}

fn message(opcode: u32, size: usize) -> Vec<u8> {
    opcode.to_le_bytes().into_iter().chain((4..size).map(|n| (n % 251) as u8)).collect()
}

fn messages() -> [Vec<u8>; 4] {
    [message(0xF7B1, 16), message(0xF745, 1000), message(0xF74B, 16), message(0xF7B0, 20)]
}

/// Frames 1 to 3 are the handshake, 4 an action, 5 to 7 a long message with a short one behind it, and 8 an event.
fn talk_between(client: SocketAddr, server: SocketAddr) -> Conversation {
    let mut talk = Conversation::new(client, server);
    let messages = messages();
    talk.log_in(at(0.0), "someone", "hunter2");
    talk.send(at(1.0), ToServer, &messages[..1]);
    talk.send(at(2.0), ToClient, &messages[1..3]);
    talk.send(at(3.0), ToClient, &messages[3..]);
    talk
}

fn talk() -> Conversation {
    talk_between(Conversation::CLIENT, Conversation::SERVER)
}

fn pcap(talk: Conversation) -> Vec<u8> {
    talk.into_pcap(DateTime::from_timestamp_nanos(1_700_000_000_000_000_000)).unwrap()
}

fn read(source: &Source, seen: &mut Collected) -> Result<CaptureSummary, Error> {
    let mut summary = None;
    for batch in Reader::open(source, Keep::Packets)? {
        let batch = batch?;
        seen.add(&batch);
        summary = batch.summary;
    }
    Ok(summary.expect("the last batch has the summary"))
}

fn try_read(file: Vec<u8>) -> (Collected, Result<CaptureSummary, Error>) {
    let mut seen = Collected::default();
    let summary = read(&Source::memory("test.pcap", file), &mut seen);
    (seen, summary)
}

fn listen(talk: Conversation) -> (Collected, CaptureSummary) {
    let (seen, summary) = try_read(pcap(talk));
    (seen, summary.unwrap())
}

#[test]
fn a_conversation_reads_back_whole_with_valid_checksums() {
    let (seen, summary) = listen(talk());
    assert_eq!(seen.bodies(), messages());
    let places: Vec<_> = seen.messages.iter().map(|(h, _)| (h.id.0, h.frame, h.slot, h.direction)).collect();
    assert_eq!(places, [(1, 4, 0, ToServer), (2, 7, 0, ToClient), (3, 7, 1, ToClient), (4, 8, 0, ToClient)]);
    assert_eq!(summary.checksums(), Checksums { valid: 8, invalid: 0, unverifiable: 0 });
    assert_eq!(summary.sessions[0].servers, [Conversation::SERVER]);
    assert_eq!(seen.kinds(), []);
}

#[test]
fn without_the_handshake_checksums_are_unverifiable_and_nothing_is_lost() {
    let mut talk = talk();
    talk.datagrams.drain(..4);
    let (seen, summary) = listen(talk);
    assert_eq!(seen.bodies(), messages()[1..]);
    assert_eq!(summary.checksums(), Checksums { valid: 0, invalid: 0, unverifiable: 4 });
    assert_eq!(seen.kinds(), []);
}

#[test]
fn ports_say_nothing_of_direction() {
    let (seen, summary) = listen(talk_between("[::1]:9000".parse().unwrap(), "[::1]:40001".parse().unwrap()));
    assert_eq!(seen.messages[0].0.direction, ToServer);
    assert_eq!((summary.sessions.len(), summary.checksums().valid), (1, 8));
}

#[test]
fn acknowledgements_wait_until_the_client_is_known() {
    let mut talk = Conversation::new("192.0.2.5:100".parse().unwrap(), Conversation::SERVER);
    talk.acknowledge(at(0.0), ToClient);
    talk.acknowledge(at(0.5), ToServer);
    talk.send(at(1.0), ToServer, &messages()[..1]);
    let (_, summary) = listen(talk);
    assert_eq!((summary.sessions[0].client.port(), summary.sessions[0].packets), (100, 3));
}

#[test]
fn fragments_join_in_any_order() {
    let mut talk = talk();
    talk.datagrams.swap(4, 6);
    let (seen, _) = listen(talk);
    let [action, long, short, event] = messages();
    assert_eq!(seen.bodies(), [action, short, long, event]);
    assert_eq!(seen.kinds(), []);
}

#[test]
fn a_copy_counts_once_and_a_retransmission_is_a_note() {
    let mut talk = talk();
    talk.datagrams.extend(talk.datagrams.clone().split_off(6));
    talk.datagrams[8].time = at(3.0);
    talk.datagrams[9].payload[4] |= flag::RETRANSMISSION as u8;
    talk.datagrams[9].payload[8] += 1;
    let (seen, summary) = listen(talk);
    assert_eq!((seen.bodies(), summary.sessions[0].duplicates), (messages().to_vec(), 2));
    assert_eq!((seen.kinds(), seen.findings[0].severity), (vec![("retransmission", 10)], Severity::Note));
}

#[test]
fn a_lost_fragment_is_reported_and_the_rest_survives() {
    let mut talk = talk();
    talk.datagrams.remove(5);
    let (seen, summary) = listen(talk);
    assert_eq!((seen.messages.len(), summary.sessions[0].lost), (3, 1));
    assert_eq!(seen.kinds(), [("lost-packet", 6), ("incomplete-message", 5)]);
}

#[test]
fn a_flipped_bit_is_reported_with_its_frame_wherever_it_is() {
    for bit in 0..talk().datagrams[6].payload.len() * 8 {
        let mut talk = talk();
        talk.datagrams[6].payload[bit / 8] ^= 1 << (bit % 8);
        let (seen, _) = listen(talk);
        assert!(seen.findings.iter().any(|found| found.frame == 7 && found.severity > Severity::Note), "bit {bit}");
        assert_eq!(seen.bodies().last(), messages().last(), "bit {bit}");
    }
}

#[test]
fn a_sound_copy_makes_up_for_a_damaged_packet() {
    let mut talk = talk();
    talk.datagrams.insert(7, talk.datagrams[6].clone());
    talk.datagrams[6].payload.pop();
    let (seen, summary) = listen(talk);
    assert_eq!(seen.bodies(), messages());
    assert_eq!((seen.kinds(), summary.sessions[0].damaged), (vec![("damaged-packet", 7)], 1));
}

#[test]
fn each_client_and_each_login_is_a_session() {
    let mut talk = talk();
    talk.datagrams.insert(1, talk.datagrams[0].clone());
    talk.datagrams.extend(talk_between("192.0.2.10:50001".parse().unwrap(), Conversation::SERVER).datagrams);
    talk.handshake(at(4.0));
    talk.send(at(5.0), ToServer, &messages()[..1]);
    let (seen, summary) = listen(talk);
    let sessions: Vec<_> = summary.sessions.iter().map(|session| (session.client.port(), session.messages)).collect();
    assert_eq!(sessions, [(50_000, 4), (50_001, 4), (50_000, 1)]);
    assert_eq!(summary.checksums().valid, u64::from(summary.frames));
    assert_eq!(seen.kinds(), [("time-backwards", 10)]);
}

#[test]
fn a_corrupt_timestamp_leaves_later_messages_their_times() {
    let mut talk = talk();
    talk.datagrams[4].time = at(1e9);
    let (seen, summary) = listen(talk);
    assert_eq!(Vec::from_iter(seen.messages.iter().map(|message| message.0.time)), [1.0, 2.0, 2.0, 3.0].map(at));
    assert_eq!((seen.kinds(), summary.duration), (vec![("stray-time", 5)], at(3.0)));
}

#[test]
fn a_flood_of_one_finding_is_cut_off_and_hides_no_other() {
    let mut file = pcap(talk());
    let empty_frame = |seconds: u32| [1_700_000_000 + seconds, 0, 0, 0].map(u32::to_le_bytes).concat();
    file.extend([empty_frame(5), empty_frame(4)].concat().repeat(200_005));
    file.push(0);
    let (seen, summary) = try_read(file);
    assert_eq!(summary.unwrap().frames, 400_018);
    assert_eq!(seen.kinds()[199_999..], [("time-backwards", 400_008), ("too-many", 400_010), ("cut-file", 400_018)]);
}

#[test]
fn numbers_that_start_again_without_a_handshake_are_not_taken_for_copies() {
    let mut again = Conversation::default();
    again.send(at(9.0), ToServer, &[message(0xF7B1, 24)]);
    let mut talk = talk();
    talk.datagrams.drain(..3);
    talk.datagrams.extend(again.datagrams);
    let (seen, _) = listen(talk);
    assert_eq!((seen.messages.len(), seen.kinds()), (5, vec![("sequence-reused", 6)]));
}

#[test]
fn asherons_call_2_is_reported_as_another_game() {
    let mut sequel = Conversation::new("192.0.2.9:1234".parse().unwrap(), Conversation::SERVER);
    sequel.handshake(at(4.0));
    sequel.send(at(5.0), ToClient, &[message(0x1_0037, 40), message(0x1_0055, 40)]);
    let mut both = talk();
    both.datagrams.extend(sequel.datagrams.clone());

    let refusal = try_read(pcap(sequel)).1.unwrap_err().to_string();
    assert_eq!(refusal, "test.pcap holds no Asheron's Call traffic\n  4 frames: 4 Asheron's Call 2");
    let (seen, _) = listen(both);
    assert_eq!((seen.bodies(), seen.kinds()), (messages().to_vec(), vec![("asherons-call-2", 12)]));
}

#[test]
fn unfinished_messages_and_fragment_counts_are_bounded() {
    let mut talk = Conversation::default();
    for (sequence, count) in (0..4200).map(|n| (n, 2)).chain([(9999, u16::MAX)]) {
        let mut body = PacketBody::default();
        body.push(&packet::Fragment { sequence, id: 0, count, index: 0, queue: 9, data: b"part" });
        talk.emit(at(0.0), ToClient, &body);
    }
    let (seen, _) = listen(talk);
    let naming = |words| seen.findings.iter().filter(|finding| finding.text.contains(words)).count();
    assert_eq!((naming("limit on unfinished"), naming("limit of 16384"), seen.findings.len()), (104, 1, 4201));
}

#[test]
fn pushed_datagrams_give_each_message_as_soon_as_it_is_whole() {
    let mut transport = Transport::new();
    let mut counts = Vec::new();
    for sent in talk().datagrams {
        transport.push_datagram(sent.time, sent.source, sent.target, &sent.payload);
        counts.push(transport.take_batch().messages().len());
    }
    assert_eq!(counts, [0, 0, 0, 1, 0, 0, 2, 1]);
    assert_eq!(transport.finish().findings(), []);
}

#[test]
fn reading_goes_on_after_a_damaged_record() {
    let mut file = pcap(talk());
    let frames: usize = talk().datagrams[..3].iter().map(|sent| 16 + 42 + sent.payload.len()).sum();
    file[24 + frames + 8..][..4].fill(0xFF);
    let (seen, _) = try_read(file);
    assert_eq!((seen.bodies(), seen.kinds()), (messages()[1..].to_vec(), vec![("damaged-file", 3)]));
}

#[test]
fn a_login_shows_its_password_only_when_asked() {
    let login = &talk().datagrams[0].payload;
    let shown = dissect(login, true);
    assert_eq!(shown.fields[1].children.last().unwrap().value, "\"hunter2\"");
    assert_eq!(&shown.bytes, login);
    let masked = dissect(login, false);
    assert_eq!(masked.fields[1].children[0].value, "\"1802\"");
    assert_eq!(masked.bytes, [&login[..44], &vec![b'*'; login.len() - 44]].concat());
}

fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1802), failure_persistence: None, ..ProptestConfig::with_cases(500) }
}

/// Overwrites a byte, or takes up to 24 out.
fn mutate(bytes: &mut Vec<u8>, edits: &[(prop::sample::Index, u8, bool)], within: usize) {
    for &(place, value, remove) in edits {
        let at = place.index(bytes.len().min(within));
        if remove {
            bytes.drain(at..(at + usize::from(value) % 25).min(bytes.len() - 1));
        } else {
            bytes[at] = value;
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_mangled_login_keeps_its_secret(edits in prop::collection::vec(any::<(prop::sample::Index, u8, bool)>(), 1..4)) {
        let mut login = talk().datagrams.swap_remove(0).payload;
        mutate(&mut login, &edits, 60);
        let masked = dissect(&login, false);
        let shown = format!("{:?} {}", masked.fields, masked.bytes.escape_ascii());
        prop_assert!(!shown.contains("hunter") && !shown.contains("someone"), "{shown}");
        dissect(&login, true);
    }

    #[test]
    fn a_mutated_capture_accounts_for_every_frame(edits in prop::collection::vec(any::<(prop::sample::Index, u8, bool)>(), 1..8)) {
        let mut file = pcap(talk());
        mutate(&mut file, &edits, 900);
        let (seen, summary) = try_read(file);
        prop_assert!(seen.messages.is_sorted_by(|a, b| a.0.frame <= b.0.frame && a.0.time <= b.0.time));
        for packet in &seen.packets {
            prop_assert!(dissect(packet, true).fields.iter().all(|field| field.range.end <= packet.len()));
        }
        if let Ok(summary) = summary {
            let skipped: u64 = summary.skipped.iter().map(|entry| entry.1).sum();
            prop_assert_eq!(summary.total(|session| session.packets + session.damaged) + skipped, u64::from(summary.frames));
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn recorded_captures_give_the_messages_and_checksums_that_other_decoders_do() {
    let captures = [
        ("retail-academy", 459 + 6688, 1842, 5),
        ("ace-enter-world", 6, 83, 0),
        ("ace-inventory", 34, 598, 0),
        ("door-use", 48 + 67, 0, 0),
    ];
    for (name, valid, unverifiable, refused) in captures {
        let mut seen = Collected::default();
        let summary = read(&Source::new(corpus(&format!("captures/{name}.pcap"))), &mut seen).unwrap();
        let expected = std::fs::read(corpus(&format!("captures/{name}.expected.json"))).unwrap();
        let expected: serde_json::Value = serde_json::from_slice(&expected).unwrap();

        assert_eq!(summary.checksums(), Checksums { valid, invalid: 0, unverifiable }, "{name}");
        assert_eq!(summary.sessions.len(), 1, "{name}");
        assert_eq!(seen.messages.len(), expected["messages"].as_array().unwrap().len(), "{name}");
        for ((header, bytes), expected) in seen.messages.iter().zip(expected["messages"].as_array().unwrap()) {
            let found = serde_json::json!([header.frame, header.direction, crc32fast::hash(bytes)]);
            assert_eq!(found, serde_json::json!([expected["frame"], expected["dir"], expected["crc32"]]), "{name}");
        }
        // The only true losses are the packets that retail's server says it will not send again.
        seen.findings.retain(|finding| finding.severity > Severity::Note);
        assert!(seen.findings.iter().all(|finding| finding.text.contains("refused")), "{:#?}", seen.findings);
        assert_eq!(seen.findings.len(), refused, "{name}");
        assert!(
            seen.packets.iter().all(|packet| dissect(packet, true).fields.last().unwrap().range.end == packet.len())
        );
    }
}

#[test]
fn a_refusal_to_resend_that_takes_a_number_and_no_key_upsets_no_checksum() {
    let add = |packet: &mut [u8], amount: u32| {
        // The header's words are summed, so the checksum rises with the number.
        for at in [0, 8] {
            let word = packet::u32_at(packet, at).wrapping_add(amount);
            packet[at..at + 4].copy_from_slice(&word.to_le_bytes());
        }
    };
    let refused = |is_ace: bool| {
        let mut talk = talk();
        talk.emit(at(4.0), ToClient, &PacketBody::of(&RejectRetransmit { sequences: vec![2] }));
        (5..7).for_each(|second| talk.send(at(second.into()), ToClient, &messages()[3..]));
        add(&mut talk.datagrams[8].payload, 5 + u32::from(is_ace));
        talk.datagrams[9..].iter_mut().for_each(|sent| add(&mut sent.payload, is_ace.into()));
        // Retail repeats the last number, whose packet is lost here.
        if !is_ace {
            talk.datagrams.remove(7);
        }
        let mut seen = Collected::default();
        let summary = read(&Source::memory("refused", pcap(talk)), &mut seen).unwrap();
        (summary.checksums().invalid, seen.kinds().len())
    };

    assert_eq!([refused(true), refused(false)], [(0, 0), (0, 1)]);
}

#[test]
fn a_message_that_the_start_of_the_capture_cuts_is_only_a_note() {
    let mut talk = talk();
    talk.datagrams.drain(..5);

    let (seen, _) = listen(talk);

    assert_eq!((seen.kinds(), seen.findings[0].severity), (vec![("incomplete-message", 1)], Severity::Note));
}
