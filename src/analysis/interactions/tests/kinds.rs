//! The built-in kinds, and files that add to them.

use super::*;
use crate::testing::format_sample;

const DRUDGE: Guid = Guid(0x8000_0101);
const CORPSE: Guid = Guid(0x8000_0102);

fn listed(replay: &Replay) -> Vec<String> {
    let describe = |it: &Interaction| {
        let names =
            it.steps.iter().filter(|step| !step.is_hook).map(|step| replay.message(step.message).unwrap().name());
        format!("{} {}: {}", it.kind(), it.outcome, Vec::from_iter(names).join(" "))
    };
    replay.interactions().iter().filter(|it| it.kind() != "login").map(describe).collect()
}

fn load(file: &str, text: &str) -> Result<std::sync::Arc<Schema>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(file), text).unwrap();
    Schema::load(folder.path()).map_err(|error| error.to_string())
}

#[test]
fn a_kill_and_its_corpse_are_steps_of_the_attack_and_the_loot_of_the_use() {
    let corpse = Object::item(CORPSE, "Corpse").set("description.description_flags", "Corpse");
    let story = inn().create(Object::creature(DRUDGE, "Drudge")).client("TargetedMeleeAttack", json!({"guid": DRUDGE}));
    let story = story.after(1.0).server("AttackDone", json!({})).after(1.0).server("CombatCommenceAttack", json!({}));
    let story = story.after(1.0).server("KillerNotification", json!({})).motion(DRUDGE, "Dead");
    let story = story.after(4.0).delete(DRUDGE).create(corpse).after(2.0).ask_to_use(CORPSE).after(0.1);
    let loot = Object::item(Guid(0x8000_0103), "Pyreal").set("description.container", CORPSE);
    let story = story.server("ViewContents", json!({"guid": CORPSE})).use_done().after(0.5).create(loot);

    let expected = [
        "attack killed: TargetedMeleeAttack AttackDone CombatCommenceAttack KillerNotification UpdateMotion \
         DeleteObject CreateObject",
        "use opened: Use ViewContents UseDone CreateObject",
    ];
    assert_eq!(listed(&story.replay()), expected);
}

#[test]
fn each_other_kind_runs_from_its_request_to_its_end() {
    let answered =
        |request, answer| listed(&inn().client(request, json!({})).after(0.1).server(answer, json!({})).replay());

    assert_eq!(answered("CharacterLogOff", "CharacterLogOff"), ["logout done: CharacterLogOff CharacterLogOff"]);
    assert_eq!(answered("RaiseSkill", "PrivateUpdateSkill"), ["raise done: RaiseSkill PrivateUpdateSkill"]);
    assert_eq!(answered("ResetTrade", "ResetTrade"), ["trade done: ResetTrade ResetTrade"]);
    assert_eq!(answered("Buy", "UseDone"), ["buy done: Buy UseDone"]);
    assert_eq!(answered("Sell", "UseDone"), ["sell done: Sell UseDone"]);
    assert_eq!(listed(&inn().client("AcceptTrade", json!({})).at(60.0).replay()), ["trade no answer: AcceptTrade"]);
    let peace = inn().client("ChangeCombatMode", json!({})).motion(PLAYER, "Ready");
    assert_eq!(listed(&peace.replay()), ["combat-mode done: ChangeCombatMode UpdateMotion"]);
}

#[test]
fn a_login_starts_at_its_packet() {
    let replay = Story::default().at(0.5).server("AccountBoot", json!({"reason": "wrong password"})).replay();

    let [login] = &replay.interactions()[..] else { panic!() };

    assert_eq!((login.kind(), login.frame, login.answer_time()), ("login", 1, Some(seconds(0.5))));
    assert_eq!(login.outcome, Outcome::Refused("wrong password".into()));
    let picked = Story::default().at(80.0).ask_to_use(DOOR).use_done().replay();
    assert_eq!(picked.interactions()[0].outcome, Outcome::EndNotRecorded);
    assert_eq!(Story::late().at(1.0).motion(DOOR, "On").replay().interactions(), []);
}

#[test]
fn a_file_of_version_1_adds_a_kind_with_its_findings() {
    let schema = Schema::load(format_sample("interactions-v1")).unwrap();
    let story = inn().client("QueryHealth", json!({"guid": DOOR})).client("QueryHealth", json!({"guid": CHEST}));
    let source = story.after(0.1).server("UpdateHealth", json!({"guid": CHEST})).at(60.0).source();

    let replay = Replay::load(&source, schema, Assets::stand_ins()).unwrap();

    assert_eq!(listed(&replay), ["health no answer: QueryHealth", "health done: QueryHealth UpdateHealth"]);
    assert_eq!(
        replay.findings()[0].text,
        "Ask for the health of Door gets no answer in 10 s. The health bar stays empty."
    );
}

#[test]
fn the_built_in_kinds_name_only_what_the_schema_has() {
    let (name, text) = Schema::builtin_files().find(|(name, _)| name == "game.interactions.ron").unwrap();

    // An edited copy is checked strictly.
    let schema = load(&name, &format!("// edited\n{text}")).unwrap();

    let names =
        "login enter-world logout use teleport appraisal item-move combat-mode attack cast buy sell trade raise";
    assert!(schema.interaction_kinds().names().eq(names.split(' ')));
}

#[test]
fn the_built_in_kinds_and_their_exported_copy_bear_with_a_renamed_message() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in Schema::builtin_files() {
        std::fs::write(folder.path().join(name), text.replace("name: \"AttackDone\"", "name: \"Swung\"")).unwrap();
    }

    assert!(Schema::load(folder.path()).is_ok());
}

#[test]
fn a_mistake_in_a_kind_names_its_line_and_cause() {
    for (step, cause) in [
        (r#"message: "UseDon", role: End"#, "the server has no message `UseDon`; did you mean UseDone?"),
        (r#"message: "UseDone", when: ["eror is 0"], role: End"#, "UseDone has no number or text `eror`"),
        (r#"message: "UseDone", when: ["error is Sleepy"], role: End"#, "`Sleepy` is no value of `error`"),
        (r#"message: "UseDone", after: "begun", role: End"#, "no request or step of this kind sets the mark `begun`"),
        (r#"message: "UseDone", after: "asked", within: inf, role: End"#, "it must be from 0 to 3600"),
        (r#"message: "UseDone", target: "error", role: End"#, "`error` of UseDone is no guid"),
        (r#"message: "UseDone""#, "nothing ends the kind `mine`"),
    ] {
        let text =
            format!("(version: 1, kinds: [\n(name: \"mine\", requests: [(message: \"Talk\")], steps: [({step})])])");

        let error = load("mine.interactions.ron", &text).unwrap_err();

        assert!(error.contains("mine.interactions.ron:2:") && error.contains(cause), "{error}");
    }
    assert!(load("mine.interactions.ron", "(version: 2, kinds: ?)").unwrap_err().contains("from a newer acreplay"));
}

#[test]
#[ignore = "needs the corpus"]
fn retail_has_its_attacks_purchases_sale_and_raises() {
    let all = Replay::open(corpus("captures/retail-academy.pcap")).unwrap().interactions();

    let counts = ["attack", "buy", "sell", "raise"].map(|kind| all.iter().filter(|it| it.kind() == kind).count());
    assert_eq!(counts, [20, 8, 1, 11]);
    assert_eq!(all.iter().filter(|it| it.outcome == Outcome::Killed).count(), 9);
    assert!(all.iter().all(|it| it.outcome.tone() != Tone::Bad));
    let door = all.iter().find(|it| it.kind() == "use" && it.entity == Some(Guid(0x7730_3033))).unwrap();
    let delay = |text: &str| door.steps.iter().find(|step| step.text.ends_with(text)).unwrap().delay.seconds();
    assert!((delay("(On)") - 0.150).abs() < 0.001 && (delay("UseDone") - 1.238).abs() < 0.001);
}
