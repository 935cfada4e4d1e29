//! What a client makes of the reported histories: clips, hooks, their effects, and where each entity is.
//!
//! It is worked out for one entity at a time, and only when someone asks.

mod census;
pub(super) mod checkpoints;
mod departure;
mod doorway;
pub(super) mod effects;
pub(super) mod forward;
pub(super) mod leg;
pub(super) mod location;
mod movement;
pub(super) mod object;
mod solids;
