//! What the tests and benchmarks share. Start from [`Story`], which constructs captures.

// The benchmarks use only some of it.
#![cfg_attr(not(test), allow(dead_code, unused_imports))]

mod corpus;
#[cfg(test)]
mod samples;
mod story;

pub(crate) use corpus::corpus;
pub(crate) use story::{DOOR, Object, PLAYER, Story, held, pcap_of, seconds, spot};

/// A kept file as a release saved it.
pub(crate) fn format_sample(name: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(name)
}
