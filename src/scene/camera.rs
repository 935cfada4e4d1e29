//! The orbiting camera.

use glam::camera::rh::{proj::opengl, view};
use glam::{DVec3, Mat4, Vec2, Vec3, vec2, vec3};

/// The tangent of half the field of view, across the viewport's shorter side.
const HALF_VIEW: f32 = 0.33;
const NEAREST: f32 = 0.5;
const FARTHEST: f32 = 600.0;
const STEEPEST: f32 = 89.0;
const DEGREES_PER_POINT: f32 = 0.35;

/// Looks at a target from a distance. Screen positions are from the viewport's top left, in the units of its size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    /// In world coordinates, which are too large for `f32`: everything is drawn relative to this point.
    pub(crate) target: DVec3,
    /// The compass direction of the view, in degrees.
    pub(crate) heading: f32,
    /// Degrees down from level.
    pub(crate) pitch: f32,
    pub(crate) distance: f32,
}

/// A half-line, relative to the camera's target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ray {
    pub(super) origin: Vec3,
    pub(super) direction: Vec3,
}

impl Default for Camera {
    fn default() -> Self {
        Self { target: DVec3::ZERO, heading: 320.0, pitch: 19.0, distance: 12.0 }
    }
}

impl Camera {
    /// Turns about the target, as if the scene were dragged by this many points.
    pub(crate) fn orbit(&mut self, drag: Vec2) {
        self.heading = (self.heading + drag.x * DEGREES_PER_POINT).rem_euclid(360.0);
        self.pitch = (self.pitch + drag.y * DEGREES_PER_POINT).clamp(-STEEPEST, STEEPEST);
    }

    /// Slides the target, so that the scene stays under the pointer.
    pub(crate) fn pan(&mut self, drag: Vec2, size: Vec2) {
        let [right, up, _] = self.axes();
        let metres_per_point = 2.0 * HALF_VIEW * self.distance / size.min_element().max(1.0);
        self.target += ((up * drag.y - right * drag.x) * metres_per_point).as_dvec3();
    }

    /// A factor above 1 moves closer.
    pub(crate) fn zoom(&mut self, factor: f32) {
        if factor > 0.0 {
            self.distance = (self.distance / factor).clamp(NEAREST, FARTHEST);
        }
    }

    /// Shows a sphere with some of its surroundings, from the present direction.
    pub(super) fn frame(&mut self, centre: DVec3, radius: f32) {
        self.target = centre;
        self.distance = ((radius.max(0.9) * 1.2 + 0.7) / HALF_VIEW).clamp(NEAREST, FARTHEST);
    }

    /// Where a point is on the screen; `None` if it is behind the camera.
    pub(super) fn project(&self, point: Vec3, size: Vec2) -> Option<Vec2> {
        let clip = self.view_projection(size) * point.extend(1.0);
        (clip.w > 0.0).then(|| (vec2(clip.x, -clip.y) / clip.w + 1.0) * size / 2.0)
    }

    pub(super) fn ray(&self, screen: Vec2, size: Vec2) -> Ray {
        let [right, up, forward] = self.axes();
        let slope = (screen / size * 2.0 - 1.0) * half_view(size);
        Ray { origin: self.eye(), direction: (forward + right * slope.x - up * slope.y).normalize() }
    }

    pub(super) fn relative(&self, world: DVec3) -> Vec3 {
        (world - self.target).as_vec3()
    }

    /// Relative to the target.
    pub(super) fn eye(&self) -> Vec3 {
        -self.axes()[2] * self.distance
    }

    /// Right, up and forward.
    pub(super) fn axes(&self) -> [Vec3; 3] {
        let (east, north) = self.heading.to_radians().sin_cos();
        let (down, level) = self.pitch.clamp(-STEEPEST, STEEPEST).to_radians().sin_cos();
        let right = vec3(north, -east, 0.0);
        let forward = vec3(east * level, north * level, -down);
        [right, right.cross(forward), forward]
    }

    pub(super) fn view_projection(&self, size: Vec2) -> Mat4 {
        let half = half_view(size);
        let near = (self.distance / 30.0).clamp(0.05, 4.0);
        let far = self.distance + 800.0;
        opengl::perspective(2.0 * half.y.atan(), half.x / half.y, near, far)
            * view::look_to_mat4(self.eye(), self.axes()[2], Vec3::Z)
    }
}

/// The tangents of half the field of view, across and up.
pub(super) fn half_view(size: Vec2) -> Vec2 {
    let size = size.max(Vec2::ONE);
    size / size.min_element() * HALF_VIEW
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: Vec2 = vec2(800.0, 600.0);

    #[test]
    fn looking_north_east_is_to_the_right_and_up_is_up() {
        let camera = Camera { heading: 0.0, ..Camera::default() };
        let at = |point| camera.project(point, SIZE).unwrap();
        assert!(at(Vec3::ZERO).abs_diff_eq(SIZE / 2.0, 1e-3));
        assert!(at(Vec3::X).x > 410.0 && at(Vec3::Z).y < 290.0);
        assert_eq!(camera.project(Vec3::Y * -50.0, SIZE), None);
    }

    #[test]
    fn the_ray_through_a_projected_point_passes_through_it() {
        let camera = Camera::default();
        let point = vec3(2.0, -1.0, 1.5);
        for size in [SIZE, vec2(300.0, 900.0)] {
            let ray = camera.ray(camera.project(point, size).unwrap(), size);
            assert!(ray.direction.abs_diff_eq((point - ray.origin).normalize(), 1e-5));
        }
    }

    #[test]
    fn panning_keeps_the_scene_under_the_pointer_at_the_edge_of_the_world() {
        let corner = DVec3::new(48_900.0, 48_900.0, 94.0);
        let mut camera = Camera { target: corner, ..Camera::default() };
        camera.pan(vec2(30.0, -20.0), SIZE);
        assert!(camera.project(camera.relative(corner), SIZE).unwrap().abs_diff_eq(vec2(430.0, 280.0), 0.01));
    }

    #[test]
    fn orbit_and_zoom_stop_at_their_limits() {
        let mut camera = Camera::default();
        camera.orbit(vec2(0.0, 1e6));
        for factor in [f32::NAN, 0.0, f32::INFINITY] {
            camera.zoom(factor);
        }
        assert_eq!((camera.pitch, camera.distance), (STEEPEST, NEAREST));
    }
}
