//! Connections that go bad, and how sessions end.

use super::*;
use crate::transport::packet::section::{
    AckSequence, Disconnect, NetError, NetErrorDisconnect, RequestRetransmit, TimeSync,
};
use crate::transport::packet::{Fragment, PacketHeader};
use crate::types::Direction;

/// Each end sends a message and an acknowledgement every two seconds of a span.
fn chat(talk: &mut Conversation, seconds: std::ops::Range<u32>, ends: &[Direction]) {
    for second in seconds.step_by(2) {
        for &direction in ends {
            talk.send(at(second.into()), direction, &[message(0xF74B, 16)]);
            talk.acknowledge(at(second.into()), direction);
        }
    }
}

/// A session that is ten seconds old. The server's latest packet is number 6.
fn live() -> Conversation {
    let mut talk = Conversation::default();
    talk.handshake(at(0.0));
    talk.send(at(1.0), ToClient, &[message(0xF658, 16)]);
    chat(&mut talk, 2..10, &[ToClient, ToServer]);
    talk
}

/// The texts of one kind of finding.
fn told(talk: Conversation, kind: &str) -> Vec<String> {
    listen(talk).0.findings.into_iter().filter(|found| found.kind.as_str() == kind).map(|found| found.text).collect()
}

#[track_caller]
fn tells(talk: Conversation, kind: &str, words: &str) {
    let texts = told(talk, kind);
    assert!(matches!(&texts[..], [text] if text.contains(words)), "{texts:?}");
}

fn ending(talk: Conversation) -> (EndingKind, Option<&'static str>) {
    let ending = listen(talk).1.sessions.remove(0).ending.unwrap();
    (ending.kind, ending.by())
}

/// Packet 7 from the server is lost, and the client asks for it so many times.
fn asked_for(times: u32, body: Option<PacketBody>) -> Conversation {
    let mut talk = live();
    match body {
        Some(body) => talk.emit(at(10.0), ToClient, &body),
        None => talk.send(at(10.0), ToClient, &[message(0xF74B, 16)]),
    }
    talk.datagrams.pop();
    talk.send(at(10.5), ToClient, &[message(0xF74B, 16)]);
    for second in 11..11 + times {
        talk.emit(at(second.into()), ToServer, &PacketBody::of(&RequestRetransmit { sequences: vec![7] }));
    }
    talk
}

#[test]
fn a_sound_connection_raises_nothing_and_stays_open() {
    let mut talk = live();
    chat(&mut talk, 10..600, &[ToClient, ToServer]);
    let (seen, summary) = listen(talk);
    assert_eq!((seen.kinds(), summary.sessions[0].ending.as_ref().unwrap().kind), (vec![], EndingKind::Open));
}

#[test]
fn a_request_is_ignored_only_if_there_was_time_to_answer_it() {
    tells(asked_for(20, None), "resend-ignored", "asks for packet 7 20 times in 19.0 s, and the server neither");
    assert_eq!(told(asked_for(2, None), "resend-ignored"), [""; 0]);

    let mut goes_on = asked_for(1, None);
    chat(&mut goes_on, 12..20, &[ToClient]);
    tells(goes_on, "resend-ignored", "packet 7 once");
}

#[test]
fn a_lost_packet_says_what_it_held_and_leads_to_the_refusal() {
    tells(asked_for(0, None), "lost-packet", "1 message was lost there: the server's message numbers skip 6.");
    tells(
        asked_for(0, Some(PacketBody::of(&TimeSync { game_time: 1.0 }))),
        "lost-packet",
        "No message was lost with it",
    );

    let mut refused = asked_for(1, None);
    refused.emit(at(11.1), ToClient, &PacketBody::of(&RejectRetransmit { sequences: vec![7] }));
    chat(&mut refused, 12..30, &[ToClient, ToServer]);
    let (seen, _) = listen(refused);
    assert_eq!(seen.kinds(), [("lost-packet", 21)]);
    let related = Vec::from_iter(seen.findings[0].related.iter().map(|it| (it.role, it.frame)));
    assert_eq!(related, [("gap", 21), ("request", 22), ("refusal", 23)]);
}

#[test]
fn losses_close_together_each_have_their_own_messages() {
    let mut talk = live();
    for (tenth, count, is_lost) in [(0, 1, true), (1, 1, false), (2, 3, true), (3, 1, false)] {
        talk.send(at(10.0 + f64::from(tenth) / 10.0), ToClient, &vec![message(0xF74B, 16); count]);
        talk.datagrams.pop_if(|_| is_lost);
    }
    let texts = told(talk, "lost-packet");
    assert!(texts[0].ends_with("skip 6.") && texts[1].ends_with("skip 8 to 10."), "{texts:?}");
}

#[test]
fn an_acknowledgement_stalls_only_while_there_is_more_to_acknowledge() {
    let stuck_for = |seconds: u32, is_server_busy: bool| {
        let mut talk = live();
        for second in (10..10 + seconds).step_by(2) {
            chat(&mut talk, second..second + 1, if is_server_busy { &[ToClient] } else { &[] });
            talk.emit(at(second.into()), ToServer, &PacketBody::of(&AckSequence { sequence: 6 }));
        }
        talk
    };
    tells(stuck_for(60, true), "ack-stalled", "client's acknowledgement stops advancing: it stays at 6");
    assert_eq!([told(stuck_for(8, true), "ack-stalled"), told(stuck_for(60, false), "ack-stalled")], [[""; 0]; 2]);
}

#[test]
fn a_silence_names_who_kept_it() {
    let pause = |speakers: &[Direction], resumes: bool| {
        let mut talk = live();
        chat(&mut talk, 10..60, speakers);
        chat(&mut talk, 60..if resumes { 70 } else { 60 }, &[ToClient, ToServer]);
        talk
    };
    tells(pause(&[ToServer], true), "long-silence", "The server is silent for 52.0 s, while the client sends");
    tells(pause(&[], true), "long-silence", "Both the client and the server are silent for 52.0 s");
    tells(pause(&[ToClient], false), "long-silence", "The client falls silent for good");
    assert_eq!(ending(pause(&[ToClient], false)), (EndingKind::Silent, Some("client")));
}

#[test]
fn a_pause_before_any_acknowledgement_counts_only_past_the_time_out() {
    let paused_until = |second: u32| {
        let mut talk = talk();
        chat(&mut talk, second..second + 10, &[ToClient, ToServer]);
        told(talk, "long-silence").len()
    };
    assert_eq!([50, 100].map(paused_until), [0, 1]);
}

#[test]
fn an_extract_and_a_paused_recorder_have_no_silence() {
    let mut extract = talk();
    extract.send(at(300.0), ToClient, &messages()[2..]);
    extract.acknowledge(at(400.0), ToServer);
    assert_eq!(listen(extract).0.kinds(), []);

    let mut paused = live();
    chat(&mut paused, 10..80, &[ToClient, ToServer]);
    paused.datagrams.retain(|sent| !(at(10.0)..at(60.0)).contains(&sent.time));
    assert_eq!(told(paused, "long-silence"), [""; 0]);
}

#[test]
fn a_packet_is_oversized_past_what_ace_reads() {
    let severities = |count: u32| {
        let mut talk = live();
        let mut body = PacketBody::default();
        let bytes = message(0xF745, 400);
        (6..6 + count).flat_map(|number| Fragment::split(&bytes, number, ToClient)).for_each(|it| body.push(&it));
        talk.emit(at(10.0), ToClient, &body);
        Vec::from_iter(listen(talk).0.findings.iter().map(|found| found.severity))
    };
    assert_eq!([1, 2, 3].map(severities), [vec![], vec![Severity::Note], vec![Severity::Warning]]);
}

/// Logins two seconds apart, with so many of the handshake's three steps each.
fn logins(mut talk: Conversation, start: u32, count: u32, steps: usize) -> Conversation {
    for second in (start..start + 2 * count).step_by(2) {
        talk.handshake(at(second.into()));
        talk.datagrams.truncate(talk.datagrams.len() - 3 + steps);
    }
    talk
}

#[test]
fn a_login_is_unanswered_only_after_time_for_an_answer() {
    let fresh = |count, steps| logins(Conversation::default(), 0, count, steps);
    tells(fresh(10, 1), "login-unanswered", "10 logins to 192.0.2.1:9000 in 18.0 s get no answer");
    assert_eq!(ending(fresh(10, 1)), (EndingKind::Unanswered, None));
    assert_eq!(listen(fresh(1, 1)).0.kinds(), []);
    tells(logins(live(), 20, 5, 1), "login-unanswered", "5 logins");
    tells(fresh(5, 3), "login-unanswered", "ConnectResponse gets no answer");
    tells(fresh(5, 2), "login-unanswered", "no ConnectResponse from the client");
}

#[test]
fn the_first_to_say_so_ends_the_session() {
    let closed = |mut talk: Conversation, direction, body: PacketBody| {
        talk.emit(at(11.0), direction, &body);
        talk
    };
    let error = || PacketBody::of(&NetErrorDisconnect { string_id: 5, table_id: 8 });
    let bye = || PacketBody::of(&Disconnect {});
    assert_eq!(ending(closed(live(), ToServer, bye())), (EndingKind::Disconnected, Some("client")));
    tells(
        closed(live(), ToClient, error()),
        "session-ended",
        "The server disconnects, which ends the session, with network error 0x00000005",
    );

    let mut booted = live();
    booted.send(at(10.0), ToClient, &[message(0xF7DC, 4)]);
    assert_eq!(ending(closed(booted, ToServer, bye())), (EndingKind::Dismissed, Some("server")));

    let refusal = PacketBody::of(&NetError { string_id: 5, table_id: 8 });
    let (seen, _) = listen(closed(logins(Conversation::default(), 0, 1, 1), ToClient, refusal));
    assert_eq!(seen.kinds(), [("login-refused", 2)]);
}

#[test]
fn an_error_that_the_session_outlives_does_not_end_it() {
    let mut talk = live();
    talk.send(at(10.0), ToClient, &[message(0xF659, 8)]);
    chat(&mut talk, 12..40, &[ToClient, ToServer]);
    assert_eq!(ending(talk), (EndingKind::Open, None));
}

#[test]
fn an_outline_of_a_login_has_no_secret_however_it_is_damaged() {
    let login = talk().datagrams.remove(0).payload;
    let shown = |packet: &[u8], secrets| serde_json::to_string(&PacketOutline::of(packet, secrets).sections).unwrap();
    assert!(shown(&login, true).contains("hunter2") && shown(&login, false).contains("1802"));
    let secret_words = Vec::from_iter(login[46..].windows(4).filter(|word| word.is_ascii() && !word.contains(&0)));
    for bit in 0..32 {
        for flags in [1 << bit, flag::LOGIN | 1 << bit] {
            let header = PacketHeader { flags, ..PacketHeader::default() };
            let text = shown(&packet::seal(header, &login[20..], 0), false);
            for word in &secret_words {
                let number = u32::from_le_bytes(*word.first_chunk().unwrap());
                let forms = [String::from_utf8_lossy(word).into_owned(), number.to_string(), format!("{number:08X}")];
                assert!(!forms.iter().any(|form| text.contains(form)), "{text}");
            }
        }
    }
}
