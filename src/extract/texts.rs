//! Lists the texts of a message, each with what its field and the guids beside it say about it.

use std::ops::Range;

use crate::protocol::{
    Decoded, Field, FieldKind, Meaning, MessageType, MessageView, Plan, Privacy, Schema, Text, Value,
};
use crate::types::{DescriptionFlags, Guid};

/// What a text is, as far as its own message tells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TextRole {
    /// The name of an account or a player.
    Person,
    /// The name in the description of an object, which may be a player.
    Object { guid: Guid, is_flagged_a_player: bool, has_owner: bool },
    /// The name of a kind of item, such as a plural or a currency.
    Item,
    /// The name of a player or of anything else, with its guid if the message has that.
    Name(Option<Guid>),
    /// What a player may have written. It is a creature's if the message's sender is one.
    Chat,
    /// The gap in an error's sentence: a channel, or more often a player.
    ErrorGap { is_channel: bool },
    /// Any other text.
    Notice,
}

pub(super) struct FoundText<'a> {
    pub(super) role: TextRole,
    pub(super) text: Text<'a>,
    /// With the text's length and padding.
    pub(super) range: Range<usize>,
}

/// The parts of a message that can hold text.
#[derive(Default)]
pub(super) struct Texts<'a> {
    pub(super) found: Vec<FoundText<'a>>,
    /// The place in `found` of the sender's name.
    pub(super) sender: Option<usize>,
    /// Fields of plain bytes.
    pub(super) opaque: Vec<Range<usize>>,
    /// The end of the last field that was read.
    pub(super) read_to: usize,
    pub(super) decoded: Decoded,
}

/// Reads the texts of one schema's messages.
pub(super) struct TextReader<'s> {
    pub(super) schema: &'s Schema,
    plan: Plan,
}

impl<'s> TextReader<'s> {
    pub(super) fn new(schema: &'s Schema) -> Self {
        Self { schema, plan: Plan::new(schema, |_| true) }
    }

    pub(super) fn has_text(&self, kind: &MessageType) -> bool {
        self.schema.fields_of(kind).iter().any(|field| matches!(field.kind, FieldKind::Text))
    }

    pub(super) fn read<'a>(&self, message: &MessageView<'a>) -> Texts<'a> {
        let mut values = Vec::new();
        let decoded = message.walk(&self.plan, &mut |field: &Field, value: Value<'a>, range: Range<usize>| {
            values.push((&self.schema.fields()[field.id.index()], value, range));
        });
        let read_to = values.last().map_or(0, |(.., range)| range.end);
        let mut texts = Texts { read_to, decoded, ..Texts::default() };
        for (place, (field, value, range)) in values.iter().enumerate() {
            match *value {
                Value::Text(text) => {
                    if field.path == "sender_name" {
                        texts.sender = Some(texts.found.len());
                    }
                    let role = Neighbours { before: &values[..place], after: &values[place + 1..] }.role(field);
                    texts.found.push(FoundText { role, text, range: range.clone() });
                }
                Value::Bytes(_) => texts.opaque.push(range.clone()),
                Value::Number(_) | Value::Vector(_) | Value::Rotation(_) => {}
            }
        }
        texts
    }
}

type ReadField<'a> = (&'a Field, Value<'a>, Range<usize>);

/// The fields around a text.
struct Neighbours<'a> {
    before: &'a [ReadField<'a>],
    after: &'a [ReadField<'a>],
}

impl Neighbours<'_> {
    fn role(&self, field: &Field) -> TextRole {
        let is_item = matches!(field.name(), "plural_name" | "currency_name");
        match field.privacy {
            Some(Privacy::Account | Privacy::Player) => TextRole::Person,
            Some(Privacy::Chat) => TextRole::Chat,
            Some(Privacy::Name) => self.role_of_name(field),
            None if is_item || matches!(&*field.path, "price.name" | "rent.name") => TextRole::Item,
            None => TextRole::Notice,
        }
    }

    fn role_of_name(&self, field: &Field) -> TextRole {
        if let Some(holder) = field.path.strip_suffix("description.name") {
            let description = || self.after.iter().take_while(|(other, ..)| other.path != field.path);
            let number = |name: &str| description().find(|(other, ..)| other.name() == name).and_then(number);
            let flags = DescriptionFlags(number("description_flags").unwrap_or(0));
            return TextRole::Object {
                guid: self.guid(&format!("{holder}guid")).unwrap_or(Guid(0)),
                is_flagged_a_player: flags.contains(DescriptionFlags::PLAYER),
                has_owner: ["pet_owner", "house_owner"].into_iter().any(|name| number(name).is_some_and(|it| it != 0)),
            };
        }
        if let Some(error) = self.name_before("error") {
            return TextRole::ErrorGap { is_channel: error.ends_with("Channel") };
        }
        if field.name() != "value" {
            return TextRole::Name(field.path.strip_suffix("_name").and_then(|path| self.guid(path)));
        }
        match self.name_before("key").unwrap_or_default() {
            // A property with no guid is the own player's.
            "Name" => self.guid("guid").map_or(TextRole::Person, |guid| TextRole::Name(Some(guid))),
            "PluralName" => TextRole::Item,
            "DisplayName" | "VendorsName" => TextRole::Name(None),
            "AllegianceName" | "TownName" | "GearPlatingName" | "Inscription" | "Fellowship" | "Afk" => TextRole::Chat,
            key if key.ends_with("Name") || key.ends_with("Account") => TextRole::Person,
            _ => TextRole::Notice,
        }
    }

    /// The nearest guid of this path, looking back first.
    fn guid(&self, path: &str) -> Option<Guid> {
        self.before.iter().rev().chain(self.after).find(|(field, ..)| field.path == path).and_then(number).map(Guid)
    }

    /// The name of the value of the nearest enum before the text that is called so.
    fn name_before(&self, name: &str) -> Option<&str> {
        // A public property has its guid between its key and its value.
        let read = self.before.iter().rev().take(2).find(|(field, ..)| field.name() == name)?;
        match &read.0.kind {
            FieldKind::Number(Meaning::Enum(names)) => Some(names.name(number(read)?.into()).unwrap_or_default()),
            _ => None,
        }
    }
}

fn number((_, value, _): &ReadField<'_>) -> Option<u32> {
    match *value {
        Value::Number(raw) => Some(raw as u32),
        _ => None,
    }
}
