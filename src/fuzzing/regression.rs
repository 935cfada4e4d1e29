//! The target for the text files of `check`, `diff` and `pose`.

use super::exercise::play;
use super::inputs::STAND_INS;
use crate::assets::stand_in;
use crate::capture::Source;
use crate::motion::{Script, Sequencer};
use crate::protocol::Schema;
use crate::regression::{Decoder, RegressionJob};
use crate::types::{DescriptionFlags, ItemType, Time};

/// After a first byte that chooses, a baseline, expectations, a decoder's lines or a pose script. The first three
/// are checked against a sample. Counts 1 for input that is not refused.
pub fn regression(bytes: &[u8]) -> usize {
    let Some((&choice, bytes)) = bytes.split_first() else { return 0 };
    let Some(name) = ["a.baseline.ron", "a.expect.ron", "lines"].get(usize::from(choice % 4)) else {
        let Ok(script) = Script::parse("input", &String::from_utf8_lossy(bytes)) else { return 0 };
        let rig = stand_in::rig(DescriptionFlags::PLAYER, ItemType::default());
        play(&mut Sequencer::start(rig, Time::ZERO), script.commands);
        return 1;
    };
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::fs::write(path("a"), include_bytes!("../../captures/hook-door.pcap")).unwrap();
    std::fs::write(path(name), bytes).unwrap();
    let decoder = |program| Decoder { schema: Schema::builtin(), program };
    let job = RegressionJob {
        decoder: decoder(None),
        assets: STAND_INS.clone(),
        baselines: None,
        strict: false,
        options: vec![],
    };
    let report = if *name == "lines" {
        // `sh -c` takes the capture's path as `$0`, and passes over it.
        let program = format!("sh -c 'cat \"$1\"' {{}} '{}'", path(name).display()).parse().ok();
        job.diff(&decoder(program), &Source::new(path("a")))
    } else {
        job.check(&Source::new(path("a")))
    };
    report.map(|report| (report.to_string(), serde_json::to_string(&report).unwrap())).map_or(0, |_| 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_regression_target_tells_sound_input_from_bad() {
        let sound: [&[u8]; 4] = [
            include_bytes!("../../captures/hook-door.pcap.baseline.ron"),
            include_bytes!("../../captures/hook-door.pcap.expect.ron"),
            br#"{"frame": 5, "slot": 0}"#,
            br#"{"t": 1, "command": "Wave"}"#,
        ];
        // A decoder's lines come by way of `sh`.
        for (choice, text) in (0..).zip(sound).filter(|&(choice, _)| cfg!(unix) || choice != 2) {
            assert_eq!((regression(&[&[choice], text].concat()), regression(&[choice, b'?'])), (1, 0), "{choice}");
        }
    }
}
