//! A capture as one decoder reads it, whether that is a schema or another program.

use std::thread::Scope;

use super::error::Error;
use super::external::Listing;
use super::messages::ComparisonSide;
use super::reading::{MessageReading, ReadingLines, lines_of};
use crate::types::MessageId;
use crate::world::Replay;

#[derive(Clone, Copy)]
pub(super) struct Decoding<'a> {
    pub(super) replay: &'a Replay,
    /// An external decoder's output, which is then used in place of the replay's messages.
    pub(super) listing: Option<&'a Listing>,
}

impl<'a> Decoding<'a> {
    pub(super) fn lines(self, scope: &'a Scope<'a, '_>) -> ReadingLines<'a> {
        let lines: Box<dyn Iterator<Item = _>> = match self.listing {
            Some(listing) => Box::new(listing.lines()),
            None => Box::new(lines_of(scope, self.replay).map(Ok)),
        };
        lines.peekable()
    }

    /// With `may_leave_out`, a type or field that an external decoder never reports is no difference.
    pub(super) fn side(self, scope: &'a Scope<'a, '_>, may_leave_out: bool) -> ComparisonSide<'a, ReadingLines<'a>> {
        let coverage = self.listing.filter(|_| may_leave_out).map(Listing::coverage);
        ComparisonSide { readings: self.lines(scope), is_external: self.listing.is_some(), coverage }
    }

    /// Every reading, for its `unread` and `error`. The fields can be absent.
    pub(super) fn outcomes(self) -> Box<dyn Iterator<Item = Result<MessageReading, Error>> + 'a> {
        if let Some(listing) = self.listing {
            return Box::new(listing.lines().map(|line| line?.parse()));
        }
        Box::new(self.replay.raw_messages_after(MessageId(0)).map(|(header, bytes)| {
            let message = self.replay.schema().identify(header.direction, bytes);
            Ok(MessageReading::of(&header, &message, bytes.len(), message.validate()))
        }))
    }
}
