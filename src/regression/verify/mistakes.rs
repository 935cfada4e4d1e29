//! The mistakes that clients are known to make, and which of them explain a client's differences.
//!
//! A mistake explains the differences of one object in one key if a client with that mistake would have given each of
//! those wrong values, and also each of the right ones.

use rustc_hash::{FxHashMap, FxHashSet};

use super::judge::{Agreement, Sample, Series, Verdict, is_met_in_time};
use super::keys::{Key, Moment};
use super::misreading::{Misreader, Misreading, StampRule, is_not_older};
use super::plan::{Plan, Question};
use super::stamped::split;
use super::terms::Terms;
use super::wanted::{Given, Wanted, is_same_rotation, offset_from, rotation};
use crate::protocol::EventReader;
use crate::protocol::event::Event;
use crate::regression::values::{command, word};
use crate::types::{CellId, Cursor, Guid, LANDBLOCK_SIZE, MessageId, MotionCommand, Stance};
use crate::world::{Retelling, Session, Status};

pub(super) struct Mistake {
    /// For JSON.
    pub(super) name: &'static str,
    /// `{}` stands for a class of objects, such as `doors`.
    pub(super) text: &'static str,
    model: Model,
}

enum Model {
    /// The session is replayed with the mistake, in each of the forms that it takes.
    Replayed(&'static [Misreading]),
    /// As `Replayed`, but tried only on what no earlier mistake explains, and judged by that one key alone.
    Otherwise(Misreading, fn(Key) -> bool),
    /// Whether the wrong value is what the mistake makes of the right one.
    Distorted(fn(Wanted<'_>, Given<'_>) -> bool),
}

/// Where several explain as much, the first is named.
pub(super) const MISTAKES: &[Mistake] = &[
    Mistake {
        name: "rotation-order",
        text: "the rotation is in the wrong order; the wire and the answer both have w, x, y, z",
        model: Model::Distorted(is_reordered),
    },
    Mistake {
        name: "landblock-offset",
        text: "a landblock's offset is wrong; an origin counts from the corner of its own cell's landblock",
        model: Model::Distorted(is_off_by_landblocks),
    },
    Mistake {
        name: "spawn-motion-ignored",
        text: "the motion in CreateObject is ignored",
        model: Model::Replayed(&[Misreading::NoSpawnMotion]),
    },
    Mistake {
        name: "motion-ignored",
        text: "{} never take UpdateMotion",
        model: Model::Replayed(&[Misreading::NoUpdateMotion]),
    },
    Mistake { name: "delete-ignored", text: "deletes are ignored", model: Model::Replayed(&[Misreading::NoDelete]) },
    Mistake {
        name: "equal-stamp-accepted",
        text: "an equal stamp is taken as newer",
        model: Model::Replayed(&[Misreading::Stamps(StampRule { own: is_not_older, ..StampRule::RIGHT })]),
    },
    Mistake {
        name: "repeat-rebuilds",
        text: "a repeated CreateObject replaces the object, where each part should go by its own stamp",
        model: Model::Replayed(&[Misreading::RepeatRebuilds]),
    },
    Mistake {
        name: "stamps-unchecked",
        text: "stamps are not checked, so a stale message applies",
        model: Model::Replayed(&[
            Misreading::Stamps(StampRule::ONLY_INSTANCES),
            Misreading::Stamps(StampRule { applies_early: true, ..StampRule::ONLY_INSTANCES }),
            Misreading::Stamps(StampRule { instance: None, ..StampRule::ONLY_INSTANCES }),
            Misreading::Stamps(StampRule { instance: None, ..StampRule::RIGHT }),
            Misreading::Stamps(StampRule { guard: |_, _| true, ..StampRule::RIGHT }),
        ]),
    },
    Mistake {
        name: "stamps-unwrapped",
        text: "stamps are not wrapped: they are compared as plain numbers, though 0 follows 65535",
        model: Model::Replayed(&[Misreading::Stamps(StampRule {
            own: |sent, current| sent > current,
            guard: |sent, current| sent >= current,
            instance: Some(|sent, current| sent > current),
            applies_early: false,
        })]),
    },
    Mistake {
        name: "motion-not-played",
        text: "the command of an UpdateMotion is kept but never played, so no animation or hook follows it; \
               a client with no animation gives the wire_ keys",
        model: Model::Otherwise(Misreading::NoUpdateMotion, Key::is_timed),
    },
    Mistake {
        name: "all-motion-ignored",
        text: "the motion in CreateObject is ignored, and {} never take UpdateMotion",
        model: Model::Otherwise(Misreading::NoMotion, |key| key.is_about(Terms::MOTION)),
    },
];

/// For each series, the indices of the mistakes that explain it.
pub(super) fn explain(plan: &Plan<'_>, verdict: &Verdict, reader: &mut EventReader) -> FxHashMap<Subject, Vec<usize>> {
    let mut explanations = FxHashMap::<Subject, Vec<usize>>::default();
    if verdict.series.is_empty() {
        return explanations;
    }
    let evidence = Evidence::gather(plan, verdict, reader);
    for (index, mistake) in MISTAKES.iter().enumerate() {
        let subjects = || verdict.series.keys().copied();
        let explained = match mistake.model {
            Model::Distorted(fits) => {
                Vec::from_iter(subjects().filter(|it| is_distorted(plan.session, *it, &verdict.series[it], fits)))
            }
            Model::Replayed(forms) => {
                // An animation follows from the commands, so the mistake must fit those too.
                let fits_commands = |retold: Session<'_>, (guid, key): Subject| {
                    let mut commands = Key::all().filter(|other| key.is_timed() && other.is_about(Terms::MOTION));
                    commands.all(|other| evidence.predicts_right_values(retold, (guid, other)))
                };
                let mut explained = FxHashSet::default();
                for &form in forms {
                    let open = subjects().filter(|it| !explained.contains(it)).collect();
                    explained.extend(evidence.explained_by(form, open, reader, fits_commands));
                }
                Vec::from_iter(explained)
            }
            Model::Otherwise(form, is_for) => {
                let open = subjects().filter(|it| is_for(it.1) && !explanations.contains_key(it)).collect();
                evidence.explained_by(form, open, reader, |_, _| true)
            }
        };
        explained.into_iter().for_each(|subject| explanations.entry(subject).or_default().push(index));
    }
    explanations
}

/// One key of one object.
type Subject = (Guid, Key);

/// What is known of the objects that differ.
struct Evidence<'a> {
    plan: &'a Plan<'a>,
    verdict: &'a Verdict,
    /// The messages about each object of the session.
    messages: FxHashMap<Guid, Vec<MessageId>>,
    /// Each holder that a message names for an object, even one that the replay drops.
    holders: FxHashMap<Guid, FxHashSet<Guid>>,
    /// What the client had right of each.
    agreements: FxHashMap<Guid, Vec<Agreement>>,
}

impl<'a> Evidence<'a> {
    fn gather(plan: &'a Plan<'a>, verdict: &'a Verdict, reader: &mut EventReader) -> Self {
        let mut agreements: FxHashMap<_, _> = verdict.series.keys().map(|(guid, _)| (*guid, Vec::new())).collect();
        for (index, (&question, &keys)) in plan.questions.iter().zip(&verdict.agreed).enumerate() {
            if let Some(list) = agreements.get_mut(&question.guid).filter(|_| !keys.is_empty()) {
                list.push(Agreement { question, cursor: plan.cursor_of_question(index), keys });
            }
        }
        for line in &verdict.agreed_lines {
            agreements.entry(line.question.guid).and_modify(|list| list.push(*line));
        }
        let mut messages = FxHashMap::<_, Vec<_>>::default();
        let mut holders = FxHashMap::<_, FxHashSet<_>>::default();
        let mut note_holder = |child, holder| _ = holders.entry(child).or_default().insert(holder);
        for (header, bytes) in plan.messages() {
            let Some(event) = reader.read(header.direction, bytes) else { continue };
            event.object().into_iter().for_each(|guid| messages.entry(guid).or_default().push(header.id));
            match event {
                Event::Parent { child, attachment, .. } => note_holder(child, attachment.holder),
                Event::Create { object, .. } => {
                    object.parent.iter().for_each(|parent| note_holder(object.guid, parent.holder));
                    object.children.iter().for_each(|(child, _)| note_holder(*child, object.guid));
                }
                _ => {}
            }
        }
        Self { plan, verdict, messages, holders, agreements }
    }

    /// Those of the subjects whose values the misreading gives, and of which `also_fits` holds.
    fn explained_by(
        &self,
        misreading: Misreading,
        mut subjects: Vec<Subject>,
        reader: &mut EventReader,
        also_fits: impl Fn(Session<'_>, Subject) -> bool,
    ) -> Vec<Subject> {
        // Most misreadings already fail on the first wrong value, which takes few messages to find out.
        let first = |subject: &Subject| &self.verdict.series[subject].samples[0];
        let start = self.retell(misreading, subjects.iter().map(|it| (it.0, first(it).cursor.message)), reader);
        subjects.retain(|it| predicts_sample(start.session(), *it, first(it)));
        drop(start);
        let whole = self.retell(misreading, subjects.iter().map(|it| (it.0, MessageId(u32::MAX))), reader);
        subjects.retain(|&it| self.is_predicted(whole.session(), it) && also_fits(whole.session(), it));
        subjects
    }

    /// Replays some objects and their holders, each up to the message beside it.
    fn retell(
        &self,
        misreading: Misreading,
        objects: impl Iterator<Item = (Guid, MessageId)>,
        reader: &mut EventReader,
    ) -> Retelling {
        let mut ends = FxHashMap::default();
        for (guid, end) in objects {
            for &guid in self.holders.get(&guid).into_iter().flatten().chain([&guid]) {
                ends.entry(guid).and_modify(|latest| *latest = end.max(*latest)).or_insert(end);
            }
        }
        let until_end = |(guid, end): (Guid, MessageId)| {
            self.messages.get(&guid).into_iter().flatten().copied().take_while(move |&id| id <= end)
        };
        let mut ids = Vec::from_iter(ends.into_iter().flat_map(until_end));
        ids.sort_unstable();
        let mut retelling = Retelling::of(self.plan.session);
        let mut misreader = Misreader::new(misreading);
        for (header, bytes) in ids.into_iter().filter_map(|id| self.plan.session.replay().raw_message(id)) {
            let cursor = Cursor { time: header.time, message: header.id };
            for event in reader.read(header.direction, bytes).into_iter().flat_map(split) {
                misreader.take(event, |event| retelling.apply(event, cursor));
            }
        }
        retelling
    }

    fn is_predicted(&self, retold: Session<'_>, subject: Subject) -> bool {
        self.verdict.series[&subject].samples.iter().all(|sample| predicts_sample(retold, subject, sample))
            && self.predicts_right_values(retold, subject)
    }

    fn predicts_right_values(&self, retold: Session<'_>, (guid, key): Subject) -> bool {
        let session = self.plan.session;
        let predicts_right_value = |&Agreement { question: Question { terms, .. }, cursor, .. }: &Agreement| {
            let Some(entity) = session.entity_at(guid, cursor) else { return true };
            let Some(wanted) = key.wanted(Moment { session, entity: &entity, terms }) else { return true };
            let given = Given { value: &wanted.to_json(), cell: entity.cell() };
            predicts(retold, guid, key, cursor, terms, given) != Some(false)
        };
        self.agreements[&guid].iter().filter(|it| it.keys.has(key)).all(predicts_right_value)
    }
}

fn predicts_sample(retold: Session<'_>, (guid, key): Subject, sample: &Sample) -> bool {
    predicts(retold, guid, key, sample.cursor, sample.terms, sample.given()) == Some(true)
}

/// Whether the mistaken client would give this value; `None` if that cannot be told.
fn predicts(retold: Session<'_>, guid: Guid, key: Key, cursor: Cursor, terms: Terms, given: Given<'_>) -> Option<bool> {
    let entity = retold.entity_at(guid, cursor).filter(|entity| entity.status == Status::Created);
    if key == Key::EXISTS {
        return Some(*given.value == entity.is_some());
    }
    let entity = entity.filter(|_| !key.is_property())?;
    // The replay keeps the last position of an object that has left the ground, and a client need not.
    if key.is_about(Terms::POSITION) && given.value.is_null() {
        return Some(!entity.in_scene || entity.parent.is_some());
    }
    let moment = Moment { session: retold, entity: &entity, terms };
    match key.wanted(moment) {
        Some(wanted) => Some(wanted.accepts(given) || is_met_in_time(moment, key, given)),
        // An object that never took a motion has none, or what its client starts with.
        None if key.is_about(Terms::MOTION) && entity.wire_stance.is_none() => {
            let defaults = [Stance::NON_COMBAT.command(), MotionCommand::READY, MotionCommand::OFF];
            let is_default = |given: MotionCommand| given.0 as u16 == 0 || defaults.contains(&given);
            Some(given.value.is_null() || command(given.value).is_some_and(is_default))
        }
        // A cycle that is not compared, such as an action, is at best what was sent.
        None if key.is_about(Terms::MOTION) => Some(true).filter(|_| command(given.value) == entity.wire_cycle),
        None => None,
    }
}

fn is_distorted(
    session: Session<'_>,
    (guid, key): Subject,
    series: &Series,
    fits: fn(Wanted<'_>, Given<'_>) -> bool,
) -> bool {
    series.samples.iter().all(|sample| {
        session.entity_at(guid, sample.cursor).is_some_and(|entity| {
            let wanted = key.wanted(Moment { session, entity: &entity, terms: sample.terms });
            wanted.is_some_and(|wanted| fits(wanted, sample.given()))
        })
    })
}

/// The wire's order is taken for x, y, z, w, or the answer is written in it.
fn is_reordered(wanted: Wanted<'_>, given: Given<'_>) -> bool {
    let (Wanted::Rotation([w, x, y, z]), Some(theirs)) = (wanted, rotation(given.value)) else { return false };
    [[x, y, z, w], [z, w, x, y]].into_iter().any(|order| is_same_rotation(theirs, order))
}

/// The object is right within a landblock, but whole landblocks away.
fn is_off_by_landblocks(wanted: Wanted<'_>, given: Given<'_>) -> bool {
    /// In metres. An `f32` that holds a whole world coordinate is good to a few millimetres.
    const TOLERANCE: f64 = 0.1;
    let size = f64::from(LANDBLOCK_SIZE);
    match wanted {
        Wanted::Origin { position, .. } => offset_from(&position, given).is_some_and(|offset| {
            let blocks = (offset.truncate() / size).round();
            blocks != glam::DVec2::ZERO && (offset - (blocks * size).extend(0.0)).length() <= TOLERANCE
        }),
        Wanted::Cell(position) => {
            word(given.value).is_some_and(|cell| CellId(cell).landblock() != position.cell.landblock())
                && word(given.value).is_some_and(|cell| cell as u16 == position.cell.0 as u16)
        }
        _ => false,
    }
}
