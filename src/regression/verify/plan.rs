//! When a client is asked for which objects. Start from [`Plan`].
//!
//! A probe never stands between two messages of one time, and its own time tells which messages it follows. So a client
//! gives the same answer whether it goes by the order of its input or by the times.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::consensus::{Consensus, LONGEST_LINKS};
use super::stamped::split;
use super::terms::Terms;
use crate::protocol::event::Event;
use crate::protocol::{EventReader, PropertyReader};
use crate::regression::track::MILLISECOND;
use crate::types::{Cursor, Direction, Guid, MessageHeader, MessageId, Time};
use crate::world::{ForwardReader, Session};

/// How long after a stand-in's command the object is asked for, in the hope that its link is playing.
const DURING_LINKS: Time = Time(500_000_000);
/// How long after the end of known links it is asked for again.
const AFTER_LINKS: Time = Time(250_000_000);
/// The server's LogOff and CharacterList, after which a client has left the world.
const LEAVING_OPCODES: [[u8; 4]; 2] = [0xF653_u32.to_le_bytes(), 0xF658_u32.to_le_bytes()];

/// One object in one probe. What is expected of it is worked out only when the answer comes.
#[derive(Clone, Copy)]
pub(super) struct Question {
    pub(super) guid: Guid,
    pub(super) terms: Terms,
}

#[derive(Clone, Copy)]
struct Probe {
    time: Time,
    /// The last message before it.
    after: MessageId,
    /// Where its questions end in the plan's list.
    end: u32,
}

/// The messages of one session, and the probes among them.
pub(super) struct Plan<'a> {
    pub(super) session: Session<'a>,
    messages: &'a [MessageId],
    probes: Vec<Probe>,
    /// Each probe's are in order of guid.
    pub(super) questions: Vec<Question>,
}

/// One line of what a client is given.
pub(super) enum Step<'a> {
    Message(MessageHeader, &'a [u8]),
    /// By its index.
    Probe(usize),
}

impl<'a> Plan<'a> {
    /// `messages` are the session's. The objects in `extra` are also asked for at the times beside them.
    pub(super) fn new(
        session: Session<'a>,
        messages: &'a [MessageId],
        reader: &mut EventReader,
        extra: impl Iterator<Item = (Time, Guid)>,
    ) -> Self {
        let mut planner = Planner {
            plan: Self { session, messages, probes: Vec::new(), questions: Vec::new() },
            consensus: Consensus::new(session),
            entities: ForwardReader::new(session),
            properties: session.property_reader(),
            due: extra.map(|(time, guid)| (time, guid, Reason::Expectation)).collect(),
            latest_due: FxHashMap::default(),
            last: Cursor::default(),
        };
        let time = |id: &MessageId| session.replay().cursor_after(*id).map(|cursor| cursor.time);
        for burst in messages.chunk_by(|a, b| time(a) == time(b)) {
            planner.take_burst(burst, reader);
        }
        planner.finish()
    }

    pub(super) fn probe_count(&self) -> usize {
        self.probes.len()
    }

    pub(super) fn cursor(&self, probe: usize) -> Cursor {
        Cursor { time: self.probes[probe].time, message: self.probes[probe].after }
    }

    /// A probe's place in [`Self::questions`].
    pub(super) fn questions_of(&self, probe: usize) -> Range<usize> {
        let start = probe.checked_sub(1).map_or(0, |before| self.probes[before].end);
        start as usize..self.probes[probe].end as usize
    }

    /// The cursor of the probe that holds a question.
    pub(super) fn cursor_of_question(&self, question: usize) -> Cursor {
        self.cursor(self.probes.partition_point(|probe| probe.end as usize <= question))
    }

    /// With no secret masked.
    pub(super) fn messages(&self) -> impl Iterator<Item = (MessageHeader, &'a [u8])> + use<'a> {
        let replay = self.session.replay();
        self.messages.iter().filter_map(|&id| replay.raw_message(id))
    }

    /// The messages and probes, in the order in which a client gets them.
    pub(super) fn steps(&self) -> impl Iterator<Item = Step<'a>> {
        let mut messages = self.messages().peekable();
        let mut probes = self.probes.iter().enumerate().peekable();
        std::iter::from_fn(move || {
            let next = messages.peek().map(|(header, _)| header.id);
            match probes.next_if(|(_, probe)| next.is_none_or(|next| probe.after < next)) {
                Some((index, _)) => Some(Step::Probe(index)),
                None => messages.next().map(|(header, bytes)| Step::Message(header, bytes)),
            }
        })
    }
}

/// Why an object is asked for at a time when no message comes. A later message replaces a question of the same reason.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Reason {
    Expectation,
    DuringLinks,
    AfterLinks,
    AtRest,
}

struct Planner<'a> {
    plan: Plan<'a>,
    consensus: Consensus<'a>,
    entities: ForwardReader<'a>,
    properties: Arc<PropertyReader>,
    due: BTreeSet<(Time, Guid, Reason)>,
    latest_due: FxHashMap<(Guid, Reason), Time>,
    /// Just after the last message.
    last: Cursor,
}

impl Planner<'_> {
    /// Takes the messages of one time, with a probe before them and one after.
    fn take_burst(&mut self, burst: &[MessageId], reader: &mut EventReader) {
        let session = self.plan.session;
        let Some(start) = session.replay().cursor_after(burst[0]) else { return };
        let before = Cursor { time: (start.time - MILLISECOND).max(self.last.time), ..self.last };
        self.ask_due(before.time + Time(1));
        let mut earlier = SmallVec::<[Question; 8]>::new();
        let mut changed = SmallVec::<[(Guid, bool); 8]>::new();
        for (header, bytes) in burst.iter().filter_map(|&id| session.replay().raw_message(id)) {
            let now = Cursor { time: header.time, message: header.id };
            if header.direction == Direction::ToClient && LEAVING_OPCODES.iter().any(|opcode| bytes.starts_with(opcode))
            {
                self.ask_for_all(before, &mut earlier);
                self.consensus.allow_clearing();
            }
            self.last = now;
            self.properties.updated(header.direction, bytes, |guid, topic| {
                if self.consensus.take_property(guid, topic) {
                    changed.push((guid, false));
                }
            });
            let Some(event) = reader.read(header.direction, bytes) else { continue };
            let outcomes = session.apply_outcomes();
            let outcomes = &outcomes[outcomes.partition_point(|outcome| outcome.message < header.id)..];
            let outcomes = &outcomes[..outcomes.iter().take_while(|outcome| outcome.message == header.id).count()];
            for event in split(event) {
                let is_compared = !matches!(event, Event::Appearance { .. });
                if let Some(guid) = event.object().filter(|&guid| is_compared && !self.consensus.is_player(guid)) {
                    earlier.push(Question { guid, terms: self.consensus.terms(guid, before.time) });
                    changed.push((guid, matches!(event, Event::Motion { .. } | Event::Create { .. })));
                }
                self.consensus.take(event, outcomes, now);
            }
        }
        // Only an object's first question has its terms from before the burst.
        earlier.sort_by_key(|question| question.guid);
        earlier.dedup_by_key(|question| question.guid);
        if before.time < start.time && before.message != MessageId(0) {
            self.push(before, earlier.into_iter().filter(|question| question.terms != Terms::NONE));
        }
        // What falls due within the last millisecond is asked for after the burst.
        let mut guids = Vec::new();
        while let Some(guid) = self.pop_due(self.last.time + Time(1)).map(|due| due.1) {
            guids.push(guid);
        }
        for (guid, is_command) in changed {
            self.follow_up(guid, is_command);
            guids.push(guid);
        }
        self.ask(self.last.time, guids);
    }

    /// Arranges to ask for an object again during its animation, after it, and once it rests.
    fn follow_up(&mut self, guid: Guid, is_command: bool) {
        let now = self.last.time;
        if let Some(rest) = self.consensus.rests_from(guid).filter(|&rest| rest > now) {
            self.schedule(rest, guid, Reason::AtRest);
        }
        let terms = self.consensus.terms(guid, now);
        if !is_command || !terms.has(Terms::MOTION) {
            return;
        }
        let has_files = self.plan.session.replay().assets().has_files();
        let entity = if has_files { self.entities.entity_at(guid, self.last) } else { None };
        let (during, after) = match entity.filter(|entity| !entity.is_stand_in() && entity.animation().is_some()) {
            Some(entity) => {
                let queue = entity.sequencer.queue();
                let count = queue.len() - 1;
                let links = queue.take(count).filter(|clip| clip.rate != 0.0);
                let seconds: f64 =
                    links.map(|clip| f64::from(clip.high - clip.low + 1) / f64::from(clip.rate.abs())).sum();
                let seconds = if seconds == 0.0 { 2.0 * DURING_LINKS.seconds() } else { seconds.min(60.0) };
                (Time::from_seconds(seconds / 2.0), Time::from_seconds(seconds) + AFTER_LINKS)
            }
            None if terms.has(Terms::LINKS_OVER) => return,
            None => (DURING_LINKS, LONGEST_LINKS),
        };
        self.schedule(now + during, guid, Reason::DuringLinks);
        self.schedule(now + after, guid, Reason::AfterLinks);
    }

    fn schedule(&mut self, time: Time, guid: Guid, reason: Reason) {
        // Whole microseconds print as short numbers.
        let time = Time(time.0.saturating_add(999) / 1000 * 1000);
        if let Some(old) = self.latest_due.insert((guid, reason), time) {
            self.due.remove(&(old, guid, reason));
        }
        self.due.insert((time, guid, reason));
    }

    fn pop_due(&mut self, until: Time) -> Option<(Time, Guid)> {
        self.due.first().filter(|due| due.0 < until)?;
        let (time, guid, reason) = self.due.pop_first()?;
        self.latest_due.remove(&(guid, reason));
        Some((time, guid))
    }

    /// Asks what falls due before `until`.
    fn ask_due(&mut self, until: Time) {
        while let Some((time, guid)) = self.pop_due(until) {
            let others = std::iter::from_fn(|| self.pop_due(time + Time(1)).map(|due| due.1));
            let guids = others.chain([guid]).collect();
            self.ask(time, guids);
        }
    }

    fn ask(&mut self, time: Time, mut guids: Vec<Guid>) {
        guids.sort_unstable();
        guids.dedup();
        let terms = |guid| Question { guid, terms: self.consensus.terms(guid, time) };
        let questions: SmallVec<[_; 8]> = guids.into_iter().map(terms).collect();
        self.push(Cursor { time, ..self.last }, questions.into_iter());
    }

    /// Adds a question for each object in the scene, before a message that may clear it.
    fn ask_for_all(&self, cursor: Cursor, questions: &mut impl Extend<Question>) {
        let guids = self.plan.session.guids_in_scene(cursor).into_iter();
        questions.extend(guids.map(|guid| Question { guid, terms: self.consensus.terms(guid, cursor.time) }));
    }

    fn push(&mut self, cursor: Cursor, questions: impl Iterator<Item = Question>) {
        let Plan { probes, questions: all, .. } = &mut self.plan;
        let start = all.len();
        all.extend(questions);
        if all.len() > start {
            probes.push(Probe { time: cursor.time, after: cursor.message, end: all.len() as u32 });
        }
    }
}

impl<'a> Planner<'a> {
    fn finish(mut self) -> Plan<'a> {
        /// An answer is one line, which has a limit.
        const MOST_IN_A_PROBE: usize = 256;
        self.ask_due(Time::MAX);
        let asked_until = self.plan.probes.last().map_or(Time::ZERO, |probe| probe.time);
        let end = self.plan.session.span()[1].max(self.last.time).max(asked_until);
        let mut guids = Vec::from_iter(self.consensus.undeleted().filter(|&guid| !self.consensus.is_player(guid)));
        guids.sort_unstable();
        guids.chunks(MOST_IN_A_PROBE).for_each(|guids| self.ask(end, guids.to_vec()));
        self.plan.probes.shrink_to_fit();
        self.plan.questions.shrink_to_fit();
        self.plan
    }
}
