//! Opens a door on the sequencer, and prints its animation, its leaf and its hooks as time passes.
//!
//!     cargo run --example sequencer               the stand-in door, whose swing is checked
//!     cargo run --example sequencer -- GAME_DIR   a door from the game's DAT files

use acreplay::motion::{MotionState, Sequencer, StandInKind};
use acreplay::{DatId, GameFiles, MotionCommand, Stance, Time};

const DOOR_SETUP: DatId = DatId(0x0200_19FF);
const DOOR_TABLE: DatId = DatId(0x0900_0016);
/// The stand-in's parts are the frame, the leaf and the handle.
const LEAF: usize = 1;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let game_folder = std::env::args_os().nth(1);
    let rig = match &game_folder {
        Some(folder) => GameFiles::open(folder)?.rig(DOOR_SETUP, Some(DOOR_TABLE))?,
        None => StandInKind::Door.rig(),
    };

    // CreateObject: the door appears closed.
    let mut door = Sequencer::start(rig, Time::ZERO);
    door.apply(&MotionState::new(Stance::NON_COMBAT, MotionCommand::OFF));
    door.enter_world();
    let closed = door.parts();

    // UpdateMotion, a second later: it opens.
    door.play_to(Time::from_seconds(1.0));
    if let Some(refusal) = door.apply(&MotionState::new(Stance::NON_COMBAT, MotionCommand::ON)) {
        return Err(format!("the door does not open, as {refusal}").into());
    }

    let mut frames = Vec::new();
    let mut hooks = Vec::new();
    for seconds in [1.5, 2.0, 60.0] {
        let played = door.play_to(Time::from_seconds(seconds));
        for hook in &played.hooks {
            println!("{:>6} s  hook: {hook}", hook.time.to_string());
        }
        let playing = door.playing().ok_or("no animation is playing")?;
        let leaf = *door.parts().get(LEAF).ok_or("the door has no leaf")?;
        println!("{seconds:6.3} s  {} frame {:4.1}, leaf {:.3?}", playing.animation, playing.frame, leaf.rotation);
        frames.push(playing.frame);
        hooks.extend(played.hooks);
    }

    assert_eq!(door.cycle(), Some(MotionCommand::ON));
    assert_ne!(door.parts(), closed);
    if game_folder.is_none() {
        // The stand-in swings through 32 frames at 30 a second, and turns Ethereal as it leaves the second.
        assert_eq!(frames, [15.0, 30.0, 31.0]);
        let [hook] = hooks[..] else { panic!("expected one hook, and got {hooks:?}") };
        assert_eq!(hook.sets_ethereal(), Some(true));
        assert_eq!(hook.time.to_string(), "1.067");
    }
    Ok(())
}
