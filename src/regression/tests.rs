use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use tempfile::TempDir;

use super::comparison::DifferenceKind;
use super::*;
use crate::assets::Assets;
use crate::capture::Source;
use crate::protocol::Schema;
use crate::testing::{DOOR, Object, PLAYER, Story, seconds, spot};
use crate::types::{MotionCommand, Position, SessionId};
use crate::world::Replay;

pub(super) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() }
}

fn job() -> RegressionJob {
    let decoder = Decoder { schema: Schema::builtin(), program: None };
    RegressionJob { decoder, assets: Assets::stand_ins(), baselines: None, strict: false, options: Vec::new() }
}

fn door_story() -> Story {
    Story::new().door(DOOR).at(10.0).use_object(DOOR)
}

/// A blessed capture in a folder of its own.
struct Saved {
    folder: TempDir,
    source: Source,
}

impl Saved {
    fn new(story: Story) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("story.pcap");
        std::fs::write(&path, story.pcap()).unwrap();
        job().bless(&Source::new(&path)).unwrap();
        Self { folder, source: Source::new(path) }
    }

    fn read(&self, kind: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(format!("story.pcap.{kind}.ron"))).unwrap()
    }

    fn write(&self, kind: &str, text: impl AsRef<[u8]>) {
        std::fs::write(self.folder.path().join(format!("story.pcap.{kind}.ron")), text).unwrap();
    }

    fn replay(&self, schema: std::sync::Arc<Schema>) -> Replay {
        Replay::load(&self.source, schema, Assets::stand_ins()).unwrap()
    }

    /// Why the expectation fails, or nothing.
    fn judge(&self, expectation: &str) -> String {
        self.write("expect", format!("(version: 1, expect: [{expectation}])"));
        match job().check(&self.source) {
            Ok(mut report) => report.expectations.remove(0).failure.unwrap_or_default(),
            Err(error) => error.to_string(),
        }
    }
}

fn schema_with(old: &str, new: &str) -> std::sync::Arc<Schema> {
    let folder = tempfile::tempdir().unwrap();
    let (name, text) = Schema::builtin_files().find(|(_, text)| text.contains(old)).unwrap();
    std::fs::write(folder.path().join(name), text.replacen(old, new, 1)).unwrap();
    Schema::load(folder.path()).unwrap()
}

#[test]
fn the_window_gets_both_sides_of_a_door_that_no_longer_opens() {
    let saved = Saved::new(door_story());
    let replay = saved.replay(schema_with("S2c(0xF74C)", "S2c(0xF74D)"));
    let by_baseline = Comparison::with_baseline(&saved.source, &replay, None).unwrap();

    for comparison in [by_baseline, Comparison::with_schema(&replay, Schema::builtin()).unwrap()] {
        let [group] = &comparison.groups[..] else { panic!("{:?}", comparison.groups) };
        assert_eq!((group.kind, &*group.message_type, group.count), (DifferenceKind::NewlyFailing, "UpdateMotion", 3));
        assert_eq!(comparison.effects[0].text, "door 0x7A9B4015 no longer opens at 10.040 s");

        let opening = &comparison.messages[1];
        let [old, new] = opening.fields();
        assert_eq!((&old.unwrap()["guid"], new), (&json!(DOOR), Some(json!({}))));
        let after = replay.cursor_after(opening.id.unwrap()).unwrap();
        let cycle_at = |cursor| comparison.old_state(SessionId(1), DOOR, cursor).unwrap().cycle;
        assert_eq!(cycle_at(replay.cursor_at(seconds(10.03))), Some(MotionCommand::OFF));
        assert_eq!(cycle_at(after), Some(MotionCommand::ON));
    }
}

#[test]
fn the_public_check_fails_with_the_report() {
    let saved = Saved::new(door_story());
    check(saved.source.name()).unwrap();

    saved.write("baseline", saved.read("baseline").replace("\"On\"", "\"Off\""));
    let error = check(saved.source.name()).unwrap_err();

    assert!(error.is_difference() && format!("{error:?}").contains("now opens at 10.040 s, where it used to close"));
    assert!(!check("absent.pcap").unwrap_err().is_difference());
}

#[test]
fn two_fields_that_trade_places_are_caught_even_with_equal_values() {
    let replay = Story::new().server("SetState", json!({"guid": DOOR})).replay();
    let stamps = ["(\"instance_stamp\", U16),", "(\"state_stamp\", U16),"];
    let swapped = schema_with(&stamps.join("\n        "), &[stamps[1], stamps[0]].concat());

    let comparison = Comparison::with_schema(&replay, swapped).unwrap();

    assert_eq!(comparison.groups[0].heading(), "moved field: SetState fields.state_stamp");
}

#[test]
fn awkward_values_survive_a_baseline() {
    let nowhere =
        json!({"guid": PLAYER, "cell": "0xA9B40021", "origin": ["NaN", "Infinity", 1e-30], "position_stamp": 9});
    let name = "\"]), // \\u \u{1}\n é";
    let story = Story::new().create(Object::item(DOOR, name).at(Position { origin: [-0.0; 3], ..spot(0.0, 0.0, 0.0) }));
    let saved = Saved::new(story.at(1.0).server("UpdatePosition", nowhere).motion(PLAYER, "0x0999"));
    // With a space in each line, none is skipped for having the same bytes.
    saved.write("baseline", saved.read("baseline").replace("\n(", "\n( "));

    let report = job().check(&saved.source).unwrap();

    assert!(report.has_passed() && saved.read("baseline").contains("NaN,inf"), "{report}");
}

#[test]
fn a_baseline_is_ron_and_loads_after_an_editor() {
    let saved = Saved::new(door_story());
    let text = saved.read("baseline");
    ron::from_str::<ron::Value>(&text).unwrap();

    let commented = text.replace("},", "}, /* a /* nested */ ] */").replace(",{", ", // )\n  {");
    let one_line: String = text.lines().filter(|line| !line.starts_with("//")).collect();
    let forms = [
        format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into_bytes(),
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        commented.replace('\n', "\r\n").into_bytes(),
        one_line.replace(",]", "]").replace(",)", ")").into_bytes(),
        text.replace(",(", ",\n\t(").replace("Entity(", "Entity (").replace("[0xF74C]", "[63308]").into_bytes(),
    ];
    for form in forms {
        saved.write("baseline", form);
        let report = job().check(&saved.source).unwrap();
        assert!(report.has_passed() && report.comparison.compared == report.comparison.total, "{report}");
    }
}

#[test]
fn a_line_that_is_lost_or_doubled_is_one_difference() {
    let saved = Saved::new(door_story());
    let text = saved.read("baseline");
    let lines = Vec::from_iter(text.split_inclusive('\n'));
    let is_message = |line: &str| line.starts_with('(') && line[1..].starts_with(|c: char| c.is_ascii_digit());
    for at in (0..lines.len()).filter(|&at| is_message(lines[at])) {
        for copies in [0, 2] {
            saved.write("baseline", lines[..at].concat() + &lines[at].repeat(copies) + &lines[at + 1..].concat());
            assert_eq!(job().check(&saved.source).unwrap().comparison.differing, 1, "{copies} of {}", lines[at]);
        }
    }
    for at in (0..lines.len()).filter(|&at| lines[at].starts_with(' ')) {
        saved.write("baseline", lines[..at].concat() + &lines[at + 1..].concat());
        assert_eq!(job().check(&saved.source).unwrap().comparison.effects.len(), 1, "without {}", lines[at]);
    }
}

#[test]
fn lines_and_tracks_keep_their_order_across_batches() {
    let crowd = (0..1100).fold(Story::new(), |story, number| story.door(crate::types::Guid(DOOR.0 + number)));
    let saved = Saved::new(crowd);
    let text = saved.read("baseline");
    let guids = text.lines().filter_map(|line| line.strip_prefix("Entity(1,0x7A9B"));
    assert!(guids.clone().is_sorted() && guids.count() == 1100);

    let report = job().check(&saved.source).unwrap();

    assert!(report.has_passed() && report.comparison.compared == report.comparison.total, "{report}");
}

#[test]
fn expectations_hold_a_door_to_its_timing() {
    let saved = Saved::new(door_story());
    let after_use = |steps: &str| saved.judge(&format!("AfterUse(of: 0x7A9B4015, then: [{steps}])"));

    assert_eq!(after_use(r#"Within(0.5, (cycle: "On", has: ["Ethereal"])), Throughout(1, 29, (cycle: "on"))"#), "");
    assert_eq!(after_use(r#"Between(30, 32, (cycle: "Off", lacks: ["Ethereal"]))"#), "");
    let start = "after the Use at 10.000 s (frame";
    for (step, end) in [
        (r#"Within(0.03, (cycle: "On"))"#, "0x7A9B4015 is Off at 10.030 s"),
        (r#"Between(31, 32, (cycle: "Off"))"#, "is Off too soon, already at 41.000 s"),
        (r#"Throughout(1, 31, (cycle: "On"))"#, "is Off at 40.040 s"),
    ] {
        let failure = after_use(step);
        assert!(failure.starts_with(start) && failure.ends_with(end), "{failure}");
    }
    assert_eq!(saved.judge(r#"At(time: 15, entity: "door", is: (cycle: "Off"))"#), "0x7A9B4015 is On");
    assert_eq!(saved.judge(r#"Count(message: "Use", is: 2)"#), "it has 1");
}

#[test]
fn an_expectation_that_matches_nothing_fails() {
    let saved = Saved::new(door_story());
    for expectation in [
        r#"AfterUse(of: 0x7A9B4016, then: [Within(1, (cycle: "On"))])"#,
        r#"AfterUse(of: "Door", when: (cycle: "On"), then: [Within(1, (cycle: "On"))])"#,
        r#"AfterUse(of: "Door", then: [Between(300, 301, (cycle: "On"))])"#,
        r#"At(time: 5, entity: "Gate", is: (cycle: "Off"))"#,
        r#"At(time: 500, entity: "Door", is: (cycle: "Off"))"#,
        r#"Count(message: "Uze", is: 0)"#,
    ] {
        assert!(saved.judge(expectation).starts_with("it matches nothing"), "{expectation}");
    }
    assert!(saved.judge(r#"AfterUse(of: "Door", then: [])"#).starts_with("it says nothing"));
}

#[test]
fn a_mistake_in_an_expectation_is_named_with_its_line() {
    let saved = Saved::new(door_story());
    for (state, cause) in [
        (r#"(cycle: "Open")"#, "no stance or motion command \"Open\""),
        (r#"(has: ["Etherial"])"#, "no flag \"Etherial\""),
        (r#"(cycel: "On")"#, "cycel"),
        ("()", "a state needs"),
    ] {
        let error = saved.judge(&format!("\nAt(time: 1, entity: 5, is: {state})"));
        assert!(error.contains("story.pcap.expect.ron:2:") && error.contains(cause), "{error}");
    }
}

#[test]
fn an_expectation_from_a_use_joins_the_users_own() {
    let saved = Saved::new(door_story());
    let own = "// mine ]\r\n(version: 1, expect: [\r\n    NoUnreadBytes // keep [this]\r\n]) // end ]\r\n";
    saved.write("expect", own);
    let replay = saved.replay(Schema::builtin());
    let session = replay.main_session();

    let added = [(); 2].map(|()| expect_use(&saved.source, session, session.uses()[0]).unwrap());

    let entry = added[0].text.replace('\n', "\r\n");
    let expected = own.replace("Bytes", "Bytes,").replace("\r\n])", &format!("\r\n{entry}])"));
    assert_eq!(std::fs::read_to_string(&added[1].path).unwrap(), expected);
    assert!(
        entry.contains(r#"Within(0.5, (cycle: "On"))"#) && entry.contains(r#"Between(29.5, 30.5, (cycle: "Off"))"#)
    );
    assert!(job().check(&saved.source).unwrap().has_passed());
    let decoder = Decoder { schema: schema_with("S2c(0xF74C)", "S2c(0xF74D)"), program: None };
    assert!(RegressionJob { decoder, ..job() }.check(&saved.source).unwrap().expectations[1].failure.is_some());
}

#[test]
fn a_locked_door_is_expected_to_stay_shut_and_a_broken_file_is_left_alone() {
    let saved = Saved::new(Story::new().door(DOOR).at(10.0).ask_to_use(DOOR).at(20.0));
    let replay = saved.replay(Schema::builtin());
    let add = || expect_use(&saved.source, replay.main_session(), replay.main_session().uses()[0]);

    assert!(add().unwrap().text.contains(r#"Throughout(0, 2, (cycle: "Off", lacks: ["Ethereal"]))"#));
    for text in ["(version: 1, expect: [Oops])", "(version: 2, expect: [])"] {
        saved.write("expect", text);
        assert!(add().is_err());
        assert_eq!(saved.read("expect"), text);
    }
}

#[test]
fn mutated_files_never_panic_and_a_cut_baseline_never_passes() {
    let saved = Saved::new(door_story());
    let baseline = saved.read("baseline").into_bytes();
    let expectations = include_bytes!("../../tests/formats/expectations-v1.ron");
    proptest!(seeded(100), |(at: prop::sample::Index, byte in prop::sample::select(&b"\"/*\\,()[]{}09-e\n\xFF"[..]))| {
        saved.write("expect", expectations);
        saved.write("baseline", &baseline[..at.index(baseline.len() - 1)]);
        prop_assert!(job().check(&saved.source).is_err());
        for (kind, sound) in [("baseline", &baseline[..]), ("expect", expectations)] {
            let mut bytes = sound.to_vec();
            bytes[at.index(sound.len())] = byte;
            saved.write(kind, bytes);
            let _ = job().check(&saved.source).map(|report| report.to_string());
            saved.write(kind, sound);
        }
    });
}
