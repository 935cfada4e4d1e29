//! The messages of entering the world, for a capture that starts after them.

use serde_json::{Value, json};

use super::answers::message;
use crate::extract::SourceMessage;
use crate::protocol::event::{Event, MotionUpdate, PositionUpdate};
use crate::protocol::{EventReader, FieldValue};
use crate::types::{CellId, Guid, Position};
use crate::world::Replay;

const IN_PORTAL_SPACE: u32 = 0x0040_4410;
const IN_THE_WORLD: u32 = 0x0040_0408;

/// A player with nothing but a name. The inventory is empty, since a client waits for every item that is listed.
pub(super) fn description(player: Guid, name: &str) -> Vec<u8> {
    let attribute = json!({"base": 100});
    let vital = json!({"current": 50});
    let properties = json!({
        "weenie_type": "Creature",
        "ints_buckets": 64,
        "ints": [{"key": "Level", "value": 1}],
        "strings_buckets": 32,
        "strings": [{"key": "Name", "value": name}],
    });
    let attributes = json!({
        "strength": attribute, "endurance": attribute, "quickness": attribute,
        "coordination": attribute, "focus": attribute, "self": attribute,
        "health": vital, "stamina": vital, "mana": vital,
    });
    let qualities = json!({"has_health": true, "attributes": attributes});
    let options = json!({"flags": 0x460, "spell_filters": 0x3FFF, "options2": 0x0094_8700});
    let fields = json!({"recipient": player, "properties": properties, "qualities": qualities, "options": options});
    message("PlayerDescription", fields)
}

/// What the recording first says of its player. A client drops updates whose stamps are not ahead of the creation's.
#[derive(Default)]
pub(super) struct FirstSighting {
    position: Option<Position>,
    instance: Option<u16>,
    teleport: Option<u16>,
    force_position: Option<u16>,
    server_control: Option<u16>,
    position_stamp: Option<u16>,
    movement_stamp: Option<u16>,
    state_stamp: Option<u16>,
    vector_stamp: Option<u16>,
    visual_stamp: Option<u16>,
}

impl FirstSighting {
    pub(super) fn of(player: Guid, replay: &Replay, messages: &[SourceMessage<'_>]) -> Self {
        let mut first = Self::default();
        let mut events = EventReader::new(replay.schema());
        for (header, bytes) in messages {
            match events.read(header.direction, bytes) {
                Some(Event::OwnMovement { position, teleport, force, .. }) if first.position.is_none() => {
                    first.position = Some(position);
                    first.teleport = first.teleport.or(teleport);
                    first.force_position = first.force_position.or(force);
                    let tree = replay.schema().decode(header.direction, bytes);
                    if let Some(FieldValue::Unsigned(stamp)) = tree.root.get("instance_stamp").map(|it| &it.value) {
                        first.instance.get_or_insert(*stamp as u16);
                    }
                }
                Some(event) if event.object() == Some(player) => first.see(event),
                _ => {}
            }
        }
        first
    }

    fn see(&mut self, event: Event) {
        let (own_stamp, stamp, instance) = match event {
            Event::Position { update, .. } => return self.see_position(&update),
            Event::PositionAndMotion { position, motion, .. } => {
                self.see_position(&position);
                return self.see_motion(&motion, position.instance);
            }
            Event::Motion { instance, update, .. } => return self.see_motion(&update, instance),
            Event::SetState { instance, stamp, .. } => (&mut self.state_stamp, stamp, instance),
            Event::Vector { instance, stamp, .. } => (&mut self.vector_stamp, stamp, instance),
            Event::Appearance { instance, stamp, .. } => (&mut self.visual_stamp, stamp, instance),
            _ => return,
        };
        own_stamp.get_or_insert(stamp);
        self.instance.get_or_insert(instance);
    }

    fn see_position(&mut self, update: &PositionUpdate) {
        self.position.get_or_insert(update.position);
        self.instance.get_or_insert(update.instance);
        self.position_stamp.get_or_insert(update.stamp);
        self.teleport.get_or_insert(update.teleport);
        self.force_position.get_or_insert(update.force);
    }

    fn see_motion(&mut self, update: &MotionUpdate, instance: u16) {
        self.instance.get_or_insert(instance);
        self.movement_stamp.get_or_insert(update.stamp);
        self.server_control.get_or_insert(update.server_control);
    }

    /// CreatePlayer and the player's CreateObject. Without a recorded position, the player stands in Holtburg.
    pub(super) fn creation(&self, player: Guid, name: &str) -> [Vec<u8>; 2] {
        let is_finite = |it: &Position| it.origin.iter().chain(&it.rotation).all(|part| part.is_finite());
        let holtburg = Position::facing(CellId(0xA9B4_0021), [100.0, 12.0, 94.005], 0.0);
        let before = |stamp: Option<u16>| stamp.map_or(0, |stamp| stamp.wrapping_sub(1));
        let physics = json!({
            "state": IN_PORTAL_SPACE,
            "movement": {"stance": "NonCombat", "state": {"style": "NonCombat", "forward_command": "Ready"}},
            "position": self.position.filter(is_finite).unwrap_or(holtburg),
            "motion_table": 0x0900_0001,
            "setup": 0x0200_0001,
            "position_stamp": before(self.position_stamp),
            "movement_stamp": before(self.movement_stamp),
            "state_stamp": self.arrival_stamp().wrapping_sub(1),
            "vector_stamp": before(self.vector_stamp),
            "teleport_stamp": self.teleport.unwrap_or(0),
            "server_control_stamp": self.server_control.unwrap_or(0),
            "force_position_stamp": self.force_position.unwrap_or(0),
            "visual_stamp": before(self.visual_stamp),
            "instance_stamp": self.instance.unwrap_or(0),
        });
        let description: Value = json!({
            "name": name, "wcid": 1, "icon": 0x0600_1036, "item_type": "Creature", "description_flags": 0x1C,
        });
        let object = json!({"guid": player, "physics": physics, "description": description});
        [message("CreatePlayer", json!({"guid": player})), message("CreateObject", object)]
    }

    /// The SetState that ends portal space.
    pub(super) fn arrival(&self, player: Guid) -> Vec<u8> {
        let instance = self.instance.unwrap_or(0);
        let stamp = self.arrival_stamp();
        message(
            "SetState",
            json!({"guid": player, "state": IN_THE_WORLD, "instance_stamp": instance, "state_stamp": stamp}),
        )
    }

    fn arrival_stamp(&self) -> u16 {
        self.state_stamp.map_or(1, |stamp| stamp.wrapping_sub(1))
    }
}
