//! Tests of the schema and its sinks, as their callers use them.

mod corpus;

use serde_json::Value as Json;

use super::{Decoded, Message, Secrets};

fn fields(message: Message<'_>) -> (Json, Decoded) {
    let mut text = Vec::new();
    let decoded = message.write_json(&mut text, Secrets::Shown);
    (serde_json::from_slice(&text).unwrap(), decoded)
}
