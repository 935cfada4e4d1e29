//! Putting a body somewhere at once: at its creation, in a teleport, or where a report says that it is.

use glam::DVec3;

use super::gliding::Glide;
use super::place::Place;
use super::sweep::{Fitting, Grip, Ground, Mover, enter};
use super::{Body, Error, Surroundings};
use crate::types::Position;

impl Body {
    /// Drops its links, so that it appears in its final pose, and stands it on the ground if that is near.
    /// If it does not fit where it is, it goes to the nearest spot within 4 m where it does.
    pub fn enter_world(&mut self, around: &Surroundings<'_>) -> Result<(), Error> {
        // Being created in the air is no take-off.
        let velocity = self.velocity;
        self.put(self.place, around)?;
        self.velocity = velocity;
        self.locomotion.sequencer.enter_world();
        self.locomotion.time_has_passed();
        Ok(())
    }

    /// Puts it somewhere as [`Self::enter_world`] does, and ends any steering and gliding. Its animation runs on.
    pub fn teleport(&mut self, position: &Position, around: &Surroundings<'_>) -> Result<(), Error> {
        let place = Place::checked(position)?;
        self.cancel_steering();
        self.glide = Glide::default();
        self.put(place, around)
    }

    /// Makes a reported position win. The body is not moved aside, whatever is in the way, and goes on with its
    /// commands and its steering.
    ///
    /// If the report says `on_ground`, it is stood on the ground above or below, or else on a floor that lasts until
    /// it moves. If not, it is left in the air.
    pub fn correct(&mut self, position: &Position, on_ground: bool, around: &Surroundings<'_>) -> Result<(), Error> {
        let mut place = Place::checked(position)?;
        let mut contact = None;
        if on_ground {
            let mover = Mover::new(&self.object, place.rotation)?;
            (place, contact) = enter(&mover, place, Fitting::Upright, around)?;
            contact = contact.or(Some(Ground::level_under(&mover, place.origin)));
        }
        // It has landed sooner than the simulation had it.
        if on_ground && !self.on_ground {
            self.velocity = DVec3::ZERO;
        }
        self.place = place;
        self.set_grip(Grip { contact, ..Grip::default() });
        Ok(())
    }

    /// Stands it on the ground above or below if that is near, and otherwise leaves it in the air.
    pub(crate) fn stand_or_fall(&mut self, around: &Surroundings<'_>) -> Result<(), Error> {
        let mover = Mover::new(&self.object, self.place.rotation)?;
        let (place, contact) = enter(&mover, self.place, Fitting::Upright, around)?;
        self.place = place;
        self.set_grip(Grip { contact, ..Grip::default() });
        Ok(())
    }

    pub(super) fn put(&mut self, place: Place, around: &Surroundings<'_>) -> Result<(), Error> {
        let (place, contact) = enter(&Mover::new(&self.object, place.rotation)?, place, Fitting::Nearby, around)?;
        self.place = place;
        self.set_grip(Grip { contact, ..Grip::default() });
        Ok(())
    }
}
