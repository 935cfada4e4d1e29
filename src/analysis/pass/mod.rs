//! The one pass over a replay's messages that finds interactions and findings. It can stop anywhere and go on.

mod batches;

use std::sync::Arc;

use super::findings::{
    Checks, FindingLog, Group, MovementPass, Selection, SortedFindings, UpdateMemory, check_decoding,
};
use super::interactions::{Interaction, InteractionQueue, InteractionStore, Linker, Listing};
use super::observed::ObservedMessage;
use super::{Chunks, Summarizer};
use crate::protocol::event::Event;
use crate::protocol::{EventReader, Plan, ReadEvent};
use crate::types::{Cursor, Finding, MessageHeader, SessionId, Severity};
use crate::world::Replay;

/// An analysis under way. It belongs to one replay, with one schema and one set of assets.
pub(crate) struct Analysis {
    session: Option<SessionId>,
    purpose: Purpose,
    readers: Option<Readers>,
    /// By session, from 1.
    sessions: Vec<SessionAnalysis>,
    listing: Listing,
    log: FindingLog,
    /// `None` if the purpose has no need of it, and while it is at work on its own thread.
    movement: Option<MovementPass>,
    has_spare_core: bool,
    /// For messages that come without their events.
    events: Option<EventReader>,
    sorted: SortedFindings,
    reached: Cursor,
    /// How many of the transport's findings have been taken.
    transport_findings_seen: usize,
    /// How many of the replay's session changes have been looked at.
    session_changes_seen: usize,
}

/// What an analysis is for, so that it can spare the rest.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Everything,
    Findings,
    Interactions,
    /// Interactions whose steps have no texts, and that have no hooks.
    BareInteractions,
}

impl Purpose {
    fn has_checks(self) -> bool {
        matches!(self, Self::Everything | Self::Findings)
    }
}

/// What an analysis has found so far. A clone is cheap.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Report {
    /// Those of each session are in order of their starts.
    pub(crate) interactions: Chunks<Interaction>,
    /// The worst first, and then in order of their first findings.
    pub(crate) groups: Vec<Group>,
    /// Those that the groups keep, in time order.
    pub(crate) findings: Arc<[Arc<Finding>]>,
    /// The last message looked at.
    pub(crate) reached: Cursor,
}

impl Report {
    /// The whole analysis of every session.
    pub(crate) fn of(replay: &Replay) -> Self {
        let mut analysis = Analysis::new(None);
        analysis.advance(replay, usize::MAX);
        analysis.report()
    }

    /// The interactions of all sessions, in order of their starts.
    pub(crate) fn interactions_in_order(&self) -> Vec<&Interaction> {
        // A login is listed only when its session's first message comes.
        let mut all = Vec::from_iter(self.interactions.iter());
        all.sort_by_key(|interaction| interaction.start);
        all
    }

    /// How many findings there are of one severity, kept or not.
    pub(crate) fn count(&self, severity: Severity) -> u64 {
        self.groups.iter().filter(|group| group.reason.severity == severity).map(|group| group.count).sum()
    }
}

struct Readers {
    /// Reads the stance at the head of a movement.
    stances: Plan,
    memory: UpdateMemory,
}

/// What is remembered of one session.
#[derive(Default)]
struct SessionAnalysis {
    /// How many of the session's apply outcomes have been looked at.
    outcomes_seen: usize,
    has_messages: bool,
    checks: Checks,
    linker: Linker,
}

impl Analysis {
    /// Of one session, or of all.
    pub(crate) fn new(session: Option<SessionId>) -> Self {
        Self::with(session, Purpose::Everything, Selection::default())
    }

    /// Its report has no interactions.
    pub(crate) fn of_findings(session: Option<SessionId>, selection: Selection) -> Self {
        Self::with(session, Purpose::Findings, selection)
    }

    /// Its interactions are handed on by [`Self::read`], and are not in its report. Nor are its findings complete.
    pub(crate) fn of_interactions(session: Option<SessionId>) -> Self {
        Self::with(session, Purpose::Interactions, Selection { least: Severity::Error, ..Selection::default() })
    }

    /// As [`Self::of_interactions`], and quicker: the steps have no texts, and hooks are left out.
    pub(crate) fn of_bare_interactions(session: Option<SessionId>) -> Self {
        Self { purpose: Purpose::BareInteractions, ..Self::of_interactions(session) }
    }

    fn with(session: Option<SessionId>, purpose: Purpose, selection: Selection) -> Self {
        let store = match purpose {
            Purpose::Everything => InteractionStore::Kept(Chunks::default()),
            Purpose::Findings => InteractionStore::Nothing,
            Purpose::Interactions | Purpose::BareInteractions => {
                InteractionStore::HandedOn(InteractionQueue::default())
            }
        };
        Self {
            session,
            purpose,
            readers: None,
            sessions: Vec::new(),
            listing: Listing { store, summarizer: None },
            movement: purpose.has_checks().then(|| MovementPass::new(selection.clone())),
            has_spare_core: false,
            events: None,
            log: FindingLog::new(selection),
            sorted: SortedFindings::default(),
            reached: Cursor::default(),
            transport_findings_seen: 0,
            session_changes_seen: 0,
        }
    }

    /// Looks at `budget` more messages at most, and returns whether more are waiting.
    ///
    /// The result depends neither on the budgets nor on how much of the capture had been read at each call.
    pub(crate) fn advance(&mut self, replay: &Replay, budget: usize) -> bool {
        let budget = budget.max(1);
        self.adopt_transport_findings(replay, budget);
        let mut events = self.events.take().unwrap_or_else(|| EventReader::new(replay.schema()));
        for (header, bytes) in replay.raw_messages_after(self.reached.message).take(budget) {
            self.see(replay, header, bytes, &events.try_read(header.direction, bytes));
        }
        self.events = Some(events);
        let more = self.reached.message.0 < replay.message_count()
            || self.transport_findings_seen < replay.transport_findings().len();
        if !more {
            self.catch_up(replay);
        }
        more
    }

    pub(crate) fn report(&mut self) -> Report {
        let logs = [&mut self.log].into_iter().chain(self.movement.as_mut().map(|movement| &mut movement.log));
        let (groups, findings) = self.sorted.update(logs.collect());
        Report {
            interactions: if let InteractionStore::Kept(all) = &self.listing.store {
                all.clone()
            } else {
                Chunks::default()
            },
            groups,
            findings,
            reached: self.reached,
        }
    }

    fn includes(&self, session: SessionId) -> bool {
        self.session.is_none_or(|chosen| chosen == session)
    }

    fn adopt_transport_findings(&mut self, replay: &Replay, budget: usize) {
        for finding in replay.transport_findings().iter().skip(self.transport_findings_seen).take(budget) {
            self.transport_findings_seen += 1;
            if finding.session.is_none_or(|session| self.includes(session)) {
                self.log.adopt(replay, finding);
            }
        }
    }

    fn see(&mut self, replay: &Replay, header: MessageHeader, bytes: &[u8], read: &ReadEvent) {
        self.reached = Cursor { time: header.time, message: header.id };
        if !self.includes(header.session) {
            return;
        }
        let session = replay.session_or_empty(header.session);
        let Self { readers, sessions, listing, log, movement, purpose, .. } = self;
        let schema = replay.schema();
        let Readers { stances, memory } = readers.get_or_insert_with(|| Readers {
            stances: Plan::new(schema, |field| field.path.ends_with("movement.stance")),
            memory: UpdateMemory::default(),
        });
        if matches!(purpose, Purpose::Everything | Purpose::Interactions) {
            listing.summarizer.get_or_insert_with(|| Summarizer::new(schema));
        }
        if sessions.len() < header.session.0 as usize {
            sessions.resize_with(header.session.0 as usize, SessionAnalysis::default);
        }
        let SessionAnalysis { outcomes_seen, has_messages, checks, linker } =
            &mut sessions[header.session.0 as usize - 1];
        *has_messages = true;
        checks.pass_time(session, header.time, log);
        linker.pass_time(session, header.time, listing, log);

        let unread = &session.apply_outcomes()[*outcomes_seen..];
        let count = unread.iter().take_while(|outcome| outcome.message == header.id).count();
        let apply_outcomes = &unread[..count];
        *outcomes_seen += count;
        let message = schema.identify(header.direction, bytes);
        let event = event_of(read);
        let observed = ObservedMessage { session, header, bytes, message, event, apply_outcomes, stances };
        linker.see(&observed, listing, log);
        if let Some(movement) = movement {
            movement.see(session, &header, event);
        }
        if purpose.has_checks() {
            checks.see(&observed, memory, log);
            check_decoding(replay, &header, &message, read.as_ref().err().map(Box::as_ref), log);
        }
    }

    /// Lets each session's time run to its last packet, and at the capture's end settles what is still open.
    ///
    /// Only the sessions that have changed need it. The capture's last batch names them all.
    fn catch_up(&mut self, replay: &Replay) {
        let changes = replay.session_changes();
        let mut changed = changes.get(self.session_changes_seen..).unwrap_or_default().to_vec();
        self.session_changes_seen = changes.len();
        changed.sort_unstable();
        changed.dedup();
        changed.retain(|&id| self.includes(id));
        for id in changed {
            // A session with no message has only its login, which may yet get one.
            if self.sessions.len() < id.0 as usize {
                self.sessions.resize_with(id.0 as usize, SessionAnalysis::default);
            }
            let SessionAnalysis { checks, linker, has_messages, .. } = &mut self.sessions[id.0 as usize - 1];
            if !*has_messages && replay.summary().is_none() {
                continue;
            }
            let session = replay.session_or_empty(id);
            let end = session.span()[1];
            checks.pass_time(session, end, &mut self.log);
            self.movement.iter_mut().for_each(|movement| movement.pass_time(session, end));
            linker.pass_time(session, end, &mut self.listing, &mut self.log);
            if replay.summary().is_some() {
                checks.finish(session, end, &mut self.log);
                linker.finish(session, end, &mut self.listing, &mut self.log);
            }
        }
    }
}

fn event_of(read: &ReadEvent) -> Option<&Event> {
    read.as_ref().ok()?.as_ref()
}
