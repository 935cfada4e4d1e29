//! Message bytes ⇄ fields, driven by the RON files in `schema/`. Start from [`Schema`].
//!
//! Loading compiles each message type to a tree of `layout` nodes. A [`Plan`] flattens those trees for the fields
//! that one [`Sink`] wants, and the one walker runs it. [`Message`] offers the usual sinks.

mod catalog;
mod commands;
mod compile;
mod encode;
pub(crate) mod event;
mod field;
mod json;
mod layout;
mod load;
mod message;
mod names;
mod plan;
mod privacy;
mod properties;
mod reader;
#[cfg(test)]
mod tests;
mod tree;
mod value;
mod walk;

pub(crate) use catalog::{Code, Evidence, MessageType, Schema, TypeId};
#[allow(unused_imports)]
pub(crate) use commands::mask_commands_in;
pub(crate) use field::{Field, FieldId, FieldKind, Meaning};
pub(crate) use message::{DecodeError, Decoded, Message};
pub(crate) use names::Names;
pub(crate) use plan::Plan;
pub(crate) use privacy::{Privacy, Secrets};
pub(crate) use properties::PropertyUpdate;
pub(crate) use reader::EventReader;
pub(crate) use tree::{FieldNode, FieldValue};
pub(crate) use value::{Text, Value};
pub(crate) use walk::Sink;
