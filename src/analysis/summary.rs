//! One line about a message: the entity that it is mainly about, and its most informative fields.
//!
//! The fields are chosen by their kinds, names and depths in the schema, so a new type needs no code.

use std::ops::Range;
use std::sync::Arc;

use crate::protocol::{Code, Field, FieldKind, Meaning, MessageType, Plan, Schema, Secrets, Value};
use crate::types::{CellId, Cursor, Direction, Guid, MessageHeader, MessageId, PhysicsState, Stance, printable};
use crate::world::{Replay, Session};

/// The most values in a line. Texts are always shown, and leave less room for the other values.
const MOST_PARTS: usize = 5;
const LONGEST_TEXT: usize = 160;
/// Fields that only the protocol needs, by the last word of their names.
const PROTOCOL_WORDS: [&str; 11] =
    ["buckets", "version", "stamp", "sequence", "count", "size", "flags", "flags2", "options", "contact", "cookie"];

/// A message in brief.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Summary {
    pub(crate) entity: Option<Guid>,
    /// Printable, with secrets masked. It leaves out the type and the entity, and can be empty.
    pub(crate) text: String,
}

/// Summarises the messages of one schema.
pub(crate) struct Summarizer {
    schema: Arc<Schema>,
    plan: Plan,
}

/// Whether the field is a guid that the message is about. Every game event names its recipient, which says nothing.
pub(super) fn is_mention(field: &Field) -> bool {
    matches!(field.kind, FieldKind::Number(Meaning::Guid)) && field.path != "recipient"
}

/// Whether a field outside any list belongs in a summary.
fn is_informative(field: &Field) -> bool {
    let name = field.name();
    let is_shallow = field.path.strip_prefix("value.").unwrap_or(&field.path) == name;
    let is_protocol = name.rsplit('_').next().is_some_and(|word| PROTOCOL_WORDS.contains(&word));
    match &field.kind {
        FieldKind::Text => !name.starts_with("plural"),
        FieldKind::Number(Meaning::Guid) => is_mention(field),
        FieldKind::Number(Meaning::Command | Meaning::ShortCommand | Meaning::Cell) => true,
        FieldKind::Number(Meaning::Flags(names)) if names.value("ForwardCommand").is_some() => true,
        FieldKind::Number(Meaning::Enum(_)) => is_shallow || name == "type",
        FieldKind::Number(_) => is_shallow && !is_protocol,
        FieldKind::Vector => name == "origin" || is_shallow,
        FieldKind::Rotation | FieldKind::Bytes | FieldKind::Struct | FieldKind::List => false,
    }
}

impl Summarizer {
    pub(crate) fn new(schema: &Arc<Schema>) -> Self {
        let mut wanted = vec![false; schema.fields().len()];
        for fields in schema.types().iter().map(|kind| schema.fields_of(kind)) {
            let lists: Vec<_> = fields.iter().filter(|field| matches!(field.kind, FieldKind::List)).collect();
            for field in fields {
                let holds = |list: &&Field| {
                    field.path.strip_prefix(&list.path).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
                };
                let is_command = matches!(field.kind, FieldKind::Number(Meaning::ShortCommand));
                wanted[field.id.index()] = is_informative(field) && (is_command || !lists.iter().any(holds));
            }
        }
        Self { plan: Plan::new(schema, |field| wanted[field.id.index()]), schema: Arc::clone(schema) }
    }

    pub(crate) fn summarize(&self, replay: &Replay, header: &MessageHeader, bytes: &[u8]) -> Summary {
        let masked = self.schema.identify(header.direction, bytes).bytes(Secrets::Masked);
        let message = self.schema.identify(header.direction, &masked);
        let Some(kind) = message.kind else {
            return Summary { entity: None, text: code_text(message.code) };
        };
        let mut values = Vec::new();
        let decoded = message.walk(&self.plan, &mut |field: &Field, value, _: Range<usize>| {
            values.push((&self.schema.fields()[field.id.index()], value));
        });
        let session = replay.session_or_empty(header.session).without_waiting();
        let cursor = Cursor { time: header.time, message: header.id };
        let entity =
            main_entity(&values).or_else(|| session.player_at(cursor).filter(|_| is_about_own_player(kind, &values)));
        let mut line = Line { session, cursor, entity, parts: Vec::new(), defaults: Vec::new() };
        values.iter().for_each(|&(field, value)| line.add(field, value));
        let mut parts = if line.parts.is_empty() { line.defaults } else { line.parts };
        let mut room = MOST_PARTS.saturating_sub(parts.iter().filter(|part| part.starts_with('"')).count());
        parts.retain(|part| part.starts_with('"') || room.checked_sub(1).inspect(|&left| room = left).is_some());
        parts.extend(decoded.error.map(|_| "cannot be decoded".to_owned()));
        Summary { entity, text: printable(&parts.join(", ")).into_owned() }
    }
}

/// The field called `guid`, or else the first guid that is not zero.
fn main_entity(values: &[(&Field, Value<'_>)]) -> Option<Guid> {
    let guids = values.iter().filter_map(|&(field, value)| match value {
        Value::Number(guid @ 1..) if is_mention(field) => Some((field.path != "guid", Guid(guid as u32))),
        _ => None,
    });
    guids.min_by_key(|(is_other, _)| *is_other).map(|(_, guid)| guid)
}

/// Whether a message that names no one is about the own player: a private property, or the client's movement.
fn is_about_own_player(kind: &MessageType, values: &[(&Field, Value<'_>)]) -> bool {
    let has_place = values.iter().any(|(field, _)| matches!(field.kind, FieldKind::Number(Meaning::Cell)));
    kind.has_properties || has_place && kind.code.direction() == Direction::ToServer
}

/// The parts of a summary so far.
struct Line<'a> {
    session: Session<'a>,
    cursor: Cursor,
    entity: Option<Guid>,
    parts: Vec<String>,
    /// Default values, which are shown only if there are no other parts.
    defaults: Vec<String>,
}

impl Line<'_> {
    fn add(&mut self, field: &Field, value: Value<'_>) {
        let label = field.name().replace('_', " ");
        match (&field.kind, value) {
            (FieldKind::Number(meaning), Value::Number(raw)) => self.number(&label, meaning, raw),
            (_, Value::Vector([x, y, z])) => {
                let head = if label == "origin" { self.parts.pop_if(|cell| cell.starts_with("0x")) } else { None };
                self.parts.push(format!("{} [{x:.1} {y:.1} {z:.1}]", head.unwrap_or(label)));
            }
            (_, Value::Text(text)) => {
                let text = text.decode();
                let text = text.trim();
                let own_name = self.entity.and_then(|guid| self.name(guid));
                let end = text.floor_char_boundary(LONGEST_TEXT);
                if !text.is_empty() && own_name != Some(text) {
                    self.labelled("", format!("\"{}{}\"", &text[..end], if end < text.len() { "…" } else { "" }));
                }
            }
            _ => {}
        }
    }

    fn number(&mut self, label: &str, meaning: &Meaning, raw: u64) {
        let word = raw as u32;
        match meaning {
            Meaning::Guid if raw == 0 && label == "value" => self.labelled(label, "none".to_owned()),
            Meaning::Guid if raw == 0 || Some(Guid(word)) == self.entity => {}
            Meaning::Guid => {
                let name = self.name(Guid(word)).map_or_else(|| Guid(word).to_string(), str::to_owned);
                self.labelled(label, name);
            }
            Meaning::Cell => self.labelled(if label == "cell" { "" } else { label }, CellId(word).to_string()),
            Meaning::Command | Meaning::ShortCommand => {
                let command = meaning.command(raw);
                if raw != 0 && command != Stance::NON_COMBAT.command() {
                    self.add_once(command.to_string());
                }
            }
            Meaning::Enum(names) => match names.name(raw) {
                Some("None") if raw == 0 && label == "error" => self.defaults.push("no error".to_owned()),
                Some(name) if raw == 0 && label != "key" => self.defaults.push(format!("{label} {name}")),
                Some(name) => self.labelled("", name.to_owned()),
                None => self.labelled(label, raw.to_string()),
            },
            Meaning::Flags(names) if names.title == "PhysicsState" => self.physics(PhysicsState(word)),
            Meaning::Flags(names) => match names.value("ForwardCommand") {
                // A motion state that names no command means Ready.
                Some(bit) => self.defaults = Vec::from_iter((raw & bit == 0).then(|| "Ready".to_owned())),
                None if raw == 0 => {}
                None => {
                    let set = names.iter().filter(|(bit, _)| raw & bit != 0).map(|(_, name)| name);
                    self.labelled(label, set.collect::<Vec<_>>().join(" "));
                }
            },
            Meaning::Bool if label == "value" || label == "success" => self.labelled(label, (raw != 0).to_string()),
            Meaning::Bool => self.defaults.extend((raw != 0 && label != "autonomous").then(|| label.to_owned())),
            Meaning::Unsigned => self.labelled(label, raw.to_string()),
            Meaning::Signed(bits) => self.labelled(label, Meaning::sign_extend(raw, *bits).to_string()),
            Meaning::F32 => self.labelled(label, rounded(f32::from_bits(word).into())),
            Meaning::F64 => self.labelled(label, rounded(f64::from_bits(raw))),
            Meaning::Hex | Meaning::DatId => self.labelled(label, format!("0x{raw:08X}")),
        }
    }

    /// The flags that differ from those that the server last sent, or else all of them.
    fn physics(&mut self, state: PhysicsState) {
        let before = Cursor { message: MessageId(self.cursor.message.0.saturating_sub(1)), ..self.cursor };
        let old = self.entity.and_then(|guid| self.session.entity_at(guid, before)?.wire_physics_state);
        self.parts.push(match old {
            Some(old) if old != state => state.since(old),
            _ => state.names().collect::<Vec<_>>().join(" "),
        });
    }

    fn add_once(&mut self, part: String) {
        if !self.parts.contains(&part) {
            self.parts.push(part);
        }
    }

    /// Adds a part. A property's value is joined to its key, as `Locked = true`.
    fn labelled(&mut self, label: &str, value: String) {
        match (label, self.parts.last_mut()) {
            ("value", Some(key)) if !key.contains(' ') => *key += &format!(" = {value}"),
            ("", _) => self.parts.push(value),
            _ => self.parts.push(format!("{label} {value}")),
        }
    }

    fn name(&self, guid: Guid) -> Option<&str> {
        Some(&self.session.description_at(guid, self.cursor)?.name)
    }
}

fn rounded(number: f64) -> String {
    if number.abs() < 1e9 { ((number * 1000.0).round() / 1000.0).to_string() } else { format!("{number:.3e}") }
}

/// Such as `0xF74C`, or `0xF7B0/0x01C7` for an event or action.
pub(crate) fn code_text(code: Code) -> String {
    let subtype = code.subtype().map(|subtype| format!("/0x{subtype:04X}")).unwrap_or_default();
    format!("0x{:04X}{subtype}", code.opcode())
}
