//! Where an entity is between its reports. The state, the scene, the camera and the findings all take it from here.

use glam::Quat;

use super::effects::{Effects, turned};
use super::leg::{Leg, LegStart, Sample};
use crate::motion::Sequencer;
use crate::physics::{self, Blocker, Contact};
use crate::types::{Cursor, Guid, Position, Time, printable};
use crate::world::reported::entity::{Entity, Place};
use crate::world::reported::travel::{WorldTransform, fraction};
use crate::world::{Cause, EntityState, Session};

/// For this long before a report, the drawn place shifts from the simulated one towards the reported one.
const BLEND: Time = Time(400_000_000);

/// Where the client's physics has an entity, going on from its last reported position. All of it is inferred.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Simulated {
    /// Where it is.
    pub position: Position,
    /// Metres a second in world axes. It leaves out what the animation does, so it is zero while walking.
    pub velocity: [f32; 3],
    /// What it rests on.
    pub contact: Contact,
    /// What stops it or turns it aside.
    pub blocked_by: Option<Blocker>,
    /// Why the simulation has stopped, if it met a value or a record that it cannot work with.
    pub error: Option<physics::Error>,
    /// The message that reported the position from which it goes on.
    pub cause: Cause,
    /// The latest command, which is what moves it.
    pub(crate) command: Option<Cause>,
}

impl Simulated {
    /// Whether it says more than that the entity rests where it was reported.
    pub(crate) fn adds_to(&self, entity: &EntityState) -> bool {
        let is_as_reported = entity.position.is_some_and(|it| it.to_string() == self.position.to_string());
        !is_as_reported || self.contact != Contact::Walkable || self.blocked_by.is_some() || self.error.is_some()
    }
}

/// A report, and how the simulation came to the moment of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Drift {
    pub(crate) report: Cause,
    pub(crate) reported: Position,
    pub(crate) simulated: Sample,
}

impl Drift {
    pub(crate) fn metres(&self) -> f64 {
        self.reported.world().distance(self.simulated.transform.origin)
    }
}

impl Session<'_> {
    /// Where the client's physics has an entity; `None` unless it is in the scene and nobody holds it.
    ///
    /// It takes a step for each 1/30 s that the entity has been moving since its last report, so it costs more than
    /// [`Self::entity_at`]. Without game files, stand-ins move on a level floor.
    pub fn simulated_at(&self, guid: Guid, cursor: Cursor) -> Option<Simulated> {
        let entity = self.world.entity(guid).filter(|entity| entity.place_at(cursor) == Place::Ground)?;
        let start = LegStart::at(entity, cursor)?;
        let report = &entity.reports[start.report];
        self.with_leg(entity, start, cursor.time, |leg| {
            let Sample { transform, cell, velocity, contact, blocked_by, .. } = leg.sample_at(cursor.time);
            let reported = report.value.position;
            // What has not moved keeps the very numbers that were reported.
            let has_moved = reported.world().is_finite() && transform != WorldTransform::from(&reported);
            Some(Simulated {
                position: if has_moved {
                    Position::in_world(cell, transform.origin, transform.rotation)
                } else {
                    reported
                },
                velocity: velocity.into(),
                contact,
                blocked_by,
                error: leg.error.as_ref().filter(|error| error.0 < cursor.time).map(|error| error.1.clone()),
                cause: Cause::of(report),
                command: entity.last_command_at(cursor).map(Cause::of),
            })
        })
    }

    /// Moves a state's `transform` from where the entity was reported to where it is drawn, and gives it the
    /// animation that goes with that.
    pub(crate) fn locate(&self, state: &mut EntityState) {
        let Some(entity) = self.world.entity(state.guid).filter(|_| state.transform.is_some()) else { return };
        // The steps of a stand-in would be thrown away.
        if state.awaits_rig() {
            return;
        }
        let cursor = state.cursor;
        state.transform = self.drawn_at(entity, cursor, &state.effects, |leg| {
            state.moving_sequencer = animation_at(leg, cursor.time, &state.sequencer).map(Box::new);
        });
    }

    /// Where the entity is drawn, or the one that carries it. For one that has left the scene, it is where it was last.
    pub(crate) fn transform_at(&self, guid: Guid, cursor: Cursor) -> Option<WorldTransform> {
        let entity = self.world.entity(guid)?;
        let entity = self.world.grounded_holder(entity, cursor).unwrap_or(entity);
        let departure = entity.whereabouts.at(cursor).filter(|record| record.value.place != Place::Ground);
        let last_report = entity.reports.at(cursor)?;
        let cursor = departure.map_or(cursor, |departure| departure.since.max(last_report.since));
        let state = EntityState::at(self, entity, cursor)?;
        if state.awaits_rig() {
            return Some(WorldTransform::from(&last_report.value.position));
        }
        self.drawn_at(entity, cursor, &state.effects, |_| {})
    }

    /// The simulated place, with as much of the next report's correction as keeps the entity from popping there.
    fn drawn_at(
        &self,
        entity: &Entity,
        cursor: Cursor,
        effects: &Effects,
        read: impl FnOnce(&Leg),
    ) -> Option<WorldTransform> {
        let start = LegStart::at(entity, cursor)?;
        let reported = entity.reports[start.report].since.time;
        let next = entity.reports.get(start.report + 1).filter(|next| next.value.is_continuous);
        let end = next.map_or(cursor.time, |next| next.since.time);
        let is_blending = end - cursor.time < BLEND;
        // The blend needs the leg's last step. Running ahead by degrees spreads those steps over the frames of playback.
        let lead = if is_blending { BLEND } else { (cursor.time - start.cursor.time).min(BLEND) };
        let mut drawn = self.with_leg(entity, start, end.min(cursor.time + lead), |leg| {
            read(leg);
            let now = leg.sample_at(cursor.time).transform;
            let Some(next) = next.filter(|_| is_blending) else { return now };
            let simulated = leg.sample_at(end).transform;
            let goal = WorldTransform::from(&next.value.position);
            let corrected = WorldTransform {
                origin: now.origin + goal.origin - simulated.origin,
                rotation: (goal.rotation * simulated.rotation.inverse() * now.rotation).normalize(),
            };
            now.towards(corrected, fraction(reported.max(end - BLEND), end, cursor.time))
        });
        // A steady spin needs no steps.
        let spin = entity.vectors.at(cursor).map_or(Quat::IDENTITY, |vectors| {
            turned(vectors.value.omega, cursor.time - vectors.since.time.max(reported))
        });
        drawn.rotation = effects.spin(cursor.time) * spin * drawn.rotation;
        Some(drawn)
    }

    /// The drift of the entity's latest report. It has none if it put the entity somewhere at once, as a teleport does.
    pub(crate) fn drift_at(&self, guid: Guid, cursor: Cursor) -> Option<Drift> {
        let entity = self.world.entity(guid)?;
        let index = entity.reports.count_at(cursor).checked_sub(1)?;
        let report = Some(&entity.reports[index]).filter(|report| report.value.is_continuous)?;
        let time = report.since.time;
        let start = LegStart::after(entity, index.checked_sub(1)?, report.since);
        let simulated = self.with_leg(entity, start, time, |leg| leg.sample_at(time));
        Some(Drift { report: Cause::of(report), reported: report.value.position, simulated })
    }

    /// The step that the entity is taking, or the last that it took.
    pub(crate) fn step_at(&self, guid: Guid, cursor: Cursor) -> Option<Sample> {
        self.with_leg_at(guid, cursor, |leg| leg.sample_at(cursor.time))
    }

    /// What blocks, in a few words. An entity has its name.
    pub(crate) fn name_blocker(&self, blocker: Blocker, cursor: Cursor) -> String {
        let Blocker::Object(guid) = blocker else { return blocker.to_string() };
        self.description_at(guid, cursor)
            .map_or_else(|| blocker.to_string(), |it| format!("{} {guid}", printable(&it.name)))
    }

    /// The steps that the entity has taken since its last report.
    pub(crate) fn steps_at(&self, guid: Guid, cursor: Cursor) -> Vec<Sample> {
        let steps = |leg: &Leg| [leg.samples_before(cursor.time), &[leg.sample_at(cursor.time)]].concat();
        self.with_leg_at(guid, cursor, steps).unwrap_or_default()
    }

    /// When the entity's last whole step since its last report ended, or the error that has stopped it.
    pub(crate) fn last_step_time(&self, guid: Guid, cursor: Cursor) -> Result<Option<Time>, physics::Error> {
        let last_step = |leg: &Leg| match &leg.error {
            Some((time, error)) if *time <= cursor.time => Err(error.clone()),
            _ => Ok(leg.samples_before(cursor.time).last().map(|sample| sample.time)),
        };
        self.with_leg_at(guid, cursor, last_step).unwrap_or(Ok(None))
    }

    /// Reads the leg that an entity on the ground is in, run as far as the cursor.
    fn with_leg_at<T>(&self, guid: Guid, cursor: Cursor, read: impl FnOnce(&Leg) -> T) -> Option<T> {
        let entity = self.world.entity(guid).filter(|entity| entity.place_at(cursor) == Place::Ground)?;
        Some(self.with_leg(entity, LegStart::at(entity, cursor)?, cursor.time, read))
    }
}

/// What the body plays, if that is not what the commands alone give: it is in the air, or its steering is early or late.
fn animation_at(leg: &Leg, time: Time, commanded: &Sequencer) -> Option<Sequencer> {
    let (_, latest) = leg.animations[..leg.animations.partition_point(|it| it.0 <= time)].last()?;
    let is_same_rig = std::sync::Arc::ptr_eq(latest.rig(), commanded.rig());
    let has_stopped = leg.is_cut_short_at(time);
    (is_same_rig && !has_stopped && latest.cycle() != commanded.cycle()).then(|| {
        let mut sequencer = latest.clone();
        sequencer.advance_to(time, &mut |_| {});
        sequencer
    })
}
