//! Where sessions start, and where they do not.

use super::*;
use crate::transport::conversation::Sent;

fn login(account: &str, client: SocketAddr, server: SocketAddr) -> Sent {
    let mut other = Conversation::new(client, server);
    other.log_in(at(0.0), account, "hunter2");
    other.datagrams.swap_remove(0)
}

/// A handshake and 20 seconds of traffic both ways.
pub(super) fn play(talk: &mut Conversation, start: f64) {
    talk.log_in(at(start), "someone", "hunter2");
    for second in 1..=20 {
        let time = at(start + f64::from(second));
        talk.send(time, ToServer, &messages()[..1]);
        talk.send(time, ToClient, &messages()[3..]);
        talk.acknowledge(time, ToServer);
        talk.acknowledge(time, ToClient);
    }
}

/// Of 83 datagrams and 40 messages each.
pub(super) fn sessions(count: u8) -> Conversation {
    let mut talk = Conversation::default();
    (0..count).for_each(|number| play(&mut talk, f64::from(number) * 30.0));
    talk
}

#[test]
fn unanswered_logins_start_no_session_wherever_they_come() {
    let same = sessions(1).datagrams.swap_remove(0);
    let other = login("other", Conversation::CLIENT, Conversation::SERVER);
    let elsewhere = login("other", Conversation::CLIENT, "192.0.2.2:9000".parse().unwrap());
    for stray in [same, other, elsewhere] {
        for (place, count) in (0..16).chain([50, 83]).flat_map(|place| [(place, 1), (place, 30)]) {
            let mut talk = sessions(1);
            let time = talk.datagrams[place.max(1) - 1].time;
            talk.datagrams.splice(place..place, vec![Sent { time, ..stray.clone() }; count]);

            let (seen, summary) = listen(talk);

            assert_eq!((summary.sessions.len(), seen.messages.len(), seen.kinds()), (1, 40, vec![]), "at {place}");
            assert_eq!(summary.checksums().valid, u64::from(summary.frames), "at {place}");
            assert!(place < 4 || summary.sessions[0].unanswered_logins == count as u64, "at {place}");
        }
    }
}

#[test]
fn a_stray_login_does_not_make_a_capture_start_at_the_login() {
    let mut talk = sessions(1);
    talk.datagrams.drain(1..43);

    let (seen, summary) = listen(talk);

    let [session] = &summary.sessions[..] else { panic!("{summary:?}") };
    assert_eq!((session.login, session.unanswered_logins, seen.kinds()), (false, 1, vec![]));
}

#[test]
fn logins_alone_are_still_traffic() {
    let mut talk = Conversation::default();
    talk.datagrams = vec![login("someone", Conversation::CLIENT, Conversation::SERVER); 10];

    let (_, summary) = listen(talk);

    assert_eq!((summary.sessions.len(), summary.sessions[0].unanswered_logins), (1, 10));
}

#[test]
fn a_session_that_is_answered_starts_at_its_login() {
    let (_, summary) = listen(sessions(2));

    let facts =
        |it: &SessionSummary| (it.first_frame, it.last_frame, it.checksums.valid, it.login, it.unanswered_logins);
    assert_eq!(Vec::from_iter(summary.sessions.iter().map(facts)), [(1, 83, 83, true, 0), (84, 166, 83, true, 0)]);
}

#[test]
fn a_session_starts_whichever_parts_of_its_handshake_are_missing() {
    for missing in 0..8 {
        let mut talk = sessions(2);
        for step in (0..3).rev().filter(|step| missing >> step & 1 == 1) {
            talk.datagrams.remove(83 + step);
        }
        let lacks_login_and_offer = missing & 3 == 3;
        if missing & 1 == 1 {
            // The same offer again, with no login, would be a mere repeat. Its cookie and checksum rise together.
            for sent in talk.datagrams[83..].iter_mut().take(2) {
                let cookie = match packet::u32_at(&sent.payload, 4) {
                    flag::CONNECT_REQUEST => 28,
                    flag::CONNECT_RESPONSE => 20,
                    _ => continue,
                };
                sent.payload[cookie] += 1;
                let sum = packet::u32_at(&sent.payload, 8) + 1;
                sent.payload[8..12].copy_from_slice(&sum.to_le_bytes());
            }
        }
        if lacks_login_and_offer {
            // With the seeds unchanged, the old keys would fit.
            talk.datagrams.drain(..3);
        }

        let (seen, summary) = listen(talk);

        assert_eq!(Vec::from_iter(summary.sessions.iter().map(|it| it.messages)), [40, 40], "{missing}");
        let kinds = Vec::from_iter(seen.kinds().into_iter().map(|found| found.0));
        assert_eq!(kinds, Vec::from_iter(lacks_login_and_offer.then_some("sequence-reused")), "{missing}");
    }
}

#[test]
fn a_flood_of_logins_does_not_push_out_an_idle_session() {
    let mut talk = sessions(1);
    let flood = (1..=5000).map(|port| login("other", SocketAddr::from(([192, 0, 2, 99], port)), Conversation::SERVER));
    let time = talk.datagrams[39].time;
    talk.datagrams.splice(40..40, flood.map(|sent| Sent { time, ..sent }));

    let (seen, summary) = listen(talk);

    let first = summary.sessions[0].id;
    assert_eq!(summary.sessions[0].checksums.valid, 83);
    assert!(seen.findings.iter().all(|it| it.kind.as_str() == "login-unanswered" && it.session != Some(first)));
}

#[test]
fn more_sessions_than_connections_are_all_followed() {
    let mut talk = Conversation::default();
    for port in 1..=2600 {
        let mut other = Conversation::new(SocketAddr::from(([192, 0, 2, 99], port)), Conversation::SERVER);
        other.handshake(at(port.into()));
        other.send(at(port.into()), ToServer, &messages()[..1]);
        talk.datagrams.extend(other.datagrams);
    }

    let (seen, summary) = listen(talk);

    assert_eq!((summary.sessions.len(), summary.checksums().valid, seen.kinds()), (2600, 4 * 2600, vec![]));
}
