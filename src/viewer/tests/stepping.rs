//! Jumping, stepping, playing and selecting.

use eframe::egui::{Key, Modifiers, PointerButton, vec2};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Window;
use crate::assets::Assets;
use crate::protocol::{Schema, Secrets};
use crate::sample;
use crate::testing::{DOOR, PLAYER, seconds};
use crate::types::Guid;
use crate::viewer::StartPoint;
use crate::viewer::action::ModelAction;
use crate::viewer::document::{Document, ReplayInputs};
use crate::viewer::model::Model;
use crate::viewer::task::Workers;
use crate::world::Replay;

const CHEST: Guid = Guid(0x7A9B_4020);

#[test]
fn the_sample_opens_at_the_use_and_space_plays_the_swing() {
    let mut window = Window::sample();
    assert_eq!((window.time().as_str(), window.model().selected), ("10.000", Some(DOOR)));
    window.expect(&["Stance: NonCombat", "Cycle: Off", "PhysicsState: 0x00010008", "stand-in"]);

    window.press(Key::Space).wait_for("the swing", |window| window.shows("link Off → On · 0–31 at 30 fps"));
    window.wait_for("its end", |window| window.shows("Frame: 31.00") && !window.shows("link Off → On ·"));

    window.expect(&["Cycle: On", "PhysicsState: 0x0001000C"]);
    assert!(!window.press(Key::Space).model().playback.is_playing());
}

#[test]
fn stepping_by_message_shows_the_motion_and_the_set_state_apart() {
    let mut window = Window::sample();

    window.click("Next message").click("Next message");
    window.expect(&["Cycle: On", "Cycle has just changed", "PhysicsState: 0x00010008", "Door cycle: Off → On"]);
    assert!(!window.shows("Physics has just changed"));

    window.press(Key::ArrowDown).expect(&["PhysicsState: 0x0001000C", "Physics has just changed", "+Ethereal"]);
    assert_eq!(window.time(), "10.040");
    window.click("Previous message").expect(&["PhysicsState: 0x00010008"]);
}

#[test]
fn each_frame_step_is_one_key_frame() {
    let mut window = Window::sample();
    window.press_with(Modifiers::SHIFT, Key::ArrowRight).expect(&["Frame: 0.00", "Cycle: On"]);

    for frame in 1..=3 {
        window.press(Key::ArrowRight).expect(&[&format!("Frame: {frame}.00")]);
    }

    window.click("Step 1/30 s back").expect(&["Frame: 2.00"]);
}

#[test]
fn next_use_selects_and_frames_its_target_and_back_returns() {
    let mut window = Window::sample();
    let at_the_door = window.viewer().panels.camera().target;

    window.click("Next Use");
    assert_eq!((window.time().as_str(), window.model().selected), ("18.000", Some(CHEST)));
    assert!((2.0..5.0).contains(&window.viewer().panels.camera().target.distance(at_the_door)));

    window.press_with(Modifiers::ALT, Key::ArrowLeft);
    assert_eq!((window.time().as_str(), window.model().selected), ("10.000", Some(DOOR)));
    assert_eq!(window.press_with(Modifiers::ALT, Key::ArrowRight).time(), "18.000");
    assert_eq!(window.click("Previous Use").time(), "10.000");
}

#[test]
fn a_value_links_to_its_cause() {
    let mut window = Window::sample();

    window.go_to("25").click("SetState at 10.040");

    assert_eq!(window.time(), "10.040");
    window.expect(&["state | 0x0001000C (Ethereal | ReportCollisions | HasPhysicsBSP)"]);
}

#[test]
fn the_list_and_the_viewport_share_one_selection() {
    let mut window = Window::sample();
    let viewport = window.find("3D view").rect();
    let middle = viewport.center();

    window.click("Entities").click("Statue of a Drudge | 0x7A9B4030").expect(&["Stance: HandCombat", "Cycle: Crouch"]);
    window.click_at(viewport.right_top() + vec2(-25.0, 70.0), PointerButton::Primary);
    assert_eq!(window.model().selected, None);

    assert_eq!(window.click_at(middle, PointerButton::Primary).model().selected, Some(Guid(0x7A9B_4030)));
}

#[test]
fn the_camera_follows_the_selection() {
    let mut window = Window::sample();
    window.click("Entities").click("Traveller (player)");
    let before = window.viewer().panels.camera().target;

    window.go_to("5");

    assert_eq!(window.model().selected, Some(PLAYER));
    assert!((before.y - window.viewer().panels.camera().target.y - 10.3).abs() < 1e-3);
}

#[test]
fn the_scrubber_spans_the_session() {
    let mut window = Window::sample();

    let end = window.press(Key::End).model().cursor.time;
    window.click("Scrubber");

    assert!((window.model().cursor.time.seconds() / end.seconds() - 0.5).abs() < 0.01);
}

#[test]
fn playback_pauses_on_a_match_and_stays_within_a_loop() {
    let mut window = Window::sample();
    window.filter("type == SetState").click("Pause on a match").press(Key::Space);
    window.wait_for("the pause", |window| !window.model().playback.is_playing());
    assert_eq!(window.time(), "10.040");

    window.go_to("12").press(Key::I).go_to("12.2").press(Key::O).press(Key::Space);

    for _ in 0..30 {
        window.harness.step();
        assert!((seconds(12.0)..=seconds(12.2)).contains(&window.model().cursor.time));
    }
    assert!(window.model().playback.is_playing());
}

#[test]
fn an_idle_window_does_not_repaint() {
    let mut window = Window::sample();
    window.press_with(Modifiers::COMMAND, Key::F).harness.run_steps(30);

    let delay = window.harness.output().viewport_output[&eframe::egui::ViewportId::ROOT].repaint_delay;

    assert_eq!(delay, std::time::Duration::MAX);
}

#[derive(Clone, Debug)]
enum Gesture {
    Model(ModelAction),
    /// So many frames of playing, each so many seconds long.
    Play(u8, f64),
}

fn gesture() -> impl Strategy<Value = Gesture> {
    let step = |make: fn(bool) -> ModelAction| any::<bool>().prop_map(move |forward| Gesture::Model(make(forward)));
    prop_oneof![
        (0.0..46.0).prop_map(|time| Gesture::Model(ModelAction::Seek(crate::types::Cursor {
            time: seconds(time),
            ..Default::default()
        }))),
        step(|forward| ModelAction::StepTime { forward }),
        step(|forward| ModelAction::StepMessage { forward }),
        step(|forward| ModelAction::StepChange { forward }),
        step(|forward| ModelAction::StepUse { forward }),
        step(|forward| ModelAction::StepSpeed { forward }),
        (1..40u8, 0.001..0.1).prop_map(|(frames, length)| Gesture::Play(frames, length)),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_seeks_steps_and_plays_end_in_the_state_of_a_direct_jump(gestures in prop::collection::vec(gesture(), 1..25)) {
        let inputs = ReplayInputs { schema: Schema::builtin(), assets: Assets::stand_ins() };
        let workers = Workers::default();
        let document = Document::open(sample::source(), &inputs, false, &workers);
        let mut model = Model::new(document, StartPoint { first_use: true, ..StartPoint::default() }, Secrets::Masked, None, workers);
        while !model.workers.are_idle() {
            std::thread::yield_now();
        }
        model.document.poll();
        model.index.poll();
        let shared = model.document.replay.clone();
        let replay = shared.read();
        let mut clock = 0.0;
        model.go_to_start_point(&replay).unwrap();

        for gesture in gestures {
            let (change, frames, length) = match gesture {
                Gesture::Model(change) => (change, 1, 0.016),
                Gesture::Play(frames, length) => (ModelAction::TogglePlay, frames, length),
            };
            model.apply(change, &replay).unwrap();
            for _ in 0..frames {
                clock += length;
                model.play(&replay, clock);
                model.session(&replay).scene_at(model.cursor);
            }
        }

        let fresh = Replay::load(&sample::source(), inputs.schema, inputs.assets).unwrap();
        prop_assert_eq!(replay.settle(model.cursor), model.cursor);
        prop_assert_eq!(model.session(&replay).scene_at(model.cursor), fresh.main_session().scene_at(model.cursor));
    }
}
