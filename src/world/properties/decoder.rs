//! Decodes a message for one object's history.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::history::Sources;
use crate::protocol::{PropertyMessage, PropertyReader, PropertyTopic, PropertyUpdate};
use crate::types::{Guid, MessageHeader, MessageId};

const MOST_LISTS_KEPT: usize = 1024;

pub(super) struct Decoder {
    pub(super) reader: Arc<PropertyReader>,
    /// What the messages that list items say of those, in order of guid. Each item would otherwise decode its whole list.
    lists: FxHashMap<MessageId, PropertyMessage>,
}

impl Decoder {
    pub(super) fn new(reader: PropertyReader) -> Self {
        Self { reader: Arc::new(reader), lists: FxHashMap::default() }
    }

    /// At least what the message says of this object and of what it holds. `None` if that is nothing.
    pub(super) fn read(
        &mut self,
        header: &MessageHeader,
        bytes: &[u8],
        guid: Guid,
        sources: Sources,
    ) -> Option<PropertyMessage> {
        let topic = self.reader.topic(header.direction, bytes)?;
        if sources == Sources::Appraisals && topic.is_of_character() {
            return None;
        }
        if let Some(list) = self.lists.get(&header.id).filter(|list| list.subject != Some(guid)) {
            let rest = &list.updates[list.updates.partition_point(|update| update.guid < Some(guid))..];
            let updates = rest.iter().take_while(|update| update.guid == Some(guid)).cloned().collect();
            return Some(PropertyMessage { updates, ..*list });
        }
        let message = self.reader.read(header.direction, bytes)?;
        if matches!(topic, PropertyTopic::Login | PropertyTopic::Contents) {
            let is_of_item = |update: &&PropertyUpdate| update.guid != message.subject;
            let mut updates = Vec::from_iter(message.updates.iter().filter(is_of_item).cloned());
            updates.sort_by_key(|update| update.guid);
            if self.lists.len() == MOST_LISTS_KEPT {
                self.lists.clear();
            }
            self.lists.insert(header.id, PropertyMessage { updates, ..message });
        }
        Some(message)
    }
}
