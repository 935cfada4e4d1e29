//! How many messages of each type a capture has, and how well they decode.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Warnings;
use crate::protocol::{Code, Schema};
use crate::transport::MessageBatch;

/// Noise taken for messages would otherwise make a row of each.
const MAX_TYPES: usize = 10_000;

/// The messages of one type.
#[derive(Clone, Copy, Default)]
pub(crate) struct TypeCount {
    pub(crate) messages: u64,
    pub(crate) bytes: u64,
    pub(crate) errors: u64,
    /// Messages with bytes after their last field.
    pub(crate) unread: u64,
}

pub(crate) struct TypeRow<'a> {
    pub(crate) code: Code,
    pub(crate) name: &'a str,
    pub(crate) count: TypeCount,
}

#[derive(Default)]
pub(crate) struct TypeCounts(FxHashMap<Code, TypeCount>);

impl TypeCount {
    #[inline]
    fn add(&mut self, more: Self) {
        self.messages += more.messages;
        self.bytes += more.bytes;
        self.errors += more.errors;
        self.unread += more.unread;
    }
}

impl TypeCounts {
    /// Reads every message of the batch to its end. A code can come more than once in the result.
    pub(crate) fn count(schema: &Schema, batch: &MessageBatch, warnings: &mut Warnings) -> Vec<(Code, TypeCount)> {
        let mut counts = Vec::from_iter(schema.types().iter().map(|kind| (kind.code, TypeCount::default())));
        for (header, bytes) in batch.messages() {
            let message = schema.identify(header.direction, bytes);
            let decoded = message.validate();
            warnings.check_decoding(&header, &message, &decoded);
            let failed = decoded.error.is_some();
            let unread = u64::from(decoded.unread > 0 && !failed);
            let count = TypeCount { messages: 1, bytes: bytes.len() as u64, errors: failed.into(), unread };
            match message.kind {
                Some(kind) => counts[kind.id.index()].1.add(count),
                None => counts.push((message.code, count)),
            }
        }
        counts.retain(|(_, count)| count.messages > 0);
        counts
    }

    pub(crate) fn add(&mut self, schema: &Schema, counts: Vec<(Code, TypeCount)>) {
        for (code, count) in counts {
            if self.0.len() < MAX_TYPES || self.0.contains_key(&code) || schema.type_of(code).is_some() {
                self.0.entry(code).or_default().add(count);
            }
        }
    }

    /// The commonest first.
    pub(crate) fn into_rows(self, schema: &Schema) -> Vec<TypeRow<'_>> {
        let name = |code| schema.type_of(code).map_or("Unknown", |kind| &kind.name);
        let mut rows =
            Vec::from_iter(self.0.into_iter().map(|(code, count)| TypeRow { code, name: name(code), count }));
        rows.sort_by_key(|row| (Reverse(row.count.messages), row.code));
        rows
    }
}
