//! The checkpoints must never show: a state is the same whatever was asked before.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::DRUDGE;
use crate::assets::Assets;
use crate::ingest::Reader;
use crate::testing::{DOOR, Object, PLAYER, Story, seconds, spot};
use crate::transport::Keep;
use crate::types::{Cursor, MessageId, Time};
use crate::world::{Replay, Session};

/// All that is drawn and simulated. Debug text tells every two floats apart, even 0 and -0, so it compares bits.
fn moment(session: Session<'_>, cursor: Cursor) -> (Vec<crate::EntityState>, String) {
    let scene = session.scene_in_play(cursor);
    let simulated =
        scene.iter().map(|it| (it.transform, session.simulated_at(it.guid, cursor), session.drift_at(it.guid, cursor)));
    let text = format!("{:?}", Vec::from_iter(simulated));
    (scene, text)
}

/// One thing that the server does, and the pause before it.
fn busy_story(deeds: &[(u8, u16)]) -> Story {
    // The drudge's places are in line with the door, so that it runs into the leaf.
    let start = Story::new().door(DOOR).create(Object::creature(DRUDGE, "Drudge"));
    deeds.iter().fold(start, |story, &(deed, pause)| {
        let (story, place) = (
            story.after(f64::from(pause % 4) * f64::from(pause) / 1000.0),
            spot(99.5 + f32::from(pause % 3) / 2.0, 10.0 + f32::from(pause % 7), 0.0),
        );
        match deed {
            0 | 1 => story.motion(DOOR, ["On", "Off"][usize::from(deed)]),
            2 => story.set_state(DOOR, 0x0001_0008 | u32::from(pause & 4)),
            3 => story.motion(DRUDGE, ["Ready", "WalkForward", "Wave", "Crouch"][usize::from(pause % 4)]),
            4 => story.move_to(DRUDGE, place),
            5 => story.turn_to(DRUDGE, PLAYER),
            6 => story.set_state(DRUDGE, 0x408),
            7 if pause % 8 == 0 => story.delete(DOOR).door(DOOR),
            8 if pause % 4 == 0 => story.velocity(DRUDGE, [0.0, 1.0, 4.0]),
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
        let scene = |replay: &Replay, time: f64| moment(replay.main_session(), replay.cursor_at(seconds(time)));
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
        let assets = Assets::stand_ins();
        let [mut played, mut jumped] = [(); 2].map(|()| busy_story(&deeds).replay());
        played.set_assets(assets.clone());
        let mut cursor = played.cursor_at(Time::ZERO);

        for step in steps {
            // One time in ten it steps to the next message, which can have the same time.
            let next = played.cursor_after(MessageId(cursor.message.0 + 1)).filter(|_| step > 0.51);
            cursor = next.unwrap_or_else(|| played.cursor_at(cursor.time + seconds(step)));
            jumped.set_assets(assets.clone());
            prop_assert_eq!(moment(played.main_session(), cursor), moment(jumped.main_session(), cursor));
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
            moment(growing.main_session(), growing.cursor_at(growing.end()));
        }
        reader.set_following(false);
        reader.for_each(|batch| growing.append(batch.unwrap()));

        let whole = Replay::load(&source, growing.schema().clone(), assets).unwrap();
        for time in ends.into_iter().rev() {
            let [grown, loaded] = [&growing, &whole].map(|replay| moment(replay.main_session(), replay.cursor_at(time)));
            prop_assert_eq!(grown, loaded);
        }
    }
}
