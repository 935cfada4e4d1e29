//! Holds a user's client to the replay. Start from [`VerifyJob`].
//!
//! For each session, `plan` chooses when to ask for which objects, and `consensus` notes with each question what every
//! correct client agrees on there. The answers come from a program (`protocol`), a log (`log`) or a Rust type
//! (`library`). `judge` compares each by the table in `keys`, and works out the replay's value only then. `mistakes`
//! replays the objects that differ with each known mistake, and `report` tells the outcome.

mod answer;
mod consensus;
mod divergence;
mod job;
mod judge;
mod kept;
mod keys;
mod library;
mod log;
mod misreading;
mod mistakes;
mod plan;
#[cfg(any(test, fuzzing))]
pub(crate) mod printed;
mod properties;
mod protocol;
mod report;
pub(crate) mod scenarios;
mod stamped;
mod terms;
#[cfg(test)]
mod tests;
mod wanted;

pub use answer::Answer;
pub(crate) use job::{ClientUnderTest, VerifyJob, expected_answers};
pub(crate) use kept::{DifferingSpan, KeptAnswers, ValuePair};
pub(crate) use keys::Key;
pub(crate) use library::export_hint;
pub use library::{Client, verify, verify_scenarios};
pub(crate) use log::StatesLog;
pub(crate) use report::{VerifyReport, fail_if_not_compared, name_known_mistakes, overview};
