//! What scrubbing costs: a jump to a random time, and the state, pose and simulated place of everything in the scene there.

use std::hint::black_box;
use std::time::Duration;

use acreplay::bench::{DOOR, Story, drop_checkpoints, drop_simulation, lay_checkpoints};
use acreplay::{MessageId, Replay};

use crate::inputs::{Capture, Inputs, Size, Traffic};
use crate::row::{Figure, Measurement, Row, Target};
use crate::timing::{in_turns, timed};

pub(super) const ROWS: &[Row] = &[
    Row { name: "first-visit", measure: first_visit },
    Row { name: "checkpoints", measure: with_checkpoints },
    Row { name: "long-history", measure: long_history },
];

const TURNS: u32 = 9;
const SEEKS_IN_A_TURN: u32 = 3000;
/// Fewer, because dropping the checkpoints before each takes far longer than the seek.
const FIRST_VISITS_IN_A_TURN: u32 = 33;
const TARGET: Target = Target::AtMost(2.0);

/// Numbers below `limit` in no useful order, the same on every run.
fn scattered(count: u32, limit: u32, seed: u32) -> impl Iterator<Item = u32> {
    (0..count).map(move |n| crc32fast::hash(&[n.to_le_bytes(), seed.to_le_bytes()].concat()) % limit)
}

/// The mean time of a seek to each of these messages, which count from 0.
fn mean_seek(replay: &Replay, messages: &[u32]) -> Duration {
    let cursors =
        messages.iter().map(|index| replay.cursor_after(MessageId(index + 1)).expect("a message of the replay"));
    let times = Vec::from_iter(cursors.map(|cursor| cursor.time));
    let seek = |&time| {
        // All of a short capture's movement fits in the cache, and a long one's does not. So neither side gets to use it.
        drop_simulation(replay);
        timed(|| {
            let session = replay.main_session();
            let cursor = replay.cursor_at(time);
            for entity in session.scene_at(cursor) {
                black_box((entity.pose(), session.simulated_at(entity.guid, cursor)));
            }
        })
    };
    times.iter().map(seek).sum::<Duration>() / times.len() as u32
}

/// A capture of many rounds, and one of a single round.
struct Rounds {
    large: Capture,
    replays: [Replay; 2],
    messages_in_a_round: u32,
    /// How many rounds each replay has.
    rounds: [u32; 2],
}

impl Rounds {
    fn open(inputs: &Inputs) -> anyhow::Result<Self> {
        let large = inputs.capture(Traffic::Retail, Size::Megabytes(1000))?;
        let small = inputs.capture(Traffic::Retail, Size::OneRound)?;
        let replays = [Replay::open(&large.path)?, Replay::open(&small.path)?];
        let [all, messages_in_a_round] = replays.each_ref().map(|replay| replay.messages().count() as u32);
        Ok(Self { large, replays, messages_in_a_round, rounds: [all / messages_in_a_round, 1] })
    }

    /// The same points of a round for both replays, each in any of the replay's rounds.
    fn messages(&self, side: usize, count: u32, seed: u32) -> Vec<u32> {
        let points = scattered(count, self.messages_in_a_round, seed);
        let rounds = scattered(count, self.rounds[side], !seed);
        points.zip(rounds).map(|(point, round)| round * self.messages_in_a_round + point).collect()
    }

    fn compare(&self, how: &str, [large, small]: [Duration; 2]) -> Measurement {
        let large = Figure::time(format!("a seek in {}, {how}", self.large), large);
        large.against(Figure::time("the same point of one round", small), TARGET)
    }
}

fn first_visit(inputs: &Inputs) -> anyhow::Result<Measurement> {
    let mut rounds = Rounds::open(inputs)?;
    let times = in_turns(TURNS, |side, turn| {
        let mut total = Duration::ZERO;
        for message in rounds.messages(side, FIRST_VISITS_IN_A_TURN, turn) {
            drop_checkpoints(&mut rounds.replays[side]);
            total += mean_seek(&rounds.replays[side], &[message]);
        }
        Ok(total / FIRST_VISITS_IN_A_TURN)
    })?;
    Ok(rounds.compare("with no checkpoint laid", times))
}

fn with_checkpoints(inputs: &Inputs) -> anyhow::Result<Measurement> {
    let rounds = Rounds::open(inputs)?;
    let [laying, _] = rounds.replays.each_ref().map(|replay| timed(|| lay_checkpoints(replay)));
    let seeks = inputs.scaled(SEEKS_IN_A_TURN);
    let times =
        in_turns(TURNS, |side, turn| Ok(mean_seek(&rounds.replays[side], &rounds.messages(side, seeks, turn))))?;
    Ok(rounds.compare(&format!("with checkpoints (laid in {laying:.1?})"), times))
}

fn long_history(inputs: &Inputs) -> anyhow::Result<Measurement> {
    let commands = [inputs.scaled(1_000_000), 1000];
    let replays = [swinging_door(inputs, commands[0])?, swinging_door(inputs, commands[1])?];
    let [laying, _] = replays.each_ref().map(|replay| timed(|| lay_checkpoints(replay)));
    let seeks = inputs.scaled(SEEKS_IN_A_TURN);
    let [many, few] = in_turns(TURNS, |side, turn| {
        Ok(mean_seek(&replays[side], &Vec::from_iter(scattered(seeks, commands[side], turn))))
    })?;
    let work = format!("a seek in a door's {} commands (checkpoints laid in {laying:.1?})", commands[0]);
    Ok(Figure::time(work, many).against(Figure::time(format!("{} commands", commands[1]), few), TARGET))
}

fn swinging_door(inputs: &Inputs, commands: u32) -> anyhow::Result<Replay> {
    let capture = inputs.kept(&format!("swings-{commands}.pcap"), |path| {
        let swing = |story: Story, number: u32| story.after(0.7).motion(DOOR, ["On", "Off"][number as usize % 2]);
        Ok(std::fs::write(path, (0..commands).fold(Story::new().door(DOOR), swing).pcap())?)
    })?;
    Ok(Replay::open(capture)?)
}
