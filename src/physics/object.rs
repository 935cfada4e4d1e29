//! What an object is, as far as physics cares: its model, size and flags.

use std::sync::{Arc, OnceLock};

use super::Error;
use super::error::check_range;
use crate::assets::{Assets, GameFiles, PhysicsMesh, RecordKind, Rig, RigSource, Setup};
use crate::types::{DescriptionFlags, Guid, ItemType, PhysicsState};

const DEFAULT_FRICTION: f32 = 0.95;
const DEFAULT_ELASTICITY: f32 = 0.05;

const SMALLEST_SCALE: f64 = 0.001;
const LARGEST_SCALE: f64 = 100.0;

/// What a CreateObject says of an object, apart from where it is and what it is doing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Object {
    /// Tells it from the others. A body passes over the obstacle that has its own id.
    pub id: Guid,
    /// Decides whom it passes through, and whether it falls as a creature does.
    pub kind: Kind,
    /// Its flags, of which it has none at first.
    pub state: PhysicsState,
    /// 1 at first.
    pub scale: f32,
    /// The share of its velocity that a second on the ground takes away; 0.95 at first.
    pub friction: f32,
    /// The share of its speed into a surface with which it bounces back; 0.05 at first, and never above 0.1.
    pub elasticity: f32,
    /// Its [`run_rate`](super::run_rate), if known. Otherwise its latest running speed serves, as in the client.
    pub run_rate: Option<f32>,
    /// What a missile is aimed at.
    pub target: Option<Guid>,
    pub(super) model: Arc<Model>,
}

/// The broad class of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Anything that is not alive, such as a door or a missile.
    Item,
    /// A monster or a townsperson.
    Creature,
    /// A player, who is a creature too.
    Player(PkStatus),
}

/// A player's standing as a player killer, which decides the players that they collide with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PkStatus {
    /// Passes through other players.
    Peaceful,
    /// Collides with other player killers.
    Pk,
    /// Collides with others who are PK Lite.
    PkLite,
    /// Collides with every player.
    Impenetrable,
}

/// A rig, with the physics trees of its parts. Few objects ever need those, so they are read at their first use.
#[derive(Debug)]
pub(super) struct Model {
    pub(super) rig: Arc<Rig>,
    files: GameFiles,
    meshes: OnceLock<PartMeshes>,
}

/// The physics tree of each part that has one.
pub(super) type PartMeshes = Result<Vec<Option<Arc<PhysicsMesh>>>, Error>;

impl Object {
    /// `files` are those that the rig came from.
    pub fn new(id: Guid, kind: Kind, files: &GameFiles, rig: Arc<Rig>) -> Self {
        Self {
            id,
            kind,
            state: PhysicsState(0),
            scale: 1.0,
            friction: DEFAULT_FRICTION,
            elasticity: DEFAULT_ELASTICITY,
            run_rate: None,
            target: None,
            model: Arc::new(Model { rig, files: files.clone(), meshes: OnceLock::new() }),
        }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        check_range("scale", self.scale.into(), SMALLEST_SCALE, LARGEST_SCALE)?;
        let others =
            [("friction", self.friction), ("elasticity", self.elasticity), ("run rate", self.run_rate.unwrap_or(1.0))];
        others.into_iter().try_for_each(|(what, value)| value.is_finite().then_some(()).ok_or(Error::NotFinite(what)))
    }

    pub(super) fn has(&self, flags: PhysicsState) -> bool {
        self.state.contains(flags)
    }

    pub(super) fn setup(&self) -> &Setup {
        &self.model.rig.setup
    }

    /// One of its Setup's lengths, at its own size.
    pub(super) fn scaled(&self, length: f32) -> f64 {
        f64::from(length) * f64::from(self.scale)
    }
}

impl Kind {
    /// The kind of an object that a CreateObject describes.
    pub fn of(flags: DescriptionFlags, item_type: ItemType) -> Self {
        let has = |flag| flags.contains(flag);
        match () {
            () if !has(DescriptionFlags::PLAYER) && item_type.is(ItemType::CREATURE) => Self::Creature,
            () if !has(DescriptionFlags::PLAYER) => Self::Item,
            () if has(DescriptionFlags::FREE_PK_STATUS) => Self::Player(PkStatus::Impenetrable),
            () if has(DescriptionFlags::PLAYER_KILLER) => Self::Player(PkStatus::Pk),
            () if has(DescriptionFlags::PK_LITE_STATUS) => Self::Player(PkStatus::PkLite),
            () => Self::Player(PkStatus::Peaceful),
        }
    }

    pub(super) fn is_creature(self) -> bool {
        self != Self::Item
    }

    /// Whether both are players who walk through each other.
    pub(super) fn passes_through(self, other: Self) -> bool {
        match (self, other) {
            (Self::Player(PkStatus::Impenetrable), _) | (_, Self::Player(PkStatus::Impenetrable)) => false,
            (Self::Player(own), Self::Player(theirs)) => own != theirs || own == PkStatus::Peaceful,
            _ => false,
        }
    }
}

impl Model {
    pub(super) fn meshes(&self) -> &PartMeshes {
        self.meshes.get_or_init(|| match &self.rig.source {
            RigSource::StandIn { models, .. } => Ok(models.iter().map(|model| model.physics.clone()).collect()),
            RigSource::Dat { .. } => part_meshes(self.files.assets(), &self.rig.setup),
        })
    }
}

/// A part whose GfxObj is missing has no tree. A damaged one is an error, since it may be what should block.
pub(super) fn part_meshes(assets: &Assets, setup: &Setup) -> PartMeshes {
    let mesh = |id| check_record(assets, RecordKind::GfxObj, id).map(|()| assets.physics_mesh(id));
    setup.parts.iter().map(|part| mesh(part.model)).collect()
}

pub(super) fn check_record(assets: &Assets, kind: RecordKind, id: crate::types::DatId) -> Result<(), Error> {
    assets.damage(kind, id).map_or(Ok(()), |problem| Err(Error::Damaged(problem.to_string())))
}
