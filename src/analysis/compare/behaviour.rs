//! What a server does in each case, summed up over any number of interactions and captures.

use std::collections::BTreeMap;

use super::Delays;
use super::case::{Case, StepName, rule_of};
use super::fields::{FieldReader, FieldStats, FieldTally, StepFields};
use crate::analysis::{Interaction, Outcome};
use crate::protocol::Schema;
use crate::types::{SessionId, Time};
use crate::world::Replay;

/// How many different steps of one case are told apart. Later ones are left out.
const MOST_STEPS: usize = 128;

/// It borrows the names of its steps from the schema, which must be that of the replays.
pub(crate) struct Behaviour<'a> {
    pub(crate) schema: &'a Schema,
    pub(crate) cases: BTreeMap<Case, CaseStats<'a>>,
    /// The interactions whose ends the captures do not show, by their outcomes. They are in no case.
    pub(crate) left_out: BTreeMap<&'static str, u64>,
}

/// The examples of one case.
#[derive(Default)]
pub(crate) struct CaseStats<'a> {
    pub(crate) count: u64,
    pub(crate) outcomes: BTreeMap<&'static str, u64>,
    /// In the order in which they were first met.
    pub(super) steps: Vec<StepStats<'a>>,
    /// How many are not from a pick of messages, and so show that a step is missing.
    pub(super) whole: u64,
    /// The longest that a session went on after one of its requests.
    pub(super) longest_watched: Time,
}

/// One step of a case. Where an example repeats it, all but `times` are of its first time.
pub(crate) struct StepStats<'a> {
    pub(crate) name: StepName<'a>,
    /// How many examples have it.
    pub(crate) examples: u64,
    /// How often it occurs in all.
    pub(crate) times: u64,
    /// Since the request.
    pub(crate) delays: Delays,
    /// Since the step before it, unless the player was walking then.
    pub(super) pauses: Delays,
    /// By the place of another step: in how many examples this one came after it.
    follows: Vec<u64>,
    pub(super) fields: FieldTally,
    /// Whether its fields depend more on the objects concerned than on the server.
    pub(super) varies: bool,
    /// Whether it depends on those objects that it comes at all.
    pub(super) is_optional: bool,
}

/// Sums up the interactions of one replay while it is being read.
pub(crate) struct BehaviourBuilder<'a> {
    behaviour: Behaviour<'a>,
    reader: FieldReader,
    first_starts: BTreeMap<(Case, SessionId), Time>,
}

impl<'a> BehaviourBuilder<'a> {
    pub(crate) fn new(schema: &'a Schema) -> Self {
        Self { behaviour: Behaviour::new(schema), reader: FieldReader::new(schema), first_starts: BTreeMap::new() }
    }

    pub(crate) fn add(&mut self, interaction: &Interaction, replay: &Replay) {
        let Behaviour { schema, cases, left_out } = &mut self.behaviour;
        if matches!(interaction.outcome, Outcome::Unfinished | Outcome::Unrecorded | Outcome::EndNotRecorded) {
            *left_out.entry(interaction.outcome.word()).or_default() += 1;
            return;
        }
        let case = Case::of(interaction, replay);
        cases.entry(case).or_default().add(interaction, schema, replay, &self.reader);
        let first = self.first_starts.entry((case, interaction.session)).or_insert(Time::MAX);
        *first = interaction.start.time.min(*first);
    }

    pub(crate) fn finish(mut self, replay: &Replay) -> Behaviour<'a> {
        for ((case, session), start) in self.first_starts {
            let stats = self.behaviour.cases.entry(case).or_default();
            stats.longest_watched = stats.longest_watched.max(replay.session_or_empty(session).span()[1] - start);
        }
        self.behaviour
    }
}

impl<'a> Behaviour<'a> {
    pub(crate) fn new(schema: &'a Schema) -> Self {
        Self { schema, cases: BTreeMap::new(), left_out: BTreeMap::new() }
    }

    /// Of some interactions of one replay.
    pub(crate) fn of<'i>(
        schema: &'a Schema,
        replay: &Replay,
        interactions: impl IntoIterator<Item = &'i Interaction>,
    ) -> Self {
        let mut builder = BehaviourBuilder::new(schema);
        interactions.into_iter().for_each(|interaction| builder.add(interaction, replay));
        builder.finish(replay)
    }

    pub(crate) fn merge(&mut self, other: Self) {
        other.cases.into_iter().for_each(|(case, stats)| self.cases.entry(case).or_default().merge(stats));
        add_counts(&mut self.left_out, &other.left_out);
    }

    /// How many interactions its cases have.
    pub(crate) fn count(&self) -> u64 {
        self.cases.values().map(|stats| stats.count).sum()
    }

    /// The name of each kind with its cases, the commonest case first.
    pub(crate) fn by_kind(&self) -> Vec<(&'a str, Vec<(&Case, &CaseStats<'a>)>)> {
        let mut cases = Vec::from_iter(&self.cases);
        cases.sort_by_key(|(case, stats)| (case.kind, std::cmp::Reverse(stats.count)));
        let kinds = cases.chunk_by(|a, b| a.0.kind == b.0.kind);
        kinds.map(|cases| (cases[0].0.kind_name(self.schema), cases.to_vec())).collect()
    }
}

fn add_counts(counts: &mut BTreeMap<&'static str, u64>, more: &BTreeMap<&'static str, u64>) {
    more.iter().for_each(|(&word, count)| *counts.entry(word).or_default() += count);
}

impl<'a> CaseStats<'a> {
    fn add(&mut self, interaction: &Interaction, schema: &'a Schema, replay: &Replay, reader: &FieldReader) {
        self.count += 1;
        self.whole += u64::from(!interaction.is_from_pick);
        *self.outcomes.entry(interaction.outcome.word()).or_default() += 1;

        let mut fields = StepFields::default();
        let mut met: Vec<usize> = Vec::new();
        let mut paused_since = Some(Time::ZERO);
        for step in interaction.steps.iter().filter(|step| !step.is_hook) {
            let Some((header, bytes)) = replay.raw_message(step.message) else { continue };
            reader.read(&schema.identify(header.direction, bytes), &mut fields);
            let rule = rule_of(interaction, step, schema);
            let name = StepName::new(step, rule, fields.property(schema), schema);
            let pause = paused_since.map(|since| step.delay - since);
            paused_since = (!fields.starts_a_walk(schema)).then_some(step.delay);
            let Some(place) = self.place_of(name) else { continue };
            let stats = &mut self.steps[place];
            stats.times += 1;
            if met.contains(&place) {
                continue;
            }
            stats.examples += 1;
            stats.varies |= rule.varies;
            stats.is_optional |= rule.is_optional;
            stats.delays.add(step.delay);
            pause.into_iter().for_each(|pause| stats.pauses.add(pause));
            met.iter().for_each(|&earlier| stats.add_following(earlier, 1));
            fields.values.iter().for_each(|&(id, constant)| stats.fields.add(id, FieldStats { count: 1, constant }));
            met.push(place);
        }
    }

    /// Finds a step, or adds it if there is room.
    fn place_of(&mut self, name: StepName<'a>) -> Option<usize> {
        self.find(name).or_else(|| {
            (self.steps.len() < MOST_STEPS).then(|| {
                self.steps.push(StepStats::new(name));
                self.steps.len() - 1
            })
        })
    }

    pub(super) fn find(&self, name: StepName<'_>) -> Option<usize> {
        self.steps.iter().position(|step| step.name == name)
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.whole += other.whole;
        add_counts(&mut self.outcomes, &other.outcomes);
        self.longest_watched = self.longest_watched.max(other.longest_watched);
        let places = Vec::from_iter(other.steps.iter().map(|step| self.place_of(step.name)));
        for (more, place) in other.steps.into_iter().zip(&places) {
            let Some(stats) = place.map(|place| &mut self.steps[place]) else { continue };
            stats.examples += more.examples;
            stats.times += more.times;
            stats.varies |= more.varies;
            stats.is_optional |= more.is_optional;
            stats.delays.merge(more.delays);
            stats.pauses.merge(more.pauses);
            for (earlier, count) in places.iter().zip(more.follows) {
                earlier.iter().for_each(|&earlier| stats.add_following(earlier, count));
            }
            more.fields.0.into_iter().for_each(|(id, field)| stats.fields.add(id, field));
        }
    }

    /// In how many examples one step came before another.
    pub(super) fn times_before(&self, earlier: usize, later: usize) -> u64 {
        self.steps[later].follows.get(earlier).copied().unwrap_or(0)
    }

    /// The places of its steps, in their usual order.
    ///
    /// The next is always the one that the fewest of the rest mostly come before. Of equals, it is the quickest.
    pub(super) fn usual_order(&self) -> Vec<usize> {
        let mut rest = Vec::from_iter(0..self.steps.len());
        rest.sort_by_cached_key(|&place| self.steps[place].delays.median());
        let mut order = Vec::new();
        let comes_before = |a: usize, b: usize| self.times_before(a, b) > self.times_before(b, a);
        while let Some(next) =
            (0..rest.len()).min_by_key(|&next| rest.iter().filter(|&&other| comes_before(other, rest[next])).count())
        {
            order.push(rest.remove(next));
        }
        order
    }

    pub(crate) fn steps_in_order(&self) -> impl Iterator<Item = &StepStats<'a>> {
        self.usual_order().into_iter().map(|place| &self.steps[place])
    }
}

impl<'a> StepStats<'a> {
    fn new(name: StepName<'a>) -> Self {
        Self {
            name,
            examples: 0,
            times: 0,
            delays: Delays::default(),
            pauses: Delays::default(),
            follows: Vec::new(),
            fields: FieldTally::default(),
            varies: false,
            is_optional: false,
        }
    }

    fn add_following(&mut self, earlier: usize, count: u64) {
        self.follows.resize(self.follows.len().max(earlier + 1), 0);
        self.follows[earlier] += count;
    }
}
