//! Which messages speak of which object. It is a cache, and changes no answer.

use std::sync::{Arc, PoisonError};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::decoder::Decoder;
use super::history::{PropertyHistory, Sources};
use crate::protocol::{PropertyReader, PropertyTopic};
use crate::types::{Cursor, Guid, MessageId, SessionId};
use crate::world::{BEGINNING, Replay, Session};

/// Beyond this many histories, those of objects with few messages are dropped, as they are quick to work out again.
const MOST_SHORT_HISTORIES: usize = 4096;
const FEW_MESSAGES: usize = 64;

pub(in crate::world) struct PropertyIndex {
    decoder: Decoder,
    /// The last message that has been looked at.
    indexed: MessageId,
    messages: FxHashMap<ObjectKey, SmallVec<[MessageId; 4]>>,
    histories: FxHashMap<ObjectKey, PropertyHistory>,
    /// How many histories there were after the short ones were last dropped.
    long_histories: usize,
    /// Each session's latest PlayerDescription. Private updates follow it before CreatePlayer names their player.
    logins: FxHashMap<SessionId, (MessageId, Guid)>,
    /// The private updates of a capture that starts late, from before anything names its player.
    unclaimed: FxHashMap<SessionId, Vec<MessageId>>,
}

type ObjectKey = (SessionId, Guid);

impl PropertyIndex {
    fn new(replay: &Replay) -> Self {
        Self {
            decoder: Decoder::new(PropertyReader::new(replay.schema())),
            indexed: MessageId(0),
            messages: FxHashMap::default(),
            histories: FxHashMap::default(),
            long_histories: 0,
            logins: FxHashMap::default(),
            unclaimed: FxHashMap::default(),
        }
    }

    /// Takes in the messages that `until` sees and no earlier question did.
    fn catch_up(&mut self, replay: &Replay, until: Cursor) {
        let Self { decoder, indexed, messages, histories, logins, unclaimed, .. } = self;
        for (header, bytes) in replay.raw_messages_after(*indexed) {
            let cursor = Cursor { time: header.time, message: header.id };
            if cursor > until {
                break;
            }
            *indexed = header.id;
            let mut first = None;
            let mut add = |guid| {
                let messages = messages.entry((header.session, guid)).or_default();
                if messages.last() != Some(&header.id) {
                    messages.push(header.id);
                }
            };
            let topic = decoder.reader.concerned(header.direction, bytes, |guid| {
                first.get_or_insert(guid);
                add(guid);
            });
            if topic == Some(PropertyTopic::Login) {
                logins.extend(first.map(|player| (header.session, (header.id, player))));
            } else if topic == Some(PropertyTopic::PrivateUpdate) {
                let named = replay.session_or_empty(header.session).world.players.at(cursor);
                match named.map(|record| (record.cause, record.value)).max(logins.get(&header.session).copied()) {
                    Some((_, player)) => add(player),
                    None => unclaimed.entry(header.session).or_default().push(header.id),
                }
            }
        }
        unclaimed.retain(|&session, early| {
            let Some(player) = replay.session_or_empty(session).world.players.first() else { return true };
            let messages = messages.entry((session, player.value)).or_default();
            messages.extend_from_slice(early);
            messages.sort_unstable();
            histories.remove(&(session, player.value));
            false
        });
    }

    fn drop_short_histories(&mut self) {
        if self.histories.len() > 2 * self.long_histories + MOST_SHORT_HISTORIES {
            self.histories.retain(|key, _| self.messages.get(key).is_some_and(|it| it.len() > FEW_MESSAGES));
            self.long_histories = self.histories.len();
        }
    }
}

impl Session<'_> {
    /// Hands `ask` the object's history, at least as far as `until`. It must not ask for another history meanwhile.
    pub(super) fn with_history<T>(&self, guid: Guid, until: Cursor, ask: impl FnOnce(&PropertyHistory) -> T) -> T {
        self.with_index(until, |index| {
            index.drop_short_histories();
            let key = (self.id, guid);
            let history = index.histories.entry(key).or_insert_with(|| PropertyHistory::new(guid, Sources::All));
            history.catch_up(self, &mut index.decoder, index.messages.get(&key).map_or(&[], |it| it), until);
            ask(history)
        })
    }

    /// Does the slow part of a question at this cursor ahead of time: the index, and the player's long history.
    pub(crate) fn prepare_properties(&self, until: Cursor) {
        match self.player_at(until) {
            Some(player) => self.with_history(player, until, |_| {}),
            None => self.with_index(until, |_| {}),
        }
    }

    /// The history that the object's appraisals alone give it. It is not kept.
    pub(super) fn appraisal_history(&self, guid: Guid, until: Cursor) -> PropertyHistory {
        self.with_index(until, |index| {
            let mut history = PropertyHistory::new(guid, Sources::Appraisals);
            history.catch_up(
                self,
                &mut index.decoder,
                index.messages.get(&(self.id, guid)).map_or(&[], |it| it),
                until,
            );
            history
        })
    }

    /// The one reader that all sessions of the replay share.
    pub(crate) fn property_reader(&self) -> Arc<PropertyReader> {
        self.with_index(BEGINNING, |index| Arc::clone(&index.decoder.reader))
    }

    fn with_index<T>(&self, until: Cursor, ask: impl FnOnce(&mut PropertyIndex) -> T) -> T {
        let mut index = self.replay.properties.lock().unwrap_or_else(PoisonError::into_inner);
        let index = index.get_or_insert_with(|| PropertyIndex::new(self.replay));
        index.catch_up(self.replay, until);
        ask(index)
    }
}
