//! The messages of one session that the filter lets through, found in the background.

use rustc_hash::FxHashSet;

use super::shared_replay::SharedReplay;
use super::task::{ScanProgress, Task, Workers};
use crate::analysis::Filter;
use crate::types::{Guid, MessageId, SessionId, Time};
use crate::world::Replay;

/// Messages in one step of a scan: about a millisecond's worth.
pub(super) const MESSAGES_PER_STEP: usize = 4000;

#[derive(Default)]
pub(super) struct FoundMessages {
    pub(super) ids: Vec<MessageId>,
    /// Their times, by direction.
    pub(super) times: [Vec<Time>; 2],
    /// The entities that they mention, if there is a filter.
    pub(super) mentioned: FxHashSet<Guid>,
    /// The last message looked at.
    pub(super) reached: MessageId,
}

pub(super) struct MessageRows {
    found: FoundMessages,
    task: Task<FoundMessages>,
}

impl std::ops::Deref for MessageRows {
    type Target = FoundMessages;

    fn deref(&self) -> &FoundMessages {
        &self.found
    }
}

impl MessageRows {
    pub(super) fn find(replay: &SharedReplay, session: SessionId, filter: Option<Filter>, workers: &Workers) -> Self {
        let mut reached = MessageId(0);
        let step = move |replay: &Replay| {
            let mut matcher = filter.as_ref().map(|filter| filter.on(replay));
            let mut found = FoundMessages { reached, ..FoundMessages::default() };
            for (header, bytes) in replay.raw_messages_after(reached).take(MESSAGES_PER_STEP) {
                found.reached = header.id;
                if header.session == session && matcher.as_mut().is_none_or(|matcher| matcher.matches(&header, bytes)) {
                    found.ids.push(header.id);
                    found.times[header.direction as usize].push(header.time);
                    if matcher.is_some() {
                        replay
                            .schema()
                            .identify(header.direction, bytes)
                            .guids(|guid| _ = found.mentioned.insert(guid));
                    }
                }
            }
            let is_new = std::mem::replace(&mut reached, found.reached) != found.reached;
            ScanProgress { found: is_new.then_some(found), more: reached.0 < replay.message_count() }
        };
        Self { found: FoundMessages::default(), task: workers.scan(replay, step) }
    }

    pub(super) fn poll(&mut self) {
        for FoundMessages { ids, times, mentioned, reached } in self.task.take() {
            self.found.ids.extend(ids);
            self.found.times.iter_mut().zip(times).for_each(|(all, new)| all.extend(new));
            self.found.mentioned.extend(mentioned);
            self.found.reached = reached;
        }
    }

    /// The row of a message, or else of the last one before it.
    pub(super) fn row_at(&self, message: MessageId) -> Option<usize> {
        self.ids.partition_point(|&id| id <= message).checked_sub(1)
    }

    pub(super) fn after(&self, message: MessageId) -> Option<MessageId> {
        self.ids.get(self.ids.partition_point(|&id| id <= message)).copied()
    }
}
