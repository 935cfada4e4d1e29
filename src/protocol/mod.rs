//! The bytes of a message ⇄ its fields. Start from [`Schema`].
//!
//! ```
//! use acreplay::protocol::{FieldValue, Schema};
//! use acreplay::{Direction, Guid};
//!
//! let schema = Schema::builtin();
//! let bytes = schema.encode_json(Direction::ToServer, "Use", r#"{"guid": "0x7A9B4015"}"#)?;
//!
//! let tree = schema.decode(Direction::ToServer, &bytes);
//! let guid = tree.root.get("guid").expect("a Use names its object");
//!
//! assert_eq!(guid.value, FieldValue::Guid(Guid(0x7A9B_4015)));
//! assert_eq!(guid.range, 12..16);
//! # Ok::<(), acreplay::protocol::Error>(())
//! ```

// Loading compiles each message type of the RON files in `schema/` to a tree of `layout` nodes. A `Plan` flattens
// those trees for the fields that one `Sink` wants, and the one walker runs it. `MessageView` offers the usual sinks.

mod annotated;
mod catalog;
mod codec;
mod commands;
mod compile;
mod encode;
mod error;
pub(crate) mod event;
mod field;
mod interaction_kinds;
mod json;
mod layout;
mod line;
mod load;
mod message;
mod names;
mod pasted;
mod plan;
mod privacy;
mod properties;
mod reader;
#[cfg(test)]
mod tests;
mod tree;
mod value;
mod walk;

pub use catalog::Schema;
pub(crate) use catalog::{Code, Evidence, MessageType, TypeId};
pub(crate) use commands::mask_commands_in;
pub use error::Error;
pub(crate) use field::{Field, FieldId, FieldKind, Meaning};
pub(crate) use interaction_kinds::{
    Effect, InteractionKind, InteractionKinds, Marks, Parties, Pattern, Role, Rule, RuleFields,
};
pub(crate) use line::{EncodedLine, JsonLine, LineError};
pub use message::DecodeError;
pub(crate) use message::{Decoded, MessageView};
pub(crate) use names::Names;
pub(crate) use pasted::PastedMessage;
pub(crate) use plan::Plan;
pub(crate) use privacy::{Privacy, Secrets};
pub(crate) use properties::{
    INVENTORY_NAMES, PropertyId, PropertyMessage, PropertyReader, PropertyStamp, PropertyTopic, PropertyUpdate,
};
pub use properties::{PropertyKind, PropertyValue};
pub(crate) use reader::{EventReader, ObjectNameReader, ReadEvent};
pub use tree::{FieldNode, FieldTree, FieldValue};
pub(crate) use value::{Text, Value};
pub(crate) use walk::Sink;
