use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};
use serde_json::json;

use super::Selection;
use crate::analysis::{Analysis, Filter, Report, Summarizer};
use crate::assets::Assets;
use crate::capture::Source;
use crate::protocol::Schema;
use crate::testing::{DOOR, Object, PLAYER, Story, corpus, held, pcap_of, seconds, spot};
use crate::transport::Conversation;
use crate::types::Direction::ToClient;
use crate::types::reasons;
use crate::types::{CellId, Guid, MessageId, Position, SessionId, Severity, Time};
use crate::world::Replay;

const DRUDGE: Guid = Guid(0x8000_0101);
const STRANGER: Guid = Guid(0x8000_0999);
const SOLID: u32 = 0x0001_0008;
const PASSABLE: u32 = 0x0001_000C;

fn inn() -> Story {
    Story::new().door(DOOR).create(Object::creature(DRUDGE, "Drudge").at(spot(90.0, 10.0, 0.0))).at(10.0)
}

/// Each finding as `severity kind`.
fn listed(replay: &Replay) -> String {
    let findings = Report::of(replay).findings;
    findings.iter().map(|it| format!("{} {}", it.severity, it.kind)).collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn raises(story: Story, expected: &str) {
    assert_eq!(listed(&story.after(10.0).replay()), expected);
}

fn motion(story: Story, guid: Guid, cycle: &str, stamp: u16) -> Story {
    story.server("UpdateMotion", json!({"guid": guid, "movement_stamp": stamp, "movement": held("NonCombat", cycle)}))
}

fn load(conversation: Conversation) -> Replay {
    Replay::load(&Source::memory("bytes.pcap", pcap_of(conversation)), Schema::builtin(), Assets::stand_ins()).unwrap()
}

fn sent(messages: &[Vec<u8>]) -> Replay {
    let mut conversation = Conversation::default();
    conversation.handshake(Time::ZERO);
    conversation.send(seconds(1.0), ToClient, messages);
    load(conversation)
}

#[test]
fn a_door_as_ace_swings_it_raises_nothing() {
    raises(inn().use_object(DOOR), "");
}

#[test]
fn bytes_that_cannot_be_read_are_told_apart() {
    let sound = Schema::builtin().encode(ToClient, "Sound", &json!({})).unwrap();
    assert_eq!(listed(&sent(std::slice::from_ref(&sound))), "");
    assert_eq!(listed(&sent(&[sound[..sound.len() - 1].to_vec()])), "error decode-error");
    assert_eq!(listed(&sent(&[[&sound[..], &[0]].concat()])), "warning unread-bytes");
    assert_eq!(listed(&sent(&[vec![0x4D, 0xF7, 0, 0]])), "warning unknown-message");
}

#[test]
fn a_stale_message_is_a_warning_that_names_its_stamp() {
    let report = Report::of(&motion(inn(), DOOR, "On", 0).replay());
    let stale = &report.findings[0];
    assert_eq!((stale.kind.as_str(), stale.severity, stale.entity), ("stale-message", Severity::Warning, Some(DOOR)));
    assert!(stale.text.ends_with("its movement stamp 0 is no newer than the object's 0."), "{}", stale.text);
    raises(motion(inn(), DRUDGE, "Crouch", 1), "");
    // A server that never counts is told so each time.
    raises(motion(motion(inn(), DOOR, "On", 0), DOOR, "On", 0), "warning stale-message, warning stale-message");
}

#[test]
fn a_harmless_stale_message_is_a_note() {
    let crouched = || motion(inn(), DRUDGE, "Crouch", 2);
    raises(motion(crouched().after(0.1), DRUDGE, "Wave", 1), "note overtaken-update");
    raises(motion(crouched().after(6.0), DRUDGE, "Wave", 1), "warning stale-message");
    raises(motion(crouched().after(0.1), DRUDGE, "Wave", 0), "warning stale-message");
    raises(motion(motion(crouched(), DRUDGE, "Ready", 3).after(40.0), DRUDGE, "Crouch", 2), "note repeated-message");
    raises(motion(inn(), DRUDGE, "Ready", 0), "note repeated-message");

    let looks = |parts| json!({"guid": DRUDGE, "appearance": {"parts": parts}});
    raises(inn().server("ObjDescEvent", looks(json!([]))), "note repeated-message");
    raises(inn().server("ObjDescEvent", looks(json!([{"model": "0x01000001"}]))), "warning stale-message");
}

#[test]
fn motion_for_an_unknown_object_is_a_warning_unless_there_is_a_reason() {
    raises(inn().motion(STRANGER, "On").motion(STRANGER, "Off"), "warning unknown-object");
    raises(inn().position(STRANGER, spot(1.0, 1.0, 0.0)), "note unknown-object");
    raises(Story::late().at(1.0).motion(STRANGER, "On"), "note unknown-object");
    raises(inn().motion(STRANGER, "On").after(0.1).create(Object::chest(STRANGER)), "note held-update");
    raises(inn().delete(DRUDGE).motion(DRUDGE, "Wave"), "note held-update");
}

#[test]
fn an_update_for_a_later_instance_is_a_warning_unless_the_instance_comes() {
    let early = || inn().server("SetState", json!({"guid": DRUDGE, "instance_stamp": 1, "state_stamp": 1}));
    raises(early(), "warning held-update");
    raises(early().create(Object::creature(DRUDGE, "Drudge").set("physics.instance_stamp", 1)), "note held-update");
}

#[test]
fn a_guid_that_is_taken_again_is_told_from_a_repeated_create() {
    raises(inn().door(DOOR), "note repeated-create");
    raises(inn().create(Object::chest(DRUDGE)), "warning guid-reused");
    raises(inn().delete(DRUDGE).create(Object::chest(DRUDGE)), "note guid-reused");
    raises(inn().delete(DOOR).door(DOOR), "");
    raises(inn().create(Object::chest(DRUDGE).set("physics.instance_stamp", 1)), "");
}

fn check_stance_1(assets: &std::sync::Arc<Assets>) {
    for movement in [held("0x0001", "Off"), json!({"stance": 1, "state": {"forward_command": "Off"}})] {
        let story = inn().movement(DOOR, movement);
        let report = Report::of(&Replay::load(&story.source(), Schema::builtin(), assets.clone()).unwrap());
        let [finding] = &report.findings[..] else { panic!("{:?}", report.findings) };
        assert_eq!((finding.kind.as_str(), finding.severity), ("missing-style", Severity::Warning));
        assert!(finding.text.contains("stance 0x0001, and the table has no such style"), "{}", finding.text);
    }
}

#[test]
fn stance_1_is_told_that_the_table_has_no_such_style() {
    check_stance_1(&Assets::stand_ins());
    raises(inn().movement(DOOR, held("HandCombat", "Off")).movement(DOOR, held("0", "Off")), "");
}

#[test]
fn a_command_that_no_table_has_is_a_warning_and_one_that_a_stand_in_lacks_is_not() {
    raises(inn().motion(DRUDGE, "0x0999"), "warning missing-motion");
    raises(inn().motion(DOOR, "Wave"), "");
}

#[test]
#[ignore = "needs the corpus"]
fn the_games_own_table_says_what_it_lacks() {
    let assets = Assets::open(&corpus("dat")).unwrap();
    check_stance_1(&assets);
    let door = Object::door(DOOR).set("physics.setup", "0x020019FF");
    let told = |movement| {
        let story = Story::new().create(door.clone()).at(1.0).movement(DOOR, movement);
        let report = Report::of(&Replay::load(&story.source(), Schema::builtin(), assets.clone()).unwrap());
        report.findings.iter().map(|it| format!("{}: {}", it.kind, it.text)).collect::<String>()
    };
    let (style, cycle) = (told(held("Magic", "Off")), told(held("NonCombat", "Crouch")));
    assert!(style.starts_with("missing-style") && style.contains("no style 0x80000049 (Magic)"), "{style}");
    assert!(cycle.starts_with("missing-motion") && cycle.contains("MotionTable 0x09000016"), "{cycle}");
    assert_eq!(told(held("NonCombat", "Off")), "");
}

#[test]
fn a_door_is_judged_after_its_swing() {
    let opened = || inn().motion(DOOR, "On").set_state(DOOR, PASSABLE).after(10.0);
    raises(opened().motion(DOOR, "Off").after(2.5).set_state(DOOR, SOLID), "");
    raises(inn().set_state(DOOR, PASSABLE), "warning door-mismatch");
    raises(opened().set_state(DOOR, SOLID), "warning door-mismatch");
    raises(opened().motion(DOOR, "Off"), "warning door-mismatch");
    raises(opened().position(PLAYER, spot(100.0, 14.0, 0.0)).after(1.0).motion(DOOR, "Off"), "note door-mismatch");
    raises(inn().create(Object::door(STRANGER).holding("NonCombat", "On")), "warning door-mismatch");
    raises(inn().create(Object::door(STRANGER).set("physics.state", PASSABLE)), "note door-mismatch");
    raises(inn().create(Object::chest(STRANGER)).motion(STRANGER, "On"), "");
}

#[test]
fn retails_missing_set_state_is_a_note() {
    raises(inn().use_object_as_retail(DOOR), "note door-without-set-state");
}

#[test]
fn a_use_is_unanswered_only_after_time_for_an_answer() {
    raises(inn().ask_to_use(DOOR), "warning unanswered-use");
    raises(inn().ask_to_use(DOOR).after(1.0).turn_to(PLAYER, DOOR).at(100.0), "warning unanswered-use");
    raises(inn().ask_to_use(DOOR).after(50.0).use_done(), "");
    assert_eq!(listed(&inn().ask_to_use(DOOR).replay()), "");
    raises(inn().ask_to_use(DOOR).server("UseDone", json!({"error": "YoureTooBusy"})), "note refused-use");
}

#[test]
fn the_transports_findings_take_their_place_in_time() {
    let story = motion(inn(), DOOR, "On", 0).at(11.0).motion(DRUDGE, "Wave").at(12.0).motion(DRUDGE, "Ready");
    let mut conversation = story.at(13.0).door(DOOR).conversation();
    conversation.datagrams.retain(|sent| sent.time != seconds(11.0));
    assert_eq!(listed(&load(conversation)), "warning stale-message, warning lost-packet, note repeated-create");
}

#[test]
fn a_flood_is_counted_and_only_its_start_is_kept() {
    let replay = (0..50).fold(inn().door(DOOR), |story, _| motion(story.after(1.0), DOOR, "On", 0)).replay();
    let select = |session, least, filter: &str| {
        let filter = Filter::parse(filter, replay.schema()).ok();
        let mut analysis = Analysis::of_findings(Some(SessionId(session)), Selection { least, filter, most_kept: 3 });
        analysis.advance(&replay, usize::MAX);
        let report = analysis.report();
        (report.count(Severity::Warning), report.findings.iter().map(|it| it.time.seconds()).collect::<Vec<_>>())
    };
    assert_eq!(select(1, Severity::Note, ""), (50, vec![10.0, 11.0, 12.0, 13.0]));
    assert_eq!(select(1, Severity::Warning, "time > 58 || time < 11"), (2, vec![59.0, 60.0]));
    assert_eq!(select(1, Severity::Note, "repeated-create"), (0, vec![10.0]));
    assert_eq!(select(2, Severity::Note, ""), (0, vec![]));
}

#[test]
fn no_damage_to_messages_makes_the_analysis_or_a_summary_panic() {
    let story = inn().use_object(DOOR).at(12.0).client("DropItem", json!({"guid": DOOR})).delete(DRUDGE);
    let sound = story.server("PlayerTeleport", json!({})).position(PLAYER, spot(1.0, 1.0, 0.0)).replay();
    let summarizer = Summarizer::new(sound.schema());
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::with_cases(100) };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&prop::collection::vec(any::<(Index, Index, u8)>(), 1..30), |changes| {
        let messages = sound.raw_messages_after(MessageId(0));
        let mut messages: Vec<_> = messages.map(|(header, bytes)| (header, bytes.to_vec())).collect();
        for (message, byte, value) in changes {
            *byte.get_mut(&mut message.get_mut(&mut messages).1) = value;
        }
        let mut conversation = Conversation::default();
        conversation.handshake(Time::ZERO);
        for (header, bytes) in messages {
            conversation.send(header.time, header.direction, &[bytes]);
        }
        let replay = load(conversation);
        prop_assert!(Report::of(&replay).findings.is_sorted_by_key(|finding| finding.time));
        for (header, bytes) in replay.raw_messages_after(MessageId(0)) {
            prop_assert!(!summarizer.summarize(&replay, &header, bytes).text.contains(char::is_control));
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn the_docs_list_every_kind_with_its_severities() {
    let docs = include_str!("../../../docs/findings.md");
    let listed = docs.lines().filter_map(|line| {
        let mut cells = line.strip_prefix("| `")?.split('|').map(|cell| cell.trim_matches([' ', '`']));
        Some((cells.next()?, cells.next()?.to_owned())).filter(|(_, severity)| !severity.contains(' '))
    });
    let raised = reasons::ALL.iter().map(|reason| (reason.kind.as_str(), reason.severity.to_string()));
    assert_eq!(listed.collect::<BTreeSet<_>>(), raised.collect());
}

#[test]
#[ignore = "needs the corpus"]
fn recorded_captures_have_no_errors_and_only_true_warnings() {
    let serious = |name: &str| {
        let report = Report::of(&Replay::open(corpus(&format!("captures/{name}.pcap"))).unwrap());
        let serious = report.findings.iter().filter(|it| it.severity > Severity::Note);
        serious.map(|it| (it.kind.as_str(), it.frame)).collect::<Vec<_>>()
    };
    assert_eq!(serious("door-use"), [("stale-message", 83)]);
    assert_eq!([serious("ace-enter-world"), serious("ace-inventory")], [[], []]);
    // The server answers each of the five requests for a packet with RejectRetransmit.
    assert_eq!(serious("retail-academy").iter().map(|(kind, _)| *kind).collect::<Vec<_>>(), ["lost-packet"; 5]);
}

#[test]
fn an_old_update_early_in_a_late_capture_may_be_a_resend() {
    let is_stale = |story: Story, cycle: &str| {
        let story = motion(motion(story, STRANGER, "Ready", 9).after(20.0), STRANGER, cycle, 3);
        listed(&story.replay()).contains("warning stale-message")
    };

    assert!(!is_stale(Story::late(), "WalkForward"));
    assert!(is_stale(Story::late(), "On") && is_stale(Story::late().door(DOOR).at(200.0), "WalkForward"));
}

#[test]
fn someone_who_has_just_left_a_door_or_was_never_described_excuses_it() {
    let closing = |story: Story| story.door(DOOR).at(1.0).motion(DOOR, "On").set_state(DOOR, PASSABLE).at(10.0);
    let inside = |story: Story| story.position(STRANGER, spot(100.0, 14.0, 0.0)).motion(DOOR, "Off");
    let left = |time| inside(closing(Story::late())).at(time).position(STRANGER, spot(100.0, 200.0, 0.0));
    let is_wrong = |story: Story| listed(&story.at(13.5).set_state(DOOR, SOLID).replay()).contains("warning door");

    assert!(!is_wrong(left(12.8)) && is_wrong(left(10.5)));
}

#[test]
fn a_movement_that_follows_its_createobject_under_the_same_stamp_is_no_fault() {
    let mut turning = held("NonCombat", "Ready");
    turning["state"]["turn_command"] = json!("TurnRight");
    let repeated = |delay| {
        let story = Story::new().create(Object::creature(DRUDGE, "Drudge").set("physics.movement", &turning));
        story.after(delay).server("UpdateMotion", json!({"guid": DRUDGE, "movement_stamp": 0, "movement": turning}))
    };

    raises(repeated(0.0), "note repeated-message");
    raises(repeated(9.0), "warning stale-message");
}

/// The inn with its door open, which closes at 20 s and which no SetState makes solid.
fn left_passable() -> Story {
    inn().motion(DOOR, "On").set_state(DOOR, PASSABLE).at(20.0).motion(DOOR, "Off")
}

#[test]
fn those_who_come_and_go_excuse_a_door_only_while_they_stand_in_it() {
    let stir = |story: Story| story.after(10.0).motion(DOOR, "On").after(2.0).motion(DOOR, "Off").after(10.0);
    let story = stir(left_passable().at(30.0).position(DRUDGE, spot(99.0, 13.0, 0.0)));
    let story = stir(story.position(DRUDGE, spot(98.4, 14.0, 0.0)));
    let story = stir(story.move_to(DRUDGE, spot(101.0, 14.0, 0.0)));
    let story = stir(story.delete(DRUDGE));
    let story = stir(story.walk(spot(100.0, 12.0, 0.0), spot(100.0, 14.0, 0.0)));

    let mut expected = ["warning", "note"].repeat(3).iter().map(|it| format!("{it} door-mismatch")).collect::<Vec<_>>();
    // The MoveTo runs into the edge of the leaf.
    expected.insert(3, "note walks-on-the-spot".to_owned());
    raises(story, &expected.join(", "));
}

#[test]
fn a_crowd_near_a_door_does_not_excuse_it() {
    let join =
        |story: Story, n: u32| story.create(Object::creature(Guid(0x9000_0000 + n), "Rat").at(spot(100.0, 12.0, 0.0)));

    raises((0..100).fold(left_passable().at(1.0), join).at(30.0), "warning door-mismatch");
}

#[test]
fn no_warning_rests_on_an_object_being_forgotten_for_its_distance() {
    let far = Position { cell: CellId(0xABB4_0021), ..spot(5.0, 5.0, 0.0) };
    let away = inn().position(DRUDGE, spot(100.0, 14.0, 0.0)).position(PLAYER, far);
    let back = || away.clone().at(50.0).position(PLAYER, spot(100.0, 12.0, 0.0));

    let used = Report::of(&back().ask_to_use(DOOR).after(0.1).motion(DOOR, "On").use_done().at(70.0).replay());

    let [finding] = &used.findings[..] else { panic!("{:?}", used.findings) };
    assert!(finding.severity == Severity::Note && finding.text.contains("sources disagree"), "{finding:?}");
    assert_eq!(used.interactions.get(1).unwrap().outcome.to_string(), "opened");
    let blocked = back().door(DOOR).motion(DOOR, "On").set_state(DOOR, PASSABLE).at(60.0).motion(DOOR, "Off");
    raises(blocked, "note door-mismatch");
}
