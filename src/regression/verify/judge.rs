//! Compares a client's answers with the replay, one at a time, and keeps what differs.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::answer::Answer;
use super::kept::{KeptAnswer, KeptAnswers};
use super::keys::{Key, KeySet, Moment};
use super::plan::{Plan, Question};
use super::terms::Terms;
use super::wanted::{Given, physics_state};
use crate::regression::expect::{Sighting, Sightings};
use crate::regression::track::noun;
use crate::regression::values::{command, truth};
use crate::types::{CellId, Cursor, Guid, MotionCommand, Stance, Time};
use crate::world::{EntityState, ForwardReader, Session};

/// How early or late a client's animation may be, and the step at which that span is searched.
const ANIMATION_SLACK: Time = Time(50_000_000);
const ANIMATION_STEP: Time = Time(6_250_000);
/// The most pairs of an object and a key whose differences are kept in a session. Further ones are only counted.
const MOST_SERIES: usize = 10_000;
/// Beyond this many differing values in a session, each series keeps only its first.
const MOST_SAMPLES: usize = 100_000;

/// One value that differs.
pub(super) struct Sample {
    pub(super) cursor: Cursor,
    pub(super) terms: Terms,
    value: Value,
    cell: Option<CellId>,
}

impl Sample {
    pub(super) fn given(&self) -> Given<'_> {
        Given { value: &self.value, cell: self.cell }
    }
}

/// The keys that a client had right for an object at one moment.
#[derive(Clone, Copy)]
pub(super) struct Agreement {
    pub(super) question: Question,
    pub(super) cursor: Cursor,
    pub(super) keys: KeySet,
}

/// The differences of one object in one key.
#[derive(Default)]
pub(super) struct Series {
    pub(super) samples: Vec<Sample>,
    pub(super) count: u64,
}

/// What the answers of all sessions of a capture add up to.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) required: KeySet,
    /// How many values of each key were compared.
    pub(super) compared: [u64; Key::COUNT],
    /// The keys that had a value other than null in some answer.
    pub(super) given: KeySet,
    pub(super) asked: u64,
    /// How many objects had anything compared.
    pub(super) objects: usize,
    /// How many answers had neither a stance nor a cycle, though one would have been compared.
    pub(super) without_motion: u64,
    /// How many differences were past the limit on series.
    pub(super) unlisted: u64,
    /// It starts with an empty list for each object that is to be watched.
    pub(super) sightings: Sightings,
    /// If it is there, every answer is added.
    pub(super) kept: Option<KeptAnswers>,
}

pub(super) struct Judge<'a> {
    pub(super) plan: &'a Plan<'a>,
    tally: &'a mut Tally,
    entities: ForwardReader<'a>,
    objects: FxHashSet<Guid>,
    differences: Differences,
    /// Null is a difference only for a key that the client tracks, which is known at the end.
    nulls: Differences,
    agreed: Vec<KeySet>,
    agreed_lines: Vec<Agreement>,
    /// The objects that had the right cycle after a command changed it, with their classes.
    moved: FxHashMap<Guid, &'static str>,
}

#[derive(Default)]
struct Differences {
    series: FxHashMap<(Guid, Key), Series>,
    samples: usize,
    unlisted: [u64; Key::COUNT],
}

impl Differences {
    fn add(&mut self, moment: Moment<'_>, key: Key, given: Given<'_>) {
        let subject = (moment.entity.guid, key);
        if self.series.len() >= MOST_SERIES && !self.series.contains_key(&subject) {
            self.unlisted[key.index()] += 1;
            return;
        }
        let series = self.series.entry(subject).or_default();
        series.count += 1;
        if series.samples.is_empty() || self.samples < MOST_SAMPLES {
            let Given { value, cell } = given;
            series.samples.push(Sample {
                cursor: moment.entity.cursor,
                terms: moment.terms,
                value: value.clone(),
                cell,
            });
            self.samples += 1;
        }
    }
}

/// How the answers of one session came out.
pub(super) struct Verdict {
    /// Each series is in order of time.
    pub(super) series: FxHashMap<(Guid, Key), Series>,
    /// The keys that were right, for each question of the plan.
    pub(super) agreed: Vec<KeySet>,
    /// The same for the first lines of a log.
    pub(super) agreed_lines: Vec<Agreement>,
    /// The classes of which some object changed its cycle after its creation, and never had a wrong one.
    pub(super) moved: FxHashSet<&'static str>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, tally: &'a mut Tally) -> Self {
        Self {
            plan,
            tally,
            entities: ForwardReader::new(plan.session),
            objects: FxHashSet::default(),
            differences: Differences::default(),
            nulls: Differences::default(),
            agreed: vec![KeySet::default(); plan.questions.len()],
            agreed_lines: Vec::new(),
            moved: FxHashMap::default(),
        }
    }

    /// Takes the answer to one question of a probe; `None` if the client left the object out.
    pub(super) fn take_answer(&mut self, question: usize, cursor: Cursor, answer: Option<&Answer>) {
        let Question { guid, terms } = self.plan.questions[question];
        self.tally.asked += 1;
        let session = self.plan.session;
        let Some(entity) = self.entities.entity_at(guid, cursor) else { return };
        let moment = Moment { session, entity: &entity, terms };
        let answer = answer.filter(|answer| !answer.is_gone);
        let (compared, differing) = self.compare(moment, answer, true, |key, given| is_met_in_time(moment, key, given));
        self.agreed[question] =
            Key::all().chain([Key::EXISTS]).filter(|&key| compared.has(key) && !differing.has(key)).collect();
        let is_motion = |key: &Key| key.is_about(Terms::MOTION);
        if answer.is_some_and(|answer| !answer.values.iter().any(|(key, _)| is_motion(key))) {
            self.tally.without_motion +=
                u64::from(Key::all().filter(is_motion).any(|key| key.wanted(moment).is_some()));
        }
        let may_be_left_out = entity.in_scene && !terms.has(Terms::PRESENCE);
        self.note_sighting(guid, || match answer {
            Some(answer) => sighting(cursor.time, answer, |_| true),
            None => {
                Sighting { time: cursor.time, in_scene: (!may_be_left_out).then_some(false), ..Sighting::default() }
            }
        });
    }

    /// Takes one line of a log. A value is also right if `is_excused` says so.
    pub(super) fn take_line(
        &mut self,
        Question { guid, terms }: Question,
        cursor: Cursor,
        answer: &Answer,
        is_excused: impl Fn(Key, Given<'_>) -> bool,
    ) {
        let Some(entity) = self.entities.entity_at(guid, cursor) else { return };
        let moment = Moment { session: self.plan.session, entity: &entity, terms };
        let (_, differing) = self.compare(moment, Some(answer).filter(|answer| !answer.is_gone), false, is_excused);
        if self.agreed_lines.len() < MOST_SAMPLES {
            let exact = answer.given().filter(|(key, given)| key.wanted(moment).is_some_and(|it| it.accepts(*given)));
            let keys = exact.map(|(key, _)| key).collect();
            self.agreed_lines.push(Agreement { question: Question { guid, terms }, cursor, keys });
        }
        // A log's times are rough, so only its wrong values count against an expectation, until its next line.
        let is_wrong = |name: &str| Key::named(name).is_some_and(|key| differing.has(key));
        self.note_sighting(guid, || sighting(cursor.time, answer, is_wrong));
    }

    fn note_sighting(&mut self, guid: Guid, sighting: impl FnOnce() -> Sighting) {
        if let Some(sightings) = self.tally.sightings.get_mut(&(self.plan.session.id(), guid)) {
            sightings.push(sighting());
        }
    }

    /// Returns the keys that were compared, and those that differ. A whole answer must have every required key.
    fn compare(
        &mut self,
        moment: Moment<'_>,
        answer: Option<&Answer>,
        is_whole: bool,
        is_excused: impl Fn(Key, Given<'_>) -> bool,
    ) -> (KeySet, KeySet) {
        let entity = moment.entity;
        // A client may keep a deleted object for a while, out of its scene.
        let is_put_away = !entity.in_scene && answer.and_then(|it| it.get("in_scene")).and_then(truth) == Some(false);
        let exists = Value::Bool(answer.is_some() && !is_put_away);
        let required = if is_whole { self.tally.required } else { KeySet::default() };
        let missing = answer
            .filter(|_| !required.is_empty())
            .into_iter()
            .flat_map(|answer| Key::all().filter(move |&key| required.has(key) && answer.get(key.name()).is_none()));
        let values = [(Key::EXISTS, Given { value: &exists, cell: None })]
            .into_iter()
            .chain(answer.into_iter().flat_map(Answer::given))
            .chain(missing.map(|key| (key, Given { value: &Value::Null, cell: None })));
        let mut compared = KeySet::default();
        let mut differing = KeySet::default();
        for (key, given) in values {
            let is_null = given.value.is_null();
            if !is_null && key != Key::EXISTS {
                self.tally.given.insert(key);
            }
            let Some(wanted) = key.wanted(moment) else { continue };
            let is_right = wanted.accepts(given) || is_excused(key, given);
            if !is_null {
                self.tally.compared[key.index()] += 1;
                compared.insert(key);
            }
            if !is_right {
                differing.insert(key);
                if is_null { &mut self.nulls } else { &mut self.differences }.add(moment, key, given);
            } else if key.is_about(Terms::MOTION) && key.name().ends_with("cycle") && has_changed_cycle(entity) {
                self.moved.insert(entity.guid, noun(entity.description.as_deref()));
            }
        }
        if !compared.is_empty() {
            self.objects.insert(entity.guid);
        }
        if let Some(kept) = &mut self.tally.kept {
            kept.add(
                entity.guid,
                KeptAnswer { cursor: entity.cursor, terms: moment.terms, answer: answer.cloned(), differing },
            );
        }
        (compared, differing)
    }

    pub(super) fn finish(self) -> Verdict {
        let Self { tally, mut differences, nulls, agreed, agreed_lines, moved, objects, .. } = self;
        let is_tracked = |key| tally.given.has(key) || tally.required.has(key);
        for (subject, nulls) in nulls.series.into_iter().filter(|((_, key), _)| is_tracked(*key)) {
            let series = differences.series.entry(subject).or_default();
            series.count += nulls.count;
            series.samples.extend(nulls.samples);
        }
        differences.series.values_mut().for_each(|series| series.samples.sort_by_key(|sample| sample.cursor));
        let unlisted_nulls: u64 =
            Key::all().filter(|&key| is_tracked(key)).map(|key| nulls.unlisted[key.index()]).sum();
        tally.unlisted += unlisted_nulls + differences.unlisted.iter().sum::<u64>();
        tally.objects += objects.len();
        let has_wrong_motion = |guid: Guid| {
            Key::all().any(|key| key.is_about(Terms::MOTION) && differences.series.contains_key(&(guid, key)))
        };
        let moved = moved.into_iter().filter(|it| !has_wrong_motion(it.0)).map(|(_, class)| class).collect();
        Verdict { series: differences.series, agreed, agreed_lines, moved }
    }
}

/// A return to Ready does not count, since a client that took no command is there too.
fn has_changed_cycle(entity: &EntityState) -> bool {
    entity.wire_cycle != Some(MotionCommand::READY)
        && entity.causes.cycle.is_some_and(|cause| cause.message > entity.causes.status.message && !cause.is_inferred())
}

/// Whether a value that follows the game's own animation is right a little earlier or later.
pub(super) fn is_met_in_time(moment: Moment<'_>, key: Key, given: Given<'_>) -> bool {
    let Moment { session, entity, terms } = moment;
    let times = times_around(entity.cursor.time, ANIMATION_SLACK);
    key.is_timed()
        && !entity.is_stand_in()
        && !given.value.is_null()
        && is_met_at_any(session, Question { guid: entity.guid, terms }, key, given, times)
}

pub(super) fn times_around(time: Time, slack: Time) -> impl Iterator<Item = Time> {
    let steps = slack.0 / ANIMATION_STEP.0;
    (-steps..=steps).map(move |step| time + Time(step * ANIMATION_STEP.0))
}

pub(super) fn is_met_at_any(
    session: Session<'_>,
    Question { guid, terms }: Question,
    key: Key,
    given: Given<'_>,
    times: impl Iterator<Item = Time>,
) -> bool {
    let mut entities = times.filter_map(|time| session.entity_at(guid, Cursor::after_all_at(time)));
    entities.any(|entity| key.wanted(Moment { session, entity: &entity, terms }).is_some_and(|it| it.accepts(given)))
}

fn sighting(time: Time, answer: &Answer, counts: impl Fn(&str) -> bool) -> Sighting {
    let get = |name| answer.get(name).filter(|_| counts(name));
    let command_of = |played, sent| get(played).and_then(command).or_else(|| get(sent).and_then(command));
    let named = |command: &MotionCommand| command.0 as u16 != 0;
    Sighting {
        time,
        stance: command_of("stance", "wire_stance").filter(named).map(|command| Stance(command.0)),
        cycle: command_of("cycle", "wire_cycle").filter(named),
        physics_state: get("physics_state").or(get("physics_flags")).and_then(physics_state),
        wire_physics_state: get("wire_physics_state").and_then(physics_state),
        in_scene: get("in_scene").and_then(truth),
    }
}
