//! MotionTables: which clips play for a command, and which lead from one command to another.

use std::collections::BTreeMap;
use std::fmt;

use glam::Vec3;

use crate::types::{DatId, MotionCommand, Stance};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct MotionTable {
    pub(crate) default_style: Stance,
    /// The command that each style holds when it is entered.
    pub(crate) style_defaults: BTreeMap<Stance, MotionCommand>,
    pub(crate) cycles: BTreeMap<MotionKey, MotionData>,
    pub(crate) modifiers: BTreeMap<MotionKey, MotionData>,
    /// By source and then target. Actions and changes of style are links too.
    pub(crate) links: BTreeMap<(MotionKey, MotionCommand), MotionData>,
}

/// A style and a command in one word, as a table files them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct MotionKey(pub(crate) u32);

impl MotionKey {
    pub(crate) fn new(style: Stance, command: MotionCommand) -> Self {
        Self(style.0 << 16 | command.0 & 0x00FF_FFFF)
    }

    /// The source of the links that start from any command of a style.
    pub(crate) fn any_command(style: Stance) -> Self {
        Self::new(style, MotionCommand(0))
    }

    /// The key of a modifier that serves every style.
    pub(crate) fn any_style(command: MotionCommand) -> Self {
        Self::new(Stance(0), command)
    }

    /// `None` for any style.
    pub(crate) fn style(self) -> Option<Stance> {
        Some((self.0 >> 16) as u16).filter(|&index| index != 0).map(|index| Stance(MotionCommand::widen(index).0))
    }

    /// `None` for any command.
    pub(crate) fn command(self) -> Option<MotionCommand> {
        Some(self.0 as u16).filter(|&index| index != 0).map(MotionCommand::widen)
    }
}

impl fmt::Display for MotionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "0x{:08X}", self.0)
    }
}

/// A cycle, link or modifier.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct MotionData {
    pub(crate) clips: Vec<ClipSpec>,
    /// As a cycle, it clears the modifiers and refuses new ones.
    pub(crate) excludes_modifiers: bool,
    /// As a cycle, it can be entered only from the style's default.
    pub(crate) only_from_default: bool,
    pub(crate) velocity: Option<Vec3>,
    /// Radians a second.
    pub(crate) omega: Option<Vec3>,
}

/// A range of an animation's frames, as the table gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ClipSpec {
    pub(crate) animation: DatId,
    pub(crate) low: i32,
    /// Negative for the last frame.
    pub(crate) high: i32,
    /// Frames a second. A negative rate plays from high to low, and 0 holds `low`.
    pub(crate) rate: f32,
}
