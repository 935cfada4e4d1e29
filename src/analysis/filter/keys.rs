//! The keys that a filter can test, and what each test compiles to.

use super::FilterError;
use super::check::{Check, Needle, Operator, boolean, id};
use super::expression::{EntityFact, Expression, Moment, Quantity};
use super::fields::{self, FieldTest, NamedField, NamedFields, PathMatching};
use super::packets::{PACKET_KEYS, PacketKey, PacketTest, is_section_key};
use super::tokens::{Kind, Token};
use crate::protocol::{Field, FieldKind, Meaning, MessageType, Plan, Schema};
use crate::types::{Direction, Time, TimeSpec, suggestion};
use crate::world::Description;

pub(super) const FIELDS: &str = "fields.";
/// The name of every type that the schema lacks.
pub(super) const UNKNOWN: &str = "Unknown";

#[derive(Clone, Copy)]
pub(super) enum Key {
    Type,
    Direction,
    Time,
    Error,
    Number(Quantity),
    Entity,
    EntityName,
    /// How to read the number, and the path of the field in CreateObject that names its values.
    EntityNumber(fn(&Description) -> Option<u32>, &'static str),
}

pub(super) const KEYS: [(&str, Key); 18] = [
    ("type", Key::Type),
    ("entity", Key::Entity),
    ("entity.name", Key::EntityName),
    ("entity.flags", Key::EntityNumber(|it| Some(it.flags.0), "description.description_flags")),
    ("entity.item_type", Key::EntityNumber(|it| Some(it.item_type.0), "description.item_type")),
    ("entity.wcid", Key::EntityNumber(|it| Some(it.wcid), "description.wcid")),
    ("entity.setup", Key::EntityNumber(|it| Some(it.setup?.0), "physics.setup")),
    ("entity.motion_table", Key::EntityNumber(|it| Some(it.motion_table?.0), "physics.motion_table")),
    ("direction", Key::Direction),
    ("time", Key::Time),
    ("frame", Key::Number(Quantity::Frame)),
    ("index", Key::Number(Quantity::Index)),
    ("session", Key::Number(Quantity::Session)),
    ("opcode", Key::Number(Quantity::Opcode)),
    ("subtype", Key::Number(Quantity::Subtype)),
    ("size", Key::Number(Quantity::Size)),
    ("unread", Key::Number(Quantity::Unread)),
    ("error", Key::Error),
];

pub(super) fn key_named(word: &str) -> Option<Key> {
    KEYS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, key)| *key)
}

/// What follows `fields.`, if the word starts so.
pub(super) fn field_path(word: &str) -> Option<&str> {
    word.split_at_checked(FIELDS.len()).filter(|(head, _)| head.eq_ignore_ascii_case(FIELDS)).map(|(_, path)| path)
}

/// How a number of CreateObject is written.
pub(super) fn creation_meaning<'a>(schema: &'a Schema, path: &str) -> &'a Meaning {
    let fields = schema.type_named(Direction::ToClient, "CreateObject").map_or(&[][..], |kind| schema.fields_of(kind));
    match fields.iter().find(|field| field.path == path).map(|field| &field.kind) {
        Some(FieldKind::Number(meaning)) => meaning,
        _ => &Meaning::Hex,
    }
}

/// What a filter needs besides the message.
#[derive(Default)]
pub(super) struct Needs {
    pub(super) clocks: Vec<TimeSpec>,
    pub(super) entities: bool,
    pub(super) packets: bool,
}

/// What a filter can ask about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Messages,
    /// Messages, and packets too.
    Packets,
}

pub(super) struct Compiler<'a> {
    pub(super) schema: &'a Schema,
    pub(super) path_matching: PathMatching,
    pub(super) reach: Reach,
    pub(super) needs: Needs,
}

type Compiled = Result<Expression, FilterError>;

impl<'a> Compiler<'a> {
    /// A word with no comparison: a test of presence, or a search.
    pub(super) fn bare_word(&mut self, word: &Token) -> Compiled {
        if word.kind == Kind::Quoted {
            return Ok(self.search(&word.text));
        }
        if let Some(named) = self.fields(word)? {
            let checks = named.iter().map(|named| (named, Check::Present));
            return Ok(Expression::Fields(FieldTest::of_named(self.schema, checks)));
        }
        // Any other key of packets, such as `flags`, is searched for when it stands alone.
        if is_section_key(&word.text)
            && let Some(PacketKey::Section(section, field)) = self.packet_key(word)?
        {
            return Ok(Expression::Packet(PacketTest::Section(section, field)));
        }
        match key_named(&word.text) {
            Some(Key::Error) => Ok(Expression::Error(Needle::anywhere(""))),
            Some(Key::Number(Quantity::Unread)) => {
                Ok(Expression::Number(Quantity::Unread, Check::Unsigned(Operator::Greater, 0)))
            }
            Some(_) => {
                let text = format!("{0} needs a comparison; to search for the word, write \"{0}\"", word.text);
                Err(FilterError::new(&word.range, text))
            }
            None if word.text.to_ascii_lowercase().starts_with("entity.") => Err(self.unknown_key(word)),
            None => Ok(self.search(&word.text)),
        }
    }

    /// `!=` and `not in`. As in Wireshark, a field must be there to differ.
    pub(super) fn exclusion(&mut self, key: &Token, values: &[Token]) -> Compiled {
        let differs = self.comparison(key, Operator::Equal, values)?.negated();
        let must_be_there = field_path(&key.text).is_some() || is_section_key(&key.text);
        Ok(if must_be_there { Expression::All(vec![self.bare_word(key)?, differs]) } else { differs })
    }

    /// Holds if the comparison with any of the values does.
    pub(super) fn comparison(&mut self, key: &Token, operator: Operator, values: &[Token]) -> Compiled {
        if let Some(named) = self.fields(key)? {
            let checks = each(values, |value| field_checks(&named, operator, &value.text))?;
            return Ok(Expression::Fields(FieldTest::of_named(self.schema, checks.into_iter().flatten())));
        }
        let any = |tests: Result<Vec<Expression>, FilterError>| tests.map(Expression::Any);
        if let Some(packet_key) = self.packet_key(key)? {
            return any(each(values, |value| packet_key.compare(operator, &value.text).map(Expression::Packet)));
        }
        match key_named(&key.text).ok_or_else(|| self.unknown_key(key))? {
            Key::Type => any(each(values, |value| self.of_type(operator, &value.text))),
            Key::Direction => any(each(values, |value| direction(operator, &value.text))),
            Key::Time => any(each(values, |value| self.time(operator, &value.text))),
            Key::Error => any(each(values, |value| decode_error(operator, &value.text))),
            Key::Number(quantity) => any(each(values, |value| {
                Ok(Expression::Number(quantity, Check::number(&Meaning::Unsigned, operator, &value.text)?))
            })),
            Key::Entity => self.entity(operator, values),
            Key::EntityName => self.named(operator, values),
            Key::EntityNumber(read, path) => {
                let meaning = creation_meaning(self.schema, path);
                let fact = |value: &Token| Ok(EntityFact::Number(read, Check::number(meaning, operator, &value.text)?));
                Ok(self.facts(each(values, fact)?))
            }
        }
    }

    fn fields(&self, key: &Token) -> Result<Option<NamedFields<'a>>, FilterError> {
        let find = |path| {
            fields::find(self.schema, path, self.path_matching).map_err(|text| FilterError::new(&key.range, text))
        };
        field_path(&key.text).map(find).transpose()
    }

    fn packet_key(&mut self, key: &Token) -> Result<Option<PacketKey>, FilterError> {
        let word = &key.text;
        let found = PacketKey::named(word).map_err(|text| FilterError::new(&key.range, text))?;
        if found.is_some() && self.reach == Reach::Messages {
            let is_field = fields::find(self.schema, word, self.path_matching).is_ok();
            let guess = if is_field { format!("; did you mean {FIELDS}{word}?") } else { String::new() };
            let text = format!("{word} is a key of packets, for `acreplay packets` and the window{guess}");
            return Err(FilterError::new(&key.range, text));
        }
        self.needs.packets |= found.is_some();
        Ok(found)
    }

    fn unknown_key(&self, key: &Token) -> FilterError {
        let word = &key.text;
        let of_packets = PACKET_KEYS.iter().map(|(name, _)| *name).filter(|_| self.reach == Reach::Packets);
        let hint = match suggestion(word, KEYS.iter().map(|(name, _)| *name).chain(of_packets)) {
            guess if !guess.is_empty() => guess,
            _ if fields::find(self.schema, word, self.path_matching).is_ok() => {
                format!("; did you mean {FIELDS}{word}?")
            }
            _ => "; compare type, entity, entity.name, time, fields.PATH or another key".to_owned(),
        };
        FilterError::new(&key.range, format!("there is no key {word}{hint}"))
    }

    /// Searches type names, texts, entity names, findings and the flags of packets. A number is also compared with ids and codes.
    fn search(&mut self, text: &str) -> Expression {
        let needle = Needle::anywhere(text);
        let number = id(text).map(|id| Check::Unsigned(Operator::Equal, id.into()));
        let check = |field: &Field| match &field.kind {
            FieldKind::Text => Some(Check::Text(needle.clone())),
            FieldKind::Number(Meaning::Guid | Meaning::DatId | Meaning::Cell | Meaning::Hex) => number.clone(),
            FieldKind::Number(Meaning::Unsigned) if ["wcid", "spell"].contains(&field.name()) => number.clone(),
            _ => None,
        };
        let checks = self.schema.fields().iter().filter_map(|field| Some((field.id, check(field)?)));
        // Every retail name starts with a broad word such as Item, so a retail name must match in full.
        let mut places = vec![
            Expression::Type(
                self.table(|kind| needle.is_in(&kind.name) || kind.is_called(text), needle.is_in(UNKNOWN)),
            ),
            Expression::Fields(FieldTest::new(self.schema, checks)),
            self.facts(vec![EntityFact::Name(needle.clone())]),
            Expression::Packet(PacketTest::Word(needle.clone())),
            Expression::FindingText(needle),
        ];
        for quantity in [Quantity::Opcode, Quantity::Subtype] {
            places.extend(number.clone().map(|check| Expression::Number(quantity, check)));
        }
        Expression::Any(places)
    }

    fn table(&self, known: impl Fn(&MessageType) -> bool, unknown: bool) -> Vec<bool> {
        self.schema.types().iter().map(known).chain([unknown]).collect()
    }

    fn of_type(&self, operator: Operator, word: &str) -> Result<Expression, String> {
        let needle = Needle::new(operator, word).map_err(|_| "compare type with ==, !=, in or contains")?;
        let code = id(word);
        let fits = |kind: &MessageType| {
            names(kind).any(|name| needle.is_in(name)) || code == kind.code.subtype().or(Some(kind.code.opcode()))
        };
        let table = self.table(fits, needle.is_in(UNKNOWN));
        if table.contains(&true) {
            return Ok(Expression::Type(table));
        }
        Err(format!("there is no message type {word}{}", suggestion(word, self.schema.types().iter().flat_map(names))))
    }

    fn time(&mut self, operator: Operator, word: &str) -> Result<Expression, String> {
        let operator = operator.for_numbers()?;
        let count = |quantity, number: u32| Expression::Number(quantity, Check::Unsigned(operator, number.into()));
        let moment = match word.parse().map_err(|why| format!("{word} is {why}"))? {
            TimeSpec::Frame(frame) => return Ok(count(Quantity::Frame, frame)),
            TimeSpec::Message(id) => return Ok(count(Quantity::Index, id.0)),
            TimeSpec::Elapsed(time) => Moment::Elapsed(time),
            clock => {
                self.needs.clocks.push(clock);
                Moment::Clock(self.needs.clocks.len() - 1)
            }
        };
        // A time that is copied from a list, which rounds, must find its message.
        let decimals = word.rsplit_once('.').map_or(0, |(_, tail)| tail.bytes().take_while(u8::is_ascii_digit).count());
        Ok(Expression::Time(operator, moment, Time(10_i64.pow(9 - decimals.clamp(3, 9) as u32) / 2)))
    }

    /// By guid, or by name for a value that is no number. `player` is also the session's own player.
    fn entity(&mut self, operator: Operator, values: &[Token]) -> Compiled {
        let is_number = |value: &Token| {
            id(&value.text).is_some()
                || value.kind == Kind::Word && value.text.starts_with(|c: char| c.is_ascii_digit())
        };
        let (guids, names): (Vec<_>, Vec<_>) = values.iter().cloned().partition(is_number);
        let checks = each(&guids, |value| Check::number(&Meaning::Guid, operator, &value.text))?;
        let fields = self.schema.fields().iter().filter(|field| is_guid(field));
        let checks = fields.flat_map(|field| checks.iter().map(|check| (field.id, check.clone())));
        let mut tests = vec![Expression::Fields(FieldTest::new(self.schema, checks))];
        if !names.is_empty() {
            tests.push(self.named(operator, &names)?);
        }
        if operator == Operator::Equal && names.iter().any(|name| name.text.eq_ignore_ascii_case("player")) {
            tests.push(self.facts(vec![EntityFact::OwnPlayer]));
        }
        Ok(Expression::Any(tests))
    }

    fn named(&mut self, operator: Operator, values: &[Token]) -> Compiled {
        Ok(self.facts(each(values, |value| Needle::new(operator, &value.text).map(EntityFact::Name))?))
    }

    fn facts(&mut self, facts: Vec<EntityFact>) -> Expression {
        self.needs.entities = true;
        Expression::Entity(Plan::new(self.schema, crate::analysis::summary::is_mention), facts)
    }
}

fn is_guid(field: &Field) -> bool {
    matches!(field.kind, FieldKind::Number(Meaning::Guid))
}

pub(super) fn names(kind: &MessageType) -> impl Iterator<Item = &str> {
    std::iter::once(&kind.name).chain(&kind.aliases).map(String::as_str)
}

/// Reads each value, and points an error's sentence at its value.
fn each<T>(values: &[Token], mut read: impl FnMut(&Token) -> Result<T, String>) -> Result<Vec<T>, FilterError> {
    values.iter().map(|value| read(value).map_err(|text| FilterError::new(&value.range, text))).collect()
}

/// One path can be of different kinds in different types. A value must suit one of them.
fn field_checks<'a>(
    named: &'a NamedFields<'a>,
    operator: Operator,
    word: &str,
) -> Result<Vec<(&'a NamedField<'a>, Check)>, String> {
    let mut checks = Vec::new();
    let mut complaints = Vec::new();
    for named @ &NamedField { field, component, .. } in named {
        let check = match component {
            Some(index) => Check::component(index, operator, word),
            None => Check::new(&field.kind, operator, word),
        };
        match check {
            Ok(check) => checks.push((named, check)),
            Err(complaint) => complaints.push(complaint),
        }
    }
    // Best is a complaint with a guess, then one about the value rather than the operator.
    let best = complaints.into_iter().min_by_key(|complaint| (!complaint.ends_with('?'), !complaint.contains(word)));
    best.filter(|_| checks.is_empty()).map_or(Ok(checks), Err)
}

fn direction(operator: Operator, word: &str) -> Result<Expression, String> {
    let named =
        [Direction::ToServer, Direction::ToClient].into_iter().find(|it| it.as_str().eq_ignore_ascii_case(word));
    let direction = named.filter(|_| operator == Operator::Equal);
    direction.map(Expression::Direction).ok_or_else(|| "direction is == c2s or == s2c".to_owned())
}

fn decode_error(operator: Operator, word: &str) -> Result<Expression, String> {
    let any = Expression::Error(Needle::anywhere(""));
    match (operator, boolean(word).or(word.eq_ignore_ascii_case("null").then_some(false))) {
        (Operator::Equal, Some(true)) => Ok(any),
        (Operator::Equal, Some(false)) => Ok(any.negated()),
        _ => Needle::new(operator, word).map(Expression::Error),
    }
}
