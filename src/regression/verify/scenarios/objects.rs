//! The objects that the scenarios share. Each stands a few metres from the player.

use crate::story::{Object, Story, spot};
use crate::types::Guid;

pub(super) const WANDERER: Guid = Guid(0x5000_0002);
pub(super) const CHEST: Guid = Guid(0x7A9B_4020);
pub(super) const STATUE: Guid = Guid(0x7A9B_4030);
pub(super) const DRUDGE: Guid = Guid(0x8000_0101);
pub(super) const LANTERN: Guid = Guid(0x8000_0200);
pub(super) const SWORD: Guid = Guid(0x8000_0201);

/// The lantern's physics states. It has no animation, so only the wire changes them.
pub(super) const UNLIT: u32 = 0x414;
pub(super) const LIT: u32 = 0xC14;

/// A session at 1 s, with the player in the world.
pub(super) fn start() -> Story {
    Story::new().at(1.0)
}

/// Another player.
pub(super) fn wanderer() -> Object {
    Object::player(WANDERER, "Wanderer").at(spot(104.0, 16.0, 250.0))
}

pub(super) fn drudge() -> Object {
    Object::creature(DRUDGE, "Drudge Skulker").at(spot(96.0, 18.0, 140.0))
}

pub(super) fn chest() -> Object {
    Object::chest(CHEST).at(spot(99.0, 13.0, 130.0))
}

pub(super) fn lantern() -> Object {
    Object::item(LANTERN, "Lantern")
        .set("description.wcid", 200)
        .set("physics.state", UNLIT)
        .at(spot(101.0, 13.0, 30.0))
}

pub(super) fn sword() -> Object {
    let sword = Object::item(SWORD, "Sword").set("description.wcid", 350).set("description.item_type", "MeleeWeapon");
    sword.at(spot(101.0, 12.5, 60.0))
}
