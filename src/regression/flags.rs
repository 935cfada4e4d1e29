//! The names of the flags that a capture sets.
//!
//! A line holds a flag word as its number. A flag with the wrong value in a schema changes no line, only these names.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::comparison::DifferenceKind;
use super::fields::Difference;
use crate::protocol::{Field, FieldKind, Meaning, MessageType, Names, Plan, Value};
use crate::types::{MessageHeader, MessageId};
use crate::world::Replay;

/// By message type and field path: the name of each bit that some message sets, empty if it has none.
pub(super) type FlagNames = BTreeMap<(String, String), BTreeMap<u64, String>>;

/// Differences by frame and slot.
pub(super) type RenamedFlags = BTreeMap<(u32, u16), Vec<Difference>>;

fn names_of(field: &Field) -> Option<&Names> {
    if let FieldKind::Number(Meaning::Flags(names)) = &field.kind { Some(names) } else { None }
}

fn each_word<'a>(replay: &'a Replay, mut visit: impl FnMut(&MessageHeader, &'a MessageType, &Field, u64)) {
    let schema = replay.schema();
    let plan = Plan::new(schema, |field| names_of(field).is_some());
    for (header, bytes) in replay.raw_messages_after(MessageId(0)) {
        let message = schema.identify(header.direction, bytes);
        message.walk(&plan, &mut |field: &Field, value: Value<'_>, _: Range<usize>| {
            if let (Some(kind), Value::Number(word)) = (message.kind, value) {
                visit(&header, kind, field, word);
            }
        });
    }
}

fn named_bits(field: &Field, word: u64) -> impl Iterator<Item = (u64, &str)> {
    let bits = (0..64).map(|shift| 1 << shift).filter(move |bit| word & bit != 0);
    bits.map(|bit| (bit, names_of(field).and_then(|names| names.name(bit)).unwrap_or_default()))
}

pub(super) fn flag_names(replay: &Replay) -> FlagNames {
    let mut seen = FxHashMap::default();
    each_word(replay, |_, kind, field, word| seen.entry(field.id).or_insert((kind, 0)).1 |= word);
    let mut table = FlagNames::new();
    for (id, (kind, word)) in BTreeMap::from_iter(seen).into_iter().filter(|(_, (_, word))| *word != 0) {
        let field = &replay.schema().fields()[id.index()];
        let bits = table.entry((kind.name.clone(), field.path.clone())).or_default();
        bits.extend(named_bits(field, word).map(|(bit, name)| (bit, name.to_owned())));
    }
    table
}

/// The messages that set a bit which `old` calls by another name.
pub(super) fn renamed_flags(old: &FlagNames, replay: &Replay) -> RenamedFlags {
    let mut renamed = flag_names(replay);
    for (key, bits) in &mut renamed {
        bits.retain(|bit, name| old.get(key).and_then(|old| old.get(bit)).is_some_and(|old| old != name));
    }
    renamed.retain(|_, bits| !bits.is_empty());
    let mut found = RenamedFlags::new();
    if renamed.is_empty() {
        return found;
    }
    each_word(replay, |header, kind, field, word| {
        let key = (kind.name.clone(), field.path.clone());
        let Some((bit, name)) = renamed.get(&key).and_then(|bits| bits.iter().find(|(bit, _)| word & **bit != 0))
        else {
            return;
        };
        let show = |name: &str| format!("0x{bit:X} is {}", if name.is_empty() { "unnamed" } else { name });
        let path = format!("fields.{}", field.path);
        let difference = Difference::new(DifferenceKind::Flag, &path, show(&old[&key][bit]), show(name));
        found.entry((header.frame, header.slot)).or_default().push(difference);
    });
    found
}
