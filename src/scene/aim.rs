//! Choosing where to look at an entity from.

use glam::Vec3;

use super::camera::{Camera, Ray};
use super::picture::Scene;
use super::posed::{PosedEntity, extent};
use super::stage::{Moment, Stage, View};
use crate::types::{DescriptionFlags, Guid};

/// Degrees around from the side that an entity is seen from, best first. The first never has a door's leaf edge-on.
const ANGLES: [f32; 6] = [30.0, 40.0, 52.0, -30.0, -42.0, 18.0];
/// For an entity whose front is hidden from all of those, as by a door that it stands at.
const REAR_ANGLES: [f32; 2] = [115.0, -115.0];
/// Of the six lines of sight, this many blocked hide it.
const HIDDEN: usize = 4;

impl Stage {
    /// A camera that shows an entity from three quarters, with as few other entities in the way as possible.
    /// `None` if the entity has no place in the scene.
    pub(crate) fn aim(&mut self, moment: &Moment, guid: Guid) -> Option<Camera> {
        let spot = moment.session.transform_at(guid, moment.cursor)?;
        let mut view = View { camera: Camera { target: spot.origin, ..Camera::default() }, ..View::default() };
        let all = PosedEntity::all(moment.entities, &view);
        let subject = all.iter().find(|posed| posed.entity.guid == guid)?;
        let sphere = extent(subject.entity);
        view.camera.frame(spot.origin + subject.place.transform_point3(sphere.centre).as_dvec3(), sphere.radius);

        // A door has two fronts, and is seen from the player's side.
        let facing = spot.rotation * Vec3::Y;
        let player = moment.session.player_at(moment.cursor);
        let is_door = subject.entity.description.as_ref().is_some_and(|it| it.flags.contains(DescriptionFlags::DOOR));
        let is_behind =
            |posed: &PosedEntity| Some(posed.entity.guid) == player && facing.dot(posed.place.translation.into()) < 0.0;
        let from_behind = is_door && all.iter().any(is_behind);
        let bearing = facing.x.atan2(facing.y).to_degrees();
        let heading = |angle: f32| (bearing - angle + if from_behind { 0.0 } else { 180.0 }).rem_euclid(360.0);

        let scene = self.scene(moment, &view);
        let rate = |angle: f32| {
            let camera = Camera { heading: heading(angle), ..view.camera };
            (blocked(&scene, &camera, guid, sphere.radius), camera)
        };
        let front = ANGLES.into_iter().map(rate).min_by_key(|rated| rated.0)?;
        let rear = REAR_ANGLES.into_iter().filter(|_| front.0 >= HIDDEN && !is_door).map(rate);
        std::iter::once(front).chain(rear).min_by_key(|rated| rated.0).map(|rated| rated.1)
    }
}

/// How many of some lines of sight across the subject meet another entity first.
fn blocked(scene: &Scene, camera: &Camera, subject: Guid, radius: f32) -> usize {
    let [right, up, _] = camera.axes();
    let origin = camera.eye();
    let points = [-0.22, 0.0, 0.22].into_iter().flat_map(|x| [-0.4, 0.1].map(|y| (right * x + up * y) * radius));
    let is_blocked = |&point: &Vec3| {
        let (direction, range) = (point - origin).normalize_and_length();
        scene.hits(Ray { origin, direction }).any(|(guid, distance)| guid != subject && distance < range)
    };
    points.filter(is_blocked).count()
}
