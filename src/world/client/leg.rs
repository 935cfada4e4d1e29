//! A leg: one entity's simulated movement from one reported position until the next.
//!
//! Its steps count from the report, and each takes only the messages from before it began. So how far a leg has been
//! run, and in how many goes, changes nothing that it says.

use std::ops::Range;

use glam::Vec3;

use super::checkpoints::RigLoading;
use super::departure::{Departure, steering_order};
use super::solids::Neighbourhood;
use crate::motion::Sequencer;
use crate::physics::{self, Blocker, Body, Contact, Kind, Land, StepReport, Surroundings};
use crate::types::{CellId, Cursor, Guid, Paced, PhysicsState, Time};
use crate::world::Session;
use crate::world::reported::entity::{ClientInput, Entity};
use crate::world::reported::travel::{Steer, WorldTransform};

/// The most steps that one leg takes, apart from those at rest: two minutes' worth. Then the entity stays where it is.
const MOST_STEPS: usize = 3600;
/// A missile's are 5 s worth. The server reports little more than its launch.
const MOST_MISSILE_STEPS: usize = 150;
/// The most commands and states in one leg. With more before the next report, another leg begins.
const MOST_INPUTS: usize = 32;
/// A step that gets less than this share of the way that it wanted is a step on the spot.
const LEAST_HEADWAY: f32 = 0.1;

/// Where a leg begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct LegStart {
    /// The latest report, as an index into the entity's.
    pub(super) report: usize,
    pub(super) cursor: Cursor,
}

impl LegStart {
    /// Of the leg that the cursor is in; `None` before the first report.
    pub(super) fn at(entity: &Entity, cursor: Cursor) -> Option<Self> {
        Some(Self::after(entity, entity.reports.count_at(cursor).checked_sub(1)?, cursor))
    }

    /// Of the leg that the cursor is in, were no report to follow this one.
    pub(super) fn after(entity: &Entity, report: usize, cursor: Cursor) -> Self {
        let reported = entity.reports[report].since;
        let first = entity.inputs.count_at(reported);
        let passed = (entity.inputs.count_at(cursor) - first) / MOST_INPUTS * MOST_INPUTS;
        Self { report, cursor: if passed == 0 { reported } else { entity.inputs[first + passed - 1].since } }
    }
}

/// A body after one step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sample {
    /// When the step ended.
    pub(crate) time: Time,
    pub(crate) transform: WorldTransform,
    pub(crate) cell: CellId,
    pub(crate) velocity: Vec3,
    pub(crate) contact: Contact,
    pub(crate) blocked_by: Option<Blocker>,
    /// Whether it tried to travel and got nowhere.
    pub(crate) is_stalled: bool,
}

#[derive(Debug)]
pub(super) struct Leg {
    /// The first is the start. Steps at rest have none.
    pub(super) samples: Vec<Sample>,
    /// The body's animation at each time that it took a command, from a message or from its steering.
    pub(super) animations: Vec<(Time, Sequencer)>,
    /// When the simulation ended, if the body was not at rest by then.
    cut_short: Option<Time>,
    /// What ended it, and when.
    pub(super) error: Option<(Time, physics::Error)>,
    /// `None` once no step can change anything.
    run: Option<Box<Run>>,
}

/// The part of a leg that is still going on.
#[derive(Debug)]
struct Run {
    body: Body,
    land: Land,
    neighbourhood: Neighbourhood,
    /// What it was last told to head for.
    target: Option<Guid>,
    /// When its next step begins.
    time: Time,
    steps_left: usize,
    /// The entity's inputs and vectors that it has yet to take.
    inputs: Range<usize>,
    vectors: Range<usize>,
}

impl Leg {
    pub(super) fn new(session: &Session<'_>, entity: &Entity, start: LegStart) -> Self {
        let departure = Departure::new(session, entity, start);
        let mut leg =
            Self { samples: vec![departure.sample()], animations: Vec::new(), cut_short: None, error: None, run: None };
        if let Err(error) = leg.set_off(session, entity, start, &departure) {
            leg.error = Some((start.cursor.time, error));
        }
        leg
    }

    fn set_off(
        &mut self,
        session: &Session<'_>,
        entity: &Entity,
        start: LegStart,
        departure: &Departure,
    ) -> Result<(), physics::Error> {
        let cursor = start.cursor;
        let end = entity.reports.get(start.report + 1).map_or(Cursor::after_all_at(Time::MAX), |next| next.since);
        let first_input = entity.inputs.count_at(cursor);
        let inputs = first_input..entity.inputs.count_at(end).min(first_input + MOST_INPUTS);
        let vectors = entity.vectors.count_at(cursor)..entity.vectors.count_at(end);
        // No command makes a door or a loose item travel, so most need no body at all.
        let is_left_alone = entity.steers.is_empty() && vectors.is_empty() && departure.velocity == Vec3::ZERO;
        let is_fixed = is_left_alone && entity.kind_at(cursor) == Kind::Item;
        if is_fixed && !departure.may_fall() {
            return Ok(());
        }

        let object = session.replay.client.object_at(session.id, entity, cursor, RigLoading::Wait);
        let body = departure.body(session, entity, &object)?;
        let mut run = Box::new(Run {
            steps_left: if body.object().state.contains(PhysicsState::MISSILE) {
                MOST_MISSILE_STEPS
            } else {
                MOST_STEPS
            },
            body,
            land: departure.land.clone(),
            neighbourhood: Neighbourhood::default(),
            target: None,
            time: cursor.time,
            inputs,
            vectors,
        });
        // The neighbours are looked for only if the land does not hold it: it may have been put on one of them.
        if !departure.place(&mut run.body, &[])? {
            run.look_around(session);
            run.body = departure.body(session, entity, &object)?;
            departure.place(&mut run.body, &run.neighbourhood.obstacles)?;
        }
        if is_fixed && run.body.contact() == Contact::Walkable {
            return Ok(());
        }
        match departure.steer(entity) {
            Some(steer) => run.steer(session, steer, steer.start < cursor.time)?,
            None if object.is_steering() => run.body.halt(),
            None => {}
        }
        self.samples[0].contact = run.body.contact();
        self.samples[0].velocity = run.body.velocity().into();
        self.animations.push((cursor.time, run.body.animation().clone()));
        self.run = Some(run);
        Ok(())
    }

    /// Takes every step that begins before `time`.
    pub(super) fn run_to(&mut self, session: &Session<'_>, entity: &Entity, time: Time) {
        while let Some(run) = self.run.as_mut().filter(|run| run.time < time) {
            let began = run.time;
            let outcome = run.advance(session, entity, &mut self.samples, &mut self.animations);
            if outcome != Ok(true) {
                self.cut_short = (outcome.is_err() || !run.body.is_at_rest()).then_some(began);
                self.error = outcome.err().map(|error| (began, error));
                self.run = None;
            }
        }
    }

    /// Where the body is at a time that the leg has been run to. Within a step, it is part of the way.
    pub(super) fn sample_at(&self, time: Time) -> Sample {
        let count = self.samples.partition_point(|sample| sample.time <= time).max(1);
        let last = self.samples[count - 1];
        let Some(next) = self.samples.get(count).filter(|next| next.time - time < Body::STEP) else {
            return Sample { time, ..last };
        };
        let fraction = 1.0 - (next.time - time).seconds() / Body::STEP.seconds();
        let nearer = if fraction < 0.5 { last } else { *next };
        Sample { time, transform: last.transform.towards(next.transform, fraction), ..nearer }
    }

    pub(super) fn samples_before(&self, time: Time) -> &[Sample] {
        &self.samples[..self.samples.partition_point(|sample| sample.time < time)]
    }

    /// Whether an error or the limit on steps has ended the simulation by a time.
    pub(super) fn is_cut_short_at(&self, time: Time) -> bool {
        self.cut_short.is_some_and(|end| end < time)
    }
}

impl Run {
    /// Takes one step, or rests until the next message. Returns whether there may be more to do.
    fn advance(
        &mut self,
        session: &Session<'_>,
        entity: &Entity,
        samples: &mut Vec<Sample>,
        animations: &mut Vec<(Time, Sequencer)>,
    ) -> Result<bool, physics::Error> {
        let waiting = self.inputs.len();
        if !self.take_messages(session, entity)? {
            return Ok(false);
        }
        let is_commanded = self.inputs.len() < waiting;
        if is_commanded {
            animations.push((self.time, self.body.animation().clone()));
        }
        // A step after each message, and one after coming to rest, so that the last sample is one of a body at rest.
        let shows_rest = samples.last().is_some_and(|it| it.blocked_by.is_none() && it.velocity == Vec3::ZERO);
        if !is_commanded && shows_rest && self.body.is_at_rest() {
            let inputs = entity.inputs[self.inputs.clone()].first().map(|record| record.since.time);
            let vectors = entity.vectors[self.vectors.clone()].first().map(|record| record.since.time);
            let Some(next) = inputs.into_iter().chain(vectors).min() else { return Ok(false) };
            let steps = (next - self.time).0.unsigned_abs().div_ceil(Body::STEP.0.unsigned_abs());
            self.body.rest(steps);
            self.time = self.time + Time(Body::STEP.0.saturating_mul(steps.cast_signed()));
            return Ok(true);
        }

        if !self.body.is_at_rest() {
            self.look_around(session);
        }
        let held = self.held_motions();
        let report = self.body.step(&Surroundings::new(&self.land, &self.neighbourhood.obstacles))?;
        self.time = self.time + Body::STEP;
        samples.push(self.sample(&report));
        if self.held_motions() != held {
            animations.push((self.time, self.body.animation().clone()));
        }
        self.steps_left -= 1;
        Ok(self.steps_left > 0)
    }

    fn look_around(&mut self, session: &Session<'_>) {
        self.neighbourhood.update(session, &self.body, self.time, self.target);
    }

    fn held_motions(&self) -> (Option<Paced>, usize) {
        (self.body.animation().substate(), self.body.animation().modifiers().len())
    }

    /// Gives the body all that has come by now. Returns false if the entity has been created anew.
    fn take_messages(&mut self, session: &Session<'_>, entity: &Entity) -> Result<bool, physics::Error> {
        while let Some(input) = entity.inputs[self.inputs.clone()].first().filter(|it| it.since.time <= self.time) {
            self.inputs.start += 1;
            match &input.value {
                ClientInput::Spawn(_) => return Ok(false),
                ClientInput::Motion(state, sender) => _ = self.body.apply_from(state, *sender),
                ClientInput::Steer(number) => self.steer(session, &entity.steers[*number as usize].value, false)?,
                ClientInput::State(state) => self.body.set_state(*state),
            }
        }
        let waiting = &entity.vectors[self.vectors.clone()];
        let due = &waiting[..waiting.partition_point(|record| record.since.time <= self.time)];
        self.vectors.start += due.len();
        if let Some(vectors) = due.last() {
            self.body.set_velocity(vectors.value.velocity.into(), [0.0; 3])?;
        }
        Ok(true)
    }

    /// With `is_under_way` it began before the leg did.
    fn steer(&mut self, session: &Session<'_>, steer: &Steer, is_under_way: bool) -> Result<(), physics::Error> {
        self.target = steer.target;
        self.look_around(session);
        let target = steer.target.filter(|&target| self.neighbourhood.has(target));
        let order = steering_order(steer, target, self.body.position().cell);
        let around = Surroundings::new(&self.land, &self.neighbourhood.obstacles);
        if is_under_way { self.body.resume_steering(&order, &around) } else { self.body.steer(&order, &around) }
    }

    fn sample(&self, report: &StepReport) -> Sample {
        let (cell, origin, rotation) = self.body.world_place();
        Sample {
            time: self.time,
            transform: WorldTransform { origin, rotation },
            cell,
            velocity: self.body.velocity().into(),
            contact: self.body.contact(),
            blocked_by: report.blocked_by,
            is_stalled: report.blocked_by.is_some() && report.moved < LEAST_HEADWAY * report.wanted,
        }
    }
}
