//! A small client, held to the built-in scenarios and to a capture.
//!
//! It tracks which objects exist, their motion and their physics state, and borrows acreplay's decoder to stay short.
//! In your own project, implement [`Client`] for your world, and put the two calls to `acreplay` in `main` in a `#[test]`.
//!
//! Run it with `cargo run --example client`. With the argument `--stdio` it is a program for `acreplay verify --client`.

use std::collections::HashMap;
use std::error::Error;

use acreplay::protocol::{FieldNode, FieldValue, Schema};
use acreplay::{Answer, Client, Direction, Guid, Time};
use serde_json::{Value, json};

fn main() -> Result<(), Box<dyn Error>> {
    if std::env::args().any(|argument| argument == "--stdio") {
        return answer_on_standard_output();
    }
    acreplay::verify_scenarios(World::default)?;
    acreplay::verify(concat!(env!("CARGO_MANIFEST_DIR"), "/captures/inn-door.pcap"), World::default)?;
    println!("The client passes every scenario, and the sample capture.");
    Ok(())
}

/// The same client behind JSON Lines, as one in any other language would be.
fn answer_on_standard_output() -> Result<(), Box<dyn Error>> {
    let mut world = World::default();
    for line in std::io::stdin().lines() {
        let line: Value = serde_json::from_str(&line?)?;
        if let Some(guids) = line["guids"].as_array() {
            let entities = guids.iter().filter_map(|text| {
                let guid = u32::from_str_radix(text.as_str()?.strip_prefix("0x")?, 16).ok()?;
                let object = world.objects.get(&Guid(guid))?;
                Some(json!({"guid": text, "wire_physics_state": object.physics_state}))
            });
            println!("{}", json!({"probe": line["probe"], "entities": Vec::from_iter(entities)}));
        } else if let Some(bytes) = line["bytes"].as_str().filter(|_| line["direction"] == "s2c") {
            world.receive(Time::ZERO, Direction::ToClient, &hex::decode(bytes)?);
        }
    }
    Ok(())
}

#[derive(Default)]
pub(crate) struct World {
    objects: HashMap<Guid, Object>,
}

impl Client for World {
    fn receive(&mut self, _: Time, direction: Direction, bytes: &[u8]) {
        if direction == Direction::ToClient {
            let message = Schema::builtin().decode(direction, bytes);
            self.apply(message.name(), &message.root);
        }
    }

    fn object(&mut self, guid: Guid, _: Time) -> Option<Answer> {
        let object = self.objects.get(&guid)?;
        let answer = Answer::new()
            .with("wire_physics_state", object.physics_state)
            .with("wire_stance", object.motion.map(|motion| motion.stance))
            .with("wire_cycle", object.motion.and_then(|motion| motion.command));
        Some(answer)
    }
}

impl World {
    /// Gives `None` for a message that is of no use to this client, or is dropped.
    fn apply(&mut self, name: &str, fields: &FieldNode) -> Option<()> {
        let guid = Guid(number(fields, "guid")?);
        match name {
            "CreateObject" => self.create(guid, Object::read(fields.get("physics")?)?),
            "UpdateObject" => {
                self.objects.insert(guid, Object::read(fields.get("physics")?)?);
            }
            "DeleteObject" => {
                self.target(guid, fields)?;
                self.objects.remove(&guid);
            }
            "SetState" => self.target(guid, fields)?.set_state(fields)?,
            "UpdateMotion" => self.target(guid, fields)?.set_motion(fields)?,
            _ => return None,
        }
        Some(())
    }

    fn create(&mut self, guid: Guid, new: Object) {
        match self.objects.get_mut(&guid) {
            Some(old) if old.instance_stamp == new.instance_stamp => old.merge(new),
            Some(old) if is_newer(old.instance_stamp, new.instance_stamp) => {}
            _ => {
                self.objects.insert(guid, new);
            }
        }
    }

    /// The object that an update is for. An update for another instance of it finds none.
    fn target(&mut self, guid: Guid, fields: &FieldNode) -> Option<&mut Object> {
        let instance = stamp(fields, "instance_stamp")?;
        self.objects.get_mut(&guid).filter(|object| object.instance_stamp == instance)
    }
}

struct Object {
    physics_state: u32,
    motion: Option<Motion>,
    instance_stamp: u16,
    state_stamp: u16,
    movement_stamp: u16,
    server_control_stamp: u16,
}

impl Object {
    fn read(physics: &FieldNode) -> Option<Self> {
        Some(Self {
            physics_state: number(physics, "state")?,
            // Leave this out, and doors that spawn open are shut.
            motion: physics.get("movement").map(Motion::read),
            instance_stamp: stamp(physics, "instance_stamp")?,
            state_stamp: stamp(physics, "state_stamp")?,
            movement_stamp: stamp(physics, "movement_stamp")?,
            server_control_stamp: stamp(physics, "server_control_stamp")?,
        })
    }

    /// Takes a repeated CreateObject, in which each part goes by its own stamp.
    fn merge(&mut self, new: Self) {
        if accept(&mut self.state_stamp, new.state_stamp) {
            self.physics_state = new.physics_state;
        }
        if accept(&mut self.movement_stamp, new.movement_stamp) {
            self.server_control_stamp = new.server_control_stamp;
            self.motion = new.motion;
        }
    }

    fn set_state(&mut self, fields: &FieldNode) -> Option<()> {
        if accept(&mut self.state_stamp, stamp(fields, "state_stamp")?) {
            self.physics_state = number(fields, "state")?;
        }
        Some(())
    }

    fn set_motion(&mut self, fields: &FieldNode) -> Option<()> {
        let control = stamp(fields, "server_control_stamp")?;
        let is_new = accept(&mut self.movement_stamp, stamp(fields, "movement_stamp")?);
        if is_new && !is_newer(self.server_control_stamp, control) {
            self.server_control_stamp = control;
            self.motion = Some(Motion::read(fields.get("movement")?));
        }
        Some(())
    }
}

#[derive(Clone, Copy)]
struct Motion {
    stance: u32,
    /// A MoveTo or TurnTo names none.
    command: Option<u32>,
}

impl Motion {
    const NON_COMBAT: u32 = 0x8000_003D;
    const READY: u32 = 0x4100_0003;

    fn read(movement: &FieldNode) -> Self {
        let (stance, command) = match movement.get("state") {
            Some(state) => (number(state, "style"), Some(number(state, "forward_command").unwrap_or(Self::READY))),
            None => (number(movement, "stance"), None),
        };
        // ACE can write stance 0 for the default.
        let stance = stance.filter(|stance| stance & 0xFFFF != 0).unwrap_or(Self::NON_COMBAT);
        Self { stance, command }
    }
}

/// Stamps wrap, so 0 is newer than 65535.
fn is_newer(stamp: u16, than: u16) -> bool {
    stamp.wrapping_sub(than).cast_signed() > 0
}

/// Says whether a stamp is newer than the stored one, and if so stores it.
fn accept(stored: &mut u16, stamp: u16) -> bool {
    let accepted = is_newer(stamp, *stored);
    if accepted {
        *stored = stamp;
    }
    accepted
}

fn number(fields: &FieldNode, name: &str) -> Option<u32> {
    match fields.get(name)?.value {
        FieldValue::Unsigned(value) | FieldValue::Flags { value, .. } => value.try_into().ok(),
        FieldValue::Command { value, .. } => Some(value),
        FieldValue::Guid(guid) => Some(guid.0),
        _ => None,
    }
}

fn stamp(fields: &FieldNode, name: &str) -> Option<u16> {
    number(fields, name)?.try_into().ok()
}
