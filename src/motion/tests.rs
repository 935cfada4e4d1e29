//! The sequencer on a small rig that the tests build.

use std::sync::Arc;

use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::sequencer::PlayingFrame;
use super::*;
use crate::assets::{
    Animation, ClipSpec, Hook, HookDirection, HookEffect, KeyFrame, MotionData, MotionKey, MotionTable, Part,
    Placement, Rig, Setup,
};
use crate::types::{Action, DatId, LocalTransform, MotionCommand as Command, MotionState, Paced, Stance, Time};

/// 32 frames of two parts, with Ethereal hooks on frame 1.
const SWING: DatId = DatId(0x0300_0001);
/// 10 frames of one part, with a sound on frames 2 and 9.
const STEP: DatId = DatId(0x0300_0002);

/// Each part's origin is (animation, frame, 0), so a pose tells where it came from.
fn animation(id: DatId, frames: u32, parts: usize, hooks: &[(u32, HookDirection, HookEffect)]) -> (DatId, Animation) {
    let frame = |index: u32| KeyFrame {
        parts: vec![
            LocalTransform {
                origin: Vec3::new((id.0 & 0xFF) as f32, index as f32, 0.0),
                ..LocalTransform::IDENTITY
            };
            parts
        ],
        hooks: hooks
            .iter()
            .filter(|it| it.0 == index)
            .map(|&(_, direction, effect)| Hook { direction, effect })
            .collect(),
    };
    (id, Animation { frames: (0..frames).map(frame).collect(), root_motion: Vec::new() })
}

fn rig_with(setup: Setup, table: Option<MotionTable>) -> Arc<Rig> {
    let sound = HookEffect::SoundTable { sound: 1 };
    let ethereal = [
        (1, HookDirection::Forward, HookEffect::Ethereal(true)),
        (1, HookDirection::Backward, HookEffect::Ethereal(false)),
    ];
    let sounds = [(2, HookDirection::Both, sound), (9, HookDirection::Both, sound)];
    let animations = [animation(SWING, 32, 2, &ethereal), animation(STEP, 10, 1, &sounds)];
    let setup = Setup { parts: vec![Part::new(DatId(0)); 2], ..setup };
    Arc::new(Rig::stand_in("test", setup, table, animations, Vec::new()))
}

/// A door that can also walk, turn, wave and die.
fn rig() -> Arc<Rig> {
    let data = |animation, low, rate| MotionData {
        clips: vec![ClipSpec { animation, low, high: -1, rate }],
        ..MotionData::default()
    };
    let style = Stance::NON_COMBAT;
    let key = |command| MotionKey::new(style, command);
    let turning = MotionData { omega: Some(Vec3::NEG_Z), ..MotionData::default() };
    let table = MotionTable {
        default_style: style,
        style_defaults: [(style, Command::OFF), (Stance::HAND_COMBAT, Command::OFF)].into(),
        cycles: [
            (key(Command::OFF), data(SWING, 0, 0.0)),
            (key(Command::ON), data(SWING, 31, 0.0)),
            (key(Command::WALK_FORWARD), data(STEP, 0, 10.0)),
            (key(Command::DEAD), data(STEP, 99, 0.0)),
            (key(Command::TURN_RIGHT), data(STEP, 0, 7.0)),
            (key(Command::SIDESTEP_RIGHT), data(STEP, 0, 13.0)),
            (MotionKey::new(Stance::HAND_COMBAT, Command::OFF), data(STEP, 0, -24.0)),
        ]
        .into(),
        modifiers: [(MotionKey::any_style(Command::TURN_RIGHT), turning)].into(),
        links: [
            ((key(Command::OFF), Command::ON), data(SWING, 0, 30.0)),
            ((key(Command::ON), Command::OFF), data(SWING, 0, -30.0)),
            ((key(Command::OFF), Stance::HAND_COMBAT.command()), data(STEP, 0, 30.0)),
            ((MotionKey::any_command(style), Command::WAVE), data(STEP, 0, 20.0)),
        ]
        .into(),
    };
    rig_with(Setup::default(), Some(table))
}

fn at_speed(command: Command, speed: f32) -> MotionState {
    MotionState { forward: Paced { command, speed }, ..MotionState::default() }
}

fn waving(stamp: u16, autonomous: bool) -> MotionState {
    let wave = Action { command: Command::WAVE, speed: 1.0, stamp, autonomous };
    MotionState { actions: [wave].into(), ..at_speed(Command::OFF, 1.0) }
}

fn after(commands: &[Command]) -> Sequencer {
    let mut sequencer = Sequencer::start(rig(), Time::ZERO);
    for &command in commands {
        assert_eq!(sequencer.apply(&at_speed(command, 1.0)), None);
    }
    sequencer
}

fn hooks_until(sequencer: &mut Sequencer, time: Time) -> Vec<FiredHook> {
    let mut hooks = Vec::new();
    sequencer.advance_listing(time, u64::MAX, &mut |hook| hooks.push(hook));
    hooks
}

fn frame_at(sequencer: &mut Sequencer, seconds: f64) -> f64 {
    sequencer.advance_to(Time::from_seconds(seconds), &mut |_| {});
    sequencer.playing().unwrap().frame
}

fn origins(pose: Vec<LocalTransform>) -> Vec<[f32; 2]> {
    pose.iter().map(|part| [part.origin.x, part.origin.y]).collect()
}

#[test]
fn a_door_swings_open_and_rests_there() {
    let mut door = after(&[Command::ON]);
    assert_eq!(door.queue().map(Clip::is_link).collect::<Vec<_>>(), [true, false]);
    assert_eq!([0.1, 0.25, 0.5, 1.05, 9.0].map(|seconds| frame_at(&mut door, seconds)), [3.0, 7.5, 15.0, 31.5, 31.0]);
}

#[test]
fn a_door_closed_mid_swing_opens_fully_first() {
    let mut door = after(&[Command::ON, Command::OFF]);
    let hooks = hooks_until(&mut door, Time::MAX);
    let expected = [(HookEffect::Ethereal(true), Time(66_666_667)), (HookEffect::Ethereal(false), Time(2_099_993_334))];
    assert_eq!(hooks.iter().map(|hook| (hook.effect, hook.time)).collect::<Vec<_>>(), expected);
}

#[test]
fn on_off_on_is_one_swing() {
    assert_eq!(after(&[Command::ON, Command::OFF, Command::ON]).queue().len(), 2);
}

#[test]
fn entering_the_world_and_dying_drop_the_links() {
    let mut door = after(&[Command::ON]);
    door.enter_world();
    assert_eq!(door.playing(), Some(PlayingFrame { animation: SWING, frame: 31.0 }));
    assert_eq!(
        after(&[Command::ON, Command::OFF, Command::DEAD]).playing(),
        Some(PlayingFrame { animation: STEP, frame: 9.0 })
    );
}

#[test]
fn a_change_of_speed_keeps_the_position() {
    let mut walker = after(&[Command::WALK_FORWARD]);
    frame_at(&mut walker, 0.25);
    walker.apply(&at_speed(Command::WALK_FORWARD, 2.0));
    assert_eq!(frame_at(&mut walker, 0.5), 7.5);
}

#[test]
fn sixty_hours_report_the_first_and_last_laps() {
    let mut walker = after(&[Command::WALK_FORWARD]);
    let mut seconds = Vec::new();
    let advanced = walker.advance_to(Time::from_seconds(216_000.5), &mut |hook| seconds.push(hook.time.seconds()));
    assert_eq!(seconds, [0.3, 1.3, 215_999.3, 216_000.3]);
    assert_eq!(advanced.hooks_skipped, 215_997);
    assert!((walker.playing().unwrap().frame - 5.0).abs() < 1e-6);
}

#[test]
fn an_action_plays_once_for_each_newer_stamp() {
    let mut person = after(&[]);
    let played = [1, 1, 0x3000, 0x6000, 2, 0x7FFF].map(|stamp| {
        person.enter_world();
        person.apply(&waving(stamp, false));
        person.queue().len() == 2
    });
    assert_eq!(played, [true, false, true, true, true, false]);
}

#[test]
fn the_players_own_action_plays_from_the_input_and_not_from_its_echo() {
    let mut player = after(&[]);
    player.apply_from(&waving(7, true), Sender::Player);
    player.apply_from(&waving(1, true), Sender::ServerToPlayer);
    assert_eq!(player.queue().len(), 2);
    player.apply_from(&waving(2, false), Sender::ServerToPlayer);
    assert_eq!(player.queue().len(), 3);
}

#[test]
fn a_flood_of_commands_keeps_the_queue_bounded() {
    let mut person = after(&[]);
    for stamp in 1..3000 {
        person.apply(&waving(stamp, false));
    }
    assert_eq!(person.queue().len(), queue::MOST_CLIPS);
    assert_eq!(frame_at(&mut person, 200.0), 0.0);
}

#[test]
fn a_part_that_a_clip_lacks_keeps_its_last_frame() {
    let mut door = after(&[Command::ON, Command::WALK_FORWARD]);
    frame_at(&mut door, 2.6);
    assert_eq!(origins(door.pose()), [[2.0, 4.0], [1.0, 0.0]]);
}

#[test]
fn smoothing_blends_towards_the_next_key_frame() {
    let mut door = after(&[Command::ON]);
    frame_at(&mut door, 0.25);
    assert_eq!((door.pose()[0].origin.y, door.smoothed_pose()[0].origin.y), (7.0, 7.5));
}

#[test]
fn without_a_table_the_default_animation_plays_or_else_a_placement_shows() {
    let mut flag =
        Sequencer::start(rig_with(Setup { default_animation: Some(STEP), ..Setup::default() }, None), Time::ZERO);
    assert_eq!(flag.apply(&MotionState::default()), Some(Refusal::NoTable));
    assert_eq!(frame_at(&mut flag, 0.5), 5.0);

    let mut stills = animation(SWING, 2, 1, &[]).1.frames.into_iter();
    let placements = [Placement::DEFAULT, Placement::RESTING].map(|key| (key, stills.next().unwrap())).into();
    let mut statue = Sequencer::start(rig_with(Setup { placements, ..Setup::default() }, None), Time::ZERO);
    assert_eq!(origins(statue.pose()), [[1.0, 1.0], [0.0, 0.0]]);
    statue.set_placement(Placement(3));
    assert_eq!(origins(statue.pose()), [[1.0, 0.0], [0.0, 0.0]]);
}

#[test]
fn a_wrong_stance_is_explained() {
    let state = MotionState { stance: Stance(Command::widen(1).0), ..at_speed(Command::ON, 1.0) };
    let steps = after(&[]).explain(&state, Sender::Server);
    assert_eq!(steps[0].to_string(), "stance HoldRun: refused, as the table has no style 0x85000001 (HoldRun)");
    assert_eq!(steps[1].to_string(), "forward On: 1 clip plays once, and then a cycle");
    assert_eq!(
        steps[1].lookups.iter().map(TableLookup::to_string).collect::<Vec<_>>(),
        ["cycle On in NonCombat (key 0x003D000B): found", "link Off to On in NonCombat (key 0x003D000C): found"]
    );
}

#[test]
fn every_cycle_can_be_previewed() {
    let rig = rig();
    let cycles: Vec<_> = Entry::all(rig.table.as_ref().unwrap()).filter(|it| matches!(it.0, Entry::Cycle(_))).collect();
    assert_eq!(cycles.len(), 7);
    for (entry, data) in cycles {
        let preview = Sequencer::preview(rig.clone(), entry, Time::ZERO);
        assert_eq!(
            (preview.stance(), preview.playing().unwrap().animation),
            (entry.key().style(), data.clips[0].animation)
        );
    }
}

/// Motion states, each a while after the last.
fn script(speed: BoxedStrategy<f32>) -> impl Strategy<Value = Vec<(i64, MotionState)>> {
    let forward =
        prop::sample::select(&[Command::ON, Command::OFF, Command::WALK_FORWARD, Command::WAVE, Command::DEAD][..]);
    let sideways = |command| prop::option::weighted(0.2, speed.clone().prop_map(move |speed| Paced { command, speed }));
    let fields = (
        prop::bool::weighted(0.2),
        forward,
        speed.clone(),
        sideways(Command::SIDESTEP_RIGHT),
        sideways(Command::TURN_RIGHT),
    );
    let state = fields.prop_map(|(combat, command, speed, sidestep, turn)| {
        let stance = if combat { Stance::HAND_COMBAT } else { Stance::NON_COMBAT };
        MotionState { stance, sidestep, turn, ..at_speed(command, speed) }
    });
    prop::collection::vec((prop_oneof![Just(0), 0..3_000_000_000i64], state), 1..12)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn short_steps_and_long_ones_agree_to_the_bit(script in script((-3.0f32..3.0).boxed()), step in 20_000_000..900_000_000usize) {
        let mut jumped = after(&[]);
        let mut stepped = jumped.clone();
        let mut now = 0;
        for (wait, state) in script {
            let before = jumped.clone();
            let times = (now..now + wait).step_by(step).chain([now + wait]);
            let hooks: Vec<_> = times.flat_map(|time| hooks_until(&mut stepped, Time(time))).collect();
            now += wait;
            prop_assert_eq!(&hooks, &hooks_until(&mut before.clone(), Time(now)));
            for hook in hooks {
                prop_assert!(hooks_until(&mut before.clone(), hook.time).contains(&hook));
                prop_assert!(!hooks_until(&mut before.clone(), hook.time - Time(1)).contains(&hook));
            }
            jumped.advance_to(Time(now), &mut |_| {});
            prop_assert_eq!(&jumped, &stepped);
            prop_assert_eq!(jumped.apply(&state), stepped.apply(&state));
        }
    }

    #[test]
    fn any_speed_leaves_the_frame_within_its_clip(script in script(prop::num::f32::ANY.boxed())) {
        let mut sequencer = Sequencer::start(rig(), Time(i64::MIN));
        let mut now = 0;
        for (wait, state) in script {
            sequencer.apply(&state);
            now += wait * 200_000_000;
            sequencer.advance_to(Time(now), &mut |_| {});
            let clip = sequencer.queue().next().unwrap();
            let frame = sequencer.playing().unwrap().frame;
            prop_assert!((clip.low..=clip.high).contains(&(frame as u32)));
            prop_assert!(sequencer.smoothed_pose()[0].origin.is_finite() && sequencer.omega().is_finite());
        }
    }
}
