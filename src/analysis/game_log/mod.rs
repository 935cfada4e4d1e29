//! What a player would read, hear or see flash by: chat, combat, notices, sounds and effects.
//!
//! Start from [`LogReader`], which finds the [`LogEntry`]s of a session. An entry keeps no text. Its sentence is made
//! from its message when it is shown, so a long capture's log stays small.

mod fields;
mod reader;
mod sentences;
#[cfg(test)]
mod tests;

pub(crate) use reader::LogReader;

use crate::types::{Cursor, Guid, Time};

/// One message that is worth a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LogEntry {
    pub(crate) at: Cursor,
    pub(crate) kind: EntryKind,
    /// Who speaks, attacks, kills or makes the sound.
    pub(crate) source: Option<Guid>,
    /// Who is attacked or dies.
    pub(crate) target: Option<Guid>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryKind {
    /// Speech, a tell or an emote of an entity.
    Speech,
    /// Words that belong to no place in the world.
    Text(LogTopic),
    /// The client asks to attack.
    Attack,
    Hit {
        damage: u32,
        is_critical: bool,
    },
    Evade,
    Death,
    Sound,
    Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LogTopic {
    Chat,
    Combat,
    Notices,
    Effects,
}

impl LogTopic {
    pub(crate) const ALL: [Self; 4] = [Self::Chat, Self::Combat, Self::Notices, Self::Effects];
}

impl LogEntry {
    pub(crate) fn topic(&self) -> LogTopic {
        match self.kind {
            EntryKind::Speech => LogTopic::Chat,
            EntryKind::Text(topic) => topic,
            EntryKind::Attack | EntryKind::Hit { .. } | EntryKind::Evade | EntryKind::Death => LogTopic::Combat,
            EntryKind::Sound | EntryKind::Effect => LogTopic::Effects,
        }
    }

    /// Those of a log that the cursor sees, and that are at most `span` old.
    pub(crate) fn recent(log: &[Self], cursor: Cursor, span: Time) -> &[Self] {
        let seen = &log[..log.partition_point(|entry| entry.at <= cursor)];
        &seen[seen.partition_point(|entry| entry.at.time < cursor.time - span)..]
    }
}
