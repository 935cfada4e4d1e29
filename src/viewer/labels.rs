//! Short names for the parts of a MotionTable.

use crate::motion::{Clip, Entry};
use crate::world::animation_label;

/// Its kind, and its command or the two that it links.
pub(super) fn entry_label(entry: Entry) -> (&'static str, String) {
    let command = entry.key().command().map_or_else(|| "any".to_owned(), |command| command.to_string());
    match entry {
        Entry::Cycle(_) => ("cycle", command),
        Entry::Modifier(_) => ("modifier", command),
        Entry::Link(_, target) => ("link", format!("{command} → {target}")),
    }
}

/// `link Off → On`.
pub(super) fn clip_label(clip: &Clip) -> String {
    clip.entry.map(entry_label).map_or_else(|| animation_label(clip.animation), |(kind, name)| format!("{kind} {name}"))
}
