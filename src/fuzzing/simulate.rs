//! The target for physics: the script of `simulate`, and the collision data that it runs among.

use super::inputs::pieces;
use crate::assets::{GameFiles, build};
use crate::physics::{Scenario, Tick};

/// Steps for all objects together, which keeps one input quick.
const MOST_STEPS: usize = 300;

/// A script, a zero, and DAT records as [`pieces`] with their ids as tags. Each record takes the place of the one
/// with its id in [`build::walled_world`], or is added to it. Counts the ticks in which the subject is blocked.
pub fn simulate(bytes: &[u8]) -> usize {
    let mut halves = bytes.splitn(2, |&byte| byte == 0);
    let text = String::from_utf8_lossy(halves.next().unwrap_or_default());
    let records = halves.next().unwrap_or_default();
    let Ok(scenario) = Scenario::parse(&text) else { return 0 };
    let mut world = build::walled_world(3);
    for (id, record) in pieces(records).take(16) {
        // The world's landblock is 0x0102, and no portal record's id starts like that.
        let file = &mut world[usize::from(id >> 16 == 0x0102)];
        file.retain(|&(known, _)| known != id);
        file.push((id, record.to_vec()));
        file.sort();
    }
    let (_folder, files) = GameFiles::constructed([build::container(1, &world[0]), build::container(2, &world[1])]);
    let run = || -> Vec<Tick> {
        let Ok(run) = scenario.start(&files) else { return Vec::new() };
        let ticks = MOST_STEPS / run.bodies().len();
        run.take(ticks).map_while(Result::ok).collect()
    };

    let ticks = run();
    assert_eq!(ticks, run());
    for state in ticks.iter().flat_map(|tick| tick.others.values().chain([&tick.subject])) {
        assert!(state.origin.iter().chain(&state.rotation).chain(&state.velocity).all(|number| number.is_finite()));
    }
    ticks.iter().filter(|tick| tick.subject.blocked_by.is_some()).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::fuzzing::inputs::piece;

    /// A runner meets the wall and jumps, a creature walks out of the room, and the door closes.
    const SCRIPT: &str = r#"{"duration": 1.5, "objects": [
        {"name": "a", "kind": "player", "cell": "0x0102000A", "origin": [35, 38, 94], "scale": 1, "run_rate": 2},
        {"name": "b", "kind": "creature", "cell": "0x01020100", "origin": [10, 2, 0], "rotation": [1, 0, 0, 0]},
        {"name": "c", "kind": "door", "setup": "0x02000001", "cell": "0x0102000A", "origin": [33, 38, 94]}],
      "commands": [
        {"t": 0, "object": "a", "type": "motion", "command": "RunForward", "speed": 1, "turn": 13, "turn_speed": 0.2},
        {"t": 0, "object": "b", "type": "move_to_object", "target": "a", "flags": 199, "speed": 2, "heading": 9},
        {"t": 0, "object": "c", "type": "motion", "command": "On", "speed": 8},
        {"t": 0.3, "object": "c", "type": "motion", "command": "Off", "speed": 8},
        {"t": 0.8, "object": "a", "type": "jump", "extent": 1},
        {"t": 1, "object": "b", "type": "report", "cell": "0x01020100", "origin": [9, 3, 0]},
        {"t": 1.2, "object": "a", "type": "vector", "velocity": [-9, 2, -3], "omega": [0, 0, 1]}]}"#;

    const AWKWARD_NUMBERS: [f32; 9] = [0.0, -1.0, 1e-30, 0.002, 99.0, 1e30, f32::MAX, f32::INFINITY, f32::NAN];

    #[test]
    fn a_sound_script_reaches_the_sweep() {
        assert!(simulate(SCRIPT.as_bytes()) > 0);
        assert_eq!(simulate(b"{}"), 0);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn any_number_in_a_script_is_run_or_refused(which: Index, number in select(&AWKWARD_NUMBERS[..])) {
            let starts = SCRIPT.match_indices([' ', '[']).map(|(at, _)| at + 1);
            let starts: Vec<_> = starts.filter(|&at| SCRIPT.as_bytes()[at].is_ascii_digit()).collect();
            let (before, after) = SCRIPT.split_at(*which.get(&starts));
            let after = after.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
            simulate(format!("{before}{number:e}{after}").as_bytes());
        }

        #[test]
        fn any_number_in_a_record_is_run_or_refused(which: Index, at: Index, number in select(&AWKWARD_NUMBERS[..])) {
            let mut records = build::walled_world(3).concat();
            records.retain(|(id, _)| matches!(id >> 24, 0x01..=0x03 | 0x0D));
            let (id, mut record) = which.get(&records).clone();
            let at = at.index(record.len() - 3);
            record[at..at + 4].copy_from_slice(&number.to_le_bytes());
            simulate(&[SCRIPT.as_bytes(), &[0], &piece(id, &record)].concat());
        }
    }
}
