//! The keys of packets, and their tests.

use std::cell::OnceCell;

use serde_json::Value;

use super::check::{Check, Needle, Operator, boolean};
use crate::protocol::{Meaning, Secrets};
use crate::transport::{ChecksumStatus, Packet, PacketOutline};
use crate::types::suggestion;

pub(super) const SECTIONS: &str = "sections.";
const CHECKSUMS: [ChecksumStatus; 3] = [ChecksumStatus::Valid, ChecksumStatus::Invalid, ChecksumStatus::Unverifiable];

/// Reads a number of a packet.
type ReadNumber = fn(&PacketContext<'_>) -> Option<u64>;
/// Reads a text of a packet.
type ReadText = fn(&PacketContext<'_>) -> String;

#[derive(Clone, Copy)]
pub(super) enum PacketKey {
    Number(ReadNumber),
    Address(ReadText),
    Flags,
    Checksum,
    Duplicate,
    Sections,
    /// A section, and perhaps one of its fields.
    Section(&'static str, Option<&'static str>),
}

pub(super) const PACKET_KEYS: [(&str, PacketKey); 10] = [
    ("sequence", PacketKey::Number(|it| it.outline().sequence.map(u64::from))),
    ("ack", PacketKey::Number(|it| it.outline().ack())),
    ("flags", PacketKey::Flags),
    ("sections", PacketKey::Sections),
    ("checksum", PacketKey::Checksum),
    ("duplicate", PacketKey::Duplicate),
    ("fragments", PacketKey::Number(|it| Some(it.outline().fragments as u64))),
    ("messages", PacketKey::Number(|it| Some(it.messages as u64))),
    ("source", PacketKey::Address(|it| it.packet.source.to_string())),
    ("target", PacketKey::Address(|it| it.packet.target.to_string())),
];

/// Every key that starts with `sections.`.
pub(super) fn section_keys() -> impl Iterator<Item = (String, PacketKey)> {
    PacketOutline::known_sections().flat_map(|(section, fields)| {
        let fields = fields
            .into_iter()
            .map(move |it| (format!("{SECTIONS}{section}.{it}"), PacketKey::Section(section, Some(it))));
        std::iter::once((format!("{SECTIONS}{section}"), PacketKey::Section(section, None))).chain(fields)
    })
}

pub(super) fn is_section_key(word: &str) -> bool {
    word.get(..SECTIONS.len()).is_some_and(|head| head.eq_ignore_ascii_case(SECTIONS))
}

impl PacketKey {
    /// An error is a sentence about a section or field that does not exist.
    pub(super) fn named(word: &str) -> Result<Option<Self>, String> {
        if !is_section_key(word) {
            return Ok(PACKET_KEYS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, key)| *key));
        }
        let known = Vec::from_iter(section_keys());
        let found = known.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        let guess = || suggestion(word, known.iter().map(|(name, _)| name.as_str()));
        found.map(|(_, key)| Some(*key)).ok_or_else(|| format!("no packet has {word}{}", guess()))
    }

    /// The names that its values are written by.
    pub(super) fn value_names(self) -> Vec<String> {
        match self {
            Self::Flags => PacketOutline::known_flags().map(|(_, name)| name).collect(),
            Self::Sections => PacketOutline::known_sections().map(|(name, _)| name.to_owned()).collect(),
            Self::Checksum => CHECKSUMS.iter().map(ChecksumStatus::to_string).collect(),
            Self::Duplicate => vec!["true".to_owned(), "false".to_owned()],
            _ => Vec::new(),
        }
    }

    /// An error is a sentence.
    pub(super) fn compare(self, operator: Operator, word: &str) -> Result<PacketTest, String> {
        let names = self.value_names();
        let no_such =
            |what: &str| format!("there is no {what} {word}{}", suggestion(word, names.iter().map(String::as_str)));
        let is_word = |name: &str| name.eq_ignore_ascii_case(word);
        let flags: ReadNumber = |it| it.outline().flags.map(u64::from);
        match (self, operator) {
            (Self::Number(read), _) => Ok(PacketTest::Number(read, Check::number(&Meaning::Unsigned, operator, word)?)),
            (Self::Address(read), _) => Ok(PacketTest::Text(read, Needle::new(operator, word)?)),
            (Self::Flags, _) => {
                let named = PacketOutline::known_flags().find(|(_, name)| is_word(name)).map(|(bit, _)| u64::from(bit));
                let bits = named.or(Meaning::Hex.bits_of(word)).ok_or_else(|| no_such("packet flag"))?;
                let operator = if operator == Operator::Contains { Operator::Has } else { operator };
                Ok(PacketTest::Number(flags, Check::number(&Meaning::Hex, operator, &bits.to_string())?))
            }
            (Self::Sections, Operator::Equal | Operator::Has | Operator::Contains) => {
                let section = PacketOutline::known_sections().find(|(name, _)| is_word(name));
                Ok(PacketTest::Section(section.ok_or_else(|| no_such("section"))?.0, None))
            }
            (Self::Checksum, Operator::Equal) => {
                let status = CHECKSUMS.into_iter().find(|status| is_word(&status.to_string()));
                status
                    .map(PacketTest::Checksum)
                    .ok_or_else(|| "a checksum is valid, invalid or unverifiable".to_owned())
            }
            (Self::Duplicate, Operator::Equal) => {
                boolean(word).map(PacketTest::Duplicate).ok_or_else(|| format!("{word} is neither true nor false"))
            }
            (Self::Section(section, Some(field)), _) => {
                let number = Meaning::Hex.bits_of(word).map(|bits| bits as f64).or(word.parse().ok());
                let number =
                    number.zip(operator.for_numbers().ok()).map(|(number, operator)| Check::F64(operator, number));
                match (number, Needle::new(operator, word).ok()) {
                    (None, None) => {
                        Err("compare this with a number by ==, < or >, or with a text by == or contains".to_owned())
                    }
                    (number, text) => Ok(PacketTest::Field { section, field, number, text }),
                }
            }
            (Self::Section(_, None), _) => {
                Err("a section holds fields; compare one of those, or name it alone".to_owned())
            }
            (Self::Sections | Self::Checksum | Self::Duplicate, _) => Err("compare this with ==, != or in".to_owned()),
        }
    }
}

pub(super) enum PacketTest {
    Number(ReadNumber, Check),
    Text(ReadText, Needle),
    Checksum(ChecksumStatus),
    Duplicate(bool),
    /// A section is there, or one of its fields is.
    Section(&'static str, Option<&'static str>),
    /// The field is compared as a number or as a text, whichever it is.
    Field {
        section: &'static str,
        field: &'static str,
        number: Option<Check>,
        text: Option<Needle>,
    },
    /// A bare word, in the name of a flag or section, or in a mark. It finds packets, and not the messages in them.
    Word(Needle),
}

/// The packet that a filter is asked about, or that carries the message that it is asked about.
pub(super) struct PacketContext<'a> {
    pub(super) packet: Packet<'a>,
    /// How many messages it completes.
    messages: usize,
    /// Whether the filter is asked about the packet itself.
    pub(super) is_subject: bool,
    secrets: Secrets,
    outline: OnceCell<PacketOutline>,
}

impl<'a> PacketContext<'a> {
    pub(super) fn new(packet: Packet<'a>, messages: usize, is_subject: bool, secrets: Secrets) -> Self {
        Self { packet, messages, is_subject, secrets, outline: OnceCell::new() }
    }

    fn outline(&self) -> &PacketOutline {
        self.outline.get_or_init(|| PacketOutline::of(self.packet.bytes, self.secrets == Secrets::Shown))
    }
}

impl PacketTest {
    pub(super) fn holds(&self, context: &PacketContext<'_>) -> bool {
        let section = |name: &str| context.outline().sections.get(name);
        match self {
            Self::Number(read, check) => read(context).is_some_and(|number| check.passes_number(number)),
            Self::Text(read, needle) => needle.is_in(&read(context)),
            Self::Checksum(status) => context.packet.checksum == *status,
            Self::Duplicate(wanted) => context.packet.duplicate == *wanted,
            Self::Section(name, field) => {
                section(name).is_some_and(|it| field.is_none_or(|field| it.get(field).is_some()))
            }
            Self::Field { section: name, field, number, text } => {
                let Some(value) = section(name).and_then(|it| it.get(field)) else { return false };
                let passes = |value: &Value| {
                    let float = value.as_f64().or_else(|| Some(Meaning::Hex.bits_of(value.as_str()?)? as f64));
                    number.as_ref().zip(float).is_some_and(|(check, float)| check.passes_number(float.to_bits()))
                        || text.as_ref().zip(value.as_str()).is_some_and(|(needle, text)| needle.is_in(text))
                };
                value.as_array().map_or_else(|| passes(value), |items| items.iter().any(passes))
            }
            Self::Word(needle) => {
                context.is_subject
                    && (context.outline().flag_names().iter().any(|name| needle.is_in(name))
                        || context.outline().marks(context.packet.duplicate).any(|mark| needle.is_in(mark)))
            }
        }
    }
}
