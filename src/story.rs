//! Constructed captures, told as stories and written by the project's own encoder.
//!
//! The scenarios of `verify`, the samples, the tests and the benchmarks are all built from a [`Story`].

// The program and the benchmarks use only some of it.
#![cfg_attr(not(test), allow(dead_code))]
#![allow(missing_docs, unreachable_pub, reason = "the story builder is public for the benchmarks alone")]

use std::collections::HashMap;

use chrono::{DateTime, TimeZone, Utc};
use serde_json::{Value, json};

use crate::assets::Assets;
use crate::capture::Source;
use crate::protocol::Schema;
use crate::transport::Conversation;
use crate::types::Direction::{self, ToClient, ToServer};
use crate::types::{CellId, Guid, Position, Time};
use crate::world::Replay;

pub const PLAYER: Guid = Guid(0x5000_0001);
pub const DOOR: Guid = Guid(0x7A9B_4015);
/// An outdoor cell of Holtburg, and the height of the ground there.
const CELL: CellId = CellId(0xA9B4_0021);
const GROUND: f32 = 94.0;
/// How long the server takes to answer, in seconds.
const LATENCY: f64 = 0.04;

pub(crate) fn seconds(seconds: f64) -> Time {
    Time::from_seconds(seconds)
}

/// A place on the ground, facing a compass heading.
pub fn spot(x: f32, y: f32, heading: f32) -> Position {
    let mut position = Position::facing(CELL, [x, y, GROUND], heading);
    // Sines differ in their last bit between platforms, and the samples must not.
    position.rotation = position.rotation.map(|part| (part * 1e4).round() / 1e4 + 0.0);
    position
}

/// The fields of a CreateObject.
#[derive(Clone)]
pub struct Object(Value);

impl Object {
    /// Something with no motion table, which gets the marker.
    pub fn item(guid: Guid, name: &str) -> Self {
        Self(json!({
            "guid": guid,
            "physics": {"state": "0x00000414", "position": spot(100.0, 14.0, 0.0)},
            "description": {"name": name, "wcid": 1, "item_type": "Misc"},
        }))
    }

    fn animated(self, setup: u32, table: u32, cycle: &str) -> Self {
        self.set("physics.setup", setup).set("physics.motion_table", table).holding("NonCombat", cycle)
    }

    fn described(self, wcid: u32, item_type: &str, flags: u32, state: u32) -> Self {
        self.set("description.wcid", wcid)
            .set("description.item_type", item_type)
            .set("description.description_flags", flags)
            .set("physics.state", state)
    }

    /// A closed door.
    pub fn door(guid: Guid) -> Self {
        let door = Self::item(guid, "Door").described(278, "Misc", 0x1014, 0x0001_0008);
        door.animated(0x0200_024F, 0x0900_0016, "Off").set("description.use_radius", 2.0)
    }

    pub fn chest(guid: Guid) -> Self {
        let chest = Self::item(guid, "Chest").described(143, "Container", 0x15, 0x418);
        chest.animated(0x0200_007C, 0x0900_0004, "Off").set("description.use_radius", 1.0)
    }

    pub fn creature(guid: Guid, name: &str) -> Self {
        Self::item(guid, name).described(7, "Creature", 0x14, 0x408).animated(0x0200_07DD, 0x0900_0008, "Ready")
    }

    pub fn player(guid: Guid, name: &str) -> Self {
        Self::item(guid, name).described(1, "Creature", 0x1C, 0x0040_0408).animated(0x0200_0001, 0x0900_0001, "Ready")
    }

    pub fn at(self, position: Position) -> Self {
        self.set("physics.position", position)
    }

    pub fn holding(self, stance: &str, cycle: &str) -> Self {
        self.set("physics.movement", held(stance, cycle))
    }

    /// Sets a field by its path, such as `physics.scale`.
    pub fn set(mut self, path: &str, value: impl serde::Serialize) -> Self {
        *path.split('.').fold(&mut self.0, |node, name| &mut node[name]) = json!(value);
        self
    }
}

/// A movement body that holds one command.
pub(crate) fn held(stance: &str, cycle: &str) -> Value {
    json!({"stance": stance, "state": {"style": stance, "forward_command": cycle}})
}

/// Messages that one side sends at one time.
pub(crate) struct Burst {
    pub(crate) time: Time,
    pub(crate) direction: Direction,
    pub(crate) messages: Vec<Vec<u8>>,
}

/// A session in the making. It has a clock, which [`Story::at`] can also set back to tell another object's part.
#[derive(Clone, Default)]
pub struct Story {
    now: f64,
    messages: Vec<(Time, Direction, &'static str, Value)>,
    stamps: HashMap<(Guid, &'static str), u16>,
    /// Whether the capture starts in mid-session, with no handshake.
    late: bool,
}

impl Story {
    /// A session whose player stands at (100, 12), facing north, at 0 s.
    pub fn new() -> Self {
        Self::default().enter(Object::player(PLAYER, "Traveller").at(spot(100.0, 12.0, 0.0)))
    }

    /// A capture that starts after the player has entered the world.
    pub fn late() -> Self {
        Self { late: true, ..Self::default() }
    }

    pub fn enter(self, player: Object) -> Self {
        self.server("CreatePlayer", json!({"guid": player.0["guid"]})).create(player)
    }

    pub fn at(self, now: f64) -> Self {
        Self { now, ..self }
    }

    pub fn after(self, seconds: f64) -> Self {
        Self { now: self.now + seconds, ..self }
    }

    /// Any message from the server. A game event's recipient and sequence are filled in.
    pub fn server(self, name: &'static str, fields: Value) -> Self {
        self.send(ToClient, name, fields)
    }

    /// Any message from the client. A game action's sequence is filled in.
    pub fn client(self, name: &'static str, fields: Value) -> Self {
        self.send(ToServer, name, fields)
    }

    fn send(mut self, direction: Direction, name: &'static str, fields: Value) -> Self {
        self.messages.push((Time((self.now * 1e6).round() as i64 * 1000), direction, name, fields));
        self
    }

    /// Sends an update under the object's next stamp of one kind.
    fn update(mut self, name: &'static str, guid: Guid, stamp: &'static str, mut fields: Value) -> Self {
        let count = self.stamps.entry((guid, stamp)).or_default();
        *count = count.wrapping_add(1);
        (fields["guid"], fields[stamp]) = (json!(guid), json!(*count));
        self.server(name, fields)
    }

    /// Sets a field of the latest message, such as a stamp.
    pub fn with(mut self, field: &str, value: impl serde::Serialize) -> Self {
        self.messages.last_mut().expect("a message comes first").3[field] = json!(value);
        self
    }

    pub fn create(self, object: Object) -> Self {
        self.server("CreateObject", object.0)
    }

    /// A closed door at (100, 14).
    pub fn door(self, guid: Guid) -> Self {
        self.create(Object::door(guid))
    }

    pub fn delete(self, guid: Guid) -> Self {
        self.server("DeleteObject", json!({"guid": guid}))
    }

    pub fn movement(self, guid: Guid, movement: Value) -> Self {
        self.update("UpdateMotion", guid, "movement_stamp", json!({"movement": movement}))
    }

    /// An UpdateMotion that holds a command, at peace.
    pub fn motion(self, guid: Guid, cycle: &str) -> Self {
        self.movement(guid, held("NonCombat", cycle))
    }

    pub fn move_to(self, guid: Guid, goal: Position) -> Self {
        let parameters = json!({"flags": 0x201, "speed": 1.0, "run_threshold": 15.0, "fail_distance": 100.0});
        let goal = json!({"cell": goal.cell, "origin": goal.origin});
        let movement = json!({"type": "MoveToPosition", "stance": "NonCombat", "goal": goal, "parameters": parameters, "run_rate": 1.0});
        self.movement(guid, movement)
    }

    pub fn turn_to(self, guid: Guid, target: Guid) -> Self {
        let movement =
            json!({"type": "TurnToObject", "stance": "NonCombat", "target": target, "parameters": {"speed": 1.0}});
        self.movement(guid, movement)
    }

    pub fn set_state(self, guid: Guid, state: u32) -> Self {
        self.update("SetState", guid, "state_stamp", json!({"state": state}))
    }

    pub fn position(self, guid: Guid, position: Position) -> Self {
        let mut fields = json!(position);
        fields["flags"] = json!("Grounded");
        self.update("UpdatePosition", guid, "position_stamp", fields)
    }

    /// A VectorUpdate, in metres a second east, north and up.
    pub fn velocity(self, guid: Guid, velocity: [f32; 3]) -> Self {
        self.update("VectorUpdate", guid, "vector_stamp", json!({"velocity": velocity}))
    }

    /// The player walks in a straight line, reporting about once a second. The clock ends on arrival.
    pub fn walk(self, from: Position, to: Position) -> Self {
        let report = |position: Position, state: Option<Value>| {
            let mut fields = json!({"position": position, "contact": 1});
            fields.as_object_mut().unwrap().extend(state.map(|state| ("state".to_owned(), state)));
            fields
        };
        let duration = from.world().distance(to.world()) / 3.12;
        let legs = duration.ceil().max(1.0);
        let mut story = self.client("MoveToState", report(from, Some(json!({"forward_command": "WalkForward"}))));
        for leg in 1..legs as u32 {
            let origin = glam::Vec3::from(from.origin).lerp(to.origin.into(), leg as f32 / legs as f32).into();
            story = story.after(duration / legs).client("AutonomousPosition", report(Position { origin, ..to }, None));
        }
        story.after(duration / legs).client("MoveToState", report(to, Some(json!({}))))
    }

    /// The client's Use, with no answer.
    pub fn ask_to_use(self, guid: Guid) -> Self {
        self.client("Use", json!({"guid": guid}))
    }

    pub fn use_done(self) -> Self {
        self.server("UseDone", json!({}))
    }

    /// A door's Use as ACE answers it: On and SetState 0.04 s later, Off after 30 s more, and SetState after the swing.
    /// The clock stays at the Use.
    pub fn use_object(self, door: Guid) -> Self {
        let start = self.now;
        let opened = self.ask_to_use(door).after(LATENCY / 2.0).turn_to(PLAYER, door).at(start + LATENCY);
        let done = opened.motion(door, "On").set_state(door, 0x0001_000C).after(0.02).use_done();
        done.at(start + LATENCY + 30.0).motion(door, "Off").after(1.0).set_state(door, 0x0001_0008).at(start)
    }

    /// A door's Use as retail answered it, with no SetState. The clock stays at the Use.
    pub fn use_object_as_retail(self, door: Guid) -> Self {
        let start = self.now;
        let opened = self.ask_to_use(door).after(0.12).turn_to(PLAYER, door).after(0.03).motion(door, "On");
        opened.after(1.1).use_done().at(start + 30.15).motion(door, "Off").at(start)
    }

    /// The messages as bytes, in order of time.
    pub(crate) fn encode(&mut self) -> Vec<Burst> {
        let schema = Schema::builtin();
        let mut bursts = Vec::new();
        self.messages.sort_by_key(|message| message.0);
        let mut sequences = [0; 2];
        for burst in self.messages.chunk_by_mut(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let encode = |(_, direction, name, fields): &mut (Time, Direction, &str, Value)| {
                if schema.type_named(*direction, name).is_some_and(|kind| kind.code.subtype().is_some()) {
                    sequences[*direction as usize] += 1;
                    fields["sequence"] = json!(sequences[*direction as usize]);
                    if *direction == ToClient {
                        fields["recipient"] = json!(PLAYER);
                    }
                }
                schema.encode(*direction, name, fields).unwrap_or_else(|error| panic!("{name}: {error}"))
            };
            let messages = burst.iter_mut().map(encode).collect();
            bursts.push(Burst { time: burst[0].0, direction: burst[0].1, messages });
        }
        bursts
    }

    /// The datagrams, for a test to drop or damage. The last is an acknowledgement, 2 s after the last message.
    pub(crate) fn conversation(mut self) -> Conversation {
        let mut conversation = Conversation::default();
        if self.late {
            conversation.acknowledge(Time::ZERO, ToServer);
        } else {
            conversation.handshake(Time::ZERO);
        }
        for burst in self.encode() {
            conversation.send(burst.time, burst.direction, &burst.messages);
        }
        let last = self.messages.last().map_or(Time::ZERO, |message| message.0);
        conversation.acknowledge(last.max(seconds(self.now)) + seconds(2.0), ToServer);
        conversation
    }

    pub fn pcap(self) -> Vec<u8> {
        pcap_of(self.conversation())
    }

    pub(crate) fn source(self) -> Source {
        Source::memory("story.pcap", self.pcap())
    }

    pub fn replay(self) -> Replay {
        Replay::load(&self.source(), Schema::builtin(), Assets::stand_ins()).unwrap()
    }
}

/// The wall-clock time at which every story starts.
pub(crate) fn story_start() -> DateTime<Utc> {
    Utc.with_ymd_and_hms(2026, 1, 1, 12, 0, 0).unwrap()
}

/// A conversation as a pcap file.
pub(crate) fn pcap_of(conversation: Conversation) -> Vec<u8> {
    conversation.into_pcap(story_start()).unwrap()
}
