//! What the numbers of a session's game events and actions say of messages that the capture does not have.

use crate::types::Direction;

/// Fewer missing numbers than this show nothing, since messages overtake each other.
const FEWEST_MISSING: u64 = 3;
/// So many numbers with no gap show that the capture is whole by now, as an extract is after its history.
const WHOLE_RUN: u64 = 8;

/// The numbers that one side has given its game events or actions.
#[derive(Clone, Copy, Default)]
struct Counter {
    lowest: u32,
    highest: u32,
    seen: u64,
}

impl Counter {
    fn missing(self) -> u64 {
        (u64::from(self.highest - self.lowest) + 1).saturating_sub(self.seen.max(1))
    }
}

#[derive(Default)]
pub(super) struct Counters {
    /// By [`Direction`].
    sides: [Counter; 2],
    /// How many numbers have come, in either direction, since one was skipped.
    run: u64,
}

impl Counters {
    #[inline]
    pub(super) fn see(&mut self, direction: Direction, number: u32) {
        let counter = &mut self.sides[direction as usize];
        let missing = counter.missing();
        counter.lowest = if counter.seen == 0 { number } else { counter.lowest.min(number) };
        counter.highest = counter.highest.max(number);
        counter.seen += 1;
        self.run = if counter.missing() > missing { 0 } else { self.run + 1 };
    }

    /// Whether a character is in the world.
    pub(super) fn have_begun(&self) -> bool {
        self.sides.iter().any(|counter| counter.seen > 0)
    }

    pub(super) fn events_missing(&self) -> u64 {
        self.sides[Direction::ToClient as usize].missing()
    }

    /// Whether so much is missing that the capture must be a pick of the session's messages.
    ///
    /// A faulty server can skip many events, but no server makes the client skip its actions.
    pub(super) fn show_a_pick(&self) -> bool {
        let lacks_one_in = |direction: Direction, share: u64| {
            let counter = self.sides[direction as usize];
            counter.missing() >= FEWEST_MISSING && counter.missing() * share > counter.missing() + counter.seen
        };
        self.run < WHOLE_RUN && (lacks_one_in(Direction::ToServer, 10) || lacks_one_in(Direction::ToClient, 2))
    }
}
