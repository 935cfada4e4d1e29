//! Turns messages into one history per entity, and answers for the state of anything at any time.
//!
//! Start from [`Replay`], whose [`Session`]s give an [`EntityState`] at a cursor. There are two layers:
//! `wire` holds what the wire said and needs no assets; `client` works out what the game's client
//! made of it, for one entity at a time and only when asked.

mod apply;
mod cause;
mod changes;
mod checkpoints;
mod client;
mod effects;
mod entity;
mod history;
mod incidents;
mod lifetime;
mod loader;
mod message;
mod range;
mod record;
mod recording;
mod replay;
mod roster;
mod search;
mod session;
mod stamps;
mod state;
#[cfg(test)]
mod tests;
mod travel;
mod verdict;
mod wire;

pub(crate) use cause::NamedCause;
pub use cause::{Cause, CauseKind};
pub(crate) use changes::BEGINNING;
pub use changes::{Change, Value};
pub(crate) use client::Happening;
pub use entity::{Description, Status};
pub(crate) use incidents::{Incident, hook_label};
pub(crate) use loader::{Keep, Loader};
pub use message::{Fields, Message};
pub(crate) use recording::Recording;
pub use replay::Replay;
pub use session::Session;
pub(crate) use stamps::{Stale, Stamp};
pub(crate) use state::animation_label;
pub use state::{Causes, EntityState, PartPose};
pub(crate) use verdict::{Ruling, Verdict};
pub(crate) use wire::{Use, World};
