//! The messages that a replay acts on, as typed values. The schema fills them; nothing here parses.

use std::sync::Arc;

use glam::Vec3;

use crate::types::{DatId, DescriptionFlags, Guid, ItemType, Movement, PhysicsState, Position, RawMotionState};

/// What one message means to the world. Every `u16` is a stamp.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Event {
    CreatePlayer {
        guid: Guid,
    },
    /// CreateObject, or with `rebuild` UpdateObject.
    Create {
        object: Arc<Creation>,
        rebuild: bool,
    },
    Delete {
        guid: Guid,
        instance: u16,
    },
    Position {
        guid: Guid,
        update: PositionUpdate,
    },
    Motion {
        guid: Guid,
        instance: u16,
        update: MotionUpdate,
    },
    PositionAndMotion {
        guid: Guid,
        position: PositionUpdate,
        motion: MotionUpdate,
    },
    SetState {
        guid: Guid,
        state: PhysicsState,
        instance: u16,
        stamp: u16,
    },
    Vector {
        guid: Guid,
        velocity: Vec3,
        omega: Vec3,
        instance: u16,
        stamp: u16,
    },
    /// ObjDescEvent. The changes themselves are read on demand.
    Appearance {
        guid: Guid,
        instance: u16,
        stamp: u16,
    },
    /// The instance stamp is the parent's, the position stamp the child's.
    Parent {
        child: Guid,
        attachment: Attachment,
        placement: u32,
        instance: u16,
        stamp: u16,
    },
    Pickup {
        guid: Guid,
        instance: u16,
        stamp: u16,
    },
    /// The server put an item into a container (event 0x0022).
    Contain {
        guid: Guid,
        container: Guid,
    },
    InventoryRemove {
        guid: Guid,
    },
    Teleport {
        stamp: u16,
    },
    /// The client's MoveToState (with a state), AutonomousPosition or Jump (with a velocity).
    OwnMovement {
        position: Position,
        state: Option<RawMotionState>,
        velocity: Option<Vec3>,
        grounded: bool,
        /// The latest that the client has taken from the server. A schema may leave them out.
        teleport: Option<u16>,
        force: Option<u16>,
    },
    /// Use, or with a `source` UseWithTarget.
    Use {
        target: Guid,
        source: Option<Guid>,
    },
    UseDone {
        error: u32,
    },
}

impl Event {
    /// The object that it creates or updates.
    pub(crate) fn object(&self) -> Option<Guid> {
        match *self {
            Self::Create { ref object, .. } => Some(object.guid),
            Self::Delete { guid, .. }
            | Self::Position { guid, .. }
            | Self::Motion { guid, .. }
            | Self::PositionAndMotion { guid, .. }
            | Self::SetState { guid, .. }
            | Self::Vector { guid, .. }
            | Self::Appearance { guid, .. }
            | Self::Parent { child: guid, .. }
            | Self::Pickup { guid, .. } => Some(guid),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PositionUpdate {
    pub(crate) position: Position,
    pub(crate) velocity: Option<Vec3>,
    pub(crate) placement: Option<u32>,
    pub(crate) grounded: bool,
    pub(crate) instance: u16,
    pub(crate) stamp: u16,
    pub(crate) teleport: u16,
    pub(crate) force: u16,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MotionUpdate {
    pub(crate) movement: Movement,
    pub(crate) autonomous: bool,
    pub(crate) stamp: u16,
    pub(crate) server_control: u16,
}

/// A holder, and the place on it: 1 is the right hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Attachment {
    pub(crate) holder: Guid,
    pub(crate) point: u32,
}

/// An object's nine stamps, in the wire's order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stamps {
    pub(crate) position: u16,
    pub(crate) movement: u16,
    pub(crate) state: u16,
    pub(crate) vector: u16,
    pub(crate) teleport: u16,
    pub(crate) server_control: u16,
    pub(crate) force_position: u16,
    pub(crate) visual: u16,
    pub(crate) instance: u16,
}

/// The body of a CreateObject. Its looks are read on demand.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Creation {
    pub(crate) guid: Guid,
    pub(crate) name: String,
    pub(crate) wcid: u32,
    pub(crate) item_type: ItemType,
    pub(crate) flags: DescriptionFlags,
    pub(crate) use_radius: Option<f32>,
    pub(crate) container: Option<Guid>,
    pub(crate) wielder: Option<Guid>,
    pub(crate) state: PhysicsState,
    pub(crate) movement: Option<Movement>,
    pub(crate) placement: Option<u32>,
    pub(crate) position: Option<Position>,
    pub(crate) setup: Option<DatId>,
    pub(crate) motion_table: Option<DatId>,
    pub(crate) parent: Option<Attachment>,
    /// Each held object and its attachment point.
    pub(crate) children: Vec<(Guid, u32)>,
    pub(crate) scale: Option<f32>,
    pub(crate) translucency: Option<f32>,
    pub(crate) velocity: Option<Vec3>,
    pub(crate) omega: Option<Vec3>,
    pub(crate) stamps: Stamps,
}
