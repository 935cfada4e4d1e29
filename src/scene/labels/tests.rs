use eframe::egui::{self, Shape};

use super::*;
use crate::analysis::LogReader;
use crate::scene::tests::scene_of;
use crate::testing::fight::{DRUDGE, cellar_fight};
use crate::testing::{Object, PLAYER, Story, corpus, seconds, spot};
use crate::world::Replay;

/// Each text that is painted over a picture of the player, and where.
fn painted(replay: &Replay, time: f64, pinned: &[Guid]) -> Vec<(String, Rect)> {
    let session = replay.main_session();
    let cursor = replay.cursor_at(seconds(time));
    let player = session.player_at(cursor).unwrap();
    let scene = scene_of(replay, player, time, |view| view.camera.distance = 16.0);
    let moment = Moment { session, cursor, entities: &session.scene_in_play(cursor) };
    let labels = Labels { log: &LogReader::read_all(session), with_health: true, pinned, ..Labels::default() };
    let rect = Rect::from_min_size(Pos2::ZERO, vec2(900.0, 600.0));
    let input = egui::RawInput { screen_rect: Some(rect), ..Default::default() };
    let mut output = egui::Context::default().run_ui(input, |ui| labels.paint(ui.painter(), rect, &scene, &moment));
    output.textures_delta.clear();
    let text = |shape: &Shape| match shape {
        Shape::Text(text) => Some((text.galley.text().to_owned(), Rect::from_min_size(text.pos, text.galley.size()))),
        _ => None,
    };
    let mut texts: Vec<_> = output.shapes.iter().filter_map(|clipped| text(&clipped.shape)).collect();
    // Outlined text is painted several times.
    texts.dedup_by(|a, b| a.0 == b.0 && a.1.intersects(b.1));
    texts
}

#[track_caller]
fn assert_readable(painted: &[(String, Rect)], wanted: &[&str]) {
    for text in wanted {
        assert!(painted.iter().any(|shown| shown.0 == *text), "\"{text}\" is not among {painted:#?}");
    }
    for (index, (text, place)) in painted.iter().enumerate() {
        let covered = painted[..index].iter().find(|other| other.1.shrink(1.5).intersects(*place));
        assert!(covered.is_none(), "\"{text}\" covers {covered:?}");
    }
}

#[test]
fn a_fight_shows_its_sides_blows_speech_sounds_and_health() {
    assert_readable(
        &painted(&cellar_fight().replay(), 21.5, &[]),
        &[
            "Traveller · AttackHigh1",
            "attacks Drudge Skulker",
            "attacks Traveller",
            "−13 critical",
            "evades",
            "21%",
            "Our cellar! Go away!",
            "HitFlesh1",
            "SplatterMidLeftFront",
        ],
    );
}

#[test]
fn nothing_shows_before_its_message_and_a_death_ends_the_fight() {
    let replay = cellar_fight().replay();
    let shows = |time, text: &str| painted(&replay, time, &[]).iter().any(|shown| shown.0.contains(text));

    assert_eq!([17.43, 17.45, 20.5].map(|time| shows(time, "−6")), [false, true, false]);
    assert_eq!([16.9, 23.8, 24.0].map(|time| shows(time, "attacks")), [false, true, false]);
    assert!(shows(24.0, "killed"));
}

#[test]
fn the_pinned_and_the_fighting_are_labelled_in_any_crowd() {
    let pinned = Guid(0x8000_0200);
    let mut story = Story::new()
        .create(Object::creature(pinned, "Pinned").at(spot(100.0, 12.2, 0.0)))
        .create(Object::creature(DRUDGE, "Target").at(spot(100.1, 12.1, 0.0)));
    for number in 0..60 {
        let place = spot(99.0 + (number % 8) as f32 * 0.3, 11.0 + (number / 8) as f32 * 0.3, 0.0);
        story = story.create(Object::creature(Guid(0x9000_0000 + number), "One of the crowd").at(place));
    }
    let replay = story.at(1.0).client("TargetedMeleeAttack", serde_json::json!({"guid": DRUDGE})).replay();

    assert_readable(&painted(&replay, 2.0, &[pinned]), &["Pinned", "Traveller", "attacks Target", "Target"]);
}

#[test]
fn a_hidden_entity_keeps_a_label_that_says_so() {
    let replay = Story::new().at(1.0).set_state(PLAYER, 0x0040_4410).replay();

    assert_readable(&painted(&replay, 2.0, &[]), &["Traveller · Hidden"]);
}

#[test]
#[ignore = "needs the corpus"]
fn a_retail_fight_shows_its_sides_and_the_last_hit() {
    let replay = Replay::open(corpus("captures/retail-academy.pcap")).unwrap();

    assert_readable(
        &painted(&replay, 579.7, &[]),
        &["attacks Sparring Golem", "attacks Student", "evades", "−8", "77%"],
    );
}
