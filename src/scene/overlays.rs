//! What is drawn over the scene to explain it.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec3};

use super::colours;
use super::picture::OverlayLine;
use super::posed::{PosedEntity, transform};
use super::stage::{Moment, View, focus};
use crate::types::{PhysicsState, Time};

const TRAIL_SECONDS: f64 = 20.0;
const TRAIL_POINTS: usize = 200;
/// Lines on the ground are raised by this, to keep clear of it.
pub(super) const LIFT: Vec3 = Vec3::new(0.0, 0.0, 0.04);

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Overlay {
    /// A ring around the selected entity
    Selection,
    /// Blue hatching on what can be walked through
    Ethereal,
    /// Collision shapes and meshes: red if solid, blue if Ethereal, and grey for the land's
    Collision,
    /// The x, y and z of each part of the selected entity, in red, green and blue
    Axes,
    /// How near a player must come to use an object
    UseRadius,
    /// The positions reported in the last 20 seconds
    Trails,
    /// Where each MoveTo or TurnTo is heading
    Targets,
    /// The simulated paths of the last 10 seconds, and how far each report was from them
    Drift,
}

impl Overlay {
    /// Its name in a menu.
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Selection => "Selection ring",
            Self::Ethereal => "Ethereal",
            Self::Collision => "Collision shapes",
            Self::Axes => "Part axes",
            Self::UseRadius => "Use radius",
            Self::Trails => "Trails",
            Self::Targets => "MoveTo targets",
            Self::Drift => "Simulated path and drift",
        }
    }
}

/// The overlays that are on: by default, the selection and Ethereal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Overlays(u8);

impl Default for Overlays {
    fn default() -> Self {
        Self(1 << Overlay::Selection as u8 | 1 << Overlay::Ethereal as u8)
    }
}

impl Overlays {
    pub(crate) fn contains(self, overlay: Overlay) -> bool {
        self.0 & 1 << overlay as u8 != 0
    }

    pub(crate) fn set(&mut self, overlay: Overlay, on: bool) {
        self.0 = self.0 & !(1 << overlay as u8) | u8::from(on) << overlay as u8;
    }
}

pub(super) fn lines(all: &[PosedEntity], moment: &Moment, view: &View) -> Vec<OverlayLine> {
    let mut pen = Pen(Vec::new());
    for posed in all {
        let shows = |overlay| view.overlays.contains(overlay) && posed.entity.transform.is_some();
        if shows(Overlay::Collision) {
            pen.collision(posed, moment, view);
        }
        if view.overlays.contains(Overlay::Axes) && view.selected == Some(posed.entity.guid) {
            pen.axes(posed);
        }
        if shows(Overlay::UseRadius) {
            pen.use_radius(posed);
        }
        if shows(Overlay::Trails) {
            pen.trail(posed, moment, view);
        }
        if shows(Overlay::Targets) {
            pen.target(posed, moment, view);
        }
    }
    if view.overlays.contains(Overlay::Collision)
        && let Some(posed) = focus(all, view)
    {
        pen.land_meshes(posed, moment, view);
    }
    if view.overlays.contains(Overlay::Drift) {
        pen.simulated_paths(all, moment, view);
    }
    pen.0
}

pub(super) struct Pen(Vec<OverlayLine>);

impl Pen {
    pub(super) fn line(&mut self, from: Vec3, to: Vec3, colour: [u8; 4]) {
        if from.distance_squared(to).is_normal() {
            self.0.push(OverlayLine { from, to, colour });
        }
    }

    /// A circle through the tips of two radii at right angles.
    fn circle(&mut self, centre: Vec3, [first, second]: [Vec3; 2], colour: [u8; 4]) {
        let sides = (first.length() * 16.0).clamp(16.0, 64.0) as u8;
        let point = |side: u8| {
            let (sin, cos) = (TAU * f32::from(side) / f32::from(sides)).sin_cos();
            centre + first * cos + second * sin
        };
        (0..sides).for_each(|side| self.line(point(side), point(side + 1), colour));
    }

    pub(super) fn level_circle(&mut self, centre: Vec3, radius: f32, colour: [u8; 4]) {
        self.circle(centre, [Vec3::X * radius, Vec3::Y * radius], colour);
    }

    pub(super) fn cylinder(&mut self, base: Vec3, radius: f32, rise: Vec3, colour: [u8; 4]) {
        self.level_circle(base + LIFT / 2.0, radius, colour);
        self.level_circle(base + rise, radius, colour);
        for out in [Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y] {
            self.line(base + out * radius, base + out * radius + rise, colour);
        }
    }

    pub(super) fn sphere(&mut self, centre: Vec3, radius: f32, colour: [u8; 4]) {
        let [x, y, z] = Vec3::AXES.map(|axis| axis * radius);
        [[x, y], [y, z], [z, x]].into_iter().for_each(|plane| self.circle(centre, plane, colour));
    }

    fn collision(&mut self, posed: &PosedEntity, moment: &Moment, view: &View) {
        let colour = if posed.is_ethereal() { colours::ETHEREAL } else { colours::SOLID };
        if posed.entity.physics_state.is_some_and(|state| state.contains(PhysicsState::HAS_PHYSICS_BSP)) {
            return self.collision_mesh(posed, moment, view, colour);
        }
        let setup = &posed.rig().setup;
        let object = posed.object();
        let scale = posed.entity.scale;
        for cylinder in &setup.cylinders {
            let rise = Vec3::Z * cylinder.height * scale;
            self.cylinder(object.transform_point3(cylinder.base), cylinder.radius * scale, rise, colour);
        }
        for sphere in &setup.spheres {
            self.sphere(object.transform_point3(sphere.centre), sphere.radius * scale, colour);
        }
    }

    fn axes(&mut self, posed: &PosedEntity) {
        let length = if posed.pose.len() > 4 { 0.15 } else { 0.4 };
        for part in posed.pose.iter().map(|&frame| -> Affine3A { posed.object() * transform(frame, Vec3::ONE) }) {
            for (axis, colour) in Vec3::AXES.into_iter().zip(colours::AXES) {
                self.line(part.translation.into(), part.transform_point3(axis * length), colour);
            }
        }
    }

    /// The radius counts from the object's edge.
    fn use_radius(&mut self, posed: &PosedEntity) {
        if let Some(radius) = posed.entity.description.as_ref().and_then(|description| description.use_radius) {
            let edge = posed.rig().setup.radius * posed.entity.scale;
            self.level_circle(Vec3::from(posed.place.translation) + LIFT, edge + radius, colours::USE_RADIUS);
        }
    }

    fn trail(&mut self, posed: &PosedEntity, moment: &Moment, view: &View) {
        let span = Time::from_seconds(TRAIL_SECONDS);
        let reports = moment.session.trail(posed.entity.guid, moment.cursor, span, TRAIL_POINTS);
        let mut points: Vec<_> = reports.into_iter().map(|point| view.camera.relative(point) + LIFT).collect();
        points.push(Vec3::from(posed.place.translation) + LIFT);
        points.dedup();
        for (index, (&from, &to)) in points.iter().zip(&points[1..]).enumerate() {
            let mut colour = colours::TRAIL;
            colour[3] = (80 + 175 * (index + 2) / points.len()) as u8;
            self.line(from, to, colour);
            self.line(from, from + Vec3::Z * 0.15, colour);
        }
    }

    fn target(&mut self, posed: &PosedEntity, moment: &Moment, view: &View) {
        let Some(steering) = posed.entity.steering else { return };
        let pursued = steering.target.and_then(|guid| moment.session.transform_at(guid, moment.cursor));
        let Some(goal) = pursued.map(|spot| spot.origin).or(steering.goal) else { return };
        let goal = view.camera.relative(goal) + LIFT;
        self.line(Vec3::from(posed.place.translation) + LIFT, goal, colours::TARGET);
        if steering.moves {
            self.level_circle(goal, 0.3, colours::TARGET);
            self.line(goal, goal + Vec3::Z, colours::TARGET);
        }
    }
}
