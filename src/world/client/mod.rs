//! What a client makes of the reported histories: clips, hooks, their effects, and where each entity is.
//!
//! It is worked out for one entity at a time, and only when someone asks.

pub(super) mod checkpoints;
pub(super) mod effects;
pub(super) mod forward;
mod location;
pub(super) mod object;
