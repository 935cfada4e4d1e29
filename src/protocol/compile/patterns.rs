//! One rule of an interaction kind, resolved for one type of message.

use super::kind_syntax::RuleSyntax;
use super::syntax::{Quoted, Span};
use super::{Checked, mistake};
use crate::protocol::interaction_kinds::{FieldIds, ObjectSource, Operand, ReasonSource, Relation, Test};
use crate::protocol::{Field, FieldId, FieldKind, Meaning, MessageType, Pattern, Schema};
use crate::types::{Direction, printable, suggestion};

/// `is not` comes first, as it starts with `is`.
const RELATIONS: [(&str, Relation); 4] =
    [(" is not ", Relation::IsNot), (" is ", Relation::Is), (" has ", Relation::Has), (" lacks ", Relation::Lacks)];

/// The types that some words name. Unless `is_strict`, those that the schema lacks are left out.
pub(super) fn types_named<'a>(
    schema: &'a Schema,
    direction: Direction,
    names: Span<'_>,
    is_strict: bool,
) -> Checked<Vec<&'a MessageType>> {
    let mut types: Vec<&MessageType> = Vec::new();
    for name in names.words() {
        match schema.type_named(direction, name.text) {
            Some(kind) if types.iter().all(|known| known.id != kind.id) => types.push(kind),
            None if is_strict => {
                let known = schema.types().iter().filter(|kind| kind.code.direction() == direction);
                let hint = suggestion(name.text, known.map(|kind| kind.name.as_str()));
                let sender = if direction == Direction::ToServer { "client" } else { "server" };
                return mistake(name, format!("the {sender} has no message {name}{hint}"));
            }
            _ => {}
        }
    }
    Ok(types)
}

pub(super) fn pattern(schema: &Schema, kind: &MessageType, syntax: &RuleSyntax, rule: usize) -> Checked<Pattern> {
    let fields = TypeFields { name: &kind.name, all: schema.fields_of(kind) };
    Ok(Pattern {
        rule,
        tests: syntax.when.iter().map(|test| fields.test(test.span())).collect::<Checked<_>>()?,
        target: syntax.target.as_ref().map(|source| fields.object(source)).transpose()?,
        other: syntax.other.as_ref().map(|source| fields.object(source)).transpose()?,
        reason: syntax.reason.as_ref().map(|source| fields.reason(source.span())).transpose()?,
    })
}

struct TypeFields<'a> {
    name: &'a str,
    all: &'a [Field],
}

impl TypeFields<'_> {
    /// The numbers and texts that have a path, and the kind of the first.
    fn find(&self, path: Span<'_>) -> Checked<(FieldIds, &FieldKind)> {
        let is_value = |field: &&Field| matches!(field.kind, FieldKind::Number(_) | FieldKind::Text);
        let found = || self.all.iter().filter(|field| field.path == path.text).filter(is_value);
        match found().next() {
            Some(first) => Ok((found().map(|field| field.id).collect(), &first.kind)),
            None => mistake(path, format!("{} has no number or text {path}", self.name)),
        }
    }

    fn test(&self, text: Span<'_>) -> Checked<Test> {
        let split = RELATIONS.iter().find_map(|&(word, relation)| {
            let (path, values) = text.split(word);
            Some((path, relation, Some(values?)))
        });
        let (path, relation, values) = split.unwrap_or((text, Relation::IsSet, None));
        let (fields, FieldKind::Number(meaning)) = self.find(path)? else {
            return mistake(path, format!("{path} is a text, and only numbers can be tested"));
        };
        let operands = values.into_iter().flat_map(Span::alternatives).map(|value| operand(meaning, path, value));
        Ok(Test { fields, relation, operands: operands.collect::<Checked<_>>()? })
    }

    fn object(&self, source: &Quoted) -> Checked<ObjectSource> {
        let path = source.span();
        if path.text == "player" {
            return Ok(ObjectSource::Player);
        }
        match self.find(path)? {
            (ids, FieldKind::Number(Meaning::Guid)) => Ok(ObjectSource::Field(ids)),
            _ => mistake(path, format!("{path} of {} is no guid", self.name)),
        }
    }

    fn reason(&self, source: Span<'_>) -> Checked<ReasonSource> {
        match source.text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            Some(text) => Ok(ReasonSource::Field(self.find(Span { text, ..source })?.0)),
            None => Ok(ReasonSource::Words(printable(source.text).into_owned())),
        }
    }
}

fn operand(meaning: &Meaning, path: Span<'_>, value: Span<'_>) -> Checked<Operand> {
    match (meaning, value.text) {
        (Meaning::Guid, "target") => Ok(Operand::Target),
        (Meaning::Guid, "other") => Ok(Operand::Other),
        (Meaning::Guid, "player") => Ok(Operand::Player),
        _ => match meaning.bits_of(value.text) {
            Some(bits) => Ok(Operand::Number(bits)),
            None => mistake(value, format!("{value} is no value of {path}")),
        },
    }
}

impl Pattern {
    /// Every field that it reads.
    pub(super) fn fields(&self) -> impl Iterator<Item = FieldId> {
        let objects = [&self.target, &self.other].into_iter().filter_map(|source| match source {
            Some(ObjectSource::Field(ids)) => Some(ids),
            _ => None,
        });
        let reason = if let Some(ReasonSource::Field(ids)) = &self.reason { Some(ids) } else { None };
        self.tests.iter().map(|test| &test.fields).chain(objects).chain(reason).flatten().copied()
    }

    /// Whether a test requires a field to name this object.
    pub(super) fn asks_for(&self, object: Operand) -> bool {
        self.tests.iter().any(|test| test.relation == Relation::Is && test.operands.contains(&object))
    }
}
