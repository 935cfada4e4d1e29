//! The overlays that come from physics: the simulated paths, and the meshes that bodies collide with.

use glam::{DVec3, Vec3};

use super::colours;
use super::overlays::{LIFT, Pen};
use super::posed::PosedEntity;
use super::stage::{Moment, View};
use crate::physics::Outline;
use crate::types::{Cursor, MessageId, Time};

/// How far back a simulated path goes: in time, and in reports.
const PATH_SPAN: Time = Time(10_000_000_000);
const MOST_LEGS: usize = 30;
/// Paths are drawn for the selected entity, and for others within this many metres of the camera's target.
const PATH_RADIUS: f32 = 30.0;
const MOST_PATHS: usize = 16;
/// The land's meshes are drawn within this many metres of the entity in focus.
const LAND_RADIUS: f32 = 12.0;
const MOST_LAND_SHAPES: usize = 4000;

impl Pen {
    /// Each path as simulated, with a ring at each report and a line to it from where the simulation had got to.
    pub(super) fn simulated_paths(&mut self, all: &[PosedEntity], moment: &Moment, view: &View) {
        let distance = |posed: &PosedEntity| {
            if view.selected == Some(posed.entity.guid) { 0.0 } else { posed.place.translation.length() }
        };
        let is_mover = |posed: &&PosedEntity| {
            let guid = posed.entity.guid;
            moment.session.drift_at(guid, moment.cursor).is_some()
                || moment.session.steps_at(guid, moment.cursor).len() > 2
        };
        let near = all.iter().filter(|posed| posed.entity.transform.is_some() && distance(posed) < PATH_RADIUS);
        let mut movers = Vec::from_iter(near.filter(is_mover));
        movers.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        movers.into_iter().take(MOST_PATHS).for_each(|posed| self.simulated_path(posed, moment, view));
    }

    fn simulated_path(&mut self, posed: &PosedEntity, moment: &Moment, view: &View) {
        let Moment { session, cursor: now, .. } = *moment;
        let guid = posed.entity.guid;
        let point = |origin: DVec3| view.camera.relative(origin) + LIFT;
        let mut cursor = now;
        for _ in 0..MOST_LEGS {
            let steps = session.steps_at(guid, cursor);
            for pair in steps.windows(2).filter(|pair| now.time - pair[1].time < PATH_SPAN) {
                let colour = if pair[1].blocked_by.is_some() { colours::SOLID } else { colours::SIMULATED };
                self.line(point(pair[0].transform.origin), point(pair[1].transform.origin), colour);
            }
            let Some(drift) = session.drift_at(guid, cursor).filter(|it| now.time - it.report.at.time < PATH_SPAN)
            else {
                return;
            };
            let reported = point(drift.reported.world());
            self.level_circle(reported, 0.12, colours::TRAIL);
            self.line(point(drift.simulated.transform.origin), reported, colours::TRAIL);
            let at = drift.report.at;
            cursor = Cursor { message: MessageId(at.message.0.saturating_sub(1)), ..at };
        }
    }

    /// The physics polygons of an entity that collides by them, as it is posed.
    pub(super) fn collision_mesh(&mut self, posed: &PosedEntity, moment: &Moment, view: &View, colour: [u8; 4]) {
        let obstacle = moment.session.obstacle_at(posed.entity.guid, moment.cursor.time);
        obstacle.iter().flat_map(|it| it.outlines()).for_each(|outline| self.outline(&outline, view, colour));
    }

    /// The walls, buildings and static objects around an entity. A damaged record is a finding's to tell of.
    pub(super) fn land_meshes(&mut self, posed: &PosedEntity, moment: &Moment, view: &View) {
        let Some(position) = posed.entity.position else { return };
        let outlines =
            moment.session.land_at(position.cell).and_then(|land| land.outlines(&position, LAND_RADIUS).ok());
        outlines.iter().flatten().take(MOST_LAND_SHAPES).for_each(|it| self.outline(it, view, colours::LAND_MESH));
    }

    fn outline(&mut self, outline: &Outline, view: &View, colour: [u8; 4]) {
        let point = |origin: &[f64; 3]| view.camera.relative(DVec3::from(*origin));
        match outline {
            Outline::Polygon(corners) => {
                let edges = corners.iter().zip(corners.iter().cycle().skip(1));
                edges.for_each(|(from, to)| self.line(point(from), point(to), colour));
            }
            Outline::Cylinder { base, radius, height } => {
                self.cylinder(point(base), *radius as f32, Vec3::Z * *height as f32, colour);
            }
            Outline::Sphere { centre, radius } => self.sphere(point(centre), *radius as f32, colour),
        }
    }
}
