//! Questions about a replay.

pub(crate) mod filter;
