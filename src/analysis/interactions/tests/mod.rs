mod kinds;
mod stuck;

use serde_json::json;

use super::*;
use crate::analysis::{Analysis, Filter, Report};
use crate::assets::Assets;
use crate::capture::Source;
use crate::ingest::Reader;
use crate::protocol::Schema;
use crate::testing::{DOOR, Object, PLAYER, Story, corpus, held, pcap_of, seconds, spot};
use crate::transport::Conversation;
use crate::transport::Keep;
use crate::types::Direction::ToServer;
use crate::types::Severity;
use crate::world::Replay;

const CHEST: Guid = Guid(0x7A9B_4020);
const KEY: Guid = Guid(0x8000_0001);

fn inn() -> Story {
    Story::new().door(DOOR).create(Object::chest(CHEST)).create(Object::item(KEY, "Key")).at(10.0)
}

/// All but the login, with which every story starts.
fn requests(report: &Report) -> impl Iterator<Item = &Interaction> {
    report.interactions.iter().filter(|it| it.kind() != "login")
}

fn outcomes(story: Story) -> Vec<String> {
    requests(&Report::of(&story.replay())).map(|it| format!("{}: {}", it.title, it.outcome)).collect()
}

fn steps(interaction: &Interaction) -> Vec<String> {
    interaction.steps.iter().map(|step| format!("{:.2} {}", step.delay, step.text)).collect()
}

#[test]
fn a_use_is_linked_to_all_that_follows_until_the_door_is_shut_again() {
    let replay = inn().use_object(DOOR).at(50.0).motion(DOOR, "On").replay();

    let report = Report::of(&replay);

    let door = report.interactions.get(1).unwrap();
    let expected = [
        "0.00 Use on Door",
        "0.02 UpdateMotion tells Traveller to turn to Door",
        "0.04 UpdateMotion tells Door to open (On)",
        "0.04 SetState for Door: +Ethereal",
        "0.06 UseDone",
        "0.11 Ethereal hook finds the flag already set, on leaving frame 1 of the stand-in's swing",
        "30.04 UpdateMotion tells Door to close (Off), 30.0 s after it opened",
        "31.04 SetState for Door: -Ethereal",
        "31.07 Ethereal hook finds the flag already clear, on leaving frame 1 of the stand-in's swing",
    ];
    assert_eq!(steps(door), expected);
    assert_eq!((&door.outcome, door.entity, door.answer), (&Outcome::Opened, Some(DOOR), Some(seconds(0.02))));
    assert_eq!((door.start, door.end, report.interactions.len()), (door.steps[0].at, door.steps[8].at, 2));
    let matches = |text| Filter::parse(text, replay.schema()).unwrap().on(&replay).interaction(door);
    assert_eq!([matches("type == SetState"), matches("chest")], [true, false]);
}

fn hook_steps(replay: &Replay) -> Vec<String> {
    let report = Report::of(replay);
    let hooks = report.interactions.iter().flat_map(|it| &it.steps).filter(|step| step.is_hook);
    hooks.map(|step| step.text.split(',').next().unwrap().to_owned()).collect()
}

#[test]
fn a_hook_takes_the_credit_where_no_set_state_came_first() {
    let replay = inn().use_object_as_retail(DOOR).at(50.0).replay();

    assert_eq!(hook_steps(&replay), ["Ethereal hook sets the flag", "Ethereal hook clears the flag"]);
}

#[test]
#[ignore = "needs the corpus"]
fn aces_set_state_comes_before_the_hook() {
    let replay = Replay::open(corpus("cases/recorded/ace-door.pcap")).unwrap();

    assert_eq!(hook_steps(&replay)[0], "Ethereal hook finds the flag already set");
}

#[test]
fn each_way_in_which_a_use_ends_is_told() {
    let asked = || inn().ask_to_use(DOOR).after(0.1);
    let stale = json!({"guid": DOOR, "movement_stamp": 0, "movement": held("NonCombat", "On")});
    let unlock = json!({"guid": DOOR, "key": "Locked", "value": false});
    for (story, expected) in [
        (asked().use_done(), "Use Door: done"),
        (asked().motion(DOOR, "Off").use_done(), "Use Door: closed"),
        (asked().server("UseDone", json!({"error": "YoureTooBusy"})), "Use Door: refused: YoureTooBusy"),
        (
            asked().server("Sound", json!({"guid": DOOR, "sound": "OpenFailDueToLock"})).use_done(),
            "Use Door: refused: it is locked",
        ),
        (asked().server("UpdateMotion", stale).use_done(), "Use Door: the client drops its UpdateMotion"),
        (asked().at(100.0), "Use Door: no answer"),
        (asked(), "Use Door: still open at the end"),
        (asked().turn_to(PLAYER, DOOR).at(20.0), "Use Door: still open at the end"),
        (
            inn()
                .client("UseWithTarget", json!({"guid": KEY, "target": DOOR}))
                .after(0.1)
                .use_done()
                .server("PublicUpdatePropertyBool", unlock),
            "Use Key on Door: unlocked",
        ),
    ] {
        assert_eq!(outcomes(story), [expected]);
    }
}

#[test]
fn each_use_done_goes_to_the_request_that_earned_it() {
    let walking = || inn().ask_to_use(DOOR).after(0.1).turn_to(PLAYER, DOOR).after(2.0);
    let busy = json!({"error": "YoureTooBusy"});
    let refused =
        walking().ask_to_use(CHEST).after(0.1).server("UseDone", busy).after(1.0).motion(DOOR, "On").use_done();
    assert_eq!(outcomes(refused), ["Use Door: opened", "Use Chest: refused: YoureTooBusy"]);

    let cancelled = walking().ask_to_use(CHEST).after(0.1).use_done().after(1.0).motion(CHEST, "On").use_done();
    assert_eq!(outcomes(cancelled), ["Use Door: done", "Use Chest: opened"]);

    let ignored = || inn().ask_to_use(DOOR).after(5.0);
    assert_eq!(outcomes(ignored().ask_to_use(CHEST).after(0.1).use_done()), ["Use Door: no answer", "Use Chest: done"]);
    let cast = ignored().client("CastUntargetedSpell", json!({})).after(2.0).use_done();
    assert_eq!(outcomes(cast), ["Use Door: no answer", "Cast a spell: done"]);
}

#[test]
fn a_second_use_takes_the_door_over() {
    let story = inn().ask_to_use(DOOR).motion(DOOR, "On").use_done().at(15.0).ask_to_use(DOOR).motion(DOOR, "Off");
    let report = Report::of(&story.use_done().replay());
    let [opening, closing] = [1, 2].map(|index| report.interactions.get(index).unwrap());
    assert_eq!((&opening.outcome, &closing.outcome), (&Outcome::Opened, &Outcome::Closed));
    assert!(opening.end < closing.start);
}

#[test]
fn a_teleport_runs_from_the_recall_to_the_end_of_portal_space() {
    let story = inn().client("TeleToLifestone", json!({})).at(25.0).server("PlayerTeleport", json!({}));
    let story = story.position(PLAYER, spot(10.0, 20.0, 0.0)).set_state(PLAYER, 0x0040_4410);
    let story = story.at(30.0).client("LoginComplete", json!({})).after(0.5).set_state(PLAYER, 0x0040_0408);

    let report = Report::of(&story.replay());

    let recall = report.interactions.get(1).unwrap();
    assert_eq!((recall.kind(), &recall.outcome, recall.steps.len()), ("teleport", &Outcome::Arrived, 6));
    assert_eq!(steps(recall)[2], "15.00 UpdatePosition for Traveller: 0xA9B40021 [10.0 20.0 94.0]");
    assert_eq!(outcomes(inn().server("PlayerTeleport", json!({})).at(100.0)), ["Teleport: never ends"]);
}

#[test]
fn appraisals_and_item_moves_are_paired_by_their_items() {
    let story = inn()
        .client("IdentifyObject", json!({"guid": DOOR}))
        .client("IdentifyObject", json!({"guid": KEY}))
        .client("PutItemInContainer", json!({"guid": KEY, "container": CHEST}))
        .client("DropItem", json!({"guid": DOOR}))
        .after(0.1)
        .server("IdentifyObjectResponse", json!({"guid": KEY, "success": true}))
        .server("CommunicationTransientString", json!({"text": "Not that!"}))
        .server("InventoryServerSaveFailed", json!({"guid": DOOR}))
        .server("InventoryPutObjInContainer", json!({"guid": KEY, "container": CHEST}))
        .at(20.0);
    let expected =
        ["Appraise Door: no answer", "Appraise Key: done", "Move Key to Chest: done", "Drop Door: refused: Not that!"];
    assert_eq!(outcomes(story), expected);
}

/// Analyses a capture in small steps while it loads, with a report held all the while.
fn piecemeal(source: &Source, budget: usize) -> Report {
    let (mut replay, mut analysis) = (Replay::empty(Schema::builtin(), Assets::stand_ins()), Analysis::new(None));
    let mut report = Report::default();
    for batch in Reader::open(source, Keep::Messages).unwrap() {
        replay.append(batch.unwrap());
        while analysis.advance(&replay, budget) {}
        report = analysis.report();
    }
    report
}

#[test]
fn the_result_does_not_depend_on_the_steps_taken_and_can_be_read_on_the_way() {
    let story = inn().use_object_as_retail(DOOR).at(50.0).ask_to_use(CHEST).at(200.0).motion(KEY, "On");
    let mut analysis = Analysis::new(None);
    let (replay, mut early) = (story.clone().replay(), Vec::new());
    while analysis.advance(&replay, 1) {
        early.extend(analysis.report().interactions.get(1).map(|door| door.outcome.clone()));
    }
    early.dedup();
    assert_eq!(early, [Outcome::Waiting, Outcome::Opened]);
    assert_eq!(analysis.report(), Report::of(&replay));
    assert_eq!(piecemeal(&story.source(), 1), Report::of(&replay));
}

/// The kinds of its findings, and the outcomes of its interactions.
fn verdict_on(source: &Source) -> (Vec<&'static str>, Vec<Outcome>) {
    let report = piecemeal(source, usize::MAX);
    let kinds = report.findings.iter().map(|it| it.kind.as_str()).collect();
    (kinds, requests(&report).map(|it| it.outcome.clone()).collect())
}

#[test]
fn nothing_is_unanswered_where_the_servers_side_was_not_recorded() {
    let mut conversation =
        inn().use_object(DOOR).at(12.0).client("IdentifyObject", json!({"guid": KEY})).conversation();
    conversation.acknowledge(seconds(100.0), ToServer);
    conversation.datagrams.retain(|sent| sent.source == Conversation::CLIENT);

    let handling = verdict_on(&Source::memory("half.pcap", pcap_of(conversation)));

    assert_eq!(handling, (vec!["missing-side"], vec![Outcome::Unrecorded; 2]));
}

#[test]
#[ignore = "needs the corpus"]
fn a_capture_of_one_direction_has_one_finding() {
    let (kinds, _) = verdict_on(&Source::new(corpus("cases/sessions/one-direction.pcapng")));

    assert_eq!(kinds, ["missing-side"]);
}

#[test]
fn sessions_that_ended_batches_ago_are_settled_too() {
    const CLIENTS: u32 = 1500;
    let source = Source::memory("many.pcap", pcap_of(inn().ask_to_use(DOOR).at(20.0).told_by_many(CLIENTS)));
    let batches = Reader::open(&source, Keep::Messages).unwrap().map(Result::unwrap).filter(|batch| !batch.is_last);
    let told = Vec::from_iter(batches.filter_map(|batch| Some(batch.sessions.first()?.id)));
    assert!(told.first() < told.last(), "a batch tells only of the sessions that have changed: {told:?}");

    let report = piecemeal(&source, usize::MAX);

    assert_eq!(report.count(Severity::Warning), u64::from(CLIENTS));
    assert!(requests(&report).all(|it| it.outcome == Outcome::NoAnswer));
}

#[test]
#[ignore = "needs the corpus"]
fn retail_answers_every_use_and_its_doors_close_after_30_seconds() {
    let path = corpus("captures/retail-academy.pcap");
    let replay = Replay::open(&path).unwrap();
    let report = Report::of(&replay);
    let uses = || report.interactions.iter().filter(|it| it.kind() == "use");
    assert!(uses().all(|it| it.outcome.tone() == Tone::Good && steps(it).iter().any(|step| step.ends_with("UseDone"))));

    let doors = Filter::parse("type == Use && entity.flags has Door", replay.schema()).unwrap();
    let doors: Vec<_> =
        uses().filter(|it| doors.on(&replay).interaction(it) && it.outcome == Outcome::Opened).collect();
    let closed =
        doors.iter().filter(|door| door.steps.iter().any(|step| step.text.ends_with("30.0 s after it opened")));
    assert_eq!(doors.len(), 9);
    assert_eq!(closed.map(|door| door.entity.unwrap().0).collect::<Vec<_>>(), [0x7730_3033, 0x7730_3032, 0x7730_3053]);
    assert_eq!(report.interactions.iter().filter(|it| it.outcome == Outcome::Arrived).count(), 4);
    assert!(piecemeal(&Source::new(&path), 777) == report);
}

#[test]
#[ignore = "needs the corpus"]
fn the_locked_door_reads_as_refused() {
    let report = Report::of(&Replay::open(corpus("captures/door-use.pcap")).unwrap());
    let outcomes: Vec<_> = requests(&report).map(|it| it.outcome.to_string()).collect();
    assert_eq!(outcomes, ["arrived", "opened", "refused: The door is locked!", "opened"]);
}
