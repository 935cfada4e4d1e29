//! A client's answers as the window shows them: beside the replay's values, and as objects to draw.

use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::answer::Answer;
use super::keys::{Key, KeySet, Moment};
use super::terms::Terms;
use super::wanted::{origin, plain, rotation};
use crate::motion::Sequencer;
use crate::regression::values::{command, float, word};
use crate::types::{Cursor, DatId, Guid, LocalTransform, MotionCommand, MotionState, Position, Stance, Time};
use crate::world::{EntityState, Session};

/// What a client said of an object, from a cursor until its next answer.
pub(crate) struct KeptAnswer {
    pub(crate) cursor: Cursor,
    pub(super) terms: Terms,
    /// `None` if the client does not have the object.
    pub(super) answer: Option<Answer>,
    pub(super) differing: KeySet,
}

/// Every answer for one session, by object.
#[derive(Default)]
pub(crate) struct KeptAnswers(FxHashMap<Guid, Vec<KeptAnswer>>);

/// A stretch of time in which an object differs.
pub(crate) struct DifferingSpan {
    pub(crate) guid: Guid,
    pub(crate) start: Cursor,
    pub(crate) end: Time,
}

/// One of a client's values, in words.
pub(crate) struct ValuePair {
    pub(crate) key: &'static str,
    pub(crate) theirs: String,
    /// `None` if it is not compared at that moment.
    pub(crate) ours: Option<String>,
    pub(crate) differs: bool,
}

/// An object as a client has it, where that differs from the replay.
pub(crate) struct Ghost {
    /// The replay's entity, with the client's place, scale and motion.
    pub(crate) entity: EntityState,
    /// The client's own pose, if it gave one.
    pub(crate) pose: Option<Vec<LocalTransform>>,
    /// What differs, in a few words.
    pub(crate) label: String,
}

impl KeptAnswers {
    /// An answer that repeats the one before it is left out.
    pub(super) fn add(&mut self, guid: Guid, new: KeptAnswer) {
        let answers = self.0.entry(guid).or_default();
        let repeats =
            |last: &KeptAnswer| (last.terms, last.differing, &last.answer) == (new.terms, new.differing, &new.answer);
        if !answers.last().is_some_and(|last| last.cursor <= new.cursor && repeats(last)) {
            answers.push(new);
        }
    }

    /// Puts the answers in order, and takes back each difference that is only a null for a key that is never `given`.
    pub(super) fn finish(&mut self, given: KeySet) {
        for answers in self.0.values_mut() {
            answers.sort_by_key(|answer| answer.cursor);
            for answer in answers {
                let keys = Key::all().filter(|&key| given.has(key)).chain([Key::EXISTS]);
                answer.differing = keys.filter(|&key| answer.differing.has(key)).collect();
            }
        }
    }

    /// The last answer that the cursor sees.
    pub(crate) fn at(&self, guid: Guid, cursor: Cursor) -> Option<&KeptAnswer> {
        let answers = self.0.get(&guid)?;
        // An answer follows all the messages of its time, but is about the first of them too.
        answers[..answers.partition_point(|answer| answer.cursor.time <= cursor.time)].last()
    }

    /// In order of their starts. One that never ends does so at `Time::MAX`.
    pub(crate) fn differing_spans(&self) -> Vec<DifferingSpan> {
        let mut spans = Vec::new();
        for (&guid, answers) in &self.0 {
            let mut runs = answers.chunk_by(|a, b| a.differs() == b.differs()).map(|run| &run[0]).peekable();
            while let Some(first) = runs.next() {
                let end = runs.peek().map_or(Time::MAX, |next| next.cursor.time);
                spans.extend(first.differs().then_some(DifferingSpan { guid, start: first.cursor, end }));
            }
        }
        spans.sort_by_key(|span| (span.start, span.guid));
        spans
    }
}

impl KeptAnswer {
    pub(crate) fn differs(&self) -> bool {
        !self.differing.is_empty()
    }

    /// Each value that the client gave, with the replay's at the time of the answer. Those that differ come first.
    pub(crate) fn pairs(&self, session: Session<'_>, guid: Guid) -> Vec<ValuePair> {
        let Some(entity) = session.entity_at(guid, self.cursor) else { return Vec::new() };
        let moment = Moment { session, entity: &entity, terms: self.terms };
        let exists = Value::Bool(self.answer.is_some());
        let shows_presence = self.answer.is_none() || self.differing.has(Key::EXISTS);
        let presence = shows_presence.then_some((Key::EXISTS, &exists));
        let values = self.answer.iter().flat_map(|answer| &answer.values).map(|(key, value)| (*key, value));
        let values = values.filter(|(key, value)| !value.is_null() || self.differing.has(*key));
        let mut pairs = Vec::from_iter(presence.into_iter().chain(values).map(|(key, value)| {
            let (theirs, ours) = match key.wanted(moment).map(|wanted| wanted.words(value)) {
                Some([theirs, ours]) => (theirs, Some(ours)),
                None => (plain(value), None),
            };
            (key, ValuePair { key: key.name(), theirs, ours, differs: self.differing.has(key) })
        }));
        pairs.sort_by_key(|(key, pair)| (!pair.differs, *key));
        pairs.into_iter().map(|(_, pair)| pair).collect()
    }

    /// The client's object at the cursor; `None` if nothing differs, or the client has nothing to draw.
    pub(crate) fn ghost(&self, session: Session<'_>, guid: Guid, cursor: Cursor) -> Option<Ghost> {
        let answer = self.answer.as_ref().filter(|_| self.differs())?;
        let mut entity = session.entity_at(guid, cursor)?;
        let differs = |name: &&str| Key::named(name).is_some_and(|key| self.differing.has(key));
        let any_differs = |names: &[&str]| names.iter().any(differs);
        entity.attachment = None;
        entity.transform = entity.transform.or_else(|| session.transform_at(guid, cursor));
        if let Some(ours) = entity.position.filter(|_| any_differs(&["cell", "origin", "rotation"])) {
            entity.transform = Some((&position_in(answer, ours)).into());
        }
        if let Some(scale) = answer.get("scale").and_then(float).filter(|_| differs(&"scale")) {
            entity.scale = scale as f32;
        }
        if any_differs(&["stance", "cycle", "wire_stance", "wire_cycle"]) {
            entity.sequencer = resting_in(answer, &entity);
        }
        let pose = pose_in(answer, &entity).filter(|_| any_differs(&["animation", "animation_frame", "parts"]));
        let first = self.pairs(session, guid).into_iter().next()?;
        let label = match first.key {
            "exists" => "yours is still here".to_owned(),
            "parts" => "yours has another pose".to_owned(),
            key => format!("your {key}: {}", first.theirs),
        };
        Some(Ghost { entity, pose, label })
    }
}

fn position_in(answer: &Answer, ours: Position) -> Position {
    Position {
        cell: answer.cell().unwrap_or(ours.cell),
        origin: answer.get("origin").and_then(origin).unwrap_or(ours.origin),
        rotation: answer.get("rotation").and_then(rotation).unwrap_or(ours.rotation),
    }
}

/// The entity's model, at rest in the client's stance and cycle.
fn resting_in(answer: &Answer, entity: &EntityState) -> Sequencer {
    let either = |names: [&str; 2]| names.into_iter().find_map(|name| answer.get(name).and_then(command));
    let stance = either(["stance", "wire_stance"]).map_or(Stance::NON_COMBAT, |command| Stance(command.0));
    let mut sequencer = Sequencer::start(entity.sequencer.rig().clone(), entity.cursor.time);
    let cycle = either(["cycle", "wire_cycle"]).or(sequencer.cycle()).unwrap_or(MotionCommand::READY);
    sequencer.apply(&MotionState::new(stance, cycle));
    sequencer.enter_world();
    sequencer
}

/// The client's `parts`, or else the key frame that it says is playing.
fn pose_in(answer: &Answer, entity: &EntityState) -> Option<Vec<LocalTransform>> {
    let part = |part: &Value| {
        let [w, x, y, z] = rotation(&part["rotation"])?;
        Some(LocalTransform { origin: Vec3::from(origin(&part["origin"])?), rotation: Quat::from_xyzw(x, y, z, w) })
    };
    answer.get("parts").and_then(|parts| parts.as_array()?.iter().map(part).collect()).or_else(|| {
        let animation = answer.get("animation").and_then(word).map(DatId).or(entity.animation().map(|it| it.0))?;
        let frame = answer.get("animation_frame").and_then(float).unwrap_or(0.0);
        Some(entity.sequencer.rig().key_frames(animation).get(frame as usize)?.parts.clone())
    })
}
