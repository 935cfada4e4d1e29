//! How two servers' behaviours differ, case by case.

use super::behaviour::StepStats;
use super::fields::{FieldStats, is_choice, value_text};
use super::{Behaviour, Case, CaseStats, Delays};
use crate::analysis::observed::millis;
use crate::protocol::{Field, Schema};
use crate::types::{Direction, Time, counted};

const SIDES: [&str; 2] = ["A", "B"];
/// A step is missing from one side if, at the other side's rate, it would be absent by chance at most this often.
const CHANCE: f64 = 0.5;
/// The examples that each side needs before an amount, or what depends on the objects, is held against it.
const ENOUGH_EXAMPLES: u64 = 3;
/// Links are inferred, so among many examples one in this many may go against a difference.
const STRAY_SHARE: u64 = 20;
/// Delays are very different if one median is this many times the other,
const DELAY_RATIO: i64 = 2;
/// and longer by more than a network accounts for.
const DELAY_MARGIN: Time = millis(400);

pub(crate) struct Comparison<'a> {
    pub(crate) schema: &'a Schema,
    /// In the order of the schema's kinds.
    pub(crate) cases: Vec<ComparedCase<'a>>,
    /// The cases that only one side has, with their numbers of examples.
    pub(crate) unmatched: [Vec<(Case, u64)>; 2],
    /// The kinds of which only one side has any case.
    pub(crate) unmatched_kinds: [Vec<&'a str>; 2],
}

/// A case that both sides have.
pub(crate) struct ComparedCase<'a> {
    /// They are equal, unless the same request never has the same result on both sides.
    pub(crate) sides: [Case; 2],
    pub(crate) examples: [u64; 2],
    pub(crate) differences: Vec<Difference<'a>>,
}

pub(crate) struct Difference<'a> {
    /// `only-a`, `only-b`, `order`, `field` or `delay`.
    pub(crate) nature: &'static str,
    /// The type of message.
    pub(crate) message: &'a str,
    pub(crate) path: Option<&'a str>,
    /// How many examples of each side it rests on.
    pub(crate) examples: [u64; 2],
    /// A sentence without its end, such as `Only B sends SetState for the door`.
    pub(crate) claim: String,
    /// Those examples in words.
    evidence: String,
}

impl Difference<'_> {
    pub(crate) fn text(&self) -> String {
        format!("{}: {}.", self.claim, self.evidence)
    }
}

impl<'a> Comparison<'a> {
    pub(crate) fn of(sides: [&Behaviour<'a>; 2]) -> Self {
        let [a, b] = sides;
        let mut pairs = Vec::from_iter(a.cases.keys().filter(|it| b.cases.contains_key(it)).map(|&case| [case; 2]));
        // One server may refuse what the other grants, and that is a difference too.
        for case in a.cases.keys() {
            let is_paired = pairs.iter().any(|[paired, _]| paired.asks_as(case));
            pairs.extend(b.cases.keys().find(|other| !is_paired && other.asks_as(case)).map(|other| [*case, *other]));
        }
        pairs.sort();
        let unmatched = |side: usize| {
            let cases = sides[side].cases.iter().filter(|(case, _)| pairs.iter().all(|pair| pair[side] != **case));
            Vec::from_iter(cases.map(|(case, stats)| (*case, stats.count)))
        };
        let unmatched_kinds = |side: usize| {
            let others = sides[1 - side].by_kind();
            let names = sides[side].by_kind().into_iter().map(|(name, _)| name);
            Vec::from_iter(names.filter(|name| others.iter().all(|(other, _)| other != name)))
        };
        let compare = |&cases: &[Case; 2]| {
            let stats = [&a.cases[&cases[0]], &b.cases[&cases[1]]];
            let differences = Pair { schema: a.schema, case: cases[0], stats }.differences();
            ComparedCase { sides: cases, examples: stats.map(|stats| stats.count), differences }
        };
        Self {
            schema: a.schema,
            cases: pairs.iter().map(compare).collect(),
            unmatched: [0, 1].map(unmatched),
            unmatched_kinds: [0, 1].map(unmatched_kinds),
        }
    }

    pub(crate) fn difference_count(&self) -> usize {
        self.cases.iter().map(|case| case.differences.len()).sum()
    }
}

impl ComparedCase<'_> {
    pub(crate) fn title(&self, schema: &Schema) -> String {
        let [a, b] = self.sides;
        let result = |(side, case): (&str, Case)| Some(format!(", {} in {side}", case.result?));
        match a == b {
            true => a.title(schema),
            false => {
                Case { result: None, ..a }.title(schema)
                    + &String::from_iter(SIDES.into_iter().zip(self.sides).filter_map(result))
            }
        }
    }
}

/// The two sides' examples of one case.
struct Pair<'s, 'a> {
    schema: &'a Schema,
    case: Case,
    stats: [&'s CaseStats<'a>; 2],
}

impl<'a> Pair<'_, 'a> {
    fn differences(&self) -> Vec<Difference<'a>> {
        let mut found = Vec::new();
        for side in [0, 1] {
            found.extend(self.stats[side].steps_in_order().filter_map(|step| self.missing(side, step)));
        }
        let [a, b] = self.stats;
        let in_both = |place: usize| Some([place, b.find(a.steps[place].name)?]);
        let shared = Vec::from_iter(a.usual_order().into_iter().filter_map(in_both));
        for &places in &shared {
            let steps = [&a.steps[places[0]], &b.steps[places[1]]];
            found.extend(self.order(places, &shared));
            if steps[0].name.direction == Direction::ToClient {
                found.extend(self.fields(steps));
                found.extend(self.delay(steps));
            }
        }
        found
    }

    fn missing(&self, side: usize, step: &StepStats<'a>) -> Option<Difference<'a>> {
        let (ours, theirs) = (self.stats[side], self.stats[1 - side]);
        let rate = step.examples as f64 / ours.count as f64;
        let is_by_chance =
            (1.0 - rate).powf(theirs.whole as f64) > CHANCE || step.is_optional && theirs.whole < ENOUGH_EXAMPLES;
        // A capture that stops before a door closes does not show that its server never closes one.
        let stops_too_soon = theirs.longest_watched < step.delays.least();
        let strays = theirs.find(step.name).map_or(0, |place| theirs.steps[place].examples);
        let is_sent_by_both = strays > 0 && (strays * STRAY_SHARE > theirs.count || rate < 0.5);
        if is_sent_by_both || is_by_chance || stops_too_soon {
            return None;
        }
        let (name, we, they) = (step.name.within(&self.case), SIDES[side], SIDES[1 - side]);
        let sender = if step.name.direction == Direction::ToServer { "'s client" } else { "" };
        let evidence =
            format!("in {} of {} in {we}, and {strays} of {} in {they}", step.examples, ours.count, theirs.count);
        Some(Difference {
            nature: ["only-a", "only-b"][side],
            message: step.name.message,
            path: None,
            examples: self.stats.map(|stats| stats.count),
            claim: match strays {
                0 => format!("Only {we}{sender} sends {name}"),
                _ => format!("{we}{sender} sends {name}, and {they}{sender} hardly ever does"),
            },
            evidence,
        })
    }

    /// The steps that this one comes before in A and after in B, with hardly an exception.
    fn order(&self, step: [usize; 2], shared: &[[usize; 2]]) -> Option<Difference<'a>> {
        let [a, b] = self.stats;
        let swapped = Vec::from_iter(shared.iter().filter_map(|other| {
            let examples = [a.times_before(step[0], other[0]), b.times_before(other[1], step[1])];
            let contrary = a.times_before(other[0], step[0]) + b.times_before(step[1], other[1]);
            (!examples.contains(&0) && contrary * STRAY_SHARE <= examples[0].min(examples[1]))
                .then(|| (a.steps[other[0]].name, examples))
        }));
        let examples = swapped.iter().map(|(_, examples)| *examples).min()?;
        let others = Vec::from_iter(swapped.iter().map(|(name, _)| name.within(&self.case).to_string())).join(" and ");
        let name = a.steps[step[0]].name;
        let text = format!("{} comes before {others} in A, but after in B", name.within(&self.case));
        Some(Self::found("order", name.message, None, examples, text))
    }

    fn fields(&self, steps: [&StepStats<'a>; 2]) -> Vec<Difference<'a>> {
        let examples = steps.map(|step| step.examples);
        let is_well_founded = examples.iter().all(|&count| count >= ENOUGH_EXAMPLES);
        let varies = steps[0].varies || steps[1].varies;
        let name = steps[0].name;
        let mut found: Vec<Difference<'a>> = Vec::new();
        for side in [0, 1] {
            let fields_of = |side: usize| {
                steps[side].fields.0.iter().map(|(id, stats)| (&self.schema.fields()[id.index()], *stats))
            };
            for (field, ours) in fields_of(side).filter(|(_, stats)| stats.count == examples[side]) {
                let path = field.path.as_str();
                let is_inside = |outer: &str| path.strip_prefix(outer).is_some_and(|rest| rest.starts_with('.'));
                let text = match Vec::from_iter(fields_of(1 - side).filter(|(other, _)| other.path == path))[..] {
                    [] if found.iter().any(|it| it.path.is_some_and(is_inside)) => None,
                    [] if is_well_founded || !varies => {
                        Some(format!("Only {} gives {} the field {path}", SIDES[side], name.within(&self.case)))
                    }
                    [theirs] if side == 0 && !varies && (is_well_founded || is_choice(field)) => {
                        values([(field, ours), theirs])
                            .map(|[a, b]| format!("{} has {path} {a} in A, but {b} in B", name.within(&self.case)))
                    }
                    _ => None,
                };
                found.extend(text.map(|text| Self::found("field", name.message, Some(path), examples, text)));
            }
        }
        found
    }

    /// It goes by the pause since the step before, so that one slow step does not make all later ones differ.
    fn delay(&self, steps: [&StepStats<'a>; 2]) -> Option<Difference<'a>> {
        let examples = steps.map(|step| step.pauses.count());
        let is_slower = |slow: &Delays, quick: &Delays| {
            slow.usual_range()[0] > quick.usual_range()[1] && slow.median() - quick.median() >= DELAY_MARGIN
        };
        let is_far_slower = |slow: &StepStats<'_>, quick: &StepStats<'_>| {
            is_slower(&slow.pauses, &quick.pauses)
                && slow.pauses.median().0 >= quick.pauses.median().0.saturating_mul(DELAY_RATIO)
                && slow.delays.median() - quick.delays.median() >= DELAY_MARGIN
        };
        if examples.contains(&0) || !is_far_slower(steps[0], steps[1]) && !is_far_slower(steps[1], steps[0]) {
            return None;
        }
        let name = steps[0].name;
        let [a, b] = steps.map(|step| step.pauses.median());
        let text =
            format!("{} comes {a} s after the step before it in A, but {b} s after in B", name.within(&self.case));
        Some(Self::found("delay", name.message, None, examples, text))
    }

    fn found(
        nature: &'static str,
        message: &'a str,
        path: Option<&'a str>,
        examples: [u64; 2],
        claim: String,
    ) -> Difference<'a> {
        let evidence = format!("on {} in A and {} in B", counted(examples[0], "example"), examples[1]);
        Difference { nature, message, path, examples, claim, evidence }
    }
}

/// The values of a field that is constant on each side, if they differ.
fn values(sides: [(&Field, FieldStats); 2]) -> Option<[String; 2]> {
    let [a, b] = sides.map(|(field, stats)| Some(value_text(field, stats.constant?)));
    Some([a?, b?]).filter(|[a, b]| a != b)
}
