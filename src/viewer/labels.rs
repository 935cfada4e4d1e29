//! Short names for entities, and for the parts of a MotionTable.

use crate::motion::{Clip, Entry};
use crate::types::{Cursor, Guid, Time, printable};
use crate::world::{Session, animation_label};

/// The name that an entity had at a cursor, or else the first that it will get.
pub(super) fn entity_name(session: Session<'_>, guid: Guid, cursor: Cursor) -> Option<String> {
    let description = session.description_at(guid, cursor).or_else(|| Some(session.next_creation(guid, cursor)?.1));
    description.map(|description| printable(&description.name).into_owned())
}

/// An entity's name, or else its guid.
pub(super) fn entity_label(session: Session<'_>, guid: Guid, cursor: Cursor) -> String {
    entity_name(session, guid, cursor).unwrap_or_else(|| guid.to_string())
}

/// Its kind, and its command or the two that it links.
pub(super) fn entry_label(entry: Entry) -> (&'static str, String) {
    let command = entry.key().command().map_or_else(|| "any".to_owned(), |command| command.to_string());
    match entry {
        Entry::Cycle(_) => ("cycle", command),
        Entry::Modifier(_) => ("modifier", command),
        Entry::Link(_, target) => ("link", format!("{command} → {target}")),
    }
}

/// How long a clip takes to play once; `None` if it stands still.
pub(super) fn clip_length(clip: &Clip) -> Option<Time> {
    (clip.rate != 0.0).then(|| Time::from_seconds(f64::from(clip.high - clip.low + 1) / f64::from(clip.rate.abs())))
}

/// `link Off → On`.
pub(super) fn clip_label(clip: &Clip) -> String {
    clip.entry.map(entry_label).map_or_else(|| animation_label(clip.animation), |(kind, name)| format!("{kind} {name}"))
}
