//! What the entities that some messages mention were at the time, for a listing that has no replay.

use std::ops::Range;
use std::sync::Arc;

use super::filter::StreamMatcher;
use super::summary::is_mention;
use crate::protocol::{Field, Plan, Schema, Value};
use crate::types::{Guid, MessageHeader, MessageId};

/// One guid in one message.
pub(crate) struct Mention {
    message: MessageId,
    pub(crate) guid: Guid,
    /// It is the message's field `guid`.
    is_subject: bool,
    /// `None` before the entity's first CreateObject.
    pub(crate) name: Option<String>,
    pub(crate) wcid: Option<u32>,
}

/// In the order of their messages.
#[derive(Default)]
pub(crate) struct Mentions(Vec<Mention>);

impl Mentions {
    fn of(&self, message: MessageId) -> &[Mention] {
        let later = &self.0[self.0.partition_point(|mention| mention.message < message)..];
        &later[..later.partition_point(|mention| mention.message == message)]
    }

    /// The entity that a message is mainly about: its field `guid`, or else its first guid.
    pub(crate) fn main(&self, message: MessageId) -> Option<&Mention> {
        self.of(message).iter().min_by_key(|mention| !mention.is_subject)
    }

    pub(crate) fn name(&self, message: MessageId, guid: Guid) -> Option<&str> {
        self.of(message).iter().find(|mention| mention.guid == guid)?.name.as_deref()
    }
}

pub(super) struct MentionReader {
    schema: Arc<Schema>,
    plan: Plan,
}

impl MentionReader {
    /// How many guids of one message are looked up.
    const MOST: usize = 1024;

    pub(super) fn new(schema: &Arc<Schema>) -> Self {
        Self { plan: Plan::new(schema, is_mention), schema: Arc::clone(schema) }
    }

    /// Adds those of the message that `entities` has just seen.
    pub(super) fn read(&self, header: &MessageHeader, bytes: &[u8], entities: &StreamMatcher, mentions: &mut Mentions) {
        let end = mentions.0.len() + Self::MOST;
        let mut add = |field: &Field, value: Value<'_>, _: Range<usize>| {
            if let (Value::Number(guid @ 1..), true) = (value, mentions.0.len() < end) {
                let guid = Guid(guid as u32);
                let name = entities.name(header, guid).map(str::to_owned);
                let wcid = entities.describe(header, guid).map(|it| it.wcid);
                mentions.0.push(Mention { message: header.id, guid, is_subject: field.path == "guid", name, wcid });
            }
        };
        self.schema.identify(header.direction, bytes).walk(&self.plan, &mut add);
    }
}
