//! Which parts of an object's state every correct client agrees on, at one moment.

use std::ops::{BitAnd, BitOr};

/// A set of the parts below.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Terms(u16);

impl Terms {
    pub(super) const NONE: Self = Self(0);
    /// Whether the client has it.
    pub(super) const PRESENCE: Self = Self(1);
    /// What its CreateObject says it is.
    pub(super) const DESCRIPTION: Self = Self(1 << 1);
    /// Whether it is on the ground, held or put away.
    pub(super) const PLACE: Self = Self(1 << 2);
    /// It rests where it was last reported.
    pub(super) const POSITION: Self = Self(1 << 3);
    /// The last motion state that it was sent.
    pub(super) const MOTION: Self = Self(1 << 4);
    /// The last PhysicsState that it was sent.
    pub(super) const STATE: Self = Self(1 << 5);
    /// All commands since its creation, and so where its animation is.
    pub(super) const ANIMATION: Self = Self(1 << 6);
    /// No link's hook can have changed its PhysicsState since that was sent, whatever its model.
    pub(super) const NO_HOOKS: Self = Self(1 << 7);
    /// The links of its last command are over, whatever its model.
    pub(super) const LINKS_OVER: Self = Self(1 << 8);
    /// The updates of its properties: none came early, and no CreateObject was repeated.
    pub(super) const PROPERTIES: Self = Self(1 << 9);
    /// The last word on its holder was a message that moves an item, which no client with an inventory passes over.
    pub(super) const JUST_MOVED: Self = Self(1 << 10);
    pub(super) const ALL: Self = Self(u16::MAX);

    pub(super) fn has(self, parts: Self) -> bool {
        self & parts == parts
    }

    pub(super) fn set(&mut self, parts: Self, is_in: bool) {
        self.0 = if is_in { self.0 | parts.0 } else { self.0 & !parts.0 };
    }

    pub(super) fn remove(&mut self, parts: Self) {
        self.set(parts, false);
    }
}

impl BitOr for Terms {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Terms {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
