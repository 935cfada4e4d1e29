//! What a client makes of the reported histories: clips, hooks and their effects.
//!
//! It is worked out for one entity at a time, and only when someone asks.

pub(super) mod checkpoints;
pub(super) mod effects;
pub(super) mod object;
