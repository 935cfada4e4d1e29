//! Statements about a capture that must hold whatever its baseline says. Start from [`Expectations`].

mod author;
mod judge;
mod language;
mod outcome;
mod scope;
mod sightings;

use std::path::Path;

pub(crate) use author::expect_use;
use language::Expectation;
pub(super) use outcome::ExpectationReport;
pub(crate) use outcome::ExpectationResult;
use scope::DecoderAgreement;
pub(super) use sightings::{Sighting, Sightings};

use super::decoding::Decoding;
use super::error::Error;
use crate::files::{self, FileError};

const VERSION: u32 = 1;

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Expectations {
    #[serde(rename = "version")]
    _version: std::num::NonZeroU32,
    expect: Vec<Expectation>,
}

impl Expectations {
    pub(super) const NONE: Self = Self { _version: std::num::NonZeroU32::MIN, expect: Vec::new() };

    /// A missing file holds no expectations.
    pub(super) fn load(path: &Path) -> Result<Self, FileError> {
        if path.exists() { files::load_ron(path, VERSION) } else { Ok(Self::NONE) }
    }

    pub(super) fn judge(&self, decoding: Decoding<'_>) -> Result<Vec<ExpectationResult>, Error> {
        if self.expect.is_empty() {
            return Ok(Vec::new());
        }
        let scope = decoding.listing.map(|_| DecoderAgreement::of(decoding)).transpose()?;
        let result_of = |expectation: &Expectation| {
            let not_judged = match &scope {
                Some(scope) => scope.why_not_judged(expectation)?,
                None => None,
            };
            // An expectation that says nothing of the decoder must still hold in acreplay's own reading.
            let judged = if not_judged.is_some() { Decoding { listing: None, ..decoding } } else { decoding };
            Ok(ExpectationResult {
                text: expectation.to_string(),
                failure: judge::failure(expectation, judged, &judge::OwnReplay)?,
                not_judged,
            })
        };
        self.expect.iter().map(result_of).collect()
    }
}
