//! Stories about entities, and the states that they must give.

mod client_rules;
mod doors;
mod game_land;
mod hostile;
mod lifetimes;
mod movement;
mod properties;
mod purity;
mod simulation;

use super::{EntityState, Handling, Replay};
use crate::testing::seconds;
use crate::types::{Guid, MotionCommand, PhysicsState};

const DRUDGE: Guid = Guid(0x8000_0101);

fn state(replay: &Replay, guid: Guid, time: f64) -> EntityState {
    let session = replay.main_session();
    let mut state = session.entity_at(guid, replay.cursor_at(seconds(time))).expect("it has been mentioned");
    session.locate(&mut state);
    state
}

/// A door's held command, and whether it can be walked through.
fn door(state: &EntityState) -> (MotionCommand, bool) {
    (state.cycle.unwrap(), state.physics_state.unwrap().contains(PhysicsState::ETHEREAL))
}

fn handlings(replay: &Replay) -> Vec<Handling> {
    replay.main_session().apply_outcomes().iter().map(|apply_outcome| apply_outcome.handling).collect()
}
