//! Joins the fragments of messages, within a bounded amount of memory.

use std::ops::Range;

use lru::LruCache;
use rustc_hash::FxBuildHasher;

use super::frame_place::FramePlace;
use super::packet::Fragment;
use crate::types::reasons::{CUT_BY_THE_START, INCOMPLETE_MESSAGE};
use crate::types::{Direction, Finding, Time};

/// Enough for a message of 7 MB.
pub(super) const MAX_FRAGMENTS: u16 = 16_384;
const MAX_UNFINISHED: usize = 4096;
const MAX_BYTES: usize = 16 << 20;

/// Both `sequence` and `id` are needed: ACE never changes `id`, and retail uses one `sequence` for many messages.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct MessageKey {
    connection: u64,
    direction: Direction,
    sequence: u32,
    id: u32,
}

struct PartialMessage {
    since: FramePlace,
    count: u16,
    opcode: Option<u32>,
    /// The parts in order of arrival.
    data: Vec<u8>,
    /// Each part's index and its place in `data`, in order of index.
    parts: Vec<(u16, Range<usize>)>,
}

impl PartialMessage {
    fn cost(&self) -> usize {
        self.data.len() + self.parts.len() * size_of::<(u16, Range<usize>)>()
    }

    fn add(&mut self, fragment: &Fragment<'_>) {
        if let Err(place) = self.parts.binary_search_by_key(&fragment.index, |part| part.0) {
            self.parts.insert(place, (fragment.index, self.data.len()..self.data.len() + fragment.data.len()));
            self.data.extend(fragment.data);
            self.opcode = self.opcode.or(fragment.opcode());
        }
    }

    fn finding(&self, key: MessageKey, why: &str) -> Finding {
        let opcode = self.opcode.map(|opcode| format!(" (opcode 0x{opcode:04X})")).unwrap_or_default();
        let direction = key.direction;
        let arrived = self.parts.len();
        let count = self.count;
        let text =
            format!("A message{opcode}, {direction}, is incomplete: {arrived} of its {count} fragments came, {why}.");
        // The start of a capture can cut a message in two.
        let reason = if self.since.frame == 1 { CUT_BY_THE_START } else { INCOMPLETE_MESSAGE };
        reason.at(self.since, text)
    }
}

pub(super) struct Reassembly {
    unfinished: LruCache<MessageKey, PartialMessage, FxBuildHasher>,
    bytes: usize,
    joined: Vec<u8>,
}

impl Default for Reassembly {
    fn default() -> Self {
        Self { unfinished: LruCache::unbounded_with_hasher(FxBuildHasher), bytes: 0, joined: Vec::new() }
    }
}

impl Reassembly {
    /// Takes one part of a message of several, and returns the message if that completes it.
    pub(super) fn add(
        &mut self,
        (connection, direction): (u64, Direction),
        fragment: &Fragment<'_>,
        now: FramePlace,
        mut report: impl FnMut(Finding),
    ) -> Option<&[u8]> {
        let key = MessageKey { connection, direction, sequence: fragment.sequence, id: fragment.id };
        let fresh =
            || PartialMessage { since: now, count: fragment.count, opcode: None, data: Vec::new(), parts: Vec::new() };
        let mut message = self.unfinished.pop(&key).unwrap_or_else(fresh);
        self.bytes -= message.cost();
        if message.count != fragment.count {
            report(message.finding(key, "and then one that gives another count"));
            message = fresh();
        }
        message.add(fragment);
        if message.parts.len() == usize::from(message.count) {
            self.joined.clear();
            message.parts.into_iter().for_each(|(_, place)| self.joined.extend(&message.data[place]));
            return Some(&self.joined);
        }
        if message.count > MAX_FRAGMENTS {
            report(message.finding(key, &format!("and that count is past the limit of {MAX_FRAGMENTS}")));
            return None;
        }
        self.bytes += message.cost();
        self.unfinished.put(key, message);
        while self.unfinished.len() > MAX_UNFINISHED || self.bytes > MAX_BYTES {
            report(self.drop_oldest("before the limit on unfinished messages was reached")?);
        }
        None
    }

    /// Gives up the message that has waited longest, if it began by `deadline`.
    pub(super) fn give_up(&mut self, deadline: Time) -> Option<Finding> {
        self.unfinished.peek_lru().filter(|(_, message)| message.since.time <= deadline)?;
        self.drop_oldest("and the rest are missing from the capture")
    }

    fn drop_oldest(&mut self, why: &str) -> Option<Finding> {
        let (key, message) = self.unfinished.pop_lru()?;
        self.bytes -= message.cost();
        Some(message.finding(key, why))
    }
}
