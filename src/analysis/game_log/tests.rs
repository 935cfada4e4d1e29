use serde_json::json;

use super::*;
use crate::protocol::Secrets;
use crate::testing::fight::{DRUDGE, OTHER_DRUDGE, cellar_fight};
use crate::testing::{Object, PLAYER, Story, corpus, seconds, spot};
use crate::world::Replay;

fn sentences(replay: &Replay, topic: LogTopic, secrets: Secrets) -> Vec<String> {
    let session = replay.main_session();
    let log = LogReader::read_all(session);
    log.iter().filter(|entry| entry.topic() == topic).map(|entry| entry.sentence(session, secrets)).collect()
}

#[test]
fn a_fight_reads_as_sentences() {
    assert_eq!(
        sentences(&cellar_fight().replay(), LogTopic::Combat, Secrets::Masked),
        [
            "You attack Drudge Skulker, at medium height and 50% power.",
            "You hit Drudge Skulker for 6 points of slashing damage.",
            "Drudge Skulker hits your upper arm for 4 points of bludgeoning damage.",
            "Drudge Skulker evades your attack.",
            "You evade Drudge Skulker.",
            "You hit Drudge Skulker for 13 points of slashing damage, a critical hit.",
            "Drudge Skulker falls to your blow!",
        ]
    );
}

#[test]
fn a_name_means_the_target_or_the_current_attacker_and_else_the_nearest() {
    let evade = |story: Story| story.server("EvasionDefenderNotification", json!({"attacker_name": "Drudge"}));
    let story = Story::new()
        .create(Object::creature(DRUDGE, "Drudge").at(spot(100.0, 20.0, 0.0)))
        .create(Object::creature(OTHER_DRUDGE, "Drudge").at(spot(100.0, 13.0, 0.0)))
        .at(1.0)
        .client("TargetedMissileAttack", json!({"guid": DRUDGE}))
        .at(2.0)
        .server("AttackerNotification", json!({"defender_name": "Drudge", "damage": 1}));
    let story =
        evade(story).server("PrivateUpdatePropertyInstanceID", json!({"key": "CurrentAttacker", "value": DRUDGE}));
    let replay = evade(evade(story).delete(DRUDGE)).replay();

    let log = LogReader::read_all(replay.main_session());

    let sides: Vec<_> = log[1..].iter().map(|entry| (entry.source.unwrap(), entry.target.unwrap())).collect();
    assert_eq!(sides, [(PLAYER, DRUDGE), (OTHER_DRUDGE, PLAYER), (DRUDGE, PLAYER), (OTHER_DRUDGE, PLAYER)]);
}

#[test]
fn secrets_stay_masked_and_text_stays_on_one_line() {
    let command = "@passwd hunter2 swordfish";
    let replay = Story::new()
        .client("Talk", json!({"text": command}))
        .after(1.0)
        .server("HearSpeech", json!({"text": command, "sender": PLAYER, "sender_name": "Traveller"}))
        .server("PopupString", json!({"text": "One.\n\nTwo\u{1b}[2J"}))
        .replay();
    let session = replay.main_session();

    let masked = sentences(&replay, LogTopic::Chat, Secrets::Masked);
    let bubble = LogReader::read_all(session)[1].caption(session);

    assert_eq!(masked.len(), 2);
    for text in masked.iter().chain([&bubble]) {
        assert!(text.contains("@passwd") && !text.contains("hunter2") && !text.contains("swordfish"), "{text}");
    }
    assert_eq!(sentences(&replay, LogTopic::Chat, Secrets::Shown)[1], format!("You say, \"{command}\""));
    assert_eq!(sentences(&replay, LogTopic::Notices, Secrets::Masked), ["One. Two\\u{1b}[2J"]);
}

#[test]
#[ignore = "needs the corpus"]
fn every_retail_blow_finds_its_two_sides() {
    let replay = Replay::open(corpus("captures/retail-academy.pcap")).unwrap();
    let log = LogReader::read_all(replay.main_session());
    let is_blow = |entry: &&LogEntry| matches!(entry.kind, EntryKind::Hit { .. } | EntryKind::Evade | EntryKind::Death);

    // The other decoders count 17 hits, 9 evades and 9 kills.
    assert_eq!(log.iter().filter(is_blow).filter(|it| it.source.is_some() && it.target.is_some()).count(), 35);
    // The server follows each hit with a sound on whoever took it.
    for hit in log.iter().filter(|entry| matches!(entry.kind, EntryKind::Hit { .. })) {
        let around = LogEntry::recent(&log, replay.cursor_at(hit.at.time + seconds(0.2)), seconds(0.4));
        assert!(around.iter().any(|it| it.kind == EntryKind::Sound && it.source == hit.target), "{hit:?}");
    }
}
