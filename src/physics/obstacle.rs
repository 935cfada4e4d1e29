//! What is in a body's way: other objects, each fixed at one place and in one pose.

use std::fmt;
use std::sync::Arc;

use glam::DVec3;
use smallvec::SmallVec;

use super::geometry::{Ball, PlacedMesh};
use super::place::Place;
use super::sweep::{Mover, overlaps};
use super::{Body, Error, Kind, Land, Object};
use crate::assets::{PhysicsMesh, Placement, Setup};
use crate::motion::Sequencer;
use crate::types::{CellId, DatId, Guid, LocalTransform, PhysicsState, Position};

/// How far an obstacle whose shape cannot be read is taken to reach, in metres.
const UNKNOWN_REACH: f64 = 24.0;

/// All that a body can meet in one step.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings<'a> {
    pub(super) land: &'a Land,
    pub(super) obstacles: &'a [Obstacle],
}

impl<'a> Surroundings<'a> {
    /// `obstacles` are the objects nearby, oldest first, and any that the body steers towards. Distant ones do no
    /// harm, and nor does the body's own.
    pub fn new(land: &'a Land, obstacles: &'a [Obstacle]) -> Self {
        Self { land, obstacles }
    }

    pub(super) fn object(&self, id: Guid) -> Option<&'a Obstacle> {
        self.obstacles.iter().rfind(|obstacle| obstacle.identity == Blocker::Object(id))
    }
}

/// What stopped a body, or turned it aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blocker {
    /// One of the [`Obstacle`]s.
    Object(Guid),
    /// A static object of the game files, by its Setup or GfxObj.
    Scenery(DatId),
    /// The outside of a building, by its Setup or GfxObj.
    Building(DatId),
    /// A wall, floor or ceiling of this room.
    Room(CellId),
    /// The ground: a steep slope, deep water, or the end of the land.
    Terrain,
    /// A drop that a body with EdgeSlide will not walk off.
    Edge,
}

impl fmt::Display for Blocker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Object(id) => write!(f, "object {id}"),
            Self::Scenery(model) => write!(f, "static object {model}"),
            Self::Building(model) => write!(f, "building {model}"),
            Self::Room(cell) => write!(f, "a wall of room {cell}"),
            Self::Terrain => f.write_str("the terrain"),
            Self::Edge => f.write_str("a drop"),
        }
    }
}

/// An object as others meet it. It is a snapshot: make a new one when the object's place, pose or flags change.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub(super) identity: Blocker,
    /// `None` for scenery.
    object: Option<Object>,
    pub(super) kind: Kind,
    pub(super) state: PhysicsState,
    pub(super) place: Place,
    pub(super) girth: Girth,
    pub(super) solid: Solid,
    /// Holds all of its solid.
    pub(super) bounds: Ball,
}

/// A Setup's radius and height, scaled. They serve only to measure distances in steering.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Girth {
    pub(super) radius: f64,
    pub(super) height: f64,
}

/// An obstacle's shape, in world coordinates.
#[derive(Clone, Debug)]
pub(super) enum Solid {
    Meshes(Vec<PlacedMesh>),
    Cylinders(SmallVec<[Column; 1]>),
    Spheres(SmallVec<[Ball; 2]>),
    /// Its physics trees cannot be read, which is an error for any body that comes near.
    Unreadable(Box<Error>),
}

/// A cylinder, which is upright however its object is turned.
#[derive(Clone, Copy, Debug)]
pub(super) struct Column {
    pub(super) base: DVec3,
    pub(super) radius: f64,
    pub(super) height: f64,
}

impl Obstacle {
    /// An object at a position, in the pose that `animation` shows, or else in its resting pose.
    pub fn new(object: &Object, position: &Position, animation: Option<&Sequencer>) -> Result<Self, Error> {
        object.check()?;
        let pose = || animation.map_or_else(|| resting_pose(object.setup()), Sequencer::pose);
        Ok(Self::posed(object, Place::checked(position)?, pose))
    }

    /// `pose` is asked for only if it matters.
    pub(super) fn posed(object: &Object, place: Place, pose: impl FnOnce() -> Vec<LocalTransform>) -> Self {
        let shape = ScaledSetup { setup: object.setup(), place, scale: object.scale.into() };
        let solid = if object.has(PhysicsState::HAS_PHYSICS_BSP) {
            match object.model.meshes() {
                Ok(meshes) => shape.meshes(meshes, &pose()),
                Err(error) => Solid::Unreadable(Box::new(error.clone())),
            }
        } else {
            shape.rounded()
        };
        Self {
            object: Some(object.clone()),
            ..shape.obstacle(Blocker::Object(object.id), object.kind, object.state, solid)
        }
    }

    /// A static object of the game files. It is its parts' trees if it has any.
    pub(super) fn scenery(
        model: DatId,
        setup: &Setup,
        meshes: Result<Vec<Option<Arc<PhysicsMesh>>>, Error>,
        place: Place,
    ) -> Self {
        let shape = ScaledSetup { setup, place, scale: 1.0 };
        let solid = match meshes {
            Ok(meshes) if meshes.iter().any(Option::is_some) => shape.meshes(&meshes, &resting_pose(setup)),
            Ok(_) => shape.rounded(),
            Err(error) => Solid::Unreadable(Box::new(error)),
        };
        shape.obstacle(Blocker::Scenery(model), Kind::Item, PhysicsState::STATIC, solid)
    }

    /// The first of `others` that stands in it, and so would be stuck if it were solid. A door's hook asks this before
    /// it clears Ethereal. Static objects do not count, nor do those that would pass through it anyway.
    pub fn occupant(&self, others: &[Self]) -> Option<Guid> {
        let solid = Self { state: self.state.with(PhysicsState::ETHEREAL, false), ..self.clone() };
        others.iter().filter(|other| !other.has(PhysicsState::STATIC)).find_map(|other| {
            let object = other.object.as_ref()?;
            overlaps(&Mover::new(object, other.place.rotation).ok()?, other.place, &solid).then_some(object.id)
        })
    }

    /// The same obstacle, but Ethereal if it is round and the body is in it already, and so could not get out.
    pub(crate) fn yielding_to(mut self, body: &Body) -> Self {
        let is_round = matches!(self.solid, Solid::Cylinders(_) | Solid::Spheres(_));
        if is_round && Mover::new(&body.object, body.place.rotation).is_ok_and(|it| overlaps(&it, body.place, &self)) {
            self.state = self.state.with(PhysicsState::ETHEREAL, true);
        }
        self
    }

    pub(super) fn has(&self, flags: PhysicsState) -> bool {
        self.state.contains(flags)
    }

    /// An error if its physics trees cannot be read.
    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Solid::Unreadable(error) = &self.solid { Err(Error::clone(error)) } else { Ok(()) }
    }
}

fn resting_pose(setup: &Setup) -> Vec<LocalTransform> {
    setup.placement(Placement::RESTING).map(|frame| frame.parts.clone()).unwrap_or_default()
}

/// A Setup at a place and a size.
struct ScaledSetup<'a> {
    setup: &'a Setup,
    place: Place,
    scale: f64,
}

impl ScaledSetup<'_> {
    fn point(&self, local: glam::Vec3) -> DVec3 {
        self.place.point(local.as_dvec3() * self.scale)
    }

    fn length(&self, length: f32) -> f64 {
        f64::from(length) * self.scale
    }

    fn meshes(&self, meshes: &[Option<Arc<PhysicsMesh>>], pose: &[LocalTransform]) -> Solid {
        let pose = pose.iter().chain(std::iter::repeat(&LocalTransform::IDENTITY));
        let placed = meshes.iter().zip(&self.setup.parts).zip(pose).filter_map(|((mesh, part), transform)| {
            Some(PlacedMesh {
                mesh: mesh.clone()?,
                origin: self.point(transform.origin),
                rotation: self.place.rotation * transform.unit_rotation(),
                scale: Some(self.length(part.scale.z)).filter(|&scale| scale > 0.0)?,
            })
        });
        Solid::Meshes(placed.collect())
    }

    /// Its cylinders, or if it has none, its spheres.
    fn rounded(&self) -> Solid {
        if self.setup.cylinders.is_empty() {
            let spheres = self.setup.spheres.iter();
            return Solid::Spheres(
                spheres.map(|it| Ball { centre: self.point(it.centre), radius: self.length(it.radius) }).collect(),
            );
        }
        let columns = self.setup.cylinders.iter().map(|it| Column {
            base: self.point(it.base),
            radius: self.length(it.radius),
            height: self.length(it.height),
        });
        Solid::Cylinders(columns.collect())
    }

    fn obstacle(&self, identity: Blocker, kind: Kind, state: PhysicsState, solid: Solid) -> Obstacle {
        let girth = Girth { radius: self.length(self.setup.radius), height: self.length(self.setup.height) };
        let centre = self.place.origin;
        let reach = |ball: Ball| ball.centre.distance(centre) + ball.radius;
        let radius = match &solid {
            Solid::Meshes(meshes) => meshes.iter().filter_map(PlacedMesh::bounds).map(reach).fold(0.0, f64::max),
            Solid::Spheres(balls) => balls.iter().copied().map(reach).fold(0.0, f64::max),
            Solid::Cylinders(columns) => {
                columns.iter().map(|it| it.base.distance(centre) + it.radius + it.height.abs()).fold(0.0, f64::max)
            }
            Solid::Unreadable(_) => (girth.radius + girth.height).max(UNKNOWN_REACH),
        };
        Obstacle {
            identity,
            object: None,
            kind,
            state,
            place: self.place,
            girth,
            solid,
            bounds: Ball { centre, radius },
        }
    }
}
