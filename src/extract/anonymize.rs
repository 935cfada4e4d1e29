//! Finds the people in a capture, and rewrites messages without them.
//!
//! A text stays only if it is known to be the game's own. So do bytes: those that no field explains are masked.

use std::ops::{Range, RangeInclusive};

use rustc_hash::FxHashSet;

use super::notices::clean_notice;
use super::prose::{Glossary, MASK, bare};
use super::texts::{FoundText, TextReader, TextRole, Texts};
use crate::protocol::{Decoded, Schema, Secrets};
use crate::types::{Direction, Guid, MessageId, text_runs};
use crate::world::Replay;

const PLAYER_GUIDS: RangeInclusive<u32> = 0x5000_0000..=0x5FFF_FFFF;
const HOUSES: [&str; 4] = ["Apartment", "Cottage", "Villa", "Mansion"];
const CHANNELS: [&str; 7] = ["Allegiance", "General", "Trade", "LFG", "Roleplay", "Society", "Olthoi"];

pub(super) struct Anonymizer<'s> {
    builtin: TextReader<'s>,
    /// The user's schema, which may be the built-in one.
    chosen: TextReader<'s>,
    glossary: Glossary,
    /// Players that a server has given a guid outside [`PLAYER_GUIDS`].
    other_players: FxHashSet<Guid>,
}

impl<'s> Anonymizer<'s> {
    /// Learns from the whole capture, since a name in the range may be known for a player's only outside it.
    pub(super) fn learn(builtin: &'s Schema, chosen: &'s Schema, replay: &Replay) -> Self {
        let mut this = Self {
            builtin: TextReader::new(builtin),
            chosen: TextReader::new(chosen),
            glossary: Glossary::default(),
            other_players: FxHashSet::default(),
        };
        let mut owners = Vec::new();
        for (header, bytes) in replay.raw_messages_after(MessageId(0)) {
            owners.extend(this.learn_objects(header.direction, bytes));
        }
        for owner in owners {
            if !this.glossary.is_only_a_thing(&owner) {
                this.glossary.add_person(&owner);
            }
        }
        for (header, bytes) in replay.raw_messages_after(MessageId(0)) {
            this.learn_people(header.direction, bytes);
        }
        this
    }

    /// Learns the names of objects and players. Returns the owners in names such as `Corpse of Marigold`.
    fn learn_objects(&mut self, direction: Direction, bytes: &[u8]) -> Vec<String> {
        let texts = self.texts(direction, bytes);
        let mut owners = Vec::new();
        for found in &texts.found {
            let TextRole::Object { guid, is_flagged_a_player, has_owner } = found.role else { continue };
            let name = found.text.decode();
            if is_flagged_a_player && texts.decoded.error.is_none() {
                self.other_players.insert(guid);
            }
            if is_flagged_a_player || self.is_player(guid) {
                self.glossary.add_person(&name);
            } else if texts.decoded.error.is_none() {
                owners.extend(owner_in(&name, has_owner).map(str::to_owned));
                self.glossary.add_thing(&name);
            }
        }
        owners
    }

    fn learn_people(&mut self, direction: Direction, bytes: &[u8]) {
        let texts = self.texts(direction, bytes);
        for found in &texts.found {
            let text = found.text.decode();
            let is_person = match found.role {
                TextRole::Person => true,
                TextRole::Name(Some(guid)) if self.is_player(guid) => true,
                TextRole::Name(_) | TextRole::ErrorGap { is_channel: false } => !self.glossary.is_thing(&text),
                TextRole::Chat if self.is_said_by_a_creature(&texts) => {
                    self.glossary.add_common_words(&text);
                    false
                }
                _ => false,
            };
            if is_person {
                self.glossary.add_person(&text);
            }
        }
    }

    /// The message at the same length, without people and without secrets.
    pub(super) fn rewrite(&self, direction: Direction, bytes: &[u8]) -> Vec<u8> {
        let masked = self.chosen.schema.identify(direction, bytes).bytes(Secrets::Masked);
        let texts = self.texts(direction, &masked);
        let mut bytes = masked.to_vec();
        if texts.decoded != Decoded::default() {
            mask_unexplained(&mut bytes, &texts, self.header_size(direction, &masked));
        }
        for range in &texts.opaque {
            bytes[range.clone()].fill(MASK as u8);
        }
        let is_said_by_a_creature = self.is_said_by_a_creature(&texts);
        for found in &texts.found {
            // Padding holds whatever the sender's buffer held, or the end of a text whose length is short.
            bytes[found.text.range().end..found.range.end].fill(0);
            edit(&mut bytes[found.text.range()], found.text.wide, |text| match found.role {
                // After a wrong length, a harmless field may hold the text of a personal one.
                _ if texts.decoded.error.is_some() => text.fill(MASK),
                TextRole::Chat if is_said_by_a_creature => self.glossary.clean_speech(text),
                _ => self.clean(found, text),
            });
        }
        bytes
    }

    fn clean(&self, found: &FoundText<'_>, text: &mut [char]) {
        let original = found.text.decode();
        match found.role {
            TextRole::Object { guid, .. } if !self.is_player(guid) => self.glossary.replace_owner(text),
            TextRole::Item => self.glossary.replace_owner(text),
            TextRole::Name(Some(guid)) if self.is_thing(guid, &original) => self.glossary.replace_owner(text),
            TextRole::Name(_) if self.glossary.is_only_a_thing(&original) => {}
            TextRole::ErrorGap { is_channel: true } if CHANNELS.contains(&&*original) => {}
            TextRole::Person | TextRole::Object { .. } | TextRole::Name(_) | TextRole::ErrorGap { .. } => {
                self.glossary.replace_person(text);
            }
            TextRole::Notice => clean_notice(&self.glossary, text),
            TextRole::Chat => text.fill(MASK),
        }
    }

    /// Prefers the built-in schema's reading, since a user's schema may lack the marks of personal text.
    fn texts<'a>(&self, direction: Direction, bytes: &'a [u8]) -> Texts<'a>
    where
        's: 'a,
    {
        let builtin = self.builtin.schema.identify(direction, bytes);
        let chosen = self.chosen.schema.identify(direction, bytes);
        let texts = self.builtin.read(&builtin);
        // A schema that reads a text as numbers would let it through, so it is not trusted with a type that has one.
        let has_text = builtin.kind.is_some_and(|kind| self.builtin.has_text(kind));
        let is_whole = texts.decoded == Decoded::default();
        if is_whole || has_text || chosen.validate() != Decoded::default() { texts } else { self.chosen.read(&chosen) }
    }

    /// The bytes that name the message's type. A code above 16 bits is really text, in a message that lacks a word.
    fn header_size(&self, direction: Direction, bytes: &[u8]) -> usize {
        let code = self.builtin.schema.identify(direction, bytes).code;
        let size = match (code.opcode(), code.subtype()) {
            (0x1_0000.., _) => 0,
            (_, Some(0x1_0000..)) => 4,
            _ => code.header_size(),
        };
        size.min(bytes.len())
    }

    fn is_player(&self, guid: Guid) -> bool {
        PLAYER_GUIDS.contains(&guid.0) || self.other_players.contains(&guid)
    }

    fn is_thing(&self, guid: Guid, name: &str) -> bool {
        guid.0 != 0 && !self.is_player(guid) && self.glossary.is_thing(name)
    }

    fn is_said_by_a_creature(&self, texts: &Texts<'_>) -> bool {
        let sender = texts.sender.map(|place| &texts.found[place]).filter(|_| texts.decoded == Decoded::default());
        sender.is_some_and(|it| matches!(it.role, TextRole::Name(Some(guid)) if self.is_thing(guid, &it.text.decode())))
    }
}

/// Masks what no field took, and text that a wrong length has pushed into fields that are numbers.
fn mask_unexplained(bytes: &mut [u8], texts: &Texts<'_>, header_size: usize) {
    /// So many characters straight after a text are taken for its end. Fewer are more likely part of a number.
    const SPILL: usize = 3;
    let mut numbers = bytes.to_vec();
    texts.found.iter().for_each(|found| numbers[found.range.clone()].fill(0));
    let mut suspect = text_runs(&numbers);
    for end in texts.found.iter().map(|found| found.range.end).filter(|&end| bytes[end - 1] != 0) {
        let spilt = numbers[end..].iter().take_while(|byte| matches!(byte, b' '..=b'~')).count();
        suspect.extend((spilt >= SPILL).then_some(end..end + spilt));
    }
    let unread_from = (bytes.len() - texts.decoded.unread).max(texts.read_to);
    let is_unknown = texts.read_to == 0;
    suspect.push(if is_unknown { header_size } else { unread_from }..bytes.len());
    suspect.into_iter().for_each(|range: Range<usize>| bytes[range].fill(MASK as u8));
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
