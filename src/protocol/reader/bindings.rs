//! Which fields of which messages the replay needs. Names and paths are all that ties it to the schema.

use crate::types::Direction::{self, ToClient, ToServer};

/// Which event a message type becomes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    CreatePlayer,
    Create,
    Rebuild,
    Delete,
    Position,
    Motion,
    PositionAndMotion,
    SetState,
    Vector,
    Appearance,
    Parent,
    Pickup,
    Contain,
    InventoryRemove,
    Teleport,
    OwnState,
    OwnPosition,
    OwnJump,
    Use,
    UseDone,
}

/// Where the reader keeps a field's value. The last few are list items, which it collects as they end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slot {
    Guid,
    Source,
    Error,
    Name,
    Wcid,
    ItemType,
    DescriptionFlags,
    UseRadius,
    Container,
    Wielder,
    State,
    Setup,
    MotionTable,
    Holder,
    AttachmentPoint,
    Scale,
    Translucency,
    Cell,
    Origin,
    Rotation,
    Velocity,
    Omega,
    Placement,
    Contact,
    InstanceStamp,
    PositionStamp,
    MovementStamp,
    StateStamp,
    VectorStamp,
    TeleportStamp,
    ServerControlStamp,
    ForcePositionStamp,
    VisualStamp,
    Autonomous,
    MovementType,
    Stance,
    Style,
    HoldKey,
    ForwardCommand,
    ForwardSpeed,
    ForwardHoldKey,
    SidestepCommand,
    SidestepSpeed,
    SidestepHoldKey,
    TurnCommand,
    TurnSpeed,
    TurnHoldKey,
    Target,
    GoalCell,
    GoalOrigin,
    Heading,
    RunRate,
    MoveFlags,
    MoveStopDistance,
    MoveLeastDistance,
    MoveFailDistance,
    MoveSpeed,
    MoveRunThreshold,
    MoveHeading,
    BasePalette,
    ItemFirst,
    ItemSecond,
    ItemThird,
    ItemFourth,
    Action,
    Child,
    PaletteSwap,
    TextureSwap,
    PartSwap,
}

impl Slot {
    /// How many slots hold a value.
    pub(super) const VALUES: usize = Self::Action as usize;

    pub(super) fn is_item(self) -> bool {
        self as usize >= Self::VALUES
    }
}

/// Fields by their paths from some struct.
type Group = &'static [(&'static str, Slot)];

/// A message type, and its groups of fields, each with the path of its struct.
pub(super) struct Binding {
    pub(super) direction: Direction,
    pub(super) name: &'static str,
    pub(super) shape: Shape,
    groups: &'static [(&'static str, Group)],
}

impl Binding {
    const fn new(direction: Direction, name: &'static str, shape: Shape, groups: &'static [(&str, Group)]) -> Self {
        Self { direction, name, shape, groups }
    }

    pub(super) fn slot(&self, path: &str) -> Option<Slot> {
        self.groups.iter().find_map(|(prefix, group)| {
            let rest = path.strip_prefix(prefix)?;
            group.iter().find(|(name, _)| *name == rest).map(|&(_, slot)| slot)
        })
    }

    pub(super) fn path(&self, slot: Slot) -> Option<String> {
        self.groups.iter().find_map(|(prefix, group)| {
            group.iter().find(|(_, bound)| *bound == slot).map(|(name, _)| format!("{prefix}{name}"))
        })
    }
}

const OBJECT: Group = &[("guid", Slot::Guid), ("container", Slot::Container), ("state", Slot::State)];

const STAMPS: Group = &[
    ("instance_stamp", Slot::InstanceStamp),
    ("position_stamp", Slot::PositionStamp),
    ("movement_stamp", Slot::MovementStamp),
    ("state_stamp", Slot::StateStamp),
    ("vector_stamp", Slot::VectorStamp),
    ("teleport_stamp", Slot::TeleportStamp),
    ("server_control_stamp", Slot::ServerControlStamp),
    ("force_position_stamp", Slot::ForcePositionStamp),
    ("visual_stamp", Slot::VisualStamp),
];

const POSITION: Group = &[("cell", Slot::Cell), ("origin", Slot::Origin), ("rotation", Slot::Rotation)];

const PHYSICS: Group = &[
    ("state", Slot::State),
    ("autonomous", Slot::Autonomous),
    ("placement", Slot::Placement),
    ("setup", Slot::Setup),
    ("motion_table", Slot::MotionTable),
    ("parent", Slot::Holder),
    ("attachment_point", Slot::AttachmentPoint),
    ("scale", Slot::Scale),
    ("translucency", Slot::Translucency),
    ("velocity", Slot::Velocity),
    ("omega", Slot::Omega),
    ("children", Slot::Child),
    ("children.guid", Slot::ItemFirst),
    ("children.attachment_point", Slot::ItemSecond),
];

const DESCRIPTION: Group = &[
    ("name", Slot::Name),
    ("wcid", Slot::Wcid),
    ("item_type", Slot::ItemType),
    ("description_flags", Slot::DescriptionFlags),
    ("use_radius", Slot::UseRadius),
    ("container", Slot::Container),
    ("wielder", Slot::Wielder),
];

const APPEARANCE: Group = &[
    ("base_palette", Slot::BasePalette),
    ("palettes", Slot::PaletteSwap),
    ("palettes.palette", Slot::ItemFirst),
    ("palettes.offset", Slot::ItemSecond),
    ("palettes.length", Slot::ItemThird),
    ("textures", Slot::TextureSwap),
    ("textures.part", Slot::ItemFirst),
    ("textures.old", Slot::ItemSecond),
    ("textures.new", Slot::ItemThird),
    ("parts", Slot::PartSwap),
    ("parts.part", Slot::ItemFirst),
    ("parts.model", Slot::ItemSecond),
];

const MOVEMENT: Group = &[
    ("type", Slot::MovementType),
    ("stance", Slot::Stance),
    ("target", Slot::Target),
    ("goal.cell", Slot::GoalCell),
    ("goal.origin", Slot::GoalOrigin),
    ("heading", Slot::Heading),
    ("run_rate", Slot::RunRate),
    ("parameters.flags", Slot::MoveFlags),
    ("parameters.stop_distance", Slot::MoveStopDistance),
    ("parameters.min_distance", Slot::MoveLeastDistance),
    ("parameters.fail_distance", Slot::MoveFailDistance),
    ("parameters.speed", Slot::MoveSpeed),
    ("parameters.run_threshold", Slot::MoveRunThreshold),
    ("parameters.heading", Slot::MoveHeading),
];

/// Serves the interpreted state and the raw one.
const MOTION_STATE: Group = &[
    ("style", Slot::Style),
    ("hold_key", Slot::HoldKey),
    ("forward_command", Slot::ForwardCommand),
    ("forward_speed", Slot::ForwardSpeed),
    ("forward_hold_key", Slot::ForwardHoldKey),
    ("sidestep_command", Slot::SidestepCommand),
    ("sidestep_speed", Slot::SidestepSpeed),
    ("sidestep_hold_key", Slot::SidestepHoldKey),
    ("turn_command", Slot::TurnCommand),
    ("turn_speed", Slot::TurnSpeed),
    ("turn_hold_key", Slot::TurnHoldKey),
    ("actions", Slot::Action),
    ("actions.command", Slot::ItemFirst),
    ("actions.stamp", Slot::ItemSecond),
    ("actions.autonomous", Slot::ItemThird),
    ("actions.speed", Slot::ItemFourth),
];

const CREATION: &[(&str, Group)] = &[
    ("", OBJECT),
    ("appearance.", APPEARANCE),
    ("physics.", PHYSICS),
    ("physics.", STAMPS),
    ("physics.position.", POSITION),
    ("physics.movement.", MOVEMENT),
    ("physics.movement.state.", MOTION_STATE),
    ("description.", DESCRIPTION),
];

const UPDATE: &[(&str, Group)] = &[
    ("", OBJECT),
    ("", STAMPS),
    ("", POSITION),
    ("", PHYSICS),
    ("", &[("flags", Slot::Contact)]),
    ("appearance.", APPEARANCE),
    ("movement.", MOVEMENT),
    ("movement.state.", MOTION_STATE),
];

const OWN_MOVEMENT: &[(&str, Group)] = &[
    ("", STAMPS),
    ("", &[("contact", Slot::Contact), ("velocity", Slot::Velocity)]),
    ("position.", POSITION),
    ("state.", MOTION_STATE),
];

const USE_WITH_TARGET: Group = &[("guid", Slot::Source), ("target", Slot::Guid)];

pub(super) const BINDINGS: &[Binding] = &[
    Binding::new(ToClient, "CreatePlayer", Shape::CreatePlayer, UPDATE),
    Binding::new(ToClient, "CreateObject", Shape::Create, CREATION),
    Binding::new(ToClient, "UpdateObject", Shape::Rebuild, CREATION),
    Binding::new(ToClient, "DeleteObject", Shape::Delete, UPDATE),
    Binding::new(ToClient, "UpdatePosition", Shape::Position, UPDATE),
    Binding::new(ToClient, "UpdateMotion", Shape::Motion, UPDATE),
    Binding::new(ToClient, "PositionAndMovement", Shape::PositionAndMotion, UPDATE),
    Binding::new(ToClient, "SetState", Shape::SetState, UPDATE),
    Binding::new(ToClient, "VectorUpdate", Shape::Vector, UPDATE),
    Binding::new(ToClient, "ObjDescEvent", Shape::Appearance, UPDATE),
    Binding::new(ToClient, "ParentEvent", Shape::Parent, UPDATE),
    Binding::new(ToClient, "PickupEvent", Shape::Pickup, UPDATE),
    Binding::new(ToClient, "InventoryPutObjInContainer", Shape::Contain, UPDATE),
    Binding::new(ToClient, "InventoryRemoveObject", Shape::InventoryRemove, UPDATE),
    Binding::new(ToClient, "PlayerTeleport", Shape::Teleport, UPDATE),
    Binding::new(ToClient, "UseDone", Shape::UseDone, &[("", &[("error", Slot::Error)])]),
    Binding::new(ToServer, "MoveToState", Shape::OwnState, OWN_MOVEMENT),
    Binding::new(ToServer, "AutonomousPosition", Shape::OwnPosition, OWN_MOVEMENT),
    Binding::new(ToServer, "Jump", Shape::OwnJump, OWN_MOVEMENT),
    Binding::new(ToServer, "Use", Shape::Use, &[("", OBJECT)]),
    Binding::new(ToServer, "UseWithTarget", Shape::Use, &[("", USE_WITH_TARGET)]),
];
