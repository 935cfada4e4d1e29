//! Masks the parts of messages that take several fragments.
//!
//! A part must be written before the next has come, so it is masked by what is known of its message so far.

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;

use crate::protocol::{Schema, Secrets};
use crate::transport::packet::Fragment;
use crate::transport::packet::fragment::FRAGMENT_DATA_SIZE;
use crate::types::{Direction, may_be_text, text_runs};

/// Whole messages are kept too, since a part can be sent again.
const MOST_MESSAGES: NonZeroUsize = NonZeroUsize::new(512).unwrap();
/// The parts of a longer message are masked one by one.
const MOST_PARTS: u16 = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct MessageKey {
    client: SocketAddr,
    direction: Direction,
    sequence: u32,
    id: u32,
}

#[derive(Clone)]
struct Part {
    frame: u64,
    data: Vec<u8>,
}

pub(super) struct SplitMessages {
    schema: Arc<Schema>,
    /// Each message's parts, by index.
    messages: LruCache<MessageKey, Vec<Option<Part>>>,
}

impl SplitMessages {
    pub(super) fn new(schema: Arc<Schema>) -> Self {
        Self { schema, messages: LruCache::new(MOST_MESSAGES) }
    }

    /// After a login, a client's messages are numbered from the start again.
    pub(super) fn forget(&mut self, client: SocketAddr) {
        let keys = Vec::from_iter(self.messages.iter().map(|(key, _)| *key).filter(|key| key.client == client));
        keys.iter().for_each(|key| _ = self.messages.pop(key));
    }

    /// Masks `data`, a copy of the fragment's. If that is final, it returns the frames that brought the message's parts.
    pub(super) fn mask(
        &mut self,
        frame: u64,
        client: SocketAddr,
        direction: Direction,
        fragment: &Fragment<'_>,
        data: &mut [u8],
    ) -> Option<Vec<u64>> {
        if fragment.count > MOST_PARTS || data.len() > FRAGMENT_DATA_SIZE {
            mask_alone(&self.schema, direction, data);
            return Some(Vec::new());
        }
        let index = usize::from(fragment.index);
        let count = usize::from(fragment.count);
        let key = MessageKey { client, direction, sequence: fragment.sequence, id: fragment.id };
        let parts = self.messages.get_or_insert_mut(key, Vec::new);
        if parts.len() != count || parts[index].as_ref().is_some_and(|part| part.data != fragment.data) {
            *parts = vec![None; count];
        }
        parts[index].get_or_insert_with(|| Part { frame, data: data.to_vec() });

        let leading = Vec::from_iter(parts.iter().map_while(|part| Some(&part.as_ref()?.data[..])));
        if leading.len() <= index {
            mask_alone(&self.schema, direction, data);
            return None;
        }
        // Zeros stand for what is to come, so that a text which runs on into it can be read.
        let mut message = leading.concat();
        message.resize(message.len() + (count - leading.len()) * FRAGMENT_DATA_SIZE, 0);
        let start: usize = leading[..index].iter().map(|part| part.len()).sum();
        let masked = self.schema.identify(direction, &message).bytes(Secrets::Masked);
        data.copy_from_slice(&masked[start..start + data.len()]);
        (leading.len() == count).then(|| parts.iter().flatten().map(|part| part.frame).collect())
    }
}

/// Masks a part without the start of its message.
fn mask_alone(schema: &Schema, direction: Direction, data: &mut [u8]) {
    const UNKNOWN_OPCODE: [u8; 4] = [0; 4];
    if direction == Direction::ToServer {
        return star_text(data);
    }
    // ACE often sends a last part first. Few hold a secret, so only text that itself shows one is masked.
    for run in text_runs(data) {
        let message = [&UNKNOWN_OPCODE, &data[run.clone()]].concat();
        let masked = schema.identify(direction, &message).bytes(Secrets::Masked);
        data[run].copy_from_slice(&masked[UNKNOWN_OPCODE.len()..]);
    }
}

/// Puts an asterisk in place of every byte that could be text.
pub(super) fn star_text(bytes: &mut [u8]) {
    bytes.iter_mut().filter(|byte| may_be_text(**byte)).for_each(|byte| *byte = b'*');
}
