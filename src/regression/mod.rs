//! Baselines, expectations, and the differences between two decoders. Start from [`RegressionJob`] and [`Comparison`].
//! [`verify`] holds a user's client to the replay.
//!
//! A schema, a baseline and an external decoder all give the same `reading` lines, in the order of their frames.
//! Two such streams are compared as bytes, and only the lines that differ are parsed.
//!
//! These modules do not use baselines, and serve any check of a user's program: `process` runs it, `values` reads
//! its values in any form, `expect` judges expectations, and `results` writes JSON and JUnit.

mod align;
mod amend;
mod baseline;
mod comparison;
mod coverage;
mod decoding;
mod effects;
mod error;
mod expect;
mod external;
mod fields;
mod flags;
mod job;
mod messages;
mod place;
mod process;
mod reading;
mod report;
mod results;
mod subject;
#[cfg(test)]
mod tests;
mod track;
mod values;
pub(crate) mod verify;
mod watch;
mod workers;

pub(crate) use comparison::Comparison;
pub(crate) use error::Error;
pub(crate) use expect::expect_use;
pub use job::{CheckError, check};
pub(crate) use job::{Decoder, RegressionJob, WrittenBaseline, account_for_files};
pub(crate) use process::UserProgram;
pub(crate) use report::{CheckReport, commonest_differences};
pub(crate) use results::{CaptureResult, RunResults};
pub(crate) use watch::InputWatcher;
#[cfg(feature = "window")]
pub(crate) use {comparison::DifferingMessage, effects::ReplayEffect};
