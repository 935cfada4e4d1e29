//! The rules that the traces do not reach, on stand-ins and on a constructed world.

use super::*;
use crate::assets::{GameFiles, build};
use crate::motion::StandInKind;
use crate::types::{CellId, DatId, Guid, MotionCommand, MotionState, PhysicsState, Position, Stance};

const WALKER: Guid = Guid(1);
const OTHER: Guid = Guid(2);
const CELL: CellId = CellId(0x0102_000A);
/// That of the constructed world.
const FLOOR: f32 = 94.0;

/// Facing north.
fn at(x: f32, y: f32) -> Position {
    Position::facing(CELL, [x, y, FLOOR], 0.0)
}

fn object(id: Guid, kind: Kind, model: StandInKind, state: PhysicsState) -> Object {
    Object { state, ..Object::new(id, kind, &GameFiles::stand_ins(), model.rig()) }
}

fn person(id: Guid, kind: Kind) -> Object {
    object(id, kind, StandInKind::Player, PhysicsState::GRAVITY)
}

fn door() -> Object {
    object(OTHER, Kind::Item, StandInKind::Door, PhysicsState::HAS_PHYSICS_BSP)
}

fn holding(command: MotionCommand) -> MotionState {
    MotionState::new(Stance::NON_COMBAT, command)
}

/// One body, among obstacles that stay as they are.
#[derive(Clone)]
struct Scene {
    land: Land,
    obstacles: Vec<Obstacle>,
    body: Body,
}

impl Scene {
    fn of(land: Land, object: Object, position: Position) -> Self {
        let mut body = Body::new(object, &position).unwrap();
        body.enter_world(&Surroundings::new(&land, &[])).unwrap();
        Self { land, obstacles: Vec::new(), body }
    }

    /// A creature at (30, 30) on a level floor.
    fn level() -> Self {
        Self::of(Land::level(FLOOR), person(WALKER, Kind::Creature), at(30.0, 30.0))
    }

    fn with(mut self, other: &Object, position: Position) -> Self {
        self.obstacles.push(Obstacle::new(other, &position, None).unwrap());
        self
    }

    fn holding(mut self, state: &MotionState) -> Self {
        self.body.apply(state);
        self
    }

    fn act<T>(&mut self, action: impl FnOnce(&mut Body, &Surroundings<'_>) -> T) -> T {
        action(&mut self.body, &Surroundings::new(&self.land, &self.obstacles))
    }

    fn steer(&mut self, order: Steering) {
        self.act(|body, around| body.steer(&order, around)).unwrap();
    }

    fn run(&mut self, steps: usize) -> Vec<StepReport> {
        (0..steps).map(|_| self.act(Body::step).unwrap()).collect()
    }

    fn blocker_after(&mut self, steps: usize) -> Option<Blocker> {
        self.run(steps).pop().unwrap().blocked_by
    }

    fn ends_in(&mut self, steps: usize) -> Option<SteeringEnd> {
        self.run(steps).iter().find_map(|report| report.steering_ended)
    }

    #[track_caller]
    fn assert_at(&self, [x, y]: [f32; 2], tolerance: f32) {
        let origin = self.body.position().origin;
        assert!((origin[0] - x).hypot(origin[1] - y) <= tolerance, "it is at {origin:?}");
    }

    fn snapshot(&self) -> String {
        let Body { place, velocity, grip, .. } = &self.body;
        format!("{place:?} {velocity:?} {grip:?} {:?}", self.body.animation().playing())
    }
}

#[test]
fn a_stand_in_travels_at_a_humans_pace() {
    let ready = holding(MotionCommand::READY);
    let cases = [
        (holding(MotionCommand::WALK_FORWARD), [30.0, 32.54]),
        (holding(MotionCommand::WALK_FORWARD).with_speed(-1.0), [30.0, 27.46]),
        (holding(MotionCommand::RUN_FORWARD).with_speed(2.0), [30.0, 38.0]),
        (ready.clone().with_sidestep(1.0), [31.25, 30.0]),
        (holding(MotionCommand::RUN_FORWARD).with_sidestep(-1.0), [28.75, 34.0]),
    ];
    for (state, end) in cases {
        let mut scene = Scene::level().holding(&state);
        scene.run(30);
        scene.assert_at(end, 0.01);
    }
    let mut scene = Scene::level().holding(&ready.with_turn(1.0));
    scene.run(30);
    assert!((scene.body.position().heading() - 1.5f32.to_degrees()).abs() < 0.01);
}

#[test]
fn a_body_indoors_keeps_its_cell_on_a_level_floor() {
    let dungeon = Position::facing(CellId(0x8602_01AD), [12.0, -28.0, -6.0], 180.0);
    let mut scene = Scene::of(Land::level(-6.0), person(WALKER, Kind::Creature), dungeon);
    scene.body.apply(&holding(MotionCommand::RUN_FORWARD));

    scene.run(30);

    scene.assert_at([12.0, -32.0], 0.01);
    assert_eq!((scene.body.position().cell, scene.body.contact()), (dungeon.cell, Contact::Walkable));
}

#[test]
fn a_jump_leaves_the_ground_and_lands_running() {
    let mut scene = Scene::level().holding(&holding(MotionCommand::RUN_FORWARD));

    scene.body.jump(jump_speed(0, 1.0, 0.0)).unwrap();
    scene.run(7);
    assert_eq!((scene.body.contact(), scene.body.animation().cycle()), (Contact::None, Some(MotionCommand::FALLING)));
    assert!((scene.body.position().origin[2] - FLOOR - 0.35).abs() < 0.01);

    scene.run(20);
    assert_eq!(scene.body.animation().cycle(), Some(MotionCommand::RUN_FORWARD));
}

#[test]
fn burden_slows_a_run_and_lowers_a_jump() {
    assert_eq!([0.0, 1.0, 1.5, 3.0].map(|burden| run_rate(200, burden)), [2.375, 2.375, 1.6875, 1.0]);
    assert_eq!(run_rate(800, 0.0), 4.5);
    assert_eq!(jump_speed(500, 1.0, 2.0), jump_speed(0, 0.0, 0.0));
}

#[test]
fn flags_decide_whether_an_obstacle_blocks_and_is_reported() {
    let (ethereal, ignores) = (PhysicsState::ETHEREAL.0, PhysicsState::IGNORE_COLLISIONS.0);
    // The walker's flags and the door's, and whether the door blocks and is touched.
    let cases = [
        (0, 0, true, true),
        (0, ethereal, false, true),
        (0, ignores, true, false),
        (0, ethereal | ignores, false, false),
        (ethereal, 0, false, true),
        (ethereal, PhysicsState::STATIC.0, true, false),
    ];
    for (own, theirs, blocks, is_touched) in cases {
        let door = Object { state: door().state.with(PhysicsState(theirs), true), ..door() };
        let mut scene = Scene::level().with(&door, at(30.0, 32.0)).holding(&holding(MotionCommand::RUN_FORWARD));
        scene.body.set_state(PhysicsState::GRAVITY.with(PhysicsState(own), true));

        let reports = scene.run(30);

        assert_eq!(reports[29].blocked_by, blocks.then_some(Blocker::Object(OTHER)), "{own:#X} {theirs:#X}");
        assert_eq!(reports.iter().any(|report| report.touched == [OTHER]), is_touched, "{own:#X} {theirs:#X}");
    }
}

#[test]
fn only_players_who_can_fight_block_each_other() {
    use PkStatus::*;
    let cases = [(Peaceful, Peaceful, false), (Pk, PkLite, false), (Pk, Pk, true), (Peaceful, Impenetrable, true)];
    for (own, theirs, blocks) in cases {
        let mut scene = Scene::of(Land::level(FLOOR), person(WALKER, Kind::Player(own)), at(30.0, 30.0))
            .with(&person(OTHER, Kind::Player(theirs)), at(30.0, 32.0))
            .holding(&holding(MotionCommand::RUN_FORWARD));
        assert_eq!(scene.blocker_after(20).is_some(), blocks, "{own:?} {theirs:?}");
    }
}

#[test]
fn a_hidden_frozen_or_static_body_stays_where_it_is() {
    for flag in [PhysicsState::HIDDEN, PhysicsState::FROZEN, PhysicsState::STATIC] {
        let mut scene = Scene::level().holding(&holding(MotionCommand::RUN_FORWARD));
        scene.body.set_state(flag);
        scene.body.set_velocity([5.0, 0.0, 0.0], [0.0; 3]).unwrap();
        scene.run(10);
        scene.assert_at([30.0, 30.0], 0.0);
    }
}

#[test]
fn a_closing_door_waits_for_whoever_stands_in_it() {
    let mut scene = Scene::of(Land::level(FLOOR), door(), at(30.0, 30.0))
        .with(&person(WALKER, Kind::Creature), at(30.0, 30.2))
        .holding(&holding(MotionCommand::ON));
    scene.run(40);
    scene.body.apply(&holding(MotionCommand::OFF));

    assert_eq!(scene.run(60)[59].held_ethereal_by, Some(WALKER));
    assert!(scene.body.object().has(PhysicsState::ETHEREAL) && !scene.body.is_at_rest());

    scene.obstacles.clear();
    scene.run(1);
    assert!(!scene.body.object().has(PhysicsState::ETHEREAL) && scene.body.is_at_rest());
}

#[test]
fn a_body_that_does_not_fit_enters_nearby_but_a_report_wins() {
    let mut scene = Scene::level().with(&person(OTHER, Kind::Creature), at(40.0, 40.0));

    scene.act(|body, around| body.teleport(&at(40.0, 40.0), around)).unwrap();
    scene.assert_at([40.0, 41.33], 0.01);

    scene.act(|body, around| body.correct(&at(40.0, 40.1), true, around)).unwrap();
    scene.assert_at([40.0, 40.1], 0.0);
    assert_eq!(scene.body.contact(), Contact::Walkable);
}

#[test]
fn a_missile_points_along_its_fall() {
    let state = PhysicsState(PhysicsState::MISSILE.0 | PhysicsState::ALIGN_PATH.0);
    let start = Position::facing(CELL, [30.0, 30.0, 120.0], 0.0);
    let mut scene = Scene::of(Land::level(FLOOR), object(WALKER, Kind::Item, StandInKind::Marker, state), start);
    scene.body.set_velocity([300.0, 0.0, -400.0], [0.0; 3]).unwrap();

    scene.run(1);

    assert!((scene.body.position().orientation() * glam::Vec3::Y).abs_diff_eq(glam::vec3(0.6, 0.0, -0.8), 1e-5));
    assert_eq!(scene.body.velocity(), [30.0, 0.0, -40.0]);
}

#[test]
fn steering_follows_a_target_that_moves_and_ends_when_it_goes() {
    let target = person(OTHER, Kind::Creature);
    let mut scene = Scene::level().with(&target, at(30.0, 40.0));
    scene.steer(Steering::new(Destination::Object(OTHER)));
    scene.run(30);

    scene.obstacles.clear();
    assert_eq!(scene.clone().ends_in(1), Some(SteeringEnd::Cancelled));

    let mut scene = scene.with(&target, at(38.0, 33.0));
    assert_eq!(scene.ends_in(200), Some(SteeringEnd::Arrived));
    scene.assert_at([38.0, 33.0], 1.4);
}

#[test]
fn steering_moves_away_gives_up_and_sticks() {
    let target = person(OTHER, Kind::Creature);
    let scene = Scene::level().with(&target, at(30.0, 33.0));
    let towards = Steering::new(Destination::Object(OTHER));

    let mut fleeing = scene.clone();
    fleeing.steer(Steering { flags: 0x101, least_distance: 6.0, ..towards });
    assert_eq!(fleeing.ends_in(200), Some(SteeringEnd::Arrived));
    fleeing.assert_at([30.0, 27.0], 0.1);

    let mut tied = scene.clone();
    tied.steer(Steering { fail_distance: 1.0, ..towards });
    assert_eq!(tied.ends_in(60), Some(SteeringEnd::Cancelled));
    tied.assert_at([30.0, 31.0], 0.1);

    let mut sticky = scene;
    sticky.steer(Steering { flags: towards.flags | 0x80, ..towards });
    assert_eq!(sticky.ends_in(60), Some(SteeringEnd::Arrived));
    sticky.assert_at([30.0, 33.0 - 0.4 - 0.4 - 0.3], 0.001);
}

#[test]
fn a_body_glides_to_a_report_and_is_put_there_if_it_cannot() {
    let mut scene = Scene::level();
    scene.act(|body, around| body.glide_to(&at(30.0, 34.0), around)).unwrap();
    let mut blocked = scene.clone().with(&door(), at(30.0, 32.0));

    scene.run(6);
    scene.assert_at([30.0, 31.6], 0.001);
    scene.run(20);
    scene.assert_at([30.0, 34.0], 0.001);
    assert!(scene.body.is_at_rest());

    assert_eq!(blocked.blocker_after(8), Some(Blocker::Object(OTHER)));
    blocked.run(2);
    blocked.assert_at([30.0, 34.0], 0.001);
}

#[test]
fn the_leash_stops_a_body_that_gets_no_echo() {
    let mut scene = Scene::level().holding(&holding(MotionCommand::RUN_FORWARD).with_speed(4.0));
    scene.body.confirm(&at(30.0, 30.0)).unwrap();

    scene.run(600);

    scene.assert_at([30.0, 80.0], 0.1);
}

#[test]
fn resting_and_checkpoints_change_no_bit() {
    let mut stepped = Scene::level().with(&door(), at(30.3, 32.0));
    stepped.body.apply(&holding(MotionCommand::RUN_FORWARD).with_turn(0.3));
    assert!(!stepped.body.rest(1));
    stepped.run(17);
    let mut rested = stepped.clone();
    for scene in [&mut stepped, &mut rested] {
        scene.run(20);
        scene.body.apply(&holding(MotionCommand::READY));
        scene.run(15);
    }

    stepped.run(1000);
    assert!(rested.body.rest(1000));

    assert_eq!(rested.snapshot(), stepped.snapshot());
    assert_eq!(rested.body.animation(), stepped.body.animation());
}

#[test]
fn a_passage_goes_round_a_creature_but_not_through_a_door() {
    let passage = |scene: Scene| {
        let around = Surroundings::new(&scene.land, &scene.obstacles);
        scene.body.object().passage(&at(30.0, 30.0), &at(30.0, 36.0), &around).unwrap()
    };

    let round = passage(Scene::level().with(&person(OTHER, Kind::Creature), at(30.2, 33.0)));
    let through = passage(Scene::level().with(&door(), at(30.0, 33.0)));

    assert!(round.blocked_by.is_none() && round.shortfall < 0.01, "{round:?}");
    assert!(through.blocked_by == Some(Blocker::Object(OTHER)) && through.shortfall > 3.0, "{through:?}");
}

#[test]
fn absurd_values_are_errors_and_leave_the_body_usable() {
    let mut scene = Scene::level();
    let nowhere = Position::facing(CELL, [f32::NAN, 0.0, 0.0], 0.0);

    assert_eq!(scene.body.set_velocity([f32::NAN, 0.0, 0.0], [0.0; 3]), Err(Error::NotFinite("speed")));
    assert!(matches!(scene.body.set_velocity([1e30, 0.0, 0.0], [0.0; 3]), Err(Error::OutOfRange { .. })));
    assert_eq!(scene.act(|body, around| body.teleport(&nowhere, around)), Err(Error::NotFinite("origin")));
    assert!(Body::new(Object { scale: 0.0, ..door() }, &at(0.0, 0.0)).is_err());
    scene.body.apply(&holding(MotionCommand::RUN_FORWARD).with_speed(1e30));
    assert_eq!(scene.act(Body::step), Err(Error::TooFast));

    scene.body.apply(&holding(MotionCommand::READY));
    scene.run(15);
    scene.assert_at([30.0, 30.79], 0.01);
}

/// A runner that is 2 m south of the constructed world's wall.
fn runner_in(files: &GameFiles) -> Body {
    let mut body = Body::new(person(WALKER, Kind::Creature), &at(35.0, 38.0)).unwrap();
    body.apply(&holding(MotionCommand::RUN_FORWARD));
    body.correct(&at(35.0, 38.0), true, &Surroundings::new(&Land::level(FLOOR), &[])).unwrap();
    assert!(Land::new(files).has_cell(CELL));
    body
}

#[test]
fn a_wall_blocks_however_deep_its_tree_is() {
    for depth in [0, 200, 20_000] {
        let [portal, cell] = build::walled_world(depth);
        let (_folder, files) = GameFiles::constructed([build::container(1, &portal), build::container(2, &cell)]);
        let mut scene = Scene { land: Land::new(&files), obstacles: Vec::new(), body: runner_in(&files) };

        assert_eq!(scene.blocker_after(20), Some(Blocker::Scenery(DatId(build::WALL))));

        scene.assert_at([35.0, 39.45], 0.07);
        assert!(matches!(&scene.land.outlines(&at(35.0, 38.0), 5.0).unwrap()[..], [Outline::Polygon(_)]));
    }
}

#[test]
fn a_tree_that_loops_is_an_error_that_names_its_record() {
    let [portal, cell] = build::walled_world(200);
    let mut portal = build::container(1, &portal);
    build::make_record_loop(&mut portal, build::WALL);
    let (_folder, files) = GameFiles::constructed([portal, build::container(2, &cell)]);
    let mut scene = Scene { land: Land::new(&files), obstacles: Vec::new(), body: runner_in(&files) };

    let error = scene.act(Body::step).unwrap_err().to_string();

    assert!(error.contains("GfxObj 0x01000010: its block chain loops"), "{error}");
}

#[test]
fn a_cell_that_the_game_files_lack_is_an_error() {
    let [portal, cell] = build::walled_world(0);
    let (_folder, files) = GameFiles::constructed([build::container(1, &portal), build::container(2, &cell)]);
    let land = Land::new(&files);
    for cell in [CellId(0x0102_0105), CellId(0xA9B4_0001)] {
        let entered =
            runner_in(&files).teleport(&Position::facing(cell, [1.0; 3], 0.0), &Surroundings::new(&land, &[]));
        assert_eq!((entered, land.has_cell(cell)), (Err(Error::MissingCell(cell)), false));
    }
}
