//! A filter with every name resolved, and its answer for one message, packet or finding.

use std::ops::Range;

use super::check::{Check, Needle, Operator};
use super::fields::FieldTest;
use super::packets::{PacketContext, PacketTest};
use crate::protocol::{Field, MessageView, Plan, Value};
use crate::types::{Direction, Finding, Guid, MessageId, SessionId, Time};
use crate::world::Description;

pub(super) enum Expression {
    All(Vec<Expression>),
    Any(Vec<Expression>),
    Not(Box<Expression>),
    /// The answer for each type; the last is for unknown types.
    Type(Vec<bool>),
    Direction(Direction),
    Number(Quantity, Check),
    /// The last value is the slack that `==` allows either way.
    Time(Operator, Moment, Time),
    /// A decode error, with this in its sentence.
    Error(Needle),
    Fields(FieldTest),
    /// Holds if any fact is true of any entity whose guid the plan reads.
    Entity(Plan, Vec<EntityFact>),
    /// Searches the kind and the sentence of a finding.
    FindingText(Needle),
    Packet(PacketTest),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quantity {
    Opcode,
    Subtype,
    Frame,
    Index,
    Session,
    Size,
    Unread,
}

#[derive(Clone, Copy)]
pub(super) enum Moment {
    Elapsed(Time),
    /// One of the filter's wall-clock times.
    Clock(usize),
}

pub(super) enum EntityFact {
    OwnPlayer,
    Name(Needle),
    Number(fn(&Description) -> Option<u32>, Check),
}

/// Gives what an entity was at the time in question.
pub(super) type Describe<'a> = &'a dyn Fn(Guid) -> Option<&'a Description>;

/// What a filter is asked about: a message, a packet or a finding, with those of the others that belong to it.
pub(super) struct Subject<'a> {
    pub(super) time: Time,
    pub(super) frame: u32,
    pub(super) session: Option<SessionId>,
    pub(super) content: Option<Content<'a>>,
    pub(super) finding: Option<&'a Finding>,
    pub(super) packet: Option<&'a PacketContext<'a>>,
    /// The session's own player.
    pub(super) player: Option<Guid>,
    pub(super) clocks: &'a [Time],
    pub(super) describe: Describe<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct Content<'a> {
    pub(super) id: MessageId,
    /// The index of its type in the tables by type.
    pub(super) type_index: usize,
    pub(super) size: usize,
    pub(super) whole: MessageView<'a>,
    /// The same with its secrets masked, unless the filter may see them.
    pub(super) masked_message: MessageView<'a>,
}

impl Expression {
    pub(super) fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// The answer for every message of a type, if they all have the same.
    pub(super) fn for_type(&self, type_index: usize) -> Option<bool> {
        let decide = |parts: &[Self], decisive: bool| {
            let answers: Vec<_> = parts.iter().map(|part| part.for_type(type_index)).collect();
            [Some(decisive), None].into_iter().find(|answer| answers.contains(answer)).unwrap_or(Some(!decisive))
        };
        match self {
            Self::All(parts) => decide(parts, false),
            Self::Any(parts) => decide(parts, true),
            Self::Not(inner) => inner.for_type(type_index).map(|answer| !answer),
            Self::Type(table) => Some(table[type_index]),
            Self::Fields(test) if !test.concerns(type_index) => Some(false),
            _ => None,
        }
    }

    pub(super) fn holds(&self, subject: &Subject<'_>) -> bool {
        match (self, &subject.content) {
            (Self::All(parts), _) => parts.iter().all(|part| part.holds(subject)),
            (Self::Any(parts), _) => parts.iter().any(|part| part.holds(subject)),
            (Self::Not(inner), _) => !inner.holds(subject),
            (Self::Number(quantity, check), _) => subject.number(*quantity).is_some_and(|it| check.passes_number(it)),
            (&Self::Time(operator, moment, slack), _) => subject.is_at(operator, moment, slack),
            (Self::FindingText(needle), _) => {
                subject.finding.is_some_and(|it| needle.is_in(it.kind.as_str()) || needle.is_in(&it.text))
            }
            (Self::Packet(test), _) => subject.packet.is_some_and(|packet| test.holds(packet)),
            (Self::Direction(direction), None) => subject.packet.is_some_and(|it| it.packet.direction == *direction),
            (_, None) => false,
            (Self::Type(table), Some(content)) => table[content.type_index],
            (Self::Direction(direction), Some(content)) => content.whole.code.direction() == *direction,
            (Self::Error(needle), Some(content)) => {
                content.whole.validate().error.is_some_and(|error| needle.is_in(&error.to_string()))
            }
            (Self::Fields(test), Some(content)) => {
                test.concerns(content.type_index) && test.passes(&content.masked_message)
            }
            (Self::Entity(plan, facts), Some(content)) => {
                let mut found = false;
                content.masked_message.walk(plan, &mut |_: &Field, value: Value<'_>, _: Range<usize>| {
                    if let (false, Value::Number(guid)) = (found, value) {
                        let guid = Guid(guid as u32);
                        let description = (subject.describe)(guid);
                        found = facts.iter().any(|fact| fact.holds(description, subject.player == Some(guid)));
                    }
                });
                found
            }
        }
    }
}

impl EntityFact {
    fn holds(&self, description: Option<&Description>, is_own_player: bool) -> bool {
        match self {
            Self::OwnPlayer => is_own_player,
            Self::Name(needle) => description.is_some_and(|it| needle.is_in(&it.name)),
            Self::Number(read, check) => {
                description.and_then(read).is_some_and(|number| check.passes_number(number.into()))
            }
        }
    }
}

impl Subject<'_> {
    fn number(&self, quantity: Quantity) -> Option<u64> {
        let content = self.content.as_ref();
        Some(match quantity {
            Quantity::Frame => self.frame.into(),
            Quantity::Session => self.session?.0.into(),
            Quantity::Index => content?.id.0.into(),
            Quantity::Opcode => content?.whole.code.opcode().into(),
            Quantity::Subtype => content?.whole.code.subtype()?.into(),
            Quantity::Size => match self.packet.filter(|it| it.is_subject) {
                Some(context) => context.packet.bytes.len() as u64,
                None => content?.size as u64,
            },
            Quantity::Unread => content?.whole.validate().unread as u64,
        })
    }

    fn is_at(&self, operator: Operator, moment: Moment, slack: Time) -> bool {
        let wanted = match moment {
            Moment::Elapsed(time) => time,
            Moment::Clock(index) => self.clocks[index],
        };
        match operator {
            Operator::Equal => (wanted - slack..=wanted + slack).contains(&self.time),
            _ => operator.accepts(self.time.cmp(&wanted)),
        }
    }
}
