//! The flag words that a replay acts on.

use std::borrow::Cow;
use std::fmt;

use super::id::hex_word;

/// Declares a flag word with a constant and a printable name for each known bit.
macro_rules! flag_word {
    ($(#[$doc:meta])* $name:ident { $($constant:ident = $bit:literal $label:literal,)* }) => {
        hex_word! { $(#[$doc])* $name }

        impl $name {
            $(#[doc = concat!("The `", $label, "` flag.")] pub const $constant: Self = Self($bit);)*

            /// Whether every bit of `flags` is set.
            pub fn contains(self, flags: Self) -> bool {
                self.0 & flags.0 == flags.0
            }

            /// The names of the set bits, lowest first. An unknown bit is named by its value.
            pub fn names(self) -> impl Iterator<Item = Cow<'static, str>> {
                (0..32).map(|shift| 1u32 << shift).filter(move |bit| self.0 & bit != 0).map(|bit| match bit {
                    $($bit => Cow::Borrowed($label),)*
                    _ => Cow::Owned(format!("0x{bit:X}")),
                })
            }
        }
    };
}

flag_word! {
    /// How an object takes part in physics and drawing.
    PhysicsState {
        STATIC = 0x1 "Static",
        ETHEREAL = 0x4 "Ethereal",
        REPORT_COLLISIONS = 0x8 "ReportCollisions",
        IGNORE_COLLISIONS = 0x10 "IgnoreCollisions",
        NO_DRAW = 0x20 "NoDraw",
        MISSILE = 0x40 "Missile",
        PUSHABLE = 0x80 "Pushable",
        ALIGN_PATH = 0x100 "AlignPath",
        PATH_CLIPPED = 0x200 "PathClipped",
        GRAVITY = 0x400 "Gravity",
        LIGHTING_ON = 0x800 "LightingOn",
        PARTICLE_EMITTER = 0x1000 "ParticleEmitter",
        HIDDEN = 0x4000 "Hidden",
        SCRIPTED_COLLISION = 0x8000 "ScriptedCollision",
        HAS_PHYSICS_BSP = 0x1_0000 "HasPhysicsBSP",
        INELASTIC = 0x2_0000 "Inelastic",
        HAS_DEFAULT_ANIM = 0x4_0000 "HasDefaultAnim",
        HAS_DEFAULT_SCRIPT = 0x8_0000 "HasDefaultScript",
        CLOAKED = 0x10_0000 "Cloaked",
        REPORT_COLLISIONS_AS_ENVIRONMENT = 0x20_0000 "ReportCollisionsAsEnvironment",
        EDGE_SLIDE = 0x40_0000 "EdgeSlide",
        SLEDDING = 0x80_0000 "Sledding",
        FROZEN = 0x100_0000 "Frozen",
    }
}

impl PhysicsState {
    /// Each set bit by itself, lowest first.
    pub(crate) fn flags(self) -> impl Iterator<Item = Self> {
        (0..32).map(|shift| Self(1 << shift)).filter(move |&flag| self.contains(flag))
    }

    /// The flags that differ from `old`, such as `+Ethereal -Hidden`.
    pub(crate) fn since(self, old: Self) -> String {
        let gained = Self(self.0 & !old.0).names().map(|name| format!("+{name}"));
        let lost = Self(old.0 & !self.0).names().map(|name| format!("-{name}"));
        gained.chain(lost).collect::<Vec<_>>().join(" ")
    }

    /// The same word with `flags` set or cleared.
    pub(crate) fn with(self, flags: Self, set: bool) -> Self {
        Self(if set { self.0 | flags.0 } else { self.0 & !flags.0 })
    }
}

flag_word! {
    /// What CreateObject says an object is.
    DescriptionFlags {
        OPENABLE = 0x1 "Openable",
        INSCRIBABLE = 0x2 "Inscribable",
        STUCK = 0x4 "Stuck",
        PLAYER = 0x8 "Player",
        ATTACKABLE = 0x10 "Attackable",
        PLAYER_KILLER = 0x20 "PlayerKiller",
        HIDDEN_ADMIN = 0x40 "HiddenAdmin",
        UI_HIDDEN = 0x80 "UiHidden",
        BOOK = 0x100 "Book",
        VENDOR = 0x200 "Vendor",
        PK_SWITCH = 0x400 "PkSwitch",
        NPK_SWITCH = 0x800 "NpkSwitch",
        DOOR = 0x1000 "Door",
        CORPSE = 0x2000 "Corpse",
        LIFE_STONE = 0x4000 "LifeStone",
        FOOD = 0x8000 "Food",
        HEALER = 0x1_0000 "Healer",
        LOCKPICK = 0x2_0000 "Lockpick",
        PORTAL = 0x4_0000 "Portal",
        ADMIN = 0x10_0000 "Admin",
        FREE_PK_STATUS = 0x20_0000 "FreePkStatus",
        IMMUNE_CELL_RESTRICTIONS = 0x40_0000 "ImmuneCellRestrictions",
        REQUIRES_PACK_SLOT = 0x80_0000 "RequiresPackSlot",
        RETAINED = 0x100_0000 "Retained",
        PK_LITE_STATUS = 0x200_0000 "PkLiteStatus",
        INCLUDES_SECOND_HEADER = 0x400_0000 "IncludesSecondHeader",
        BIND_STONE = 0x800_0000 "BindStone",
        VOLATILE_RARE = 0x1000_0000 "VolatileRare",
        WIELD_ON_USE = 0x2000_0000 "WieldOnUse",
        WIELD_LEFT = 0x4000_0000 "WieldLeft",
    }
}

hex_word! {
    /// The broad class of an object, as a flag word.
    ItemType
}

impl ItemType {
    pub(crate) const CREATURE: Self = Self(0x10);
    pub(crate) const CONTAINER: Self = Self(0x200);
    pub(crate) const PORTAL: Self = Self(0x1_0000);

    /// Whether any bit of `types` is set.
    pub(crate) fn is(self, types: Self) -> bool {
        self.0 & types.0 != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_bit_is_named_by_its_value() {
        let names: Vec<_> = PhysicsState(0x0001_000E).names().collect();
        assert_eq!(names, ["0x2", "Ethereal", "ReportCollisions", "HasPhysicsBSP"]);
    }
}
