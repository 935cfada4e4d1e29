//! The log of the open session, read in the background. The same task indexes the properties, health included.

use super::message_rows::MESSAGES_PER_STEP;
use super::shared_replay::SharedReplay;
use super::task::{ScanProgress, Task, Workers};
use crate::analysis::{LogEntry, LogReader};
use crate::types::{MessageId, SessionId};
use crate::world::Replay;

pub(super) struct SessionLog {
    pub(super) entries: Vec<LogEntry>,
    /// The last message looked at.
    pub(super) reached: MessageId,
    task: Task<(Vec<LogEntry>, MessageId)>,
}

impl SessionLog {
    pub(super) fn read(replay: &SharedReplay, session: SessionId, workers: &Workers) -> Self {
        let mut reader = LogReader::default();
        let step = move |replay: &Replay| {
            let before = reader.reached();
            let session = replay.session_or_empty(session);
            let entries = reader.advance(session, MESSAGES_PER_STEP);
            let reached = reader.reached();
            // With this done ahead, a jump to the end of a long capture does not have to wait for it.
            if let Some(until) = replay.cursor_after(reached) {
                session.prepare_properties(until);
                session.player_at(until).and_then(|player| session.health_at(player, until));
            }
            ScanProgress {
                found: (reached > before).then_some((entries, reached)),
                more: reached.0 < replay.message_count(),
            }
        };
        Self { entries: Vec::new(), reached: MessageId(0), task: workers.scan(replay, step) }
    }

    pub(super) fn poll(&mut self) {
        for (entries, reached) in self.task.take() {
            self.entries.extend(entries);
            self.reached = reached;
        }
    }
}
