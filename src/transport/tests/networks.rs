//! Captures made behind address translation, and captures of one direction.

use super::logins::{play, sessions};
use super::*;
use crate::transport::conversation::Sent;
use crate::types::Direction;

type Translation = fn(SocketAddr) -> SocketAddr;

fn is_server(end: SocketAddr) -> bool {
    end.ip() == Conversation::SERVER.ip()
}

fn dnat(end: SocketAddr) -> SocketAddr {
    if is_server(end) { SocketAddr::from(([172, 17, 0, 2], end.port() + 100)) } else { end }
}

fn snat(end: SocketAddr) -> SocketAddr {
    if end.ip() == Conversation::CLIENT.ip() { SocketAddr::from(([172, 17, 0, 1], end.port() + 7)) } else { end }
}

const TRANSLATIONS: [Translation; 3] = [dnat, snat, |end| snat(dnat(end))];

/// Each packet before and after the translation, in the order in which it passes.
fn twice(mut talk: Conversation, translate: Translation) -> Conversation {
    let both = |sent: Sent| {
        let inner = Sent { source: translate(sent.source), target: translate(sent.target), ..sent.clone() };
        if is_server(sent.source) { [inner, sent] } else { [sent, inner] }
    };
    talk.datagrams = talk.datagrams.drain(..).flat_map(both).collect();
    talk
}

fn with_another_port_for_the_second(mut talk: Conversation) -> Conversation {
    for sent in &mut talk.datagrams {
        match (sent.source.port(), sent.target.port()) {
            (9001, port) => sent.target.set_port(port + 1000),
            (port, 9001) => sent.source.set_port(port + 1000),
            _ => {}
        }
    }
    talk
}

fn direction(sent: &Sent) -> Direction {
    if is_server(sent.source) { ToClient } else { ToServer }
}

fn without(mut talk: Conversation, missing: Direction) -> Conversation {
    talk.datagrams.retain(|sent| direction(sent) != missing);
    talk
}

fn messages_by_session(summary: &CaptureSummary) -> Vec<u64> {
    summary.sessions.iter().map(|session| session.messages).collect()
}

fn warnings(seen: &Collected) -> Vec<&str> {
    seen.findings.iter().filter(|found| found.severity > Severity::Note).map(|found| found.kind.as_str()).collect()
}

#[test]
fn a_packet_seen_before_and_after_translation_counts_once() {
    for translate in TRANSLATIONS {
        let (seen, summary) = listen(twice(sessions(2), translate));

        assert_eq!((messages_by_session(&summary), seen.kinds()), (vec![40, 40], vec![("translated-address", 2)]));
        assert_eq!((summary.checksums().valid, summary.total(|session| session.duplicates)), (332, 166));
        assert_eq!(summary.sessions[1].servers, [Conversation::SERVER]);
    }
}

#[test]
fn a_translated_capture_can_start_at_any_frame() {
    for (translate, start) in TRANSLATIONS.into_iter().flat_map(|it| (1..24).map(move |start| (it, start))) {
        let mut talk = twice(sessions(1), translate);
        talk.datagrams.drain(..start);
        let mut single = sessions(1);
        single.datagrams.drain(..start / 2);

        let (seen, summary) = listen(talk);

        assert_eq!((seen.messages.len(), warnings(&seen)), (listen(single).0.messages.len(), vec![]), "from {start}");
        // Half of a pair can be left as a session of its own.
        assert!(summary.sessions.len() <= 1 + start % 2, "from {start}");
    }
}

#[test]
fn a_packet_that_only_one_side_of_the_translation_has_is_kept() {
    for translate in TRANSLATIONS {
        let mut talk = twice(sessions(1), translate);
        talk.datagrams.remove(23);
        talk.datagrams.remove(14);

        let (seen, _) = listen(talk);

        assert_eq!((seen.messages.len(), warnings(&seen)), (40, vec![]));
    }
}

#[test]
fn a_client_can_have_another_port_for_each_of_the_servers() {
    let split = || with_another_port_for_the_second(sessions(1));
    let (seen, summary) = listen(split());
    assert_eq!((messages_by_session(&summary), seen.kinds()), (vec![40], vec![("translated-address", 3)]));
    assert_eq!(summary.checksums().valid, 83);

    for translate in TRANSLATIONS {
        let (seen, summary) = listen(twice(split(), translate));
        assert_eq!((messages_by_session(&summary), warnings(&seen)), (vec![40], vec![]));
    }
    for missing in [ToServer, ToClient] {
        let (seen, summary) = listen(without(split(), missing));
        assert_eq!((messages_by_session(&summary), warnings(&seen)), (vec![20], vec!["missing-side"]));
    }
}

fn beside(mut talk: Conversation, client: &str, start: f64) -> Conversation {
    let mut other = Conversation::new(client.parse().unwrap(), Conversation::SERVER);
    play(&mut other, start);
    talk.datagrams.extend(other.datagrams);
    talk.datagrams.sort_by_key(|sent| sent.time);
    talk
}

#[test]
fn two_clients_that_send_the_same_bytes_stay_two() {
    for (client, start) in [("192.0.2.10:50001", 0.0), ("192.0.2.11:50000", 0.001), ("192.0.2.11:50000", 0.5)] {
        let (seen, summary) = listen(beside(sessions(1), client, start));

        assert_eq!((messages_by_session(&summary), seen.kinds()), (vec![40, 40], vec![]), "{client}");
    }
}

#[test]
fn a_missing_direction_is_one_warning_for_each_session_that_lacks_it() {
    for (missing, words) in [(ToClient, "The server's side"), (ToServer, "The client's side")] {
        for start in [0, 20] {
            let mut talk = sessions(1);
            talk.datagrams.drain(..start);

            let (seen, summary) = listen(beside(without(talk, missing), "192.0.2.10:50001", 10.5));

            assert_eq!(seen.kinds(), [("missing-side", 1)]);
            assert!(seen.findings[0].text.starts_with(words), "{}", seen.findings[0].text);
            assert_eq!(Vec::from_iter(summary.sessions.iter().map(|it| it.missing_direction)), [Some(missing), None]);
        }
    }
}

#[test]
fn without_the_servers_side_each_answered_login_is_still_a_session() {
    let (seen, summary) = listen(without(sessions(2), ToClient));

    assert_eq!((messages_by_session(&summary), warnings(&seen)), (vec![20, 20], vec!["missing-side"; 2]));
}

#[test]
fn a_filter_on_the_first_port_loses_the_servers_side() {
    let mut talk = sessions(1);
    talk.datagrams.retain(|sent| sent.source.port() == 9000 || sent.target.port() == 9000);

    assert!(listen(talk).1.sessions[0].lacks(ToClient));
}

#[test]
fn a_side_that_is_only_silent_is_not_missing() {
    let mut talk = Conversation::default();
    talk.handshake(at(0.0));
    talk.send(at(1.0), ToServer, &messages()[..1]);
    talk.acknowledge(at(30.0), ToServer);

    assert_eq!(listen(talk).0.kinds(), []);
}

/// Two sessions of one client: as they are, split over two ports, and under each translation.
fn datagrams_of_every_sort() -> Vec<Sent> {
    let mut talk = Conversation::default();
    for start in [0.0, 1.0] {
        talk.log_in(at(start), "someone", "hunter2");
        talk.send(at(start), ToServer, &messages()[..1]);
        talk.send(at(start), ToClient, &messages()[1..]);
        talk.acknowledge(at(start), ToServer);
    }
    let mut all = talk.datagrams.clone();
    all.extend(with_another_port_for_the_second(talk).datagrams);
    for translate in TRANSLATIONS {
        let translated =
            |sent: &Sent| Sent { source: translate(sent.source), target: translate(sent.target), ..sent.clone() };
        all.extend(Vec::from_iter(all[..16].iter().map(translated)));
    }
    all
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..seeded() })]

    #[test]
    fn packets_in_any_order_and_under_any_address_are_each_counted_once(
        picks in prop::collection::vec((any::<prop::sample::Index>(), 0..8_u32), 1..40),
    ) {
        let pool = datagrams_of_every_sort();
        let mut transport = Transport::new();
        let mut time = Time::ZERO;
        for (pick, pause) in &picks {
            let sent = pick.get(&pool);
            // Mostly at once, as a copy comes, and now and then after a login has expired.
            time = time + at([0.5, 70.0].get(*pause as usize).copied().unwrap_or(0.0));
            transport.push_datagram(time, sent.source, sent.target, &sent.payload);
        }

        let summary = transport.finish().summary.unwrap();

        let skipped: u64 = summary.skipped.iter().map(|entry| entry.1).sum();
        prop_assert_eq!(summary.total(|session| session.packets) + skipped, picks.len() as u64);
        prop_assert!(summary.sessions.iter().all(|session| session.checksums.total() == session.packets));
    }
}
