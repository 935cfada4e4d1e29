//! Baselines, expectations, and the differences between two decoders. Start from [`Job`] and [`Comparison`].
//!
//! Whatever decodes, be it a schema, a baseline or another program, gives the same `reading` lines in the order of
//! their frames. Two such streams are compared as bytes, and only the lines that differ are parsed.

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
mod reading;
mod report;
mod subject;
#[cfg(test)]
mod tests;
mod track;
mod values;

pub(crate) use comparison::Comparison;
pub(crate) use error::Error;
pub(crate) use expect::expect_use;
pub(crate) use external::Program;
pub(crate) use job::{Blessing, Decoder, Job};
pub use job::{CheckError, check};
pub(crate) use place::{companions, has_baseline, orphans};
pub(crate) use report::{NOT_JUDGED, Report};
