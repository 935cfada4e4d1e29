//! What the tests and benchmarks share. Start from [`Story`], which constructs captures.

// The benchmarks use only some of it.
#![cfg_attr(not(test), allow(dead_code, unused_imports))]
#![allow(missing_docs, unreachable_pub, reason = "the story builder is public for the benchmarks alone")]

mod corpus;
#[cfg(test)]
pub(crate) mod fight;
mod large;
#[cfg(test)]
mod samples;

pub(crate) use crate::story::{DOOR, Object, PLAYER, Story, held, pcap_of, seconds, spot};
pub(crate) use corpus::corpus;

/// A kept file as a release saved it.
pub(crate) fn format_sample(name: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(name)
}
