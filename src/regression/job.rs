//! Blessing, checking and comparing one capture.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use super::baseline::{self, Baseline, with_remedy};
use super::comparison::Comparison;
use super::decoding::Decoding;
use super::error::Error;
use super::expect::Expectations;
use super::external::Listing;
use super::place::{has_baseline, orphans};
use super::process::UserProgram;
use super::report::CheckReport;
use super::results::{CaptureResult, RunResults};
use super::subject::{CaptureUnderTest, hash_of_file, shell_word};
use crate::assets::Assets;
use crate::capture::{self, Source};
use crate::files::output;
use crate::protocol::Schema;
use crate::types::reasons::{CUT_FILE, DAMAGED_FILE};
use crate::world::Replay;

/// What reads the messages.
pub(crate) struct Decoder {
    /// It is used with a program too: to replay the capture, and to tell what each field means.
    pub(crate) schema: Arc<Schema>,
    pub(crate) program: Option<UserProgram>,
}

impl Decoder {
    fn list(&self, subject: &CaptureUnderTest, replay: &Replay) -> Result<Option<Listing>, Error> {
        self.program.as_ref().map(|program| Listing::of(program, &subject.source, replay)).transpose()
    }
}

/// How to treat each capture of a run.
pub(crate) struct RegressionJob {
    pub(crate) decoder: Decoder,
    pub(crate) assets: Arc<Assets>,
    pub(crate) baselines: Option<PathBuf>,
    /// Whether what an external decoder leaves out is a difference.
    pub(crate) strict: bool,
    /// The other options that `bless` needs to decode in the same way, for the command that a report suggests.
    pub(crate) options: Vec<String>,
}

/// A baseline that was written.
#[derive(serde::Serialize)]
pub(crate) struct WrittenBaseline {
    pub(crate) file: String,
    pub(crate) baseline: String,
    /// `new`, `updated` or `unchanged`.
    pub(crate) status: &'static str,
    pub(crate) messages: usize,
    /// Why the capture was read only in part, if it was.
    pub(crate) warning: Option<String>,
}

impl RegressionJob {
    fn replay(&self, subject: &CaptureUnderTest) -> Result<Replay, Error> {
        Ok(Replay::load(&subject.source, self.decoder.schema.clone(), self.assets.clone())?)
    }

    fn replay_and_hash(&self, subject: &CaptureUnderTest) -> Result<(Replay, String), Error> {
        // Two readers of one archive's member would each unpack it.
        if subject.source.path().is_none() {
            return Ok((self.replay(subject)?, subject.hash()?));
        }
        thread::scope(|scope| {
            let hash = scope.spawn(|| subject.hash());
            Ok((self.replay(subject)?, hash.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?))
        })
    }

    pub(crate) fn bless(&self, source: &Source) -> Result<WrittenBaseline, Error> {
        let subject = CaptureUnderTest::open(source)?;
        let (replay, hash) = self.replay_and_hash(&subject)?;
        let listing = self.decoder.list(&subject, &replay)?;
        if listing.as_ref().is_some_and(|listing| listing.len() == 0) {
            return Err(Error::Other(format!(
                "{source}: the decoder printed no message, so there is nothing to bless"
            )));
        }
        let path = match self.baselines.as_deref() {
            Some(stream) if output::is_standard_output(stream) => stream.to_owned(),
            folder => subject.place.baseline(folder, &hash),
        };
        if output::is_input(&path, Path::new(source.name())) {
            return Err(Error::Other(format!("{} leads to the capture, so it is left as it is", path.display())));
        }
        let stored_hash = || if output::is_stream(&path) { None } else { hash_of_file(&path) };
        let before = stored_hash();
        baseline::write(&path, &hash, Decoding { replay: &replay, listing: listing.as_ref() })?;
        Ok(WrittenBaseline {
            file: source.to_string(),
            baseline: path.display().to_string(),
            status: before.map_or("new", |before| if Some(before) == stored_hash() { "unchanged" } else { "updated" }),
            messages: listing.map_or(replay.message_count() as usize, |listing| listing.len()),
            warning: partial_read_warning(&replay),
        })
    }

    pub(crate) fn check(&self, source: &Source) -> Result<CheckReport, Error> {
        let subject = CaptureUnderTest::open(source)?;
        let (replay, hash) = self.replay_and_hash(&subject)?;
        let expectations = Expectations::load(&subject.place.expectations())?;
        let baseline = match Baseline::find(&subject, &hash, self.baselines.as_deref()) {
            Err(Error::NoBaseline(advice)) => Err(advice),
            other => Ok(other?),
        };
        let listing = self.decoder.list(&subject, &replay)?;
        let decoding = Decoding { replay: &replay, listing: listing.as_ref() };
        let mut comparison = Comparison::default();
        match baseline {
            Ok(baseline) => {
                comparison = comparison.against_baseline(baseline, decoding, self.strict).map_err(with_remedy)?
            }
            Err(advice) => {
                comparison.total = replay.message_count().into();
                comparison.mismatches.push(self.options.iter().fold(advice, |all, word| all + " " + &shell_word(word)));
            }
        }
        Ok(CheckReport { file: source.to_string(), comparison, expectations: expectations.judge(decoding)? })
    }

    /// Compares the job's decoder, as the new one, with `old`.
    pub(crate) fn diff(&self, old: &Decoder, source: &Source) -> Result<CheckReport, Error> {
        let subject = CaptureUnderTest::open(source)?;
        let replay = self.replay(&subject)?;
        let other = (!Arc::ptr_eq(&old.schema, replay.schema()))
            .then(|| replay.read_again(old.schema.clone(), self.assets.clone()));
        let listings = [old.list(&subject, &replay)?, self.decoder.list(&subject, &replay)?];
        let old = Decoding { replay: other.as_ref().unwrap_or(&replay), listing: listings[0].as_ref() };
        let new = Decoding { replay: &replay, listing: listings[1].as_ref() };
        let comparison = Comparison::default().between([old, new], self.strict)?;
        Ok(CheckReport { file: source.to_string(), comparison, expectations: Vec::new() })
    }
}

/// Adds to `results` the files and paths that gave no capture. Returns warnings for those that are no error.
pub(crate) fn account_for_files<T>(
    paths: &[PathBuf],
    baselines: Option<&Path>,
    unreadable: &[capture::Error],
    passed_over: &[capture::Error],
    results: &mut RunResults<T>,
) -> Vec<String> {
    let mut warnings = Vec::new();
    unreadable.iter().for_each(|error| results.add_error(error.file(), error));
    for error in passed_over {
        // A file with a baseline was once a capture, so it has been damaged.
        if has_baseline(error.file(), baselines) {
            results.add_error(error.file(), error);
        } else {
            warnings.push(format!("passed over: {error}"));
        }
    }
    results.require_captures_in(paths);
    for file in paths.iter().flat_map(|path| orphans(path)) {
        warnings.push(format!("{} belongs to no capture, so it is not used", file.display()));
    }
    warnings
}

/// The warning for a capture that is cut or damaged. It names the first place where something was lost.
fn partial_read_warning(replay: &Replay) -> Option<String> {
    let findings = replay.transport_findings().iter();
    let mut losses = findings.filter(|finding| [CUT_FILE.kind, DAMAGED_FILE.kind].contains(&finding.kind));
    let first = losses.next()?;
    let more = if losses.next().is_some() { " There is more damage; `acreplay findings` lists it." } else { "" };
    Some(format!(
        "it was read only in part, and its baseline holds that part. Frame {}: {}{more}",
        first.frame, first.text
    ))
}

/// Checks a capture against the baseline and the expectations beside it, as `acreplay check` does.
///
/// It uses the built-in schema and the stand-ins, and suits a test: `acreplay::check("door.pcap").unwrap()`.
pub fn check(capture: impl AsRef<Path>) -> Result<(), CheckError> {
    let decoder = Decoder { schema: Schema::builtin(), program: None };
    let job =
        RegressionJob { decoder, assets: Assets::stand_ins(), baselines: None, strict: false, options: Vec::new() };
    let report = job.check(&CaptureUnderTest::only_one(&Source::new(capture))).map_err(CheckError::unreadable)?;
    if report.has_passed() { Ok(()) } else { Err(CheckError::difference(report)) }
}

/// A capture that failed [`check`] or [`verify`](crate::verify). It prints as the report, with `Debug` too, so that `unwrap` reads well.
#[derive(Clone, thiserror::Error)]
#[error("{report}")]
pub struct CheckError {
    report: String,
    is_difference: bool,
}

impl CheckError {
    pub(super) fn difference(report: impl ToString) -> Self {
        Self { report: report.to_string().trim_end().to_owned(), is_difference: true }
    }

    pub(super) fn unreadable(error: Error) -> Self {
        Self { report: error.to_string(), is_difference: false }
    }

    /// Whether the check ran and failed. If not, a file could not be read.
    pub fn is_difference(&self) -> bool {
        self.is_difference
    }
}

impl fmt::Debug for CheckError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report)
    }
}
