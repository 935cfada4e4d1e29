//! Finds the people in a capture, and rewrites messages without them.
//!
//! The schema marks what each text field holds. Where it cannot tell, a text is taken for personal.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::prose::{Glossary, MASK, bare};
use crate::protocol::{Field, FieldKind, Meaning, Message, Plan, Privacy, Schema, Secrets, Text, Value};
use crate::types::{DescriptionFlags, MessageId};
use crate::world::Recording;

/// So many printable bytes in a row, among bytes with no layout, are taken for text.
const TEXT_RUN: usize = 6;
const HOUSES: [&str; 4] = ["Apartment", "Cottage", "Villa", "Mansion"];
/// String properties that hold what a player wrote, or a title joined to a name.
const WRITTEN: [&str; 6] = ["Inscription", "Fellowship", "AllegianceName", "Afk", "MonarchsTitle", "PatronsTitle"];

pub(super) struct Anonymizer {
    plan: Plan,
    glossary: Glossary,
    /// The names of the objects that are not players.
    things: FxHashSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Person,
    Thing,
    Chat,
    /// The server's own sentences.
    Prose,
}

/// The parts of a message that can hold text.
#[derive(Default)]
struct Parts<'a> {
    texts: Vec<(Kind, Text<'a>)>,
    /// Fields of plain bytes, and all that could not be decoded.
    opaque: Vec<Range<usize>>,
    /// The name and flags of each object described: one that is created, or a vendor's wares.
    objects: Vec<(Text<'a>, DescriptionFlags)>,
    has_owner: bool,
}

impl Anonymizer {
    /// Learns from the whole capture, since a name in the range may be known for a player's only outside it.
    pub(super) fn learn(schema: &Schema, recording: &Recording) -> Self {
        let mut this =
            Self { plan: Plan::new(schema, |_| true), glossary: Glossary::default(), things: FxHashSet::default() };
        let messages = || recording.messages_after(MessageId(0)).map(|(header, bytes)| (header.direction, bytes));
        let mut owners = Vec::new();
        for (direction, bytes) in messages() {
            let parts = this.parts(&schema.identify(direction, bytes));
            for (name, flags) in parts.objects {
                let name = name.decode();
                if flags.contains(DescriptionFlags::PLAYER) {
                    this.glossary.add_person(&name);
                } else {
                    owners.extend(owner_in(&name, parts.has_owner).map(str::to_owned));
                    this.things.insert(name.trim().to_owned());
                }
            }
        }
        owners.iter().filter(|owner| !this.things.contains(*owner)).for_each(|owner| this.glossary.add_person(owner));
        for (direction, bytes) in messages() {
            for (kind, text) in this.parts(&schema.identify(direction, bytes)).texts {
                match kind {
                    Kind::Person => this.glossary.add_person(&text.decode()),
                    Kind::Thing | Kind::Prose => this.glossary.add_words(&text.decode(), kind == Kind::Thing),
                    Kind::Chat => {}
                }
            }
        }
        this
    }

    pub(super) fn rewrite(&self, message: &Message<'_>) -> Vec<u8> {
        let (mut bytes, parts) = (message.bytes(Secrets::Shown).into_owned(), self.parts(message));
        for (kind, text) in parts.texts {
            edit(&mut bytes[text.range()], text.wide, |chars| match kind {
                Kind::Person | Kind::Thing => _ = self.glossary.replace_names(chars, false),
                Kind::Chat => chars.fill(MASK),
                Kind::Prose => self.glossary.clean_prose(chars),
            });
        }
        for range in parts.opaque {
            for (skip, wide) in [(0, true), (1, true), (0, false)] {
                edit(bytes[range.clone()].get_mut(skip..).unwrap_or_default(), wide, |chars| {
                    self.glossary.replace_names(chars, true);
                    let runs = chars.chunk_by_mut(|a, b| matches!((a, b), (' '..='~', ' '..='~')));
                    runs.filter(|run| run.len() >= TEXT_RUN).for_each(|run| run.fill(MASK));
                });
            }
        }
        bytes
    }

    fn parts<'a>(&self, message: &Message<'a>) -> Parts<'a> {
        let (mut parts, mut property, mut thing_speaks) = (Parts::default(), String::new(), false);
        // The gap in such an error's sentence holds a channel's name, and not a player's.
        let mut is_channel = false;
        let decoded =
            message.walk(&self.plan, &mut |field: &Field, value: Value<'a>, range: Range<usize>| match value {
                Value::Text(text) => {
                    let key = if field.name() == "value" { &property } else { "" };
                    let kind = if is_channel { Kind::Prose } else { self.kind_of(field, &text.decode(), key) };
                    thing_speaks |= kind == Kind::Thing && field.name() == "sender_name";
                    parts.texts.push((kind, text));
                }
                Value::Bytes(_) => parts.opaque.push(range),
                Value::Number(raw) => match &field.kind {
                    FieldKind::Number(Meaning::Enum(names)) if field.name() == "key" => {
                        property = names.name(raw).unwrap_or("Unknown").to_owned();
                    }
                    FieldKind::Number(Meaning::Enum(names)) if field.name() == "error" => {
                        is_channel = names.name(raw).is_some_and(|name| name.ends_with("Channel"));
                    }
                    _ if field.name() == "description_flags" => {
                        parts.objects.extend(parts.texts.last().map(|name| (name.1, DescriptionFlags(raw as u32))));
                    }
                    _ => parts.has_owner |= raw != 0 && matches!(field.name(), "pet_owner" | "house_owner"),
                },
                Value::Vector(_) | Value::Rotation(_) => {}
            });
        if thing_speaks {
            parts.texts.iter_mut().filter(|text| text.0 == Kind::Chat).for_each(|text| text.0 = Kind::Prose);
        }
        let size = message.bytes(Secrets::Shown).len();
        parts.opaque.push(size - decoded.unread..size);
        parts
    }

    /// `property` is the text's key, if it is the value of a property.
    fn kind_of(&self, field: &Field, text: &str, property: &str) -> Kind {
        let is_a_name = property.is_empty() || property.ends_with("Name") || property.ends_with("Account");
        match field.privacy {
            Some(Privacy::Account | Privacy::Player) => Kind::Person,
            Some(Privacy::Chat) => Kind::Chat,
            _ if property == "PluralName" || field.name() == "plural_name" => Kind::Thing,
            None => Kind::Prose,
            Some(Privacy::Name) if WRITTEN.contains(&property) => Kind::Chat,
            Some(Privacy::Name) if !is_a_name => Kind::Prose,
            Some(Privacy::Name) if self.things.contains(text.trim()) && !self.glossary.is_person(text) => Kind::Thing,
            Some(Privacy::Name) => Kind::Person,
        }
    }
}

/// The player or creature after whom the server has named a corpse, a pet or a house.
fn owner_in(name: &str, has_owner: bool) -> Option<&str> {
    let possessive = name.rsplit_once("'s ").filter(|(_, what)| has_owner || HOUSES.contains(what));
    name.strip_prefix("Corpse of ").or(name.strip_prefix("Treasure of ")).or(possessive.map(|parts| parts.0)).map(bare)
}

/// Lets `change` work on text as one character for each byte or UTF-16 unit. It may put in ASCII only.
fn edit(bytes: &mut [u8], wide: bool, change: impl FnOnce(&mut [char])) {
    let unit = |pair: &[u8; 2]| char::from_u32(u16::from_le_bytes(*pair).into()).unwrap_or(char::REPLACEMENT_CHARACTER);
    let old: Vec<_> = match wide {
        true => bytes.as_chunks().0.iter().map(unit).collect(),
        false => encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0.chars().collect(),
    };
    let mut new = old.clone();
    change(&mut new);
    for ((place, old), new) in bytes.chunks_exact_mut(1 + usize::from(wide)).zip(old).zip(new) {
        if new != old {
            place.fill(0);
            place[0] = new as u8;
        }
    }
}
