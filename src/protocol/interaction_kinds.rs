//! The kinds of interaction, compiled against a schema. They only describe; `analysis` links messages by them.
//!
//! `docs/interaction-kinds.md` is the manual of their files.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Code, Field, FieldId, FieldKind, Meaning, MessageView, Plan, Schema, TypeId, Value};
use crate::types::{Direction, Guid, Time, printable};

/// Every kind of interaction of one schema.
#[derive(Default)]
pub(crate) struct InteractionKinds {
    pub(crate) kinds: Vec<InteractionKind>,
    /// By [`TypeId::index`].
    pub(super) by_type: Vec<TypeUses>,
    /// Reads every field that a rule names. It is `None` only until the kinds are compiled.
    pub(super) plan: Option<Plan>,
}

/// What one type of message can be to an interaction. Bit n of a mask stands for kind n.
#[derive(Clone, Copy, Default)]
pub(crate) struct TypeUses {
    pub(crate) request_of: u64,
    pub(crate) step_of: u64,
    /// Whether nothing that was asked before it will be answered.
    pub(crate) interrupts: bool,
}

pub(crate) struct InteractionKind {
    pub(crate) name: Arc<str>,
    /// Its requests, then its own steps, then those that it includes.
    pub(crate) rules: Vec<Rule>,
    pub(super) requests: FxHashMap<TypeId, Vec<Pattern>>,
    pub(super) steps: FxHashMap<TypeId, Vec<Pattern>>,
    /// How many marks its rules know, [`Marks::ASKED`] included.
    pub(crate) mark_count: usize,
    /// How long the server's first step usually takes at most.
    pub(crate) answer_within: Time,
    /// The same for each later stage.
    pub(crate) end_within: Time,
    /// How long it is kept open for its next stage.
    pub(crate) waits: Time,
    /// What it means to a client that it never ends. `None` if the client does not wait.
    pub(crate) stuck: Option<String>,
    /// Whether the hooks of the target's animations are steps.
    pub(crate) has_hooks: bool,
    /// Whether a server answers alike whatever the target is.
    pub(crate) targets_are_alike: bool,
    /// Whether it answers by where the target is, and not by what it is.
    pub(crate) goes_by_place: bool,
    pub(crate) is_listed: bool,
    pub(crate) starts_with_login: bool,
}

/// A set of one kind's marks, by which an interaction remembers how far it has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Marks(pub(crate) u32);

impl Marks {
    /// The first mark, which every interaction has from its start.
    pub(crate) const ASKED: Self = Self(1);

    pub(crate) fn has(self, mark: usize) -> bool {
        self.0 >> mark & 1 != 0
    }
}

/// What a request or a step means.
pub(crate) struct Rule {
    pub(crate) is_request: bool,
    pub(crate) direction: Direction,
    /// Of a request. `{target}` and `{other}` stand for names.
    pub(crate) title: String,
    pub(crate) role: Role,
    pub(crate) effect: Option<Effect>,
    pub(crate) sets: Marks,
    /// The mark that must be set.
    pub(crate) after: Option<usize>,
    /// For how long after that mark the rule holds, even if the interaction has ended.
    pub(crate) within: Option<Time>,
    /// The marks that must not be set.
    pub(crate) before: Marks,
    /// How to name the message, if a client waits for it.
    pub(crate) awaited: Option<String>,
    /// In place of its kind's, while this message is the one awaited.
    pub(crate) stuck: Option<String>,
    /// Whether the message is a step of every interaction that it fits, and not of one.
    pub(crate) is_shared: bool,
    /// Tells it from other steps of the same type.
    pub(crate) label: Option<String>,
    /// Whether its fields depend more on the objects concerned than on the server.
    pub(crate) varies: bool,
    /// Whether it depends on those objects that it comes at all.
    pub(crate) is_optional: bool,
    /// Whether it tests for the target or the other object, which ties a message to one interaction.
    pub(crate) names_object: bool,
    pub(crate) names_player: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
pub(crate) enum Role {
    #[default]
    Step,
    /// The client waits no longer.
    End,
    /// An end that always means no.
    Refusal,
}

/// What a step shows to have come of the request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
pub(crate) enum Effect {
    Done,
    Opened,
    Closed,
    Unlocked,
    Arrived,
    Killed,
    Cancelled,
}

/// A rule, for one type of message.
pub(crate) struct Pattern {
    /// Its place among its kind's rules.
    pub(crate) rule: usize,
    pub(super) tests: Vec<Test>,
    pub(super) target: Option<ObjectSource>,
    pub(super) other: Option<ObjectSource>,
    pub(super) reason: Option<ReasonSource>,
}

/// The fields of one path. There are several where the cases of a switch repeat it.
pub(super) type FieldIds = SmallVec<[FieldId; 2]>;

pub(super) struct Test {
    pub(super) fields: FieldIds,
    pub(super) relation: Relation,
    pub(super) operands: Vec<Operand>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    IsSet,
    Is,
    IsNot,
    Has,
    Lacks,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    Number(u64),
    Target,
    Other,
    Player,
}

pub(super) enum ObjectSource {
    Player,
    Field(FieldIds),
}

pub(super) enum ReasonSource {
    Words(String),
    Field(FieldIds),
}

/// The objects of one interaction.
#[derive(Clone, Copy, Default)]
pub(crate) struct Parties {
    pub(crate) target: Option<Guid>,
    pub(crate) other: Option<Guid>,
    pub(crate) player: Option<Guid>,
}

/// The numbers of one message that rules ask about.
pub(crate) struct RuleFields {
    numbers: SmallVec<[(FieldId, u64); 8]>,
    /// The object that it is about, or that speaks.
    pub(crate) subject: Option<Guid>,
    pub(crate) is_whole: bool,
}

/// Whether a field names the object that its message is about.
pub(super) fn is_subject(field: &Field) -> bool {
    matches!(field.kind, FieldKind::Number(Meaning::Guid)) && matches!(field.path.as_str(), "guid" | "sender")
}

impl Schema {
    pub(crate) fn interaction_kinds(&self) -> &InteractionKinds {
        &self.interaction_kinds
    }
}

impl InteractionKinds {
    /// The newest version of their files' language.
    pub(crate) const VERSION: u32 = 1;

    #[inline]
    pub(crate) fn uses(&self, kind: TypeId) -> TypeUses {
        self.by_type[kind.index()]
    }

    /// The names of the kinds that are listed.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.kinds.iter().filter(|kind| kind.is_listed).map(|kind| &*kind.name)
    }

    /// Of a message that cannot be read to its end, it gives the fields before the fault.
    pub(crate) fn read(&self, message: &MessageView<'_>) -> RuleFields {
        let mut fields = RuleFields { numbers: SmallVec::new(), subject: None, is_whole: false };
        let Some(plan) = &self.plan else { return fields };
        let decoded = message.walk(plan, &mut |field: &Field, value: Value<'_>, _: Range<usize>| {
            if let Value::Number(number) = value {
                fields.numbers.push((field.id, number));
                if number != 0 && is_subject(field) {
                    fields.subject = Some(Guid(number as u32));
                }
            }
        });
        RuleFields { is_whole: decoded.error.is_none(), ..fields }
    }

    /// Why the server refuses, if the message says: the name of an error, or a text with its secrets masked.
    pub(crate) fn reason(&self, pattern: &Pattern, message: &MessageView<'_>) -> Option<String> {
        let ids = match pattern.reason.as_ref()? {
            ReasonSource::Words(words) => return Some(words.clone()),
            ReasonSource::Field(ids) => ids,
        };
        let mut reason = None;
        message.walk_masked(self.plan.as_ref()?, &mut |field: &Field, value: Value<'_>, _: Range<usize>| {
            reason = match (value, &field.kind) {
                _ if !ids.contains(&field.id) => return,
                (Value::Text(text), _) => Some(printable(text.decode().trim()).into_owned()),
                (Value::Number(code @ 1..), FieldKind::Number(Meaning::Enum(names))) if names.name(code).is_some() => {
                    names.name(code).map(str::to_owned)
                }
                (Value::Number(code @ 1..), _) => Some(format!("error 0x{code:X}")),
                _ => None,
            };
        });
        reason.filter(|reason| !reason.is_empty())
    }
}

impl InteractionKind {
    pub(crate) fn requests(&self, kind: TypeId) -> &[Pattern] {
        self.requests.get(&kind).map_or(&[], Vec::as_slice)
    }

    /// In the order of their rules.
    pub(crate) fn steps(&self, kind: TypeId) -> &[Pattern] {
        self.steps.get(&kind).map_or(&[], Vec::as_slice)
    }
}

impl RuleFields {
    fn of<'a>(&'a self, ids: &'a FieldIds) -> impl Iterator<Item = u64> + 'a {
        self.numbers.iter().filter(|(id, _)| ids.contains(id)).map(|&(_, number)| number)
    }
}

impl Pattern {
    pub(crate) fn fits(&self, fields: &RuleFields, parties: Parties) -> bool {
        self.tests.iter().all(|test| test.holds(fields, parties))
    }

    /// The parties, with those that the message names.
    pub(crate) fn bind(&self, fields: &RuleFields, parties: Parties) -> Parties {
        let object = |source: &Option<ObjectSource>| match source.as_ref()? {
            ObjectSource::Player => parties.player,
            ObjectSource::Field(ids) => fields.of(ids).find(|&guid| guid != 0).map(|guid| Guid(guid as u32)),
        };
        let target = object(&self.target).or(parties.target);
        let other = object(&self.other).or(parties.other);
        Parties { target, other, ..parties }
    }
}

impl Test {
    fn holds(&self, fields: &RuleFields, parties: Parties) -> bool {
        let wanted = || {
            self.operands.iter().filter_map(|operand| match operand {
                Operand::Number(number) => Some(*number),
                Operand::Target => Some(parties.target?.0.into()),
                Operand::Other => Some(parties.other?.0.into()),
                Operand::Player => Some(parties.player?.0.into()),
            })
        };
        let mut values = fields.of(&self.fields);
        match self.relation {
            Relation::IsSet => values.any(|value| value != 0),
            Relation::Is => values.any(|value| wanted().any(|it| it == value)),
            Relation::IsNot => !values.any(|value| wanted().any(|it| it == value)),
            Relation::Has => values.any(|value| wanted().any(|bits| value & bits != 0)),
            Relation::Lacks => values.any(|value| wanted().all(|bits| value & bits == 0)),
        }
    }
}

impl MessageView<'_> {
    /// The number of a game event or action, which counts those of its direction. It comes just before their code.
    #[inline]
    pub(crate) fn counter(&self) -> Option<u32> {
        let (Code::Event(_) | Code::Action(_)) = self.code else { return None };
        Some(u32::from_le_bytes(*self.bytes.get(self.code.header_size() - 8..)?.first_chunk()?))
    }
}
