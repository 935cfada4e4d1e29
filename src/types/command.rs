//! Motion commands and stances.

use std::fmt;

use super::command_table::COMMANDS;
use super::parse_number;

/// A 32-bit motion command, as MotionTables hold them. The top byte gives its class.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MotionCommand(pub u32);

impl MotionCommand {
    /// Standing still.
    pub const READY: Self = Self(0x4100_0003);
    /// Walking; backwards at a negative speed.
    pub const WALK_FORWARD: Self = Self(0x4500_0005);
    /// Running.
    pub const RUN_FORWARD: Self = Self(0x4400_0007);
    /// Open, for a door or chest.
    pub const ON: Self = Self(0x4000_000B);
    /// Closed, for a door or chest.
    pub const OFF: Self = Self(0x4000_000C);
    /// Dead.
    pub const DEAD: Self = Self(0x4000_0011);
    /// Crouching.
    pub const CROUCH: Self = Self(0x4100_0012);
    pub(crate) const WALK_BACKWARDS: Self = Self(0x4500_0006);
    pub(crate) const TURN_RIGHT: Self = Self(0x6500_000D);
    pub(crate) const TURN_LEFT: Self = Self(0x6500_000E);
    pub(crate) const SIDESTEP_RIGHT: Self = Self(0x6500_000F);
    pub(crate) const SIDESTEP_LEFT: Self = Self(0x6500_0010);
    pub(crate) const FALLING: Self = Self(0x4000_0015);
    #[cfg(test)]
    pub(crate) const WAVE: Self = Self(0x1300_0087);

    /// Restores the class byte that packets leave out. An unknown index keeps none.
    pub(crate) fn widen(index: u16) -> Self {
        let class = COMMANDS.get(usize::from(index)).map_or(0, |row| row.0);
        Self(u32::from(class) << 24 | u32::from(index))
    }

    /// Every command that the final client knows, in order.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..COMMANDS.len() as u16).map(Self::widen)
    }

    /// Reads a name in any letter case, or a 16- or 32-bit number.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        match parse_number(text) {
            Some(number) => Some(u16::try_from(number).map_or(Self(number), Self::widen)),
            None => Self::all().find(|c| c.name().is_some_and(|name| name.eq_ignore_ascii_case(text))),
        }
    }

    /// The command's name, if the final client knows it.
    pub fn name(self) -> Option<&'static str> {
        let (class, name) = *COMMANDS.get((self.0 & 0x00FF_FFFF) as usize)?;
        (u32::from(class) == self.0 >> 24).then_some(name)
    }

    pub(crate) fn is_style(self) -> bool {
        self.0 & 0x8000_0000 != 0
    }

    /// Whether the command is held until another replaces it.
    pub(crate) fn is_substate(self) -> bool {
        self.0 & 0x4000_0000 != 0
    }

    pub(crate) fn is_modifier(self) -> bool {
        self.0 & 0x2000_0000 != 0
    }

    /// Whether the command plays once.
    pub(crate) fn is_action(self) -> bool {
        self.0 & 0x1000_0000 != 0
    }
}

/// A stance: the motion command that picks one style of a MotionTable.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Stance(pub u32);

impl Stance {
    /// At peace; also the stance of doors and chests.
    pub const NON_COMBAT: Self = Self(0x8000_003D);
    /// Fighting unarmed.
    pub const HAND_COMBAT: Self = Self(0x8000_003C);

    pub(crate) fn command(self) -> MotionCommand {
        MotionCommand(self.0)
    }

    /// The stance's name, if the final client knows it.
    pub fn name(self) -> Option<&'static str> {
        self.command().name()
    }
}

macro_rules! print_by_name {
    ($($name:ident),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.name() {
                    Some(name) => f.pad(name),
                    None => write!(f, "0x{:08X}", self.0),
                }
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )*};
}
print_by_name!(MotionCommand, Stance);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widening_restores_the_class_byte() {
        assert_eq!(MotionCommand::widen(0x0B), MotionCommand::ON);
        assert_eq!(MotionCommand::widen(0x3D), Stance::NON_COMBAT.command());
        assert_eq!(MotionCommand::widen(0x01), MotionCommand(0x8500_0001));
        assert_eq!(MotionCommand::widen(0x13B).to_string(), "AtlatlCombat");
    }

    #[test]
    fn an_unknown_command_prints_as_its_number() {
        assert_eq!(MotionCommand::widen(0x999).to_string(), "0x00000999");
        assert_eq!(Stance(0x8000_0001).to_string(), "0x80000001");
    }

    #[test]
    fn commands_parse_by_name_or_number() {
        for text in ["wave", "0x87", "0x13000087"] {
            assert_eq!(MotionCommand::parse(text), Some(MotionCommand::WAVE));
        }
    }
}
