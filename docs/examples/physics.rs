//! Walks a stand-in player into a closed door, opens the door, and walks on. It needs no game files.
//!
//!     cargo run --example physics

use acreplay::motion::{MotionState, StandInKind};
use acreplay::physics::{Blocker, Body, Error, Kind, Land, Object, StepReport, Surroundings};
use acreplay::{CellId, GameFiles, Guid, MotionCommand, PhysicsState, Position, Stance};

const CELL: CellId = CellId(0xA9B4_0001);
const WALKER: Guid = Guid(0x5000_0001);
const DOOR: Guid = Guid(0x7A9B_4015);

fn main() -> Result<(), Error> {
    let land = Land::level(0.0);
    let mut walker = create(WALKER, Kind::Creature, StandInKind::Player, PhysicsState::GRAVITY, 10.0, &land)?;
    let mut door = create(DOOR, Kind::Item, StandInKind::Door, PhysicsState::HAS_PHYSICS_BSP, 12.0, &land)?;
    let holding = |command| MotionState::new(Stance::NON_COMBAT, command);

    walker.apply(&holding(MotionCommand::WALK_FORWARD));
    let report = run_for_a_second(&mut walker, &mut door, &land)?;
    println!("With the door closed: {}", walker.position());
    assert_eq!(report.blocked_by, Some(Blocker::Object(DOOR)));

    // A hook of the door's swing makes it Ethereal. A walker that was stopped head on must first back off, as in
    // the client.
    door.apply(&holding(MotionCommand::ON));
    walker.apply(&holding(MotionCommand::WALK_FORWARD).with_speed(-0.2));
    run_for_a_second(&mut walker, &mut door, &land)?;
    assert!(door.object().state.contains(PhysicsState::ETHEREAL));

    walker.apply(&holding(MotionCommand::WALK_FORWARD));
    let report = run_for_a_second(&mut walker, &mut door, &land)?;
    println!("With the door open:   {}", walker.position());
    assert_eq!(report.blocked_by, None);
    assert!(walker.position().origin[1] > 13.0);
    Ok(())
}

/// A stand-in that faces north, `y` metres from the south of the landblock.
fn create(id: Guid, kind: Kind, model: StandInKind, state: PhysicsState, y: f32, land: &Land) -> Result<Body, Error> {
    let mut object = Object::new(id, kind, &GameFiles::stand_ins(), model.rig());
    object.state = state;
    let mut body = Body::new(object, &Position::facing(CELL, [10.0, y, 0.0], 0.0))?;
    body.enter_world(&Surroundings::new(land, &[]))?;
    Ok(body)
}

/// Steps each body among the other, and returns the walker's last report.
fn run_for_a_second(walker: &mut Body, door: &mut Body, land: &Land) -> Result<StepReport, Error> {
    let mut report = StepReport::default();
    for _ in 0..30 {
        report = walker.step(&Surroundings::new(land, &[door.obstacle()]))?;
        door.step(&Surroundings::new(land, &[walker.obstacle()]))?;
    }
    Ok(report)
}
