//! The name that the server last gave to each guid.

use rustc_hash::FxHashMap;

use crate::protocol::{MessageView, ObjectNameReader, Schema};
use crate::types::{Guid, MessageHeader, SessionId};

/// It follows no lifetime, and so has no need of the movement that is most of a capture. It therefore also takes the
/// name from a CreateObject that a client would drop for its old stamp.
pub(super) struct LatestNames {
    pub(super) reader: ObjectNameReader,
    names: FxHashMap<(SessionId, Guid), String>,
}

impl LatestNames {
    pub(super) fn new(schema: &Schema) -> Self {
        Self { reader: ObjectNameReader::new(schema), names: FxHashMap::default() }
    }

    #[inline]
    pub(super) fn receive(&mut self, header: &MessageHeader, message: &MessageView<'_>) {
        if let Some((guid, name)) = self.reader.read(message) {
            (*name).clone_into(self.names.entry((header.session, guid)).or_default());
        }
    }

    pub(super) fn get(&self, header: &MessageHeader, guid: Guid) -> Option<&str> {
        self.names.get(&(header.session, guid)).map(String::as_str)
    }
}
