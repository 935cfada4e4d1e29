//! The findings about a client that is left waiting, and the captures that must not give one.

use super::*;
use crate::types::Direction;

const HIDDEN: u32 = 0x0040_4410;
const VISIBLE: u32 = 0x0040_0408;

/// The kind and text of each warning, other than those about packets.
fn warnings_of(source: &Source) -> Vec<String> {
    let report = piecemeal(source, usize::MAX);
    let about_requests = |kind: &str| ["unanswered", "unfinished", "stays"].iter().any(|it| kind.starts_with(it));
    let warnings = report.findings.iter().filter(|it| it.severity > Severity::Note && about_requests(it.kind.as_str()));
    warnings.map(|it| format!("{}: {}", it.kind, it.text)).collect()
}

#[track_caller]
fn warns(story: Story, start: &str) {
    let warnings = warnings_of(&story.at(300.0).source());
    assert!(matches!(&warnings[..], [only] if only.starts_with(start)), "{warnings:?}");
}

#[track_caller]
fn is_quiet(story: Story) {
    assert_eq!(warnings_of(&story.source()), [""; 0]);
}

fn teleported() -> Story {
    teleport(inn())
}

fn teleport(story: Story) -> Story {
    story
        .server("PlayerTeleport", json!({}))
        .set_state(PLAYER, HIDDEN)
        .position(PLAYER, spot(20.0, 20.0, 0.0))
        .after(3.0)
}

fn arrive(story: Story) -> Story {
    story.client("LoginComplete", json!({})).after(0.1).set_state(PLAYER, VISIBLE)
}

fn entering() -> Story {
    Story::default().at(1.0).client("CharacterEnterWorld", json!({"guid": PLAYER})).after(0.1)
}

#[test]
fn every_request_that_leaves_a_client_waiting_warns_if_it_is_ignored() {
    for (request, title) in [
        ("IdentifyObject", "Appraise Key"),
        ("DropItem", "Drop Key"),
        ("GetAndWieldItem", "Wield Key"),
        ("CastTargetedSpell", "Cast a spell on Key"),
        ("TargetedMeleeAttack", "Attack Key"),
        ("Buy", "Buy from Key"),
        ("Sell", "Sell to Key"),
        ("CharacterLogOff", "Log out"),
        ("CharacterEnterWorld", "Enter the world"),
    ] {
        let asked = inn().client(request, json!({"guid": KEY}));

        warns(asked.clone(), &format!("unanswered-request: {title} gets no answer in "));
        is_quiet(asked);
    }
    warns(inn().client("TeleToLifestone", json!({})), "unanswered-request: Recall gets no answer in 120 s. The recall");
}

#[test]
fn a_request_that_a_client_does_not_wait_for_never_warns() {
    for request in ["RaiseAttribute", "ChangeCombatMode", "AcceptTrade", "IdentifyObject"] {
        is_quiet(inn().client(request, json!({})).at(300.0));
    }
}

#[test]
fn portal_space_names_the_first_message_that_is_missing() {
    let complete = || teleported().client("LoginComplete", json!({})).after(0.1);
    let stale = json!({"guid": PLAYER, "state": VISIBLE, "state_stamp": 1});
    let hidden = || Object::player(PLAYER, "Traveller").set("physics.state", HIDDEN);

    let nowhere = || inn().server("PlayerTeleport", json!({})).set_state(PLAYER, HIDDEN);
    warns(nowhere(), "unfinished-request: Teleport gets no UpdatePosition with the destination in 120 s. So no Login");
    warns(
        nowhere().position(PLAYER, spot(20.0, 20.0, 0.0)).with("position_stamp", 0),
        "unfinished-request: Teleport gets no UpdatePosition with the destination in 120 s, and the client drops the",
    );
    warns(teleported(), "unfinished-request: Teleport gets no LoginComplete from the client in 120 s. It never ends");
    warns(complete(), "unfinished-request: Teleport gets no SetState that clears Hidden in 120 s. It never ends");
    warns(
        complete().server("SetState", stale),
        "unfinished-request: Teleport gets no SetState that clears Hidden in 120 s, and the client drops the SetState",
    );
    warns(
        entering().server("CreatePlayer", json!({"guid": PLAYER})),
        "unfinished-request: Enter the world gets no CreateObject for the player",
    );
    warns(entering().enter(hidden()), "unfinished-request: Enter the world gets no LoginComplete");
    is_quiet(complete().set_state(PLAYER, VISIBLE).at(300.0));
    is_quiet(entering().enter(hidden()).client("LoginComplete", json!({})).set_state(PLAYER, VISIBLE).at(300.0));
}

#[test]
fn a_player_who_is_hidden_outside_a_teleport_and_stays_so_warns() {
    warns(inn().set_state(PLAYER, HIDDEN), "stays-hidden: Traveller gets no SetState that clears Hidden");
    is_quiet(inn().set_state(PLAYER, HIDDEN).after(5.0).set_state(PLAYER, VISIBLE).at(300.0));
    is_quiet(inn().set_state(DOOR, HIDDEN).at(300.0));
}

#[test]
fn a_player_who_is_hidden_just_before_a_teleport_and_stays_so_warns() {
    let early = || inn().set_state(PLAYER, HIDDEN).server("PlayerTeleport", json!({})).after(3.0);

    warns(early().client("LoginComplete", json!({})), "stays-hidden: Traveller gets no SetState that clears Hidden");
    is_quiet(arrive(early()).at(300.0));
}

#[test]
fn a_much_later_request_that_ends_well_does_not_excuse_one_that_hung() {
    let appraise = |story: Story| story.client("IdentifyObject", json!({"guid": KEY})).after(0.1);
    let answer = |story: Story| story.server("IdentifyObjectResponse", json!({"guid": KEY, "success": true}));

    warns(arrive(teleport(teleported().at(70.0))), "unfinished-request: Teleport gets no LoginComplete");
    warns(answer(appraise(appraise(inn()).at(40.0))), "unanswered-request: Appraise Key gets no answer in 30 s");
    is_quiet(answer(appraise(appraise(inn()))).at(300.0));
}

#[test]
fn unusual_teleports_that_end_well_are_quiet() {
    let announced = || inn().server("PlayerTeleport", json!({})).after(0.1);

    // A second teleport in portal space.
    is_quiet(arrive(teleported().server("PlayerTeleport", json!({})).after(3.0)).at(300.0));
    // A server that hides nobody.
    is_quiet(announced().client("LoginComplete", json!({})).at(300.0));
    // A client that is ready before it is hidden.
    is_quiet(
        announced().client("LoginComplete", json!({})).set_state(PLAYER, HIDDEN).set_state(PLAYER, VISIBLE).at(300.0),
    );
    // The player is thrown out, and the client sits at the list of characters.
    is_quiet(teleported().server("CharacterList", json!({})).at(300.0));
    // The capture starts in portal space, or ends there.
    is_quiet(arrive(Story::late().at(1.0)).at(300.0));
    is_quiet(teleported().after(10.0));
}

#[test]
fn a_stuck_cast_counts_the_requests_that_are_refused_behind_it() {
    let cast = |story: Story| story.after(1.0).client("CastUntargetedSpell", json!({}));
    let refused = |story: Story| cast(story).after(0.05).server("UseDone", json!({"error": "YoureTooBusy"}));

    let warnings = warnings_of(&refused(refused(cast(inn()))).at(100.0).source());

    let expected = "unanswered-request: Cast a spell gets no answer in 60 s. The cast never ends, and a client stays \
                    busy until UseDone. The 2 requests after it are refused: YoureTooBusy.";
    assert_eq!(warnings, [expected]);
}

#[test]
fn a_lost_packet_that_could_have_held_the_answer_is_named() {
    let story = inn().client("IdentifyObject", json!({"guid": KEY})).at(10.5);
    let story = story.server("IdentifyObjectResponse", json!({"guid": KEY})).at(12.0).motion(CHEST, "On");
    let mut conversation = story.at(400.0).conversation();
    conversation.datagrams.retain(|sent| sent.time != seconds(10.5));

    let warnings = warnings_of(&Source::memory("lossy.pcap", pcap_of(conversation)));

    assert!(matches!(&warnings[..], [only] if only.contains("could have held the answer")), "{warnings:?}");
}

#[test]
fn an_answer_that_the_recorder_may_have_cut_off_gives_a_note() {
    let story = inn().client("IdentifyObject", json!({"guid": KEY})).at(10.5);
    let story = story.server("IdentifyObjectResponse", json!({"guid": KEY}));
    let until_the_answer = || {
        let mut conversation = story.clone().conversation();
        conversation.datagrams.retain(|sent| sent.time <= seconds(10.5));
        conversation
    };
    let before = pcap_of(until_the_answer()).len();
    let mut conversation = until_the_answer();
    conversation.acknowledge(seconds(100.0), ToServer);
    let whole = pcap_of(conversation);
    // Shortens the last record before the acknowledgement, as a snapshot length does.
    let length = |record: usize| u32::from_le_bytes(whole[record + 8..record + 12].try_into().unwrap());
    let records =
        std::iter::successors(Some(24), |&at| Some(at + 16 + length(at) as usize).filter(|&next| next < before));
    let answer = records.last().unwrap();
    let cut =
        [&whole[..answer + 8], &(length(answer) - 8).to_le_bytes(), &whole[answer + 12..before - 8], &whole[before..]];

    let report = piecemeal(&Source::memory("cut.pcap", cut.concat()), usize::MAX);

    let stuck = report.findings.iter().find(|it| it.kind.as_str() == "unanswered-request").unwrap();
    assert!(stuck.severity == Severity::Note && stuck.text.contains("cut off could have held"), "{stuck:?}");
}

#[test]
fn a_pick_of_messages_gives_a_note_and_no_warning() {
    let schema = Schema::builtin();
    let mut builder = crate::ReplayBuilder::new(schema.clone());
    for (time, sequence, name) in [(1.0, 4, "IdentifyObject"), (50.0, 90, "DropItem"), (200.0, 300, "QueryHealth")] {
        let fields = json!({"guid": KEY, "sequence": sequence});
        builder.push_message(seconds(time), ToServer, &schema.encode(ToServer, name, &fields).unwrap());
        let notice = schema.encode(Direction::ToClient, "ServerMessage", &json!({})).unwrap();
        builder.push_message(seconds(time), Direction::ToClient, &notice);
    }

    let findings = builder.finish().findings();

    let found = Vec::from_iter(findings.iter().map(|it| (it.kind.as_str(), it.severity)));
    assert_eq!(found, [("unanswered-request", Severity::Note); 2]);
}

#[test]
fn without_the_clients_side_its_login_complete_is_not_missed() {
    let whole = teleported().at(200.0).motion(CHEST, "On").replay();
    let mut builder = crate::ReplayBuilder::new(Schema::builtin());
    for message in whole.messages().filter(|it| it.header().direction == Direction::ToClient) {
        builder.push_message(message.header().time, Direction::ToClient, &message.bytes());
    }

    let half = builder.finish();

    assert_eq!(half.findings(), []);
    assert_eq!(half.interactions()[0].outcome, Outcome::EndNotRecorded);
}

#[test]
#[ignore = "needs the corpus"]
fn the_symptoms_of_a_stuck_client_are_named() {
    let warnings = |name: &str| warnings_of(&Source::new(corpus(&format!("cases/{name}.pcap")))).join("\n");

    assert!(
        warnings("symptoms/stuck-in-portal")
            .contains("no LoginComplete from the client in 120 s. It never ends, and the player stays Hidden")
    );
    assert!(
        warnings("symptoms/appraisal-unanswered").starts_with("unanswered-request: Appraise 0x0000001B gets no answer")
    );
    assert!(warnings("symptoms/cast-never-ends").ends_with("The 3 requests after it are refused: YoureTooBusy."));
    let recorded = ["ace-door", "ace-loss", "ace-server-messages", "fellowship", "house-and-trade", "melee"];
    for name in recorded.map(|name| format!("recorded/{name}")).iter().map(String::as_str).chain(["symptoms/control"]) {
        assert_eq!(warnings(name), "", "{name}");
    }
}
