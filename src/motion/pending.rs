//! The commands whose links have yet to play, kept to find the links that a later command makes redundant.

use std::collections::VecDeque;

use crate::types::MotionCommand;

/// The class bits of a command that a search does not look past.
const HIDES_A_SUBSTATE: u32 = 0xB000_0000;
const HIDES_A_STYLE: u32 = 0x7000_0000;

/// Limits memory. The commands behind a full queue of clips need fewer entries than this.
const MOST_ENTRIES: usize = 4 * super::queue::MOST_CLIPS;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct PendingLinks {
    /// Each command with the number of links that it queued, oldest first.
    entries: VecDeque<(MotionCommand, usize)>,
    /// How many links of the first entry have played.
    played: usize,
}

impl PendingLinks {
    /// Notes a command that succeeded, and returns how many of the newest links it makes redundant.
    pub(super) fn push(&mut self, command: MotionCommand, links: usize) -> usize {
        self.note(command, links);
        let Some(earlier) = self.earlier_match() else { return 0 };
        let redundant = self.entries.split_off(earlier + 1);
        for &(command, _) in &redundant {
            self.note(command, 0);
        }
        redundant.iter().map(|&(_, links)| links).sum()
    }

    /// A search can match an entry with no links only if it is a style, so no others are kept.
    fn note(&mut self, command: MotionCommand, links: usize) {
        let repeats = || self.entries.iter().rev().take_while(|entry| entry.1 == 0).any(|entry| entry.0 == command);
        if links > 0 || command.is_style() && !repeats() {
            self.entries.push_back((command, links));
        }
        if self.entries.len() > MOST_ENTRIES {
            self.entries.pop_front();
            self.played = 0;
        }
    }

    /// An earlier entry that leads to the same state as the last one with links.
    fn earlier_match(&self) -> Option<usize> {
        let mut entries = self.entries.iter().copied().enumerate().rev();
        let (_, (last, _)) = entries.find(|(_, entry)| entry.1 > 0)?;
        let is_held = last.is_substate() && !last.is_modifier();
        let hidden_by = if is_held { HIDES_A_SUBSTATE } else { last.is_style().then_some(HIDES_A_STYLE)? };
        for (index, (command, links)) in entries {
            if command == last && (links > 0 || !is_held) {
                return Some(index);
            }
            if links > 0 && command.0 & hidden_by != 0 {
                break;
            }
        }
        None
    }

    pub(super) fn has_links(&self) -> bool {
        self.entries.iter().any(|entry| entry.1 > 0)
    }

    pub(super) fn link_done(&mut self) {
        self.played += 1;
        self.forget_played();
    }

    pub(super) fn forget_played(&mut self) {
        while let Some((_, links)) = self.entries.pop_front_if(|entry| entry.1 <= self.played) {
            self.played -= links;
        }
        if self.entries.is_empty() {
            self.played = 0;
        }
    }
}
