//! Files of interaction kinds → [`InteractionKinds`], with every message, field and value found in the schema.

use rustc_hash::FxHashMap;

use super::kind_syntax::{KindSyntax, KindsFile, RuleSyntax, Sender};
use super::patterns::{pattern, types_named};
use super::syntax::{Quoted, Span};
use super::{Checked, Rank, SchemaSource, mistake};
use crate::protocol::interaction_kinds::{Operand, TypeUses, is_subject};
use crate::protocol::{InteractionKind, InteractionKinds, Marks, Plan, Role, Rule, Schema};
use crate::types::{Direction, Time, printable, suggestion};

/// A set of kinds is the bits of a `u64`, and a set of marks those of a `u32`.
const MOST_KINDS: usize = 64;
const MOST_MARKS: usize = 32;
const MOST_RULES: usize = 64;
const MOST_TESTS: usize = 8;
const LONGEST_WAIT: f64 = 3600.0;

/// Something that a file defines.
struct Defined<'a, T> {
    syntax: &'a T,
    /// Whether a name that the schema lacks is a mistake. The built-in kinds must bear with any edit to the schema.
    is_strict: bool,
}

/// `files` are in order of rank, so a later definition replaces an earlier one of its name.
pub(super) fn compile(schema: &Schema, files: &[(&SchemaSource, KindsFile)]) -> Checked<InteractionKinds> {
    let mut compiler = Compiler {
        schema,
        groups: FxHashMap::default(),
        by_type: vec![TypeUses::default(); schema.types().len()],
        wanted: schema.fields().iter().map(is_subject).collect(),
    };
    let mut defined: Vec<Defined<'_, KindSyntax>> = Vec::new();
    for (source, file) in files {
        let is_strict = source.rank != Rank::BuiltIn;
        for (name, syntax) in &file.groups.0 {
            compiler.groups.insert(name.span().text, Defined { syntax, is_strict });
        }
        for kind in types_named(schema, Direction::ToClient, file.interruptions.span(), is_strict)? {
            compiler.by_type[kind.id.index()].interrupts = true;
        }
        for (place, syntax) in file.kinds.iter().enumerate() {
            let name = syntax.name.span();
            if file.kinds[..place].iter().any(|earlier| earlier.name.span().text == name.text) {
                return mistake(name, format!("this file already has a kind {name}"));
            }
            match defined.iter().position(|known| known.syntax.name.span().text == name.text) {
                Some(known) => defined[known] = Defined { syntax, is_strict },
                None if defined.len() < MOST_KINDS => defined.push(Defined { syntax, is_strict }),
                None => return mistake(name, format!("there can be at most {MOST_KINDS} kinds of interaction")),
            }
        }
    }
    let kinds = defined.iter().enumerate().map(|(place, kind)| compiler.kind(place, kind)).collect::<Checked<_>>()?;
    let plan = Plan::new(schema, |field| compiler.wanted[field.id.index()]);
    Ok(InteractionKinds { kinds, by_type: compiler.by_type, plan: Some(plan) })
}

struct Compiler<'a> {
    schema: &'a Schema,
    groups: FxHashMap<&'a str, Defined<'a, Vec<RuleSyntax>>>,
    by_type: Vec<TypeUses>,
    /// By field: whether a rule reads it.
    wanted: Vec<bool>,
}

impl<'a> Compiler<'a> {
    fn kind(&mut self, place: usize, defined: &Defined<'a, KindSyntax>) -> Checked<InteractionKind> {
        let syntax = defined.syntax;
        let name = syntax.name.span();
        let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
        if name.text.is_empty() || !name.text.bytes().all(is_plain) {
            return mistake(name, format!("{name} is not the name of a kind: use small letters, digits and `-`"));
        }
        if syntax.requests.is_empty() && !syntax.starts_with_login {
            return mistake(name, format!("the kind {name} has no request"));
        }
        let rules = self.rules_of(defined)?;
        let marks = MarkNames::of(&rules)?;
        // A group can ask for a mark that only some of the kinds that include it set.
        syntax.steps.iter().try_for_each(|rule| marks.check_used_by(rule))?;

        let mut kind = InteractionKind {
            name: name.text.into(),
            rules: Vec::new(),
            requests: FxHashMap::default(),
            steps: FxHashMap::default(),
            mark_count: marks.0.len(),
            answer_within: duration(name, syntax.answer_within.unwrap_or(5.0))?,
            end_within: duration(name, syntax.end_within.unwrap_or(20.0))?,
            waits: duration(name, syntax.waits.unwrap_or(60.0))?,
            stuck: prose(&syntax.stuck),
            has_hooks: syntax.hooks,
            targets_are_alike: syntax.any_target,
            goes_by_place: syntax.by_place,
            is_listed: syntax.listed.unwrap_or(true),
            starts_with_login: syntax.starts_with_login,
        };
        for (index, rule) in rules.iter().enumerate() {
            self.add_rule(&mut kind, place, rule, index < syntax.requests.len(), &marks)?;
        }
        let is_end = |rule: &Rule| !rule.is_request && rule.role != Role::Step;
        if !kind.rules.iter().any(is_end) {
            return mistake(name, format!("nothing ends the kind {name}: give one of its steps `role: End`"));
        }
        if kind.rules.iter().all(|rule| rule.awaited.is_none()) {
            for (rule, defined) in kind.rules.iter_mut().zip(&rules).filter(|(rule, _)| is_end(rule)) {
                let names = Vec::from_iter(defined.syntax.message.span().words().map(|word| word.text));
                rule.awaited = Some(printable(&names.join(" or ")).into_owned());
            }
        }
        Ok(kind)
    }

    /// Its requests, its own steps, and the steps that it includes.
    fn rules_of(&self, kind: &Defined<'a, KindSyntax>) -> Checked<Vec<Defined<'a, RuleSyntax>>> {
        let Defined { syntax: KindSyntax { name, requests, steps, include, .. }, is_strict } = *kind;
        let mut rules = Vec::from_iter(requests.iter().chain(steps).map(|syntax| Defined { syntax, is_strict }));
        for word in include.span().words() {
            let Some(&Defined { syntax: group, is_strict }) = self.groups.get(word.text) else {
                let hint = suggestion(word.text, self.groups.keys().copied());
                return mistake(word, format!("there is no group of steps {word}{hint}"));
            };
            if rules.len() <= MOST_RULES {
                rules.extend(group.iter().map(|syntax| Defined { syntax, is_strict }));
            }
        }
        if rules.len() > MOST_RULES {
            return mistake(name.span(), format!("a kind can have at most {MOST_RULES} requests and steps"));
        }
        Ok(rules)
    }

    fn add_rule(
        &mut self,
        kind: &mut InteractionKind,
        kind_place: usize,
        &Defined { syntax, is_strict }: &Defined<'_, RuleSyntax>,
        is_request: bool,
        marks: &MarkNames<'_>,
    ) -> Checked<()> {
        let message = syntax.message.span();
        let mut rule = rule(syntax, is_request, marks)?;
        let is_wildcard = message.text.trim() == "*";
        let mut types = match is_wildcard {
            true => self.schema.types().iter().filter(|it| it.code.direction() == rule.direction).collect(),
            false => types_named(self.schema, rule.direction, message, is_strict)?,
        };
        let excepted = types_named(self.schema, rule.direction, syntax.except.span(), is_strict)?;
        types.retain(|it| excepted.iter().all(|excepted| excepted.id != it.id));
        for message_type in types {
            let pattern = match pattern(self.schema, message_type, syntax, kind.rules.len()) {
                Ok(pattern) => pattern,
                Err(mistake) if is_strict && !is_wildcard => return Err(mistake),
                Err(_) => continue,
            };
            pattern.fields().for_each(|field| self.wanted[field.index()] = true);
            rule.names_object |= pattern.asks_for(Operand::Target) || pattern.asks_for(Operand::Other);
            rule.names_player |= pattern.asks_for(Operand::Player);
            let uses = &mut self.by_type[message_type.id.index()];
            let (mask, patterns) = match is_request {
                true => (&mut uses.request_of, &mut kind.requests),
                false => (&mut uses.step_of, &mut kind.steps),
            };
            *mask |= 1 << kind_place;
            patterns.entry(message_type.id).or_default().push(pattern);
        }
        kind.rules.push(rule);
        Ok(())
    }
}

/// All of a rule that does not depend on the type of message.
fn rule(syntax: &RuleSyntax, is_request: bool, marks: &MarkNames<'_>) -> Checked<Rule> {
    let message = syntax.message.span();
    if syntax.when.len() > MOST_TESTS {
        return mistake(message, format!("`when` can have at most {MOST_TESTS} tests"));
    }
    if syntax.within.is_some() && syntax.after.is_none() {
        return mistake(message, "`within` counts from a mark, so it needs `after`");
    }
    let direction = match syntax.from.unwrap_or(if is_request { Sender::Client } else { Sender::Server }) {
        Sender::Client => Direction::ToServer,
        Sender::Server => Direction::ToClient,
    };
    Ok(Rule {
        is_request,
        direction,
        title: prose(&syntax.title).unwrap_or_default(),
        role: syntax.role,
        effect: syntax.outcome,
        sets: marks.set_of(&syntax.mark),
        after: syntax.after.as_ref().and_then(|name| marks.place(name.span())),
        within: syntax.within.map(|seconds| duration(message, seconds)).transpose()?,
        before: marks.set_of(&syntax.before),
        awaited: prose(&syntax.awaited),
        stuck: prose(&syntax.stuck),
        is_shared: syntax.shared,
        label: prose(&syntax.label),
        varies: syntax.varies,
        is_optional: syntax.optional,
        names_object: false,
        names_player: false,
    })
}

/// The marks of one kind, each with whether any rule sets it.
struct MarkNames<'a>(Vec<(&'a str, bool)>);

impl<'a> MarkNames<'a> {
    fn of(rules: &[Defined<'a, RuleSyntax>]) -> Checked<Self> {
        let mut marks = Self(vec![("asked", true)]);
        for rule in rules.iter().map(|rule| rule.syntax) {
            let set = rule.mark.span().words().map(|name| (name, true));
            for (name, is_set) in set.chain(rule.after.iter().map(|name| (name.span(), false))) {
                match marks.place(name) {
                    Some(place) => marks.0[place].1 |= is_set,
                    None if marks.0.len() < MOST_MARKS => marks.0.push((name.text, is_set)),
                    None => return mistake(name, format!("a kind can have at most {MOST_MARKS} marks")),
                }
            }
        }
        Ok(marks)
    }

    fn place(&self, name: Span<'_>) -> Option<usize> {
        self.0.iter().position(|(known, _)| *known == name.text)
    }

    fn set_of(&self, names: &Quoted) -> Marks {
        Marks(names.span().words().filter_map(|name| self.place(name)).fold(0, |bits, place| bits | 1 << place))
    }

    fn check_used_by(&self, rule: &RuleSyntax) -> Checked<()> {
        let mut used = rule.before.span().words().chain(rule.after.iter().map(Quoted::span));
        match used.find(|name| !self.0.contains(&(name.text, true))) {
            Some(name) => mistake(name, format!("no request or step of this kind sets the mark {name}")),
            None => Ok(()),
        }
    }
}

fn duration(at: Span<'_>, seconds: f64) -> Checked<Time> {
    if (0.0..=LONGEST_WAIT).contains(&seconds) {
        return Ok(Time::from_seconds(seconds));
    }
    mistake(at, format!("{at} has a time of {seconds} s; it must be from 0 to {LONGEST_WAIT}"))
}

fn prose(text: &Option<String>) -> Option<String> {
    text.as_deref().map(|text| printable(text).into_owned())
}
