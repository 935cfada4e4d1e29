use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::analysis::Summarizer;
use crate::protocol::FieldNode;
use crate::testing::{DOOR, Object, PLAYER, Story, corpus, spot};
use crate::types::{CellId, Guid, MessageId, Position};
use crate::world::Replay;

const GATE: Guid = Guid(0x7A9B_4017);
const CHEST: Guid = Guid(0x8000_0020);
const CAPTURES: [&str; 4] = ["retail-academy", "ace-enter-world", "ace-inventory", "door-use"];

fn inn() -> Replay {
    Story::new()
        .door(DOOR)
        .create(Object::door(GATE).set("description.name", "Iron Gate").set("physics.scale", 1.1))
        .create(Object::chest(CHEST).set("description.name", "Chest by the Door").at(spot(90.0, 14.0, 0.0)))
        .at(10.0)
        .use_object(DOOR)
        .at(12.0)
        .ask_to_use(CHEST)
        .at(14.0)
        .ask_to_use(GATE)
        .server("ServerMessage", json!({"text": "Élan’s \"key\"\\\n"}))
        .client("Talk", json!({"text": "@passwd hunter2 hunter3"}))
        .replay()
}

fn recorded(name: &str) -> Replay {
    Replay::open(corpus(&format!("captures/{name}.pcap"))).unwrap()
}

/// The messages that match, on which the replay and the stream must agree.
fn hits(replay: &Replay, filter: &Filter) -> Vec<MessageId> {
    let (matcher, mut stream) = (filter.on(replay), filter.stream(Follow::Nothing));
    stream.set_start(replay.start_clock());
    let type_test = stream.type_test();
    let messages = replay.raw_messages_after(MessageId(0)).filter(|(header, bytes)| {
        let matches = matcher.matches(header, bytes);
        let is_seen = type_test.as_ref().is_none_or(|test| test(header, bytes));
        assert_eq!(is_seen && stream.matches(header, bytes), matches, "{filter:?} on message {}", header.id);
        matches
    });
    messages.map(|(header, _)| header.id).collect()
}

/// Each match as `Type@time`.
fn list(replay: &Replay, text: &str) -> String {
    let filter = Filter::parse(text, replay.schema()).unwrap_or_else(|error| panic!("{}", error.pointed(text)));
    let named = hits(replay, &filter)
        .into_iter()
        .filter_map(|id| replay.raw_message(id))
        .map(|(it, bytes)| format!("{}@{:.0}", replay.schema().identify(it.direction, bytes).name(), it.time));
    named.collect::<Vec<_>>().join(" ")
}

#[test]
fn each_key_selects_its_messages() {
    let replay = inn();
    for (text, expected) in [
        ("type == Use && entity.flags has Door", "Use@10 Use@14"),
        ("TYPE = inventory_useevent AND NOT ENTITY.FLAGS HAS door", "Use@12"),
        ("type == UpdateMotion && entity == 0x7a9b4015", "UpdateMotion@10 UpdateMotion@10 UpdateMotion@40"),
        ("type in (UseDone, Talk) || opcode == 0xF74B", "SetState@10 UseDone@10 Talk@14 SetState@41"),
        ("subtype == 0x36 && entity not in {2056994837 'iron gate'}", "Use@12"),
        ("type == 0x1C7 or type contains player", "CreatePlayer@0 UseDone@10"),
        ("entity.name contains \"gate\"", "CreateObject@0 Use@14"),
        ("entity.wcid == 143 && entity.setup == 0x0200007C", "CreateObject@0 Use@12"),
        ("fields.state has Ethereal", "SetState@10"),
        ("fields.state != 0x1000C", "SetState@41"),
        ("fields.movement.state.forward_command == on", "UpdateMotion@10"),
        ("fields.forward_command in (0x4000000B, 11)", "UpdateMotion@10"),
        ("fields.physics.scale == 1.1 || fields.physics.position.origin.x < 95", "CreateObject@0 CreateObject@0"),
        ("fields.physics.position.origin == [90, 14, 94]", "CreateObject@0"),
        ("fields.movement.target", "UpdateMotion@10"),
        ("type == CreateObject && fields.name contains chest && fields.origin.x > 0", "CreateObject@0"),
        ("direction == c2s && time > 0:11", "Use@12 Use@14 Talk@14"),
        ("time == 10.0604 || time == 10.06 && size > 0", "UseDone@10"),
        ("time >= 2026-01-01T12:00:41Z", "SetState@41"),
        ("time <= msg:1 && index == 1 && session == 1 && frame > 1", "CreatePlayer@0"),
        ("error || unread || type == Unknown", ""),
    ] {
        assert_eq!(list(&replay, text), expected, "{text}");
    }
}

#[test]
fn a_word_searches_types_texts_names_and_ids() {
    let replay = inn();
    for (text, expected) in [
        ("usedo", "UseDone@10"),
        ("Item_UseDone", "UseDone@10"),
        ("iron gate", "CreateObject@0 Use@14"),
        ("éLAN’s", "ServerMessage@14"),
        ("0x80000020", "CreateObject@0 Use@12"),
        ("2147483680", "CreateObject@0 Use@12"),
        ("-2147483616", "CreateObject@0 Use@12"),
        ("0xF74B", "SetState@10 SetState@41"),
        // UseDone is addressed to the player, but is not about the player.
        ("traveller", "CreateObject@0 UpdateMotion@10"),
    ] {
        assert_eq!(list(&replay, text), expected, "{text}");
    }
    assert!(list(&replay, &format!("entity == {PLAYER}")).contains("UseDone"));
}

#[test]
fn a_masked_secret_cannot_be_found() {
    let replay = inn();
    for text in ["hunter2", "fields.text contains hunter"] {
        let filter = Filter::parse(text, replay.schema()).unwrap();
        assert_eq!(hits(&replay, &filter), []);
        assert_eq!(hits(&replay, &filter.with_secrets(Secrets::Shown)).len(), 1);
    }
}

#[test]
fn an_entity_has_the_name_that_it_had_at_the_time() {
    let named = |name, instance| Object::item(CHEST, name).set("physics.instance_stamp", instance);
    let story = Story::new().at(1.0).ask_to_use(CHEST).create(named("Apple", 5)).at(2.0).create(named("Stale", 4));
    let story = story.ask_to_use(CHEST).at(3.0).server("DeleteObject", json!({"guid": CHEST, "instance_stamp": 5}));
    let replay = story.at(4.0).create(named("Pear", 0)).ask_to_use(CHEST).replay();
    assert_eq!(list(&replay, "entity == Apple"), "CreateObject@1 CreateObject@2 Use@2 DeleteObject@3");
    assert_eq!(list(&replay, "entity.name in (Pear, Stale)"), "CreateObject@4 Use@4");
}

#[test]
fn a_stream_knows_when_a_guid_is_free_as_a_replay_does() {
    let named = |name, instance| Object::item(CHEST, name).set("physics.instance_stamp", instance);
    let far = Position { cell: CellId(0xABB4_0021), ..spot(5.0, 5.0, 0.0) };
    let out_of_range = |story: Story| story.position(PLAYER, far);
    let used_up = |story: Story| story.server("InventoryRemoveObject", json!({"guid": CHEST}));

    for frees_the_guid in [&out_of_range as &dyn Fn(Story) -> Story, &used_up] {
        let story = frees_the_guid(Story::new().create(named("Apple", 5)));
        let replay = story.at(40.0).create(named("Pear", 4).set("description.wcid", 2)).ask_to_use(CHEST).replay();

        assert_eq!(list(&replay, "entity.name == Pear"), "CreateObject@40 Use@40");
    }
}

#[test]
fn a_test_of_types_walks_no_message() {
    let schema = Schema::builtin();
    let undecided =
        |text| Filter::parse(text, &schema).unwrap().program.by_type.iter().filter(|it| it.is_none()).count();
    assert_eq!(undecided("type == Use || !(type contains Update)"), 0);
    assert_eq!(undecided("entity.flags has Door && type == Use"), 1);
    assert!(!Filter::parse("fields.guid == 1", &schema).unwrap().program.needs_entities);
}

#[test]
fn a_mistake_is_pointed_at_and_explained() {
    let schema = Schema::builtin();
    for (text, culprit, sentence) in [
        ("type == UpdateMoton", "UpdateMoton", "there is no message type UpdateMoton; did you mean UpdateMotion?"),
        ("tpye == Use", "tpye", "there is no key tpye; did you mean type?"),
        ("guid == 1", "guid", "there is no key guid; did you mean fields.guid?"),
        ("fields.stanse == 1", "fields.stanse", "no message has a field stanse; did you mean stance?"),
        ("fields.state has Etherial", "Etherial", "PhysicsState has no flag Etherial; did you mean Ethereal?"),
        ("entity.flags has Dor", "Dor", "DescriptionFlags has no flag Dor; did you mean Door?"),
        ("fields.sound == Zzz", "Zzz", "Sound has no value Zzz"),
        ("entity == 0xZZ", "0xZZ", "0xZZ is not a whole number; write it in decimal, or in hex with 0x"),
        ("é && (door", "(", "this ( is never closed"),
        ("door)", ")", "this ) closes nothing"),
        ("\"door", "\"door", "this quote is never closed"),
        ("type ==", "", "a value must follow"),
        ("a & b", "&", "write && for and; to test a flag, write has"),
        ("size", "size", "size needs a comparison; to search for the word, write \"size\""),
    ] {
        let error = Filter::parse(text, &schema).unwrap_err();
        assert_eq!((&text[error.range.clone()], error.text.as_str()), (culprit, sentence));
    }
    let pointed = Filter::parse("é && (", &schema).unwrap_err().pointed("é && (");
    assert_eq!(pointed, "column 7 of the filter: a test or a word must follow\n  é && (\n        ^");
}

#[test]
fn size_and_depth_are_bounded() {
    for (piece, times, limit) in
        [("(", 65, "64 deep"), ("!", 5000, "64 deep"), ("error ", 257, "256"), ("!", 99_999, "10000")]
    {
        let error = Filter::parse(&format!("{} a", piece.repeat(times)), &Schema::builtin()).unwrap_err();
        assert!(error.text.contains(limit), "{error}");
    }
}

#[test]
fn completion_offers_what_can_stand_at_the_caret() {
    for (typed, completed) in [
        ("ty^", "type"),
        ("door && entity.fl^", "door && entity.flags"),
        ("type ^", "type =="),
        ("type == updatemo^xyz || a", "type == UpdateMotion || a"),
        ("type not in (Use, used^)", "type not in (Use, UseDone)"),
        ("type == Item_UseD^", "type == Item_UseDone"),
        ("fields.forward_c^", "fields.state.forward_command"),
        ("fields.state has eth^", "fields.state has Ethereal"),
        ("entity.flags has do^", "entity.flags has Door"),
        ("direction == ^", "direction == c2s"),
        ("type == Use ^", "type == Use &&"),
    ] {
        let mut text = typed.replace('^', "");
        let Completion { range, candidates } = complete(&text, typed.find('^').unwrap(), &Schema::builtin());
        text.replace_range(range, &candidates[0].text);
        assert_eq!(text, completed);
    }
    assert_eq!(complete("\"ty", 3, &Schema::builtin()).candidates, []);
}

/// Tries "filter by this" on each field path of each type, with the first `most` values that it has.
fn check_filter_by(replay: &Replay, most: usize) -> usize {
    let mut tried = rustc_hash::FxHashMap::<_, Vec<String>>::default();
    for (header, bytes) in replay.raw_messages_after(MessageId(0)) {
        let message = replay.schema().identify(header.direction, bytes);
        let tree = message.tree(Secrets::Masked);
        let mut nodes: Vec<&FieldNode> = vec![&tree.root];
        while let Some(node) = nodes.pop() {
            nodes.extend(&node.children);
            let (text, observed) =
                (filter_by(&message, node), tried.entry((message.code, node.path.clone())).or_default());
            if observed.len() < most && !observed.contains(&text) {
                let filter = Filter::parse(&text, replay.schema()).unwrap_or_else(|it| panic!("{}", it.pointed(&text)));
                assert!(filter.on(replay).matches(&header, bytes), "{text} misses message {}", header.id);
                observed.push(text);
            }
        }
    }
    tried.values().map(Vec::len).sum()
}

#[test]
fn the_filter_for_a_field_matches_its_own_message() {
    assert!(check_filter_by(&inn(), 1) > 50);
}

#[test]
#[ignore = "needs the corpus"]
fn the_filter_for_a_recorded_field_matches_its_own_message() {
    assert!(CAPTURES.iter().map(|name| check_filter_by(&recorded(name), 2)).sum::<usize>() > 2000);
}

#[test]
#[ignore = "needs the corpus"]
fn recorded_door_uses_are_found_by_flag_and_a_stream_agrees_with_a_replay() {
    let uses = list(&recorded("retail-academy"), "type == Use && entity.flags has Door");
    assert!(["Use@439", "Use@529", "Use@807"].iter().all(|known| uses.contains(known)), "{uses}");
    let replays = CAPTURES.map(recorded);
    for text in ["entity.name contains e", "entity.wcid > 300", "entity.flags has Attackable"] {
        assert!(
            replays.iter().flat_map(|replay| hits(replay, &Filter::parse(text, replay.schema()).unwrap())).count()
                > 500
        );
    }
}

#[test]
fn a_summary_gives_the_entity_and_the_telling_fields() {
    let replay = inn();
    let summarizer = Summarizer::new(replay.schema());
    for (text, entity, summary) in [
        ("type == CreateObject && entity == Door", Some(DOOR), "Off, 0xA9B40021 [100.0 14.0 94.0]"),
        ("fields.movement.target", Some(PLAYER), "TurnToObject, target Door"),
        ("fields.forward_command == On", Some(DOOR), "On"),
        ("type == SetState", Some(DOOR), "+Ethereal"),
        ("type == UseDone", None, "no error"),
        ("type == Talk", None, "\"@passwd ***************\""),
    ] {
        let first = hits(&replay, &Filter::parse(text, replay.schema()).unwrap())[0];
        let (header, bytes) = replay.raw_message(first).unwrap();
        let found = summarizer.summarize(&replay, &header, bytes);
        assert_eq!((found.entity, found.text.as_str()), (entity, summary));
    }
}

#[test]
fn no_text_makes_the_parser_completion_or_matching_panic() {
    let replay = inn();
    let pieces = "type entity entity.name fields. fields.state fields.origin.x fields.text time error == != < has in not \
                  contains ( ) , && || ! \" ' \\u{ \\ [ ] Use 0x 0xF74B -1 1e99 NaN 7:18.9 23:59:59 9999-01-01T00:00:00 é İ .";
    let piece =
        (prop::sample::select(pieces.split(' ').collect::<Vec<_>>()), prop::sample::select(&["", " ", " "][..]));
    let rng = prop::test_runner::TestRng::deterministic_rng(prop::test_runner::RngAlgorithm::ChaCha);
    let mut runner = prop::test_runner::TestRunner::new_with_rng(
        ProptestConfig { failure_persistence: None, ..ProptestConfig::with_cases(400) },
        rng,
    );
    let outcome = runner.run(&(prop::collection::vec(piece, 0..7), 0..40usize), |(pieces, caret)| {
        let text: String = pieces.into_iter().flat_map(<[&str; 2]>::from).collect();
        prop_assert!(text.get(complete(&text, caret, replay.schema()).range).is_some());
        match Filter::parse(&text, replay.schema()) {
            Ok(filter) => drop(hits(&replay, &filter)),
            Err(error) => prop_assert!(text.get(error.range).is_some()),
        }
        Ok(())
    });
    outcome.unwrap();
}
