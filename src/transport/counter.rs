//! Follows numbers that should come one by one, though perhaps out of order: those of messages, or of game events.

use std::collections::VecDeque;
use std::fmt;

/// How many runs of skipped numbers are kept.
const MOST_RUNS: usize = 256;

/// A run of numbers that have not come. `M` marks where a number came.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Skipped<M> {
    pub(crate) first: u32,
    pub(crate) last: u32,
    /// Of the highest number before the skip.
    pub(crate) before: M,
    /// Of the number that made the skip.
    pub(crate) after: M,
}

impl<M> Skipped<M> {
    pub(crate) fn count(&self) -> u64 {
        u64::from(self.last - self.first) + 1
    }
}

impl<M> fmt::Display for Skipped<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first, last, .. } = self;
        if first == last { write!(f, "{first}") } else { write!(f, "{first} to {last}") }
    }
}

pub(crate) struct Counter<M> {
    highest: Option<(u32, M)>,
    /// In order.
    skipped: VecDeque<Skipped<M>>,
}

impl<M> Default for Counter<M> {
    fn default() -> Self {
        Self { highest: None, skipped: VecDeque::new() }
    }
}

impl<M: Copy> Counter<M> {
    /// Returns false for a number that is neither new nor awaited, or if there is no room to remember a skip.
    #[inline]
    pub(crate) fn record(&mut self, number: u32, mark: M) -> bool {
        match self.highest {
            Some((highest, _)) if number <= highest => self.fill(number),
            Some((highest, before)) if number - highest > 1 => {
                self.highest = Some((number, mark));
                self.insert(self.skipped.len(), Skipped { first: highest + 1, last: number - 1, before, after: mark })
            }
            _ => {
                self.highest = Some((number, mark));
                true
            }
        }
    }

    pub(crate) fn highest(&self) -> Option<(u32, M)> {
        self.highest
    }

    #[inline]
    pub(crate) fn skipped(&self) -> &VecDeque<Skipped<M>> {
        &self.skipped
    }

    /// Stops waiting for the lowest run, if `is_due` says so.
    #[inline]
    pub(crate) fn give_up(&mut self, is_due: impl FnOnce(&Skipped<M>) -> bool) -> Option<Skipped<M>> {
        self.skipped.pop_front_if(|run| is_due(run))
    }

    fn fill(&mut self, number: u32) -> bool {
        let place = self.skipped.partition_point(|run| run.last < number);
        let Some(&run) = self.skipped.get(place).filter(|run| run.first <= number) else { return false };
        self.skipped.remove(place);
        let has_room_above = number == run.last || self.insert(place, Skipped { first: number + 1, ..run });
        let has_room_below = number == run.first || self.insert(place, Skipped { last: number - 1, ..run });
        has_room_above && has_room_below
    }

    fn insert(&mut self, place: usize, run: Skipped<M>) -> bool {
        let has_room = self.skipped.len() < MOST_RUNS;
        if has_room {
            self.skipped.insert(place, run);
        }
        has_room
    }
}
