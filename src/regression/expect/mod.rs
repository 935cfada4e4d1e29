//! Hand-written statements about a capture that outlast its baseline. Start from [`Expectations`].

mod author;
mod judge;
mod language;

use std::path::Path;

pub(crate) use author::expect_use;
use language::Expectation;

use super::comparison::Decoding;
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

/// How one expectation came out.
#[derive(serde::Serialize)]
pub(crate) struct Verdict {
    /// The expectation in words.
    pub(crate) text: String,
    pub(crate) failure: Option<String>,
}

impl Expectations {
    /// A capture need not have any.
    pub(super) fn load(path: &Path) -> Result<Self, FileError> {
        let none = Self { _version: std::num::NonZeroU32::MIN, expect: Vec::new() };
        if path.exists() { files::load_ron(path, VERSION) } else { Ok(none) }
    }

    pub(super) fn judge(&self, decoding: Decoding<'_>) -> Result<Vec<Verdict>, Error> {
        let verdict = |it: &Expectation| Ok(Verdict { text: it.to_string(), failure: judge::failure(it, decoding)? });
        self.expect.iter().map(verdict).collect()
    }
}
