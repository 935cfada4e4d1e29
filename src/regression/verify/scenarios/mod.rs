//! The built-in scenarios: short constructed sessions, each named for one rule. Start from [`all`].
//!
//! A scenario tests only what the sources agree on. Its right answers come from the replay, as for any capture.

mod doors;
mod export;
mod items;
mod lifetimes;
mod motions;
mod objects;
mod positions;
mod stamps;
#[cfg(test)]
mod tests;

pub(crate) use export::export;

use crate::capture::Source;
use crate::story::Story;

/// A constructed session that holds a client to one rule.
pub(crate) struct Scenario {
    pub(crate) name: &'static str,
    /// The rule in a sentence or two, for one who has just broken it.
    pub(crate) rule: &'static str,
    story: fn() -> Story,
}

impl Scenario {
    /// The session as a capture in memory, called `NAME.pcap`.
    pub(crate) fn source(&self) -> Source {
        Source::memory(&format!("{}.pcap", self.name), self.pcap())
    }

    fn pcap(&self) -> Vec<u8> {
        (self.story)().pcap()
    }
}

/// Every scenario, with those of one subject together.
pub(crate) fn all() -> impl Iterator<Item = &'static Scenario> {
    [
        doors::SCENARIOS,
        motions::SCENARIOS,
        positions::SCENARIOS,
        items::SCENARIOS,
        lifetimes::SCENARIOS,
        stamps::SCENARIOS,
    ]
    .into_iter()
    .flatten()
}
