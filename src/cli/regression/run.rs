//! Works through the captures of a run, goes on past bad ones, and says how it all came out.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Value, json};

use super::junit;
use super::options::{Common, Judging};
use crate::capture::Source;
use crate::cli::dat::DatOption;
use crate::cli::stream::progress::with_progress;
use crate::cli::{Outcome, tell};
use crate::files::output;
use crate::ingest::CaptureSet;
use crate::regression::{Error, Job, Report, has_baseline, orphans};
use crate::types::{counted, printable};

/// How many kinds of difference the closing summary lists.
const MOST_TOTALS: usize = 10;

pub(super) struct Run<T> {
    pub(super) done: Vec<T>,
    /// Each file that gave no result, and why.
    pub(super) errors: Vec<(String, String)>,
}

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
        Ok(unless_unread(match self {
            Self::Stdout => write!(io::stdout().lock(), "{text}"),
            Self::Stderr => write!(io::stderr().lock(), "{text}"),
        })?)
    }
}

/// A reader that has gone away does not end the run: its exit status must still be true.
fn unless_unread(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

pub(super) fn each_capture<T: Send>(
    paths: &[PathBuf],
    job: &Job,
    work: impl Fn(&Source) -> Result<T, Error> + Sync,
    show: impl Fn(&T) -> anyhow::Result<()>,
) -> anyhow::Result<Run<T>> {
    let captures = CaptureSet::new(paths);
    let (mut run, mut tried) = (Run { done: Vec::new(), errors: Vec::new() }, Vec::new());
    let tally = with_progress(&captures, |bar| {
        captures.map(
            |source| match work(source) {
                Err(Error::Capture(error)) => Err(error),
                result => Ok(result),
            },
            |source, result| {
                tried.push(source.to_string());
                match result {
                    Ok(done) => bar.suspend(|| show(&done)).map(|()| run.done.push(done))?,
                    Err(error) => run.errors.push((source.to_string(), error.to_string())),
                }
                anyhow::Ok(())
            },
        )
    })?;
    // A capture that was blessed and now holds nothing has been damaged.
    let was_blessed = |file: &str| has_baseline(file, job.baselines.as_deref());
    let (emptied, others): (Vec<_>, _) = tally.passed_over.iter().partition(|error| was_blessed(error.file()));
    others.iter().for_each(|error| tell("warning", format_args!("passed over: {error}")));
    run.errors.extend(tally.failed.iter().chain(emptied).map(|error| (error.file().to_owned(), error.to_string())));
    tried.extend(run.errors.iter().map(|(file, _)| file.clone()));
    for path in paths.iter().map(|path| Source::new(path).to_string()) {
        if !tried.iter().any(|file| Path::new(file).starts_with(&path) || Path::new(&path).starts_with(file)) {
            run.errors.push((path.clone(), format!("{path} holds no capture of Asheron's Call traffic")));
        }
    }
    for file in paths.iter().flat_map(|path| orphans(path)) {
        tell("warning", format_args!("{} belongs to no capture, so it is not used", file.display()));
    }
    DatOption::warn_of_records(&job.assets);
    Ok(run)
}

impl<T> Run<T> {
    /// Lists the files that gave no result, which is an error.
    pub(super) fn conclude(&self, verb: &str) -> anyhow::Result<()> {
        if let ([(_, only)], []) = (&self.errors[..], &self.done[..]) {
            anyhow::bail!("{only}");
        }
        self.errors.iter().for_each(|(_, error)| tell("error", error));
        let (bad, all) = (self.errors.len(), self.errors.len() + self.done.len());
        anyhow::ensure!(bad == 0, "{bad} of {all} files could not be {verb}");
        Ok(())
    }
}

/// Runs `check` or `diff`, and reports in every form that was asked for.
///
/// The verdict on several captures is followed by `remark`.
pub(super) fn judge(
    common: &Common,
    judging: &Judging,
    job: &Job,
    remark: Option<&str>,
    work: impl Fn(&Source) -> Result<Report, Error> + Sync,
) -> anyhow::Result<Outcome> {
    judging.junit.iter().try_for_each(|path| output::check_replaceable(path, b"<", "XML"))?;
    let console = Console::beside(judging.junit.as_deref());
    let run =
        each_capture(&common.paths, job, work, |report| if common.json { Ok(()) } else { console.print(report) })?;
    if common.json {
        console.print(format_args!("{}\n", run.to_json()))?;
    } else if !run.done.is_empty() {
        console.print(run.closing_words(remark))?;
    }
    if let Some(path) = &judging.junit {
        unless_unread(junit::write(path, &run)).with_context(|| format!("{} cannot be written", path.display()))?;
    }
    run.conclude("compared")?;
    Ok(if run.failed() == 0 { Outcome::Done } else { Outcome::Differences })
}

impl Run<Report> {
    fn failed(&self) -> usize {
        self.done.iter().filter(|report| !report.has_passed()).count()
    }

    fn to_json(&self) -> Value {
        let status = |has_passed| if has_passed { "passed" } else { "failed" };
        let of_report = |report: &Report| {
            let mut keys = serde_json::Map::new();
            keys.extend([("file".into(), json!(report.file)), ("status".into(), json!(status(report.has_passed())))]);
            keys.extend(json!(report).as_object_mut().map(std::mem::take).unwrap_or_default());
            Value::Object(keys)
        };
        let errors = self.errors.iter().map(|(file, error)| json!({"file": file, "status": "error", "error": error}));
        json!({
            "status": if self.errors.is_empty() { status(self.failed() == 0) } else { "error" },
            "passed": self.done.len() - self.failed(),
            "failed": self.failed(),
            "errors": self.errors.len(),
            "captures": Vec::from_iter(self.done.iter().map(of_report).chain(errors)),
        })
    }

    /// The verdict, after the commonest differences if several captures have some.
    fn closing_words(&self, remark: Option<&str>) -> String {
        let mut totals = BTreeMap::<_, (u64, u64)>::new();
        for group in self.done.iter().flat_map(|report| &report.comparison.groups) {
            let (messages, captures) = totals.entry(group.heading()).or_default();
            (*messages, *captures) = (*messages + group.count, *captures + 1);
        }
        let mut totals = Vec::from_iter(totals);
        totals.sort_by_key(|&(_, counts)| std::cmp::Reverse(counts));
        let mut text = String::new();
        if totals.iter().any(|&(_, (_, captures))| captures > 1) {
            text += "most common:\n";
            for (heading, (messages, captures)) in totals.into_iter().take(MOST_TOTALS) {
                let [messages, captures] = [counted(messages, "message"), counted(captures, "capture")];
                text += &format!("  {}, {messages} in {captures}\n", printable(&heading));
            }
        }
        let all = counted(self.done.len() + self.errors.len(), "capture");
        let remark = remark.filter(|_| self.done.len() > 1).map(|remark| format!(" ({remark})")).unwrap_or_default();
        match self.failed() + self.errors.len() {
            0 => format!("{text}{all} passed{remark}\n"),
            failed => format!("{text}{failed} of {all} failed{remark}\n"),
        }
    }
}
