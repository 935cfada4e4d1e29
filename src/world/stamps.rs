//! The stamp rules: whether a client applies an update, holds it or drops it.

use std::fmt;

use glam::Vec3;

use crate::protocol::event::{Attachment, MotionUpdate, PositionUpdate, Stamps};
use crate::types::PhysicsState;

/// One of an object's stamps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stamp {
    Instance,
    Position,
    Movement,
    State,
    Vector,
    Teleport,
    ServerControl,
    Visual,
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Instance => "instance",
            Self::Position => "position",
            Self::Movement => "movement",
            Self::State => "state",
            Self::Vector => "vector",
            Self::Teleport => "teleport",
            Self::ServerControl => "server-control",
            Self::Visual => "visual",
        })
    }
}

/// The stamp by which a client drops a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stale {
    pub(crate) stamp: Stamp,
    pub(crate) sent: u16,
    pub(crate) current: u16,
}

/// Whether `stamp` comes after `current`, with wrap-around. Half-way round, the smaller number wins.
pub(super) fn is_newer(stamp: u16, current: u16) -> bool {
    match stamp.wrapping_sub(current) {
        0x8000 => stamp < current,
        distance => (1..0x8000).contains(&distance),
    }
}

/// A stamped change to one object.
#[derive(Clone, Debug)]
pub(super) enum Update {
    Position(PositionUpdate),
    Motion(MotionUpdate),
    State { state: PhysicsState, stamp: u16 },
    Vector { velocity: Vec3, omega: Vec3, stamp: u16 },
    Appearance { stamp: u16 },
    Parent { attachment: Attachment, placement: u32, stamp: u16 },
    Pickup { stamp: u16 },
    Delete,
}

impl Update {
    /// The stamp that must be newer.
    fn leading(&self) -> Option<(Stamp, u16)> {
        Some(match *self {
            Self::Position(PositionUpdate { stamp, .. }) | Self::Parent { stamp, .. } | Self::Pickup { stamp } => {
                (Stamp::Position, stamp)
            }
            Self::Motion(MotionUpdate { stamp, .. }) => (Stamp::Movement, stamp),
            Self::State { stamp, .. } => (Stamp::State, stamp),
            Self::Vector { stamp, .. } => (Stamp::Vector, stamp),
            Self::Appearance { stamp } => (Stamp::Visual, stamp),
            Self::Delete => return None,
        })
    }

    /// The stamp that must not be older.
    fn guarding(&self) -> Option<(Stamp, u16)> {
        match self {
            Self::Position(update) => Some((Stamp::Teleport, update.teleport)),
            Self::Motion(update) => Some((Stamp::ServerControl, update.server_control)),
            _ => None,
        }
    }

    /// Whether only one of the two can matter in the end, and if so, whether this is the one.
    pub(super) fn supersedes(&self, other: &Self) -> Option<bool> {
        match (self.leading(), other.leading()) {
            (Some((kind, stamp)), Some((other_kind, other))) if kind == other_kind => Some(is_newer(stamp, other)),
            (None, None) => Some(false),
            _ => None,
        }
    }
}

/// The stamps that an object holds. A placeholder knows only those that updates have brought.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StampSet {
    values: [Option<u16>; 8],
    pub(super) force_position: Option<u16>,
}

impl From<Stamps> for StampSet {
    fn from(stamps: Stamps) -> Self {
        let Stamps { instance, position, movement, state, vector, teleport, server_control, visual, force_position } =
            stamps;
        let values = [instance, position, movement, state, vector, teleport, server_control, visual].map(Some);
        Self { values, force_position: Some(force_position) }
    }
}

impl StampSet {
    /// A set that knows only its instance.
    pub(super) fn of_instance(instance: u16) -> Self {
        let mut set = Self::default();
        set.values[Stamp::Instance as usize] = Some(instance);
        set
    }

    pub(super) fn get(&self, stamp: Stamp) -> Option<u16> {
        self.values[stamp as usize]
    }

    /// Stores the update's stamps if the client would apply it.
    pub(super) fn admit(&mut self, update: &Update) -> Result<(), Stale> {
        let (leading, guarding) = (update.leading(), update.guarding());
        self.require(leading, is_newer)?;
        self.require(guarding, |sent, current| !is_newer(current, sent))?;
        for (stamp, sent) in leading.into_iter().chain(guarding) {
            self.values[stamp as usize] = Some(sent);
        }
        Ok(())
    }

    fn require(&self, sent: Option<(Stamp, u16)>, passes: impl Fn(u16, u16) -> bool) -> Result<(), Stale> {
        let Some((stamp, sent)) = sent else { return Ok(()) };
        match self.get(stamp) {
            Some(current) if !passes(sent, current) => Err(Stale { stamp, sent, current }),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn newer_wraps_round_and_equal_is_not_newer() {
        assert!(is_newer(1, 0) && is_newer(0, 65535) && is_newer(32767, 0));
        assert!(!is_newer(7, 7) && !is_newer(65535, 0));
        assert!(is_newer(0, 32768) && !is_newer(32768, 0));
    }
}
