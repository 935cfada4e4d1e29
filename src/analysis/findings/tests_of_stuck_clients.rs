//! Gaps in the game events, invisible creatures, forced positions and dismissals.

use serde_json::json;

use crate::assets::Assets;
use crate::capture::Source;
use crate::protocol::Schema;
use crate::testing::{Object, PLAYER, Story, pcap_of, seconds, spot};
use crate::transport::Conversation;
use crate::types::Direction::{ToClient, ToServer};
use crate::types::{CellId, Guid, Position};
use crate::world::Replay;

const DRUDGE: Guid = Guid(0x8000_0101);

fn load(conversation: Conversation) -> Replay {
    Replay::load(&Source::memory("test.pcap", pcap_of(conversation)), Schema::builtin(), Assets::stand_ins()).unwrap()
}

/// The findings of one kind, each as `severity: text`.
fn told(replay: &Replay, kind: &str) -> Vec<String> {
    let findings = replay.findings().into_iter().filter(|finding| finding.kind.as_str() == kind);
    findings.map(|finding| format!("{}: {}", finding.severity, finding.text)).collect()
}

#[track_caller]
fn tells(replay: &Replay, kind: &str, start: &str, words: &str) {
    let texts = told(replay, kind);
    assert!(matches!(&texts[..], [text] if text.starts_with(start) && text.contains(words)), "{texts:?}");
}

/// A game event each second from 1 s on, and then so many seconds of acknowledgements.
fn events(numbers: &[u32], then: u32) -> Conversation {
    let mut talk = Conversation::default();
    talk.handshake(seconds(0.0));
    let entry = Schema::builtin().encode(ToServer, "CharacterEnterWorld", &json!({})).unwrap();
    talk.send(seconds(0.5), ToServer, &[entry]);
    for (second, number) in (1..).zip(numbers) {
        let event = Schema::builtin().encode(ToClient, "UseDone", &json!({"recipient": PLAYER, "sequence": number}));
        talk.send(seconds(second.into()), ToClient, &[event.unwrap()]);
    }
    (1..=then).for_each(|second| talk.acknowledge(seconds((numbers.len() as u32 + second).into()), ToServer));
    talk
}

#[test]
fn a_gap_in_the_events_is_a_warning_and_their_order_is_not() {
    tells(&load(events(&[1, 3, 2, 5], 10)), "event-gap", "warning", "Game event 4 never comes");
    tells(&load(events(&[4, 5], 400)), "event-gap", "warning", "Game events 1 to 3 never come");
    assert_eq!(load(events(&[2, 4, 1, 3], 10)).findings(), []);
    assert_eq!(load(events(&[1, 3], 3)).findings(), []);
}

#[test]
fn a_gap_that_the_client_may_not_have_seen_is_a_note() {
    let mut extract = events(&[1, 7], 0);
    extract.acknowledge(seconds(60.0), ToServer);
    tells(&load(extract), "event-gap", "note", "may leave out messages");

    let without_entry = told(&load(events(&[18, 22], 10)), "event-gap");
    assert!(without_entry.iter().map(|text| &text[..4]).eq(["note"; 2]), "{without_entry:?}");

    let mut missed = events(&[1, 2, 3], 10);
    missed.datagrams.retain(|sent| sent.time != seconds(2.0));
    tells(&load(missed), "event-gap", "note", "A lost packet before frame 6 could have held it");
}

fn with_drudge() -> Story {
    Story::new().create(Object::creature(DRUDGE, "Drudge").at(spot(90.0, 10.0, 0.0))).at(10.0)
}

/// The player is in another landblock from 10 s to 60 s.
fn back_from(cell: u32) -> Story {
    let away = Position { cell: CellId(cell), ..spot(5.0, 5.0, 0.0) };
    with_drudge().position(PLAYER, away).at(60.0).position(PLAYER, spot(100.0, 12.0, 0.0)).at(70.0)
}

#[test]
fn a_creature_is_invisible_only_if_every_client_would_have_lost_it() {
    let acts = |story: Story| story.motion(DRUDGE, "Wave").after(1.0).motion(DRUDGE, "Ready").after(10.0).replay();
    tells(
        &acts(back_from(0x2020_0001)),
        "invisible-creature",
        "warning",
        "Drudge acts near the player, but the client forgot it",
    );
    tells(&acts(with_drudge().delete(DRUDGE).at(13.0)), "invisible-creature", "warning", "the server deleted it");

    let created = back_from(0x2020_0001).motion(DRUDGE, "Wave").after(1.0).create(Object::creature(DRUDGE, "Drudge"));
    for story in [back_from(0xABB4_0001), with_drudge().delete(DRUDGE), created, back_from(0x2020_0001).at(50.0)] {
        assert_eq!(told(&acts(story), "invisible-creature"), [""; 0]);
    }
}

#[test]
fn a_lost_packet_is_named_where_it_could_have_held_the_creation() {
    let story = Story::new().at(5.0).create(Object::creature(DRUDGE, "Drudge")).at(6.0).motion(DRUDGE, "Wave");
    let mut conversation = story.at(20.0).conversation();
    conversation.datagrams.retain(|sent| sent.time != seconds(5.0));
    tells(&load(conversation), "unknown-object", "note", "could have held it, and the client may have got it");
}

#[test]
fn one_forced_position_is_a_note_and_a_run_is_a_warning() {
    let pulled = |times: u16, pause: f64| {
        let pull = |story: Story, count: u16| {
            let mut fields = json!(spot(100.0, 12.0, 0.0));
            fields["guid"] = json!(PLAYER);
            fields["force_position_stamp"] = json!(count);
            let report = json!({"position": spot(106.0, 12.0, 0.0), "force_position_stamp": count - 1});
            story.after(pause).client("AutonomousPosition", report).after(0.5).server("UpdatePosition", fields)
        };
        (1..=times).fold(Story::new(), pull).replay()
    };
    tells(&pulled(1, 2.0), "forced-position", "note", "6.00 m");
    tells(&pulled(4, 2.0), "forced-position", "warning", "back 6.0 m, 4 times");
    assert!(told(&pulled(4, 100.0), "forced-position").iter().map(|text| &text[..4]).eq(["note"; 4]));
}

#[test]
fn short_teleports_pull_the_player_back_unless_they_are_announced() {
    let teleported = |times: u16, is_announced: bool| {
        let pull = |story: Story, count: u16| {
            let mut fields = json!(spot(100.0, 12.0, 0.0));
            fields["guid"] = json!(PLAYER);
            fields["teleport_stamp"] = json!(count);
            fields["position_stamp"] = json!(count);
            let report = json!({"position": spot(106.0, 12.0, 0.0), "teleport_stamp": count - 1});
            let story = story.after(2.0).client("AutonomousPosition", report).after(0.5);
            if is_announced { story.server("PlayerTeleport", json!({})) } else { story }
                .server("UpdatePosition", fields)
        };
        (1..=times).fold(Story::new(), pull).replay()
    };
    tells(&teleported(4, false), "forced-position", "warning", "4 times in 7.5 s, by a new teleport stamp");
    for replay in [teleported(1, false), teleported(4, true)] {
        assert_eq!(told(&replay, "forced-position"), [""; 0]);
    }
}

#[test]
fn a_dismissal_gives_its_reason() {
    let boot = |story: Story| story.at(1.0).server("AccountBoot", json!({"reason": " for idling"})).replay();
    tells(
        &boot(Story::new()),
        "session-ended",
        "note",
        "The server ends the session with AccountBoot: \"for idling\".",
    );
    tells(&boot(Story::default()), "login-refused", "note", "for idling");
}
