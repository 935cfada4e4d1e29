//! The delays of one step over many examples.

use std::collections::BTreeMap;

use crate::types::Time;

const MILLISECOND: i64 = 1_000_000;

/// How many delays there are of each length, to the millisecond. So an archive of any size takes little memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Delays(BTreeMap<i64, u64>);

impl Delays {
    pub(super) fn add(&mut self, delay: Time) {
        *self.0.entry(delay.0.saturating_add(MILLISECOND / 2) / MILLISECOND).or_default() += 1;
    }

    pub(super) fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(millis, count)| *self.0.entry(millis).or_default() += count);
    }

    pub(crate) fn count(&self) -> u64 {
        self.0.values().sum()
    }

    pub(crate) fn least(&self) -> Time {
        self.at_rank(0)
    }

    /// Of an even number, it is the mean of the middle two.
    pub(crate) fn median(&self) -> Time {
        let count = self.count();
        Time(self.at_rank(count.saturating_sub(1) / 2).0.midpoint(self.at_rank(count / 2).0))
    }

    pub(crate) fn greatest(&self) -> Time {
        self.at_rank(self.count().saturating_sub(1))
    }

    /// The least and the greatest of the middle half. Of up to four delays that is all of them.
    pub(super) fn usual_range(&self) -> [Time; 2] {
        let last = self.count().saturating_sub(1);
        [self.at_rank(last / 4), self.at_rank(last - last / 4)]
    }

    fn at_rank(&self, rank: u64) -> Time {
        let mut passed = 0;
        let found = self.0.iter().find(|(_, count)| {
            passed += **count;
            passed > rank
        });
        found.map_or(Time::ZERO, |(millis, _)| Time(millis * MILLISECOND))
    }
}
