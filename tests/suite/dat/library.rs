//! Game files and the sequencer, through the library's public face.

use acreplay::motion::{MotionState, Refusal, Sequencer, StandInKind};
use acreplay::{DatId, GameFiles, MotionCommand, Stance, Time};

use super::{game, sound_portal};

const DOOR: DatId = DatId(0x0200_0001);
const WAVE: MotionCommand = MotionCommand(0x1300_0087);

#[test]
fn a_door_from_game_files_slides_open_and_fires_its_hook() {
    let folder = game(&sound_portal());
    let rig = GameFiles::open(folder.path()).unwrap().rig(DOOR, None).unwrap();
    let mut door = Sequencer::start(rig, Time::ZERO);

    assert_eq!(door.apply(&MotionState::new(Stance::NON_COMBAT, MotionCommand::ON).with_speed(2.0)), None);
    let played = door.play_to(Time::from_seconds(0.3125));

    assert_eq!(door.cycle(), Some(MotionCommand::ON));
    assert_eq!(door.playing().unwrap().frame, 2.5);
    assert_eq!(door.parts()[0].origin[0], 2.0);
    let [hook] = played.hooks[..] else { panic!("{played:?}") };
    assert_eq!((hook.type_number(), hook.name()), (6, "Ethereal"));
    let refusal = door.apply(&MotionState::new(Stance::HAND_COMBAT, MotionCommand::ON));
    assert_eq!(refusal, Some(Refusal::NoStyle(Stance::HAND_COMBAT)));
}

#[test]
fn an_error_names_the_folder_or_the_record() {
    let empty = tempfile::tempdir().unwrap();
    let folder = game(&sound_portal());

    let no_files = GameFiles::open(empty.path()).unwrap_err().to_string();
    let no_setup = GameFiles::open(folder.path()).unwrap().rig(DatId(0x0200_0777), None).unwrap_err().to_string();

    assert!(no_files.contains(&format!("{} has no client_portal.dat", empty.path().display())), "{no_files}");
    assert_eq!(no_setup, "the game files have no Setup 0x02000777");
    assert!(GameFiles::stand_ins().rig(DOOR, None).is_err());
}

#[test]
fn a_stand_in_sidesteps_turns_and_plays_each_action_once() {
    let animation_after = |states: &[&MotionState]| {
        let mut player = Sequencer::start(StandInKind::Player.rig(), Time::ZERO);
        for (minute, state) in (0..).zip(states) {
            player.play_to(Time::from_seconds(f64::from(minute) * 60.0));
            assert_eq!(player.apply(state), None);
        }
        player.playing().unwrap().animation
    };
    let ready = MotionState::default();
    let wave = ready.clone().with_action(WAVE, 1.0, 1);
    let standing = animation_after(&[&ready]);

    assert_ne!(animation_after(&[&ready.clone().with_sidestep(1.0)]), standing);
    assert_ne!(animation_after(&[&ready.clone().with_turn(-1.0)]), standing);
    assert_ne!(animation_after(&[&wave]), standing);
    assert_eq!(animation_after(&[&wave, &wave]), standing, "its stamp is no longer new");
}
