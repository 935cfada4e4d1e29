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
    /// Each property has its own, which no [`StampSet`] holds.
    Property,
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
            Self::Property => "property",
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
pub(crate) fn is_newer(stamp: u16, current: u16) -> bool {
    match stamp.wrapping_sub(current) {
        0x8000 => stamp < current,
        distance => (1..0x8000).contains(&distance),
    }
}

fn is_not_older(stamp: u16, current: u16) -> bool {
    !is_newer(current, stamp)
}

/// A stamped change to one object.
#[derive(Clone, Debug)]
pub(crate) enum Update {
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
    fn main_stamp(&self) -> Option<(Stamp, u16)> {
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
    fn guard_stamp(&self) -> Option<(Stamp, u16)> {
        match self {
            Self::Position(update) => Some((Stamp::Teleport, update.teleport)),
            Self::Motion(update) => Some((Stamp::ServerControl, update.server_control)),
            _ => None,
        }
    }

    /// Whether this update makes `other` needless. `None` if the two change different things, so that both count.
    pub(crate) fn supersedes(&self, other: &Self) -> Option<bool> {
        match (self.main_stamp(), other.main_stamp()) {
            (Some((kind, stamp)), Some((other_kind, other))) if kind == other_kind => Some(is_newer(stamp, other)),
            (None, None) => Some(false),
            _ => None,
        }
    }
}

/// The stamps that an object holds. A placeholder knows only those that updates have brought.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StampSet {
    values: [Option<u16>; 8],
    force_position: Option<u16>,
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
    pub(crate) fn of_instance(instance: u16) -> Self {
        let mut set = Self::default();
        set.values[Stamp::Instance as usize] = Some(instance);
        set
    }

    pub(crate) fn get(&self, stamp: Stamp) -> Option<u16> {
        self.values[stamp as usize]
    }

    /// Whether the client would apply the update. It stores the stamps that the client would.
    pub(crate) fn admit(&mut self, update: &Update) -> Result<(), Stale> {
        let main_stamp = update.main_stamp();
        let guard_stamp = update.guard_stamp();
        self.require(main_stamp, is_newer)?;
        // A motion uses up its movement stamp even if its server-control stamp then fails. A position does not.
        if matches!(update, Update::Motion(_)) {
            self.store(main_stamp);
        }
        self.require(guard_stamp, is_not_older)?;
        self.store(main_stamp);
        self.store(guard_stamp);
        Ok(())
    }

    /// Stores the stamps of a position for the own player, if its force-position stamp is newer. Its position stamp
    /// is then not checked.
    pub(crate) fn admit_forced(&mut self, update: &PositionUpdate) -> bool {
        let teleport = Some((Stamp::Teleport, update.teleport));
        if self.require(teleport, is_not_older).is_err() {
            return false;
        }
        let is_forced = is_newer(update.force, *self.force_position.get_or_insert(update.force));
        if is_forced {
            self.force_position = Some(update.force);
            self.store(Some((Stamp::Position, update.stamp)));
            self.store(teleport);
        }
        is_forced
    }

    /// Whether a client that sends these stamps has yet to take the latest teleport or forced position.
    pub(crate) fn is_ahead_of(&self, teleport: Option<u16>, force: Option<u16>) -> bool {
        let is_ahead = |own: Option<u16>, sent| own.zip(sent).is_some_and(|(own, sent)| is_newer(own, sent));
        is_ahead(self.get(Stamp::Teleport), teleport) || is_ahead(self.force_position, force)
    }

    fn store(&mut self, sent: Option<(Stamp, u16)>) {
        if let Some((stamp, sent)) = sent {
            self.values[stamp as usize] = Some(sent);
        }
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
