//! The target for `verify`: what a client prints, and the sessions that it is held to.

use super::inputs::{SAMPLE_REPLAY, pieces};
use crate::ReplayBuilder;
use crate::protocol::Schema;
use crate::regression::verify::printed::{judge_answers, judge_log, judge_right_answers};
use crate::types::{Direction, Time};

/// After a first byte that chooses, answers to the sample's probes, a log of its states, or a server's messages as
/// [`pieces`], whose tags are delays in milliseconds. Counts the values that are compared.
pub fn verify(bytes: &[u8]) -> usize {
    let Some((&choice, bytes)) = bytes.split_first() else { return 0 };
    let report = match choice % 3 {
        0 => judge_answers(&SAMPLE_REPLAY, bytes),
        1 => judge_log(&SAMPLE_REPLAY, bytes),
        _ => return verify_session(bytes),
    };
    let Ok(report) = report else { return 0 };
    assert!(!report.to_string().contains(|c: char| c.is_control() && c != '\n'));
    serde_json::to_string(&report).unwrap();
    report.compared as usize
}

/// The right answers must pass. A client with no object then sends the search through every known mistake.
fn verify_session(bytes: &[u8]) -> usize {
    let mut builder = ReplayBuilder::new(Schema::builtin());
    let mut time = Time::ZERO;
    for (delay, message) in pieces(bytes).take(200) {
        time = time + Time(i64::from(delay) * 1_000_000);
        builder.push_message(time, Direction::ToClient, message);
    }
    let replay = builder.finish();
    let right = judge_right_answers(&replay, |_| {}).unwrap();
    assert!(right.differences.is_empty(), "{right}");
    judge_right_answers(&replay, |answer| answer["entities"] = serde_json::Value::Null).unwrap().to_string();
    right.compared as usize
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;
    use crate::fuzzing::inputs::piece;
    use crate::regression::verify::Key;
    use crate::types::MessageId;

    fn sample_messages() -> Vec<Vec<u8>> {
        let messages = SAMPLE_REPLAY.raw_messages_after(MessageId(0));
        messages.filter(|(header, _)| header.direction == Direction::ToClient).map(|it| it.1.to_vec()).collect()
    }

    fn session(messages: &[Vec<u8>]) -> Vec<u8> {
        [2].into_iter().chain(messages.iter().flat_map(|message| piece(600, message))).collect()
    }

    /// The same object as an answer to the first probes, and as a line of a log.
    fn as_both(object: &Value) -> [usize; 2] {
        let answers: String =
            (1..=3).map(|probe| format!("{}\n", json!({"probe": probe, "entities": [object]}))).collect();
        [format!("\0{answers}"), format!("\x01{object}")].map(|text| verify(text.as_bytes()))
    }

    fn awkward_values() -> Vec<Value> {
        let texts = ["", "\u{1b}[2J", "NaN", "-inf", "0x", "|", "99:99", "msg:0"].map(Value::from);
        let numbers = [json!(-1), json!(1e308), json!(-1e308), json!(u64::MAX), json!(null), json!(true)];
        let lists = [json!([]), json!([[]]), json!([1e300, "NaN", 0]), json!([0, 0, 0, 0]), json!([{"origin": 1}])];
        texts.into_iter().chain(numbers).chain(lists).collect()
    }

    #[test]
    fn sound_input_of_each_kind_is_compared() {
        let door = json!({"time": 5, "guid": "0x7A9B4015", "cycle": "Off"});

        assert!(as_both(&door).iter().all(|&compared| compared > 0));
        assert!(verify(&session(&sample_messages())) > 0);
        assert_eq!([verify(b"\0?"), verify(b"\x01?")], [0, 0]);
    }

    #[test]
    fn any_value_for_any_key_is_judged_or_refused() {
        for value in awkward_values() {
            let mut door = json!({"time": 5, "guid": "0x7A9B4015"});
            Key::all().for_each(|key| door[key.name()] = value.clone());
            as_both(&door);
            as_both(&json!({"time": value, "guid": "0x7A9B4015", "cycle": "On"}));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn the_right_answers_pass_for_messages_in_any_order_and_with_any_damage(
            mut messages in vec(select(sample_messages()), 1..60),
            edits in vec(any::<(Index, Index, u8)>(), 0..30),
        ) {
            for (which, at, byte) in edits {
                *at.get_mut(which.get_mut::<Vec<u8>>(&mut messages)) = byte;
            }
            verify(&session(&messages));
        }
    }
}
