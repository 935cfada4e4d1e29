//! Inventory and the character: what messages have said of each object's properties, with the cause of each value.
//!
//! Loading a capture does none of this. The first question makes an index of the messages that speak of each object,
//! and an object's history is worked out from those when it is asked about.

mod decoder;
mod health;
mod history;
mod index;
mod inventory;
mod lifetimes;
mod property;
mod queries;
mod text;

pub(super) use index::PropertyIndex;
pub use inventory::Item;
pub(crate) use lifetimes::Lifetime;
pub use property::{Properties, Property, PropertyChange};
