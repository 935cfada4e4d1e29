//! Runs a subcommand over many captures with a progress bar, and prints the results.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::options::{CommonOptions, ReportOptions};
use crate::assets::Assets;
use crate::capture::Source;
use crate::cli::dat::DatOption;
use crate::cli::stream::progress::with_progress;
use crate::cli::{Outcome, tell};
use crate::files::output;
use crate::ingest::CaptureSet;
use crate::regression::{
    CaptureResult, CheckReport, Error, RegressionJob, RunResults, account_for_files, commonest_differences,
};

/// Where the report is printed.
#[derive(Clone, Copy)]
pub(super) enum Console {
    Stdout,
    Stderr,
}

impl Console {
    /// Standard output, unless another output goes there.
    pub(super) fn beside(other: Option<&Path>) -> Self {
        if other.is_some_and(output::is_standard_output) { Self::Stderr } else { Self::Stdout }
    }

    pub(super) fn print(self, text: impl Display) -> anyhow::Result<()> {
        Ok(ignoring_closed_pipe(match self {
            Self::Stdout => write!(io::stdout().lock(), "{text}"),
            Self::Stderr => write!(io::stderr().lock(), "{text}"),
        })?)
    }
}

/// A closed pipe does not end the run, since the exit status must still tell how it came out.
fn ignoring_closed_pipe(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Does `work` for each capture, and goes on past a bad file. `show` gets the results in the captures' order.
pub(super) fn each_capture<T: Send>(
    paths: &[PathBuf],
    baselines: Option<&Path>,
    assets: &Assets,
    work: impl Fn(&Source) -> Result<T, Error> + Sync,
    show: impl Fn(&T) -> anyhow::Result<()>,
) -> anyhow::Result<RunResults<T>> {
    let captures = CaptureSet::new(paths);
    let mut results = RunResults::new();
    let tally = with_progress(&captures, |bar| {
        captures.map(
            |source| match work(source) {
                Err(Error::Capture(error)) => Err(error),
                result => Ok(result),
            },
            |source, result| {
                match result {
                    Ok(done) => bar.suspend(|| show(&done)).map(|()| results.add(source, done))?,
                    Err(error) => results.add_error(source, error),
                }
                anyhow::Ok(())
            },
        )
    })?;
    for warning in account_for_files(paths, baselines, &tally.failed, &tally.passed_over, &mut results) {
        tell("warning", warning);
    }
    DatOption::warn_of_records(assets);
    Ok(results)
}

/// Prints the error of each file that gave no result, and fails if there is one.
pub(super) fn report_errors<T>(results: &RunResults<T>, verb: &str) -> anyhow::Result<()> {
    if let ([only], []) = (&results.errors[..], &results.done[..]) {
        anyhow::bail!("{}", only.error);
    }
    results.errors.iter().for_each(|failed| tell("error", &failed.error));
    let bad = results.errors.len();
    anyhow::ensure!(bad == 0, "{bad} of {} files could not be {verb}", results.file_count());
    Ok(())
}

/// Runs `check` or `diff`, and reports in every form that was asked for.
///
/// If there are several captures, `remark` follows the closing summary.
pub(super) fn compare_and_report(
    common: &CommonOptions,
    reporting: &ReportOptions,
    job: &RegressionJob,
    remark: Option<&str>,
    work: impl Fn(&Source) -> Result<CheckReport, Error> + Sync,
) -> anyhow::Result<Outcome> {
    reporting.junit.iter().try_for_each(|path| output::check_replaceable(path, b"<", "XML"))?;
    let console = Console::beside(reporting.junit.as_deref());
    let show = |report: &CheckReport| if common.json { Ok(()) } else { console.print(report) };
    let results = each_capture(&common.paths, job.baselines.as_deref(), &job.assets, work, show)?;
    if common.json {
        console.print(format_args!("{}\n", results.to_json()))?;
    } else if !results.done.is_empty() {
        let remark = remark.filter(|_| results.done.len() > 1).map(|remark| format!(" ({remark})")).unwrap_or_default();
        console.print(format_args!("{}{}{remark}\n", commonest_differences(&results.done), results.summary()))?;
    }
    conclude(&results, reporting.junit.as_deref())
}

/// Writes the JUnit report if one is asked for, and gives the exit status.
pub(super) fn conclude(results: &RunResults<impl CaptureResult>, junit: Option<&Path>) -> anyhow::Result<Outcome> {
    if let Some(path) = junit {
        let written = ignoring_closed_pipe(results.write_junit(path));
        written.with_context(|| format!("{} cannot be written", path.display()))?;
    }
    report_errors(results, "compared")?;
    Ok(if results.failed() == 0 { Outcome::Done } else { Outcome::Differences })
}
