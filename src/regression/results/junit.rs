//! A run as JUnit XML, with a test suite for each capture.

use std::io::{self, Write};
use std::path::Path;

use super::{CaptureResult, FailedFile, RunResults};
use crate::files::output;
use crate::types::printable;

pub(crate) struct TestCase {
    pub(crate) name: String,
    pub(crate) outcome: TestOutcome,
}

/// A `message` is one line.
pub(crate) enum TestOutcome {
    Passed,
    Skipped { message: String },
    Failed { message: String, details: String },
    Error { message: String, details: String },
}

impl TestCase {
    /// The first case of every suite, which stands for the capture as a whole.
    pub(crate) fn comparison(outcome: TestOutcome) -> Self {
        Self { name: "comparison".to_owned(), outcome }
    }
}

impl<T: CaptureResult> RunResults<T> {
    pub(crate) fn write_junit(&self, path: &Path) -> io::Result<()> {
        let errors = self.errors.iter().map(|FailedFile { file, error }| {
            let message = error.lines().next().unwrap_or_default().to_owned();
            (file.as_str(), vec![TestCase::comparison(TestOutcome::Error { message, details: error.clone() })])
        });
        let suites: Vec<_> =
            self.done.iter().map(|result| (result.file(), result.test_cases())).chain(errors).collect();
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        output::write(path, |out| {
            writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
            writeln!(out, r#"<testsuites name="acreplay" {}>"#, counts(suites.iter().flat_map(|(_, cases)| cases)))?;
            suites.iter().try_for_each(|(file, cases)| write_suite(out, &escaped(file), cases))?;
            writeln!(out, "</testsuites>")
        })
    }
}

fn write_suite(out: &mut dyn Write, file: &str, cases: &[TestCase]) -> io::Result<()> {
    let element = |name: &str, message: &str, details: &str| {
        format!(r#"<{name} message="{}">{}</{name}>"#, escaped(message), escaped(details))
    };
    writeln!(out, r#"  <testsuite name="{file}" {}>"#, counts(cases.iter()))?;
    for TestCase { name, outcome } in cases {
        let content = match outcome {
            TestOutcome::Passed => String::new(),
            TestOutcome::Skipped { message } => element("skipped", message, ""),
            TestOutcome::Failed { message, details } => element("failure", message, details),
            TestOutcome::Error { message, details } => element("error", message, details),
        };
        writeln!(out, r#"    <testcase classname="{file}" name="{}">{content}</testcase>"#, escaped(name))?;
    }
    writeln!(out, "  </testsuite>")
}

fn counts<'a>(cases: impl Iterator<Item = &'a TestCase> + Clone) -> String {
    let failures = cases.clone().filter(|case| matches!(case.outcome, TestOutcome::Failed { .. })).count();
    let errors = cases.clone().filter(|case| matches!(case.outcome, TestOutcome::Error { .. })).count();
    format!(r#"tests="{}" failures="{failures}" errors="{errors}""#, cases.count())
}

/// XML cannot hold most control characters, so they are written as Rust escapes.
fn escaped(text: &str) -> String {
    let text = text.lines().map(printable).collect::<Vec<_>>().join("\n").replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
