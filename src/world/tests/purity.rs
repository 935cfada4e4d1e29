//! The checkpoints must never show: a state is the same whatever was asked before.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::DRUDGE;
use crate::assets::Assets;
use crate::ingest::Reader;
use crate::testing::{DOOR, Object, PLAYER, Story, seconds, spot};
use crate::transport::Keep;
use crate::world::Replay;

/// One thing that the server does, and the pause before it.
fn busy_story(deeds: &[(u8, u16)]) -> Story {
    let start = Story::new().door(DOOR).create(Object::creature(DRUDGE, "Drudge"));
    deeds.iter().fold(start, |story, &(deed, pause)| {
        let (story, place) =
            (story.after(f64::from(pause % 4) * f64::from(pause) / 1000.0), spot(f32::from(pause % 9), 5.0, 0.0));
        match deed {
            0 | 1 => story.motion(DOOR, ["On", "Off"][usize::from(deed)]),
            2 => story.set_state(DOOR, 0x0001_0008 | u32::from(pause & 4)),
            3 => story.motion(DRUDGE, ["Ready", "WalkForward", "Wave", "Crouch"][usize::from(pause % 4)]),
            4 => story.move_to(DRUDGE, place),
            5 => story.turn_to(DRUDGE, PLAYER),
            6 => story.set_state(DRUDGE, 0x408),
            7 if pause % 8 == 0 => story.delete(DOOR).door(DOOR),
            _ => story.position(DRUDGE, place),
        }
    })
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_state_does_not_depend_on_earlier_questions(
        deeds in prop::collection::vec((0..10u8, 0..600u16), 60..160),
        times in prop::collection::vec(0.0..70.0, 2..30),
    ) {
        let mut replay = busy_story(&deeds).replay();
        let assets = Assets::stand_ins();
        let scene = |replay: &Replay, time: f64| replay.main_session().scene_at(replay.cursor_at(seconds(time)));
        replay.set_assets(assets.clone());

        let wandering: Vec<_> = times.iter().map(|&time| scene(&replay, time)).collect();

        for (&time, wandering) in times.iter().zip(wandering) {
            replay.set_assets(assets.clone());
            prop_assert_eq!(scene(&replay, time), wandering);
        }
    }

    #[test]
    fn playback_gives_the_scenes_of_direct_jumps(
        deeds in prop::collection::vec((0..10u8, 0..600u16), 60..160),
        steps in prop::collection::vec(-0.3..0.6, 200),
    ) {
        let (replay, mut time) = (busy_story(&deeds).replay(), 0.0);
        let session = replay.main_session();

        for step in steps {
            time += step;
            let cursor = replay.cursor_at(seconds(time));
            prop_assert_eq!(session.scene_in_play(cursor), session.scene_at(cursor));
        }
    }

    #[test]
    fn looking_at_a_capture_while_it_grows_leaves_no_trace(deeds in prop::collection::vec((0..10u8, 0..600u16), 60..120)) {
        let (bytes, file) = (busy_story(&deeds).pcap(), tempfile::NamedTempFile::new().unwrap());
        let (assets, source) = (Assets::stand_ins(), crate::capture::Source::new(file.path()));
        let mut growing = Replay::empty(crate::protocol::Schema::builtin(), assets.clone());
        let mut reader = Reader::open(&source, Keep::Packets).unwrap();
        reader.set_following(true);
        let mut ends = Vec::new();

        for piece in bytes.chunks(150) {
            std::io::Write::write_all(&mut file.as_file(), piece).unwrap();
            growing.append(reader.next().unwrap().unwrap());
            ends.push(growing.end());
            let (session, cursor) = (growing.main_session(), growing.cursor_at(growing.end()));
            prop_assert_eq!(session.scene_in_play(cursor), session.scene_at(cursor));
        }
        reader.set_following(false);
        reader.for_each(|batch| growing.append(batch.unwrap()));

        let whole = Replay::load(&source, growing.schema().clone(), assets).unwrap();
        for time in ends.into_iter().rev() {
            let [grown, loaded] = [&growing, &whole].map(|replay| replay.main_session().scene_at(replay.cursor_at(time)));
            prop_assert_eq!(grown, loaded);
        }
    }
}
