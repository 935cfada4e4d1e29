//! What the client does about the positions that the server reports: it glides to them, and it slows what gets none.

use std::collections::VecDeque;

use super::place::Place;
use super::step::Goal;
use super::{Body, Error, Surroundings};
use crate::types::Position;

// Distances in metres. A pair is for outdoors and indoors.
const REACHED: f64 = 0.05;
const NEAR_ENOUGH: f64 = 0.2;
const TOO_FAR_TO_GLIDE: [f64; 2] = [100.0, 20.0];
const LEASH_TIGHTENS: [f64; 2] = [10.0, 5.0];
const LEASH_ENDS: [f64; 2] = [50.0, 20.0];

const MOST_POINTS: usize = 20;
/// In metres a second, at a run rate of 1.
const GLIDING_SPEED: f64 = 8.0;

/// Every so many steps, a body must have closed at this share of the gliding speed.
const STEPS_TO_A_CHECK: u8 = 5;
const LEAST_SHARE: f64 = 0.3;
const MOST_FAILURES: u8 = 4;

#[derive(Clone, Debug, Default)]
pub(super) struct Glide {
    /// The reported places that it has yet to reach, oldest first.
    points: VecDeque<Place>,
    /// Its progress towards the first of them since the last check.
    stretch: Option<Stretch>,
    failures: u8,
    /// How far it has gone since the last report; `None` before the first.
    leash: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
struct Stretch {
    distance_before: f64,
    steps: u8,
    seconds: f64,
}

impl Glide {
    pub(super) fn is_under_way(&self) -> bool {
        !self.points.is_empty()
    }

    fn stop(&mut self) {
        *self = Self { leash: self.leash, ..Self::default() };
    }
}

impl Body {
    /// Takes a report that another object is on the ground at a position, as the client does. The body glides there
    /// over the next steps, and is put there at once only if that is far, or it cannot get through.
    pub fn glide_to(&mut self, position: &Position, around: &Surroundings<'_>) -> Result<(), Error> {
        let point = Place::checked(position)?;
        self.glide.leash = Some(0.0);
        let latest = self.glide.points.back().unwrap_or(&self.place);
        if latest.origin.distance(point.origin) > self.here(TOO_FAR_TO_GLIDE) {
            return self.give_up_gliding(point, around);
        }
        if self.place.origin.distance(point.origin) <= REACHED {
            self.glide.stop();
            if !self.is_steering() {
                self.place.rotation = point.rotation;
            }
            return Ok(());
        }
        let points = &mut self.glide.points;
        while points.pop_back_if(|last| last.origin.distance(point.origin) <= REACHED).is_some() {}
        if points.len() == MOST_POINTS {
            points.pop_front();
            self.glide.stretch = None;
        }
        points.push_back(point);
        Ok(())
    }

    /// Takes the server's echo of the player's own position, which does not move the player but resets the *leash*.
    /// The leash slows a body that goes 10 m without a report, and stops it at 50 m; indoors, at 5 m and 20 m.
    pub fn confirm(&mut self, position: &Position) -> Result<(), Error> {
        self.glide.leash = Some(Place::checked(position)?.origin.distance(self.place.origin));
        Ok(())
    }

    fn here(&self, outdoors_and_indoors: [f64; 2]) -> f64 {
        outdoors_and_indoors[usize::from(self.place.cell.is_indoors())]
    }

    fn gliding_speed(&self) -> f64 {
        GLIDING_SPEED * f64::from(self.locomotion.running_speed().unwrap_or(self.run_rate()).abs())
    }

    fn give_up_gliding(&mut self, newest: Place, around: &Surroundings<'_>) -> Result<(), Error> {
        self.glide.stop();
        self.put(newest, around)
    }

    /// While it glides, its goal is straight towards the first point.
    pub(super) fn glide_instead(&mut self, goal: &mut Goal, seconds: f64) {
        let Some(&point) = self.glide.points.front().filter(|_| self.grip.contact.is_some()) else { return };
        let way = point.origin - self.place.origin;
        goal.travel = way.clamp_length_max((self.gliding_speed() * seconds).max(0.0));
        if !self.is_steering() {
            goal.rotation = point.rotation;
        }
        self.glide.stretch.get_or_insert(Stretch { distance_before: way.length(), steps: 0, seconds: 0.0 });
    }

    /// Drops the first point if the body has reached it, or is getting nowhere.
    pub(super) fn check_glide(&mut self, seconds: f64, around: &Surroundings<'_>) -> Result<(), Error> {
        let speed = self.gliding_speed();
        let glide = &mut self.glide;
        let (Some(stretch), Some(&first), Some(&newest)) =
            (&mut glide.stretch, glide.points.front(), glide.points.back())
        else {
            return Ok(());
        };
        stretch.steps += 1;
        stretch.seconds += seconds;
        let distance = first.origin.distance(self.place.origin);
        if distance > REACHED && stretch.steps < STEPS_TO_A_CHECK {
            return Ok(());
        }
        let is_closing = stretch.distance_before - distance > LEAST_SHARE * speed * stretch.seconds;
        glide.stretch = None;
        if distance > REACHED && is_closing {
            return Ok(());
        }
        glide.points.pop_front();
        let has_failed = distance > NEAR_ENOUGH;
        glide.failures += u8::from(has_failed);
        if has_failed && (glide.failures == MOST_FAILURES || glide.points.is_empty()) {
            return self.give_up_gliding(newest, around);
        }
        if glide.points.is_empty() {
            glide.stop();
        }
        Ok(())
    }

    pub(super) fn pull_on_leash(&mut self, goal: &mut Goal) {
        let Some(gone) = self.glide.leash else { return };
        if self.grip.contact.is_some() {
            let (tightens, ends) = (self.here(LEASH_TIGHTENS), self.here(LEASH_ENDS));
            goal.travel *= ((ends - gone) / (ends - tightens)).clamp(0.0, 1.0);
        }
        self.glide.leash = Some(gone + goal.travel.length()).filter(|gone| gone.is_finite()).or(Some(gone));
    }
}
