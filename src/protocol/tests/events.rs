//! The typed events that the replay gets.

use glam::Vec3;
use serde_json::{Value as Json, json};

use super::edited;
use crate::protocol::event::{Attachment, Event, MotionUpdate, PositionUpdate};
use crate::protocol::{EventReader, Schema};
use crate::types::Direction::{self, ToClient, ToServer};
use crate::types::{
    Action, CellId, DatId, Guid, MotionCommand, MotionState, MoveParameters, Movement, Paced, PartSwap, PhysicsState,
    Position, RawSlot, Stance,
};

fn encoded(direction: Direction, name: &str, fields: Json) -> Vec<u8> {
    Schema::builtin().encode(direction, name, &fields).unwrap()
}

fn movement(movement: Json) -> Option<Movement> {
    let bytes = encoded(ToClient, "UpdateMotion", json!({"movement": movement}));
    let mut reader = EventReader::new(&Schema::builtin());
    let Event::Motion { update, .. } = reader.read(ToClient, &bytes)? else { panic!("not a motion") };
    Some(update.movement)
}

#[test]
fn each_field_lands_in_its_place() {
    let (guid, other) = (Guid(1), Guid(2));
    let place = Position { cell: CellId(9), origin: [1.0, 2.0, 3.0], rotation: [1.0, 0.0, 0.0, 0.0] };
    let position = PositionUpdate {
        position: place,
        velocity: None,
        placement: Some(8),
        grounded: true,
        instance: 3,
        stamp: 4,
        teleport: 5,
        force: 6,
    };
    let motion = MotionUpdate {
        movement: Movement::State(MotionState::default()),
        autonomous: true,
        stamp: 7,
        server_control: 8,
    };
    let moved = json!({"guid": 1, "flags": 6, "cell": 9, "origin": [1, 2, 3], "placement": 8, "instance_stamp": 3,
        "position_stamp": 4, "teleport_stamp": 5, "force_position_stamp": 6});
    let mut both = moved.clone();
    (both["movement_stamp"], both["server_control_stamp"], both["autonomous"]) = (json!(7), json!(8), json!(true));
    let stamped = |stamp: &str| json!({"guid": 1, "instance_stamp": 3, stamp: 4});
    let (instance, stamp) = (3, 4);
    let attachment = Attachment { holder: other, point: 5 };
    let held = json!({"parent": 2, "guid": 1, "attachment_point": 5, "placement": 6, "instance_stamp": 3, "position_stamp": 4});
    let thrown = json!({"guid": 1, "velocity": [1, 0, 0], "omega": [0, 0, 1], "instance_stamp": 3, "vector_stamp": 4});
    let jump = json!({"velocity": [0, 0, 1], "position": {"cell": 9, "origin": [1, 2, 3]}});

    let mut reader = EventReader::new(&Schema::builtin());
    let mut check = |direction, name, fields, event| {
        assert_eq!(reader.read(direction, &encoded(direction, name, fields)), Some(event));
    };
    check(ToClient, "CreatePlayer", json!({"guid": 1}), Event::CreatePlayer { guid });
    check(ToClient, "DeleteObject", json!({"guid": 1, "instance_stamp": 3}), Event::Delete { guid, instance });
    check(ToClient, "UpdatePosition", moved, Event::Position { guid, update: position });
    check(ToClient, "PositionAndMovement", both, Event::PositionAndMotion { guid, position, motion });
    check(
        ToClient,
        "SetState",
        stamped("state_stamp"),
        Event::SetState { guid, state: PhysicsState(0), instance, stamp },
    );
    check(ToClient, "VectorUpdate", thrown, Event::Vector { guid, velocity: Vec3::X, omega: Vec3::Z, instance, stamp });
    check(ToClient, "ObjDescEvent", stamped("visual_stamp"), Event::Appearance { guid, instance, stamp });
    check(ToClient, "ParentEvent", held, Event::Parent { child: guid, attachment, placement: 6, instance, stamp });
    check(ToClient, "PickupEvent", stamped("position_stamp"), Event::Pickup { guid, instance, stamp });
    let stowed = Event::Contain { guid, container: other };
    check(ToClient, "InventoryPutObjInContainer", json!({"guid": 1, "container": 2}), stowed);
    check(ToClient, "InventoryRemoveObject", json!({"guid": 1}), Event::InventoryRemove { guid });
    check(ToClient, "PlayerTeleport", json!({"teleport_stamp": 4}), Event::Teleport { stamp });
    check(ToClient, "UseDone", json!({"error": 0x1D}), Event::UseDone { error: 0x1D });
    check(ToServer, "Use", json!({"guid": 1}), Event::Use { target: guid, source: None });
    check(ToServer, "UseWithTarget", json!({"guid": 2, "target": 1}), Event::Use { target: guid, source: Some(other) });
    let (velocity, teleport, force) = (Some(Vec3::Z), Some(0), Some(0));
    let leap = Event::OwnMovement { position: place, state: None, velocity, grounded: false, teleport, force };
    check(ToServer, "Jump", jump, leap);
}

#[test]
fn a_state_takes_its_stance_from_its_style_and_defaults_for_the_rest() {
    let state = json!({"style": "HandCombat", "turn_command": "TurnRight", "turn_speed": -1,
                       "actions": [{"command": "Wave", "stamp": 3, "autonomous": true, "speed": 2}]});
    let expected = MotionState {
        stance: Stance::HAND_COMBAT,
        turn: Some(Paced { command: MotionCommand::TURN_RIGHT, speed: -1.0 }),
        actions: [Action { command: MotionCommand::WAVE, speed: 2.0, stamp: 3, autonomous: true }].into(),
        ..MotionState::default()
    };

    assert_eq!(movement(json!({"state": state})), Some(Movement::State(expected)));
    for state in [json!({}), json!({"style": 0})] {
        let plain = movement(json!({"stance": "HandCombat", "state": state}));
        assert_eq!(plain, Some(Movement::State(MotionState::default())));
    }
}

#[test]
fn steering_has_its_goal_and_an_unknown_type_is_no_event() {
    let (stance, target) = (Stance::NON_COMBAT, Some(Guid(2)));
    let parameters = MoveParameters { flags: 1, speed: 2.0, heading: 90.0, ..MoveParameters::default() };
    let written = json!({"flags": 1, "speed": 2, "heading": 90});
    let goal = Position::facing(CellId(9), [0.0; 3], 0.0);

    assert_eq!(
        movement(json!({"target": 2, "goal": {"cell": 9}, "parameters": written, "run_rate": 3})),
        Some(Movement::MoveTo { stance, target, goal, parameters, run_rate: 3.0 })
    );
    assert_eq!(
        movement(json!({"target": 2, "heading": 45, "parameters": written})),
        Some(Movement::TurnTo { stance, target, heading: 45.0, parameters })
    );
    assert_eq!(
        movement(json!({"parameters": written})),
        Some(Movement::TurnTo { stance, target: None, heading: 90.0, parameters })
    );
    assert_eq!(movement(json!({"type": 3})), None);
}

#[test]
fn the_players_input_keeps_its_hold_keys() {
    let input = json!({"hold_key": "Run", "forward_command": "WalkForward", "forward_hold_key": "None"});
    let bytes = encoded(ToServer, "MoveToState", json!({"state": input, "contact": "Grounded"}));
    let mut reader = EventReader::new(&Schema::builtin());

    let Some(Event::OwnMovement { state: Some(state), grounded: true, .. }) = reader.read(ToServer, &bytes) else {
        panic!("not a grounded state");
    };

    assert!(state.run);
    assert_eq!(state.forward, Some(RawSlot { motion: Paced::normal(MotionCommand::WALK_FORWARD), run: Some(false) }));
    assert_eq!(state.turn, None);
}

#[test]
fn one_creation_leaves_nothing_behind_for_the_next() {
    let full = encoded(
        ToClient,
        "CreateObject",
        json!({
            "appearance": {"palettes": [{}], "parts": [{"part": 3, "model": 0x0100_0002}]},
            "physics": {"movement": {}, "position": {}, "parent": 2, "children": [{"guid": 4, "attachment_point": 1}], "scale": 2},
            "description": {"name": "Door", "wcid": 278, "wielder": 2},
        }),
    );
    let mut reader = EventReader::new(&Schema::builtin());

    let Some(Event::Create { object, rebuild: false }) = reader.read(ToClient, &full) else { panic!("no creation") };
    assert_eq!(
        (&*object.name, object.wcid, object.scale, &*object.children),
        ("Door", 278, Some(2.0), &[(Guid(4), 1)][..])
    );
    let appearance = reader.appearance(&full).unwrap();
    assert_eq!(appearance.parts, [PartSwap { part: 3, model: DatId(0x0100_0002) }]);
    assert_eq!(appearance.base_palette, Some(DatId(0x0400_0000)));
    let looks = json!({"appearance": {"palettes": [{}], "parts": [{"part": 3, "model": 0x0100_0002}]}});
    assert_eq!(reader.appearance(&encoded(ToClient, "ObjDescEvent", looks)), Some(appearance));

    for _ in 0..2 {
        let bare = reader.read(ToClient, &encoded(ToClient, "UpdateObject", json!({})));
        assert_eq!(bare, Some(Event::Create { object: Default::default(), rebuild: true }));
    }
}

#[test]
fn only_a_message_that_should_be_an_event_gives_an_error() {
    let mut reader = EventReader::new(&Schema::builtin());

    assert_eq!(reader.try_read(ToClient, &encoded(ToClient, "SetState", json!({}))[..10]).unwrap_err().path, "state");
    assert_eq!(reader.try_read(ToClient, &encoded(ToClient, "Sound", json!({}))[..10]), Ok(None));
}

#[test]
fn a_schema_edit_changes_the_replay() {
    let bytes = encoded(ToClient, "SetState", json!({"instance_stamp": 1, "state_stamp": 2}));
    let (instance, state) = (r#"("instance_stamp", U16),"#, r#"("state_stamp", U16),"#);
    let swapped = edited("objects", &format!("{instance}\n        {state}"), &format!("{state}{instance}"));
    let mut renamed = EventReader::new(&edited("objects", state, r#"("serial", U16),"#));

    assert!(matches!(EventReader::new(&swapped).read(ToClient, &bytes), Some(Event::SetState { instance: 2, .. })));
    assert!(renamed.try_read(ToClient, &bytes).unwrap_err().to_string().contains("needs a field state_stamp"));
}
