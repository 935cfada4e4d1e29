//! Rigs that stand in for the game's models. Start from [`rig`].
//!
//! Each is an ordinary Setup, MotionTable and set of Animations, and runs on the same sequencer as the game's own.

mod bodies;
mod figure;
mod gait;
mod hinged;
mod poses;
mod props;
mod shape;
mod table;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

pub(crate) use table::animation_name;

use super::Rig;
use crate::types::{DescriptionFlags, ItemType};

/// The built-in models that stand in for the game's. Their shapes and timings are acreplay's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StandInKind {
    /// A frame, a leaf and a handle. It swings between Off and On, and fires Ethereal hooks.
    Door,
    /// A box and a lid, which swings between Off and On.
    Chest,
    /// An adventurer.
    Player,
    /// A vendor, or another creature that cannot be attacked.
    Townsperson,
    /// A creature that can be attacked.
    Creature,
    /// A body on the ground.
    Corpse,
    /// A portal.
    Portal,
    /// A lifestone.
    Lifestone,
    /// Any other object.
    Marker,
}

/// The stand-in for an object.
pub(crate) fn rig(flags: DescriptionFlags, item_type: ItemType) -> Arc<Rig> {
    StandInKind::of(flags, item_type).rig()
}

impl StandInKind {
    /// The stand-in's rig, which is built once and then shared.
    pub fn rig(self) -> Arc<Rig> {
        static RIGS: [OnceLock<Arc<Rig>>; StandInKind::Marker as usize + 1] = [const { OnceLock::new() }; _];
        RIGS[self as usize].get_or_init(|| Arc::new(self.build())).clone()
    }

    fn of(flags: DescriptionFlags, item_type: ItemType) -> Self {
        let has = |flag| flags.contains(flag);
        match () {
            () if has(DescriptionFlags::DOOR) => Self::Door,
            // A corpse is also a container that is stuck in place.
            () if has(DescriptionFlags::CORPSE) => Self::Corpse,
            () if has(DescriptionFlags::PLAYER) => Self::Player,
            () if has(DescriptionFlags::PORTAL) || item_type.is(ItemType::PORTAL) => Self::Portal,
            () if has(DescriptionFlags::LIFE_STONE) => Self::Lifestone,
            () if has(DescriptionFlags::VENDOR) => Self::Townsperson,
            () if item_type.is(ItemType::CREATURE) && has(DescriptionFlags::ATTACKABLE) => Self::Creature,
            () if item_type.is(ItemType::CREATURE) => Self::Townsperson,
            () if item_type.is(ItemType::CONTAINER) && has(DescriptionFlags::STUCK) => Self::Chest,
            () => Self::Marker,
        }
    }

    fn build(self) -> Rig {
        match self {
            Self::Door => hinged::door(),
            Self::Chest => hinged::chest(),
            Self::Player => figure::living("humanoid", bodies::human(&bodies::ADVENTURER)),
            Self::Townsperson => figure::living("townsperson", bodies::human(&bodies::TOWNSPERSON)),
            Self::Creature => figure::living("creature", bodies::creature()),
            Self::Corpse => figure::corpse(bodies::human(&bodies::ASHEN)),
            Self::Portal => props::portal(),
            Self::Lifestone => props::lifestone(),
            Self::Marker => props::marker(),
        }
    }
}
