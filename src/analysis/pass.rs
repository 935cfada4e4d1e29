//! The one pass over a replay's messages that finds interactions and findings. It can stop anywhere and go on.

use std::sync::Arc;

use super::findings::{Checks, FindingLog, Group, Selection, UpdateMemory, check_decoding};
use super::interactions::{Interaction, Linker, Roles};
use super::observed::ObservedMessage;
use super::{Chunks, Summarizer};
use crate::capture::Error;
use crate::ingest::Reader;
use crate::protocol::{EventReader, Plan};
use crate::types::{Cursor, Finding, MessageHeader, SessionId, Severity};
use crate::world::{Replay, Session};

/// An analysis under way. It belongs to one replay, with one schema and one set of assets.
pub(crate) struct Analysis {
    session: Option<SessionId>,
    /// Whether to find every interaction with its hooks. Findings need only the Uses.
    links_all: bool,
    readers: Option<Readers>,
    /// By session, from 1.
    sessions: Vec<SessionAnalysis>,
    interactions: Chunks<Interaction>,
    log: FindingLog,
    reached: Cursor,
    /// How many of the transport's findings have been taken.
    transport_findings_seen: usize,
    /// How many of the replay's session changes have been looked at.
    session_changes_seen: usize,
}

/// What an analysis has found so far. A clone is cheap.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Report {
    /// In order of their starts.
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

    /// How many findings there are of one severity, kept or not.
    pub(crate) fn count(&self, severity: Severity) -> u64 {
        self.groups.iter().filter(|group| group.reason.severity == severity).map(|group| group.count).sum()
    }
}

struct Readers {
    events: EventReader,
    roles: Roles,
    summarizer: Summarizer,
    /// Reads the stance at the head of a movement.
    stances: Plan,
    memory: UpdateMemory,
}

/// What is remembered of one session.
#[derive(Default)]
struct SessionAnalysis {
    /// How many of the session's apply outcomes have been looked at.
    outcomes_seen: usize,
    checks: Checks,
    linker: Linker,
}

impl Analysis {
    /// Of one session, or of all.
    pub(crate) fn new(session: Option<SessionId>) -> Self {
        Self { links_all: true, ..Self::of_findings(session, Selection::default()) }
    }

    /// For findings alone: its interactions are only the Uses, without their hooks.
    pub(crate) fn of_findings(session: Option<SessionId>, selection: Selection) -> Self {
        Self {
            session,
            links_all: false,
            readers: None,
            sessions: Vec::new(),
            interactions: Chunks::default(),
            log: FindingLog::new(selection),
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
        for finding in replay.transport_findings().iter().skip(self.transport_findings_seen).take(budget) {
            self.transport_findings_seen += 1;
            if finding.session.is_none_or(|session| self.includes(session)) {
                self.log.adopt(replay, finding);
            }
        }
        for (header, bytes) in replay.raw_messages_after(self.reached.message).take(budget) {
            self.reached = Cursor { time: header.time, message: header.id };
            if self.includes(header.session) {
                self.see(replay.session_or_empty(header.session), header, bytes);
            }
        }
        let more = self.reached.message.0 < replay.message_count()
            || self.transport_findings_seen < replay.transport_findings().len();
        if !more {
            self.catch_up(replay);
        }
        more
    }

    /// Reads a whole capture into an empty replay, and analyses each batch while it is still in the processor's cache.
    pub(crate) fn read(mut self, reader: Reader, replay: &mut Replay) -> Result<Report, Error> {
        for batch in reader {
            replay.append(batch?);
            self.advance(replay, usize::MAX);
        }
        Ok(self.report())
    }

    pub(crate) fn report(&mut self) -> Report {
        let (groups, findings) = self.log.sorted();
        Report { interactions: self.interactions.clone(), groups, findings, reached: self.reached }
    }

    fn includes(&self, session: SessionId) -> bool {
        self.session.is_none_or(|chosen| chosen == session)
    }

    fn see(&mut self, session: Session<'_>, header: MessageHeader, bytes: &[u8]) {
        let Self { readers, sessions, interactions, log, links_all, .. } = self;
        let schema = session.replay().schema();
        let Readers { events, roles, summarizer, stances, memory } = readers.get_or_insert_with(|| Readers {
            events: EventReader::new(schema),
            roles: Roles::new(schema, *links_all),
            summarizer: Summarizer::new(schema),
            stances: Plan::new(schema, |field| field.path.ends_with("movement.stance")),
            memory: UpdateMemory::default(),
        });
        if sessions.len() < header.session.0 as usize {
            sessions.resize_with(header.session.0 as usize, SessionAnalysis::default);
        }
        let SessionAnalysis { outcomes_seen, checks, linker } = &mut sessions[header.session.0 as usize - 1];
        checks.pass_time(session, header.time, log);
        linker.pass_time(session, header.time, interactions, log);

        let unread = &session.apply_outcomes()[*outcomes_seen..];
        let count = unread.iter().take_while(|outcome| outcome.message == header.id).count();
        let apply_outcomes = &unread[..count];
        *outcomes_seen += count;
        let message = schema.identify(header.direction, bytes);
        let event = events.read(header.direction, bytes);
        let observed = ObservedMessage { session, header, bytes, message, event, apply_outcomes, stances };
        checks.see(&observed, memory, log);
        linker.see(&observed, roles, summarizer, interactions, log);
        check_decoding(session.replay(), &header, &message, events.error(), log);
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
        for id in changed {
            let Some(SessionAnalysis { checks, linker, .. }) = self.sessions.get_mut(id.0 as usize - 1) else {
                continue;
            };
            let session = replay.session_or_empty(id);
            let end = session.span()[1];
            checks.pass_time(session, end, &mut self.log);
            linker.pass_time(session, end, &mut self.interactions, &mut self.log);
            if replay.summary().is_some() {
                checks.finish(session, end, &mut self.log);
                linker.finish(session, end, &mut self.interactions, &mut self.log);
            }
        }
    }
}
