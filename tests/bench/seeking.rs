//! What scrubbing costs: a random seek, and the window's own work for a frame.

use std::cell::RefCell;
use std::hint::black_box;
use std::time::Duration;

use anyhow::ensure;

use super::Target::AtMost;
use super::inputs::{CROWD, Inputs, R};
use super::{compare, median, timed};
use crate::assets::Assets;
use crate::capture::Source;
use crate::testing::{DOOR, Story};
use crate::types::{Cursor, MessageId};
use crate::viewer::Headless;
use crate::world::Replay;

const SEEKS: u32 = 3000;
const BATCHES: u32 = 9;

/// Numbers below `limit` in no useful order, the same on every run.
fn scattered(limit: u32, salt: u32) -> impl Iterator<Item = u32> {
    (0..SEEKS).map(move |n| crc32fast::hash(&[n.to_le_bytes(), salt.to_le_bytes()].concat()) % limit)
}

fn seek(replay: &Replay, cursor: Cursor) {
    for entity in replay.main_session().scene_at(cursor) {
        black_box(entity.pose());
    }
}

fn mean_seek(replay: &Replay, messages: impl Iterator<Item = u32>) -> Duration {
    let times = Vec::from_iter(messages.filter_map(|before| Some(replay.cursor_after(MessageId(before + 1))?.time)));
    timed(|| times.iter().for_each(|&time| seek(replay, replay.cursor_at(time)))) / times.len() as u32
}

/// The median of several batches each, taken in turns so that both meet the same load on the machine.
fn in_turns(batches: [&dyn Fn(u32) -> Duration; 2]) -> [Duration; 2] {
    let times = Vec::from_iter((0..BATCHES).map(|salt| batches.map(|batch| batch(salt))));
    [0, 1].map(|side| median(times.iter().map(|pair| pair[side]).collect()))
}

/// What the window does in the background once a capture is open.
fn lay_checkpoints(replay: &Replay) -> Duration {
    let session = replay.main_session();
    timed(|| session.checkpoint_marks().into_iter().for_each(|(guid, cursor)| _ = session.entity_at(guid, cursor)))
}

pub(super) fn seeks(inputs: &Inputs) -> anyhow::Result<()> {
    let (mut small, mut large) = (Replay::open(inputs.grown(R, 1)?)?, Replay::open(inputs.grown(R, 1000)?)?);
    let round = small.message_count();
    let rounds = large.message_count() / round;
    let far =
        |salt| scattered(round, salt).zip(scattered(rounds, !salt)).map(|(message, which)| which * round + message);
    let first_visit = |replay: &mut Replay, messages: &mut dyn Iterator<Item = u32>| {
        let mut visit = |message| {
            replay.set_assets(replay.assets().clone());
            mean_seek(replay, [message].into_iter())
        };
        messages.take(300).map(&mut visit).sum::<Duration>() / 300
    };
    let cold = [first_visit(&mut large, &mut far(1)), first_visit(&mut small, &mut scattered(round, 1))];
    compare(
        "a seek in R at 1 GB, with no checkpoint laid",
        cold[0],
        ("the same point of one round", cold[1]),
        AtMost(2.0),
    );
    let laying = [&large, &small].map(lay_checkpoints)[0];
    let warm = in_turns([&|salt| mean_seek(&large, far(salt)), &|salt| mean_seek(&small, scattered(round, salt))]);
    let work = format!("a seek in R at 1 GB, with checkpoints (laid in {laying:.1?})");
    compare(&work, warm[0], ("the same point of one round", warm[1]), AtMost(2.0));

    let [many, few] = [1_000_000, 1000].map(|commands| {
        let swing = |story: Story, n: u32| story.after(0.7).motion(DOOR, ["On", "Off"][n as usize % 2]);
        let source = (0..commands).fold(Story::new().door(DOOR), swing).source();
        let replay = Replay::load(&source, crate::protocol::Schema::builtin(), Assets::stand_ins())?;
        let laying = lay_checkpoints(&replay);
        anyhow::Ok((move |salt| mean_seek(&replay, scattered(commands, salt)), laying))
    });
    let (many, few) = (many?, few?);
    let work = format!("a seek in a door's million commands (checkpoints laid in {:.1?})", many.1);
    let [many, few] = in_turns([&many.0, &few.0]);
    compare(&work, many, ("a thousand commands", few), AtMost(2.0));
    Ok(())
}

pub(super) fn frames(inputs: &Inputs) -> anyhow::Result<()> {
    let [large, small] = [1000, 1].map(|megabytes| {
        let window = Headless::playing(Source::new(inputs.crowded(megabytes)?), 50.0)?;
        ensure!(window.entities_in_scene() > CROWD as usize, "the crowd is not in the scene");
        Ok(RefCell::new(window))
    });
    let (large, small) = (large?, small?);
    let frames = |window: &RefCell<Headless>| median((0..60).map(|_| timed(|| window.borrow_mut().frame())).collect());
    let [large, small] = in_turns([&|_| frames(&large), &|_| frames(&small)]);
    let work = "a frame of the window, 200 walking, in R at 1 GB";
    compare(work, large, ("one round", small), AtMost(2.0));
    compare(work, large, ("a 60 Hz frame", Duration::from_secs(1) / 60), AtMost(0.25));
    Ok(())
}
