//! All that the wire said of one guid. None of it needs assets.

use std::fmt;
use std::sync::Arc;

use glam::Vec3;
use smallvec::SmallVec;

use super::history::{History, LongHistory, RareHistory, Record, Trigger};
use super::jump::JumpKind;
use super::stamps::{StampSet, Update};
use super::travel::{Steer, WorldTransform};
use crate::motion::Sender;
use crate::protocol::event::{Attachment, Creation};
use crate::types::{
    Cursor, DatId, DescriptionFlags, Guid, ItemType, MessageId, MotionState, PhysicsState, Position, Time,
};
use crate::world::cause::{Cause, CauseKind};

/// How many SetStates in a row are passed over in the search for a command.
const MOST_STATES_IN_A_ROW: usize = 64;

/// An entity's place in its world's list, which is in order of first mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct EntityIndex(pub(crate) u32);

/// What a CreateObject says an object is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// Its name.
    pub name: String,
    /// Its class id.
    pub wcid: u32,
    /// Its broad class.
    pub item_type: ItemType,
    /// Door, player, vendor and so on.
    pub flags: DescriptionFlags,
    /// Its model.
    pub setup: Option<DatId>,
    /// The MotionTable that the message names.
    pub motion_table: Option<DatId>,
    /// Its size; 1 is the model's own.
    pub scale: f32,
    /// From 0, opaque, to 1.
    pub translucency: f32,
    /// How near, in metres, a player must be to use it.
    pub use_radius: Option<f32>,
    /// The instance stamp, which tells the lifetimes of a guid apart.
    pub instance: u16,
}

impl From<&Creation> for Description {
    fn from(object: &Creation) -> Self {
        Self {
            name: object.name.clone(),
            wcid: object.wcid,
            item_type: object.item_type,
            flags: object.flags,
            setup: object.setup,
            motion_table: object.motion_table,
            scale: object.scale.unwrap_or(1.0),
            translucency: object.translucency.unwrap_or(0.0),
            use_radius: object.use_radius,
            instance: object.stamps.instance,
        }
    }
}

/// Whether the client has the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// Messages mention it, but none has created it.
    Placeholder,
    /// It has been created.
    Created,
    /// The server deleted it.
    Deleted,
    /// The client let it go: a character entered the world, or the player went far away. Sources disagree on the second.
    Forgotten,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Placeholder => "placeholder",
            Self::Created => "created",
            Self::Deleted => "deleted",
            Self::Forgotten => "forgotten",
        })
    }
}

/// Whether the client has the object, and what it is.
#[derive(Clone, Debug)]
pub(crate) struct Life {
    pub(crate) status: Status,
    /// From its last CreateObject. It stays after the object is gone.
    pub(crate) description: Option<Arc<Description>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Place {
    /// In a container, or gone.
    #[default]
    Nowhere,
    Ground,
    Held(Attachment),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Whereabouts {
    pub(crate) place: Place,
    /// The resting pose that a message asked for.
    pub(crate) placement: Option<u32>,
}

/// What a report says that the entity stands on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Footing {
    Ground,
    Air,
    /// A CreateObject does not say.
    Unknown,
}

impl Footing {
    pub(super) fn of(is_grounded: bool) -> Self {
        if is_grounded { Self::Ground } else { Self::Air }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PositionReport {
    pub(crate) position: Position,
    pub(crate) footing: Footing,
    /// Whether the entity travelled there from the report before, and was not put there at once.
    pub(crate) is_continuous: bool,
    pub(crate) jump: Option<JumpKind>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Vectors {
    pub(crate) velocity: Vec3,
    pub(crate) omega: Vec3,
}

/// An input to the client's animation and physics state of an object.
#[derive(Clone, Debug)]
pub(crate) enum ClientInput {
    Spawn(Box<Spawn>),
    Motion(MotionState, Sender),
    /// An index into the entity's steers.
    Steer(u32),
    State(PhysicsState),
}

#[derive(Clone, Debug)]
pub(crate) struct Spawn {
    pub(crate) description: Arc<Description>,
    pub(crate) state: PhysicsState,
    pub(crate) motion: Option<MotionState>,
}

/// An update that waits for its object, or for a later instance of it.
#[derive(Clone, Debug)]
pub(crate) struct HeldUpdate {
    pub(crate) instance: Option<u16>,
    pub(crate) message: MessageId,
    pub(crate) update: Update,
}

/// The histories of one guid, over all its lifetimes.
pub(crate) struct Entity {
    pub(crate) guid: Guid,
    /// Never empty: the first record is the first mention.
    pub(crate) lives: History<Life>,
    pub(crate) whereabouts: History<Whereabouts>,
    pub(crate) reports: History<PositionReport>,
    pub(crate) steers: RareHistory<Steer>,
    pub(crate) vectors: RareHistory<Vectors>,
    /// The messages that hold its ObjDesc.
    pub(crate) appearances: History<()>,
    pub(crate) inputs: LongHistory<ClientInput>,
    /// Which inputs are spawns.
    pub(crate) spawns: SmallVec<[u32; 2]>,

    // The fields below have no history. They hold what is needed to apply the next message.
    pub(crate) stamps: StampSet,
    pub(crate) held: Vec<HeldUpdate>,
    /// Whether it has left the player's inventory, and no message has put it elsewhere.
    pub(crate) has_left_inventory: bool,
}

impl Entity {
    pub(crate) fn new(guid: Guid, trigger: Trigger, life: Life) -> Self {
        let mut lives = History::default();
        lives.push(trigger, life);
        Self {
            guid,
            lives,
            whereabouts: History::default(),
            reports: History::default(),
            steers: History::default(),
            vectors: History::default(),
            appearances: History::default(),
            inputs: LongHistory::default(),
            spawns: SmallVec::new(),
            stamps: StampSet::default(),
            held: Vec::new(),
            has_left_inventory: false,
        }
    }

    /// Keeps only what the next messages need. A client can no longer animate it.
    pub(crate) fn drop_history(&mut self) {
        self.lives.keep_latest();
        self.whereabouts.keep_latest();
        self.reports.keep_latest();
        self.steers.keep_latest();
        self.vectors.keep_latest();
        self.appearances.keep_latest();
        self.inputs = Default::default();
        self.spawns.clear();
    }

    /// When its last CreateObject came, if the client has it.
    pub(crate) fn created_at(&self) -> Option<Time> {
        self.lives.last().filter(|life| life.value.status == Status::Created).map(|life| life.since.time)
    }

    pub(crate) fn life(&self) -> &Life {
        &self.lives[self.lives.len() - 1].value
    }

    /// Whether it has been forgotten for its distance.
    pub(crate) fn is_out_of_range_at(&self, cursor: Cursor) -> bool {
        self.lives.at(cursor).is_some_and(|life| Cause::of(life).kind == CauseKind::OutOfRange)
    }

    pub(crate) fn first_mention(&self) -> Cursor {
        self.lives[0].since
    }

    pub(crate) fn place(&self) -> Place {
        self.whereabouts.latest().map_or(Place::Nowhere, |whereabouts| whereabouts.place)
    }

    pub(crate) fn place_at(&self, cursor: Cursor) -> Place {
        self.whereabouts.at(cursor).map_or(Place::Nowhere, |record| record.value.place)
    }

    /// The latest input that says how it is to move.
    pub(crate) fn last_command_at(&self, cursor: Cursor) -> Option<&Record<ClientInput>> {
        let mut latest = self.inputs[..self.inputs.count_at(cursor)].iter().rev().take(MOST_STATES_IN_A_ROW);
        latest.find(|record| !matches!(record.value, ClientInput::State(_)))
    }

    /// Where its last report and its MoveTo or TurnTo put it, with no simulation. `None` if it never had a position.
    pub(crate) fn estimated_at(&self, cursor: Cursor) -> Option<WorldTransform> {
        let last = self.reports.at(cursor)?;
        let reported = WorldTransform::from(&last.value.position);
        Some(match self.steers.at(cursor) {
            Some(steer) if steer.since >= last.since => {
                steer.value.turn_on_arrival(steer.value.transform(cursor.time).unwrap_or(reported), cursor.time)
            }
            // A report during a MoveTo corrects the place, but the turn to the final heading still follows.
            Some(steer) if steer.value.is_active(last.since.time) => steer.value.turn_on_arrival(reported, cursor.time),
            _ => reported,
        })
    }
}
