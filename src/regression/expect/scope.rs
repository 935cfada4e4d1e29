//! Which expectations say anything about an external decoder.
//!
//! Entities and counts come from acreplay's own reading. They apply to a decoder only if it reads the same values.

use super::language::Expectation;
use crate::regression::comparison::{Comparison, DecoderCoverage};
use crate::regression::decoding::Decoding;
use crate::regression::error::Error;
use crate::regression::reading::MessageReading;
use crate::regression::report::listed;
use crate::types::counted;

/// How far a decoder's reading of a capture agrees with acreplay's.
pub(super) struct DecoderAgreement<'a> {
    decoding: Decoding<'a>,
    differing: u64,
    partial: DecoderCoverage,
}

impl<'a> DecoderAgreement<'a> {
    /// Compares afresh, since the baseline can be missing, or can have been made by the same decoder.
    pub(super) fn of(decoding: Decoding<'a>) -> Result<Self, Error> {
        let own = Decoding { listing: None, ..decoding };
        let comparison = Comparison::default().between([own, decoding], false)?;
        Ok(Self { decoding, differing: comparison.differing, partial: comparison.partial.unwrap_or_default() })
    }

    pub(super) fn why_not_judged(&self, expectation: &Expectation) -> Result<Option<String>, Error> {
        let DecoderCoverage { types_left_out, needed_by_replay, .. } = &self.partial;
        let left_out = match expectation {
            Expectation::NoUnreadBytes => return self.unless_reported("unread", |it| it.unread.is_some()),
            Expectation::NoDecodeErrors => return self.unless_reported("error", |it| it.error.is_some()),
            Expectation::Count { message, .. } => {
                let kinds = self.decoding.replay.schema().types().iter().filter(|kind| kind.is_called(message));
                let mut names = kinds.map(|kind| &kind.name);
                names.find(|name| types_left_out.contains(*name)).cloned()
            }
            Expectation::AfterUse { .. } | Expectation::At { .. } => {
                let needed = Vec::from_iter(needed_by_replay);
                (!needed.is_empty()).then(|| format!("what the replay needs: {}", listed(&needed)))
            }
        };
        Ok(match (left_out, self.differing) {
            (Some(names), _) => Some(format!("it leaves out {names}")),
            (None, 0) => None,
            (None, count) => Some(format!("it reads {} otherwise than acreplay does", counted(count, "message"))),
        })
    }

    fn unless_reported(&self, key: &str, has_it: fn(&MessageReading) -> bool) -> Result<Option<String>, Error> {
        for reading in self.decoding.outcomes() {
            if has_it(&reading?) {
                return Ok(None);
            }
        }
        Ok(Some(format!("it never gives `{key}`")))
    }
}
