use std::net::SocketAddr;

use serde_json::json;

use super::relay::MOST_CLIENTS;
use super::*;
use crate::assets::Assets;
use crate::capture::Source;
use crate::live::{Output, Service, Socket};
use crate::testing::{DOOR, Story, seconds};
use crate::transport::{Conversation, Transport};
use crate::types::{MessageId, Time};
use crate::world::Replay;

const CLIENT: SocketAddr = Conversation::CLIENT;
const SERVER: PortPair = PortPair(Conversation::SERVER);

fn relay_with(file: &Memory, listen: &str, secrets: Secrets) -> Relay {
    let recording = Recording::new(Box::new(file.clone()), Utc::now(), Schema::builtin(), secrets);
    Relay::new(PortPair(listen.parse().unwrap()), SERVER, recording)
}

fn relay() -> (Relay, Memory) {
    let file = Memory::with_room_for(usize::MAX);
    (relay_with(&file, "127.0.0.1:9100", Secrets::Masked), file)
}

/// Passes a conversation through, and checks that each datagram goes on unchanged to the right port.
fn pass(relay: &mut Relay, conversation: &Conversation) {
    for sent in &conversation.datagrams {
        let upstream = Socket::Upstream(CLIENT);
        let (arrives_at, leaves_by) = match SERVER.socket_at(sent.target) {
            Some(socket) => (socket, upstream),
            None => (upstream, SERVER.socket_at(sent.source).unwrap()),
        };
        let outputs = relay.receive(sent.time, arrives_at, sent.source, &sent.payload);
        assert_eq!(outputs, [Output::Send { socket: leaves_by, to: sent.target, payload: sent.payload.clone() }]);
    }
}

fn replay(file: &Memory) -> Replay {
    Replay::load(&Source::memory("recording.pcap", file.bytes()), Schema::builtin(), Assets::stand_ins()).unwrap()
}

fn messages(replay: &Replay) -> Vec<Vec<u8>> {
    replay.raw_messages_after(MessageId(0)).map(|(_, bytes)| bytes.to_vec()).collect()
}

fn holds(file: &Memory, text: &str) -> bool {
    memchr::memmem::find(&file.bytes(), text.as_bytes()).is_some()
}

fn told(relay: &mut Relay) -> String {
    Vec::from_iter(relay.notices().take().into_iter().map(|notice| notice.text)).join("\n")
}

/// A login, and short and long messages that have a password in them or are harmless.
fn conversation_with_secrets() -> Conversation {
    let long = "hunter2 ".repeat(150);
    let story = Story::new()
        .at(1.0)
        .client("Talk", json!({"text": "@passwd hunter2 hunter2"}))
        .at(2.0)
        .client("Talk", json!({"text": format!("@passwd {long}")}))
        .at(3.0)
        .server("ServerMessage", json!({"text": format!("Your password is {long}")}))
        .at(4.0)
        .client("Talk", json!({"text": "harmless ".repeat(150)}))
        .at(5.0)
        .server("ServerMessage", json!({"text": "welcome ".repeat(150)}));
    let mut conversation = story.conversation();
    conversation.datagrams[0] = login("tester", "hunter2").datagrams.remove(0);
    conversation
}

fn login(account: &str, password: &str) -> Conversation {
    let mut conversation = Conversation::default();
    conversation.log_in(Time::ZERO, account, password);
    conversation
}

#[test]
fn a_recording_has_the_messages_that_passed() {
    let story = Story::new().door(DOOR).at(10.0).use_object(DOOR);
    let (mut relay, file) = relay();

    pass(&mut relay, &story.clone().conversation());
    relay.finish(seconds(50.0));

    assert_eq!(messages(&replay(&file)), messages(&story.replay()));
    assert_eq!(relay.status(), "1 client, 11 datagrams, 10 messages");
    assert_eq!(told(&mut relay), "192.0.2.10:50000 has reached the server");
}

#[test]
fn passwords_are_masked_in_any_order_of_parts_and_checksums_stay_valid() {
    for is_reversed in [false, true] {
        let mut conversation = conversation_with_secrets();
        if is_reversed {
            conversation.datagrams[4..].chunk_by_mut(|a, b| a.time == b.time).for_each(<[_]>::reverse);
        }
        let mut direct = Transport::new();
        conversation.datagrams.iter().for_each(|it| direct.push_datagram(it.time, it.source, it.target, &it.payload));
        let schema = Schema::builtin();
        let direct = direct.finish();
        let masked = direct.messages().map(|(it, bytes)| schema.identify(it.direction, bytes).bytes(Secrets::Masked));
        // Each is sent twice, as after a loss.
        conversation.datagrams.extend_from_within(4..);
        let (mut relay, file) = relay();

        pass(&mut relay, &conversation);

        assert!(!holds(&file, "hunt") && !holds(&file, "ter2"));
        let replay = replay(&file);
        assert_eq!(messages(&replay), Vec::from_iter(masked.map(Vec::from)));
        let checksums = replay.transport_sessions()[0].checksums;
        assert_eq!(checksums.valid as usize, conversation.datagrams.len(), "{checksums:?}");
    }
}

#[test]
fn a_password_is_not_written_even_for_a_moment_when_parts_come_in_order() {
    let (mut relay, file) = relay();
    for sent in conversation_with_secrets().datagrams {
        let mut one = Conversation::default();
        one.datagrams.push(sent);
        pass(&mut relay, &one);
        assert!(!holds(&file, "hunt"));
    }
}

#[test]
fn secrets_can_be_kept() {
    let file = Memory::with_room_for(usize::MAX);
    pass(&mut relay_with(&file, "127.0.0.1:9100", Secrets::Shown), &login("tester", "hunter2"));
    assert!(holds(&file, "hunter2"));
}

#[test]
fn a_mangled_login_is_relayed_whole_and_written_without_its_password() {
    for (account, password) in [("tester", "hunter2"), ("tester:hunter2", "")] {
        let sound = login(account, password).datagrams.remove(0).payload;
        let (mut relay, file) = relay();
        for at in 0..sound.len() {
            let changed = [0, 1, 6, 0x80, 0xFF].map(|value| [&sound[..at], &[value], &sound[at + 1..]].concat());
            let cut = [sound[..at].to_vec(), sound[at..].to_vec(), [&sound[..at], &sound[at + 1..]].concat()];
            for payload in changed.into_iter().chain(cut) {
                let outputs = relay.receive(Time::ZERO, Socket::First, CLIENT, &payload);
                assert!(!holds(&file, "hunter2"), "{}", payload.escape_ascii());
                assert_eq!(outputs, [Output::Send { socket: Socket::Upstream(CLIENT), to: SERVER.first(), payload }]);
            }
        }
    }
}

#[test]
fn a_wrong_checksum_stays_wrong_and_is_warned_of() {
    let mut conversation = conversation_with_secrets();
    conversation.datagrams[4].payload[8] ^= 1;
    let (mut relay, file) = relay();

    pass(&mut relay, &conversation);
    relay.tick(seconds(10.0));

    assert_eq!(replay(&file).transport_sessions()[0].checksums.invalid, 1);
    assert!(told(&mut relay).contains("frame 5: "));
}

#[test]
fn relaying_goes_on_when_the_disk_is_full() {
    let file = Memory::with_room_for(400);
    let mut relay = relay_with(&file, "127.0.0.1:9100", Secrets::Masked);

    pass(&mut relay, &conversation_with_secrets());
    relay.tick(seconds(10.0));

    assert!(told(&mut relay).contains("it keeps 3 datagrams, and relaying goes on"));
    assert!(relay.status().ends_with("no longer recording"));
}

#[test]
fn only_the_server_can_answer_and_its_silence_is_told() {
    let (mut relay, _) = relay();
    relay.receive(Time::ZERO, Socket::First, CLIENT, b"hello");

    let third_port = SocketAddr::new(SERVER.0.ip(), 9002);
    assert_eq!(relay.receive(Time::ZERO, Socket::Upstream(CLIENT), third_port, b"hello"), []);

    assert_eq!(relay.tick(seconds(3.0)), []);
    assert!(told(&mut relay).contains("no answer from the server at 192.0.2.1:9000 for 192.0.2.10:50000; is it down?"));
    assert_eq!(relay.tick(seconds(181.0)), [Output::Close(Socket::Upstream(CLIENT))]);
}

#[test]
fn at_the_limit_only_clients_that_the_server_ignores_make_room() {
    let (mut relay, _) = relay();
    let client = |port| SocketAddr::new(CLIENT.ip(), port);
    for port in 0..MOST_CLIENTS as u16 {
        relay.receive(Time(port.into()), Socket::First, client(port), b"hello");
    }
    relay.receive(Time(0), Socket::Upstream(client(0)), SERVER.first(), b"hello");

    assert_eq!(relay.receive(seconds(1.0), Socket::First, CLIENT, b"hello"), []);
    assert!(told(&mut relay).contains("250 clients is the limit"));
    relay.receive(seconds(2.0), Socket::Upstream(client(0)), SERVER.first(), b"hello");
    relay.tick(seconds(4.0));
    assert!(!told(&mut relay).contains("is it down?"));
    let outputs = relay.receive(seconds(4.0), Socket::First, CLIENT, b"hello");
    assert_eq!(outputs[0], Output::Close(Socket::Upstream(client(1))));
    assert_eq!(outputs.len(), 2);
}

#[test]
fn listening_beyond_loopback_is_told() {
    let mut relay = relay_with(&Memory::with_room_for(100), "0.0.0.0:9100", Secrets::Masked);
    assert!(told(&mut relay).starts_with("listening on 0.0.0.0:9100, which is not loopback"));
}
