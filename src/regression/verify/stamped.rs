//! The stamps of an update, in one shape for all kinds.

use crate::protocol::event::{Event, Stamps};
use crate::types::Guid;

/// What one of an object's main stamps orders.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Track {
    Position,
    Motion,
    State,
}

impl Track {
    pub(super) const ALL: [Self; 3] = [Self::Position, Self::Motion, Self::State];

    /// In a CreateObject: the track's own stamp, and the one that guards it.
    pub(super) fn stamps_in(self, stamps: &Stamps) -> (u16, u16) {
        match self {
            Self::Position => (stamps.position, stamps.teleport),
            Self::Motion => (stamps.movement, stamps.server_control),
            Self::State => (stamps.state, 0),
        }
    }
}

/// An update's stamps, open to change.
pub(super) struct Stamped<'e> {
    pub(super) guid: Guid,
    pub(super) track: Track,
    /// A ParentEvent has the holder's, and none of the object's own.
    pub(super) instance: Option<&'e mut u16>,
    pub(super) stamp: &'e mut u16,
    /// The teleport or server-control stamp, which must not be older.
    pub(super) guard: Option<&'e mut u16>,
}

impl<'e> Stamped<'e> {
    /// `None` for an event that is on no track. It must have been [`split`].
    pub(super) fn of(event: &'e mut Event) -> Option<Self> {
        let (guid, track, instance, stamp, guard) = match event {
            Event::Position { guid, update } => {
                (guid, Track::Position, Some(&mut update.instance), &mut update.stamp, Some(&mut update.teleport))
            }
            Event::Motion { guid, instance, update } => {
                (guid, Track::Motion, Some(instance), &mut update.stamp, Some(&mut update.server_control))
            }
            Event::SetState { guid, instance, stamp, .. } => (guid, Track::State, Some(instance), stamp, None),
            Event::Pickup { guid, instance, stamp } => (guid, Track::Position, Some(instance), stamp, None),
            Event::Parent { child, stamp, .. } => (child, Track::Position, None, stamp, None),
            _ => return None,
        };
        Some(Self { guid: *guid, track, instance, stamp, guard })
    }
}

/// The event itself, or the two updates that a PositionAndMovement holds.
pub(super) fn split(event: Event) -> impl Iterator<Item = Event> {
    let events = match event {
        Event::PositionAndMotion { guid, position, motion } => [
            Some(Event::Position { guid, update: position }),
            Some(Event::Motion { guid, instance: position.instance, update: motion }),
        ],
        other => [Some(other), None],
    };
    events.into_iter().flatten()
}
