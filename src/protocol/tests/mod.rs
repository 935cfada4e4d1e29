//! Tests of the schema and its sinks, as their callers use them.

mod corpus;
mod events;
mod generated;
mod language;
mod layouts;
mod sinks;

use std::sync::Arc;

use serde_json::Value as Json;

use super::compile::{SchemaSource, compile};
use super::{Decoded, MessageView, Schema, Secrets};
use crate::files::FileError;

/// A schema that needs nothing built in, and uses the whole language.
const EVERY_TYPE: &str = include_str!("../../../tests/formats/schema-v1/every_type.ron");

/// One file by itself.
fn schema_of(text: &str) -> Result<Schema, FileError> {
    compile(&[SchemaSource::of_user("mine.ron".to_owned(), "mine", text.to_owned())])
}

/// The built-in schema with one replacement in one of its files.
fn edited(topic: &str, old: &str, new: &str) -> Arc<Schema> {
    let (file, text) = Schema::builtin_files().find(|(file, _)| *file == format!("{topic}.ron")).unwrap();
    assert!(text.contains(old), "{file} has no {old}");
    Schema::with(vec![SchemaSource::of_user(file, topic, text.replace(old, new))]).unwrap()
}

fn fields(message: MessageView<'_>) -> (Json, Decoded) {
    let mut text = Vec::new();
    let decoded = message.write_json(&mut text, Secrets::Shown);
    (serde_json::from_slice(&text).unwrap(), decoded)
}

/// Whether `whole` has all that `part` has. A null in `part` must be absent.
fn holds(whole: &Json, part: &Json) -> bool {
    match (whole, part) {
        (Json::Object(_), Json::Object(part)) => part.iter().all(|(key, part)| holds(&whole[key], part)),
        (Json::Array(whole), Json::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(whole, part)| holds(whole, part))
        }
        _ => whole == part,
    }
}
