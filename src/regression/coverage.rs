//! Which types and fields an external decoder reports at all.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::reading::MessageReading;
use crate::types::Direction;

/// The field paths, without indexes, that the decoder gave for any message of each type.
#[derive(Default)]
pub(super) struct ReportedFields(HashMap<(Option<Direction>, TypeLabel), HashSet<String>>);

/// How a reading names its type.
#[derive(Clone, PartialEq, Eq, Hash)]
enum TypeLabel {
    Subtype(u32, u32),
    Name(String),
    Opcode(u32),
    None,
}

/// Every label that fits, the most exact first.
fn labels(reading: &MessageReading) -> impl Iterator<Item = TypeLabel> + use<> {
    let is_envelope = matches!(reading.opcode, Some(0xF7B0 | 0xF7B1));
    let subtype = reading.opcode.zip(reading.subtype).map(|(opcode, subtype)| TypeLabel::Subtype(opcode, subtype));
    let name = reading.name.clone().map(TypeLabel::Name);
    let opcode = reading.opcode.map(TypeLabel::Opcode);
    let order = if is_envelope { [subtype, name, opcode] } else { [opcode, name, None] };
    order.into_iter().flatten().chain([TypeLabel::None])
}

impl ReportedFields {
    pub(super) fn add(&mut self, reading: &MessageReading) {
        let label = labels(reading).next().unwrap_or(TypeLabel::None);
        let paths = self.0.entry((reading.direction, label)).or_default();
        if let Some(fields) = &reading.fields {
            collect(fields, &mut String::from("fields"), paths);
        }
    }

    /// The paths that the decoder reports for the type of `reading`; `None` if it leaves the type out.
    pub(super) fn of(&self, reading: &MessageReading) -> Option<&HashSet<String>> {
        let directions = [reading.direction, None, Some(Direction::ToClient), Some(Direction::ToServer)];
        let directions = &directions[..if reading.direction.is_some() { 2 } else { 4 }];
        labels(reading).find_map(|label| directions.iter().find_map(|&to| self.0.get(&(to, label.clone()))))
    }
}

fn collect(value: &Value, path: &mut String, paths: &mut HashSet<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect(item, path, paths)),
        Value::Object(fields) => {
            for (key, value) in fields {
                let parent = path.len();
                path.extend([".", key]);
                if !paths.contains(path) {
                    paths.insert(path.clone());
                }
                collect(value, path, paths);
                path.truncate(parent);
            }
        }
        _ => {}
    }
}
