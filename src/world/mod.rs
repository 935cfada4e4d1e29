//! Turns messages into one history per entity, and answers for the state of anything at any time.
//!
//! Start from [`Replay`], whose [`Session`]s give an [`EntityState`] at a cursor. They are the only way
//! in from outside. Behind them are three layers: `store` keeps the messages, `reported` holds what the wire said, and
//! `client` works out what the game's client made of it.

mod builder;
mod cause;
mod changes;
mod client;
mod incidents;
mod last_sent;
mod message;
mod properties;
mod replay;
mod reported;
mod retelling;
mod search;
mod session;
mod state;
mod store;
#[cfg(test)]
mod tests;

pub use builder::ReplayBuilder;
pub(crate) use cause::NamedCause;
pub use cause::{Cause, CauseKind};
pub(crate) use changes::BEGINNING;
pub use changes::{Change, Value};
pub(crate) use client::forward::ForwardReader;
pub(crate) use client::location::Drift;
pub use client::location::Simulated;
pub(crate) use client::object::ClientEvent;
pub(crate) use incidents::{Incident, hook_label};
pub use message::{Fields, Message};
pub(crate) use properties::Lifetime;
pub use properties::{Item, Properties, Property, PropertyChange};
pub use replay::Replay;
pub use reported::entity::{Description, Status};
pub(crate) use reported::jump::JumpKind;
pub(crate) use reported::outcome::{ApplyOutcome, Handling};
pub(crate) use reported::stamps::{Stale, Stamp, is_newer};
pub(crate) use reported::stream::LatestDescriptions;
pub(crate) use reported::strides::Stride;
pub(crate) use reported::tracks::{Track, TrackPoint};
pub(crate) use reported::world::Use;
pub(crate) use retelling::Retelling;
pub use session::Session;
pub(crate) use state::animation_label;
pub use state::{Causes, EntityState};
