//! The addresses of a MotionTable's cycles, modifiers and links.

use std::fmt;

use crate::assets::{MotionData, MotionKey, MotionTable};
use crate::types::MotionCommand;

/// A place in a MotionTable, which may be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Entry {
    Cycle(MotionKey),
    Modifier(MotionKey),
    Link(MotionKey, MotionCommand),
}

impl Entry {
    /// All that a table holds: its cycles, modifiers and links, each by style.
    pub(crate) fn all(table: &MotionTable) -> impl Iterator<Item = (Self, &MotionData)> {
        let cycles = table.cycles.iter().map(|(&key, data)| (Self::Cycle(key), data));
        let modifiers = table.modifiers.iter().map(|(&key, data)| (Self::Modifier(key), data));
        let links = table.links.iter().map(|(&(key, target), data)| (Self::Link(key, target), data));
        cycles.chain(modifiers).chain(links)
    }

    pub(crate) fn find(self, table: &MotionTable) -> Option<&MotionData> {
        match self {
            Self::Cycle(key) => table.cycles.get(&key),
            Self::Modifier(key) => table.modifiers.get(&key),
            Self::Link(key, target) => table.links.get(&(key, target)),
        }
    }

    /// Its style and its command, which for a link is the source.
    pub(crate) fn key(self) -> MotionKey {
        match self {
            Self::Cycle(key) | Self::Modifier(key) | Self::Link(key, _) => key,
        }
    }
}

/// `link Off to On in NonCombat`.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let command = self.key().command().map_or_else(|| "any command".to_owned(), |command| command.to_string());
        match self {
            Self::Cycle(_) => write!(f, "cycle {command}"),
            Self::Modifier(_) => write!(f, "modifier {command}"),
            Self::Link(_, target) => write!(f, "link {command} to {target}"),
        }?;
        match self.key().style() {
            Some(style) => write!(f, " in {style}"),
            None => f.write_str(" in any style"),
        }
    }
}
