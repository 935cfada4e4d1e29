//! The shapes that bodies collide with, for drawing.

use glam::DVec3;

use super::error::check_range;
use super::geometry::{Ball, PlacedMesh};
use super::obstacle::Solid;
use super::place::{Place, squares_around};
use super::sweep::Vicinity;
use super::{Error, Land, Obstacle};
use crate::types::Position;

/// In metres.
const WIDEST_VIEW: f64 = 200.0;

/// One collision shape, in metres from the world's south-west corner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outline {
    /// The corners of a convex polygon, counter-clockwise seen from the open side.
    Polygon(Vec<[f64; 3]>),
    /// An upright cylinder.
    #[non_exhaustive]
    Cylinder {
        /// The centre of its lower end.
        base: [f64; 3],
        /// Its radius.
        radius: f64,
        /// Its height.
        height: f64,
    },
    /// A sphere.
    #[non_exhaustive]
    Sphere {
        /// Its centre.
        centre: [f64; 3],
        /// Its radius.
        radius: f64,
    },
}

impl Obstacle {
    /// What others collide with: its parts' physics polygons, or its cylinders, or its spheres.
    pub fn outlines(&self) -> Vec<Outline> {
        match &self.solid {
            Solid::Meshes(meshes) => meshes.iter().flat_map(polygons).collect(),
            Solid::Cylinders(columns) => Vec::from_iter(columns.iter().map(|it| Outline::Cylinder {
                base: it.base.into(),
                radius: it.radius,
                height: it.height,
            })),
            Solid::Spheres(balls) => {
                balls.iter().map(|it| Outline::Sphere { centre: it.centre.into(), radius: it.radius }).collect()
            }
            Solid::Unreadable(_) => Vec::new(),
        }
    }

    /// Whether the straight line between two points goes in at one side of its shape.
    pub(crate) fn is_pierced(&self, from: DVec3, to: DVec3) -> bool {
        let way = to - from;
        // The line goes through a round shape if it starts outside, and its nearest point is between its ends and inside.
        let passes = |centre: DVec3, radius: f64, flatten: DVec3| {
            let (start, way) = ((from - centre) * flatten, way * flatten);
            let along = -start.dot(way) / way.length_squared();
            start.length() > radius && (0.0..1.0).contains(&along) && (start + way * along).length() < radius
        };
        self.outlines().into_iter().any(|outline| match outline {
            Outline::Polygon(corners) => pierces(&Vec::from_iter(corners.into_iter().map(DVec3::from)), from, way),
            Outline::Sphere { centre, radius } => passes(centre.into(), radius, DVec3::ONE),
            Outline::Cylinder { base, radius, height } => {
                (0.0..height).contains(&(from.z - base[2])) && passes(base.into(), radius, DVec3::ONE.with_z(0.0))
            }
        })
    }
}

/// Whether a move goes through a convex polygon from its open side.
fn pierces(corners: &[DVec3], from: DVec3, way: DVec3) -> bool {
    let [first, second, third, ..] = *corners else { return false };
    let normal = (second - first).cross(third - first);
    let along = (first - from).dot(normal) / way.dot(normal);
    let point = from + way * along;
    let mut edges = corners.iter().zip(corners.iter().cycle().skip(1));
    way.dot(normal) < 0.0
        && (0.0..=1.0).contains(&along)
        && edges.all(|(&start, &end)| (end - start).cross(point - start).dot(normal) >= 0.0)
}

impl Land {
    /// The shapes of the rooms, buildings and static objects within `radius` metres of a position, up to 200.
    /// The terrain is left out, since it collides just as it is drawn.
    pub fn outlines(&self, position: &Position, radius: f32) -> Result<Vec<Outline>, Error> {
        let place = Place::checked(position)?;
        let radius = check_range("radius", radius.into(), 0.0, WIDEST_VIEW)?;
        let near = Vicinity::of_land(self, place.cell, Ball { centre: place.origin, radius })?;
        let buildings = squares_around(place.origin, radius).flat_map(|square| near.buildings(square));
        let shells = buildings.filter_map(|building| building.shell.as_ref().ok()?.as_ref());
        let meshes = near.rooms.iter().map(|room| &room.walls).chain(shells);
        Ok(meshes.flat_map(polygons).chain(near.scenery.iter().flat_map(|object| object.outlines())).collect())
    }
}

fn polygons(placed: &PlacedMesh) -> impl Iterator<Item = Outline> {
    let corners = |corners: &[DVec3]| corners.iter().map(|&corner| placed.point(corner).into()).collect();
    placed.mesh.polygons.iter().map(move |polygon| Outline::Polygon(corners(&polygon.corners)))
}
